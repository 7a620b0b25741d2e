"""Report an error in its cell, and let Run All go on to the next."""

import os
import sys
import textwrap
import traceback
from types import TracebackType
from typing import Any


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
    frames = [frame for frame, _ in traceback.walk_tb(trace) if frame.f_globals is shell.user_ns]
    in_this_cell = len({frame.f_code.co_filename for frame in frames}) == 1
    lines = traceback.extract_tb(trace)
    sys.stdout.flush()
    if kind is NotImplementedError and lines[-1].line == "raise NotImplementedError()":
        name = lines[-1].name
        where = "this cell" if name == "<module>" else f"`{name}`"
        _say(f"Not answered yet: {where} still has `raise NotImplementedError()`.")
    elif isinstance(error, NameError) and error.name and in_this_cell:
        _say(
            f"Line {lines[-1].lineno} needs `{error.name}`, which does not exist yet. If an answer "
            "or a cell above makes it, finish that one and run it first."
        )
    elif kind is AssertionError and str(error):
        _say(str(error))
        if error.__cause__:
            _show_traceback(shell, error.__cause__)
    elif isinstance(error, SyntaxError) and not frames:
        _say(f"Python cannot read line {error.lineno} of this cell: {error.msg}.")
        print(*traceback.format_exception_only(error)[1:-1], sep="", end="", file=sys.stderr)
    else:
        _say("This cell stopped with an error.")
        _show_traceback(shell, error)


def _say(message: str) -> None:
    print(textwrap.fill(f"✗ {message}", 88, subsequent_indent="  "), file=sys.stderr)


def _show_traceback(shell: Any, error: BaseException) -> None:
    trace = error.__traceback__
    while trace and trace.tb_next and trace.tb_frame.f_globals is not shell.user_ns:
        trace = trace.tb_next
    parts = shell.InteractiveTB.structured_traceback(type(error), error, trace, tb_offset=0)
    print(shell.InteractiveTB.stb2text(parts), file=sys.stderr)
