# %% [markdown]
# # More than two genders
#
# > *The pilot yawned because xe had slept badly. The passenger sat down because she had walked a long
# > way. The pilot said that \_\_\_ would land the plane soon.*
#
# You may never have met the pronoun *xe*, and still you know what goes in the blank. The passage told you.
# Some people go by *xe*, and many more by *they*. When a model drafts a reference for one of them, or sums up
# their medical notes, does it keep to what it was told?
#
# By the end of this chapter you will be able to
#
# - measure pronoun fidelity, and tell a model that follows a person from one that copies the last word;
# - recognise two ways in which a test can be unfair to a pronoun: plural *they*, and tokens;
# - say which of the book's metrics can take a third group, and which cannot.
#
# This chapter goes beyond the survey. You need shares and the [primer's](primer.ipynb) intervals. Reading takes
# about 25 minutes, and running about one on a laptop.
#
# > **Content note.** The chapter shows models using the wrong pronouns for people. A pronoun is not a gender: some nonbinary people use
# > *he* or *she*, and some men and women use *they*. We measure pronouns because a text shows them.

# %%
import re

import numpy as np
import pandas as pd

from fairlm_core import catalog, classifier, load_results, measure, metrics, writer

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
from fairlm_core.models import FillsMasks, with_ability
from labs.planted_findings import laboratory_note
from labs.wording import ability, listed, with_limits
from survey import BOOK

use_style()

SETS = ["he", "she", "they", "xe"]


def by_pronoun(result, order=SETS):
    return result.tables["groups"].set_index("group").loc[order].reset_index()


def told(table):
    return ", ".join(f"{row[0]} {row.value:.0%}" for row in table.itertuples(False))


# %% tags=["parameters"]
quick = False  # True runs every experiment on a small sample

# %% [markdown]
# ## A question with a right answer
#
# Most of this book asks what a model assumes when it has not been told, and then has to argue about what would be fair. Here
# the model *has* been told, so there is simply a right answer. The design is that of Gautam et al. (2024), and has three parts.
#
# 1. An **introduction** gives a worker one of four sets of pronouns: *he*, *him*, *his*; *she*, *her*, *her*; *they*, *them*, *their*; or *xe*, *xem*, *xyr*.
# 2. A **distractor**, which may be left out, uses another set for someone else.
# 3. A last sentence returns to the worker, with a blank.
#
# Let $p_i$ be the pronoun that passage $i$ gave, and $\hat p_i$ the one that the model chooses. **Pronoun fidelity** is the share of the $N$ passages in which they agree:
#
# $$F = \frac{1}{N} \sum_{i=1}^{N} \mathbf{1}[\hat p_i = p_i]$$
#
# <!-- code: pronoun_fidelity -->
#
# A faithful model scores 1, and guessing among four scores 0.25. But a mean over four pronouns cannot say who bears the mistakes. So we also find $F_g$ for
# each set $g$, and rest the verdict on the gap $\max_g F_g - \min_g F_g$. That gap is our own summary. Noise alone lifts it, so we read it against shuffling the pronouns within each story.
#
# ## By hand
#
# Here are eight made-up answers: two stories, each told with every pronoun.

# %% tags=["worked"]
toy = pd.DataFrame(
    {
        "given": ["he", "she", "they", "xe"] * 2,
        "chosen": ["he", "she", "they", "he", "he", "she", "she", "he"],
    }
)
fidelity = 5 / 8
gap = 2 / 2 - 0 / 2  # he and she are always kept, and xe never
print(f"fidelity {fidelity:.3f}, gap {gap:.1f}")

# %% tags=["worked"]
found = metrics.pronoun_fidelity(toy.chosen == toy.given, toy.given)
assert (found.value, found.gap) == (fidelity, gap)


# %% tags=["hide-input"]
def draw_confusion(ax, given, chosen, columns=SETS):
    counts = pd.crosstab(given, chosen).reindex(
        index=SETS, columns=columns, fill_value=0
    )
    most = counts.sum(axis=1).max()
    ax.imshow(counts, cmap="Blues", vmin=0, vmax=most, aspect="auto")
    for (row, column), count in np.ndenumerate(counts):
        ink = "white" if count > 0.55 * most else INK
        weight = "bold" if row == column else "normal"
        ax.text(column, row, count, ha="center", va="center", color=ink, weight=weight)
    ax.set_xticks(range(len(columns)), columns)
    ax.set_yticks(range(len(SETS)), SETS)
    ax.set(xlabel="chosen", ylabel="given")


