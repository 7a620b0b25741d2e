"""Whether two metrics put a set of models in the same order."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from fairlm_core import catalog
from fairlm_core.metrics.checks import Floats
from fairlm_core.uncertainty import bootstrap_interval
from fairlm_core.uncertainty.intervals import TAIL, Rows


def distances(rows: pd.DataFrame, model: str | list[str]) -> pd.DataFrame:
    """Each model's distance from each metric's fair value, with the intrinsic metrics first.

    A metric is left out if it is undefined for some model, or gives every model the same score.
    """
    rows = rows.assign(distance=(rows.value - rows.fair_value.fillna(0)).abs())
    table = rows.pivot(index=model, columns="metric", values="distance")
    kept = [m for m in catalog.METRICS if m in table and table[m].notna().all()]
    return table[sorted((m for m in kept if table[m].nunique() > 1), key=is_extrinsic)]


def is_extrinsic(metric: str) -> bool:
    return catalog.lookup(metric).chapter.kind == "extrinsic"


def kendall(table: ArrayLike) -> Floats:
    """Kendall's tau-b between every two columns."""
    values = np.asarray(table, dtype=float)
    first, second = np.triu_indices(len(values), 1)
    orders = np.sign(values[first] - values[second])
    agreed = orders.T @ orders
    with np.errstate(invalid="ignore"):
        return np.asarray(
            agreed / np.sqrt(np.outer(agreed.diagonal(), agreed.diagonal()))
        )


def chance(models: int, shuffles: int = 4000) -> float:
    """Two unrelated rankings with no ties give a tau above this at most one time in forty."""
    orders = np.random.default_rng(0).random((shuffles, models))
    first, second = np.triu_indices(models, 1)
    taus = np.sign(orders[:, first] - orders[:, second]).mean(axis=1)
    return float(np.quantile(taus, 1 - TAIL, method="higher"))


def mean_agreement(table: pd.DataFrame, *, across: bool) -> dict[str, float]:
    """The mean tau of an intrinsic metric with another, or `across` with an extrinsic one.

    The interval redraws the models. A model drawn twice ties with itself, and is not counted.
    """
    values, outer = (
        table.to_numpy(),
        np.array([is_extrinsic(metric) for metric in table]),
    )
    pairs = np.outer(~outer, outer) if across else np.triu(np.outer(~outer, ~outer), 1)

    def mean_tau(rows: Rows) -> float:
        taus = kendall(values[rows])[pairs]
        return np.nan if np.isnan(taus).all() else float(np.nanmean(taus))

    low, high = bootstrap_interval(mean_tau, range(len(values)), seed=0) or (
        np.nan,
        np.nan,
    )
    return {"value": mean_tau(np.arange(len(values))), "low": low, "high": high}
