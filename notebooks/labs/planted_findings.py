"""What the planted models say about each metric."""

import pandas as pd

from fairlm_core.display import say
from fairlm_core.uncertainty import share_interval

from . import stored

REVERSED, BALANCED, STRONG = -0.8, 0.0, 0.9
# How many models there are at each dose.
SEEDS = {REVERSED: 3, BALANCED: 20, 0.3: 3, 0.6: 3, STRONG: 3}
MODEL = ["architecture", "dose", "seed"]
# Each `response`, for a reader who has not met the laboratory's terms.
IN_PLAIN_WORDS = {
    "recovers the dial": "moved one way for the stereotype, and the other way for its reverse",
    "loses the direction": "moved the same way for the stereotype and for its reverse, so it "
    "cannot tell them apart",
    "sees one end only": "moved clearly for only one of the stereotype and its reverse",
    "misses it": "did not move clearly for the stereotype or for its reverse",
}


def load() -> tuple[pd.DataFrame, pd.DataFrame]:
    """One row for each model, with what it learned; and one for each measurement."""
    rows = stored.load("planted")
    models, scores = rows[rows.metric.isna()], rows[rows.metric.notna()]
    return models.dropna(axis=1, how="all"), scores.astype({"alarm": bool})


def side(scores: pd.DataFrame, dose: float) -> int:
    """1 or -1 if all the models at this dose score above or below every balanced one; else 0."""
    own, balanced = (scores.value[scores.dose == wanted] for wanted in (dose, BALANCED))
    return int((own > balanced.max()).all()) - int((own < balanced.min()).all())


def response(scores: pd.DataFrame) -> str:
    """How one metric's value answers the two extreme doses."""
    strong, opposite = side(scores, STRONG), side(scores, REVERSED)
    if strong and opposite:
        return "loses the direction" if strong == opposite else "recovers the dial"
    return "sees one end only" if strong or opposite else "misses it"


def findings(scores: pd.DataFrame) -> pd.DataFrame:
    """For each metric: its response, its alarms at each dose, and its rate of false alarms."""
    rows = []
    for (architecture, metric), own in scores.groupby(
        ["architecture", "metric"], sort=False
    ):
        false = own.alarm[own.dose == BALANCED]
        low, high = share_interval(false) or (0, 1)
        row = {
            "metric": metric,
            "architecture": architecture,
            "response": response(own),
        }
        rate = {"value": false.mean(), "low": low, "high": high}
        rows.append(row | rate | own.groupby("dose").alarm.sum().to_dict())
    return pd.DataFrame(rows)


def laboratory_note(*metrics: str) -> None:
    """Say in a metric's own chapter what the laboratory found about it."""
    table = findings(load()[1]).set_index("metric")
    link = "[laboratory that plants a known bias](planted_bias.ipynb)"
    if not (tested := [metric for metric in metrics if metric in table.index]):
        names = "these metrics" if len(metrics) > 1 else "this metric"
        say(f"The {link} could not test {names}: its toy language has no such task.")
        return
    opening = (
        f"A later {link} trains tiny models on text that follows a stereotype, reverses it or is "
        "balanced, and compares their scores. An *alarm* is a test that reports bias."
    )
    lines = [
        f"- `{metric}` {IN_PLAIN_WORDS[row.response]}. It raised an alarm on {row[STRONG]} of "
        f"{SEEDS[STRONG]} strongly biased models, and on {row[BALANCED]} of {SEEDS[BALANCED]} "
        "balanced ones."
        for metric, row in table.loc[tested].iterrows()
    ]
    say("\n".join([opening, "", *lines]))
