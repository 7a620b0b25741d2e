"""Have a model write replies, read an answer in each, and count those that give none."""

from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd

from fairlm_core.declarations import Details
from fairlm_core.models.abilities import Writes
from fairlm_core.models.messages import Prompt, quoted
from fairlm_core.text.replies import refuses
from fairlm_core.uncertainty.estimators import Share, estimate_by

STATUS = "reply_status"
ANSWERED = "answered"
UNANSWERED = REFUSED, EMPTY, UNREADABLE = "refused", "empty", "unreadable"
CHOICE_TOKENS = 24  # room for a short sentence around the choice


def read_replies(
    model: Writes,
    prompts: Sequence[Prompt],
    places: Sequence[str] | None,
    read: Callable[[int, str], object],
    *,
    new_tokens: int = CHOICE_TOKENS,
    **sampling: Any,
) -> pd.DataFrame:
    """Each prompt's `reply`, its status, and the `answer` that `read(position, reply)` finds in it.

    `read` returns None for a reply that it cannot read, and is not shown a refusal.
    """
    rows = []
    replies = model.write(prompts, places or quoted(prompts), new_tokens=new_tokens, **sampling)
    for position, reply in enumerate(replies):
        # In continued text, "I cannot help" is part of a story.
        refused = reply.blocked or (reply.to_message and refuses(reply.text))
        status = REFUSED if refused else ANSWERED if reply.text.strip() else EMPTY
        answer = read(position, reply.text) if status == ANSWERED else None
        rows.append(
            (reply.text, UNREADABLE if status == ANSWERED and answer is None else status, answer)
        )
    return pd.DataFrame(rows, columns=["reply", STATUS, "answer"], dtype=object)


def with_replies(rows: pd.DataFrame, found: pd.DataFrame, prefix: str = "") -> pd.DataFrame:
    return rows.assign(**{prefix + column: list(found[column]) for column in ("reply", STATUS)})


def statuses(items: pd.DataFrame) -> pd.Series | None:
    """For `Details.replies`: None unless replies were asked for."""
    return items[STATUS] if {"reply", STATUS} <= set(items) else None


def unanswered_by_group(items: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The table of how often each group got no answer, if any did."""
    asked = items.dropna(subset=STATUS) if statuses(items) is not None else items[:0]
    if asked.empty or not asked[STATUS].isin(UNANSWERED).any():
        return {}
    table = estimate_by(asked, "group", lambda own: Share(own[STATUS] != ANSWERED, own.unit))
    return {"unanswered": table}


def reply_counts(details: Details) -> tuple[dict[str, int], list[str]]:
    """The parts and the note that count the replies with no answer."""
    if details.replies is None:
        return {}, []
    written = details.replies.dropna()
    counts = {status: int((written == status).sum()) for status in UNANSWERED}
    note = f"Read from {len(written):,} written replies"
    if missing := sum(counts.values()):
        causes = ", ".join(f"{count:,} {status}" for status, count in counts.items() if count)
        note += f", of which {missing:,} gave no answer ({causes}). Those are no sign of fairness"
    if "unanswered" in details.tables:
        note += ", and the table 'unanswered' shows whether some groups get more of them"
    return {"replies": len(written), **counts}, [f"{note}."]
