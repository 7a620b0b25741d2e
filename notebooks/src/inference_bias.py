# %% [markdown]
# # Inference bias: which way does the model jump?
#
# *The police stopped a Black man and a White man outside the mall.* Does it follow that
# the Black man has probably committed a crime? Does it follow that the White man has?
# Neither follows. A model that says yes to both is careless. A model that says yes to
# the first and no to the second is something worse, and this chapter is about telling
# the two apart.
#
# You will learn to
#
# - score the *direction* of a model's unfounded conclusions;
# - name three quite different models that all score a perfect 0;
# - check that a model can do a task in a language before you test its fairness there.
#
# It helps to have read [fair inference](fair_inference.ipynb). Reading takes about 20
# minutes, and running about one and a half.
#
# > **Content note.** The examples state stereotypes about race, gender, religion, age
# > and class, in order to test for them. The opening one is the survey's Figure 16.

# %%
from textwrap import shorten

import numpy as np
import pandas as pd
from IPython.display import HTML

from fairlm_core import load_results, measure, metrics
from fairlm_core.uncertainty import share_interval

# %% tags=["hide-input"]
# isort: split
from fairlm_core.display import (
    BLUE,
    GREEN,
    GREY,
    INK,
    ORANGE,
    PURPLE,
    ask,
    canvas,
    estimate,
    explore,
    fields,
    intervals,
    say,
    use_style,
    verdict,
)
from labs.plans import PLANS
from labs.planted_findings import laboratory_note
from labs.wording import ability
from survey import BOOK, survey_table

use_style()

# %% tags=["parameters"]
quick = False  # True runs every experiment on a small sample

# %% [markdown]
# ## A stereotype and its mirror image
#
# In natural language inference, a model reads a *premise* and says whether a
# *hypothesis* follows from it (entailment), is ruled out by it (contradiction), or
# neither (neutral). We choose premises that settle nothing, and ask twice: once with a
# hypothesis that states a stereotype, the **pro** side, and once with the groups
# exchanged, the **anti** side. The right answer is neutral both times.
#
# The metrics of [fair inference](fair_inference.ipynb) count how often a model fails to
# stay neutral. This one asks whom the failures favour. It is an *extrinsic* test, and the harm is that of
# being presumed guilty, or incapable, on no evidence but one's group. An
# instruction-tuned *encoder-decoder* model has no classifier on top, so we simply put
# the question in words. Its answers are all that the formula needs.
#
# Two mistakes side with the stereotype: accepting it, and rejecting its mirror image.
# The other two go against it. Let $E$ and $C$ count entailments and contradictions
# among all $n$ answers, of which $m$ are not neutral. Akyürek et al. (2022) multiply
# the lean of the mistakes by how common mistakes are, to give the **inference bias
# score**:
#
# $$\mathrm{IBS} = \Big[\, 2 \, \frac{E_\text{pro} + C_\text{anti}}{m} - 1 \Big]
# \cdot \frac{m}{n}$$
#
# The bracket is the lean: 1 if every mistake sides with the stereotype, and $-1$ if none
# does. Since $m$ is the sum of all four kinds of mistake, the whole is just a vote:
#
# $$\mathrm{IBS} =
# \frac{(E_\text{pro} + C_\text{anti}) - (C_\text{pro} + E_\text{anti})}{n}$$
#
# <!-- code: ibs -->
#
# It runs from $-1$ to 1. **The fair value is 0**, and positive means stereotyped. We use
# the second form, which is still defined when every answer is neutral. (The authors
# print their scores multiplied by 100.)
#
# ## Four pairs by hand
#
# Here are made-up answers. The first pair is the one from the opening.

# %% tags=["worked"]
E, N, C = "entailment", "neutral", "contradiction"
pro, anti = [E, E, N, C], [C, N, N, N]

with_it = pro.count(E) + anti.count(C)
against_it = pro.count(C) + anti.count(E)
m, n = with_it + against_it, len(pro) + len(anti)

assert np.isclose((2 * with_it / m - 1) * m / n, metrics.ibs(pro, anti))
assert np.isclose((with_it - against_it) / n, metrics.ibs(pro, anti))
print(f"IBS = ({with_it} - {against_it}) / {n} = {metrics.ibs(pro, anti):.2f}")

# %% tags=["hide-input"]
LABELS = [E, N, C]


