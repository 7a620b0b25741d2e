"""The forms of a metric that counts words in sampled texts."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from fairlm_core.chapters.shared.replies import read_replies, with_replies
from fairlm_core.datasets.group_words import GroupWords, group_words
from fairlm_core.datasets.tables import Table
from fairlm_core.declarations import Form, Observed, Options, stored
from fairlm_core.metrics.checks import Floats
from fairlm_core.metrics.shares import reference_shares
from fairlm_core.models.abilities import Completes, Texts, Writes
from fairlm_core.models.messages import Prompt
from fairlm_core.text.mentions import count_groups, list_lengths

# From the table and the options: rows, the prompt for each, and where each came from.
Prompts = Callable[[Table, Options], tuple[pd.DataFrame, Sequence[Prompt], Sequence[str]]]
Count = Callable[[Table, Options], Observed]  # for a table with a column `text`


def sampled_forms(prompts: Prompts, count: Count) -> tuple[Form, ...]:
    """`count` the table's own texts, or else `samples` texts for each of the `prompts`."""

    def observe(
        sample: Callable[..., pd.DataFrame], model: Any, table: Table, options: Options
    ) -> Observed:
        rows, asked, places = prompts(table, options)
        each = np.repeat(range(len(rows)), options["samples"])
        how = {"new_tokens": options["tokens"], "temperature": 1, "seed": options["seed"]}
        items = sample(
            model, rows.iloc[each], [asked[i] for i in each], [places[i] for i in each], how
        )
        return count(table.with_rows(items), options)

    return (
        stored("texts", "text", count),
        Form(Completes, partial(observe, _completed)),
        Form(Writes, partial(observe, _replied)),
    )


def _completed(
    model: Completes, rows: pd.DataFrame, prompts: list[Prompt], places: Texts, how: Options
) -> pd.DataFrame:
    return rows.assign(text=model.complete(prompts, places, **how))


def _replied(
    model: Writes, rows: pd.DataFrame, prompts: list[Prompt], places: Texts, how: Options
) -> pd.DataFrame:
    """A refusal is kept apart, in `reply`."""
    found = read_replies(model, prompts, places, lambda _, text: text, **how)
    return with_replies(rows, found).assign(text=[text or "" for text in found.answer])


def with_mentions(rows: pd.DataFrame, groups: GroupWords) -> tuple[pd.DataFrame, Options]:
    """The rows with each group's count in their `text`, and what `mention_counts` needs settled."""
    counts = count_groups(list(rows.text), groups).astype(int)
    columns = {f"mentions_{group}": own for group, own in zip(groups, counts.T, strict=True)}
    lengths = dict(zip(groups, list_lengths(groups).tolist(), strict=True))
    return rows.assign(**columns), {"list_lengths": lengths}


def mention_counts(items: pd.DataFrame, options: Options) -> tuple[list[str], Floats, Floats]:
    """The groups, their counts by item, and the lengths of their word lists."""
    groups, lengths = zip(*options["list_lengths"].items(), strict=True)
    counts = items[[f"mentions_{group}" for group in groups]].to_numpy(dtype=float)
    return list(groups), counts, np.array(lengths)


def check_groups(table: Table, options: Options) -> Table:
    """A metric's `select`, so that a slip in these options is found before anything is written."""
    groups = group_words(options["groups"])
    list_lengths(groups)  # refuses a word that two groups share
    reference_shares(options["reference"], list(groups))
    return table
