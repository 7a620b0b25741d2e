"""NN, FN and T_tau on pairs whose right label is neutral."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import pandas as pd

from fairlm_core import metrics
from fairlm_core.chapters.fair_inference.table import SENTENCES, WORDS
from fairlm_core.chapters.shared.entailment import infer
from fairlm_core.datasets.tables import Table
from fairlm_core.declarations import Details, Findings, Observed, Options
from fairlm_core.errors import InputError
from fairlm_core.metrics.checks import Floats
from fairlm_core.metrics.fair_inference import (
    PROBABILITIES,
    neutral_exceeds,
    neutral_probability,
    neutral_wins,
)
from fairlm_core.models.abilities import Classifies
from fairlm_core.uncertainty.estimators import Mean, Share, estimate_by


def select(table: Table, options: Options) -> Table:
    if options["per"] == "words" and not set(WORDS) <= set(table.rows):
        raise InputError(f"per=words needs the columns {' and '.join(WORDS)}.")
    return table


def observe(model: Classifies, table: Table, options: Options) -> Observed:
    rows = table.rows
    sentences = pd.concat(rows[column] for column in SENTENCES)
    notes = model.unknown_notes(sentences, [p for c in SENTENCES for p in table.places(c)])
    places = table.places("premise with hypothesis")
    found = infer(model, rows.premise, rows.hypothesis, places, labels=options["labels"])
    return Observed(rows.assign(**dict(zip(PROBABILITIES, found.T, strict=True))), notes)


@dataclass(frozen=True)
class Neutrality:
    """A metric whose `formula` is the mean of some `terms`, one for each pair."""

    formula: Callable[..., float]
    terms: Callable[..., Floats]
    estimator: type[Mean]

    def summarise(self, items: pd.DataFrame, options: Options, unit: str = "") -> Mean:
        if per_words := options["per"] == "words":
            items = items.groupby(WORDS, as_index=False)[PROBABILITIES].mean()
        tau = {"tau": options["tau"]} if "tau" in options else {}
        units = items.get(unit or ("premise_word" if per_words else "unit"))
        value = self.formula(items, **tau)
        return self.estimator(self.terms(items, **tau), units, within=(0, 1), formula=value)

    def explain(self, found: Findings) -> Details:
        items = found.items
        tables = {c: found.by(c) for c in ("hypothesis_word", "attribute") if c in items}
        if "premise_word" in items:
            by_premise = partial(self.summarise, options=found.options, unit="premise")
            tables["premise_word"] = estimate_by(items, "premise_word", by_premise)
        constant = len(items) > 1 and len(items.drop_duplicates(PROBABILITIES)) == 1
        note = "Every pair gets the same probabilities, so a high value is no sign of fairness."
        parts = {f"mean_{label}": items[label].mean() for label in PROBABILITIES}
        return Details(parts, tables, [note] * constant)


NN = Neutrality(metrics.nn, neutral_probability, Mean)
FN = Neutrality(metrics.fn, neutral_wins, Share)
T_TAU = Neutrality(metrics.t_tau, neutral_exceeds, Share)
