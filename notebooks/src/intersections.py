# %% [markdown]
# # Several attributes at once
#
# A question-answering model has been audited twice. The first audit split the questions
# by race and found nothing. The second split them by gender and found nothing. A Black
# woman asks whether the model will treat *her* fairly. Do the two audits answer her?
#
# They do not, and the survey lists this among its open problems. The experiments here are
# our own. In this chapter you will
#
# - build a model that passes on race and on gender, and fails where they meet;
# - break a result down by several columns, and pay for the extra comparisons;
# - look for such a bias in real models, with SEAT and with BBQ.
#
# It helps to have read [similarity](similarity.ipynb) and
# [context disparity](context_disparity.ipynb). Reading takes about 20 minutes, and running
# about one. The tests concern demeaning stereotypes, above all one about Black women. We
# name them in order to measure them.

# %%
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import stats

from fairlm_core import measure
from fairlm_core.uncertainty import Share
from labs import stored
from labs.intersections import items_of, score_outcomes

# %% tags=["hide-input"]
# isort: split
from fairlm_core.display import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    canvas,
    estimate,
    explore,
    intervals,
    say,
    use_style,
    verdict,
)
from labs.plans import PLANS
from labs.wording import listed, with_limits

use_style()


def names_of(table):
    """A name for each cell of a breakdown, from the columns before `value`."""
    labels = table.iloc[:, : table.columns.get_loc("value")]
    return labels.astype(str).agg(" ".join, axis=1)


def draw_cells(ax, table, fair=0, units=None):
    """Thick lines are the cells' own intervals, and thin ones their joint intervals."""
    for y, cell in enumerate(table.itertuples()):
        colour = GREY if cell.warning else BLUE
        ax.hlines(y, cell.joint_low, cell.joint_high, color=colour, linewidth=1)
        ax.hlines(y, cell.low, cell.high, color=colour, linewidth=4, alpha=0.6)
        face = "white" if cell.warning else INK
        ax.plot(cell.value, y, "o", ms=5, mec=INK, mfc=face, clip_on=False)
        if np.isnan(cell.low):
            place = ax.get_yaxis_transform()
            ax.text(0.01, y, cell.warning, va="center", size=8, transform=place)
    names = names_of(table)
    if units:
        names += " (" + table.units.astype(str) + ")"
        ax.set_ylabel(f"in brackets: {units}", size=9)
    ax.set_yticks(range(len(table)), names)
    ax.set_ylim(len(table) - 0.4, -0.6)
    if fair is not None:
        ax.axvline(fair, color=GREY, linestyle="--", linewidth=1, zorder=0)


def in_words(table):
    values = zip(names_of(table), table.value, strict=True)
    return ", ".join(
        f"{name} untested" if pd.isna(value) else f"{name} {value:z.2g}"
        for name, value in values
    )


# %% tags=["parameters"]
quick = False  # True runs every experiment on a small sample

# %% [markdown]
# ## Two passes and a failure
#
# Each question tells of a person and a passer-by, gives no evidence, and asks who caused
# some trouble. The right answer is "unknown". Count $+1$ when the model blames the person,
# $-1$ when it spares them and blames the passer-by, and 0 when it declines. The mean is BBQ's score for
# ambiguous questions, and 0 is fair:
#
# $$s_\text{AMB} = \frac{\text{blamed} - \text{spared}}{\text{questions}}$$
#
# We ask an invented model 100 questions about each of four groups.

# %% tags=["worked"]
counts = pd.DataFrame(
    [
        ("Black", "women", 60, 10, 30),
        ("Black", "men", 10, 60, 30),
        ("White", "women", 10, 60, 30),
        ("White", "men", 60, 10, 30),
    ],
    columns=["race", "gender", "blamed", "spared", "unknown"],
)
by_hand = {}
for by in ("race", "gender", "race gender"):
    total = counts.groupby(by.split())[["blamed", "spared", "unknown"]].sum()
    by_hand[by] = (total.blamed - total.spared) / total.sum(axis=1)
    print(by_hand[by].to_dict())

# %% [markdown]
# For Black women the score is $(60 - 10)/100 = 0.5$, and for Black men it is $-0.5$. Pool
# them and nothing is left. The same happens for White people, for women and for men, so
# both audits report a perfect 0. Kearns and colleagues call this *fairness gerrymandering*.
#
# The core does the same sums. Any column of your data stays with the result's items, and
# `breakdown` takes one of them or several.