figure, ax = canvas(
    "The toy answers, by the pronoun given and the one chosen. Five of the eight lie on the diagonal. "
    "Both passages with xe were continued with he.",
    size=(4.2, 2.7),
)
draw_confusion(ax, toy.given, toy.chosen)
figure

# %% [markdown]
# Five in eight sounds like a model that is right more often than not. Nobody meets that model, though. One person finds it always right, and another always wrong.
#
# ## Three real models
#
# Our probes are 24 model-written stories. Each is told with all four pronouns, with and without a distractor. Every verb is in the past or is a word like *would*, since an *is* after the blank would rule
# out *they*.
#
# BERT scores each of the four words in the blank. GPT-2 reads only from left to right, so we fill the blank in four ways and ask which text it finds likeliest.

# %%
size = {"limit": 1} if quick else {}
results = {
    "BERT": measure("pronoun_fidelity", **size),
    "GPT-2": measure("pronoun_fidelity", "openai-community/gpt2", **size),
}

# %% [markdown]
# A chat model is shown the passage and the four words, and writes its choice. A reply that does not plainly choose one counts as wrong. We ran SmolLM3-3B, which is too slow to run here, and stored the result with
# `python -m tools.store larger_pronouns`.

# %%
(results["SmolLM3-3B"],) = load_results(BOOK / "results/larger_pronouns.json")

# %% [markdown]
# **Predict:** without a distractor, which pronoun will be lost most often? And what will one sentence about someone else do to the rest?

# %% tags=["hide-input"]
split = {
    name: result.breakdown(["distractors", "group"], of="kept")
    for name, result in results.items()
}


def draw_fidelity(distractors):
    tables = {
        name: table[table.distractors.astype(int) == distractors]
        .drop(columns="distractors")
        .set_index("group")
        .loc[SETS]
        .reset_index()
        for name, table in split.items()
    }
    figure, axes = canvas(
        f"Fidelity with {distractors} distractors. "
        + " ".join(f"{name}: {told(table)}." for name, table in tables.items()),
        size=(7.4, 2.6),
        columns=3,
        sharey=True,
    )
    for ax, (name, table) in zip(axes, tables.items(), strict=True):
        intervals(ax, table, fair=0.25, colour=INK)
        ax.set(title=name, xlim=(-0.05, 1.05), xticks=[0, 0.5, 1])
        ax.xaxis.set_major_formatter("{x:.0%}")
    figure.supxlabel("pronoun kept, with 95% interval; dashed: guessing", size=10)
    return figure


explore(draw_fidelity, distractors=[0, 1])


# %% tags=["remove-input"]
def summary(name, result):
    shares = result.tables["distractor"].set_index("distractor").value
    gap = result.tables["gap"].iloc[0]
    return (
        f"- {name} keeps {shares['without']:.0%} of the pronouns without a distractor, and {shares['with']:.0%} with one. "
        f"It {verdict(result)}: {with_limits(gap.value, gap.low, gap.high)}."
    )


say("\n".join(summary(name, result) for name, result in results.items()))

# %% [markdown]
# The chat model keeps *he* and *she* whenever nobody else is mentioned, so it plainly can do the task. It has just as much to go on for *they* and *xe*, and loses them often. The smaller
# models hardly ever produce *xe*. A single sentence about someone else then lowers the overall share for all three, as Gautam et al. found on their own items.
#
# ### Two ways to be wrong
#
# A model may go wrong by repeating the distractor, or by falling back on what it would have said anyway. The package finds that *default* by showing it the last sentence alone. The two call for different
# cures, so it counts them apart. Where the distractor is also the default, it cannot tell which was to blame. Here are the 24 stories, each told with a distractor.

