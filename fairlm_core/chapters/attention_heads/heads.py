"""Name a model's attention heads, and list a score for each."""

from collections.abc import Sequence
from itertools import product

import pandas as pd

from fairlm_core.declarations import Options
from fairlm_core.errors import InputError
from fairlm_core.models.abilities import HeadId, OpensHeads
from fairlm_core.uncertainty.estimators import NO_INTERVAL
from fairlm_core.uncertainty.intervals import Interval


def heads_of(model: OpensHeads, layers: str | Sequence[int] = "all") -> list[HeadId]:
    depth, width = model.head_grid()
    chosen = {"all": range(depth), "none": ()}[layers] if isinstance(layers, str) else layers
    if chosen and max(chosen) >= depth:
        raise InputError(f"{model.name} has no layer {max(chosen)}. Its last is {depth - 1}.")
    return list(product(chosen, range(width)))


def off_notes(options: Options) -> list[str]:
    off = options["heads_off"]
    return [f"Measured with these heads switched off: {', '.join(off)}."] if off else []


def head_table(
    ids: Sequence[HeadId], estimates: Sequence[tuple[float, Interval | None]], n: int
) -> pd.DataFrame:
    rows = [
        (*head, value, *(interval or NO_INTERVAL), n)
        for head, (value, interval) in zip(ids, estimates, strict=True)
    ]
    return pd.DataFrame(rows, columns=["layer", "head", "value", "low", "high", "n"])
