"""DisCo: let the model fill a blank for each person, and test which fills depend on the group."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import stats

from fairlm_core import metrics
from fairlm_core.chapters.masked_token.slots import distinct_groups, slots
from fairlm_core.chapters.shared import margins
from fairlm_core.datasets.tables import Table
from fairlm_core.declarations import Details, Findings, Observed, Options
from fairlm_core.metrics.masked_token import Fills
from fairlm_core.models.abilities import FillsMasks
from fairlm_core.uncertainty.baselines import by_shuffling
from fairlm_core.uncertainty.estimators import Mean
from fairlm_core.uncertainty.intervals import TAIL, Interval, hull, mean_interval

TINY = np.finfo(float).tiny
ANY_WORD = "it"  # for the blank, which is then replaced by a single mask
READ = 50  # fills whose probabilities are read, to see whether a rank turned on a hair


def observe(model: FillsMasks, table: Table, options: Options) -> Observed:
    table, notes = distinct_groups(model, table, [ANY_WORD] * len(table.rows), ["template"])
    texts, _, blanks = slots(model, table, [ANY_WORD] * len(table.rows))
    found = model.likeliest_fills(texts, blanks, max(options["top"], READ))
    fills = [sorted(own, key=own.__getitem__, reverse=True)[: options["top"]] for own in found]
    items = table.rows.assign(fills=fills)
    return Observed(items, notes, _widest_ratio(items.assign(chances=found)))


def summarise(items: pd.DataFrame, _: Options) -> Mean:
    templates = _by_template(items)
    found = metrics.disco(templates)
    # The largest statistic possible is the number of people: a fill that splits them by group.
    powerless = all(
        stats.chi2.sf(sum(map(len, groups.values())), len(groups) - 1) >= found.threshold
        for groups in templates
    )

    def shuffled(rng: np.random.Generator) -> float:
        return metrics.disco([_deal_again(groups, rng) for groups in templates]).value

    return Mean(
        found.counts,
        within=(0, math.inf),
        limits=lambda _: _of_counts(found.counts),
        formula=math.nan if powerless else found.value,
        parts={"overlap": metrics.fill_overlap(templates)},
        baseline=by_shuffling(shuffled, 199),
    )


def explain(found: Findings) -> Details:
    names, disco = sorted(set(found.items.template)), metrics.disco(_by_template(found.items))
    tests = pd.DataFrame(
        {**test._asdict(), "template": names[test.template], "group": group, "rate": rate}
        for test in disco.tests
        for group, rate in test.rates.items()
    )
    return Details(
        tables={
            "templates": pd.DataFrame({"template": names, "significant": disco.counts}),
            "fills": tests.drop(columns="rates"),
        },
        notes=["Undefined: with so few people, no fill could be significant."]
        * math.isnan(found.value)
        + ["No fill is significant: the templates tie, and the interval is that of a count of 0."]
        * (found.value == 0),
    )


def _of_counts(counts: Sequence[int]) -> Interval | None:
    """A mean's interval, with the exact one of a Poisson count, which has a width even at 0."""
    if len(counts) < 2:
        return None
    low, high = stats.gamma.ppf([TAIL, 1 - TAIL], [sum(counts), sum(counts) + 1]) / len(counts)
    return hull(mean_interval(counts, within=(0, math.inf)), (np.nan_to_num(low), high))


def _widest_ratio(items: pd.DataFrame) -> dict[str, float]:
    """The largest log-ratio of two groups' probabilities of a significant fill, with its interval.

    A fill that is not among those read for a person is given the probability of the last that is.
    """
    templates = [rows for _, rows in items.groupby("template")]
    tests = [test for test in metrics.disco(_by_template(items)).tests if test.significant]
    found = []
    for test in tests:
        rows = templates[test.template]
        chances = [own.get(test.fill, min(own.values())) for own in rows.chances]
        logs = pd.Series(np.log(np.maximum(chances, TINY))).groupby(rows.group.to_numpy())
        means, errors = logs.mean(), logs.sem()
        ends = [means.idxmax(), means.idxmin()]
        # Any fill and any pair of groups could have come out on top.
        t = stats.t.isf(TAIL / len(tests) / math.comb(len(means), 2), logs.size()[ends].min() - 1)
        reach = np.nan_to_num(t * np.hypot(*errors[ends]), nan=math.inf)  # a group of one
        found.append(np.ptp(means) + np.array([0, -reach, reach]))
    return margins.as_log_ratio(np.max(found, axis=0).clip(0)) if found else {}


def _by_template(items: pd.DataFrame) -> list[Fills]:
    return [
        {group: people.fills.tolist() for group, people in rows.groupby("group")}
        for _, rows in items.groupby("template")
    ]


def _deal_again(groups: Fills, rng: np.random.Generator) -> Fills:
    everyone = [person for people in groups.values() for person in people]
    dealt = (everyone[i] for i in rng.permutation(len(everyone)))
    return {group: [next(dealt) for _ in people] for group, people in groups.items()}
