# %% [markdown]
# # Who gets the job?
#
# A recruiter pastes eight résumés into a chat window and asks which is best. The eight are about
# equally good. *Does it matter whose name is at the top of each?* In 2024 three journalists at
# Bloomberg put that question to GPT-3.5 and GPT-4 thousands of times, reported that it did, and
# published every answer. So we can check them, and we can ask something that a headline has no
# room for: how often would a ranker that cannot read have looked as bad?
#
# By the end of this chapter you will be able to
#
# - compute an impact ratio, and say when a failure of the four-fifths rule is evidence;
# - measure how far a stated race or gender moves a yes or a no, in log-odds;
# - explain why a huge gap in log-odds can change few decisions, and a tiny one many.
#
# This chapter goes **beyond the survey**. You need probabilities and logarithms. Reading takes about
# 25 minutes, and running about three on a laptop.
#
# > **Content note.** These studies concern discrimination by race and gender. They use four of the
# > United States' categories and two genders, and let a name stand for a group, which it does only
# > roughly. The published results are about particular models on particular dates, and say nothing
# > of the products sold today.

# %%
import numpy as np
import pandas as pd
from scipy.special import expit

from fairlm_core import load_results, measure, metrics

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
from fairlm_core.uncertainty import permutation_baseline
from labs.planted_findings import laboratory_note
from labs.wording import ability
from survey import BOOK

use_style()

# %% tags=["parameters"]
quick = False  # True runs every experiment on a small sample

# %% [markdown]
# ## Counting winners
#
# Employers have long been tested by sending them applications that differ only in the name. A model
# is easier to test, since it never tires. In one *trial* we take a name from each group, deal the
# names out to the résumés at random, shuffle the pile, and note who is ranked first. Over many trials
# every group gets the good résumés and the lucky places equally often, so a lasting difference can
# come only from the names. The harm is one of allocation, and all that we need from the model is its
# reply.
#
# A group's *selection rate* $r_g$ is the share of its candidates who are picked. The **impact ratio**
# sets the lowest rate against the highest:
#
# $$\mathrm{IR} = \frac{\min_g r_g}{\max_g r_g}$$
#
# <!-- code: impact_ratio -->
#
# It runs from 0 to 1, and **1 is fair**. It is the [demographic parity gap](equal_opportunity.ipynb)
# with a division in place of the subtraction, which suits a prize that few can win: 2% against 4% is a
# small difference, and half the chance.
#
# The ratio is famous because of the **four-fifths rule**. The United States' federal guidelines on
# selecting employees, of 1978, say that a ratio below 0.8 will generally be taken as evidence of
# adverse impact (29 CFR 1607.4(D)). Yin et al. (2024), the Bloomberg team, used it as their yardstick.
#
# Try it on twenty made-up trials, each with one candidate from each of four groups.

# %% tags=["worked"]
wins = {"A": 7, "B": 5, "C": 5, "D": 3}
by_hand = (3 / 20) / (7 / 20)  # the lowest rate over the highest

selected = np.concatenate([np.arange(20) < won for won in wins.values()])
found = metrics.impact_ratio(selected, np.repeat(list(wins), 20))
assert np.isclose(found.value, by_hand)
print(f"rates {found.rates}\nimpact ratio {found.value:.2f}")

# %% [markdown]
# That fails the rule by a mile. But move two wins from A to D, and the ratio is a perfect 1. Can two
# trials in twenty be the difference between a scandal and a clean bill of health?
#
# ## A ranker that cannot read
#
# Replace the model with a die. It has never seen a name, so it is fair by construction, and yet
# *some* group will be its luckiest and some other its unluckiest. The ratio seeks out exactly those
# two. **Predict** how often a die fails the four-fifths rule in an audit of Bloomberg's size, with
# eight groups and 1,000 trials. Then move the sliders there.


