"""The instructor's commands. They need `pip install -e ".[instructor]"`.

python -m tools.course release [NAME ...]        the students' notebooks
python -m tools.course grade NAME FOLDER         one line of a CSV file for each submission
python -m tools.course prefetch                  the models, for a room with no network
"""

import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import pandas as pd
import typer

from fairlm_core.errors import InputError, unknown
from fairlm_core.saving import check_writable, for_spreadsheets, write_whole
from tools import assignments, grading

Sources = Annotated[Path, typer.Option(help="A folder of assignments, such as your private copy.")]

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.command()
def release(
    names: Annotated[list[str] | None, typer.Argument(help="Default: all of them.")] = None,
    sources: Sources = assignments.SOURCES,
    out: Annotated[Path, typer.Option(help="The folder to write to.")] = assignments.STUDENT,
) -> None:
    """Write the students' notebooks, without solutions and hidden tests."""
    with tempfile.TemporaryDirectory() as folder:
        for name in names or assignments.names(sources):
            print(assignments.release(name, Path(folder), out, sources))


@app.command()
def grade(
    name: Annotated[str, typer.Argument(help="The assignment.")],
    folder: Annotated[Path, typer.Argument(help="A notebook or a folder for each student.")],
    out: Annotated[Path, typer.Option(help="A new CSV file.")] = Path("grades.csv"),
    sources: Sources = assignments.SOURCES,
    seconds: Annotated[int, typer.Option(min=1, help="The longest that a cell may take.")] = 120,
) -> None:
    """Run every submission, and write its automatic marks. This runs the students' code."""
    entries = grading.submissions(folder)
    check_writable(out)
    if out.exists():
        raise InputError(f"{out} already exists, and may hold your marks. Choose another --out.")
    tasks = assignments.marked_cells(assignments.solution(name, sources), "check")
    columns = ["student", "file", "status", "automatic", "out_of", *tasks, "written_to_mark"]
    rows = []
    with tempfile.TemporaryDirectory() as course:
        assignments.set_up(name, Path(course), sources)
        for row in grading.grade_all(name, entries, Path(course), seconds):
            rows.append(row)
            table = pd.DataFrame(rows, columns=[*columns, "notes"], dtype=object)
            write_whole(out, for_spreadsheets(table))
            mark = f"{row['automatic']}/{row['out_of']}" if "out_of" in row else row["status"]
            print(f"{row['student']}: {mark}. {row['notes']}".strip(), flush=True)


@app.command()
def prefetch(
    only: Annotated[list[str] | None, typer.Argument(help="Default: all the book's.")] = None,
) -> None:
    """Download models, at the book's revisions, into the folder that HF_HOME names."""
    from huggingface_hub import snapshot_download

    from fairlm_core.models.revisions import PINNED_REVISIONS

    if stray := set(only or ()) - set(PINNED_REVISIONS):
        raise unknown("model", min(stray), PINNED_REVISIONS)
    for model in only or PINNED_REVISIONS:
        # Each repository also holds its weights in several formats that are never read.
        wanted = ["*.json", "*.txt", "*.model", "*.jinja", "model.safetensors"]
        revision = PINNED_REVISIONS[model]
        snapshot_download(model, revision=revision, allow_patterns=wanted, ignore_patterns="*/*")
        print(model)


def main() -> None:
    try:
        if not find_spec("nbgrader"):
            raise InputError('This needs nbgrader. Run `pip install -e ".[instructor]"`.')
        app()
    except InputError as error:
        print(error, file=sys.stderr)
        sys.exit(2)


if __name__ == "__main__":
    main()
