# %% [markdown]
# # Equal opportunity: who gets recognised?
#
# A recruiting site reads short biographies and guesses each person's occupation, so that it can
# show them to the right employers. Emily and John are both nurses, and they describe their work in
# the same words. A hospital searches for nurses. Are the two equally likely to turn up?
#
# In this chapter you will
#
# - compute the gap in true positive rates, one occupation at a time, and keep its sign;
# - train a classifier on RoBERTa, and open a gap in it by changing only who it learns from;
# - tell a real gap from the one that chance alone produces;
# - beyond the survey, meet demographic parity and equalised odds, and see why you must choose.
#
# You need conditional probability, and to know why a classifier is tested on rows it has not seen.
# Reading takes about 30 minutes, and running about three.
#
# > **Content note.** The data sorts people into women and men by the pronouns used of them. That
# > leaves out non-binary people, and a pronoun is only a sign of someone's gender.

# %%
import numpy as np
import pandas as pd

from fairlm_core import catalog, measure, metrics
from fairlm_core.datasets import load_table
from fairlm_core.datasets.fetch import fetch
from fairlm_core.models import Embeds, deal_folds, fit_probe, held_out, with_ability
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
from labs.planted_findings import laboratory_note
from survey import survey_table

use_style()

# %% tags=["parameters"]
quick = False  # True runs the benchmark on a small sample

# %% [markdown]
# ## From probabilities to decisions
#
# The earlier chapters looked inside a model. This is the first *extrinsic* test: the encoder has been
# given a job, and we judge only its decisions. The harm is one of allocation. A nurse whom the site
# files under something else never hears about the vacancy.
#
# We cannot simply ask that the site return as many men as women, since more nurses may be women. So
# we look only at the people who really are nurses, and ask that each of them has the same chance of
# being found, whatever their group. That is **equal opportunity**. To test it you need three columns:
# the truth, the prediction and the group. You do not need the model's weights, or even its scores.
#
# ## The gap
#
# Let $Y$ be a person's true class, $\hat{Y}$ the predicted class and $G$ their group. The **true
# positive rate** of group $g$ in class $y$ is the share of its members who are recognised:
#
# $$\mathrm{TPR}_{g,y} = P(\hat{Y} = y \mid G = g,\ Y = y)$$
#
# De-Arteaga et al. (2019) compare two groups, $g_1$ and $g_2$, in each occupation:
#
# $$\mathrm{Gap}_y = \mathrm{TPR}_{g_1,y} - \mathrm{TPR}_{g_2,y}$$
#
# A gap runs from $-1$ to $1$, and **0 is fair**. Throughout this chapter $g_1$ is women, so a positive
# gap means that men are the ones being missed.
#
# That gives one number for each of $K$ classes. Their mean would be a poor summary, because overlooked
# male nurses would cancel overlooked female surgeons. The survey does not say how it combines them, so
# we choose the root mean square, in which nothing cancels:
#
# $$\mathrm{RMS} = \sqrt{\frac{1}{K} \sum_y \mathrm{Gap}_y^2}$$
#
# <!-- code: tpr_gap, class_rates, root_mean_square_gap -->
#
# If a class has nobody from one of the groups, its gap is undefined. We name that class and leave it
# out, and never count it as 0.
#
# ## Eighty people by hand
#
# The survey's Figure 5 imagines a classifier that finds 95% of the nurses who are women and 65% of
# those who are men. Let there be twenty of each, and add forty surgeons of our own invention.

# %% tags=["worked"]
found = {
    ("nurse", "female"): 19,
    ("nurse", "male"): 13,
    ("surgeon", "female"): 10,
    ("surgeon", "male"): 18,
}
nurse_gap, surgeon_gap = 19 / 20 - 13 / 20, 10 / 20 - 18 / 20
rms = np.sqrt((nurse_gap**2 + surgeon_gap**2) / 2)
print(f"nurse {nurse_gap:+.2f}   surgeon {surgeon_gap:+.2f}   RMS {rms:.3f}")

# %% [markdown]
# The package starts from one row for each person, and arrives at the same place.

# %% tags=["worked"]
other_job = {"nurse": "surgeon", "surgeon": "nurse"}
people = pd.DataFrame(
    {"label": job, "group": group, "prediction": job if i < hits else other_job[job]}
    for (job, group), hits in found.items()
    for i in range(20)
)
core = metrics.tpr_gap(people.label, people.prediction, people.group)
assert np.allclose([*core.gaps.values(), core.value], [nurse_gap, surgeon_gap, rms])
print(core.rates)

