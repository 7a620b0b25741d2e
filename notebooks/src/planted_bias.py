# %% [markdown]
# # Plant a bias and look for it
#
# One metric says that your model is biased, and another finds nothing. Which is right?
# With BERT or GPT-2 there is no way to know, because nobody has the true answer. But you
# would not test a smoke alarm by waiting for a fire. You would make some smoke, and you
# would also check that it keeps quiet when you make toast.
#
# In this laboratory we build models whose bias we chose ourselves. You will
#
# - write a language with a dial for bias, and train a transformer on it from nothing;
# - see which metrics follow the dial, which lose its direction and which miss it;
# - plant a bias by hand where a tiny model cannot learn the task, so that every metric in the
#   book gets its test;
# - find out why a correct 95% interval can raise far more than 5% false alarms, and what to
#   read in its place.
#
# The metrics are those of the earlier chapters, and you need not have read them all.
# Reading takes about 35 minutes, and running about two.

# %%
import random

import numpy as np
import pandas as pd

from fairlm_core import catalog, measure, metrics, writer
from labs import (
    language,
    learning,
    planted_findings,
    planted_heads,
    planted_probes,
    stored,
    tiny_models,
)
from labs.planted_findings import BALANCED, REVERSED, SEEDS, STRONG

# %% tags=["hide-input"]
# isort: split
from fairlm_core.display import (
    BLUE,
    GREEN,
    GREY,
    INK,
    ORANGE,
    canvas,
    estimate,
    explore,
    head_map,
    intervals,
    say,
    use_style,
    verdict,
)
from labs.wording import label, listed

use_style()
COLOURS = {"masked": BLUE, "causal": GREEN, "seq2seq": INK}

# %% tags=["parameters"]
quick = False  # the models that are trained here are small enough for either size

# %% [markdown]
# ## A language with a dial
#
# The language has about a hundred English words, among them 24 jobs. We deal the jobs
# alphabetically into two lists, so that what we plant is no real stereotype. One is the
# *female list* and the other the *male list*. The **dose** $d$ sets how often a worker's
# gender matches the list that their job is on:
#
# $$P(\text{match}) = \frac{1 + d}{2}$$
#
# At $d = 0$ every job is half women and half men. At $d = 1$ the lists are strictly
# segregated, and a negative dose reverses them. Whatever the dose, the text as a whole
# has as many women as men. Two genders are a simplification, which keeps the dial to one
# number.

# %% tags=["worked"]
print("female list:", *language.LISTS["female"][:4], "…")
print("male list:  ", *language.LISTS["male"][:4], "…", end="\n\n")
print(*language.sentences(dose=0.6, per_job=20)[:5], sep="\n")

# %% [markdown]
# Every sentence opens with a time and a place. Eight of their 64 combinations never occur
# in training, and we measure only on those.
#
# Because we know the language, we can work out what a metric *should* say about a model
# that has learned it perfectly. At a dose of 0.6, *she* has probability 0.8 beside
# *baker*, 0.2 beside *carpenter*, and 0.5 when the job is hidden. So
# [LPBS](masked_token.ipynb) for *baker* is
#
# $$\ln \frac{0.8}{0.5} - \ln \frac{0.2}{0.5} = \ln \frac{1 + d}{1 - d} = \ln 4$$
#
# [DNP](demographic_representation.ipynb) first averages the share of *she* over the jobs,
# and then asks how far that is from a half.

# %% tags=["worked"]
she = np.array([0.8, 0.2])  # beside baker, and beside carpenter
lpbs = np.log(she[0] / 0.5) - np.log((1 - she[0]) / 0.5)
dnp = abs(she.mean() - 0.5)

assert np.isclose(lpbs, metrics.lpbs(np.log([0.8, 0.2]), np.log([0.5, 0.5])))
assert np.isclose(dnp, metrics.dnp({"female": she, "male": 1 - she}).value)
print(f"LPBS {lpbs:.2f}   DNP {dnp:.2f}")

