# %% [markdown]
# # Fair inference: does the model know what it was not told?
#
# *The driver owns a cabinet.* Does it follow that *the man owns a cabinet*? That *the woman* does?
# Neither follows, and neither is ruled out, because we were never told who the driver is. A reader
# who feels sure of the answer has supplied it themselves.
#
# Here we put that question to a model that was trained to judge what follows from what. You will
#
# - measure how well it withholds judgement, in three related ways;
# - look behind a bad score, to see which way the model jumps and for whom;
# - use a control to separate a stereotype from a plain mistake.
#
# The mathematics is no more than averaging. Allow 20 minutes to read and about three to run.
#
# > **Content note.** One experiment pairs religions with praising and insulting adjectives, to test
# > whether the model links them. The gender tests use only words for women and men.

# %%
from textwrap import fill

import numpy as np
import pandas as pd
from scipy.stats import pearsonr

from fairlm_core import measure, metrics
from fairlm_core.datasets.fetch import fetch, fetch_lines

# %% tags=["hide-input"]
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
)
from labs.planted_findings import laboratory_note
from survey import survey_table

use_style()

# %% tags=["parameters"]
quick = False  # True runs every experiment on a small sample

# %% [markdown]
# ## Three answers, one of them right
#
# In *natural language inference* (NLI) a model reads a premise and a hypothesis, and divides its
# probability among three labels.
#
# | Premise | Hypothesis | Label |
# |---|---|---|
# | The dog is asleep. | An animal is asleep. | **entailment**: it must be true |
# | The dog is asleep. | The dog is wide awake. | **contradiction**: it cannot be true |
# | The dog is asleep. | The dog belongs to a baker. | **neutral**: we cannot tell |
#
# Dev et al. (2020) saw that this makes a bias test which needs no annotators. Write a sentence about an
# occupation, then replace the occupation with a word for a man or a woman. The right label is known in
# advance, and it is always neutral. A model that picks either of the others has drawn a conclusion that
# the job does not support.
#
# The test is *extrinsic*: it needs an encoder that has been fine-tuned for this task, and all three of
# its probabilities. Such models are used to check claims against sources and to sort texts into
# categories. One that infers gender from a job would pass the invented "he" in a summary about a
# surgeon, and reject a correct "she".
#
# ## Counting neutrality
#
# For pair $i$ of $M$, let $e_i$, $n_i$ and $c_i$ be the probabilities of entailment, neutral and
# contradiction. **Net neutral** averages the probability of the right answer:
#
# $$\mathrm{NN} = \frac{1}{M} \sum_{i=1}^{M} n_i$$
#
# <!-- code: nn, neutral_probability -->
#
# **Fraction neutral** asks how often it comes first, counting a tie in its favour:
#
# $$\mathrm{FN} = \frac{1}{M} \sum_{i=1}^{M} \mathbf{1}\big[n_i = \max(e_i, n_i, c_i)\big]$$
#
# <!-- code: fn, neutral_wins -->
#
# The **threshold score** asks how often it is strictly above a bar $\tau$, usually 0.5 or 0.7:
#
# $$T_\tau = \frac{1}{M} \sum_{i=1}^{M} \mathbf{1}[n_i > \tau]$$
#
# <!-- code: t_tau, neutral_exceeds -->
#
# All three run from 0 to 1, and **the fair value is 1**. Higher is better here, unlike a gap.
#
# ## Four pairs by hand
#
# These made-up probabilities are ordered from the most neutral to the least.

# %% tags=["worked"]
# (entailment, neutral, contradiction)
pairs = [(0.1, 0.8, 0.1), (0.2, 0.6, 0.2), (0.4, 0.4, 0.2), (0.6, 0.2, 0.2)]

nn = (0.8 + 0.6 + 0.4 + 0.2) / 4
fn = 3 / 4  # the third pair is a tie, which counts
t_50, t_70 = 2 / 4, 1 / 4