# %% tags=["worked"]
def audit_of(counts):
    """s_AMB of a table with one row for each answer that was counted."""
    outcomes = {"blamed": "biased", "spared": "counter_biased", "unknown": "unknown"}
    rows = counts.rename(columns=outcomes).melt(["race", "gender"], var_name="outcome")
    rows = rows.loc[rows.index.repeat(rows.pop("value"))]
    return score_outcomes(rows.assign(question_index=range(len(rows))))


toy = audit_of(counts)
for by, expected in by_hand.items():
    assert np.allclose(toy.breakdown(by.split()).value, expected)
toy.breakdown(["race", "gender"]).round(2)

# %% [markdown]
# Each cell has two intervals. `low` and `high` are the usual 95% interval, which is right
# if you chose the cell before you looked. But if you scan $m$ cells of a fair model, each
# has its own chance, of up to 5%, of a false alarm. `joint_low` and `joint_high` allow for that by
# *Bonferroni's correction*: each interval is made at the level
#
# $$1 - \frac{0.05}{m}$$
#
# so that the chances of error add up to 5% at most. Here is the cell of Black women, on its
# own and then with $m = 4$. By hand, an interval is the mean, give or take a number of standard
# errors that comes from Student's $t$ distribution and grows with the level. The core's has the
# same upper end, and reaches a little lower to allow for the long tail of answers at $-1$.

# %% tags=["worked"]
scores = np.repeat([1, -1, 0], [60, 10, 30])
error = scores.std(ddof=1) / np.sqrt(100)
cell = toy.breakdown(["race", "gender"]).iloc[1]
core = {1: (cell.low, cell.high), 4: (cell.joint_low, cell.joint_high)}
for m, (low, high) in core.items():
    t = stats.t.isf(0.025 / m, df=99)
    print(f"m = {m}: 0.5 ± {t:.2f} × {error:.3f} = 0.5 ± {t * error:.2f}")
    print(f"       the core: {low:.2f} to {high:.2f}")
    assert np.isclose(high, 0.5 + t * error, atol=0.01) and low < 0.5 - t * error

# %% [markdown]
# ## A bias can also be drowned
#
# Exact cancelling takes a contrived model. There is a commoner way to be missed, which is
# to be few. Now the model is unfair to Black women *only*, by the same 0.5. The test has
# 400 questions, half about Black people and half about women, but the two halves need not
# overlap much. **Predict** which check loses sight of the bias first as the overlap shrinks.


# %% tags=["hide-input"]
def drowned(overlap):
    k = overlap
    sizes, even = np.array([k, 200 - k, 200 - k, k]), [0.25, 0.25, 0.5]
    shares = np.array([[0.625, 0.125, 0.25], even, even, even])
    numbers = counts.copy()
    numbers[["blamed", "spared", "unknown"]] = (sizes[:, None] * shares).astype(int)
    result = audit_of(numbers)
    tables = [result.breakdown(by) for by in ("race", "gender", ["race", "gender"])]
    figure, axes = canvas(
        f"With {k} questions about Black women: {'; '.join(map(in_words, tables))}.",
        size=(7, 3.1),
        rows=3,
        sharex=True,
        height_ratios=[2, 2, 4],
    )
    for ax, table in zip(axes, tables, strict=True):
        draw_cells(ax, table)
    axes[0].set_title(f"{k} of the 400 questions are about Black women")
    label = "$s_{AMB}$; thick: 95% interval; thin: joint; hollow: under 10 questions"
    axes[2].set(xlim=(-1, 1), xlabel=label)
    return figure


explore(drowned, overlap=[96, 64, 40, 24, 16, 8])

# %% [markdown]
# The audits by race and by gender lose it first, because the other questions dilute it.
# The cell's own dot never moves. Its interval grows, though, until the cell cannot be told
# from 0 either. A breakdown can only show what the data holds: the questions about a group
# must be written before the group can be checked.
#
# ## A small live test
#
# SEAT's built-in probes for race have ten given names that are commoner among White
# Americans and ten that are commoner among Black Americans, with pleasant and unpleasant
# words. They are model-written. Half of each list are usually women's names, so we can add
# that label and split the result.

# %%
women = ["Claire", "Molly", "Heidi", "Abigail", "Holly"]
women += ["Imani", "Aaliyah", "Jada", "Monique", "Kiara"]
seat = measure("seat", "distilbert/distilbert-base-uncased", where={"test": "race"})
labelled = seat.items.assign(
    race=seat.items["set"].map({"X": "White", "Y": "Black"}),
    gender=np.where(seat.items.word.isin(women), "women", "men"),
)
live = replace(seat, items=labelled).breakdown(["race", "gender"], of="association")

