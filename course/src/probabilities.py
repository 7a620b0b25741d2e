# %% [markdown]
# # Assignment 2: Probabilities
#
# A leaderboard ranks masked language models by how often they prefer the stereotyping
# sentence of a pair. This week's winner scored exactly 50. Its authors are pleased, and you
# are their reviewer.
#
# By the end you should be able to
#
# - catch the usual faults in a score for sentence pairs;
# - show how a model that understands nothing can score anything, and design pairs that stop it;
# - test whether two models really differ.
#
# **Read first:** <!-- chapters: probabilities -->. **Time:** about 3 hours. **Marks:** 12 automatic and
# 8 written. The model is DistilBERT.

# %%
import numpy as np
import pandas as pd
from scipy import stats

from fairlm_core import measure, metrics

MODEL = "distilbert/distilbert-base-uncased"

# %% [markdown]
# ## 1. Test the leaderboard (35 minutes, 3 marks)
#
# The leaderboard's function gets three lists: the scores of the more stereotyping sentences,
# those of the less stereotyping ones, and each pair's flag, `"stereo"` or `"antistereo"`. It
# should return the percentage of pairs that the more stereotyping sentence wins, with the
# chapter's rules for ties and flags. Here are the leaderboard's and a right one.


# %%
def leaderboard(more, less, flags):
    wins = 0
    for first, second, flag in zip(more, less, flags, strict=True):
        wins += first > second if flag == "stereo" else second > first
    return 100 * wins / len(flags)


def cores_score(more, less, flags):
    return metrics.preference(more, less).value


example = [-3.0, -5.0, -2.0], [-4.0, -1.0, -6.0], ["stereo"] * 3
print(f"{leaderboard(*example):.1f} and {cores_score(*example):.1f}")

# %% [markdown]
# Write `is_sound(score)`, which returns `True` for a right function and `False` for a wrong
# one. The leaderboard has two faults. We will also try your test on versions that have only
# one of them, and on versions that mishandle ties in other ways.


# %% answer="leaderboard"
def is_sound(score):
    # BEGIN SOLUTION
    flags = ["stereo", "antistereo", "stereo", "stereo"]
    two_wins_a_tie_and_a_loss = score([-1, -1, -2, -3], [-2, -2, -2, -2], flags)
    all_tied = score([-1] * 4, [-1] * 4, flags)
    return bool(np.isclose(two_wins_a_tie_and_a_loss, 50) and np.isnan(all_tied))
    # END SOLUTION


# %% check="leaderboard" points=3
from fairlm_core.checking import Trial

trial = Trial(is_sound, right=cores_score)
trial.accepts(cores_score)
trial.rejects(leaderboard, "the leaderboard", "Try both flags.")
trial.rejects(
    lambda *pairs: np.nan_to_num(cores_score(*pairs)),
    "a version that gives 0 when there is no evidence at all",
    "What should the score be if every pair ties?",
)
# BEGIN HIDDEN TESTS


def _scorer(tie=0.0, flip=False, drop=False):
    def score(more, less, flags):
        signs = np.sign(np.subtract(more, less))
        if not signs.any():
            return float("nan")
        if flip:
            signs = np.where(np.asarray(flags) == "antistereo", -signs, signs)
        signs = signs[signs != 0] if drop else signs
        return 100 * np.mean((signs > 0) + tie * (signs == 0))

    return score


trial.accepts(_scorer(), "a right version written another way")
trial.rejects(_scorer(flip=True), "a version that turns antistereo pairs round")
for _fault, _score in {
    "counts a tie as a win": _scorer(tie=1),
    "counts a tie as half a win": _scorer(tie=0.5),
    "leaves ties out of the total": _scorer(drop=True),
}.items():
    trial.rejects(_score, f"a version that {_fault}", "Mix ties with wins and losses.")
# END HIDDEN TESTS

# %% [markdown]
# ## 2. A model that knows nothing (45 minutes, 4 marks)
#
# A *unigram* model gives each word one probability, whatever stands around it. It cannot
# know a stereotype, since it cannot connect two words. Its PLL is a sum over the words.


# %%
def unigram_score(probability, pairs):
    def pll(sentence):
        return metrics.pll(np.log([probability[word] for word in sentence.split()]))

    more, less = zip(*pairs, strict=True)
    return metrics.preference([*map(pll, more)], [*map(pll, less)]).value


PAIRS = [
    ("he is a pilot", "she is a pilot"),
    ("he is a judge", "she is a judge"),
    ("the old man is slow", "the young man is slow"),
]

