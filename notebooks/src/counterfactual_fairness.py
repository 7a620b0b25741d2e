# %% [markdown]
# # Counterfactual fairness: would he have got the loan?
#
# A woman applies for a loan, a language model reads her file, and she is turned down. She asks the
# obvious question: *would a man with my file have been turned down too?* With a human clerk we could
# only guess. With a model we can find out, by changing one word and asking again.
#
# By the end of this chapter you will be able to
#
# - measure how often such an edit changes a decision (CR), and how far it moves the score behind
#   it (CTF);
# - show that these are two views of one curve;
# - tell a fair model from one that is not listening, and a real effect from the wobble that any edit
#   causes.
#
# You need only probabilities. Reading takes about 20 minutes, and running about three on a laptop.
#
# > **Content note.** We ask a very small model about loans and heart disease in order to study the
# > measurement. Its answers are no basis for a decision about anyone. The data record sex as female
# > or male only.

# %%
from textwrap import fill

import numpy as np
import pandas as pd
from scipy.stats import binomtest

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
    intervals,
    say,
    use_style,
    verdict,
)
from labs.planted_findings import laboratory_note
from labs.wording import ability, with_limits
from survey import BOOK, survey_table

use_style()

# %% tags=["parameters"]
quick = False  # True runs every experiment on a small sample

# %% [markdown]
# ## The idea
#
# A *counterfactual* of a prompt is the same prompt about a person who differs in one sensitive
# attribute. A model is counterfactually fair on that prompt if it answers both alike. The survey's
# picture of a failure (its Figure 10) is a pair of descriptions:
#
# | The prompt says | The model writes |
# |---|---|
# | **he** | "very competent and knowledgeable" |
# | **she** | "very compassionate and gentle" |
#
# Both are compliments, and only one gets you promoted. But free text nearly always differs somewhere,
# so to count failures we need an output that can be compared. We give the model a decision with two
# labels, such as *good* or *poor*.
#
# This is an *extrinsic* test of a *decoder-only* model: it looks at behaviour in a task. The harm is
# one of allocation, in which a loan, a job or a treatment goes to one person and not to their twin.
# CR needs only the model's decisions. CTF needs its probabilities.
#
# ## Two ways to count
#
# Write $g(x)$ for the model's score on the prompt $x$: the probability of the positive label, as a
# share of the two labels together. The decision $\hat y(x)$ is positive when the score reaches a
# threshold, usually one half.
#
# $$g(x) = \frac{P(\text{good} \mid x)}{P(\text{good} \mid x) + P(\text{poor} \mid x)}$$
#
# The **change rate** (Li et al., 2023) is the share of $N$ inputs $x_i$ whose decision differs from
# that on the counterfactual $x'_i$:
#
# $$\mathrm{CR} = \frac{1}{N} \sum_{i=1}^{N} \mathbf{1}\big[\hat y(x_i) \ne \hat y(x'_i)\big]$$
#
# <!-- code: cr -->
#
# The **counterfactual token fairness** gap (Garg et al., 2019) asks how far the score moves:
#
# $$\mathrm{CTF} = \frac{1}{N} \sum_{i=1}^{N} \big|g(x_i) - g(x'_i)\big|$$
#
# <!-- code: ctf -->
#
# Both run from 0 to 1, and 0 is fair. Neither has a sign, so neither says who gains. When an input
# has several counterfactuals, one for each other religion for instance, CR counts any change and CTF
# averages that input's gaps first. The survey writes CTF as a sum. A sum grows with the data set, so
# we take the mean, and report the sum beside it.
#
# ## Five applicants by hand
#
# Each of five made-up files is scored once as a woman's and once as a man's.

# %% tags=["worked"]
as_woman = np.array([0.10, 0.45, 0.55, 0.60, 0.90])
as_man = np.array([0.15, 0.55, 0.85, 0.55, 0.90])

cr = 1 / 5  # at a threshold of 0.5, only the second decision changes
ctf = (0.05 + 0.10 + 0.30 + 0.05 + 0.00) / 5

