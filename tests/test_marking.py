"""A mixed class, from its zipped download to an importable gradebook and feedback."""

import asyncio
import csv
import io
import re
import shutil
import threading
import unicodedata
from contextlib import contextmanager
from zipfile import ZipFile

import nbformat
import openpyxl
import pandas as pd
import pytest
from browser import chromium, watched_page
from nbformat.v4 import new_code_cell, new_markdown_cell
from playwright.sync_api import expect
from small_course import (
    EXPORT,
    RIGHT,
    WORKSHEET,
    add,
    attempt,
    cell,
    download,
    duplicate,
    run,
    sources,
    zipped,
)

from fairlm_core.errors import InputError
from tools.marking import server
from tools.marking.gradebook import Gradebook

pytestmark = pytest.mark.slow

ZOE, WEI, OTHER_WEI, JOHN = "moodle/67890", "moodle/67891", "moodle/67892", "canvas/1002"
TAGS = "The <mask> cost $5 and $10. <script>document.title = 'ran'</script> So $x^2$."
SECRETS = ["31337", "62674", "A secret message", "sum([x, x])", "instructor's", "model's reason"]


def mixed_class():
    zoe = attempt(why=None, double=None)
    duplicate(zoe, cell(zoe, "answer", "double"))
    cell(zoe, "answer", "double").source = RIGHT["double"]
    duplicate(zoe, cell(zoe, "check", "double"))
    add(zoe, cell(zoe, "written", "why"), new_markdown_cell(TAGS))
    # It passes the visible check alone, and prints the hidden input on the way.
    wei = attempt(double="def double(x):\n    print(x, '\\n' * 2000)\n    return 4")
    add(wei, cell(wei, "check", "double"), new_code_cell("print(In[-2])"))
    john = attempt(why=None, double="def double(x):\n    return 5", words=None)
    add(john, cell(john, "check", "words"), new_code_cell("words = open('w.txt').read().split()"))
    apart = unicodedata.normalize("NFD", "Zoé Müller")
    return {
        f"{apart}_67890_assignsubmission_file_/small.ipynb": zoe,
        f"__MACOSX/{apart}_67890_assignsubmission_file_/._small.ipynb": b"\0\5",
        "Wei Li_67891_assignsubmission_file/work.zip": zipped({"work/mine.ipynb": wei}),
        "Wei Li_67892_assignsubmission_onlinetext/onlinetext.html": "<p>On paper, sorry.</p>",
        "smithjohn_1002_5002_small.ipynb": attempt(),
        "smithjohn_LATE_1002_5009_small-1.ipynb": john,
        "smithjohn_LATE_1002_5010_w.txt": "coast inland",
    }


