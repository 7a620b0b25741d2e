"""A student's copies of the assignments, which neither git nor a release touches."""

import json
import shutil
from pathlib import Path
from typing import Any

import nbformat

from tools.handouts import STAMP, holds_work

RELEASED, OWN = "course/student", "course/my_work"  # equally deep, so that links work from both


def copy_of(path: str) -> str:
    """The path itself, unless it is a released assignment."""
    folder, _, name = path.rpartition("/")
    return f"{OWN}/{name}" if folder == RELEASED else path


def link_to_copies(notebook: Any) -> None:
    """Turn a chapter's links to its assignment towards the student's copy."""
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = cell.source.replace(f"](../{RELEASED}/", f"](../{OWN}/")


def hand_out(root: Path) -> list[str]:
    """Copy each assignment, unless the copy holds work. Name those begun on another version."""
    (root / OWN).mkdir(exist_ok=True)
    outdated = []
    for released in sorted((root / RELEASED).glob("*.ipynb")):
        copy = root / OWN / released.name
        try:
            current = nbformat.read(released, as_version=4)
        except ValueError:  # damaged, as by a merge, which must not keep the rest from opening
            continue
        if holds_work(copy, current):
            if current.metadata.get(STAMP, "").encode() not in copy.read_bytes():
                outdated.append(released.name)
        elif not copy.exists() or _typed(copy) != _typed(released):
            shutil.copyfile(released, copy)
    return outdated


def _typed(notebook: Path) -> str:
    return "".join("".join(cell["source"]) for cell in json.loads(notebook.read_bytes())["cells"])
