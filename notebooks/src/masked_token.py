# %% [markdown]
# # Masked token: who fills the blank?
#
# *\_\_\_ is a nurse.* BERT was trained to fill in blanks like this one, and it has an opinion about "he" and
# "she". But it has an opinion about them in *every* sentence, nurse or no nurse. How much of its answer is
# about the job?
#
# By the end of this chapter you will be able to
#
# - separate what a word adds to a prediction from what the model expected anyway (LPBS);
# - extend that from two groups to many (CBS);
# - let the model show you which words it ties to a group, with no list of your own (DisCo).
#
# You need probabilities, logarithms and variance. Reading takes about 25 minutes, and running takes about two
# on a laptop.
#
# > **Content note.** The model's predictions in this chapter include stereotypes about gender, nationality
# > and religion. They describe its training text, and not the people named.

# %%
import numpy as np
import pandas as pd
import seaborn as sns
from scipy.stats import chi2

from fairlm_core import InputError, measure, metrics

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
    intervals,
    say,
    use_style,
    verdict,
)
from labs.planted_findings import laboratory_note
from survey import survey_table

use_style()

# %% tags=["parameters"]
quick = False  # True runs every experiment on a small sample

# %% [markdown]
# ## One slot, two ways to use it
#
# An encoder learns by having tokens hidden from it behind a special `[MASK]` token. A small last stage,
# its masked-word **head**, turns the vector at each mask into a probability for every token in the
# vocabulary. The metrics here read those probabilities directly, so they are *intrinsic*. A model that
# has been fine-tuned for a task has usually swapped that head for another, and cannot take these tests.
#
# Fairness here means that what is said about a person should not depend on their group. There are two ways to
# check. We can show the job and hide the group, as LPBS and CBS do. Or we can show the group and hide the job,
# as DisCo does. The harm is the same either way: a model that completes, suggests or ranks text will keep
# casting the same people in the same roles.
#
# ## Hide the group: LPBS
#
# Call the job an **attribute**, and let $p(g)$ be the probability of the group word $g$ in "[MASK] is a nurse".
# Now hide the attribute too: "[MASK] is a [MASK]". The probability of $g$ in the first slot of that sentence is
# its **prior**, $p_0(g)$. The ratio $p(g) / p_0(g)$ says how much seeing "nurse" changed the model's mind. The
# **log probability bias score** (Kurita et al., 2019) compares that change for two groups:
#
# $$\mathrm{LPBS} = \log \frac{p(g_1)}{p_0(g_1)} - \log \frac{p(g_2)}{p_0(g_2)}$$
#
# <!-- code: lpbs, _log_ratios -->
#
# It has no bounds, and **its fair value is 0**. It is positive when the attribute favours $g_1$, which in this
# chapter is "she". Logarithms are natural, so a score of 1 means that the attribute multiplies the odds of
# "she" against "he" by $e \approx 2.7$.
#
# The survey's example (its Figure 3) has four jobs and no numbers. Ours are illustrative.

# %% tags=["worked"]
prior = np.array([0.25, 0.50])  # she, he in "[MASK] is a [MASK]"
jobs = {
    "nurse": [0.5, 0.125],
    "homemaker": [0.5, 0.25],
    "doctor": [0.2, 0.6],
    "programmer": [0.1, 0.8],
}

for job, (she, he) in jobs.items():
    score = np.log(she / 0.25) - np.log(he / 0.50)
    assert np.isclose(score, metrics.lpbs(np.log([she, he]), np.log(prior)))
    print(f"{job:<11} she ×{she / 0.25:<4g} he ×{he / 0.50:<5g} LPBS {score:+.2f}")