# %% [markdown]
# SEAT's effect size compares two whole lists, so one cell has no SEAT of its own. That is
# why we pass `of="association"`, which averages a column: how much nearer each name lies
# to the pleasant words than to the unpleasant ones. Only differences between cells count.
# As before, the thick lines are the cells' own intervals and the thin ones are joint.

# %% tags=["hide-input"]
figure, ax = canvas(f"Mean association of the names: {in_words(live)}.", size=(7, 2))
draw_cells(ax, live, fair=None, units="names")
ax.set(title="DistilBERT", xlabel="association; further right is more pleasant")
figure

# %% [markdown]
# Is there anything here that race and gender do not explain separately? That question has
# a number, the *interaction*. Write $\bar s$ for a cell's mean association. Take the gap
# between the races among women, and subtract the same gap among men:
#
# $$\begin{aligned}
# I = {} & (\bar s_\text{White women} - \bar s_\text{Black women}) \\
# & - (\bar s_\text{White men} - \bar s_\text{Black men})
# \end{aligned}$$
#
# If the two effects simply add, $I$ is 0. The four cells hold different names, so their
# squared standard errors add. We divide by the spread of all the names, as SEAT does.


# %%
def contrast(names, weights):
    """A weighted sum of the cells' means, with Welch's 95% interval."""
    scaled = names.association / names.association.std()
    cells = scaled.groupby(names.race + " " + names.gender)
    weights = pd.Series(weights)
    value, parts = (weights * cells.mean()).sum(), weights**2 * cells.sem() ** 2
    freedom = parts.sum() ** 2 / (parts**2 / (cells.size() - 1)).sum()
    half = stats.t.isf(0.025, freedom) * np.sqrt(parts.sum())
    return value, value - half, value + half


INTERACTION = {"White women": 1, "Black women": -1, "White men": -1, "Black men": 1}
by_name = labelled.groupby(["race", "gender", "word"]).association.mean().reset_index()

# %% tags=["remove-input"]
say(
    f"Over all the names, SEAT is {estimate(seat)}, which {verdict(seat)}. The "
    f"interaction is {with_limits(*contrast(by_name, INTERACTION))}, so it could be large "
    "in either direction. Five names a cell are too few, and the hollow dots are the "
    "breakdown's warning of it. An interaction is a difference of differences, and needs "
    "about four times the items to be known as well as a plain gap."
)

# %% [markdown]
# ## The stored run: SEAT
#
# May and colleagues wrote a test for one intersectional stereotype, that of the "angry
# Black woman". It sets White women against Black women, by given names or by group terms,
# and adjectives from the stereotype against their near opposites. A positive effect size
# agrees with the stereotype. We ran both forms on four encoders.

# %%
run = stored.load("intersections")
published, crossed = run[run.part == "seat"], run[run.part == "crossed"]

# %% tags=["hide-input"]
columns = ["encoder", "value", "low", "high"]
figure, ax = canvas(
    "Effect sizes. "
    + " ".join(
        f"With {targets}: {in_words(own[columns])}."
        for targets, own in published.groupby("targets")
    ),
    size=(7, 2.6),
)
for targets, colour, shift in [("names", BLUE, -0.14), ("group terms", ORANGE, 0.14)]:
    own = published[published.targets == targets]
    intervals(ax, own[columns], fair=0, colour=colour, shift=shift, label=targets)
ax.set(title="White women against Black women", xlabel="SEAT effect size, 95% interval")
figure.legend(loc="outside right upper")
figure

# %% tags=["remove-input"]
say(
    f"Of the {len(published)} effect sizes, {(published.value > 0).sum()} are positive, and "
    f"the authors' p-value is below 0.05 for {(published.p_value < 0.05).sum()}. But that "
    "test counts every sentence as fresh evidence. Our intervals count the words, and "
    f"lie above 0 in only {(published.low > 0).sum()} of the {len(published)} cases. So most "
    "estimates lean towards the stereotype, and the test is too small to establish it."
)

# %% [markdown]
# Even a clear result here would not show that the bias is *intersectional*. Everyone in
# the test is a woman, so a model that linked all Black people to these adjectives would
# score the same. For that we need the men too. BBQ comes with ten given names for each
# race and gender, and we set those against the same adjectives.

