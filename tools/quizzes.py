"""Read the quizzes in course/quizzes/, and set each in its chapter as Markdown.

An option is a `<details>` that opens on its feedback, so it needs no kernel, script or trust.
"""

import random
import re
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path
from string import ascii_lowercase
from typing import Any

from markdown_it import MarkdownIt
from nbformat.v4 import new_markdown_cell

from course.quizzes import Question

QUIZZES = Path(__file__).resolve().parents[1] / "course" / "quizzes"
HEADING = "## Quiz"
INVENTED = "The systems in these questions, and their results, are invented."
CLOSING = re.compile(r"^(?=## (?:Exercises|Where next)$)", re.MULTILINE)
MARKDOWN = MarkdownIt()


@dataclass(frozen=True)
class Choice:
    """An option as the reader meets it: its feedback opens with the verdict."""

    text: str
    feedback: str
    right: bool


@dataclass(frozen=True)
class Asked:
    name: str
    stem: str
    choices: list[Choice]


def quiz_names() -> list[str]:
    return sorted(path.stem for path in QUIZZES.glob("[!_]*.py"))


@cache
def read_quiz(chapter: str) -> list[Asked]:
    writers = import_module(f"course.quizzes.{chapter}").QUESTIONS
    return [asked(write.__name__, write()) for write in writers]


def asked(name: str, question: Question) -> Asked:
    choices = []
    for option in [question.right, *question.wrong]:
        right = option is question.right
        feedback = f"**{'Right' if right else 'Wrong'}.** {option.feedback}"
        choices.append(Choice(_typeset(option.text), _typeset(feedback), right))
    random.Random(name).shuffle(choices)  # by name, so that rewording moves no option
    return Asked(name, _typeset(question.stem), choices)


def as_markdown(chapter: str) -> str:
    opening = f"Choose an answer, then open it to see whether it is right, and why. {INVENTED}"
    questions = [_folded(own, number) for number, own in enumerate(read_quiz(chapter), 1)]
    return "\n\n".join([HEADING, opening, *questions])


def with_quiz(cells: list[Any], chapter: str) -> list[Any]:
    """The cells with the chapter's quiz, if it has one: before its exercises, or else last."""
    if chapter not in quiz_names():
        return cells
    quiz = new_markdown_cell(as_markdown(chapter), metadata={"tags": ["quiz"]})
    for place, cell in enumerate(cells):
        if cell.cell_type == "markdown" and CLOSING.search(cell.source):
            *before, closing = (
                new_markdown_cell(part.strip(), metadata=cell.metadata)
                for part in CLOSING.split(cell.source, maxsplit=1)
                if part.strip()
            )
            return [*cells[:place], *before, quiz, closing, *cells[place + 1 :]]
    return [*cells, quiz]


def page_with_quiz(text: str, page: str) -> str:
    """The same for a chapter that is a Markdown page, such as "book/open_problems"."""
    folder, _, name = page.rpartition("/")
    return f"{text}\n{as_markdown(name)}\n" if folder == "book" and name in quiz_names() else text


def _folded(question: Asked, number: int) -> str:
    # Markdown is not read inside <summary>, so an option's own is turned into HTML here.
    options = [
        f'<details class="{"right" if choice.right else "wrong"}">'
        f"<summary><b>({letter})</b> {MARKDOWN.renderInline(choice.text)}</summary>"
        f"\n\n> {choice.feedback}\n\n</details>"
        for letter, choice in zip(ascii_lowercase, question.choices, strict=False)
    ]
    spacing = 'style="margin-bottom: 2em"'  # JupyterLab does not load the book's style sheet
    group = f'<div class="fairlm-quiz" role="group" aria-label="Question {number}" {spacing}>'
    return "\n".join([group, "", f"**{number}.** {question.stem}", "", *options, "</div>"])


def _typeset(text: str) -> str:
    """Python prints a negative number with a hyphen."""
    return re.sub(r"(?<!\w)-(?=\d)", "−", text)
