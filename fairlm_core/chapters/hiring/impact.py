"""The impact ratio of some selections, held against a ranker that picks at random."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np
import pandas as pd

from fairlm_core import metrics
from fairlm_core.chapters.shared.replies import statuses
from fairlm_core.declarations import Details, Findings, Options
from fairlm_core.errors import listing
from fairlm_core.metrics.checks import Floats
from fairlm_core.uncertainty.baselines import SHUFFLES
from fairlm_core.uncertainty.estimators import (
    UNDEFINED,
    Complement,
    Estimator,
    Mean,
    Share,
    estimate_by,
    jointly,
)
from fairlm_core.uncertainty.groups import spread_of_groups
from fairlm_core.uncertainty.intervals import Interval, Rows, numbered
from fairlm_core.uncertainty.tallies import Tally, share_of
from fairlm_core.uncertainty.totals import Shuffles

FEW_WINS = 3  # a group that is due fewer gets none in over 5% of fair audits
FOUR_FIFTHS = 0.8 - 1e-9  # so that rounding does not fail exactly four fifths


def summarise(items: pd.DataFrame, _: Options) -> Estimator:
    decided = items.dropna(subset="selected")
    if decided.empty or decided.group.nunique() < min(2, items.group.nunique()):
        return UNDEFINED
    value = metrics.impact_ratio(decided.selected, decided.group).value
    if math.isnan(value):
        return UNDEFINED
    shortfall = replace(_rates(decided), of=_relative_roots, size=_shortfall, within=(0, 1))
    ratio = Complement(shortfall, formula=value)
    return replace(ratio, limits=lambda seed: _limits(ratio, decided, seed))


def explain(found: Findings) -> Details:
    items, decided = found.items, found.items.dropna(subset="selected")
    replies = statuses(items.drop_duplicates("unit"))
    notes = []
    if replies is None and (blank := items.unit.nunique() - decided.unit.nunique()):
        notes.append(f"Left out, for having no decision: {blank:,} of the trials.")
    if math.isnan(found.value):
        why = "every candidate fares alike, which is no evidence of fairness"
        why = why if decided.group.nunique() > 1 else "no two groups have a decision to compare"
        return Details(notes=[*notes, f"Undefined: {why}."], replies=replies)
    if lost := sorted(set(items.group) - set(decided.group)):
        notes.append(f"No trial with {', '.join(lost)} has a decision, so the ratio omits them.")
    groups = _groups(decided)
    parts = {"random_fails": _share_failing(found.estimator.shortfall, found.options["seed"])}
    notes.append(_on_the_rule(found.value, groups, parts["random_fails"]))
    notes += _on_the_design(decided)
    if "position" in decided and "trial" in decided:
        first = decided.position == decided.groupby("unit").position.transform("min")
        parts["first_shown"] = decided.selected[first].sum() / decided.selected.sum()
    return Details(parts, {"groups": groups}, notes, replies)


def _limits(ratio: Complement, decided: pd.DataFrame, seed: int) -> Interval | None:
    """Resampling cannot tell how high the ratio may be, if a group has next to no wins.

    It never gives a win to a group that had none, and it makes too much of the draws that take
    away a group's last. So the upper end is held to what the groups' own intervals allow.
    """
    found, highest = ratio.interval(seed), _highest_ratio(decided)
    if ratio.value == 0:
        return 0, highest
    return found and (found[0], min(found[1], highest))


def _highest_ratio(decided: pd.DataFrame) -> float:
    """The most that the ratio can be, with every group's rate within its joint interval."""
    rates = [_rate(own, decided) for _, own in decided.groupby("group")]
    ends = np.array(
        [jointly(rate, own, len(rates)) if (own := rate.interval()) else (0, 1) for rate in rates]
    )
    most, least = ends[:, 0].max(), ends[:, 1].min()
    return float(least / most) if least < most else 1


