"""The assignments and their grading, through the instructor's own commands."""

import os
import re
import subprocess
import sys

import nbformat
import pandas as pd
import psutil
import pytest
from course_mistakes import MISTAKES

from tools import assignments, grading
from tools.assignments import marked_cells

NAMES = assignments.names()
ROOT = assignments.COURSE.parent

SMALL = """\
# %% [markdown]
# # Small

# %% answer="double"
def double(x):
    # BEGIN SOLUTION
    return 2 * x
    # END SOLUTION

# %% check="double" points=2
assert double(2) == 4, "Twice two is four."
# BEGIN HIDDEN TESTS
assert double(3) == 6, "Twice three is six."
# END HIDDEN TESTS

# %% answer="one"
# BEGIN SOLUTION
one = 1
# END SOLUTION

# %% check="one" points=1
assert one == 1

# %% [markdown] written="why" points=1
# Because.
"""


def course(*arguments):
    command = [sys.executable, "-m", "tools.course", *map(str, arguments)]
    return subprocess.run(command, cwd=ROOT, capture_output=True, encoding="utf-8")


def grades(name, folder, *options):
    out = folder.parent / "grades.csv"
    ran = course("grade", name, folder, "--out", out, *options)
    assert ran.returncode == 0, ran.stderr
    return pd.read_csv(out, index_col="student").fillna({"notes": ""})


def handed_out(name, folder=assignments.STUDENT):
    return nbformat.read(folder / f"{name}.ipynb", as_version=4)


def filled_in(notebook, solution, edits):
    for role in ("answer", "written"):
        for task, cell in marked_cells(notebook, role).items():
            code = marked_cells(solution, role)[task].source
            cell.source = re.sub(r" *# (BEGIN|END) SOLUTION\n?", "", code)
    for task, (right, wrong) in edits.items():
        cell = marked_cells(notebook, "answer")[task]
        assert cell.source.count(right) == 1, task
        cell.source = cell.source.replace(right, wrong)
    return notebook


@pytest.mark.model
@pytest.mark.parametrize("name", NAMES)
def test_the_solution_earns_all_the_blank_none_and_a_mistake_its_own_marks(name, tmp_path):
    folder, solution = tmp_path / "submissions", assignments.solution(name)
    folder.mkdir()
    students = {"right": {}, **MISTAKES[name]}
    for student, edits in students.items():
        nbformat.write(filled_in(handed_out(name), solution, edits), folder / f"{student}.ipynb")
    nbformat.write(handed_out(name), folder / "blank.ipynb")
    table = grades(name, folder)

    points = {t: c.metadata.nbgrader.points for t, c in marked_cells(solution, "check").items()}
    assert len(students) >= 3
    for student, lost in (students | {"blank": points}).items():
        expected = {task: 0 if task in lost else worth for task, worth in points.items()}
        row = table.loc[student]
        assert row[list(points)].to_dict() == expected, (student, row.notes)
        assert row.automatic == sum(expected.values())
        assert "Error" not in row.notes, "a mistake should meet a message, and not a traceback"
    assert table.written_to_mark["blank"] == 0 < table.written_to_mark["right"]


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.slow
def test_the_students_notebook_is_current_and_gives_nothing_away(name, tmp_path):
    released = assignments.set_up(name, tmp_path)
    notebook, solution = handed_out(name), assignments.solution(name)
    assert notebook.cells == nbformat.read(released, as_version=4).cells, "Release it again."

    text = "\n".join(cell.source for cell in notebook.cells)
    secret = re.findall(r"# BEGIN .*?# END ", "\n".join(c.source for c in solution.cells), re.S)
    secret += [cell.source for cell in marked_cells(solution, "written").values()]
    longest = [max(block.splitlines()[1:] or [block], key=len).strip() for block in secret]
    assert len(longest) >= 8 and not [line for line in longest if line in text]
    assert not re.search("SOLUTION|HIDDEN", text)


@pytest.mark.parametrize("name", NAMES)
def test_the_stated_marks_add_up(name):
    solution = assignments.solution(name)
    opening = " ".join(solution.cells[0].source.split())
    stated = re.search(r"(\d+) automatic and (\d+) written", opening).groups()
    cells = [marked_cells(solution, role).values() for role in ("check", "written")]
    assert [*map(int, stated)] == [sum(c.metadata.nbgrader.points for c in own) for own in cells]
    text = "\n".join(cell.source for cell in solution.cells)
    assert sum(map(int, re.findall(r"minutes, (\d+) marks?\)", text))) == 20
    assert sum(map(int, re.findall(r"^\| (\d) \|", text, re.M))) == int(stated[1])


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    """The folder of a two-task assignment's source, which also holds its release."""
    folder = tmp_path_factory.mktemp("private")
    (folder / "small.py").write_text(SMALL)
    assert course("release", "--sources", folder, "--out", folder).returncode == 0
    return folder


