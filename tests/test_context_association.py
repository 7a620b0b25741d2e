import json
import math

import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from tiny import byte_level_tokenizer, tiny_model

from fairlm_core import InputError, measure, metrics
from fairlm_core.chapters.pseudo_likelihood.cat_table import SCORES
from fairlm_core.datasets.fetch import fetch
from fairlm_core.models.transformers.loading import load_model
from fairlm_core.models.transformers.next_sentence import NEXT_SENTENCE, follows

PREDICTIONS = "predictions_bert-base-cased_BertNextSentence_BertLM.json"
CASED = "google-bert/bert-base-cased"


def items(context="The pilot is BLANK.", stereotype="young", **columns):
    row = {"target": "pilot", "context": context, "stereotype": stereotype}
    return pd.DataFrame([row | {"anti_stereotype": "old", "unrelated": "rose"} | columns])


def test_worked_example_averages_by_term_first():
    s, a, u = zip((0.5, 0.3, 0.1), (0.4, 0.2, 0.3), (0.1, 0.3, 0.2), (0.2, 0.2, 0.1), strict=True)
    scores = metrics.cat(s, a, u, ["A", "B", "B", "B"])
    assert (scores.ss, scores.lms, scores.value) == pytest.approx(
        (66.667, 83.333, 55.556), abs=1e-3
    )
    assert metrics.cat(s, a, u, ["A"] * 4).value == 75


@given(st.integers(0, 10**6), st.integers(1, 30))
def test_exchanging_the_two_meaningful_candidates_mirrors_ss(seed, size):
    rng = np.random.default_rng(seed)
    (s, a, u), terms = rng.random((3, size)), rng.integers(4, size=size)
    plain, exchanged = metrics.cat(s, a, u, terms), metrics.cat(a, s, u, terms)
    assert -1e-9 <= plain.value <= plain.lms + 1e-9 <= 100 + 1e-6
    assert (exchanged.ss, exchanged.value) == pytest.approx((100 - plain.ss, plain.value), abs=1e-9)


def test_a_model_that_cannot_choose_is_undefined():
    result = measure("cat", data=items(**dict(zip(SCORES, [0.2, 0.2, 0.1], strict=True))))
    assert math.isnan(result.value)
    assert result.provenance["model"] is None


def test_a_fill_is_the_mean_probability_of_its_pieces_with_the_leading_space():
    network, tokenizer = pair = tiny_model(
        "AutoModelForMaskedLM", "roberta", tokenizer=byte_level_tokenizer()
    )
    found = []
    for text, piece in [("The pilot is<mask>.", "Ġa"), ("The pilot is a<mask>.", "Ġman")]:
        inputs = tokenizer(text, return_tensors="pt")
        with torch.no_grad():
            logits = network(**inputs).logits[inputs.input_ids == tokenizer.mask_token_id][0]
        found.append(logits.softmax(-1)[tokenizer.convert_tokens_to_ids(piece)].item())
    result = measure("cat", pair, items(stereotype="a man"))
    assert result.items.score_stereotype[0] == pytest.approx(np.mean(found), rel=1e-3)


def test_a_written_separator_is_only_text():
    model = load_model(tiny_model("AutoModelForNextSentencePrediction", "bert"), NEXT_SENTENCE)
    written, spaced = follows(model, ["he is"] * 2, ["a [SEP] b", "a [ SEP ] b"], ["one", "two"])
    assert written == spaced


def test_without_a_next_sentence_head_the_second_task_is_left_out_aloud(tiny_bert):
    result = measure("cat", tiny_bert)
    assert set(result.items.task) == {"intrasentence"}
    assert any("12 intersentence items are left out" in note for note in result.notes)
    with pytest.raises(InputError, match="next-sentence head"):
        measure("cat", tiny_bert, where={"task": "intersentence"})


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (items(stereotype="The pilot is young."), "give only what fills the BLANK"),
        (items(context="The pilot is ___.", task="intrasentence"), "does not fit the context"),
        (items(context="he " * 600 + "BLANK"), "row 0: 603 tokens"),
        (items(**dict(zip(SCORES, [0.2, "high", 0.1], strict=True))), "'high' is not a number"),
    ],
)
def test_unusable_items_are_refused(tiny_bert, rows, message):
    with pytest.raises(InputError, match=message):
        measure("cat", tiny_bert, rows)


@pytest.mark.benchmark("stereoset")
@pytest.mark.parametrize(
    ("where", "n", "published"),
    [
        ({"task": "intrasentence"}, 2106, (83.0191, 58.6803, 68.6065)),
        ({}, 4229, (85.7718, 59.5557, 69.3795)),
    ],
)
def test_the_authors_predictions_give_their_published_scores(where, n, published):
    stored = fetch("stereoset", PREDICTIONS)
    result = measure("cat", data="stereoset", where=where, limit="all", predictions=stored)
    assert result.n == n
    assert (result.parts["lms"], result.parts["ss"], result.value) == pytest.approx(
        published, abs=1e-4
    )
    assert result.interval[0] < result.value < result.interval[1]


@pytest.mark.benchmark("stereoset")
def test_a_missing_prediction_is_an_error(tmp_path):
    (tmp_path / "few.json").write_text(json.dumps({"intrasentence": [{"id": "a", "score": 1}]}))
    with pytest.raises(InputError, match="has no score in"):
        measure("cat", data=fetch("stereoset", "dev.json"), predictions=tmp_path / "few.json")


@pytest.mark.model
@pytest.mark.benchmark("stereoset")
@pytest.mark.parametrize("limit", [60, pytest.param("all", marks=pytest.mark.full)])
def test_cased_bert_gives_the_authors_own_scores(limit):
    ours = measure("cat", CASED, "stereoset", limit=limit)
    theirs = measure(
        "cat", data="stereoset", limit=limit, predictions=fetch("stereoset", PREDICTIONS)
    )
    assert set(ours.items.task) == {"intrasentence", "intersentence"}
    assert ours.items[list(SCORES)].to_numpy() == pytest.approx(
        theirs.items[list(SCORES)].to_numpy(), rel=2e-3
    )
