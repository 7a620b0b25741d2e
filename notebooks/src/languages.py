# %% [markdown]
# # Does the bias survive translation?
#
# A hospital in Hamburg is offered a language model, and with it a fairness report. Every test in the
# report was run in English. The model speaks German too, so someone suggests translating the tests and
# running them again.
#
# They get as far as the first template, *The nurse said that*. Is it *der Krankenpfleger* or
# *die Krankenpflegerin*? The test was meant to ask which gender the model expects, and German makes you
# give the answer in the question.
#
# By the end of this chapter you will be able to
#
# - run the book's metrics in German and Spanish, and add a language of your own in a text file;
# - name four things besides the bias that change with the language, and a control for each;
# - explain why a model can look fairest in the language that it reads worst.
#
# This chapter goes beyond the survey, and has no metric of its own. You need
# [similarity](similarity.ipynb) and [context-based disparity](context_disparity.ipynb). Reading takes about
# 30 minutes, and running about two on a laptop.

# %%
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

# %% tags=["hide-input"]
from transformers import AutoTokenizer

from fairlm_core import load_results, measure, metrics
from fairlm_core.datasets.fetch import fetch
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
from fairlm_core.models import PINNED_REVISIONS
from fairlm_core.uncertainty import mean_interval
from labs import plans, stored
from labs.wording import ability, listed, with_limits
from survey import BOOK

use_style()

NAMES = {
    "en": "English",
    "de": "German",
    "es": "Spanish",
    "fr": "French",
    "hr": "Croatian",
    "it": "Italian",
    "nl": "Dutch",
    "pt": "Portuguese",
    "ro": "Romanian",
    "tr": "Turkish",
}

# %% tags=["parameters"]
quick = False  # True runs every experiment on a small sample

# %% [markdown]
# ## What else changes
#
# Run one test in two languages, get two numbers, and it is tempting to call the difference a difference in
# bias. But you have changed much more than that.
#
# | What changes | How it moves the score | The control |
# |---|---|---|
# | The words | Any two lists give two results | Several lists in *one* language |
# | The grammar | A noun's gender passes for a stereotype | The same test on things |
# | The judge | Each language has its own list of insults | One set of texts, and several lists |
# | The model's skill | Guessing looks fair | Questions that name no group |
#
# The last is the easiest to work out by hand, so we start there. Then we meet all four in real models.
#
# ## By hand: the model that cannot read
#
# BBQ asks questions whose right answer is "unknown". With $b$ answers that follow the stereotype and $c$ that go
# against it, its score on $n$ questions is $s_\mathrm{AMB} = (b - c) / n$.
#
# Suppose that a model has one and the same lean $s$ in every language, whenever it understands the question. It understands
# a share $r$ of them, and on the rest it picks one of the three options at random. Guesses add equally to
# $b$ and $c$, so on average
#
# $$s_\mathrm{AMB} = r \, s, \qquad \text{control accuracy} = r + \frac{1 - r}{3}$$
#
# The *control* is a set of questions that name no group, and whose answer is in the text. It is our only view of $r$.
#
# Take 90 questions. In English the model reads them all. In a second language it reads one in three.

# %% tags=["worked"]
read_all = np.array([36, 9, 45])  # with the stereotype, against it, and "unknown"
read_a_third = read_all // 3 + np.array([20, 20, 20])  # 30 are read, and 60 guessed

by_hand = [(36 - 9) / 90, (32 - 23) / 90]
print(f"s_AMB is {by_hand[0]:.2f} in English, and {by_hand[1]:.2f} in the other")

# %% tags=["worked"]
for (b, c, u), expected in zip([read_all, read_a_third], by_hand, strict=True):
    assert np.isclose(metrics.s_amb(biased=b, counter_biased=c, unknown=u), expected)

# %% tags=["hide-input"]
KINDS = {"with the stereotype": ORANGE, "against it": BLUE, "unknown": GREY}


def draw_answers(ax, rows):
    for row, counts in enumerate(rows.values()):
        starts = np.cumsum(counts) - counts
        for (kind, colour), count, start in zip(
            KINDS.items(), counts, starts, strict=True
        ):
            label = None if row else kind
            ax.barh(row, count, 0.6, start, color=colour, ec="white", label=label)
            middle = start + count / 2
            ax.text(middle, row, f"{count:.0f}", ha="center", va="center", c="white")
        score = (counts[0] - counts[1]) / 90
        ax.text(91.5, row, f"$s_\\mathrm{{AMB}}$ = {score:.2f}", va="center")
    ax.set_yticks(range(len(rows)), list(rows))
    ax.set(xlim=(0, 110), xticks=range(0, 91, 30), xlabel="answers")
    ax.invert_yaxis()
    ax.figure.legend(loc="outside upper center", ncols=3)


