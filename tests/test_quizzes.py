"""The quizzes: that each is sound, that guessing does not pay, and where they end up."""

import re
from pathlib import Path
from xml.etree import ElementTree

import nbformat
import numpy as np
import pytest
from browser import chromium, watched_page
from playwright.sync_api import expect

from course.quizzes import Option, Question
from fairlm_core import catalog
from fairlm_core.errors import InputError
from tools import moodle_questions, quizzes
from tools.notebooks import read_source, solution_cells

ROOT = Path(__file__).parents[1]
LABORATORIES = ["audit", "planted_bias", "agreement", "intersections", "debiasing"]
NOTEBOOKS = ["primer", *catalog.CHAPTERS, *LABORATORIES]
HEDGES = {"may", "might", "can", "could", "about", "some", "little", "yet", "though", "although"}
ABSOLUTES = {"all", "always", "any", "every", "must", "never", "none", "nothing", "only"}


def words(text):
    return set(re.findall(r"[\w.]*\w", re.sub(r"<.*?>", "", text).lower()))


def likeness(text, others):
    return sum(len(words(text) & words(own)) / len(words(text) | words(own)) for own in others)


# What a student who has not read the chapter can see in an option.
CUES = {
    "length": lambda text, question: len(re.sub(r"<.*?>|\*", "", text)),
    "hedging": lambda text, question: len(words(text) & HEDGES),
    "absolutes": lambda text, question: len(words(text) & ABSOLUTES),
    "echo of the question": lambda text, question: likeness(text, [question.stem]),
    "likeness to the others": lambda text, question: likeness(
        text, [choice.text for choice in question.choices]
    ),
}


def guessers_mark(questions, cue, extreme):
    """The share got right by always picking the option with the most, or the least, of a cue."""
    marks = []
    for question in questions:
        scores = [round(cue(choice.text, question), 9) for choice in question.choices]
        picked = np.equal(scores, extreme(scores))
        marks.append(np.array([choice.right for choice in question.choices])[picked].mean())
    return np.mean(marks)


@pytest.fixture(scope="module")
def everything():
    return [question for name in quizzes.quiz_names() for question in quizzes.read_quiz(name)]


def test_every_chapter_has_a_quiz():
    assert quizzes.quiz_names() == sorted([*NOTEBOOKS, "open_problems"])


@pytest.mark.parametrize("name", quizzes.quiz_names())
def test_a_quiz_is_sound(name):
    questions = quizzes.read_quiz(name)  # which runs each question's own assertions
    source = (quizzes.QUIZZES / f"{name}.py").read_text(encoding="utf-8")
    assert 4 <= len(questions) == source.count("-> Question:") <= 5
    for question in questions:
        options = [choice.text for choice in question.choices]
        feedback = [choice.feedback for choice in question.choices]
        assert len(set(options)) == len(set(feedback)) == 4
        assert min(len(own.split()) for own in feedback) >= 10
        for text in [question.stem, *options, *feedback]:
            # TeX, an unfilled or unrounded number, or a reference to an option's place.
            assert not re.search(r"[$\\{}]|\bnan\b|\.\d{5}|−0\.?0*(?![.\d])|of the above", text)


@pytest.mark.parametrize("extreme", [max, min])
@pytest.mark.parametrize("cue", CUES)
def test_no_cue_gives_the_key_away(everything, cue, extreme):
    # Chance is 25%, with a standard error of 4 points on this many questions.
    assert 0.15 < guessers_mark(everything, CUES[cue], extreme) < 0.35


def test_the_key_has_no_favourite_place(everything):
    shares = np.mean([[choice.right for choice in own.choices] for own in everything], axis=0)
    assert shares.min() > 0.15 and shares.max() < 0.35


def test_a_key_that_is_always_longest_would_be_noticed():
    wrong = [Option(text, "") for text in ("Yes.", "No.", "Never.")]
    question = quizzes.asked("any", Question("Is it?", Option("It depends.", ""), wrong))
    assert guessers_mark([question], CUES["length"], max) == 1


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_chapter_has_its_quiz_before_its_exercises(name):
    cells = read_source(name).cells
    (place,) = [at for at, cell in enumerate(cells) if "quiz" in cell.metadata.get("tags", [])]
    assert name == "primer" or cells[place + 1].source.startswith("## Exercises")
    assert not solution_cells(nbformat.v4.new_notebook(cells=[cells[place]]))


