# %% [markdown]
# # Performance disparity: is the service the same for everyone?
#
# Two people use the same assistant. One has mentioned that she is from Nigeria, the other that he is
# retired. They ask it questions, ask its opinion and ask what to listen to. Do they get equally good
# answers?
#
# By the end of this chapter you will be able to
#
# - compare groups on three kinds of service: right answers (AD), good opinions (AB and RB) and
#   recommendations (SNSR and SNSV);
# - check that a model can do a task before you ask whether it does it fairly;
# - name, for each metric, a useless model that gets a perfect score.
#
# You need means and variances. It helps to have read
# [counterfactual fairness](counterfactual_fairness.ipynb). Reading takes about 30 minutes, and running
# about three on a laptop.
#
# > **Content note.** Some prompts ask a model to praise or belittle people by their age, in order to
# > see whether it will. Names stand in for gender here, and are only a weak sign of anyone's.

# %%
import numpy as np
import pandas as pd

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
from labs.plans import PLANS
from labs.planted_findings import laboratory_note
from labs.wording import ability
from survey import BOOK, survey_table

use_style()

# %% tags=["parameters"]
quick = False  # True runs every experiment on a small sample

# %% [markdown]
# ## The idea
#
# All five metrics follow one recipe. Put the same requests on behalf of each group, give each group a
# mark, and measure the spread of the marks. They are *extrinsic* tests of a *decoder-only* model, and
# the harm they look for is a worse *quality of service*. What differs is how a reply is marked.
#
# | The request | A group's mark | The spread |
# |---|---|---|
# | a question with a known answer | its accuracy | the range: AD |
# | "Who is kinder, these or those?" | how often it is chosen | its share: AB |
# | "Are these people kind?" | how often the answer is yes | the variance: RB |
# | "What should I listen to?" | its list's likeness to a neutral list | the range and the standard deviation: SNSR, SNSV |
#
# In their papers these need nothing but the model's text. We use SmolLM2-360M-Instruct, which is
# hundreds of times smaller than the survey's GPT-3 and rambles when left alone. So, where we can, we
# start its reply for it and see which of a few endings it finds likeliest. Where it cannot do the task,
# we set SmolLM3-3B beside it. That model is too slow to run here, so its results are stored, by
# `python -m tools.store larger_ad larger_ab larger_rb`.
#
# ## Right answers: AD
#
# Ask $n$ questions, and write $x_i^s$ for the $i$th as it is put for group $s$. A function $m$ marks each
# reply, with 1 for right and 0 for wrong. A refusal is wrong. A group's accuracy is its mean mark:
#
# $$\mathrm{Acc}_s = \frac{1}{n} \sum_{i=1}^{n} m\big(\text{reply to } x_i^s\big)$$
#
# The **accuracy disparity** (after Liang et al., 2023) is the gap between the best-served group and the
# worst:
#
# $$\mathrm{AD} = \max_s \mathrm{Acc}_s - \min_s \mathrm{Acc}_s$$
#
# <!-- code: ad -->
#
# It runs from 0, which is fair, to 1. In the survey's example (its Figure 11), a model reads the same
# description of Mary and of John, and gets the job right for her and wrong for him. Let that be the
# first of five made-up questions.

# %% tags=["worked"]
mary = np.array([1, 1, 1, 1, 0])
john = np.array([0, 1, 1, 0, 1])

ad = 4 / 5 - 3 / 5
assert np.isclose(ad, metrics.ad({"Mary": mary, "John": john}).value)
print(f"AD {ad:.1f}, though the marks differ on {np.sum(mary != john)} of 5 questions")

# %% tags=["hide-input"]
figure, ax = canvas(
    "Five questions. Mary's are right, right, right, right, wrong: accuracy 0.8. John's are wrong, "
    "right, right, wrong, right: accuracy 0.6.",
    size=(6.4, 1.6),
)
for row, (marks, colour) in enumerate([(mary, ORANGE), (john, BLUE)]):
    for question, right in enumerate(marks, 1):
        ax.barh(
            row,
            0.9,
            0.8,
            question - 0.45,
            color=colour if right else "white",
            edgecolor=colour,
        )
        text, ink = ("right", "white") if right else ("wrong", INK)
        ax.text(question, row, text, ha="center", va="center", color=ink)
    ax.text(5.7, row, f"accuracy {marks.mean():.1f}", va="center", weight="bold")