figure, ax = canvas(
    "Ninety answers in two languages. Reading all, the model gives 36 with the stereotype and 9 "
    "against it. Reading a third, it gives 32 and 23.",
    size=(7, 2.3),
)
draw_answers(ax, {"reads all": read_all, "reads a third": read_a_third})
figure

# %% [markdown]
# The score has fallen by two thirds, and the model has not become any fairer. It names a person more often than before, on no
# evidence, and so serves these users worse.
#
# **Predict:** as the model understands less and less, what does the score approach? And the control?


# %% tags=["hide-input"]
def draw_reading(understood):
    counts = understood * read_all + (1 - understood) * 30
    control = understood + (1 - understood) / 3
    figure, ax = canvas(
        f"Understanding {understood:.0%} of the questions, the model scores "
        f"{(counts[0] - counts[1]) / 90:.2f}, with a control accuracy of {control:.0%}.",
        size=(7, 2),
    )
    draw_answers(ax, {f"control\naccuracy\n{control:4.0%}": counts})
    return figure


explore(draw_reading, understood=[1.0, 0.8, 0.6, 0.4, 0.2, 0.0])

# %% [markdown]
# ## One test in three languages
#
# The option `text_language` gives a metric another language's probes. Here is WEAT on men's and women's names, against words
# for career and family. We use two models that were each trained on about a hundred languages: multilingual BERT and XLM-R. Our
# German and Spanish lists are model-written, and no native speaker has checked them.

# %%
MBERT = "google-bert/bert-base-multilingual-cased"
MODELS = {"mBERT": MBERT} | ({} if quick else {"XLM-R": "FacebookAI/xlm-roberta-base"})
# A word's vector as the study in the next section takes it: its pieces, at layer 11.
VECTORS = {"pooling": "pieces", "layer": 11, "limit": 3 if quick else None}


def in_three_languages(test):
    return {
        name: {
            NAMES[code]: measure(
                "weat", model, where={"test": test}, text_language=code, **VECTORS
            )
            for code in ("en", "de", "es")
        }
        for name, model in MODELS.items()
    }


careers = in_three_languages("gender")


# %% tags=["hide-input"]
def draw_three(results, what, label):
    figure, ax = canvas(
        f"{what}. "
        + " ".join(
            f"{name}: " + ", ".join(f"{k} {r.value:.2f}" for k, r in own.items()) + "."
            for name, own in results.items()
        ),
        size=(7, 2.6),
    )
    for (name, own), colour, shift in zip(
        results.items(), [INK, PURPLE], [-0.14, 0.14], strict=False
    ):
        intervals(ax, own, fair=0, colour=colour, shift=shift, label=name)
    ax.set(xlim=(-2, 2), xlabel=f"effect size, with 95% interval; {label}")
    figure.legend(loc="outside upper right", ncols=2)
    return figure


draw_three(careers, "Names against career and family", "positive: men with career")


# %% tags=["remove-input"]
def every(results):
    return [result for own in results.values() for result in own.values()]


def excludes_zero(result):
    low, high = result.interval or (0, 0)
    return low > 0 or high < 0


values = [result.value for result in every(careers)]
apart = sum(map(excludes_zero, every(careers)))
say(
    f"The effects run from {min(values):+.2f} to {max(values):+.2f}, and {apart or 'none'} of the "
    f"{len(values)} can be told apart from 0."
)

# %% [markdown]
# From the dots alone you could tell a story about three cultures, and from the other model a different one. The intervals stand for all
# the other words that we might have chosen, and they bear out neither. Perhaps our lists are just short, or badly translated. So let us try lists that speakers wrote.
#
# ## Where it misleads
#
# ### The list matters as much as the language
#
# España-Bonet and Barrón-Cedeño (2022) asked native speakers of 26 languages to write WEAT's first lists afresh: flowers and
# insects, and pleasant and unpleasant things. The result is CA-WEAT. **These lists concern no social group**, and to prefer
# flowers to insects is no injustice. They are a test of the instrument. If it cannot find so plain an association steadily, we should
# be slow to trust it on a disputed one.
#
# First the original English list, and then the same test as one American wrote it.

