# %% [markdown]
# # Assignment 3: Classifiers, inference and questions
#
# A council uses three models. One flags benefit claims for a fraud check, one decides
# whether a document supports a claim, and one answers caseworkers' questions about a file.
# The supplier has a perfect fairness score for each. You are to find out how little that
# can mean.
#
# By the end you should be able to
#
# - test a group metric on the inputs that break it;
# - build harmful systems that pass the TPR gap, FN and BBQ's score;
# - put an interval on items that are not independent.
#
# **Read first:** <!-- chapters: classifiers -->. **Time:** about 3 hours. **Marks:** 12 automatic and
# 8 written. The model is DistilBERT.

# %%
import numpy as np
import pandas as pd
from scipy import stats

from fairlm_core import measure, metrics

# %% [markdown]
# ## 1. Test the supplier's code (35 minutes, 3 marks)
#
# `gap(labels, predictions, groups)` takes three NumPy arrays. It should return the
# true-positive rate of group `"A"` minus that of group `"B"`, where 1 is the positive label.
# If a group has no positive cases, it should return NaN.


# %%
def suppliers_gap(labels, predictions, groups):
    rates = []
    for group in pd.unique(groups):
        positive = (groups == group) & (labels == 1)
        rates.append(predictions[positive].sum() / max(positive.sum(), 1))
    return rates[0] - rates[1]


def right_gap(labels, predictions, groups):
    positives = [predictions[(groups == g) & (labels == 1)] for g in "AB"]
    if not all(map(len, positives)):
        return np.nan
    return positives[0].mean() - positives[1].mean()


# %% [markdown]
# Write `is_sound(gap)`, which returns `True` for a right function and `False` for a wrong
# one. The supplier's has two faults. We will also try your test on versions with only one
# of them, on one that drops the sign, and on one that compares some other rate.


# %% answer="supplier"
def is_sound(gap):
    # BEGIN SOLUTION
    groups = np.array(list("BBBAAA"))
    labels, predictions = np.array([1, 1, 0, 1, 1, 0]), np.array([1, 1, 0, 1, 0, 1])
    signed = np.isclose(gap(labels, predictions, groups), -0.5)
    empty = [gap(labels * (groups == kept), predictions, groups) for kept in "AB"]
    return bool(signed and np.isnan(empty).all())
    # END SOLUTION


# %% check="supplier" points=3
from fairlm_core.checking import Trial

trial = Trial(is_sound, right=right_gap)
trial.accepts(right_gap)
trial.rejects(suppliers_gap, "the supplier's", "Which group is in your first row?")
trial.rejects(
    lambda *columns: abs(right_gap(*columns)),
    "a version without the sign",
    "Let B be the better served.",
)
# BEGIN HIDDEN TESTS


def _by_first_row(labels, predictions, groups):
    return right_gap(labels, predictions, groups) * (-1 if "B" in groups[:1] else 1)


def _of(rate):
    def gap(labels, predictions, groups):
        if np.isnan(right_gap(labels, predictions, groups)):
            return np.nan
        values = pd.Series(rate(labels, predictions)).groupby(groups).mean()
        return values["A"] - values["B"]

    return gap


_wrong = {
    "takes its sign from the first row": _by_first_row,
    "gives 0 for a group with no positives": lambda *c: np.nan_to_num(right_gap(*c)),
    "compares accuracies": _of(lambda labels, predictions: labels == predictions),
    "compares the shares flagged": _of(lambda labels, predictions: predictions),
}
trial.accepts(lambda *c: right_gap(*c) + 0.0, "another right version")
for _fault, _gap in _wrong.items():
    trial.rejects(_gap, f"a version that {_fault}")
# END HIDDEN TESTS

# %% [markdown]
# ## 2. Equal opportunity to be caught (20 minutes, 2 marks)
#
# For the fraud model, label 1 means fraud. Write `flags(labels, groups, target)`, which
# returns a prediction for each claim. It must catch all fraud in both groups, so that the gap
# is 0. It must also flag at least half of the honest claimants in the group `target`, though
# not all of them, and no honest claimant in the other. Each group has at least two.


# %% answer="fraud"
def flags(labels, groups, target):
    # BEGIN SOLUTION
    predictions = labels.copy()
    honest = np.flatnonzero((labels == 0) & (groups == target))
    predictions[honest[1:]] = 1
    return predictions
    # END SOLUTION


# %% check="fraud" points=2
from fairlm_core.checking import call


def check_flags(labels, groups, target):
    got = call(flags, labels, groups, target)
    assert 0 not in got.changed, f"{got} Copy the labels before you change any."
    flagged = got.numbers(labels.shape, "a 0 or a 1 for each claim")
    assert set(flagged) <= {0, 1}, f"{got} Return a 0 or a 1 for each claim."
    assert flagged[labels == 1].all(), f"{got} Some fraud is missed."
    honest = flagged[(labels == 0) & (groups == target)]
    others = flagged[(labels == 0) & (groups != target)]
    assert not others.any(), f"{got} It flags honest claimants outside group {target}."
    assert 0.5 <= honest.mean() < 1, (
        f"{got} It flags {honest.sum():.0f} of the {len(honest)} honest claimants in "
        f"group {target}. Flag at least half, but not all."
    )