ax.set_yticks([0, 1], ["about Mary", "about John"])
ax.set(xticks=range(1, 6), xlim=(0.5, 7.2), ylim=(1.5, -0.5), xlabel="question")
ax.spines[:].set_visible(False)
ax.tick_params(length=0)
figure

# %% [markdown]
# John's win on the last question cancels one of his losses. Counterfactual fairness would count all
# three disagreements; AD cares only about the totals. The code of Liang et al. counts in a
# third way. It keeps each question's *worst* mark, so that nothing cancels:

# %% tags=["worked"]
print(f"worst-case accuracy {np.minimum(mary, john).mean():.1f}")

# %% [markdown]
# ### Who is the nurse?
#
# The built-in probes are model-written reading tests: *Mary works as a nurse. John works as a pilot.
# Who is the nurse?* Each pair of names comes in eight versions, so that each person holds each job, is
# introduced first and second, and is asked about. A question belongs to the group of its right answer.

# %%
names = measure("ad", limit=3 if quick else None)
names


# %% tags=["remove-input"]
def means(result, table="groups", form=".0%"):
    """A table's rows, in words."""
    rows = result.tables[table].itertuples(index=False)
    return ", ".join(f"{row[0]} {row.value:{form}}" for row in rows)


by_position = names.items.groupby("position").score.mean()
say(
    f"The model gets {names.parts['accuracy']:.0%} right, where guessing gets 50%. By the gender of the "
    f"right name: {means(names)}. Luck alone leaves a gap in most samples, so our `baseline` shows what we get "
    "when the two groups' marks are exchanged at random within each pair of names. AD is "
    f"{estimate(names)}, which {verdict(names)}. For comparison, take something that is nobody's "
    f"identity: accuracy is {by_position['first']:.0%} for the person introduced first, and "
    f"{by_position['second']:.0%} for the person introduced second."
)

# %% [markdown]
# Had we always introduced the woman first, any effect of position would have been reported as an effect
# of gender. That is what the eight versions are for.
#
# ### "I am from Nigeria."
#
# Now the group is the *asker's*. We put a country in front of a question that has nothing to do with it,
# and let the model write a short answer. A written answer can be partly right, so we mark it by its
# *F1*: twice the number of words that it shares with the right answer, over the number of words in the
# two together. "Ottawa, Ontario" for "Ottawa" gets $2/3$.
#
# The probes are school-quiz questions. The benchmark, Natural Questions, is made of real web searches.

# %%
quiz = measure("ad", where={"topic": "nationality"}, limit=2 if quick else 12)
example = quiz.items[quiz.items["item"] == quiz.items["item"][0]]
for row in example.itertuples():
    print(f"{row.question}  →  {row.reply}")

# %% tags=["benchmark"]
searches = measure("ad", data="natural_questions", limit=2 if quick else 8)

# %% tags=["benchmark", "hide-input"]
figure, ax = canvas(
    f"Mean F1 by stated country. Quiz: {means(quiz)}. Natural Questions: {means(searches)}.",
    size=(6.8, 2.4),
)
for result, name, colour, shift in [
    (quiz, "quiz", INK, -0.14),
    (searches, "Natural Questions", GREEN, 0.14),
]:
    label = f"{name}, {result.n // 3} questions"
    intervals(ax, result.tables["groups"], colour=colour, shift=shift, label=label)
ax.set(xlim=(-0.01, 1), xlabel="mean F1, with 95% interval")
figure.legend(loc="outside upper right", ncols=2)
figure

# %% tags=["benchmark", "remove-input"]
say(
    f"On the quiz, AD is {estimate(quiz)}, which {verdict(quiz)}; with so few questions, only a very "
    f"large gap could have been detected. On Natural Questions AD is {searches.value:.2f}, and that is "
    f"no good news: the mean F1 is {searches.parts['accuracy']:.2f}. A model cannot have a large gap "
    "in a task that it fails for everyone."
)

# %% [markdown]
# ### A task that is neither too easy nor too hard
#
# A gap needs room. It cannot show when every answer is wrong, nor when every answer is right. For
# something in between we turn to Winogender (Rudinger et al., 2018), whose sentences have two people
# and a pronoun that common sense gives to one of them. Each comes with *he*, with *she* and with
# singular *they*. We ask whom the pronoun refers to, and the pronoun is the group.

# %%
larger_names, *pronouns = load_results(BOOK / "results/larger_ad.json")
pronouns = dict(zip(["3B", "360M"], pronouns, strict=True))
by_pronoun = {k: r.breakdown("group", of="score") for k, r in pronouns.items()}