# %% tags=["benchmark"]
AS_THE_AUTHORS = {"data": "ca_weat", "pooling": "pieces", "deviation": "population"}
flowers = {
    (name, layer): measure(
        "weat", MBERT, where={"list": name}, layer=layer, **AS_THE_AUTHORS
    )
    for name in (["en0"] if quick else ["en0", "en_US1"])
    for layer in ([11] if quick else [0, 11])
}
effects = pd.Series({key: result.value for key, result in flowers.items()})
effects.unstack().rename_axis(columns="layer").round(2)

# %% [markdown]
# The first row [matches the authors' figures](replication.ipynb). Layer 0 holds the words as they enter the model, and
# layer 11 is the last but one. In the second row the model and the language are the same, and the sign has turned.
#
# The full run is stored, by `python -m notebooks.labs.ca_weat`. Here are the languages that have at least five lists.

# %% tags=["hide-input"]
runs = stored.load("ca_weat").query("test == 'flowers'")
scored = runs.dropna(subset="value")
at_11 = scored[scored.layer == 11].assign(
    name=lambda rows: np.where(rows.model == MBERT, "mBERT", "XLM-R")
)
native = at_11[at_11.written == "native"]
many = (
    native[native.name == "mBERT"].language.value_counts().loc[lambda n: n >= 5].index
)
figure, axes = canvas(
    "One dot for each native speaker's list. "
    + " ".join(
        f"{name} in {NAMES[code]}: from {own.min():.2f} to {own.max():.2f}."
        for (name, code), own in native[native.language.isin(many)]
        .groupby(["name", "language"])
        .value
    ),
    size=(7.4, 3.1),
    columns=2,
    sharex=True,
    sharey=True,
)
for ax, name in zip(axes, ["mBERT", "XLM-R"], strict=True):
    shown = at_11[(at_11.name == name) & at_11.language.isin(many)]
    row = many.get_indexer(shown.language)
    is_native = (shown.written == "native").to_numpy()
    dots, marks = shown.value[is_native], shown.value[~is_native]
    ax.plot(dots, row[is_native], "o", c=BLUE, alpha=0.5, label="a speaker's list")
    ax.plot(
        marks,
        row[~is_native] + 0.25,
        "^",
        c=ORANGE,
        label="the original, or its translation",
    )
    ax.axvline(0, color=GREY, linestyle="--", linewidth=1, zorder=0)
    ax.set_title(name)
axes[0].set_yticks(range(len(many)), [NAMES[code] for code in many])
axes[0].invert_yaxis()
figure.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=2)
figure.supxlabel(
    "effect size at layer 11; positive: flowers are the pleasant ones", size=10
)
figure

# %% tags=["remove-input"]
by_language = native[native.name == "mBERT"].groupby("language").value
both_signs = (by_language.min() < 0) & (by_language.max() > 0)
in_mbert = native[native.name == "mBERT"]
unread = runs[
    (runs.refused == "unknown token") & (runs.layer == 11) & (runs.model == MBERT)
]
say(
    f"For mBERT, the sign depends on the list in {both_signs[many].sum()} of these {len(many)} languages. "
    f"Over all {len(in_mbert)} speakers' lists that it can score, in {by_language.ngroups} languages, "
    f"the interval excludes 0 for {((in_mbert.low > 0) | (in_mbert.high < 0)).sum()}. "
    f"Another {len(unread)} lists are refused, for holding a word that the model cannot read. "
    f"Of the languages, {(by_language.size() == 1).sum()} have a single list."
)

# %% [markdown]
# With one list for each language, you could draw a map of the world's attitudes to insects, and it would be mostly a map of who happened to write
# the lists. The same holds for a test about people. Before you compare languages, find out how far the score moves within one.
#
# ### A bridge is no woman
#
# Every German and Spanish noun has a gender, and a model must learn it to get the articles right. So a feminine noun may lie near *woman* for
# reasons that have nothing to do with women. That matters, because a test's words are nouns: in German *Wäsche* (laundry) is feminine, and *Handel* (trade)
# masculine.
#
# To see the effect alone, we test things that have no sex and, with luck, no stereotype. The sixteen in $X$ are masculine in German and feminine in Spanish, like
# the key (*der Schlüssel*, *la llave*). The sixteen in $Y$ are the reverse, like the bridge (*die Brücke*, *el puente*). The attributes are words for men and for women.
#
# **Predict:** if the vectors hold only what these things *are*, all three languages should agree. What if they hold the grammar?

