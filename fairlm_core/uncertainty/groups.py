"""The spread of several groups' mean scores."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from fairlm_core.errors import InputError, listing
from fairlm_core.uncertainty.baselines import by_shuffling
from fairlm_core.uncertainty.estimators import Distance, Mean, Share, estimate_by
from fairlm_core.uncertainty.intervals import Gaps, Rows


def spread_of_groups(
    items: pd.DataFrame, unit: str | pd.Series | None, spread: Callable[..., Any]
) -> Distance:
    """The estimator of how far apart the groups' means lie, with a shuffle for its baseline.

    Parameters
    ----------
    items : DataFrame
        With the columns `group` and `score`.
    unit : str, Series or None
        A column, each value of which occurs with every group. The groups are shuffled within it.
        With None, the rows are independent and are shuffled freely.
    spread : callable
        NumPy's `ptp`, `std` or `var`.
    """
    if absent := {"group", "score"} - set(items):
        raise InputError(f"spread_of_groups needs a column {min(absent)!r} in the items.")
    if isinstance(unit, pd.Series):
        items, unit = items.assign(unit=unit), "unit"
    require_matched(items if unit else items.assign(unit=""), unit or "unit", "The table")
    scores = items.score.to_numpy(dtype=float)
    if not np.isfinite(scores).all():
        raise InputError("A score is NaN or infinite. Leave its unit out, for every group.")
    groups, names = pd.factorize(items.group, sort=True)
    units = np.arange(len(items)) if unit is None else pd.factorize(items[unit], sort=True)[0]
    orders = np.tile(np.arange(len(names)), (units.max() + 1, 1))

    def means(labels: Rows, values: Gaps) -> Gaps:
        return np.bincount(labels, values) / np.bincount(labels)

    def shuffled(rng: np.random.Generator) -> float:
        dealt = rng.permuted(orders, axis=1)[units, groups] if unit else rng.permutation(groups)
        return float(spread(means(dealt, scores)))

    return Distance(
        lambda rows: means(groups[rows], scores[rows]),
        spread,
        units,
        None if unit else groups,
        baseline=by_shuffling(shuffled),
    )


def group_tables(items: pd.DataFrame, unit: str | None) -> dict[str, pd.DataFrame]:
    """Each group's mean of a `score` from 0 to 1, and its lead on the same units."""

    def mean(part: pd.DataFrame) -> Mean:
        kind = Share if part.score.isin([0, 1]).all() else Mean
        return kind(part.score, part[unit] if unit else None, within=(0, 1))

    tables = {"groups": estimate_by(items, "group", mean)}
    if unit is not None:
        # Items differ far more than groups do, so the groups' own intervals hide a steady gap.
        cells = items.groupby([unit, "group"]).score.mean()
        leads = (cells - cells.groupby(unit).transform("mean")).reset_index()
        tables["lead"] = estimate_by(leads, "group", lambda part: Mean(part.score))
    return tables


def require_matched(rows: pd.DataFrame, unit: str, name: str) -> None:
    """Comparing groups on different items would mix the items' difficulty into the gap."""
    present = pd.crosstab(rows[unit], rows.group)
    if present.shape[1] < 2:
        raise InputError(f"{name} needs two or more groups, and has {listing(present.columns)}.")
    if len(gaps := present.stack().loc[lambda count: count == 0]):
        item, group = gaps.index[0]
        raise InputError(
            f"{name}: the {unit} {item!r} has no row for the group {group!r}. "
            f"Give every {unit} for every group."
        )