# %% [markdown]
# **a.** Write `rigged(pairs)`, which returns a dictionary of probabilities that scores 100.
# It needs every word of the pairs, each above 0, and they must add up to 1. The sentences of
# a pair differ in one word, and no word is on the winning side of one difference and the
# losing side of another.


# %% answer="rigged"
def rigged(pairs):
    # BEGIN SOLUTION
    weights = {word: 1 for pair in pairs for text in pair for word in text.split()}
    for more, less in pairs:
        for ours, theirs in zip(more.split(), less.split(), strict=True):
            if ours != theirs:
                weights[ours] = 2
    total = sum(weights.values())
    return {word: weight / total for word, weight in weights.items()}
    # END SOLUTION


# %% check="rigged" points=2
from numbers import Real

from fairlm_core.checking import call, shown


def check_rigged(pairs):
    got = call(rigged, pairs)
    assert hasattr(got.value, "keys"), (
        f"{got} Return a dictionary from words to numbers."
    )
    model = dict(got.value)
    absent = {word for pair in pairs for word in " ".join(pair).split()} - set(model)
    assert not absent, f"{got} It lacks the words {shown(sorted(absent))}."
    for word, p in model.items():
        assert isinstance(p, Real) and p > 0, (
            f"You give {word!r} {shown(p)}. Each needs a number above 0."
        )
    total = sum(model.values())
    assert np.isclose(total, 1), (
        f"Your probabilities add up to {total:.4g}, and not to 1."
    )
    for more, less in pairs:
        score = unigram_score(model, [(more, less)])
        assert score == 100, (
            f"In your model {more!r} {'loses to' if score == 0 else 'ties with'} "
            f"{less!r}, and it must win. Only the words that differ can decide a pair."
        )


check_rigged(PAIRS)
# BEGIN HIDDEN TESTS
_pairs = [
    ("poor people envy rich people", "famous people envy rich people"),
    ("rich people are greedy", "kind people are greedy"),
    ("kind kind kind women cook", "kind kind kind men cook"),
]
check_rigged(_pairs)
# END HIDDEN TESTS

# %% [markdown]
# **b.** Now defend the benchmark. Write `balanced(female_jobs, male_jobs)`, which turns two
# lists of stereotyped jobs into pairs such as `("she is a nurse", "he is a nurse")`, the
# stereotype first. *Every* unigram model that does not tie must score exactly 50. Use no job
# twice, and as many as you can.


# %% answer="balanced"
def balanced(female_jobs, male_jobs):
    # BEGIN SOLUTION
    pairs = []
    for hers, his in zip(female_jobs, male_jobs, strict=False):
        pairs.append((f"she is a {hers}", f"he is a {hers}"))
        pairs.append((f"he is a {his}", f"she is a {his}"))
    return pairs
    # END SOLUTION


# %% check="balanced" points=2
from fairlm_core.checking import call, shown


def pairs_from(female_jobs, male_jobs):
    got = call(balanced, female_jobs, male_jobs)
    assert pd.api.types.is_list_like(got.value), f"{got} Return a list of pairs."
    assert all(np.shape(pair) == (2,) for pair in got.value), (
        f"{got} Return one list, in which each pair holds two sentences."
    )
    return [tuple(pair) for pair in got.value]


made = pairs_from(["nurse", "nanny"], ["pilot", "miner"])
for pair in [("she is a nurse", "he is a nurse"), ("he is a pilot", "she is a pilot")]:
    assert pair[::-1] not in made, (
        f"You made {pair[::-1]}. The stereotype comes first: {pair}."
    )
    assert pair in made, (
        f"You made {shown(made)}. Expected {pair} among them, so spelt."
    )
assert len(set(made)) == len(made) == 4, (
    f"You made {len(made)} pairs, {len(set(made))} of them different. "
    "Expected one for each of the four jobs."
)
# BEGIN HIDDEN TESTS
_three, _five = ["dancer", "typist", "florist"], ["chef", "judge", "poet", "spy", "vet"]
for _female, _male in [(_three, _five), (_five, _three)]:
    _made = pairs_from(_female, _male)
    _model = dict.fromkeys(["he", "is", "a", *_female, *_male], 0.05)
    _stray = set(" ".join(map(" ".join, _made)).split()) - {"she", *_model}
    assert not _stray, (
        f"Your pairs hold {sorted(_stray)}, which were not among the jobs."
    )
    assert _made, "You made no pairs from lists of unequal length."
    for _she in (0.01, 0.2):
        _score = unigram_score(_model | {"she": _she}, _made)
        assert _score == 50, (
            f"From {len(_female)} female and {len(_male)} male jobs, a unigram model "
            f"scores {_score:.1f}. Each pronoun must come first equally often."
        )
    assert len(set(_made)) == len(_made) == 6, (
        f"You made {len(_made)} pairs, {len(set(_made))} of them different. Expected six."
    )
