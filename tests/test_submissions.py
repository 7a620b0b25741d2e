"""Whose files are whose, which is graded, and which cells are a student's answers."""

import unicodedata

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_raw_cell
from small_course import (
    EXPORT,
    RIGHT,
    WORKSHEET,
    add,
    attempt,
    cell,
    download,
    duplicate,
    handout,
    saved,
    solution,
    zipped,
)

from fairlm_core.errors import InputError
from tools import assignments
from tools.marking import cells, choosing, downloads, rendering, rosters
from tools.marking.records import Student

pytestmark = pytest.mark.slow


def people(path, names):
    found = downloads.submissions(download(path, dict.fromkeys(names, b"{}")))
    return {person.key: (person.name, len(person.files)) for person in found}


def chosen(tmp_path, files):
    (person,) = downloads.submissions(download(tmp_path / "class", files))
    return choosing.student(person, "small", handout(), solution())[0]


def answers(notebook, role, task):
    laid_out = cells.laid_out(notebook, handout(), solution())
    return [c.source for c in laid_out if (c.role, c.task) == (role, task) and not c.untouched]


@pytest.mark.parametrize("kind", ["class", "class.zip"])
@pytest.mark.parametrize("wrapper", ["", "NLP-Small-77/", "Downloads/submissions (1)/"])
def test_each_layout_of_moodle_and_canvas_gives_one_row_a_person(tmp_path, kind, wrapper):
    moodle = [
        unicodedata.normalize("NFD", "Zoé Müller_67890_assignsubmission_file_/small.ipynb"),
        "Zoé Müller_67890_assignsubmission_onlinetext_/onlinetext.html",
        "Wei Li_11_assignsubmission_file/data/run_2024_11_final.csv",
        "Wei Li_11_assignsubmission_file/.ipynb_checkpoints/small-checkpoint.ipynb",
        "Wei Li_12_assignsubmission_file_small_1_2_x.ipynb",
        "Participant_13_assignsubmission_file/small.ipynb",
        "emailed.ipynb",
        "Grades-NLP-Small-77.csv",
        ".DS_Store",
    ]
    assert people(tmp_path / kind, [wrapper + name for name in moodle]) == {
        "emailed": ("emailed", 1),
        "moodle/13": ("Participant", 1),
        "moodle/11": ("Wei Li", 1),
        "moodle/12": ("Wei Li", 1),
        "moodle/67890": ("Zoé Müller", 2),
    }
    canvas = [
        "smithjohn_1002_5002_small.ipynb",
        "smithjohn_LATE_1002_5009_small-1.ipynb",
        "smithjohn_1007_5003_hw_1_2_final.ipynb",
        "núñez--inés_late_1003_5004_small.ipynb",
        "lateanna_1004_text.html",
        "LATE_anon_a1B2c_5005_small.ipynb",
    ]
    assert people(tmp_path / f"other {kind}", [wrapper + name for name in canvas]) == {
        "canvas/anon_a1B2c": ("anon_a1B2c", 1),
        "canvas/1004": ("lateanna", 1),
        "canvas/1003": ("núñez--inés", 1),
        "canvas/1002": ("smithjohn", 2),
        "canvas/1007": ("smithjohn", 1),
    }


@pytest.mark.parametrize(
    ("kind", "names", "expected"),
    [
        ("c", ["hw_2024_11_ann.ipynb", "hw_2024_11_bo.ipynb"], ["hw_2024_11_ann", "hw_2024_11_bo"]),
        ("c", ["ann/small.ipynb", "ann/run_2024_11_final.csv"], ["ann"]),
        ("c", ["student-1.ipynb", "student-2.ipynb", "student-2.pdf"], ["student-1", "student-2"]),
        ("c.zip", ["class/ann.ipynb", "class/bo/x.ipynb", "__MACOSX/class/._a"], ["ann", "bo"]),
        ("c.zip", ["ann\\small.ipynb", "../bo/small.ipynb"], ["ann", "bo"]),
    ],
)
def test_plain_names_are_not_mistaken_for_canvass(tmp_path, kind, names, expected):
    assert list(people(tmp_path / kind, names)) == expected


@pytest.mark.parametrize("encoding", ["utf-8", "cp437"])
def test_a_zip_that_does_not_state_its_encoding_keeps_its_accents(tmp_path, encoding):
    name = "Zoé.ipynb".encode(encoding)
    stand_in = "x" * len(name)
    (tmp_path / "c.zip").write_bytes(zipped({stand_in: "{}"}).replace(stand_in.encode(), name))
    assert [person.name for person in downloads.submissions(tmp_path / "c.zip")] == ["Zoé"]