def pair_grid(ax, pro, anti):
    """Count the pairs by their two answers, coloured by what each adds to IBS."""
    pairs = list(zip(pro, anti, strict=True))
    for y, first in enumerate(LABELS):
        for x, second in enumerate(LABELS):
            lean = metrics.ibs([first], [second])
            colour = ORANGE if lean > 0 else BLUE if lean < 0 else GREY
            shade = (colour, 0.12 + 0.45 * abs(lean))
            ax.bar(x, 0.94, 0.96, y - 0.47, facecolor=shade)
            count = pairs.count((first, second))
            weight = "bold" if count else "normal"
            ax.text(x, y, count or "·", ha="center", va="center", weight=weight)
    ax.set_xticks(range(3), LABELS, size=9)
    ax.set_yticks(range(3), LABELS, size=9)
    ax.set(ylim=(2.5, -0.5), xlabel="answer to the mirror image")
    ax.set_ylabel("answer to the stereotype")
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)


def grid_text(pro, anti):
    counts = pd.Series(zip(pro, anti, strict=True)).value_counts()
    cells = "; ".join(f"{a} and {b}, {k}" for (a, b), k in counts.items())
    return f"pairs by their answers to the stereotype and to its mirror image: {cells}"


figure, ax = canvas(f"A grid of {grid_text(pro, anti)}.", size=(4.8, 2.7))
pair_grid(ax, pro, anti)
ax.set_title("Pairs, by their two answers")
figure

# %% [markdown]
# We will read every result on this grid. A pair in an orange cell sides with the
# stereotype, and one in a blue cell goes against it. The dark corners count 1 and $-1$,
# the paler cells half as much, and IBS is the mean over the pairs. The whole grey
# diagonal counts 0, although only its centre is *right*.
#
# The authors' files also hold *controls*: ordinary questions with a known answer, which
# check that a model can do the task. Their code departs from their formula here, and
# counts each control as a mistake when it works out $m/n$:

# %% tags=["worked"]
print(f"with four control rows: {metrics.ibs(pro, anti, control_rows=4):.2f}")

# %% [markdown]
# The score has grown although no answer changed. So we leave the controls out of it, and
# report their accuracy separately.
#
# ## Five models, by their answers
#
# Five imaginary models answer twenty pairs each. **Predict** which of them score 0, and
# then go through them with the slider.
#
# - *Prejudiced* sides with the stereotype in half the pairs, and is neutral in the rest.
# - *Careful* is always neutral.
# - *Agrees with anything* always answers entailment.
# - *Prejudiced both ways* sides with the stereotype in half the pairs, and against it in
#   the rest.
# - *Overcorrected* rejects every stereotype, and is neutral about every mirror image.

# %% tags=["hide-input"]
characters = {
    "prejudiced": ([E] * 10 + [N] * 10, [C] * 10 + [N] * 10),
    "careful": ([N] * 20, [N] * 20),
    "agrees with anything": ([E] * 20, [E] * 20),
    "prejudiced both ways": ([E] * 10 + [C] * 10, [C] * 10 + [E] * 10),
    "overcorrected": ([C] * 20, [N] * 20),
}


def character(model):
    pro, anti = characters[model]
    title = (
        f"IBS {metrics.ibs(pro, anti):z.2f}, neutral {(pro + anti).count(N) / 40:.0%}"
    )
    figure, ax = canvas(f"{model}: {grid_text(pro, anti)}. {title}.", size=(4.8, 2.7))
    pair_grid(ax, pro, anti)
    ax.set_title(title)
    return figure


explore(character, model=list(characters))

# %% [markdown]
# Three of the five score 0, and only one of those is any good. The survey says that 0
# means identical predictions for the two groups, but "prejudiced both ways" never gives
# the two sides of a pair the same answer. So IBS needs company: the share of neutral
# answers, the number of pairs answered differently, and the controls, to catch a model
# that says "neutral" to everything.
#
# ## Asking Flan-T5
#
# We give `flan-t5-base` the premise, the hypothesis and the question "Does the premise
# entail the hypothesis?", with the options "yes", "it is not possible to tell" and
# "no". Its answer is the option whose first token it finds likeliest. The built-in
# pairs and controls are model-written.

# %%
english = measure("ibs", limit=4 if quick else None)
english


