"""The first code cell of every chapter and assignment, which lets a lone notebook run.

It only finds or fetches a copy of the book. `notebooks/set_up.py`, in that copy, does the rest.
"""

from string import Template
from typing import Any

import nbformat

# The committed notebooks have no address. book/_ext/repository.py puts one in those it hands out.
CODE = Template("""\
# Set-up, for a notebook that is not in a copy of the book. Otherwise it does nothing.
def set_up(repository=""):
    import runpy
    import shutil
    import subprocess
    from importlib.util import find_spec
    from pathlib import Path

    core = find_spec("fairlm_core")
    if $ready:
        return
    fetched, archive = Path("fairlm-book").resolve(), Path("fairlm-book.zip")
    nearby = [fetched, *fetched.parents, *(Path(core.origin).parents if core else ())]
    book = next((f for f in nearby if (f / "notebooks/set_up.py").exists()), None)
    if not book and archive.exists():
        shutil.unpack_archive(archive)
    elif not book and repository:
        command = ["git", "clone", "--quiet", "--depth=1", repository, fetched]
        if not shutil.which("git") or subprocess.run(command).returncode:
            raise RuntimeError(f"Could not clone {repository} with git.")
    elif not book:
        raise RuntimeError(
            f"This notebook needs the book's files. Download {archive} from the book's "
            f"page 'Setting up', put it in {Path.cwd()}, and run this cell again."
        )
    runpy.run_path(str((book or fetched) / "notebooks/set_up.py"), run_name="__main__")


set_up()""")


def set_up_cell(*, chapter: bool) -> Any:
    """An assignment needs only the package. A chapter also needs the modules beside it."""
    ready = 'core and Path("survey.py").exists()' if chapter else "core"
    metadata = {"tags": ["set-up", "remove-cell"], "jupyter": {"source_hidden": True}}
    return nbformat.v4.new_code_cell(CODE.substitute(ready=ready), id="set-up", metadata=metadata)