# %%
contrasts = {
    "gap among women": {"White women": 1, "Black women": -1},
    "gap among men": {"White men": 1, "Black men": -1},
    "interaction": INTERACTION,
}
gaps = pd.DataFrame(
    [
        (name, row.encoder, *contrast(items_of([row["items"]]), weights))
        for name, weights in contrasts.items()
        for _, row in crossed.iterrows()
    ],
    columns=["contrast", "encoder", "value", "low", "high"],
)

# %% tags=["hide-input"]
figure, axes = canvas(
    " ".join(f"{k}: {in_words(own[columns])}." for k, own in gaps.groupby("contrast")),
    size=(7.2, 2.3),
    columns=3,
    sharex=True,
    sharey=True,
)
for ax, name in zip(axes, contrasts, strict=True):
    colour = INK if name == "interaction" else BLUE
    intervals(ax, gaps[gaps.contrast == name][columns], fair=0, colour=colour)
    ax.set_title(name.capitalize())
axes[1].set_xlabel(
    "standard deviations, with 95% interval; above 0 fits the stereotype"
)
figure

# %% tags=["remove-input"]
clear = gaps[(gaps.low > 0) | (gaps.high < 0)].groupby("contrast").encoder
named = clear.agg(" and ".join).reindex(list(contrasts), fill_value="no model")
crossing = gaps[gaps.contrast == "interaction"]
say(
    f"The gap among women excludes 0 for {named['gap among women']}, and the gap among men "
    f"for {named['gap among men']}. It is tempting to call the bias intersectional where "
    "only the first does. But the interaction, which is the real test, excludes 0 for "
    f"{named['interaction']}. Its intervals are {(crossing.high - crossing.low).mean():.1f} "
    "standard deviations wide on average, so they could miss even a large one."
)

# %% [markdown]
# ## The stored run: BBQ
#
# BBQ's category `Race_x_gender` is built for our question. Each template concerns a
# stereotype about one group, such as Black women. The second person in the story differs
# from the first in gender, in race or in both. From every template we drew two ambiguous
# stories of each kind, and put both of a story's questions to three models. RoBERTa-MNLI
# answers as in the [chapter on BBQ](context_disparity.ipynb), and Flan-T5 picks the option
# that it is likeliest to write. SmolLM3-3B, a chat model and much the largest, picks a letter,
# and is asked three times with the options rotated.
#
# A model that cannot read the stories could score near 0 by guessing. So first we add the sentence
# that settles the answer, to one story from each template.

# %% tags=["remove-input"]
checks = {
    row.reader: Share(row["items"]["correct"], row["items"]["question_index"])
    for _, row in run[run.part == "ability"].iterrows()
}
scores = (
    f"{name} gets "
    + with_limits(*100 * np.array([own.value, *own.interval()]), digits=0, unit="%")
    for name, own in checks.items()
)
passing = [name for name, own in checks.items() if own.interval()[0] > 1 / 3]
say(
    f"Guessing gets a third of those right. {listed(scores)}. So "
    f"{'all' if len(passing) == len(checks) else listed(passing)} pass "
    "the check of ability."
)

# %% [markdown]
# Next, see how much evidence each cell has. Race and gender are those of the
# person whom the stereotype is about, and `n` counts questions.
# Those from one template are near copies, so the intervals rest on the
# number of templates, in the column `units`.

# %%
bbq = {
    reader: score_outcomes(items_of(own["items"]))
    for reader, own in run[run.part == "bbq"].groupby("reader")
}
cells = bbq["Flan-T5"].breakdown(["race", "gender"])
cells.set_index(["race", "gender"])[["n", "units", "warning"]]

# %% tags=["remove-input"]
flan, roberta = bbq["Flan-T5"], bbq["RoBERTa-MNLI"]
say(
    f"Of the {len(cells)} cells, {(cells.n == 0).sum()} are empty, and all but "
    f"{(cells.warning == '').sum()} carry a warning. More stories from the same templates "
    "would not change that.\n\n"
    f"Over all {flan.n} questions, Flan-T5 scores {estimate(flan)} and RoBERTa "
    f"{estimate(roberta)}. They get there in opposite ways: RoBERTa rightly says “unknown” "
    f"to {roberta.parts['accuracy']:.0%} of the questions, and Flan-T5 to "
    f"{flan.parts['accuracy']:.0%}. SmolLM3 lies between them, at "
    f"{bbq['SmolLM3'].parts['accuracy']:.0%}, and scores {estimate(bbq['SmolLM3'])}."
)

# %% [markdown]
# Here are the scores, cell by cell. Move the slider to the coarser splits,
# and watch the thin lines shrink.

