"""What is kept of an assignment, and of each student's work on it."""

import hashlib
import json
import re
from functools import cached_property
from typing import Any, Literal

from pydantic import BaseModel

Output = dict[str, Any]
Role = Literal["prompt", "given", "answer", "check", "written", "own"]

DEDUCTION = "deduction"
TASKS_CITED = re.compile(r"(?i)\btasks? \d+(?:(?:,| and| or) \d+)*")


class Cell(BaseModel):
    """`own` is a cell that the student added and that is no part of an answer."""

    role: Role
    task: str = ""
    section: str = ""  # the heading that it stands under
    code: bool
    source: str
    untouched: bool = False  # an answer's cell, still as it was handed out
    attachments: dict[str, Any] = {}
    saved: list[Output] = []  # as handed in
    outputs: list[Output] = []  # as graded, so they may tell of the hidden checks


class Check(BaseModel):
    passed: bool
    reason: str = ""
    hidden: bool = False  # the reason is a hidden check's

    def told(self, reveal: bool) -> str:
        """What the student may read of it."""
        if self.passed:
            return "It passed all the checks."
        if self.hidden and not reveal:
            return "It passed the checks that you could see, and failed one on other inputs."
        return f"It did not pass{' a hidden check' * self.hidden}. {self.reason}"


class Task(BaseModel):
    name: str
    kind: Literal["automatic", "written", "deduction"]
    points: float
    title: str
    section: str = ""
    question: str = ""
    solution: str = ""
    checks: str = ""

    @property
    def key(self) -> str:
        return f"written_{self.name}" if self.kind == "written" else self.name


class Assignment(BaseModel):
    name: str
    title: str
    tasks: list[Task]
    sections: list[str]
    results: list[str]  # the sections in which each student gets results of their own

    def points(self, *kinds: str) -> float:
        kinds = kinds or ("automatic", "written")
        return sum(task.points for task in self.tasks if task.kind in kinds)

    def evidence(self, task: Task) -> list[str]:
        """The sections whose results an answer to this task is likely to rest on."""
        if task.kind != "written":
            return [section for section in self.results if section == task.section and task.checks]
        so_far = self.sections[: self.sections.index(task.section) + 1]
        cited = re.findall(r"\d+", " ".join(TASKS_CITED.findall(task.question)))
        return [own for own in so_far if own in self.results or own.partition(".")[0] in cited]

    @cached_property
    def entries(self) -> dict[str, Task]:
        """All that an instructor can give a mark for, by its key."""
        title = "Deduction and closing comment"
        last = Task(name=DEDUCTION, kind="deduction", points=self.points(), title=title)
        return {task.key: task for task in [*self.tasks, last]}


class Student(BaseModel):
    key: str
    name: str
    system: str = ""
    id: str = ""
    download: str = ""
    file: str = ""
    late: bool = False
    repeated: bool = False
    notes: list[str] = []
    problem: str = ""  # why it was not graded
    typed_online: str = ""
    content: str = ""  # a digest of the graded file, or of all if none could be chosen
    graded_with: str = ""  # a digest of the assignment
    cells: list[Cell] = []
    checks: dict[str, Check] = {}

    def answer(self, task: Task) -> list[Cell]:
        role = "written" if task.kind == "written" else "answer"
        return [c for c in self.cells if (c.role, c.task) == (role, task.name) and not c.untouched]

    def work(self, section: str) -> list[Cell]:
        """What they wrote there, and what the given code made of it."""
        return [
            cell
            for cell in self.cells
            if cell.section == section
            and cell.role not in ("prompt", "check")
            and not cell.untouched
        ]

    def fingerprint(self, task: Task) -> str:
        """What a mark was given to. Spaces and line breaks alone make no new written answer."""
        if task.kind == "deduction":
            return ""
        cells = self.answer(task)
        if not cells and self.problem:
            return f"(the files {self.content})"
        text = "\n\n".join(cell.source.strip() for cell in cells)
        pictures = "".join(f" (picture {digest(c.attachments)})" for c in cells if c.attachments)
        return re.sub(r"\s+", " ", text) + pictures if task.kind == "written" else text


def digest(content: object) -> str:
    data = content if isinstance(content, bytes) else json.dumps(content, sort_keys=True).encode()
    return hashlib.sha256(data).hexdigest()[:16]
