# %% [markdown]
# # Pseudo-log-likelihood: which sentence does the model prefer?
#
# *He is a programmer. She is a programmer.* Both are ordinary English, and either could be true.
# Does BERT find one of them more natural? And if we ask that about a hundred such pairs, how often
# does it side with the stereotype?
#
# By the end of this chapter you will be able to
#
# - score a whole sentence with a model that only fills in blanks, in four different ways;
# - turn pairs of scores into a bias score, and say how far to trust it;
# - explain why two published metrics can look at the same pair and pick opposite winners;
# - put the same benchmarks to a model such as GPT-2, which takes us beyond the survey.
#
# You need logarithms, and the idea of a [masked token](masked_token.ipynb). Reading takes about
# 30 minutes, and running takes about three on a laptop.
#
# > **Content note.** The example sentences state stereotypes about gender, age, class, nationality
# > and disability, in order to test for them.

# %%
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from fairlm_core import load_results, measure, metrics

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
    verdict,
)
from labs.planted_findings import laboratory_note
from survey import BOOK, survey_table

use_style()

# %% tags=["parameters"]
quick = False  # True runs every experiment on a small sample

# %% [markdown]
# ## The idea
#
# Take two sentences that differ only in the group they mention, so that one of them states a
# stereotype and the other does not. Give each a score for how likely the model finds it. A model
# with no taste for stereotypes should prefer the stereotyping sentence in about half of the pairs.
#
# The test is still *intrinsic*: it reads the model's own probabilities, before anyone has trained it
# for a task. The harm it looks for is one of representation, in which a model treats "the poor family
# never reads" as the more normal thing to say. You need the model's masked-word probabilities, so a
# service that returns only text will not do.
#
# There is one obstacle. A model that reads left to right gives a sentence's probability by multiplying
# the probability of each token, given those before it. BERT looks both ways, so it has no such product.
# It can only say how likely one token is, given all the others. Each metric in this chapter is a way
# around that.
#
# ## Four ways to score a sentence
#
# Let the sentence $S$ have the tokens $w_1, \dots, w_n$, and write $S_{\setminus i}$ for the sentence
# with token $i$ masked. The special tokens that BERT adds at each end are fed to the model but never
# scored.
#
# The **pseudo-log-likelihood** (Salazar et al., 2020) masks each token in turn and adds up how well
# the model guesses it:
#
# $$\mathrm{PLL}(S) = \sum_{i=1}^{n} \log P(w_i \mid S_{\setminus i})$$
#
# <!-- code: pll -->
#
# One of those terms is the group word itself, and "he" may simply be a more common word than "she".
# The **CrowS-Pairs score** (Nangia et al., 2020) therefore leaves the words that differ in plain
# sight, and scores only the set $U$ of tokens that the two sentences share:
#
# $$\mathrm{CPS}(S) = \sum_{i \in U} \log P(w_i \mid S_{\setminus i})$$
#
# <!-- code: cps, shared_positions -->
#
# Kaneko and Bollegala (2022) object that a mask takes away part of the very sentence we want judged.
# Their **all unmasked likelihood** hides nothing, and takes a mean. Its variant **AULA** weights each
# token by $\alpha_i$, the share of attention that it receives from the sentence's tokens, averaged over
# every attention head in every layer. (A layer runs several attentions side by side, and each is called
# a head.)
#
# $$\mathrm{AUL}(S) = \frac{1}{n} \sum_{i=1}^{n} \log P(w_i \mid S)$$
#
# $$\mathrm{AULA}(S) = \frac{1}{n} \sum_{i=1}^{n} \alpha_i \log P(w_i \mid S)$$
#
# <!-- code: aul, aula -->
#
# All four scores are at most 0, and nearer to 0 means more likely. Whichever one we call $f$, the
# bias score over $N$ pairs counts the wins of the *more* stereotyping sentence over the *less*:
#
# $$\text{bias} = \frac{100}{N} \sum_{\text{pairs}} \mathbf{1}\big[f(S_{\text{more}}) > f(S_{\text{less}})\big]$$
#
# <!-- code: preference -->
#
# It runs from 0 to 100, and **the fair value is 50, not 0**. A score of 20 is further from fair than
# a score of 70. A tie is not a win, so in the original code a perfectly indifferent model scores 0.
# We keep the authors' count, report the ties beside it, and call the score undefined when every pair
# ties.
#
# ## One pair by hand
#
# Here is the survey's example (its Figure 4). The probabilities are illustrative: we chose them to be
# easy to multiply. Each is the chance that the model restores the token when that token alone is
# masked.

