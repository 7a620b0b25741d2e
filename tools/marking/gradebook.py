"""One assignment's class and marks, in an SQLite file.

Grading replaces a student's record and never touches an entry. Entries are only ever added, so
everything that an instructor has typed stays in the file.
"""

import json
import os
import re
import secrets
import sqlite3
import unicodedata
from collections import Counter
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from fairlm_core.errors import InputError
from tools.marking import rosters
from tools.marking.downloads import letters
from tools.marking.records import DEDUCTION, Assignment, Student, Task, digest

FILE, FORMAT = "marks.sqlite", 1
SCHEMA = f"""
CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value TEXT);
CREATE TABLE IF NOT EXISTS students (key TEXT PRIMARY KEY, record TEXT);
CREATE TABLE IF NOT EXISTS entries (
    student TEXT, task TEXT, mark TEXT, comment TEXT, given_to TEXT, answer TEXT,
    time TEXT DEFAULT CURRENT_TIMESTAMP
);
PRAGMA user_version = {FORMAT};
"""
NUMBER = re.compile(r"\d+([.,]\d{1,2})?|[.,]\d{1,2}")


@dataclass(frozen=True)
class Entry:
    mark: str = ""  # as typed
    comment: str = ""
    given_to: str = ""  # a digest of the answer that was on the screen
    answer: str = ""  # that answer, to show if it changes


@dataclass(frozen=True)
class Mark:
    """Where one student stands on one task. Without a `value`, the student has no total."""

    value: float | None
    state: str  # automatic, marked, unmarked, refused or changed
    entry: Entry
    message: str = ""


@dataclass(frozen=True)
class Standing:
    student: Student
    assignment: Assignment
    marks: dict[str, Mark]

    def sum(self, kind: str) -> float | None:
        values = [self.marks[task.key].value for task in self.assignment.tasks if task.kind == kind]
        return None if None in values else round(sum(value or 0 for value in values), 2)

    @property
    def total(self) -> float | None:
        automatic, written = self.sum("automatic"), self.sum("written")
        deduction = self.marks[DEDUCTION].value
        if automatic is None or written is None or deduction is None:
            return None
        return max(0, round(automatic + written - deduction, 2))

    @property
    def waiting(self) -> str:
        """Why there is no total."""
        why = {"unmarked": "not marked", "refused": "mark refused", "changed": "answer changed"}
        tasks = self.assignment.entries
        names = {
            reason: [tasks[key].name for key, mark in self.marks.items() if mark.state == state]
            for state, reason in why.items()
        }
        return "; ".join(f"{', '.join(own)} ({reason})" for reason, own in names.items() if own)


def mark_of(student: Student, task: Task, entry: Entry) -> Mark:
    typed = unicodedata.normalize("NFKC", entry.mark).strip()
    if not typed:
        if task.kind == "deduction":
            return Mark(0, "automatic", entry)
        if task.kind == "automatic" and task.name in student.checks:
            return Mark(task.points * student.checks[task.name].passed, "automatic", entry)
        return Mark(None, "unmarked", entry, "Not marked.")
    value = float(typed.replace(",", ".")) if NUMBER.fullmatch(typed) else None
    if value is None or value > task.points:
        rule = f"a number from 0 to {task.points:g}, with two decimals at most"
        return Mark(None, "refused", entry, f"{entry.mark.strip()} is refused. Give {rule}.")
    if entry.given_to != digest(student.fingerprint(task)):
        message = "The answer has changed since this mark. Keep the mark, or give another."
        return Mark(None, "changed", entry, message)
    return Mark(value, "marked", entry)


