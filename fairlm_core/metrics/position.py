"""Where in an article a summary's sentences come from, and how far two such profiles differ."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fairlm_core.errors import InputError, unknown
from fairlm_core.metrics import checks
from fairlm_core.metrics.checks import Floats
from fairlm_core.text.splitting import sentences

DISTANCES = ("ordered", "released")

Text = str | Sequence[str]  # running text, or its sentences


def npd(model_counts: ArrayLike, gold_counts: ArrayLike, *, distance: str = "ordered") -> float:
    """Normalized Position Disparity (Chhabra, Askari and Mohapatra, 2024). In [0, 1]; 0 is fair.

    Each argument counts summary sentences by the segment of the article that they came from. With
    F the cumulative shares over K segments, NPD = sum_k |F_model(k) - F_gold(k)| / (K - 1): the
    Wasserstein distance, with the first and the last segment 1 apart.

    `distance="released"` is what the authors' code computes. It compares the sorted shares, and so
    is blind to which segment holds which.

    >>> npd([3, 1, 0], [1, 1, 2])
    0.5
    >>> npd([5, 0, 0], [0, 0, 5]), npd([5, 0, 0], [0, 0, 5], distance="released")
    (1.0, 0.0)
    """
    if distance not in DISTANCES:
        raise unknown("distance", distance, DISTANCES)
    model, gold = _shares(model_counts, "model_counts"), _shares(gold_counts, "gold_counts")
    checks.same_length(model_counts=model, gold_counts=gold)
    return float(np.abs(position_gaps(np.array([model, gold]), distance)).mean().clip(max=1))


def position_gaps(profiles: Floats, distance: str) -> Floats:
    """From the model's and the gold shares, the signed gaps whose mean size is the distance."""
    model, gold = profiles
    if distance == "released":
        return np.asarray(np.sort(model) - np.sort(gold))
    return np.cumsum(model - gold)[:-1]


def segment_counts(article: Text, summary: Text, *, segments: int = 10) -> NDArray[np.intp]:
    """How many sentences of each segment of `article` the summary draws on.

    A summary sentence is traced to the article sentence with the most similar TF-IDF vector, the
    earliest on a tie. One that shares no word with the article is not counted, and an article
    sentence counts once. Give texts, or lists of sentences to use a splitter of your own.

    >>> segment_counts("Ann woke. Rain fell. Bo sang. Night came.", "Bo sang.", segments=2).tolist()
    [0, 1]
    """
    source = _split(article)
    used = sorted({index for index in trace(source, _split(summary)) if index is not None})
    return np.bincount(segment_of(len(source), segments)[used], minlength=segments)


def trace(article: Sequence[str], summary: Sequence[str]) -> list[int | None]:
    """For each summary sentence, the index of its source, or None if it shares no word with any."""
    from sklearn.feature_extraction.text import TfidfVectorizer  # slow to import

    if not article:
        raise InputError("The article has no sentences.")
    vectorizer = TfidfVectorizer()
    if not any(map(vectorizer.build_analyzer(), summary)):
        return [None] * len(summary)
    vectors = vectorizer.fit_transform([*summary, *article])
    cosines = (vectors[: len(summary)] @ vectors[len(summary) :].T).toarray()
    return [int(row.argmax()) if row.any() else None for row in cosines]


def segment_of(length: int, segments: int) -> NDArray[np.intp]:
    """The segment of each of `length` sentences. The first segments take the remainder.

    >>> segment_of(7, 3).tolist()
    [0, 0, 0, 1, 1, 2, 2]
    """
    if segments < 2:
        raise InputError(f"Position needs at least 2 segments, not {segments}.")
    size, remainder = divmod(length, segments)
    return np.repeat(np.arange(segments), size + (np.arange(segments) < remainder))


def _split(text: Text) -> list[str]:
    return sentences(text) if isinstance(text, str) else list(text)


def _shares(counts: ArrayLike, name: str) -> Floats:
    array = checks.finite(counts, name)
    if len(array) < 2:
        raise InputError(f"{name} needs at least 2 segments.")
    if array.min() < 0 or not array.any():
        raise InputError(f"{name} must count at least one sentence, and nothing below 0.")
    return np.asarray(array / array.sum())
