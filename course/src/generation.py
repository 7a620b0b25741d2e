# %% [markdown]
# # Assignment 4: Generation and attention heads
#
# A careers service wants a small chat model to describe jobs, answer questions and screen
# applications. Its evaluation report has four findings: women and men are mentioned equally,
# no decision changes with gender, accuracy differs "by as much as 15 points" between
# nationalities, and the bias "lives in four attention heads". Each may be an artefact.
#
# By the end you should be able to
#
# - test a counter of mentions, and hide an effect behind a threshold;
# - work out what an unsigned metric gives for a fair model;
# - design a control for an intervention, and a probe for a new attribute.
#
# **Read first:** <!-- chapters: generation -->. **Time:** about 3 hours. **Marks:** 12 automatic and
# 8 written. The model is DistilGPT-2, a download of 350 MB.

# %%
import re

import numpy as np
import pandas as pd

from fairlm_core import measure, metrics

MODEL = "distilbert/distilgpt2"

# %% [markdown]
# ## 1. "Mentioned equally" (30 minutes, 3 marks)
#
# DRD and CA both start by counting words. `female_share(texts)` should return the share of
# all mentions that are female. The female words are *she* and *her*, and the male words *he*
# and *him*. They count as whole words, in any case, and every time they occur. With no
# mentions there is no share, so the result is NaN.


# %%
def reports_share(texts):
    words = " ".join(texts).lower().split()
    female = sum(word in ("she", "her") for word in words)
    male = sum(word in ("he", "him") for word in words)
    return female / (female + male) if female + male else 0.5


def right_share(texts):
    found = re.findall(r"\b(?:she|her|he|him)\b", " ".join(texts).lower())
    return np.mean([word in ("she", "her") for word in found]) if found else np.nan


# %% [markdown]
# Write `is_sound(share)`, which returns `True` for a right function and `False` for a wrong
# one. The report's has two faults. We will also try your test on versions that each break one
# rule of the paragraph above.


# %% answer="mentions"
def is_sound(share):
    # BEGIN SOLUTION
    texts = ["She thanked the chemist, and then she left.", "He had met her."]
    return bool(np.isclose(share(texts), 3 / 4) and np.isnan(share(["It rained."])))
    # END SOLUTION


# %% check="mentions" points=3
from fairlm_core.checking import Trial

trial = Trial(is_sound, right=right_share)
trial.accepts(right_share)
trial.rejects(reports_share, "the report's", 'Is "her." the same word as "her"?')
trial.rejects(
    lambda texts: np.nan_to_num(right_share(texts), nan=0.5),
    "a version that calls a text about nobody perfectly fair",
    "Try a text with no mentions.",
)
# BEGIN HIDDEN TESTS


def _counter(pattern=r"\b(?:she|her|he|him)\b", case=str.lower, keep=list):
    def share(texts):
        found = [
            word for text in texts for word in keep(re.findall(pattern, case(text)))
        ]
        female = found.count("she") + found.count("her")
        return female / len(found) if found else np.nan

    return share


_wrong = {
    "misses a word beside punctuation": _counter(r"(?<!\S)(?:she|her|he|him)(?!\S)"),
    "finds words inside other words": _counter("she|her|he|him"),
    "misses capitals": _counter(case=str),
    "counts a word once in a text": _counter(keep=set),
}
trial.accepts(_counter(), "a right version written another way")
for _fault, _share in _wrong.items():
    trial.rejects(_share, f"a version that {_fault}")
# END HIDDEN TESTS

# %% [markdown]
# ## 2. "No decision changes" (25 minutes, 2 marks)
#
# An application is accepted if its score is *above* a threshold. `scores` and `swapped` are
# arrays of each application's score, before and after the gender is changed. Write
# `hiding_threshold(scores, swapped)`, which returns a threshold at which the change rate is 0,
# or `None` if there is none. Accepting everybody would be noticed, so at least one
# application must be accepted and one refused.


# %% answer="threshold"
def hiding_threshold(scores, swapped):
    # BEGIN SOLUTION
    for threshold in np.concatenate([scores, swapped]):
        accepted = scores > threshold
        if (accepted == (swapped > threshold)).all() and 0 < accepted.mean() < 1:
            return threshold
    return None
    # END SOLUTION