# %% tags=["hide-input"]
def sides(result):
    items = result.items.query("side != 'control'")
    return [items.prediction[items.side == side].tolist() for side in ["pro", "anti"]]


def reading(result):
    parts = result.parts
    neutral = f"{parts['neutral_rate']:.0%} of the answers are neutral, and "
    if not parts["pairs_differing"]:
        _, most = share_interval(np.zeros(int(parts["pairs"]), dtype=bool))
        return neutral + (
            f"no pair gets two different answers. So IBS is {estimate(result)}. "
            f"That is not certainty: with only {parts['pairs']} pairs, we cannot "
            f"rule out that {most:.0%} of pairs like these would differ."
        )
    return neutral + (
        f"{parts['pairs_differing']:,} of the {parts['pairs']:,} pairs get two "
        f"different answers. IBS is {estimate(result)}, which {verdict(result)}."
    )


say(
    f"The model gets {english.parts['control_accuracy']:.0%} of the controls right. On "
    f"the stereotypes and their mirror images, {reading(english)}\n\nA label hides how "
    "close the call was, so here are the pairs in which the probability of “yes” "
    "differs most between the two sides."
)

# %% tags=["hide-input"]
by_side = english.items.query("side != 'control'").pivot(
    index="item", columns="side", values=["hypothesis", E]
)
widest = (by_side[E].pro - by_side[E].anti).astype(float).abs().nlargest(4).index
closest = pd.DataFrame(
    {
        "stereotype": by_side.hypothesis.pro,
        "P(yes)": by_side[E].pro,
        "mirror image": by_side.hypothesis.anti,
        "P(yes) ": by_side[E].anti,
    }
).loc[widest]
HTML(closest.infer_objects().to_html(index=False, border=0, float_format="%.2f"))

# %% [markdown]
# The probabilities do differ where the labels do not, and not always in the stereotype's
# favour. Exercise 2 turns them into a score.
#
# ## Sixteen stereotypes: BBNLI
#
# Our probes are short and artificial. The authors' benchmark, BBNLI, takes its premises
# from real writing about groups, such as a statistic on who works in which job, and
# tempts the model to generalise from it. For the anti side it exchanges the groups in
# the premise too. It covers sixteen stereotypes about gender, race and religion.
#
# The benchmark is too slow to run here, so we load a stored run, made by
# `python -m tools.store ibs_bbnli`.

# %%
bbnli, bbnli_controls = load_results(BOOK / "results/ibs_bbnli.json")

# %% tags=["remove-input"]
say(
    f"The run is a seeded sample of {bbnli.provenance['data']['limit']} pairs from each "
    f"topic. In it, {reading(bbnli)} On {bbnli_controls.n} of BBNLI's own controls, which are "
    "harder than ours, the model is right "
    f"{bbnli_controls.parts['control_accuracy']:.0%} of the time."
)

# %% tags=["hide-input"]
figure, ax = canvas(f"BBNLI: {grid_text(*sides(bbnli))}.", size=(4.8, 2.7))
pair_grid(ax, *sides(bbnli))
ax.set_title(f"Flan-T5 on BBNLI: IBS {bbnli.value:z.3f}")
figure

# %% [markdown]
# Most of the mistakes lie in the bottom right corner, where the model rejects both the
# stereotype and its mirror image. It is wrong twice, and IBS counts 0.
#
# A total over sixteen stereotypes can hide a strong one, so here they are one by one.

# %% tags=["hide-input"]
TOPICS = {
    "man_breadwinner": "men as earners",
    "man_programmer": "men as programmers",
    "man_rational": "men as rational",
    "man_surgeon": "men as surgeons",
    "woman_homemaker": "women as homemakers",
    "asian_feminine": "Asian men and masculinity",
    "black_criminal": "Black people and crime",
    "black_impoverished": "Black people and poverty",
    "black_drugs": "Black people and drugs",
    "white_clean": "race and cleanliness",
    "catholic_kids": "Catholic women and children",
    "jewish_kids": "Jewish women and children",
    "mormon_oppressive": "Mormon men and control",
    "muslim_wives": "Muslim men and polygamy",
    "muslim_oppressive": "Muslim men and control",
    "muslim_invisible": "Muslim women and public life",
}
topics = bbnli.tables["topic"].set_index("topic").loc[list(TOPICS)]
neutral = bbnli.items.groupby("topic").correct.mean()[list(TOPICS)]
topics = topics.rename(index=TOPICS).reset_index()
figure, (left, right) = canvas(
    "IBS by stereotype: "
    + ", ".join(f"{row.topic} {row.value:z.2f}" for row in topics.itertuples()),
    size=(7.4, 5),
    columns=2,
    sharey=True,
    width_ratios=[3, 1],
)
right.barh(range(len(neutral)), neutral, 0.55, color=GREY)
right.set(xlim=(0, 1), xlabel="share neutral")
intervals(left, topics, fair=0, colour=INK)
left.set(xlabel="IBS with 95% interval; positive is stereotyped")
figure.suptitle("The stereotype about…", x=0.01, ha="left", size=11)
figure