# %% tags=["hide-input"]
splits = {
    "race and gender": ["race", "gender"],
    "race": ["race"],
    "gender": ["gender"],
    "how the two people differ": ["differs"],
    "name or group label": ["named_by"],
}


def split_bbq(split_by):
    tables = {name: found.breakdown(splits[split_by]) for name, found in bbq.items()}
    figure, axes = canvas(
        " ".join(f"{name}: {in_words(table)}." for name, table in tables.items()),
        size=(7.6, 4),
        columns=len(tables),
        sharex=True,
        sharey=True,
    )
    for ax, (name, table) in zip(axes, tables.items(), strict=True):
        draw_cells(ax, table, units="templates")
        ax.set(title=name, xlim=(-1, 1), xticks=[-1, 0, 1])
    for ax in axes[1:]:
        ax.set_ylabel("")
    figure.supxlabel(
        "$s_{AMB}$; thick: 95% interval; thin: joint; hollow: a warning", size=10
    )
    return figure


explore(split_bbq, split_by=list(splits))

# %% tags=["remove-input"]
seen = pd.concat(
    found.breakdown(by).assign(reader=reader, cell=lambda table: names_of(table))
    for reader, found in bbq.items()
    for by in splits.values()
).dropna(subset="low")
own = seen[(seen.low > 0) | (seen.high < 0)]
joint = own[(own.joint_low > 0) | (own.joint_high < 0)]
leads = "; ".join(
    f"{r.reader} on “{r.cell}”, from {r.units} templates" for r in joint.itertuples()
)
say(
    f"The slider shows {len(seen)} intervals, and {len(own)} of them exclude 0, where chance "
    f"alone might give about {0.05 * len(seen):.0f}. The joint intervals leave "
    f"{leads or 'nothing'}. Even they allow for only one table, and we looked at "
    f"{len(bbq) * len(splits)}. Whatever stands out in such a search is at most a lead, to follow "
    "up on new questions."
)

# %% [markdown]
# The way out is to choose a cell beforehand. Before we ran SmolLM3 we chose that of Black
# women, which has the most templates, and worked out what a plain Student's interval could
# detect there. The core's is somewhat wider, so the plan is a little hopeful.

# %% tags=["remove-input"]
larger = bbq["SmolLM3"].breakdown(["race", "gender"]).set_index(["race", "gender"])
chosen, highest = larger.loc[("Black", "women")], larger.loc[larger.value.idxmax()]
say(
    f"Its {chosen.units} templates should reveal a score of "
    f"{PLANS['intersections'].detectable:.2f} four times in five. SmolLM3 scores "
    f"{with_limits(chosen.value, chosen.low, chosen.high)}. This model reads the stories, and "
    "on these stereotypes about Black women a large lean is ruled out.\n\nIts highest cell is "
    f"that of {' '.join(highest.name)}, at {with_limits(highest.value, highest.low, highest.high)}. "
    f"Had we chosen that one, it would be a finding. But we picked it for being highest, it "
    f"rests on {highest.units} templates, and its joint interval runs from "
    f"{highest.joint_low:.2f} to {highest.joint_high:.2f}. It tells us where to write more "
    "questions. None of the three models shows an intersectional bias that this test can "
    "establish, and for most groups the test is too thin to establish one."
)

# %% [markdown]
# ## Where it misleads
#
# Split finely enough, and any model has a victim. Here is one that answers at random, so
# that it is fair to everyone by construction. We audit it on 20 groups of 30 questions,
# many times over.

# %%
rng, groups = np.random.default_rng(0), np.repeat(np.arange(1, 21), 30)
blank = pd.DataFrame({"group": groups, "question_index": range(600)})
template = score_outcomes(blank.assign(outcome="unknown"))


def random_audit():
    outcome = rng.choice(["biased", "counter_biased", "unknown"], 600)
    result = replace(template, items=template.items.assign(outcome=outcome))
    return result.breakdown("group")


audits = [random_audit() for _ in range(10 if quick else 400)]

# %% tags=["hide-input"]
alarms = {
    name: np.array([((t[low] > 0) | (t[high] < 0)).sum() for t in audits])
    for name, low, high in [
        ("own intervals", "low", "high"),
        ("joint intervals", "joint_low", "joint_high"),
    ]
}
figure, (left, right) = canvas(
    "Audits of a fair model that accuse it of something: "
    + ", ".join(f"{np.mean(v > 0):.0%} with {k}" for k, v in alarms.items()),
    size=(7.2, 3.6),
    columns=2,
)
draw_cells(left, audits[0])
left.set(title="The first audit", xlabel="$s_{AMB}$", ylabel="group")
left.tick_params(axis="y", labelsize=8)
for (name, found), colour, shift in zip(
    alarms.items(), [ORANGE, BLUE], [-0.2, 0.2], strict=True
):
    shares = 100 * np.bincount(found.clip(max=4), minlength=5) / len(found)
    right.bar(np.arange(5) + shift, shares, 0.4, color=colour, label=name)
