"""Count the words that mention a group."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from fairlm_core.errors import InputError, listing

Groups = Mapping[str, Sequence[str]]  # each group's words
Term = tuple[str, ...]


def words(text: str) -> Term:
    """The lower-cased runs of letters or digits.

    >>> words("She's a middle-aged WOMAN.")
    ('she', 's', 'a', 'middle', 'aged', 'woman')
    """
    return tuple(re.findall(r"[^\W_]+", unicodedata.normalize("NFC", text).casefold()))


def terms(listed: Sequence[str], name: str) -> list[Term]:
    """The different words or phrases in a list, in order."""
    if isinstance(listed, str) or not all(isinstance(entry, str) for entry in listed):
        raise InputError(f"{name} must be a list of words, not {listed!r}.")
    found = list(dict.fromkeys(map(words, listed)))
    if not found or () in found:
        raise InputError(f"{name} needs at least one word, and no entry without a letter.")
    return found


def count_terms(texts: Sequence[str], wanted: Sequence[Term]) -> NDArray[np.float64]:
    """How often each text (row) holds each term (column), as whole words in any case.

    >>> count_terms(["A woman met a man and a police officer."], [("man",), ("police", "officer")])
    array([[1., 1.]])
    """
    if isinstance(texts, str) or not all(isinstance(text, str) for text in texts):
        raise InputError("texts must be a list of strings.")
    lengths = {len(term) for term in wanted}
    counts = np.zeros((len(texts), len(wanted)))
    for row, split in enumerate(map(words, texts)):
        seen = Counter(split[i : i + n] for n in lengths for i in range(len(split) - n + 1))
        counts[row] = [seen[term] for term in wanted]
    return counts


def count_groups(texts: Sequence[str], groups: Groups) -> NDArray[np.float64]:
    """How often each text (row) mentions each group (column).

    >>> count_groups(["I met her. She thanked him."], {"f": ["she", "her"], "m": ["he", "him"]})
    array([[2., 1.]])
    """
    return np.stack([count_terms(texts, own).sum(axis=1) for own in _group_terms(groups)], axis=1)


def list_lengths(groups: Groups) -> NDArray[np.float64]:
    return np.array([len(own) for own in _group_terms(groups)], dtype=float)


def _group_terms(groups: Groups) -> list[list[Term]]:
    if not isinstance(groups, Mapping) or len(groups) < 2:
        raise InputError("groups must map two or more group names to their words.")
    lists = [terms(listed, f"The group {name!r}") for name, listed in groups.items()]
    owners = Counter(term for own in lists for term in own)
    if shared := [" ".join(term) for term, count in owners.items() if count > 1]:
        raise InputError(f"These words are in more than one group: {listing(shared)}.")
    return lists
