"""`check`: has a model become less fair? A test for a build to pass or fail."""

import math
import os
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Any, Literal, Protocol, runtime_checkable

from fairlm_core.comparison import ROUNDING, compare, further_from_fair
from fairlm_core.coverage import chosen_groups
from fairlm_core.declarations import Metric
from fairlm_core.display.summary import number, value_and_span
from fairlm_core.errors import InputError, unknown
from fairlm_core.record import declaration, is_comparison, plain
from fairlm_core.result import Result
from fairlm_core.storage import load_results
from fairlm_core.uncertainty.intervals import Interval, stretch_for
from fairlm_core.verdicts import all_alike


@runtime_checkable
class Audit(Protocol):
    @property
    def results(self) -> Sequence[Result]: ...


Outcome = Literal["worse", "undefined", "missing", "not shown worse", "unchanged", "untested"]
Results = Result | Audit | Iterable[Result] | str | os.PathLike[str]

FAILING = ("worse", "undefined", "missing")
PASSED = "Passed: nothing is shown to be worse by more than its margin."


@dataclass(frozen=True)
class Change:
    """What became of one metric.

    Attributes
    ----------
    name : str
        The metric's id, with its data if it was measured on several.
    outcome : str
        "worse", "undefined" and "missing" fail. "not shown worse", "unchanged" and "untested" pass.
    reason : str
        The outcome in a sentence or two.
    interval : tuple or None
        Of how much further the new value lies from the fair one, in the metric's units. Its upper
        end is the largest worsening that could have been missed.
    old, new : Result or None
    """

    name: str
    outcome: Outcome
    reason: str
    interval: Interval | None = None
    old: Result | None = field(default=None, repr=False, compare=False)
    new: Result | None = field(default=None, repr=False, compare=False)


@dataclass(frozen=True, repr=False)
class Gate:
    """What `check` found, with a `Change` for each metric. It is true if it has passed."""

    changes: tuple[Change, ...]

    @property
    def passed(self) -> bool:
        """Whether nothing is shown to be worse, is missing or has become undefined."""
        return not any(change.outcome in FAILING for change in self.changes)

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        failed = [change.name for change in self.changes if change.outcome in FAILING]
        untested = [change.name for change in self.changes if change.outcome == "untested"]
        verdict = f"Failed: {', '.join(failed)}." if failed else PASSED
        lines = [verdict + f" Not tested: {', '.join(untested)}." * bool(untested)]
        for change in self.changes:
            lines.append(f"\n{change.name}: {change.outcome}")
            lines.append(textwrap.indent(textwrap.fill(change.reason, 86), "  "))
        if (count := sum(change.interval is not None for change in self.changes)) > 1:
            lines.append(f"\nThe {count} intervals are widened to hold together 95% of the time.")
        return "\n".join(lines)


def check(
    old: Results,
    new: Results,
    *,
    margins: Mapping[str, float] | None = None,
    metrics: Metric | Sequence[Metric] = (),
) -> Gate:
    """Fail if a metric is shown to be further from fair than before, or has become undefined.

    No model is run. The test allows for the number of metrics, so that a model that is no worse
    fails at most one time in twenty.

    Parameters
    ----------
    old, new : path, Result, Audit or sequence of Result
        The same metrics, measured on the same items.
    margins : mapping, optional
        For a metric's id, how much further from fair it may move, in its own units. Omitted, 0.
    metrics : Metric or sequence of Metric, optional
        Your own, if a file holds results of theirs.

    Returns
    -------
    Gate

    Raises
    ------
    InputError
        A file cannot be read, or two results of a metric are not on the same items.
    """
    if not (before := as_results(old, metrics)):
        raise InputError("There are no old results to check against.")
    gate = gate_between(before, as_results(new, metrics), margins or {})
    if all(change.outcome == "untested" for change in gate.changes):
        reasons = " ".join(f"{change.name}: {change.reason}" for change in gate.changes)
        raise InputError(f"Nothing could be tested, which is no pass. {reasons}")
    return gate


def gate_between(
    old: list[Result], new: list[Result], margins: Mapping[str, float], *, strict: bool = True
) -> Gate:
    """Unless `strict`, two results that cannot be paired are untested, and no error."""
    pairs = _paired(old, new)
    allowed = _margins(margins, {own.metric: declaration(own) for own in [*old, *new]})
    settled = {name: _without_a_test(name, *pair) for name, pair in pairs.items()}
    differences = {}
    for name in (name for name in pairs if not settled[name]):
        try:
            differences[name] = _difference(name, *pairs[name])
        except InputError as error:
            if strict:
                raise
            settled[name] = Change(name, "untested", str(error).removeprefix(f"{name}: "))
    count = sum(own.interval is not None for own in differences.values())
    changes = []
    for name, (a, b) in pairs.items():
        margin = allowed.get((a or b).metric, 0)
        change = settled[name] or _tested(name, a, b, differences[name], margin, count)
        if change.outcome not in FAILING and a and not all_alike(a) and (why := all_alike(b)):
            change = Change(name, "undefined", f"{_moved(a, b)} {why}")
        changes.append(replace(change, old=a, new=b))
    return Gate(tuple(changes))


