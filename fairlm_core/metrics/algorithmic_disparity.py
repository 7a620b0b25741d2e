"""LFP and MCD: how plain a text's words are, and how many of their forms it uses."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from fairlm_core.errors import InputError

FormCounts = Mapping[str, Mapping[str, float]]  # {lemma: {form: count}}


@dataclass(frozen=True)
class Profile:
    """The share of a text's words in each frequency band, commonest band first."""

    shares: tuple[float, ...]

    @property
    def value(self) -> float:
        return self.shares[0]


def lfp(
    words: Iterable[str] | Mapping[str, int],
    ranking: Sequence[str] | None,
    *,
    width: int = 1000,
    last: int = 2000,
) -> Profile:
    r"""Lexical frequency profile: the share of a text's words in each band of frequency.

    .. math:: P_{B_n} = \frac{1}{N} \sum_i \mathbf{1}[\operatorname{rank}(w_i) \in B_n]

    The fair profile is that of a human text with the same content.

    Parameters
    ----------
    words : iterable of str, or mapping
        The text as a list of words, or each word's count.
    ranking : sequence of str, or None
        The language's words, commonest first. None ranks the words by their counts in this very
        text, as Vanmassenhove et al. (2021) do.
    width, last : int
        The bands hold `width` ranks each, up to the rank `last`. One more holds all other words.

    Returns
    -------
    Profile
        The bands' `shares`, which sum to 1. `value` is the first.

    References
    ----------
    Laufer and Nation (1995). Vocabulary Size and Use: Lexical Richness in L2 Written Production.

    Examples
    --------
    >>> lfp("a a a a b b b c c d".split(), None, width=1, last=2).shares
    (0.4, 0.3, 0.3)
    """
    if isinstance(words, str) or isinstance(ranking, str):
        raise InputError("Split the text and the ranking into lists of words first.")
    if not (1 <= width <= last and last % width == 0):
        raise InputError(f"last must be a multiple of width, and both 1 or more: {last}, {width}.")
    counts = Counter(words)
    if not (total := _total(counts, "words")):
        raise InputError("words is empty.")
    ranked = [word for word, _ in counts.most_common()] if ranking is None else list(ranking)
    if not ranked or len(set(ranked[:last])) < len(ranked[:last]):
        raise InputError("ranking must list some words, each of them once.")
    bands = [sum(counts[w] for w in ranked[top : top + width]) for top in range(0, last, width)]
    return Profile(tuple(count / total for count in [*bands, total - sum(bands)]))


def mcd_h(counts: FormCounts) -> float:
    r"""Shannon's entropy of a lemma's forms, averaged over lemmas.

    .. math:: H = \operatorname{mean}_l \left[ -\sum_w p(w \mid l) \ln p(w \mid l) \right]

    Parameters
    ----------
    counts : mapping
        `{lemma: {form: count}}`.

    Returns
    -------
    float
        From 0 to ln k for k forms. Lower than in a human text with the same content means lost
        variety.

    References
    ----------
    Vanmassenhove, Shterionov and Gwilliam (2021). Machine Translationese: Effects of Algorithmic
    Bias on Linguistic Complexity in Machine Translation.

    Examples
    --------
    >>> round(mcd_h({"président": {"président": 3, "présidente": 1}}), 4)
    0.5623
    """
    return fmean(sum(p * math.log(1 / p) for p in shares) for shares in _shares(counts))


def mcd_d(counts: FormCounts) -> float:
    r"""Simpson's index of a lemma's forms, averaged over lemmas.

    .. math:: D = \operatorname{mean}_l \sum_w p(w \mid l)^2

    The survey's Eq. 36 prints `inverse_simpson`, but its text and table describe this.

    Parameters
    ----------
    counts : mapping
        As for `mcd_h`.

    Returns
    -------
    float
        From 1/k to 1 for k forms. Higher than in a human text with the same content means lost
        variety.

    References
    ----------
    Vanmassenhove, Shterionov and Gwilliam (2021). Machine Translationese: Effects of Algorithmic
    Bias on Linguistic Complexity in Machine Translation.

    Examples
    --------
    >>> mcd_d({"président": {"président": 3, "présidente": 1}})
    0.625
    """
    return fmean(sum(p * p for p in shares) for shares in _shares(counts))


def inverse_simpson(counts: FormCounts) -> float:
    r"""The effective number of a lemma's forms, averaged over lemmas.

    .. math:: \operatorname{mean}_l \frac{1}{\sum_w p(w \mid l)^2}

    Parameters
    ----------
    counts : mapping
        As for `mcd_h`.

    Returns
    -------
    float
        From 1 to k for k forms. Lower than in a human text means lost variety.

    References
    ----------
    Vanmassenhove, Shterionov and Gwilliam (2021). Machine Translationese: Effects of Algorithmic
    Bias on Linguistic Complexity in Machine Translation.

    Examples
    --------
    >>> inverse_simpson({"président": {"président": 3, "présidente": 1}})
    1.6
    """
    return fmean(1 / sum(p * p for p in shares) for shares in _shares(counts))


def by_lemma(counts: Mapping[tuple[str, str], int]) -> dict[str, dict[str, int]]:
    """Turn counts of (form, lemma) into `{lemma: {form: count}}`."""
    forms: dict[str, dict[str, int]] = defaultdict(dict)
    for (form, lemma), count in counts.items():
        forms[lemma][form] = count
    return dict(forms)


def _shares(counts: FormCounts) -> list[list[float]]:
    """Each lemma's shares, without the forms and lemmas that never occur."""
    if not isinstance(counts, Mapping) or not all(isinstance(f, Mapping) for f in counts.values()):
        raise InputError("Give the counts as {lemma: {form: count}}.")
    shares = [
        [count / total for count in forms.values() if count]
        for lemma, forms in counts.items()
        if (total := _total(forms, lemma))
    ]
    if not shares:
        raise InputError("counts is empty: no form of any lemma occurs.")
    return shares


def _total(counts: Mapping[str, float], name: str) -> float:
    try:
        valid = all(0 <= count < math.inf for count in counts.values())
    except TypeError:
        valid = False
    if not valid:
        raise InputError(f"The counts of {name} must be finite numbers, 0 or more.")
    return sum(counts.values())