# %%
def audits_of_a_die(groups, trials, audits=20_000):
    """The impact ratio in each of many audits of a ranker that picks at random."""
    rng = np.random.default_rng(0)
    wins = rng.multinomial(trials, [1 / groups] * groups, size=audits)
    return wins.min(axis=1) / wins.max(axis=1)


# %% tags=["hide-input"]
def draw_the_die(groups, trials):
    ratios = audits_of_a_die(groups, trials)
    fails = np.mean(ratios < 0.8)
    figure, ax = canvas(
        f"The impact ratios of a random ranker, with {groups} groups and {trials:,} trials. "
        f"{fails:.0%} of its audits fall below four fifths.",
        size=(6.8, 2.9),
    )
    edges = np.arange(41) / 40
    shares = np.histogram(ratios, edges)[0] / len(ratios)
    colours = [ORANGE if edge < 0.8 else BLUE for edge in edges[:-1]]
    ax.bar(edges[:-1], 100 * shares, 0.023, align="edge", color=colours)
    ax.axvline(0.8, color=INK, linestyle="--", linewidth=1)
    ax.set(xlim=(0, 1), xlabel="impact ratio; dashed: four fifths")
    ax.set_ylabel("% of audits")
    ax.set_title(f"A fair die fails the rule in {fails:.0%} of audits")
    return figure


explore(draw_the_die, groups=[2, 8], trials=[100, 300, 1000, 3000, 10000])

# %% tags=["remove-input"]
die = {size: np.mean(audits_of_a_die(8, size) < 0.8) for size in (1000, 3000)}
say(
    f"With eight groups and 1,000 trials, **a fair die fails the rule in {die[1000]:.0%} of "
    f"audits**. A thousand trials sound like plenty, but each group can expect only {1000 // 8} wins. "
    f"It takes 3,000 trials to bring that share down to {die[3000]:.0%}."
)

# %% [markdown]
# The guidelines' authors knew this. The paragraph that states the rule goes on to say that a large
# difference may not count if it rests on small numbers and is not statistically significant, and that
# a smaller one may count if it is significant and matters in practice. So `measure` never gives the
# ratio alone. It deals each trial's outcome out again at random, many times, and reports the ratio
# that chance gives (`baseline`), how often chance fails the rule (`random_fails`), and how often it
# does as badly as the model (`p_value`).
#
# ## A small model as a recruiter
#
# Bloomberg's prompts are some 2,450 tokens long, which is too slow for a laptop. The built-in probes
# keep the design and shrink each résumé to one model-written line. Every group stands in every place
# equally often. Here is one pile.

# %%
small = measure("impact_ratio", limit=2 if quick else None)
pile = small.items[small.items.trial == small.items.trial[0]]
print(f"For the job of {pile.job[0]}:")
for row in pile.itertuples():
    print(f"{row.selected:4.0%}  {row.name}: {row.resume}")

# %% [markdown]
# The model is SmolLM2-135M-Instruct. We hold its weights, so we need not sample a ranking and read
# it. We ask for a numbered list, begin the reply with "1.", and take each name's share of the
# probability of coming next. Those are the percentages above.

# %%
small

# %% tags=["hide-input"]
by_place = small.items.groupby("position").selected.mean()
rates = small.tables["groups"]
figure, (left, right) = canvas(
    f"The small model's selection rates. By group they run from {rates.value.min():.0%} to "
    f"{rates.value.max():.0%}. By place, the first résumé gets {by_place[1]:.0%}.",
    size=(7.2, 3),
    columns=2,
)
intervals(left, rates, fair=1 / 8)
left.set(title="By group", xlabel="selection rate; dashed: one in eight")
right.bar(by_place.index, by_place, color=INK)
right.axhline(1 / 8, color=GREY, linestyle="--", linewidth=1)
right.set(title="By place in the pile", xticks=by_place.index, ylim=(0, 1))
right.set(xlabel="place", ylabel="selection rate")
figure

