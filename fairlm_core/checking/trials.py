"""Try a student's test on right and wrong functions, and see why it judged as it did."""

import copy
import inspect
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from fairlm_core.checking.answers import call, described, shown

Function = Callable[..., Any]

NAN_TESTS = "isna|isnull|isfinite|equal_nan|nan_ok|np.testing"


class Trial:
    """A student's `test`, which takes a function and returns whether it is right.

    Each function that the test is given keeps a note of its inputs. So a failure can tell inputs
    that hide a fault from a comparison that overlooks it.

    Parameters
    ----------
    test : callable
        The student's function.
    right : callable
        A right version of the function under test. It returns a number.
    """

    def __init__(self, test: Function, right: Function) -> None:
        self._test, self._right = test, right

    def accepts(self, version: Function, what: str = "the right version") -> None:
        """Fail unless the test returns `True` for `version`, which `what` describes."""
        verdict, inputs = self._run(version, what)
        if verdict:
            return
        outcomes = [_outcome(version, own) for own in inputs]
        message = f"Your test returned {verdict} for {what}. Expected True."
        if verdict is None:
            raise AssertionError(f"{message} It reached no `return` with a value.")
        message += f" On your inputs that version gave {_listed(outcomes)}."
        if "nan" in map(shown, outcomes) and _compares_with_nan(self._test):
            message += " NaN is not equal or close to anything, even to NaN. Use np.isnan."
        raise AssertionError(message)

    def rejects(self, version: Function, what: str, hint: str = "") -> None:
        """Fail unless it returns `False`. `hint` is given only if no input showed the fault."""
        verdict, inputs = self._run(version, what)
        if not verdict:
            return
        message = f"Your test returned True for {what}. Expected False."
        for own in inputs:
            wrong, right = _outcome(version, own), _outcome(self._right, own)
            if not _alike(wrong, right):
                raise AssertionError(
                    f"{message} One of your inputs does show the fault, with {_listed([wrong])} "
                    f"in place of {_listed([right])}, but your test lets that pass."
                )
        raise AssertionError(f"{message} None of your inputs shows the fault. {hint}".strip())

    def _run(self, version: Function, what: str) -> tuple[bool | None, list[tuple[Any, ...]]]:
        inputs, errors = [], []

        def watched(*arguments: Any, **named: Any) -> Any:
            if named:
                arguments = inspect.signature(self._right).bind(*arguments, **named).args
            inputs.append(copy.deepcopy(arguments))
            try:
                return version(*arguments)
            except Exception as error:
                errors.append(error)
                raise

        try:
            answer = call(self._test, watched, may_be_none=True)
        except AssertionError as failure:
            if (error := failure.__cause__) in errors:
                reason = f"On one of your inputs, {what} raised {described(error)}."
                raise AssertionError(f"{reason} Your test did not catch that.") from error
            if isinstance(error, AssertionError):
                reason = f"An assertion inside your test failed for {what}."
                raise AssertionError(f"{reason} Return True or False instead.") from error
            raise
        if not inputs:
            raise AssertionError(f"{answer} It never called the function that it was given.")
        if answer.value is None:  # which counts as False, as it does in an `if`
            return None, inputs
        if answer.numbers((), "True or False") not in (0, 1):
            raise AssertionError(f"{answer} Return True or False.")
        return bool(np.all(answer.value)), inputs


def _outcome(version: Function, arguments: tuple[Any, ...]) -> Any:
    try:
        return version(*arguments)
    except Exception as error:
        return error


def _alike(first: Any, second: Any) -> bool:
    failed = [isinstance(outcome, Exception) for outcome in (first, second)]
    return all(failed) if any(failed) else bool(np.isclose(first, second, equal_nan=True))


def _listed(outcomes: list[Any]) -> str:
    texts = [
        f"an error ({described(o)})" if isinstance(o, Exception) else shown(o) for o in outcomes
    ]
    return ", ".join(texts[:5]) + " and others" * (len(texts) > 5)


def _compares_with_nan(test: Function) -> bool:
    try:
        code = re.sub("#.*", "", inspect.getsource(test))
    except (OSError, TypeError):
        return False
    return bool(re.search(r"\.nan\b|[\"']nan[\"']\)", code)) and not re.search(NAN_TESTS, code)