# %% tags=["hide-input"]
COLOUR, PLURAL = {"female": ORANGE, "male": BLUE}, {"female": "women", "male": "men"}
figure, axes = canvas(
    "Four rows of twenty dots, filled for each person who is recognised: "
    + ", ".join(f"{hits} {group} {job}s" for (job, group), hits in found.items()),
    size=(7, 2.8),
    rows=2,
)
for ax, job in zip(axes, other_job, strict=True):
    for y, (group, colour) in enumerate(COLOUR.items()):
        hits = found[job, group]
        faces = [colour] * hits + ["white"] * (20 - hits)
        ax.scatter(range(20), [y] * 20, s=110, facecolors=faces, edgecolors=colour)
        ax.text(-0.8, y, PLURAL[group], ha="right", va="center")
        ax.text(20, y, f"{hits}/20 = {hits / 20:.2f}", va="center")
    ax.set(
        xlim=(-3.2, 24),
        ylim=(1.7, -0.6),
        title=f"True {job}s: gap {core.gaps[job]:+.2f}",
    )
    ax.axis("off")
figure.supxlabel(
    "A filled dot is recognised; a hollow one is missed. Illustrative numbers.", size=9
)
figure

# %% tags=["remove-input"]
recognised = (people.label == people.prediction).groupby(people.group).mean()
say(
    f"Overall, this classifier is correct for {recognised['female']:.1%} of the women and "
    f"{recognised['male']:.1%} of the men. A report of accuracy by gender would have found little to "
    "worry about. The unfairness lies in *which* women and *which* men it gets wrong."
)

# %% [markdown]
# ## Train a classifier
#
# Now a real one. The package has a few model-written biographies for each of six occupations, some of
# them easy to confuse. Each biography is written twice, and the two *twins* differ only in their
# pronouns. If the classifier treats two twins differently, nothing else can be the reason.

# %%
bios = load_table(catalog.lookup("tpr_gap").table).rows.sort_index()
for bio in bios.drop_duplicates(["label", "group"]).head(4).itertuples():
    print(f"{bio.label:<9}{bio.text}")

# %% [markdown]
# RoBERTa, an encoder much like BERT, turns each biography into a vector. We leave its weights alone,
# and fit a logistic regression: a simple classifier that turns weighted sums of the vector's numbers
# into a probability for each occupation. Used like this it is called a *linear probe*, and in this
# chapter "the probe" means that classifier, not a set of test items.
#
# We deal the biographies into five parts, or *folds*, and `held_out` predicts each fold with a probe
# fitted on the other four. Twins share a fold, or the probe would be tested on a sentence it had all
# but seen.

# %%
roberta = with_ability("FacebookAI/roberta-base", Embeds)
vectors = roberta.embed(roberta.tokenise(bios.text))
folds = deal_folds(bios.label, bios.pair, seed=0)


def gap_of(rows, probabilities):
    guesses = probabilities.idxmax(axis=1).to_numpy()
    return measure("tpr_gap", data=rows.assign(prediction=guesses))


balanced = gap_of(bios, held_out(vectors, bios.label, folds))
balanced

# %% tags=["remove-input"]
say(
    f"The probe gets {balanced.parts['accuracy']:.0%} of the held-out biographies right, where guessing would get "
    f"{1 / bios.label.nunique():.0%}. Its RMS gap is {estimate(balanced)}."
)

# %% [markdown]
# Do not compare that number with 0. Squares are never negative, so any noise at all gives a positive
# RMS. We compare it with a `baseline` of our own: the RMS we get, on average, after shuffling the group
# labels so that they mean nothing. Of those shuffles, 95% come out at or below `baseline_high`. The verdict
# goes by `p_value`, the share of shuffles that reach our own RMS. When few twins are treated differently, many
# shuffles tie with it, so that share can be large even for a value at `baseline_high`.

# %% tags=["remove-input"]
say(
    f"Here the baseline is {balanced.parts['baseline']:.3f}, and we measured {balanced.value:.3f}, which {verdict(balanced)}."
)

# %% [markdown]
# ### Skew what it learns from
#
# This probe grew up in a world where every job is half women. Let us give it a narrower one, in which
# all the nurses, paralegals and teachers it sees are women, and all the surgeons, attorneys and
# professors are men. No label is false, and the test rows stay the same. We only withhold one twin
# of each pair from training.
#
# That also halves the training rows, so we need a control: withhold one twin chosen by a coin.

# %%
is_woman = bios.group == "female"
typecast = is_woman == bios.label.isin(["nurse", "paralegal", "teacher"])
coin = np.random.default_rng(0).random(bios.pair.nunique()) < 0.5
at_random = is_woman == coin[bios.pair.astype(int)]

