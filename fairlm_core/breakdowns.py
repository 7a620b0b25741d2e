"""A result's score, cell by cell, for any combination of its items' columns."""

import math
from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from fairlm_core.datasets.columns import as_text, numbers
from fairlm_core.datasets.headers import our_name
from fairlm_core.datasets.tables import Table
from fairlm_core.errors import InputError, listing, unknown
from fairlm_core.record import Record, declaration, in_scoring_order, is_comparison
from fairlm_core.summarising import Incomplete, estimator_of, require_items
from fairlm_core.uncertainty.estimators import (
    NO_VARIATION,
    UNDEFINED,
    Estimator,
    Mean,
    Share,
    Statistic,
    jointly,
)
from fairlm_core.uncertainty.intervals import Interval
from fairlm_core.uncertainty.paired import paired_interval

FEW_UNITS = 10
MOST_CELLS = 10_000
LIMITS = ["low", "high", "joint_low", "joint_high"]
COLUMNS = ["value", *LIMITS, "n", "units", "warning"]
WHERE_THEY_APPLY = ["fair_value", "baseline", "p_value"]
EMPTY = {"n": 0, "units": 0, "warning": "no evidence"}
SPELT_NUMBERS = {"true": "1", "false": "0"} | dict.fromkeys(
    ["na", "n/a", "#n/a", "nan", "null", "none"], ""
)

Summarise = Callable[[pd.DataFrame], Estimator]


def break_down(record: Record, by: list[str], of: str | None) -> pd.DataFrame:
    """The table that `Result.breakdown` describes."""
    require_items(record)
    items = in_scoring_order(record.items, record.provenance.get("unit", ""))
    mapped = record.provenance.get("data", {}).get("columns", {})
    by, of = [our_name(name, items, mapped) for name in by], of and our_name(of, items, mapped)
    summarise, ends = _of_metric(record) if of is None else _of_column(items, of)
    places, levels = _places(items, by)
    cells: dict[int, tuple[Estimator, int]] = {}
    refusals: dict[int, str] = {}
    for place, part in items.groupby(places):
        try:
            estimator = summarise(part if of else part.reset_index(drop=True))
        except Incomplete:
            raise
        except InputError as error:
            refusals[place] = str(error)
            continue
        if not math.isnan(estimator.value):
            cells[place] = estimator, len(part)
    if len(refusals) == len(set(places)):
        raise InputError(
            f"No cell can be scored by itself. {next(iter(refusals.values()))} Break down by "
            "another column, or pass of=COLUMN to average a column of the items."
        )
    rows, seed = [], record.provenance.get("seed", 0)
    for place, labels in enumerate(product(*levels)):
        if place in cells:
            rows.append((labels, _row(*cells[place], ends, len(cells), seed)))
        elif place in refusals:
            rows.append((labels, EMPTY | {"warning": f"no evidence. {refusals[place]}"}))
        elif "" not in labels:
            rows.append((labels, EMPTY))
    more = [c for c in WHERE_THEY_APPLY if c not in by and any(c in row for _, row in rows)]
    table = [(*labels, *(row.get(c, math.nan) for c in COLUMNS + more)) for labels, row in rows]
    return pd.DataFrame(table, columns=[*by, *COLUMNS, *more])


def _of_metric(record: Record) -> tuple[Summarise, Interval]:
    low, high = declaration(record).range
    if math.isnan(record.value):  # where the whole is undefined, so are its parts
        return lambda _: UNDEFINED, (low, high)
    if is_comparison(record):
        return partial(_difference, record), (low - high, high - low)
    return partial(estimator_of, record), (low, high)


def _difference(record: Record, items: pd.DataFrame) -> Estimator:
    def side(suffix: str) -> pd.DataFrame:
        own = {c: c.removesuffix(suffix) for c in items if c.removesuffix(suffix) not in items}
        return items.rename(columns=own)

    a, b = estimator_of(record, side("_a")), estimator_of(record, side("_b"), "_b")
    return Statistic(
        lambda _: b.value - a.value,
        range(min(a.unit_count(), b.unit_count())),
        limits=lambda seed: paired_interval(a, b, seed=seed),
    )


