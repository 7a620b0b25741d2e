"""Report an error in its cell, and let Run All go on to the next."""

import os
import sys
import textwrap
import traceback
from collections.abc import Sequence
from types import TracebackType
from typing import Any

STUB = "raise NotImplementedError()"


def keep_going() -> None:
    """From now on, an error in this notebook is explained in its cell and stops no other cell.

    An interrupt still stops them all. Under nbgrader, which marks by the errors, this does nothing.
    """
    from IPython.core.getipython import get_ipython

    shell = get_ipython()
    if shell is None or "NBGRADER_EXECUTION" in os.environ:
        return
    shell.set_custom_exc((Exception,), _report)
    if _count_as_run not in shell.events.callbacks["post_run_cell"]:
        shell.events.register("post_run_cell", _count_as_run)


def _count_as_run(result: Any) -> None:
    """The kernel drops its queue after a cell that failed, whichever program filled the queue."""
    for stage in ("error_before_exec", "error_in_exec"):
        if isinstance(getattr(result, stage, None), Exception):
            setattr(result, stage, None)


def _report(shell: Any, kind: type, error: Exception, trace: TracebackType, **_: Any) -> None:
    lines = _notebook_lines(error, shell)
    sys.stdout.flush()
    if kind is NotImplementedError and lines and lines[-1].line == STUB:
        _say(f"Not answered yet: {_function(lines[-1]) or 'this cell'} still has `{STUB}`.")
    elif isinstance(error, NameError) and error.name and len({at.filename for at in lines}) == 1:
        _say(
            f"Line {lines[-1].lineno} needs `{error.name}`, which does not exist yet. If an answer "
            "or a cell above makes it, finish that one and run it first."
        )
    elif kind is AssertionError and str(error):
        _say(str(error), _notebook_lines(error.__cause__, shell) if error.__cause__ else ())
    elif isinstance(error, SyntaxError) and not lines:
        _say(f"Python cannot read line {error.lineno} of this cell: {error.msg}.")
        print(*traceback.format_exception_only(error)[1:-1], sep="", end="", file=sys.stderr)
    else:
        _say(f"This cell stopped with {kind.__name__}: {error}".removesuffix(": "), lines)


def _notebook_lines(error: BaseException, shell: Any) -> list[traceback.FrameSummary]:
    """The lines of the notebook that led to the error, without those of any library."""
    steps = traceback.walk_tb(error.__traceback__)
    return traceback.StackSummary.extract(s for s in steps if s[0].f_globals is shell.user_ns)


def _function(line: traceback.FrameSummary) -> str:
    """Nothing for a cell's top level, a comprehension or a lambda."""
    return "" if line.name.startswith("<") else f"`{line.name}`"


def _say(message: str, lines: Sequence[traceback.FrameSummary] = ()) -> None:
    steps: dict[tuple[str, int | None], str] = {}  # a line that is passed again is shown once
    for at in lines:
        place = " in ".join(filter(None, [f"line {at.lineno}", _function(at)]))
        steps.setdefault((at.filename, at.lineno), f"    {place}: {at.line}")
    wrapped = textwrap.fill(f"✗ {message}", 88, subsequent_indent="  ")
    print(wrapped, *steps.values(), sep="\n", file=sys.stderr)
