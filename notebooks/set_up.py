"""Let a notebook that lies elsewhere use this copy of the book. Its first cell runs this."""

import importlib
import subprocess
import sys
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

NOTEBOOKS = Path(__file__).resolve().parent
NEEDED = ("fairlm_core", "accelerate", "fastapi", "ipywidgets", "uvicorn")


def versions() -> dict[str, str]:
    return {found.name: found.version for found in metadata.distributions()}


def replaced_in_use(before: dict[str, str]) -> list[str]:
    """The libraries that pip has just replaced, and of which Python still holds the old."""
    changed = {name for name, new in versions().items() if before.get(name, new) != new}
    owners = metadata.packages_distributions()
    # Every Python loads setuptools' `_distutils_hack`, whose age does no harm.
    loaded = [module for module in list(sys.modules) if not module.startswith("_")]
    return sorted(changed & {name for own in loaded for name in owners.get(own, ())})


def install() -> None:
    print(
        "Installing the book's package and its libraries. This takes a few minutes.",
        flush=True,
    )
    before = versions()
    command = [
        sys.executable,
        "-m",
        "pip",
        "install",
        "--quiet",
        f"{NOTEBOOKS.parent}[chapters]",
    ]
    done = subprocess.run(
        command, capture_output=True, encoding="utf-8", errors="replace"
    )
    if done.returncode:
        raise RuntimeError(f"pip could not install the book:\n{done.stderr[-2000:]}")
    importlib.invalidate_caches()
    if stale := replaced_in_use(before):
        raise RuntimeError(
            f"Installed, with new versions of {', '.join(stale)}. Restart the kernel "
            "(on Colab: Runtime → Restart session), and run all the cells again."
        )
    print(
        "Done. If the text boxes do not appear, reload this page and run all the cells again."
    )


if __name__ == "__main__":
    if not all(map(find_spec, NEEDED)):
        install()
    sys.path.insert(0, str(NOTEBOOKS))  # for `survey` and `labs`