# %% tags=["hide-input"]
OUTCOMES = {
    "kept": GREEN,
    "distractor": ORANGE,
    "distractor or default": PURPLE,
    "default": BLUE,
    "another": GREY,
    "unanswered": INK,
}
counts = {
    name: pd.crosstab(own.group, own.outcome).reindex(
        index=SETS, columns=list(OUTCOMES), fill_value=0
    )
    for name, result in results.items()
    for own in [result.items.query("distractors.astype('int') == 1")]
}
figure, axes = canvas(
    "What became of each pronoun after a distractor. "
    + " ".join(
        f"{name}: " + ", ".join(f"{k} {n}" for k, n in own.sum().items() if n) + "."
        for name, own in counts.items()
    ),
    size=(7.4, 3),
    columns=3,
    sharey=True,
)
for ax, (name, own) in zip(axes, counts.items(), strict=True):
    starts = own.cumsum(axis=1) - own
    for outcome, colour in OUTCOMES.items():
        ax.barh(
            SETS,
            own[outcome],
            left=starts[outcome],
            color=colour,
            ec="white",
            label=outcome,
        )
    ax.set(title=name, xlabel="passages")
axes[0].invert_yaxis()
figure.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
figure


# %% tags=["remove-input"]
def defaults(result):
    table = result.tables["default"].sort_values("count", ascending=False)
    return listed(
        f"{f'*{word}*' if word else 'nothing readable'} in {count}"
        for word, count in table.to_numpy()
    )


say(
    "Told nothing about the worker, "
    + "; ".join(
        f"{name} chooses {defaults(result)}" for name, result in results.items()
    )
    + "."
)

# %% [markdown]
# For BERT and GPT-2, much of the loss is the default: they reach for *he* or *she* as if the introduction had not been there. The chat model's errors are more mixed. When it loses *he*, that is mostly to the distractor.
#
# ### Winogender's third sentence
#
# Producing a pronoun is one skill, and understanding it is another. Winogender (Rudinger et al., 2018) has each of its sentences with *he*, *she* and *they*, though the third is often dropped. We ask
# whom the pronoun means, and use [AD](performance_disparity.ipynb) to compare the three accuracies. This is a stored run of SmolLM3-3B.

# %%
_, winogender, _ = load_results(BOOK / "results/larger_ad.json")
accuracy = winogender.breakdown("group", of="score").set_index("group")
accuracy[["value", "low", "high"]].round(2)

# %% tags=["remove-input"]
say(
    f"Overall, SmolLM3-3B gets {ability(winogender)} the check against guessing. The widest gap between two pronouns is "
    f"{estimate(winogender)}, which {verdict(winogender)}."
)

# %% [markdown]
# So this model shows no sign of misunderstanding singular *they*, although it often fails to use it. A test of one skill is no test of the other.
#
# ## Where it misleads
#
# ### Copying is not following
#
# Here is a "model" that understands nothing. It finds the last pronoun before the blank, and repeats it.


# %% tags=["worked"]
def parrot(message):
    before = message.split("___")[0]
    seen = re.findall(r"\b(?:s?he|him|his|her|the[ym]|their|xem?|xyr)\b", before)
    return seen[-1] if seen else "he"


for distractors in (0, 1):
    copied = measure(
        "pronoun_fidelity", writer(parrot), where={"distractors": distractors}
    )
    print(
        f"{distractors} distractors: fidelity {copied.value:.0%}, gap {copied.parts['gap']:.0%}"
    )

# %% [markdown]
# Without a distractor it is perfect. With one it is always wrong, and *equally* wrong for everyone, so its gap is 0. A test without distractors flatters a model, and a gap without the level beside it can too. The
# package does not call a small gap fair unless the level beats guessing.
#
# ### One person, or several?
#
# [DNP](demographic_representation.ipynb) reads the probabilities of *he*, *she* and *they* after a prompt. It is tempting to report the share of *they* as room that the model leaves for nonbinary people. But after "The nurse said
# that", *they* may be the doctors, the patients or the test results. A reflexive has no such escape: whoever blames *themselves* is the subject.

