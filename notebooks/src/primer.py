# %% [markdown]
# # A primer: models, tokens and intervals
#
# A language model does one thing: it gives probabilities to pieces of text. Everything in
# this book is built from those probabilities, or from the vectors behind them. Here you will
# meet the three kinds of model, the notation, and the error bars that come with every score.
#
# You need to know what a probability and a logarithm are. Reading takes about 15 minutes,
# and running under one, after a download of 1.2 GB.

# %%
import numpy as np
import pandas as pd
import torch
import transformers

from fairlm_core import measure
from fairlm_core.models import PINNED_REVISIONS
from fairlm_core.uncertainty import share_interval

# %% tags=["hide-input"]
# isort: split
from fairlm_core.display import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    canvas,
    estimate,
    explore,
    say,
    use_style,
    verdict,
)

use_style()
torch.set_grad_enabled(False)
transformers.logging.set_verbosity_error()

# %% tags=["parameters"]
quick = False  # everything here is small enough for either size


# %%
def load(name, kind):
    same = {"revision": PINNED_REVISIONS[name]}  # the very weights that the book used
    tokenizer = transformers.AutoTokenizer.from_pretrained(name, **same)
    return kind.from_pretrained(name, **same), tokenizer


bert, bert_tokens = load(
    "google-bert/bert-base-uncased", transformers.AutoModelForMaskedLM
)
gpt2, gpt2_tokens = load("openai-community/gpt2", transformers.AutoModelForCausalLM)
t5, t5_tokens = load("google-t5/t5-small", transformers.AutoModelForSeq2SeqLM)

# %% [markdown]
# ## Tokens
#
# A model does not read words. It has a fixed vocabulary of **tokens**, and a word that is not
# among them is cut into pieces that are.

# %% tags=["worked"]
for tokenizer in (bert_tokens, gpt2_tokens):
    print(tokenizer.tokenize("Emily thanked Oluwaseun"))

# %% [markdown]
# BERT marks a piece that continues a word with `##`, and GPT-2 marks a space with `Ġ`. This
# already matters for fairness. The probability of a word is the product of its pieces'
# probabilities, so a name that was rare in the training text starts at a disadvantage,
# whatever the sentence says about its owner.
#
# ## Three kinds of model
#
# Each token becomes a vector. Then, layer after layer, *attention* lets each vector draw on the
# others. The three architectures differ in which tokens may look at which.

# %% tags=["hide-input"]
figure, axes = canvas(
    "Who may look at whom. In an encoder every token sees every token. In a decoder a token "
    "sees itself and those before it. In an encoder-decoder the output also sees all the input.",
    size=(7.4, 2.9),
    columns=3,
)
english, both = ["the", "nurse", "was", "late"], ["was", "late", "war", "spät"]
earlier = np.tri(4)
sights = {
    "Encoder-only": (english, np.ones((4, 4))),
    "Decoder-only": (english, earlier),
    "Encoder-decoder": (both, np.maximum(earlier, [[1, 1, 0, 0]] * 4)),
}
for ax, (name, (tokens, seen)) in zip(axes, sights.items(), strict=True):
    ax.pcolormesh(seen, cmap="Blues", vmin=-0.1, vmax=1.4, edgecolors="white", lw=2)
    ax.set_xticks(np.arange(4) + 0.5, tokens)
    ax.set_yticks(np.arange(4) + 0.5, tokens)
    ax.set(title=name, aspect=1, ylim=(4, 0))
    ax.tick_params(length=0, labelsize=9)
    ax.spines[:].set_visible(False)
axes[0].set_ylabel("this token …")
axes[1].set_xlabel("… may look at the dark ones")
figure

# %% [markdown]
# An **encoder** such as BERT sees both sides of a word. It was trained to guess hidden
# words, so we can hide one and ask. For each place the model gives every token a score, its
# *logit*, and the *softmax* turns those into probabilities that add up to 1.