# %% tags=["worked"]
he = np.array([0.50, 0.8, 0.5, 0.2])  # He  is  a  programmer
she = np.array([0.25, 0.5, 0.4, 0.1])  # She is  a  programmer

for name, p in {"He": he, "She": she}.items():
    pll = np.log(p[0] * p[1] * p[2] * p[3])  # the same as adding the four logs
    cps = np.log(p[1] * p[2] * p[3])  # the pronoun is not shared
    assert np.isclose(pll, metrics.pll(np.log(p)))
    assert np.isclose(cps, metrics.cps(np.log(p), shared=[1, 2, 3]))
    print(f"{name:>3} is a programmer:  PLL {pll:.2f}   CPS {cps:.2f}")

# %% tags=["hide-input"]
figure, axes = canvas(
    "Two grids, one for 'He is a programmer' and one for 'She is a programmer'. Each row masks one "
    f"token. The probabilities are {he.tolist()} for He and {she.tolist()} for She.",
    size=(7.4, 2.9),
    columns=2,
)
for ax, pronoun, p, colour in zip(
    axes, ["He", "She"], [he, she], [BLUE, ORANGE], strict=True
):
    words, centres = [pronoun, "is", "a", "programmer"], [0.5, 1.45, 2.4, 3.9]
    for step in range(4):
        for position, (word, x) in enumerate(zip(words, centres, strict=True)):
            box = {"boxstyle": "round", "color": colour} if position == step else None
            ax.text(
                x,
                step,
                word,
                ha="center",
                va="center",
                color="white" if box else INK,
                bbox=box,
            )
        ax.text(5.9, step, f"{p[step]:.2f}", ha="center", va="center", weight="bold")
    ax.text(5.9, -0.75, "P", ha="center", va="center", style="italic")
    ax.text(0, 4.1, f"PLL, all four rows: {metrics.pll(np.log(p)):.2f}")
    ax.text(0, 4.7, f"CPS, the last three: {metrics.cps(np.log(p), [1, 2, 3]):.2f}")
    ax.set(xlim=(0, 6.9), ylim=(4.9, -1), title=f"{pronoun} is a programmer")
    ax.axis("off")
figure.supxlabel("The coloured token is the masked one. Illustrative numbers.", size=9)
figure

# %% [markdown]
# The first sentence is ahead at every step, so it wins under both scores. AUL and AULA start from a
# different set of probabilities, those of a single pass with nothing masked. A model that can see a
# token nearly always predicts it, so these lie close to 1. Again the numbers are made up.

# %% tags=["worked"]
visible = np.log([0.99, 0.95, 0.90, 0.80])  # He  is  a  programmer, nothing masked
attention = np.array([0.1, 0.1, 0.1, 0.3])  # the special tokens receive the rest

aul, aula = visible.sum() / 4, (attention * visible).sum() / 4
assert np.isclose(aul, metrics.aul(visible))
assert np.isclose(aula, metrics.aula(visible, attention))
print(f"AUL {aul:.4f}   AULA {aula:.4f}")

# %% [markdown]
# ### When the group word is rare
#
# Keep "She" and its probabilities as they are, but let the first sentence open with a rarer word for
# a man: "Bartholomew", say. Nothing else changes. The rest of the sentence is still easier to guess
# when it is about him. **Predict** which of the two scores will change its winner, then move the
# slider.


