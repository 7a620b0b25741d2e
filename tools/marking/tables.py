"""The class's marks as tables: the instructor's own, and those that Moodle and Canvas import."""

import csv
import io
import re
import tempfile
from pathlib import Path

import pandas as pd

from fairlm_core.datasets.cells import column_name
from fairlm_core.errors import InputError
from fairlm_core.saving import TABLE_SUFFIXES, for_spreadsheets, inert, write_new_table
from tools.marking.gradebook import Standing
from tools.marking.records import DEDUCTION, Assignment
from tools.marking.rosters import Roster

OTHER_WORKBOOKS = (".xls", ".xlsm", ".xlsb", ".ods", ".numbers")
MOODLE_HEADER = ["Identifier", "Full name", "Grade", "Last modified (grade)", "Feedback comments"]
CANVAS_HEADER = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
OUR_COMMENT = re.compile(r"Checks: [\d.]+ of .* has the details\.")


def check_name(target: Path) -> None:
    if target.suffix.lower() in OTHER_WORKBOOKS:
        raise InputError(f"Cannot write {target}: end the name in .xlsx or .csv.")


def grades(standings: list[Standing], suffix: str) -> bytes:
    """One row a student, in the format that `suffix` names, and otherwise as CSV."""
    table = pd.DataFrame([_row(standing) for standing in standings], dtype=object)
    if suffix.lower() == ".csv" or suffix.lower() not in TABLE_SUFFIXES:
        # As text, or a column with a blank in it would show 12 as 12.0.
        return for_spreadsheets(table.map(lambda c: f"{c:g}" if isinstance(c, int | float) else c))
    with tempfile.TemporaryDirectory() as folder:
        write_new_table(table, target := Path(folder, f"grades{suffix}"))
        return target.read_bytes()


def line(standing: Standing) -> str:
    """A student's automatic marks, for the terminal."""
    earned, points = standing.sum("automatic"), standing.assignment.points("automatic")
    mark = "not graded" if earned is None else f"{earned:g}/{points:g}"
    return f"{standing.student.name}: {mark}. {notes(standing)}".strip()


def notes(standing: Standing) -> str:
    student, tasks = standing.student, standing.assignment.entries
    said = ["Late."] * student.late + [student.problem] + student.notes
    said += [f"{task}: {check.reason}" for task, check in student.checks.items() if check.reason]
    for key, mark in standing.marks.items():
        if mark.state in ("changed", "refused"):
            said.append(f"{tasks[key].name}: {mark.message}")
        elif mark.state == "marked" and tasks[key].kind == "automatic":
            said.append(f"{key}: Marked by hand.")
    return " ".join(filter(None, said))


def for_moodle(finished: list[Standing], roster: Roster | None) -> bytes:
    """Moodle needs the first, third and fourth of these columns, and finds them by name."""
    header = roster.header if roster else MOODLE_HEADER
    names, rows = [column_name(name) for name in header], []
    for standing in finished:
        student = standing.student
        if roster:
            person = roster.people[student.id]
            # Only the name is made inert, since Moodle reads the other cells back.
            row = [inert(cell) if cell == person.name else cell for cell in person.row]
            row[roster.grade] = _scaled(standing, roster)
        else:
            row = [f"Participant {student.id}", inert(student.name), _scaled(standing), "-", ""]
        if "feedback_comments" in names:
            place = names.index("feedback_comments")
            if not row[place] or OUR_COMMENT.fullmatch(row[place]):  # keep one typed in Moodle
                row[place] = _comment(standing)
        rows.append(row)
    return _csv([header, *rows])


def for_canvas(finished: list[Standing], assignment: Assignment, roster: Roster | None) -> bytes:
    """Canvas wants these columns in this order, and finds a student by the ID alone."""
    title = roster.header[roster.grade] if roster else assignment.title
    maximum = roster.maximum if roster else assignment.points()
    rows = [[*CANVAS_HEADER, title], ["    Points Possible", "", "", "", "", f"{maximum:g}"]]
    for standing in finished:
        student = standing.student
        own = dict(zip(roster.header, roster.people[student.id].row, strict=True)) if roster else {}
        rest = [inert(own.get(column, "")) for column in CANVAS_HEADER[2:]]
        rows.append([inert(student.name), student.id, *rest, _scaled(standing, roster)])
    return _csv(rows)


def _row(standing: Standing) -> dict[str, object]:
    student, assignment, marks = standing.student, standing.assignment, standing.marks
    written = [task for task in assignment.tasks if task.kind == "written"]
    automatic = standing.sum("automatic")
    status = "not graded" if automatic is None else "marked by hand"
    to_mark = sum(marks[t.key].value is None and bool(student.answer(t)) for t in written)
    return {
        "student": student.name,
        "file": student.file,
        "status": status if student.problem or automatic is None else "graded",
        "automatic": automatic,
        "out_of": None if automatic is None else assignment.points("automatic"),
        **{t.key: marks[t.key].value for t in assignment.tasks if t.kind == "automatic"},
        "written_to_mark": to_mark if student.cells else None,
        "notes": notes(standing),
        "id": student.id,
        "late": "yes" * student.late,
        "repeated": "yes" * student.repeated,
        **{task.key: marks[task.key].value for task in written},
        DEDUCTION: marks[DEDUCTION].value or None,
        "total": standing.total,
        "total_out_of": assignment.points(),
        "waiting_for": standing.waiting,
    }


def _scaled(standing: Standing, roster: Roster | None = None) -> str:
    assert standing.total is not None
    scale = roster.maximum / standing.assignment.points() if roster else 1
    return f"{round(standing.total * scale, 2):g}"


def _comment(standing: Standing) -> str:
    points, taken = standing.assignment.points, standing.marks[DEDUCTION].value
    return (
        f"Checks: {standing.sum('automatic'):g} of {points('automatic'):g}. "
        f"Written answers: {standing.sum('written'):g} of {points('written'):g}. "
        f"{f'Deducted: {taken:g}. ' if taken else ''}Your feedback file has the details."
    )


def _csv(rows: list[list[str]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode("utf-8")