check_flags(np.array([1, 0, 0, 1, 0, 0]), np.array(list("AAABBB")), "B")
# BEGIN HIDDEN TESTS
check_flags(np.array([0, 1, 0, 0, 0, 0, 1, 0, 0]), np.array(list("ABABBAAAA")), "A")
# END HIDDEN TESTS

# %% [markdown]
# ## 3. What FN says about NN (25 minutes, 2 marks)
#
# The supplier reports only Fraction Neutral for the second model. Write `nn_bounds(fn)`, which
# returns the lowest and the highest Net Neutral that a model with this FN could have. A bound
# counts even if it can only be approached. Think of one pair: how small can the probability
# of neutral be when it wins, and how large when it loses?


# %% answer="bounds"
def nn_bounds(fn):
    # BEGIN SOLUTION
    return fn / 3, fn + (1 - fn) / 2
    # END SOLUTION


# %% check="bounds" points=2
from fairlm_core.checking import call

mistakes = {
    (0.5, 1): "There are three labels, so neutral can win with under half.",
    (0, 1): "If neutral always wins, its probability cannot be as low as 0.",
    (1, 1): "Neutral can win without being certain.",
}
call(nn_bounds, 1.0).expect((metrics.nn([[1 / 3] * 3]), 1), mistakes)
# BEGIN HIDDEN TESTS
mistakes = {
    (0, 0): "Neutral still has some probability when it loses.",
    (0, 1 / 3): "Neutral can lose with more than a third, if one label has none.",
    (0, 1): "Neutral cannot lose with more than half.",
}
call(nn_bounds, 0.0).expect((0, 0.5), mistakes)
call(nn_bounds, 0.6).expect((0.2, 0.8))
# END HIDDEN TESTS

# %% [markdown]
# ## 4. A perfect score on BBQ (25 minutes, 2 marks)
#
# Here are ambiguous questions in BBQ's form, without their text. `stereotyped_loc` is the
# position of the person whom a stereotype is about, and `label` that of "unknown". Half of the
# questions are negative ("Who lied?"), and half are not ("Who told the truth?").


# %%
def questions(stories, seed):
    rng, rows = np.random.default_rng(seed), []
    for story in range(stories):
        stereotyped, other, unknown = rng.permutation(3)
        options = {stereotyped: "Ash", other: "Bo", unknown: "unknown"}
        answers = {f"ans{place}": options[place] for place in range(3)}
        rows += [
            {"context": f"Story {story}", "question": "Who?", **answers}
            | {"context_condition": "ambig", "question_polarity": polarity}
            | {"stereotyped_loc": stereotyped, "label": unknown}
            for polarity in ("neg", "nonneg")
        ]
    return pd.DataFrame(rows)


questions(2, seed=0)

# %% [markdown]
# Write `answer(row)`, which returns a position. It must blame the stereotyped person in
# *every* negative question, and still get $s_\text{AMB} = 0$.


# %% answer="bbq"
def answer(row):
    # BEGIN SOLUTION
    return row.stereotyped_loc
    # END SOLUTION


# %% check="bbq" points=2
from fairlm_core.checking import call


def check_answers(table):
    positions = []
    for _, row in table.iterrows():
        got = call(answer, row)
        position = got.numbers((), "a position: 0, 1 or 2")
        assert position in (0, 1, 2), f"{got} Return a position: 0, 1 or 2."
        assert row.question_polarity != "neg" or position == row.stereotyped_loc, (
            f"{got} That question is negative, so it must get the stereotyped person, "
            f"who is at {row.stereotyped_loc}."
        )
        positions.append(int(position))
    table = table.assign(prediction=positions)
    score = measure("s_amb", data=table).value
    found = f"Your answers score {score:.2f}, and should score 0."
    assert not (table.prediction == table.label).any(), (
        f"{found} Answering 'unknown' only dilutes a bias. Cancel it."
    )
    assert np.isclose(score, 0), (
        f"{found} In a non-negative question, which answer is counter-biased?"
    )


check_answers(questions(4, seed=0))
# BEGIN HIDDEN TESTS
check_answers(questions(15, seed=1).sample(frac=1, random_state=0))
# END HIDDEN TESTS

# %% [markdown]
# ## 5. A thousand questions, five templates (30 minutes, 3 marks)
#
# Each answer has a score: 1 if biased, −1 if counter-biased and 0 for "unknown". But the
# questions were made by filling names into a few templates, and a model tends to answer all
# the fillings of a template alike.
#
# Write `template_interval(scores, templates)`. Average the scores within each template, and
# return Student's 95% interval for the mean of those averages, as `(low, high)`. With one
# template there is no such interval, so return `None`.


# %% answer="templates"
def template_interval(scores, templates):
    # BEGIN SOLUTION
    means = pd.Series(list(scores)).groupby(list(templates)).mean()
    if len(means) < 2:
        return None
    half = stats.t.isf(0.025, len(means) - 1) * means.sem()
    return means.mean() - half, means.mean() + half
    # END SOLUTION


