"""Grade each submission in a process of its own, so that no student's notebook stops the rest."""

import contextlib
import os
import re
import subprocess
from pathlib import Path
from uuid import uuid4

import nbformat
import psutil

from tools import assignments
from tools.marking import cells, choosing
from tools.marking.choosing import Ungradable
from tools.marking.downloads import File, Submission
from tools.marking.records import Cell, Check, Output, Student, digest
from tools.notebooks import QUIET, Notebook

START_UP, SLOW_CELLS = 60, 4  # a whole notebook gets these seconds, and that many cells' limits
LONGEST_REASON = 600  # characters
HIDDEN = {"text/plain": "Hidden checks follow."}  # not printed, since long prints are cut
KERNELS_FILE = re.compile(r"\(\d+\.py, line")  # a cell's name in a SyntaxError
PLAINLY = {
    "NotImplementedError": "Not answered.",
    "KeyboardInterrupt": "Stopped for taking too long.",
    "CellTimeoutError": "Stopped for taking too long.",
}


class Grader:
    """One assignment, set up in `course`, which is a scratch folder."""

    def __init__(self, name: str, sources: Path, course: Path, seconds: int) -> None:
        self.name, self.course, self.seconds = name, course, seconds
        self.solution = assignments.solution(name, sources)
        self.handout = nbformat.read(assignments.set_up(name, course, sources), as_version=4)
        self.assignment = cells.described(name, self.solution)
        self.version = digest([cell.source for cell in self.solution.cells if "outputs" in cell])

    def grade(self, submission: Submission, earlier: Student | None = None) -> Student:
        """If `earlier` was graded from the same file and the same code, nothing is run."""
        student, beside = choosing.student(submission, self.name, self.handout, self.solution)
        student.graded_with = self.version
        if student.problem:
            return student
        same = earlier and (earlier.content, earlier.graded_with) == (student.content, self.version)
        if earlier and same and not earlier.problem and len(earlier.cells) == len(student.cells):
            student.cells, student.checks = earlier.cells, earlier.checks
            return student
        try:
            notebook = self._runnable(student.cells)
            graded = autograde(self.name, notebook, beside, self.course, self.seconds)
        except Ungradable as reason:
            student.problem = str(reason)
            return student
        for cell, ran in zip(student.cells, graded.cells, strict=True):
            if cell.role == "check":
                answer = [c for c in student.cells if (c.role, c.task) == ("answer", cell.task)]
                student.checks[cell.task] = checked(ran, answer)
            else:
                cell.outputs = ran.outputs
        return student

    def _runnable(self, laid_out: list[Cell]) -> Notebook:
        """One cell for each of those, and each check with its hidden part."""
        checks = {task.name: task.checks for task in self.assignment.tasks if task.checks}
        sources = [
            _announcing_hidden(checks[cell.task])
            if cell.role == "check"
            else cell.source * cell.code
            for cell in laid_out
        ]
        made = [nbformat.v4.new_code_cell(source) for source in sources]
        return nbformat.v4.new_notebook(cells=made, metadata=self.handout.metadata)


def _announcing_hidden(check: str) -> str:
    """Display HIDDEN before the first statement that students cannot see whole."""
    lines = check.splitlines()
    begin = next((n for n, line in enumerate(lines, 1) if "BEGIN HIDDEN TESTS" in line), None)
    if begin is None:
        return check
    tree = cells.parsed(check)
    around = (
        [s.lineno for s in tree.body if s.lineno < begin <= (s.end_lineno or 0)] if tree else [1]
    )
    indented = lines[begin - 1].startswith((" ", "\t"))
    place = min(around) if around else 1 if indented else begin
    lines.insert(place - 1, f"__import__('IPython').display.display({HIDDEN!r}, raw=True)")
    return "\n".join(lines)


def autograde(
    name: str, notebook: Notebook, beside: list[File], course: Path, seconds: int
) -> Notebook:
    """Run it among the files that came with it. nbgrader limits each cell's time and output."""
    student = uuid4().hex
    submitted, graded = (course / step / student / name for step in ("submitted", "autograded"))
    submitted.mkdir(parents=True)
    for file in beside:
        if file.name != "timestamp.txt":  # which nbgrader would read as its own
            with contextlib.suppress(OSError):  # a name that this system forbids
                (submitted / file.name).write_bytes(file.content())
    nbformat.write(notebook, submitted / f"{name}.ipynb")
    options = [f"--Execute.timeout={seconds}", "--OverwriteCells.add_missing_cells=False"]
    command = assignments.nbgrader("autograde", name, f"--student={student}", "--force", *options)
    limit = START_UP + SLOW_CELLS * seconds
    with (submitted.parent / "log.txt").open("w+", encoding="utf-8", errors="replace") as log:
        process = psutil.Popen(
            command,
            cwd=course,
            env=os.environ | QUIET,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
        )
        try:
            failed = process.wait(limit)
        except psutil.TimeoutExpired:
            raise Ungradable(f"It was still running after {limit} seconds.") from None
        finally:
            # The kernel has a process group of its own, so it must be found and stopped too.
            with contextlib.suppress(psutil.NoSuchProcess):
                for member in [*process.children(recursive=True), process]:
                    member.kill()
        log.seek(0)
        lines = log.read().splitlines()
    if any("DeadKernelError" in line for line in lines):
        raise Ungradable("It crashed Python, by exiting or by using up the memory.")
    if failed and any("CellTimeoutError" in line for line in lines):
        raise Ungradable("A cell ran for too long, and could not be interrupted.")
    if failed or not (graded / f"{name}.ipynb").exists():
        errors = [line for line in lines if "Error" in line] or lines
        raise Ungradable(f"nbgrader could not run it: {errors[-1].strip()}")
    return nbformat.read(graded / f"{name}.ipynb", as_version=4)


def checked(check: Notebook, answer: list[Cell]) -> Check:
    """A check earns its marks if it ran without an error. A warning costs nothing."""
    if check.execution_count is None:
        return Check(passed=False, reason="Not run.")
    problem = failure(check.outputs)
    if not problem:
        return Check(passed=True)
    worked = [cell for cell in answer if not cell.untouched]
    if answer and not worked:
        return Check(passed=False, reason=PLAINLY["NotImplementedError"])
    # A stub that was left under a finished answer is not why the check failed.
    errors = [failure(cell.outputs) for cell in worked]
    if cause := next((e for e in errors if e and e != PLAINLY["NotImplementedError"]), ""):
        return Check(passed=False, reason=cause)
    hidden = any(output.get("data") == HIDDEN for output in check.outputs)
    return Check(passed=False, reason=problem, hidden=hidden)


def failure(outputs: list[Output]) -> str:
    """Why a code cell failed, as a sentence, or nothing if it did not."""
    error = next((output for output in outputs if output["output_type"] == "error"), None)
    if error is None:
        return ""
    kind, message = error["ename"], KERNELS_FILE.sub("(line", error["evalue"])
    plain = PLAINLY | {"AssertionError": message or "A check failed."}
    reason = " ".join((plain.get(kind) or f"{kind}: {message}").split())[:LONGEST_REASON]
    return reason.rstrip(".") + "." * (not reason.endswith("?"))
