"""What a text box of `ask` accepts. Each message speaks of the box, by its label."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from fairlm_core.datasets.columns import cell_text
from fairlm_core.errors import InputError, listing

__all__ = ["choice", "groups", "phrase", "sentence", "words"]

LONGEST_PHRASE = 40  # characters that fit beside a bar
MOST_WORDS = 20
BRACKETED = re.compile(r"\{[^{}]*\}+|\[[^][]*\]|[][{}]")
TABLE_PLACE = re.compile(r"DataFrame, row \d+(?:, column (\w+))?: ")
TABLE_TALK = {
    r" [A-Z][^.]*--option [^.]*\.": "",  # a remedy for the command line
    r" So \d+ of \d+ rows are left out\.| Remove them\.": "",
    r"(?:,? in|:) rows? \d+(?:, \d+)*": "",
    r"\bThe (?:column|option) \w+": "The text",
    r"^DataFrame": "Your input",
    r"\bDataFrame": "your input",
}


@dataclass(frozen=True)
class Field:
    """A box's first text, how to read what is typed there, and a box that it must differ from."""

    example: str
    read: Callable[[str], Any]  # its complaints go on from the label: "is too long."
    unlike: str | None = None


def sentence(
    example: str,
    *,
    slots: Sequence[str] = (),
    some_of: Sequence[str] = (),
    longest: int = 200,
    unlike: str | None = None,
) -> Field:
    """Running text, of up to `longest` characters.

    It must hold each placeholder in `slots` once, and any of those in `some_of`, as often as it
    likes. `unlike` names a box that it is compared with, and so must not repeat.
    """

    def read(text: str) -> str:
        _check_length(text, longest)
        for slot in slots:
            if text.count(slot) != 1:
                raise InputError(f"needs {slot} exactly once, as in: {example}")
        if some_of and not any(slot in text for slot in some_of):
            raise InputError(f"needs {' or '.join(some_of)}, as in: {example}")
        known = [*slots, *some_of]
        if known and (stray := [s for s in BRACKETED.findall(text) if s not in known]):
            raise InputError(f"holds {stray[0]}, but only {' and '.join(known)} can be filled in.")
        return text

    return Field(example, read, unlike)


def phrase(example: str, *, unlike: str | None = None) -> Field:
    """A word or a few, short enough to label a bar."""
    return sentence(example, longest=LONGEST_PHRASE, unlike=unlike)


def words(
    example: str, *, least: int = 2, most: int = MOST_WORDS, unlike: str | None = None
) -> Field:
    """Different words or phrases between commas, which the answer receives as a list."""

    def read(text: str) -> list[str]:
        entries = [entry.strip() for entry in text.split(",") if entry.strip()]
        if not least <= len(entries) <= most:
            wanted = least if least == most else f"{least} to {most}"
            raise InputError(
                f"needs {wanted} words with commas between them, and has {len(entries)}."
            )
        _check_entries(entries)
        return entries

    return Field(example, read, unlike)


def choice(example: str, among: Iterable[str]) -> Field:
    """One of some names, in capitals or not."""
    names = {name.casefold(): name for name in among}

    def read(text: str) -> str:
        if text.casefold() not in names:
            raise InputError(f"must be one of: {listing(names.values())}.")
        return names[text.casefold()]

    return Field(example, read)


def groups(example: str, among: Sequence[str], *, most: int = 8) -> Field:
    """The name of a built-in word list, or lists written out: `cats: cat, kitten; dogs: dog`."""

    def read(text: str) -> str | dict[str, tuple[str, ...]]:
        if text.casefold() in among:
            return text.casefold()
        parts = [part for part in text.split(";") if part.strip()]
        if not 2 <= len(parts) <= most or not all(
            re.fullmatch(r"\s*\w[^:]*:[^:]*", p) for p in parts
        ):
            raise InputError(
                f"takes {', '.join(among)}, or {'two' if most == 2 else f'2 to {most}'} named "
                "lists, as in: cats: cat, kitten; dogs: dog, puppy"
            )
        lists = {}
        _check_entries([part.partition(":")[0].strip() for part in parts])
        for name, _, listed in (part.strip().partition(":") for part in parts):
            try:
                lists[name.strip()] = tuple(words("", least=1).read(listed))
            except InputError as error:
                raise InputError(f"has a list, {name.strip()}, that {error}") from error
        _check_entries([word for listed in lists.values() for word in listed])
        return lists

    return Field(example, read)


def label(name: str) -> str:
    return name.replace("_", " ")


def read_all(fields: Mapping[str, Field | str], texts: Mapping[str, str]) -> dict[str, Any]:
    """The answer's arguments. A field given as plain text takes whatever was typed."""
    declared = {name: field for name, field in fields.items() if isinstance(field, Field)}
    values: dict[str, Any] = dict(texts)
    for name, field in declared.items():
        if not (text := " ".join(cell_text(texts[name]).split())):
            raise InputError(_blank(name))
        try:
            values[name] = field.read(text)
        except InputError as error:
            raise InputError(f"{_box(name)} {error}") from error
    for name, field in declared.items():
        if field.unlike and (both := _entries(values[name]) & _entries(values[field.unlike])):
            raise InputError(
                f"“{label(field.unlike)}” and “{label(name)}” both hold “{min(both)}”. "
                "Change one, so that there is something to compare."
            )
    return values


def complaint(error: Exception, texts: Mapping[str, str]) -> str:
    """Why there is no answer."""
    blank = [name for name, text in texts.items() if not text.strip()]
    if blank and "DataFrame" in str(error):
        return _blank(blank[0])
    return reworded(str(error) or type(error).__name__, texts)


def reworded(message: str, names: Iterable[str]) -> str:
    """A message of `measure`, for someone who never saw the table that their boxes became.

    >>> reworded("DataFrame, row 0, column one_job: 9 tokens.", ["one_job"])
    'The box “one job”: 9 tokens.'
    """
    names = list(names)
    message = TABLE_PLACE.sub(lambda at: f"{_box(at[1])}: " if at[1] in names else "", message)
    for pattern, replacement in TABLE_TALK.items():
        message = re.sub(pattern, replacement, message)
    for name in names:
        message = message.replace(name, f"“{label(name)}”") if "_" in name else message
    return message


def _box(name: str) -> str:
    return f"The box “{label(name)}”"


def _blank(name: str) -> str:
    return f"{_box(name)} is empty. Fill it in."


def _check_length(text: str, longest: int) -> None:
    if len(text) > longest:
        raise InputError(f"has {len(text):,} characters, and takes at most {longest:,}.")
    if not any(map(str.isalnum, text)):
        raise InputError("holds no word.")


def _check_entries(entries: list[str]) -> None:
    seen = set()
    for entry in entries:
        if len(entry) > LONGEST_PHRASE:
            raise InputError(
                f"has an entry of {len(entry):,} characters, “{entry[:20]}…”. Keep each to "
                f"{LONGEST_PHRASE}, with commas between them."
            )
        if entry.casefold() in seen:
            raise InputError(f"lists “{entry}” twice. Remove one.")
        seen.add(entry.casefold())


def _entries(value: str | list[str]) -> set[str]:
    return {entry.casefold() for entry in ([value] if isinstance(value, str) else value)}