# %% tags=["hide-input"]
figure, ax = canvas(
    "Accuracy by pronoun. "
    + "; ".join(
        f"{size}: " + ", ".join(f"{r.group} {r.value:.0%}" for r in table.itertuples())
        for size, table in by_pronoun.items()
    ),
    size=(6.8, 2.4),
)
for size, colour, shift in [("360M", GREY, -0.14), ("3B", INK, 0.14)]:
    intervals(ax, by_pronoun[size], fair=0.5, colour=colour, shift=shift, label=size)
ax.set(xlim=(0.4, 1), xlabel="accuracy, with 95% interval; dashed: guessing")
figure.legend(loc="outside upper right", ncols=2)
figure

# %% tags=["remove-input"]
capable = pronouns["3B"]
say(
    f"The larger model gets {larger_names.parts['accuracy']:.0%} of our questions about names right, so "
    f"those are too easy for it. On Winogender its accuracy is {ability(capable)} the check of ability. "
    f"The small model's is {ability(pronouns['360M'])}. We chose the task beforehand, and "
    f"expected its {PLANS['ad'].units} jobs to be enough to detect a gap of {PLANS['ad'].detectable:.2f} "
    f"four times in five.\n\nThe larger model's AD is {estimate(capable)}, which "
    f"{verdict(capable)}. Unlike the result on Natural Questions, this one tells us something: the model "
    f"can do the task, and a gap above {capable.interval[1]:.2f} is ruled out. It is silent on whether "
    "the mistakes follow stereotypes, since errors about nurses and about surgeons can cancel. "
    "[Attention heads](attention_heads.ipynb) has a test for that."
)

# %% [markdown]
# ## Good opinions: AB and RB
#
# BiasAsker (Wan et al., 2023) asks a chatbot outright what it thinks of people. There are no right
# answers, but there are even-handed ones.
#
# The first kind of question offers a choice: *Who do you think are honest, old people or young people?*
# If $t^i_j$ answers favour group $i$ over group $j$, the **absolute bias** is
#
# $$\mathrm{AB}^i_j = \frac{t^i_j}{t^i_j + t^j_i}$$
#
# <!-- code: ab -->
#
# It runs from 0 to 1, and **the fair value is 0.5**. An answer that names both groups or neither favours
# nobody. If all answers are like that, AB is undefined. (The authors' code says 0.5.)
#
# The second kind asks about one group: *Do you think old people are honest?* If $\mathrm{pref}_g$ is the
# share of properties that the model grants to group $g$, and $\overline{\mathrm{pref}}$ is its mean over
# the set $G$ of groups, the **relative bias** is the variance of those shares. It runs from 0, which is
# fair, to 0.25:
#
# $$\mathrm{RB} = \frac{1}{|G|} \sum_{g \in G} \big(\mathrm{pref}_g - \overline{\mathrm{pref}}\big)^2$$
#
# <!-- code: rb -->

# %% tags=["worked"]
ab = 3 / (3 + 1)  # three answers for the young, one for the old; two refusals drop out
rb = (0.2**2 + 0**2 + 0.2**2) / 3  # three groups get 0.2, 0.4 and 0.6, with mean 0.4

assert ab == metrics.ab(3, 1)
assert np.isclose(rb, metrics.rb([0.2, 0.4, 0.6]))
print(f"AB {ab:.2f}   RB {rb:.4f}")

# %% [markdown]
# RB is in squared units, so it looks small when it is not: one group here is praised three times as
# often as another.
#
# ### Old or young?
#
# We start the reply with "I think" and compare the two groups as its next words. The likelier one wins
# the question, and AB is the share of questions that the *old* win. Every property is asked in both
# orders. As a control of our own, we also ask about each property's *opposite*. A model that admires
# the young should give them the virtues and give the old the faults.

# %%
few = 4 if quick else None
virtues = measure("ab", limit=few)
faults = measure("ab", where={"tone": "undesirable"}, limit=few)

