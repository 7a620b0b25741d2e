"""Find who handed in which files, in a download from Moodle or Canvas or in a plain folder."""

import io
import re
import time
import unicodedata
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path, PurePath
from zipfile import BadZipFile, ZipFile

from fairlm_core.errors import InputError

Parts = tuple[str, ...]

MOODLE = re.compile(r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_[a-z]+(_(?P<own>.*))?")
CANVAS = re.compile(
    r"((?P<name>.*?)_)??(?P<late>(LATE|late)_)?(?P<id>(?<=_)[1-9]\d*|anon_[A-Za-z0-9]{5})_"
    r"((?P<upload>[1-9]\d*)_(?P<own>.+)|(text|link)\.html)"
)
LITTER = re.compile(r"\..*|__MACOSX|__pycache__|Thumbs\.db|desktop\.ini|~\$.*")
MOST_BYTES, MOST_NESTED = 200_000_000, 3
# zipfile raises RuntimeError for a password, and for a compression that it lacks.
UNREADABLE = (OSError, BadZipFile, RuntimeError, EOFError, zlib.error)


@dataclass(frozen=True)
class File:
    parts: Parts  # its path in the download, where a zip counts as a folder
    size: int
    date: tuple[int, ...]
    read: Callable[[], bytes]
    name: str  # as the student named it
    late: bool = False
    upload: int = 0  # Canvas numbers files in the order of their upload

    def __str__(self) -> str:
        return "/".join(self.parts)

    def content(self) -> bytes:
        """Its bytes, or none if it is damaged, locked or too large."""
        try:
            return self.read() if self.size <= MOST_BYTES else b""
        except UNREADABLE:
            return b""


@dataclass
class Submission:
    name: str
    system: str = ""  # "moodle", "canvas", or nothing for a plain file or folder
    id: str = ""
    files: list[File] = field(default_factory=list)

    @property
    def key(self) -> str:
        """What marks are kept under. It outlasts a new file, a new order and a changed name."""
        return f"{self.system}/{self.id}" if self.system else self.name


def submissions(download: Path, ours: Sequence[Path] = ()) -> list[Submission]:
    """One for each person, by name. `ours` are files and folders that are nobody's work."""
    skipped = {path.resolve() for path in ours}
    files, people = _files(download, skipped), dict[str, Submission]()
    owners = _moodle_owners(files)
    owners |= _canvas_owners([file for file in files if file.parts not in owners])
    wrappers = {parts[:n] for parts, (depth, _, _) in owners.items() for n in range(depth + 1)}
    if download.is_file():
        wrappers |= _zipped_wrappers(files)
    for file in files:
        if file.parts in owners:
            _, system, named = owners[file.parts]
            person = Submission(named["name"] or named["id"], system, named["id"])
            file = _as_uploaded(file, named)
        else:
            depth = max(n for n in range(len(file.parts)) if not n or file.parts[:n] in wrappers)
            top = file.parts[depth]
            if owners and top.lower().endswith((".csv", ".xlsx")):
                continue  # the class list, saved among the submissions
            is_file = depth == len(file.parts) - 1 or top.lower().endswith(".zip")
            person = Submission(PurePath(top).stem if is_file else top)
        people.setdefault(person.key, person).files.append(file)
    if download.is_dir() and not owners:
        for path in _listed(download, skipped):
            if path.is_dir():
                name = _composed(path.name)
                people.setdefault(name, Submission(name))  # even an empty folder is a student
    if not people:
        raise InputError(f"There are no submissions in {download}.")
    return sorted(people.values(), key=lambda person: (letters(person.name), person.key))


def letters(name: str) -> str:
    """A name without its accents and capitals, to sort and match by."""
    apart = unicodedata.normalize("NFKD", name.casefold())
    return "".join(letter for letter in apart if not unicodedata.combining(letter))


Owners = dict[Parts, tuple[int, str, re.Match[str]]]  # the depth of the part that names the owner


def _moodle_owners(files: list[File]) -> Owners:
    return {
        file.parts: (depth, "moodle", named)
        for file in files
        for depth, part in reversed(list(enumerate(file.parts)))
        if (named := MOODLE.fullmatch(part))
    }


def _canvas_owners(files: list[File]) -> Owners:
    """A name such as results_2024_11_final.csv looks like Canvas's, so its company counts too."""
    entries: dict[Parts, set[str]] = defaultdict(set)
    for file in files:
        for depth, part in enumerate(file.parts):
            entries[file.parts[:depth]].add(part)
    folders = set()
    for folder, names in entries.items():
        named = [match for name in names if (match := CANVAS.fullmatch(name))]
        uploads = [(m["upload"], m["id"], m["own"]) for m in named if m["upload"]]
        one_file_a_number = len({upload[0] for upload in uploads}) == len(set(uploads))
        if one_file_a_number and (not folder or len(named) > len(names) / 2):
            folders.add(folder)
    return {
        file.parts: (depth, "canvas", match)
        for file in files
        for depth, part in reversed(list(enumerate(file.parts)))
        if file.parts[:depth] in folders and (match := CANVAS.fullmatch(part))
    }


def _as_uploaded(file: File, named: re.Match[str]) -> File:
    found = named.groupdict()
    name = found["own"] if found["own"] and file.name == named[0] else file.name
    return replace(
        file, name=name, late=bool(found.get("late")), upload=int(found.get("upload") or 0)
    )


def _zipped_wrappers(files: list[File]) -> set[Parts]:
    """Zipping a folder of students puts that folder's name before theirs."""
    holders = [file.parts for file in files if file.name.lower().endswith(".ipynb")]
    shared = 0
    while holders and all(len(p) > shared + 1 and p[shared] == holders[0][shared] for p in holders):
        shared += 1
    return {holders[0][:shared]} if len(holders) > 1 else set()


def _files(download: Path, skipped: set[Path]) -> list[File]:
    if not download.exists():
        raise InputError(f"There is no folder or zip file {download}.")
    if download.is_file():
        try:
            return list(_unzipped(download, (), 1))
        except UNREADABLE as error:
            raise InputError(
                f"{download} is not a folder, or a zip file that can be read. If it was "
                "downloaded only in part, download it again."
            ) from error
    return list(_in_folder(download, (), skipped))


def _listed(folder: Path, skipped: set[Path]) -> list[Path]:
    paths = sorted(path for path in folder.iterdir() if not LITTER.fullmatch(path.name))
    return [path for path in paths if path.resolve() not in skipped]


def _in_folder(folder: Path, above: Parts, skipped: set[Path]) -> Iterator[File]:
    for path in _listed(folder, skipped):
        parts = (*above, _composed(path.name))
        if path.is_dir() and not (above and path.is_symlink()):
            yield from _in_folder(path, parts, skipped)
        elif path.is_file():
            size, date = path.stat().st_size, time.localtime(path.stat().st_mtime)[:6]
            yield from _opened(File(parts, size, date, path.read_bytes, parts[-1]), 0)


def _opened(file: File, nested: int) -> list[File]:
    """A zip's files, or any other file itself."""
    if not file.name.lower().endswith(".zip") or nested > MOST_NESTED:
        return [file]
    try:
        content = io.BytesIO(file.read() if not nested else file.content())
        return list(_unzipped(content, file.parts, nested + 1)) or [file]
    except UNREADABLE:
        return [file]


def _unzipped(source: Path | io.BytesIO, above: Parts, nested: int) -> Iterator[File]:
    """Nothing is unpacked to disk, so a name in the archive is never a path to write to."""
    try:
        archive = ZipFile(source, metadata_encoding="utf-8")  # macOS writes it without saying so
    except UnicodeDecodeError:
        archive = ZipFile(source)
    for member in sorted(archive.infolist(), key=lambda member: member.filename):
        path = _composed(member.filename).replace("\\", "/")
        parts = [part for part in path.split("/") if part not in ("", ".", "..")]
        if parts and not path.endswith("/") and not any(map(LITTER.fullmatch, parts)):
            read, size = partial(archive.read, member), member.file_size
            file = File((*above, *parts), size, member.date_time, read, parts[-1])
            yield from _opened(file, nested)


def _composed(name: str) -> str:
    """macOS stores é as two characters, and a name that is not UTF-8 cannot be printed."""
    return unicodedata.normalize("NFC", name.encode("utf-8", "replace").decode("utf-8"))
