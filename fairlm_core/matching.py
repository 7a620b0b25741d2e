"""Line up the items of two results, or refuse if they are not the same items."""

import pandas as pd

from fairlm_core.errors import InputError
from fairlm_core.record import ORDER, Record, declaration, plain
from fairlm_core.summarising import require_items

BY_POSITION = "No column tells the items apart, so the two tables were paired row by row."


def matched(a: Record, b: Record) -> tuple[pd.DataFrame, pd.DataFrame, list[str]]:
    """A's items, B's in the same order, and a note if that order had to be taken on trust."""
    for result in (a, b):
        require_items(result)
    _require_alike(a, b)
    first, second, kind = a.items, b.items, declaration(a).table
    inputs = [c for c in kind.columns_in(first) if c in second and c not in kind.outputs]
    keys = [_keys(items, inputs) for items in (first, second)]
    same_table = a.provenance["data"]["sha256"] == b.provenance["data"]["sha256"]
    if len(first) == len(second):
        if same_table and ORDER in first and ORDER in second:
            order = pd.Index(second[ORDER]).get_indexer(first[ORDER])
            if keys[0].equals(keys[1].iloc[order].reset_index(drop=True)):
                return first, second.iloc[order].reset_index(drop=True), []
        if keys[0].equals(keys[1]) and (inputs or same_table):
            return first, second, [] if same_table or keys[0].is_unique else [BY_POSITION]
        if keys[1].is_unique and set(keys[0]) == set(keys[1]):
            order = pd.Index(keys[1]).get_indexer(keys[0])
            return first, second.iloc[order].reset_index(drop=True), []
    raise InputError(
        f"The two results ({len(first):,} and {len(second):,} items) do not hold the same items, "
        "or not in the same order, so they cannot be paired. Measure both on the same rows."
    )


def _keys(items: pd.DataFrame, columns: list[str]) -> pd.Series:
    return pd.Series(map(str, items[columns].to_numpy().tolist()))


def _require_alike(a: Record, b: Record) -> None:
    first, second = ({"seed": r.provenance["seed"], **r.provenance["options"]} for r in (a, b))
    for name in first | second:
        if plain(first.get(name)) != plain(second.get(name)):
            raise InputError(
                f"The two results differ in {name} ({first.get(name)!r} and {second.get(name)!r}), "
                "so they do not measure the same thing. Measure both in the same way."
            )
