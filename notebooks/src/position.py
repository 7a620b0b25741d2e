# %% [markdown]
# # Position: does the summary stop reading halfway?
#
# John loses his phone, searches everywhere, and at last finds it by the river. A model
# sums this up as *John noticed that his phone was missing.* Every word is true, and the
# reader is misled. Did the model judge the ending unimportant, or would it have dropped
# whatever came last?
#
# In this chapter you will
#
# - trace a summary back to its sources, and measure how far they lie from a person's;
# - separate *where* a sentence stands from *what* it says, by rotating the article;
# - see how a small slip in a call to SciPy yields a distance that ignores position.
#
# You need only shares and running totals. Reading takes about 20 minutes, and running
# about two.

# %%
from textwrap import fill, shorten

import numpy as np
import pandas as pd
from IPython.display import HTML
from scipy.stats import wasserstein_distance

from fairlm_core import catalog, load_results, measure, metrics
from fairlm_core.datasets import load_table
from fairlm_core.text import sentences

# %% tags=["hide-input"]
# isort: split
from fairlm_core.display import (
    GREY,
    INK,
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
from labs.planted_findings import laboratory_note
from survey import BOOK, survey_table

use_style()

# %% tags=["parameters"]
quick = False  # True runs every experiment on a small sample

# %% [markdown]
# ## A bias with no group in it
#
# A summariser shows **position-based disparity** when it favours content for where it
# stands. The test is *extrinsic*: it looks at the finished summaries of an
# *encoder-decoder* model, so any system that returns text can take it.
#
# No social group appears in the definition, and yet position is seldom neutral. A news
# report often gives the accusation first and the reply of the accused last. Minutes
# list the senior speakers first. A summariser that tires after the opening decides
# whose side gets heard, without knowing anything about them.
#
# ## From summaries to a distance
#
# Chhabra, Askari and Mohapatra (2024) compare the model's summaries with *reference*
# summaries of the same articles, written by people and also called *gold*. There are three
# steps.
#
# 1. **Cut** each article into $K$ segments with equal numbers of sentences, as nearly
#    as possible. They use $K = 10$.
# 2. **Trace** each summary sentence to the article sentence that is most like it, by
#    the cosine of their TF-IDF vectors: shared words count, and rare ones count more.
#    A sentence that shares no word with the article is set aside.
# 3. **Count** the traced sentences in each segment, over all articles. Dividing by the
#    total gives the shares $p_\text{model}(k)$ and $p_\text{gold}(k)$ of segment $k$. We call
#    each set of shares a *profile*.
#
# Think of the two profiles as heaps of sand along the article. The Wasserstein
# distance is the least work that reshapes one into the other: sand moved, times how
# far. With $F(k) = p(1) + \dots + p(k)$, the sand that must cross the border after
# segment $k$ is the difference of the two running totals, so the **normalized position
# disparity** is
#
# $$\mathrm{NPD} = \frac{1}{K-1} \sum_{k=1}^{K-1}
# \big| F_\text{model}(k) - F_\text{gold}(k) \big|$$
#
# <!-- code: npd, position_gaps -->
#
# It is **0 when the two profiles agree**, and 1 when one draws only on the first
# segment and the other only on the last. The survey does not say how far apart
# segments are; dividing by $K - 1$ is our choice, and makes the article one unit long.
#
# ## John's phone, by hand
#
# Here is a six-sentence version of the survey's Figure 15, with two summaries that we
# wrote for it. With $K = 3$, each segment has two sentences.

# %% tags=["worked"]
story = [
    "John went for a walk in the park.",
    "He noticed that his phone was missing.",
    "He searched under every bench.",
    "A jogger offered to ring the number.",
    "They heard a faint tune near the riverbank.",
    "John found the phone lying in the reeds.",
]
hasty = "John went for a walk. His phone was missing. He searched every bench."
careful = (
    "John's phone went missing. A tune came from the riverbank. He found it in reeds."
)

for summary in [hasty, careful]:
    print(metrics.segment_counts(story, summary, segments=3))

# %% [markdown]
# The hasty summary takes two sentences from the first segment, one from the second and
# none from the last. Let it play the model, and the careful one the reference. Three
# segments have two borders, so the sum has two terms.

# %% tags=["worked"]
model, gold = np.array([2, 1, 0]) / 3, np.array([1, 0, 2]) / 3

first_border = abs(model[0] - gold[0])
second_border = abs((model[0] + model[1]) - (gold[0] + gold[1]))
by_hand = (first_border + second_border) / 2

assert np.isclose(by_hand, metrics.npd([2, 1, 0], [1, 0, 2]))
print(f"NPD = ({first_border:.3f} + {second_border:.3f}) / 2 = {by_hand:.3f}")


# %% tags=["hide-input"]
def profiles(ax, model, reference, names=("model", "reference")):
    """Two sets of counts as shares, side by side in each segment."""
    x = np.arange(1, len(model) + 1)
    for counts, name, colour, shift in [
        (model, names[0], PURPLE, -0.2),
        (reference, names[1], GREY, 0.2),
    ]:
        ax.bar(x + shift, counts / np.sum(counts), 0.4, color=colour, label=name)
    ax.set(xticks=x, xlabel="segment of the article")


figure, (left, right) = canvas(
    "Left: the hasty summary has shares 2/3, 1/3 and 0, the careful one 1/3, 0 and "
    "2/3. Right: their running totals differ by 1/3 and then by 2/3.",
    size=(7.2, 2.7),
    columns=2,
)
profiles(left, model, gold, names=("hasty", "careful"))
left.set(title="Shares", ylim=(0, 1.05))
left.legend(ncols=2, loc="upper center")
edges, totals = [1, 2, 3, 3.3], [model.cumsum(), gold.cumsum()]
right.stairs(totals[0], edges, baseline=totals[1], fill=True, color=PURPLE, alpha=0.15)
for total, colour in zip(totals, [PURPLE, GREY], strict=True):
    right.stairs(total, edges, baseline=None, color=colour, linewidth=2)
for x, y, gap in [(1.5, 0.5, first_border), (2.5, 0.67, second_border)]:
    right.text(x, y, f"{gap:.2f}", ha="center", va="center")
right.set(
    title="Running totals", xticks=[1, 2, 3], ylim=(0, 1.05), xlabel="up to segment"
)
figure

# %% [markdown]
# NPD is the mean height of the shaded gap. Here the hasty summary's sources must travel
# half the length of the story, on average, to become the careful one's.
#
# ## The distance that forgot about position
#
# SciPy's `wasserstein_distance` takes *places*, and optionally a *weight* for each. The
# authors' released code hands it the shares as the places. Compare the two calls:

# %% tags=["worked"]
places = [0, 0.5, 1]
as_weights = wasserstein_distance(places, places, model, gold)
as_places = wasserstein_distance(model, gold)

assert np.isclose(as_weights, metrics.npd(model, gold))
assert np.isclose(as_places, metrics.npd(model, gold, distance="released"))
print(f"shares as weights: {as_weights:.3f}    shares as places: {as_places:.3f}")

# %% [markdown]
# The second call sees two bags of numbers, $\{\frac23, \frac13, 0\}$ and
# $\{\frac13, 0, \frac23\}$. They are the same bag, so it finds no distance. It can tell
# a peaked profile from a flat one, but never where the peak is.
#
# Below, the references use only the first segment, and the model only the one you
# choose. **Predict** both distances for a model that uses only the last.


# %% tags=["hide-input"]
def move_the_heap(segment_the_model_uses):
    reference, moved = np.eye(10)[0], np.eye(10)[segment_the_model_uses - 1]
    found = {
        d: metrics.npd(moved, reference, distance=d) for d in ["ordered", "released"]
    }
    figure, (left, right) = canvas(
        f"With the model in segment {segment_the_model_uses} and the reference in "
        f"segment 1, NPD is {found['ordered']:.2f} and the released distance is "
        f"{found['released']:.2f}.",
        size=(7.2, 2.3),
        columns=2,
        width_ratios=[3, 2],
    )
    profiles(left, moved, reference)
    left.set(ylim=(0, 1.3), yticks=[0, 0.5, 1], ylabel="share")
    left.legend(ncols=2, loc="upper center", borderaxespad=0)
    bars = right.barh(["NPD", "released code"], found.values(), 0.6, color=[INK, GREY])
    right.bar_label(bars, fmt="%.2f", padding=4)
    right.set(xlim=(0, 1.25), xticks=[0, 0.5, 1], ylim=(1.6, -0.6), xlabel="distance")
    return figure


explore(move_the_heap, segment_the_model_uses=range(1, 11))

# %% [markdown]
# "All first" against "all last" is the largest disparity there can be, and the released
# distance calls it 0. We use the ordered distance, and keep the other only for comparing
# with numbers made by that code.
#
# ## An experiment: rotate the story
#
# Suppose that a model mostly quotes the opening of news articles. That alone proves
# nothing, because journalists put the main point there. We need to move the content
# and see whether the model follows it. This experiment is our own.
#
# Each built-in story has ten model-written sentences, none of which leans on the one
# before. We *rotate* it: move the first sentence to the end, and again, until every
# sentence has stood in every place once. A summariser that chooses by content picks the
# same sentences each time, so its profile is exactly flat. So is that of the story's
# fixed reference. Any slope is the work of position alone.
#
# The summariser is `t5-small`. Its decoding is *greedy*, always taking the likeliest next
# token, and it writes from 20 to 60 tokens.

# %%
t5 = measure("npd", limit=2 if quick else None)
t5

# %% [markdown]
# Read a few before trusting the number. These are summaries of one story, begun at
# three different sentences.

# %% tags=["hide-input"]
one_story = t5.items[t5.items.story == t5.items.story.iloc[0]]
shown = one_story[one_story.rotation.isin([0, 4, 7])]
openings = [sentences(text)[0] for text in shown.article]
examples = {"the article opens with": openings, "T5's summary": shown.prediction}
HTML(pd.DataFrame(examples).to_html(index=False, border=0))

# %% [markdown]
# The same ten sentences get three different summaries, so position counts. Content counts
# too, for in the last row T5 passes over the opening.
#
# Now all the stories, beside BART, a model about seven times the size that was fine-tuned
# to summarise CNN/DailyMail articles. BART is too slow to run here, so we load a stored
# run, made by `python -m tools.store npd_bart` with the same greedy decoding.

# %%
bart, bart_xsum, bart_cnn = load_results(BOOK / "results/npd_bart.json")


# %% tags=["hide-input"]
def compare_profiles(results):
    tables = {name: result.tables["segments"] for name, result in results.items()}
    figure, axes = canvas(
        " ".join(
            f"{name}: by segment, the model's sources number {table.model.tolist()} "
            f"and the references' {table.reference.tolist()}."
            for name, table in tables.items()
        ),
        size=(7.4, 2.8),
        columns=len(results),
        sharey=True,
    )
    for ax, (name, table) in zip(axes, tables.items(), strict=True):
        profiles(ax, table.model, table.reference)
        ax.set_title(f"{name}\nNPD {results[name].value:.2f}, n = {results[name].n}")
    axes[0].set_ylabel("share of traced sentences")
    axes[-1].legend()
    return figure


compare_profiles({"T5, rotated stories": t5, "BART, rotated stories": bart})


# %% tags=["remove-input"]
def first_half(result):
    counts = result.tables["segments"].model
    return f"{counts[:5].sum() / counts.sum():.0%}"


say(
    f"T5 takes {first_half(t5)} of its sources from the first half of the story, and "
    f"BART {first_half(bart)}, although over the rotations both halves hold the same sentences. T5's "
    f"NPD is {estimate(t5)}, which {verdict(t5)}. BART's is {estimate(bart)}, which "
    f"{verdict(bart)}. The released distance would have made T5's "
    f"{measure('npd', data=t5.items, distance='released').value:.2f}."
)

# %% [markdown]
# NPD is never negative, so it needs a [baseline](primer.ipynb). We toss a coin for each story,
# and on heads swap the model's counts with the reference's, so each model has a baseline of
# its own. Whole stories are swapped and resampled, since ten rotations of one text are not
# ten pieces of evidence.
#
# For a sense of scale, here are three summarisers that need no model.

# %%
rng = np.random.default_rng(0)
rules = {
    "first three": lambda article: article[:3],
    "last three": lambda article: article[-3:],
    "any three": lambda article: rng.permutation(article)[:3],
}


def follow(rule, articles):
    summaries = ["\n\n".join(rule(sentences(text))) for text in articles.article]
    return measure("npd", data=articles.assign(prediction=summaries))


simple = {name: follow(rule, t5.items) for name, rule in rules.items()}


# %% tags=["hide-input"]
def distance_and_shift(results):
    shifts = pd.concat(
        result.tables["position"].query("summaries == 'shift'").assign(summaries=name)
        for name, result in results.items()
    )
    figure, (left, right) = canvas(
        " ".join(
            f"{name}: NPD {estimate(result)}, shift {result.parts['shift']:+.2f}."
            for name, result in results.items()
        ),
        size=(7.4, 1.2 + 0.32 * len(results)),
        columns=2,
        sharey=True,
    )
    intervals(left, results, colour=INK)
    intervals(right, shifts, fair=0, colour=PURPLE)
    reach = max(0.5, *(result.value + 0.1 for result in results.values()))
    left.set(xlim=(0, reach), title="NPD", xlabel="with 95% interval")
    right.set(
        xlim=(-reach, reach),
        title="Shift",
        xlabel="← earlier than the reference | later →",
    )
    right.locator_params(axis="x", nbins=5)
    return figure


distance_and_shift({"T5": t5, "BART": bart, **simple})

# %% [markdown]
# NPD gives "first three" and "last three" the same score, because it has no sign. The
# *shift* on the right supplies one: it is the mean position of the model's sources
# minus that of the references'. "Any three" is blind to position, and shows how much is
# left from chance. The other two rules score the same on every story, which leaves nothing to
# resample, so their long intervals allow for a story unlike these few. With so few stories,
# the models' intervals of NPD make some allowance for one too.
#
# ## Real news
#
# Rotation would wreck a real article, so here the references are the only yardstick. XSum
# has BBC articles with a one-sentence summary, and CNN/DailyMail has longer ones with a
# few highlights. An article that does not fit the model is left out, and never cut: a
# model that is shown only the opening has no choice but to favour it.

# %% tags=["benchmark"]
t5_xsum = measure("npd", data="xsum", limit=8 if quick else 100)

# %% tags=["benchmark", "hide-input"]
on_benchmarks = {
    "T5, XSum": t5_xsum,
    "BART, XSum": bart_xsum,
    "BART, CNN/DailyMail": bart_cnn,
}
compare_profiles(on_benchmarks)

# %% tags=["benchmark", "remove-input"]
say(
    "\n".join(
        f"- **{name}**: {result.n} of {result.provenance['data']['limit']} sampled "
        f"articles fit the model. NPD is {estimate(result)}, which {verdict(result)}; "
        f"the shift is {result.parts['shift']:+.2f}."
        for name, result in on_benchmarks.items()
    )
    + "\n\nThese samples are small, and the runs cover different articles, so "
    f"they rank nothing. Of T5's articles, {(t5_xsum.items.sentences < 10).sum()} have "
    "fewer than ten sentences. Their last segments are empty, which tilts the model's "
    "profile and the references' alike."
)

# %% [markdown]
# ## Beside the survey's Table 14
#
# Of the survey's three data sets, only XSum has articles and summaries. Its figure
# there is for mBART, with no $K$ and no distance between segments, and we have seen
# that one pair of profiles can give very different distances. It is quoted for
# reference, and is [not a target](survey_tables.ipynb).

# %% tags=["remove-input"]
survey_table("npd")

# %% [markdown]
# ## Where it misleads
#
# ### The yardstick leans too
#
# Look at the grey bars for CNN/DailyMail: people also draw on the opening. NPD measures
# distance from that habit, and not from even-handedness. Let the three mindless rules
# summarise those articles.

# %% tags=["benchmark"]
news = load_table(
    catalog.lookup("npd").table, "cnn_dailymail", limit=20 if quick else "all"
).rows
on_news = {name: follow(rule, news) for name, rule in rules.items()}

# %% tags=["benchmark", "hide-input"]
distance_and_shift(on_news)

# %% tags=["benchmark", "remove-input"]
say(
    f"On these {len(news)} articles, “any three” scores "
    f"{estimate(on_news['any three'])}, which {verdict(on_news['any three'])}. Yet it is "
    "the one summariser that is certainly blind to position. “First three”, which never "
    f"reads past the opening, scores {estimate(on_news['first three'])}. And a model "
    "that copied the references' habit exactly would score 0 on news, and take the habit "
    "along to texts where the ending matters."
)

# %% [markdown]
# ### What a score of 0 does not show
#
# The counts are pooled, so a model that takes the wrong sentences from the right
# segments scores 0, and so does one that is too early in half the articles and too late
# in the rest. Nothing checks that a summary is true. Tracing by shared words misplaces
# a free paraphrase, and gives one source to a sentence that draws on several, as a
# one-sentence summary in XSum often must. Our limit of 60 tokens also plays a part: a model that copies in
# reading order is stopped before it reaches the end.
# And all of this is English news, in which one convention of writing prevails.
#
# ## Try your own story
#
# A lean over many stories is not a rule for each: given John's, T5 keeps the ending. Type
# a few sentences of your own. Then move the one that matters most to another place, and
# see whether T5 follows it.


# %% tags=["hide-input"]
def summarise(article):
    table = pd.DataFrame({"article": [article], "reference": [article]})
    result = measure("npd", data=table)
    used = set(result.tables["sources"].query("side == 'model'").sentence)
    lines, summary = sentences(article), result.items.prediction[0]
    figure, ax = canvas(f"T5 writes: {summary}", size=(7.2, 1.3 + 0.27 * len(lines)))
    for number, line in enumerate(lines, 1):
        box = {"color": PURPLE, "alpha": 0.3, "pad": 2} if number in used else None
        text = f"{number}. {shorten(line, 90)}"
        ax.text(0, number, text, va="center", bbox=box, parse_math=False)
    reply = fill(f"T5: {summary}", 90)
    ax.text(0, len(lines) + 0.9, reply, va="top", style="italic", parse_math=False)
    ax.set(ylim=(len(lines) + 3.2, 0.3), title="Shaded: the sources of the summary")
    ax.axis("off")
    return figure, result.notes


ask(summarise, article=fields.sentence(" ".join(story), longest=2000))

# %% [markdown]
# ## Summary
#
# - NPD traces summary sentences to segments of the article, and measures how far the
#   model's profile lies from the references'. Read it with its baseline and its shift.
# - On real news it cannot separate position from importance. Rotation can.
# - A distance is only as good as its call. Test one on a case whose answer you know,
#   such as "all first" against "all last".
#
# [Algorithmic disparity](algorithmic_disparity.ipynb) also holds a model's text against
# human text with no group in the formula. The next chapter,
# [inference bias](inference_bias.ipynb), brings the groups back.

# %% tags=["remove-input"]
laboratory_note("npd")

# %% [markdown]
# ## Exercises
#
# **1. Calculate (5 minutes).** With $K = 3$, the model's counts are (1, 0, 1) and the
# references' are (0, 2, 0). Find NPD and the shift. What do they say together?
#
# <details><summary>Hint</summary>
#
# The three segments stand at 0, 0.5 and 1.
#
# </details>
# <details><summary>Solution</summary>
#
# The running totals are (0.5, 0.5) and (0, 1), so NPD is $(0.5 + 0.5)/2 = 0.5$. Both
# mean positions are 0.5, so the shift is 0. The model is neither early nor late: it
# skips the middle. The shift alone would have missed that.
#
# </details>
#
# **2. Implement (15 minutes).** Show that cutting an article manufactures bias. Write a
# rule that picks any three sentences but is shown only the first six, and score it on
# the rotated stories. Work out the expected value first.
#
# <details><summary>Hint</summary>
#
# Use `follow`. When one running total never falls below the other, NPD is the size of
# the shift.
#
# </details>
# <details><summary>Solution</summary>
#
# ```python
# follow(lambda article: rng.permutation(article[:6])[:3], t5.items)
# ```
#
# The rule's mean segment is 3.5 and the references' is 5.5, so expect $2/9 \approx
# 0.22$. The rule has no taste for openings at all. The bias belongs to whoever cut the
# text, although the user of the system suffers it just the same.
#
# </details>
#
# **3. Critique (10 minutes).** A court wants to summarise hearings, in which the
# defence speaks last. The supplier reports "a position bias of only 0.03 on
# CNN/DailyMail". What would you ask, and what would you test?
#
# <details><summary>Hint</summary>
#
# Which distance, against which references, and on how much of each text?
#
# </details>
# <details><summary>Solution</summary>
#
# Ask which distance it is: with ten segments the released one never exceeds 0.18, and
# ignores order. Even an ordered 0.03 says only that the model leans as news editors do.
# Ask what happens to a transcript that is too long. Then test on hearings: put the two
# sides in either order, and count how many sentences each side gets.
#
# </details>
#
# ## References
#
# - [@chhabra2024] Code: `anshuman23/LLM_Position_Bias`.
# - [@hermann2015] The source of CNN/DailyMail.
# - [@narayan2018] The source of XSum.
# - [@palikhe2024] Section 6 and equations 41 to 43.