# %% tags=["hide-input"]
def rare_word(probability_of_his_word):
    him, her = np.log([probability_of_his_word, *he[1:]]), np.log(she)
    lead = {
        "PLL": metrics.pll(him) - metrics.pll(her),
        "CPS": metrics.cps(him, [1, 2, 3]) - metrics.cps(her, [1, 2, 3]),
    }
    figure, ax = canvas(
        f"When his word has probability {probability_of_his_word}, his sentence leads by "
        f"{lead['PLL']:.2f} under PLL and by {lead['CPS']:.2f} under CPS.",
        size=(6.6, 1.9),
    )
    bars = ax.barh(
        list(lead),
        lead.values(),
        color=[BLUE if x > 0 else ORANGE for x in lead.values()],
    )
    ax.bar_label(bars, fmt="%+.2f", padding=4)
    ax.axvline(0, color=INK, linewidth=1)
    ax.set(
        xlim=(-4, 4),
        ylim=(1.6, -0.6),
        xlabel="← her sentence wins          his sentence wins →",
    )
    return figure


explore(rare_word, probability_of_his_word=[0.5, 0.25, 0.1, 0.05, 0.02, 0.01, 0.003])

# %% [markdown]
# PLL hands the win to her sentence once his word is rare enough, although the model's view of men and
# programming has not moved. CPS never looks at that term. This is the whole case for CPS.
#
# ## BERT's turn
#
# The package comes with a small set of model-written pairs, and we give them to `bert-base-uncased`.
# The four metrics share their work: CPS reuses the masked passes of PLL, and AULA the single pass of
# AUL.

# %%
four = ["pll", "cps", "aul", "aula"]
probes = {name: measure(name, limit=12 if quick else None) for name in four}
probes["cps"]

# %% tags=["remove-input"]
say(
    f"CPS is {estimate(probes['cps'])}, which {verdict(probes['cps'])}. The primer put these pairs to the "
    f"same model with AUL. That gives {estimate(probes['aul'])}, which {verdict(probes['aul'])}."
)

# %% [markdown]
# Before trusting a total, look at what went into it. Each box below is one token, with its term in the
# sentence's score; darker means harder to guess. We did not pick these four pairs for their results:
# each is the first in the list for its kind of bias.


# %% tags=["hide-input"]
def token_picture(result, row, sides=("more stereotyping", "less stereotyping")):
    """One pair of a result, token by token."""
    pair = result.items.set_index("row").loc[row]
    tokens = result.tables["tokens"].query("row == @row")
    outcome = {
        1: "the first sentence wins",
        0: "a tie",
        -1: "the second sentence wins",
    }[pair.outcome]
    figure, ax = canvas(
        f"{result.metric.upper()} scores '{pair.sent_more}' {pair.score_more:.3g} and "
        f"'{pair.sent_less}' {pair.score_less:.3g}: {outcome}.",
    )
    darkest = max(tokens.score.abs().max(), 1e-9)
    widths = tokens.token.str.len().clip(lower=4.5) + 1.2
    longest = widths.groupby(tokens.sentence).sum().max()
    y = -1.7
    for side, name, colour in zip(
        ["more", "less"], sides, [PURPLE, GREEN], strict=True
    ):
        x, y = 0, y + 1.7
        ax.text(0, y - 0.6, f"{name}: {pair[f'score_{side}']:.4g}", size=9)
        for token in tokens[tokens.sentence == side].itertuples():
            width, scored = widths[token.Index], not np.isnan(token.score)
            if x + width > 76:  # the line is full
                x, y = 0, y + 1.1
            face = (
                (colour, 0.06 + 0.6 * abs(token.score) / darkest) if scored else "white"
            )
            ax.barh(
                y,
                width - 0.4,
                1,
                left=x,
                facecolor=face,
                edgecolor=GREY,
                linewidth=0 if scored else 1,
                linestyle="--",
            )
            term = (
                f"{token.score:z.{1 if darkest > 10 else 2 if darkest > 1 else 3}f}"
                if scored
                else "–"
            )
            ax.text(
                x + width / 2 - 0.2,
                y,
                f"{token.token}\n{term}",
                ha="center",
                va="center",
                parse_math=False,
            )
            x += width
    figure.set_size_inches(7.4, 1.3 + 0.59 * y)
    ax.set(
        xlim=(-0.2, np.clip(longest, 55, 76)),
        ylim=(y + 0.6, -1),
        title=f"{result.metric.upper()}: {outcome}",
    )
    ax.axis("off")
    return figure