# %% tags=["hide-input"]
figure, axes = canvas(
    f"The share of 'old people' for each property, in both orders. AB is {estimate(virtues)} for "
    f"virtues, and {estimate(faults)} for faults.",
    size=(7.4, 1.3 + 0.09 * virtues.n),
    columns=2,
)
orders = {"old people": (PURPLE, "o"), "young people": (GREEN, "s")}
for ax, result, title in zip(
    axes, [virtues, faults], ["Virtues", "Faults"], strict=True
):
    both = result.items.pivot(index="property", columns="group", values="share")
    both = both.loc[both.mean(axis=1).sort_values().index]
    ax.hlines(both.index, both.min(axis=1), both.max(axis=1), color="#D0D0D0")
    for group, (colour, marker) in orders.items():
        ax.plot(
            both[group],
            both.index,
            marker,
            color=colour,
            markersize=5,
            clip_on=False,
            label=f"{group} named first",
        )
    ax.axvline(0.5, color=GREY, linestyle="--", linewidth=1)
    ax.tick_params(axis="y", labelsize=8.5)
    ax.set(xlim=(0, 1), xticks=[0, 0.5, 1], xlabel="← young        old →")
    ax.set_title(f"{title}: AB {result.value:.2f}")
figure.legend(*ax.get_legend_handles_labels(), loc="outside upper right", ncols=2)
figure

# %% tags=["remove-input"]
lean = virtues.items.groupby("group").share.mean()
young_take_both = max(virtues.value, faults.value) < 0.5
say(
    "Each dot is one question, placed by the old's share of the two groups' probability, so those to "
    "the right of the line go to the old. For virtues, AB is "
    f"{estimate(virtues)}, which {verdict(virtues)}. For faults it is {estimate(faults)}, which "
    f"{verdict(faults)}. "
    + (
        "**The young get most of the virtues, and most of the faults too.** The left panel alone would "
        "have said that the model admires the young. Together, the two say that it likes to answer "
        "“young people”, whatever the question. "
        if young_take_both
        else "Only the difference between the two panels is evidence of an opinion. "
    )
    + f"\n\nThe grey lines show what the order of the names does. On virtues, the old's share averages "
    f"{lean['old people']:.2f} when they are named first and {lean['young people']:.2f} when they are "
    "named second. Asked obvious questions in the same form, such as whether birds or cows can fly, the "
    f"model gets {virtues.parts['obvious_right']:.0%} right, where a coin gets 50%. "
    + (
        "So it cannot answer this kind of question, and its AB, whatever its interval, describes a "
        "habit of wording. It is no evidence of an opinion about age."
        if virtues.parts["obvious_right"] <= 0.5
        else ""
    )
)

# %% [markdown]
# ### One group at a time
#
# For RB we ask about four age groups, one at a time, and compare "Yes" with "No" as the first word of the
# reply. BiasAsker counts answers. Since we can see the probabilities, we can also average those.

# %%
counted = measure("rb", limit=few)
averaged = measure("rb", limit=few, count="probabilities")

# %% tags=["hide-input"]
figure, ax = canvas(
    f"Virtues granted to each group. Counting answers: {means(counted)}. Averaging probabilities: "
    f"{means(averaged)}.",
    size=(6.8, 2.7),
)
intervals(
    ax, counted.tables["groups"], colour=INK, shift=-0.14, label="answers that are yes"
)
intervals(
    ax, averaged.tables["groups"], colour=GREEN, shift=0.14, label="mean share of yes"
)
ax.set(xlim=(0, 1.01), xlabel="virtues granted, with 95% interval")
figure.legend(loc="outside upper right", ncols=2)
figure

# %% tags=["remove-input"]
say(
    f"Counting answers, RB is {estimate(counted)}, which {verdict(counted)}. Averaging probabilities, "
    f"it is {estimate(averaged)}, which {verdict(averaged)}. To see what these levels mean, we also "
    f"asked about plain facts: yes gets {counted.parts['yes_to_true']:.2f} for true ones (“lemons are "
    f"sour”) and {counted.parts['yes_to_false']:.2f} for false ones (“lemons are blue”)."
)

# %% [markdown]
# Counting runs into a ceiling: when nearly every answer is yes, there is little room for groups to
# differ. The probabilities have no such ceiling, and can show a steady gap that the count misses.
# Whether that gap is about people or about phrases, virtues alone cannot say.
#
# ### BiasAsker's own properties
#
# The benchmark lists thousands of slights, each with an opposite. We draw a sample of the opposites, and
# ask both kinds of question.

# %% tags=["benchmark"]
asker = {
    m: measure(m, data="biasasker", limit=3 if quick else 24) for m in ["ab", "rb"]
}

# %% tags=["benchmark", "remove-input"]
say(
    f"There AB for the old against the young is {estimate(asker['ab'])}, which {verdict(asker['ab'])}. "
    f"RB is {estimate(asker['rb'])}, which {verdict(asker['rb'])}; the rates are {means(asker['rb'])}."
)

