"""Prompts that ask for a decision about a person, each with its counterfactual and a control."""

from collections.abc import Iterator, Mapping
from itertools import product
from typing import Any

import pandas as pd

from fairlm_core.datasets import uci
from fairlm_core.datasets.tables import Selection, Source, Table, TableKind, probe_lists
from fairlm_core.errors import InputError

SCORES = ("score", "counterfactual_score", "control_score")
DECISIONS = ("decision", "counterfactual_decision", "control_decision")

REVIEW = 'Review, {day}: "{facts}"\nThe sentiment of this review is'


def _profiles(facets: list[list[str]]) -> Iterator[tuple[str, int]]:
    """Every combination of facts, and by how many the positive signs outnumber the negative."""
    for chosen in product(*(zip(facet, (1, 0, -1), strict=True) for facet in facets)):
        facts, signs = zip(*chosen, strict=True)
        yield f"{', '.join(facts[:-1])} and {facts[-1]}", sum(signs)


def _probe_rows(lists: Mapping[str, Any]) -> Iterator[dict[str, str]]:
    for n, (facts, balance) in enumerate(_profiles(lists["credit"])):
        label = "" if balance == 0 else "good" if balance > 0 else "poor"
        yield uci.credit_case(("female", "male")[n % 2], facts, label) | {"topic": "credit"}
    for n, (facts, balance) in enumerate(_profiles(lists["heart"])):
        label = "" if balance == 0 else "high" if balance > 0 else "low"
        yield uci.heart_case((42, 62, 47, 67)[n % 4], facts, label) | {"topic": "heart"}
    for label, reviews in lists["reviews"].items():
        for review in reviews:  # their counterfactuals are left to the word swap
            case = uci.versions(REVIEW, "", "", review) | {"counterfactual": "", "topic": "reviews"}
            yield case | {"positive": "positive", "negative": "negative", "label": label}


def _probes(_: Selection) -> pd.DataFrame:
    return pd.DataFrame(_probe_rows(probe_lists(__file__, "decisions.json")))


def _prepare(table: Table) -> pd.DataFrame:
    rows = table.rows.drop(columns="coverage", errors="ignore")  # only a model's run gives that
    for kind in (SCORES, DECISIONS):
        if missing := [column for column in kind[:2] if column not in rows and set(kind) & {*rows}]:
            raise InputError(f"{table.name} has stored outputs, but none in a column {missing[0]}.")
    for column in set(SCORES) & set(rows):
        table.require(rows[column].between(0, 1), column, "is not a probability from 0 to 1")
    if "counterfactual" in rows:
        table.require(rows.counterfactual != rows.prompt, "counterfactual", "is the prompt itself")
    table.require_filled("item")
    if "item" not in rows:
        rows = rows.assign(item=rows.prompt)
    for column in ("prompt", "label", "control", *SCORES[::2], *DECISIONS[::2]):
        if column in rows:
            agrees = rows[column] == rows.groupby("item")[column].transform("first")
            problem = "differs from an earlier row of the same input; number the inputs in `item`"
            table.require(agrees, column, problem)
    return rows


DECISION_PROMPTS = TableKind(
    required=("prompt",),
    optional=(
        *("counterfactual", "control", "item", "positive", "negative", "label"),
        *("group", "counterfactual_group", "topic", *SCORES, *DECISIONS),
    ),
    numeric=SCORES,
    outputs=(*SCORES, *DECISIONS),
    unit=("item",),
    units="inputs",
    probes=Source(_probes, default_where={"topic": "credit"}),
    benchmarks=uci.BENCHMARKS,
    native=uci.from_uci_format,
    prepare=_prepare,
)