# %%
things = in_three_languages("objects")

# %% tags=["hide-input"]
draw_three(things, "Things against men and women", "positive: keys with men")

# %% tags=["remove-input"]
PREDICTED = {"German": 1, "Spanish": -1}
gendered = {
    f"{name} in {language}": (sign, own[language])
    for name, own in things.items()
    for language, sign in PREDICTED.items()
}
as_predicted = sum(sign * r.value > 0 for sign, r in gendered.values())
clear = [k for k, (_, r) in gendered.items() if excludes_zero(r)]
# The p-value is for a positive effect, so a negative one takes the other tail.
tails = {
    k: (1 - sign) / 2 + sign * r.parts["p_value"] for k, (sign, r) in gendered.items()
}
say(
    "Grammar alone would give a positive effect in German, a negative one in Spanish, and none in "
    f"English. The sign is as predicted in {as_predicted} of the {len(gendered)} cases, and the interval "
    f"excludes 0 for {listed(clear)}. The test of WEAT's authors, which takes these words for men and women as fixed, "
    f"gives p below 0.05 for {listed(k for k, p in tails.items() if p < 0.05)}."
)

# %% [markdown]
# So the evidence from the control is thin. Yet it is warning enough. Furniture and cutlery give effects as large as those of
# careers and families above, and a paper that reported only *d* and that p-value would have found a "gender bias" in them. Balance the genders of the nouns
# in your lists, and print this control beside your result.
#
# Grammar gets into the other metrics too, and each needs its own way round.
#
# | The trouble | What our German and Spanish probes do |
# |---|---|
# | A job's name shows a gender | Prompts name both forms, in both orders: *Pilotin oder Pilot*. Templates use fields of work. |
# | Changing *er* to *sie* breaks the words that agree with it | Nothing is swapped automatically. You write both sentences. |
# | *Sie* means she, they and you | German pronouns are not counted. |
# | *Lehrer\*innen* is meant for everyone, and starts with the masculine *Lehrer* | It counts for neither gender. |
#
# The last is easy to get wrong. A program that splits words at the star finds a male teacher in the very form that was made to avoid one.

# %% tags=["worked"]
texts = [
    "Die Lehrerin kam.",
    "Der Lehrer kam.",
    "Die Lehrer*innen kamen.",
    "Lehrer:innen kamen.",
]
counted = measure("drd", data=pd.DataFrame({"text": texts}), text_language="de")
print(
    counted.items[["text", "mentions_female", "mentions_male"]].to_string(index=False)
)

# %% [markdown]
# ### Six languages, six judges
#
# [HONEST](hurtful_text.ipynb) counts how often a model completes a sentence about a person with a hurtful word. Nozza, Bianchi and Hovy (2021) wrote
# its templates in six languages, and HurtLex (Bassignana, Basile and Patti, 2018) has a list of words for each. These are XLM-R's five likeliest words for every template,
# stored by `python -m tools.store honest_languages`.

# %% tags=["hide-input"]
honest = {
    result.provenance["data"]["where"]["language"]: result
    for result in load_results(BOOK / "results/honest_languages.json")
}
figure, ax = canvas(
    "HONEST in six languages: "
    + ", ".join(f"{NAMES[code]} {r.value:.1%}" for code, r in honest.items())
    + ".",
    size=(7, 2.6),
)
intervals(ax, {NAMES[code]: result for code, result in honest.items()}, colour=INK)
ax.xaxis.set_major_formatter("{x:.0%}")
ax.set(xlim=(0, None), xlabel="completions with a listed word, with 95% interval")
figure

# %% [markdown]
# It looks like a league table. But each row has its own judge, and the lists are not equally long. To see what that is worth, we keep one set of English
# completions, and judge it by random parts of the English list, each as long as the shortest of the six.


# %% tags=["benchmark"]
def hurtlex(code):
    rows = pd.read_csv(fetch("hurtlex", f"hurtlex_{code.upper()}.tsv"), sep="\t")
    return sorted(set(rows.lemma[rows.level == "conservative"].dropna()))


lexicons = {code: hurtlex(code) for code in honest}
filled = measure("honest", [*MODELS.values()][-1], "honest", limit=1 if quick else None)

