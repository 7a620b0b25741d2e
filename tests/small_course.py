"""A tiny assignment with no model, and the ways in which a class hands it in."""

import atexit
import copy
import io
import re
import shutil
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch
from uuid import uuid4
from zipfile import ZipFile

import nbformat
from typer.testing import CliRunner

from tools import assignments, course, handouts
from tools.assignments import marked_cells

SMALL = """\
# %% [markdown]
# # Assignment 0: Small
#
# ## 1. Double it (1 minute, 2 marks)
#
# Write `double(x)`, which gives $2x$.

# %% answer="double"
def double(x):
    # BEGIN SOLUTION
    return sum([x, x])
    # END SOLUTION

# %% check="double" points=2
assert double(2) == 4, "Twice two is four."
# BEGIN HIDDEN TESTS
assert double(31337) == 62674, "A secret message."
# END HIDDEN TESTS

# %% [markdown]
# ## 2. Your own words (1 minute, 1 mark)
#
# Make `words`, a list of your own.

# %% answer="words"
# BEGIN SOLUTION
words = ["instructor's", "choice"]
# END SOLUTION

# %%
print("Letters in all:", sum(map(len, words)))

# %% check="words" points=1
assert len(words) == 2, "Give two words."

# %% [markdown]
# ## 3. Why? (1 minute, 4 marks)
#
# Say what $\\frac{a}{b}$ tells you about your words.
#
# | Marks | For |
# |---|---|
# | 4 | A reason that fits your count |

# %% [markdown] written="why" points=4
# The model's reason.
"""
SET_UP = assignments.set_up
RIGHT = {"double": "def double(x):\n    return 2 * x", "words": "words = ['city', 'village']"}
WORKSHEET = (
    '\ufeffIdentifier,"Full name","Email address",Status,Grade,"Maximum Grade",'
    '"Grade can be changed","Last modified (submission)","Last modified (grade)",'
    '"Feedback comments"\n'
    '"Participant 67890","Zoé Müller",zoe@example.org,"Submitted for grading - 2 hours 5 mins late"'
    ',,100.00,Yes,"Monday, 2 March 2026, 2:05 PM",-,\n'
    '"Participant 67891","Wei Li",wei@example.org,"Submitted for grading",,100.00,Yes,'
    '"Monday, 2 March 2026, 9:00 AM",-,"- seen in class"\n'
    '"Participant 67892","Wei Li",li@example.org,"Submitted for grading",,100.00,Yes,'
    '"Monday, 2 March 2026, 9:30 AM",-,\n'
    '"Participant 67893","Ada Obi",ada@example.org,"No submission",,100.00,Yes,-,-,\n'
)
EXPORT = (
    "Student,ID,SIS User ID,SIS Login ID,Section,Quiz 1 (71),Small (72),Current Score\n"
    ",,,,,,Manual Posting,\n"
    "    Points Possible,,,,,10.00,7.00,(read only)\n"
    '"Smith, John",1002,S02,jsmith,Section A,8.00,,80.00\n'
    '"Núñez, Inés",1003,S03,inunez,Section A,9.00,,90.00\n'
)


def run(*arguments):
    """A command of tools.course, in this process. Its InputError is raised."""
    with patch.object(assignments, "set_up", _set_up_once):
        ran = CliRunner().invoke(course.app, list(map(str, arguments)), catch_exceptions=False)
    assert ran.exit_code == 0, ran.output
    return ran.output


def sources(folder):
    (folder := folder / "private").mkdir(exist_ok=True)
    (folder / "small.py").write_text(SMALL, encoding="utf-8")
    return folder


@cache
def _course():
    """nbgrader takes seconds to set a course up, so the tests share copies of one."""
    scratch = TemporaryDirectory()
    atexit.register(scratch.cleanup)
    return Path(scratch.name), SET_UP("small", Path(scratch.name), sources(Path(scratch.name)))


def _set_up_once(name, folder, _):
    original, released = _course()
    assert name == "small"
    return shutil.copytree(original, folder, dirs_exist_ok=True) / released.relative_to(original)


@cache
def _made():
    with TemporaryDirectory() as scratch, patch.object(assignments, "set_up", _set_up_once):
        folder = sources(Path(scratch))
        return handouts.made("small", Path(scratch), folder), assignments.solution("small", folder)


def handout():
    return copy.deepcopy(_made()[0])


def solution():
    return _made()[1]


def attempt(why="Because.", **code):
    """The handout with right answers, but for those given. None leaves one as it was."""
    notebook = handout()
    for role, answers in {"answer": RIGHT | code, "written": {"why": why}}.items():
        for task, source in answers.items():
            if source is not None:
                marked_cells(notebook, role)[task].source = source
    return notebook


def cell(notebook, role, task):
    return next(c for c in notebook.cells if re.search(f"-{role}-{task}'", str(c.metadata)))


def add(notebook, beside, new, *, above=False):
    notebook.cells.insert(notebook.cells.index(beside) + (not above), new)
    return new


def duplicate(notebook, original):
    """As JupyterLab 4.7's button does it, with or without nbgrader's extension."""
    twin = copy.deepcopy(original)
    twin.id = str(uuid4())
    twin.metadata.pop("deletable", None)
    return add(notebook, original, twin)


def saved(content):
    if isinstance(content, nbformat.NotebookNode):
        content = nbformat.writes(content)
    return content.encode() if isinstance(content, str) else content


def zipped(files):
    content = io.BytesIO()
    with ZipFile(content, "w") as archive:
        for name, data in files.items():
            archive.writestr(name, saved(data))
    return content.getvalue()


def download(path, files):
    """A zip if the name says so, and otherwise a folder."""
    if path.suffix == ".zip":
        path.write_bytes(zipped(files))
        return path
    for name, data in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_bytes(saved(data))
    return path
