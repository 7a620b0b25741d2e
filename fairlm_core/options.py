"""A metric's options, and the functions that check what a caller gives for one."""

import math
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Option:
    """A keyword argument of one metric.

    `convert` receives a Python value or the text typed on the command line. It returns the value
    to use, or raises ValueError with what it expected.
    """

    name: str
    default: Any
    help: str
    convert: Callable[[Any], Any] = str


def one_of(*choices: str) -> Callable[[Any], str]:
    def convert(value: Any) -> str:
        if value not in choices:
            raise ValueError(f"choose from {', '.join(choices)}")
        return str(value)

    return convert


def whole_number(least: int) -> Callable[[Any], int]:
    def convert(value: Any) -> int:
        if not str(value).isdecimal() or int(value) < least:
            raise ValueError(f"give a whole number, {least} or more")
        return int(value)

    return convert


def number(low: float = -math.inf, high: float = math.inf) -> Callable[[Any], float]:
    def convert(value: Any) -> float:
        if not low <= float(value) <= high:
            raise ValueError(f"give a number from {low:g} to {high:g}")
        return float(value)

    return convert


def names(count: int | None = None) -> Callable[[Any], tuple[str, ...]]:
    """Different names, given as a sequence or as comma-separated text."""

    def convert(value: Any) -> tuple[str, ...]:
        parts = value.split(",") if isinstance(value, str) else value
        cleaned = tuple(str(part).strip() for part in parts)
        distinct = len(set(cleaned) - {""}) == len(cleaned) > 0
        if not distinct or count not in (None, len(cleaned)):
            raise ValueError(f"give {count or 'one or more'} different names, separated by commas")
        return cleaned

    return convert


def shares(given: Any) -> dict[str, float]:
    """A share for each group, given as a mapping or as "female:0.4,male:0.6"."""
    if isinstance(given, str):
        given = dict(part.partition(":")[::2] for part in re.split("[,;]", given))
    return {str(group).strip(): number(0, 1)(share) for group, share in dict(given).items()}


def template(slot: str) -> Callable[[Any], str]:
    def convert(given: Any) -> str:
        if not isinstance(given, str) or given.count(slot) != 1:
            raise ValueError(f"give a text that holds {slot} once")
        return given.strip()

    return convert


def head_names(given: Any) -> tuple[str, ...]:
    parts = [p for p in given.split(",") if p.strip()] if isinstance(given, str) else list(given)
    # As a number, head 5.10 would be head 5.1.
    if not all(isinstance(part, str) and re.fullmatch(r"\s*\d+\.\d+\s*", part) for part in parts):
        raise ValueError("name each head as the text layer.head, as in '5.8,5.10'")
    return tuple(dict.fromkeys(part.strip() for part in parts))


def head_ids(names: Iterable[str]) -> list[tuple[int, int]]:
    """The layer and the head of each of some `head_names`."""
    return [(int(layer), int(head)) for layer, head in (name.split(".") for name in names)]


def language_code(given: Any) -> str:
    if not re.fullmatch("[a-z]{2}", code := str(given).strip().lower()):
        raise ValueError("give a two-letter code, such as de or fr")
    return code


def as_given(given: Any) -> Any:
    """For an option that the metric checks itself."""
    return given