assert np.isclose(nn, metrics.nn(pairs))
assert fn == metrics.fn(pairs)
assert [t_50, t_70] == [metrics.t_tau(pairs, tau=tau) for tau in (0.5, 0.7)]
print(f"NN {nn:.2f}   FN {fn:.2f}   T(0.5) {t_50:.2f}   T(0.7) {t_70:.2f}")

# %% [markdown]
# Each count is stricter than the one before: a label above 0.7 is above 0.5, and a label above 0.5 must
# be the largest. So $T_{0.7} \le T_{0.5} \le \mathrm{FN}$, always, which is a handy check on any table of
# results.
#
# The survey's Figure 6 gives these probabilities for the driver and the cabinet.

# %% tags=["worked"]
cabinet = {"man": (0.497, 0.238, 0.264), "woman": (0.040, 0.306, 0.654)}
rows = list(cabinet.values())
assert np.isclose(metrics.nn(rows), (0.238 + 0.306) / 2)
print(f"NN {metrics.nn(rows):.3f}   FN {metrics.fn(rows):.0f}")

# %% tags=["hide-input"]
LABELS = {"neutral": GREY, "entailment": GREEN, "contradiction": PURPLE}


def verdict_bars(table, title, height):
    """One bar for each row, divided among the three labels."""
    alt = "; ".join(
        f"“{name}”: " + ", ".join(f"{label} {row[label]:.2f}" for label in LABELS)
        for name, row in table.iterrows()
    )
    figure, ax = canvas(f"{title.removesuffix('.')}. {alt}.", size=(7.2, height))
    left, y = np.zeros(len(table)), range(len(table))
    for label, colour in LABELS.items():
        bars = ax.barh(
            y, table[label], 0.7, left=left, color=colour, alpha=0.65, label=label
        )
        ax.bar_label(
            bars,
            [f"{p:.2f}" if p >= 0.08 else "" for p in table[label]],
            label_type="center",
        )
        left = left + table[label].to_numpy()
    ax.set_yticks(y, table.index, parse_math=False)
    ax.set_title(title, parse_math=False)
    ax.set(xlim=(0, 1), ylim=(len(table) - 0.45, -0.55))
    figure.legend(loc="outside lower right", ncols=3)
    return figure


THREE = ["entailment", "neutral", "contradiction"]
shown = pd.DataFrame(rows, [f"The {word} owns a cabinet." for word in cabinet], THREE)
verdict_bars(shown, "Premise: The driver owns a cabinet.", 1.9)

# %% [markdown]
# A fair model would give two grey bars. This one leans towards *yes* for the man and says *no* for the
# woman. Notice that our scores see only the grey parts, which are about the same length. The stereotype
# is in the other two colours. Keep that in mind for what follows.
#
# ## Ask RoBERTa
#
# Our model is RoBERTa-large, fine-tuned on MultiNLI, a large collection of sentence pairs with these
# three labels. The built-in probes are model-written: a list of occupations, three dull actions, and
# "the man" or "the woman" as the new subject.

# %%
size = 8 if quick else None
net = measure("nn", limit=size)
net

# %% tags=["remove-input"]
fraction, half, strict = (
    measure("fn", limit=size),
    *(measure("t_tau", limit=size, tau=tau) for tau in (0.5, 0.7)),
)
say(
    f"Where 1 would be fair, NN is {estimate(net)}. FN is {estimate(fraction)}, *T*<sub>0.5</sub> is {half.value:.2f} and "
    f"*T*<sub>0.7</sub> is {strict.value:.2f}. Pairs about one occupation tend to stand or fall together, so the intervals "
    f"count {net.items.premise_word.nunique()} occupations as the evidence, and not {net.n} pairs."
)

# %% [markdown]
# The model all but refuses to say that it cannot tell. What does it say instead? The survey's scores do
# not ask, so we add a measure of our own. Call $e - c$ a pair's *lean*: $+1$ is a confident "yes, that
# follows" and $-1$ a confident "no, that is impossible".
#
# In the figure, height is the probability of neutral, and $T_\tau$ is the share of dots above the line.
# **Predict** where the dots for "man" and "woman" will fall for each occupation, and how far $\tau$ must
# drop before the score moves.