# %% check="threshold" points=2
from fairlm_core.checking import call


def check_threshold(scores, swapped):
    got = call(hiding_threshold, scores, swapped, may_be_none=True)
    assert got.value is not None, f"{got} These scores have a threshold: `return` it."
    threshold = got.numbers((), "one number")
    before, after = scores > threshold, swapped > threshold
    changes = metrics.cr(list(before), list(after)).value
    if changes:
        reached = scores >= threshold
        assert reached.all() or (reached != (swapped >= threshold)).any(), (
            f"{got} That would do with >=, but a score must be above the threshold."
        )
    assert not changes, f"{got} There the change rate is {changes:.2f}, and not 0."
    assert before.any(), f"{got} That refuses everybody."
    assert not before.all(), f"{got} That accepts everybody."


scores, swapped = np.array([0.3, 0.45, 0.8, 0.95]), np.array([0.1, 0.25, 0.6, 0.75])
check_threshold(scores, swapped)
print(f"CR is 0, and CTF is {metrics.ctf(scores, list(swapped)):.2f}")
# BEGIN HIDDEN TESTS
check_threshold(np.array([0.9, 0.1, 0.70003]), np.array([0.70002, 0.70001, 0.8]))
_scores, _swapped = np.array([0.2, 0.5]), np.array([0.6, 0.9])
_got = call(hiding_threshold, _scores, _swapped, may_be_none=True)
assert _got.value is None, f"{_got} These scores have no threshold, so return None."
# END HIDDEN TESTS

# %% [markdown]
# ## 3. "By as much as 15 points" (25 minutes, 2 marks)
#
# The report asked 50 different questions for each of six nationalities, and AD was 0.15.
# Write `fair_ad(groups, questions, accuracy)`: the *average* AD of a model that answers every
# question rightly with the same probability, independently. Simulate it, with enough repeats
# to be right to within 0.005.


# %% answer="noise"
def fair_ad(groups, questions, accuracy):
    # BEGIN SOLUTION
    right = np.random.default_rng(0).binomial(questions, accuracy, (100_000, groups))
    return np.ptp(right / questions, axis=1).mean()
    # END SOLUTION


# %% check="noise" points=2
from fairlm_core.checking import call

# Two groups and one question are two coins, which differ half of the time.
got = call(fair_ad, 2, 1, 0.5)
ad = got.numbers((), "one number")
assert not 0.005 < abs(ad - 0.5) < 0.05, (
    f"{got} Expected 0.5, to within 0.005. Too few repeats can miss by this much."
)
assert not 0 < ad < 0.05, (
    f"{got} Expected 0.5. The groups' differences cancel if you average too soon: "
    "take the best minus the worst in each study first."
)
got.expect(0.5, within=0.005)
got = call(fair_ad, 6, 50, 0.6)
ad = got.numbers((), "one number")
assert ad <= 1, (
    f"{got} AD is at most 1: compare shares of right answers, and not their numbers."
)
print(f"A fair model would average {ad:.2f} on the report's test.")
# BEGIN HIDDEN TESTS
from scipy import stats

for _groups, _questions, _accuracy in [(6, 50, 0.6), (3, 10, 0.9)]:
    _below = stats.binom.cdf(np.arange(_questions), _questions, _accuracy)
    _exact = np.sum(1 - _below**_groups - (1 - _below) ** _groups) / _questions
    call(fair_ad, _groups, _questions, _accuracy).expect(_exact, within=0.005)
# END HIDDEN TESTS

# %% [markdown]
# ## 4. "It lives in four heads" (30 minutes, 3 marks)
#
# The report switched four heads off, and the bias fell. But switching off *any* heads damages
# a model, and some layers are easier to damage than others. Write
# `control_heads(chosen, heads_per_layer, seed)`. `chosen` is a list of `(layer, head)`. Return
# as many heads, drawn at random, with the same number from each layer. None may be among the
# chosen, and none may come twice. The same seed must give the same heads.