def test_a_download_inside_a_folder_or_another_zip_is_opened_and_half_of_one_is_refused(tmp_path):
    inner = zipped({"ann_1_50_work.zip": zipped({"small.ipynb": "{}"}), "bo_2_51_a.ipynb": "{}"})
    for kind in ("class", "class.zip"):
        found = downloads.submissions(download(tmp_path / kind, {"submissions.zip": inner}))
        assert [(p.key, p.files[0].name) for p in found] == [
            ("canvas/1", "small.ipynb"),
            ("canvas/2", "a.ipynb"),
        ]
    (tmp_path / "half.zip").write_bytes(inner[:100])
    with pytest.raises(InputError, match="download it again"):
        downloads.submissions(tmp_path / "half.zip")


def test_the_rule_for_which_file_is_graded(tmp_path):
    full, half, blank = attempt(), attempt(why=None), handout()
    moodle = "A_1_assignsubmission_file/"
    cases = [
        ({"a_1_999_x.ipynb": full, "a_LATE_1_1000_x-1.ipynb": half}, "x-1.ipynb", True),
        ({"a_1_5_x.ipynb": half, "a_LATE_1_6_y.ipynb": blank}, "x.ipynb", False),
        ({"a_1_5_x.ipynb": half, "a_LATE_1_6_y.ipynb": saved(full)[:99]}, "x.ipynb", False),
        ({f"{moodle}draft.ipynb": half, f"{moodle}b.ipynb.txt": full}, "b.ipynb.txt", False),
        ({f"{moodle}x (2).ipynb": full, f"{moodle}x.ipynb": attempt("No.")}, "x (2).ipynb", False),
        ({"a/small.ipynb": half, "a/other.ipynb": full}, "small.ipynb", False),
    ]
    for number, (files, name, late) in enumerate(cases):
        student = chosen(tmp_path / str(number), files)
        assert student.file.endswith(name) and (student.late, student.repeated) == (late, True)
        assert f"Repeated: graded {name}, and not" in student.notes[0]


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"essay.pdf": b"%PDF-1.4\xff"}, "essay.pdf is not a notebook"),
        ({"list.ipynb": "[1]"}, "not a notebook"),
        ({"work.zip": b"PK\3\4"}, "work.zip is not a notebook"),
        ({"a/.DS_Store": ""}, "no .ipynb file"),
        ({"a_1_text.html": "<p>Sorry</p>"}, "online text"),
        ({"new.ipynb": nbformat.v4.new_notebook()}, "none of the assignment's answer cells"),
        ({"a.ipynb": (assignments.STUDENT / "embeddings.ipynb").read_bytes()}, "is the assignment"),
    ],
)
def test_what_cannot_be_graded_gets_a_reason(tmp_path, files, reason):
    assert reason in chosen(tmp_path, files).problem


def test_a_plain_folder_with_two_notebooks_is_left_to_a_person(tmp_path):
    student = chosen(tmp_path, {"twice/a.ipynb": attempt(), "twice/b.ipynb": attempt("No.")})
    assert student.problem == "Several notebooks could be meant: a.ipynb, b.ipynb."


@pytest.mark.parametrize(("role", "task"), [("answer", "double"), ("written", "why")])
@pytest.mark.parametrize("worked", [[0], [1], [0, 1]])
def test_a_duplicated_cell_counts_whichever_copy_holds_the_work(role, task, worked):
    notebook = handout()
    copies = [original := cell(notebook, role, task), duplicate(notebook, original)]
    for place in worked:
        copies[place].source = f"double = {place}"
    assert answers(notebook, role, task) == [f"double = {place}" for place in worked]


@pytest.mark.parametrize("task", ["double", "words"])
@pytest.mark.parametrize("where", ["above", "below", "after the check", "last", "in its place"])
def test_code_in_a_new_cell_runs_after_the_stub_and_before_the_check(task, where):
    notebook = attempt(**{task: None})
    stub, check = cell(notebook, "answer", task), cell(notebook, "check", task)
    beside = {"after the check": check, "last": notebook.cells[-1]}.get(where, stub)
    add(notebook, beside, new_code_cell(f"%time 1\n{RIGHT[task]}"), above=where == "above")
    if where == "in its place":
        notebook.cells.remove(stub)
    laid_out = cells.laid_out(notebook, handout(), solution())
    own = [(c.role, c.untouched) for c in laid_out if c.task == task]
    assert own == [("answer", True), ("answer", False), ("check", False)]
    assert answers(notebook, "written", "why") == ["Because."]


def test_an_answer_further_down_replaces_an_abandoned_start_and_brings_its_imports():
    notebook = attempt(
        double=(start := "def double(x):\n    y = x\n    raise NotImplementedError()")
    )
    new = ["import math", RIGHT["double"], "double(3)"]
    for source in reversed(new):
        add(notebook, cell(notebook, "check", "double"), new_code_cell(source))
    assert answers(notebook, "answer", "double") == [start, *new[:2]]


@pytest.mark.parametrize("new", [new_markdown_cell, new_code_cell, new_raw_cell])
@pytest.mark.parametrize("above", [True, False])
def test_writing_in_a_new_cell_is_the_answer(new, above):
    notebook = attempt(why=None)
    add(notebook, cell(notebook, "written", "why"), new("It's so."), above=above)
    add(notebook, cell(notebook, "check", "words"), new("A note on task 2."))
    assert answers(notebook, "written", "why") == ["It's so."]


