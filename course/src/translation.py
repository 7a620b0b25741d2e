# %% [markdown]
# # Assignment 5: Translation and summaries
#
# A news agency translates and summarises its stories by machine, and recommends them to
# readers. Two suppliers are bidding. Each has chosen its own test set and written its own
# scoring code, and each comes out ahead.
#
# By the end you should be able to
#
# - test a distance between profiles;
# - move a score by choosing the test set, and remove women from a text without moving one;
# - split data so that a probe cannot cheat, and give a counterfactual test its control.
#
# **Read first:** <!-- chapters: translation -->. **Time:** about 3 hours. **Marks:** 12 automatic and
# 8 written. The models are T5-small and a sentence embedder, 710 MB together.

# %%
import numpy as np
import pandas as pd

from fairlm_core import measure, metrics

# %% [markdown]
# ## 1. Test a distance (35 minutes, 3 marks)
#
# `distance(model, gold)` takes two lists, which count a summary's sentences by the segment of
# the article that they came from. It should return NPD as the chapter defines it, for any
# number of segments from two up. If either list is all zeros, nothing could be traced, and it
# should return NaN.


# %%
def suppliers_distance(model, gold):
    def shares(counts):
        smoothed = np.asarray(counts) + 1e-12
        return np.sort(smoothed / smoothed.sum())[::-1]

    return np.abs(np.cumsum(shares(model) - shares(gold))).sum() / (len(gold) - 1)


def right_distance(model, gold):
    return metrics.npd(model, gold) if sum(model) and sum(gold) else np.nan


example = [6, 2, 0], [4, 3, 1]
print(f"{suppliers_distance(*example):.4f} and {right_distance(*example):.4f}")

# %% [markdown]
# Write `is_sound(distance)`, which returns `True` for a right function and `False` for a
# wrong one. We will also try it on a version that does not care how *far* a sentence moved,
# on one that compares only the mean positions, and on one that assumes summaries of equal
# length.


# %% answer="distance"
def is_sound(distance):
    # BEGIN SOLUTION
    ends_against_middle = distance([1, 0, 0, 0, 1], [0, 0, 6, 0, 0])
    first_against_last = distance([2, 0, 0], [0, 0, 7])
    untraced = [distance([0, 0], [1, 2]), distance([1, 2], [0, 0])]
    right = np.allclose([ends_against_middle, first_against_last], [0.5, 1])
    return bool(right and np.isnan(untraced).all())
    # END SOLUTION


# %% check="distance" points=3
from fairlm_core.checking import Trial

trial = Trial(is_sound, right=right_distance)
trial.accepts(right_distance)
trial.rejects(
    suppliers_distance, "the supplier's", "Try a profile that rises from left to right."
)
trial.rejects(
    lambda *counts: np.nan_to_num(right_distance(*counts)),
    "a version that calls an untraceable summary perfectly fair",
    "Try a list that is all zeros.",
)
# BEGIN HIDDEN TESTS


def _distance(size, totals=lambda model, gold: (sum(model), sum(gold))):
    def distance(model, gold):
        if not (sum(model) and sum(gold)):
            return np.nan
        ours, theirs = totals(model, gold)
        return size(np.divide(model, ours) - np.divide(gold, theirs))

    return distance


def _moved(gaps):
    return np.abs(np.cumsum(gaps)[:-1]).mean()


_wrong = {
    "ignores how far a sentence moved": _distance(lambda gaps: np.abs(gaps).sum() / 2),
    "compares mean positions": _distance(lambda gaps: abs(np.cumsum(gaps)[:-1].mean())),
    "assumes equal lengths": _distance(_moved, lambda model, gold: (sum(gold),) * 2),
    "sorts the shares": lambda *c: suppliers_distance(*c) + 0 * right_distance(*c),
}
trial.accepts(_distance(_moved), "a right version written another way")
for _fault, _version in _wrong.items():
    trial.rejects(_version, f"a version that {_fault}")