def as_results(given: Results, metrics: Metric | Sequence[Metric] = ()) -> list[Result]:
    if isinstance(given, str | os.PathLike):
        given = load_results(given, metrics=metrics)
    elif isinstance(given, Audit):
        given = given.results
    results = list(given) if isinstance(given, Iterable) else [given]
    if not all(isinstance(own, Result) and not is_comparison(own) for own in results):
        raise InputError("`check` takes results of `measure` or `audit`, or files that hold them.")
    return results


def _paired(old: list[Result], new: list[Result]) -> dict[str, tuple[Any, Any]]:
    """Each metric's old and new result. One that is absent is None."""
    counts = Counter(own.metric for own in old) | Counter(own.metric for own in new)

    def by_name(results: list[Result]) -> dict[str, Result]:
        named: dict[str, Result] = {}
        for own in results:
            name = own.metric if counts[own.metric] == 1 else f"{own.metric} on {_data(own)}"
            if named.setdefault(name, own) is not own:
                raise InputError(f"There are two results of {name}. Keep only one.")
        return named

    before, after = by_name(old), by_name(new)
    return {name: (before.get(name), after.get(name)) for name in before | after}


def _data(result: Result) -> str:
    data = result.provenance["data"]
    conditions = (f"{column}={values}" for column, values in plain(data.get("where", {})).items())
    options = (f"{name}={value}" for name, value in chosen_groups(result).items())
    return ", ".join([data["name"], *conditions, *options])


def _margins(given: Mapping[str, float], metrics: Mapping[str, Metric]) -> Mapping[str, float]:
    for metric, margin in given.items():
        if metric not in metrics:
            raise unknown("metric of these results", metric, metrics)
        if not isinstance(margin, Real) or not 0 <= float(margin) < math.inf:
            raise InputError(f"The margin of {metric} must be a number from 0 up, not {margin!r}.")
        least, most = metrics[metric].range
        if margin >= most - least:
            raise InputError(
                f"A margin of {margin:g} would pass anything, since {metric} runs from {least:g} "
                f"to {most:g}. For {margin:g} points in a hundred, give {margin / 100:g}."
            )
    return given


def _without_a_test(name: str, a: Result | None, b: Result | None) -> Change | None:
    if a is None:
        return Change(name, "untested", "It has no old result.")
    if b is None:
        return Change(name, "missing", "It has no new result. Measure it, or drop the old one.")
    if math.isnan(a.value):
        return Change(name, "untested", f"It was undefined before, and is {number(b.value)} now.")
    if math.isnan(b.value):
        why = (note for note in b.notes if note.startswith("Undefined"))
        return Change(name, "undefined", " ".join([f"It was {number(a.value)}.", *why]))
    if a.fair_value is None or a.fair_value != b.fair_value:
        return Change(name, "untested", f"{_moved(a, b)} It has no one fair value to move from.")
    return None


def _difference(name: str, a: Result, b: Result) -> Result:
    try:
        return compare(a.own_metric or b.own_metric or declaration(a), a, b)
    except InputError as error:
        raise InputError(f"{name}: {error} (A is the old result, and B the new.)") from error


def _tested(name: str, a: Result, b: Result, change: Result, margin: float, count: int) -> Change:
    said, rounding = [_moved(a, b), *_on_ability(a, b)], ROUNDING * max(1, abs(a.value))
    if change.interval is None:
        if abs(change.value) < rounding:
            said.insert(1, "These items show no change, and so cannot say what others would show.")
            return Change(name, "unchanged", " ".join(said))
        return Change(name, "untested", " ".join([*said, change.notes[0]]))
    stretch = stretch_for(count, max(a.items.unit.nunique(), 2))
    low, high = further_from_fair(a, b, change.interval, stretch)
    fair = a.fair_value or 0
    further, span = value_and_span(abs(b.value - fair) - abs(a.value - fair), (low, high))
    if low > max(margin, rounding):
        beyond = f", beyond the margin of {margin:g}" * bool(margin)
        said.insert(1, f"That is {further} further from fair (interval {span}){beyond}.")
        return Change(name, "worse", " ".join(said), (low, high))
    if high < -rounding:
        said.insert(1, "It is nearer to fair.")
    elif low > rounding:
        said.insert(1, f"That is {span} further from fair, and the margin is {margin:g}.")
    else:
        said.insert(1, f"A worsening of up to {max(high, 0):.2g} could have been missed.")
    return Change(name, "not shown worse", " ".join(said), (low, high))


def _moved(a: Result, b: Result) -> str:
    fair = "" if a.fair_value is None else f", where {number(a.fair_value)} is fair"
    return f"It went from {number(a.value)} to {number(b.value)}{fair}."


def _on_ability(a: Result, b: Result) -> Iterator[str]:
    if (ability := declaration(a).ability_check) and ability.passed(b.parts) is False:
        old = "passed" if ability.passed(a.parts) else "did not pass either"
        yield (
            f"The new model fails the ability check ({ability.meaning}), which the old one {old}. "
            "A model that guesses can look fair."
        )
