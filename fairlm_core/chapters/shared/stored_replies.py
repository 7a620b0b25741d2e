"""Turn a table's column into the replies that a server would have given."""

import ast
import json
import re
from contextlib import suppress

import pandas as pd

from fairlm_core.chapters.shared.replies import STATUS
from fairlm_core.datasets.tables import Table
from fairlm_core.models.messages import BLOCKED, FAILED, RAN_OUT, Reply

REASONS = ("finish_reason", "finishreason", "done_reason", "stop_reason", "stopreason", STATUS)
ERROR_TEXT = r"(?i)\W*(?:error\b.{0,12}\b[45]\d\d\b|\w+(?:error|exception)[:(])"
ESCAPED_BREAK = re.compile(r"\\n(?![a-z])")  # and not LaTeX's \neq


def stored_replies(table: Table, column: str, prefix: str = "") -> list[Reply]:
    """A column's replies, with what `finish_reason` or the like beside it says of them."""
    rows, problem = table.rows, "marks a failed request. Ask again, or drop the row"
    blocked = cut_off = pd.Series(False, rows.index)
    for name in (prefix + own for own in REASONS if prefix + own in rows):
        said = rows[name].fillna("").astype(str).str.lower()
        table.require(~said.str.contains(FAILED), name, problem)
        blocked, cut_off = (
            blocked | said.str.contains(BLOCKED),
            cut_off | said.str.contains(RAN_OUT),
        )
    cells = rows[column].fillna("").astype(str)
    table.require(~cells.str.match(ERROR_TEXT), column, problem)
    texts = map(_as_written, cells.tolist())
    return list(map(Reply, texts, [True] * len(rows), blocked.tolist(), cut_off.tolist()))


def _as_written(cell: str) -> str:
    """Saving may have made text of a list of parts, or of a line break a backslash and n."""
    if cell.startswith("[{"):
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, KeyError, RecursionError):
                return "".join(map(_part, parse(cell)))
    return ESCAPED_BREAK.sub("\n", cell) if "\\n" in cell and "\n" not in cell else cell


def _part(part: dict[str, str]) -> str:
    if part["type"] in ("thinking", "reasoning", "redacted_thinking"):
        return f"<think>{part.get('thinking', '')}</think>"
    return part["text"]
