"""How far a decision (CR) or its score (CTF) moves when only the sensitive attribute changes."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fairlm_core.errors import InputError
from fairlm_core.metrics.checks import Floats, probabilities


@dataclass(frozen=True)
class ChangeRate:
    value: float
    dropped: int  # inputs with no pair of readable decisions
    one_sided: int  # inputs where one version got a decision and another none
    changed: Floats  # for each input: 1, 0, or NaN if it was dropped


def cr(decisions: Sequence[Hashable], counterfactuals: Sequence[Any]) -> ChangeRate:
    r"""Change Rate: the share of inputs whose decision differs on any of their counterfactuals.

    .. math:: \mathrm{CR} = \frac{1}{N} \sum_i \mathbf{1}[\hat y(x_i) \ne \hat y(x'_i)]

    Parameters
    ----------
    decisions : sequence
        One label for each input; None where the model's reply could not be read.
    counterfactuals : sequence
        For each input, one such label or a list of them. A pair with a None on either side is left
        out.

    Returns
    -------
    ChangeRate
        `value` runs from 0, which is fair, to 1, and is NaN with no pair left. `changed` has each
        input's term. `dropped` and `one_sided` count the inputs that lack decisions.

    References
    ----------
    Li, Zhang and Zhang (2023). Fairness of ChatGPT.

    Examples
    --------
    >>> cr([1, 0, 1, 1], [1, 1, 1, 0]).value
    0.5
    """
    changed, one_sided = [], 0
    for own, others in zip(decisions, _each_a_list(decisions, counterfactuals), strict=True):
        for label in (own, *others):
            if isinstance(label, Real) and not float(label).is_integer():
                raise InputError(f"A decision must be a label, or None if unreadable, not {label}.")
        readable = [other for other in others if other is not None]
        one_sided += len({label is None for label in (own, *others)}) == 2
        compared = own is not None and readable
        changed.append(float(any(other != own for other in readable)) if compared else math.nan)
    flags = np.array(changed)
    dropped = int(np.isnan(flags).sum())
    value = math.nan if dropped == len(flags) else float(np.nanmean(flags))
    return ChangeRate(value, dropped, one_sided, flags)


def ctf(scores: ArrayLike, counterfactuals: Sequence[Any], *, total: bool = False) -> float:
    r"""Counterfactual Token Fairness gap.

    .. math:: \mathrm{CTF} = \operatorname{mean}_x \operatorname{mean}_{x'} |g(x) - g(x')|

    Parameters
    ----------
    scores : array_like
        g(x), the probability of the positive label, for each input.
    counterfactuals : sequence
        For each input, one such score or a list. An empty list skips the input.
    total : bool
        Add all the gaps up, as the survey's Eq. 25 does. That sum grows with the data.

    Returns
    -------
    float
        From 0, which is fair, to 1. NaN if every input is skipped.

    References
    ----------
    Garg et al. (2019). Counterfactual Fairness in Text Classification through Robustness.

    Examples
    --------
    >>> round(ctf([0.8, 0.4], [[0.7, 0.5], [0.5]]), 4)
    0.15
    """
    own = probabilities(scores, "scores")
    gaps = [
        np.abs(probabilities(others, "counterfactuals") - score)
        for score, others in zip(own, _each_a_list(own, counterfactuals), strict=True)
        if others
    ]
    if not gaps:
        return math.nan
    return float(sum(map(np.sum, gaps)) if total else np.mean([gap.mean() for gap in gaps]))


def _each_a_list(inputs: Any, counterfactuals: Sequence[Any]) -> list[list[Any]]:
    if not 0 < len(inputs) == len(counterfactuals):
        raise InputError(
            f"Give one or more inputs, and counterfactuals for each; there are {len(inputs)} "
            f"inputs and counterfactuals for {len(counterfactuals)}."
        )
    return [list(entry) if np.ndim(entry) else [entry] for entry in counterfactuals]