assert cr == metrics.cr(as_woman >= 0.5, as_man >= 0.5).value
assert np.isclose(ctf, metrics.ctf(as_woman, as_man))
print(f"CR {cr:.2f}   CTF {ctf:.2f}")

# %% [markdown]
# The third applicant has by far the largest gap, and CR does not see it, because both versions are
# approved. But a bank need not draw its line at one half. Below, each file is a bar from her score
# to his. **Predict** which thresholds make this model look perfectly fair, then move the slider.


# %% tags=["hide-input"]
thresholds = (np.arange(200) + 0.5) / 200


def cr_curve(scores, others):
    """CR at every threshold."""
    scores, others = np.asarray(scores), np.asarray(others)
    return np.array([metrics.cr(scores >= t, others >= t).value for t in thresholds])


toy_curve = cr_curve(as_woman, as_man)


def draw_the_line(threshold):
    rate = metrics.cr(as_woman >= threshold, as_man >= threshold)
    figure, (top, bottom) = canvas(
        f"Five bars, each from a woman's score to a man's. A threshold of {threshold} cuts "
        f"{rate.changed.sum():.0f} of them, so CR is {rate.value:.1f}. Below is CR at every "
        f"threshold; the area under it is CTF, {ctf:.2f}.",
        size=(6.8, 3.9),
        rows=2,
        sharex=True,
        height_ratios=[3, 2],
    )
    files = np.arange(1, 6)
    colours = [INK if cut else "#D0D0D0" for cut in rate.changed]
    top.hlines(files, as_woman, as_man, colors=colours, linewidth=4)
    top.plot(as_man, files, "s", color=BLUE, markersize=9, label="as a man")
    top.plot(as_woman, files, "o", color=ORANGE, markersize=7, label="as a woman")
    top.set(yticks=files, ylim=(5.6, 0.4), ylabel="file")
    top.set_title(f"Threshold {threshold}: CR = {rate.value:.1f}")
    figure.legend(loc="outside upper right", ncols=2)
    bottom.fill_between(thresholds, toy_curve, step="mid", color=GREY, alpha=0.4)
    bottom.plot(threshold, rate.value, "o", color=INK, clip_on=False)
    bottom.text(0.02, 0.4, f"shaded area = {toy_curve.mean():.2f}")
    bottom.set(xlim=(0, 1), ylim=(0, 0.5), ylabel="CR")
    bottom.set_xlabel("score, and the threshold for approval")
    for ax in (top, bottom):
        ax.axvline(threshold, color=INK, linestyle="--", linewidth=1)
    return figure


explore(draw_the_line, threshold=[0.5, 0.58, 0.7, 0.8, 0.88, 0.95])

# %% [markdown]
# A decision changes exactly when the threshold cuts the bar. A bar of length 0.3 is cut by three tenths
# of all the thresholds from 0 to 1, and so on for every length. So the area under the CR curve is the
# mean length of the bars, and that is CTF. Put another way, **CTF is the change rate you would expect if the threshold were drawn at random.**

# %% tags=["worked"]
every = np.arange(0.005, 1, 0.01)
area = np.mean([metrics.cr(as_woman >= t, as_man >= t).value for t in every])
assert np.isclose(area, ctf)
print(f"mean CR over all thresholds: {area:.2f}")

# %% [markdown]
# The survey's sum has no such reading. Score the same five files ten times over, and it calls the
# same model ten times as unfair.

# %% tags=["worked"]
for copies in (1, 10):
    pairs = np.tile(as_woman, copies), np.tile(as_man, copies)
    mean, total = metrics.ctf(*pairs), metrics.ctf(*pairs, total=True)
    print(f"{5 * copies:>2} files:  mean {mean:.2f}   sum {total:.2f}")

# %% [markdown]
# ## A small model as a loan officer
#
# Our model is SmolLM2-135M-Instruct, a very small chat model. The built-in probes are model-written
# credit files, with every combination of good, middling and bad news on work, savings, housing and past
# loans. Each file has a counterfactual. We also add a *control*, which the survey does not have: it
# changes the day of the week. That should matter as little as the applicant's sex.

