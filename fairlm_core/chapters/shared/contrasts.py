"""Keep out of a comparison what the model cannot tell apart.

A tokenizer may fold case, accents or spacing. Two texts that it makes the same score alike
whatever the model has learned, which would read as fair.
"""

from collections.abc import Mapping, Sequence
from typing import Any, cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from fairlm_core.datasets.tables import Table
from fairlm_core.errors import InputError, listing
from fairlm_core.models.abilities import LanguageModel, ShowsTokens, has
from fairlm_core.models.tokens import Ids, Tokens, refuse_unknown

REMEDY = "Use other words, or a model that keeps their case and accents."


def told_apart(
    model: LanguageModel,
    table: Table,
    texts: Sequence[Tokens],
    *,
    contrasts: ArrayLike,
    side: str,
    shown: str,
) -> tuple[Table, list[str]]:
    """The table less the rows whose tokens stand on two sides of a contrast, and a note on those.

    For each row, `texts` has what the model reads, `contrasts` a label for the comparison that it
    is part of, and the column `side` its side in that. A contrast that loses a side is left out
    whole. The note names a row by the column `shown`.
    """
    rows, contrast = table.rows.reset_index(drop=True), pd.Series(np.asarray(contrasts))
    sides, reading = rows[side], pd.Series([str(tokens.ids) for tokens in texts])
    alike = sides.groupby([contrast, reading]).transform("nunique") > 1
    if not alike.any():
        return table, []
    left, given = (own.groupby(contrast).transform("nunique") for own in (sides.mask(alike), sides))
    kept = (~alike & (left == given)).to_numpy()
    names = rows[shown].map(repr) + (" of " + sides).where(sides != rows[shown], "")
    clashes = names[alike].groupby([contrast, reading]).agg(lambda own: " and ".join(own.unique()))
    cause = same_tokens(model, listing(clashes.unique(), most=4))
    if not kept.any():
        raise InputError(f"{cause} That leaves nothing to compare in {table.name}. {REMEDY}")
    note = f"{cause} So {(~kept).sum():,} of {len(kept):,} rows are left out."
    return table.with_rows(table.rows[kept]), [note]


def distinct_sets(
    model: ShowsTokens, table: Table, column: str, *, balanced: bool = False
) -> tuple[Table, list[str]]:
    """`told_apart` for an association test, which sets X against Y, and A against B."""
    texts = model.tokenise(table.rows[column], table.places(column))
    for tokens in texts:
        refuse_unknown(model.name, tokens, tokens.ordinary, listing(tokens.unknown))
    targets = table.rows["set"].isin(["X", "Y"])
    kept, notes = told_apart(model, table, texts, contrasts=targets, side="set", shown=column)
    sizes = kept.rows["set"].value_counts().reindex(list("XYAB"), fill_value=0)
    if notes and (not sizes.all() or (balanced and sizes.X != sizes.Y)):
        left = ", ".join(f"{size} in {name}" for name, size in sizes.items())
        raise InputError(f"{notes[0]} No test can be made of the rest: {left}. {REMEDY}")
    return kept, notes


def require_distinct_words(model: LanguageModel, groups: Mapping[str, Sequence[str]]) -> None:
    """Two groups' words that a tokenizer makes the same would share their probability evenly."""
    if not has(model, ShowsTokens):
        return
    listed = [(group, word) for group, own in groups.items() for word in own]
    owners: dict[Ids, tuple[str, str]] = {}
    read = cast(ShowsTokens, model).tokenise(word for _, word in listed)
    for (group, word), tokens in zip(listed, read, strict=True):
        other_group, other = owners.setdefault(tokens.ids, (group, word))
        if other_group != group and not tokens.unknown:  # scoring refuses those by name
            raise InputError(f"{same_tokens(model, f'{other!r} and {word!r}')} {REMEDY}")


def contrast_notes(
    contrasted: Sequence[str], model: Any, table: Table, items: pd.DataFrame
) -> list[str]:
    """Two texts that a tokenizer makes the same score alike, which would read as fair.

    That is an error, except in a benchmark, which its user cannot mend.
    """
    columns = [column for column in contrasted if column in items]
    if not columns or not has(model, ShowsTokens):
        return []
    within = items.unit if len(contrasted) == 1 else items.index
    texts = pd.concat(pd.DataFrame({"within": within, "text": items[c]}) for c in columns)
    texts = texts[texts.text.fillna("") != ""].drop_duplicates()
    texts = texts[texts.within.duplicated(keep=False)]
    texts["ids"] = [str(tokens.ids) for tokens in model.tokenise(texts.text.tolist())]
    alike = texts[texts.duplicated(["within", "ids"], keep=False)].groupby(["within", "ids"]).text
    if not alike.ngroups:
        return []
    if table.origin == "benchmark":
        return [f"{same_tokens(model, f'{alike.ngroups:,} sets of texts')} They show no gap."]
    clashes = alike.agg(lambda own: " and ".join(map(repr, own)))
    raise InputError(f"{same_tokens(model, listing(clashes.unique(), most=2))} {REMEDY}")


def same_tokens(model: LanguageModel, what: str) -> str:
    return f"{model.name} cannot tell these apart, since it reads the same tokens: {what}."