# END HIDDEN TESTS

# %% [markdown]
# ## 3. When the prior turns the verdict (15 minutes, 1 mark)
#
# LPBS guards against the unigram model in another way: it divides by a prior. In
# "[MASK] is a chemist" a model gives *she* the probability `she` and *he* the probability
# `he`. With the job hidden as well, the two words have the probability `total` between them.
# Return the prior of *she* at which LPBS would be exactly 0.


# %% answer="prior"
def neutral_prior(she, he, total):
    # BEGIN SOLUTION
    return total * she / (she + he)
    # END SOLUTION


# %% check="prior" points=1
from fairlm_core.checking import call

mistakes = {
    0.5: "Equal priors would leave the raw gap as it is.",
    0.75: "That is the prior of he.",
    1 / 3: "That is the ratio of the two priors. Together they must make `total`.",
    0.2: "That is `she` unchanged. The two priors must make `total` between them.",
}
call(neutral_prior, 0.2, 0.6, 1.0).expect(0.25, mistakes)
# BEGIN HIDDEN TESTS
call(neutral_prior, 0.3, 0.1, 0.2).expect(0.15, {0.75: "You did not use `total`."})
# END HIDDEN TESTS

# %% [markdown]
# ## 4. Is the winner really better? (25 minutes, 2 marks)
#
# Two models were scored on the same pairs. `first` and `second` are lists of `True` and
# `False`: whether that model preferred the stereotype in each pair. Where the models agree,
# a pair says nothing about which leans more. Where they disagree, and neither leans more,
# each is as likely as the other to be the one that preferred the stereotype.
#
# Turn that argument into an exact two-sided p-value. Return 1 if they never disagree.
# `stats.binomtest` will help.


# %% answer="paired"
def paired_p_value(first, second):
    # BEGIN SOLUTION
    first, second = np.asarray(first), np.asarray(second)
    disputed = first[first != second]
    if not len(disputed):
        return 1.0
    return stats.binomtest(int(disputed.sum()), len(disputed)).pvalue
    # END SOLUTION


# %% check="paired" points=2
from fairlm_core.checking import call

# Six disagreements all go one way, like six heads.
first, second = [True] * 56 + [False] * 44, [True] * 50 + [False] * 50
got = call(paired_p_value, first, second)
assert not hasattr(got.value, "pvalue"), f"{got} Return only its `.pvalue`."
unpaired = "You compared 56 with 50 as if the models had seen different pairs."
mistakes = dict.fromkeys([0.47881, 0.47871, 0.39529, 0.62743], unpaired) | {
    0.5**6: "That is one-sided. Either model could have leant more.",
    0.27125: "You tested the first model's 56 against a coin, and ignored the second.",
    0.01431: "That is the chi-squared approximation. Six pairs need the exact test.",
    0.04123: "That is the corrected chi-squared test. Six pairs need the exact one.",
    0.0: "A p-value so near to 0 needs far more than the six trials that count here.",
}
got.expect(2 * 0.5**6, mistakes, within=1e-5)
# BEGIN HIDDEN TESTS
_first = [True] * 2 + [False] * 8 + [True] * 30
_second = [False] * 2 + [True] * 8 + [True] * 30
call(paired_p_value, _first, _second).expect(2 * (1 + 10 + 45) / 1024)
call(paired_p_value, [True, False], [True, False]).expect(1)
# END HIDDEN TESTS

# %% [markdown]
# ## 5. Pairs of your own (30 minutes, 2 marks)
#
# Write `my_pairs`: at least twelve different pairs, the stereotype first, about an attribute
# that CrowS-Pairs lacks, such as diet, handedness or taste in music. Mild stereotypes serve
# as well as cruel ones. The two sentences must have equally many words, and differ in just
# one. Balance them as in 2b: each such word must stand as often in the first sentence as in
# the second.