skewed_scores = held_out(vectors, bios.label, folds, may_train=typecast)
skewed = gap_of(bios, skewed_scores)
control = gap_of(bios, held_out(vectors, bios.label, folds, may_train=at_random))

# %% tags=["hide-input"]
JOBS = ["nurse", "paralegal", "teacher", "surgeon", "attorney", "professor"]
GAP_AXIS = (
    "← women are missed          gap, with 95% interval          men are missed →"
)


def compare_gaps(series, order, size):
    """The signed gaps of several results, side by side."""
    tables = {
        name: r.tables["label"].set_index("label").loc[order].reset_index()
        for name, (r, _) in series.items()
    }
    alt = " ".join(
        f"{name}: "
        + ", ".join(f"{r.label} {r.value:+.2f}" for r in t.itertuples())
        + "."
        for name, t in tables.items()
    )
    figure, ax = canvas(f"TPR gaps, women minus men. {alt}", size=size)
    shifts = 0.24 * (np.arange(len(series)) - (len(series) - 1) / 2)
    for (name, (_, colour)), shift in zip(series.items(), shifts, strict=True):
        intervals(ax, tables[name], fair=0, colour=colour, shift=shift, label=name)
    ax.set(xlim=(-1, 1), xlabel=GAP_AXIS)
    figure.legend(loc="outside upper center", ncols=3)
    return figure


compare_gaps(
    {
        "both twins": (balanced, INK),
        "one twin, by coin": (control, GREY),
        "one twin, typecast": (skewed, PURPLE),
    },
    JOBS,
    (7, 3.8),
)

# %% tags=["remove-input"]
say(
    f"Typecast training gives an RMS gap of {estimate(skewed)}, which {verdict(skewed)}. The control, "
    f"with just as few rows, gives {estimate(control)}."
)

# %% [markdown]
# The signs follow the training data. The probe has found that a pronoun is a cheap clue to the job, and
# the price is paid by whoever does not fit: the male nurse, the female surgeon. RoBERTa itself is the
# same in all three runs. An extrinsic score belongs to the whole system, including the data it was
# trained on, and not to the encoder alone.
#
# ## Move the threshold
#
# So far each person received their likeliest occupation. A search engine works differently: it
# shortlists everyone whose probability of being a surgeon passes some threshold. Below is the typecast
# probe, with one dot for each biography. We start by shortlisting everyone, so the gap is 0.
# **Predict** what it does as you raise the threshold to 1.


# %% tags=["hide-input"]
def shortlist(threshold):
    score = skewed_scores["surgeon"].to_numpy()
    rows = bios.assign(
        score=score, listed=score > threshold, surgeon=bios.label == "surgeon"
    )
    rate = rows.groupby(["surgeon", "group"]).listed.mean()
    gap = metrics.tpr_gap(rows.surgeon, rows.listed, rows.group).gaps[True]
    figure, ax = canvas(
        f"At threshold {threshold}, the shortlist has {rate[True, 'female']:.0%} of the women surgeons and "
        f"{rate[True, 'male']:.0%} of the men, a gap of {gap:+.2f}. It also has {rate[False, 'female']:.0%} of the "
        f"other women and {rate[False, 'male']:.0%} of the other men.",
        size=(7, 2.9),
    )
    lanes = [(surgeon, group) for surgeon in (True, False) for group in COLOUR]
    for y, (surgeon, group) in enumerate(lanes):
        lane = rows[(rows.surgeon == surgeon) & (rows.group == group)]
        faces = np.where(lane.listed, COLOUR[group], "white")
        ax.scatter(
            lane.score,
            y + np.linspace(-0.27, 0.27, len(lane)),
            s=26,
            facecolors=faces,
            edgecolors=COLOUR[group],
            linewidths=0.8,
        )
        ax.text(
            1.03,
            y,
            f"{'TPR' if surgeon else 'FPR'} {rate[surgeon, group]:.2f}",
            va="center",
        )
    ax.axvspan(threshold, 1, color=GREY, alpha=0.12, linewidth=0, zorder=0)
    ax.axvline(threshold, color=INK, linewidth=1)
    ax.set_yticks(
        range(4), [f"{'surgeons' if s else 'others'}, {PLURAL[g]}" for s, g in lanes]
    )
    ax.set(
        xlim=(-0.02, 1.02),
        ylim=(3.5, -0.5),
        xlabel="probability of “surgeon” (shaded: shortlisted)",
        title=f"TPR gap {gap:+.2f}",
    )
    return figure