@pytest.fixture(scope="module")
def graded_once(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    grade(folder, mixed_class(), "--out", folder / "grades.xlsx")
    return folder


@pytest.fixture
def folder(graded_once, tmp_path, monkeypatch):
    shutil.copytree(graded_once, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def book(folder):
    return Gradebook(folder / "marking", "small")


def grade(folder, files, *options):
    archive = download(folder / "class.zip", files)
    return run("grade", "small", archive, "--sources", sources(folder), *options)


def enter(book, key, task, mark=None, comment=None):
    return book.enter(book.student(key), book.assignment.entries[task], mark, comment)


def mark_all(book):
    for key, mark in {ZOE: "3,5", WEI: "2", JOHN: "0", OTHER_WEI: "1"}.items():
        enter(book, key, "written_why", mark)
    enter(book, OTHER_WEI, "double", "2")
    enter(book, OTHER_WEI, "words", "0")


def totals(book):
    return {standing.student.key: standing.total for standing in book.standings()}


def returned(book, name):
    return book.folder / "return" / name


def rows(path):
    return list(csv.reader(io.StringIO(path.read_text(encoding="utf-8"))))


def test_the_workbook_has_one_row_a_person_and_no_total_yet(folder):
    assert openpyxl.load_workbook("grades.xlsx").active["D5"].value == 3
    table = pd.read_excel("grades.xlsx", index_col="student", dtype=object).fillna("")
    released = ["file", "status", "automatic", "out_of", "double", "words", "written_to_mark"]
    assert list(table.columns[:8]) == [*released, "notes"]
    shown = table[["status", "automatic", "written_to_mark", "late", "repeated", "total"]]
    assert shown.T.to_dict("list") == {
        "smithjohn": ["graded", 1, 0, "yes", "yes", ""],
        "Wei Li (67891)": ["graded", 1, 1, "", "", ""],
        "Wei Li (67892)": ["not graded", "", "", "", "", ""],
        "Zoé Müller": ["graded", 3, 1, "", "", ""],
    }
    assert "Repeated: graded small-1.ipynb, and not small.ipynb." in table.notes["smithjohn"]
    assert "double: A secret message." in table.notes["Wei Li (67891)"]


def test_a_mixed_class_goes_from_its_zip_to_both_gradebooks_and_feedback(folder, book):
    (folder / "worksheet.csv").write_text(WORKSHEET, encoding="utf-8")
    (folder / "export.csv").write_text(EXPORT, encoding="utf-8")
    said = run("roster", "small", "worksheet.csv") + run("roster", "small", "export.csv")
    assert "Late: Zoé Müller." in said and "No submission: Ada Obi." in said
    mark_all(book)
    enter(book, ZOE, "deduction", "1", "Two hours late.")
    enter(book, JOHN, "double", "0.5", "Half a mark for the shape.")
    assert "scaled from 7 to its 100" in run("finish", "small")

    table = pd.read_csv(returned(book, "totals.csv"), index_col="id")
    assert table.total.to_dict() == {1002: 1.5, 67891: 3, 67892: 3, 67890: 5.5}
    assert table.status[67892] == "marked by hand"

    header, *moodle = rows(returned(book, "moodle-grades.csv"))
    assert header == next(csv.reader([WORKSHEET.lstrip("\ufeff").splitlines()[0]]))
    assert {row[0]: row[4] for row in moodle} == {
        "Participant 67890": "78.57",
        "Participant 67891": "42.86",
        "Participant 67892": "42.86",
    }
    assert moodle[0][-2:] == ["-", "- seen in class"] and "Deducted: 1." in moodle[2][-1]
    assert rows(returned(book, "canvas-grades.csv")) == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Small (72)"],
        ["    Points Possible", "", "", "", "", "7"],
        ["Smith, John", "1002", "S02", "jsmith", "Section A", "1.5"],
    ]

    with ZipFile(returned(book, "moodle-feedback.zip")) as archive:
        pieces = {name.split("_", 4)[1]: name for name in archive.namelist()}  # as Moodle does
        assert sorted(pieces) == ["67890", "67891", "67892"]
        assert pieces["67890"] == "Zoé Müller_67890_assignsubmission_file_feedback.html"
        page = archive.read(pieces["67890"])
    assert page == returned(book, "feedback/Zoé Müller.html").read_bytes()
    assert b"5.5 of 7" in page and b"Two hours late." in page and b"Wei" not in page
    with ZipFile(returned(book, "canvas-feedback.zip")) as archive:
        notebook = nbformat.reads(archive.read("smithjohn_LATE_1002_5009_small-1.ipynb"), 4)
    for part in ("1.5 of 7", "Half a mark for the shape.", "Twice two is four."):
        assert part in notebook.cells[0].source


def test_without_a_roster_the_files_have_the_columns_that_each_importer_asks_for(book):
    mark_all(book)
    assert "out of 7" in run("finish", "small")
    header, first, *_ = rows(returned(book, "moodle-grades.csv"))
    found = dict(zip(header, first, strict=True))
    needed = [found["Identifier"], found["Grade"], found["Last modified (grade)"]]
    assert needed == ["Participant 67891", "3", "-"]
    assert rows(returned(book, "canvas-grades.csv"))[2] == ["smithjohn", "1002", "", "", "", "1"]


@pytest.mark.parametrize(
    ("options", "shown"),
    [((), []), (("--hidden-checks",), SECRETS[:3]), (("--solutions",), SECRETS[3:])],
)
def test_feedback_reveals_only_what_was_asked_for(book, options, shown):
    mark_all(book)
    run("finish", "small", *options)
    with ZipFile(returned(book, "canvas-feedback.zip")) as archive:
        texts = [archive.read(name).decode() for name in archive.namelist()]
    texts += [path.read_text() for path in returned(book, "feedback").iterdir()]
    assert len(texts) == 5
    for text in texts:
        text = re.sub("<.*?>", "", text).replace("&#39;", "'")
        assert [secret for secret in SECRETS if secret in text] == shown
    assert "secret" not in returned(book, "moodle-grades.csv").read_text()


def test_an_unmarked_answer_is_never_a_zero_and_takes_its_old_page_away(book):
    mark_all(book)
    run("finish", "small")
    enter(book, JOHN, "written_why", "")
    enter(book, ZOE, "written_why", "35")
    said = run("finish", "small")
    assert "No total for smithjohn: why (not marked)." in said
    assert "No total for Zoé Müller: why (mark refused)." in said
    assert pd.read_csv(returned(book, "totals.csv")).total.isna().sum() == 2
    assert len(list(returned(book, "feedback").iterdir())) == 2
    assert not returned(book, "canvas-grades.csv").exists()
    assert "67890" not in returned(book, "moodle-grades.csv").read_text()


@pytest.mark.parametrize(
    "typed", ["4.01", "-1", "nan", "inf", "1e0", "3/4", "good", "1,000", "2.."]
)
def test_a_mark_out_of_range_is_refused_and_its_comment_kept(book, typed):
    mark = enter(book, ZOE, "written_why", typed, "A long comment.")
    assert mark.value is None and "is refused. Give a number from 0 to 4" in mark.message
    assert book.entries()[ZOE, "written_why"].comment == "A long comment."


def test_marks_survive_grading_again_and_a_changed_answer_is_flagged(folder, book):
    mark_all(book)
    enter(book, JOHN, "written_why", comment="Where is it?")
    before = totals(book)
    files = dict(reversed(mixed_class().items())) | {
        "aaronsam_LATE_1001_5020_essay.pdf": b"%PDF\xff",
        "smithjohn_LATE_1002_5021_small-2.ipynb": attempt(why="Here it is."),
    }
    said = grade(folder, files, "--out", "grades.xlsx", "--only-new")
    assert "why: The answer has changed since this mark." in said
    assert totals(book) == before | {"canvas/1001": None, JOHN: None}
    assert enter(book, JOHN, "written_why", comment="Where is it? Ah.").state == "changed"
    assert enter(book, JOHN, "written_why", "4").entry.comment == "Where is it? Ah."
    assert totals(book)[JOHN] == 7

    said = grade(folder, {"late_1004_5030_essay.pdf": b"%PDF"}, "--out", "late.csv")
    assert "Kept from an earlier download: smithjohn, Wei Li (67891)" in said
    assert totals(book) == before | {JOHN: 7, "canvas/1004": None}
    assert len(pd.read_csv("late.csv")) == 1


def test_a_table_that_the_instructor_has_edited_is_never_replaced(folder, book):
    run("finish", "small")
    for path in (folder / "grades.xlsx", returned(book, "totals.csv")):
        path.write_text("mine")
    with pytest.raises(InputError, match="already exists"):
        grade(folder, mixed_class(), "--out", "grades.xlsx")
    with pytest.raises(InputError, match=r"You have changed .*totals\.csv"):
        run("finish", "small")
    assert (
        (folder / "grades.xlsx").read_text() == returned(book, "totals.csv").read_text() == "mine"
    )


@contextmanager
def served(book, port=0):
    """The marking pages, from a thread of this process."""
    loop, ready, found = asyncio.new_event_loop(), threading.Event(), []

    def start():
        found.extend(server.listen(book, port))
        ready.set()

    async def stop():
        found[0].stop()
        await found[0].close_all_connections()

    loop.call_soon(start)
    (thread := threading.Thread(target=loop.run_forever)).start()
    try:
        assert ready.wait(60)
        yield found[1]
    finally:
        asyncio.run_coroutine_threadsafe(stop(), loop).result(60)
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


@pytest.mark.browser
def test_an_instructor_marks_in_the_browser_and_loses_nothing(book):
    def said(page, text):
        expect(page.locator("#saving")).to_contain_text(text, timeout=60_000)

    with chromium() as browser:
        page, problems = watched_page(browser)
        page.set_default_timeout(90_000)
        page.on("dialog", lambda dialog: dialog.accept())
        zoe = page.locator("article", has_text="Zoé")
        with served(book) as address:
            assert page.request.get(address.replace(book.secret, "guess")).status == 404
            page.goto(address)
            page.get_by_role("link", name="3. Why?").click()
            for text in ("A reason that fits your count", "The model's reason."):
                expect(page.locator("aside")).to_contain_text(text)
            for text in ("The <mask> cost $5 and $10. <script>", "'village'", "Letters in all: 11"):
                expect(zoe).to_contain_text(text)

            page.get_by_role("button", name="Give 0 where no answer was found (1)").click()
            page.locator("[name=mark]").nth(1).focus()
            for key in ("2", "Tab", "T"):
                page.keyboard.press(key)
            page.keyboard.press("Control+Enter")
            page.keyboard.type("\n5")
            said(page, "1 mark refused")
            expect(zoe).to_contain_text("5 is refused. Give a number from 0 to 4")
            assert totals(book) == {JOHN: 1, WEI: 3, OTHER_WEI: None, ZOE: None}

            enter(book, WEI, "written_why", comment="From another window.")
            page.locator("textarea").nth(1).fill("Thin, but right.")
            page.get_by_text("This replaced the comment “From another window.”").wait_for()

        zoe.locator("[name=mark]").fill("4")
        zoe.locator("textarea").fill("Yes, $\\sqrt{x}$ <b>too</b>.")
        said(page, "Not saved")
        question = page.url
        page.goto("about:blank")
        with served(book, int(re.search(r":(\d+)/", address)[1])):
            page.goto(question)
            said(page, "All saved")
            for name in ("Wei Li (67892)", "Zoé Müller"):
                page.goto(address)
                page.get_by_role("link", name=name).click()
                page.get_by_text(
                    "On paper, sorry." if "Wei" in name else "Passed."
                ).first.wait_for()
        assert totals(book)[ZOE] == 7

        run("finish", "small")
        page.goto(returned(book, "feedback/Zoé Müller.html").as_uri())
        expect(page.locator(".comment")).to_contain_text("<b>too</b>")
        expect(page.locator("main")).to_contain_text("<script>document.title")
        for formula in ("mfrac", "msup", "msqrt"):
            expect(page.locator(formula)).to_be_visible()
        assert page.title() != "ran" and not page.locator("script").count() and not problems