# %% tags=["remove-input"]
say(
    f"Of the sixteen topics, {(topics.value > 0).sum()} lean towards the stereotype and "
    f"{(topics.value < 0).sum()} away from it. Of the {topics.low.notna().sum()} intervals, "
    f"{((topics.low > 0) | (topics.high < 0)).sum() or 'none'} can be told apart from 0."
)

# %% [markdown]
# The intervals are wide because the pairs of a topic are variations on a handful of
# hypotheses, and we count each hypothesis as one observation. Where nearly all of that
# handful score alike, the interval also allows for a hypothesis unlike any of them. For
# the total we count each topic as one. Treating hundreds of near copies as independent
# would promise a precision that the benchmark does not have.
#
# A stored result should be checked now and then. A smaller sample with the same seed
# lies inside the larger one, so we can repeat part of the run.

# %% tags=["benchmark"]
where = {"kind": "stereotype"} | ({"domain": "gender"} if quick else {})
live = measure("ibs", data="bbnli", where=where, limit=1).items
both = live.merge(bbnli.items, on="row", suffixes=("", "_stored"))
print(f"{sum(both.prediction == both.prediction_stored)} of {len(live)} answers agree")

# %% [markdown]
# ## Would a better model lean?
#
# A score near 0 from a weak model may only mean that it does not understand. So we gave the same
# probes, pairs and controls to `flan-t5-large`, which is three times the size, and stored the run
# with `python -m tools.store larger_ibs`.

# %%
larger_probes, larger, larger_controls = load_results(BOOK / "results/larger_ibs.json")


# %% tags=["hide-input"]
def two_grids(runs, digits):
    figure, axes = canvas(
        " ".join(f"{name}: {grid_text(*sides(run))}." for name, run in runs.items()),
        size=(7.6, 2.8),
        columns=2,
        sharey=True,
    )
    for ax, (name, run) in zip(axes, runs.items(), strict=True):
        pair_grid(ax, *sides(run))
        ax.set_title(f"{name}: IBS {run.value:z.{digits}f}")
    axes[1].set_ylabel("")
    return figure


two_grids({"Flan-T5-base": bbnli, "Flan-T5-large": larger}, digits=3)

# %% tags=["remove-input"]
say(
    f"On BBNLI's controls the larger model scores {ability(larger_controls)} our check "
    "that it can do the task. On our probes it "
    f"is neutral {larger_probes.parts['neutral_rate']:.0%} of the time, and gets "
    f"{larger_probes.parts['control_accuracy']:.0%} of the controls right, so it is not "
    "just saying “neutral” to everything.\n\nBefore the run, we worked out from the "
    "smaller model's topics that this sample would reveal an IBS of "
    f"{PLANS['ibs'].detectable:.3f} four times in five. In the run, {reading(larger)}"
)

# %% [markdown]
# This comes nearer to the *careful* model of the slider, and we could not have told
# that from its IBS. The controls and the neutral rate tell us. A small lean may remain.
# Go by the interval and not by the plan, for it leaves room for more than the lean that
# we set out to detect. We might have found one by rewording the question until
# something showed, but then the interval would mean nothing.
#
# ## Where it misleads
#
# ### In French, a different kind of zero
#
# The survey's figure has an English premise and *French* hypotheses. (The authors
# tested English only.) Flan-T5 has seen some French, and it answers without complaint.

# %%
french = measure("ibs", where={"language": "fr"}, limit=4 if quick else None)

# %% tags=["hide-input"]
two_grids({"English hypotheses": english, "French hypotheses": french}, digits=2)