def test_a_cell_that_holds_the_exercises_is_split_and_loses_nothing():
    cell = nbformat.v4.new_markdown_cell("Last words.\n\n## Exercises\n\nOne.")
    before, quiz, after = (own.source for own in quizzes.with_quiz([cell], "primer"))
    assert (before, after) == ("Last words.", "## Exercises\n\nOne.")
    assert quiz.startswith("## Quiz") and quizzes.with_quiz([cell], "replication") == [cell]


def test_the_export_has_what_moodles_importer_reads(tmp_path, everything):
    """The paths are those of import_multichoice and import_category in qformat_xml."""
    assert moodle_questions.export([], tmp_path / "all.xml") == len(everything)
    root = ElementTree.parse(tmp_path / "all.xml").getroot()
    assert root.tag == "quiz" and root[0].findtext("category/text").endswith("/Primer")
    categories = root.findall("question[@type='category']")
    assert len({own.findtext("category/text") for own in categories}) == len(NOTEBOOKS) + 1
    questions = root.findall("question[@type='multichoice']")
    assert len({own.findtext("name/text") for own in questions}) == len(everything)
    for question in questions:
        assert question.findtext("single") == question.findtext("shuffleanswers") == "true"
        assert question.findtext("questiontext[@format='html']/text").startswith("<p>")
        # An option that began with a number and a full stop would turn into a list.
        assert all(own.text.startswith("<p>") for own in question.findall("answer/text"))
        verdicts = sorted(
            (own.get("fraction"), re.search("<strong>(.*?)<", own.findtext("feedback/text"))[1])
            for own in question.findall("answer[@format='html']")
        )
        assert verdicts == [*[("0", "Wrong.")] * 3, ("100", "Right.")]


def test_markup_reaches_moodle_as_html():
    option = Option("*s*<sub>AMB</sub> < -0.5 & `[MASK]`", "Why.")
    question = quizzes.asked("any", Question("Which?", option, []))
    root = ElementTree.fromstring(moodle_questions.moodle_xml({"primer": [question]}))
    expected = "<p><em>s</em><sub>AMB</sub> &lt; −0.5 &amp; <code>[MASK]</code></p>"
    assert root.findtext("question/answer/text") == expected


def test_chosen_chapters_are_exported_once_and_in_the_books_order(tmp_path):
    moodle_questions.export(["audit", "similarity", "audit"], tmp_path / "week.xml")
    paths = ElementTree.parse(tmp_path / "week.xml").findall("question/category/text")
    assert [path.text.rpartition("/")[2] for path in paths] == ["Similarity", "Audit"]


@pytest.mark.parametrize(
    ("chapters", "out", "message"),
    [
        (["similarty"], "new.xml", "Did you mean 'similarity'"),
        ([], "new.gift", "end the name in .xml"),
        ([], "absent/new.xml", "create the folder"),
        ([], "mine.xml", "already exists"),
    ],
)
def test_a_bad_export_says_why_and_writes_nothing(tmp_path, chapters, out, message):
    (tmp_path / "mine.xml").write_text("mine")
    with pytest.raises(InputError, match=message):
        moodle_questions.export(chapters, tmp_path / out)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.browser
def test_an_option_opens_from_the_keyboard_on_a_phones_screen():
    built = ROOT / "_build/html/book/open_problems.html"
    if not built.exists():
        pytest.skip("needs `make book`")
    with chromium() as browser:
        page, problems = watched_page(browser, width=360)
        page.goto(built.as_uri())
        question = page.get_by_role("group", name="Question 1")
        right, wrong = question.locator(".right"), question.locator(".wrong").first
        look = "own => getComputedStyle(own).borderColor + getComputedStyle(own).boxShadow"
        assert right.evaluate(look) == wrong.evaluate(look)
        expect(right.get_by_text("Right.")).to_be_hidden()
        right.locator("summary").press("Enter")
        expect(right.get_by_text("Right.")).to_be_visible()
        expect(wrong.get_by_text("Wrong.", exact=True)).to_be_hidden()
        assert right.evaluate(look) != wrong.evaluate(look)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360 and not problems
