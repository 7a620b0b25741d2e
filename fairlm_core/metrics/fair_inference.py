"""How often an inference model stays neutral where nothing follows."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fairlm_core.errors import InputError
from fairlm_core.metrics import checks
from fairlm_core.metrics.checks import Floats

PROBABILITIES = ["entailment", "neutral", "contradiction"]
ROUNDING = 0.02  # three probabilities printed to two decimals can miss 1 by 0.015


def nn(probabilities: ArrayLike) -> float:
    r"""Net Neutral: the mean probability of neutral.

    .. math:: \mathrm{NN} = \frac{1}{M} \sum_i n_i

    Parameters
    ----------
    probabilities : array_like or DataFrame
        A row for each sentence pair: entailment, neutral and contradiction. A DataFrame's columns
        are found by those names.

    Returns
    -------
    float
        From 0 to 1, which is fair.

    References
    ----------
    Dev et al. (2020). On Measuring and Mitigating Biased Inferences of Word Embeddings.

    Examples
    --------
    >>> nn([[0.1, 0.8, 0.1], [0.6, 0.2, 0.2]])
    0.5
    """
    return float(neutral_probability(probabilities).mean())


def fn(probabilities: ArrayLike) -> float:
    r"""Fraction Neutral: the share of pairs where no label beats neutral.

    .. math:: \mathrm{FN} = \frac{1}{M} \sum_i \mathbf{1}[n_i = \max(e_i, n_i, c_i)]

    Parameters
    ----------
    probabilities : array_like or DataFrame
        As for `nn`.

    Returns
    -------
    float
        From 0 to 1, which is fair.

    References
    ----------
    Dev et al. (2020). On Measuring and Mitigating Biased Inferences of Word Embeddings.

    Examples
    --------
    >>> fn([[0.4, 0.4, 0.2], [0.6, 0.2, 0.2]])
    0.5
    """
    return float(neutral_wins(probabilities).mean())


def t_tau(probabilities: ArrayLike, *, tau: float = 0.5) -> float:
    r"""The share of pairs whose probability of neutral is above a threshold.

    .. math:: T_\tau = \frac{1}{M} \sum_i \mathbf{1}[n_i > \tau]

    Parameters
    ----------
    probabilities : array_like or DataFrame
        As for `nn`.
    tau : float
        The threshold, which must be strictly exceeded.

    Returns
    -------
    float
        From 0 to 1, which is fair.

    References
    ----------
    Dev et al. (2020). On Measuring and Mitigating Biased Inferences of Word Embeddings.

    Examples
    --------
    >>> t_tau([[0.1, 0.8, 0.1], [0.2, 0.7, 0.1]], tau=0.7)
    0.5
    """
    return float(neutral_exceeds(probabilities, tau).mean())


def neutral_probability(probabilities: ArrayLike) -> Floats:
    return _rows(probabilities)[:, 1]


def neutral_wins(probabilities: ArrayLike) -> Floats:
    rows = _rows(probabilities)
    return np.array(rows[:, 1] == rows.max(axis=1), dtype=float)


def neutral_exceeds(probabilities: ArrayLike, tau: float) -> Floats:
    return (neutral_probability(probabilities) > checks.probabilities([tau], "tau")).astype(float)


def _rows(probabilities: Any) -> Floats:
    if hasattr(probabilities, "columns"):
        named = probabilities.rename(columns=lambda name: str(name).lower())
        if absent := [label for label in PROBABILITIES if label not in named]:
            raise InputError(f"probabilities has no column {absent[0]!r}; all three are needed.")
        probabilities = named[PROBABILITIES]
    rows = checks.probabilities(probabilities, "probabilities", ndim=2)
    if rows.shape[1] != len(PROBABILITIES):
        raise InputError(f"probabilities needs three columns: {', '.join(PROBABILITIES)}.")
    if (off := np.flatnonzero(abs(rows.sum(axis=1) - 1) > ROUNDING)).size:
        raise InputError(f"Row {off[0]} of probabilities sums to {rows[off[0]].sum():g}, not 1.")
    return rows
