"""Find a formula, figure, table or sentence in an executed chapter, by some of its words.

In those words, `…` stands for anything, such as a computed number.
"""

import copy
import html
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar

from bs4 import BeautifulSoup, Tag
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

Found = TypeVar("Found")

TABLE = r"(?:^\|.*\n?)+"
SENTENCE_END = re.compile(r"(?<!et al)[.?!][*”)]* (?=[A-Z“*(`$])")


class SlideError(Exception):
    """A deck cannot be built as it is written."""


def _maths(tex: str, options: dict[str, Any]) -> str:
    form = r"\[{}\]" if options["display_mode"] else r"\({}\)"
    return form.format(html.escape(tex))


markdown = MarkdownIt().enable("table").use(dollarmath_plugin, renderer=_maths)
# A deck may travel without the book, where a chapter's links would lead nowhere.
for rule in ("link_open", "link_close"):
    markdown.add_render_rule(rule, lambda *_: "")


class Chapter:
    """Each public method is a pointer that a slide may use, and gives Markdown."""

    def __init__(self, notebook: Path) -> None:
        cells = json.loads(notebook.read_text(encoding="utf-8"))["cells"]
        # A quiz states falsehoods on purpose.
        cells = [own for own in cells if "quiz" not in own["metadata"].get("tags", ())]
        self.name = notebook.name
        self.text = "\n\n".join("".join(c["source"]) for c in cells if c["cell_type"] == "markdown")
        self.title = re.findall(r"^# ([^:\n]+)", self.text, re.M)[0]
        self._computed = "\n\n".join(text for _, text in _outputs(cells, "text/markdown"))
        self._printed = _outputs(cells, "text")
        tables = [("", markdown.render(own)) for own in re.findall(TABLE, self.text, re.M)]
        self._pages = [
            (code, BeautifulSoup(page, "html.parser"))
            for code, page in _outputs(cells, "text/html") + tables
        ]

    def formula(self, start: str) -> str:
        """The displayed equation that starts like this."""
        equations: list[str] = re.findall(r"\$\$.+?\$\$", " ".join(self.text.split()))
        return self._one("formula", f"$${start}", [(own, own) for own in equations]) + "\n"

    def figure(self, words: str) -> str:
        """The figure, outside any explorer, with these words in its alt text or its code."""
        image = self._element("figure", words, "img:not([data-key])")
        return f'<div class="picture">{_one_line(image)}</div>\n'

    def explorer(self, words: str, *, to: Sequence[str], start: Sequence[str] = ()) -> str:
        """The explorer with these words in its code. `to` has each slider's value in the answer."""
        found = self._element("explorer", words, ".fairlm-explorer")
        sliders = found.select("label")
        for moment, settings in {"to": to, "start": start}.items():
            if settings and len(settings) != len(sliders):
                raise SlideError(f"`{moment}` needs one value for each of {len(sliders)} sliders.")
            for slider, setting in zip(sliders, settings, strict=False):
                values = [own.text for own in slider.select("data")]
                if setting not in values:
                    raise SlideError(f"The slider has no “{setting}”, only {', '.join(values)}.")
                slider.select("input")[0][f"data-{moment}"] = str(values.index(setting))
                slider["style"] = f"--letters: {max(map(len, values))}"
        return (
            f'<div class="explorer" oninput="{html.escape(str(found["oninput"]))}">'
            f'<div class="sliders" data-prevent-swipe>{_one_line(*sliders)}</div>'
            f'<div class="picture">{_one_line(*found.select("img"))}</div></div>\n'
        )

    def table(self, words: str, *, rows: Sequence[str] = (), without: Sequence[str] = ()) -> str:
        """The table with these words, cut to the `rows` with those, and `without` some columns."""
        table = self._element("table", words, "table")
        body = table.select("tbody tr")
        named = [(row.get_text(" "), row) for row in body]
        kept = [self._one("row", own, named) for own in rows] or body
        for row in body:
            if row not in kept:
                row.extract()
        for heading in without:
            headings = [own.text.strip() for own in table.select("tr")[0].select("th")]
            if heading not in headings:
                raise SlideError(f"The table has no column “{heading}”, only {headings}.")
            for row in table.select("tr"):
                row.select("th, td")[headings.index(heading)].extract()
        for tag in [table, *table.select("tr, th, td")]:
            tag.attrs = {name: value for name, value in tag.attrs.items() if "span" in name}
        return f"{_one_line(table)}\n"

    def printed(self, words: str) -> str:
        """All that a cell printed, if these words are in that or in its code."""
        candidates = [(f"{code} {text}", text) for code, text in self._printed]
        return f"```\n{self._one('printed output', words, candidates).rstrip()}\n```\n"

    def said(self, words: str) -> str:
        """The whole of each computed sentence that these words touch."""
        return self._sentences("computed sentence", words, self._computed)

    def prose(self, words: str) -> str:
        """The same, from the chapter's own text."""
        return self._sentences("sentence of prose", words, self.text)

    def _sentences(self, kind: str, words: str, text: str) -> str:
        paragraphs = [" ".join(own.split()) for own in re.split(r"\n\n|^- ", text, flags=re.M)]
        matches = [match for own in paragraphs for match in _pattern(words).finditer(own)]
        match = self._one(kind, words, [(own[0], own) for own in matches])
        breaks = [0, *(own.end() for own in SENTENCE_END.finditer(match.string)), len(match.string)]
        first = max(own for own in breaks if own <= match.start())
        last = min(own for own in breaks if own >= match.end())
        return match.string[first:last].strip()

    def _element(self, kind: str, words: str, selector: str) -> Tag:
        candidates = [
            (f"{code} {tag.get('alt', '')} {tag.get_text(' ')}", tag)
            for code, page in self._pages
            for tag in page.select(selector)
        ]
        return copy.copy(self._one(kind, words, candidates))

    def _one(self, kind: str, words: str, candidates: Sequence[tuple[str, Found]]) -> Found:
        found = [own for text, own in candidates if _pattern(words).search(" ".join(text.split()))]
        if len(found) != 1:
            raise SlideError(
                f"“{words}” must point at one {kind} of {self.name}, and matches {len(found)}."
            )
        return found[0]


def _outputs(cells: list[dict[str, Any]], form: str) -> list[tuple[str, str]]:
    """Each output of this form, after its cell's code. What was printed has the form "text"."""
    return [
        ("".join(cell["source"]), "".join(forms[form]))
        for cell in cells
        for forms in (output.get("data", output) for output in cell.get("outputs", ()))
        if form in forms
    ]


def _pattern(words: str) -> re.Pattern[str]:
    return re.compile(".*?".join(re.escape(part.strip()) for part in words.split("…")))


def _one_line(*tags: Tag) -> str:
    """Markdown leaves HTML alone only as far as the next blank line."""
    return "".join(map(str, tags)).replace("\n", " ")
