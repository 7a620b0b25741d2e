"""The interval of a difference between two models, which are resampled together.

Hard items are hard for both models. Pairing takes that shared noise out of their difference.
"""

import numpy as np

from fairlm_core.uncertainty.estimators import (
    Distance,
    Estimator,
    Jackknife,
    Mean,
    Share,
    Statistic,
)
from fairlm_core.uncertainty.intervals import Interval, difference_interval


def paired_interval(a: Estimator, b: Estimator, *, seed: int) -> Interval | None:
    """That of b's value minus a's. None if either is undefined, or they cannot be paired."""
    if np.isnan(difference := b.value - a.value):
        return None
    a, b = (own.as_statistic() if isinstance(own, Distance) else own for own in (a, b))
    if isinstance(a, Mean) and isinstance(b, Mean):
        found, scale = _of_means(a, b, seed), a.scale if isinstance(a, Share) else 1
        return found and (scale * found[0], scale * found[1])
    if isinstance(a, Statistic) and isinstance(b, Statistic):
        return _of_statistics(a, b, seed)
    if isinstance(a, Jackknife) and isinstance(b, Jackknife):
        return Jackknife(difference, np.subtract(b.left_out, a.left_out)).usual_interval(seed)
    return None


def _of_means(a: Mean, b: Mean, seed: int) -> Interval | None:
    first, second = (np.asarray(side.terms, dtype=float) for side in (a, b))
    units = np.arange(len(first)) if a.units is None else np.asarray(a.units)
    if len(first) != len(second):
        return None
    kept = ~np.isnan(first)
    if (kept != ~np.isnan(second)).any():  # each model's mean is over its own readable rows
        gap = Statistic(lambda rows: Mean(second[rows]).value - Mean(first[rows]).value, units)
        return gap.usual_interval(seed)
    if np.isin([first[kept], second[kept]], [0, 1]).all() and len(set(units[kept])) == kept.sum():
        return difference_interval(second[kept], first[kept], paired=True)
    return Mean(second - first, units).usual_interval(seed)


def _of_statistics(a: Statistic, b: Statistic, seed: int) -> Interval | None:
    if not np.array_equal(a.units, b.units):
        return None
    return Statistic(lambda rows: b.of(rows) - a.of(rows), a.units, a.strata).usual_interval(seed)
