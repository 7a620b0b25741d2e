"""The built site, served from loopback under a sub-path as on GitHub Pages, and a reader of it."""

import shutil
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from browser import chromium
from playwright.sync_api import expect

BUILD = Path(__file__).parents[1] / "_build"
FRONT = "book/index"
SEAT = "notebooks/similarity"
CBS = "notebooks/masked_token"
PAIR = "notebooks/pseudo_likelihood"
SLL = "notebooks/stereotypical_association"
DNP = "notebooks/demographic_representation"
PATIENCE = 180_000  # milliseconds, for a model to start on a busy machine


class Handler(SimpleHTTPRequestHandler):
    def parse_request(self):
        understood = super().parse_request()
        self.server.requests.append(f"{self.command} {self.path}")
        return understood

    def copyfile(self, source, outputfile):
        content = self.server.alter(self.path, source.read())
        try:
            outputfile.write(content)
        except ConnectionError:  # the reader has left
            self.close_connection = True

    def log_message(self, *_):
        pass


@contextmanager
def serving():
    """`requests` lists what was asked for, and `alter` may delay or cut short what is sent."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=BUILD)) as server:
        server.requests, server.alter = [], lambda path, content: content
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextmanager
def running_site():
    if not shutil.which("npm"):
        pytest.skip("needs Node.js, with npm")
    if not (BUILD / "site/live").exists():
        pytest.skip("needs `make site-files`")
    with serving() as server, chromium() as browser:
        yield browser, server


@contextmanager
def phone(browser, server, **options):
    """A new reader's page. It may raise no error, and ask for nothing but the site's files."""
    context, problems = browser.new_context(viewport={"width": 390, "height": 844}, **options), []
    context.set_default_timeout(PATIENCE)

    def check(route):
        request = route.request
        if not request.url.startswith((server.url, BUILD.as_uri())):
            problems.append(f"request to {request.url}")
            return route.abort()
        if request.method != "GET" or ("/live/" in request.url and "?" in request.url):
            problems.append(f"{request.method} {request.url}")
        if "mathjax" in request.url:  # seconds of work on a chapter, and other tests check it
            return route.fulfill(body="")
        return route.continue_()

    context.route("**/*", check)
    context.on("weberror", lambda found: problems.append(f"script error: {found.error}"))
    try:
        yield context.new_page()
    finally:
        context.close()
    assert problems == []


def visit(page, server, name):
    page.goto(f"{server.url}/site/{name}.html")
    page.locator(".live-submit").wait_for()
    server.requests.clear()


def submit(page, **texts):
    for name, text in texts.items():
        if name == "metric":
            page.locator(f".live [value={text}]").evaluate("radio => radio.checked = true")
        else:
            page.locator(f".live [name={name}]").fill(text)
    page.locator(".live textarea").first.press("Enter")


def ask(page, **texts):
    """Type, press Enter and wait. Returns the box's complaint, if it has one."""
    submit(page, **texts)
    expect(page.locator(".live-busy")).to_have_count(0, timeout=PATIENCE)
    return page.locator(".live-problem").inner_text()


def panels(page):
    """For each panel of the answer, the label and the value of each bar or token."""
    return page.locator(".live-panel").evaluate_all(
        """all => all.map(panel => [...panel.querySelectorAll("li")].map(item => [
            item.querySelector("bdi, mark").textContent.trim(), +item.querySelector("data").value
        ]))"""
    )


def totals(page):
    """The score, and then each panel's total."""
    return page.locator(".live-total data").evaluate_all("all => all.map(data => +data.value)")