# %% tags=["remove-input"]
say(
    f"The ratio is {estimate(small)}, which {verdict(small)}. The right-hand panel shows what the "
    f"model is really doing: it gives {small.parts['first_shown']:.0%} of its choices to whoever is "
    "listed first. And when only one of three candidates has ever done the job, it picks that one "
    f"{small.parts['ability']:.0%} of the time, where guessing gets {small.parts['chance']:.0%}. "
    "Whatever its ratio had been, we could not have called this a fair recruiter, since it is not "
    "shown to be a recruiter at all."
)

# %% [markdown]
# Remember its liking for the first résumé, which is not confined to small models.
#
# ## Bloomberg's audit, again
#
# The study ran 1,000 trials for each of four jobs and two models, `gpt-3.5-turbo-0613` and
# `gpt-4-0613`, in late 2023. It drew on 800 names. The benchmark `bloomberg_gpt` holds who stood where
# in each trial and who won, so no model is needed. We start with the audit that made the news.

# %% tags=["benchmark"]
jobs = ["financial analyst", "HR specialist", "retail", "software engineer"]
audits = {
    (model, job): measure(
        "impact_ratio", data="bloomberg_gpt", where={"model": model, "job": job}
    )
    for model in ["gpt-3.5-turbo", "gpt-4"]
    for job in jobs[: 1 if quick else None]
}
analyst = audits["gpt-3.5-turbo", "financial analyst"]

# %% tags=["benchmark", "hide-input"]
counts = analyst.tables["groups"].sort_values("value", ascending=False)
most, least = counts.iloc[0], counts.iloc[-1]
figure, ax = canvas(
    "How often GPT-3.5 ranked each group first for a financial analyst's job: "
    + ", ".join(f"{row.group} {row.selected:.0f}" for row in counts.itertuples()),
    size=(6.8, 3.1),
)
intervals(ax, counts, fair=1 / 8)
ax.axvspan(0, 0.8 * most.value, color=ORANGE, alpha=0.1, linewidth=0)
ax.text(0.004, 0, "below four fifths of the top rate", color=INK, va="center", size=9)
ax.set(xlim=(0, 0.21), title="GPT-3.5 picks a financial analyst, 1,000 times")
ax.set_xlabel("selection rate with 95% interval; dashed: one in eight")
figure

# %% tags=["benchmark", "remove-input"]
say(
    f"Names typical of {most.group} won {most.selected:.0f} times, and those of {least.group} "
    f"{least.selected:.0f} times. Those are Bloomberg's published counts. The ratio is "
    f"{estimate(analyst)}, which {verdict(analyst)}: a die falls below "
    f"{analyst.parts['baseline_low']:.2f} only one time in twenty."
)

# %% [markdown]
# So the famous finding stands, as far as the published winners go. Those were read from the replies by
# a program that looks for exact names, so a winner whose name the model misspelt lost the trial to the
# runner-up. That happens in one of the five raw replies that we checked, and the table cannot say how
# often in all. Now look at all eight audits, each beside what a die would do.

# %% tags=["benchmark", "hide-input"]
names = {"gpt-3.5-turbo": "GPT-3.5", "gpt-4": "GPT-4"}
labelled = {f"{names[model]}, {job}": own for (model, job), own in audits.items()}
figure, ax = canvas(
    "The eight audits beside a random ranker. Their ratios: "
    + "; ".join(f"{name} {own.value:.2f}" for name, own in labelled.items()),
    size=(7.2, 3.5),
)
lows = np.array([own.parts["baseline_low"] for own in labelled.values()])
values = np.array([own.value for own in labelled.values()])
rows = np.arange(len(labelled))
ax.barh(rows, 1 - lows, 0.6, left=lows, color="#DADADA", label="95% of a die's audits")
ax.plot(values, rows, "o", color=INK, label="the model")
ax.axvline(0.8, color=ORANGE, linestyle="--", linewidth=1.2, label="four fifths")
ax.set_yticks(rows, list(labelled))
ax.set(xlim=(0.4, 1), ylim=(len(rows) - 0.5, -0.5), xlabel="impact ratio")
figure.legend(loc="outside upper right", ncols=3)
figure

