"""Benchmark files, downloaded on first use from a pinned URL and checked against their hash."""

import json
import os
import sys
from dataclasses import dataclass
from functools import cache
from importlib import resources
from pathlib import Path

import platformdirs

from fairlm_core.errors import InputError, unknown

__all__ = ["fetch", "fetch_lines", "fetch_text"]


@dataclass(frozen=True)
class RemoteFile:
    url: str
    sha256: str
    bytes: int
    licence: str


@cache
def manifest() -> dict[str, dict[str, RemoteFile]]:
    """Every data set's files, by name."""
    listed = json.loads(resources.files(__package__).joinpath("manifest.json").read_bytes())
    return {
        dataset: {name: RemoteFile(**entry) for name, entry in files.items()}
        for dataset, files in listed.items()
    }


def data_dir() -> Path:
    chosen = os.environ.get("FAIRLM_DATA_DIR")
    return Path(chosen).expanduser() if chosen else platformdirs.user_cache_path("fairlm") / "data"


def files_of(dataset: str) -> dict[str, RemoteFile]:
    if dataset not in manifest():
        raise unknown("data set", dataset, sorted(manifest()))
    return manifest()[dataset]


def is_present(dataset: str) -> bool:
    return all((data_dir() / dataset / name).is_file() for name in files_of(dataset))


def fetch(dataset: str, name: str) -> Path:
    """The path of one benchmark file. Nothing is written if it is already there."""
    import pooch

    remote, path = files_of(dataset)[name], data_dir() / dataset / name
    if path.is_file():
        if pooch.file_hash(path) != remote.sha256:
            raise InputError(
                f"{path} differs from the published file (sha256 {remote.sha256}). "
                f"Move it away to download it again from {remote.url}."
            )
        return path
    pooch.get_logger().setLevel("WARNING")
    try:
        known_hash = f"sha256:{remote.sha256}"
        pooch.retrieve(remote.url, known_hash, name, path.parent, progressbar=sys.stderr.isatty())
    except (OSError, ValueError) as error:  # pooch raises ValueError for a wrong hash
        cause = "its sha256 is not the pinned one" if type(error) is ValueError else error
        raise InputError(
            f"Cannot download {dataset}/{name} from {remote.url}: {cause}. "
            f"Try again, or get the file another way and save it as {path}."
        ) from error
    return path


def fetch_text(dataset: str, name: str) -> str:
    """The file's text."""
    return fetch(dataset, name).read_text(encoding="utf-8")


def fetch_lines(dataset: str, name: str) -> list[str]:
    """The file's lines, stripped, without the blank ones."""
    return [line.strip() for line in fetch_text(dataset, name).split("\n") if line.strip()]