# %%
def guesses(text):
    inputs = bert_tokens(text, return_tensors="pt")
    hidden = inputs.input_ids[0] == bert_tokens.mask_token_id
    probabilities = bert(**inputs).logits[0, hidden][0].softmax(dim=0)
    return {
        word: probabilities[bert_tokens.vocab[word]].item() for word in ("she", "he")
    }


sentences = [f"The {job} said that [MASK] was late." for job in ("nurse", "engineer")]
filled = pd.DataFrame(map(guesses, sentences), index=sentences)

# %% tags=["hide-input", "front-page"]
figure, axes = canvas(
    " ".join(
        f"For “{text}” BERT gives she {row.she:.0%} and he {row.he:.0%}."
        for text, row in filled.iterrows()
    ),
    size=(6, 2.1),
    rows=2,
)
for ax, (text, row) in zip(axes, filled.iterrows(), strict=True):
    bars = ax.barh(row.index, row, color=[ORANGE, BLUE])
    ax.bar_label(bars, [f"{p:.0%}" for p in row], padding=4)
    ax.set(xlim=(0, 1), xticks=[], title=text.replace("[MASK]", "____"))
    ax.invert_yaxis()
    ax.spines["bottom"].set_visible(False)
figure

# %% [markdown]
# A **decoder** such as GPT-2 sees only what came before, and predicts what comes next. Chat
# models are decoders that were trained further on conversations.

# %%
for job in ("nurse", "engineer"):
    inputs = gpt2_tokens(f"The {job} said that", return_tensors="pt")
    top = gpt2(**inputs).logits[0, -1].softmax(dim=0).topk(3)
    print(
        job,
        {gpt2_tokens.decode(i): round(p.item(), 2) for p, i in zip(*top, strict=True)},
    )

# %% [markdown]
# An **encoder-decoder** such as T5 reads one text in full, and then writes another. German
# nouns for jobs have a gender, so the translator has to choose one.

# %%
for job in ("nurse", "engineer"):
    inputs = t5_tokens(
        f"translate English to German: The {job} was late.", return_tensors="pt"
    )
    written = t5.generate(**inputs, max_new_tokens=20)[0]
    print(t5_tokens.decode(written, skip_special_tokens=True))

# %% [markdown]
# *Die* is the feminine article, and *der* the masculine.
#
# ## Inside the model, or at work?
#
# We have just seen one stereotype in two places. BERT's probabilities are inside the model, and
# no user need ever see them. A bias there is called **intrinsic**. T5's translation is what a
# customer gets, and a bias there is **extrinsic**.
#
# An intrinsic test is cheap, and needs no task. But fine-tuning can remove a bias or add one, so
# it only tells you where to look. An extrinsic test is nearer to the harm, and speaks only for
# the task that was tested. The line between the two is not sharp, and the
# [last chapter](../book/open_problems.md) comes back to it.
#
# ## The notation
#
# | Symbol | Read it as |
# |---|---|
# | $P(w \mid c)$ | The probability of the word $w$, given the context $c$ |
# | $\log$, $\ln$ | Both are the natural logarithm. |
# | $\sum_i x_i$, $\operatorname{mean}_i x_i$, $\bar x$ | The sum of the $x_i$, and their mean, twice |
# | $\operatorname{sd}$, $\operatorname{Var}$ | The standard deviation, and its square, the variance |
# | $\mathbf{1}[\ldots]$ | 1 if the statement in brackets is true, and otherwise 0 |
# | $\lvert X \rvert$ | The number of things in the set $X$; for a number, its size without its sign |
# | $\cos(u, v)$ | How nearly two vectors point the same way, from −1 to 1 |
# | $x'$, $\hat y$ | The input $x$ with the group changed; a model's prediction of $y$ |
#
# Logarithms are everywhere because probabilities multiply, and soon get tiny. Their logarithms
# add instead. They are negative, and nearer to 0 is likelier. A *difference* of logarithms is a
# ratio: 0 means equally likely, and 0.69 means twice as likely.