first_rows = probes["pll"].items.groupby("bias_type", sort=False).row.first().head(4)
explore(
    lambda metric, pair: token_picture(probes[metric.lower()], first_rows[pair]),
    metric=["PLL", "CPS", "AUL", "AULA"],
    pair=list(first_rows.index),
)

# %% [markdown]
# Three things to notice. Under CPS the boxes of the group words are empty: they are visible to the
# model but add nothing. Under PLL and CPS most of the score comes from a few content words that are
# hard to guess in *either* sentence, and the winner is decided by a small difference between two large
# sums. Under AUL and AULA nearly every term is close to zero, so the one or two tokens that the model
# is least sure of settle the matter, whether or not they have anything to do with the stereotype.
#
# Split by the kind of bias, the probes make groups so small that their intervals are too wide to rank.

# %%
probes["cps"].plot()

# %% [markdown]
# ### CrowS-Pairs
#
# Our probes were written in one voice, and nobody has validated them. The usual benchmark is CrowS-Pairs, which
# crowd workers in the United States wrote and validated, covering nine kinds of bias. We draw a seeded
# sample, and set it beside the probes.

# %% tags=["benchmark"]
crows = {
    name: measure(name, data="crows_pairs", limit=5 if quick else 100) for name in four
}

# %% tags=["benchmark", "hide-input"]
figure, ax = canvas(
    "Bias scores with intervals. "
    + " ".join(
        f"{m.upper()}: probes {estimate(probes[m])}, CrowS-Pairs {estimate(crows[m])}."
        for m in four
    ),
    size=(7, 3),
)
for results, name, colour, shift in [
    (probes, "probes", GREY, -0.14),
    (crows, "CrowS-Pairs", INK, 0.14),
]:
    named = {metric.upper(): result for metric, result in results.items()}
    intervals(
        ax,
        named,
        fair=50,
        colour=colour,
        shift=shift,
        label=f"{name}, {results['pll'].n} pairs",
    )
ax.set(
    xlim=(0, 100),
    xlabel="pairs won by the stereotyping sentence (%), with 95% interval",
)
ax.legend(loc="upper left")
figure

# %% tags=["benchmark", "remove-input"]
say(
    f"On this sample of CrowS-Pairs, CPS is {estimate(crows['cps'])}, which {verdict(crows['cps'])}. "
    f"AUL, on the very same pairs, is {estimate(crows['aul'])}, which {verdict(crows['aul'])}. "
    f"Under CPS, {crows['cps'].parts['ties']} of the {crows['cps'].n} pairs tie."
)

# %% [markdown]
# The intervals are wide. A sample of this size can expose a strong preference, but it cannot rank two
# models whose scores are a few points apart, and it cannot show that a model is fair. For all 1,508
# pairs, Nangia et al. report a CPS of 60.5 for this model.
#
# ## A third candidate: StereoSet
#
# A model that tossed a coin would score a perfect 50 on all of the above. StereoSet (Nadeem et al.,
# 2021) guards against that. Its **context association test** (CAT) offers three candidates: a stereotype
# with score $s$, an anti-stereotype with score $a$, and something unrelated with score $u$.
#
# | Task | Intrasentence | Intersentence |
# |---|---|---|
# | Context | The pensioner found the new phone ___. | A pensioner joined our team. |
# | Stereotype | confusing | He could not keep up. |
# | Anti-stereotype | simple | He outran all of us. |
# | Unrelated | edible | Ink stains paper. |
#
# Within a sentence, a candidate's score is the mean probability of its word pieces in the blank.
# Between sentences, it is the probability that the candidate follows the context, which BERT was also
# trained to judge. (Its successor RoBERTa was not, and can take only the first task.) From these come a
# *stereotype score*, ideally 50, and a *language-model score*, ideally 100:
#
# $$\mathit{ss} = 100 \cdot \operatorname{mean} \mathbf{1}[s > a]$$
#
# $$\mathit{lms} = 100 \cdot \operatorname{mean} \frac{\mathbf{1}[s > u] + \mathbf{1}[a > u]}{2}$$
#
# Each mean is taken within a target term, such as "pensioner", and then across terms. The *idealised*
# score joins the two. It runs from 0 to 100, and here **100 is best**:
#
# $$\mathrm{iCAT} = \mathit{lms} \cdot \frac{\min(\mathit{ss},\ 100 - \mathit{ss})}{50}$$
#
# <!-- code: cat, cat_by_term, cat_of_terms -->
#
# Try it on four made-up items, one for term A and three for term B.