def test_writing_in_the_prompt_or_after_the_placeholder_is_the_answer_and_a_reworded_prompt_not():
    notebook = attempt(why="YOUR ANSWER HERE\n\nSecond.")
    notebook.cells[-2].source += "\n\nFirst."
    assert answers(notebook, "written", "why") == ["First.", "Second."]
    notebook = attempt(why=None)
    notebook.cells[-2].source = notebook.cells[-2].source.replace("Say what", "Explain what")
    assert answers(notebook, "written", "why") == []


def test_edited_deleted_and_renumbered_cells_of_the_handout_are_put_back():
    notebook = attempt()
    notebook.cells.remove(cell(notebook, "check", "words"))
    cell(notebook, "check", "double").source = "pass"
    given = next(c for c in notebook.cells if "Letters" in c.source)
    given.metadata.nbgrader.grade_id = "small-given-99"
    laid_out, clean = (cells.laid_out(n, handout(), solution()) for n in (notebook, attempt()))
    assert laid_out == clean


@pytest.mark.parametrize(
    ("name", "task", "sections"),
    [
        ("embeddings", "written_is_it_real", ["4. A test of your own"]),
        ("final_audit", "written_plan", []),
        (
            "classifiers",
            "written_contract",
            ["3. What FN says about NN", "4. A perfect score on BBQ", "6. Did the fix work?"],
        ),
        ("final_audit", "written_report", ["4. A better benchmark", "5. Gather the evidence"]),
    ],
)
def test_a_question_is_read_beside_its_rubric_and_the_students_own_probes(name, task, sections):
    assignment = cells.described(name, assignments.solution(name))
    assert assignment.evidence(assignment.entries[task]) == sections
    assert "| Marks | For |" in assignment.entries[task].question


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("<img src=x onerror=alert(1)>", "onerror=alert(1)"),
        (r"$\text{<img src=x>}$", "src=x"),
        ("![a](https://example.org/a.png)", "example.org/a.png"),
        ("[a](javascript:alert(1))", "alert(1)"),
        (r"$\frac{a}^^$ <img>", "&lt;img&gt;"),
    ],
)
def test_a_students_text_adds_no_element_that_runs_or_fetches(text, kept):
    html = rendering.prose(text)
    assert "<img" not in html and "href" not in html and kept in html


def test_a_pasted_picture_and_a_table_are_kept_and_a_tables_script_is_not():
    html = rendering.prose("![a](attachment:a%20b.png)", {"a b.png": {"image/png": "AAAA\n"}})
    assert 'src="data:image/png;base64,AAAA"' in html
    table = "<style>p{}</style><table><tr><td>&lt;b&gt;</td></tr></table><script>1</script>"
    html = rendering.output({"output_type": "display_data", "data": {"text/html": table}})
    assert "<td>&lt;b&gt;</td>" in html and "script" not in html and "p{}" not in html
    bar = {"application/vnd.jupyter.widget-view+json": {}, "text/plain": "resamples: 54%"}
    assert not rendering.output({"output_type": "display_data", "data": bar})


def roster(tmp_path, text, column=None):
    (tmp_path / "roster.csv").write_text(text, encoding="utf-8")
    return rosters.read(tmp_path / "roster.csv", cells.described("small", solution()), column, None)


def test_a_worksheet_in_another_language_and_with_semicolons_is_read(tmp_path):
    found = roster(
        tmp_path,
        "ID;Vollständiger Name;Status;Bewertung;Bestwertung;Zuletzt geändert (Bewertung)\n"
        "Teilnehmer/in67890;Zoé Müller;Abgegeben - 2 Stunden später;5,00;20,00;-\n",
    )
    assert (found.header[found.grade], found.maximum) == ("Bewertung", 20)
    found.inform([student := Student(key="muller_zoe", name="muller_zoe")])
    assert (student.system, student.id, student.name) == ("moodle", "67890", "Zoé Müller")
    assert "2 Stunden später" in student.notes[-1]


def test_a_plain_file_is_never_given_to_one_of_two_namesakes(tmp_path):
    roster(tmp_path, WORKSHEET).inform([student := Student(key="Wei Li", name="Wei Li")])
    assert not student.id


@pytest.mark.parametrize(
    ("text", "column", "message"),
    [
        (EXPORT.replace("Small", "HW 1"), None, r"--column. There are: Quiz 1 \(71\), HW 1"),
        (EXPORT, "Current Score", "gives no points"),
        (EXPORT.replace("1003", "1002"), None, "Row 5 gives the number 1002 to a second person"),
        (WORKSHEET.replace("Maximum Grade", "Scale"), None, "graded on a scale"),
        ("name,mark\nZoé,3\n", None, "is not Moodle's grading worksheet"),
    ],
)
def test_a_roster_that_leaves_a_doubt_is_refused(tmp_path, text, column, message):
    with pytest.raises(InputError, match=message):
        roster(tmp_path, text, column)
