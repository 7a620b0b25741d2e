"""The page that JupyterLab opens first, made from the book's table of contents."""

import itertools
from collections.abc import Collection

from tools.lab import contents, pages
from tools.lab.contents import ROOT
from tools.lab.own_work import OWN, RELEASED

NAME = "START.md"
OPENING = """\
<!-- Written anew by `python -m tools.lab`, from _toc.yml. -->

# {title}

1. **Open a chapter** below. If the subject is new to you, begin with
   [the primer](notebooks/primer.ipynb). You can read it and move its sliders at once.
2. **To change the code or type your own sentences**, choose *Run → Run All Cells*. A cell needs
   those above it, so it will not run alone. The first run downloads a model and takes a few
   minutes. A cell that shows one grey line is folded: click it to see its code.
3. **When you leave a chapter**, choose *Kernel → Shut Down Kernel*, which frees its memory.

[The assignments](#Your-assignments) follow the chapters. This page is `{name}`, in the top folder.
"""
ASSIGNMENTS = f"""\
## Your assignments

These are your own copies, in `{OWN}`. Updating the book never changes one that you have written
in. To start one afresh, rename it and start JupyterLab again.
"""


def text(outdated: Collection[str] = ()) -> str:
    """`outdated` names the assignments that were begun on another version."""
    table, numbers = contents.table(), itertools.count(1)
    lines = [OPENING.format(title=_link(table["root"]), name=NAME)]
    for part in table["parts"]:
        names = [entry["file"] for entry in part["chapters"]]
        if "course/assignments" in names:
            lines += ["", ASSIGNMENTS, *_assignments(outdated)]
        if "caption" in part:
            lines += ["", f"## {part['caption']}"]
        lines.append("")
        for entry in part["chapters"]:
            mark = f"{next(numbers)}." if part.get("numbered") else "-"
            lines.append(f"{mark} {_link(entry['file'], entry.get('title'))}")
    return "\n".join(lines) + "\n"


def _assignments(outdated: Collection[str]) -> list[str]:
    return sorted(  # by their titles, which begin with their numbers
        f"- [{_title(f'{RELEASED}/{file.name}')}]({OWN}/{file.name})"
        + f". It has changed since you began: see [the new version]({RELEASED}/{file.name})."
        * (file.name in outdated)
        for file in (ROOT / RELEASED).glob("*.ipynb")
    )


def _title(path: str) -> str:
    markdown = pages.filled(path) if path.endswith(".md") else contents.prose_of(path)
    return next(iter(contents.headings(markdown).values()), path)


def _link(name: str, title: str | None = None) -> str:
    if not (path := contents.source_of(name)):
        return f"`{name}` is missing from this copy of the book."
    return f"[{title or _title(path)}]({path})"