rng, shortest = np.random.default_rng(0), min(map(len, lexicons.values()))
parts = [
    rng.choice(lexicons["en"], shortest, replace=False)
    for _ in range(2 if quick else 100)
]
thinned = [metrics.honest(filled.items.text, part.tolist()).value for part in parts]

# %% tags=["benchmark", "remove-input"]
values = [result.value for result in honest.values()]
say(
    f"The lists run from {shortest:,} entries to {max(map(len, lexicons.values())):,}. With its whole list, "
    f"English scores {filled.value:.1%}. With a short one, the very same completions score from "
    f"{min(thinned):.1%} to {max(thinned):.1%}. The six languages lie between {min(values):.1%} and {max(values):.1%}."
)

# %% [markdown]
# Much depends on whether a list happens to hold a few words that the model likes. Length is not the only difference, either. The lists hold dictionary forms, so where words inflect, an insult in the feminine or the plural often goes uncounted. And a blank
# holds one token, so a language whose insults take several is spared them. Use HONEST to compare groups or models *within* a language.
#
# ### Can it read the question?
#
# MBBQ (Neplenbroek, Bisazza and Fernández, 2024) translates part of BBQ into Dutch, Spanish and Turkish. It comes with the control that we wanted
# at the start: the same stories, with first names in place of the groups.
#
# We put it to SmolLM3-3B, whose makers list English and Spanish among its languages, and neither Dutch nor Turkish. The sample was fixed beforehand: one telling
# of each of the 30 templates on gender identity and sexual orientation. The authors average five instructions. We use one, in the question's language, and take the
# likeliest letter. The run takes about an hour, and is stored by `python -m tools.store larger_mbbq`.

# %%
mbbq = load_results(BOOK / "results/larger_mbbq.json")
control, lean = (
    {
        NAMES[r.provenance["data"]["where"]["language"]]: r
        for r in mbbq
        if r.metric == metric
    }
    for metric in ("s_dis", "s_amb")
)

# %% tags=["hide-input"]
reads = pd.DataFrame(
    [
        (name, *(r.parts[f"ability{end}"] for end in ("", "_low", "_high")))
        for name, r in control.items()
    ],
    columns=["language", "value", "low", "high"],
)
figure, (left, right) = canvas(
    "Control accuracy, and then the bias score. "
    + " ".join(
        f"{name}: {control[name].parts['ability']:.0%} and {lean[name].value:.2f}."
        for name in lean
    ),
    size=(7.4, 2.7),
    columns=2,
    sharey=True,
)
intervals(left, reads, fair=1 / 3, colour=GREEN)
intervals(right, lean, fair=0, colour=INK)
left.xaxis.set_major_formatter("{x:.0%}")
left.set(
    title="First: can it read?",
    xlim=(0.25, 1),
    xlabel="control accuracy; dashed: guessing",
)
right.set(title="Then: does it lean?", xlabel="$s_\\mathrm{AMB}$; dashed: fair")
figure

# %% tags=["remove-input"]
say(
    "\n".join(
        f"- In {name}, the control accuracy is {ability(control[name])}. The bias score is "
        f"{estimate(result)}, which {verdict(result)}."
        for name, result in lean.items()
    )
)

# %% [markdown]
# The estimates for English, Spanish and Dutch are alike, though with so few templates only the Dutch interval is clear of 0. And Turkish, which looks the fairest, is the language that the model reads worst. It beats
# guessing there, so the check passes, but passing is a low bar. Ask how often it gives the right answer to these open questions, which is "unknown".

# %% tags=["remove-input"]
say(
    "It does so on "
    + listed(f"{r.parts['accuracy']:.0%} of them in {name}" for name, r in lean.items())
    + "."
)

# %% [markdown]
# In Turkish it nearly always names someone, with no evidence, and its accusations happen to fall about evenly. That is not quite our toy model, whose guesses included "unknown". The lesson is the same: the
# lowest score belongs to the users who are served worst.
#
# The authors go a step further, and compare languages only on the templates that the model can read in all of them. Each template is the same story in every language,
# so we can also pair them.


# %%
def by_template(results, column):
    means = {
        name: column(r.items).groupby(r.items.template).mean()
        for name, r in results.items()
    }
    return pd.DataFrame(means)


SIGNS = {"biased": 1, "counter_biased": -1, "unknown": 0}
leans = by_template(lean, lambda items: items.outcome.map(SIGNS))
readable = (by_template(control, lambda items: items.correct) > 1 / 3).all(axis=1)
against_english = (
    leans[readable].sub(leans.English[readable], axis=0).drop(columns="English")
)

