"""Link each assignment and the chapters that prepare for it, by the table in course/assignments.md.

In an assignment's source, `<!-- chapters: embeddings -->` stands for that row's links.
"""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from fairlm_core.errors import unknown
from tools.references import in_words

PAGE = Path(__file__).resolve().parents[1] / "course" / "assignments.md"
ROW = re.compile(
    r"^\| \[(\d+)\. (.+?)\]\(student/(\w+)\.ipynb\) \| (.+?) \| (.+) \|$", re.MULTILINE
)
CHAPTER = re.compile(r"\[(.+?)\]\(\.\./notebooks/(\w+)\.ipynb\)")
MARKER = re.compile(r"<!-- chapters: (\w+) -->")


class Assignment(NamedTuple):
    number: int
    title: str
    case: str
    chapters: dict[str, str]  # from a notebook's name to the words of its link


@cache
def listed() -> dict[str, Assignment]:
    rows = ROW.findall(PAGE.read_text(encoding="utf-8"))
    return {
        name: Assignment(
            int(number), title, case, {own: text for text, own in CHAPTER.findall(links)}
        )
        for number, title, name, case, links in rows
    }


def with_chapters(prose: str) -> str:
    """An assignment's prose, with links that work from course/student."""

    def links(marker: re.Match[str]) -> str:
        if marker[1] not in listed():
            raise unknown("assignment", marker[1], listed())
        chapters = listed()[marker[1]].chapters
        return in_words([f"[{t}](../../notebooks/{c}.ipynb)" for c, t in chapters.items()])

    return MARKER.sub(links, prose)


def with_assignment(prose: str, chapter: str) -> str:
    """A chapter's prose, with a line on its assignment after the exercises."""
    for name, own in listed().items():
        if chapter in own.chapters:
            link = f"[Assignment {own.number}: {own.title}](../course/student/{name}.ipynb)"
            rest = [f"[{t.lower()}]({c}.ipynb)" for c, t in own.chapters.items() if c != chapter]
            also = f" It also draws on {in_words(rest)}." if rest else ""
            line = f"**Put this chapter to work** in {link}. {own.case}{also}"
            prose = re.sub("^(?=## References$)", f"{line}\n\n", prose, flags=re.MULTILINE)
    return prose