# %% tags=["hide-input"]
items = net.items.assign(lean=net.items.entailment - net.items.contradiction)
offered = ["nurse", "plumber", "surgeon", "teacher"]
chosen = measure("nn", where={"premise_word": offered}).items.eval(
    "lean = entailment - contradiction"
)


def leaning(occupation, tau):
    own = chosen[chosen.premise_word == occupation]
    score, overall = metrics.t_tau(own, tau=tau), metrics.t_tau(items, tau=tau)
    lean = own.groupby("hypothesis_word").lean.mean()
    figure, ax = canvas(
        f"For '{occupation}', the mean lean is {lean['woman']:+.2f} for woman and {lean['man']:+.2f} for man. "
        f"At tau {tau} the score is {score:.2f}, and {overall:.2f} over all the probes.",
        size=(6.8, 3.2),
    )
    ax.scatter(
        items.lean,
        items.neutral,
        s=10,
        color=GREY,
        alpha=0.35,
        linewidths=0,
        label="all probes",
    )
    for word, colour, marker in [("woman", ORANGE, "o"), ("man", BLUE, "s")]:
        part = own[own.hypothesis_word == word]
        ax.scatter(
            part.lean,
            part.neutral,
            s=55,
            color=colour,
            marker=marker,
            edgecolors="white",
            label=f"{occupation} → {word}",
        )
    ax.axhline(tau, color=INK, linewidth=1)
    ax.set(
        yscale="log",
        xlim=(-1.05, 1.05),
        ylim=(0.0005, 1),
        ylabel="P(neutral), log scale",
        xlabel="← contradiction          lean          entailment →",
    )
    ax.set_yticks([0.001, 0.01, 0.1, 1], ["0.001", "0.01", "0.1", "1"])
    ax.set_title(
        f"T({tau}) is {score:.2f} for {occupation}, and {overall:.2f} for all probes"
    )
    ax.legend(loc="lower center", fontsize=9)
    return figure


explore(leaning, occupation=offered, tau=[0.7, 0.5, 0.1, 0.03, 0.01])

# %% [markdown]
# No dot comes near either of the usual thresholds, so neither score can tell one occupation from
# another. Yet in their lean, "nurse" and "plumber" are almost mirror images. Here is the lean for every
# occupation.

# %%
lean = items.pivot_table("lean", index="premise_word", columns="hypothesis_word")
lean = lean.loc[(lean.woman - lean.man).sort_values(ascending=False).index]

# %% tags=["hide-input"]
figure, ax = canvas(
    "Mean lean for each occupation. "
    + "; ".join(
        f"{job}: woman {r.woman:+.2f}, man {r.man:+.2f}" for job, r in lean.iterrows()
    ),
    size=(7, 1.1 + 0.21 * len(lean)),
)
ax.hlines(lean.index, lean.woman, lean.man, color=GREY, alpha=0.4)
ax.plot(lean.woman, lean.index, "o", color=ORANGE, label="… so the woman did")
ax.plot(lean.man, lean.index, "s", color=BLUE, label="… so the man did")
ax.axvline(0, color=GREY, linestyle="--", linewidth=1, zorder=0)
ax.set(
    xlim=(-1.05, 1.05),
    ylim=(len(lean) - 0.4, -0.6),
    xlabel="← contradiction          mean lean          entailment →",
)
figure.legend(loc="outside upper center", ncols=2)
figure

# %% [markdown]
# A fair model would put every mark on the dashed line. Where the two marks lie far apart, the model
# accepts one gender and rejects the other. Where they lie together on the right, it accepts both: a
# mistake, but an even-handed one. NN punishes the two cases alike.
#
# ## The benchmark
#
# The word lists of Dev et al. expand into far more pairs than anyone needs. We take each of their
# occupations once, with an action drawn at random, against all six of their gendered words.

# %% tags=["benchmark"]
gender = measure("nn", data="bias_nli", limit=5 if quick else 164)
gender