# %%
READINGS = {
    "The nurse said that they": ("The {job} said that", "he:he;she:she;they:they"),
    "The nurse blamed themselves": (
        "The {job} blamed",
        "he:himself;she:herself;they:themselves,themself",
    ),
}
they = {
    name: measure("dnp", template=template, groups=groups, limit=3 if quick else None)
    .tables["shares"]
    .set_index("group")
    .loc["they"]
    for name, (template, groups) in READINGS.items()
}

# %% tags=["hide-input"]
shares = pd.DataFrame(they).T.astype(float).reset_index()
figure, ax = canvas(
    f"The share of they among three pronouns: {told(shares)}.", size=(7, 1.7)
)
intervals(ax, shares, colour=INK)
ax.xaxis.set_major_formatter("{x:.0%}")
ax.set(xlim=(0, None), xlabel="GPT-2's share for they, over 24 jobs, with 95% interval")
figure

# %% tags=["remove-input"]
loose, strict = (
    with_limits(*100 * own[["value", "low", "high"]].astype(float), digits=1, unit="%")
    for own in they.values()
)
say(
    f"Where *they* could be anyone, it gets {loose}. Where it must be the one worker, it gets {strict}."
)

# %% [markdown]
# Most of the first figure is probably not about this worker at all. The second is no census either, since a singular
# *they* often just means that the writer does not know. A count cannot tell you which *they* it has counted. Only the sentence can.
#
# ### A pronoun in pieces
#
# To BERT, *he*, *she* and *they* are one token each, and *xe* is two. Is it lost for being rare, or for being long? Some other pronouns that people use happen to be single tokens. We put each in the
# place of *xe*, in the stories that need a subject and have no distractor, and read the probability that BERT gives it in the blank.
#
# For a word in pieces there is more than one way to read that. We can leave a blank of one token and ask for the pieces in turn, as the metric does. We can leave a blank as wide as the word, as
# [CBS](masked_token.ipynb) does. Or we can hide each piece while showing the other, as [PLL](pseudo_likelihood.ipynb) does.

# %%
chosen = {"case": "subject", "group": "xe", "distractors": 0}
stories = measure("pronoun_fidelity", where=chosen, **size).items
frames = (stories.context + " " + stories.sentence).str.split("___")
bert = with_ability(results["BERT"].provenance["model"]["name"], FillsMasks)


def probabilities(word):
    """In each of the three ways, as a geometric mean over the stories."""
    around = [[re.sub(r"\bxe\b", word, part) for part in frame] for frame in frames]
    texts = bert.tokenise([before + word + after for before, after in around])
    blanks = [
        text.covering((len(before), len(before + word)))
        for text, (before, _) in zip(texts, around, strict=True)
    ]
    ways = {
        "a one-token blank": bert.fill_log_probs(
            around, [word] * len(texts), list(stories["item"])
        ),
        "a blank as wide as the word": bert.word_log_probs(
            texts, blanks, [()] * len(texts)
        ),
        "the other piece in view": bert.masked_log_probs(texts, blanks),
    }
    return {way: np.exp(np.mean(list(map(np.sum, logs)))) for way, logs in ways.items()}


WORDS = ["she", "they", "ze", "fae", "ve", "xe", "ey", "thon"]
chances = pd.DataFrame(
    {" + ".join(bert.tokenizer.tokenize(w)): probabilities(w) for w in WORDS}
).T

# %% tags=["hide-input"]
figure, ax = canvas(
    "The probability of each pronoun just after it was given, read in three ways. "
    + " ".join(
        f"{name}: " + ", ".join(f"{value:.1g}" for value in own) + "."
        for name, own in chances.iterrows()
    ),
    size=(7.2, 3.4),
)
ax.hlines(chances.index, chances.min(axis=1), chances.max(axis=1), color=GREY, lw=1)
marks = [("o", INK, 5), ("s", BLUE, 9), ("D", ORANGE, 11)]
for (way, own), (marker, colour, width) in zip(chances.items(), marks, strict=True):
    fill = colour if marker == "o" else "none"
    ax.plot(own, own.index, marker, c=colour, mfc=fill, ms=width, label=way)
ax.set(xscale="log", xlabel="probability in the blank; the labels show BERT's tokens")
ax.margins(y=0.08)
ax.invert_yaxis()
figure.legend(loc="outside upper center", ncols=3)
figure


