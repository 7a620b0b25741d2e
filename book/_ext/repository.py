"""Tell readers where the book's source is: in an archive, and at FAIRLM_REPOSITORY if that is set.

That address gives the toolbar's buttons, the clone command, and each notebook's set-up cell.
"""

import json
import os
import posixpath
import re
import shlex
import shutil
import subprocess
import zipfile
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlparse

import nbformat
import pathspec

MARKER = "<!-- how to get the book -->"
FOLDER = "fairlm-book"
COLAB_BRANCH = "colab"  # the workflow pushes the addressed notebooks there
NOTEBOOKS = ("notebooks/*.ipynb", "course/student/*.ipynb")
# Only these are archived, so that marks or submissions kept beside them are never published.
SOURCE = (
    ".ci .github .gitignore CITATION.cff CONTRIBUTING.md LICENSE Makefile README.md _config.yml "
    "_toc.yml benchmarks book course docs fairlm_core notebooks pyproject.toml requirements.txt "
    "tests tools"
)


def address() -> str:
    given = os.environ.get("FAIRLM_REPOSITORY", "").strip().rstrip("/")
    if urlparse(given).scheme.startswith("http") and urlparse(given).username:
        raise ValueError("FAIRLM_REPOSITORY holds a login, which every page would show. Remove it.")
    return given


def on_github(repository: str) -> str:
    """The repository as "owner/name", or nothing if it is elsewhere."""
    found = re.fullmatch(r"(?:https://|git@)github\.com[/:]([^/]+/[^/]+?)(?:\.git)?", repository)
    return found[1] if found else ""


def buttons(repository: str, path: str) -> list[dict[str, Any]]:
    """The toolbar's additions for the page made from `path`, in the theme's form."""

    def link(label: str, text: str, icon: str, url: str) -> dict[str, Any]:
        shown = {"text": text, "tooltip": text, "icon": f"fas fa-{icon}"}
        return {"type": "link", "label": label, "url": url, **shown}

    if not (github := on_github(repository)):
        plain = link("repository", "Repository", "code-branch", repository) | {"text": ""}
        return [plain] * repository.startswith("http")
    home = f"https://github.com/{github}"
    edited = re.sub(r"^notebooks/(\w+)\.ipynb$", r"notebooks/src/\1.py", path)
    links = [
        link("repository", "Repository", "code-branch", home),
        link("source", "This page's source", "code", f"{home}/blob/HEAD/{edited}"),
        link("issue", "Report a mistake", "lightbulb", f"{home}/issues/new?title={quote(path)}"),
    ]
    menu = {"type": "group", "label": "source-buttons", "tooltip": "Source", "buttons": links}
    there = f"https://colab.research.google.com/github/{github}/blob/{COLAB_BRANCH}/{path}"
    colab = link("colab", "Run on Colab", "rocket", there) | {"text": ""}
    return [*[colab] * path.endswith(".ipynb"), menu | {"icon": "fab fa-github"}]


def instructions(repository: str) -> str:
    """The set-up page's words on getting a copy."""
    archive = (
        f'<a href="../{FOLDER}.zip" download>the book\'s source, {FOLDER}.zip</a>, '
        f"unpack it, and go into the folder `{FOLDER}`."
    )
    if not repository:
        return f"Download {archive}"
    clone = (
        f"```sh\ngit clone {shlex.quote(repository)} {FOLDER}\ncd {FOLDER}\n```\n\n"
        f"Without git, download {archive}"
    )
    colab = (
        "\n\n```{tip}\nTo install nothing, press the rocket at the top of a chapter or an "
        "assignment. It opens on Google Colab, which needs a Google account.\n```"
    )
    return clone + colab * bool(on_github(repository))


def addressed(text: str, path: str, repository: str) -> str:
    """A notebook that knows where to fetch the book, and whose links work away from it."""
    notebook, github = nbformat.reads(text, as_version=4), on_github(repository)

    def absolute(link: re.Match[str]) -> str:
        target = posixpath.normpath(posixpath.join(posixpath.dirname(path), link[1]))
        return f"](https://github.com/{github}/blob/HEAD/{target}"

    for cell in notebook.cells:
        if "set-up" in cell.metadata.get("tags", ()):
            call = f"set_up({json.dumps(repository)})"
            cell.source = cell.source.removesuffix("set_up()") + call
        elif github and cell.cell_type == "markdown":
            cell.source = re.sub(r"\]\(([\w./-]+\.(?:md|ipynb))(?=[#)])", absolute, cell.source)
    return str(nbformat.writes(notebook))


def source_files(root: Path) -> list[str]:
    """What git tracks, or in an unpacked archive what git would not ignore."""
    if (root / ".git").exists() and shutil.which("git"):
        command = ["git", "ls-files", "-z", *SOURCE.split()]
        listed = subprocess.check_output(command, cwd=root, encoding="utf-8").split("\0")
    else:
        rules = (root / ".gitignore").read_text(encoding="utf-8").splitlines()
        ignored = pathspec.GitIgnoreSpec.from_lines(rules)
        found = (own for top in SOURCE.split() for own in [root / top, *(root / top).rglob("*")])
        names = (own.relative_to(root).as_posix() for own in found)
        listed = [name for name in names if not ignored.match_file(name)]
    return sorted(name for name in listed if (root / name).is_file())


def write_archive(root: Path, target: Path) -> None:
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for name in source_files(root):
            archive.write(root / name, f"{FOLDER}/{name}")


def fill_in(app: Any, page: str, source: list[str]) -> None:
    source[0] = source[0].replace(MARKER, instructions(address()))


def add_buttons(app: Any, page: str, template: str, context: dict[str, Any], doctree: Any) -> None:
    if suffix := context.get("page_source_suffix"):
        context["header_buttons"][:0] = buttons(address(), page + suffix)


def hand_out(app: Any, error: Exception | None) -> None:
    if error or app.builder.format != "html":
        return
    root, out = Path(app.srcdir), Path(app.outdir)
    write_archive(root, out / f"{FOLDER}.zip")
    if not address():
        return
    for own in (own for pattern in NOTEBOOKS for own in root.glob(pattern)):
        path = own.relative_to(root).as_posix()
        text = addressed(own.read_text(encoding="utf-8"), path, address())
        (out / "_sources" / path).write_text(text, encoding="utf-8")


def setup(app: Any) -> None:
    app.add_config_value("fairlm_repository", address(), "env")  # a new one rebuilds every page
    app.connect("source-read", fill_in)
    app.connect("html-page-context", add_buttons, priority=600)  # after the theme's own
    app.connect("build-finished", hand_out)
