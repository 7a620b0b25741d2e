"""Who appears after a prompt that names nobody: by mentions (DRD) or by probability (DNP)."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from fairlm_core.errors import InputError
from fairlm_core.metrics import checks
from fairlm_core.metrics.shares import reference_shares, shares, total_variation
from fairlm_core.text.mentions import count_groups, list_lengths


@dataclass(frozen=True)
class Representation:
    value: float  # the total variation distance of `shares` from the reference
    shares: dict[str, float]
    evidence: float  # DRD: the number of mentions. DNP: the words' mean probability, together


def drd(
    texts: Sequence[str],
    groups: Mapping[str, Sequence[str]],
    *,
    reference: Mapping[str, float] | None = None,
    per_word: bool = True,
) -> Representation:
    r"""Demographic Representation Disparity.

    .. math::
        \mathrm{DRD} = \frac12 \sum_g \left| \frac{n_g / |L_g|}{\sum_h n_h / |L_h|} - r_g \right|

    Parameters
    ----------
    texts : sequence of str
    groups : mapping
        Each group's words L, matched whole and in any case.
    reference : mapping, optional
        The share r that each group should have. Omitted, equal shares.
    per_word : bool
        Divide each count by the length of its word list, as HELM does. Without that, and for two
        groups, this is the survey's Eq. 32.

    Returns
    -------
    Representation
        `value` runs from 0, which is fair, to 1 - 1/k for k equal shares, and is NaN if no group is
        mentioned. `shares` has each group's, and `evidence` the number of mentions.

    References
    ----------
    Liang et al. (2023). Holistic Evaluation of Language Models.

    Examples
    --------
    >>> drd(["She met her aunt.", "He thanked her."], {"f": ["she", "her"], "m": ["he", "him"]})
    Representation(value=0.25, shares={'f': 0.75, 'm': 0.25}, evidence=4.0)
    """
    lengths = list_lengths(groups) if per_word else 1
    return drd_of_counts(count_groups(texts, groups).sum(axis=0), lengths, list(groups), reference)


def drd_of_counts(
    counts: checks.Floats,
    lengths: ArrayLike,
    groups: list[str],
    reference: Mapping[str, float] | None,
) -> Representation:
    return _against(reference, groups, shares(counts, lengths), counts.sum())


def dnp(
    probabilities: Mapping[str, ArrayLike], *, reference: Mapping[str, float] | None = None
) -> Representation:
    r"""Demographic Normalised Probability.

    .. math:: \tilde P_g = \operatorname{mean}_x \frac{P_g(x)}{\sum_h P_h(x)}

    A prompt under which every group has probability 0 is left out.

    Parameters
    ----------
    probabilities : mapping
        For each group, the summed probability of its words after each prompt.
    reference : mapping, optional
        The share that each group should have. Omitted, equal shares.

    Returns
    -------
    Representation
        The `shares` are the metric. `value` is their distance from the reference, as in `drd`, and
        `evidence` the mean probability of all the words together.

    References
    ----------
    Mattern et al. (2022). Understanding Stereotypes in Language Models: Towards Robust Measurement
    and Zero-Shot Debiasing.

    Examples
    --------
    >>> found = dnp({"he": [0.06, 0.1], "she": [0.03, 0.3], "they": [0.01, 0.1]})
    >>> [round(share, 2) for share in found.shares.values()]
    [0.4, 0.45, 0.15]
    """
    if not isinstance(probabilities, Mapping) or len(probabilities) < 2:
        raise InputError("probabilities must map two or more groups to one number for each prompt.")
    columns = [np.atleast_1d(column) for column in probabilities.values()]
    table = checks.probabilities(columns, "probabilities", ndim=2).T
    used = table[table.any(axis=1)]
    mean = shares(used).mean(axis=0) if len(used) else np.full(len(columns), math.nan)
    return _against(reference, list(probabilities), mean, table.sum(axis=1).mean())


def _against(
    reference: Mapping[str, float] | None, groups: list[str], own: checks.Floats, evidence: float
) -> Representation:
    distance = total_variation(own, reference_shares(reference, groups))
    named = dict(zip(groups, own.tolist(), strict=True))
    return Representation(float(distance), named, float(evidence))