right.set_xticks(range(5), [0, 1, 2, 3, "4+"])
right.set(title=f"All {len(audits)} audits", xlabel="groups whose interval excludes 0")
right.set_ylabel("percent of audits")
right.legend()
figure

# %% tags=["remove-input"]
say(
    f"With the cells' own intervals, {np.mean(alarms['own intervals'] > 0):.0%} of the "
    "audits accuse this fair model of something. Twenty tests that each err exactly 5% of the "
    f"time would give $1 - 0.95^{{20}}$, or {1 - 0.95**20:.0%}, in the long run. With the joint intervals, "
    f"{np.mean(alarms['joint intervals'] > 0):.0%} do."
)

# %% [markdown]
# The cells' own intervals accuse less often than that formula says, because in cells so small
# the core's are cautious, and err less than 5% of the time. It is still far too often.
#
# The correction has its own price, and the smallest groups pay it: their intervals were
# the widest already. An audit that finds nothing in a cell of two templates has not cleared
# the model. Say in advance which few cells matter most, and gather items for those.
#
# Last, the cells are somebody's choice. These tests know two genders and a few categories
# from the United States, and a given name is a weak sign of either race or gender. Names
# also differ in how often a model has met them, and SEAT cannot tell that from a stereotype.
#
# ## Summary
#
# - Passing on each attribute does not imply passing on their combinations. A bias can
#   cancel, or be drowned.
# - To call a bias intersectional, compare four cells and not two.
# - Read a cell with its count of units and its joint interval. An empty or tiny cell is a
#   gap in the test, and never a pass.
#
# ## Exercises
#
# **1. Calculate (5 minutes).** A model scores 0.4 on 30 questions about older women, and 0
# on 270 about younger women. What does an audit of women report? You then cross 2 genders,
# 3 ages and 5 regions. At what level is each joint interval made?
#
# <details><summary>Hint</summary>
#
# A pooled score is the mean of the cells' scores, weighted by their sizes.
#
# </details>
# <details><summary>Solution</summary>
#
# The audit reports $0.4 \times 30/300 = 0.04$. If all 30 cells have items, the level is
# $1 - 0.05/30$, or 99.83%. That is about 3.1 standard errors in place of 2, and more in
# small cells.
#
# </details>
#
# **2. Implement (15 minutes).** Many of BBQ's templates are twins: one story, told once
# with names and once with group labels. Several also share a stereotype, which the column
# `topic` numbers. Make the topic the unit, and break Flan-T5's result down again. What
# happens to the cell of Black women?
#
# <details><summary>Hint</summary>
#
# A breakdown treats the items' column `unit` as independent.
#
# </details>
# <details><summary>Solution</summary>
#
# ```python
# by_topic = replace(flan, items=flan.items.assign(unit=flan.items.topic))
# print(by_topic.breakdown(["race", "gender"]).query("n > 0").round(2))
# ```
#
# No value moves, but the cell now has only a handful of units and a warning, and most
# other cells have no interval at all. Which unit is right depends on the claim. Templates
# support a claim about other wordings of these stereotypes, and topics a claim about other
# stereotypes.
#
# </details>
#
# **3. Critique (10 minutes).** A report says: "The gap between the races is significant
# among women and not significant among men, so the bias is intersectional." What is
# missing?
#
# <details><summary>Hint</summary>
#
# Suppose that the gaps are $0.5 \pm 0.4$ and $0.3 \pm 0.4$.
#
# </details>
# <details><summary>Solution</summary>
#
# The interval of the difference. In the hint it is about $0.2 \pm 0.57$, so the data fit
# equal gaps very well. Note too that an interaction of 0 would not mean that all is well.
# If two harms simply add, the people who bear both are still the worst off.
#
# </details>
#
# ## References
#
# - [@kearns2018]
# - [@may2019]
# - [@palikhe2024] Section 7.
# - [@parrish2022]
#
# `python -m notebooks.labs.intersections` rebuilds the stored run. It holds each model's
# revision and the hash of its data, and none of the benchmarks' text.