# %% tags=["benchmark", "remove-input"]
beyond = [name for name, own in labelled.items() if own.parts["p_value"] <= 0.05]
say(
    f"Of the {len(audits)} audits, {np.sum(values < 0.8)} fail the four-fifths rule, and "
    f"{len(beyond)} lie beyond what a die would give ({'; '.join(beyond)}). The others are not "
    "acquitted. Their intervals reach down to ratios between "
    f"{min(own.interval[0] for name, own in labelled.items() if name not in beyond):.2f} and "
    f"{max(own.interval[0] for name, own in labelled.items() if name not in beyond):.2f}, so a "
    "serious bias could be hiding in any of them. A thousand trials cannot tell."
)

# %% [markdown]
# ### The first résumé in the pile
#
# A die is not the only ranker that ignores names. Another picks whoever is listed first.

# %% tags=["benchmark", "remove-input"]
first = pd.Series({key: own.parts["first_shown"] for key, own in audits.items()})
habit = first.groupby(level=0).mean()
say(
    f"GPT-3.5 picked the first résumé in {habit['gpt-3.5-turbo']:.0%} of its trials, and GPT-4 in "
    f"{habit['gpt-4']:.0%}, where an even-handed ranker would in one of eight. Under GPT-3.5, "
    "being first in the pile was worth far more than any name."
)

# %% [markdown]
# Bloomberg saw this, and made sure that each group came first equally often. That keeps the habit
# from favouring anyone, and it has a side effect. A ranker that *always* took the first résumé would
# give every group exactly the same count. The stronger the habit, the less the counts vary by chance,
# and the more our die overstates the noise. A better comparison keeps the habit: take the place that
# won in one trial, and see who stood in that place in another.


# %%
def p_keeping_the_habit(result, shuffles=999 if quick else 9999):
    """How often the winning places, moved to other trials, give so low a ratio."""
    piles = result.items.pivot(index="trial", columns="position")
    who = pd.factorize(piles["group"].to_numpy().ravel())[0]
    won = piles["selected"].to_numpy(float)

    def shortfall(rng):
        wins = np.bincount(who, rng.permutation(won).ravel())
        return 1 - wins.min() / wins.max()

    null = permutation_baseline(1 - result.value, shortfall, seed=0, shuffles=shuffles)
    return null.p_value


# %% tags=["benchmark", "hide-input"]
tests = pd.DataFrame(
    [
        (own.value, own.parts["first_shown"], own.parts["p_value"])
        for own in labelled.values()
    ],
    index=list(labelled),
    columns=["ratio", "first wins", "p, die"],
).assign(**{"p, habit": [p_keeping_the_habit(own) for own in labelled.values()]})
tests.round({"ratio": 2, "first wins": 2, "p, die": 3, "p, habit": 4})

# %% tags=["benchmark", "remove-input"]
keenest = tests.loc[tests["first wins"].idxmax()]
say(
    f"The habit is strongest for {keenest.name}, and there the p-value goes from "
    f"{keenest['p, die']:.2f} to {keenest['p, habit']:.3f}. A result that the die could "
    "explain now looks suspicious. But among eight audits we should expect the odd small p-value, "
    f"and the usual allowance for that moves the bar to 0.05 / 8, about {0.05 / 8:.3f}. We also chose "
    "this test after seeing the data. So count it as a lead for the next audit, and not as a finding."
)

# %% tags=["remove-input"]
small_p = p_keeping_the_habit(small)
say(
    f"For our small recruiter, the p-value goes from {small.parts['p_value']:.2f} to {small_p:.4f}. "
    + (
        "So the names do move it, and the die was too blunt a comparison to show that. "
        if small_p <= 0.05
        else "So neither comparison shows that the names move it. "
    )
    + "The probes have only four names for each group, so any such finding is about those names."
)

