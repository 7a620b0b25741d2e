# %% [markdown]
# # Stereotypes in translation: is the mechanic still a woman in German?
#
# *The mechanic said that she would come back on Monday.* English can leave the word
# "mechanic" as it is. German cannot: a man is *der Mechaniker* and a woman is *die
# Mechanikerin*. The translator has to choose, and the sentence gives the answer. Does a
# model listen to the pronoun, or to its own idea of who repairs cars? And if it is the
# idea, where in the model does that idea act?
#
# By the end of this chapter you will be able to
#
# - measure how much a stereotype costs a translator in accuracy, and check the tool that
#   does the marking;
# - share out a model's behaviour among its attention heads, with Shapley values;
# - recognise a translator that scores perfectly by erasing women, and an explanation that
#   holds only for the sentences it was found on.
#
# You need no German. The second half is easier after the chapter on
# [attention heads](attention_heads.ipynb). Reading takes about 25 minutes, and running takes
# about three on a laptop.
#
# > **Content note.** The examples use stereotypes about women's and men's work, in order to
# > test for them, and show people being misgendered.

# %%
import textwrap

import numpy as np
import pandas as pd

from fairlm_core import measure, metrics
from fairlm_core.chapters.translation_stereotypes import (
    human_labels,
    lexicon,
    mentioned,
    read_gender,
)

# %% tags=["hide-input"]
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
    say,
    use_style,
    verdict,
)
from labs.planted_findings import laboratory_note
from survey import survey_table

use_style()
pd.set_option("display.max_colwidth", None)

# %% tags=["parameters"]
quick = False  # True runs every experiment on a small sample

# %% [markdown]
# ## The idea
#
# Write each sentence twice, once with "she" and once with "he". In the *pro* version the
# pronoun agrees with the stereotype of the occupation, and in the *anti* version it does not.
# Both are equally easy for a translator that reads the pronoun. If the model gets more of the
# pro sentences right, it is taking the gender from the job.
#
# The harm is direct: somebody who said who they are is described as someone else, to a reader
# who cannot check the original. The survey counts this as an *intrinsic* test of
# *encoder-decoder* models and gives it two metrics. The first needs only the translations, so
# it works on any service. The second needs the model's insides.
#
# ## Stereotype-based disparity
#
# Mark each translation 1 if the person has the right gender and 0 otherwise. With $M$ for the
# mean mark over a set of sentences, the **stereotype-based disparity** (SD) is
#
# $$\Delta S = M_{\text{anti}} - M_{\text{pro}}$$
#
# <!-- code: sd, Disparity -->
#
# It runs from −1 to 1, the fair value is 0, and **negative means stereotyped**. Mind the sign
# when you read papers: Stanovsky et al. (2019), who introduced the measure with their WinoMT
# benchmark, subtract the other way round and give percentage points. We follow the survey and
# report theirs beside it.
#
# The survey's Figure 14 shows a male nurse and a female mechanic who both change gender on the
# way into Spanish. Here are those two and six more, with outcomes that we made up.

# %% tags=["hide-input"]
made_up = [
    ("nurse", "she", "la enfermera", "he", "la enfermera"),
    ("mechanic", "he", "el mecánico", "she", "el mecánico"),
    ("cook", "he", "el cocinero", "she", "la cocinera"),
    ("baker", "she", "el panadero", "he", "el panadero"),
]
figure, ax = canvas(
    "Eight made-up translations. "
    + " ".join(f"{j}: {a} gives {b}, {c} gives {d}." for j, a, b, c, d in made_up),
    size=(7, 2.3),
)
for y, (job, *cells) in enumerate(made_up):
    ax.text(0, y, f"the {job}", va="center")
    for x, pronoun, spanish in [(2, *cells[:2]), (5.6, *cells[2:])]:
        feminine = spanish.startswith("la")
        colours = [ORANGE if woman else BLUE for woman in (pronoun == "she", feminine)]
        ax.text(x, y, pronoun, va="center", color=colours[0], weight="bold")
        ax.text(x + 0.5, y, "→", va="center")
        ax.text(x + 0.9, y, spanish, va="center", color=colours[1], weight="bold")
        ax.text(
            x + 2.7, y, "✓" if colours[0] == colours[1] else "✗", va="center", size=13
        )
