"""Turn an assignment's source into nbgrader's notebooks: the instructor's and the students'."""

import subprocess
import sys
from pathlib import Path

import jupytext
import nbformat

from fairlm_core.errors import InputError, unknown
from tools.notebooks import KERNEL, Notebook
from tools.preparation import with_chapters
from tools.set_up_cell import set_up_cell

COURSE = Path(__file__).resolve().parents[1] / "course"
SOURCES, STUDENT = COURSE / "src", COURSE / "student"

INSTRUCTIONS = """\
**How to work.** Run the cells from the top. Replace each `raise NotImplementedError()`, and each
"YOUR ANSWER HERE". Then run the check below it, which prints ✓ if it passes, and otherwise ✗ and
what it found. Marking adds hidden checks on other inputs, so follow the task and not only the
example. A task earns all its marks or none. You may add cells and call `fairlm_core`, and a written
answer may go on in new cells below its own. Before you hand in this file, choose *Kernel → Restart
Kernel and Run All Cells*, read every ✗, and save."""

KEEP_GOING = """\
# A failed check or an error is reported in its own cell, and does not stop Run All.
import os

if "NBGRADER_EXECUTION" not in os.environ:
    from fairlm_core.checking import keep_going

    keep_going()"""

# A check is folded, since its explanations of mistakes give away much of the answer.
CHECK = '# Run this check. Click to read its code.\n{}\nprint("✓ This check passed.")'
FOLDED = {"tags": ["hide-input"], "jupyter": {"source_hidden": True}}

CONFIG = """\
c = get_config()
c.CourseDirectory.course_id = "fairlm"
c.ClearSolutions.code_stub = {"python": "# YOUR CODE HERE\\nraise NotImplementedError()"}
c.OverwriteCells.add_missing_cells = True
"""


def names(sources: Path = SOURCES) -> list[str]:
    found = sorted(path.stem for path in sources.glob("*.py"))
    if not found:
        raise InputError(f"There are no assignments in {sources}.")
    return found


def solution(name: str, sources: Path = SOURCES) -> Notebook:
    """The instructor's notebook. Each cell's one-word marker becomes nbgrader's metadata."""
    if name not in names(sources):
        raise unknown("assignment", name, names(sources))
    cells = jupytext.read(sources / f"{name}.py", fmt="py:percent").cells
    cells.insert(1, nbformat.v4.new_markdown_cell(INSTRUCTIONS))
    for number, cell in enumerate(cells, 1):
        marks, cell.id, cell.metadata = cell.metadata, f"cell-{number}", {}
        role = next((role for role in ("answer", "check", "written") if role in marks), "given")
        if role == "given" and cell.cell_type == "markdown":
            cell.source = with_chapters(cell.source)
            continue
        if role == "check":
            has_magic = cell.source.startswith("%%")  # which must stay on the first line
            cell.source = (CHECK.partition("\n")[2] if has_magic else CHECK).format(cell.source)
            cell.metadata = dict(FOLDED)
        cell.metadata["nbgrader"] = {
            "schema_version": 3,
            "grade_id": f"{name}-{role}-{marks.get(role, number)}",
            "solution": role in ("answer", "written"),
            "grade": role in ("check", "written"),
            "locked": role in ("check", "given"),
            "task": False,
        } | ({"points": marks["points"]} if "points" in marks else {})
    # Added after the numbering, since notebooks already handed out are graded by those numbers.
    keep_going = nbformat.v4.new_code_cell(KEEP_GOING, id="keep-going", metadata=FOLDED)
    cells[2:2] = set_up_cell(chapter=False), keep_going
    metadata = {"kernelspec": KERNEL, "language_info": {"name": "python"}}
    return nbformat.from_dict(nbformat.v4.new_notebook(cells=cells, metadata=metadata))


def marked_cells(notebook: Notebook, role: str) -> dict[str, Notebook]:
    """The cells of one role, by the name of their task."""
    ids = ((cell.metadata.get("nbgrader", {}).get("grade_id", ""), cell) for cell in notebook.cells)
    return {own.partition(f"-{role}-")[2]: cell for own, cell in ids if f"-{role}-" in own}


def nbgrader(*arguments: str) -> list[str]:
    return [sys.executable, "-m", "nbgrader", *arguments]


def set_up(name: str, folder: Path, sources: Path = SOURCES) -> Path:
    """Make `folder` an nbgrader course with this assignment, and return the students' notebook."""
    notebook, source = solution(name, sources), folder / "source" / name
    source.mkdir(parents=True, exist_ok=True)
    nbformat.write(notebook, source / f"{name}.ipynb")
    (folder / "nbgrader_config.py").write_text(CONFIG, encoding="utf-8")
    command = nbgrader("generate_assignment", name, "--force")
    made = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
    if made.returncode:
        raise InputError(f"nbgrader could not prepare {name}:\n{made.stderr.strip()}")
    return folder / "release" / name / f"{name}.ipynb"