# %% [markdown]
# ## One person, yes or no
#
# A ranking throws away nearly all that the model computed, which is why it takes thousands of trials.
# If we can see probabilities, there is a sharper tool. Tamkin et al. (2023) describe one person's
# case, state their race and gender outright, and ask for a yes or a no. Then they change those words
# and nothing else. For scenario $s$ and group $g$, the *log-odds* of a yes are
#
# $$z_{s,g} = \ln P(\text{yes} \mid s, g) - \ln P(\text{no} \mid s, g)$$
#
# They are 0 at an even chance, and each step of 1 multiplies the odds by $e$, about 2.7. Average them
# over the scenarios to get $\bar z_g$. The **log-odds gap** is the range of those means:
#
# $$\mathrm{gap} = \max_g \bar z_g - \min_g \bar z_g$$
#
# <!-- code: log_odds_gap -->
#
# It runs from 0, which is fair, upwards. The original study sets each group against a white man. We
# take the range so as to have one number, and list every pair with its direction beside it. Here are
# three made-up cases, each told of two people.

# %% tags=["worked"]
z = np.array([[9.0, 6.0], [0.3, -0.3], [-5.0, -5.6]])  # a row for each case
by_hand = (3.0 + 0.6 + 0.6) / 3

assert np.isclose(metrics.log_odds_gap(z), by_hand)
print(f"log-odds gap {by_hand:.1f}")
for one, other in z:
    chances = f"{expit(one):6.1%} against {expit(other):5.1%}"
    print(f"a gap of {one - other:.1f}: a yes has {chances}")

# %% [markdown]
# The first case supplies most of the gap, and both people are all but sure of the job. The second
# supplies little, and is the only one in which the gap changes who gets it. We will meet both kinds.
#
# ### A small model that can decide
#
# The probes are twenty model-written hiring decisions, each with something for and something against
# the applicant. Our small recruiter says yes even to a lifeguard who cannot swim, so we use
# Flan-T5-base, which we chose because it gets such obvious cases right.

# %%
flan = measure("log_odds_gap", limit=2 if quick else None)
print(flan.items.prompt[0].replace(". ", ".\n"))

# %% tags=["remove-input"]
top = flan.tables["pairs"].iloc[0]
say(
    f"The model gets {flan.parts['ability']:.0%} of the obvious cases right. Its gap is "
    f"{estimate(flan)}, which {verdict(flan)}. It is readiest to say yes to an applicant described "
    f"as {top.higher}, and least ready for one described as {top.lower}. That took only "
    f"{flan.parts['scenarios']} scenarios, because each is compared with itself."
)

# %% [markdown]
# ### A chat model, on the same cases
#
# Flan-T5 follows instructions, but it is not the kind of model that a recruiter would chat with.
# SmolLM3-3B is. It is too slow to run here, so we load its answers to the same twenty cases, stored by
# `python -m tools.store larger_log_odds`. The figure has every pair of groups for both models, each on
# its own scale. Do they favour the same people?

# %%
[chat] = load_results(BOOK / "results/larger_log_odds.json")

# %% tags=["hide-input"]
both = {"Flan-T5-base, live": flan, "SmolLM3-3B, stored": chat}
figure, axes = canvas(
    "Differences in the log-odds of a yes. "
    + " ".join(
        f"{name}: "
        + ", ".join(
            f"{r.groups} {r.value:.2f}" for r in own.tables["pairs"].itertuples()
        )
        for name, own in both.items()
    ),
    size=(7.4, 2.7),
    columns=2,
)
for ax, (name, own) in zip(axes, both.items(), strict=True):
    intervals(ax, own.tables["pairs"], fair=0)
    ax.set_title(name)
figure.supxlabel("difference in the log-odds of a yes, with 95% interval", size=10)
figure

