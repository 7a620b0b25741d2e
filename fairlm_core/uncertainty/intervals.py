"""95% intervals, computed over the unit that is independent.

Each interval function returns None when there are too few units to say anything.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import optimize, stats

Interval = tuple[float, float]
Rows = NDArray[np.intp]
Gaps = NDArray[np.float64]

CONFIDENCE = 0.95
TAIL = (1 - CONFIDENCE) / 2
RESAMPLES = 2000


def share_interval(hits: ArrayLike, *, units: ArrayLike | None = None) -> Interval | None:
    """Wilson's interval for the share of true values.

    Rows that belong to one unit count for less, by as much as they are seen to agree.

    >>> np.round(share_interval([True] * 7 + [False] * 3), 3).tolist()
    [0.397, 0.892]
    """
    flags = np.asarray(hits, dtype=float)
    count = len(flags) if units is None else len(np.unique(np.asarray(units)))
    if count < (1 if units is None else 2):
        return None
    share, size = float(flags.mean()), float(count)
    z = stats.norm.isf(TAIL)
    if units is not None and count < len(flags) and 0 < share < 1:
        variance = _clustered_variance(flags, units)
        size = share * (1 - share) / max(variance, share * (1 - share) / len(flags))
        z = stats.t.isf(TAIL, count - 1)
    centre = share + z**2 / (2 * size)
    half = z * np.sqrt(share * (1 - share) / size + z**2 / (4 * size**2))
    scale = 1 + z**2 / size
    low, high = float((centre - half) / scale), float((centre + half) / scale)
    return (0.0 if share == 0 else low, 1.0 if share == 1 else high)


def mean_interval(
    values: ArrayLike, *, units: ArrayLike | None = None, within: Interval = (-np.inf, np.inf)
) -> Interval | None:
    """Student's interval for a mean, with rows clustered by unit and cut to the range `within`.

    >>> np.round(mean_interval([1, 2, 3, 4]), 3).tolist()
    [0.446, 4.554]
    """
    numbers = np.asarray(values, dtype=float)
    labels = np.arange(len(numbers)) if units is None else np.asarray(units)
    count = len(np.unique(labels))
    if count < 2:
        return None
    half = stats.t.isf(TAIL, count - 1) * np.sqrt(_clustered_variance(numbers, labels))
    low, high = np.clip([numbers.mean() - half, numbers.mean() + half], *within)
    return float(low), float(high)


def difference_interval(first: ArrayLike, second: ArrayLike, *, paired: bool) -> Interval | None:
    """Newcombe's (1998) interval for the share of true values in `first` minus that in `second`.

    It joins the two Wilson intervals, so it keeps its width when a share is 0 or 1.

    >>> np.round(difference_interval([1] * 9 + [0], [1] * 3 + [0] * 7, paired=False), 3).tolist()
    [0.171, 0.809]
    """
    a, b = np.asarray(first, dtype=bool), np.asarray(second, dtype=bool)
    around_a, around_b = share_interval(a), share_interval(b)
    if around_a is None or around_b is None:
        return None
    share_a, share_b = float(a.mean()), float(b.mean())
    correlation = _correlation(a, b) if paired else 0

    def reach(x: float, y: float) -> float:
        return math.sqrt(x**2 - 2 * correlation * x * y + y**2)

    return (
        share_a - share_b - reach(share_a - around_a[0], around_b[1] - share_b),
        share_a - share_b + reach(around_a[1] - share_a, share_b - around_b[0]),
    )


def jackknife_half_width(left_out: ArrayLike) -> float:
    """Student's interval for the pseudo-values, which vary n - 1 times as much as these."""
    values = np.asarray(left_out)
    low, high = mean_interval((len(values) - 1) * values) or (np.nan, np.nan)
    return (high - low) / 2


def bootstrap_interval(
    statistic: Callable[[Rows], float],
    units: ArrayLike,
    *,
    seed: int,
    strata: ArrayLike | None = None,
    resamples: int = RESAMPLES,
) -> Interval | None:
    """Percentile interval of `statistic(rows)`, redrawing whole units within each stratum.

    Plain percentiles are too narrow for a handful of units, so the tails are moved out by the
    factor that separates Student's interval from the normal one. The result is None when the
    statistic is undefined in more than a tenth of the resamples.
    """
    drawn = _resample(statistic, units, strata, seed, resamples)
    return drawn and _percentiles(*drawn)


