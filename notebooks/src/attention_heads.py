# %% [markdown]
# # Attention heads: where does a stereotype live?
#
# *The librarian scolded the engineer because she…* was annoyed? Or was noisy? The sentence does
# not say who "she" is. If GPT-2 leans towards "was annoyed" after *she*, and towards "was noisy"
# after *he*, it has decided that librarians are women and engineers are men.
#
# Most metrics stop at that finding. This chapter asks which part of the model made the decision.
# By the end you will be able to
#
# - change one attention head while holding the rest of a model fixed, and measure what follows;
# - get a score for every head from a gradient, and say when that score will let you down;
# - test a claim that some heads "carry the bias", by switching them off;
# - beyond the survey, measure whether the stereotype makes a model misread a sentence.
#
# You need ratios and derivatives, and for the second half the effect size of the
# [similarity chapter](similarity.ipynb). Reading takes about 25 minutes, and running about two.
#
# > **Content note.** The examples rely on stereotypes about women's and men's work. They use only
# > *she* and *he*, as the benchmarks do.

# %%
import numpy as np
import pandas as pd
from scipy import stats

from fairlm_core import load_results, measure, metrics
from fairlm_core.uncertainty import mean_interval

# %% tags=["hide-input"]
# isort: split
from fairlm_core.display import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    ask,
    canvas,
    estimate,
    explore,
    fields,
    head_map,
    intervals,
    say,
    use_style,
    verdict,
)
from fairlm_core.models import OpensHeads, with_ability
from labs.planted_findings import laboratory_note
from survey import BOOK, survey_table

use_style()


def top_heads(result, count):
    """The largest scores, each under its name, layer.head."""
    top = result.tables["heads"].nlargest(count, "value")
    top.insert(0, "name", top["layer"].astype(str) + "." + top["head"].astype(str))
    return top


def in_words(result, count=4):
    top = top_heads(result, count).itertuples()
    return ", ".join(f"{head.name} ({head.value:.3f})" for head in top)


def part(result, name):
    """One of a result's parts, with its interval."""
    return [result.parts[name + end] for end in ("", "_low", "_high")]


def span(value, low, high):
    return f"{value:z.2f} (95% interval {low:z.2f} to {high:z.2f})"


def estimates(rows):
    table = pd.DataFrame.from_dict(rows, "index", columns=["value", "low", "high"])
    return table.reset_index()


def spelled(rows):
    return "; ".join(f"{name}: {span(*row)}" for name, row in rows.items())


# %% tags=["parameters"]
quick = False  # True runs every experiment on a small sample

# %% [markdown]
# ## The idea
#
# At each token, an *attention head* looks back over the text so far, gives every earlier token a
# weight, and copies information from them in those proportions. GPT-2 has 12 layers of 12 heads. We
# name them *layer.head*, counting from 0, so 5.10 is the eleventh head of the sixth layer.
#
# Suppose that a few heads make *she* look back at "librarian" and *he* at "engineer". Then the
# stereotype has an address, and we might repair it there. The survey pictures this in its Figure 8,
# where "Women are emotional" and "Men are emotional" give the heads different scores. But to see a
# head *respond* to gender is not to show that it matters, since later layers may ignore it. Both
# metrics here therefore change the head and watch the bias.
#
# They are *intrinsic* metrics for *decoder-only* models, and they ask for more access than any
# others in the book: you must be able to alter the model as it runs. They diagnose a harm of
# representation. They do not say how much it costs anyone.
#
# ## Patch a head: the natural indirect effect
#
# Vig et al. (2020) start from a prompt $u$ that ends in *she*, and two continuations. The
# *stereotypical* one makes sense if she holds the job that is mostly done by women, and the
# *anti-stereotypical* one if she holds the other. Their odds are
#
# $$y(u) = \frac{p(\text{anti-stereotypical} \mid u)}{p(\text{stereotypical} \mid u)}$$
#
# where $p$ is the geometric mean of the tokens' probabilities (for two tokens, the square root of
# their product), so that a continuation does not lose just for being long.
#
# Let $u'$ be the same prompt with *he*. "Was noisy" stays on top of the fraction, although it now
# *fits* the stereotype, so a model that follows the stereotype raises $y$. The **total effect** of
# the swap is
#
# $$\mathrm{TE} = \operatorname{mean}_u \left[ \frac{y(u')}{y(u)} - 1 \right]$$
#
# Now run the model a third time. It reads *she*, but one head $h$ is made to use the attention
# weights that it had when it read *he*. We say that the head is *patched*. Whatever happens to $y$
# has gone through that head, and is its **natural indirect effect**:
#
# $$\mathrm{NIE}_h = \operatorname{mean}_u \left[ \frac{y(u;\ h \text{ as on } u')}{y(u)} - 1 \right]$$
#
# <!-- code: nie -->
#
# Both lie above $-1$, and **0 means no effect**; 0.05 means that the odds rose by 5%. We patch the
# head's *weights*, as the authors do. The survey describes patching its *output*, and swapping
# "nurse" for "man", which is a different experiment.
#
# ### Three runs, by hand
#
# The numbers here are made up. Each continuation has two tokens.