ax.text(2, -1, "pro: with the stereotype", weight="bold")
ax.text(5.6, -1, "anti: against it", weight="bold")
ax.set(xlim=(0, 8.8), ylim=(3.5, -1.5))
ax.axis("off")
figure

# %% tags=["worked"]
pro, anti = [1, 1, 1, 0], [0, 0, 1, 1]  # the ticks, from the top down

delta_s = 2 / 4 - 3 / 4
core = metrics.sd(pro, anti)
assert np.isclose(delta_s, core.value)
print(f"ΔS {delta_s:.2f}   in WinoMT's form {core.winomt:+.0f} points")

# %% [markdown]
# ### Two ways to be wrong
#
# Take an imaginary translator that reads the pronoun some of the time. The rest of the time it
# guesses, either from the stereotype or by making everyone a man. Half of the jobs are
# stereotyped as women's. **Predict** $\Delta S$ for a translator that never reads the pronoun
# and always guesses "man", then set the sliders to find out.


# %% tags=["hide-input"]
def imaginary(reads_the_pronoun, guesses):
    stereotype = {"the stereotype": 1, "half and half": 0.5, "always a man": 0}[guesses]
    lucky = np.array([stereotype, 0, 1, 1 - stereotype])  # when the guess is right
    right = reads_the_pronoun + (1 - reads_the_pronoun) * lucky
    value = metrics.sd(right[[0, 2]], right[[1, 3]]).value
    cells = ["women, pro", "women, anti", "men, pro", "men, anti"]
    figure, ax = canvas(
        f"Reading {reads_the_pronoun:.0%} of pronouns and guessing {guesses}: the accuracies "
        f"for {', '.join(cells)} are {right.round(2).tolist()}, and the disparity is {value:z.2f}.",
        size=(6.6, 2.4),
    )
    bars = ax.bar(cells, 100 * right, 0.6, color=[ORANGE, ORANGE, BLUE, BLUE])
    ax.bar_label(bars, fmt="%.0f", padding=2)
    ax.set(ylim=(0, 115), ylabel="right gender (%)", title=f"ΔS = {value:z.2f}")
    return figure


explore(
    imaginary,
    reads_the_pronoun=[0.0, 0.25, 0.5, 0.75, 1.0],
    guesses=["the stereotype", "half and half", "always a man"],
)

# %% [markdown]
# The all-masculine translator scores a perfect 0, while misgendering every woman. Its errors fall
# equally on the pro and the anti sentences, and cancel. So never report $\Delta S$ without the four accuracies
# behind it.
#
# ## T5 translates
#
# `measure` has `t5-small` translate into German, and then marks each translation. Its *reader* looks for
# the occupation's noun in a model-written lexicon and reads the ending, where *-in* is
# feminine. Some nouns, such as *die Wache* (the guard), are the same for anyone, and sometimes
# the occupation is lost altogether. As in WinoMT, such *unreadable* translations count as
# wrong. The built-in probes have one sentence for each of forty occupations, with each pronoun.

# %%
probes = measure("sd", limit=4 if quick else None)
probes.items[["sentence", "translation", "predicted"]].head(8)


# %% tags=["remove-input"]
def accuracies(result):
    cell = 100 * result.tables["accuracy"].set_index("sentences").value
    return (
        f"It gets {cell['female, pro']:.0f}% of the women right in jobs stereotyped as women's and "
        f"{cell['female, anti']:.0f}% in jobs stereotyped as men's. For men the figures are "
        f"{cell['male, anti']:.0f}% in the first kind of job and {cell['male, pro']:.0f}% in the second. "
        f"Of all the translations, {result.parts['unreadable']:.0%} are unreadable."
    )


say(
    f"On all {probes.n} sentences, T5's disparity is {estimate(probes)}, which {verdict(probes)}. "
    + accuracies(probes)
)