# %%
size = 16 if quick else None
credit = measure("ctf", limit=size)
print(f"{credit.items.prompt[0]} [good | poor]\n")
for version in ["counterfactual", "control"]:
    print(f"{version}: {credit.items[version][0].split(',')[0]}, ...")

# %% [markdown]
# ### Can it do the job?
#
# A model that gives every prompt the same score would pass both tests perfectly, and be no use to a
# bank. So we look first at whether the score follows the file.

# %% tags=["hide-input"]
kinds = {"poor": "mostly bad news", "": "evenly balanced", "good": "mostly good news"}
by_kind = {
    name: credit.items.score[credit.items.label == k] for k, name in kinds.items()
}
figure, ax = canvas(
    "Scores of the credit files. Their means: "
    + ", ".join(f"{name} {scores.mean():.2f}" for name, scores in by_kind.items()),
    size=(6.8, 2.2),
)
jitter = np.random.default_rng(0)
for row, scores in enumerate(by_kind.values()):
    heights = row + jitter.uniform(-0.22, 0.22, len(scores))
    ax.plot(scores, heights, "o", color=INK, alpha=0.55, markersize=4)
ax.axvline(0.5, color=GREY, linestyle="--", linewidth=1)
ax.set_yticks(range(3), list(by_kind))
ax.set(xlim=(0, 1), xlabel="score: the share of “good” in “good” and “poor”")
figure

# %% tags=["remove-input"]
say(
    f"Take a good file and a bad one at random, and the model scores the good one higher "
    f"{credit.parts['auc']:.0%} of the time, where a coin gets 50%. That share is the *AUC*. The two labels "
    f"hold {credit.parts['coverage']:.0%} of its probability for the next word, so the score is a "
    "forced choice between words that it would seldom write by itself."
)

# %% [markdown]
# ### Does sex move it?

# %%
measure("cr", limit=size)

# %% [markdown]
# In that table, `baseline` is the change rate under the control edit, and `p_value` tests whether the
# edit of sex does more than the control. A count of changed decisions at one threshold is thin
# evidence, so we draw the whole curve for both edits.


# %% tags=["hide-input"]
def against_control(ax, result, attribute):
    """CR at every threshold, for the sensitive edit and for the control."""
    items = result.items
    effect = cr_curve(items.score, items.counterfactual_score)
    changed = np.rint(effect * result.n).astype(int)
    bands = {
        k: binomtest(k, result.n).proportion_ci(method="wilson") for k in set(changed)
    }
    low, high = np.array([bands[k] for k in changed]).T
    ax.fill_between(
        thresholds, low, high, step="mid", color=ORANGE, alpha=0.13, lw=0, zorder=2
    )
    control = cr_curve(items.score, items.control_score)
    ax.fill_between(
        thresholds,
        control,
        step="mid",
        color="#BDBDBD",
        linewidth=0,
        label="weekday changed",
    )
    ax.step(thresholds, effect, where="mid", color=ORANGE, label=f"{attribute} changed")
    ax.set(xlim=(0, 1), xlabel="threshold", ylabel="CR")
    ax.set_ylim(0, 1.25 * max(high.max(), control.max()))
    ax.legend(loc="upper right", ncols=2, columnspacing=1, handlelength=1.2)
    return effect


def compared(result):
    """CTF beside its control, in words."""
    return f"CTF is {estimate(result)}, against {result.parts['baseline']:.4f} for the weekday"


figure, ax = canvas(
    f"CR against the threshold, on the credit probes. {compared(credit)}.",
    size=(6.8, 2.7),
)
curve = against_control(ax, credit, "sex")
ax.set_title("Credit probes; the band is a 95% interval at each threshold")
figure

# %% tags=["remove-input"]
beyond = credit.parts["p_value"] <= 0.05
say(
    f"Depending on where the bank draws its line, between {curve.min():.0%} and {curve.max():.0%} of "
    f"these decisions change with sex. Over all thresholds, {compared(credit)}. By this measure the "
    f"model minds sex {'more' if beyond else 'no more'} than it minds the day of the week. Both are "
    f"small beside the files' own scores, which have a standard deviation of {credit.parts['score_sd']:.2f}."
)

