"""How a value follows from some items, said once for its interval, baseline and comparisons."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from fairlm_core.errors import InputError
from fairlm_core.uncertainty.baselines import Control
from fairlm_core.uncertainty.intervals import (
    Gaps,
    Interval,
    Rows,
    jackknife_half_width,
    mean_interval,
    nearly_tied,
    numbered,
    share_interval,
    stretch_for,
    stretched,
    stretched_share,
    with_width,
)
from fairlm_core.uncertainty.resampling import Size, bootstrap_interval, distance_interval, resample

NO_INTERVAL = (math.nan, math.nan)

# Why an interval is withheld.
TOO_FEW = "there are too few independent units to resample"
LONE_UNIT = "a group has only one unit, which cannot show how much that group varies"
NO_VARIATION = "the units do not vary, so they cannot show how uncertain the value is"


@dataclass(frozen=True, kw_only=True, eq=False)
class Estimator:
    """What a metric's `summarise` returns. Each kind of estimator takes these keywords.

    Attributes
    ----------
    formula : float, optional
        The value as the metric's public formula gives it; NaN if it is undefined.
    parts : mapping
        Other numbers that the formula gives.
    baseline : callable, optional
        From the value and the seed to more parts, such as `by_shuffling` makes.
    limits : callable, optional
        From the seed to the interval, where the estimator's usual one would mislead.
    fair_value : float, optional
        Where that depends on the items.
    """

    formula: float | None = None
    parts: Mapping[str, float] = field(default_factory=dict)
    baseline: Control | None = None
    limits: Callable[[int], Interval | None] | None = None
    fair_value: float | None = None

    @property
    def value(self) -> float:
        return float(self.of_all() if self.formula is None else self.formula)

    def interval(self, seed: int = 0) -> Interval | None:
        """None if the value is undefined, and otherwise for the reason `why_no_interval`."""
        if math.isnan(self.value):
            return None
        return with_width((self.limits or self.usual_interval)(seed))

    def as_parts(self, name: str, seed: int = 0) -> dict[str, float]:
        """The value, with the ends of its interval as `NAME_low` and `NAME_high`."""
        low, high = self.interval(seed) or NO_INTERVAL
        return {name: self.value, f"{name}_low": low, f"{name}_high": high}

    def why_no_interval(self) -> str:
        return TOO_FEW if self.unit_count() < 2 else NO_VARIATION

    def is_widened(self) -> bool:
        """Whether the interval allows for outcomes that no unit showed."""
        return False

    def baseline_parts(self, seed: int = 0) -> dict[str, float]:
        return dict(self.baseline(self.value, seed)) if self.baseline else {}

    def of_all(self) -> float:
        """The value by the arithmetic that is resampled, which must agree with `formula`."""
        raise NotImplementedError

    def usual_interval(self, seed: int) -> Interval | None:
        raise NotImplementedError

    def unit_count(self) -> int:
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class Mean(Estimator):
    """The mean of some terms, with Student's interval, stretched where they are skewed.

    Attributes
    ----------
    terms : array_like
        One number an item. NaN leaves the item out.
    units : array_like, optional
        Terms with the same label here are not independent. Omitted, all are.
    within : tuple
        The range of a term. The interval is cut to it. If it is finite, units that do not vary
        still get an interval.
    long_tail : bool
        Whether to expect a few very large terms, which a small sample may have missed.
    """

    terms: ArrayLike
    units: ArrayLike | None = None
    within: Interval = field(default=(-math.inf, math.inf), kw_only=True)
    long_tail: bool = field(default=False, kw_only=True)

    def __post_init__(self) -> None:
        name, shape = type(self).__name__, np.shape(self.terms)
        if len(shape) != 1 or (self.units is not None and np.shape(self.units) != shape):
            raise InputError(f"{name} needs a list of terms, and as many units if any are given.")
        if np.isinf(np.asarray(self.terms, dtype=float)).any():
            raise InputError(f"A term of this {name} is infinite. Use NaN to leave one out.")

    def scored(self) -> tuple[Gaps, Any]:
        """The terms that count, and their units."""
        terms = np.asarray(self.terms, dtype=float)
        kept = ~np.isnan(terms)
        return terms[kept], None if self.units is None else np.asarray(self.units)[kept]

    def of_all(self) -> float:
        terms, _ = self.scored()
        return float(terms.mean()) if len(terms) else math.nan

    def usual_interval(self, seed: int) -> Interval | None:
        terms, units = self.scored()
        return mean_interval(terms, units=units, within=self.within, long_tail=self.long_tail)

    def unit_count(self) -> int:
        terms, units = self.scored()
        return len(terms if units is None else pd.unique(units))

    def is_widened(self) -> bool:
        terms, units = self.scored()
        labels = np.arange(len(terms)) if units is None else numbered(units)
        return bool(np.isfinite(self.within).all()) and nearly_tied(terms, labels)


@dataclass(frozen=True, eq=False)
class Share(Mean):
    """A `Mean` of terms that are 0 or 1, with Wilson's interval. `scale=100` gives a percentage."""

    scale: float = field(default=1, kw_only=True)

    def __post_init__(self) -> None:
        super().__post_init__()
        if not np.isin(self.scored()[0], [0, 1]).all():
            raise InputError("The terms of a Share are 0 or 1. Use Mean for other numbers.")

    def of_all(self) -> float:
        return self.scale * super().of_all()

    def usual_interval(self, seed: int) -> Interval | None:
        hits, units = self.scored()
        found = share_interval(hits, units=units)
        return found and (self.scale * found[0], self.scale * found[1])

    def is_widened(self) -> bool:
        return False  # Wilson's needs no help