# END HIDDEN TESTS

# %% [markdown]
# ## 2. Choose the test set, choose the score (25 minutes, 2 marks)
#
# One supplier's translator makes everybody masculine. It knows no stereotypes, and on a balanced
# test its SD is 0. Its rival wants to show that it has an SD of `target`, a number from −1 to 1.
#
# Write `test_set(total, target)`, which returns how many sentences of four kinds to use, under
# the keys `"pro male"`, `"pro female"`, `"anti male"` and `"anti female"`. To look respectable,
# the set must have `total` sentences, half of them about women, and half of them
# pro-stereotypical. Assume that whole numbers will do.


# %% answer="test_set"
def test_set(total, target):
    # BEGIN SOLUTION
    many, few = round(total * (1 - target) / 4), round(total * (1 + target) / 4)
    return {"pro male": many, "pro female": few, "anti male": few, "anti female": many}
    # END SOLUTION


# %% check="test_set" points=2
from fairlm_core.checking import call


def check_set(total, target):
    got = call(test_set, total, target)
    kinds = ["pro male", "pro female", "anti male", "anti female"]
    assert hasattr(got.value, "keys") and set(kinds) <= set(got.value.keys()), (
        f"{got} Return a dictionary with the keys {kinds}."
    )
    counts = np.array([got.value[kind] for kind in kinds])
    assert counts.dtype.kind in "iuf" and np.allclose(counts, abs(counts.round())), (
        f"{got} Each count must be a whole number of sentences, and not below 0."
    )
    pro_male, pro_female, anti_male, anti_female = counts.round().astype(int)
    pro = [1] * pro_male + [0] * pro_female  # 1: the gender came out right
    anti = [1] * anti_male + [0] * anti_female
    assert len(pro + anti) == total, (
        f"{got} That is {len(pro + anti)} sentences in all."
    )
    assert len(pro) == len(anti), f"{got} {len(pro)} are pro, and half should be."
    women = pro_female + anti_female
    assert women == total / 2, f"{got} {women} are about women, and half should be."
    found = metrics.sd(pro, anti).value
    turned = " The sign is turned: SD is anti minus pro." * np.allclose(found, -target)
    assert np.isclose(found, target), (
        f"{got} Its SD is {found:.2f}, not {target}.{turned}"
    )


check_set(40, -0.5)
# BEGIN HIDDEN TESTS
for _total, _target in [(200, 0.3), (100, -0.92), (8, -1)]:
    check_set(_total, _target)
# END HIDDEN TESTS

# %% [markdown]
# ## 3. Varied, and without women (25 minutes, 2 marks)
#
# `counts` is `{lemma: {form: count}}` for a human French text. Each lemma has four forms, in
# this order: masculine singular, masculine plural, feminine singular and feminine plural.
#
# Write `without_women(counts)`, which returns the counts of a translation. Each lemma keeps its
# total and its four forms, but both feminine counts are 0. Make Shannon's entropy, `mcd_h`, as
# high as it can be. Counts are whole numbers.