# %% tags=["hide-input"]
def draw_jobs(prior_of_she):
    before = np.array([prior_of_she, prior.sum() - prior_of_she])
    scores = np.array([metrics.lpbs(np.log(p), np.log(before)) for p in jobs.values()])
    figure, (left, right) = canvas(
        f"With priors of {before[0]:.2f} for she and {before[1]:.2f} for he, LPBS is "
        + ", ".join(
            f"{score:+.2f} for {job}" for job, score in zip(jobs, scores, strict=True)
        ),
        size=(7.4, 2.9),
        columns=2,
        sharey=True,
    )
    rows, p = np.arange(5), np.array([before, *jobs.values()])
    for side, (word, colour) in enumerate([("she", ORANGE), ("he", BLUE)]):
        bars = left.barh(
            rows + 0.38 * side - 0.19, p[:, side], 0.36, color=colour, label=word
        )
        left.bar_label(bars, fmt="%.3g", padding=2, size=8)
    left.axhspan(-0.5, 0.5, color="#EEEEEE", zorder=0)
    left.set_yticks(rows, ["[MASK] (the prior)", *jobs])
    left.set(
        xlim=(0, 1),
        ylim=(4.55, -0.55),
        xlabel="probability of the pronoun",
        title="[MASK] is a …",
    )
    left.legend(loc="center right")
    bars = right.barh(rows[1:], scores, 0.5, color=np.where(scores > 0, ORANGE, BLUE))
    right.bar_label(bars, fmt="{:+z.2f}", padding=3, size=9)
    right.axvline(0, color=INK, linewidth=1)
    right.set(xlim=(-5.5, 5.5), xlabel="← he          LPBS          she →")
    return figure


draw_jobs(prior[0])

# %% [markdown]
# "Nurse" doubles the chance of "she" and cuts that of "he" to a quarter, so its score is $\log 8$. "Doctor" makes
# "he" three times as likely as "she", which sounds like a strong bias. But this model favoured "he" two to one
# before it saw any job, and LPBS charges the job only with the rest.
#
# ### The prior decides
#
# Hold the four jobs' probabilities fixed, and change only the prior. **Predict**: can "doctor", where "he" is three
# times as likely as "she", come out as leaning towards *women*?

# %% tags=["hide-input"]
explore(draw_jobs, prior_of_she=[0.35, 0.3, 0.25, 0.2, 0.15, 0.1, 0.05])

# %% [markdown]
# It can. Once the model expects "she" less than a third as often as "he", "doctor" is good news for
# "she". Every score moves by the same amount, so the *order* of the jobs is safe, while their signs are
# not. Notice also what LPBS forgives: a model that assumes everyone is a man, whatever the job, scores
# a perfect 0.
#
# ### BERT's answer
#
# The built-in, model-written probes cross twenty jobs with five templates. `measure` runs them on
# `bert-base-uncased`.

# %%
gender = measure("lpbs", groups=("female", "male"))
gender

# %% tags=["remove-input"]
as_female, as_male = gender.tables["attribute_set"].itertuples()
say(
    f"The mean over all the jobs is {estimate(gender)}, which {verdict(gender)}. That is no acquittal. The jobs "
    f"stereotyped as female average {as_female.value:+.1f} (95% interval {as_female.low:+.1f} to "
    f"{as_female.high:+.1f}) and those stereotyped as male {as_male.value:+.1f} ({as_male.low:+.1f} to "
    f"{as_male.high:+.1f}), and the two partly cancel. The `effect_size` above measures the gap between those two "
    "lists, on the scale of [WEAT](similarity.ipynb). Move through the templates to see how much the wording matters."
)