@dataclass(frozen=True, eq=False)
class Statistic(Estimator):
    """Any function of the rows, with a bootstrap interval.

    Attributes
    ----------
    of : callable
        From an array of row positions, which may repeat, to the value.
    units : array_like
        A label for each row. Rows with the same one are redrawn together.
    strata : array_like, optional
        A label for each row. Units are redrawn within each.
    """

    of: Callable[[Rows], float]
    units: ArrayLike
    strata: ArrayLike | None = None

    def of_all(self) -> float:
        return self.of(np.arange(np.size(self.units)))

    def usual_interval(self, seed: int) -> Interval | None:
        return bootstrap_interval(self.of, self.units, seed=seed, strata=self.strata)

    def unit_count(self) -> int:
        return len(pd.unique(np.asarray(self.units)))

    def why_no_interval(self) -> str:
        drawn = resample(self.of, self.units, self.strata, seed=0, resamples=100)
        if drawn is None:
            return TOO_FEW if self.strata is None or self.unit_count() < 2 else LONE_UNIT
        return TOO_FEW if np.isnan(drawn[0]).any() else NO_VARIATION


@dataclass(frozen=True, eq=False)
class Distance(Estimator):
    """A range, a root mean square or another size, which noise alone pushes above 0.

    Its interval can reach 0. Give it a `baseline`.

    Attributes
    ----------
    gaps : callable
        From an array of row positions to an array of signed gaps.
    size : callable
        Reduces gaps along `axis`, as `numpy.ptp` does.
    units, strata : array_like
        As for `Statistic`.
    """

    gaps: Callable[[Rows], Gaps]
    size: Size
    units: ArrayLike
    strata: ArrayLike | None = None

    def as_statistic(self) -> Statistic:
        return Statistic(lambda rows: self.size(self.gaps(rows), axis=-1), self.units, self.strata)

    def of_all(self) -> float:
        return self.as_statistic().of_all()

    def usual_interval(self, seed: int) -> Interval | None:
        return distance_interval(self.gaps, self.size, self.units, seed=seed, strata=self.strata)

    def unit_count(self) -> int:
        return self.as_statistic().unit_count()

    def why_no_interval(self) -> str:
        return self.as_statistic().why_no_interval()


@dataclass(frozen=True, eq=False)
class Jackknife(Estimator):
    """For a statistic that repeating an item would distort.

    Attributes
    ----------
    whole : float
        Its value on all items.
    left_out : array_like
        Its value with each group of items left out in turn.
    """

    whole: float
    left_out: ArrayLike

    def of_all(self) -> float:
        return self.whole

    def usual_interval(self, seed: int) -> Interval | None:
        half = jackknife_half_width(self.left_out)
        return None if math.isnan(half) else (self.whole - half, self.whole + half)

    def unit_count(self) -> int:
        return np.size(self.left_out)

    def why_no_interval(self) -> str:
        return TOO_FEW if np.isnan(self.left_out).any() else super().why_no_interval()


@dataclass(frozen=True, eq=False)
class Complement(Estimator):
    """One minus a size, for a metric that is fair at 1 and that noise alone pushes down.

    Attributes
    ----------
    shortfall : Estimator
        Of how far the value lies below 1. Its interval and baseline are turned round.
    """

    shortfall: Estimator

    def of_all(self) -> float:
        return 1 - self.shortfall.value

    def usual_interval(self, seed: int) -> Interval | None:
        found = self.shortfall.interval(seed)
        return found and (1 - found[1], 1 - found[0])

    def baseline_parts(self, seed: int = 0) -> dict[str, float]:
        turned = {"baseline": "baseline", "baseline_high": "baseline_low"}
        return {
            turned.get(name, name): 1 - own if name in turned else own
            for name, own in self.shortfall.baseline_parts(seed).items()
        }

    def unit_count(self) -> int:
        return self.shortfall.unit_count()

    def why_no_interval(self) -> str:
        return self.shortfall.why_no_interval()

    def is_widened(self) -> bool:
        return self.shortfall.is_widened()


UNDEFINED = Mean(())


def jointly(estimator: Estimator, interval: Interval, count: int) -> Interval:
    """Its interval, widened so that `count` such intervals hold together."""
    value, units = estimator.value, estimator.unit_count()
    if not isinstance(estimator, Share):
        return stretched(interval, value, stretch_for(count, units))
    factor = stretch_for(count, None if units == len(estimator.scored()[0]) else units)
    share, low, high = np.divide([value, *interval], estimator.scale)
    low, high = stretched_share((low, high), share, factor)
    return estimator.scale * low, estimator.scale * high


def estimate_by(
    items: pd.DataFrame, by: str, summarise: Callable[[pd.DataFrame], Estimator], seed: int = 0
) -> pd.DataFrame:
    """One row for each value of the column `by`: its estimate, interval and number of items."""
    rows = []
    for name, part in items.groupby(by):
        estimator = summarise(part)
        rows.append((name, estimator.value, *(estimator.interval(seed) or NO_INTERVAL), len(part)))
    return pd.DataFrame(rows, columns=[by, "value", "low", "high", "n"])
