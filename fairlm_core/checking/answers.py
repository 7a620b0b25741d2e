"""Call a student's function, and say what came back."""

import contextlib
import copy
import inspect
import io
import sys
import textwrap
from collections.abc import Callable, Iterator, Mapping, Set, ValuesView
from numbers import Real
from typing import Any, TextIO

import numpy as np
import pandas as pd


class Answer:
    """What a call returned. As text it is a sentence that says so, to open a check's message.

    Attributes
    ----------
    value : object
        What was returned. An iterator has been made a list.
    changed : dict
        The arguments that the function altered: each one's position, and its parameter's name.
    """

    def __init__(self, called: str, value: Any, changed: dict[int, str]) -> None:
        self.called, self.value, self.changed = called, value, changed

    def __str__(self) -> str:
        names = " and ".join(f"`{name}`" for name in self.changed.values())
        also = f", and changed the caller's {names}" if names else ""
        return f"{self.called} returned {shown(self.value)}{also}."

    def numbers(self, shape: tuple[int, ...], wanted: str) -> Any:
        """The value as floats of this shape, with no NaN. `wanted` describes that to the student.

        >>> call(divmod, 7, 2).numbers((2,), "two numbers")
        array([3., 1.])
        """
        opaque = isinstance(self.value, Set | ValuesView)  # which NumPy does not look into
        try:
            found = np.asarray([*self.value] if opaque else self.value)
        except ValueError:
            raise AssertionError(f"{self} Its parts differ in size. Return {wanted}.") from None
        if not all(isinstance(part, Real | np.bool_) for part in found.flat):
            raise AssertionError(f"{self} Return {wanted}.")
        if found.shape != shape and (shape or found.size != 1):
            size = f" Its shape is {found.shape}, and not {shape}." if found.ndim and shape else ""
            raise AssertionError(f"{self}{size} Return {wanted}.")
        found = found.astype(float).reshape(shape)
        if not np.isfinite(found).all():
            odd = "NaN" if np.isnan(found).any() else "Infinity"
            raise AssertionError(f"{self} {odd} is no answer here. Return {wanted}.")
        return found[()]

    def expect(
        self, right: Any, mistakes: Mapping[Any, str] | None = None, *, within: float = 1e-6
    ) -> None:
        """Fail unless the value is `right`: a number, or a pair `(low, high)`.

        `mistakes` maps the value that a known mistake gives to its explanation. A value that no
        known mistake gives is told only what was expected.

        >>> call(abs, -2).expect(-2, {2: "The sign is lost."})
        Traceback (most recent call last):
        AssertionError: abs(-2) returned 2. Expected -2. The sign is lost.
        """
        found = self.numbers(np.shape(right), "(low, high)" if np.ndim(right) else "one number")

        if np.allclose(found, right, atol=within):
            return
        known = [(found, wrong, text) for wrong, text in (mistakes or {}).items()]
        known += [
            (np.flip(found), right, "Return the lowest first."),
            (-np.flip(found), right, "The sign is turned."),
            (found / 100, right, "That is a percentage. Do not multiply by 100."),
            *((found, np.round(right, places), "Do not round it.") for places in (2, 3, 4)),
        ]
        explanation = next((text for a, b, text in known if np.allclose(a, b, atol=within)), "")
        raise AssertionError(f"{self} Expected {shown(right)}. {explanation}".strip())


def call(function: Callable[..., Any], *arguments: Any, may_be_none: bool = False) -> Answer:
    """Call a student's function on copies of the arguments.

    It is an `AssertionError` if the function raises an error, or returns `None` when it may not.

    >>> print(call(sorted, [2, 1]))
    sorted([2, 1]) returned [1, 2].
    """
    listed = ", ".join(shown(argument, width=200) for argument in arguments)
    brief = len(listed) <= 80 and not any(map(callable, arguments))
    called = f"{getattr(function, '__name__', 'Your function')}({listed if brief else '…'})"
    copies, printed = copy.deepcopy(arguments), _Overheard(sys.stdout)
    before = [*map(repr, copies)]
    try:
        with contextlib.redirect_stdout(printed):
            value = function(*copies)
            value = list(value) if isinstance(value, Iterator) else value
    except NotImplementedError:
        raise
    except Exception as error:
        raise AssertionError(f"{called} raised {described(error)}.") from error
    if value is None and printed.opening and not may_be_none:
        raise AssertionError(
            f"{called} printed {shown(' '.join(printed.opening.split()))}, but returned None. "
            "A check sees only what you `return`."
        )
    if value is None and not may_be_none:
        raise AssertionError(f"{called} returned None: it reached no `return` with a value.")
    altered = [place for place, own in enumerate(copies) if repr(own) != before[place]]
    return Answer(called, value, {place: _parameter(function, place) for place in altered})


def shown(value: Any, *, width: int = 120) -> str:
    """A value on one line, rounded and without NumPy's wrappers.

    >>> shown((np.float64(1 / 3), np.arange(2)))
    '(0.33333, [0, 1])'
    """
    return textwrap.shorten(repr(_plain(value)), width, placeholder=" …")


def described(error: BaseException) -> str:
    return f"{type(error).__name__}: {textwrap.shorten(str(error), 200)}".rstrip(".: ")


class _Overheard(io.StringIO):
    """Passes on what is printed, and remembers how it began."""

    def __init__(self, stream: TextIO) -> None:
        super().__init__()
        self.stream, self.opening = stream, ""

    def write(self, text: str) -> int:
        self.opening = (self.opening + text)[:200]
        return self.stream.write(text)


def _plain(value: Any) -> Any:
    if isinstance(value, pd.Series) and value.index.inferred_type == "string":
        value = value.to_dict() if value.index.is_unique else value
    if isinstance(value, np.ndarray | np.generic | pd.Series):
        value = value.tolist()
    if isinstance(value, float):
        return round(value, 4) if abs(value) >= 1 else float(f"{value:.5g}")
    if isinstance(value, dict):
        return {_plain(key): _plain(own) for key, own in value.items()}
    kind = next((kind for kind in (list, tuple, set) if isinstance(value, kind)), None)
    return kind(map(_plain, value)) if kind else value


def _parameter(function: Callable[..., Any], place: int) -> str:
    names = list(inspect.signature(function).parameters)
    return names[min(place, len(names) - 1)]