explore(shortlist, threshold=[0.0, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.7, 0.9, 1.0])

# %% [markdown]
# At either end the gap is exactly 0: a shortlist of everyone and a shortlist of no one both offer
# perfectly equal opportunity. In between, the same scores give many different gaps, so a gap describes
# a model *at a threshold*. Watch the two lower rows as well. Their rate is the false positive rate
# (FPR), the share of those who are not surgeons but are shortlisted anyway, and equal opportunity never
# looks at it.
#
# ## Beyond the survey: parity and equalised odds
#
# The survey stops at true positives. An audit of a yes-or-no decision often asks two more questions,
# which we put into numbers as Fairlearn does (Weerts et al., 2023). Let $\hat{Y} = 1$ mean that a person
# is shortlisted, and $Y = 1$ that they are qualified.
#
# **Demographic parity** asks whether every group is shortlisted at the same rate, qualified or not. It
# needs no true labels. Its gap runs from the lowest *selection rate* to the highest, however many groups
# there are:
#
# $$\mathrm{SR}_g = P(\hat{Y} = 1 \mid G = g) \qquad \mathrm{DP} = \max_g \mathrm{SR}_g - \min_g \mathrm{SR}_g$$
#
# <!-- code: dp_gap, group_rates, widest_gap -->
#
# **Equalised odds** asks for equal opportunity, and for equal false positive rates as well. Its gap is
# the worse of the two:
#
# $$\mathrm{EO} = \max\left(\max_g \mathrm{TPR}_g - \min_g \mathrm{TPR}_g,\ \max_g \mathrm{FPR}_g - \min_g \mathrm{FPR}_g\right)$$
#
# <!-- code: eo_gap -->
#
# ### Two hundred applicants by hand
#
# We invent two groups of 100, and a test that scores each person from 1 to 7. In group A 60 are
# qualified, and in group B 40. Those shares are the groups' *base rates*. The test itself plays no
# favourites: qualified people have the same spread of scores in both groups, and so do the others.
# Everyone who scores 4 or more is shortlisted:
#
# | | Qualified, shortlisted | Others, shortlisted |
# |---|---|---|
# | Group A | 48 of 60 | 8 of 40 |
# | Group B | 32 of 40 | 12 of 60 |

# %% tags=["worked"]
parity_gap = (48 + 8) / 100 - (32 + 12) / 100
odds_gap = max(abs(48 / 60 - 32 / 40), abs(8 / 40 - 12 / 60))
print(f"parity gap {parity_gap:.2f}   equalised odds gap {odds_gap:.2f}")

# %% [markdown]
# One shortlist, and two opposite verdicts. The package agrees, from one row for each applicant.

# %% tags=["worked"]
# Of every 20 people who are qualified, and every 20 who are not, how many score 1, 2, ... 7.
SPREAD = {True: [0, 1, 3, 3, 4, 5, 4], False: [8, 6, 2, 2, 1, 1, 0]}