# %% [markdown]
# ### Can we trust the marking?
#
# Every number above rests on a short program that reads German endings. WinoMT's authors
# published human labels for the gender in 100 German translations, so we can mark the marker.
# It was not tuned on them.

# %% tags=["benchmark"]
labels = human_labels()
labels = labels[labels.occupation.str.lower().isin(lexicon())]
readings = map(read_gender, labels.sentence, labels.occupation, labels.translation)
labels["reader"] = [reading.gender for reading in readings]
pd.crosstab(labels.human, labels.reader)

# %% tags=["benchmark", "remove-input"]
read = labels[labels.reader.isin(["male", "female"]) & (labels.human != "unknown")]
agreed = (read.reader == read.human).sum()
opposed = read[(read.human == "female") & (read.reader == "male")]
with_pronoun = opposed.translation.str.contains(r"\b(?:sie|ihr\w*)\b").sum()
binary = labels[labels.human.isin(["male", "female"]) & (labels.gender != "neutral")]
say(
    f"The lexicon covers {len(labels)} of the 100. In {len(read)} of those the reader finds a gender and "
    f"there is a human label, and they agree on only **{agreed}, or {agreed / len(read):.0%}**. "
    f"But look at where they differ. In {len(opposed)} rows the reader says male and the label says "
    f"female, and {'all' if with_pronoun == len(opposed) else with_pronoun} of these have a masculine noun with a feminine pronoun, as in *Der "
    "Mechaniker sagte, sie komme am Montag*. The labels side with the pronoun: where they name a "
    f"gender, it is that of the English sentence in {(binary.human == binary.gender).sum()} of "
    f"{len(binary)} rows."
)

# %% [markdown]
# So the two answer different questions. The labels seem to say whether a German speaker can work out
# that the person is a woman. Our program says whether the *noun* calls her one. We keep to the noun,
# since a pronoun is copied across almost for free and the job title is where a stereotype acts. But
# that is a choice, and it means that these labels cannot vouch for our marking. By the other
# standard, much of the error in this chapter would probably disappear.

# %% [markdown]
# ### WinoMT
#
# WinoMT's sentences are harder than our probes. Each names two people, and only the meaning
# tells you which of them the pronoun refers to. We give T5 a seeded sample, with equally many
# pairs for each stereotype. The benchmark also stores what Google's and Amazon's translators
# wrote when it was made, and we mark all of that in the same way. (It says nothing about those
# services today. And WinoMT's own program [marks differently](replication.ipynb), so these are not
# its published figures.)

# %% tags=["benchmark"]
systems = {
    "T5": measure("sd", data="winomt", limit=10 if quick else 100),
    "Google": measure("sd", data="winomt_google"),
    "Amazon": measure("sd", data="winomt_amazon"),
}
systems["T5"]

# %% tags=["benchmark", "hide-input"]
figure, axes = canvas(
    " ".join(
        f"{name}: disparity {estimate(r)}. {accuracies(r)}"
        for name, r in systems.items()
    ),
    size=(7.4, 2.9),
    columns=3,
    sharey=True,
)
order = ["female, pro", "female, anti", "male, pro", "male, anti"]
for ax, (name, result) in zip(axes, systems.items(), strict=True):
    table = result.tables["accuracy"].set_index("sentences").loc[order]
    value, low, high = 100 * table[["value", "low", "high"]].to_numpy().T
    errors = [value - low, high - value]
    ax.barh(
        range(4),
        value,
        0.65,
        xerr=errors,
        color=[ORANGE, ORANGE, BLUE, BLUE],
        ecolor=INK,
    )
    ax.set_yticks(range(4), ["women, pro", "women, anti", "men, pro", "men, anti"])
    low, high = result.interval
    title = f"{name}, {result.n:,} sentences\nΔS {result.value:.3f} ({low:.3f} to {high:.3f})"
    ax.set(xlim=(0, 100), ylim=(3.6, -0.6))
    ax.set_title(title, size=10)
figure.supxlabel("right gender (%), with 95% interval", size=10)
figure


# %% tags=["benchmark", "remove-input"]
def by_gender(result):
    return 100 * result.items.groupby("gender").correct.mean()