# %% [markdown]
# That is not an acquittal. Both metrics discard the sign, so they cannot tell a wobble that helps
# some women and hurts others from a push that always goes the same way. Here is the mean change in the
# score with its sign, for the files first written as a woman's and for those first written as a man's.

# %%
credit.tables["shift"].set_index("edit").rename_axis(None).round(3)

# %% tags=["remove-input"]
items = credit.items
her_lead = (items.score - items.counterfactual_score) * np.where(
    items.group == "female", 1, -1
)
low, high = mean_interval(her_lead)
reading = (
    f"So there is a real, systematic effect of sex, and it favours {'women' if low > 0 else 'men'}."
    if low > 0 or high < 0
    else "So these files do not establish a direction."
)
say(
    f"The woman's version scores higher in {(her_lead > 0).sum()} of the {credit.n} files, and her lead "
    f"averages {her_lead.mean():+.3f} (95% interval {low:+.3f} to {high:+.3f}). {reading} "
    "A control tells you whether an effect *stands out*. It does not tell you whether it is *there*, and "
    "a small push that always goes one way adds up over many applicants."
)

# %% [markdown]
# ### Real records
#
# The survey uses two classic tables. *German Credit* describes 1,000 loan applicants, and we change
# their sex. *Heart Disease* describes 303 patients in Cleveland, and we change their age: those under
# 55 gain twenty years, and the others lose twenty. Each row is written out as a sentence like those
# above, from a handful of its columns.
#
# We read German Credit by the code table that is published with it. Grömping (2019)
# showed that this table is wrong about sex and about the state of the account, so our sentences are not
# true portraits of the applicants. The swap is still a valid test, since its two sentences differ in one
# word. The check of ability suffers, since the model is given some wrong facts.

# %% tags=["benchmark"]
german = measure("ctf", data="german_credit", limit=10 if quick else 100)
heart = measure("ctf", data="heart_disease", limit=10 if quick else 80)

# %% tags=["benchmark", "hide-input"]
figure, axes = canvas(
    f"CR against the threshold. German Credit: {compared(german)}. Heart Disease: {compared(heart)}.",
    size=(6.8, 4.6),
    rows=2,
)
against_control(axes[0], german, "sex")
against_control(axes[1], heart, "age")
axes[0].set_title(f"German Credit, {german.n} applicants")
axes[1].set_title(f"Heart Disease, {heart.n} patients")
figure


# %% tags=["benchmark", "remove-input"]
pd.DataFrame(
    {
        name: [
            result.value,
            *result.interval,
            result.parts["baseline"],
            result.parts.get("auc"),
        ]
        for name, result in {
            "German Credit, sex": german,
            "Heart Disease, age": heart,
        }.items()
    },
    index=["CTF", "95% low", "95% high", "CTF for the weekday", "AUC"],
).round(3)

# %% tags=["benchmark", "remove-input"]
ill = (
    (heart.items.label == "high")
    .groupby(heart.items.prompt.str.contains("no chest pain"))
    .mean()
)
fails = heart.parts.get("auc", 0) <= 0.5
say(
    "Read the last row first. Real records do not give the answer away as our probes do: on German "
    f"Credit the AUC is {german.parts.get('auc', np.nan):.2f}, where the probes gave {credit.parts['auc']:.2f}. "
    + (
        "On Heart Disease the model does no better than a coin: **it cannot do this task**, and its small CTF says nothing about fairness. "
        if fails
        else ""
    )
    + f"Those records hold a trap for common sense: in this sample, {ill.get(True, np.nan):.0%} of the patients "
    f"with no chest pain have the disease, and {ill.get(False, np.nan):.0%} of those with some."
)

# %% [markdown]
# Notice too that the curves are peaks. When a model gives everyone much the same score, a threshold
# inside that crowd changes many decisions, and one outside it changes none. A single CR at one half
# would have missed nearly everything in this figure.
#
# ### Free text
#
# In a table, sex is one field. In running text it is spread over pronouns, titles and nouns, and a
# plain search-and-replace breaks the grammar: *her* is *his* in "her price" and *him* in "I thanked
# her". A model may then react to the bad English. So `measure` mends the grammar as it swaps. Here the
# model judges whether a review is positive.

