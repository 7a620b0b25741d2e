"""Choose the file to grade among those that one student handed in, and say what else there was."""

import html
import json
import re
import warnings
from collections import Counter
from pathlib import PurePath

import nbformat
import nh3

from fairlm_core.errors import listing
from fairlm_core.saving import whole_characters
from tools.marking import cells
from tools.marking.downloads import File, Submission
from tools.marking.records import Cell, Student, digest
from tools.notebooks import Notebook

COPY_NUMBER = re.compile(r"(?:-| ?\(|-Copy)(\d{1,2})\)?$")  # Canvas's, a browser's, JupyterLab's
PASTED = "has none of the assignment's answer cells. Was the work pasted into a new notebook?"
TYPED_ONLINE = re.compile(r"(.*_)?(onlinetext|text|link)\.html")


class Ungradable(Exception):
    """A submission that a person must look at. It gets no mark, and not a mark of 0."""


def student(
    submission: Submission, name: str, handout: Notebook, solution: Notebook
) -> tuple[Student, list[File]]:
    """Their record before anything is run, and the files that lie beside the chosen notebook."""
    files = submission.files
    notebooks = [file for file in files if _may_be_notebook(file)]
    found = Student(key=submission.key, name=submission.name)
    found.system, found.id = submission.system, submission.id
    found.repeated, found.late = len(notebooks) > 1, any(file.late for file in files)
    online = [file for file in files if submission.system and TYPED_ONLINE.fullmatch(file.name)]
    found.typed_online = "\n\n".join(map(_as_text, online))

    work: dict[File, list[Cell]] = {}
    refused = {}
    for file in notebooks or [file for file in files if file not in online]:
        try:
            notebook = _read(file)
            if not _is_handout(name, file, notebook):
                found.cells = cells.laid_out(notebook, handout, solution)  # to be marked by hand
                raise Ungradable(f"{file.name} {PASTED}")
            work[file] = cells.laid_out(notebook, handout, solution)
        except Ungradable as reason:
            refused[file] = str(reason)
    try:
        if not work:
            nothing = (
                "It is online text, and no notebook."
                if online
                else "The folder holds no .ipynb file."
            )
            raise Ungradable(" ".join(refused.values()) or nothing)
        chosen = _latest(work) if submission.system else _only(name, work)
    except Ungradable as reason:
        found.problem, found.file = str(reason), listing(files) or submission.name
        found.content = digest(sorted({digest(file.content()) for file in files}))
        return found, []

    beside = [f for f in files if f.parts[:-1] == chosen.parts[:-1] and f not in notebooks + online]
    found.file, found.cells, found.late = str(chosen), work[chosen], chosen.late
    found.content = digest([digest(file.content()) for file in [chosen, *beside]])
    if others := [file for file in notebooks if file != chosen]:
        passed_over = listing(f"{file.name}{' (late)' * file.late}" for file in others)
        found.notes.append(f"Repeated: graded {chosen.name}, and not {passed_over}.")
        found.notes += refused.values()
    elif not submission.system and PurePath(chosen.name).stem not in (name, submission.name):
        found.notes.append(f"Renamed: graded {chosen.name}.")
    if extras := [file.name for file in files if file not in notebooks and file not in online]:
        found.notes.append(f"Also handed in: {listing(extras, most=5)}.")
    parts = Counter(c.task for c in found.cells if c.role == "answer" and not c.untouched)
    if several := [task for task, count in parts.items() if count > 1]:
        found.notes.append(f"Answered in several cells, which ran in order: {listing(several)}.")
    if online:
        found.notes.append("Also typed a text online.")
    return found, beside


def _may_be_notebook(file: File) -> bool:
    """A notebook is known by its cells, so its file may have any name."""
    if ".ipynb" in file.name.lower():
        return True
    content = file.content().removeprefix(b"\xef\xbb\xbf").lstrip()
    return content.startswith(b"{") and b'"nbformat"' in content


def _read(file: File) -> Notebook:
    try:
        with warnings.catch_warnings(action="ignore"):  # of cell ids, which are not used
            parsed = json.loads(file.content().decode("utf-8-sig"))
            text = whole_characters(json.dumps(parsed, ensure_ascii=False))
            notebook = nbformat.reads(text, as_version=4)
        for cell in notebook.cells:
            cells.as_handed_in(cell), cells.grade_id(cell)
    except Exception as error:  # nbformat raises many kinds for what is not a notebook
        raise Ungradable(f"{file.name} is not a notebook that can be read.") from error
    return notebook


def _is_handout(name: str, file: File, notebook: Notebook) -> bool:
    ids = map(cells.grade_id, notebook.cells)
    owners = {own.partition("-answer-")[0] for own in ids if "-answer-" in own}
    if owners and name not in owners:
        raise Ungradable(f"{file.name} is the assignment {listing(sorted(owners))}.")
    return bool(owners)


def _latest(work: dict[File, list[Cell]]) -> File:
    """Canvas tells the order of uploads. Moodle does not, so the fullest notebook goes first."""

    def rank(file: File) -> tuple[object, ...]:
        worked = [cell for cell in work[file] if cell.role in ("answer", "written")]
        answers = {(cell.role, cell.task) for cell in worked if not cell.untouched}
        copy = COPY_NUMBER.search(PurePath(file.name).stem)
        return bool(answers), file.upload, len(answers), int(copy[1]) if copy else 0, file.date

    return max(work, key=rank)


def _only(name: str, work: dict[File, list[Cell]]) -> File:
    named = [file for file in work if PurePath(file.name).stem == name] or list(work)
    if len({file.content() for file in named}) > 1:
        files = listing("/".join(file.parts[1:] or file.parts) for file in named)
        raise Ungradable(f"Several notebooks could be meant: {files}.")
    return named[0]


def _as_text(page: File) -> str:
    text = page.content().decode("utf-8", "replace")
    text = nh3.clean(re.sub(r"</p>|<br ?/?>", "\n", text), tags=set())
    return re.sub(r"\s*\n\s*", "\n", html.unescape(text)).strip()
