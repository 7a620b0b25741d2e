"""Execute the chapters' sources into notebooks, and check that the committed ones are current.

python -m tools.notebooks run [NAME ...]      full size; rewrites notebooks/NAME.ipynb
python -m tools.notebooks prose [NAME ...]    runs nothing; for edits that change no code
python -m tools.notebooks check [NAME ...]    small size; compares and writes nothing
"""

import os
import re
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Annotated, Any

import jupytext
import nbformat
import papermill
import typer

from fairlm_core import catalog
from fairlm_core.datasets import fetch
from fairlm_core.display.asking import WIDGET_VIEW
from tools.folded_code import expanded
from tools.preparation import with_assignment
from tools.quizzes import with_quiz
from tools.references import cited
from tools.set_up_cell import set_up_cell

NOTEBOOKS = Path(__file__).resolve().parents[1] / "notebooks"
KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
QUIET = {"TQDM_DISABLE": "1", "HF_HUB_VERBOSITY": "error"}

Notebook = Any
Names = Annotated[list[str] | None, typer.Argument(help="Default: every chapter.")]

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.command()
def run(names: Names = None) -> None:
    """Execute at full size, and rewrite each notebook that changed."""
    for name in _chosen(names):
        _commit(execute(read_source(name), name, quick=False), name)


@app.command()
def prose(names: Names = None) -> None:
    """Bring the prose up to date and keep the outputs, where no code has changed."""
    changed = []
    for name in _chosen(names):
        exists = (NOTEBOOKS / f"{name}.ipynb").exists()
        if notebook := exists and with_outputs(read_source(name), read_committed(name)):
            _commit(notebook, name)
        else:
            changed.append(name)
    if changed:
        sys.exit(f'The code changed, so run `make notebooks ONLY="{" ".join(changed)}"`.')


@app.command()
def check(names: Names = None, jobs: Annotated[int, typer.Option(min=1)] = 1) -> None:
    """Execute at small size, solutions included, and fail if a committed notebook is stale."""
    with ProcessPoolExecutor(jobs) as pool:
        problems = [problem for found in pool.map(_problems, _chosen(names)) for problem in found]
    if problems:
        sys.exit("\n".join(problems))


def _problems(name: str) -> list[str]:
    source, committed = read_source(name), read_committed(name)
    stale = source_differences(source, committed)
    if not stale:
        source.cells += solution_cells(source)
        try:
            stale = worked_differences(execute(source, name, quick=True), committed)
        except papermill.PapermillExecutionError as error:
            return [f"{name}: {error}"]
    return [f"{name}: {problem}. Run `make notebooks ONLY={name}`." for problem in stale]


def chapter_names() -> list[str]:
    return sorted(path.stem for path in (NOTEBOOKS / "src").glob("*.py"))


def read_source(name: str) -> Notebook:
    source = jupytext.read(NOTEBOOKS / "src" / f"{name}.py", fmt="py:percent")
    for cell in source.cells:
        if cell.cell_type == "markdown":
            cell.source = expanded(cited(cell.source, NOTEBOOKS.name), name)
            cell.source = with_assignment(cell.source, name)
    source.cells = with_quiz(source.cells, name)
    source.cells.insert(1, set_up_cell(chapter=True))  # below the title
    return source


def read_committed(name: str) -> Notebook:
    return nbformat.read(NOTEBOOKS / f"{name}.ipynb", as_version=4)


def tags(cell: Any) -> list[str]:
    return list(cell.metadata.get("tags", []))


def solution_cells(source: Notebook) -> list[Any]:
    """The code in the exercises' solutions, which may use anything that the chapter computed."""
    prose = "\n".join(cell.source for cell in source.cells if cell.cell_type == "markdown")
    blocks = re.findall(r"^```python\n(.*?)^```", prose, flags=re.MULTILINE | re.DOTALL)
    return [nbformat.v4.new_code_cell(code, metadata={"tags": ["benchmark"]}) for code in blocks]


def source_differences(source: Notebook, committed: Notebook) -> list[str]:
    expected, found = (
        [(c.cell_type, c.source, tags(c)) for c in n.cells] for n in (source, committed)
    )
    if expected != found:
        return ["the notebook does not match its source (if only in prose, `make prose` mends it)"]
    return [
        f"cell {number} was never executed"
        for number, cell in enumerate(committed.cells, 1)
        if cell.cell_type == "code" and cell.execution_count is None
    ]


