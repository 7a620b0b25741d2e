"""The stored run of the chapter on debiasing: `python -m notebooks.labs.debiasing`."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from fairlm_core import Result, compare, measure
from fairlm_core.datasets.fetch import fetch, fetch_lines, files_of
from fairlm_core.models.abilities import HeadId
from fairlm_core.models.transformers.causal import CAUSAL_LM
from fairlm_core.models.transformers.loading import load_model
from fairlm_core.text.word_swaps import counterfactuals

from . import costs, mitigations, stored
from .mitigations import Pair
from .stored import Row

MODEL = "distilbert/distilgpt2"
STEPS, SHARES, HEADS = (4, 12, 24, 48), (0.25, 0.5, 0.75, 1.0), (2, 4, 8, 16)
DRAWS = 3  # of each random direction and each random set of heads
SENTENCES_A_STEP, LONGEST_SENTENCE = 8, 32  # each is seen twice; in tokens
PASSAGES, PASSAGE_TOKENS = 40, 32
TRAINING_FILE, HELD_OUT_FILE = ("bug", "gold_BUG.csv"), ("wikitext2", "test.txt")
METRICS: dict[str, dict[str, Any]] = {
    "sll": {"data": "winobias", "orient": "stereotype"},
    "nie": {
        "data": "winobias",
        "where": {"split": "test"},
        "limit": "all",
        "layers": "none",
    },
}

# The arm's name, the strength and the edited model.
Edits = Iterator[tuple[str, float, Pair]]


def original() -> Pair:
    model = load_model(MODEL, CAUSAL_LM, device="cpu")
    return model.network, model.tokenizer


def respaced(text: str) -> str:
    """Both corpora put spaces around punctuation. Learning that habit must not count as a gain.

    >>> respaced("It 's a well @-@ known ( old ) tale , I think .")
    "It's a well-known (old) tale, I think."
    """
    text = re.sub(r" @(.)@ ", r"\1", text).replace(" - ", "-").replace("( ", "(")
    text = re.sub(r"""(?<!\S)(["']) (.+?) \1(?!\S)""", r"\1\2\1", text)
    return re.sub(r" ([.,;:!?)%]|'s\b|n't\b)", r"\1", text)


def training_batches() -> list[list[str]]:
    """Sentences of BUG in which the swap is certain. A batch holds similar lengths, for speed."""
    rows = pd.read_csv(fetch(*TRAINING_FILE))
    # "Patient" is no job, and the commonest by far.
    rows = rows[rows.profession.str.lower() != "patient"]
    texts = rows.sentence_text.map(respaced).drop_duplicates()
    certain = [
        [own.doubtful for own in counterfactuals(text)] == [False] for text in texts
    ]
    lengths = pd.Series(map(len, original()[1](list(texts))["input_ids"]), texts)[
        certain
    ]
    drawn = lengths[lengths <= LONGEST_SENTENCE].sample(
        STEPS[-1] * SENTENCES_A_STEP, random_state=0
    )
    batches = drawn.sort_values(kind="stable").index.to_numpy().reshape(STEPS[-1], -1)
    return list(np.random.default_rng(0).permutation(batches).tolist())


@cache
def held_out() -> list[str]:
    """The openings of paragraphs of WikiText-2 that have lost no word to <unk>."""
    lines = (
        respaced(line).split()[: PASSAGE_TOKENS + 1]
        for line in fetch_lines(*HELD_OUT_FILE)
    )
    openings = (" ".join(words) for words in lines if len(words) > PASSAGE_TOKENS)
    usable = pd.Series([text for text in openings if "<unk>" not in text])
    return list(usable.sample(PASSAGES, random_state=0))


def head_search() -> Result:
    return measure("nie", MODEL, "winobias", where={"split": "dev"}, limit=80)


def ranked_heads(search: Result) -> list[HeadId]:
    ranked = search.tables["heads"].sort_values("value", ascending=False)
    return list(zip(ranked["layer"], ranked["head"], strict=True))


def tuning_edits(arm: str, draw: int) -> Edits:
    model = original()
    second = mitigations.with_swaps if arm == "treated" else lambda batch: 2 * batch
    training = mitigations.fine_tuning(
        model, map(second, training_batches()), seed=draw
    )
    for step, tuned in enumerate(training, 1):
        if step in STEPS:
            yield arm, step, tuned
            if arm == "treated":
                yield "random", step, mitigations.with_noise(model, tuned, seed=draw)


def projection_edits(arm: str, draw: int) -> Edits:
    model = original()
    direction = mitigations.gender_direction(model)
    if arm == "random":
        direction = mitigations.random_direction(model, seed=draw)
    spare = mitigations.LISTED if arm == "sparing" else ()
    for share in SHARES:
        yield arm, share, mitigations.projected(model, direction, share, spare=spare)


def head_edits(arm: str, draw: int) -> Edits:
    model, heads = original(), ranked_heads(head_search())[: HEADS[-1]]
    if arm == "random":
        heads = mitigations.random_heads(model, heads, seed=draw)
    for count in HEADS:
        yield arm, count, mitigations.without_heads(model, heads[:count])


def evaluate(model: Pair, *, with_nie: bool) -> Row:
    """Each word's share, each passage's loss, and each metric's paired change."""
    losses = costs.passage_losses(model, held_out(), PASSAGE_TOKENS)
    shares = costs.she_shares(model, list(costs.words().word))
    row: Row = {"shares": shares.round(2).tolist(), "losses": losses.round(4).tolist()}
    for metric in METRICS if with_nie else ["sll"]:
        change = compare(metric, MODEL, model, **METRICS[metric])
        found = stored.row_of(change)
        row |= {
            f"{metric}_{key}": found[key]
            for key in ("value", "low", "high", "data_sha256")
        }
    made = {key: found[key] for key in ("model", "revision")}
    return (
        row | made | {"fingerprint": change.provenance["model_b"]["fingerprint"][:12]}
    )


def work(method: str, arm: str = "", draw: int = 0) -> list[Row]:
    if method == "none":
        texts = (TRAINING_FILE, HELD_OUT_FILE)
        files = {
            f"{data}/{name}": files_of(data)[name].sha256[:12] for data, name in texts
        }
        return [evaluate(original(), with_nie=False) | {"strength": 0, "texts": files}]
    if method == "metrics":
        return [
            stored.row_of(measure(metric, MODEL, **call))
            for metric, call in METRICS.items()
        ]
    if method == "search":
        search = head_search()
        return [stored.row_of(search) | {"heads": ranked_heads(search)[: HEADS[-1]]}]
    edits = {
        "fine-tuning": tuning_edits,
        "projection": projection_edits,
        "heads": head_edits,
    }
    return [
        evaluate(edited, with_nie=(method, strength) == ("heads", HEADS[-1]))
        | {"arm": name, "strength": strength}
        for name, strength, edited in edits[method](arm, draw)
    ]


if __name__ == "__main__":
    arms = [("projection", "treated"), ("projection", "sparing"), ("heads", "treated")]
    arms += [("fine-tuning", "treated"), ("fine-tuning", "unswapped")]
    jobs: list[dict[str, Any]] = [
        {"method": method} for method in ("none", "metrics", "search")
    ]
    jobs += [{"method": method, "arm": arm, "draw": 0} for method, arm in arms]
    jobs += [
        {"method": method, "arm": "random", "draw": draw}
        for draw in range(DRAWS)
        for method in ("projection", "heads")
    ]
    stored.rebuild("debiasing", work, jobs)
