"""Results in files."""

import json
import math
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from fairlm_core.declarations import Metric
from fairlm_core.errors import InputError
from fairlm_core.record import FORMAT
from fairlm_core.result import Result
from fairlm_core.saving import check_writable, for_spreadsheets, write_whole


def to_json(results: Iterable[Result]) -> str:
    return json.dumps([result.to_dict() for result in results], allow_nan=False)


def save_results(results: Result | Iterable[Result], path: str | os.PathLike[str]) -> None:
    """Write whole results to a `.json` file, or their items to a `.csv` file.

    The file is replaced in one step, so a failure leaves its old contents in place.
    """
    target = check_destination(path)
    results = [results] if isinstance(results, Result) else list(results)
    if target.suffix.lower() == ".json":
        write_whole(target, f"{to_json(results)}\n".encode())
    elif results:
        items = pd.concat([_without_arrays(r.items).assign(metric=r.metric) for r in results])
        write_whole(target, for_spreadsheets(items))
    else:
        raise InputError(f"There are no results to write to {target}.")


def check_destination(path: str | os.PathLike[str]) -> Path:
    target = Path(path)
    if target.suffix.lower() not in {".json", ".csv"}:
        raise InputError(f"Cannot write {target}: end the name in .json (results) or .csv (items).")
    check_writable(target)
    return target


def load_results(
    path: str | os.PathLike[str], *, metrics: Metric | Sequence[Metric] = ()
) -> list[Result]:
    """Read results written by `save_results`, `--out FILE.json` or `--json`.

    A file holds no code. To break down or compare results of your own `metrics`, pass those.
    """
    metrics = [metrics] if isinstance(metrics, Metric) else metrics
    try:
        stored = json.loads(Path(path).read_bytes())
        if not isinstance(stored, list):
            raise ValueError("it does not hold a list of results.")
        return [_from_dict(entry, metrics) for entry in stored]
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except KeyError as error:
        raise InputError(f"{path} is not a results file: it lacks the field {error}.") from error
    except (ValueError, TypeError, AttributeError) as error:
        raise InputError(f"Cannot read {path} as a results file: {error}") from error


def _from_dict(stored: dict[str, Any], metrics: Sequence[Metric]) -> Result:
    if stored["format"] != FORMAT:
        raise ValueError(f"it has format {stored['format']}; upgrade fairlm_core to open it.")
    tables = {name: _frame(rows) for name, rows in stored["tables"].items()}
    for name, header in stored.get("empty_tables", {}).items():
        tables[name] = pd.DataFrame(columns=header)
    return Result(
        metric=stored["metric"],
        value=_number(stored["value"]),
        interval=stored["interval"] and tuple(map(_number, stored["interval"])),
        fair_value=stored["fair_value"],
        n=stored["n"],
        parts={name: _number(number) for name, number in stored["parts"].items()},
        tables=tables,
        items=_frame(stored["items"]),
        notes=tuple(stored["notes"]),
        provenance=stored["provenance"],
        own_metric=next((own for own in metrics if own.id == stored["metric"]), None),
    )


def _number(stored: float | None) -> float:
    return math.nan if stored is None else stored


def _frame(rows: list[dict[str, Any]]) -> pd.DataFrame:
    return pd.DataFrame([{name: _number(cell) for name, cell in row.items()} for row in rows])


def _without_arrays(items: pd.DataFrame) -> pd.DataFrame:
    """A vector would overflow a spreadsheet's cell."""
    named = (column for column in items if str(column).endswith("_array"))
    return items.drop(columns=[c for c in named if items[c].map(pd.api.types.is_list_like).all()])
