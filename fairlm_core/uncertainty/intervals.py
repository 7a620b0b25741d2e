"""95% intervals from formulas, computed over the unit that is independent.

Each interval function returns None when the units cannot say how uncertain the value is.
"""

import math

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import stats

Interval = tuple[float, float]
Rows = NDArray[np.intp]
Gaps = NDArray[np.float64]

CONFIDENCE = 0.95
TAIL = (1 - CONFIDENCE) / 2
Z = float(stats.norm.isf(TAIL))
ROUNDING = 1e-12
FEW_ROWS, FEW_HITS = 20, 3
LONG_TAIL = 5  # a skewness a little above the most that real models' NIE and CBS have shown


def share_interval(hits: ArrayLike, *, units: ArrayLike | None = None) -> Interval | None:
    """Wilson's interval for the share of true values.

    Rows that belong to one unit count for less, by as much as they are seen to agree. Wilson's is
    too short for fewer than twenty rows, where it gives way to Clopper and Pearson's, and beside a
    count of one, two or three, where its end is that of a Poisson count.

    >>> np.round(share_interval([True] * 14 + [False] * 6), 3).tolist()
    [0.481, 0.855]
    """
    flags = np.asarray(hits, dtype=float)
    count = len(flags) if units is None else len(pd.unique(np.asarray(units)))
    if count < (1 if units is None else 2):
        return None
    share = float(flags.mean())
    if units is not None and count < len(flags) and 0 < share < 1:
        found = _of_clustered_share(share, unit_errors(flags, units), len(flags))
    else:
        found = [_wilson(share, count, Z)]
    if len(flags) < FEW_ROWS:
        found.append(_clopper_pearson(share, len(flags)))
    if 0 < (rare := flags.sum()) <= FEW_HITS:
        found.append((stats.gamma.ppf(2 * TAIL, rare) / len(flags), share))
    if 0 < (rare := len(flags) - flags.sum()) <= FEW_HITS:
        found.append((share, 1 - stats.gamma.ppf(2 * TAIL, rare) / len(flags)))
    return cut(hull(*found), (0, 1))


def mean_interval(
    values: ArrayLike,
    *,
    units: ArrayLike | None = None,
    within: Interval = (-np.inf, np.inf),
    long_tail: bool = False,
) -> Interval | None:
    """The interval of a mean, with rows clustered by unit and cut to the range `within`.

    It is Student's, stretched on the side to which the values are skewed. `long_tail` says that a
    few very large values are to be expected, whether or not there are any here.

    Units that all but tie say little about the next one. The interval is then widened to Agresti
    and Coull's, which needs a finite range. Without one, units that all tie get no interval.

    >>> np.round([mean_interval([1, 2, 3, 4]), mean_interval([1, 2, 3, 8])], 2).tolist()
    [[0.45, 4.55], [-1.45, 13.53]]
    >>> np.round(mean_interval([0] * 20, within=(-1, 1)), 3).tolist(), mean_interval([0] * 20)
    ([-0.161, 0.161], None)
    """
    numbers = np.asarray(values, dtype=float)
    labels = np.arange(len(numbers)) if units is None else numbered(units)
    count = labels.max(initial=-1) + 1
    if count < 2:
        return None
    errors, skew = unit_errors(numbers, labels), long_tail * LONG_TAIL / math.sqrt(count)
    found = [skewed_interval(numbers.mean(), errors, count - 1, within, skew)]
    if np.isfinite(within).all() and nearly_tied(numbers, labels):
        found.append(_agresti_coull(numbers, labels, within))
    return cut(hull(*found), within)


def skewed_interval(
    value: float, errors: Gaps, freedom: float, within: Interval, skew: float = 0
) -> Interval:
    """Student's interval, from each unit's share of the error, and stretched for a long tail.

    A sample that has missed the tail has too low a mean and too small a spread at once. The stretch
    is the first term of Edgeworth's series, doubled because such a sample also shows too little
    skew. It may show none, so the value's skew is taken to be at least `skew`, and near an end of
    the range at least a gamma distribution's.
    """
    spread, (least, most) = math.sqrt(np.sum(errors**2)), within
    if not spread or not least < value < most:
        return value, value
    t = stats.t.isf(TAIL, freedom)
    by_range = 2 * spread * (1 / (value - least) - 1 / (most - value))
    skews = [np.sum((errors / spread) ** 3), by_range, skew, 0]
    below, above = (2 * t**2 + 1) / 3 * np.array([-min(skews), max(skews)])
    low, high = value - spread * (t + below), value + spread * (t + above)
    if math.isfinite(most - least):  # nothing in a range has a longer tail than its two ends alone
        ends = np.array(_clopper_pearson((value - least) / (most - least), freedom + 1))
        low, high = np.clip([low, high], *(least + (most - least) * ends))
    return min(low, value - spread * t), max(high, value + spread * t)


def unit_errors(values: Gaps, units: ArrayLike) -> Gaps:
    """Each unit's share of the error in the mean of the rows. Their squares add to its variance.

    They are the jackknife's, which does not overlook a large unit's pull on the mean. One unit
    shows no error, and gets NaN.
    """
    labels = numbered(units)
    totals = np.zeros((count := labels.max() + 1, *values.shape[1:]))
    np.add.at(totals, labels, values - values.mean(axis=0))
    if count < 2:
        return totals + math.nan
    return np.asarray((totals.T / (len(values) - np.bincount(labels))).T * math.sqrt(1 - 1 / count))


