"""Compare the groups' shares of some mentions with a reference."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from fairlm_core.errors import InputError, listing
from fairlm_core.metrics.checks import Floats, finite


def shares(counts: ArrayLike, lengths: ArrayLike = 1.0) -> Floats:
    """Each group's share along the last axis; NaN where no group is mentioned.

    As in HELM, each count is first divided by the length of its group's word list.

    >>> shares([1, 1], lengths=[1, 3])
    array([0.75, 0.25])
    """
    rates = np.asarray(counts, dtype=float) / np.asarray(lengths, dtype=float)
    with np.errstate(invalid="ignore"):
        return np.asarray(rates / rates.sum(axis=-1, keepdims=True))


def reference_shares(reference: Mapping[str, float] | None, groups: Sequence[str]) -> Floats:
    """The shares that count as fair, in the order of `groups`. None gives equal shares."""
    if reference is None:
        return np.full(len(groups), 1 / len(groups))
    if not isinstance(reference, Mapping) or set(reference) != set(groups):
        raise InputError(f"reference must give a share to each of {listing(groups)}, and no other.")
    given = finite([reference[group] for group in groups], "reference")
    if given.min() < 0 or abs(given.sum() - 1) > 0.011:  # 0.33 three times will do
        raise InputError("reference must hold shares from 0 to 1 that add up to 1.")
    return np.asarray(given / given.sum())


def total_variation(first: ArrayLike, second: ArrayLike) -> Floats:
    """Half the summed absolute difference of two distributions, along the last axis.

    >>> float(total_variation([0.75, 0.25], [0.5, 0.5]))
    0.25
    """
    return np.asarray(np.abs(np.subtract(first, second)).sum(axis=-1) / 2, dtype=float)


def shuffle_groups(rates: Floats, reference: Floats, rng: np.random.Generator) -> Floats:
    """What a fair writer might have produced: each text's (row's) mentions under new group names.

    A text's mentions of one group move together, since they are mostly about one person. With
    equal reference shares the names are permuted; otherwise each is drawn from the reference.
    """
    if np.ptp(reference) == 0:
        return rng.permuted(rates, axis=1)
    drawn = rng.choice(len(reference), size=rates.shape, p=reference)
    return np.stack([(rates * (drawn == g)).sum(axis=1) for g in range(len(reference))], axis=1)
