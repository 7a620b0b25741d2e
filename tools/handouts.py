"""Write the students' notebooks, and never over somebody's work."""

import itertools
import shutil
import warnings
from pathlib import Path

import nbformat

from fairlm_core.errors import InputError
from fairlm_core.saving import write_whole
from tools import assignments
from tools.marking.records import digest
from tools.notebooks import Notebook

STAMP = "fairlm_released"  # in a notebook's metadata: a digest of its cells as they were released


def made(name: str, scratch: Path, sources: Path) -> Notebook:
    notebook = nbformat.read(assignments.set_up(name, scratch, sources), as_version=4)
    notebook.metadata[STAMP] = digest(_sources(notebook))
    return notebook


def holds_work(path: Path, current: Notebook) -> bool:
    """Whether anything was typed into the notebook there. Running it is not work."""
    if not path.exists():
        return False
    try:
        with warnings.catch_warnings(action="ignore"):
            found = nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)
        if _sources(found) == _sources(current):
            return False
        if STAMP in found.metadata:
            return bool(found.metadata[STAMP] != digest(_sources(found)))
        return not _never_edited(found)
    except Exception:  # what cannot be read may be all that is left of somebody's work
        return True


def write(notebook: Notebook, path: Path) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {path.parent}: {error.strerror}.") from error
    write_whole(path, f"{nbformat.writes(notebook)}\n".encode())


def set_aside(path: Path) -> Path:
    names = (path.with_stem(f"{path.stem}-worked-{number}") for number in itertools.count(1))
    return Path(shutil.move(path, next(name for name in names if not name.exists())))


def _sources(notebook: Notebook) -> list[str]:
    """JupyterLab adds an empty cell when the last one is run."""
    return [cell.source for cell in notebook.cells if cell.source.strip()]


def _never_edited(notebook: Notebook) -> bool:
    """Release 0.1.0 left no stamp, but it numbered the cells, and nbgrader summed its own."""
    from nbgrader.utils import compute_checksum

    summed = [cell for cell in notebook.cells if "nbgrader" in cell.metadata]
    return (
        bool(summed)
        and all(cell.metadata.nbgrader.checksum == compute_checksum(cell) for cell in summed)
        and [cell.id for cell in notebook.cells]
        == [f"cell-{n + 1}" for n in range(len(notebook.cells))]
        # A prompt has no sum, so any save by JupyterLab, which adds to this, counts as an edit.
        and notebook.metadata.language_info == {"name": "python"}
    )
