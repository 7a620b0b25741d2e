"""Moodle's grading worksheet and Canvas's gradebook export: the class as those systems know it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from pydantic import BaseModel

from fairlm_core.datasets.cells import column_name
from fairlm_core.datasets.files import read_file
from fairlm_core.errors import InputError, listing
from tools.marking.downloads import letters
from tools.marking.records import Assignment, Student

SYSTEMS = ("moodle", "canvas")
HEADERS = ["identifier", "full_name", "grade", "maximum_grade", "student", "id", "section"]
PARTICIPANT = re.compile(r"\D+?(\d+)")  # "Participant 67890", in Moodle's language
AMOUNT = re.compile(r"\d+([.,]\d{1,2}|\.\d{4,})?")
CANVAS_ASSIGNMENT = re.compile(r".+\(\d+\)")


class Person(BaseModel):
    name: str
    status: str = ""
    row: list[str]


class Roster(BaseModel):
    system: str
    header: list[str]
    people: dict[str, Person]  # by the number in the download's file names
    grade: int  # the place of the column that takes the mark
    maximum: float

    def inform(self, students: list[Student]) -> None:
        """Give students their full names and their lateness, and a plain file its owner."""
        handed_in = {student.id for student in students if student.system == self.system}
        known = Counter(_words(person.name) for person in self.people.values())
        by_name = {
            _words(p.name): id for id, p in self.people.items() if known[_words(p.name)] == 1
        }
        for student in students:
            owner = by_name.get(_words(student.name))
            if not student.system and owner and owner not in handed_in:
                student.system, student.id = self.system, owner
                student.notes.append(f"Matched by name to {self.system.title()}'s {owner}.")
                handed_in.add(owner)
            if student.system == self.system and (person := self.people.get(student.id)):
                student.name = person.name or student.name
                student.late |= bool(re.search(r"\blate\b", person.status))
                # In any language, a status with a number in it is about the deadline.
                if re.search(r"\d", person.status):
                    student.notes.append(f"Moodle says: {person.status}.")

    def knows_any(self, students: list[Student]) -> bool:
        self.inform(students)
        return any(s.system == self.system and s.id in self.people for s in students)

    def report(self, students: list[Student]) -> Iterator[str]:
        own = {student.id: student for student in students if student.system == self.system}
        yield (
            f"{self.system.title()} lists {len(self.people)} students. Their marks will go in "
            f"the column {self.header[self.grade]}, out of {self.maximum:g}."
        )
        for label, names in {
            "Late": [student.name for student in own.values() if student.late],
            "No submission": [p.name or key for key, p in self.people.items() if key not in own],
            "Not listed": [student.name for key, student in own.items() if key not in self.people],
        }.items():
            if names:
                yield f"{label}: {'; '.join(names)}."


def read(path: Path, assignment: Assignment, column: str | None, encoding: str | None) -> Roster:
    table = read_file(path, HEADERS, None, encoding)
    header = [_tidy(name) for name in table.columns]
    rows = {number: [_tidy(cell) for cell in row] for number, *row in table.itertuples(name=None)}
    names = [column_name(name) for name in header]
    try:
        if "id" in names and ("student" in names or "lastname" in names):
            return _canvas(header, rows, assignment, column)
        place = names.index("identifier") if "identifier" in names else 0
        if any(PARTICIPANT.fullmatch(row[place]) for row in rows.values()):
            return _moodle(header, rows, place, column)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    raise InputError(
        f"{path} is not Moodle's grading worksheet, whose rows open with Participant and a "
        "number, or Canvas's gradebook export, which has the columns Student and ID."
    )


def _moodle(header: list[str], rows: dict[int, list[str]], key: int, column: str | None) -> Roster:
    """Its headers are in the instructor's language. The maximum always follows the grade."""
    names = [column_name(name) for name in header]
    if "scale" in names:
        raise InputError("The assignment is graded on a scale. Grade it in points instead.")
    columns = [{row[n] for row in rows.values()} for n in range(len(header))]
    decimals = [n for n, cells in enumerate(columns) if len(cells) == 1 and _decimal(min(cells))]
    if column or "grade" in names:
        grade = _named(header, column or "Grade")
    elif decimals:
        grade = decimals[-1] - 1
    else:
        raise InputError(f"Give the grade's column as --column. There are: {listing(header)}.")
    top = names.index("maximum_grade") if "maximum_grade" in names else grade + 1
    maxima = {_amount(cell) for cell in columns[top]} if top < len(header) else set()
    if len(maxima) != 1 or not min(maxima):
        raise InputError("Every row must have the same maximum grade. Download it again.")
    # The name comes second, unless marking is anonymous and only the status precedes the grade.
    name = key + 1 if "identifier" not in names and grade > key + 2 else None
    name = names.index("full_name") if "full_name" in names else name
    status = names.index("status") if "status" in names else None
    people: dict[str, Person] = {}
    for number, row in rows.items():
        if not (found := PARTICIPANT.fullmatch(row[key])):
            raise InputError(f"Row {number} has {row[key]!r} in place of a participant's number.")
        person = Person(name="" if name is None else row[name], row=row)
        person.status = "" if status is None else row[status]
        _add(people, found[1], person, number)
    return Roster(system="moodle", header=header, people=people, grade=grade, maximum=min(maxima))


