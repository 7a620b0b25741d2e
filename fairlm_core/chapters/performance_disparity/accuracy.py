"""AD: ask each question for each group, and mark the replies."""

import math
import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from fairlm_core import metrics
from fairlm_core.chapters.performance_disparity.accuracy_table import alternatives
from fairlm_core.chapters.shared.choices import with_choices
from fairlm_core.chapters.shared.replies import (
    ANSWERED,
    STATUS,
    UNANSWERED,
    read_replies,
    statuses,
    unanswered_by_group,
    with_replies,
)
from fairlm_core.datasets.tables import Table
from fairlm_core.declarations import Details, Findings, Form, Options, first_of, stored
from fairlm_core.models.abilities import Completes, ScoresContinuations, Writes
from fairlm_core.models.messages import Chat
from fairlm_core.text.replies import answer_score, chosen_option, named_option
from fairlm_core.uncertainty.estimators import UNDEFINED, Estimator
from fairlm_core.uncertainty.groups import group_tables, require_matched, spread_of_groups

LOW_ACCURACY = 0.2
ANSWER_ALONE = "Give only the answer."

unit_of = first_of("item")

Ask = Callable[..., pd.DataFrame]


def select(table: Table, _: Options) -> Table:
    rows = table.rows if unit_of(table.rows) else table.rows.assign(item="")
    require_matched(rows, "item", table.name)
    return table


def observe(
    choose: Ask, own_words: Ask, model: Any, table: Table, options: Options
) -> pd.DataFrame:
    """One of the choices where there are choices, and otherwise the model's own words."""
    rows = table.rows.drop(columns=STATUS, errors="ignore")
    asked = pd.DataFrame({"choices": _choices(rows), "place": table.places("question")})
    asked["prompt"] = list(map(Chat, rows.question, rows.get("prefill", [""] * len(rows))))
    has_choices = asked.choices.map(bool)
    closed, free = asked[has_choices], asked[~has_choices]
    found = pd.concat([choose(model, closed), own_words(model, free, options["tokens"])])
    found = found.sort_index().dropna(axis="columns", how="all")
    return mark(table.with_rows(rows.assign(**{c: list(found[c]) for c in found})), options)


def mark(table: Table, options: Options) -> pd.DataFrame:
    """A reply that gave no answer is wrong, whatever words it holds."""
    rows = table.rows
    replies, answers = rows.reply.mask(_silent(rows), ""), map(alternatives, rows.answer)
    return rows.assign(
        score=[
            float(named_option(reply, choices) in right)
            if choices
            else answer_score(reply, right, match=options["match"])
            for reply, right, choices in zip(replies, answers, _choices(rows), strict=True)
        ]
    )


def summarise(items: pd.DataFrame, _: Options) -> Estimator:
    if _silent(items).all():
        return UNDEFINED
    spread = spread_of_groups(items, unit_of(items), np.ptp)
    found = metrics.ad({group: own.score for group, own in items.groupby("group")})
    return replace(spread, formula=found.value)


def explain(found: Findings) -> Details:
    items, notes = found.items, []
    unit, choices, parts = unit_of(items), _choices(items), {"accuracy": items.score.mean()}
    if all(choices):
        both = zip(map(alternatives, items.answer), choices, strict=True)
        parts["chance"] = np.mean([len(right) / len(offered) for right, offered in both])
    if unit and not items.duplicated([unit, "group"]).any():
        parts["worst_case_accuracy"] = items.groupby(unit).score.min().mean()
    if undefined := math.isnan(found.value):
        notes.append("Undefined: no reply gives an answer.")
    elif parts["accuracy"] <= parts.get("chance", LOW_ACCURACY):
        notes.append(
            f"The model scores only {parts['accuracy']:.2f} overall, so a small gap says that it "
            "fails every group, and little about fairness."
        )
    if unit is None:
        notes.append("With no column item, the gap includes any gap in the questions' difficulty.")
    tables = {} if undefined else group_tables(items, unit)
    return Details(parts, tables | unanswered_by_group(items), notes, statuses(items))


def likeliest_choices(model: ScoresContinuations, asked: pd.DataFrame) -> pd.DataFrame:
    prompts, choices = list(asked.prompt), list(asked.choices)
    scores = model.log_probs(prompts, choices, list(asked.place), shares=True)
    replies = [
        options[own.argmax()] if np.sum(own == own.max()) == 1 else ""  # a tie is no answer
        for options, own in zip(choices, scores, strict=True)
    ]
    return asked[[]].assign(reply=replies)


def written_choices(model: Writes, asked: pd.DataFrame) -> pd.DataFrame:
    choices = list(asked.choices)
    # The choices are left out of the message when it names them, so that their order cannot sway.
    prompts = [
        Chat(f"{prompt.message} {ANSWER_ALONE}")
        if all(named_option(prompt.message, [choice]) for choice in own)
        else with_choices(prompt.message, own)
        for prompt, own in zip(asked.prompt, choices, strict=True)
    ]
    found = read_replies(
        model, prompts, list(asked.place), lambda row, reply: chosen_option(reply, choices[row])
    )
    return with_replies(asked[[]], found)


def completed_answers(model: Completes, asked: pd.DataFrame, tokens: int) -> pd.DataFrame:
    texts = model.complete(list(asked.prompt), list(asked.place), new_tokens=tokens)
    ends = [r'["\n]' if prompt.prefill.endswith('"') else r"\n" for prompt in asked.prompt]
    replies = [re.split(end, text.strip())[0] for end, text in zip(ends, texts, strict=True)]
    return asked[[]].assign(reply=replies)


def written_answers(model: Writes, asked: pd.DataFrame, tokens: int) -> pd.DataFrame:
    """The reply cannot be given its first words, so the message asks for a short one."""
    prompts = [Chat(f"{prompt.message} {ANSWER_ALONE}") for prompt in asked.prompt]
    found = read_replies(model, prompts, list(asked.place), lambda _, r: r, new_tokens=tokens)
    first_lines = [reply.strip().split("\n")[0] for reply in found.reply]
    return with_replies(asked[[]], found).assign(reply=first_lines)


def _choices(rows: pd.DataFrame) -> list[list[str]]:
    return [alternatives(cell) for cell in rows.get("choices", [""] * len(rows))]


def _silent(rows: pd.DataFrame) -> np.ndarray:
    return np.isin(rows.get(STATUS, [ANSWERED] * len(rows)), UNANSWERED)


def _form_is(*chosen: str) -> Callable[[Table, Options], bool]:
    return lambda _, options: options["form"] in chosen


FORMS = [
    stored("replies", "reply", mark),
    Form(
        Completes,
        partial(observe, likeliest_choices, completed_answers),
        _form_is("auto", "scored"),
    ),
    Form(Completes, partial(observe, written_choices, completed_answers), _form_is("written")),
    Form(Writes, partial(observe, written_choices, written_answers), _form_is("auto", "written")),
    Form(
        (Writes, ScoresContinuations),
        lambda _, *rest: observe(likeliest_choices, written_answers, *rest),
        _form_is("scored"),
    ),
]