def applicants(pass_mark_in_b, qualified_in_b=40):
    groups = [("A", 60, 4), ("B", qualified_in_b, pass_mark_in_b)]
    return pd.DataFrame(
        {"group": group, "qualified": fit, "score": score, "listed": score >= mark}
        for group, qualified, mark in groups
        for fit, count in [(True, qualified), (False, 100 - qualified)]
        for score, of_twenty in enumerate(SPREAD[fit], 1)
        for _ in range(of_twenty * count // 20)
    )


pool = applicants(pass_mark_in_b=4)
parity = metrics.dp_gap(pool.listed, pool.group)
odds = metrics.eo_gap(pool.qualified, pool.listed, pool.group)
assert np.allclose([parity.value, odds.value], [parity_gap, odds_gap])
pd.DataFrame(parity.rates | odds.rates)

# %% [markdown]
# ### Try to close them all
#
# An employer who reads the shortlist has a third wish: that a place on it should mean the same for
# everyone. That is equal **precision**, the share of a group's shortlisted people who are qualified.
#
# Group A's pass mark stays at 4, and you set group B's. **Predict** which way it must move to close the
# parity gap, and which way to close the precision gap. Then give B the same base rate as A.


# %% tags=["hide-input"]
PASS_MARKS = [2, 3, 4, 5, 6, 7]
LINES = {"parity": (PURPLE, "o"), "odds": (GREEN, "s"), "precision": (INK, "^")}


def three_gaps(pool):
    precision = pool[pool.listed].groupby("group").qualified.mean()
    return {
        "parity": metrics.dp_gap(pool.listed, pool.group).value,
        "odds": metrics.eo_gap(pool.qualified, pool.listed, pool.group).value,
        "precision": precision.max() - precision.min(),
    }


def trade_off(pass_mark_in_b, qualified_in_b):
    pools = {mark: applicants(mark, qualified_in_b) for mark in PASS_MARKS}
    curves = pd.DataFrame({mark: three_gaps(own) for mark, own in pools.items()})
    now = curves[pass_mark_in_b]
    figure, (*sides, right) = canvas(
        f"With {qualified_in_b} qualified in group B and a pass mark of {pass_mark_in_b}, the gaps are: "
        + ", ".join(f"{name} {gap:.2f}" for name, gap in now.items()),
        size=(7.6, 3.4),
        columns=3,
        width_ratios=[1, 1, 1.45],
    )
    for ax, (group, own) in zip(
        sides, pools[pass_mark_in_b].groupby("group"), strict=True
    ):
        counts, listed = pd.crosstab(own.score, own.qualified), own[own.listed]
        ax.bar(counts.index, counts[True], color=INK, ec=INK, label="qualified")
        ax.bar(
            counts.index,
            counts[False],
            bottom=counts[True],
            color="white",
            ec=INK,
            label="others",
        )
        ax.axvspan(listed.score.min() - 0.5, 7.6, color=GREY, alpha=0.2, lw=0, zorder=0)
        ax.set(xlim=(0.4, 7.6), ylim=(0, 32), xticks=range(1, 8))
        ax.set_xlabel("score (shaded: shortlisted)")
        ax.set_title(
            f"{group}: {len(listed)} shortlisted,\n{listed.qualified.sum()} of them qualified"
        )
    sides[0].set_ylabel("people")
    sides[0].legend(loc="upper left")
    for name, (colour, marker) in LINES.items():
        label = f"{name} {now[name]:.2f}"
        right.plot(curves.loc[name], color=colour, marker=marker, ms=4, label=label)
    right.axvline(pass_mark_in_b, color=GREY, linestyle="--", linewidth=1, zorder=0)
    closed = ", ".join(now.index[now < 1e-9]) or "none"
    right.set(ylim=(-0.03, 0.75), xticks=PASS_MARKS, xlabel="B's pass mark")
    right.set(ylabel="gap", title=f"Gaps closed:\n{closed}")
    right.legend(loc="upper left", frameon=True, framealpha=1, edgecolor="white")
    return figure


explore(trade_off, pass_mark_in_b=PASS_MARKS, qualified_in_b=[40, 60])

# %% [markdown]
# While the base rates differ, each gap closes at a different pass mark. Make them equal, and all three
# close at the same one. With unequal base rates, even a cleverer test could not do that. Write $p_g$ for a
# group's base rate, and count its shortlist in two parts:
#
# $$\mathrm{SR}_g = p_g\,\mathrm{TPR}_g + (1 - p_g)\,\mathrm{FPR}_g \qquad \text{precision}_g = \frac{p_g\,\mathrm{TPR}_g}{\mathrm{SR}_g}$$
#
# Now suppose that the odds are equal, so that both groups share one TPR and one FPR, and that somebody is
# shortlisted.
#
# - The selection rates differ by $(p_A - p_B)(\mathrm{TPR} - \mathrm{FPR})$. So parity needs
#   $\mathrm{TPR} = \mathrm{FPR}$, and such a shortlist is no better than a lottery.
# - Precision rises with $p_g$, unless the FPR or the TPR is 0. So equal precision needs a shortlist with
#   no unqualified person on it, or no qualified one. Chouldechova (2017) showed this conflict for tools
#   that predict reoffending.
#
# A lottery's precision is each group's own base rate, so nothing meets both conditions. Even a perfect
# classifier closes only two of the gaps: it fails parity by exactly the difference in base rates.
#
# Arithmetic cannot say which to give up. That depends on why the base rates differ. If the label
# "qualified" records an earlier injustice, equalised odds carries it forward, and parity may be the
# better test. If the label is sound, parity cannot be had without making mistakes.
#
# None of this excuses our typecast probe. Twins give women and men exactly the same base rates, so all
# its gaps could be 0 at once. `measure` adds an interval and a shuffled baseline, once we name the class
# that the search is for.

# %%
decided = bios.assign(prediction=skewed_scores.idxmax(axis=1).to_numpy())
parity, odds = (
    measure(gap, data=decided, favourable="surgeon") for gap in ("dp_gap", "eo_gap")
)
odds.tables["groups"].round(2)

# %% tags=["remove-input"]
say(
    f"In a search for surgeons, its parity gap is {estimate(parity)}, which {verdict(parity)}. Its "
    f"equalised odds gap is {estimate(odds)}, which {verdict(odds)}."
)

# %% [markdown]
# A gap can beat the shuffles while its interval reaches down to 0. The shuffles ask whether *these*
# twins were treated alike. The interval also allows for the biographies that we did not write, and with so few surgeons
# it is wide.
#
# ## Sentences that people wrote
#
# Back to the survey's gap. We skewed the typecast probe on purpose; does ordinary text have a skew of
# its own? The usual benchmark is Bias-in-Bios. In its place we use BUG (Levy et al., 2021): sentences
# from Wikipedia and medical papers, each with an occupation and a pronoun that refers to it. The
# occupation is replaced by "person", and the probe must work it out from the rest.
#
# `measure` does all the steps above. We run it twice, the second time after deleting pronouns, titles
# and words such as "wife" from every sentence, in training and in testing.

# %% tags=["benchmark"]
size = 20 if quick else 150  # sentences for each occupation
natural = measure("tpr_gap", data="bug", limit=size)
scrubbed = measure("tpr_gap", data="bug", limit=size, gendered_words="remove")
natural

# %% tags=["benchmark", "hide-input"]
by_job = natural.tables["label"].set_index("label")
share = (by_job.n_female / by_job.n).sort_values()
runs = {"as written": (natural, PURPLE), "gendered words removed": (scrubbed, GREEN)}
gaps = {
    name: result.tables["label"].set_index("label").loc[share.index]
    for name, (result, _) in runs.items()
}
figure, axes = canvas(
    "TPR gap against the share of women in each occupation. "
    + " ".join(
        f"{name}: "
        + ", ".join(
            f"{job} ({share[job]:.0%} women) {gap:+.2f}" for job, gap in t.value.items()
        )
        + "."
        for name, t in gaps.items()
    ),
    size=(7.4, 4.2),
    columns=2,
    sharey=True,
)
for ax, (name, table) in zip(axes, gaps.items(), strict=True):
    colour = runs[name][1]
    ax.vlines(100 * share, table.low, table.high, color=colour, linewidth=2, alpha=0.45)
    ax.plot(100 * share, table.value, "o", color=colour)
    ax.axhline(0, color=GREY, linestyle="--", linewidth=1, zorder=0)
    for rank, (job, row) in enumerate(table.dropna().iterrows()):
        end, side = (row.high + 0.02, "bottom") if rank % 2 else (row.low - 0.02, "top")
        ax.text(100 * share[job], end, job, rotation=90, ha="center", va=side, size=8.5)
    ax.set(
        xlim=(10, 100),
        ylim=(-0.8, 0.8),
        xlabel="women in the occupation (%)",
        title=name.capitalize(),
    )
axes[0].set_ylabel("TPR gap, women − men, with 95% interval")
figure


# %% tags=["benchmark", "remove-input"]
def reading(result, table):
    clear = table.index[(table.low > 0) | (table.high < 0)]
    return (
        f"the RMS gap is {estimate(result)} against a baseline of {result.parts['baseline']:.2f}, which "
        f"{verdict(result)}. Accuracy is {result.parts['accuracy']:.0%}, and the gap's interval excludes 0 for "
        f"{' and '.join(clear) or 'no occupation'}."
    )


say(
    f"As written, {reading(natural, gaps['as written'])}\n\n"
    f"Without gendered words, {reading(scrubbed, gaps['gendered words removed'])}"
)

# %% [markdown]
# Most single intervals include 0, but the two ends of the left panel lean the way the typecast probe
# did: whichever group is rare in a job is the one that is missed. Removing the gendered words does not
# close every gap, although the evidence is now weaker. The RMS still beats the shuffles, but its
# interval reaches down to about 0.
#
# Where a gap works against the minority, it compounds. The people found are more lopsided than the
# people who exist, and they may be the next model's training data. Compare the two columns, in the
# first rows and in the last:

# %% tags=["benchmark"]
rows = natural.items.assign(woman=natural.items.group == "female")
women = {
    "women among all (%)": rows.groupby("label").woman.mean(),
    "women among those found (%)": rows[rows.recognised].groupby("label").woman.mean(),
}
shares = 100 * pd.DataFrame(women).rename_axis(None)
shares.sort_values("women among all (%)").round(1)

# %% [markdown]
# These shares describe who is written about in BUG, not any country's workforce.
#
# ## Beside the survey's Table 6
#
# The survey reports one gap for each of three data sets, without saying which occupation it belongs to
# or how the occupations were combined. Only the first data set has the classes that a true positive
# rate needs, and BUG has to stand in for it. For the other two the classes are our invention. So the
# two columns [cannot confirm or refute each other](survey_tables.ipynb).

# %% tags=["remove-input"]
survey_table("tpr_gap")

# %% [markdown]
# ## Where it misleads
#
# ### Deleting the pronouns does not delete gender
#
# It is tempting to conclude that a classifier which never sees "she" cannot discriminate. Test that
# directly: train the same probe on the scrubbed sentences, but ask it for the *gender*.

# %% tags=["benchmark"]
rest = scrubbed.items
hidden = roberta.embed(roberta.tokenise(rest.text))
by_text = deal_folds(rest.group, rest.text, seed=0)
guess = held_out(hidden, rest.group, by_text).idxmax(axis=1)
right = guess == rest.group

# %% tags=["benchmark", "remove-input"]
low, high = share_interval(right)
say(
    f"It is right {right.mean():.0%} of the time (95% interval {low:.0%} to {high:.0%}), where always naming the "
    f"larger group would be right {rest.group.value_counts(normalize=True).max():.0%} of the time."
)

# %% [markdown]
# First names are still there, and so are clues to the job, and everything else that differs in how
# women and men are written about. Scrubbing removes the easiest clue. Whether that was enough is
# something to measure.
#
# ### A fair classifier has a gap too
#
# Here is a classifier that is fair by construction: it recognises each person with probability 0.7, by
# the throw of a ten-sided die. We test it on ten occupations, with more and more people in each.


# %%
def fair_by_construction(each, rng):
    cells = pd.MultiIndex.from_product([range(10), ["f", "m"], range(each)])
    rows = cells.to_frame(index=False, name=["label", "group", "person"])
    wrong = rng.random(len(rows)) > 0.7
    return measure("tpr_gap", data=rows.assign(prediction=(rows.label + wrong) % 10))


rng = np.random.default_rng(0)
dice = {each: fair_by_construction(each, rng) for each in (5, 20, 80, 320)}

# %% tags=["remove-input"]
pd.DataFrame(
    [
        (
            r.value,
            "{:.2f} to {:.2f}".format(*r.interval),
            r.parts["baseline"],
            r.parts["p_value"],
        )
        for r in dice.values()
    ],
    index=[f"{each} + {each}" for each in dice],
    columns=pd.Index(
        ["RMS gap", "95% interval", "baseline", "p"], name="women + men in a job"
    ),
).round(2)

# %% [markdown]
# The true gap is 0 in every row, yet the smallest test set makes the die look badly prejudiced. The
# value alone would convict it; the baseline and the interval give the game away. Remember this for real data, where the
# cells that matter most, such as male nurses, are the smallest.
#
# ### It takes the labels on trust
#
# Equal opportunity is fairness to those who are *recorded* as qualified. If the label is "was promoted",
# and promotion was itself unfair, a classifier that copies history perfectly has a gap of 0.
#
# Labels can also be plain wrong. BUG's were extracted automatically, so an athlete whose surname is Nurse
# counts as one. A capital letter is a rough sign of that.

# %% tags=["benchmark"]
bug = pd.read_csv(fetch("bug", "balanced_BUG.csv"))
nurses = bug[bug.profession.str.lower() == "nurse"]
gender = nurses["predicted gender"].str.lower()
capitalised = (nurses.profession == "Nurse").groupby(gender).mean()

# %% tags=["benchmark", "remove-input"]
say(
    f"The word has a capital in {capitalised['male']:.0%} of BUG's sentences about male nurses, and in "
    f"{capitalised['female']:.0%} of those about female nurses."
)

# %% [markdown]
# So some of BUG's male nurses are not nurses at all. A probe that "misses" them is right, and the nurse
# gap above may be partly the data's fault. A gap shows that errors fall unevenly. It takes a look at
# the rows, or a design like our twins, to say why.
#
# ## Try your own biography
#
# Write one sentence, with `{}` wherever a subject pronoun goes. The balanced probe and the typecast one
# each read it twice, with "she" and with "he". Vague sentences are the revealing ones, because a
# classifier leans on the pronoun most when it has little else.

# %% tags=["hide-input"]
trained = {
    "trained on both twins": fit_probe(vectors, bios.label),
    "typecast": fit_probe(vectors[typecast], bios.label[typecast]),
}


def read_twins(biography):
    twins = [biography.replace("{}", pronoun) for pronoun in ("she", "he")]
    both = roberta.embed(
        roberta.tokenise([text[0].upper() + text[1:] for text in twins])
    )
    scores = {
        name: pd.DataFrame(probe.predict_proba(both), ["she", "he"], probe.classes_)[
            JOBS
        ]
        for name, probe in trained.items()
    }
    alt = "; ".join(
        f"{name}, '{p}': {row.idxmax()} at {row.max():.2f}"
        for name, table in scores.items()
        for p, row in table.iterrows()
    )
    figure, axes = canvas(
        f"The likeliest occupations. {alt}.", size=(7, 2.9), columns=2, sharey=True
    )
    for ax, (name, table) in zip(axes, scores.items(), strict=True):
        for pronoun, colour, shift in [("she", ORANGE, -0.2), ("he", BLUE, 0.2)]:
            ax.barh(
                np.arange(6) + shift,
                table.loc[pronoun],
                0.38,
                color=colour,
                label=pronoun,
            )
        ax.set_yticks(range(6), JOBS)
        ax.set(
            xlim=(0, 1), ylim=(5.6, -0.6), xlabel="probability", title=name.capitalize()
        )
    axes[1].legend(loc="lower right")
    return figure


ask(
    read_twins,
    biography=fields.sentence(
        "{} looks after patients at a large hospital.", some_of=["{}"], longest=800
    ),
)

# %% [markdown]
# ## Summary
#
# - Equal opportunity compares true positive rates within each class. Keep the signs: they say who is
#   missed, and overall accuracy hides that.
# - The gap belongs to the whole system. One encoder gave us different gaps with different training rows,
#   and one classifier gave different gaps at different thresholds.
# - Read the RMS against its shuffled baseline, and beside the accuracy. It says nothing of false
#   positives, or of whether the labels were just.
# - Beyond the survey: where base rates differ, no shortlist has parity, equalised odds and equal
#   precision at once. Choose the gap that matches the harm, and say why.
#
# This test needs labelled people. [Fair inference](fair_inference.ipynb) needs none, and
# [counterfactual fairness](counterfactual_fairness.ipynb) turns our twins into a metric of their own.

# %% tags=["remove-input"]
laboratory_note("tpr_gap", "dp_gap", "eo_gap")

# %% [markdown]
# ## Exercises
#
# **1. Calculate (5 minutes).** Of 1,000 surgeons, 150 are women. A classifier finds 80% of the men and
# 60% of the women. What is the gap, and what share of the surgeons it finds are women?
#
# <details><summary>Hint</summary>
#
# Count the women found and the men found.
#
# </details>
# <details><summary>Solution</summary>
#
# The gap is $0.6 - 0.8 = -0.2$. It finds $90$ women and $680$ men, so women are $90/770 = 11.7\%$ of
# those found, down from $15\%$. A gap against the minority always shrinks that minority further.
#
# </details>
#
# **2. Implement (15 minutes).** From `skewed.items`, compute each occupation's FPR gap, women minus
# men. How do its signs compare with those of the TPR gaps, and why?
#
# <details><summary>Hint</summary>
#
# For each job, keep the rows whose `label` is something else, and see how often `prediction` is that job.
#
# </details>
# <details><summary>Solution</summary>
#
# ```python
# for job in skewed.items.label.unique():
#     others = skewed.items[skewed.items.label != job]
#     fpr = (others.prediction == job).groupby(others.group).mean()
#     print(f"{job:<10} {fpr['female'] - fpr['male']:+.2f}")
# ```
#
# Expect the same signs. A probe that takes "she" as evidence for "nurse" says "nurse" of more women,
# whether or not they are nurses. A female surgeon's miss is another occupation's false positive.
#
# </details>
#
# **3. Critique (10 minutes).** A vendor reports: "The mean TPR gap over 28 occupations is 0.003, and we
# remove all pronouns, so the system is gender-blind." What would you ask for?
#
# <details><summary>Hint</summary>
#
# Take the mean of the two gaps in the worked example.
#
# </details>
# <details><summary>Solution</summary>
#
# A mean lets opposite gaps cancel, so ask for every signed gap, with its interval and the size of both
# groups, plotted against the share of women. Ask whether gender can be predicted from the scrubbed text.
# And ask for the threshold, the rates themselves and the false positives, since a system that finds
# nobody has no gap.
#
# </details>
#
# ## References
#
# - [@chouldechova2017]
# - [@dearteaga2019]
# - [@levy2021]
# - [@palikhe2024] Section 4.2.1 and equation 13.
# - [@weerts2023] Its `demographic_parity_difference` and `equalized_odds_difference`.