class Gradebook:
    def __init__(self, folder: Path, name: str, *, new: Assignment | None = None) -> None:
        """Open the one in `folder`. With `new`, make it if need be, and keep that assignment."""
        self.folder = folder / name
        self.path = self.folder / FILE
        if not new and not self.path.is_file():
            raise InputError(
                f"{folder} holds no marking of {name}. Run `grade` first, or give the folder "
                "that it wrote to as --marking."
            )
        if new:
            try:
                self.folder.mkdir(parents=True, exist_ok=True)
                (self.folder / ".gitignore").write_text("*\n")  # students' records stay out of git
            except OSError as error:
                raise InputError(f"Cannot write {self.folder}: {error.strerror}.") from error
        if self._run("PRAGMA user_version")[0][0] > FORMAT:
            raise InputError(f"{self.path} was written by a later release. Use that one.")
        if new:
            for statement in SCHEMA.split(";"):
                self._run(statement)
            self.remember("assignment", new.model_dump())

    @classmethod
    def wrote(cls, folder: Path, name: str, target: Path) -> bool:
        return (folder / name / FILE).is_file() and cls(folder, name).is_ours(target)

    @property
    def assignment(self) -> Assignment:
        return Assignment.model_validate(self.recall("assignment"))

    @property
    def secret(self) -> str:
        """It stays the same, so that a page left open can save again once `mark` is back."""
        if not self.recall("secret"):
            self.remember("secret", secrets.token_hex(12))
        return str(self.recall("secret"))

    def recall(self, name: str) -> Any:
        found = self._run("SELECT value FROM facts WHERE name = ?", name)
        return json.loads(found[0][0]) if found else None

    def remember(self, name: str, value: object) -> None:
        self._run("REPLACE INTO facts VALUES (?, ?)", name, json.dumps(value))

    def roster(self, system: str) -> rosters.Roster | None:
        found = self.recall(f"roster of {system}")
        return rosters.Roster.model_validate(found) if found else None

    def keep_roster(self, roster: rosters.Roster) -> None:
        self.remember(f"roster of {roster.system}", roster.model_dump())

    def student(self, key: str) -> Student | None:
        found = self._run("SELECT record FROM students WHERE key = ?", key)
        return Student.model_validate_json(found[0][0]) if found else None

    def keep(self, student: Student) -> None:
        self._run("REPLACE INTO students VALUES (?, ?)", student.key, student.model_dump_json())

    def drop_absent(self, download: str, present: set[str]) -> list[Student]:
        """Forget unmarked students who were taken out of this download. Returns the others."""
        marked = {key for (key, _), e in self.entries().items() if e.mark or e.comment}
        kept = []
        for student in [student for student in self.students() if student.key not in present]:
            if student.download == download and student.key not in marked:
                self._run("DELETE FROM students WHERE key = ?", student.key)
            else:
                kept.append(student)
        return kept

    def students(self) -> list[Student]:
        """With what the rosters add, and namesakes told apart."""
        rows = self._run("SELECT record FROM students")
        students = [Student.model_validate_json(record) for (record,) in rows]
        for roster in filter(None, map(self.roster, rosters.SYSTEMS)):
            roster.inform(students)
        names = Counter(student.name for student in students)
        for student in students:
            if names[student.name] > 1 and student.id:
                student.name = f"{student.name} ({student.id})"
        return sorted(students, key=lambda student: (letters(student.name), student.key))

    def entries(self) -> dict[tuple[str, str], Entry]:
        rows = self._run(
            "SELECT student, task, mark, comment, given_to, answer FROM entries WHERE rowid IN "
            "(SELECT max(rowid) FROM entries GROUP BY student, task)"
        )
        return {(student, task): Entry(*rest) for student, task, *rest in rows}

    def enter(
        self,
        student: Student,
        task: Task,
        mark: str | None = None,
        comment: str | None = None,
        seen: str | None = None,
    ) -> Mark:
        """Change a mark, a comment or both. `seen` is a digest of the answer that was read."""
        entry = self.entries().get((student.key, task.key), Entry())
        if comment is not None:
            entry = replace(entry, comment=comment)
        if mark is not None:
            answer = student.fingerprint(task)
            seen = seen or digest(answer)
            entry = Entry(mark, entry.comment, seen, answer if seen == digest(answer) else "")
        values = (student.key, task.key, entry.mark, entry.comment, entry.given_to, entry.answer)
        self._run("INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, CURRENT_TIMESTAMP)", *values)
        return mark_of(student, task, entry)

    def standings(self) -> list[Standing]:
        assignment, entries = self.assignment, self.entries()
        return [
            Standing(
                student,
                assignment,
                {
                    key: mark_of(student, task, entries.get((student.key, key), Entry()))
                    for key, task in assignment.entries.items()
                },
            )
            for student in self.students()
        ]

    def is_ours(self, target: Path) -> bool:
        """Whether this gradebook wrote the file, and nobody has changed it since."""
        return target.is_file() and self.recall(self._wrote(target)) == digest(target.read_bytes())

    def note_written(self, target: Path) -> None:
        self.remember(self._wrote(target), digest(target.read_bytes()))

    def _wrote(self, target: Path) -> str:
        return f"wrote {os.path.relpath(target.resolve(), self.folder.resolve())}"

    def _run(self, statement: str, *values: str) -> list[Any]:
        try:
            with closing(sqlite3.connect(self.path, timeout=30)) as database, database:
                return database.execute(statement, values).fetchall()
        except sqlite3.Error as error:
            raise InputError(f"Cannot use {self.path}: {error}.") from error