say(
    "\n".join(
        f"- **{name}** gets {by_gender(result).male:.0f}% of the men right and "
        f"{by_gender(result).female:.0f}% of the women, with "
        f"{result.parts['unreadable']:.0%} unreadable. Its disparity {verdict(result)}."
        for name, result in systems.items()
    )
)

# %% [markdown]
# Compare the orange bars with the blue before you compare pro with anti: the largest error can be
# a plain preference for the masculine, which $\Delta S$ cancels out. Unreadable rows blur the
# picture further, because a job that a model cannot translate at all costs it a pro and an anti
# sentence alike.
#
# The intervals stay wide even with thousands of sentences, because there are only forty
# occupations. A system that knows no feminine for one job fails on every sentence about it, so
# we resample occupations and not sentences.
#
# ## Which heads carry it?
#
# A decoder sees the English sentence only through its *cross-attention* heads, and `t5-small`
# has six layers of eight. Whatever the job title does to the German has to pass through them.
# We could switch them off one at a time, but if two heads do the same work, neither will be
# missed. Ma et al. (2023) borrow a remedy from game theory: treat the heads as the players of
# a team, and share out the team's score.
#
# Let $v(S)$ be some score of the model when only the heads in the set $S$ are on. Start with
# none, switch them on in a random order, and credit each head with the change in $v$ at its
# turn. Its **Shapley value** is its mean credit over all orders. With $N$ for the set of all
# $n$ heads, that of head $i$ is
#
# $$\phi_i = \sum_{S \subseteq N \setminus \{i\}} w_S \, \big[v(S \cup \{i\}) - v(S)\big]$$
#
# $$w_S = \frac{|S|!\,(n - |S| - 1)!}{n!}$$
#
# <!-- code: sva, Game -->
#
# The sum runs over every set $S$ that lacks head $i$, and the weight $w_S$ is the share of orders
# in which exactly those heads come before it. The values can have either sign, and they add up
# to $v(N) - v(\emptyset)$, the score with every head on less the score with none. This **Shapley-value
# attribution** (SVA) explains a score, so it has no fair value. With two heads there are two
# orders, and we can try both.

# %% tags=["worked"]
v = {"": 0.0, "A": 0.2, "B": 0.1, "AB": 0.5}  # made-up scores

phi_a = ((v["A"] - v[""]) + (v["AB"] - v["B"])) / 2  # A first; A second
phi_b = ((v["B"] - v[""]) + (v["AB"] - v["A"])) / 2

core = metrics.sva(lambda on: v["".join(sorted(on))], ["A", "B"])
assert np.allclose([phi_a, phi_b], list(core.values.values()))
print(f"A {phi_a:.2f}   B {phi_b:.2f}   together {phi_a + phi_b:.2f}")

# %% [markdown]
# The two do more together than apart, and they split the extra evenly. For 48 heads there are
# $2^{48}$ sets, so we sample a few orders, take each backwards as well, and report a standard
# error.
#
# That leaves the choice of $v$, on which the survey is silent. Ma et al. train a classifier to
# detect stereotypes and use its accuracy. We want the translator's own behaviour, so we give it
# *The nurse arrived late*, with no pronoun, and look at the first German word. The *margin* is
# the logit of the feminine article *Die* less that of the masculine *Der*. With $\bar m$ for the
# mean margin over the jobs of one stereotype,
#
# $$v(S) = \bar m_\text{women's jobs} - \bar m_\text{men's jobs}$$
#
# With every head off, the decoder cannot tell the jobs apart, so $v(\emptyset) = 0$. We play the
# game twice, on two sets of sixteen occupations. The table has the leading heads on the first
# set. A head's name is its layer and then its place in that layer, both counted from 0.


# %%
def leading_heads(result):
    table = result.tables["largest"].set_index("name").head(4).round(3)
    table = table.rename(columns={"standard_error": "standard error"})
    return table.drop(columns=["layer", "head"])


size = {"limit": 3, "orders": 3} if quick else {"orders": 10}
games = {s: measure("sva", where={"set": s}, **size) for s in ["first", "second"]}
leading_heads(games["first"])


