"""Style the quizzes, and add one to a chapter that is a Markdown page and has no notebook."""

import sys
from pathlib import Path
from typing import Any

sys.path.append(str(Path(__file__).resolve().parents[2]))  # `tools` is not installed

from tools.quizzes import page_with_quiz


def add_quiz(app: Any, page: str, source: list[str]) -> None:
    source[0] = page_with_quiz(source[0], page)


def setup(app: Any) -> None:
    app.add_css_file("quiz.css")
    app.connect("source-read", add_quiz)
