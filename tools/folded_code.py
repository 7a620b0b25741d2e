"""Put the formulas' real code under a chapter's equations.

In a chapter's source, the line `<!-- code: weat, shares.total_variation -->` names functions or
classes of `fairlm_core.metrics`: in the chapter's own module, or in the one before the dot.
"""

import ast
import inspect
import re
from importlib import import_module
from typing import Any

MARKER = re.compile(r"^<!-- code: (.+) -->$", re.MULTILINE)


def expanded(prose: str, chapter: str) -> str:
    def folded(marker: re.Match[str]) -> str:
        things = [_named(name, chapter) for name in marker[1].split(", ")]
        names = ", ".join(f"<code>{thing.__name__}</code>" for thing in things)
        code = "\n\n\n".join(map(without_docstring, things))
        # "py", because a "python" block is an exercise's solution, and would be run.
        summary = f"<summary>The package's code: {names}</summary>"
        return f'<details class="formula-code">{summary}\n\n```py\n{code}\n```\n\n</details>'

    return MARKER.sub(folded, prose)


def without_docstring(thing: Any) -> str:
    """A public formula's docstring says again what the chapter does, so that one is left out."""
    source = inspect.getsource(thing).rstrip()
    if "Parameters" not in (thing.__doc__ or ""):
        return source
    docstring = next(node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Expr))
    lines = source.split("\n")
    return "\n".join(lines[: docstring.lineno - 1] + lines[docstring.end_lineno :])


def _named(name: str, chapter: str) -> Any:
    module, _, own = name.rpartition(".")
    return getattr(import_module(f"fairlm_core.metrics.{module or chapter}"), own)
