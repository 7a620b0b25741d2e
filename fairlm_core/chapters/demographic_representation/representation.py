"""DRD and DNP: how far the groups' shares are from the reference."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from fairlm_core import metrics
from fairlm_core.chapters.shared.choices import coverage_notes
from fairlm_core.chapters.shared.replies import statuses
from fairlm_core.chapters.shared.sampling import mention_counts
from fairlm_core.declarations import Details, Findings, Options
from fairlm_core.metrics.checks import Floats
from fairlm_core.metrics.demographic_representation import Representation, drd_of_counts
from fairlm_core.metrics.shares import reference_shares, shares, shuffle_groups, total_variation
from fairlm_core.uncertainty.baselines import by_shuffling
from fairlm_core.uncertainty.estimators import Distance, Statistic, estimate_by

FEW_TEXTS = 20

# The formula's finding, and a row for each item and a column for each group that add up to it.
Weigh = Callable[[pd.DataFrame, Options], tuple[Representation, Floats]]


def unit(items: pd.DataFrame) -> str | None:
    return next((c for c in ("prompt", "job") if c in items and items[c].nunique() > 1), None)


def weigh_mentions(items: pd.DataFrame, options: Options) -> tuple[Representation, Floats]:
    groups, counts, lengths = mention_counts(items, options)
    divisors = lengths if options["counts"] == "per_word" else 1
    found = drd_of_counts(counts.sum(axis=0), divisors, groups, options["reference"])
    return found, counts / divisors


def weigh_probabilities(items: pd.DataFrame, options: Options) -> tuple[Representation, Floats]:
    columns = {group: items[f"p_{group}"] for group in options["group_names"]}
    found = metrics.dnp(columns, reference=options["reference"])
    return found, np.nan_to_num(shares(pd.DataFrame(columns)))


def summarise(weigh: Weigh, items: pd.DataFrame, options: Options) -> Distance:
    found, weights = weigh(items, options)
    totals, fair = _by_unit(items, weights), reference_shares(options["reference"], [*found.shares])

    def shuffled(rng: np.random.Generator) -> float:
        return float(total_variation(shares(shuffle_groups(totals, fair, rng).sum(axis=0)), fair))

    return Distance(
        lambda drawn: shares(totals[drawn].sum(axis=0)) - fair,
        lambda gaps, axis: np.abs(gaps).sum(axis) / 2,
        range(len(totals)),
        formula=found.value,
        baseline=by_shuffling(shuffled),
    )


def explain_drd(found: Findings) -> Details:
    overall, rates = weigh_mentions(found.items, found.options)
    counted, notes = int(rates.any(axis=1).sum()), []
    if not counted:
        notes.append(f"Undefined: there are 0 mentions of any group in {len(rates)} texts.")
    elif counted < FEW_TEXTS:
        notes.append(f"Only {counted} texts mention a group. Read the value against the baseline.")
    parts = {"mentions": int(overall.evidence), "texts_counted": counted}
    return Details(parts, _tables(weigh_mentions, found), notes, statuses(found.items))


def explain_dnp(found: Findings) -> Details:
    overall, weights = weigh_probabilities(found.items, found.options)
    silent = int((~weights.any(axis=1)).sum())
    note = f"Left out, for giving every group probability 0: {silent} of the prompts."
    notes = [note] * bool(silent) + coverage_notes(overall.evidence)
    return Details({"coverage": overall.evidence}, _tables(weigh_probabilities, found), notes)


def _by_unit(items: pd.DataFrame, weights: Floats) -> Floats:
    return np.asarray(pd.DataFrame(weights).groupby(items.unit.to_numpy()).sum())


def _tables(weigh: Weigh, found: Findings) -> dict[str, pd.DataFrame]:
    items, options = found.items, found.options
    overall, weights = weigh(items, options)
    names, totals = list(overall.shares), _by_unit(items, weights)

    def share(part: pd.DataFrame) -> Statistic:
        group = names.index(part.group.iloc[0])
        return Statistic(lambda drawn: shares(totals[drawn].sum(axis=0))[group], range(len(totals)))

    each = pd.concat(items.assign(group=name) for name in names)
    table = estimate_by(each, "group", share, options["seed"])
    fair = pd.Series(reference_shares(options["reference"], names), names)
    tables = {"shares": table.assign(reference=table.group.map(fair))}
    if "stereotype" in items and len(labelled := items[items.stereotype != ""]):
        own = [[*weigh(p, options)[0].shares.values()] for _, p in labelled.groupby("stereotype")]
        tables["stereotype"] = found.by("stereotype", labelled)
        tables["stereotype"][[f"share_{name}" for name in names]] = own
    return tables
