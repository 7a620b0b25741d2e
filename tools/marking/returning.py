"""Write the totals, each student's feedback, and the files for Moodle and Canvas."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePath
from zipfile import ZIP_DEFLATED, ZipFile

import nbformat

from fairlm_core.errors import InputError, listing
from fairlm_core.saving import write_whole
from tools.marking import tables
from tools.marking.downloads import CANVAS
from tools.marking.gradebook import Gradebook, Standing
from tools.marking.records import Student, digest
from tools.marking.rendering import page
from tools.marking.rosters import SYSTEMS, Roster
from tools.notebooks import KERNEL

FOLDER = "return"


@dataclass(frozen=True)
class Reveal:
    hidden_checks: bool = False
    solutions: bool = False


def finish(book: Gradebook, reveal: Reveal) -> list[str]:
    """Write the folder of results afresh, and return what the instructor should know."""
    standings, folder = book.standings(), book.folder / FOLDER
    finished = [standing for standing in standings if standing.total is not None]
    files = {f"totals{suffix}": tables.grades(standings, suffix) for suffix in (".csv", ".xlsx")}
    pages = {s.student.key: page("feedback.html", standing=s, reveal=reveal) for s in finished}
    names = _file_names([standing.student for standing in standings])
    files |= {f"feedback/{names[key]}.html": text.encode() for key, text in pages.items()}
    said = [f"{len(finished)} of {len(standings)} students have a total and a feedback page."]
    said += [f"No total for {s.student.name}: {s.waiting}." for s in standings if s.total is None]

    for system in SYSTEMS:
        roster = book.roster(system)
        own = [s for s in finished if _importable(s.student, system, roster)]
        if own and system == "moodle":
            files["moodle-grades.csv"] = tables.for_moodle(own, roster)
            files["moodle-feedback.zip"] = _zipped(
                {_for_moodle(s.student): pages[s.student.key].encode() for s in own}
            )
        elif own:
            files["canvas-grades.csv"] = tables.for_canvas(own, book.assignment, roster)
            back = {s.student.name: _for_canvas(s, pages[s.student.key], reveal) for s in own}
            files["canvas-feedback.zip"] = _zipped(dict(filter(None, back.values())))
            if by_hand := [name for name, file in back.items() if not file]:
                said.append(f"Attach these students' pages in Canvas yourself: {_all(by_hand)}.")
        said += _scale(system, roster, book.assignment.points()) if own else []
    if any(standing.student.system for standing in standings):
        left = [
            s.student.name
            for s in finished
            if not any(_importable(s.student, system, book.roster(system)) for system in SYSTEMS)
        ]
        if left:
            said.append(f"In no file to import, for want of a known number: {_all(left)}.")

    _replace(book, folder, files)
    listed = sorted({name.partition("/")[0] for name in files})
    return [*said, f"Wrote {listing(listed)} in {folder}."]


def _importable(student: Student, system: str, roster: Roster | None) -> bool:
    known = student.id in roster.people if roster else student.id.isdigit()
    return student.system == system and known


def _scale(system: str, roster: Roster | None, points: float) -> Iterator[str]:
    if roster is None:
        yield (
            f"{system.title()}'s grades are out of {points:g}. If the assignment there has another "
            "maximum, change it, or run `roster` and then this again."
        )
    elif roster.maximum != points:
        yield f"{system.title()}'s grades are scaled from {points:g} to its {roster.maximum:g}."


def _for_moodle(student: Student) -> str:
    """Moodle splits at underscores, and takes the second piece as the participant's number."""
    name = _safe(student.name).replace("_", " ")
    return f"{name}_{student.id}_assignsubmission_file_feedback.html"


def _for_canvas(standing: Standing, html: str, reveal: Reveal) -> tuple[str, bytes] | None:
    """Canvas gives a returned file the name of the submitted one, so it must be of that kind."""
    uploads = [part for part in standing.student.file.split("/") if CANVAS.fullmatch(part)]
    if not uploads or (standing.student.problem and not standing.student.cells):
        return None
    kind = PurePath(uploads[0]).suffix.lower()
    if kind == ".zip":
        return uploads[0], _zipped({"feedback.html": html.encode()})
    if kind != ".ipynb":
        return None
    cell = nbformat.v4.new_markdown_cell(page("feedback.md", standing=standing, reveal=reveal))
    notebook = nbformat.v4.new_notebook(cells=[cell], metadata={"kernelspec": KERNEL})
    return uploads[0], nbformat.writes(notebook).encode()


def _file_names(students: list[Student]) -> dict[str, str]:
    """Names that stay apart on a disk that ignores case."""
    names = {student.key: _safe(student.name) for student in students}
    folded = [name.casefold() for name in names.values()]
    return {
        key: f"{name} {digest(key)[:6]}" if folded.count(name.casefold()) > 1 else name
        for key, name in names.items()
    }


def _safe(name: str) -> str:
    return re.sub(r'[\x00-\x1f<>:"/\\|?*]', " ", name)[:70].strip(" .~") or "student"


def _all(names: list[str]) -> str:
    return "; ".join(names)


def _zipped(files: dict[str, bytes]) -> bytes:
    content = io.BytesIO()
    with ZipFile(content, "w", ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def _replace(book: Gradebook, folder: Path, files: dict[str, bytes]) -> None:
    """A page from an earlier run goes too, or it could be sent with a mark that no longer holds."""
    earlier = [path for path in folder.rglob("*") if path.is_file()]
    ours = [path for path in earlier if book.is_ours(path)]
    targets = {folder / name: content for name, content in files.items()}
    if edited := [path for path in targets if path in earlier and path not in ours]:
        raise InputError(f"You have changed {listing(edited)}. Move it away, and run this again.")
    for path in ours:
        if path not in targets:
            path.unlink()
    for path, content in targets.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, content)
        book.note_written(path)