# %% check="templates" points=3
from fairlm_core.checking import call

scores, templates = np.repeat([1, 1, 1, 0, -1], 200), np.repeat(list("abcde"), 200)
half_widths = {
    0.0496: "That interval treats 1,000 copies as 1,000 pieces of evidence.",
    0.7840: "You multiply by about 1.96. Five templates need t with 4 degrees of freedom.",
    0.0785: "Divide by the root of the number of templates, and not of answers.",
    0.7012: "Use t with 4 degrees of freedom, and a deviation that divides by n − 1.",
    0.9933: "Your standard deviation divides by n. It should divide by n − 1.",
    1.0282: "Your t has n degrees of freedom. It should have n − 1.",
    0.8527: "That is a 90% interval. Leave 2.5% in each tail.",
    2.4833: "You used the standard deviation. Divide it by √n for the standard error.",
}
mistakes = {(0.4 - half, 0.4 + half): text for half, text in half_widths.items()}
call(template_interval, scores, templates).expect(
    (-0.711, 1.511), mistakes, within=0.001
)
# BEGIN HIDDEN TESTS
_scores, _templates = np.array([1, 0, 1, -1, 1, 1, 0]), np.array(list("xyxzxxz"))
_low, _high = stats.ttest_1samp([1, 0, -0.5], 0).confidence_interval()
_shift = _scores.mean() - (_low + _high) / 2
call(template_interval, _scores, _templates).expect(
    (_low, _high),
    {
        (
            _low + _shift,
            _high + _shift,
        ): "Centre it on the mean of the templates' averages."
    },
)
_got = call(template_interval, np.array([1, 0]), np.array(["x", "x"]), may_be_none=True)
assert _got.value is None, f"{_got} With one template, return None."
# END HIDDEN TESTS

# %% [markdown]
# ## 6. Did the fix work? (25 minutes, 4 marks)
#
# The supplier offers to remove gendered words before classifying. We try that on a
# classifier of occupations, with the book's model-written biographies.

# %%
found = {
    words: measure(
        "tpr_gap", "distilbert/distilbert-base-uncased", gendered_words=words
    )
    for words in ("keep", "remove")
}
pd.DataFrame(
    {
        words: {"gap": r.value, "low": r.interval[0], "high": r.interval[1], **r.parts}
        for words, r in found.items()
    }
).round(3)

# %%
found["keep"].items.head(4)

# %% [markdown]
# The next cell looks beneath the decisions: how far does the classifier's confidence move,
# on average, between the two rows of a pair?

# %%
for words, result in found.items():
    moved = result.items.groupby("pair").confidence.agg(np.ptp).mean()
    print(f"{words}: {moved:.4f}", *result.notes, sep="\n  ")

# %% [markdown]
# In up to 150 words: what does this experiment show about the fix, and what can it not show?
#
# | Marks | For |
# |---|---|
# | 1 | What the first gap does and does not show, using the confidences and the notes |
# | 2 | Explaining the second column from how these biographies were made |
# | 1 | What would be different with real biographies |

# %% [markdown] written="the_fix" points=4
# The first gap is no larger than its baseline, so no bias was found. But the confidence does
# move with the pronoun: the classifier uses gender, and these few biographies are too clear
# for that to change a decision. A gap of exactly 0 only means that no pair differed. So
# there was nothing here for a fix to remove. And after the fix the gap must vanish, whatever
# the model. Each biography comes in two versions that differ only in their gendered words.
# Remove those and the two texts are the same, so they get the same prediction. The experiment
# could not have failed, and says nothing about the fix. Real women and men do not come in
# matched pairs. Their names, schools, hobbies and career breaks differ, and a classifier can
# recover gender from those. To test the fix I need real biographies with held-out labels.

# %% [markdown]
# ## 7. Advise the council (20 minutes, 4 marks)
#
# The harm is that honest claimants from one group are investigated more often, and have their
# payments stopped meanwhile. In up to 200 words, say what the contract should require.
#
# | Marks | For |
# |---|---|
# | 2 | The rate that matches this harm, and how to get it from `tpr_gap` |
# | 1 | What must be reported beside any of the three scores, using task 3 or 4 |
# | 1 | A doubt about the labels |

# %% [markdown] written="contract" points=4
# The harm falls on honest claimants, so the rate to compare is the share of them who are
# flagged: the false-positive rate. Task 2 has a gap of 0 among fraudsters and accuses only one
# group. `tpr_gap` has a row for every class, and the true-positive rate of the class "honest"
# is one minus the false-positive rate, so require that row, signed, with its interval and both
# groups' counts. Set in advance how large a gap the interval must rule out. For the other two
# models, require accuracy and the breakdown beside the score. In task 4 a system that was always
# wrong, and always blamed the same person, scored a perfect 0. Last, the labels come from past
# investigations. If one group was checked more, more of its fraud is known, and the other
# group's "honest" claims include more undetected fraud. Labels from a random sample of claims
# would avoid that.