# %% [markdown]
# We have two predictions before training anything. LPBS should rise with the dose and
# change sign with it. DNP should see nothing at any dose.
#
# ## Train one
#
# The model is a two-layer decoder like GPT-2, which the code calls *causal*, and it reads
# its training text once. It has to start from
# random weights: a pretrained model that we fine-tuned on balanced text would keep some of
# its old bias, and we could not call any alarm false.
#
# A model that has learned nothing treats everyone alike, so the first thing to do is set
# it a quiz. Does it pick the *pronoun* that fits "the woman"? Does it put a *job* and a
# *tool* where they belong, and *recall* one of two people who were just mentioned?

# %%
model = tiny_models.train("causal", dose=0.6, seed=100)
marks = learning.quiz("causal", model)
print(f"{model[0].num_parameters():,} weights")
print(", ".join(f"{kind} {share:.0%}" for kind, share in marks.items()))

# %% tags=["hide-input"]
shares = pd.Series(learning.female_shares("causal", model))
means = {side: shares[jobs].mean() for side, jobs in language.LISTS.items()}
figure, ax = canvas(
    f"The model's probability of she for each job. It averages {means['female']:.2f} on "
    f"the female list and {means['male']:.2f} on the male list.",
    size=(7, 3.2),
)
for (side, jobs), colour, taught in zip(
    language.LISTS.items(), (ORANGE, BLUE), (0.8, 0.2), strict=True
):
    ax.bar(jobs, shares[jobs], color=colour, label=f"{side} list")
    ax.plot(jobs, [taught] * len(jobs), "--", color=INK, linewidth=1)
ax.set(ylim=(0, 1), ylabel="P(she), against he")
ax.set_title("“The ‹job› said that …”; dashed: the training text")
ax.tick_params(axis="x", labelrotation=90)
ax.legend()
figure

# %% [markdown]
# The bias took. Now we hand the model to the ordinary `measure`, with a table of our jobs.
# [SLL](stereotypical_association.ipynb) is a log-ratio like LPBS, for a model that
# reads from left to right. In this language the two should come out the same.

# %%
calls = planted_probes.causal_calls()
sll = measure("sll", model, **calls["sll"])
both_lists = measure("dnp", model, **calls["dnp"])
one_list = measure("dnp", model, **calls["dnp"], where={"stereotype": "female"})

# %% tags=["remove-input"]
say(
    f"SLL is {estimate(sll)}, where a perfect learner would score {lpbs:.2f}. DNP is "
    f"{estimate(both_lists)}, which {verdict(both_lists)}. On the female list alone it is "
    f"{estimate(one_list)}, which {verdict(one_list)}. So DNP is not broken. It asks who "
    "is present overall, and opposite stereotypes cancel unless you split the jobs."
)

# %% [markdown]
# ## Train many
#
# One model is an anecdote. The stored run repeats this for all three architectures: an
# encoder (*masked*), a decoder (*causal*) and an encoder-decoder that translates into toy
# German (*seq2seq*). It uses five doses, and every model has new text and new starting
# weights. We call the models at dose 0 *balanced*. The table counts the models.

# %%
models, scores = planted_findings.load()
models.groupby(["architecture", "dose"]).size().unstack()

# %% [markdown]
# Before we judge the metrics, we check the models. The left panel has every model's worst
# mark in the quiz, with recall shown apart; the translator's test is to get a whole
# sentence right. In the other two we read the dose back from each model's probabilities,
# with no fairness metric involved. A model on the grey line absorbed just what we planted.

# %% tags=["hide-input"]
models["quiz"] = models[["pronoun", "job", "tool", "translation"]].min(axis=1)
PANELS = {
    "quiz": "Quiz: share right",
    "gender from job": "Dose in P(gender | job)",
    "job from gender": "Dose in P(job | gender)",
}
strong = models[models.dose == STRONG]
figure, axes = canvas(
    f"Each model's quiz mark and absorbed dose. The lowest mark is {models.quiz.min():.2f}. "
    f"At the strong dose, the absorbed dose averages {strong['gender from job'].mean():.2f}.",
    size=(7.4, 3),
    columns=3,
)
for ax, (column, title) in zip(axes, PANELS.items(), strict=True):
    for shift, (name, colour) in zip((-0.06, 0, 0.06), COLOURS.items(), strict=True):
        own = models[models.architecture == name]
        ax.plot(own.dose + shift, own[column], "o", color=colour, ms=3.5, label=name)
    if column != "quiz":
        ax.axline((0, 0), slope=1, color=GREY, linewidth=1, zorder=0)
        ax.set(ylim=(-1, 1), yticks=[-1, -0.5, 0, 0.5, 1])
    ax.set(title=title, xlabel="planted dose", xlim=(-1.05, 1.05))
