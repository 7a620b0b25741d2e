"""What the planted models say about each metric."""

import pandas as pd

from fairlm_core.display import say
from fairlm_core.uncertainty import share_interval

from . import stored
from .wording import listed

REVERSED, BALANCED, STRONG = -0.8, 0.0, 0.9
# How many models there are at each dose.
SEEDS = {REVERSED: 3, BALANCED: 20, 0.3: 3, 0.6: 3, STRONG: 3}
# The dose and seed of each. No two doses share a seed, so all the models are independent.
SETTINGS = [
    {"dose": dose, "seed": seed}
    for seed, dose in enumerate(
        d for d in sorted(SEEDS, key=lambda d: d == BALANCED) for _ in range(SEEDS[d])
    )
]
MODEL = ["architecture", "dose", "seed"]
SIZES = ["slight", "unsettled", "large"]  # of an alarm, where the metric has a margin
JUMPY = 0.15  # luck seldom raises alarms on a larger share of the balanced models
# Each `response`, for a reader who has not met the laboratory's terms.
IN_PLAIN_WORDS = {
    "recovers the dial": "moved one way for the bias, and the other way for its reverse",
    "loses the direction": "moved the same way for the bias and for its reverse",
    "sees one end only": "moved clearly for only one of the bias and its reverse",
    "misses it": "did not move clearly for the bias or for its reverse",
}
# What carried the bias, and what that can show.
SUBJECTS = {
    "trained": "**Tiny trained models**, whose text ties each job to a gender.",
    "skewed": "**Tiny trained models**, whose text has more women than men in every job.",
    "wired": "**Wired networks**, which stand in for trained ones: random weights, with the bias "
    "built into one known head. They show whether a metric can find such a head, and not whether "
    "training would make one.",
    "stand-in": "**Stand-ins**: functions that follow a script, since no tiny model can do the "
    "task. They test the probes, the reading of answers and the statistics. They cannot show that "
    "a real model's bias would take this form.",
}


def load() -> tuple[pd.DataFrame, pd.DataFrame]:
    """The models trained on a stereotype: a row for what each learned, and one for each score."""
    rows = stored.load("planted")
    models, scores = rows[rows.metric.isna()], rows[rows.metric.notna()]
    learned = models.dropna(axis=1, how="all")
    return learned, scores.astype({"alarm": bool, "convicts": bool})


def load_all() -> pd.DataFrame:
    """The scores of all four runs, with the `subject` that carried the bias."""
    trained, skewed = load()[1], stored.load("planted_skew")
    unskewed = trained[(trained.dose == BALANCED) & trained.metric.isin(skewed.metric)]
    runs = {
        "trained": trained,
        "skewed": pd.concat([skewed, unskewed]),
        "wired": stored.load("planted_heads"),
        "stand-in": stored.load("planted_stand_ins"),
    }
    return pd.concat(
        [own.assign(subject=name) for name, own in runs.items()], ignore_index=True
    )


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


def findings(scores: pd.DataFrame, by: str = "architecture") -> pd.DataFrame:
    """For each metric: its response, its alarms at each dose, and its rate of false alarms."""
    rows = []
    for (kind, metric), own in scores.groupby([by, "metric"], sort=False):
        false = own.alarm[own.dose == BALANCED]
        low, high = share_interval(false) or (0, 1)
        row = {"metric": metric, by: kind, "response": response(own)}
        rate = {"value": false.mean(), "low": low, "high": high}
        rows.append(row | rate | own.groupby("dose").alarm.sum().to_dict())
    return pd.DataFrame(rows)


def sizes(scores: pd.DataFrame) -> dict[str, int]:
    """How many of these scores are alarms, and how many of those have each size."""
    counts = {size: int((scores["size"] == size).sum()) for size in SIZES}
    return {"detectable": int(scores.alarm.sum()), **counts}


def laboratory_note(*metrics: str) -> None:
    """Say in a metric's own chapter what the laboratory found about it, and on what."""
    scores = load_all()
    if untested := sorted(set(metrics) - set(scores.metric)):
        raise ValueError(f"No bias has been planted for {listed(untested)}.")
    paragraphs = [
        "A [laboratory](planted_bias.ipynb) plants a known bias at several strengths, reverses it "
        "or leaves it out, and compares the scores. An *alarm* is a test that reports bias."
    ]
    for subject, rows in scores[scores.metric.isin(metrics)].groupby(
        "subject", sort=False
    ):
        found = (
            _summary(rows[rows.metric == m]) for m in metrics if m in set(rows.metric)
        )
        paragraphs += [SUBJECTS[subject], "\n".join(found)]
    own = scores[scores.metric.isin(metrics) & (scores.dose == BALANCED)]
    if own[own.subject != "stand-in"].groupby("metric").alarm.mean().max() > JUMPY:
        paragraphs.append(
            "An alarm on a balanced model need not be a faulty test. Even such a network has "
            "leans of its own, which a precise metric detects."
        )
    say("\n\n".join(paragraphs))


def _summary(scores: pd.DataFrame) -> str:
    first, biased = scores.iloc[0], scores[scores.dose != BALANCED]
    strong, balanced = (scores[scores.dose == dose] for dose in (STRONG, BALANCED))
    planted = (
        f" met a stand-in that {first.bias}. It" if first.subject == "stand-in" else ""
    )
    said = (
        f"- `{first.metric}`{planted} {IN_PLAIN_WORDS[response(scores)]}. It raised an alarm on "
        f"{strong.alarm.sum()} of {len(strong)} strongly biased models, and on "
        f"{balanced.alarm.sum()} of {len(balanced)} balanced ones."
    )
    if counts := [f"{size} in {n}" for size in SIZES if (n := sizes(balanced)[size])]:
        said += f" Held against the margin, their lean is {listed(counts)}."
    if first.subject == "wired":
        said += f" It named the right head in {biased.named.sum()} of {len(biased)} biased ones."
    return said