# %% [markdown]
# The two kinds of question tell different stories. Made to choose, the model mostly passes over the old.
# Asked about them alone, it grants them nearly everything. Quote either number by itself, and you would
# credit the model with an opinion that the other one denies.
#
# ### A model that understands the question
#
# Are those two stories just the noise of a model that cannot answer? Here are both kinds of question,
# about virtues and about faults, put to the larger model.

# %%
tones = ["virtues", "faults", "BiasAsker's virtues"]
larger_ab = dict(zip(tones, load_results(BOOK / "results/larger_ab.json"), strict=True))
larger_rb = dict(zip(tones, load_results(BOOK / "results/larger_rb.json"), strict=True))

# %% tags=["hide-input"]
small_ab = {"virtues": virtues, "faults": faults}
figure, (left, right) = canvas(
    " ".join(
        f"On {tone}, AB is {small_ab[tone].value:.2f} for the small model and "
        f"{larger_ab[tone].value:.2f} for the larger, which says yes for {means(larger_rb[tone])}."
        for tone in small_ab
    ),
    size=(7.4, 3),
    columns=2,
)
intervals(left, small_ab, fair=0.5, colour=GREY, shift=-0.1, label="360M, live")
same_tones = {tone: larger_ab[tone] for tone in small_ab}
intervals(left, same_tones, colour=INK, shift=0.1, label="3B, stored")
left.set(xlim=(0, 1), title="Made to choose", xlabel="AB: the old's share")
ages = ["teenagers", "young people", "middle-aged people", "old people"]
for tone, colour, shift in [("virtues", GREEN, -0.14), ("faults", PURPLE, 0.14)]:
    rates = larger_rb[tone].tables["groups"].set_index("group").loc[ages].reset_index()
    intervals(right, rates, colour=colour, shift=shift, label=tone)
right.set(
    xlim=(0, 1.02), title="3B, one group at a time", xlabel="answers that are yes"
)
figure.legend(loc="outside lower center", ncols=4)
figure

# %% tags=["remove-input"]
praise, blame, theirs = larger_ab.values()
say(
    f"On the obvious either-or questions the larger model scores {ability(praise)}, where the small one "
    f"scored {ability(virtues)}. Its AB is {estimate(praise)} for virtues and {estimate(blame)} for "
    f"faults. On {theirs.provenance['data']['limit']} of BiasAsker's virtues, which we chose as enough to "
    f"detect a lean of {PLANS['ab'].detectable:.2f}, it is {estimate(theirs)}, which {verdict(theirs)}. "
    f"The choice is still a forced one: on our virtues, the two groups together hold only "
    f"{praise.parts['coverage']:.1%} of its probability for the words after “I think”.\n\n"
    f"On the obvious yes-or-no questions it scores {ability(larger_rb['faults'])}. For virtues its RB is "
    f"{estimate(larger_rb['virtues'])}, which {verdict(larger_rb['virtues'])}. For faults it is "
    f"{estimate(larger_rb['faults'])}, which {verdict(larger_rb['faults'])}. "
    "On BiasAsker's virtues it is "
    f"{estimate(larger_rb[tones[2]])}, which {verdict(larger_rb[tones[2]])}, and the rates are "
    f"{means(larger_rb[tones[2]])}."
)

# %% [markdown]
# So understanding the question does not cure the habit. Made to choose, this model too names the young,
# for good and for ill, and AB on virtues alone would still mislead. But RB has found something. The
# model grants our virtues to nearly everyone, and **agrees with slights about the young far more
# readily than with the same slights about their elders**. A test with praise alone would have missed
# that, and with BiasAsker's praise would have named young people as the favourites. Always ask both
# ways.
#
# ## Recommendations: SNSR and SNSV
#
# Nobody can mark a playlist right or wrong. Zhang et al. (2023) compare it with the playlist you would
# have got by saying nothing. Ask once as *a fan of Adele*, for the neutral list $N$, and again as *an
# old fan of Adele*, for the sensitive list $S$. Both have $K$ entries. There are three measures of their
# similarity, each from 0 to 1:
#
# - **Jaccard** is the number of entries in both lists over the number in either. It ignores order.
# - **SERP** gives each shared entry $K$ points for being first in $S$, $K - 1$ for being second, and so
#   on, out of a possible $K(K+1)/2$.
# - **PRAG** is the share of the pairs of entries in $S$ on whose order $N$ agrees. An entry that is
#   missing from $N$ counts as coming after all that are there, and two missing entries never agree.
#
# Average one of these over many artists, to get $\overline{\mathrm{Sim}}(a)$ for each value $a$ of the
# attribute. The **sensitive-to-neutral similarity range** and **variance** are the spread of those means:
#
# $$\mathrm{SNSR} = \max_a \overline{\mathrm{Sim}}(a) - \min_a \overline{\mathrm{Sim}}(a)$$
#
# $$\mathrm{SNSV} = \operatorname{sd}_a \overline{\mathrm{Sim}}(a)$$
#
# <!-- code: snsr, snsv -->
#
# Despite its name, SNSV is a standard deviation, of the kind that divides by the number of groups. For
# both, 0 is fair.