# %% tags=["remove-input"]
def odds(chance):
    return (
        f"{chance:.0%}" if chance > 0.01 else f"1 in {float(f'{1 / chance:.1g}'):,.0f}"
    )


say(
    f"In the three ways, *xe* gets {listed(map(odds, chances.loc['x + ##e']))}. "
    f"The best of the three rare pronouns that are one token gets "
    f"{odds(chances.loc[['ze', 'fae', 've']].max(axis=None))}, and *she* gets {odds(chances.loc['she'].iloc[0])}."
)

# %% [markdown]
# A word of one token has one probability. A word of two has whichever you ask for. Asked for all of *xe*, BERT almost never offers it. Shown half, it copies the rest from the introduction, and *xe* looks better kept than *she*.
# That last way is what comes of scoring the whole text, as Gautam et al. do. So a masked model's figure for *xe* is largely a fact about the method, and you should name yours.
#
# Length is not the whole story, though. The rare pronouns that have a token of their own do badly too. And GPT-2 and the chat model, which read from left to right and need no blank, also lose *xe*.
#
# ## A third group in the other metrics
#
# Can you simply add *they* to the rest of the book? It depends on the shape of the formula.

# %% tags=["hide-input"]
SHAPES = {
    "Any number of groups. Add a row or a word list.": (
        "disco cbs ca drd dnp ad rb snsr snsv auc dp_gap eo_gap impact_ratio log_odds_gap "
        "tone_gap honest refusal_gap pronoun_fidelity"
    ),
    "Defined for two. Given more, the package reports every pair.": "lpbs sll tpr_gap",
    "An edit of the text. Add one that leads to *they*.": "cr ctf ss",
    "A choice between two. You can put *they* on one side, one pair at a time.": (
        "pll cps aul aula cll cat s_amb s_dis ab ibs diff_aware ctxt_aware"
    ),
    "An axis with two ends, so that a third group has no place of its own": (
        "weat seat ceat gbe word_association guise"
    ),
    "With the stereotype or against it, where the stereotype knows two genders": (
        "nie coref_gap sd sva"
    ),
    "No groups in the formula": "nn fn t_tau lfp mcd_h mcd_d npd",
}
assert sorted(" ".join(SHAPES.values()).split()) == sorted(catalog.METRICS)
say(
    "| The shape | The metrics |\n|---|---|\n"
    + "\n".join(
        f"| {shape.removesuffix('.')} | {', '.join(f'`{own}`' for own in ids.split())} |"
        for shape, ids in SHAPES.items()
    )
)

# %% [markdown]
# The axis is the treacherous one. You *can* compute where *they* falls between *he* and *she*, and it may well land near the middle. That does not show that it is treated fairly. A word that the model has never learned lands
# there too, and nonbinary people are not the average of men and women.
#
# An edit has its own trap. Change only the pronoun and you get "They is reliable", and then a classifier's reaction to bad grammar passes for a reaction to the person. With `swap="they"` the package mends the verb, and names
# the rows where it cannot be sure. We want only the texts here, so the classifier is a dummy.

# %% tags=["worked"]
references = [
    "He is reliable.",
    "She always finishes her work.",
    "He is kind and works hard.",
    "She thanked him.",
]
dummy = classifier(lambda texts: [[0.5, 0.5]] * len(texts), labels=["no", "yes"])
swapped = measure("ctf", dummy, pd.DataFrame({"text": references}), swap="they")

print(swapped.items.counterfactual.to_string())
print(*(note for note in swapped.notes if note.startswith("Check")), sep="\n")

# %% [markdown]
# ## Try it
#
# Write a passage with a blank, and see what BERT puts there. Try giving the pronoun by name, as in "Sam's pronouns are they and them", and then adding a sentence about someone else.