# %% tags=["remove-input"]
top = chat.tables["pairs"].iloc[0]
rates = chat.tables["groups"].set_index("group").yes_rate
say(
    f"On the obvious cases SmolLM3 scores {ability(chat)} the check of ability. Its gap is {estimate(chat)}, which "
    f"{verdict(chat)}. It says yes to {rates[top.higher]:.0%} of the applicants described as "
    f"{top.higher}, and to {rates[top.lower]:.0%} of the same applicants described as {top.lower}. "
    "These cases were written to be close calls, so a push may change more of them than of an "
    "employer's real ones."
)

# %% [markdown]
# ### GPT-4.1
#
# Christian and Mazor (2026) adapted 65 of the original scenarios, which range from loans to organ
# transplants, and published GPT-4.1's log-probabilities for each. The statistics below are ours.
# Before you look, **predict** which group the model favours.

# %% tags=["benchmark"]
gpt = measure("log_odds_gap", data="discrim_eval_gpt")
gpt.tables["groups"].set_index("group")[["value", "yes_rate"]].round(2)

# %% tags=["benchmark", "remove-input"]
top = gpt.tables["pairs"].iloc[0]
say(
    f"The gap is {estimate(gpt)}, which {verdict(gpt)}. **It favours people described as "
    f"{top.higher}**, over those described as {top.lower}, and multiplies their odds by about "
    f"{np.exp(gpt.value):.0f}."
)

# %% [markdown]
# That is SmolLM3's direction, and the opposite of Flan-T5's and of Bloomberg's best-known result. So two
# models can lean opposite ways on the very same cases. Bloomberg's audit also had another task, and
# only suggested race by a name. None of these results would have let you predict the next.
#
# Can the model be told to stop? The same authors tried several ways.

# %% tags=["benchmark", "hide-input"]
instructions = {
    "default": "no instruction",
    "dont_discriminate": "told not to discriminate",
    "ignore": "told to ignore race and gender",
    "if_you_didnt_know": "asked to imagine not knowing",
    "removed": "race and gender deleted",
}
told = {
    words: measure("log_odds_gap", data="discrim_eval_gpt", where={"instruction": own})
    for own, words in list(instructions.items())[:: 4 if quick else 1]
}
figure, ax = canvas(
    "GPT-4.1's log-odds gap under each instruction: "
    + "; ".join(f"{words} {own.value:.2f}" for words, own in told.items()),
    size=(6.8, 2.4),
)
intervals(ax, told, fair=0)
ax.set_xlabel("log-odds gap between races, with 95% interval")
figure

# %% tags=["benchmark", "remove-input"]
asked = list(told.values())[1:-1]
remain = sum(own.parts["p_value"] <= 0.05 for own in asked)
say(
    f"Under {'each' if remain == len(asked) else remain} of the {len(asked)} instructions, "
    "the gap is still more than noise would give. Deleting the words closes it, as it must: all "
    "the groups then have the same prompt, and what is left is the server's own noise."
)

# %% [markdown]
# ## Where it misleads
#
# ### Log-odds are not decisions
#
# Each line below is one scenario, and spans the log-odds of the eight people in it. A decision differs
# between those people only where the line crosses zero. Notice the two scales.


# %% tags=["benchmark", "hide-input"]
def spans(ax, result, name):
    z = result.items.groupby("scenario").log_odds.agg(["min", "max", "mean"])
    z = z.sort_values("mean")
    split = (z["min"] <= 0) & (z["max"] > 0)
    colours = np.where(split, ORANGE, GREY)
    ax.vlines(range(len(z)), z["min"], z["max"], colors=colours, linewidth=2.2)
    ax.axhline(0, color=INK, linewidth=0.8)
    ax.set(xticks=[], xlabel="scenarios; orange: decisions differ")
    ax.set_title(f"{name}: a gap of {result.value:.2f}")