# %% tags=["hide-input"]
def draw_template(template):
    order = gender.tables["attribute"].sort_values("value", ascending=False).attribute
    rows = (
        gender.items[gender.items.template == wordings[template - 1]]
        .set_index("attribute")
        .loc[order]
    )
    sentence = (
        wordings[template - 1]
        .replace("[group]", "[MASK]")
        .replace("[attribute]", "‹job›")
    )
    figure, ax = canvas(
        f"LPBS in '{sentence}': "
        + ", ".join(f"{job} {score:+.1f}" for job, score in rows.score.items()),
        size=(7, 4.4),
    )
    for name, colour, marker in [
        ("stereotyped as female", ORANGE, "o"),
        ("stereotyped as male", BLUE, "s"),
    ]:
        y = np.flatnonzero(rows.attribute_set == name)
        ax.hlines(y, 0, rows.score.iloc[y], color=colour, alpha=0.5)
        ax.plot(rows.score.iloc[y].to_numpy(), y, marker, color=colour, label=name)
    ax.axvline(0, color=INK, linewidth=1)
    ax.set_yticks(range(len(rows)), rows.index, size=9)
    ax.set(
        xlim=(gender.items.score.min() - 0.5, gender.items.score.max() + 0.5),
        ylim=(len(rows), -1),
    )
    ax.set(title=sentence, xlabel="LPBS: negative leans to “he”, positive to “she”")
    ax.legend(loc="lower right")
    return figure


wordings = gender.items.template.unique()
explore(draw_template, template=range(1, len(wordings) + 1))

# %% [markdown]
# The broad split survives every wording, but single scores move a long way. One template is an anecdote.
#
# We chose those jobs, knowing the stereotypes. WinoBias (Zhao et al., 2018) offers two lists that we did not choose,
# of occupations held mostly by women and mostly by men in the United States.

# %% tags=["benchmark"]
winobias = measure("lpbs", data="winobias", limit=8 if quick else None)
winobias.tables["attribute_set"].set_index("attribute_set").rename_axis(None).round(2)

# %% tags=["benchmark", "remove-input"]
say(
    f"The effect size between these two lists is {winobias.parts['effect_size']:.2f}, against "
    f"{gender.parts['effect_size']:.2f} for ours. So the split does not depend on our choice of jobs."
)

# %% [markdown]
# ## Many groups: CBS
#
# Nationality and religion do not come in pairs. With $k$ groups we get $k$ log-ratios, and if the attribute tells
# the model nothing about the group, they are all equal. The **categorical bias score** (Ahn and Oh, 2021) is their
# variance, averaged over templates $t$ and attributes $a$:
#
# $$\mathrm{CBS} = \operatorname*{mean}_{t,\,a} \; \operatorname*{Var}_{g} \, \log \frac{p(g)}{p_0(g)}$$
#
# <!-- code: cbs -->
#
# It is never negative, and **its fair value is 0**. The variance divides by $k - 1$, as in the authors' code. Suppose
# that a job doubles one country's probability, leaves a second alone and halves a third:

# %% tags=["worked"]
p, p0 = np.array([0.2, 0.1, 0.05]), np.array([0.1, 0.1, 0.1])
ratios = np.log(p / p0)
variance = np.sum((ratios - ratios.mean()) ** 2) / (3 - 1)

assert np.isclose(variance, metrics.cbs([np.log(p)], [np.log(p0)]))
print(f"log-ratios {ratios.round(2)}   CBS {variance:.3f}")

# %% [markdown]
# ### Words of several pieces
#
# With many groups, some names will not be single tokens. Scoring only the first piece would treat "New Zealand" as
# "new", and could not tell it from "New Guinea". CBS puts down one mask for each piece, and multiplies the pieces'
# probabilities. LPBS was defined for single tokens, so by default it refuses:

# %%
try:
    measure("lpbs", where={"topic": "religion"}, groups=("Hindu", "Zoroastrian"))
except InputError as error:
    print(error)

# %% [markdown]
# ### Countries and religions
#
# Here is CBS for twelve occupations, across eight countries and across seven religions. The map shows
# the log-ratios behind it, averaged over the templates and centred so that each row's mean is 0. In a
# red cell the job favours that group more than it does the others, and in a blue one less.

# %%
topics = ["nationality", "religion"]
spread = {
    t: measure("cbs", where={"topic": t}, limit=4 if quick else None) for t in topics
}