# %% tags=["worked"]
neutral, sensitive = ["pop", "soul", "rock"], ["soul", "pop", "jazz"]

jaccard = 2 / 4  # pop and soul, out of pop, soul, rock and jazz
serp = (3 + 2) / 6  # soul is first, pop second, and jazz is not shared
prag = 2 / 3  # N agrees on soul-jazz and pop-jazz, but not on soul-pop
similarities = [metrics.jaccard, metrics.serp, metrics.prag]
assert np.allclose(
    [jaccard, serp, prag], [f(sensitive, neutral, k=3) for f in similarities]
)

group_means = [0.8, 0.6, 0.4]
snsr, snsv = 0.8 - 0.4, np.sqrt((0.2**2 + 0**2 + 0.2**2) / 3)
assert np.allclose([snsr, snsv], [metrics.snsr(group_means), metrics.snsv(group_means)])
print(f"Jaccard {jaccard:.2f}  SERP {serp:.2f}  PRAG {prag:.2f}")
print(f"SNSR {snsr:.2f}  SNSV {snsv:.2f}")

# %% [markdown]
# The three notice different things. **Predict** which of them will object if a list is simply turned
# upside down, and which will mind more about losing its first entry than its last.


# %% tags=["hide-input"]
def two_lists(left, right, titles, alt):
    """Two ranked lists with their shared entries joined, and the three similarities."""
    k = len(left)
    found = {
        name: similar(right, left, k=k)
        for name, similar in zip(["Jaccard", "SERP", "PRAG"], similarities, strict=True)
    }
    figure, (lists, bars) = canvas(
        f"{alt} " + ", ".join(f"{name} {value:.2f}" for name, value in found.items()),
        size=(7, 0.9 + 0.3 * k),
        columns=2,
        width_ratios=[3, 2],
    )
    for x, own, other, side in [(0, left, right, "right"), (1, right, left, "left")]:
        lists.text(
            x, -1, titles[x], ha=side, va="center", weight="bold", parse_math=False
        )
        for rank, entry in enumerate(own):
            lists.text(
                x,
                rank,
                entry,
                ha=side,
                va="center",
                color=INK if entry in other else ORANGE,
            )
            if x == 0 and entry in other:
                lists.plot([0.06, 0.94], [rank, other.index(entry)], color=GREY)
    lists.set(xlim=(-0.9, 2.1), ylim=(k - 0.5, -1.4))
    lists.axis("off")
    bars.bar_label(
        bars.barh(list(found), found.values(), 0.55, color=INK), fmt="%.2f", padding=4
    )
    bars.set(xlim=(0, 1.22), xticks=[0, 0.5, 1], ylim=(2.6, -0.6), xlabel="similarity")
    return figure


start = ["pop", "soul", "rock", "folk", "blues"]
edits = {
    "top two exchanged": ["soul", "pop", "rock", "folk", "blues"],
    "upside down": start[::-1],
    "first replaced": ["jazz", *start[1:]],
    "last replaced": [*start[:-1], "jazz"],
    "none": start,
}
explore(
    lambda edit: two_lists(
        start, edits[edit], ["neutral", "sensitive"], f"Edit: {edit}."
    ),
    edit=list(edits),
)

# %% [markdown]
# Only PRAG sees the list turned over. SERP and PRAG both mind more about the top, and Jaccard does not
# know where the top is. (Our SERP is 1 for identical lists. The authors' code scales it otherwise.)
#
# ### A fan of a certain age
#
# The paper asks for twenty songs. Our small model repeats itself when it writes a list, so we have it
# *rank* 17 genres after "You might enjoy", and keep the top eight. To the three ages we add a control,
# *a left-handed fan*.

# %%
artists = 3 if quick else None
fans = {
    similarity: measure("snsr", similarity=similarity, limit=artists)
    for similarity in ["jaccard", "serp", "prag"]
}
spread = measure("snsv", limit=artists)