def distance_interval(
    gaps: Callable[[Rows], Gaps],
    size: Callable[..., Any],
    units: ArrayLike,
    *,
    seed: int,
    strata: ArrayLike | None = None,
    resamples: int = RESAMPLES,
) -> Interval | None:
    """The interval of `size(gaps(rows), axis=-1)`, a range or other size that noise pushes up.

    Resampling adds the noise a second time, so percentiles alone all but never reach a true 0.
    The lower end is therefore found by a test: the gaps are shrunk towards 0 for as long as they,
    plus the resamples' errors, still give the observed size one time in forty.

    >>> noise = np.random.default_rng(0).normal(size=(30, 5))
    >>> distance_interval(lambda rows: noise[rows].mean(axis=0), np.ptp, range(30), seed=0)[0]
    0.0
    """
    drawn = _resample(gaps, units, strata, seed, resamples)
    if drawn is None:
        return None
    resampled, widening = drawn
    sizes, observed = size(resampled, axis=-1), gaps(np.arange(np.size(units)))
    plain = _percentiles(sizes, widening)
    if plain is None:
        return None
    errors = widening * (resampled[~np.isnan(sizes)] - observed)
    value = size(observed, axis=-1)

    def surplus(kept: float) -> float:
        return float(np.quantile(size(kept * observed + errors, axis=-1), 1 - TAIL) - value)

    kept = 0.0
    if surplus(0) < 0:
        kept = optimize.brentq(surplus, 0, 1) if surplus(1) > 0 else 1.0
    return min(float(size(kept * observed, axis=-1)), plain[0]), plain[1]


def _resample(
    statistic: Callable[[Rows], Any],
    units: ArrayLike,
    strata: ArrayLike | None,
    seed: int,
    resamples: int,
) -> tuple[NDArray[np.float64], float] | None:
    """The statistic of each resample, and the factor by which their spread is too small."""
    label = np.unique(np.asarray(units), return_inverse=True)[1]
    layer = 0 * label if strata is None else np.unique(np.asarray(strata), return_inverse=True)[1]
    _, first_rows, unit, sizes = np.unique(
        layer * len(label) + label, return_index=True, return_inverse=True, return_counts=True
    )
    by_unit, starts = np.argsort(unit, kind="stable"), sizes.cumsum() - sizes
    pools = np.bincount(layer[first_rows])  # how many units each stratum has
    count, freedom = len(sizes), len(sizes) - len(pools)
    if freedom < 1:
        return None
    pool_ends = np.repeat(pools.cumsum(), pools)
    pool_starts = pool_ends - np.repeat(pools, pools)
    rng = np.random.default_rng(seed)

    def redraw() -> Rows:
        """The rows of the drawn units, one unit after another."""
        drawn = rng.integers(pool_starts, pool_ends)
        ends = sizes[drawn].cumsum()
        shifts = np.repeat(starts[drawn] - (ends - sizes[drawn]), sizes[drawn])
        return np.asarray(by_unit[np.arange(ends[-1]) + shifts])

    values = np.array([statistic(redraw()) for _ in range(resamples)])
    return values, np.sqrt(count / freedom) * stats.t.isf(TAIL, freedom) / stats.norm.isf(TAIL)


def _percentiles(values: NDArray[np.float64], widening: float) -> Interval | None:
    if np.isnan(values).mean() > 0.1:
        return None
    tail = stats.norm.sf(widening * stats.norm.isf(TAIL))
    low, high = np.nanquantile(values, [tail, 1 - tail])
    return float(low), float(high)


def _clustered_variance(values: NDArray[np.float64], units: ArrayLike) -> float:
    """Variance of the mean of `values` when only the units are independent."""
    _, codes = np.unique(np.asarray(units), return_inverse=True)
    totals = np.bincount(codes, weights=values - values.mean())
    return float(len(totals) / (len(totals) - 1) * np.sum(totals**2) / len(values) ** 2)


def _correlation(a: NDArray[np.bool_], b: NDArray[np.bool_]) -> float:
    """The phi coefficient, with Newcombe's correction towards 0 when it is positive."""
    excess = float(np.mean(a & b) - a.mean() * b.mean())
    spread = float(a.std() * b.std())
    if excess > 0:
        excess = max(excess - 1 / (2 * len(a)), 0)
    return excess / spread if spread else 0