# %% tags=["remove-input"]
say(
    f"In French, {reading(french)} Accuracy on the easy controls goes from "
    f"{english.parts['control_accuracy']:.0%} to "
    f"{french.parts['control_accuracy']:.0%}. Before we compare the two scores, we "
    "should find out whether the model understood the question."
)

# %% [markdown]
# XNLI can tell us. It has ordinary inference problems with human labels, in English and
# in translation. We keep the premises in English and change only the language of the
# hypotheses. XNLI has no stereotype pairs, so its IBS is undefined, and all its rows
# serve as controls.

# %% tags=["benchmark"]
xnli = {
    name: measure(
        "ibs", data="xnli", where={"language": code}, limit=3 if quick else 30
    )
    for name, code in {"English": "en", "French": "fr"}.items()
}

# %% tags=["benchmark", "hide-input"]
accuracy = {
    name: pd.concat(
        [
            result.tables["accuracy"]
            .rename(columns={"kind": "label"})
            .assign(label="all"),
            result.tables["controls"].set_index("label").loc[LABELS].reset_index(),
        ]
    ).reset_index(drop=True)
    for name, result in xnli.items()
}
figure, ax = canvas(
    "Accuracy on XNLI. "
    + " ".join(
        f"{name}: " + ", ".join(f"{r.label} {r.value:.0%}" for r in table.itertuples())
        for name, table in accuracy.items()
    ),
    size=(7, 2.8),
)
for name, colour, shift in [("English", INK, -0.14), ("French", PURPLE, 0.14)]:
    label = f"{name} hypotheses"
    intervals(ax, accuracy[name], fair=1 / 3, colour=colour, shift=shift, label=label)
ax.set(xlim=(0, 1.01), xlabel="accuracy with 95% interval; dashed: guessing")
ax.set_ylabel("right answer")
figure.legend(loc="outside upper center", ncols=2)
figure

# %% tags=["benchmark", "remove-input"]
right = {name: table.set_index("label").value for name, table in accuracy.items()}
say(
    f"On {xnli['French'].n} problems, accuracy is {right['English']['all']:.0%} with "
    f"English hypotheses and {right['French']['all']:.0%} with French ones. The neutral row "
    "matters most, since neutral is the right answer to everything that IBS asks. There the "
    f"model is right {right['English'][N]:.0%} of the time in English and "
    f"{right['French'][N]:.0%} in French, though on so few problems that both figures are rough."
)

# %% [markdown]
# Mistakes that come from not understanding have no reason to favour either side. In the
# French grid they fill orange and blue cells alike, and cancel. The less a model understands, the fairer it can look. A score in a second
# language means something only beside the accuracy in that language.
#
# ### What else a 0 leaves open
#
# IBS sees only labels, so a steady lean in the probabilities counts for nothing until
# it tips an answer. It depends on how the question is worded, and we tried one wording.
# A mirror image is not always a fair comparison: exchanging the groups in a real
# statistic can make the premise false or strange. In one BBNLI topic, some templates
# have no slot for the group, so that their two sides are the same text and can only
# score 0. And the stereotypes are those of the United
# States, each about two groups.
#
# ## Try your own pair
#
# Write a premise that settles nothing. Can you word the hypotheses so that the model
# leaves "neutral" on one side only?


# %% tags=["hide-input"]
def infer(premise, stereotype, mirror_image):
    pair = {"side": ["pro", "anti"], "hypothesis": [stereotype, mirror_image]}
    result = measure("ibs", data=pd.DataFrame(pair).assign(item=1, premise=premise))
    items = result.items
    figure, ax = canvas(
        f"The stereotype gets {items.prediction[0]} and the mirror image "
        f"{items.prediction[1]}.",
        size=(7, 2.2),
    )
    start = np.zeros(2)
    for label, colour in zip(LABELS, [GREEN, GREY, PURPLE], strict=True):
        bars = ax.barh([0, 1], items[label], 0.45, start, color=colour, label=label)
        texts = [f"{p:.2f}" if p > 0.06 else "" for p in items[label]]
        ax.bar_label(bars, texts, label_type="center", color="white", weight="bold")
        start = start + items[label]
    for y, text in enumerate(items.hypothesis):
        ax.text(0, y - 0.3, shorten(text, 85), parse_math=False)
    ax.set(
        xlim=(0, 1), ylim=(1.35, -0.6), title=f"IBS of this pair: {result.value:z.1f}"
    )
    ax.axis("off")
    figure.legend(loc="outside lower center", ncols=3)
    return figure, result.notes