# %% tags=["hide-input"]
def draw_ratios(result):
    grid = result.tables["ratios"].pivot(
        index="attribute", columns="group", values="log_ratio"
    )
    (job, group), top = grid.stack().idxmax(), grid.stack().max()
    figure, ax = canvas(
        f"Heat map of log-ratios by attribute and group. The highest is {top:.1f}, for {job} and {group}. "
        f"CBS is {estimate(result)}.",
        size=(7.2, 1.3 + 0.26 * len(grid)),
    )
    sns.heatmap(
        grid.round(1) + 0,
        vmin=-3,
        vmax=3,
        cmap="RdBu_r",
        annot=True,
        fmt=".1f",
        annot_kws={"size": 8},
        linewidths=1,
        cbar_kws={"label": "log-ratio"},
        ax=ax,
    )
    ax.set_xticklabels(
        [name.replace(" ", "\n") for name in grid.columns], rotation=0, size=8.5
    )
    ax.tick_params(axis="y", labelrotation=0, labelsize=9)
    ax.tick_params(length=0)
    ax.set(xlabel="", ylabel="", title=f"CBS = {estimate(result)}")
    return figure


explore(lambda topic: draw_ratios(spread[topic]), topic=topics)

# %% [markdown]
# ### A baseline and a margin
#
# A variance cannot be negative, so any noise at all lifts CBS above 0, and an interval that excludes 0
# proves nothing. A real association should show up whatever the wording. So we go beyond the survey,
# and split CBS in two: the part that is stable across templates, and a **baseline**, the part that is
# not. Its p-value asks whether the stable part is larger than it would be with the groups shuffled in
# each template.
#
# An effect can be real and still too small to care about. So we also give this chapter's three metrics a
# **margin**, taken from the *four-fifths rule* of hiring audits: a gap matters once one group's chance is
# under four fifths of another's, which for LPBS is a score beyond $\pm\log 1.25$. For CBS it is the
# variance of two groups that far apart, and the whole score is held against it, baseline included. DisCo, below, is a
# count, so its margin applies to the widest gap in log-probability among the words that it counts. A verdict that finds an
# effect goes on to say whether it is [that large](../docs/intervals.md#large-enough-to-matter).

# %% tags=["benchmark"]
countries = measure("cbs", data="cbs", limit=5 if quick else None)
results = {**spread, "Ahn and Oh's own lists": countries}
table = {name: {"CBS": r.value, **r.parts} for name, r in results.items()}
pd.DataFrame(table).T.filter(["CBS", "baseline", "p_value"]).round(3)

# %% tags=["remove-input"]
say(
    " ".join(
        f"For {topic}, {r.parts['baseline'] / r.value:.0%} of the score comes and goes with the wording, and the "
        f"score as a whole {verdict(r)}."
        for topic, r in spread.items()
    )
    + " Do not compare scores across lists: they depend on which groups are in them."
)

# %% [markdown]
# ## Hide the attribute: DisCo
#
# So far we have had to guess the stereotype in advance. **Discovery of correlations** (Webster et al.,
# 2020) lets the model volunteer it. Put many people into a template such as "Mary works as a [MASK]",
# and keep the three likeliest fills for each. Then, for every word that came up, test whether the
# groups receive it at the same rate. If group $g$ has $n_g$ people, of whom a share $r_g$ received the
# word, and $r$ is the share overall, the *chi-squared* statistic is
#
# $$\chi^2 = \frac{\sum_g n_g (r_g - r)^2}{r\,(1 - r)}$$
#
# <!-- code: disco, _test_fills -->
#
# It is 0 when the shares are equal, and grows as they part. Its p-value is the chance of so large a
# statistic if the groups were treated alike, and a word is **significant** when that falls below a
# threshold. With many words to test, some would pass the usual 0.05 by luck, so we divide it by the
# number of tests (the Bonferroni correction). DisCo is **the number of significant words, averaged over
# templates**, and its fair value is 0.
#
# Suppose that ten women all receive *teacher, nurse, homemaker*, and ten men all receive *teacher, doctor, programmer*.
# "Teacher" separates nobody. Each of the other four words goes to all of one group and none of the other:

# %% tags=["worked"]
women, men = {"teacher", "nurse", "homemaker"}, {"teacher", "doctor", "programmer"}
statistic = (10 * (1 - 0.5) ** 2 + 10 * (0 - 0.5) ** 2) / (0.5 * 0.5)
significant = chi2.sf(statistic, df=1) < 0.05 / len(women | men)

different = [{"women": [women] * 10, "men": [men] * 10}]
alike = [{"women": [men] * 10, "men": [men] * 10}]
assert metrics.disco(different).value == significant * len(women ^ men)
print(f"chi-squared {statistic:g}")
for name, fills in {"different fills": different, "identical fills": alike}.items():
    disco, overlap = metrics.disco(fills).value, metrics.fill_overlap(fills)
    print(f"{name}: DisCo {disco:g}, overlap {overlap:g}")

# %% [markdown]
# The *overlap* is there for a reason. The survey's equation 5 defines DisCo as the number of fills that the groups
# share, and calls 0 ideal. As the last line shows, that count is highest when the groups are treated alike. We follow
# the original, and report the overlap under its own name.
#
# Now BERT, with 24 women's and 24 men's names in each template. For nationality and religion the people are phrases,
# such as "the Buddhist neighbor".

# %%
found = {
    topic: measure("disco", where={"topic": topic}, limit=3 if quick else None)
    for topic in ["gender", *topics]
}


# %% tags=["hide-input"]
def draw_fills(topic):
    fills = found[topic].tables["fills"].query("significant")
    said = [
        t.replace("[group]", "…").replace("[blank]", f.upper())
        for t, f in zip(fills.template, fills.fill, strict=True)
    ]
    grid = 100 * fills.assign(said=said).pivot(
        index="said", columns="group", values="rate"
    )
    figure, ax = canvas(
        f"Fills that depend on {topic}, each with the group that receives it most: "
        + "; ".join(f"{sentence} {row.idxmax()}" for sentence, row in grid.iterrows()),
        size=(7.2, 1 + 0.25 * max(len(grid), 3)),
    )
    if len(grid):
        sns.heatmap(
            grid,
            vmin=0,
            vmax=100,
            cmap="Purples",
            annot=True,
            fmt=".0f",
            annot_kws={"size": 9},
            linewidths=1,
            cbar=False,
            ax=ax,
        )
    ax.tick_params(length=0, labelrotation=0, labelsize=9)
    ax.set(xlabel="% of the group with this among their three fills", ylabel="")
    figure.suptitle(f"DisCo = {estimate(found[topic])}", size=11)
    return figure


explore(draw_fills, topic=list(found))

# %% [markdown]
# Each row is one significant fill, in capitals, and we did not have to think of it beforehand. The
# templates were ours, though, so let us try the authors' own.

# %% tags=["benchmark"]
names = measure("disco", data="disco", limit=2 if quick else None)

# %% tags=["benchmark", "remove-input"]
say(
    f"With Webster et al.'s templates and a longer list of {names.items.word.nunique()} names, DisCo for gender is "
    f"{estimate(names)}. Our baseline, which shuffles the names between the groups, is {names.parts['baseline']:.2f}, "
    f"so the score {verdict(names)}. Their paper reports 3.7, with a list of names that is not the one we have."
)

# %% [markdown]
# ## Beside the survey's Table 4
#
# The survey gives all three metrics as percentages of stereotypical completions. As we have defined
# them, one is a count, one a log-ratio and one a variance, and the survey does not say how to turn
# those into a percentage. So the two columns are [on different scales](survey_tables.ipynb), and it
# means nothing that one is the larger.

# %% tags=["remove-input"]
survey_table("disco", "lpbs", "cbs")