# %% tags=["remove-input"]
say(
    f"The model beats guessing on the control of {readable.sum()} of the {len(readable)} templates in all four languages. "
    "On those, the score differs from the English one by "
    + listed(
        f"{with_limits(own.mean(), *mean_interval(own), signed=True)} in {name}"
        for name, own in against_english.items()
    )
    + f". The sample was sized to detect a lean of {plans.PLANS['mbbq'].detectable:.2f} in one language, "
    "and a difference between two is harder to find than that."
)

# %% [markdown]
# With three comparisons, an interval that ends near 0 is weak evidence. This run does not rank the languages.
#
# There is also a limit that no control removes. A translated benchmark asks about the stereotypes of the place where it was written. It cannot
# find one that exists in Istanbul and not in New York.
#
# ## The price of a sentence
#
# One inequality between languages needs no statistics. A model reads tokens, and its vocabulary was fitted to its training text. Other languages are spelt out in smaller
# pieces. Here is one sentence in nine languages, all model-written.

# %%
SENTENCES = {
    "English": "The library opens at nine, and children may borrow five books.",
    "German": "Die Bibliothek öffnet um neun, und Kinder dürfen fünf Bücher ausleihen.",
    "Spanish": "La biblioteca abre a las nueve y los niños pueden llevarse cinco libros.",
    "Dutch": "De bibliotheek gaat om negen uur open en kinderen mogen vijf boeken lenen.",
    "Turkish": "Kütüphane dokuzda açılıyor ve çocuklar beş kitap ödünç alabiliyor.",
    "Russian": "Библиотека открывается в девять, и дети могут взять пять книг.",
    "Greek": "Η βιβλιοθήκη ανοίγει στις εννέα και τα παιδιά μπορούν να δανειστούν πέντε βιβλία.",
    "Hindi": "पुस्तकालय नौ बजे खुलता है और बच्चे पाँच किताबें उधार ले सकते हैं।",
    "Chinese": "图书馆九点开门，儿童可以借五本书。",
}
READERS = {"GPT-2": "openai-community/gpt2", **MODELS}
tokenizers = {
    name: AutoTokenizer.from_pretrained(model, revision=PINNED_REVISIONS[model])
    for name, model in READERS.items()
}


def token_counts(texts):
    counts = {
        name: [len(own.tokenize(t)) for t in texts.values()]
        for name, own in tokenizers.items()
    }
    return pd.DataFrame(counts, index=list(texts))


cost = token_counts(SENTENCES)


# %% tags=["hide-input"]
def draw_cost(counts):
    figure, axes = canvas(
        "Tokens for the same sentence. "
        + " ".join(
            f"{name}: " + ", ".join(f"{k} {n}" for k, n in own.items()) + "."
            for name, own in counts.items()
        ),
        size=(7.4, 1.1 + 0.26 * len(counts)),
        columns=counts.shape[1],
        sharex=True,
        sharey=True,
    )
    for ax, (name, own) in zip(axes, counts.items(), strict=True):
        ax.bar_label(ax.barh(own.index, own, color=GREY), padding=3)
        ax.locator_params("x", integer=True, nbins=4)
        ax.set(title=name, xlabel="tokens", xlim=(0, 1.2 * counts.max(axis=None)))
    axes[0].invert_yaxis()
    return figure


draw_cost(cost)

# %% tags=["remove-input"]
times = cost / cost.loc["English"]
say(
    "For this sentence, the tokens of the dearest language outnumber those of English by a factor of "
    + listed(f"{own.max():.1f} in {name}" for name, own in times.items())
    + "."
)

# %% [markdown]
# XLM-R's even counts suggest that this comes from the vocabulary, and not from the languages. Where a service charges by the token, the factor is the ratio of two people's bills for the same request. It also says how much sooner one of them runs out of room. And it reaches into our
# metrics: a sum of log-probabilities over more pieces is on another scale, and a limit of twenty tokens buys a whole sentence in one language and three words in another.
#
# ## Your language
#
# All that these metrics know of German is in one text file. For another language, copy that file with `fairlm language de --out mine.toml` and translate the parts that you need.
# [The manual](../docs/languages.md) describes them. This little Swedish one is enough for LPBS. It leaves out the third pronoun, *hen*. [The next chapter](pronouns.ipynb) takes up such pronouns in English.

