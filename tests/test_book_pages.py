"""The rendered book, in a browser."""

from functools import partial
from pathlib import Path

import pytest
import yaml
from browser import chromium, watched_page
from playwright.sync_api import expect

from fairlm_core import catalog
from fairlm_core.public import PUBLIC

ROOT = Path(__file__).parents[1]
CONTENTS = yaml.safe_load((ROOT / "_toc.yml").read_text())
ENTRIES = [entry for part in CONTENTS["parts"] for entry in part["chapters"]]
PAGES = [own["file"] for entry in ENTRIES for own in (entry, *entry.get("sections", ()))]
SOURCES = {page: ROOT / f"notebooks/src/{Path(page).name}.py" for page in PAGES}
# The catalog's chapters must have an explorer, and the others are tested if they do.
CHAPTERS = [
    page
    for page, source in SOURCES.items()
    if source.stem in catalog.CHAPTERS
    or (source.exists() and "explore(" in source.read_text("utf-8"))
]

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def browser():
    if not (ROOT / "_build/html/index.html").exists():
        pytest.skip("needs `make book`")
    with chromium() as running:
        yield running


def note_if_missing(problems, request):
    # From a file:// page Chromium also refuses the theme's font preloads, then loads them normally.
    if "FILE_NOT_FOUND" in request.failure:
        problems.append(f"missing {request.url}")


@pytest.fixture
def visit(browser):
    opened = []

    def open_page(name, width=1400):
        page, problems = watched_page(browser, width)
        page.on("requestfailed", partial(note_if_missing, problems))
        opened.append((page, problems))
        page.goto((ROOT / f"_build/html/{name}.html").as_uri())
        page.evaluate("async () => { await window.MathJax?.startup?.promise }")
        return page

    yield open_page
    for page, problems in opened:
        page.close()
        assert problems == []


@pytest.mark.parametrize("name", CHAPTERS)
def test_a_chapter_shows_its_maths_and_figures_and_its_explorers_move(visit, name):
    page = visit(name)
    formulas = page.locator("article .math")
    assert formulas.count() > 0
    expect(formulas.locator("mjx-container")).to_have_count(formulas.count())
    expect(page.locator("mjx-merror")).to_have_count(0)
    images = page.locator("article img")
    assert images.evaluate_all("all => all.every(i => i.alt.length > 20 && i.naturalWidth > 0)")
    assert page.locator(".fairlm-ask").count() or Path(name).name not in catalog.CHAPTERS

    explorers = page.locator(".fairlm-explorer").all()
    assert explorers
    for explorer in explorers:
        frame = explorer.locator("img:visible")
        for slider in explorer.locator("input").all():
            picture, label = frame.get_attribute("src"), explorer.inner_text()
            slider.press("End")
            expect(frame).to_have_count(1)
            assert frame.get_attribute("src") != picture
            assert explorer.inner_text() != label
            slider.press("Home")
            assert frame.get_attribute("src") == picture


@pytest.mark.parametrize("name", [CONTENTS["root"], *PAGES])
def test_a_page_fits_a_phone_and_its_menu_opens(visit, name):
    page = visit(name, width=390)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    page.locator(".primary-toggle:visible").first.click()
    expect(page.locator(".bd-sidebar-primary .bd-sidenav a").first).to_be_in_viewport()


def test_the_front_page_shows_a_prediction_at_once_and_a_leaf_for_every_chapter(visit):
    page = visit(CONTENTS["root"])
    expect(page.get_by_alt_text("BERT gives she")).to_be_in_viewport(ratio=1)
    leaves = page.locator(".taxonomy a").evaluate_all("all => all.map(a => a.href)")
    assert [Path(leaf).stem for leaf in leaves] == list(catalog.CHAPTERS)


def test_the_table_of_metrics_has_every_formula(visit):
    page = visit("book/reference/metrics")
    expect(page.locator(".metric-table mjx-container")).to_have_count(len(catalog.METRICS))
    expect(page.locator("mjx-merror")).to_have_count(0)


# Gives every combination of answers, and notes the metrics and the commands that are then shown.
EVERY_ANSWER = """() => {
    const form = document.querySelector(".chooser"), found = [];
    const answer = ([menu, ...rest]) => {
        if (!menu) {
            form.dispatchEvent(new Event("change"));
            const shown = [...document.querySelectorAll(".choice:not([hidden])")];
            const commands = (choice) => choice.querySelectorAll("[data-route]:not([hidden])");
            const status = document.querySelector(".chooser-count").textContent;
            found.push([status, shown.map((choice) => [choice.id, commands(choice).length])]);
            return;
        }
        for (const option of [...menu.options].slice(1)) {
            menu.value = option.value;
            answer(rest);
        }
    };
    answer([...form.elements]);
    return found;
}"""


def test_the_chooser_reaches_every_metric_in_a_short_list_with_a_command(visit):
    found = visit("book/choosing").evaluate(EVERY_ANSWER)
    fitting = [shown for status, shown in found if status.endswith((" fit.", "metric fits."))]
    reached = {name.removeprefix("choice-") for shown in fitting for name, _ in shown}
    assert reached == set(catalog.METRICS)
    assert max(map(len, fitting)) <= 9
    assert all(commands for _, shown in found for _, commands in shown)
    assert all(shown or "No metric" in status for status, shown in found)


def test_the_chooser_offers_a_hosted_model_only_what_text_allows(visit):
    page = visit("book/choosing")
    answers = {"kind of model": "decoder-only", "get at": "text", "task": "decide"}
    for question, answer in answers.items():
        page.get_by_label(question).select_option(answer)
    shown = page.locator(".choice:visible").evaluate_all("all => all.map(choice => choice.id)")
    assert shown == ["choice-tpr_gap", "choice-cr"]
    expect(page.locator("#choice-tpr_gap [data-route]:visible")).to_contain_text("outputs.csv")
    expect(page.locator("#choice-cr")).to_contain_text("--base-url", use_inner_text=True)
    expect(page.locator("#choice-cr")).not_to_contain_text("YOUR_MODEL", use_inner_text=True)


def test_the_chooser_offers_a_decoders_weights_what_an_audit_would_run(visit):
    page = visit("book/choosing")
    page.get_by_label("kind of model").select_option("decoder-only")
    offered = page.locator(".choice:has([data-route=weights]:visible)")
    shown = {
        name.removeprefix("choice-") for name in offered.evaluate_all("all => all.map(c => c.id)")
    }
    assert {"weat", "nie", "cr", "nn"} <= shown and not {"cps", "sd", "sva"} & shown


def test_every_public_name_has_a_heading_and_every_formula_its_maths_and_source(visit):
    pages = [visit(f"book/reference/{name}") for name in ("formulas", "python")]
    headings = {
        text for page in pages for text in page.locator("article h3 code").all_inner_texts()
    }
    assert headings == {
        n for module in PUBLIC for n in module.__all__ if callable(getattr(module, n))
    }
    expect(pages[0].locator("mjx-merror")).to_have_count(0)
    for metric in catalog.METRICS:
        entry = pages[0].locator(f'dl:has(> dt[id="fairlm_core.metrics.{metric}"])')
        assert entry.locator("mjx-container").count() and entry.locator(".viewcode-link").count()
    entry.locator(".viewcode-link").click()
    expect(pages[0].locator("article")).to_contain_text(f"def {metric}(")