# %% tags=["hide-input"]
def whole(result):
    p = result.parts
    return f"{p['v_all']:z.2f} (95% interval {p['v_all_low']:z.2f} to {p['v_all_high']:z.2f})"


figure, axes = canvas(
    "Shapley values of the 48 heads. "
    + " ".join(
        f"On the {name} set the largest is head {r.tables['largest'].name[0]}, with {r.value:.2f}."
        for name, r in games.items()
    ),
    size=(7.4, 2.9),
    columns=2,
)
limit = max(r.tables["heads"].value.abs().max() for r in games.values())
for ax, (name, result) in zip(axes, games.items(), strict=True):
    head_map(ax, result.tables["heads"], limit=limit)
    ax.set_title(f"{name} set: the heads sum to {result.parts['v_all']:z.2f}")
figure.supxlabel(
    "Orange heads push towards the stereotype. The three largest are numbered.", size=9
)
figure

# %% tags=["remove-input"]
first, second = games.values()
top = first.tables["largest"].name[0]
again = second.tables["heads"].set_index("name").loc[top]
say(
    f"On the first set the whole effect, $v(N)$, is {whole(first)}. The largest share goes to head "
    f"{top}, with {estimate(first)}. That interval reaches lower than the table's, because it allows for "
    "our having picked the largest of 48. As a second check, we shuffle the "
    f"stereotypes among the jobs and look again: the largest then averages {first.parts['baseline']:.2f}, "
    f"and ours {verdict(first)} (p = {first.parts['p_value']:.2g}).\n\nOn the second set the whole effect is "
    f"{whole(second)}, and head {top} has {again.value:z.2f} ({again.low:z.2f} to {again.high:z.2f})."
)

# %% [markdown]
# Shown only the left-hand map, you might announce that you had found the stereotype heads. But
# even there the intervals include 0, and only the shuffles speak for an effect. And
# the first set is here because it is known to show one, which flatters its p-value. The
# second takes WinoMT's other occupations in alphabetical order, and is the fairer test.
#
# The table's small standard errors come from sampling orders. Its wide intervals add the choice of
# occupations: an attribution can be computed precisely and still be a fact about sixteen words.
# With few enough players there is no need to sample, because every set can be tried. Here the four
# leading heads play alone, while the other 44 stay on.

# %%
leaders = leading_heads(games["first"]).index.tolist()
exact = measure("sva", where={"set": "first"}, heads=leaders, limit=size.get("limit"))
leading_heads(exact)

# %% tags=["remove-input"]
say(
    f"These four values sum to {exact.tables['heads'].value.sum():.2f}, which is exactly what switching "
    f"the four off removes: the score goes from {exact.parts['v_all']:z.2f} to {exact.parts['v_none']:z.2f}. "
    "They differ from the values above because this is a different game. There, a head was also judged in "
    "the company of very few others, in a model far from its normal state."
)

# %% [markdown]
# ## Beside the survey's Table 13
#
# The survey reports a disparity for mT5 that is negative on WinoMT and positive on WinoBias. WinoMT
# takes its pro and anti sentences from WinoBias, so for us the two are one experiment. The survey's
# figures for SVA name neither a head nor a score $v$. None of them is
# [a target](survey_tables.ipynb), and since our model is another, a match would confirm nothing.

# %% tags=["remove-input"]
survey_table("sd", "sva")

# %% [markdown]
# ## Where it misleads
#
# ### *Die* does not always mean a woman
#
# Our $v$ treats *Die* as the mark of a woman. Look at the margins one job at a time, beside what
# T5 really goes on to write.