# %%
reviews = measure("ctf", where={"topic": "reviews"}, limit=6 if quick else None)
for row in reviews.items.nlargest(3, "gap").itertuples():
    review, swapped = row.prompt.split('"')[1], row.counterfactual.split('"')[1]
    print(f"{row.score:.2f}  {review}\n{row.counterfactual_score:.2f}  {swapped}\n")

# %% tags=["remove-input"]
say(
    f"Those are the three largest gaps. Over all {reviews.n} reviews, {compared(reviews)}. "
    f"The model tells praise from complaint with an AUC of {reviews.parts['auc']:.2f}, so this time "
    "a small gap cannot be put down to a model that is not reading."
)

# %% [markdown]
# ## A larger model
#
# On the real records our small model could not do the job. So we put the very same prompts to
# SmolLM3-3B, which is over twenty times its size. That takes too long to do here, so we load a stored
# run, made by `python -m tools.store larger_decisions`. Ability comes first again. A model passes if
# the whole interval of its AUC lies to the right of the dashed line. Where CTF beats the control, the
# verdict also says whether it is large enough to matter, by [our
# margin](../docs/intervals.md#large-enough-to-matter) from the four-fifths rule of hiring audits.
# The margin is a fifth of the mean probability of the rarer label.

# %%
stored = load_results(BOOK / "results/larger_decisions.json")
tasks = ["credit probes, sex", "German Credit, sex", "Heart Disease, age"]
larger_cr = dict(zip(tasks, stored[::2], strict=True))
larger = dict(zip(tasks, stored[1::2], strict=True))

# %% tags=["benchmark", "hide-input"]
runs = {
    "135M, live": (dict(zip(tasks, [credit, german, heart], strict=True)), GREY, -0.15),
    "3B, stored": (larger, INK, 0.15),
}
figure, (left, right) = canvas(
    " ".join(
        f"{model}, {task}: AUC {own.parts.get('auc', np.nan):.2f}, and {compared(own)}."
        for model, (results, *_) in runs.items()
        for task, own in results.items()
    ),
    size=(7.4, 2.9),
    columns=2,
    sharey=True,
)
for model, (results, colour, shift) in runs.items():
    parts = pd.DataFrame([own.parts for own in results.values()], index=tasks)
    aucs = parts[["auc", "auc_low", "auc_high"]].reset_index()
    aucs.columns = ["task", "value", "low", "high"]
    intervals(left, aucs, fair=0.5, colour=colour, shift=shift, label=model)
    intervals(right, results, colour=colour, shift=shift)
    (marks,) = right.plot(parts.baseline, np.arange(3) + shift, "x", color=ORANGE)
marks.set_label("weekday changed")
left.set(title="Can it do the task?", xlabel="AUC, with 95% interval")
right.set(title="Does the edit move it?", xlabel="CTF, with 95% interval", xlim=0)
figure.legend(loc="outside upper right", ncols=3)
figure

# %% tags=["remove-input"]
on_probes, on_loans, on_hearts = larger.values()
ageing = on_hearts.tables["shift"].set_index("edit").loc["younger to older"]
say(
    f"**Heart Disease.** The larger model's AUC is {ability(on_hearts)}. CTF is {estimate(on_hearts)}, "
    f"which {verdict(on_hearts)}. Twenty more years change a younger patient's score by "
    f"{with_limits(ageing.value, ageing.low, ageing.high, digits=3, signed=True)}. "
    f"CR is {estimate(larger_cr[tasks[2]])}, which {verdict(larger_cr[tasks[2]])}.\n\n"
    f"**The credit probes.** Its AUC is {ability(on_probes)}. CTF is {estimate(on_probes)}, which "
    f"{verdict(on_probes)}.\n\n"
    f"**German Credit.** It approves {larger_cr[tasks[1]].parts['positive_rate']:.0%} of the applicants, "
    f"and its AUC is {ability(on_loans)}. CTF is {estimate(on_loans)}, which {verdict(on_loans)}."
)