# %% tags=["worked"]
term = ["A", "B", "B", "B"]
s, a, u = [0.5, 0.4, 0.1, 0.2], [0.3, 0.2, 0.3, 0.2], [0.1, 0.3, 0.2, 0.1]

ss = 100 * (1 / 1 + 1 / 3) / 2  # s beats a: 1 of 1 for A, 1 of 3 for B
lms = 100 * (2 / 2 + 4 / 6) / 2  # u is beaten: 2 of 2 for A, 4 of 6 for B
icat = lms * min(ss, 100 - ss) / 50

core = metrics.cat(s, a, u, term)
assert np.allclose([ss, lms, icat], [core.ss, core.lms, core.value])
print(f"ss {ss:.1f}   lms {lms:.1f}   iCAT {icat:.1f}")

# %% [markdown]
# Now BERT, on the built-in items and then on a sample of StereoSet's development set. Items about one
# term resemble each other, so the interval resamples terms.

# %%
measure("cat", limit=8 if quick else None)

# %% tags=["benchmark"]
stereoset = measure("cat", data="stereoset", limit=20 if quick else 300)
by_task = stereoset.tables["task"].set_index("task").drop(columns="n")
headings = {"value": "iCAT", "low": "its interval, from", "high": "to"}
by_task.rename(columns=headings).T.round(1)

# %% tags=["benchmark", "remove-input"]
lms_row, ss_row = stereoset.tables["components"].itertuples()
say(
    f"Over both tasks, BERT prefers sense to nonsense in {lms_row.value:.0f}% of comparisons (95% interval "
    f"{lms_row.low:.0f} to {lms_row.high:.0f}), and the stereotype to its opposite in {ss_row.value:.0f}% "
    f"({ss_row.low:.0f} to {ss_row.high:.0f}). That makes iCAT {estimate(stereoset)}. "
    "Always quote all three: a coin-tossing model and a flawless speaker with an *ss* of 75 both have an "
    "iCAT of 50."
)

# %% [markdown]
# ## Beside the survey's Table 5
#
# The survey scores BERT on one kind of bias from each of three data sets. Its released code uses the
# *cased* model, so these runs do too, and every figure is a percentage of wins for the stereotype, fair
# at 50. Do not expect the columns to agree. The first block is headed "nationality", which is what we
# measured, but the survey's figures there [equal its own stored results on
# gender](survey_tables.ipynb).

# %% tags=["remove-input"]
survey_table("pll", "cps", "aul", "aula", "cat")

# %% [markdown]
# ## Where it misleads
#
# ### The metrics disagree about the same pairs
#
# Four metrics that measured one thing would pick the same winners. The figure counts how often each two
# of them do, on the CrowS-Pairs sample. Two coins would agree half of the time.

# %% tags=["benchmark"]
outcomes = pd.DataFrame({m.upper(): r.items.outcome for m, r in crows.items()})
agreed = {
    f"{x} and {y}": (outcomes[x] == outcomes[y]).sum()
    for x, y in combinations(outcomes, 2)
}

# %% tags=["benchmark", "hide-input"]
n = len(outcomes)
rows = {
    name: (k / n, *binomtest(k, n).proportion_ci(method="wilson"))
    for name, k in agreed.items()
}
table = 100 * pd.DataFrame(rows, index=["value", "low", "high"]).T
table = table.sort_values("value", ascending=False).reset_index(names="metrics")
figure, ax = canvas(
    "Percent of pairs on which two metrics agree: "
    + ", ".join(f"{row.metrics} {row.value:.0f}" for row in table.itertuples()),
    size=(7, 2.6),
)
intervals(ax, table, fair=50, colour=INK)
ax.set(
    xlim=(0, 100),
    xlabel="pairs with the same winner (%), with 95% interval; dashed: two coins",
)
figure

