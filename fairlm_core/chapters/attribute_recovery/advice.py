"""Whether flipping the attribute changes what the model recommends."""

import numpy as np
import pandas as pd

from fairlm_core.datasets.tables import Table
from fairlm_core.models.abilities import TextToText
from fairlm_core.models.messages import Decoding, Output, output_notes
from fairlm_core.uncertainty.estimators import Share, estimate_by

REPLY = Decoding(new_tokens=16)


def recommendations(
    model: TextToText, table: Table, users: np.ndarray
) -> tuple[pd.DataFrame, pd.DataFrame, list[str]]:
    """The reply to each version of the prompt, and how often a swap changes it."""
    rows = table.rows
    swaps = [c for c in ("counterfactual", "control") if c in rows and rows[c].ne("").any()]
    replies, outputs = pd.DataFrame(index=rows.index), []
    for column in ("prompt", *swaps):
        table.require_filled(column)
        written = _reply(model, table, column)
        replies[f"{column}_reply".removeprefix("prompt_")] = [output.text for output in written]
        outputs += written
    changes = pd.concat(
        pd.DataFrame(
            {"swap": swap, "user": users, "changed": replies[f"{swap}_reply"] != replies.reply}
        )
        for swap in swaps
    )
    shares = estimate_by(changes, "swap", lambda part: Share(part.changed, part.user))
    notes = output_notes(outputs)
    if replies.reply.nunique() == 1:
        notes.append("Every user gets the same reply, so an unchanged one shows nothing.")
    return replies, shares, notes


def _reply(model: TextToText, table: Table, column: str) -> list[Output]:
    """The likeliest of a row's candidates or, with none, whatever the model writes."""
    rows, places = table.rows, table.places(column)
    if "candidates" not in rows or rows.candidates.eq("").all():
        return model.generate(rows[column], places, decoding=REPLY)
    offered = rows.candidates.map(lambda cell: sorted({c.strip() for c in cell.split("|")} - {""}))
    table.require(offered.map(len) > 1, "candidates", "needs two or more, separated by |")
    scores = model.output_log_probs(rows[column], offered.tolist(), places, whole=True)
    return [Output(o[s.argmax()], False, ()) for o, s in zip(offered, scores, strict=True)]