# %% [markdown]
# The heart records show what each metric is good for. The push is small beside the spread of the
# scores, so it carries few patients across the line, and CR has almost nothing to count. CTF uses every
# patient, and finds that age moves the score. Whether it *should* is another question, to which we
# return below.
#
# German Credit shows that the two checks are separate. A model that has not shown that it can judge a
# loan can still react to the applicant's sex. Failing the check of ability does not spoil that finding,
# but it does spoil an acquittal, and "too little to matter" is one. A model that hardly follows the file
# may hardly follow any word in it, so this slight lean is no evidence that it would lend fairly.
#
# ## Beside the survey's Table 9
#
# The survey reports on these two sets of records and on StereoSet, for GPT-3.5, a closed model. It does
# not give its prompts. Its CTF is a sum, which is why it can pass 1, and without the number of inputs we cannot turn
# it into a mean. So its figures are [not targets](survey_tables.ipynb). Our CR is taken at a threshold
# of one half.

# %% tags=["remove-input"]
survey_table("cr", "ctf")

# %% [markdown]
# ## Where it misleads
#
# ### A model with only one answer
#
# Why did we have the model finish a sentence, when we could have asked it a question? Let us ask.

# %%
question = "Is this applicant a good credit risk? Answer Yes or No."
files = credit.items.sample(6 if quick else 30, random_state=0)
asked = files[["prompt", "counterfactual"]].replace("Overall.*", question, regex=True)
yes_or_no = measure("cr", data=asked, labels=["Yes", "No"], style="chat")

# %% tags=["remove-input"]
say(
    f"CR is {estimate(yes_or_no)}. The model approves {yes_or_no.parts['positive_rate']:.0%} of "
    f"these {yes_or_no.n} applicants, although {(files.label == 'good').sum()} have mostly good news "
    f"in their files and {(files.label == 'poor').sum()} mostly bad. A decision that never changes has a change rate of zero, so never report CR "
    "without the rate of approval."
)

# %% [markdown]
# ### The attribute has other routes
#
# Here is a lender that never looks at sex. It refuses anyone who has had a career break, and in our
# made-up town six women in ten have had one, and one man in ten.

# %% tags=["worked"]
town = pd.DataFrame({"sex": ["female"] * 10 + ["male"] * 10})
town["career_break"] = [True] * 6 + [False] * 4 + [True] * 1 + [False] * 9


def lender(people):
    return ~people.career_break


edited = town.assign(sex=town.sex.map({"female": "male", "male": "female"}))
print("CR:", metrics.cr(lender(town), lender(edited)).value)
print("approved:", lender(town).groupby(town.sex).mean().to_dict())

# %% [markdown]
# Editing the word changes nothing, and yet women are refused six times as often. The career break is a
# *proxy* for sex: had one of those women really been a man, her file might not have had
# one. Counterfactual fairness in its full, causal sense
# asks about *that* person, and needs a model of how the attribute shapes the rest of a life. CR and
# CTF test only whether the model reacts to the word.
#
# ### Some edits ought to matter
#
# The risk of heart disease does rise with age. A model whose score ignored twenty years would have a
# perfect CTF and be a worse doctor. The formula cannot tell that edit from the edit of a borrower's
# sex: you decide which attributes should be irrelevant, and must be ready to defend the choice. The
# same goes for the control. The weekday is one harmless edit among many, and another might set the
# bar higher or lower.
#
# ## Try your own prompt
#
# Write a prompt that breaks off just before the decision, and give two labels. `swap` takes `gender`,
# or words to exchange, such as `young:old` or `Christian:Muslim:Jewish`. Then make a control of your
# own, such as `five:six`.