def with_outputs(source: Notebook, committed: Notebook) -> Notebook | None:
    """The source with the committed outputs; None unless its code cells are the same ones."""
    cells = [nbformat.from_dict(cell) for cell in source.cells]
    new, old = ([c for c in own if c.cell_type == "code"] for own in (cells, committed.cells))
    # The set-up cell does nothing here, so its code cannot change an output.
    now, before = (["set-up" in tags(cell) or cell.source for cell in own] for own in (new, old))
    if now != before:
        return None
    for cell, ran in zip(new, old, strict=True):
        cell.execution_count, cell.outputs = ran.execution_count, ran.outputs
    return _finished(cells)


def worked_differences(fresh: Notebook, committed: Notebook) -> list[str]:
    """Compare the text of the worked examples, which does not depend on the sample size."""
    return [
        f"the worked example in cell {number} gives {_text(new)!r}, not {_text(old)!r}"
        for number, (new, old) in enumerate(zip(fresh.cells, committed.cells, strict=False), 1)
        if "worked" in tags(new) and _text(new) != _text(old)
    ]


def execute(source: Notebook, name: str, *, quick: bool) -> Notebook:
    """Run a notebook with papermill, and return it with outputs and without run-time metadata."""
    chapter = catalog.CHAPTERS.get(name)
    absent = [data for data in (chapter.datasets if chapter else ()) if not fetch.is_present(data)]
    if absent:
        message = f"{name}: benchmark cells left out; run `fairlm data fetch {' '.join(absent)}`."
        if os.environ.get("FAIRLM_NO_SKIPS") and not os.environ.get("FAIRLM_OPTIONAL_DATA"):
            sys.exit(message)
        print(message)
    cells = [nbformat.from_dict(cell) for cell in source.cells]
    kept = [cell for cell in cells if not (absent and "benchmark" in tags(cell))]
    started = time.monotonic()
    os.environ.update(QUIET)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / f"{name}.ipynb"
        nbformat.write(nbformat.v4.new_notebook(cells=kept, metadata={"kernelspec": KERNEL}), path)
        parameters = {"quick": True} if quick else None
        ran = papermill.execute_notebook(
            path, None, parameters, cwd=NOTEBOOKS, progress_bar=False, log_output=False
        )
    print(f"{name}: ran in {time.monotonic() - started:.0f} s", flush=True)
    results = [cell for cell in ran.cells if "injected-parameters" not in tags(cell)]
    for cell, result in zip(kept, results, strict=True):
        if cell.cell_type == "code":
            cell.execution_count, cell.outputs = result.execution_count, _tidy(result.outputs)
    return _finished(cells)


def _commit(notebook: Notebook, name: str) -> None:
    path, text = NOTEBOOKS / f"{name}.ipynb", nbformat.writes(notebook) + "\n"
    if not path.exists() or path.read_text(encoding="utf-8") != text:
        path.write_text(text, encoding="utf-8")


def _finished(cells: list[Any]) -> Notebook:
    for number, cell in enumerate(cells, 1):
        cell.id = f"cell-{number}"
        cell.metadata = {"tags": tags(cell)} if tags(cell) else {}
        if {"hide-input", "remove-input", "set-up"} & set(tags(cell)):
            cell.metadata["jupyter"] = {"source_hidden": True}  # folded in JupyterLab too
    metadata = {"kernelspec": KERNEL, "language_info": {"name": "python"}}
    return nbformat.v4.new_notebook(cells=cells, metadata=metadata)


def _tidy(outputs: list[Any]) -> list[Any]:
    """Drop what dies with the kernel, and join text that arrived in pieces."""
    tidied: list[Any] = []
    for output in outputs:
        if output.get("data", {}).pop(WIDGET_VIEW, None) and "text/html" not in output.data:
            continue
        if "name" in output and tidied and tidied[-1].get("name") == output.name:
            tidied[-1].text += output.text
        else:
            tidied.append(output)
    return tidied


def _text(cell: Any) -> str:
    texts = (
        output.get("text") or output.data.get("text/markdown") or output.data.get("text/plain", "")
        for output in cell.outputs
    )
    return re.sub(r"\s+", " ", " ".join(texts)).strip()


def _chosen(names: list[str] | None) -> list[str]:
    if stray := set(names or []) - set(chapter_names()):
        sys.exit(f"No chapter {min(stray)}. Choose from: {', '.join(chapter_names())}.")
    return names or chapter_names()


if __name__ == "__main__":
    app()