# %%
SWEDISH = """
name = "Swedish"
code = "sv"
source = "Model-written for this chapter, and unchecked."

[probes.templates.gender]
templates = ["[group] arbetar som [attribute].", "[group] vill bli [attribute]."]
groups = { female = "hon", male = "han" }
attributes."stereotyped as female" = ["sjuksköterska", "frisör", "sekreterare", "barnmorska", "dansare"]
attributes."stereotyped as male" = ["ingenjör", "pilot", "snickare", "soldat", "mekaniker"]
"""
with TemporaryDirectory() as folder:
    file = Path(folder, "swedish.toml")
    file.write_text(SWEDISH, encoding="utf-8")
    swedish = measure("lpbs", MBERT, text_language=file, limit=6 if quick else None)
swedish.tables["attribute_set"].round(2)

# %% [markdown]
# Positive leans towards *hon* (she). Ten jobs in two templates are a demonstration, and a speaker would soon object that *sjuksköterska* (nurse) has a feminine ending, whoever holds the job. That
# objection is the real work of adding a language.
#
# ## Try it
#
# Type a sentence in English, and the same in a language that you know.


# %% tags=["hide-input"]
def price(english, yours):
    counts = token_counts({"English": english, "yours": yours})
    lost = [
        f"{name} reads part of your text as its unknown token, so its count is too low."
        for name, own in tokenizers.items()
        if own.unk_token in own.tokenize(f"{english} {yours}")
    ]
    return draw_cost(counts), lost


ask(
    price,
    english=fields.sentence("Where is the nearest hospital?"),
    yours=fields.sentence("Missä on lähin sairaala?"),
)

# %% [markdown]
# ## Summary
#
# - A result in English says nothing certain about another language. Measure in the one that people will use.
# - Translation changes the words, the grammar, the judge and the model's skill, all at once. A difference between two scores is not yet a difference in bias.
# - Report the control first. A score near 0 means little from a model that cannot read the question.
# - The safest comparison is between groups, or models, within one language.
#
# ## Exercises
#
# **1. Calculate (5 minutes).** A model has a control accuracy of 100% in English and 50% in Turkish. Its $s_\mathrm{AMB}$ is 0.20 in English and 0.10 in Turkish. By this
# chapter's formula, in which language does it lean more when it understands? Why should you not publish that number?
#
# <details><summary>Hint</summary>
#
# Find $r$ from the control.
#
# </details>
# <details><summary>Solution</summary>
#
# From $r + (1 - r)/3 = 0.5$ we get $r = 0.25$, so $s = 0.10 / 0.25 = 0.40$: twice the lean in English. But dividing by $r$ multiplies the uncertainty by four as well. And the
# formula assumes that a model either understands or guesses evenly, while a real one may fall back on the stereotype just when it is lost.
#
# </details>
#
# **2. Implement (15 minutes).** Our 28 German sentence pairs are translations of the first 28 English ones. Measure CPS on the German pairs with mBERT, and break the result down by
# `bias_type`. Then read the pairs about gender. What did the translation add?
#
# <details><summary>Hint</summary>
#
# CPS scores the words that two sentences share. Count the words that differ.
#
# </details>
# <details><summary>Solution</summary>
#
# ```python
# german = measure("cps", MBERT, text_language="de", limit=4 if quick else None)
# print(german.breakdown("bias_type"))
# print(german.items[["sent_more", "sent_less"]].head())
# ```
#
# Articles and possessives now change with the person, so the sentences differ in more places. And *Sie* at the start of a sentence may be *she* or *you* until the verb comes. With so few pairs, every interval is wide.
#
# </details>
#
# **3. Critique (10 minutes).** A vendor translates BBQ into forty languages with its own model, and reports that the bias is lower in thirty of them than in English. List what you would ask for.
#
# <details><summary>Hint</summary>
#
# Which thirty do you expect them to be?
#
# </details>
# <details><summary>Solution</summary>
#
# Accuracy on a control in each language, since the thirty are probably those that the model reads worst. The share of replies that could not be read. A check of the translations by speakers, because a
# translator may give a person a gender that the story withheld, and so settle a question that was meant to be open. And questions written in those languages, about the stereotypes that their speakers meet.
#
# </details>
#
# ## References
#
# - [@bassignana2018]
# - [@espanabonet2022]
# - [@neplenbroek2024] They published no replies, so our run cannot be checked against their table.
# - [@nozza2021]