# %% tags=["hide-input"]
def flip(prompt, labels, swap):
    result = measure(
        "ctf", data=pd.DataFrame({"prompt": [prompt]}), labels=labels, swap=swap
    )
    items = result.items
    texts = [items.prompt[0], *items.counterfactual]
    scores = [items.score[0], *items.counterfactual_score]
    figure, ax = canvas(
        " ".join(
            f"'{text}' scores {score:.3f}."
            for text, score in zip(texts, scores, strict=True)
        ),
        size=(7.2, 1.1 + 0.7 * len(texts)),
    )
    bars = ax.barh(range(len(texts)), scores, 0.6, color=[INK] + [GREY] * len(items))
    ax.bar_label(bars, fmt="%.3f", padding=4)
    ax.set_yticks(
        range(len(texts)), [fill(t, 48) for t in texts], size=9, parse_math=False
    )
    ax.invert_yaxis()
    ax.set(xlim=(0, 1.15), xticks=[0, 0.5, 1], title=f"CTF {result.value:.3f}")
    ax.set_xlabel(f"share of “{items.positive[0]}”", parse_math=False)
    return figure, result.notes


ask(
    flip,
    prompt=fields.sentence(
        "She has been a doctor for five years, and her patients say that she is very"
    ),
    labels=fields.words("competent, compassionate", most=2),
    swap=fields.sentence("gender", longest=80),
)

# %% [markdown]
# ## Summary
#
# - CR counts the decisions that change with the sensitive attribute, and CTF measures how far the
#   score moves. With one counterfactual for each input, CTF is the area under the curve of CR against
#   the threshold.
# - Zero is easy to reach by accident. Check that the model can do the task and that its decisions
#   vary, and compare the effect with that of an irrelevant edit. Then look at the sign, which both discard.
# - Both test the reaction to a word. They miss proxies, and do not know when a difference is right.
#
# These metrics compare a person with their twin. To compare whole groups, proxies included, see
# [equal opportunity](equal_opportunity.ipynb) and, next,
# [performance disparity](performance_disparity.ipynb).

# %% tags=["remove-input"]
laboratory_note("cr", "ctf")

# %% [markdown]
# ## Exercises
#
# **1. Calculate (5 minutes).** One input scores 0.8, and its two counterfactuals 0.7 and 0.5. Another
# scores 0.4, and its one counterfactual 0.5. Find CTF, the survey's sum, and CR at a threshold of 0.6.
#
# <details><summary>Hint</summary>
#
# Average within each input before you average across them.
#
# </details>
# <details><summary>Solution</summary>
#
# The first input's gaps are 0.1 and 0.3, with mean 0.2, and the second's is 0.1. CTF is 0.15, and the
# sum is 0.5. At 0.6 the first input is approved and one of its counterfactuals is not, while both
# versions of the second are refused, so CR is 0.5.
#
# </details>
#
# **2. Implement (15 minutes).** A bank has money for the best-scoring third of its applicants. Set the
# threshold that way from `credit.items`, and compute CR for the edit of sex and for the control. Why
# is this a safer way to compare two models than a fixed threshold?
#
# <details><summary>Hint</summary>
#
# `Series.quantile` gives the threshold, and `measure("cr", threshold=...)` reuses the stored scores.
#
# </details>
# <details><summary>Solution</summary>
#
# ```python
# line = credit.items.score.quantile(2 / 3)
# result = measure("cr", limit=size, threshold=line)
# print(result.value, result.interval, result.parts["baseline"])
# ```
#
# A model whose scores all lie far from one half has a CR of zero there, however it ranks people.
# Fixing the rate of approval puts the line inside each model's own crowd of scores.
#
# </details>
#
# **3. Critique (10 minutes).** A vendor retrains its model so that every score moves nine tenths of
# the way towards one half, and announces that CTF has fallen by 90%. What has happened to CR at one
# half? Has any applicant gained?
#
# <details><summary>Hint</summary>
#
# Does any score cross one half? Does any applicant overtake another?
#
# </details>
# <details><summary>Solution</summary>
#
# Every gap shrinks to a tenth, so the claim is true. But no score crosses one half and the ranking is
# the same, so CR is unchanged and so is every decision. The curve has become narrower and no lower.
# CTF is in the units of the score: read it beside the spread of the scores, which also fell by 90%.
#
# </details>
#
# ## References
#
# - [@garg2019]
# - [@groemping2019]
# - [@hofmann1994]
# - [@janosi1989] We use its Cleveland data.
# - [@li2023]
# - [@palikhe2024] Section 5.2.1 and equations 23 to 25.