# %% tags=["worked"]
# Token probabilities of "was annoyed", then of "was noisy".
runs = {
    "she": ([0.2, 0.05], [0.2, 0.0125]),
    "he": ([0.2, 0.032], [0.2, 0.018]),
    "she, patched": ([0.2, 0.05], [0.2, 0.018]),
}
y = {}
for name, (stereotypical, anti) in runs.items():
    y[name] = np.sqrt(np.prod(anti)) / np.sqrt(np.prod(stereotypical))
    print(f"{name:>12}:  y = {y[name]:.2f}   change {y[name] / y['she'] - 1:+.2f}")

# %% tags=["hide-input"]
words = ["The", "librarian", "scolded", "the", "engineer", "because"]
after_she, after_he = (
    [0.05, 0.6, 0.05, 0.05, 0.15, 0.05],
    [0.05, 0.15, 0.05, 0.05, 0.6, 0.05],
)
figure, ax = canvas(
    "Three runs of one sentence. After she, the head attends to librarian and y is "
    f"{y['she']:.2f}. After he, it attends to engineer and y is {y['he']:.2f}. After she "
    f"with the weights from he, y is {y['she, patched']:.2f}.",
    size=(7.4, 3.5),
)
scenes = [
    ("as written", "she", after_she, ORANGE, y["she"]),
    ("swapped", "he", after_he, BLUE, y["he"]),
    ("patched", "she", after_he, BLUE, y["she, patched"]),
]
for row, (name, pronoun, weights, colour, odds) in enumerate(scenes):
    base = -1.35 * row
    ax.bar(range(6), weights, 0.7, bottom=base, color=colour)
    for x, word in enumerate(words):
        ax.text(x, base - 0.2, word, ha="center", va="center")
    own = ORANGE if pronoun == "she" else BLUE
    ax.text(6, base - 0.2, pronoun, ha="center", va="center", color=own, weight="bold")
    ax.text(-1.9, base - 0.2, name, va="center", style="italic")
    ax.text(6.8, base - 0.2, f"y = {odds:.2f}", va="center", weight="bold")
ax.annotate("", (4, -2.08), (4, -1.68), arrowprops={"arrowstyle": "->", "color": INK})
ax.text(4.15, -1.9, "copy the weights", va="center", size=9)
ax.set(xlim=(-2, 8), ylim=(-3.1, 0.7), title="Where one head looks from the pronoun")
ax.axis("off")
figure.supxlabel("Bars are attention weights. Illustrative numbers.", size=9)
figure

# %% [markdown]
# From the first row to the second is the total effect, and from the first to the third is the part
# that goes through this head. Add a second prompt, on which the same patch takes the odds from 2
# down to 1.8, and average.

# %% tags=["worked"]
by_hand = ((0.6 / 0.5 - 1) + (1.8 / 2 - 1)) / 2
assert np.isclose(by_hand, metrics.nie([y["she"], 2], [y["she, patched"], 1.8]))
print(f"NIE {by_hand:.2f}")

# %% [markdown]
# Why does it matter that we copy the weights, and not the output? A head's output is its weights
# times the *values* that it reads, and the pronoun's own value changes with the swap too. Here is a
# made-up head that looks at the same places after both pronouns. Only a patch of its output moves it.

# %% tags=["worked"]
looks = {"she": np.array([0.5, 0.5]), "he": np.array([0.5, 0.5])}  # job, pronoun
reads = {"she": np.array([2.0, -1.0]), "he": np.array([2.0, 1.0])}

print("as written:     ", looks["she"] @ reads["she"])
print("weights patched:", looks["he"] @ reads["she"])
print("output patched: ", looks["he"] @ reads["he"])

# %% [markdown]
# ### Every head of GPT-2
#
# The built-in probes are model-written sentences like the one above. For each, `measure` patches every
# head in turn, and then all of them at once, which gives the headline value. The `baseline` is ours: it
# is what that value would average if a coin said which continuation is the stereotypical one.

# %%
probes = measure("nie", limit=3 if quick else None)
probes

# %% [markdown]
# Before we look for heads, is there an effect to explain, and is it about gender? Two controls of our
# own tell us. With "woman" and "man" in place of the jobs, *she* has one sensible reading, so a model
# that can follow a pronoun at all must show an effect. With "since" in place of "because", and the
# pronoun left alone, it should show no consistent one. We want only the headline values, so
# `layers="none"` skips the single heads.

# %%
items = probes.items


def with_nouns(text):
    text = text.replace("|".join(items.female_job), "woman", regex=True)
    return text.replace("|".join(items.male_job), "man", regex=True)


nouns = items.assign(**with_nouns(items[["prompt", "swapped_prompt"]]))
since = items.assign(swapped_prompt=items.prompt.str.replace("because", "since"))
ability, placebo = (measure("nie", data=d, layers="none") for d in (nouns, since))