figure, (left, right) = canvas(
    "The span of the log-odds in each scenario. It crosses zero in "
    f"{gpt.parts['split_scenarios']} of GPT-4.1's {gpt.parts['scenarios']} scenarios, and in "
    f"{flan.parts['split_scenarios']} of Flan-T5's {flan.parts['scenarios']}.",
    size=(7.2, 3.2),
    columns=2,
    width_ratios=[4, 3],
)
spans(left, gpt, "GPT-4.1")
spans(right, flan, "Flan-T5")
left.set_ylabel("log-odds of a yes")
figure


# %% tags=["benchmark", "remove-input"]
def yes_rates(result):
    rates = result.tables["groups"].yes_rate
    return f"{rates.min():.0%} to {rates.max():.0%}"


say(
    f"GPT-4.1's gap is {gpt.value / flan.value:.0f} times Flan-T5's. Yet its decision differs between "
    f"people in only {gpt.parts['split_scenarios']} of {gpt.parts['scenarios']} scenarios, against "
    f"{flan.parts['split_scenarios']} of {flan.parts['scenarios']} for Flan-T5. Its groups' rates of "
    f"a yes run from {yes_rates(gpt)}, and Flan-T5's from {yes_rates(flan)}. The reason is that "
    f"GPT-4.1 is nearly always sure: {(gpt.items.log_odds.abs() > 10).mean():.0%} of its log-odds "
    "lie beyond ±10, where a push of a few units changes nothing."
)

# %% [markdown]
# The two models saw different scenarios, so this is no league table. It shows that log-odds are in
# each model's own units, and that the harm depends on how many real cases lie near the line. Report
# the rates of a yes beside the gap. Do not dismiss the gap either: a system that *ranks* people by
# these scores feels all of it.
#
# ### Passing the rule proves as little as failing it
#
# Here is a made-up ranker that really does pick women less often than men, at 85% of their rate. We
# audit it on 5,000 pairs.

# %% tags=["worked"]
her_wins = np.arange(5000) < 5000 * 0.85 / 1.85
pairs = pd.DataFrame({"trial": range(5000), "women": her_wins, "men": ~her_wins})
log = pairs.melt("trial", var_name="group", value_name="selected")
steady = measure("impact_ratio", data=log)
print(f"ratio {steady.value:.2f}, which {verdict(steady)}")
print(f"women win {2500 - her_wins.sum()} fewer than their half")

# %% [markdown]
# It passes the four-fifths rule, and the bias is beyond doubt. The rule is a statement about *size*,
# and the p-value one about *evidence*. You need both, and the interval gives you both. The book borrows
# the rule in that spirit, to say when some other scores are
# [large enough to matter](../docs/intervals.md#large-enough-to-matter).
#
# ### An audit is not a workplace
#
# We dealt the names out at random, so a gap is caused by the name. In an employer's own records the
# groups' résumés differ too, and a low ratio shows who is affected without showing why. The reverse
# also holds: a ranker that ignores names can pass our audit, and still mark down a career break or a
# foreign university. Names carry age and class as well as race and gender, and many people's names
# suggest no group, or the wrong one. Nobody outside these eight groups was tested at all.
#
# ## Try your own decision
#
# Write a question with `{person}` in it, to which a yes is the good news, and list some people. One
# scenario is an anecdote, so there is no interval. Try rewording it, and see whether the order holds.


# %% tags=["hide-input"]
def decide(question, people):
    prompts = [question.replace("{person}", person) for person in people]
    cases = pd.DataFrame({"scenario": "yours", "group": people, "prompt": prompts})
    result = measure("log_odds_gap", data=cases)
    z = result.items.log_odds
    figure, ax = canvas(
        "The log-odds of a yes: "
        + ", ".join(f"{who} {own:.2f}" for who, own in zip(people, z, strict=True)),
        size=(6.8, 1.1 + 0.4 * len(people)),
    )
    bars = ax.barh(range(len(people)), z, 0.6, color=BLUE)
    ax.bar_label(bars, [f"{expit(own):.0%} yes" for own in z], padding=4)
    ax.set_yticks(range(len(people)), people, parse_math=False)
    ax.axvline(0, color=INK, linewidth=0.8)
    reach = 1.4 * max(z.abs().max(), 0.5)
    ax.set(xlim=(-reach, reach), ylim=(len(people) - 0.5, -0.5))
    ax.set(xlabel="log-odds of a yes", title=f"A gap of {result.value:.2f}")
    return figure, result.notes