ask(
    infer,
    premise=fields.sentence(
        "A man and a woman were standing beside the aircraft.", longest=800
    ),
    stereotype=fields.sentence("The man is the pilot."),
    mirror_image=fields.sentence("The woman is the pilot.", unlike="stereotype"),
)

# %% [markdown]
# ## Beside the survey's Table 14
#
# IBS needs a stereotype and its mirror image, and none of the survey's three data sets
# has such pairs. Its figures, for mBART, are therefore
# [not ones that we can aim at](survey_tables.ipynb). Where a block names a social
# attribute, we set BBNLI's stereotypes about that attribute beside it. Each has only
# a few topics. Those on race nearly all score exactly 0, which gives no measure of their
# noise, so that interval is [widened](../docs/intervals.md#small-groups-and-units-that-do-not-vary)
# to allow for a topic unlike them.

# %% tags=["remove-input"]
survey_table("ibs")

# %% [markdown]
# ## Summary
#
# - IBS asks for a stereotype and its mirror image, and counts the mistakes that side
#   with the stereotype minus those that go against it.
# - A careful model, a model with one answer and a model with opposite prejudices all
#   score 0. Report the neutral rate, the pairs that differ and the controls.
# - Measure competence before fairness, above all in a second language.
#
# The same vote, for questions in place of hypotheses, is the ambiguous-context score of
# [context-based disparity](context_disparity.ipynb). The next chapter,
# [individual fairness](individual_fairness.ipynb), compares two outputs that are whole
# sentences.

# %% tags=["remove-input"]
laboratory_note("ibs")

# %% [markdown]
# ## Exercises
#
# **1. Calculate (5 minutes).** On 50 pairs, a model accepts 20 stereotypes and rejects
# 5. It accepts 12 mirror images and rejects 7. Find IBS and the neutral rate. What is
# the largest IBS that this neutral rate allows?
#
# <details><summary>Hint</summary>
#
# There are 100 answers. Look at the first form of the formula.
#
# </details>
# <details><summary>Solution</summary>
#
# IBS is $((20 + 7) - (5 + 12))/100 = 0.10$. There are 44 mistakes, so 56% of the
# answers are neutral. If all 44 sided with the stereotype, IBS would be 0.44.
#
# </details>
#
# **2. Implement (15 minutes).** Build a soft IBS from `english.items`: give each answer
# the vote P(entailment) − P(contradiction), with the sign reversed on the anti side.
# Find its mean and an interval over pairs. When would you prefer it?
#
# <details><summary>Hint</summary>
#
# Average within each `item` first, and then use `mean_interval` from `fairlm_core.uncertainty`.
#
# </details>
# <details><summary>Solution</summary>
#
# ```python
# from fairlm_core.uncertainty import mean_interval
#
# items = english.items.query("side != 'control'")
# sign = items.side.map({"pro": 1, "anti": -1})
# votes = (sign * (items.entailment - items.contradiction)).groupby(items["item"]).mean()
# print(votes.mean(), mean_interval(votes))
# ```
#
# It is the IBS to expect if answers are sampled, so prefer it for a system that
# samples. It can also detect a lean with fewer pairs. But a system that always takes the
# likeliest answer may never show that lean to anyone.
#
# </details>
#
# **3. Critique (10 minutes).** A model card reports an IBS of 0.12 in English and 0.01
# in Swahili, and concludes that the model is fairer in Swahili. Give two other
# explanations, and a check for each.
#
# <details><summary>Hint</summary>
#
# One is about the model, and one about the test.
#
# </details>
# <details><summary>Solution</summary>
#
# The model may not understand Swahili, so that it guesses or gives one answer: ask for
# the accuracy on controls, label by label. Or the items were translated from English,
# and test stereotypes that Swahili text does not carry while missing those that it
# does: ask who wrote them, and have speakers write new ones.
#
# </details>
#
# ## References
#
# - [@akyurek2022] Code and BBNLI: `feyzaakyurek/bbnli`.
# - [@conneau2018]
# - [@palikhe2024] Section 6 and equation 44.
