"""Write a file whole or not at all, and keep text as text in a spreadsheet."""

import io
import os
import shutil
from pathlib import Path

import pandas as pd

from fairlm_core.errors import InputError, listing

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".json", ".jsonl")


def check_writable(target: Path) -> None:
    """Find out before a long run, and not after it."""
    if not target.parent.is_dir():
        raise InputError(f"Cannot write {target}: create the folder {target.parent} first.")
    if target.is_dir():
        raise InputError(f"Cannot write {target}: it is a folder.")
    if not os.access(target.parent, os.W_OK):
        raise InputError(f"Cannot write {target}: the folder {target.parent} is read-only.")


def write_whole(target: Path, content: bytes) -> None:
    """Replace the file in one step, so that a failure leaves its old contents in place."""
    real = target.resolve()  # a link keeps pointing at the file
    partial = real.with_name(f".{real.name}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if real.exists():
            shutil.copymode(real, partial)
        partial.replace(real)
    except OSError as error:
        raise InputError(f"Cannot write {target}: {error.strerror}.") from error
    finally:
        partial.unlink(missing_ok=True)


def write_new_table(rows: pd.DataFrame, target: Path) -> None:
    """Write rows in the format that the name ends in. An existing file is never replaced."""
    suffix = target.suffix.lower()
    if suffix not in TABLE_SUFFIXES:
        raise InputError(f"Cannot write {target}: end the name in {listing(TABLE_SUFFIXES)}.")
    check_writable(target)
    if target.exists():
        raise InputError(f"{target} already exists. Delete it, or choose another name.")
    content = io.BytesIO()
    if suffix == ".xlsx":
        _inert_table(rows).to_excel(content, index=False)
    elif suffix in {".json", ".jsonl"}:
        layout = {"lines": True} if suffix == ".jsonl" else {"indent": 2}
        rows.to_json(content, orient="records", force_ascii=False, **layout)
    else:
        content.write(for_spreadsheets(rows, "\t" if suffix == ".tsv" else ","))
    write_whole(target, content.getvalue())


def for_spreadsheets(rows: pd.DataFrame, separator: str = ",") -> bytes:
    # Excel reads a CSV file as UTF-8 only when it starts with a byte-order mark.
    text = _inert_table(rows).to_csv(index=False, sep=separator, lineterminator="\r\n")
    return str(text).encode("utf-8-sig")


def _inert_table(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.map(_inert).rename(columns=_inert)


def _inert(cell: object) -> object:
    """Keep a spreadsheet from running a user's text as a formula."""
    risky = isinstance(cell, str) and cell.lstrip(" ").startswith(("=", "+", "-", "@", "\t", "\r"))
    return f"'{cell}" if risky else cell
