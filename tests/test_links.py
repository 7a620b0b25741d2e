"""Links that Sphinx does not check: raw HTML, and the pages outside the book."""

import re
from functools import cache
from html import unescape
from pathlib import Path
from urllib.parse import unquote, urlparse

import pytest

ROOT = Path(__file__).parents[1]
BUILT = ROOT / "_build" / "html"


@cache
def text_of(path):
    return path.read_text(encoding="utf-8")


def broken(page, links, anchors):
    for link in map(urlparse, links):
        target = (page.parent / unquote(link.path)).resolve() if link.path else page
        if link.scheme:
            continue
        if not target.exists() or (link.fragment and unquote(link.fragment) not in anchors(target)):
            yield f"{page.name}: {link.geturl()}"


@pytest.mark.browser
def test_every_link_inside_the_built_book_arrives():
    pages = [page for page in BUILT.rglob("*.html") if "_static" not in page.parts]
    if not pages:
        pytest.skip("needs `make book`")
    anchors = cache(lambda page: set(re.findall(r'\bid="([^"]+)"', text_of(page))))
    links = {page: re.findall(r'<a [^>]*href="([^"]+)"', text_of(page)) for page in pages}
    assert not [bad for page in pages for bad in broken(page, map(unescape, links[page]), anchors)]


@pytest.mark.parametrize("name", ["README.md", "CONTRIBUTING.md", "docs/maintaining.md"])
def test_every_link_outside_the_book_arrives(name):
    def anchors(page):
        headings = re.findall(r"^#+ (.+)", text_of(page), re.M)
        return {re.sub(r"[^\w -]", "", own).lower().replace(" ", "-") for own in headings}

    links = re.findall(r"\]\((\S+?)\)", text_of(ROOT / name))
    assert links and not list(broken(ROOT / name, links, anchors))