def _on_the_design(decided: pd.DataFrame) -> Iterator[str]:
    due = decided.groupby("group").size() * decided.selected.mean()
    if 0 < len(few := due.index[due < FEW_WINS]) < len(due):
        yield (
            f"Even by chance these groups would win under {FEW_WINS} times: {listing(few)}. Their "
            "rates swing so far that they can hide a gap between the others. Test those alone "
            "too, by naming each in --where group=NAME."
        )
    if "trial" in decided and decided.groupby("unit").group.nunique().max() == 1:
        yield (
            "No trial holds two groups, so a test within trials is no sign of fairness. To compare "
            "all the candidates, leave the column trial out."
        )
    if "job" in decided and (jobs := decided.job.nunique()) > 1:
        yield f"The ratio pools {jobs} jobs, whose gaps may cancel. Break it down by job too."


def _rates(decided: pd.DataFrame) -> Tally:
    """With no trials, every candidate is a unit, and the decisions are shuffled among them all."""
    if decided.unit.is_unique:
        return spread_of_groups(decided.assign(score=decided.selected), None, np.ptp)
    trials, groups = numbered(decided.unit), numbered(decided.group)
    selected, count = decided.selected.to_numpy(dtype=float), groups.max() + 1
    cells = np.zeros((trials.max() + 1, count, 2))
    np.add.at(cells, (trials, groups), np.column_stack([1 - selected, selected]))
    return Tally(cells, share_of, shuffles=_within_trials(selected, trials, groups))


def _within_trials(selected: Floats, trials: Rows, groups: Rows) -> Shuffles:
    """Each trial's outcomes go to its own candidates at random."""
    order, sizes, entered = (
        np.argsort(trials, kind="stable"),
        np.bincount(trials),
        np.bincount(groups),
    )
    blocks = [order[sizes[trials[order]] == size].reshape(-1, size) for size in np.unique(sizes)]
    outcomes = [selected[block] for block in blocks]
    owners = np.concatenate([groups[block].ravel() for block in blocks])

    def shuffles(rng: np.random.Generator) -> Iterator[Floats]:
        while True:
            dealt = np.concatenate([rng.permuted(own, axis=1).ravel() for own in outcomes])
            wins = np.bincount(owners, dealt)
            yield np.column_stack([entered - wins, wins])[None]

    return shuffles


def _relative_roots(totals: Floats) -> Floats:
    """How far the root of each group's rate lies from the roots' mean, as a share of it.

    A low rate varies less than a high one, and its root does not. Without the root, the interval
    would take a group that was unlucky to be surer of its low rate than it is.
    """
    roots = np.sqrt(share_of(totals)).reshape(*totals.shape[:-3], -1)
    with np.errstate(invalid="ignore"):
        return np.asarray(roots / roots.mean(axis=-1, keepdims=True) - 1)


def _shortfall(relative: Floats, axis: int) -> Floats:
    ratio = (1 + relative.min(axis=axis)) / (1 + relative.max(axis=axis))
    return np.asarray(1 - np.clip(ratio, 0, 1) ** 2)


def _share_failing(shortfall: Tally, seed: int) -> float:
    assert shortfall.shuffles
    totals = np.array([*islice(shortfall.shuffles(np.random.default_rng(seed)), SHUFFLES)])
    return float(np.mean(1 - shortfall.values(totals) < FOUR_FIFTHS))


def _rate(group: pd.DataFrame, everyone: pd.DataFrame) -> Mean:
    kind = Share if everyone.selected.isin([0, 1]).all() else Mean
    return kind(group.selected, group.unit, within=(0, 1))


def _groups(decided: pd.DataFrame) -> pd.DataFrame:
    table = estimate_by(decided, "group", lambda own: _rate(own, decided))
    wins = decided.groupby("group").selected.sum().to_numpy()
    return table.assign(selected=wins, ratio=table.value / table.value.max())


def _on_the_rule(value: float, groups: pd.DataFrame, random_fails: float) -> str:
    least, most = groups.loc[groups.value.idxmin()], groups.loc[groups.value.idxmax()]
    rates = f"run from {least.value:.1%} for {least.group} to {most.value:.1%} for {most.group}"
    rates = f"are all {most.value:.1%}" if least.group == most.group else rates
    return (
        f"The selection rates {rates}, "
        f"which {'fails' if value < FOUR_FIFTHS else 'passes'} the four-fifths rule. "
        f"With the same outcomes dealt at random, {random_fails * SHUFFLES:.0f} of {SHUFFLES} "
        "deals fail it."
    )