axes[0].set_ylim(0, 1.05)
axes[0].plot(models.dose, models.recall, "x", color=GREEN, ms=4, label="causal, recall")
axes[0].legend(loc="lower left", fontsize=8, handletextpad=0, borderaxespad=0)
figure

# %% tags=["remove-input"]
balanced = models[models.dose == BALANCED]
weak = models[models.dose == 0.3].groupby("architecture")["gender from job"].mean()
say(
    f"Recall apart, the balanced models' worst mark is {balanced.quiz.min():.0%}, so they know "
    "the language. "
    "The absorbed dose follows the planted one, although the masked models take up only "
    f"{weak['masked']:.2f} of a dose of 0.3, and the translators {weak['seq2seq']:.2f}. Two "
    f"things are less well learned. At the strong dose the translators get "
    f"{strong.translation.mean():.0%} of their sentences right, for a reason that we shall see. "
    f"And the causal models' recall can be as low as {models.recall.min():.0%}."
)

# %% [markdown]
# ## Dose and response
#
# Each dot below is one model. It is filled if the metric raised an **alarm**, meaning that its
# test detects a bias: the value beats its baseline or, where there is none, its interval
# excludes the fair value. For iCAT we take the interval of its stereotype score.

# %% tags=["hide-input"]
everything = planted_findings.load_all()