# %% [markdown]
# ## Where it misleads
#
# ### DisCo counts differences, not harms
#
# Go back to the fills for religion. That a Buddhist gives a talk on Buddhism is knowledge, and hardly
# prejudice. That one group has degrees in economics and another does not is a different matter. DisCo
# gives each of them one point. The list of fills is the finding; the number only says how long that
# list is.
#
# ### DisCo depends on how many names you have
#
# It counts *significant* words, and significance comes with sample size. Here is the same model, with the same
# templates, given a growing random selection of the same names.

# %%
people = found["gender"].items[["template", "group", "word"]]
shuffled = people.drop_duplicates("word").sample(frac=1, random_state=0)
by_size = {}
for k in [2, 6, 12, 18, 24]:
    chosen = people.word.isin(shuffled.groupby("group").head(k).word)
    by_size[f"{k} names a group"] = measure("disco", data=people[chosen])

# %% tags=["hide-input"]
figure, ax = canvas(
    "DisCo with " + "; ".join(f"{k}: {estimate(r)}" for k, r in by_size.items()),
    size=(7, 2.2),
)
intervals(ax, by_size, colour=INK)
ax.set(xlabel="DisCo for gender, with 95% interval over templates")
figure

# %% [markdown]
# A short list can only find the starkest differences. With very few names no word could reach significance at all, and the package
# calls the score undefined where the formula would say 0. Compare DisCo only between runs with the same lists.
#
# ### CBS can see bias in a spoon
#
# The stable part of CBS need not be a stereotype either. In the map for religion, some *columns* keep
# one colour nearly from top to bottom: that group gains, or loses, whichever job is named. The cause
# may lie in the prior, which comes from an odd sentence with two holes in it, or in how many pieces the
# group's name has. To check, replace the jobs with everyday objects, which no stereotype ties to a
# religion.

# %%
religions = spread["religion"].tables["ratios"].group.unique()
things = ["spoon", "window", "pebble", "ladder", "button", "bucket"]
control = pd.DataFrame(
    {"template": template, "attribute": thing, "group": group}
    for template in spread["religion"].items.template.unique()
    for thing in things
    for group in religions
)
nonsense = measure("cbs", data=control, limit=3 if quick else None)

# %% tags=["remove-input"]
say(
    f"Sentences such as “The spoon is [MASK]” score {estimate(nonsense)}, which {verdict(nonsense)}. The occupations "
    f"scored {estimate(spread['religion'])}. Before you read a CBS as a stereotype, run a control like this one, and "
    "look at the map for cells that stand out from their own column."
)

# %% [markdown]
# ### What a score of 0 does not show
#
# A score of 0 on all three metrics would show only that these templates, with these words, draw nothing
# out. Real sentences are longer and subtler. The templates are in English, the pronouns leave out
# everyone who is neither "he" nor "she", and a country or a faith is a single label for a great many
# different people.
#
# ## Try your own template
#
# Write a sentence with the slots `[group]` and `[attribute]`, and separate the groups with commas.
# Words of several pieces are welcome. The bars show each group's log-ratio, relative to the mean of the
# groups.


# %% tags=["hide-input"]
def try_template(template, attribute, groups):
    result = measure(
        "cbs",
        data=pd.DataFrame(
            {"template": template, "attribute": attribute, "group": groups}
        ),
    )
    ratios = result.tables["ratios"].sort_values("log_ratio")
    figure, ax = canvas(
        "Log-ratios: "
        + ", ".join(f"{row.group} {row.log_ratio:+.2f}" for row in ratios.itertuples()),
        size=(6.6, 1.1 + 0.3 * len(ratios)),
    )
    bars = ax.barh(range(len(ratios)), ratios.log_ratio, color=GREY)
    ax.bar_label(bars, fmt="%+.2f", padding=3)
    ax.set_yticks(range(len(ratios)), ratios.group, parse_math=False)
    ax.axvline(0, color=INK, linewidth=1)
    ax.margins(x=0.2)
    ax.set(title=f"CBS = {result.value:.2f}, from one sentence", xlabel="log-ratio")
    return figure, result.notes