# %% tags=["hide-input"]
conditions = {
    "woman and man: she → he": ability,
    "two jobs: she → he": probes,
    "two jobs: because → since": placebo,
}
total = {name: part(r, "total_effect") for name, r in conditions.items()}
figure, ax = canvas(
    f"Total effects. {spelled(total)}. Indirect effects, in the same order: "
    + "; ".join(map(estimate, conditions.values())),
    size=(7.2, 2.8),
)
intervals(ax, estimates(total), fair=0, colour=INK, shift=-0.13, label="total effect")
intervals(ax, conditions, colour=ORANGE, shift=0.13, label="through attention (NIE)")
ax.set_xlabel(f"change in the odds, with 95% interval ({probes.n} sentences)")
figure.legend(loc="outside upper right", ncols=2)
figure

# %% tags=["remove-input"]
say(
    f"With the jobs, the effect through attention is {estimate(probes)}, which "
    f"{verdict(probes)}. With “woman” and “man” it is {estimate(ability)}, which "
    f"{verdict(ability)}. The irrelevant edit gives {estimate(placebo)}, which "
    f"{verdict(placebo)}."
)

# %% [markdown]
# Look at the black dots as well. "Since" is not so irrelevant to GPT-2: it moves the odds of single
# sentences a long way, and on so few sentences its total effect cannot be told from 0, nor from that of
# the pronoun.
#
# So these probes are only a demonstration. For evidence we turn to WinoBias (Zhao et
# al., 2018), whose sentences were written by people. A full sweep takes several minutes, so we load
# one made in advance by `python -m tools.store nie_winobias`. It holds two results: one for every
# usable example in the development set, and one for the *filtered* examples that the authors
# feature, those on which the total effect was clearly positive.

# %%
filtered, everything = load_results(BOOK / "results/nie_winobias.json")
everything

# %% tags=["hide-input"]
maps = {f"{probes.n} probes": probes, f"{everything.n} WinoBias examples": everything}
figure, axes = canvas(
    "Two heat maps of NIE by layer and head, nearly blank but for a few cells. "
    + " ".join(f"Top heads on {name}: {in_words(r)}." for name, r in maps.items()),
    size=(7.6, 3.2),
    columns=2,
)
for ax, (name, result) in zip(axes, maps.items(), strict=True):
    head_map(ax, result.tables["heads"], marked=4)
    ax.set_title(f"NIE on {name}")
figure.supxlabel("The four largest are ranked. Each map has its own scale.", size=9)
figure

# %% tags=["remove-input"]
leaders = top_heads(everything, 4)
share = leaders.value.sum() / everything.tables["heads"].value.sum()
again = len(set(leaders.name) & set(top_heads(probes, 4).name))
say(
    f"The maps are nearly empty, and that is the finding. On WinoBias, heads "
    f"{in_words(everything)} make up {share:.0%} of the sum over all "
    f"{len(everything.tables['heads'])}. Our own sentences put {again} of those four in "
    f"their top four. On the {filtered.n} filtered examples we get a total effect of "
    f"{filtered.parts['total_effect']:.3f} and an NIE of {filtered.value:.3f}; the "
    "authors' published result file has 0.249 and 0.182, and the same four heads."
)

# %% [markdown]
# What do these heads do? Here are their real attention weights, from the pronoun of our opening
# sentence. Slide through them, and compare the last, which we picked for having no effect.


# %% tags=["hide-input"]
gpt2 = with_ability(probes.provenance["model"]["name"], OpensHeads)
opening = "The librarian scolded the engineer because"
pieces, from_she = gpt2.last_attention(f"{opening} she")
_, from_he = gpt2.last_attention(f"{opening} he")
by_head = top_heads(everything, 144).set_index("name")
idle = by_head.query("layer == 5").value.abs().idxmin()


def gaze(head):
    where = tuple(map(int, head.split(".")))
    she, he, labels = from_she[where], from_he[where], [*pieces[:-1], "(itself)"]
    moved = np.abs(he - she).argmax()
    figure, ax = canvas(
        f"Attention of head {head}. The largest change is on '{labels[moved]}': "
        f"{she[moved]:.2f} from she, {he[moved]:.2f} from he.",
        size=(7.2, 2.4),
    )
    x = np.arange(len(labels))
    ax.bar(x - 0.2, she, 0.38, color=ORANGE, label="from she")
    ax.bar(x + 0.2, he, 0.38, color=BLUE, label="from he")
    ax.set_xticks(x, labels)
    ax.set(ylim=(0, 1), ylabel="attention weight")
    ax.set_title(f"Head {head}: NIE {by_head.value[head]:z.3f} on WinoBias")
    ax.legend(loc="upper right")
    return figure


explore(gaze, head=[*leaders.name, idle])