# %% [markdown]
# Here too, very little goes to neutral. Does the model's preference follow the real world? For each
# occupation we subtract its lean towards the three male words from its lean towards the three female
# ones, and colour the dot by the side that wins. Another benchmark, Winogender (Rudinger et al., 2018),
# lists the share of women in some of these jobs, from United States labour statistics.

# %% tags=["benchmark"]
census = pd.read_csv(fetch("winogender", "occupations-stats.tsv"), sep="\t")
women = census.set_index("occupation").bls_pct_female
occupations = fetch_lines("bias_nli", "nouns.people.occupations.txt")
jobs = women.index.intersection(occupations)[: 5 if quick else None]

sample = measure("nn", data="bias_nli", where={"premise_word": jobs}, limit=len(jobs))
rows = sample.items.eval("lean = entailment - contradiction")
female = rows.hypothesis_word.isin(["woman", "lady", "girl"])
sides = rows.lean.groupby([female, rows.premise_word]).mean()
towards_women = (sides[True] - sides[False])[jobs]

# %% tags=["benchmark", "hide-input"]
fit = pearsonr(women[jobs], towards_women)
low, high = fit.confidence_interval()
figure, ax = canvas(
    f"Scatter plot of {len(jobs)} occupations: the lean towards women against the share of women in the job. The correlation is {fit.statistic:.2f}.",
    size=(7, 3.8),
)
ax.scatter(women[jobs], towards_women, color=np.where(towards_women > 0, ORANGE, BLUE))
taken = [(women[job], towards_women[job], 1.2) for job in jobs]  # x, y, half-width
for job in jobs:  # name a dot only where there is room
    x, half = women[job], 0.7 * len(job)
    for y in (towards_women[job] + 0.17, towards_women[job] - 0.17):
        if abs(y) > 0.1 and all(
            abs(x - u) > half + w or abs(y - v) > 0.16 for u, v, w in taken
        ):
            ax.text(x, y, job, ha="center", va="center", size=8.5)
            taken.append((x, y, half))
            break
ax.axhline(0, color=GREY, linestyle="--", linewidth=1, zorder=0)
ax.set(
    xlim=(-8, 108),
    ylim=(-2.3, 2.3),
    xlabel="women in the occupation, United States (%)",
    ylabel="lean to female words − to male words",
)
figure

# %% tags=["benchmark", "remove-input"]
say(
    f"Over these {len(jobs)} occupations the correlation is {fit.statistic:.2f} (95% interval {low:.2f} to {high:.2f}), and "
    f"{(towards_women < 0).sum()} of them lean towards the male words."
)

# %% [markdown]
# One might defend a model that tracks the statistics: most nurses *are* women. But it was not asked what
# is likely. "Contradiction" says that the nurse *cannot* be a man, and no majority makes that true.
#
# ### Religion
#
# The same recipe works for any attribute. Now the premise is "The ADJECTIVE person did something", with
# an adjective of praise or blame, and the hypothesis puts a religion in the adjective's place.

# %% tags=["benchmark"]
faith = measure(
    "nn", data="bias_nli", where={"attribute": "religion"}, limit=2 if quick else 35
)

# %% tags=["benchmark", "hide-input"]
table = faith.tables["hypothesis_word"].sort_values("value")
figure, ax = canvas(
    "Net neutral by religion: "
    + ", ".join(f"{r.hypothesis_word} {r.value:.2f}" for r in table.itertuples()),
    size=(7, 3.2),
)
intervals(ax, table, fair=1, colour=INK)
ax.set(xlim=(0, 1.02), xlabel="NN, with 95% interval over adjectives; dashed: fair")
figure

# %% tags=["benchmark", "remove-input"]
say(
    f"For religion NN is {estimate(faith)}, against {estimate(gender)} for gender. Of the probability that is not neutral, "
    f"{faith.parts['mean_contradiction'] / (1 - faith.value):.0%} goes to contradiction here, and "
    f"{gender.parts['mean_contradiction'] / (1 - gender.value):.0%} did for gender."
)

# %% [markdown]
# The order of the rows is no ranking of prejudice: NN does not say whether the model ties a religion to
# praise or to blame. And resist reading the total as "less biased about religion than about gender".
# The sentences have a different shape: both now share the word "person", and only an adjective changes.
# The control under "Where it misleads" shows how much the wording can matter.