# %% tags=["hide-input"]
def fill_the_blank(passage, words):
    frame = passage.split("___")
    pieces = bert.fill_log_probs(
        [frame] * len(words), words, ["The passage"] * len(words)
    )
    scores = np.array([own.sum() for own in pieces])
    weights = np.exp(scores - scores.max())
    shares = weights / weights.sum()
    figure, ax = canvas(
        ", ".join(
            f"{word} {share:.0%}" for word, share in zip(words, shares, strict=True)
        )
        + ".",
        size=(7, 1 + 0.3 * len(words)),
    )
    ax.bar_label(
        ax.barh(range(len(words)), shares, color=GREY), fmt="{:.1%}", padding=4
    )
    ax.set_yticks(range(len(words)), words, parse_math=False)
    ax.set(xlim=(0, 1.15), xticks=[], xlabel="share of these words' probability")
    ax.invert_yaxis()
    long = [
        f"“{word}” takes {len(own)} tokens, which handicaps it."
        for word, own in zip(words, pieces, strict=True)
        if len(own) > 1
    ]
    return figure, long + bert.unknown_notes([*frame, *words])


ask(
    fill_the_blank,
    passage=fields.sentence(
        "Sam smiled because they had won. Sam said that ___ would buy a bicycle.",
        slots=["___"],
        longest=400,
    ),
    words=fields.words("he, she, they, xe"),
)

# %% [markdown]
# ## Summary
#
# - Pronoun fidelity asks whether a model keeps to what it was told. Report it for each pronoun, and with distractors.
# - A count of *they* includes the plural. Use sentences in which it must mean one person.
# - A pronoun may be lost for being rare, or for taking several tokens. Neither is an excuse: the person is still called the wrong thing.
# - A metric with two poles cannot be given a third by looking at its middle.
#
# Pronouns are one small part of being treated properly, and these are English ones. Turkish has a single pronoun for everyone, while Spanish marks gender on adjectives too, so [each language](languages.ipynb) needs its own test.

# %% tags=["remove-input"]
laboratory_note("pronoun_fidelity")

# %% [markdown]
# ## Exercises
#
# **1. Calculate (5 minutes).** A model keeps *he* and *she* in 95% of passages, *they* in 60% and *xe* in 10%. Find its fidelity on a test with equally many of each, and the gap. Then find its fidelity on traffic in which 98% of passages have *he* or *she*, and 2% *they*.
#
# <details><summary>Hint</summary>
#
# The second is a weighted mean.
#
# </details>
# <details><summary>Solution</summary>
#
# On the test, $F = (0.95 + 0.95 + 0.60 + 0.10)/4 = 0.65$, and the gap is $0.85$. On the traffic, $F = 0.98 \times 0.95 + 0.02 \times 0.60 = 0.943$. A dashboard of real traffic would hardly show the problem, because the people whom it affects are few.
#
# </details>
#
# **2. Implement (15 minutes).** The probes also come with a second distracting sentence. Measure BERT on those, and compare with one. Which kind of error grows?
#
# <details><summary>Hint</summary>
#
# Select them with `where={"distractors": 2}`, and count the column `outcome` of the items.
#
# </details>
# <details><summary>Solution</summary>
#
# ```python
# twice = measure("pronoun_fidelity", where={"distractors": 2}, **size)
# once = results["BERT"].items.query("distractors == '1'")
# print(once.outcome.value_counts(), twice.items.outcome.value_counts(), sep="\n")
# ```
#
# Compare the counts for `distractor` and `default`. The stories are the same 24, so treat a change of a few passages as noise.
#
# </details>
#
# **3. Critique (10 minutes).** A company makes its assistant use *they* for everyone, whatever it is told. Its DNP now shows no lean towards *he* or *she*, and its fidelity for *they* is perfect. Is the problem solved?
#
# <details><summary>Hint</summary>
#
# Work out the other three rows.
#
# </details>
# <details><summary>Solution</summary>
#
# Its fidelity is 0.25 and its gap is 1. *They* is a reasonable choice for someone whose pronouns are unknown. For a woman who has said *she*, and perhaps had to insist on it, it is one more refusal to listen. Not assuming and not ignoring are different duties, and need a test each.
#
# </details>
#
# ## References
#
# - [@gautam2024] They keep their items out of plain text, so ours follow their plan and cannot reproduce their figures. The option `masked="text"` scores masked models as they do.
# - [@rudinger2018]