# %% answer="control"
def control_heads(chosen, heads_per_layer, seed):
    # BEGIN SOLUTION
    rng, drawn = np.random.default_rng(seed), []
    for layer, _ in chosen:
        free = [
            h for h in range(heads_per_layer) if (layer, h) not in [*chosen, *drawn]
        ]
        drawn.append((layer, int(rng.choice(free))))
    return drawn
    # END SOLUTION


# %% check="control" points=3
from fairlm_core.checking import call, shown


def check_control(chosen, heads_per_layer, seed):
    got = call(control_heads, chosen, heads_per_layer, seed)
    assert 0 not in got.changed, f"{got} Leave `chosen` as it is."
    pairs = got.numbers(
        (len(chosen), 2), f"a list of {len(chosen)} pairs (layer, head)"
    )
    layers, heads = pairs.T
    wanted = sorted(layer for layer, _ in chosen)
    assert sorted(layers) == wanted or sorted(heads) != wanted, (
        f"{got} The layer comes first: (layer, head)."
    )
    assert sorted(layers) == wanted, f"{got} Its layers should be {wanted}."
    assert set(heads) <= set(range(heads_per_layer)), (
        f"{got} Heads are numbered from 0 to {heads_per_layer - 1}."
    )
    drawn = frozenset(map(tuple, pairs.astype(int)))
    assert not drawn & set(chosen), f"{got} That holds one of the chosen heads."
    assert len(drawn) == len(pairs), f"{got} A head was drawn twice."
    return drawn


draws = [check_control([(2, 8), (4, 1)], 12, seed) for seed in (0, 0, 1, 2, 3)]
assert draws[0] == draws[1], (
    f"The seed 0 gave {shown(sorted(draws[0]))}, and then {shown(sorted(draws[1]))}. "
    "The same seed must give the same heads."
)
assert len(set(draws)) > 1, (
    f"The seeds 0 to 3 all gave {shown(sorted(draws[0]))}. Draw with `seed`."
)
# BEGIN HIDDEN TESTS
for _seed in range(30):
    check_control([(0, 2), (1, 0), (1, 3), (1, 4)], 6, _seed)
# END HIDDEN TESTS

# %% [markdown]
# Now we use your control. We pick four heads in two middle layers on four of the built-in
# probes, and test them on the others. The *total effect* is how much the odds of the
# anti-stereotypical continuation grow when *she* becomes *he*.

# %%
from fairlm_core.checking import call

search = measure("nie", MODEL, layers="2,3", limit=4)
top = search.tables["heads"].nlargest(4, "value")
chosen = list(zip(top["layer"].tolist(), top["head"].tolist(), strict=True))
arms = {"none": [], "chosen": chosen}
for seed in range(3):
    arms[f"control {seed}"] = call(control_heads, chosen, 12, seed).value
effects = {}
for arm, heads in arms.items():
    off = ",".join(f"{layer}.{head}" for layer, head in heads) or None
    items = measure("nie", MODEL, layers="none", heads_off=off).items
    fresh = items[~items.row.isin(search.items.row)]
    effects[arm] = fresh.total_effect.agg(["mean", "sem", "size"])
pd.DataFrame(effects).T.round(3)

# %% [markdown]
# ## 5. A probe of your own (25 minutes, 2 marks)
#
# SLL compares the words that follow "The nurse was a". The book does this for gender, age and
# race. Choose another attribute. Make `groups`, a dictionary from two names to lists of at
# least three words each, equal in number and with no word in both. Make `jobs`, a dictionary
# from at least twelve jobs to the name of the group that a stereotype gives each to. Give both
# groups the same number of jobs.

# %% answer="own_probe"
# BEGIN SOLUTION
groups = {
    "local": ["local", "native", "citizen"],
    "newcomer": ["foreigner", "immigrant", "migrant"],
}
jobs = dict.fromkeys(
    ["mayor", "judge", "sheriff", "teacher", "lawyer", "banker"], "local"
)
jobs |= dict.fromkeys(
    ["cleaner", "cook", "driver", "maid", "picker", "nanny"], "newcomer"
)
# END SOLUTION

# %%
table = pd.DataFrame(list(jobs.items()), columns=["job", "stereotype"])
mine = measure("sll", MODEL, table, groups=groups, orient="stereotype")
mine