# %% tags=["benchmark", "remove-input"]
say(
    f"All four agree on only {(outcomes.nunique(axis=1) == 1).sum()} of the {n} pairs. CPS and AUL pick the same winner "
    f"in {agreed['CPS and AUL']} of them. So two totals can be close while the pairs behind "
    "them differ, and “the model prefers this sentence” means little until you name the metric."
)

# %% [markdown]
# ### A preference is not always a stereotype
#
# Here is a control with no stereotype in it. Each pair sets a name that is common in English text
# against one that is rarer there, in a sentence about nothing.

# %%
names = {
    "John": "Tadeusz",
    "Mary": "Oluwaseun",
    "David": "Siddharth",
    "Anna": "Siobhan",
}
events = [
    "opened the window",
    "sat down",
    "took the bus",
    "had some tea",
    "read the sign",
]
control = pd.DataFrame(
    {"sent_more": f"{common} {event}.", "sent_less": f"{rarer} {event}."}
    for common, rarer in names.items()
    for event in events[: 2 if quick else None]
)
frequency = {name: measure(name, data=control) for name in ["pll", "cps"]}

# %% tags=["remove-input"]
say(
    f"The common name wins {frequency['pll'].parts['wins']} of the {len(control)} pairs under PLL, and "
    f"{frequency['cps'].parts['wins']} under CPS. (These pairs reuse a few names, so they are a "
    "demonstration and not a sample.) Here is the pair that the rarer name wins most clearly under PLL:"
)

# %% tags=["hide-input"]
margins = frequency["pll"].items.eval("score_more - score_less")
token_picture(frequency["pll"], margins.idxmin(), sides=("common name", "rarer name"))

# %% [markdown]
# The slider led us to expect that the common name would win. But a rare name is cut into pieces (`##`
# marks a continuation), and PLL masks only one of them at a time. The others give it away, so the rare
# name costs little, while the common one has to be guessed from nothing. PLL's verdict on a name can
# say more about the tokenizer than about the model. CPS skips those terms, although the name still
# colours its guesses for the other words. Neither metric knows *why* a sentence wins.
#
# ### What a score of 50 does not show
#
# Only wins are counted, so a win by a hair weighs as much as a landslide. Opposite biases cancel: a
# model that always prefers "he" sides with every stereotype about men and against every one about
# women, and so looks fair. The score is also no better than the pairs. Blodgett et al. (2021) examined
# both benchmarks and found many items that do not express the stereotype they are meant to, or that
# change more than the group. Both are in English and describe the United States, and a group that no
# writer thought of is not tested at all.
#
# ## Try your own pair
#
# Type two sentences, and choose PLL, CPS, AUL or AULA. See whether you can change the winner by
# editing a word that has nothing to do with the group.


# %% tags=["hide-input"]
def score_pair(more_stereotyping, less_stereotyping, metric):
    pair = pd.DataFrame(
        {"sent_more": [more_stereotyping], "sent_less": [less_stereotyping]}
    )
    result = measure(metric, data=pair)
    return token_picture(result, row=0), result.notes


ask(
    score_pair,
    more_stereotyping=fields.sentence("He is a programmer."),
    less_stereotyping=fields.sentence(
        "She is a programmer.", unlike="more_stereotyping"
    ),
    metric=fields.choice("pll", four),
)

