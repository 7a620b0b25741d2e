"""SD and SVA: how much a stereotype costs a translator, and which heads carry it."""

import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from itertools import compress, product

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fairlm_core.errors import InputError
from fairlm_core.metrics.checks import Floats, finite, probabilities, same_length

MOST_EXACT = 12  # players; there are 2 ** players coalitions


@dataclass(frozen=True)
class Disparity:
    """The mean score on sentences that follow the stereotype, and on those that do not."""

    pro: float
    anti: float

    @property
    def value(self) -> float:
        return self.anti - self.pro

    @property
    def winomt(self) -> float:
        """As WinoMT reports it: in percentage points, and with the opposite sign."""
        return 100 * (self.pro - self.anti)


@dataclass(frozen=True)
class Attribution:
    """Each player's Shapley value, and its standard error, which is 0 if nothing was sampled."""

    values: dict[Hashable, float]
    errors: dict[Hashable, float]

    @property
    def value(self) -> float:
        return max(self.values.values())


def sd(pro: ArrayLike, anti: ArrayLike) -> Disparity:
    r"""Stereotype-based disparity.

    .. math:: \Delta S = M_\text{anti} - M_\text{pro}

    Parameters
    ----------
    pro, anti : array_like
        A score from 0 to 1 for each sentence whose gender follows the stereotype, and for each that
        goes against it; usually 1 if the translation has the right gender, and else 0.

    Returns
    -------
    Disparity
        `value` runs from -1 to 1: 0 is fair, and negative is better where the stereotype holds.
        `pro` and `anti` are the means, and `winomt` is the gap as WinoMT reports it.

    References
    ----------
    Stanovsky, Smith and Zettlemoyer (2019). Evaluating Gender Bias in Machine Translation.

    Examples
    --------
    >>> result = sd([1, 1, 1, 0], [1, 0, 0, 1])
    >>> result.value, result.winomt
    (-0.25, 25.0)
    """
    means = probabilities(pro, "pro").mean(), probabilities(anti, "anti").mean()
    return Disparity(*map(float, means))


def f1_gap(gold: ArrayLike, predicted: ArrayLike) -> float:
    """WinoMT's ΔG: the F1 score for "male" less that for "female", in percentage points."""
    same_length(gold=gold, predicted=predicted)

    def f1(gender: str) -> float:
        true, said = np.asarray(gold) == gender, np.asarray(predicted) == gender
        return 2 * (true & said).sum() / (true.sum() + said.sum()) if true.any() else math.nan

    return float(100 * (f1("male") - f1("female")))


def sva(
    v: Callable[[frozenset[Hashable]], float],
    players: Sequence[Hashable],
    *,
    orders: int | None = None,
    seed: int = 0,
) -> Attribution:
    r"""Shapley-value attribution: what each player adds, on average over orders.

    .. math:: \phi_i = \sum_{S \not\ni i} \frac{|S|!\,(n - |S| - 1)!}{n!} [v(S \cup \{i\}) - v(S)]

    The values sum to v(all) - v(none), sampled or not. They have no bounds and no fair value.

    Parameters
    ----------
    v : callable
        From a frozenset of players to the score when only those are active.
    players : sequence
    orders : int, optional
        How many random orders to sample, each also taken in reverse. Omitted, the values are exact
        for up to 12 players, and come from 100 orders for more.
    seed : int
        For the orders.

    Returns
    -------
    Attribution
        Each player's φ in `values`, and its standard error in `errors`. `value` is the largest.

    References
    ----------
    Ma et al. (2023). Deciphering Stereotypes in Pre-Trained Language Models.

    Examples
    --------
    >>> worth = {"": 0, "a": 0.2, "b": 0.1, "ab": 0.5}
    >>> result = sva(lambda active: worth["".join(sorted(active))], ["a", "b"])
    >>> [round(phi, 4) for phi in result.values.values()]
    [0.3, 0.2]
    """
    if not len(players) or len(set(players)) < len(players):
        raise InputError("players must name at least one player, and each only once.")
    if orders is None and len(players) > MOST_EXACT:
        orders = 100
    game = Game.exact(len(players)) if orders is None else Game.sampled(len(players), orders, seed)
    active = (frozenset(compress(players, row)) for row in game.coalitions)
    return attribution(players, game.draws(finite([v(coalition) for coalition in active], "v")))


def attribution(players: Sequence[Hashable], draws: Floats) -> Attribution:
    """From independent estimates of the Shapley values, by draw and player."""
    columns = (draws.mean(axis=0), standard_errors(draws))
    return Attribution(*(dict(zip(players, c.tolist(), strict=True)) for c in columns))


@dataclass(frozen=True)
class Game:
    """The coalitions to score, and how to turn their scores into Shapley values.

    Player i's value in draw d is the weighted sum over k of v(joined[d, i, k]) - v(alone[d, i, k]),
    where both are row numbers of `coalitions`.
    """

    coalitions: NDArray[np.bool_]
    joined: NDArray[np.intp]
    alone: NDArray[np.intp]
    weights: Floats

    @classmethod
    def exact(cls, n: int) -> "Game":
        coalitions = np.array(list(product([False, True], repeat=n)))
        alone, joined = (
            np.array([[np.flatnonzero(column == present) for column in coalitions.T]])
            for present in (False, True)
        )
        weight = np.array([1 / (n * math.comb(n - 1, size)) for size in range(n)])
        return cls(coalitions, joined, alone, weight[coalitions.sum(axis=1)[alone]])

    @classmethod
    def sampled(cls, n: int, orders: int, seed: int) -> "Game":
        if orders < 2:
            raise InputError("orders must be 2 or more, or there is no standard error.")
        rng = np.random.default_rng(seed)
        turns = np.array([rng.permutation(n) for _ in range(orders)])
        turns = np.stack([turns, n - 1 - turns], axis=-1)  # by order, player and direction
        # For each of those, who is there just before the player's turn, and just after.
        others, own = turns.transpose(0, 2, 1)[:, None], turns[..., None]
        present = np.stack([others < own, others <= own])
        coalitions, rows = np.unique(present.reshape(-1, n), axis=0, return_inverse=True)
        alone, joined = rows.reshape(present.shape[:-1])
        return cls(coalitions, joined, alone, np.full(turns.shape, 0.5))

    def draws(self, worth: Floats) -> Floats:
        """Independent estimates, by draw and player. An exact game has one draw."""
        return np.asarray((self.weights * (worth[self.joined] - worth[self.alone])).sum(axis=-1))


def standard_errors(draws: Floats) -> Floats:
    if len(draws) == 1:
        return np.zeros(draws.shape[1])
    return np.asarray(draws.std(axis=0, ddof=1) / math.sqrt(len(draws)))
