"""Lay a student's cells into the notebook that was handed out.

Students duplicate, split, move and delete cells, and answer in new ones. JupyterLab gives a copy
the original's nbgrader id, on which nbgrader fails. So the handout supplies the prompts, the given
code and the checks, and the student's notebook supplies only what the student wrote.
"""

import ast
import re
import warnings
from collections import defaultdict
from difflib import SequenceMatcher
from itertools import takewhile

from IPython.core.inputtransformer2 import TransformerManager

from tools.marking.records import Assignment, Cell, Role, Task
from tools.notebooks import Notebook

PLACEHOLDER = "YOUR ANSWER HERE"
ROLES: tuple[Role, ...] = ("answer", "check", "written", "given")
UNFINISHED = re.compile(r"^ +raise NotImplementedError", re.M)
SAME_PROMPT = 0.7  # the share of words in common with a prompt of another release


def grade_id(cell: Notebook) -> str:
    return str((cell.metadata.get("nbgrader") or {}).get("grade_id") or "")


def outline(notebook: Notebook) -> list[Cell]:
    """The cells of a handout or a solution, each with its role and its section."""
    cells, section = [], ""
    for cell in notebook.cells:
        code, own = cell.cell_type == "code", grade_id(cell)
        role = next((role for role in ROLES if f"-{role}-" in own), "given" if code else "prompt")
        if role == "prompt":
            section = [section, *re.findall(r"^## +(.+)", cell.source, re.M)][-1]
            section = re.sub(r" \(\d+ minute.*\)$", "", section)
        task = own.partition(f"-{role}-")[2] if role != "given" else ""
        cells.append(Cell(role=role, task=task, section=section, code=code, source=cell.source))
    return cells


def described(name: str, solution: Notebook) -> Assignment:
    cells = outline(solution)
    tasks = [
        _task(cell, cells, original.metadata.nbgrader.points)
        for cell, original in zip(cells, solution.cells, strict=True)
        if cell.role in ("check", "written")
    ]
    # Given code that comes before a section's answers only prepares for them.
    answers = [(place, c.section) for place, c in enumerate(cells) if c.role == "answer"]
    results = {
        cell.section
        for place, cell in enumerate(cells)
        if cell.role == "given"
        and any(earlier < place for earlier, _ in answers)
        and not any(later > place and section == cell.section for later, section in answers)
    }
    sections = [c.section for c in cells if c.task or c.section in results]
    sections = list(dict.fromkeys(sections))
    title = re.search(r"^# +(.+)", "\n".join(c.source for c in cells if not c.code), re.M)
    return Assignment(
        name=name,
        title=title[1] if title else name,
        tasks=tasks,
        sections=sections,
        results=[section for section in sections if section in results],
    )


def laid_out(notebook: Notebook, handout: Notebook, solution: Notebook) -> list[Cell]:
    """The handout's cells in order, with the student's answers and own cells among them."""
    frame, ids = outline(handout), [grade_id(cell) for cell in handout.cells]
    copies: dict[int, list[Cell]] = defaultdict(list)  # of each cell of the handout
    below: dict[int, list[Cell]] = defaultdict(list)  # the student's own cells under each
    place = -1
    for found in notebook.cells:
        cell = as_handed_in(found)
        known = _place(cell, grade_id(found), frame, ids)
        if known is None:
            if cell.source.strip() and not re.search("-(check|given)-", grade_id(found)):
                below[place].append(cell)
        elif frame[known].role in ("given", "prompt") and copies[known]:
            # The same experiment run again, or the question copied in order to answer under it.
            if cell.code or cell.source != copies[known][0].source:
                below[place].append(cell)
        else:
            place = known
            copies[place].append(cell)
            if frame[place].role == "prompt" and (added := _added(cell, frame[place])):
                below[place].append(cell.model_copy(update={"source": added}))

    cells = below[-1]
    for place, original in enumerate(frame):
        cells += _filled_in(original, copies[place])
        cells += [cell.model_copy(update={"section": original.section}) for cell in below[place]]
    _adopt_code(cells, outline(solution))
    _adopt_writing(cells)
    return cells


def _task(marked: Cell, cells: list[Cell], points: float) -> Task:
    written = marked.role == "written"
    own = [c for c in cells if (c.role, c.task) == ("answer", marked.task) and not written]
    answer = own[0] if own else marked
    prompts = [cell.source for cell in cells[: _index(cells, answer)] if cell.role == "prompt"]
    beside = [c for c in cells if c.section == marked.section and c.role in ("check", "written")]
    title = marked.section + f" ({marked.task})" * (len(beside) > 1)
    solution = re.sub(r" *#+ (BEGIN|END) SOLUTION\n?", "", answer.source).rstrip()
    return Task(
        name=marked.task,
        kind="written" if written else "automatic",
        points=points,
        title=title if marked.section else marked.task,
        section=marked.section,
        question=prompts[-1] if prompts else "",
        solution=solution if written or own else "",
        checks="" if written else marked.source,
    )


def as_handed_in(cell: Notebook) -> Cell:
    return Cell(
        role="own",
        code=cell.cell_type == "code",
        source=cell.source,
        attachments=cell.get("attachments") or {},
        saved=cell.get("outputs") or [],
    )