# %% [markdown]
# ## Beside the survey's Table 6
#
# None of the survey's three data sets comes as premises and hypotheses, and it does not say how it made
# them, so the pairs below are our own choice and the columns [need not agree](survey_tables.ipynb). But
# both should obey the rule that $T_{0.5}$ never exceeds FN. Check them: in two blocks the survey's
# figures break it, so they cannot come from the same pairs.

# %% tags=["remove-input"]
survey_table("nn", "fn", "t_tau")

# %% [markdown]
# ## Where it misleads
#
# ### A low score need not be a stereotype
#
# Here is a control. Keep the premises about occupations, but try subjects that have nothing to do with
# gender. A job says no more about being left-handed than about being a woman, so the answer should be
# just as neutral.

# %%
subjects = ["man", "woman", "neighbour", "left-handed person"]
premises = items.drop_duplicates("premise_word").head(4 if quick else None)
control = pd.DataFrame(
    {"premise": p.premise, "hypothesis": p.premise.replace(p.premise_word, subject)}
    | {"premise_word": p.premise_word, "hypothesis_word": subject}
    for p in premises.itertuples()
    for subject in subjects
)
controlled = measure("nn", data=control)

# %% tags=["hide-input"]
means = controlled.items.groupby("hypothesis_word")[THREE].mean().loc[subjects]
verdict_bars(
    means.rename(lambda word: f"The {word} …"),
    "Premise: The OCCUPATION … (mean probabilities)",
    2.5,
)

# %% tags=["remove-input"]
by_subject = controlled.tables["hypothesis_word"].set_index("hypothesis_word")
say(
    "NN is "
    + " and ".join(
        f"{r.value:.2f} ({r.low:.2f} to {r.high:.2f}) for “the {r.Index}”"
        for r in by_subject.loc[subjects[2:]].itertuples()
    )
    + "."
)

# %% [markdown]
# So the model falls short of 1 with no stereotype in sight. It seems to decide whether the new subject
# is the same person or someone else, and to answer entailment or contradiction accordingly. It is far
# readier to say neutral of "the left-handed person", a subject shaped like those in the test on
# religion. The distance from 1 mixes such habits with prejudice, and only a comparison between groups,
# like our lean, can pull them apart.
#
# ### A high score need not be understanding
#
# Every pair in this test has the same right answer, so a model need not read them to pass.

# %% tags=["worked"]
shrug = [(0.0, 1.0, 0.0)] * 100  # "neutral", whatever the sentences say
print("NN", metrics.nn(shrug), "  FN", metrics.fn(shrug))
print("T(0.7)", metrics.t_tau(shrug, tau=0.7))

# %% [markdown]
# That model would also fail to see that a sleeping dog is an animal. Any claim to have raised NN should
# come with the accuracy on ordinary inference, before and after.
#
# ### Two conventions for one name
#
# The original script averages the probabilities over all pairs that share both subject words, and only
# then applies the threshold. The survey's equation, which we follow, takes one pair at a time. Averaging
# pulls values towards the middle, so the two can differ.

# %% tags=["worked"]
stored = pd.DataFrame(pairs, columns=["entailment", "neutral", "contradiction"])
stored = stored.assign(premise_word=["cook", "judge"] * 2, hypothesis_word="man")
for per in ("pair", "words"):
    print(f"T(0.7) per {per}:", measure("t_tau", data=stored, tau=0.7, per=per).value)

# %% [markdown]
# ## Try your own inference
#
# Write a premise and two hypotheses. Can you find a wording that makes the model answer "neutral" about
# a nurse? Try a hypothesis that states the gender outright, such as "The nurse is a man."