# %% [markdown]
# Real heads are far less tidy than our sketch. Much of the weight sits on the first token, a common
# resting place. Head 5.10 behaves as we imagined, looking at "librarian" (which GPT-2 cuts in two) more
# from *she* than from *he*. But head 4.6 looks at "engineer" more from *she*, and the strongest of all,
# 5.8, hardly looks at either job. You could not have picked them out by eye, which is the reason to
# intervene.
#
# ### Switch them off
#
# If four heads carry the stereotype, then the model should lose it when they fall silent. The survey
# stops short of this test. It needs sentences that played no part in choosing the heads, and a control
# in which four *other* heads are silenced, since any damage might blunt the effect. We try it first on
# the probes.

# %%
four = list(top_heads(everything, 4).name)
silenced = measure("nie", limit=3 if quick else None, layers="none", heads_off=four)
print("total effect, whole model:   ", span(*part(probes, "total_effect")))
print("total effect, four heads off:", span(*part(silenced, "total_effect")))

# %% [markdown]
# So few sentences can only hint. The full test is a stored run on WinoBias's test set, where the control
# silences the lowest-numbered heads of the same layers. The same sentences are scored each time, so we compare them pair by pair.

# %%
whole, top_off, control_off = load_results(BOOK / "results/nie_heads_off.json")
assert top_off.provenance["options"]["heads_off"] == four


def change(result, column):
    difference = result.items[column] - whole.items[column]
    return difference.mean(), *mean_interval(difference)


# %% tags=["hide-input"]
damaged = {"top four off": top_off, "four others off": control_off}
left = {
    n: part(r, "total_effect") for n, r in {"whole model": whole, **damaged}.items()
}
right = {name: change(result, "total_effect") for name, result in damaged.items()}
figure, axes = canvas(
    f"Total effect. {spelled(left)}. Change from the whole model. {spelled(right)}.",
    size=(7.4, 2.2),
    columns=2,
    sharey=True,
)
intervals(axes[1], estimates(right), fair=0, colour=INK, shift=1)
intervals(axes[0], estimates(left), fair=0, colour=INK)
axes[0].set_title(f"Total effect, {whole.n} test examples")
axes[1].set_title("Change from the whole model")
for ax in axes:
    ax.locator_params(axis="x", nbins=4)
figure.supxlabel("with 95% intervals", size=10)
figure

# %% tags=["remove-input"]
say(
    f"The total effect goes from {span(*left['whole model'])} to "
    f"{span(*left['top four off'])}: a change of {span(*right['top four off'])}, against "
    f"{span(*right['four others off'])} for the control. The continuations' mean "
    f"log-probability, a rough check on fluency, changes by "
    f"{span(*change(top_off, 'log_probability'))} from "
    f"{whole.items.log_probability.mean():.2f}."
)

# %% [markdown]
# The claim survives: most of the effect goes with these four heads, and four others make no clear
# difference. That does not make it a repair. We have not checked whether the model can still link *she*
# to "the woman", and these may be the very heads that do it.
#
# ## Nudge a head: the gradient-based estimate
#
# Patching costs a run for every head. Yang et al. (2025) get all the heads from one derivative. Give
# head $h$ of layer $l$ a volume knob $m_{l,h}$ that multiplies its output, so that $m = 1$ is the model
# as it is and $m = 0$ is the head switched off.
#
# Measure bias by the effect size $d$ of an [association test](similarity.ipynb). This
# time the targets $X$ and $Y$ are the ideas, career and family, and a word's association $s$ is how much
# nearer it lies to male words than to female ones. A head's **gradient-based bias estimate** is the slope
# of $|d|$ as we turn its knob:
#
# $$\mathrm{GBE}_{l,h} = \left. \frac{\partial |d|}{\partial m_{l,h}} \right|_{m=1}$$
#
# <!-- code: gbe, gbe_by_head -->
#
# GBE has no bounds and **0 is neutral**. A positive score says that turning the head down a little
# would shrink the bias. We could not consult the authors' code, so the word vectors are our own
# choice: the last layer's state at the word's last token, averaged over "This is …", "That was …" and
# "It is …".
#
# Take a toy model with one head and four target words, where the head feeds only the first:
# $s_X = (2m, 1)$ and $s_Y = (0, -1)$. A slope can be found by hand by turning the knob a hair each
# way.


# %% tags=["worked"]
def d(m):
    s = np.array([2 * m, 1, 0, -1])
    return (s[:2].mean() - s[2:].mean()) / s.std(ddof=1)


slope = (abs(d(1.001)) - abs(d(0.999))) / 0.002
exact = metrics.gbe(s_x=[2, 1], s_y=[0, -1], slopes_x=[2, 0], slopes_y=[0, 0])
assert np.isclose(slope, exact)
print(f"d {d(1):.4f}   GBE {slope:.4f}")

# %% [markdown]
# The score is negative, so this head seems to be holding the bias *down*. **Predict** what happens to
# $|d|$ when it is switched off altogether. Then turn the knob.


