"""The book's table of contents, and the headings of its files."""

import json
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import yaml
from markdown_it import MarkdownIt
from myst_parser.mdit_to_docutils.base import default_slugify

ROOT = Path(__file__).resolve().parents[2]


def table() -> dict[str, Any]:
    return dict(yaml.safe_load((ROOT / "_toc.yml").read_text(encoding="utf-8")))


def source_of(name: str) -> str | None:
    """The file behind a name that has no suffix."""
    return next((name + end for end in (".md", ".ipynb") if (ROOT / (name + end)).is_file()), None)


@cache
def files() -> list[str]:
    """Every page and notebook of the book, in order."""

    def names(entry: dict[str, Any]) -> Iterator[str]:
        yield from (entry[key] for key in ("root", "file") if key in entry)
        for key in ("parts", "chapters", "sections"):
            for own in entry.get(key, ()):
                yield from names(own)

    return [found for name in names(table()) if (found := source_of(name))]


def prose_of(notebook: str) -> str:
    """Nothing if the file is damaged, which JupyterLab explains to whoever opens it."""
    try:
        cells = json.loads((ROOT / notebook).read_bytes())["cells"]
    except ValueError:
        return ""
    return "\n\n".join("".join(c["source"]) for c in cells if c["cell_type"] == "markdown")


def headings(markdown: str) -> dict[str, str]:
    """Each heading's text, under its anchor in the rendered book."""
    found: dict[str, str] = {}
    for opening, inline in pairwise(MarkdownIt().parse(markdown)):
        if opening.type == "heading_open":
            title = "".join(piece.content for piece in inline.children or ())
            found.setdefault(default_slugify(title), title)
    return found