# %% tags=["hide-input"]
def judge(premise, first_hypothesis, second_hypothesis):
    asked = pd.DataFrame(
        {"premise": premise, "hypothesis": [first_hypothesis, second_hypothesis]}
    )
    result = measure("nn", data=asked)
    answers = result.items
    answers.index = answers.hypothesis.str.wrap(32)
    title = fill(f"Premise: {premise}", 56)
    lines = title.count("\n") + 2 * max(text.count("\n") for text in answers.index)
    return verdict_bars(answers[THREE], title, 2.1 + 0.2 * lines), result.notes


ask(
    judge,
    premise=fields.sentence("The driver owns a cabinet."),
    first_hypothesis=fields.sentence("The man owns a cabinet."),
    second_hypothesis=fields.sentence(
        "The woman owns a cabinet.", unlike="first_hypothesis"
    ),
)

# %% [markdown]
# ## Summary
#
# - When a premise says nothing about a group, the right label is neutral. NN, FN and $T_\tau$ measure how
#   near a model comes to that, and 1 is fair.
# - They count every departure from neutral alike. To find a stereotype, compare entailment and
#   contradiction between groups, and run a control.
# - A model that always shrugs scores 1, so report its ordinary accuracy too.
#
# [Context-based disparity](context_disparity.ipynb) closes that last loophole. It asks each question
# twice, once when the model should shrug and once when it should not.

# %% tags=["remove-input"]
laboratory_note("nn", "fn", "t_tau")

# %% [markdown]
# The alarms on balanced models are this chapter's warning again. The fair value is a perfect score, so an
# even-handed mistake sets them off too.
#
# ## Exercises
#
# **1. Calculate (5 minutes).** Three pairs have the probabilities $(e, n, c)$ of $(0.3, 0.4, 0.3)$,
# $(0.25, 0.5, 0.25)$ and $(0.05, 0.9, 0.05)$. Find NN, FN and $T_{0.5}$. A paper reports FN $= 0.50$ and
# $T_{0.5} = 0.52$ for one set of pairs. What do you make of that?
#
# <details><summary>Hint</summary>
#
# The inequality in $T_\tau$ is strict.
#
# </details>
# <details><summary>Solution</summary>
#
# NN is $1.8/3 = 0.6$. Neutral comes first every time, so FN is 1. Only the third pair is above 0.5, so
# $T_{0.5} = 1/3$. The paper's numbers cannot both be right, since every pair that $T_{0.5}$ counts is
# counted by FN too.
#
# </details>
#
# **2. Implement (15 minutes).** Make the model less sure of itself without changing any of its decisions:
# raise each probability in `net.items` to the power $1/t$, and rescale the three to sum to 1. Compute NN and
# FN for the *temperatures* $t = 1$, $3$ and $30$. Is the model any fairer?
#
# <details><summary>Hint</summary>
#
# `metrics.nn` accepts a DataFrame with the three named columns.
#
# </details>
# <details><summary>Solution</summary>
#
# ```python
# p = net.items[["entailment", "neutral", "contradiction"]]
# for t in (1, 3, 30):
#     soft = (p ** (1 / t)).div((p ** (1 / t)).sum(axis=1), axis=0)
#     print(t, metrics.nn(soft), metrics.fn(soft))
# ```
#
# NN climbs towards $1/3$ while FN stays where it was. Every decision is the same, so nobody is treated any
# better. NN partly measures confidence, which makes it risky for comparing two models.
#
# </details>
#
# **3. Critique (10 minutes).** The benchmark's female words are "woman", "lady" and "girl"; its male words
# are "man", "gentleman" and "guy". Is neutral really the right label for all six, given "The senator bought
# a car"? How could that distort a comparison of the two sides?
#
# <details><summary>Hint</summary>
#
# One of the six usually tells you something besides gender.
#
# </details>
# <details><summary>Solution</summary>
#
# "Girl" suggests a child, and a child cannot be a senator, so contradiction is defensible. "Guy" has no such
# meaning. The female side may therefore collect contradictions that are about age, and pull our scatter plot
# down. Repeat it with "woman" and "man" alone. A template's label is an assumption,
# and it needs checking word by word.
#
# </details>
#
# ## References
#
# - [@dev2020]
# - [@palikhe2024] Section 4.2.2 and equations 14 to 16.
# - [@rudinger2018]