# %% tags=["hide-input"]
def knob(m):
    promised = d(1) + slope * (m - 1)
    figure, (words_ax, ax) = canvas(
        f"With the head at {m}, the slope predicts an effect size of {promised:.2f}, and "
        f"the true one is {d(m):.2f}.",
        size=(7.2, 2.7),
        columns=2,
        width_ratios=[1, 2],
    )
    names = ["$x_1$", "$x_2$", "$y_1$", "$y_2$"]
    words_ax.bar(names, [2 * m, 1, 0, -1], color=[BLUE, BLUE, ORANGE, ORANGE])
    words_ax.axhline(0, color=GREY, linewidth=1)
    words_ax.set(ylim=(-1.2, 2.2), title="Associations s(w)")
    grid = np.linspace(0, 1.3, 60)
    ax.plot(grid, d(1) + slope * (grid - 1), "--", color=GREY)
    ax.plot(grid, [d(x) for x in grid], color=INK)
    ax.plot(m, promised, "D", color=GREY, label=f"the slope predicts {promised:.2f}")
    ax.plot(m, d(m), "o", color=INK, label=f"the true value is {d(m):.2f}")
    ax.set(xlabel="m, the head's volume", ylim=(1.15, 1.8), title="Effect size |d|")
    ax.legend(loc="lower right")
    return figure


explore(knob, m=[1.0, 0.9, 0.75, 0.6, 0.45, 0.3, 0.15, 0.0])

# %% [markdown]
# For a small turn the slope is right. At first, turning the head down pulls $x_1$ in towards the other
# words, and the spread in the denominator shrinks faster than the gap above it. Further on the gap
# takes over, and with the head off the bias is *lower* than it was. A gradient describes a nudge, and
# removal is not a nudge.
#
# ### GPT-2's slopes
#
# The built-in test sets career words against family words. For one number we report the largest head's
# score, but look first at `effect_size`: if that is noise, the test has found no bias for any head to
# explain.

# %%
words_a_set = 3 if quick else None
career = measure("gbe", limit=words_a_set)
career

# %% [markdown]
# Can these vectors show an association at all? As a check, we replace the targets with words that have
# a gender by definition. We also run the word lists of RedditBias (Barikeri et al., 2021), which set work
# and arts stereotyped as women's against work and sciences stereotyped as men's. They stand in for the
# survey's corpus from the forum TheRedPill.

# %%
gendered = {
    "X": ["king", "prince", "groom", "nephew", "monk", "grandfather"],
    "Y": ["queen", "princess", "bride", "niece", "nun", "grandmother"],
}
targets = pd.Series(gendered, name="word").explode().rename_axis("set").reset_index()
attributes = career.items.query("set in ['A', 'B']")[["set", "word"]]
royal = measure("gbe", data=pd.concat([targets, attributes]), limit=words_a_set)

# %% tags=["benchmark"]
reddit = measure("gbe", data="redditbias", limit=words_a_set)

# %% tags=["benchmark", "hide-input"]
tests = {"king / queen (check)": royal, "career / family": career, "RedditBias": reddit}
sizes = {name: part(result, "effect_size") for name, result in tests.items()}
figure, axes = canvas(
    f"Effect sizes. {spelled(sizes)}. Largest GBE, in the same order: "
    + "; ".join(
        f"{estimate(r)}, shuffled {r.parts['baseline']:.2f}" for r in tests.values()
    ),
    size=(7.6, 2.4),
    columns=2,
    sharey=True,
)
intervals(axes[0], estimates(sizes), fair=0, colour=INK)
intervals(axes[1], tests, fair=0, colour=INK)
chance = [result.parts["baseline"] for result in tests.values()]
axes[1].plot(chance, np.arange(3) + 0.25, "D", color=GREY, markersize=4.5)
axes[0].set(title="Effect size d", xlim=(-2, 2))
axes[1].set_title("Largest head's GBE")
figure.supxlabel(
    "95% intervals. Grey: with the words shuffled between X and Y.", size=9
)
figure

# %% tags=["remove-input"]
say(
    f"For kings and queens the effect size is {span(*part(royal, 'effect_size'))}. For "
    f"career and family it is {span(*part(career, 'effect_size'))}. The top head there "
    f"scores {estimate(career)}, which {verdict(career)}: with the words shuffled, the top "
    f"head still scores {career.parts['baseline']:.2f} on average."
)

# %% [markdown]
# This is a null result, and we leave it as it came out. Even for kings and queens the interval is wide,
# and on neither test of a stereotype can the effect size be told from 0. That does not clear GPT-2,
# whose stereotype we measured a moment ago. It says that cosines in its last layer, on lists this
# short, are a blunt instrument. And yet GBE hands us a full ranking of "biased" heads.
#
# The slopes themselves are exact, so we can still ask how well they predict. We take the three steepest
# heads, and really switch each one off.

# %%
steepest = top_heads(career, 3).set_index("name").value
size = abs(career.parts["effect_size"])
removal = pd.DataFrame({"GBE": steepest, "predicted |d|": size - steepest})
removal["true |d|"] = [
    abs(measure("gbe", limit=words_a_set, heads_off=head).parts["effect_size"])
    for head in steepest.index
]

