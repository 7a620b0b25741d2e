"""A notebook away from the book: its first cell, the repository's address and the archive."""

import os
import re
import shutil
import subprocess
import sys
import venv
import zipfile
from pathlib import Path
from types import SimpleNamespace

import nbformat
import pytest

from book._ext import repository
from tools import notebooks
from tools.set_up_cell import set_up_cell

ROOT = Path(__file__).parents[1]
GITHUB = "https://github.com/OWNER/NAME"
HANDED_OUT = [path for pattern in repository.NOTEBOOKS for path in sorted(ROOT.glob(pattern))]
# Stands in for pip, which would take minutes. It logs its arguments and makes empty packages.
PIP = """
import pathlib, sys
site = pathlib.Path(__file__).parent
with open("pip.log", "a", encoding="utf-8") as log:
    print(*sys.argv[1:], file=log)
for name in "fairlm_core accelerate fastapi ipywidgets uvicorn".split():
    (site / f"{name}.py").touch()
for record in site.glob("old-1.dist-info/METADATA"):
    record.write_text("Name: old\\nVersion: 2", encoding="utf-8")
"""


def git(folder, *arguments):
    if not shutil.which("git"):
        pytest.skip("needs git")
    author = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    subprocess.run(["git", *author, *arguments], cwd=folder, check=True, capture_output=True)


@pytest.fixture
def small_book(tmp_path):
    book = tmp_path / "origin"
    (book / "notebooks").mkdir(parents=True)
    for name in ("notebooks/set_up.py", ".gitignore"):
        shutil.copy(ROOT / name, book / name)
    (book / "notebooks/survey.py").write_text("WHERE = __file__", encoding="utf-8")
    return book


@pytest.fixture
def reader(tmp_path):
    """An empty folder and an empty environment."""
    folder, builder = tmp_path / "my földer", venv.EnvBuilder()
    folder.mkdir()
    builder.create(tmp_path / "env")
    python = builder.ensure_directories(tmp_path / "env").env_exec_cmd
    site = next((tmp_path / "env").rglob("site-packages"))
    (site / "pip.py").write_text(PIP, encoding="utf-8")

    def run(address="", *, chapter=True, where=folder, first=""):
        text = nbformat.writes(nbformat.v4.new_notebook(cells=[set_up_cell(chapter=chapter)]))
        (cell,) = nbformat.reads(repository.addressed(text, "x.ipynb", address), 4).cells
        use = "import fairlm_core" + ", survey; print(survey.WHERE)" * chapter
        command = [python, "-c", f"{first}\n{cell.source}\n{use}"]
        alone = os.environ | {"PYTHONPATH": "", "PYTHONUTF8": "1"}
        return subprocess.run(command, cwd=where, env=alone, capture_output=True, encoding="utf-8")

    return SimpleNamespace(folder=folder, site=site, run=run)


@pytest.mark.parametrize("chapter", [True, False])
def test_a_lone_notebook_clones_and_installs_the_book_once(small_book, reader, chapter):
    for step in (["init"], ["add", "."], ["commit", "-m", "The book"]):
        git(small_book, *step)
    for _ in range(2):
        done = reader.run(small_book.as_uri(), chapter=chapter)
        assert done.returncode == 0, done.stderr
    copy = reader.folder / "fairlm-book"
    assert done.stdout.strip() == str(copy / "notebooks" / "survey.py") * chapter
    log = (reader.folder / "pip.log").read_text("utf-8")
    assert log == f"install --quiet {copy}[chapters]\n"


def test_without_an_address_it_asks_for_the_archive_and_then_uses_it(small_book, reader):
    assert "Download fairlm-book.zip" in reader.run().stderr
    repository.write_archive(small_book, reader.folder / "fairlm-book.zip")
    assert reader.run().stdout.strip().endswith(str(Path("fairlm-book/notebooks/survey.py")))


def test_a_wrong_address_is_named_and_leaves_nothing(reader, tmp_path):
    address = (tmp_path / "absent").as_uri()
    assert f"Could not clone {address}" in reader.run(address).stderr
    assert not list(reader.folder.iterdir())


def test_a_library_replaced_while_in_use_asks_for_a_restart(small_book, reader):
    (reader.site / "old.py").touch()
    (record := reader.site / "old-1.dist-info").mkdir()
    (record / "METADATA").write_text("Name: old\nVersion: 1", encoding="utf-8")
    (record / "top_level.txt").write_text("old", encoding="utf-8")
    stopped = reader.run(where=small_book, first="import old")
    assert "new versions of old. Restart the kernel" in stopped.stderr
    assert reader.run(where=small_book, first="import old").returncode == 0


