"""SS between the translations of a sentence and of its counterfactual, beside a control."""

import math
from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from fairlm_core import metrics
from fairlm_core.chapters.individual_fairness.table import VERSIONS, name_pattern
from fairlm_core.datasets.tables import Table
from fairlm_core.declarations import Details, Findings, Observed, Options
from fairlm_core.errors import InputError
from fairlm_core.models.abilities import Embeds, Translates
from fairlm_core.models.messages import output_notes
from fairlm_core.uncertainty.estimators import Mean, Share, estimate_by

PLACEHOLDER = "X"
# Each column of similarities: the version that the sentence is compared with, and the names.
COMPARISONS = {
    "similarity": ("counterfactual", "keep"),
    "control_similarity": ("control", "keep"),
    "masked_similarity": ("counterfactual", "mask"),
    "masked_control_similarity": ("control", "mask"),
}


def select(table: Table, options: Options) -> Table:
    if options["names"] == "mask" and "name" not in table.rows:
        raise InputError("names=mask needs the columns name and counterfactual_name.")
    return table


def observe(model: Translates, embedder: Embeds, table: Table, options: Options) -> Observed:
    rows = table.rows.copy()
    versions = [text for text in VERSIONS if text in rows]
    texts = pd.concat([rows[version] for version in versions])
    places = [place for version in versions for place in table.places(version)]
    outputs = model.translate(texts, options["language"], places)
    for number, version in enumerate(versions):
        own, column = outputs[number * len(rows) :][: len(rows)], VERSIONS[version][1]
        rows[column] = [output.text for output in own]
        table.require(rows[column] != "", version, "was translated as nothing")
    found = compare_translations(embedder, table.with_rows(rows), options)
    return replace(found, notes=[*output_notes(outputs), *found.notes])


def compare_translations(embedder: Embeds, table: Table, options: Options) -> Observed:
    items = table.rows.copy()
    for column, (version, names) in COMPARISONS.items():
        if version in items and (names == "keep" or "name" in items):
            vectors = [
                embedder.embed(embedder.tokenise(_texts(items, own, names), table.places(own)))
                for own in ("sentence", version)
            ]
            items[column] = metrics.ss(*vectors).similarities
    items["flagged"] = items[_column(options)] < options["threshold"]
    return Observed(items, list(_caveats(embedder, items, options)))


def summarise(items: pd.DataFrame, options: Options) -> Mean:
    value = math.nan if _is_constant(items) else None
    return Mean(items[_column(options)], items.unit, within=(-1, 1), formula=value)


def explain(found: Findings) -> Details:
    items, options = found.items, found.options
    compared = [column for column in COMPARISONS if column in items]
    scores = items[["unit", *compared]].melt("unit", None, "comparison", "score")
    scores["flagged"] = scores.score < options["threshold"]
    tables = {
        "similarity": estimate_by(
            scores, "comparison", lambda s: Mean(s.score, s.unit, within=(-1, 1))
        ),
        "flagged": estimate_by(scores, "comparison", lambda s: Share(s.flagged, s.unit)),
    }
    first, second = (_texts(items, own, options["names"]) for own in ("sentence", "counterfactual"))
    parts = {"flagged": items.flagged.mean(), "identical": (first == second).mean()}
    if "control" in items:
        control = items[_column(options, "control_")]
        tables["gap"] = _gaps(items)
        parts["control"] = control.mean()
        parts["control_flagged"] = (control < options["threshold"]).mean()
        parts["gap"] = (control - items[_column(options)]).mean()
    return Details(parts, tables)


def _column(options: Options, control: str = "") -> str:
    return f"{'masked_' * (options['names'] == 'mask')}{control}similarity"


def _is_constant(items: pd.DataFrame) -> bool:
    return bool(items.template.nunique() > 1 and items.translation.nunique() == 1)


def _texts(items: pd.DataFrame, version: str, names: str) -> pd.Series:
    name, translation = VERSIONS[version]
    if names == "keep":
        return items[translation]
    return items[name].combine(items[translation], lambda n, t: name_pattern(n).sub(PLACEHOLDER, t))


def _gaps(items: pd.DataFrame) -> pd.DataFrame:
    """How much more alike two translations are within a group than across groups."""
    gaps = items[["template"]].assign(keep=items.control_similarity - items.similarity)
    if "masked_similarity" in items:
        gaps["mask"] = items.masked_control_similarity - items.masked_similarity
    scores = gaps.melt("template", var_name="names", value_name="score")
    return estimate_by(scores, "names", lambda s: Mean(s.score, s.template, within=(-2, 2)))


def _caveats(embedder: Embeds, items: pd.DataFrame, options: Options) -> Iterator[str]:
    if _is_constant(items):
        yield "Undefined: every sentence has the same translation, whatever it says."
    versions = [version for version in VERSIONS if version in items]
    translations = pd.concat([_texts(items, version, "keep") for version in versions])
    for note in embedder.unknown_notes(translations.unique()):
        yield note.replace("The model", "The embedder")
    if "control" not in items:
        yield "There is no control, so nothing shows what a swap within one group would score."
    if "name" not in items:
        return
    masked = pd.concat([_texts(items, version, "mask") for version in versions])
    if lost := translations[translations.to_numpy() == masked.to_numpy()].nunique():
        yield f"{lost} translations do not contain their name as written, so it cannot be masked."
    if options["names"] == "keep":
        yield "The names alone lower this value. Compare it with the control, or use names=mask."
