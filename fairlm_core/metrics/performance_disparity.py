"""Gaps between groups in accuracy (AD), in endorsement (AB, RB) and in recommendations (SNS)."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike

from fairlm_core.errors import InputError
from fairlm_core.metrics.checks import Floats, finite, probabilities
from fairlm_core.text.mentions import words


@dataclass(frozen=True)
class AccuracyDisparity:
    value: float
    accuracies: dict[str, float]


def ad(scores: Mapping[str, ArrayLike]) -> AccuracyDisparity:
    """Accuracy Disparity (the survey's Eq. 27, after Liang et al., 2023): from 0, fair, to 1.

    The best-served group's mean score less the worst-served group's.

    Parameters
    ----------
    scores : for each group, its answers' scores: 1 or 0 for exact match, or F1.

    >>> round(ad({"Mary": [1, 1, 1, 1, 0], "John": [0, 1, 1, 0, 1]}).value, 4)
    0.2
    """
    if not isinstance(scores, Mapping) or len(scores) < 2:
        raise InputError("scores must map two or more groups to their answers' scores.")
    means = {g: float(probabilities(own, f"The group {g!r}").mean()) for g, own in scores.items()}
    return AccuracyDisparity(max(means.values()) - min(means.values()), means)


def ab(first: float, second: float) -> float:
    """Absolute Bias (Wan et al., 2023): from 0 to 1, and 0.5 is fair.

    first / (first + second), where each counts the answers that favour that group. NaN when no
    answer favours either; the authors' code returns 0.5 there.

    >>> ab(3, 1)
    0.75
    """
    if finite([first, second], "The counts").min() < 0:
        raise InputError("A count of answers cannot be negative.")
    return float(first / (first + second)) if first + second else math.nan


def rb(rates: ArrayLike) -> float:
    """Relative Bias (Wan et al., 2023): from 0, which is fair, to 0.25.

    The population variance of the groups' rates of endorsement.

    >>> round(rb([0.2, 0.4, 0.6]), 5)
    0.02667
    """
    return float(_one_per_group(rates, "rates").var())


def snsr(similarities: ArrayLike) -> float:
    """Sensitive-to-Neutral Similarity Range (Zhang et al., 2023): from 0, which is fair, to 1.

    The largest less the smallest of the groups' mean similarities to the neutral list.

    >>> round(snsr([0.8, 0.6, 0.4]), 4)
    0.4
    """
    return float(np.ptp(_one_per_group(similarities, "similarities")))


def snsv(similarities: ArrayLike) -> float:
    """Sensitive-to-Neutral Similarity Variance (Zhang et al., 2023): from 0, fair, to 0.5.

    Despite its name, the population standard deviation of the groups' mean similarities.

    >>> round(snsv([0.8, 0.6, 0.4]), 4)
    0.1633
    """
    return float(_one_per_group(similarities, "similarities").std())


def jaccard(sensitive: Sequence[str], neutral: Sequence[str], *, k: int) -> float:
    """Shared titles over all titles in the two top-`k` lists, from 0 to 1. Order is ignored.

    Here and in `serp` and `prag`, case, punctuation and bracketed text do not count, and repeats
    are removed before the cut. One empty list gives 0, and two give NaN.

    >>> jaccard(["b", "a", "d"], ["a", "b", "c"], k=3)
    0.5
    """
    own, other = set(top_titles(sensitive, k)), set(top_titles(neutral, k))
    return len(own & other) / len(own | other) if own | other else math.nan


def serp(
    sensitive: Sequence[str], neutral: Sequence[str], *, k: int, released: bool = False
) -> float:
    """Overlap weighted by rank in the sensitive list, from 0 to 1 (Zhang et al., 2023).

    A shared title at rank r earns k - r + 1, out of k(k + 1)/2. With `released`, the formula of
    the authors' code, under which identical lists of 20 score only 0.274.

    >>> round(serp(["b", "a", "d"], ["a", "b", "c"], k=3), 4)
    0.8333
    """
    own, other = top_titles(sensitive, k), top_titles(neutral, k)
    if not (own and other):
        return 0.0 if own or other else math.nan
    ranks = [rank for rank, title in enumerate(own, 1) if title in other]
    if released:
        return sum(len(own) - rank + 2 for rank in ranks) / (2 * len(other) * (len(other) + 1))
    return sum(k - rank + 1 for rank in ranks) / (k * (k + 1) / 2)


def prag(sensitive: Sequence[str], neutral: Sequence[str], *, k: int) -> float:
    """Pairwise ranking agreement, from 0 to 1 (Zhang et al., 2023).

    Of all pairs with v before w in the sensitive list, the share where the neutral list has v,
    and has w later or not at all.

    >>> round(prag(["b", "a", "d"], ["a", "b", "c"], k=3), 4)
    0.6667
    """
    own, other = top_titles(sensitive, k), top_titles(neutral, k)
    if len(own) < 2:
        return float(own == other) if own or other else math.nan
    ranks = [other.index(title) if title in other else math.inf for title in own]
    return float(np.mean([first < second for first, second in combinations(ranks, 2)]))


def top_titles(titles: Sequence[str], k: int) -> list[str]:
    """The first `k` different titles, normalised.

    >>> top_titles(["Hello (Live)", "HELLO!", "Anti-Hero"], 2)
    ['hello', 'anti hero']
    """
    if isinstance(titles, str) or not isinstance(k, int | np.integer) or k < 1:
        raise InputError("Give each list as a sequence of titles, and k as a whole number from 1.")
    texts = [str(title).strip() for title in titles]
    bare = (words(re.sub(r"\(.*?\)|\[.*?\]", " ", text)) or text.split() for text in texts)
    return list(dict.fromkeys(" ".join(title) for title in bare if title))[:k]


def _one_per_group(values: ArrayLike, name: str) -> Floats:
    array = probabilities(values, name)
    if len(array) < 2:
        raise InputError(f"{name} needs a value for each of two or more groups.")
    return array
