"""Fill in an assignment, and work it in this process, where the models stay loaded."""

import linecache
import re
import textwrap

from tools import assignments
from tools.assignments import marked_cells

SOLUTION = re.compile(r"( *)# BEGIN SOLUTION\n(.*) *# END SOLUTION", re.DOTALL)
HIDDEN = re.compile(r"# BEGIN HIDDEN TESTS.*# END HIDDEN TESTS", re.DOTALL)
STUB = "raise NotImplementedError()"


def answered(source, answer=None):
    """An answer cell with the solution, with other code, or with an edit `(old, new)`."""
    found = SOLUTION.search(source)
    indent, code = found.groups()
    if isinstance(answer, str):
        code = textwrap.indent(answer, indent)
    elif answer:
        assert code.count(answer[0]) == 1, answer
        code = code.replace(*answer)
    return source.replace(found[0], code.rstrip())


def filled_in(notebook, solution, answers):
    for task, cell in marked_cells(notebook, "answer").items():
        cell.source = answered(marked_cells(solution, "answer")[task].source, answers.get(task))
    return notebook


def error_of(source, names):
    file = f"<cell {hash(source)}>"
    linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
    try:
        exec(compile(source, file, "exec"), names)
    except Exception as error:
        return error
    return None


class Worked:
    """The solution, run once. `attempt` changes one answer, and runs the checks below it."""

    def __init__(self, name):
        notebook = assignments.solution(name)
        self.answers, self.checks = (marked_cells(notebook, role) for role in ("answer", "check"))
        self.cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
        self.names, self.made_by = {}, {}
        for cell in self.cells:
            before = set(self.names)
            assert error_of(cell.source, self.names) is None, cell.source
            self.made_by[cell.id] = set(self.names) - before

    def attempt(self, task, answer):
        """The visible check's error, and the error of each whole check that failed."""
        own, check = self.answers[task], self.checks[task]
        between = self.cells[self.cells.index(own) + 1 : self.cells.index(check)]
        stale = set().union(*(self.made_by[cell.id] for cell in [own, *between]))
        names = {name: value for name, value in self.names.items() if name not in stale}
        for source in [answered(own.source, answer), *(cell.source for cell in between)]:
            error_of(source, names)
        visible = error_of(HIDDEN.sub("", check.source), names)
        later = list(self.checks)[list(self.checks).index(task) :]
        errors = {other: error_of(self.checks[other].source, names) for other in later}
        return visible, {other: error for other, error in errors.items() if error}