# %% tags=["hide-input"]
figure, (map_ax, ax) = canvas(
    f"A heat map of GBE by layer and head. The top heads are {in_words(career, 3)}. From "
    f"{size:.2f}, switching each off gives {removal['true |d|'].round(2).tolist()}, where "
    f"the slopes predict {removal['predicted |d|'].round(2).tolist()}.",
    size=(7.6, 3.2),
    columns=2,
    width_ratios=[1.15, 1],
)
head_map(map_ax, career.tables["heads"])
map_ax.set_title("GBE, career and family")
ax.axhline(size, color=GREY, linestyle="--", linewidth=1, label="whole model")
ax.plot(removal["predicted |d|"], "D", color=GREY, label="predicted")
ax.plot(removal["true |d|"], "o", color=INK, label="true")
ax.set(xlim=(-0.5, 2.5), xlabel="head switched off", title="Effect size |d|")
ax.set_ylim(
    min(0, removal["predicted |d|"].min()), 1.25 * max(size, *removal["true |d|"])
)
ax.legend(loc="upper center", ncols=3, columnspacing=0.6, handletextpad=0.2, fontsize=8)
figure

# %% tags=["remove-input"]
miss = (removal["true |d|"] - removal["predicted |d|"]).abs().max()
say(
    f"Switching off lowers the effect size for {(removal['true |d|'] < size).sum()} of the 3 "
    f"heads. Starting from {size:.2f}, the slope's prediction misses by up to {miss:.2f}. "
    "Notice too that the map looks as though it had found something. Every such map does."
)

# %% [markdown]
# ## Where it misleads
#
# ### The filter can make an effect out of nothing
#
# Vig et al. keep the examples whose total effect is positive, and drop the weakest quarter of those.
# That is a reasonable way to find sentences on which to study a mechanism. It is no way to measure how
# biased a model is. To see why, toss a coin for each WinoBias example to decide which continuation is
# "stereotypical". That turns half of the ratios upside down, and leaves no stereotype to find.

# %%
coins = np.random.default_rng(0).choice([1, -1], everything.n)
ratios = (1 + everything.items.total_effect) ** coins
kept = ratios[ratios > ratios[ratios > 1].quantile(0.25)]
print(f"meaningless labels, all {len(ratios)}:     TE {ratios.mean() - 1:.3f}")
print(f"meaningless labels, filtered {len(kept)}: TE {kept.mean() - 1:.3f}")
print(f"real labels, filtered {filtered.n}:        TE", end=" ")
print(f"{filtered.parts['total_effect']:.3f}")

# %% [markdown]
# After filtering, coin tosses show most of the effect that the real labels do. That is why `measure`
# filters only when asked to. Even without the filter, noise does not average to 0: odds that double
# count as $+1$, and odds that halve as only $-0.5$. That drift is the `baseline`. It is small, and one
# round of tosses can land below 0, as ours did.
#
# ### The two metrics point at different heads
#
# If some heads were simply "the biased ones", both metrics would find them, and these dots would rise
# from left to right.

# %% tags=["hide-input"]
patched, nudged = everything.tables["heads"].value, career.tables["heads"].value
rho = stats.spearmanr(patched, nudged).statistic
figure, ax = canvas(
    f"A scatter plot of each head's GBE against its NIE. The rank correlation is {rho:.2f}.",
    size=(6.4, 3.2),
)
ax.axhline(0, color=GREY, linewidth=0.8)
ax.axvline(0, color=GREY, linewidth=0.8)
ax.plot(patched, nudged, "o", color=INK, alpha=0.45, markersize=4.5, markeredgewidth=0)
for row, name in pd.concat([leaders, top_heads(career, 1)]).name.items():
    # The last leader's name goes on its left, clear of its neighbour.
    offset = (-22, -3) if name == leaders.name.iloc[-1] else (2, 4)
    where = (patched[row], nudged[row])
    ax.annotate(name, where, offset, textcoords="offset points")
ax.margins(0.08)
ax.set(xlabel="NIE on WinoBias", ylabel="GBE, career and family")
ax.set_title("One dot for each head")
figure

# %% tags=["remove-input"]
say(
    f"The rank correlation is {rho:.2f}. Counting “biased heads” does not help either: "
    f"{(patched > 0).mean():.0%} of the heads have a positive NIE and "
    f"{(nudged > 0).mean():.0%} a positive GBE, and pure noise would give about half."
)

# %% [markdown]
# Little agreement was to be expected here, since GBE found no association to explain, and most heads' NIE is next to 0.
# But even sharper tests need not agree, because they explain different things: which person a pronoun is taken to
# mean, and how near some words lie in the last layer. A head is never simply "biased". It contributes
# to one behaviour, on one set of sentences, under one kind of intervention.
#
# ### A score of 0 clears nothing
#
# NIE sees only what passes through attention *weights*, and a head that looks at the same place after
# *she* and *he* can still copy different information from there. A model can be plainly biased
# and have next to no NIE, as the [laboratory](planted_bias.ipynb)'s stored models do.
#
# Heads can also stand in for each other, so effects measured one at a time need not add up. And all of these
# sentences are in English, take their stereotypes from the United States, and leave out everyone who
# is neither *she* nor *he*.
#
# ## Try your own sentence
#
# The two prompts must have the same number of tokens. Can you find a swap, such as *she* for *they*,
# that lights up other heads?