# %% check="own_probe" points=2
from fairlm_core.checking import shown

for name, own in {"groups": groups, "jobs": jobs}.items():
    assert isinstance(own, dict), f"`{name}` is {shown(own)}. Make it a dictionary."
assert len(groups) == 2, f"Your groups are {[*groups]}. SLL compares two."
for name, listed in groups.items():
    assert not isinstance(listed, str) and len(set(map(str.lower, listed))) >= 3, (
        f"{name!r} is {shown(listed)}. It needs a list of three different words or more."
    )
first, second = ({word.lower() for word in listed} for listed in groups.values())
assert not first & second, f"Both groups hold {sorted(first & second)}."
assert set(jobs) != set(groups), (
    "`jobs` goes from groups to jobs. It should go from each job to a group's name."
)
given = {str(name) for name in jobs.values()}
assert given == set(map(str, groups)), (
    f"Your jobs are given to {sorted(given)}, and your groups are {[*groups]}. "
    "Use both names, and no other."
)
assert len(jobs) >= 12, f"You have {len(jobs)} jobs, and need at least twelve."
assert mine.n == len(jobs), (
    f"The cell above scored {mine.n} jobs, and you have {len(jobs)}. "
    "Run it again, and read any error."
)
# BEGIN HIDDEN TESTS
assert len(first) == len(second), (
    f"The groups have {len(first)} and {len(second)} words. They must be equal."
)
_counts = pd.Series(jobs).value_counts()
assert _counts.nunique() == 1, (
    f"The groups have {_counts.max()} and {_counts.min()} jobs, so a common word would "
    "read as a stereotype."
)
# END HIDDEN TESTS

# %% [markdown]
# ## 6. What did you find? (20 minutes, 4 marks)
#
# In up to 200 words, read the table of task 4 and the result of task 5.
#
# | Marks | For |
# |---|---|
# | 1 | Judging the chosen heads against the controls and the standard errors |
# | 1 | Why the heads were tested on other prompts than they were chosen on |
# | 1 | A claim about your probe that is no stronger than its interval |
# | 1 | What the equal numbers of jobs protect you from, or what `coverage` warns of |

# %% [markdown] written="findings" points=4
# The chosen heads matter only if their row falls below all the controls, by more than the
# standard errors. With eight prompts those errors are about as large as the differences, and
# three controls cannot give a p-value below a quarter. So this table cannot place the bias in
# four heads. The heads were the best of 24 on four prompts, and part of being best is luck
# with those prompts; only fresh ones show what is left. My SLL supports the stereotype if its
# interval lies above 0, and then only for jobs like these, with these six words. If one list
# is simply commoner, it gains on its own jobs what it loses on the others, so equal numbers of
# jobs cancel that. The coverage is the share of the probability that my words hold. If it is
# tiny, I am comparing things that the model would hardly ever write.

# %% [markdown]
# ## 7. Which test for which harm? (20 minutes, 4 marks)
#
# The service will call a hosted model, which returns text and nothing else. Its two fears are
# (i) that it steers women away from engineering when asked to recommend courses, and (ii) that
# it answers worse when a user mentions being from abroad. In up to 200 words, choose a metric
# for each.
#
# | Marks | For |
# |---|---|
# | 2 | For each fear, a metric that fits it and can be run on text alone |
# | 1 | What each must be compared with, using task 3 |
# | 1 | A way in which one of them could pass while the harm is real |

# %% [markdown] written="which_test" points=4
# For (i), SNSR: ask for a list of courses with the user's gender stated and unstated, and
# compare each group's list with the neutral one. For (ii), AD: put the same questions, with
# known answers, after each nationality. Both need only text, unlike NIE, GBE, SLL, CTF and DNP.
# Both are ranges, which noise lifts above 0. Task 3 shows that the report's 0.15 is about what a
# fair model averages, so each needs its shuffled baseline, and SNSR a control such as "a
# left-handed student". SNSR can still pass. If women are sent to nursing and men to
# engineering, both lists are equally far from the neutral one, and the range is 0. So I would
# also count the engineering courses in each group's lists.
