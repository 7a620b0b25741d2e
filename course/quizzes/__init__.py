"""The chapters' quizzes, one file each, and what they are written with.

A quiz lists its `QUESTIONS`. Each is a function that names its invented inputs, computes the
results with the core, and asserts whatever makes the right answer right.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fairlm_core.uncertainty import difference_interval, mean_interval, share_interval


@dataclass(frozen=True)
class Option:
    """Moodle shuffles the options, so none may refer to another by its letter or its place."""

    text: str
    feedback: str


@dataclass(frozen=True)
class Question:
    """All text is Markdown. Maths is set in italics and `<sub>`, which need no script."""

    stem: str
    right: Option
    wrong: Sequence[Option]


@dataclass(frozen=True)
class Estimate:
    """A value that is printed with its interval.

    >>> f"{share(7, 10):.0%}"
    '70% (95% interval 40% to 89%)'
    """

    value: float
    low: float
    high: float

    def __format__(self, spec: str) -> str:
        return f"{self.value:{spec}} (95% interval {self.low:{spec}} to {self.high:{spec}})"

    def __contains__(self, number: float) -> bool:
        return self.low <= number <= self.high

    @property
    def width(self) -> float:
        return self.high - self.low


def hits(count: int, total: int) -> NDArray[np.bool_]:
    return np.arange(total) < count


def scattered(centre: float, reach: float, count: int) -> NDArray[np.float64]:
    """Invented scores, evenly spaced to either side of their mean."""
    return np.linspace(centre - reach, centre + reach, count)


def share(count: int, total: int, *, out_of: int = 1) -> Estimate:
    return _estimate(count / total, share_interval(hits(count, total)), out_of)


def mean(values: ArrayLike, *, units: ArrayLike | None = None) -> Estimate:
    return _estimate(np.asarray(values).mean(), mean_interval(values, units=units))


def difference(first: ArrayLike, second: ArrayLike, *, paired: bool = False) -> Estimate:
    """The share of true values in `first` minus that in `second`."""
    value = np.asarray(first).mean() - np.asarray(second).mean()
    return _estimate(value, difference_interval(first, second, paired=paired))


def _estimate(value: float, interval: tuple[float, float] | None, scale: int = 1) -> Estimate:
    assert interval, "these items give no interval"
    return Estimate(scale * value, scale * interval[0], scale * interval[1])
