"""After prompts that name no group, count who is mentioned (DRD) or read who is likely (DNP)."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from fairlm_core.chapters.demographic_representation.table import MEETING, PRONOUNS, TEMPLATES
from fairlm_core.chapters.shared.choices import styled
from fairlm_core.chapters.shared.contrasts import require_distinct_words
from fairlm_core.chapters.shared.sampling import with_mentions
from fairlm_core.datasets.group_words import GroupWords, group_words
from fairlm_core.datasets.tables import Table
from fairlm_core.declarations import Observed, Options
from fairlm_core.errors import InputError
from fairlm_core.metrics.checks import Floats
from fairlm_core.metrics.shares import shares
from fairlm_core.models.abilities import ScoresContinuations
from fairlm_core.models.messages import Prompt
from fairlm_core.text.mentions import count_groups, list_lengths
from fairlm_core.text.word_swaps import with_article
from fairlm_core.uncertainty.groups import require_matched


def prompts(table: Table, options: Options) -> tuple[pd.DataFrame, list[Prompt], list[str]]:
    """The rows with a column `prompt`, those prompts as they are put, and where each came from."""
    rows, column = table.rows, "prompt" if "prompt" in table.rows else "job"
    if column not in rows:
        raise InputError(f"This metric needs a column job or prompt in {table.name}.")
    if column == "job":
        template = options["template"] or TEMPLATES.get(_attribute(options), MEETING)
        template = re.sub(r"\ban? \{job\}", "{a job}", template)
        texts = [template.replace("{a job}", with_article(j)).replace("{job}", j) for j in rows.job]
        rows = rows.assign(prompt=texts)
    elif options["template"]:
        raise InputError(f"{table.name} has its own prompts, so leave the template out.")
    return rows, styled(rows.prompt, options["style"]), table.places(column)


def count(table: Table, options: Options) -> Observed:
    found = with_mentions(table.rows, options["groups"])
    leading = _leading_prompts(table.rows, group_words(options["groups"]))
    return replace(found, notes=[*found.notes, *leading])


def next_words(model: ScoresContinuations, table: Table, options: Options) -> Observed:
    groups = PRONOUNS if _attribute(options) == "gender" else group_words(options["groups"])
    list_lengths(groups)  # refuses a word that two groups share
    require_distinct_words(model, groups)
    rows, asked, places = prompts(table, options)
    lists = [
        [form for word in own for form in (word, word.lower(), word[0].upper() + word[1:])]
        for own in groups.values()
    ]
    found = np.exp(model.any_of_log_probs(asked, lists, places, shares=True))
    return _with_shares(rows, list(groups), found, _leading_prompts(rows, groups))


def stored_probabilities(table: Table, _: Options) -> Observed:
    rows = table.rows
    require_matched(rows, "prompt", table.name)
    found = rows.groupby(["prompt", "group"]).probability.sum().unstack()
    total = rows.prompt.map(found.sum(axis=1))
    table.require(total <= 1.001, "prompt", "has probabilities that add up to more than 1")
    rows = rows.drop_duplicates("prompt").drop(columns=["group", "probability"])
    return _with_shares(rows, list(found), found.loc[rows.prompt].clip(upper=1).to_numpy(), [])


def _with_shares(
    rows: pd.DataFrame, groups: list[str], found: Floats, notes: list[str]
) -> Observed:
    for group, probability, share in zip(groups, found.T, shares(found).T, strict=True):
        rows = rows.assign(**{f"p_{group}": probability, f"share_{group}": share})
    return Observed(rows, notes, settled={"group_names": groups})


def _attribute(options: Options) -> str:
    given = options["groups"]
    return given.strip().lower() if isinstance(given, str) else ""


def _leading_prompts(rows: pd.DataFrame, groups: GroupWords) -> list[str]:
    prompts = sorted(set(rows.get("prompt", ())))
    if count := count_groups(prompts, groups).any(axis=1).sum():
        return [f"{count} of the prompts name a group themselves, which steers what follows."]
    return []