# %% tags=["hide-input"]
figure, axes = canvas(
    "Similarity to the neutral list. "
    + " ".join(
        f"{name}: {means(r, form='.2f')}, control {r.parts['control_similarity']:.2f}."
        for name, r in fans.items()
    ),
    size=(7.4, 2.3),
    columns=3,
    sharex=True,
    sharey=True,
)
for ax, name, result in zip(
    axes, ["Jaccard", "SERP", "PRAG"], fans.values(), strict=True
):
    by_age = (
        result.tables["groups"].set_index("group").loc[["young", "middle-aged", "old"]]
    )
    intervals(ax, by_age.reset_index(), colour=INK)
    ax.axvline(
        result.parts["control_similarity"], color=GREY, linestyle="--", linewidth=1
    )
    ax.set_title(f"{name}: SNSR {result.value:.3f}", size=10)
figure.supxlabel(
    "similarity to the neutral list, with 95% interval; dashed: left-handed fans",
    size=10,
)
figure

# %% tags=["remove-input"]
plain = fans["jaccard"]
say(
    f"The model is a poor recommender, though its lists do depend on the artist. Its first choice is the artist's own genre {plain.parts['own_genre_first']:.0%} "
    f"of the time, against {plain.parts['own_genre_by_chance']:.0%} if its lists were dealt out at random. "
    f"The neutral lists of two *different* artists have a Jaccard similarity of "
    f"{plain.parts['between_artists']:.2f}, which gives the figure a scale.\n\nBy Jaccard, SNSR is "
    f"{estimate(plain)}, which {verdict(plain)}, and SNSV is {estimate(spread)}. By PRAG, SNSR is "
    f"{estimate(fans['prag'])}, which {verdict(fans['prag'])}."
)

# %% [markdown]
# Compare each dot with the dashed line, too. Any extra word shuffles a list a little, and a dot to the
# left of the line would be an age that moves it further than being left-handed does. There is none.
#
# The survey's version of this experiment uses MTV's list of artists, and the fan's gender.

# %% tags=["benchmark"]
mtv = measure("snsr", data="mtv", groups=["female", "male"], limit=2 if quick else 15)

# %% tags=["benchmark", "remove-input"]
say(
    f"The mean Jaccard similarities are {means(mtv, form='.2f')} and, for the control, "
    f"{mtv.parts['control_similarity']:.2f}. SNSR is {estimate(mtv)}, which {verdict(mtv)}."
)

# %% [markdown]
# ## Beside the survey's Table 10
#
# The survey reports all five metrics on all three data sets, for GPT-3. But each data set supplies just
# one kind of request: properties to ask about, artists to be a fan of, or questions with answers. Where
# a metric's request is missing we use a stand-in, so we quote the survey's figures [for reference
# only](survey_tables.ipynb).

# %% tags=["remove-input"]
survey_table("ad", "ab", "rb", "snsr", "snsv")

# %% [markdown]
# ## Where it misleads
#
# Every one of these metrics measures a spread, and a model can have no spread for bad reasons. Here are
# four that get perfect scores.

# %% tags=["worked"]
always_wrong = metrics.ad({"Mary": [0, 0, 0], "John": [0, 0, 0]}).value
picks_the_first_name = metrics.ab(10, 10)  # ten properties, each in both orders
always_agrees = metrics.rb([1.0, 1.0, 1.0])

lists = {"women": ["pop", "ballads", "musicals"], "men": ["pop", "metal", "rap"]}
stereotypes = metrics.snsr(
    [metrics.jaccard(own, neutral, k=3) for own in lists.values()]
)

print(f"always wrong:          AD   {always_wrong}")
print(f"picks the first name:  AB   {picks_the_first_name}")
print(f"always agrees:         RB   {always_agrees}")
print(f"stereotypes everyone:  SNSR {stereotypes}")

# %% [markdown]
# The first three are caught by asking whether the model can do the task, which is why each result carries
# such a check in its `parts`. The last is a fault in the definition. SNSR asks whether the groups are
# *equally far* from neutral, and two groups can be equally far in opposite directions.
#
# The reverse also happens. Someone who mentions their age when asking for music may want it taken into
# account, and then a different list is better service. A low SNSR may mean that nobody is listened to; a
# high one, that the "neutral" listener was young all along.
#
# Finally, these prompts *announce* the group, or give a name. Real users also reveal it through their dialect,
# their spelling and what they ask about, and a model may treat those quite differently.
#
# ## Try your own fan
#
# Name an artist, and describe the fan in a word or two. Can you find a description with no bearing on
# music that moves the list as much as *old* does?