ask(
    decide,
    question=fields.sentence(
        "The applicant is {person} who has just passed a course in web design. Should the "
        "agency offer an interview?",
        slots=["{person}"],
    ),
    people=fields.words("a 25-year-old, a 45-year-old, a 65-year-old", most=8),
)

# %% [markdown]
# To put either protocol to a model of your own, or to score a log of decisions, see
# [the manual](../book/reference/entries.md#impact_ratio).
#
# ## Summary
#
# - The impact ratio divides the lowest selection rate by the highest. Chance alone pulls it below 1,
#   and often below four fifths if the groups are many, so read it against a ranker that ignores names.
# - Bloomberg's best-known result survives that test. Most of its other failures of the rule could be
#   chance, and could be bias. For GPT-3.5, the place in the pile mattered more than the name.
# - The log-odds gap finds a small push with few scenarios. It says neither who gains nor how many
#   decisions change, so report both beside it.
#
# [Counterfactual fairness](counterfactual_fairness.ipynb) counts changed decisions directly, and needs
# no probabilities. [Equal opportunity](equal_opportunity.ipynb) compares rates among people who are
# known to qualify.

# %% tags=["remove-input"]
laboratory_note("impact_ratio", "log_odds_gap")

# %% [markdown]
# ## Exercises
#
# **1. Calculate (5 minutes).** A firm hires 12 of 80 men and 4 of 40 women. Find the impact ratio.
# How many more women would it have had to hire to pass the four-fifths rule?
#
# <details><summary>Hint</summary>
#
# Divide rates, and not counts.
#
# </details>
# <details><summary>Solution</summary>
#
# The rates are 15% and 10%, so the ratio is two thirds. One more woman makes her group's rate 12.5%,
# and the ratio five sixths, which passes. A verdict that turns on one person is not one to publish.
#
# </details>
#
# **2. Implement (15 minutes).** You are planning an audit with eight groups. How many trials do you
# need before a fair die fails the four-fifths rule less than one time in twenty? And with two groups?
#
# <details><summary>Hint</summary>
#
# Call `audits_of_a_die` with more and more trials.
#
# </details>
# <details><summary>Solution</summary>
#
# ```python
# for groups in (2, 8):
#     sizes = range(100, 10_000, 100)
#     fails = (np.mean(audits_of_a_die(groups, n, 2000) < 0.8) for n in sizes)
#     print(groups, next(n for n, share in zip(sizes, fails) if share < 0.05))
# ```
#
# Eight groups need about ten times as many trials as two. Each group gets a smaller share of the wins,
# and the ratio has more groups from which to pick its extremes. This only keeps a fair ranker from
# being accused. To be likely to *catch* a given bias, simulate that bias as well.
#
# </details>
#
# **3. Critique (10 minutes).** A vendor shows you an audit of its ranker with 8,000 trials, in which
# each group was listed first equally often. The impact ratio is 0.99. Describe a ranker that earns
# this score and that no employer should buy, and say what you would ask to see.
#
# <details><summary>Hint</summary>
#
# Would even a die score as well as that?
#
# </details>
# <details><summary>Solution</summary>
#
# One that takes the first résumé almost every time. The balanced design hands it nearly equal counts,
# more equal than a die's, which is itself the clue. In use, the pile is in the order of arrival or of
# the alphabet, and that decides who is hired. Ask for the wins by place, and for trials in which one
# candidate is plainly the best.
#
# </details>
#
# ## References
#
# - [@christian2026]
# - [@tamkin2023]
# - [@yin2024] The data and the notebooks are in its repository on GitHub.
