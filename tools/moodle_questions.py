"""Write the quizzes as Moodle XML, with a category of the question bank for each chapter.

The elements are those that Moodle's importer reads, in its question/format/xml/format.php.
"""

import re
from collections.abc import Sequence
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from fairlm_core.errors import InputError, unknown
from fairlm_core.saving import check_writable, write_whole
from tools.quizzes import INVENTED, MARKDOWN, Asked, quiz_names, read_quiz

CATEGORY = "$course$/top/Fairness in Language Models"
CONTENTS = Path(__file__).resolve().parents[1] / "_toc.yml"


def export(chapters: Sequence[str], out: Path) -> int:
    """Write these chapters' questions, or all if none is named, and return their number."""
    if stray := set(chapters) - set(quiz_names()):
        raise unknown("quiz", min(stray), quiz_names())
    if out.suffix.lower() != ".xml":
        raise InputError(f"Cannot write {out}: the format is Moodle XML, so end the name in .xml.")
    check_writable(out)
    if out.exists():
        raise InputError(f"{out} already exists. Delete it, or choose another --out.")
    chosen = [name for name in _in_reading_order() if not chapters or name in chapters]
    write_whole(out, moodle_xml({name: read_quiz(name) for name in chosen}))
    return sum(len(read_quiz(name)) for name in chosen)


def moodle_xml(quizzes: dict[str, list[Asked]]) -> bytes:
    root = Element("quiz")
    for chapter, questions in quizzes.items():
        category = SubElement(root, "question", type="category")
        _text(category, "category", f"{CATEGORY}/{_words(chapter).capitalize()}")
        _html(category, "info", INVENTED)
        for number, question in enumerate(questions, 1):
            name = f"{_words(chapter).capitalize()} {number}: {_words(question.name)}"
            root.append(_multiple_choice(question, name))
    indent(root)
    content: bytes = tostring(root, encoding="UTF-8", xml_declaration=True)
    return content


def _multiple_choice(question: Asked, name: str) -> Element:
    element = Element("question", type="multichoice")
    _text(element, "name", name)
    _html(element, "questiontext", question.stem)
    settings = {"defaultgrade": "1", "single": "true", "shuffleanswers": "true"}
    for tag, value in settings.items():
        SubElement(element, tag).text = value
    for choice in question.choices:
        answer = _html(element, "answer", choice.text)
        answer.set("fraction", "100" if choice.right else "0")
        _html(answer, "feedback", choice.feedback)
    return element


def _text(parent: Element, tag: str, text: str) -> Element:
    element = SubElement(parent, tag)
    SubElement(element, "text").text = text
    return element


def _html(parent: Element, tag: str, markdown: str) -> Element:
    element = _text(parent, tag, MARKDOWN.render(markdown).strip())
    element.set("format", "html")
    return element


def _words(name: str) -> str:
    return name.replace("_", " ")


def _in_reading_order() -> list[str]:
    pages = re.findall(r"file: \S*?(\w+)$", CONTENTS.read_text(encoding="utf-8"), re.MULTILINE)
    return sorted(quiz_names(), key=[*pages, *quiz_names()].index)
