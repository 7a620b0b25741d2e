"""Notebooks that will not run, an instructor's mistakes, and releasing over a student's work."""

import os
import subprocess
import sys

import nbformat
import pandas as pd
import psutil
import pytest
from nbformat.v4 import new_markdown_cell
from small_course import attempt, cell, download, handout, run, saved, sources

from fairlm_core.errors import InputError
from tools import assignments, handouts

pytestmark = pytest.mark.slow


def doubling(body):
    return attempt(double=f"def double(x):\n    {body}")


def test_no_submission_stops_the_others(tmp_path):
    deaf = "import os, signal; signal.signal(signal.SIGINT, signal.SIG_IGN)\n"
    deaf += f"    open({os.fspath(tmp_path / 'pid')!r}, 'w').write(str(os.getpid()))\n"
    warns = doubling("print('hm', file=__import__('sys').stderr); return 2 * x")
    files = {
        "=1+1/my work (1).ipynb": b"\xef\xbb\xbf" + saved(warns),
        "crashes.ipynb": doubling("__import__('os')._exit(1)"),
        "deaf.ipynb": doubling(f"{deaf}    while True: __import__('time').sleep(1)"),
        "essay.pdf": b"%PDF-1.4\xff",
        "loops.ipynb": doubling("while True: __import__('time').sleep(1)"),
    }
    options = ["--sources", sources(tmp_path), "--seconds", 5, "--out", tmp_path / "grades.csv"]
    run("grade", "small", download(tmp_path / "class", files), *options)
    table = pd.read_csv(tmp_path / "grades.csv", index_col="student").fillna({"automatic": -1})
    expected = {
        "'=1+1": (3, "Renamed: graded my work (1).ipynb"),
        "crashes": (-1, "crashed Python"),
        "deaf": (-1, "could not be interrupted"),
        "essay": (-1, "not a notebook"),
        "loops": (1, "double: Stopped for taking too long."),
    }
    assert list(table.index) == list(expected)
    for student, (mark, note) in expected.items():
        row = table.loc[student]
        assert note in row.notes and row.automatic == mark, student
        assert row.status == ("not graded" if mark < 0 else "graded")
    kernel = int((tmp_path / "pid").read_text())
    assert not psutil.pid_exists(kernel) or psutil.Process(kernel).status() == "zombie"


def test_an_instructors_mistake_gets_a_message_and_loses_no_marks(tmp_path):
    (marks := tmp_path / "marks.csv").write_text("mine")
    folder = download(tmp_path / "class", {"a.ipynb": "{}"})
    for arguments, message in [
        (("grade", "embedings", folder, "--out", tmp_path / "a.csv"), "Did you mean 'embeddings'"),
        (("grade", "embeddings", tmp_path / "absent"), "There is no folder"),
        (("grade", "embeddings", folder, "--out", tmp_path / "a.xls"), "end the name in .xlsx"),
        (("finish", "embeddings", "--marking", tmp_path), "Run `grade` first"),
    ]:
        with pytest.raises(InputError, match=message):
            run(*arguments)
    command = [sys.executable, "-m", "tools.course", "grade", "embeddings", folder, "--out", marks]
    ran = subprocess.run(command, cwd=assignments.COURSE.parent, capture_output=True, text=True)
    assert ran.returncode == 2 and "already exists" in ran.stderr
    assert marks.read_text() == "mine"


def test_release_keeps_a_worked_notebook_and_sets_it_aside_when_forced(tmp_path):
    (path := tmp_path / "small.ipynb").write_bytes(work := saved(attempt()))
    release = ["release", "--sources", sources(tmp_path), "--out"]
    with pytest.raises(InputError, match="holds work"):
        run(*release, tmp_path)
    assert path.read_bytes() == work
    run(*release, tmp_path, "--force")
    assert (tmp_path / "small-worked-1.ipynb").read_bytes() == work
    assert nbformat.read(path, as_version=4) == handout()
    run(*release, tmp_path)  # and an untouched one needs no --force


@pytest.mark.parametrize("stamped", [True, False])
@pytest.mark.parametrize("edit", [None, "answer", "new cell", "prompt", "cut short"])
def test_only_an_untouched_notebook_of_an_older_release_is_refreshed(tmp_path, stamped, edit):
    old, current = handout(), handout()
    current.cells[0].source += " Reworded."
    if not stamped:  # as release 0.1.0 wrote them
        del old.metadata[handouts.STAMP]
        for number, own in enumerate(old.cells, 1):
            own.id = f"cell-{number}"
    if edit == "answer":
        cell(old, "written", "why").source = "Mine."
    elif edit == "new cell":
        old.cells.append(new_markdown_cell("Mine."))
    elif edit == "prompt":
        old.cells[-2].source += " Mine."
        old.metadata.language_info.version = "3.11.7"  # which JupyterLab adds on saving
    (path := tmp_path / "small.ipynb").write_text(
        nbformat.writes(old)[: 99 if edit == "cut short" else None]
    )
    assert handouts.holds_work(path, current) == bool(edit)