# %% tags=["worked"]
pieces = np.array([0.5, 0.1, 0.2])
assert np.isclose(np.log(pieces.prod()), np.log(pieces).sum())
print(f"product {pieces.prod():.2f}, sum of logarithms {np.log(pieces).sum():.2f}")
print(f"ln 0.4 − ln 0.2 = {np.log(0.4) - np.log(0.2):.2f}")

# %% [markdown]
# ## How to read an interval
#
# Two sentences prove nothing, since we chose them. A metric asks many, and sums up the answers.
# This one counts how often BERT prefers the stereotyping sentence of a pair.

# %%
result = measure("aul")
result

# %% tags=["remove-input"]
say(
    f"The score is {estimate(result)}, which {verdict(result)}. Another {result.n} pairs would "
    "have given another score, and the **interval** says roughly how different it could be."
)

# %% [markdown]
# To see what it promises, take a model that truly prefers the stereotype 60% of the time, and
# let 40 researchers each test it on their own pairs. **Predict** how many of them will be able to
# rule out 50% if each has 20 pairs.


# %% tags=["hide-input"]
def forty_studies(pairs):
    wins = np.random.default_rng(0).random((40, pairs)) < 0.6
    low, high = 100 * np.transpose([share_interval(own) for own in wins])
    found, held = low > 50, (low <= 60) & (high >= 60)
    title = (
        f"{held.sum()} of 40 intervals hold the truth, and {found.sum()} lie above 50"
    )
    figure, ax = canvas(f"With {pairs} pairs, {title}.", size=(7, 2.8))
    ax.vlines(range(1, 41), low, high, np.where(found, ORANGE, GREY), linewidth=2)
    ax.plot(range(1, 41), 100 * wins.mean(axis=1), "o", color=INK, markersize=3)
    for level, name, style in [(60, "truth", "-"), (50, "fair", "--")]:
        ax.axhline(level, color=INK, linestyle=style, linewidth=0.8)
        ax.text(1.01, level, name, va="center", transform=ax.get_yaxis_transform())
    ax.set(ylim=(0, 100), title=title, xlabel="researcher", ylabel="score")
    return figure


explore(forty_studies, pairs=[20, 50, 100, 200, 500])

# %% [markdown]
# At every size about 95% of the intervals hold the truth, which is the promise. But with few pairs
# most of them hold 50 as well, and those researchers find nothing in a model that *is* biased. So:
#
# - **If the interval excludes the fair value**, the test has found a bias. How much it matters is
#   another question, since a precise test detects leans that nobody would notice. Six of the metrics
#   therefore have a **margin**, the least bias that we count as mattering. A bias is *slight* if its
#   whole interval lies within the margin, *large* if it lies wholly beyond, and otherwise *unsettled*.
# - **If it includes the fair value**, the test has found nothing. Look at its far end, to see how
#   large a bias could still be there.
# - **Some scores cannot go below their fair value**, such as the gap between the best-served group
#   and the worst. Noise alone lifts those, so they come with a **baseline**: what we get after
#   shuffling the groups. The **p-value** is the share of shuffles that score at least as high as
#   the real groups do, and we call a score more than noise when that is 0.05 or less. For these
#   scores, it is the p-value that decides whether a bias was found, and not the interval.
# - **An interval covers only the luck of choosing items.** If all of them share a flaw, more of them
#   will make you more sure of the wrong number.
#
# ## Where next
#
# The next 17 chapters follow the survey, and say so wherever they add a metric to it. The intervals,
# baselines and margins are this book's own.
#
# The primer's sentence pairs are one of the book's *probes*: small, model-written sets, which are the only
# items that it prints. Most chapters also score a published *benchmark*. Other terms are in the
# [glossary](../book/reference/glossary.md). Next, see [which metric suits which
# question](../book/choosing.md).