@pytest.mark.parametrize("inside", [True, False])
def test_with_the_books_own_environment_nothing_is_fetched_or_said(tmp_path, inside):
    program = set_up_cell(chapter=True).source + "\nimport labs; print(labs.__path__[0])"
    where = notebooks.NOTEBOOKS if inside else tmp_path
    said = subprocess.check_output([sys.executable, "-c", program], cwd=where, encoding="utf-8")
    assert said.strip() == str(notebooks.NOTEBOOKS / "labs") and not list(tmp_path.iterdir())


@pytest.mark.parametrize("path", HANDED_OUT, ids=lambda path: path.stem)
def test_a_handed_out_notebook_starts_with_set_up_and_its_links_leave_the_folder(path):
    name = path.relative_to(ROOT).as_posix()
    cells = nbformat.reads(repository.addressed(path.read_text("utf-8"), name, GITHUB), 4).cells
    first = next(cell for cell in cells if cell.cell_type == "code")
    assert first.source.endswith(f'\nset_up("{GITHUB}")')
    prose = "".join(cell.source for cell in cells if cell.cell_type == "markdown")
    for link in (after.partition(")")[0] for after in prose.split("](")[1:]):
        file = link.partition("#")[0].removeprefix(f"{GITHUB}/blob/HEAD/")
        assert link.startswith(("http", "#")), link
        assert file.startswith("http") or (ROOT / file).exists(), link


@pytest.mark.parametrize("address", [GITHUB, f"{GITHUB}.git", "git@github.com:OWNER/NAME.git"])
def test_one_address_gives_every_button_and_the_clone_command(address):
    colab, menu = repository.buttons(address, "notebooks/similarity.ipynb")
    assert colab["url"] == (
        "https://colab.research.google.com/github/OWNER/NAME/blob/colab/notebooks/similarity.ipynb"
    )
    assert [button["url"].removeprefix(GITHUB) for button in menu["buttons"]] == [
        "",
        "/blob/HEAD/notebooks/src/similarity.py",
        "/issues/new?title=notebooks/similarity.ipynb",
    ]
    assert len(repository.buttons(address, "book/setup.md")) == 1
    assert f"git clone {address} fairlm-book" in repository.instructions(address)


def test_no_address_is_invented_and_no_login_is_published(monkeypatch):
    assert repository.buttons("", "book/setup.md") == []
    assert repository.buttons("file:///srv/book", "notebooks/primer.ipynb") == []
    assert "colab" not in repository.instructions("https://git.example.org/a/b").lower()
    monkeypatch.setenv("FAIRLM_REPOSITORY", "https://token@github.com/OWNER/NAME")
    with pytest.raises(ValueError, match="login"):
        repository.address()


def test_the_archive_has_all_the_source_and_nothing_private(small_book):
    for name in ("grades.csv", "submissions/a.ipynb", "notebooks/__pycache__/a.pyc"):
        (small_book / name).parent.mkdir(exist_ok=True)
        (small_book / name).touch()
    expected = [".gitignore", "notebooks/set_up.py", "notebooks/survey.py"]
    assert repository.source_files(small_book) == expected
    for step in (["init"], ["add", "."]):
        git(small_book, *step)
    (small_book / "notebooks/my notes.ipynb").touch()
    assert repository.source_files(small_book) == expected
    if (ROOT / ".git").exists():
        tracked = subprocess.check_output(["git", "ls-files"], cwd=ROOT, encoding="utf-8")
        assert repository.source_files(ROOT) == sorted(tracked.splitlines())


@pytest.mark.browser
def test_the_built_book_says_where_its_source_is():
    built = ROOT / "_build/html"
    if not built.exists():
        pytest.skip("needs `make book`")
    page = (built / "book/setup.html").read_text("utf-8")
    if address := repository.address():
        assert address in page
        assert address in (built / "_sources/notebooks/primer.ipynb").read_text("utf-8")
    assert 'href="../fairlm-book.zip"' in page
    assert (f"git clone {address}" in re.sub("<.*?>", "", page)) == bool(address)
    with zipfile.ZipFile(built / "fairlm-book.zip") as archive:
        assert {"fairlm-book/Makefile", "fairlm-book/notebooks/set_up.py"} < {*archive.namelist()}