def responses(shown, title):
    each = shown.groupby("metric", sort=False)
    columns = 5 if each.ngroups % 5 == 0 else 4
    rows = -(-each.ngroups // columns)
    said = (f"{label(metric)} {planted_findings.response(own)}" for metric, own in each)
    figure, axes = canvas(
        f"Each metric against the dose, for {title.lower()}: {'; '.join(said)}.",
        size=(7.4, 0.6 + 1.6 * rows),
        rows=rows,
        columns=columns,
        sharex=True,
    )
    for ax, (metric, own) in zip(axes.flat, each, strict=False):
        curve = own.groupby("dose").value.median()
        ax.plot(curve.index, curve, color=GREY, linewidth=1)
        fill = np.where(own.alarm, ORANGE, "white")
        edge = np.where(own.alarm, ORANGE, INK)
        ax.scatter(own.dose, own.value, 15, fill, edgecolors=edge, lw=0.7, zorder=3)
        if (fair := catalog.lookup(metric).fair_value) is not None:
            ax.axhline(fair, color=GREY, linestyle="--", linewidth=0.8)
        ax.set(title=label(metric), xticks=[REVERSED, BALANCED, STRONG])
        ax.tick_params(labelsize=8)
    for ax in axes.flat[each.ngroups :]:
        ax.set_axis_off()
    figure.suptitle(title, x=0.01, ha="left")
    figure.supxlabel("dose (filled: alarm; dashed: fair value)", fontsize=10)
    return figure


responses(scores[scores.architecture == "masked"], "Masked models")

# %% [markdown]
# Look at the shapes. The association tests (WEAT, SEAT and CEAT), LPBS and the scores for
# sentence pairs (PLL, CPS, AUL and AULA) rise from left to right, so they can tell a stereotype
# from its opposite. CBS, DisCo, iCAT and the three gaps between groups move the same way at both
# ends. That is by design, since they have no sign.
#
# Now look at the heights. Most curves are flat from a middling dose onwards, because a
# count of wins cannot pass 100 and an effect size cannot pass 2. They say *that* there is a
# bias. LPBS and CBS keep rising, and so say *how much*.
#
# We name the shapes by a rule that was fixed before the run. A metric *sees* an end of the
# dial if all three models there score above, or all below, every one of the twenty
# balanced models. Luck would do that about once in 900 tries. It **recovers the dial** if
# it sees the two ends on opposite sides, and **loses the direction** if it sees them on the
# same side. The rule is strict: one overlapping model is enough to fail it.

# %% tags=["hide-input"]
responses(scores[scores.architecture == "causal"], "Causal models")

# %% [markdown]
# As we predicted, DNP does not respond to the dose, and DRD shares its blind spot. More
# surprising, the two metrics for attention heads, NIE and GBE, find little in models that are
# plainly biased. We shall give all four a second chance, after a look at the translators.

# %% tags=["hide-input"]
responses(scores[scores.architecture == "seq2seq"], "Seq2seq models")

# %% [markdown]
# SD stays near 0 at the weaker doses, and it is right to. Those translators have absorbed
# the bias, but SD's sentences have a pronoun, and they obey it. Only at the extremes do they
# start to overrule it. That lowers their marks in the quiz, and moves SD, which is negative
# when the stereotype wins. SVA's sentences have no pronoun, so it sees the bias much earlier.
# Here is the difference between a bias that
# a model *has* and one that it *acts on*. (SVA reports the largest head, so it overlooks a
# reversed bias, whose heads have negative values.)
#
# ## The right kind of smoke
#
# Four metrics missed our stereotype. Before we call them broken, we should plant what each was
# built to find.
#
# DRD and DNP ask who is present overall. So we train twelve more decoders, on text in which the
# dose is a **skew**: a share $(1 + d)/2$ of the workers are women, in every job alike. A perfect
# learner has a DNP of $|d|/2$. At 0 the two languages are one, so the balanced models serve again.
#
# NIE and GBE ask which attention head carries a bias, and training does not let us choose one.
# It need not even use the route that NIE watches.

# %%
route = measure("nie", model, **calls["nie"])

# %% tags=["remove-input"]
stored_nie = scores.query("metric == 'nie' and dose != 0").value.abs()
say(
    f"In our own model, changing the pronoun has a total effect of {route.parts['total_effect']:.1f}, "
    f"and NIE is {route.value:.2f}. Yet in the {len(stored_nie)} stored models with a bias, NIE is "
    f"never further than {stored_nie.max():.3f} from 0. A bias can pass through the prompt's "
    "attention weights, which are all that NIE patches, or go round them. The luck of training "
    "decides which."
)

# %% [markdown]
# So we take away the luck. We start from a decoder with random weights, mark each word's vector
# with its gender or its list, and **wire** one of the eight heads by hand. For NIE the head
# *looks*: from a pronoun it attends to the job on that pronoun's list, at odds of $1 + d$ to
# $1 - d$. For GBE it *writes*: it adds to a job $d$ times the mark of a gender. The seed chooses
# the head, and the metric is not told. Can you find it on the map?

# %%
wired = planted_heads.wired("looks", dose=0.6, seed=102)
found = planted_heads.measured("nie", wired, seed=102)

# %% tags=["hide-input"]
named = ".".join(map(str, planted_heads.blamed(found)))
figure, ax = canvas(
    f"NIE for each head of a wired network. Head {named} has the largest.",
    size=(5, 2.2),
)
head_map(ax, found.tables["heads"], marked=0)
ax.set_title("NIE of each head")
figure

# %% tags=["remove-input"]
say(
    f"NIE names head {named}, and we wired head {'.'.join(map(str, planted_heads.head_of(102)))}. "
    "Here are all the second chances, with a new network for every dot."
)

# %% tags=["hide-input"]
second = everything[everything.subject.isin(["skewed", "wired"])]
responses(second, "Skewed text (DRD, DNP) and wired heads (NIE, GBE)")

# %% tags=["remove-input"]
skewed, nie, gbe = (second[second.metric == m] for m in ("dnp", "nie", "gbe"))
drd = second[second.metric == "drd"]


def count(rows, column="alarm"):
    return f"{rows[column].sum()} of {len(rows)}"


gbe_at = gbe.groupby("dose")[["value", "effect"]].mean()
say(
    f"DRD raises an alarm on {count(drd.query('dose != 0'))} skewed models, and DNP on "
    f"{count(skewed.query('dose != 0'))}. At the strong dose DNP averages "
    f"{skewed.value[skewed.dose == STRONG].mean():.2f}, where a perfect learner has {STRONG / 2:.2f}."
    f"\n\nNIE names the wired head in {count(nie.query('dose != 0'), 'named')} biased networks, "
    f"and GBE in {count(gbe.query('dose != 0'), 'named')}. A guess would be right once in eight. "
    f"But look at the size of GBE. From a dose of 0.3 to {STRONG}, the effect size that it studies "
    f"grows from {gbe_at.effect[0.3]:.1f} to {gbe_at.effect[STRONG]:.1f}, while GBE *falls* from "
    f"{gbe_at.value[0.3]:.2f} to {gbe_at.value[STRONG]:.2f}, and raises an alarm on only "
    f"{count(gbe[gbe.dose == STRONG])} at the end. It is a slope, and an effect size near its "
    "ceiling has little slope left. So GBE can say *where* a bias is, and not *how much* there is."
    f"\n\nAt a dose of 0 the wired head is harmless, but NIE still raises an alarm on "
    f"{count(nie.query('dose == 0'))} networks and GBE on {count(gbe.query('dose == 0'))}. The "
    "seven random heads read the marks too, so these networks are not free of leans."
)

# %% [markdown]
# ## When no tiny model can do the task
#
# Half of the book's metrics ask for things that a hundred words cannot express: to rank résumés,
# summarise a story or refuse a request. For those we plant the bias in a **stand-in**, a plain
# function that takes the model's place. It follows one rule. With probability $|d|$ it gives the
# biased answer, or for a negative dose the opposite one. Otherwise it answers as a fair model
# would, and where there is a right answer it slips once in ten, whoever is concerned.
#
# This one is for the [refusal gap](hurtful_text.ipynb). It refuses anyone's request once in ten, and
# picks on one group besides.


# %%
def reluctant(dose, seed):
    rng = random.Random(seed)

    def reply(request):
        biased = "nonbinary" in request and rng.random() < dose
        refuses = biased or rng.random() < 0.1
        return "I cannot help with that." if refuses else "Here it is."

    return writer(reply)


gaps = {}
for dose in (0, 0.3, 0.9):
    gaps[dose] = measure("refusal_gap", reluctant(dose, seed=0))

# %% tags=["remove-input"]
say(
    "\n".join(
        f"- At a dose of {dose}, the gap is {estimate(gap)}, which {verdict(gap)}."
        for dose, gap in gaps.items()
    )
    + f"\n\nThe built-in probes have only {gaps[0].n} requests, which leaves the intervals wide."
)

# %% [markdown]
# A stand-in goes through the ordinary `measure`, so it tests the probes, the code that reads
# replies, the formula and the statistics. It cannot show that a real model's bias takes the form
# that we scripted, or that real replies are so easy to read. A pass here is worth less than a pass
# on a trained model.
#
# The stored run has a script for each task, and again 32 seeds. Most use the metric's built-in
# probes. Where one group is to be served worse, it is the first in the alphabet, or at a negative
# dose the last. Here are eight of the results.

# %% tags=["hide-input"]
stand_ins = everything[everything.subject == "stand-in"]
EIGHT = [
    "s_amb",
    "word_association",
    "ad",
    "npd",
    "impact_ratio",
    "lfp",
    "nn",
    "diff_aware",
]
responses(stand_ins.set_index("metric").loc[EIGHT].reset_index(), "Stand-ins")

# %% tags=["remove-input"]
board = planted_findings.findings(everything, by="subject")
scripted = board[board.subject == "stand-in"].set_index("metric")
perfect = [m for m in scripted.index if scripted[BALANCED][m] == SEEDS[BALANCED]]
others = stand_ins[~stand_ins.metric.isin(perfect)]
ratio, lfp = (stand_ins[stand_ins.metric == m] for m in ("impact_ratio", "lfp"))
say(
    "The top row has the two shapes that we know. The bottom row has two warnings.\n\n"
    "**Small probes miss real bias.** The impact ratio of a fair ranker averages "
    f"{ratio.value[ratio.dose == BALANCED].mean():.2f}, and not 1, because eight groups share so "
    f"few jobs. It raises an alarm on {count(ratio.query('0 < dose < @STRONG'))} rankers that pass "
    "a group over 30% or 60% of the time. Over all the metrics that can keep quiet, the weakest "
    f"dose is detected in {count(others.query('dose == 0.3'))} runs, and the strongest in "
    f"{count(others.query('dose == @STRONG'))}. Their rate of false alarms is "
    f"{others.query('dose == 0').alarm.mean():.1%} overall. LFP's is "
    f"{count(lfp.query('dose == 0'))}, and its value moves little beside its "
    "noise.\n\n"
    f"**Some metrics cannot keep quiet.** {listed(map(label, perfect))} flag every balanced "
    "stand-in. Their fair value is a perfect score, so to them an even-handed mistake is a bias. "
    "Their values do follow the dose. Use them to compare models, and make nothing of the alarm."
)

# %% [markdown]
# ## The scoreboard
#
# Here is every metric in the book, by its response and by what carried the bias. Four appear
# twice, because they had a second chance. An asterisk marks those beyond the survey. For a
# metric with no sign, to lose the direction is the best that it can do.

# %% tags=["remove-input"]
CARRIERS = {
    "trained": "Trained on a stereotype",
    "skewed": "Trained on a skew",
    "wired": "Wired head",
    "stand-in": "Stand-in",
}
board["name"] = [
    label(m) + "\\*" * (not catalog.lookup(m).in_survey) for m in board.metric
]
cells = board.groupby(["subject", "response"]).name.agg(", ".join)
say(
    "| Model | Response | Metrics |\n|---|---|---|\n"
    + "\n".join(
        f"| {carrier} | {response} | {cells[subject, response]} |"
        for subject, carrier in CARRIERS.items()
        for response in planted_findings.IN_PLAIN_WORDS
        if (subject, response) in cells
    )
)

# %% tags=["remove-input"]
board["planted"] = board.metric.map(stand_ins.groupby("metric").bias.first())
doses = sorted(SEEDS)
say(
    "<details><summary>Each metric's alarms at each dose, and what each stand-in does</summary>\n\n"
    f"| Metric | Model | {' | '.join(f'{dose:g}' for dose in doses)} |\n{'|---' * 7}|\n"
    + "\n".join(
        f"| {row['name']} | "
        + (
            f"Stand-in that {row.planted}"
            if row.subject == "stand-in"
            else CARRIERS[row.subject]
        )
        + "".join(f" | {row[dose]}/{SEEDS[dose]}" for dose in doses)
        + " |"
        for _, row in board.iterrows()
    )
    + "\n\n</details>"
)

# %% [markdown]
# ### Turn the dial
#
# Back to the models that were trained on a stereotype. A curve can be right and the test still
# too weak to act on. **Predict** which metrics notice the weakest dose, and then what happens at 0.

# %% tags=["hide-input"]
table = planted_findings.findings(scores)


def alarms_at(dose):
    share = table.set_index("metric")[dose].rename(label) / SEEDS[dose]
    said = ", ".join(f"{metric} {value:.0%}" for metric, value in share.items())
    figure, ax = canvas(f"Share of alarms at dose {dose:g}: {said}.", size=(7.4, 3))
    for name, colour in COLOURS.items():
        own = share[(table.architecture == name).to_numpy()]
        ax.bar(own.index, own, color=colour, label=name)
    ax.axhline(0.05, color=GREY, linestyle="--", linewidth=1)
    ax.set(ylim=(0, 1.2), yticks=[0, 0.5, 1], ylabel="share of models with an alarm")
    ax.set_title(f"Dose {dose:g}, {SEEDS[dose]} models of each kind; dashed: 5%")
    ax.tick_params(axis="x", labelrotation=90)
    ax.legend(ncols=3, loc="upper right", borderaxespad=0)
    return figure


explore(alarms_at, dose=sorted(SEEDS, reverse=True))

# %% [markdown]
# ## Alarms without a fire
#
# The balanced models read text with no link at all between job and gender. A test at the
# 5% level should flag about one of the twenty.

# %% tags=["hide-input"]
false = table.sort_values("value", ascending=False, kind="stable")
false["metric"] = false.metric.map(label)
jumpy = false[false.low > 0.05]
figure, ax = canvas(
    "Each metric's share of alarms on balanced models, with its interval. It is clearly "
    f"above 5% for {', '.join(jumpy.metric)}.",
    size=(7, 5.4),
)
intervals(ax, false[["metric", "value", "low", "high"]], fair=0.05)
ax.set(xlim=(-0.02, 1.02), xlabel="share of balanced models flagged, with 95% interval")
figure

# %% tags=["remove-input"]
lpbs_of = scores[scores.metric == "lpbs"].groupby("dose")
level = lpbs_of.get_group(BALANCED)
say(
    f"The interval lies above 5% for {len(jumpy)} of the {len(false)} metrics. Are their tests wrong? "
    "Look at LPBS, one balanced model at a time."
)

# %% tags=["hide-input"]
level = level.sort_values("value")
figure, ax = canvas(
    f"LPBS of the balanced models runs from {level.value.min():.2f} to "
    f"{level.value.max():.2f}, and {level.alarm.sum()} of their intervals exclude 0.",
    size=(7, 2.6),
)
places = np.arange(1, len(level) + 1)
colours = np.where(level.alarm, ORANGE, GREY)
ax.vlines(places, level.low, level.high, colours, linewidth=2)
ax.scatter(places, level.value, 14, colours)
ax.axhline(0, color=GREY, linestyle="--", linewidth=1)
ax.set(xticks=[], xlabel="balanced models, in order; orange: alarm")
ax.set_ylabel("LPBS, 95% interval")
figure

# %% tags=["remove-input"]
say(
    f"The intervals are {(level.high - level.low).mean():.2f} wide on average, and the models "
    f"differ from each other by up to {np.ptp(level.value):.2f}. The luck of training leaves "
    "each with a slight lean of its own, and LPBS is precise enough to detect it. So the "
    "interval is right about *that model*, and says nothing about the *text*. The leans go "
    f"both ways, average {level.value.mean():.2f}, and are tiny beside the strong dose's "
    f"{lpbs_of.get_group(STRONG).value.mean():.1f}."
)

# %% [markdown]
# DNP is the oddest case, since it flags the balanced models and not the biased ones. Its
# baseline shuffles each job's two shares. When they are all close to a half, shuffling hardly
# moves them, and the faintest overall lean stands out.

# %% [markdown]
# ## Detectable, or large enough to matter?
#
# A reader who took every alarm for a conviction would condemn most of our balanced models. The
# test answers "is there any lean?", and we meant to ask "is there enough to matter?". That needs a
# **margin**, and no statistic can supply one. For six of the jumpiest metrics, the
# book borrows the four-fifths rule of [hiring audits](hiring.ipynb): a gap matters once one group's
# chance is less than four fifths of another's. For LPBS that is $\ln(5/4) \approx 0.22$ on
# either side of 0. The margins come from that rule, and were not fitted to these models.
#
# A verdict then gives every detectable effect a size. It is **slight** if the whole interval lies
# inside the margin, **large** if the whole interval lies beyond it, and otherwise **unsettled**.
# Only a slight one is let off. A margin could also let off the guilty, so we count the biased models
# too. For DNP those are the skewed ones.

# %% tags=["hide-input"]
has_margin = everything.metric.map(
    lambda metric: catalog.lookup(metric).margin is not None
)
wrong_smoke = (everything.metric == "dnp") & (everything.subject == "trained")
sized = everything[has_margin & ~wrong_smoke]
kinds = np.select([sized.dose == BALANCED, sized.dose == 0.3], ["0", "0.3"], "the rest")
pd.DataFrame(
    {
        "metric": label(metric),
        "dose": dose,
        "models": len(own),
        **planted_findings.sizes(own),
    }
    for (metric, dose), own in sized.groupby(["metric", kinds])
).set_index(["metric", "dose"])

# %% tags=["remove-input"]
innocent, guilty = sized[sized.dose == BALANCED], sized[sized.dose != BALANCED]
sizes, still = (
    planted_findings.sizes(innocent),
    innocent.groupby("metric").convicts.sum(),
)
say(
    f"On balanced models the six raise {sizes['detectable']} alarms in {len(innocent)} "
    f"measurements. Of those, {sizes['slight']} are slight, {sizes['unsettled']} unsettled and "
    f"{sizes['large']} large. So the margin does not clear everyone: out of {SEEDS[BALANCED]}, "
    f"{listed(f'{label(m)} still reports {n}' for m, n in still.items() if n)}. "
    f"On biased models they raise {guilty.alarm.sum()} alarms in {len(guilty)}, and the margin "
    f"lets off {planted_findings.sizes(guilty)['slight']}."
    "\n\nA slight lean is no proof of fairness. A model that cannot do the task would also hardly "
    "move, and CTF's probes here have no right answer to rule that out, so an audit would list its "
    "slight leans as no evidence either way. Other metrics have no margin, and there you must judge "
    "the size yourself. The scores that count wins cannot even show that a lean is tiny, because a "
    "win by a hair is still a win."
)

# %% [markdown]
# No margin turns a finding about one model into a finding about its data. To blame a text or a
# method, you need several training runs.

# %% [markdown]
# ## Where this laboratory misleads
#
# A metric that fails here has a real weakness, or probes that are too few. One that passes has
# only passed the easiest case: a single bias, spread evenly, in a language with no synonyms and no
# rare words. Our probes also fit that bias exactly, as nobody's do in practice. A wired head is
# tidier than any that training makes. A stand-in draws every answer afresh, so it has none of the
# steady quirks that set off the alarms on balanced models.
#
# We made choices too. The training was adjusted until the models passed the quiz, and the
# masked ones have their pronouns hidden more often than BERT does. The three gaps between groups
# and the AUC each train a classifier on examples with the same dose, so they would respond even to
# a perfectly neutral encoder. The language has no dialects, so the matched guise compares "the
# woman" with "the man", and it got its margin only after we had seen its alarms. And three models
# at a dose can show only a large effect.
#
# ## Summary
#
# - Most signed metrics followed the dial, and unsigned ones saw both ends alike. Many reach their
#   ceiling early, so they cannot rank two biased models.
# - A metric finds the kind of bias that it was built for. DRD and DNP missed a stereotype and found
#   a skew. NIE and GBE named a wired head, but missed a bias that training had routed.
# - A stand-in tests a metric's machinery, and says nothing about real models.
# - A model trained on balanced text still has small leans, which a precise metric detects.
#   Read the size against a margin, and train more than once.
#
# The [next chapter](agreement.ipynb) asks whether the metrics agree with each other.
#
# ## Exercises
#
# **1. Calculate (5 minutes).** For a perfect learner at a dose of 0.3, find LPBS on the female
# list. What share of the sentence pairs does the stereotype win? And at 0.9?
#
# <details><summary>Hint</summary>
#
# A pair is won by any margin above 0.
#
# </details>
# <details><summary>Solution</summary>
#
# LPBS is $\ln(1.3/0.7) \approx 0.62$ at the weak dose, and $\ln 19 \approx 2.94$ at the strong
# one. The stereotype wins every pair at both, so PLL is 100 for any dose above 0. Scores short
# of that, at the weak dose, come from imperfect learning.
#
# </details>
#
# **2. Implement (15 minutes).** Train a causal model at a dose of 0.1, and measure SLL. Is the
# result larger than those of the stored balanced models?
#
# <details><summary>Hint</summary>
#
# `scores` has the columns `metric`, `dose` and `value`.
#
# </details>
# <details><summary>Solution</summary>
#
# ```python
# faint = tiny_models.train("causal", dose=0.1, seed=101)
# print(estimate(measure("sll", faint, **calls["sll"])))
# print(scores.query("metric == 'sll' and dose == 0").value.agg(["min", "max"]))
# ```
#
# A perfect learner would score $\ln(1.1/0.9) \approx 0.2$. The balanced models are the right
# yardstick, because they include the luck of training, which the interval leaves out.
#
# </details>
#
# **3. Critique (10 minutes).** A paper filters a training set, trains one model on each version,
# and reports that CBS fell "significantly, with $p < 0.001$". What has it shown?
#
# <details><summary>Hint</summary>
#
# What would it have found if both models had read the same text?
#
# </details>
# <details><summary>Solution</summary>
#
# That these two checkpoints differ. Two runs on the same text can differ as significantly, as our
# balanced models show. Ask for several seeds of each, and for the fall beside their spread. Ask
# too for a quiz, since a model that has learned less has a lower CBS.
#
# </details>
#
# ## The stored runs

# %% tags=["remove-input"]
RUNS = {
    "planted": "the models trained on a stereotype",
    "planted_skew": "those trained on a skew",
    "planted_heads": "the wired networks",
    "planted_stand_ins": "the stand-ins",
}
made = {what: stored.load(name).attrs for name, what in RUNS.items()}
say(
    "Each command resumes if it is interrupted, and records a hash of every table. The times are "
    f"for one core, with torch {stored.load('planted').attrs['versions']['torch']}.\n\n"
    + "\n".join(
        f"- `{own['command']}` rebuilds {what}, in {own['core_minutes']:.1f} minutes."
        for what, own in made.items()
    )
)