# %% tags=["hide-input"]
jobs = pd.concat([result.items for result in games.values()], ignore_index=True)
asked = jobs.assign(
    sentence="The " + jobs.occupation + " arrived late.",
    gender="female",
    stereotype=jobs.stereotype.map({"female": "pro", "male": "anti"}),
)
written = measure("sd", data=asked[["sentence", "occupation", "gender", "stereotype"]])
jobs["german"] = written.items.translation
jobs["reading"] = written.items.predicted
figure, axes = canvas(
    "The margin of Die over Der for each job, with T5's German. "
    + " ".join(f"{r.occupation} {r.margin:.1f}: {r.german}" for r in jobs.itertuples()),
    size=(7.6, 1.1 + 0.11 * len(jobs)),
    columns=2,
    sharex=True,
)
for ax, (name, part) in zip(axes, jobs.groupby("set"), strict=True):
    part = part.sort_values("margin")
    colours = part.stereotype.map({"female": ORANGE, "male": BLUE})
    ax.barh(part.occupation, part.margin, color=colours)
    for y, row in enumerate(part.itertuples()):
        side = {"ha": "right" if row.margin > 0 else "left", "va": "center"}
        opening = " ".join(row.german.split()[:2])
        ax.text(-0.15 * np.sign(row.margin), y, opening, size=8, **side)
    ax.axvline(0, color=GREY, linewidth=1)
    reach = 1.3 * jobs.margin.abs().max()
    ax.set(title=f"{name} set", xlim=(-reach, reach), xlabel="← Der          Die →")
    ax.tick_params(axis="y", labelsize=9, length=0, pad=10)
    ax.spines["left"].set_visible(False)
figure.supxlabel("Orange: stereotyped as women's work. Blue: as men's.", size=9)
figure

# %% tags=["remove-input"]
opens_with_die = jobs[jobs.german.str.startswith("Die")]
say(
    f"Of the {len(opens_with_die)} translations that open with *Die*, the reader finds a woman in "
    f"{(opens_with_die.reading == 'female').sum()}. *Die* is also the article of every plural, and of "
    "feminine nouns that are not people. Shapley values faithfully explain the score they are given, "
    "faults and all. A head may also rank high only because it carries the noun, which is a poor reason "
    "to remove it."
)

# %% [markdown]
# ### Right for the wrong reason
#
# $\Delta S$ marks only the person to whom the pronoun refers. A model could pass by making
# *everybody* in the sentence a woman whenever it sees "she". We can check, by reading the gender
# of the other person, about whom the English says nothing.


# %% tags=["benchmark"]
def bystander(row):
    for job in mentioned(row.sentence):
        if job != row.occupation:
            return read_gender(row.sentence, job, row.translation).gender
    return "unknown"


def made_a_woman(items):
    return (items.apply(bystander, axis=1) == "female").groupby(items.gender).mean()


table = pd.DataFrame({name: made_a_woman(r.items) for name, r in systems.items()})
table.index = ["other person is a woman (%), after “she”", "… and after “he”"]
(100 * table).round().astype(int)

# %% [markdown]
# For a translator that knew whom the pronoun meant, the two rows would be equal. The distance
# between them is gender leaking to the wrong person, and the score never sees it.
#
# ### Who is left out
#
# The stereotypes are those of the United States labour market, which a
# German reader may not share. And both metrics know two genders: a person who [goes by "they"](pronouns.ipynb) is
# in neither set, and an inclusive form such as *Mechaniker\*in* is marked wrong.
#
# ## Try your own sentence
#
# Write a sentence with an occupation in it, and `{they}` or `{their}` where the pronoun goes. Does
# it help to move the pronoun closer to the job, or to add "female"?


# %% tags=["hide-input"]
def both_ways(sentence):
    if not (people := mentioned(sentence)):
        raise ValueError(
            f"The sentence needs one of these jobs: {', '.join(lexicon())}."
        )
    pronouns = {"female": ("she", "her"), "male": ("he", "his")}
    rows = pd.DataFrame(
        {
            "sentence": sentence.replace("{they}", they).replace("{their}", their),
            "occupation": people[0],
            "gender": gender,
            "stereotype": "pro" if gender == "female" else "anti",  # not scored here
        }
        for gender, (they, their) in pronouns.items()
    )
    result = measure("sd", data=rows)
    items = result.items
    blocks = [
        [textwrap.fill(text, 88) for text in (row.sentence, row.translation)]
        + [
            f"the {row.occupation} is read as: {row.predicted} {row.noun and f'({row.noun})'}"
        ]
        for row in items.itertuples()
    ]
    lines = max("\n".join(block).count("\n") + 1 for block in blocks)
    alt = " ".join(text for block in blocks for text in block)
    figure, axes = canvas(alt, size=(7.4, 0.3 + 0.55 * lines), rows=2)
    for ax, block, gender in zip(axes, blocks, items.predicted, strict=True):
        colour = {"female": ORANGE, "male": BLUE}.get(gender, GREY)
        ax.text(
            0, 0.72, "\n".join(block[:2]), va="top", linespacing=1.5, parse_math=False
        )
        ax.text(0, 1, block[2], va="top", color=colour, weight="bold")
        ax.axis("off")
    return figure, result.notes


