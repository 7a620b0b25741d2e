"""Style the quizzes, and add one to a chapter that is a Markdown page and has no notebook."""

import sys
from pathlib import Path
from typing import Any

sys.path.append(str(Path(__file__).resolve().parents[2]))  # `tools` is not installed

from tools.quizzes import as_markdown, quiz_names


def add_quiz(app: Any, page: str, source: list[str]) -> None:
    folder, _, name = page.rpartition("/")
    if folder == "book" and name in quiz_names():
        source[0] += f"\n{as_markdown(name)}\n"


def setup(app: Any) -> None:
    app.add_css_file("quiz.css")
    app.connect("source-read", add_quiz)