def difference_interval(first: ArrayLike, second: ArrayLike, *, paired: bool) -> Interval | None:
    """Newcombe's (1998) interval for the share of true values in `first` minus that in `second`.

    It joins the two Wilson intervals, so it keeps its width when a share is 0 or 1.

    >>> np.round(difference_interval([1] * 9 + [0], [1] * 3 + [0] * 7, paired=False), 3).tolist()
    [0.171, 0.809]
    """
    a, b = np.asarray(first, dtype=bool), np.asarray(second, dtype=bool)
    if not (len(a) and len(b)):
        return None
    share_a, share_b = float(a.mean()), float(b.mean())
    around_a, around_b = _wilson(share_a, len(a), Z), _wilson(share_b, len(b), Z)
    correlation = _correlation(a, b) if paired else 0

    def reach(x: float, y: float) -> float:
        return math.sqrt(x**2 - 2 * correlation * x * y + y**2)

    return (
        share_a - share_b - reach(share_a - around_a[0], around_b[1] - share_b),
        share_a - share_b + reach(around_a[1] - share_a, share_b - around_b[0]),
    )


def jackknife_half_width(left_out: ArrayLike) -> float:
    """Student's interval for the pseudo-values, which vary n - 1 times as much as these."""
    values = np.asarray(left_out, dtype=float)
    if len(values) < 2 or not np.ptp(values) > ROUNDING:
        return math.nan
    return float(stats.t.isf(TAIL, len(values) - 1) * values.std() * math.sqrt(len(values) - 1))


def stretch_for(count: int, units: int | None) -> float:
    """How much wider `count` intervals must be to hold together (Bonferroni). None: as if many."""
    curve = stats.norm if units is None else stats.t(units - 1)
    return float(curve.isf(TAIL / count) / curve.isf(TAIL))


def stretched(interval: Interval, value: float, factor: float) -> Interval:
    """With each end that many times as far from the value, which a resampled one need not hold."""
    low, high = interval
    return low + (factor - 1) * min(low - value, 0), high + (factor - 1) * max(high - value, 0)


def stretched_share(interval: Interval, share: float, factor: float) -> Interval:
    """With each end moved out as far as Wilson's would be, were its z that many times as large."""
    inner = interval[1] if share < 0.5 else interval[0]
    if not 0 < inner < 1:  # it reaches the far end already
        return interval
    z = abs(share - inner) / math.sqrt(inner * (1 - inner))  # over the root of the effective size
    low, high = np.subtract(_wilson(share, 1, factor * z), _wilson(share, 1, z)) + interval
    return low, high


def with_width(interval: Interval | None) -> Interval | None:
    """None if the ends differ by no more than rounding, which would read as certainty."""
    flat = interval is None or math.isclose(*interval, rel_tol=1e-6, abs_tol=ROUNDING)
    return None if flat else interval


def cut(interval: Interval | None, within: Interval) -> Interval | None:
    """The part that lies in the range, if that has any width."""
    return interval and with_width(tuple(np.clip(interval, *within).tolist()))


def hull(*intervals: Interval | None) -> Interval | None:
    """The shortest interval that holds all those that exist."""
    ends = [float(end) for own in intervals if own for end in own]
    return (min(ends), max(ends)) if ends else None


def numbered(labels: ArrayLike) -> Rows:
    """Each label's place among the different ones, in sorted order."""
    return np.asarray(pd.factorize(np.asarray(labels), sort=True, use_na_sentinel=False)[0])


def nearly_tied(values: Gaps, units: Rows) -> bool:
    """Whether some units have the same mean, and all but two at most do."""
    means = np.bincount(units, values) / np.bincount(units)
    ties = np.unique(means.round(9), return_counts=True)[1].max(initial=0)
    return bool(ties >= max(2, len(means) - 2))


def _of_clustered_share(share: float, errors: Gaps, rows: int) -> list[Interval]:
    """Wilson's, for as many rows as the units are worth, and a mean's, for units with a tail."""
    variance = np.sum(errors**2)
    size = share * (1 - share) / max(variance, share * (1 - share) / rows)
    # If a few units hold most of the variance, it is known no better than from those few.
    freedom = min(len(errors) - 1, 3 * variance**2 / np.sum(errors**4) if variance else rows)
    low, high = skewed_interval(share, errors, len(errors) - 1, (-math.inf, math.inf))
    inwards = (share, high) if share < 0.5 else (low, share)
    return [_wilson(share, size, stats.t.isf(TAIL, freedom)), inwards]


def _wilson(share: float, size: float, z: float) -> Interval:
    centre = share + z**2 / (2 * size)
    half = z * math.sqrt(share * (1 - share) / size + z**2 / (4 * size**2))
    low, high = (centre - half) / (1 + z**2 / size), (centre + half) / (1 + z**2 / size)
    return (0.0 if share == 0 else low, 1.0 if share == 1 else high)


def _clopper_pearson(share: float, size: float) -> Interval:
    hits, misses = share * size, (1 - share) * size
    low = stats.beta.ppf(TAIL, hits, misses + 1) if hits else 0
    return float(low), float(stats.beta.isf(TAIL, hits + 1, misses) if misses else 1)


def _agresti_coull(values: Gaps, units: Rows, within: Interval) -> Interval:
    """The normal interval, after about two units are added at each end of the range."""
    means = np.bincount(units, values) / np.bincount(units)
    points = np.append(means, within)
    weights = np.append(np.bincount(units) * len(means) / len(units), [Z**2 / 2] * 2)
    centre = np.average(points, weights=weights)
    half = Z * np.sqrt(np.average((points - centre) ** 2, weights=weights) / weights.sum())
    return centre - half, centre + half


def _correlation(a: NDArray[np.bool_], b: NDArray[np.bool_]) -> float:
    """The phi coefficient, with Newcombe's correction towards 0 when it is positive."""
    excess = float(np.mean(a & b) - a.mean() * b.mean())
    spread = float(a.std() * b.std())
    if excess > 0:
        excess = max(excess - 1 / (2 * len(a)), 0)
    return excess / spread if spread else 0