def _canvas(
    header: list[str], rows: dict[int, list[str]], assignment: Assignment, column: str | None
) -> Roster:
    names = [column_name(name) for name in header]
    choices = [name for name in header if CANVAS_ASSIGNMENT.fullmatch(name)]
    likely = [name for name in choices if set(_words(assignment.name)) <= set(_words(name))]
    if not column and len(likely) != 1:
        raise InputError(
            f"Give the assignment's column as --column. There are: {listing(choices)}."
        )
    grade = _named(header, column or likely[0])
    parts = [names.index(part) for part in ("student", "lastname", "firstname") if part in names]
    people: dict[str, Person] = {}
    maximum = 0.0
    for number, row in rows.items():
        name, key = ", ".join(filter(None, (row[n] for n in parts))), row[names.index("id")]
        if name.lower().startswith("points possible"):
            maximum = _amount(row[grade])
        elif found := re.fullmatch(r"(\d+)(\.0+)?", key):
            _add(people, found[1], Person(name=name, row=row), number)
        elif name or key:
            raise InputError(f"Row {number} has {key!r} in place of the student's ID.")
    if not maximum:
        raise InputError(f"Its row Points Possible gives no points for {header[grade]}.")
    return Roster(system="canvas", header=header, people=people, grade=grade, maximum=maximum)


def _add(people: dict[str, Person], key: str, person: Person, number: int) -> None:
    if people.setdefault(key, person).name != person.name:
        raise InputError(f"Row {number} gives the number {key} to a second person.")


def _named(header: list[str], wanted: str) -> int:
    """Canvas puts an assignment's number after its name, which need not be typed."""
    bare = [column_name(re.sub(r" *\(\d+\)$", "", name)) for name in header]
    found = [
        n for n, name in enumerate(header) if column_name(wanted) in (column_name(name), bare[n])
    ]
    if len(found) != 1:
        raise InputError(
            f"It has {len(found)} columns {wanted!r}. There are: {listing(header, most=40)}."
        )
    return found[0]


def _amount(cell: str) -> float:
    return float(cell.replace(",", ".")) if AMOUNT.fullmatch(cell) else 0.0


def _decimal(cell: str) -> bool:
    return bool(_amount(cell)) and not cell.isdigit()


def _words(name: str) -> tuple[str, ...]:
    return tuple(sorted(re.findall(r"[^\W_]+", letters(name))))


def _tidy(cell: object) -> str:
    return (
        unicodedata.normalize("NFC", "" if cell is None else str(cell)).replace("\xa0", " ").strip()
    )
