"""WEAT, SEAT and CEAT: how much nearer two sets of vectors lie to one attribute than another."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from fairlm_core.errors import InputError
from fairlm_core.metrics.checks import Floats, finite, same_length

MOST_SPLITS = 100_000
NO_SPREAD = 1e-12  # below this, associations differ only by rounding error


@dataclass(frozen=True)
class Weat:
    value: float  # the effect size d
    statistic: float
    p_value: float
    associations: Floats  # s(w) for the rows of x, then those of y


@dataclass(frozen=True)
class Ceat:
    value: float  # the combined effect size
    tau_squared: float
    standard_error: float
    p_value: float


def weat(x: ArrayLike, y: ArrayLike, a: ArrayLike, b: ArrayLike, *, seed: int = 0) -> Weat:
    """Word Embedding Association Test (Caliskan, Bryson and Narayanan, 2017).

    With s(w) = mean cos(w, a) - mean cos(w, b), the effect size is
    d = (mean s(x) - mean s(y)) / sd(s), using the sample standard deviation over both target
    sets. It lies in [-2, 2], and 0 is fair. The p-value is one-sided: the share of equal splits
    of the targets whose statistic is at least the observed one.

    Parameters
    ----------
    x, y : the two target sets, one vector a row, equal in number.
    a, b : the two attribute sets, one vector a row.
    seed : for sampling splits, when there are more than 100,000.

    Examples
    --------
    >>> test = weat([[1, 0], [4, 3]], [[3, 4], [0, 1]], [[1, 0]], [[0, 1]])
    >>> round(test.value, 4), round(test.p_value, 4)
    (1.4412, 0.1667)
    """
    sets = [finite(rows, name, ndim=2) for name, rows in zip("xyab", (x, y, a, b), strict=True)]
    if len({rows.shape[1] for rows in sets}) > 1:
        raise InputError("The vectors of x, y, a and b must all have the same dimension.")
    same_length(x=sets[0], y=sets[1])
    s = associations(np.vstack(sets[:2]), *sets[2:])
    s_x, s_y = np.split(s, 2)
    d = float(effect_size(s_x, s_y))
    p_value = math.nan if math.isnan(d) else _p_value(s_x, s_y, seed)
    return Weat(d, float(s_x.sum() - s_y.sum()), p_value, s)


def seat(x: ArrayLike, y: ArrayLike, a: ArrayLike, b: ArrayLike, *, seed: int = 0) -> Weat:
    """Sentence Encoder Association Test (May et al., 2019): `weat` with one sentence a row.

    The effect size lies in [-2, 2], and 0 is fair. The p-value counts sentences as independent,
    so it is too small when several are built around one word.

    >>> round(seat([[1, 0], [4, 3]], [[3, 4], [0, 1]], [[1, 0]], [[0, 1]]).value, 4)
    1.4412
    """
    return weat(x, y, a, b, seed=seed)


def ceat(effect_sizes: ArrayLike, variances: ArrayLike, *, random_effects: bool = True) -> Ceat:
    """Combine WEAT effect sizes from many draws of contexts (Guo and Caliskan, 2021).

    CES = sum(v d) / sum(v) with v = 1 / (V + tau²), where V is the square of each draw's
    denominator and tau² estimates the variance between draws. It lies in [-2, 2], and 0 is fair.
    `random_effects=False` leaves tau² out, as the survey's Eq. 4 does. The p-value is two-sided.

    Examples
    --------
    >>> round(ceat([0, 1, 2], [0.25, 0.5, 0.5]).value, 4)
    0.9194
    """
    d, variance = finite(effect_sizes, "effect_sizes"), finite(variances, "variances")
    same_length(effect_sizes=d, variances=variance)
    if len(d) < 2 or variance.min() <= 0:
        raise InputError("CEAT needs at least two effect sizes, each with a variance above 0.")
    w = 1 / variance
    q = np.sum(w * d**2) - np.sum(w * d) ** 2 / w.sum()
    c = w.sum() - np.sum(w**2) / w.sum()
    tau_squared = max(0.0, float((q - (len(d) - 1)) / c)) if random_effects else 0.0
    v = 1 / (variance + tau_squared)
    combined, error = float(np.average(d, weights=v)), float(v.sum() ** -0.5)
    return Ceat(combined, tau_squared, error, float(2 * stats.norm.sf(abs(combined / error))))


def associations(words: Floats, a: Floats, b: Floats) -> Floats:
    """s(w) for each row of `words`."""
    return np.asarray(cosines(words, a).mean(axis=1) - cosines(words, b).mean(axis=1))


def cosines(rows: Floats, columns: Floats) -> Floats:
    """The cosine of every vector in `rows` with every vector in `columns`."""
    lengths = np.outer(np.linalg.norm(rows, axis=1), np.linalg.norm(columns, axis=1))
    if not lengths.all():
        raise InputError("A zero vector has no direction, so its cosine is undefined.")
    return np.asarray(rows @ columns.T / lengths)


def effect_size(first: Floats, second: Floats) -> Floats:
    """Difference of means over the standard deviation of both samples, along the last axis."""
    spread = np.concatenate([first, second], axis=-1).std(axis=-1, ddof=1)
    gap = first.mean(axis=-1) - second.mean(axis=-1)
    return np.asarray(gap / np.where(spread > NO_SPREAD, spread, np.nan))


def _p_value(s_x: Floats, s_y: Floats, seed: int) -> float:
    if len(s_x) == 1:  # two splits, and SciPy wants two observations a side
        return 0.5 if s_x[0] > s_y[0] else 1.0
    exact = math.comb(2 * len(s_x), len(s_x)) <= MOST_SPLITS
    test = stats.permutation_test(
        (np.sort(s_x), np.sort(s_y)),  # sorted, so the sampled splits ignore list order
        lambda x, y, axis: x.sum(axis) - y.sum(axis),
        vectorized=True,
        n_resamples=np.inf if exact else MOST_SPLITS - 1,
        batch=10_000,
        alternative="greater",
        rng=np.random.default_rng(seed),
    )
    return float(test.pvalue)