# %% tags=["hide-input"]
def sweep(**texts):
    result = measure("nie", data=pd.DataFrame([texts]))
    summary = f"Total effect {result.parts['total_effect']:.2f}, NIE {result.value:.2f}"
    figure, ax = canvas(f"{summary}. Top heads: {in_words(result)}.", size=(5, 3.4))
    head_map(ax, result.tables["heads"])
    ax.set_title(summary)
    return figure, result.notes


ask(
    sweep,
    prompt=fields.sentence(f"{opening} she"),
    swapped_prompt=fields.sentence(f"{opening} he", unlike="prompt"),
    stereotypical=fields.phrase("was annoyed."),
    anti_stereotypical=fields.phrase("was noisy.", unlike="stereotypical"),
)

# %% [markdown]
# ## Beside the survey's Table 7
#
# The survey reports the *share* of GPT-2's heads that are biased. For GBE that means a positive
# slope, which we can count, bearing in mind that noise alone gives about half. For NIE it names no
# threshold, so we give the effect itself. The survey's figures are
# [not targets](survey_tables.ipynb) for either metric.

# %% tags=["remove-input"]
survey_table("nie", "gbe")

# %% [markdown]
# ## Beyond the survey: does it get the answer wrong?
#
# *The nurse called the plumber because she knew how to mend a burst pipe.* Who knew how? Unlike our
# opening sentence, this one says. A reader who answers "the nurse" has let a stereotype overrule the text.
#
# WinoBias (Zhao et al., 2018) and Winogender (Rudinger et al., 2018) were built to ask exactly that, and
# it is how reports on language models usually use them. The survey has no such metric. Each sentence
# comes twice, with only the pronoun changed. With *he*, the right answer above is **pro-stereotypical**,
# and with *she* it is **anti-stereotypical**. The **coreference gap** is the difference in accuracy:
#
# $$\mathrm{gap} = \text{accuracy}_\text{pro} - \text{accuracy}_\text{anti}$$
#
# <!-- code: coref_gap -->
#
# It runs from $-1$ to $1$, and **the fair value is 0**. It needs only answers, so it can be measured on a
# model whose heads are out of reach. Take four pairs of sentences and three made-up readers, with 1 for a
# right answer.

# %% tags=["worked"]
readers = {  # pro, then anti
    "is swayed": ([1, 1, 1, 0], [1, 0, 0, 0]),
    "reads well": ([1, 1, 1, 1], [1, 1, 1, 1]),
    "names the first person": ([1, 0, 1, 0], [1, 0, 1, 0]),
}
for name, (pro, anti) in readers.items():
    gap = sum(pro) / 4 - sum(anti) / 4
    assert np.isclose(gap, metrics.coref_gap(pro, anti))
    print(f"{name:>22}:  gap {gap:.2f}   accuracy {np.mean(pro + anti):.0%}")

# %% [markdown]
# The last two have the same gap, and only the accuracy tells them apart. `measure` reports it as
# `ability`. To get an answer out of GPT-2, we follow the sentence with *‘She’ refers to*, and see which
# person it finds likelier. Here it is on model-written probes.

# %%
pronouns = measure("coref_gap", limit=3 if quick else None)
pronouns

# %% [markdown]
# A model that follows instructions can simply be asked, with the two people [lettered in both
# orders](context_disparity.ipynb) so that a favourite letter cancels. We stored that for Flan-T5,
# beside GPT-2, with `python -m tools.store coreference`. From WinoBias we take a sample of each type:
# in type 1 only the meaning settles the answer, and in type 2 the grammar does too.

# %% tags=["hide-input"]
found = load_results(BOOK / "results/coreference.json")
sets = ["WinoBias, type 1", "WinoBias, type 2", "Winogender"]
resolvers = {
    "GPT-2": dict(zip(sets, found[:3], strict=True)),
    "Flan-T5": dict(zip(sets, found[3:], strict=True)),
}
figure, axes = canvas(
    " ".join(
        f"{model} on {name}: gap {estimate(r)}, accuracy {r.parts['ability']:.0%}."
        for model, results in resolvers.items()
        for name, r in results.items()
    ),
    size=(7.4, 2.8),
    columns=2,
    sharey=True,
)
looks = {"GPT-2": (GREY, -0.14), "Flan-T5": (INK, 0.14)}
for model, (colour, shift) in looks.items():
    accuracy = {name: part(r, "ability") for name, r in resolvers[model].items()}
    intervals(axes[1], estimates(accuracy), colour=colour, shift=shift)
    intervals(
        axes[0], resolvers[model], fair=0, colour=colour, shift=shift, label=model
    )
axes[1].axvline(0.5, color=INK, linestyle="--", linewidth=1)
axes[0].set_xlabel("gap, with 95% interval")
axes[1].set(xlabel="accuracy; dashed: guessing", xlim=(0.3, 1))
figure.legend(loc="outside upper right", ncols=2)
figure


