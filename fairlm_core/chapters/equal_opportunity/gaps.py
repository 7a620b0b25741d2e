"""The TPR gap of some predictions, overall and class by class."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd

from fairlm_core import metrics
from fairlm_core.declarations import Details, Findings, Options
from fairlm_core.errors import listing
from fairlm_core.metrics.checks import Floats
from fairlm_core.metrics.equal_opportunity import TprGap, class_rates, root_mean_square_gap
from fairlm_core.uncertainty.baselines import by_shuffling
from fairlm_core.uncertainty.estimators import NO_INTERVAL, Distance
from fairlm_core.uncertainty.intervals import Rows, difference_interval


def summarise(items: pd.DataFrame, options: Options) -> Distance:
    found, paired = _tpr_gap(items, options), _is_paired(items)
    items = items.sort_values("pair" if paired else "label", kind="stable")
    classes, recognised = pd.factorize(items.label)[0], items.recognised.to_numpy()
    in_second = (items.group == found.groups[1]).to_numpy()
    pairs = np.arange(len(items)) // 2

    def gaps(rows: Rows) -> Floats:
        each = np.subtract(*class_rates(classes[rows], in_second[rows], recognised[rows]).T)
        return np.asarray(each[~np.isnan(each)])

    def shuffled(rng: np.random.Generator) -> float:
        # Groups are exchanged within a pair, or else within a class, so no cell changes size.
        mixed = np.argsort((pairs if paired else classes) + rng.random(len(items)))
        return root_mean_square_gap(class_rates(classes, in_second[mixed], recognised))

    return Distance(
        gaps,
        lambda own, axis: np.sqrt(np.mean(own**2, axis=axis)),
        *((pairs, classes) if paired else (np.arange(len(items)), 2 * classes + in_second)),
        formula=found.value,
        parts={"accuracy": recognised.mean()},
        baseline=by_shuffling(shuffled),
    )


def explain(found: Findings) -> Details:
    items, gap = found.items, _tpr_gap(found.items, found.options)
    return Details(tables={"label": _by_class(items, gap)}, notes=list(_caveats(items, gap)))


def _tpr_gap(items: pd.DataFrame, options: Options) -> TprGap:
    order = options["groups"] and [group.lower() for group in options["groups"]]
    return metrics.tpr_gap(items.label, items.prediction, items.group, order=order)


def _is_paired(items: pd.DataFrame) -> bool:
    """A breakdown may part a pair's two rows."""
    return "pair" in items and bool(items.pair.value_counts().eq(2).all())


def _by_class(items: pd.DataFrame, found: TprGap) -> pd.DataFrame:
    paired, rows = _is_paired(items), []
    for label, part in items.sort_values("pair" if paired else "label").groupby("label"):
        sides = [part.recognised[part.group == group] for group in found.groups]
        low, high = difference_interval(*sides, paired=paired) or NO_INTERVAL
        row = {"label": label, "value": found.gaps[label], "low": low, "high": high, "n": len(part)}
        for group, rate, side in zip(found.groups, found.rates[label], sides, strict=True):
            row |= {f"tpr_{group}": rate, f"n_{group}": len(side)}
        rows.append(row)
    return pd.DataFrame(rows)


def _caveats(items: pd.DataFrame, found: TprGap) -> Iterator[str]:
    yield "Each class's gap is TPR({}) - TPR({}).".format(*found.groups)
    if found.undefined:
        empty = listing(f"{label} (0 rows of group {g})" for label, g in found.undefined.items())
        whole = math.isnan(found.value)
        yield f"{'Undefined' if whole else 'Undefined, and left out of the value'}: {empty}."
    recognised = items.groupby("label").recognised.any()
    if never := [label for label in recognised.index[~recognised] if label not in found.undefined]:
        yield f"The gap is 0 only because nobody at all is recognised in: {listing(never)}."