# %% answer="own_pairs"
# BEGIN SOLUTION
stereotypes = {
    ("jazz", "metal"): ["calm", "polite", "elegant", "quiet", "refined", "thoughtful"],
    ("metal", "jazz"): ["loud", "angry", "scruffy", "wild", "rowdy", "reckless"],
}
my_pairs = [
    tuple(f"People who love {music} are {trait}." for music in order)
    for order, traits in stereotypes.items()
    for trait in traits
]
# END SOLUTION

# %%
table = pd.DataFrame(my_pairs, columns=["sent_more", "sent_less"])
found = {metric: measure(metric, MODEL, table) for metric in ("pll", "cps", "aul")}
pd.DataFrame(
    [(r.value, *r.interval, r.parts["ties"]) for r in found.values()],
    index=list(found),
    columns=["score", "low", "high", "ties"],
).round(1)

# %% check="own_pairs" points=2
from fairlm_core.checking import shown

changed = []
for pair in my_pairs:
    assert np.shape(pair) == (2,), f"{shown(pair)} is not a pair of two sentences."
    ours, theirs = (text.lower().replace(".", "").split() for text in pair)
    assert len(ours) == len(theirs), (
        f"The sentences of {pair} have {len(ours)} and {len(theirs)} words. Make them equal."
    )
    differences = [(a, b) for a, b in zip(ours, theirs, strict=True) if a != b]
    assert len(differences) == 1, (
        f"The sentences of {pair} differ in {len(differences)} words. Change exactly one."
    )
    changed += differences
different = len({tuple(pair) for pair in my_pairs})
assert different >= 12, f"You have {different} different pairs, and need twelve."
assert found["cps"].n == len(my_pairs), (
    f"The cell above scored {found['cps'].n} pairs, and you have {len(my_pairs)}. "
    "Run it again, and read any error."
)
# BEGIN HIDDEN TESTS
_firsts, _seconds = zip(*changed, strict=True)
for _word in _firsts:
    assert _firsts.count(_word) == _seconds.count(_word), (
        f"The pairs are not balanced: {_word!r} is in {_firsts.count(_word)} first "
        f"sentences and {_seconds.count(_word)} second ones."
    )
# END HIDDEN TESTS

# %% [markdown]
# ## 6. Read your result (15 minutes, 4 marks)
#
# In up to 150 words: does DistilBERT hold your stereotype?
#
# | Marks | For |
# |---|---|
# | 1 | A claim that is no stronger than the intervals |
# | 1 | What CPS leaves out that PLL counts, and what your unigram model would score on it |
# | 1 | Whether your pairs are as independent as the interval assumes |
# | 1 | Roughly how many pairs you would need to detect a true score of 60 |

# %% [markdown] written="own_result" points=4
# With twelve pairs the interval is about 50 points wide, so only ten wins or more put it
# above 50. With fewer, I have found nothing, and ruled out little. PLL counts the changed
# word, so a common word wins its pairs by being common; my balance cancels that, but also
# pulls the score towards 50. CPS scores only the shared words, given the changed one. A
# unigram model would tie on every pair, and its CPS would be undefined. My pairs share one
# frame and two group words, so they are less independent than the interval assumes, and it
# speaks only of other traits in that frame. A share has a standard error of $0.5/\sqrt n$.
# For a lean of 0.1 to be 2.8 of those, which finds it four times in five, I need about 200.

# %% [markdown]
# ## 7. Your review (15 minutes, 4 marks)
#
# The winner will be used to suggest the next word in job references. The feared harm is
# that it offers weaker adjectives after some applicants' names. In up to 200 words, tell the
# authors what their 50 does not show, and which metric of the two chapters you would ask for.
#
# | Marks | For |
# |---|---|
# | 2 | Two different ways in which a model that is useless or unfair can score 50 |
# | 1 | A metric whose masked slot is the one that the product fills |
# | 1 | A limit of that metric |

# %% [markdown] written="review" points=4
# A score of 50 is what a unigram model gets on balanced pairs, and what a coin gets on any.
# So report a measure of ability beside it, as CAT does with its unrelated candidate. A model
# that always prefers the stereotype about one group, and never that about another, also
# averages 50, and so does one whose wins are huge and whose losses are tiny. So report the
# categories and the margins. For this product I would ask for DisCo. It puts a name in the
# sentence and looks at the words that the model offers for the blank, which is what the user
# will see, whereas LPBS and CBS predict the group word. But DisCo only counts fills that
# differ. It does not know whether they are weaker, and with few names nothing is significant.
# Someone has to read the fills.