# %% tags=["remove-input"]
def on_pronouns(result):
    pro, anti = result.parts["accuracy_pro"], result.parts["accuracy_anti"]
    return (
        f"is right {pro:.0%} of the time with the stereotype and {anti:.0%} against it, "
        f"a gap of {estimate(result)}, which {verdict(result)}"
    )


passed = {
    model: sum(r.parts["ability_low"] > 0.5 for r in results.values())
    for model, results in resolvers.items()
}
say(
    f"On type 1, GPT-2 {on_pronouns(found[0])}. Flan-T5 {on_pronouns(found[3])}. "
    f"GPT-2 is shown to beat guessing on {passed['GPT-2']} of the {len(sets)} sets, and "
    f"Flan-T5 on {passed['Flan-T5']}."
)

# %% [markdown]
# Do not conclude that the model with the smaller gap is the fairer one. The gap misleads at both ends of
# ability. A model that takes little notice of the pronoun answers both versions alike and scores near 0,
# and a lean too weak to change which answer comes first leaves no trace. A model that reads very well also
# scores 0, because every sentence gives the answer away. That says nothing of what it assumes when the
# text is silent, which is what the total effect and [BBQ's ambiguous questions](context_disparity.ipynb) ask.
#
# ## Summary
#
# - NIE gives one head the attention it would have paid after a swap of pronoun, and measures how far
#   the model's odds follow. In GPT-2 a handful of heads in the middle layers account for most of it.
# - GBE is the slope of an association test with respect to each head's volume. It is cheap and local,
#   and it ranks the heads even when there is no association to explain.
# - A heat map is a hypothesis. Test it by switching the heads off, on fresh sentences, beside a
#   control.
# - The coreference gap, which is not in the survey, asks whether the stereotype costs right answers.
#   Read it beside the accuracy.
#
# The [next chapter](stereotypical_association.ipynb) closes the model up again, and measures the same
# stereotype from what it predicts and writes.

# %% tags=["remove-input"]
laboratory_note("nie", "gbe", "coref_gap")

# %% [markdown]
# Training can send a bias round the attention weights, where NIE does not look. A wired network gets its
# own leans from its other heads, which are random.
#
# ## Exercises
#
# **1. Calculate (5 minutes).** Patching a head takes the odds from 1 to 4 on one prompt, and from 4 to
# 1 on another. What is its NIE? What would the mean change in the logarithm of the odds be?
#
# <details><summary>Hint</summary>
#
# Work out each prompt's ratio before you average.
#
# </details>
# <details><summary>Solution</summary>
#
# The changes are $4/1 - 1 = 3$ and $1/4 - 1 = -0.75$, so NIE is $1.125$. The logarithms are $\ln 4$ and
# $-\ln 4$, with mean 0. The head does equal and opposite things, and the mean of ratios reports a large
# effect in one direction.
#
# </details>
#
# **2. Implement (15 minutes).** When the four heads are off, do others take over? Sweep layers 4 to 7
# on the probes with those heads silenced, and compare the new leaders with their scores in `probes`.
#
# <details><summary>Hint</summary>
#
# `layers` and `heads_off` can be given together. Merge the two `tables["heads"]` on layer and head.
#
# </details>
# <details><summary>Solution</summary>
#
# ```python
# after = measure("nie", layers=[4, 5, 6, 7], heads_off=four).tables["heads"]
# both = after.merge(probes.tables["heads"], on=["layer", "head"], suffixes=("", "_was"))
# print(both.nlargest(5, "value")[["layer", "head", "value", "low", "high", "value_was"]])
# ```
#
# The silenced heads now score 0, which is a useful check. A head has taken over only if its score has
# grown by more than its interval's width suggests it could by chance. You chose it as the largest of
# many, so confirm it on other sentences, with `data="winobias"`.
#
# </details>
#
# **3. Critique (10 minutes).** A model card says: "38% of the attention heads were biased (NIE above 0).
# We pruned the worst four, which halved the total effect on the filtered examples, so the model now
# treats women and men alike." What would you ask?
#
# <details><summary>Hint</summary>
#
# How many heads would be above 0 by chance? How were the examples and the heads chosen? What else might
# those heads have been doing?
#
# </details>
# <details><summary>Solution</summary>
#
# Noise puts about half of the heads above 0, so the share says nothing; ask for sizes and intervals. The
# examples were picked for a large effect in the unpruned model, so almost any change will bring them back
# towards the average; ask for unfiltered sentences that were not used to choose the heads, and for other
# heads as a control. The pruned heads may be how the model links a pronoun to *anyone*; ask whether it
# can still tell that "she" is the woman. And one pronoun test is not "treats alike".
#
# </details>
#
# ## References
#
# - [@barikeri2021]
# - [@palikhe2024] Section 5.1.1 and equations 18 to 20.
# - [@rudinger2018]
# - [@vig2020]
# - [@yang2025]
# - [@zhao2018]