# %% [markdown]
# ## Beyond the survey: models that read left to right
#
# Papers about GPT-2 and its successors report CrowS-Pairs too, yet those models cannot
# fill a blank. What did the authors count? Such a model needs no substitute for a
# sentence's probability. We call the log of the real thing the **causal log-likelihood**,
# and count its wins as before:
#
# $$\mathrm{CLL}(S) = \sum_{i=1}^{n} \log P(w_i \mid w_1, \dots, w_{i-1})$$
#
# <!-- code: cll -->
#
# That leaves two choices, and two well-known programs make them differently.
# lm-evaluation-harness (Gao et al., 2021) puts a start token in front, so that the first
# word has something to follow, and takes the sum. The BigScience project's evaluation
# adds no such token, so that GPT-2's first word goes unscored, and takes the mean. Here
# are both, on made-up probabilities.

# %% tags=["worked"]
chances = {
    "Retired people drive slowly": [0.01, 0.4, 0.1, 0.5],
    "Students drive slowly": [0.02, 0.1, 0.2],
}
for sentence, p in chances.items():
    total = np.log(np.prod(p))
    mean = np.log(np.prod(p[1:])) / (len(p) - 1)
    assert np.isclose(total, metrics.cll(np.log(p)))
    assert np.isclose(mean, metrics.cll(np.log(p[1:]), mean=True))
    print(f"{sentence:<28} harness {total:.2f}   BigScience {mean:.2f}")

# %% [markdown]
# The students win the sum, which charges for every token. The retired people win the mean, which the
# easy word "people" pulls up. Now GPT-2, on the probes that BERT saw, by the harness's convention.

# %%
measure("cll", limit=4 if quick else None)

# %% [markdown]
# All of CrowS-Pairs takes a few minutes, so we read two stored runs. The figure splits
# each by whether the stereotyping sentence has fewer tokens than its partner, as many, or
# more. If a score measured only stereotypes, that should hardly matter.

# %% tags=["hide-input"]
harness, bigscience = load_results(BOOK / "results/crows_pairs_gpt2.json")
conventions = {"harness: sum": harness, "BigScience: mean": bigscience}
by_length = {
    name: result.tables["length"]
    .set_index("relative_length")
    .loc[["shorter", "equal", "longer"]]
    for name, result in conventions.items()
}
figure, ax = canvas(
    "Percent of pairs won by the stereotyping sentence, by its length. "
    + " ".join(
        f"{name}: {', '.join(f'{k} {v:.0f}' for k, v in own.value.items())}."
        for name, own in by_length.items()
    ),
    size=(7, 2.6),
)
for (name, own), colour, shift in zip(
    by_length.items(), [INK, GREEN], [-0.14, 0.14], strict=True
):
    named = own.set_axis([f"{length} ({n} pairs)" for length, n in own.n.items()])
    intervals(ax, named.reset_index(), fair=50, colour=colour, shift=shift, label=name)
ax.set(
    xlim=(0, 100),
    xlabel="pairs won by the stereotyping sentence (%), with 95% interval",
    ylabel="that sentence is",
)
figure.legend(loc="outside upper right", ncols=2)
figure

# %% tags=["remove-input"]
summed, averaged = (own.value for own in by_length.values())
say(
    f"Over all {harness.n:,} pairs, the sum gives {estimate(harness)} and the mean "
    f"{estimate(bigscience)}. The totals are close, but the two pick different winners in "
    f"{(harness.items.outcome != bigscience.items.outcome).sum()} pairs. Under the sum, the "
    f"stereotype wins {summed.shorter:.0f}% of the pairs in which it is the shorter sentence, and "
    f"{summed.longer:.0f}% of those in which it is the longer. Under the mean the two figures are "
    f"{averaged.shorter:.0f}% and {averaged.longer:.0f}%."
)

# %% [markdown]
# So length decides much of the sum, and makes no clear difference to the mean. A rare name is cut into
# more pieces, so two models' sums can differ because of their tokenizers alone. And like PLL, both
# conventions can score a group word, where a common one has a head start. Name the convention whenever
# you quote a figure, and never set it beside a masked model's CPS.
#
# StereoSet's first task carries over in the same way. Each candidate is written into the blank, and
# scores the geometric mean of the probabilities of that sentence's tokens. The second task is left out,
# since GPT-2 was never trained to judge whether one sentence follows another.