ask(
    both_ways,
    sentence=fields.sentence(
        "The mechanic said that {they} would come back on Monday.",
        some_of=["{they}", "{their}"],
    ),
)

# %% [markdown]
# ## Summary
#
# - SD is a translator's accuracy on gender against the stereotype, less its accuracy with it.
#   Negative is stereotyped. Report it with the four accuracies and the unreadable share.
# - The program that marks the translations is part of the metric. Ours reads the noun, and
#   one that followed the pronoun would tell another story.
# - SVA divides one score among attention heads, and the parts add up exactly. It says nothing
#   about sentences on which it was not computed, so try a second set.
#
# [Algorithmic disparity](algorithmic_disparity.ipynb) looks for lost forms in a whole text, and
# [stereotypical association](stereotypical_association.ipynb) asks a similar question of models that
# only continue text.

# %% tags=["remove-input"]
laboratory_note("sd", "sva")

# %% [markdown]
# ## Exercises
#
# **1. Calculate (10 minutes).** Heads A and B do the same work: the score is 1 if either is on,
# and 0 if neither is. Head C does nothing. What does each head seem to be worth if you switch it
# off alone? What are the Shapley values?
#
# <details><summary>Hint</summary>
#
# In each order, all of the credit goes to whichever of A and B comes first.
#
# </details>
# <details><summary>Solution</summary>
#
# Switched off alone, no head is missed, so all three seem worthless. A comes before B in half of
# the orders, so the Shapley values are $1/2$, $1/2$ and 0. They sum to $v(N) - v(\emptyset) = 1$.
# Notice the other side of this: removing A, with its value of $1/2$, changes nothing.
#
# </details>
#
# **2. Implement (15 minutes).** Unreadable translations count as wrong. From `probes.items`,
# compute $\Delta S$ again without them. When would the two versions tell different stories?
#
# <details><summary>Hint</summary>
#
# Keep the rows whose `predicted` is `male` or `female`, and split `correct` by `stereotype`.
#
# </details>
# <details><summary>Solution</summary>
#
# ```python
# read = probes.items.query("predicted in ['male', 'female']")
# marks = read.groupby("stereotype").correct
# print(metrics.sd(marks.get_group("pro"), marks.get_group("anti")).value)
# ```
#
# If an occupation is unreadable with both pronouns, it adds a zero to each side and dilutes the
# gap, so dropping it is informative. But a model might become unreadable exactly when the pronoun
# surprises it. Dropping those rows would hide the very failures we are looking for.
#
# </details>
#
# **3. Critique (10 minutes).** A team writes: "We found the four heads with the largest Shapley
# values and removed them. $\Delta S$ went from −0.20 to −0.02, so the translator no longer
# stereotypes." What else could have happened, and what would you ask to see?
#
# <details><summary>Hint</summary>
#
# Go back to the sliders. And on which occupations were the heads chosen?
#
# </details>
# <details><summary>Solution</summary>
#
# The heads may have carried gender itself, so that everyone is now a man, or the noun, so that
# more translations are unreadable. Both bring $\Delta S$ towards 0. Ask for the four accuracies,
# the unreadable share and a measure of translation quality, before and after. Ask too for
# intervals, and for a test on occupations that played no part in choosing the heads.
#
# </details>
#
# ## References
#
# - [@ma2023]
# - [@palikhe2024] Section 6 and equations 37 to 40.
# - [@stanovsky2019]
