"""Fill in the pages that list metrics, models, data and the interface, so that none is retyped.

A Markdown page that opens with `% template` is a Jinja template, and may use what `facts` returns.
"""

import inspect
import json
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jinja2
import typer

import fairlm_core
from fairlm_core import catalog, cli, display, metrics
from fairlm_core.datasets.fetch import manifest
from fairlm_core.models.revisions import PINNED_REVISIONS

BOOK = Path(__file__).resolve().parents[1]


def facts() -> dict[str, Any]:
    return {
        "metrics": list(catalog.METRICS.values()),
        "chapters": list(catalog.CHAPTERS.values()),
        "files": manifest(),
        "revisions": PINNED_REVISIONS,
        "modules": [fairlm_core, metrics, display],
        "commands": commands(typer.main.get_command(cli.app), "fairlm"),
        "read": read,
        "output": output,
        "signature": signature,
        "docstring": inspect.getdoc,
        "number": number,
    }


def read(name: str) -> Any:
    text = (BOOK / name).read_text(encoding="utf-8")
    return tomllib.loads(text) if name.endswith(".toml") else json.loads(text)


def output(notebook: str, tag: str) -> str:
    """The HTML that the cell with this tag displayed."""
    cells = read(f"../notebooks/{notebook}.ipynb")["cells"]
    (cell,) = (cell for cell in cells if tag in cell["metadata"].get("tags", ()))
    return "".join(cell["outputs"][0]["data"]["text/html"])


def signature(function: Callable[..., Any]) -> str:
    """Without annotations, since NumPy's run to several lines."""
    if isinstance(function, type):
        return ""
    given = inspect.signature(function).parameters.values()
    return str(inspect.Signature([own.replace(annotation=own.empty) for own in given]))


def commands(command: Any, name: str) -> dict[str, str]:
    if not hasattr(command, "commands"):
        return {name: command.get_help(typer.Context(command, info_name=name, terminal_width=80))}
    nested = (commands(own, f"{name} {word}") for word, own in command.commands.items())
    return {name: text for found in nested for name, text in found.items()}


def number(value: float) -> str:
    return f"{value:g}".replace("inf", "∞").replace("-", "−")


def fill(app: Any, page: str, source: list[str]) -> None:
    if source[0].startswith("% template"):
        settings = jinja2.Environment(
            undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
        )
        settings.filters["repository"] = lambda url: "/".join(url.split("/")[3:5])
        source[0] = settings.from_string(source[0]).render(facts())


def setup(app: Any) -> None:
    app.connect("source-read", fill)