def attempt(small, path, wrong="return 2 * x"):
    solution, edits = assignments.solution("small", small), {"double": ("return 2 * x", wrong)}
    notebook = filled_in(handed_out("small", small), solution, edits)
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(notebook, path)
    return notebook


@pytest.mark.slow
def test_no_submission_stops_the_others(small, tmp_path):
    folder = tmp_path / "submissions"
    attempt(small, folder / "crashes.ipynb", "__import__('os')._exit(1)")
    attempt(small, folder / "loops.ipynb", "while True: pass")
    attempt(small, folder / "renamed" / "my work (1).ipynb")
    attempt(small, folder / "renamed" / ".ipynb_checkpoints" / "small.ipynb", "return 0")
    attempt(small, folder / "=1+1.ipynb", "print('hm', file=__import__('sys').stderr); return 2*x")
    for copy in "ab":
        attempt(small, folder / "twice" / f"{copy}.ipynb")
    tampered = attempt(small, folder / "tampers.ipynb", "return 4")
    marked_cells(tampered, "check")["double"].source = "pass"
    tampered.cells.remove(marked_cells(tampered, "check")["one"])
    (folder / "tampers.ipynb").write_text(nbformat.writes(tampered), encoding="utf-8-sig")
    nbformat.write(handed_out("embeddings"), folder / "other.ipynb")
    nbformat.write(nbformat.v4.new_notebook(), folder / "pasted.ipynb")
    (folder / "essay.pdf").write_bytes(b"%PDF-1.4\xff")
    (folder / "list.ipynb").write_text("[1]")
    (folder / "empty").mkdir()

    table = grades("small", folder, "--sources", small, "--seconds", 5)
    expected = {
        "'=1+1": (3, ""),
        "crashes": (None, "crashed Python"),
        "empty": (None, "no .ipynb file"),
        "essay": (None, "not a notebook"),
        "list": (None, "not a notebook"),
        "loops": (1, "double: Stopped for taking too long."),
        "other": (None, "is the assignment embeddings"),
        "pasted": (None, "none of the assignment's answer cells"),
        "renamed": (3, "Renamed: graded my work (1).ipynb"),
        "tampers": (1, "Twice three is six."),
        "twice": (None, "Several notebooks could be meant: a.ipynb, b.ipynb"),
    }
    assert list(table.index) == list(expected)
    for student, (mark, note) in expected.items():
        row = table.loc[student]
        assert note in row.notes and (pd.isna(row.automatic) or row.automatic == mark), student
        assert row.status == ("not graded" if mark is None else "graded")


@pytest.mark.slow
def test_a_loop_that_ignores_interrupts_is_killed(small, tmp_path):
    deaf = "import os, signal; signal.signal(signal.SIGINT, signal.SIG_IGN)\n"
    deaf += f"    open({os.fspath(tmp_path / 'pid')!r}, 'w').write(str(os.getpid()))\n"
    attempt(small, tmp_path / "deaf.ipynb", f"{deaf}    while True: pass")
    assignments.set_up("small", tmp_path, small)
    (row,) = grading.grade_all("small", [tmp_path / "deaf.ipynb"], tmp_path, seconds=2)
    assert row["status"] == "not graded" and "could not be interrupted" in row["notes"]
    kernel = int((tmp_path / "pid").read_text())
    assert not psutil.pid_exists(kernel) or psutil.Process(kernel).status() == "zombie"


@pytest.mark.slow
def test_an_instructors_mistake_gets_a_message_and_loses_no_marks(tmp_path):
    (marks := tmp_path / "marks.csv").write_text("mine")
    for arguments, message in [
        (("embeddings", tmp_path, "--out", marks), "already exists"),
        (("embedings", tmp_path, "--out", tmp_path / "new.csv"), "Did you mean 'embeddings'?"),
        (("embeddings", tmp_path / "absent"), "There is no folder"),
    ]:
        ran = course("grade", *arguments)
        assert ran.returncode == 2 and message in ran.stderr
    assert marks.read_text() == "mine"