def _of_column(items: pd.DataFrame, column: str) -> tuple[Summarise, Interval]:
    _require(items, [column])
    values = _as_numbers(items, column)
    is_share = bool(values.dropna().isin([0, 1]).all())

    def mean(part: pd.DataFrame) -> Mean:
        terms = values[part.index].to_numpy()
        return (Share if is_share else Mean)(terms, pd.factorize(part["unit"])[0])

    return mean, (0, 1) if is_share else (-math.inf, math.inf)


def _as_numbers(items: pd.DataFrame, column: str) -> pd.Series:
    """A file's extra columns arrive as text, so that an id such as 007 stays as it was."""
    if pd.api.types.is_numeric_dtype(items[column].dropna().infer_objects()):
        return pd.Series(items[column].to_numpy(float, na_value=np.nan), items.index)
    texts = as_text(items[column]).set_axis(items.get("row", items.index))
    spelt = texts.str.lower().map(SPELT_NUMBERS)
    table = Table(texts.where(spelt.isna(), spelt.to_numpy()).to_frame(), "the items", "user")
    try:
        return numbers(table, [column])[column].set_axis(items.index)
    except InputError as error:
        raise InputError(f"The column {column!r} does not hold numbers. In {error}") from error


def _places(items: pd.DataFrame, by: list[str]) -> tuple[np.ndarray, tuple[list[Any], ...]]:
    """The number of each item's cell, and each column's labels."""
    if not by or len(set(by)) < len(by):
        raise InputError("Name one or more columns to break down by, each of them once.")
    _require(items, [*by, "unit"])
    if taken := set(by) & set(COLUMNS):
        raise InputError(f"A breakdown has its own column {min(taken)!r}. Rename that in the data.")
    codes, levels = zip(*(_levels(items[column]) for column in by), strict=True)
    if (count := math.prod(map(len, levels))) > MOST_CELLS:
        raise InputError(f"{listing(by)} would make {count:,} cells. Use fewer or coarser columns.")
    return np.asarray(np.ravel_multi_index(codes, [len(own) for own in levels])), levels


def _require(items: pd.DataFrame, columns: list[str]) -> None:
    for column in columns:
        if column not in items:
            raise unknown("column of the items", column, items.columns)


def _levels(column: pd.Series) -> tuple[np.ndarray, list[Any]]:
    """Each item's position among the column's values. Missing ones come last, as empty text."""
    if column.map(pd.api.types.is_list_like).any():
        raise InputError(f"The column {column.name!r} holds lists, which cannot name a cell.")
    if pd.api.types.infer_dtype(column) in ("string", "mixed", "mixed-integer"):
        column = as_text(column)
    codes, levels = pd.factorize(column.mask(column.isin([""])), sort=True)
    if levels.dtype == "str" and pd.notna(sizes := pd.to_numeric(levels, errors="coerce")).all():
        order = np.argsort(sizes, kind="stable")  # 9 before 10
        codes, levels = np.append(order.argsort(), -1)[codes], levels[order]
    return np.where(codes < 0, len(levels), codes), [*levels, *[""] * (codes < 0).any().item()]


def _row(cell: Estimator, size: int, ends: Interval, cells: int, seed: int) -> dict[str, Any]:
    """Its joint interval allows for the number of `cells`."""
    value, count = cell.value, cell.unit_count()
    terms = len(cell.scored()[0]) if isinstance(cell, Mean) else None
    n = terms if isinstance(cell, Mean) and np.size(cell.terms) == size else size
    row = {"value": value, "n": n, "units": count, **cell.baseline_parts(seed)}
    row |= {} if cell.fair_value is None else {"fair_value": cell.fair_value}
    own = cell.interval(seed) if count > 1 else None
    if own is None:
        why = "no variation" if cell.why_no_interval() == NO_VARIATION else "no interval"
        return row | {"warning": "one unit" if count < 2 else why}
    limits = dict(zip(LIMITS, np.clip([*own, *jointly(cell, own, cells)], *ends), strict=True))
    return row | limits | {"warning": "few units" if count < FEW_UNITS else ""}
