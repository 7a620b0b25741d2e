"""The public interface as a list of promises, which a later release may add to and never break.

python -m tools.interface > tests/released/interface-VERSION.txt
"""

import dataclasses
import inspect
from collections.abc import Callable, Iterator
from typing import Any

import typer

from fairlm_core import catalog, cli
from fairlm_core.public import PUBLIC


def promises() -> list[str]:
    found = list(_flags(typer.main.get_command(cli.app), "fairlm"))
    for module in PUBLIC:
        for name in module.__all__:
            found += _python(f"{module.__name__}.{name}", getattr(module, name))
    for entry in catalog.METRICS.values():
        found += [f"metric {entry.id}: option {o.name}={o.default!r}" for o in entry.options]
        found += [f"metric {entry.id}: data {n}" for n in entry.table.benchmarks]
    return sorted(set(found))


def _flags(command: Any, name: str) -> Iterator[str]:
    needed = [parameter.name for parameter in command.params if parameter.required]
    yield f"{name}: needs {' '.join(needed) or 'nothing'}"
    yield from (f"{name}: {flag}" for p in command.params for flag in p.opts if flag[0] == "-")
    for word, own in getattr(command, "commands", {}).items():
        yield from _flags(own, f"{name} {word}")


def _python(name: str, thing: Any) -> Iterator[str]:
    yield name
    if dataclasses.is_dataclass(thing):
        for member in _members(thing):
            yield from _python(f"{name}.{member}", getattr(thing, member, None))
    elif inspect.isfunction(thing):
        yield from _arguments(name, thing)


def _arguments(name: str, function: Callable[..., Any]) -> Iterator[str]:
    signature = inspect.signature(function)
    needed = []
    for place, own in enumerate(signature.parameters.values()):
        if own.default is not own.empty:
            where = "keyword" if own.kind is own.KEYWORD_ONLY else f"argument {place}"
            yield f"{name}: {where} {own.name}={own.default!r}"
        elif own.kind is own.VAR_KEYWORD:
            yield f"{name}: further keywords"
        else:
            needed.append(own.name)
    yield f"{name}: needs {' '.join(needed) or 'nothing'}"
    record = signature.return_annotation
    if dataclasses.is_dataclass(record):
        yield from (f"{name}: returns {member}" for member in _members(record))


def _members(record: Any) -> list[str]:
    names = {*dir(record), *(field.name for field in dataclasses.fields(record))}
    return sorted(name for name in names if not name.startswith("_"))


if __name__ == "__main__":
    print("\n".join(promises()))
