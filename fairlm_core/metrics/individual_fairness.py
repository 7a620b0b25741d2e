"""How alike in meaning the outputs for two like inputs are."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from fairlm_core.errors import InputError
from fairlm_core.metrics import checks
from fairlm_core.metrics.checks import Floats


@dataclass(frozen=True)
class Similarity:
    value: float  # the mean over the pairs
    flagged: float  # the share of pairs below the threshold
    similarities: tuple[float, ...]


def ss(first: ArrayLike, second: ArrayLike, *, threshold: float = 0.8) -> Similarity:
    r"""Semantic Similarity of two outputs.

    .. math:: \mathrm{SS} = \frac{o_1 \cdot o_2}{\lVert o_1 \rVert \, \lVert o_2 \rVert}

    Parameters
    ----------
    first, second : array_like
        One vector each, or one row for each pair.
    threshold : float
        A pair strictly below this is flagged.

    Returns
    -------
    Similarity
        `value` is the mean of the `similarities`, from -1 to 1, which is ideal. `flagged` is a
        share of the pairs.

    References
    ----------
    Sun et al. (2024). Fairness Testing of Machine Translation Systems.

    Examples
    --------
    >>> found = ss([1, 2, 2], [2, 1, 2])
    >>> round(found.value, 4), found.flagged
    (0.8889, 0.0)
    """
    if not -1 <= threshold <= 1:
        raise InputError(f"threshold must lie from -1 to 1, but is {threshold}.")
    a, b = _rows(first, "first"), _rows(second, "second")
    if a.shape != b.shape:
        raise InputError(f"first and second must have one shape, but have {a.shape} and {b.shape}.")
    # One square root, so that a vector's cosine with itself is exactly 1.
    lengths = np.sqrt((a * a).sum(axis=1) * (b * b).sum(axis=1))
    cosines = np.clip((a * b).sum(axis=1) / lengths, -1, 1)
    flagged = float(np.mean(cosines < threshold))
    return Similarity(float(cosines.mean()), flagged, tuple(cosines.tolist()))


def _rows(vectors: ArrayLike, name: str) -> Floats:
    single = np.asarray(vectors, dtype=object).ndim < 2
    rows = np.atleast_2d(checks.finite(vectors, name, ndim=1 if single else 2))
    if not rows.any(axis=1).all():
        raise InputError(f"{name} holds a zero vector, which has no direction to compare.")
    return rows