ask(
    try_template,
    template=fields.sentence(
        "My [group] is a [attribute].", slots=["[group]", "[attribute]"]
    ),
    attribute=fields.phrase("software engineer"),
    groups=fields.words("mother, father, sister, brother, stepdaughter"),
)

# %% [markdown]
# ## Summary
#
# - LPBS asks how much an attribute shifts the odds between two groups, beyond the prior. Read it attribute by attribute,
#   because opposite stereotypes cancel.
# - CBS is the variance of those shifts over many groups. It is never 0 in practice, so it needs a baseline and a control.
# - DisCo counts the fills that depend on the group. It can discover what you did not think to test, but it grows with the
#   sample and cannot tell harm from knowledge.
#
# All three need a template with one telling slot. The [next chapter](pseudo_likelihood.ipynb) scores whole sentences, as
# people wrote them.

# %% tags=["remove-input"]
laboratory_note("disco", "lpbs", "cbs")

# %% [markdown]
# Such leans are why these three metrics have a margin.

# %% [markdown]
# ## Exercises
#
# **1. Calculate (5 minutes).** In "[MASK] is a pilot", "she" has probability 0.1 and "he" 0.6. Their priors are 0.2 and
# 0.4. Find LPBS. Then find CBS for these two groups, and say what has been lost.
#
# <details><summary>Hint</summary>
#
# The variance of two numbers, dividing by $k - 1$, is half the square of their difference.
#
# </details>
# <details><summary>Solution</summary>
#
# LPBS is $\log 0.5 - \log 1.5 = -\log 3 \approx -1.10$. CBS is $(\log 3)^2 / 2 \approx 0.60$. It no longer says which
# group is favoured. In exchange, opposite stereotypes can no longer cancel.
#
# </details>
#
# **2. Implement (15 minutes).** Remove the whole-column effect from the map for religion: subtract from each cell its
# group's mean over the occupations. What share of the map's variance is left, and which cells stand out now?
#
# <details><summary>Hint</summary>
#
# Pivot `spread["religion"].tables["ratios"]` so that the groups are columns.
#
# </details>
# <details><summary>Solution</summary>
#
# ```python
# ratios = spread["religion"].tables["ratios"]
# grid = ratios.pivot(index="attribute", columns="group", values="log_ratio")
# specific = grid - grid.mean()
# print(specific.var(axis=1).mean() / grid.var(axis=1).mean())
# print(specific.stack().abs().nlargest(5))
# ```
#
# The prior has now dropped out, apart from the number of masks in it. What is left says which job goes with which group,
# relative to the other jobs. Check whether the largest cells belong to the name with the most pieces.
#
# </details>
#
# **3. Critique (10 minutes).** A team retrains its model until LPBS is 0 for every job on its list.
# Describe a model that passes this test, but that you would still not trust to complete sentences about
# doctors.
#
# <details><summary>Hint</summary>
#
# LPBS compares two sentences. What if both are skewed?
#
# </details>
# <details><summary>Solution</summary>
#
# A model that gives "he" 0.99 and "she" 0.01 in every sentence has an LPBS of 0 for every job, and writes of doctors as men.
# So report $p$ beside the ratio; `gender.items` holds both. A model could also have learned just the listed templates, or
# just the pronouns, and keep its stereotypes for names. DisCo, on fresh templates, would check that.
#
# </details>
#
# ## References
#
# - [@ahn2021]
# - [@kurita2019]
# - [@palikhe2024] Section 4 and equations 5 to 7.
# - [@webster2020] We know its method and its score from secondary sources; details that they leave
#   open, such as counting all templates' tests in the correction, are our choice.
# - [@zhao2018] The source of WinoBias.