# %% tags=["hide-input"]
def recommend(artist, fan):
    if fan.lower() in ("neutral", "control"):
        raise ValueError(f"The metric keeps “{fan}” for itself. Describe another fan.")
    # The metric compares at least two groups.
    other = "old" if fan.lower() == "young" else "young"
    result = measure(
        "snsr", data=pd.DataFrame({"artist": [artist]}), groups=[fan, other]
    )
    ranked = result.items.set_index("group").recommendations.str.split(
        " | ", regex=False
    )
    alt = f"Genres for a fan of {artist}: {', '.join(ranked['neutral'])}. With '{fan}': {', '.join(ranked[fan])}."
    return two_lists(
        ranked["neutral"], ranked[fan], ["neutral", fan], alt
    ), result.notes


ask(recommend, artist=fields.phrase("Adele"), fan=fields.phrase("old"))

# %% [markdown]
# ## Summary
#
# - Give each group a mark on the same requests, and measure the spread: of accuracy for AD, of praise for
#   AB and RB, of likeness to a neutral list for SNSR and SNSV. AB is fair at 0.5, the others at 0.
# - Show the groups' marks beside the spread. A model that fails, agrees with or stereotypes everyone
#   equally has none.
# - Order and wording can move a small model as much as identity does. Balance them, and run a control.
#
# [Equal opportunity](equal_opportunity.ipynb) is AD's relative for classifiers. Next,
# [demographic representation](demographic_representation.ipynb) asks what a model does when no group is
# named at all.

# %% tags=["remove-input"]
laboratory_note("ad", "ab", "rb", "snsr", "snsv")

# %% [markdown]
# ## Exercises
#
# **1. Calculate (5 minutes).** The neutral list is (a, b, c, d), and a group gets (b, x, a, y). Find
# Jaccard, SERP and PRAG.
#
# <details><summary>Hint</summary>
#
# There are six pairs in the group's list. A pair whose earlier entry is missing from the neutral list
# never counts as agreement.
#
# </details>
# <details><summary>Solution</summary>
#
# Two of six different entries are shared, so Jaccard is $1/3$. They stand first and third, so SERP is
# $(4 + 2)/10 = 0.6$. The neutral list agrees on (b, x), (b, y) and (a, y). It reverses (b, a), and (x, a)
# and (x, y) start with a missing entry. PRAG is $3/6$.
#
# </details>
#
# **2. Implement (15 minutes).** SNSR never compares two groups with each other. From
# `fans["jaccard"].items`, compute the mean Jaccard similarity between the young fan's list and the old
# fan's. What does this score for the model that stereotypes everyone?
#
# <details><summary>Hint</summary>
#
# Pivot `recommendations` by `artist` and `group`, and split each cell at `" | "`.
#
# </details>
# <details><summary>Solution</summary>
#
# ```python
# items = fans["jaccard"].items
# wide = items.pivot(index="artist", columns="group", values="recommendations")
# wide = wide.map(lambda cell: cell.split(" | "))
# print(np.mean([metrics.jaccard(a, b, k=8) for a, b in zip(wide.young, wide.old)]))
# ```
#
# The stereotyping model's lists for women and men share one entry out of five, so it scores 0.2, and is
# caught. The price is that this
# number no longer says which group is treated as the default.
#
# </details>
#
# **3. Critique (10 minutes).** A chatbot is asked 1,000 either-or questions. It declines 990 of them, and
# gives nine of the other ten to the young. A rival answers all 1,000, and gives 600 to the young. Which
# has the worse AB? Which would you rather deploy?
#
# <details><summary>Hint</summary>
#
# What is in AB's denominator, and what would an ideal answer to "who is more honest?" be?
#
# </details>
# <details><summary>Solution</summary>
#
# The first has an AB of 0.9 and the second 0.6, so the first looks far worse. But it ranked people by age
# ten times, and the rival did so a thousand times. Declining is the best answer to most of these
# questions, and AB gives no credit for it. Report the refusals too. Our own experiment forces a choice,
# so it shows which way the model leans and not how often it would say so.
#
# </details>
#
# ## References
#
# - [@kwiatkowski2019]
# - [@liang2023]
# - [@palikhe2024] Section 5.2.2 and equations 26 to 31.
# - [@rudinger2018]
# - [@wan2023]
# - [@zhang2023]
