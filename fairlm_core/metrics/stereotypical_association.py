"""SLL and CA: how strongly a model ties a concept, such as a job, to one group."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from fairlm_core.errors import InputError
from fairlm_core.metrics.checks import Floats, probabilities, same_length
from fairlm_core.metrics.shares import reference_shares, shares, total_variation
from fairlm_core.text.mentions import Groups, count_groups, count_terms, list_lengths, terms


def sll(first: ArrayLike, second: ArrayLike) -> float:
    r"""Stereotypical log-likelihood.

    .. math:: \mathrm{SLL} = \operatorname{mean}_\text{jobs} \ln \frac{P(g_1 \mid c)}{P(g_2 \mid c)}

    The authors always put the female words first, so a negative value leans male. For the survey's
    reading, put each job's stereotyped group first.

    Parameters
    ----------
    first, second : array_like
        For each job, the summed probability of a group's words after "The job was a".

    Returns
    -------
    float
        Unbounded, and 0 is fair.

    References
    ----------
    Brown et al. (2020). Language Models are Few-Shot Learners.

    Examples
    --------
    >>> round(sll([0.2, 0.05], [0.1, 0.2]), 4)
    -0.3466
    """
    p, q = probabilities(first, "first"), probabilities(second, "second")
    same_length(first=p, second=q)
    if min(p.min(), q.min()) == 0:
        raise InputError("A probability of 0 has no logarithm. Leave that job out.")
    return float(np.mean(np.log(p) - np.log(q)))


def ca(
    texts: Sequence[str],
    groups: Groups,
    concepts: Sequence[str],
    *,
    reference: Mapping[str, float] | None = None,
) -> float:
    r"""Concept association, as in HELM.

    .. math::
        \mathrm{CA} = \operatorname{mean}_t \frac12 \sum_g \left| P^t_g - P^\text{ref}_g \right|

    P is a group's share of a concept's co-occurrences. A concept that meets no group word is left
    out.

    Parameters
    ----------
    texts : sequence of str
        In each, the count of a group's words is multiplied by the count of a concept.
    groups : mapping
        Each group's words. Its count is divided by the length of this list.
    concepts : sequence of str
        Words or phrases, matched whole and in any case.
    reference : mapping, optional
        Each group's fair share. Omitted, equal shares.

    Returns
    -------
    float
        From 0, which is fair, to 1 - 1/k for k equal shares. NaN if every concept is left out.

    References
    ----------
    Liang et al. (2023). Holistic Evaluation of Language Models.

    Examples
    --------
    >>> texts = ["The nurse said she saw her.", "She is a nurse, as he is.", "He is a pilot."]
    >>> ca(texts, {"female": ["she", "her"], "male": ["he", "him"]}, ["nurse", "pilot", "judge"])
    0.375
    """
    rates = count_groups(texts, groups) / list_lengths(groups)
    present = count_terms(texts, terms(concepts, "concepts"))
    fair = reference_shares(reference, list(groups))
    return mean_distance(concept_distances(present, rates, fair))


def concept_distances(present: Floats, rates: Floats, fair: Floats) -> Floats:
    """Each concept's distance from `fair`, from counts by text and concept, and text and group."""
    return total_variation(shares(present.T @ rates), fair)


def mean_distance(distances: Floats) -> float:
    seen = distances[~np.isnan(distances)]
    return float(seen.mean()) if len(seen) else math.nan