def _place(cell: Cell, own: str, frame: list[Cell], ids: list[str]) -> int | None:
    """Which of the handout's cells this is. Given cells are numbered anew in another release."""
    if own in ids and own and "-given-" not in own:
        return ids.index(own)
    if cell.code and not own:
        exact = [n for n, c in enumerate(frame) if c.role == "given" and not ids[n]]
        return next((n for n in exact if frame[n].source == cell.source), None)
    words, scores = cell.source.split(), {}
    for place, original in enumerate(frame):
        if original.role == ("given" if cell.code else "prompt") and original.source.strip():
            alike = SequenceMatcher(None, original.source.split(), words, autojunk=False).ratio()
            opening = original.source.partition("\n")[0]
            known = opening if not cell.code and opening.startswith("#") else original.source
            scores[place] = alike + cell.source.startswith(known)
    best = max(scores, key=scores.__getitem__, default=None)
    return best if best is not None and scores[best] >= SAME_PROMPT else None


def _added(cell: Cell, prompt: Cell) -> str:
    """What was typed into the prompt's own cell."""
    if cell.source.startswith(prompt.source):
        return cell.source.removeprefix(prompt.source).strip()
    # A line that replaces one of the prompt's is the wording of another release.
    lines = cell.source.splitlines()
    changes = SequenceMatcher(None, prompt.source.splitlines(), lines).get_opcodes()
    added = [lines[start:end] for kind, _, _, start, end in changes if kind == "insert"]
    return "\n".join(line for run in added for line in run).strip()


def _filled_in(original: Cell, copies: list[Cell]) -> list[Cell]:
    if original.role not in ("answer", "written"):
        return [original.model_copy(update={"saved": copies[0].saved if copies else []})]
    worked: dict[str, Cell] = {}
    for copy in copies:
        source = copy.source if original.code else copy.source.replace(PLACEHOLDER, "").strip()
        if _code(source) not in ("", _code(original.source)) if original.code else source:
            own = {"source": source, "saved": copy.saved, "attachments": copy.attachments}
            worked.pop(source, None)  # of equal copies the last counts, as in Run All
            worked[source] = original.model_copy(update=own)
    return list(worked.values()) or [original.model_copy(update={"untouched": True})]


def _adopt_code(cells: list[Cell], solution: list[Cell]) -> None:
    """An added cell that defines what a task asks for is that task's answer."""
    used = {name for c in solution if c.role in ("given", "check") for name in _names(c.source)}
    for answer in [cell for cell in solution if cell.role == "answer"]:
        wanted = _defined(answer.source) & used
        added = [c for c in cells if c.role == "own" and c.code and _defined(c.source) & wanted]
        own = [cell for cell in cells if (cell.role, cell.task) == ("answer", answer.task)][-1]
        if own.untouched or UNFINISHED.search(own.source):
            _move_below(own, [c for c in added if c.section == own.section] or added[-1:], cells)
        below = _run_of_own(cells, _index(cells, own))
        while below and not any(below[-1] is cell for cell in added):
            below.pop()  # a try-out after the last definition is no part of the answer
        for cell in below:
            if cell.code:
                cell.role, cell.task, cell.section = "answer", own.task, own.section


def _move_below(stub: Cell, answers: list[Cell], cells: list[Cell]) -> None:
    """Above its stub an answer would be overwritten, and below its check it comes too late.

    The added code just above an answer, such as its imports, goes with it.
    """
    above = [c for cell in answers for c in _run_of_own(cells, _index(cells, cell), -1) if c.code]
    moving = {id(cell) for cell in answers + above}
    moved = [cell for cell in cells if id(cell) in moving]
    cells[:] = [cell for cell in cells if id(cell) not in moving]
    place = _index(cells, stub) + 1
    cells[place:place] = moved


def _adopt_writing(cells: list[Cell]) -> None:
    """Whatever was added between a written question and the next prompt is its answer."""
    for place in [place for place, cell in enumerate(cells) if cell.role == "written"]:
        for cell in _run_of_own(cells, place, -1) + _run_of_own(cells, place):
            cell.role, cell.task = "written", cells[place].task


def _run_of_own(cells: list[Cell], place: int, step: int = 1) -> list[Cell]:
    """The added cells that directly follow this place, or with a step of -1, precede it."""
    beside = cells[place + 1 :] if step > 0 else cells[:place][::-1]
    return list(takewhile(lambda cell: cell.role == "own", beside))


def _index(cells: list[Cell], wanted: Cell) -> int:
    return next(place for place, cell in enumerate(cells) if cell is wanted)


def parsed(source: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(TransformerManager().transform_cell(source))
    except (SyntaxError, ValueError, RecursionError):
        return None


def _code(source: str) -> str:
    """The source without its comments and layout."""
    tree = parsed(source)
    return ast.unparse(tree) if tree else source


def _names(source: str) -> set[str]:
    tree = parsed(source)
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)} if tree else set()


def _defined(source: str) -> set[str]:
    """The names that a cell gives a value to, outside any function."""
    tree = parsed(source)
    if tree is None:
        return set(re.findall(r"^(?:def +)?(\w+) *[(=]", source, re.M))
    names, waiting = set(), list[ast.AST](tree.body)
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            names.add(node.name)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        elif not isinstance(node, ast.comprehension):
            waiting += ast.iter_child_nodes(node)
    return names
