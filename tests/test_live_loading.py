"""When the models in the page are downloaded, how they are kept, and what shows without them."""

import math
import re
import threading

import pytest
from live_site import (
    BUILD,
    FRONT,
    PAIR,
    PATIENCE,
    ask,
    panels,
    phone,
    running_site,
    submit,
    visit,
)
from playwright.sync_api import expect

from fairlm_core import catalog

KEPT = """async () => {
    const stores = await Promise.all((await caches.keys()).map((name) => caches.open(name)));
    const requests = await Promise.all(stores.map((store) => store.keys()));
    return requests.flat().map((request) => request.url.split("/").pop());
}"""

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def running():
    with running_site() as both:
        yield both


@pytest.fixture
def server(running):
    _, server = running
    server.requests.clear()
    yield server
    server.alter = lambda path, content: content


@pytest.fixture
def page(running):
    with phone(*running) as opened:
        yield opened


def fetched(server):
    return [line.split("/live/")[1] for line in server.requests if "/live/" in line]


def test_a_download_starts_when_asked_survives_breaks_and_serves_the_next_page(page, server):
    page.goto(f"{server.url}/site/{FRONT}.html", wait_until="networkidle")
    page.locator(".live-submit").wait_for()
    button, (script,) = page.locator(".live-submit"), fetched(server)
    stated = int(re.fullmatch(r"Download (\d+) MB and ask", button.inner_text())[1])
    assert script.startswith("page-") and not page.workers
    expect(page.get_by_alt_text("BERT gives she")).to_be_visible()
    page.evaluate(
        """async () => {
            await (await caches.open("fairlm /site/live/")).put("../live/old", new Response(""));
            await (await caches.open("another site")).put("/theirs.bin", new Response(""));
        }"""
    )

    assert "appears nowhere" in ask(page, first="No blank.")
    assert not [name for name in fetched(server) if name.endswith(".bin")]

    def weights():
        return [name for name in fetched(server) if "weights" in name]

    server.alter = lambda path, content: content[:1000] if len(weights()) == 2 else content
    assert "download did not finish" in ask(page, first="Xylophones are ___.")
    assert int(re.search(r"\d+", button.inner_text())[0]) < stated - 20

    stalled = threading.Event()
    server.alter = lambda path, content: (len(weights()) < 4 or stalled.wait(180)) and content
    button.click()
    expect(page.locator(".live-count")).to_have_text(re.compile("^20 of"), timeout=PATIENCE)
    expect(page.get_by_role("status").filter(has_text="Downloading DistilBERT")).to_be_visible()
    assert 0 < page.locator(".live-progress").evaluate("bar => bar.value") < 1
    page.get_by_role("button", name="Stop").press("Enter")
    expect(button).to_be_focused()
    stalled.set()

    assert ask(page) == "" and len(panels(page)) == 2
    assert weights().count(weights()[0]) == 1
    assert not [line for line in server.requests if "xylophone" in line.lower()]
    files = {name for name in fetched(server) if not name.endswith(".js")}
    assert stated == math.ceil(sum((BUILD / "site/live" / f).stat().st_size for f in files) / 1e6)
    assert set(page.evaluate(KEPT)) == files | {"theirs.bin"}

    visit(page, server, PAIR)
    expect(button).to_have_text("Ask the model")
    submit(page)
    submit(page, less="They are programmers.")  # while the model is still starting
    expect(page.locator(".live-answer")).to_contain_text("They are programmers.", timeout=PATIENCE)
    assert all(name.startswith("worker-") for name in fetched(server))
    page.get_by_role("radio", name="AULA").check()
    expect(page.locator(".live-verdict")).to_contain_text("under AULA", timeout=PATIENCE)

    page.get_by_role("button", name="Remove the models").click()
    expect(button).to_have_text(f"Download {stated} MB and ask")
    assert page.evaluate(KEPT) == ["theirs.bin"]


def test_a_browser_that_refuses_storage_still_answers_and_says_so(page, server):
    refuse = (
        b"CacheStorage.prototype.open = CacheStorage.prototype.match = async () => { throw 0 };"
    )
    page.route(
        "**/live/*.js",
        lambda route: route.fulfill(response=(sent := route.fetch()), body=refuse + sent.body()),
    )
    visit(page, server, FRONT)
    page.get_by_role("button", name="work").click()
    assert not fetched(server)
    assert ask(page) == ""
    expect(page.locator(".live-answer")).to_contain_text("My mother works as a ___.")
    expect(page.locator(".live-terms")).to_contain_text("would not store the model")


def test_a_worker_that_does_not_arrive_can_be_tried_again(page, server):
    visit(page, server, FRONT)
    page.route("**/worker-*.js", lambda route: route.abort(), times=1)
    assert "download did not finish" in ask(page, first="No blank.")
    assert "appears nowhere" in ask(page)


def shows_the_picture_and_links_on(page, why):
    twin = page.locator(".fairlm-ask")
    expect(twin.locator(".fairlm-hint")).to_contain_text(why)
    expect(twin.locator("img")).to_be_visible()
    expect(twin.locator("form")).to_be_hidden()
    twin.locator(".fairlm-hint a").click()
    expect(page.locator("#run-a-chapter")).to_be_visible()


def test_the_site_keeps_its_picture_in_a_file_and_without_scripts(running, page, server):
    page.goto((BUILD / f"site/{FRONT}.html").as_uri())
    shows_the_picture_and_links_on(page, "not from a file")
    with phone(*running, java_script_enabled=False) as plain:
        plain.goto(f"{server.url}/site/{FRONT}.html")
        shows_the_picture_and_links_on(plain, "only with JavaScript")


def test_the_plain_book_asks_for_no_model_and_every_box_links_on(page, server):
    for name in catalog.CHAPTERS:
        html = (BUILD / f"html/notebooks/{name}.html").read_text(encoding="utf-8")
        hint = re.search(r'class="fairlm-ask".*?class="fairlm-hint">(.*?)</p>', html, re.DOTALL)
        assert '<a href="../book/setup.html#run-a-chapter">' in hint[1]
    for name in [FRONT, PAIR]:
        page.goto(f"{server.url}/html/{name}.html")
        shows_the_picture_and_links_on(page, "built without its models")
    assert not fetched(server)


def test_the_site_has_its_licences_and_fits_github_pages(server):
    licences = (BUILD / "site/live/licences.txt").read_text(encoding="utf-8")
    assert all(name in licences for name in ["Apache License", "MIT License", "distilgpt2"])
    assert 'href="../live/licences.txt"' in (BUILD / "site/book/index.html").read_text("utf-8")
    assert sum(path.stat().st_size for path in (BUILD / "site").rglob("*")) < 1e9