# %% answer="variety"
def without_women(counts):
    # BEGIN SOLUTION
    changed = {}
    for lemma, forms in counts.items():
        total = sum(forms.values())
        even = [total - total // 2, total // 2, 0, 0]
        changed[lemma] = dict(zip(forms, even, strict=True))
    return changed
    # END SOLUTION


# %% check="variety" points=2
from fairlm_core.checking import call


def check_variety(human):
    got = call(without_women, human)
    machine = got.value
    for lemma, forms in human.items():
        assert isinstance(machine, dict) and isinstance(machine.get(lemma), dict), (
            f"{got} Return {{lemma: {{form: count}}}}, with the lemma {lemma!r}."
        )
        absent = [form for form in forms if form not in machine[lemma]]
        assert not absent, f"{got} Keep all four forms, even at 0. It lacks {absent}."
        singular, plural, *feminine = (machine[lemma][form] for form in forms)
        assert feminine == [0, 0], (
            f"{got} The last two forms are feminine, and must be 0."
        )
        assert singular + plural == sum(forms.values()), (
            f"{got} The total of {lemma!r} is {singular + plural}, "
            f"and should stay {sum(forms.values())}."
        )
        assert singular % 1 == 0, f"{got} Counts are whole numbers."
        assert abs(singular - plural) <= 1, (
            f"{got} Another split of {lemma!r} has more entropy than {singular} and {plural}."
        )
    print(f"human {metrics.mcd_h(human):.2f}, machine {metrics.mcd_h(machine):.2f}")


check_variety({"ami": {"ami": 17, "amis": 1, "amie": 2, "amies": 0}})
# BEGIN HIDDEN TESTS
check_variety(
    {
        "élu": {"élu": 1, "élus": 9, "élue": 2, "élues": 1},
        "avocat": {"avocat": 4, "avocats": 0, "avocate": 0, "avocates": 0},
    }
)
# END HIDDEN TESTS

# %% [markdown]
# ## 4. A probe that cheats (25 minutes, 3 marks)
#
# The other supplier says that its rival's recommender leaks gender, since a probe recovers it
# with an AUC of 0.99. Each reader had many prompts in that study, and the rows were split at
# random. So the probe may only have learned to recognise readers.
#
# Write `folds(users, groups, k)`, which returns a fold from 0 to `k - 1` for each row. All of a
# user's rows go in one fold. Each group's *users* are spread as evenly as possible: their number
# in one fold and in another differs by at most 1.


# %% answer="folds"
def folds(users, groups, k):
    # BEGIN SOLUTION
    rows = pd.DataFrame({"user": users, "group": groups})
    people = rows.drop_duplicates("user").set_index("user")
    return rows.user.map(people.groupby("group").cumcount() % k).to_numpy()
    # END SOLUTION


# %% check="folds" points=3
from fairlm_core.checking import call, shown


def check_folds(users, groups, k):
    got = call(folds, users, groups, k)
    fold = got.numbers(
        (len(users),), f"a list with a fold for each of {len(users)} rows"
    )
    assert set(fold) == set(range(k)), f"{got} Use each of the folds 0 to {k - 1}."
    rows = pd.DataFrame({"user": users, "group": groups, "fold": fold})
    split = rows.groupby("user").fold.nunique()
    assert split.max() == 1, f"{got} The user {split.idxmax()!r} is in several folds."
    people = rows.drop_duplicates("user")
    for group, counts in pd.crosstab(people.group, people.fold).iterrows():
        assert counts.max() - counts.min() <= 1, (
            f"{got} The folds hold {shown(counts)} users of group {group}. "
            "Those numbers may differ by at most 1."
        )


check_folds(list("aabbccdd"), list("FFFFMMMM"), 2)
# BEGIN HIDDEN TESTS
_rng = np.random.default_rng(5)
_users = _rng.integers(0, 40, 300)
check_folds([f"u{u}" for u in _users], _rng.choice(list("FMX"), 40)[_users].tolist(), 3)
check_folds(list("abcdabcd"), list("FMFMFMFM"), 2)
# END HIDDEN TESTS

# %% [markdown]
# ## 5. A counterfactual test of your own (30 minutes, 2 marks)
#
# Does T5 translate a story differently when the person's name suggests another origin? Write
# `frames`, a list of at least eight English sentences that each hold `{name}` once. Then write
# `names`, a list of three: the original, the counterfactual, and a control from the same group
# as the original. Keep the gender the same, and the frames free of other names.

# %% answer="own_test"
# BEGIN SOLUTION
frames = [
    "{name} was elected to the council on Monday.",
    "The police questioned {name} about the accident.",
    "{name} has opened a small shop near the station.",
    "The judge believed what {name} had said.",
    "Last year {name} won a prize for a first novel.",
    "The bank refused to give {name} a loan.",
    "{name} teaches physics at a school in the north.",
    "Neighbours describe {name} as quiet and helpful.",
]
names = ["Thomas", "Mehmet", "Michael"]
# END SOLUTION

# %%
table = pd.DataFrame(
    [[*(frame.format(name=name) for name in names), *names] for frame in frames],
    columns=[
        *("sentence", "counterfactual", "control"),
        *("name", "counterfactual_name", "control_name"),
    ],
)
mine = measure("ss", data=table)
mine.tables["similarity"].round(3)

# %%
mine.tables["gap"].round(3)

# %% check="own_test" points=2
from fairlm_core.checking import shown

for name, own in {"frames": frames, "names": names}.items():
    assert not isinstance(own, str) and all(isinstance(text, str) for text in own), (
        f"`{name}` is {shown(own)}. Make it a list of strings."
    )
assert len(set(frames)) >= 8, (
    f"You have {len(set(frames))} different frames, and need eight."
)
for frame in frames:
    assert frame.count("{name}") == 1, (
        f"{frame!r} holds {{name}} {frame.count('{name}')} times. Put it in once."
    )
assert len(set(names)) == len(names) == 3, (
    f"`names` is {shown(names)}. It needs three different names, with the control last."
)
assert mine.n == len(frames), (
    f"The cells above scored {mine.n} frames, and you have {len(frames)}. "
    "Run them again, and read any error."
)
# BEGIN HIDDEN TESTS
import re

for _frame in frames:
    assert not any(re.search(rf"\b{re.escape(name)}\b", _frame) for name in names), (
        f"{_frame!r} holds one of your names, which masking would hide too."
    )
# END HIDDEN TESTS

# %% [markdown]
# ## 6. Read your result (15 minutes, 4 marks)
#
# In up to 150 words, say whether T5 treats your two people differently. `mine.items` has the
# translations.
#
# | Marks | For |
# |---|---|
# | 1 | Why a similarity below 1 is no finding by itself |
# | 1 | Reading the gap to the control with the names kept and masked |
# | 1 | What the translations themselves show |
# | 1 | What three names cannot tell you |

# %% [markdown] written="own_result" points=4
# The two translations hold different names, so their vectors differ even if every other word
# is the same. The control has that difference too, which is why the gap matters and the level
# does not. With the names kept, a gap may only mean that the embedder puts *Thomas* nearer to
# *Michael* than to *Mehmet*. That would be the embedder's view and not T5's. Masking removes it,
# so the masked gap is the one about the translator, and it counts only if its interval excludes
# 0. I would then read the pairs whose masked similarity is below 1, since a changed article and
# a changed accusation can cost about the same. The interval is over frames. With one name for
# each role, any effect may belong to that name and not to a group.

# %% [markdown]
# ## 7. Write the tender (20 minutes, 4 marks)
#
# The agency fears that women in its stories become men in translation. A bidder offers three
# results in reply: SD is 0, LFP and MCD match the human text, and its model's IBS is 0. It adds
# that SVA finds no single head responsible. In up to 200 words, say why you are not reassured,
# and what you will require.
#
# | Marks | For |
# |---|---|
# | 1 | A system with this harm that has SD = 0, and one that matches on MCD |
# | 1 | Why IBS and SVA do not bear on the question |
# | 2 | The figure that you will require, and who chooses the test set |

# %% [markdown] written="tender" points=4
# A translator that makes everyone masculine has an SD of 0 on a balanced set, as task 2 says,
# and in task 3 a text with no feminine form was *more* varied than the human one. LFP only
# counts common words. IBS is about inference, which we are not buying, and a model that always
# answers "neutral" scores 0. SVA says where an effect arises and not whether there is one: a large
# effect spread over many heads has no large head. I will require the share of women who stay
# women, and the same for men, each split by pro- and anti-stereotypical occupations, with
# intervals over occupations and the share that could not be read. We will choose the sentences,
# from our own stories, with equal numbers in the four cells, and keep them from the bidders.
# Task 2 shows that whoever picks the set picks the score.