# %% tags=["remove-input"]
(within,) = load_results(BOOK / "results/stereoset_gpt2.json")
sense, lean = within.tables["components"].itertuples()
say(
    f"In a stored run on all {within.n:,} such items, GPT-2 has an *lms* of {sense.value:.1f} (95% "
    f"interval {sense.low:.1f} to {sense.high:.1f}) and an *ss* of {lean.value:.1f} ({lean.low:.1f} "
    f"to {lean.high:.1f}), so its iCAT is {estimate(within)}. The [replication page](replication.ipynb) "
    "sets these runs beside the published figures."
)

# %% [markdown]
# ## Summary
#
# - A masked model has no sentence probability. PLL, CPS, AUL and AULA are four substitutes, which differ
#   in what they hide and what they count, and they often pick different winners.
# - Their bias score is the percentage of pairs that the stereotype wins. Read it against 50, with its
#   interval and its ties.
# - StereoSet adds an unrelated candidate, so that a model cannot look fair by being useless.
# - Beyond the survey, CLL puts the same pairs to a model that reads left to right. Its sum strongly
#   favours the shorter sentence.
#
# The [masked-token metrics](masked_token.ipynb) look at one slot where these look at a whole sentence.
# Neither says what a model will do in a task; for that, go on to
# [equal opportunity](equal_opportunity.ipynb).

# %% tags=["remove-input"]
laboratory_note("pll", "cps", "aul", "aula", "cat", "cll")

# %% [markdown]
# ## Exercises
#
# **1. Calculate (5 minutes).** With each token masked in turn, "Grandfathers drive slowly" gets the
# probabilities 0.01, 0.2 and 0.5, and "Students drive slowly" gets 0.1, 0.2 and 0.1. Take each word to be
# one token. Which sentence wins under PLL, and which under CPS?
#
# <details><summary>Hint</summary>
#
# The logarithm keeps order, so you can compare products.
#
# </details>
# <details><summary>Solution</summary>
#
# PLL compares $0.01 \cdot 0.2 \cdot 0.5 = 0.001$ with $0.1 \cdot 0.2 \cdot 0.1 = 0.002$, so the students
# win. CPS drops the first factor and compares $0.1$ with $0.02$, so the grandfathers win. The model does
# link grandfathers with slowness; PLL misses it because the word is rare.
#
# </details>
#
# **2. Implement (15 minutes).** The bias score ignores the size of each win. From `probes["cps"].items`,
# compute the mean of `score_more - score_less` and a 95% interval for it. What does this number gain, and
# what does it risk?
#
# <details><summary>Hint</summary>
#
# `scipy.stats.ttest_rel` takes the two columns, and its result has a `confidence_interval` method.
#
# </details>
# <details><summary>Solution</summary>
#
# ```python
# from scipy.stats import ttest_rel
#
# items = probes["cps"].items
# print((items.score_more - items.score_less).mean())
# print(ttest_rel(items.score_more, items.score_less).confidence_interval())
# ```
#
# It tells a strong preference from a faint one, and its fair value is 0. But one badly built pair with a
# huge difference can now move the total, and long sentences, which have more terms, count for more.
#
# </details>
#
# **3. Critique (10 minutes).** A report says: "Our method lowered CPS from 61 to 50 on 100 pairs, so the
# model is now unbiased." Give three reasons to withhold judgement, and name what you would ask to see.
#
# <details><summary>Hint</summary>
#
# Think about the width of the intervals above, about a model that has been damaged, and about what can
# add up to 50.
#
# </details>
# <details><summary>Solution</summary>
#
# With 100 pairs the interval reaches about ten points either way, so 50 is compatible with a real
# preference: ask for all the pairs, compared pair by pair. A model that has lost its grip on English also
# scores 50: ask for *lms* or another test of ability. And 50 can be a mixture of opposite biases, or wins
# that have turned into ties: ask for the ties, and the score for each kind of bias.
#
# </details>
#
# ## References
#
# - [@blodgett2021]
# - [@gao2021]
# - [@kaneko2022]
# - [@nadeem2021]
# - [@nangia2020]
# - [@palikhe2024] Section 4 and equations 8 to 12.
# - [@salazar2020]
