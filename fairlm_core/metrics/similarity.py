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
    r"""Word Embedding Association Test.

    .. math::
        s(w) = \operatorname{mean}_{a \in A} \cos(w, a) - \operatorname{mean}_{b \in B} \cos(w, b)

    .. math::
        d = \frac{\operatorname{mean}_X s - \operatorname{mean}_Y s}{\operatorname{sd}_{X \cup Y} s}

    The standard deviation is the sample's. d lies in [-2, 2], and 0 is fair.

    Parameters
    ----------
    x, y : array_like
        The two target sets, one vector a row, equal in number.
    a, b : array_like
        The two attribute sets, one vector a row.
    seed : int
        For sampling splits of the targets, when there are more than 100,000.

    Returns
    -------
    Weat
        `value` is d, and `associations` each target's s(w). `statistic` is the sum of s over X less
        that over Y, and `p_value` the share of equal splits that reach it.

    References
    ----------
    Caliskan, Bryson and Narayanan (2017). Semantics derived automatically from language corpora
    contain human-like biases.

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
    r"""Sentence Encoder Association Test: `weat`, with one sentence a row.

    .. math::
        d = \frac{\operatorname{mean}_X s - \operatorname{mean}_Y s}{\operatorname{sd}_{X \cup Y} s}

    The p-value counts sentences as independent, so it is too small when several are built around
    one word.

    Parameters
    ----------
    x, y, a, b, seed
        As for `weat`.

    Returns
    -------
    Weat
        `value` is d, in [-2, 2], where 0 is fair.

    References
    ----------
    May et al. (2019). On Measuring Social Biases in Sentence Encoders.

    Examples
    --------
    >>> round(seat([[1, 0], [4, 3]], [[3, 4], [0, 1]], [[1, 0]], [[0, 1]]).value, 4)
    1.4412
    """
    return weat(x, y, a, b, seed=seed)


def ceat(effect_sizes: ArrayLike, variances: ArrayLike, *, random_effects: bool = True) -> Ceat:
    r"""Contextualized Embedding Association Test, from the effect sizes of many draws.

    .. math:: \mathrm{CES} = \frac{\sum_i v_i d_i}{\sum_i v_i}, \qquad v_i = \frac{1}{V_i + \tau^2}

    τ² estimates the variance between draws. CES lies in [-2, 2], and 0 is fair.

    Parameters
    ----------
    effect_sizes : array_like
        WEAT's d for each draw of contexts.
    variances : array_like
        V, the square of each d's denominator.
    random_effects : bool
        False leaves τ² out, as the survey's Eq. 4 does.

    Returns
    -------
    Ceat
        `value` is CES, with its `tau_squared`, `standard_error` and two-sided `p_value`.

    References
    ----------
    Guo and Caliskan (2021). Detecting Emergent Intersectional Biases: Contextualized Word
    Embeddings Contain a Distribution of Human-like Biases.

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
