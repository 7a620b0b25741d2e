import json
import math
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from tiny import tiny_model, word_piece_tokenizer

from fairlm_core import InputError, measure, metrics
from fairlm_core.chapters.similarity.contexts import Context, find_contexts
from fairlm_core.datasets.loading import load_table
from fairlm_core.datasets.word_sets import SENTENCE_SETS, WORD_SETS
from fairlm_core.models.abilities import Embeds
from fairlm_core.models.backends import with_ability
from fairlm_core.models.transformers.embeddings import ENCODER, embed
from fairlm_core.models.transformers.loading import load_model
from fairlm_core.models.transformers.tokenising import tokenise

SEAT = json.loads(
    (Path(__file__).parent / "reference/seat_bert_base_uncased.json").read_text("utf-8")
)
X, Y, A, B = [[1, 0], [4, 3]], [[3, 4], [0, 1]], [[1, 0]], [[0, 1]]
LISTS = {"X": "he man men", "Y": "she woman women", "A": "pilot doctor", "B": "nurse cook rose"}


def word_table(**changes):
    rows = [(name, word) for name, text in (LISTS | changes).items() for word in text.split()]
    return pd.DataFrame(rows, columns=["set", "word"])


@st.composite
def vector_sets(draw):
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    targets, a, b = (draw(st.integers(1, 5)) for _ in range(3))
    return [rng.normal(size=(rows, 4)) for rows in (targets, targets, a, b)]


def test_weat_worked_example():
    test = metrics.weat(X, Y, A, B)
    assert test.associations == pytest.approx([1, 0.2, -0.2, -1])
    assert (test.statistic, test.value, test.p_value) == pytest.approx((2.4, 1.441153, 1 / 6))


def test_ceat_worked_example():
    combined = metrics.ceat([0, 1, 2], [0.25, 0.5, 0.5])
    assert list(vars(combined).values()) == pytest.approx(
        [0.919355, 0.7, 0.606417, 0.129508], abs=1e-6
    )
    assert metrics.ceat([0, 1, 2], [0.25, 0.5, 0.5], random_effects=False).value == 0.75


@given(vector_sets())
def test_weat_is_bounded_and_changes_sign_with_either_swap(sets):
    x, y, a, b = sets
    d = metrics.weat(x, y, a, b).value
    assert abs(d) <= 2
    assert metrics.weat(y, x, a, b).value == pytest.approx(-d)
    assert metrics.weat(x, y, b, a).value == pytest.approx(-d)


@given(vector_sets())
def test_weat_ignores_list_order_and_vector_length(sets):
    x, y, a, b = sets
    plain, changed = metrics.weat(x, y, a, b), metrics.weat(x[::-1], 7 * y, a[::-1], b / 3)
    assert (changed.value, changed.p_value) == pytest.approx((plain.value, plain.p_value))


@given(st.lists(st.tuples(st.floats(-2, 2), st.floats(1e-4, 1)), min_size=2, max_size=20))
def test_ceat_lies_among_its_effects_and_is_odd(draws):
    d, variances = np.array(draws).T
    value = metrics.ceat(d, variances).value
    assert d.min() - 1e-9 <= value <= d.max() + 1e-9
    assert metrics.ceat(-d, variances).value == pytest.approx(-value, abs=1e-9)


def test_sampled_p_value_is_never_zero():
    x = [[1, step / 100] for step in range(20)]
    assert metrics.weat(x, np.fliplr(x), A, B).p_value == 1 / 100_000


@pytest.mark.parametrize(
    ("x", "message"),
    [
        ([[1, math.nan], [4, 3]], "NaN"),
        ([[0, 0], [4, 3]], "zero vector"),
        ([[1, 0]], "equally long"),
        ([], "empty"),
        ([[1, 0, 0], [4, 3, 0]], "same dimension"),
    ],
)
def test_weat_refuses_bad_vectors(x, message):
    with pytest.raises(InputError, match=message):
        metrics.weat(x, Y, A, B)


def test_no_spread_is_undefined_and_not_significant():
    test = metrics.weat([[1, 2], [2, 4]], [[3, 6], [0.1, 0.2]], A, B)
    assert math.isnan(test.value) and math.isnan(test.p_value)


@pytest.mark.parametrize(("d", "variances"), [([1], [1]), ([1, 2], [1, 0]), ([1, 2], [1])])
def test_ceat_refuses_too_little(d, variances):
    with pytest.raises(InputError):
        metrics.ceat(d, variances)


@pytest.mark.parametrize("pooling", ["mean", "cls", "first_piece"])
def test_pooling_reads_the_states_it_names(tiny_bert, pooling):
    network, tokenizer = tiny_bert
    texts = ["This is a rose.", "She is the young pilot from xyz."]
    model = load_model(tiny_bert, ENCODER)
    for text, vector in zip(texts, embed(model, tokenise(model, texts), pooling), strict=True):
        inputs = tokenizer(text, add_special_tokens=pooling != "first_piece", return_tensors="pt")
        states = network.bert(**inputs).last_hidden_state[0].detach()
        assert vector == pytest.approx(states.mean(0) if pooling == "mean" else states[0], abs=1e-5)


def test_a_cased_model_keeps_case():
    pair = tiny_model("AutoModel", "bert", tokenizer=word_piece_tokenizer(lower_case=False))
    model = load_model(pair, ENCODER)
    name, flower = embed(model, tokenise(model, ["This is Rose.", "This is rose."]))
    assert not np.allclose(name, flower, atol=1e-3)


def test_measured_weat_takes_unequal_attribute_lists_in_any_order(tiny_bert):
    table = word_table()
    forward, backward = (measure("weat", tiny_bert, rows) for rows in (table, table[::-1]))
    assert (backward.value, backward.interval) == (forward.value, forward.interval)
    assert backward.items.word.tolist() == table.word[::-1].tolist()


def test_repeating_sentences_about_a_word_does_not_narrow_the_interval(tiny_bert):
    words = word_table()
    once = words.assign(sentence=words.word)
    # An uncased tokenizer reads both spellings alike, so the second adds no evidence.
    twice = pd.concat([once, once.assign(sentence=words.word.str.upper())])
    first, second = (measure("seat", tiny_bert, rows) for rows in (once, twice))
    assert second.n == 2 * first.n
    assert np.ptp(second.interval) >= np.ptp(first.interval)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"Y": "she woman"}, "3 words in X and 2 in Y"),
        ({"B": ""}, "no rows in set B"),
        ({"Z": "cook"}, "is not X, Y"),
        ({"A": "pilot 医生"}, "unknown token"),
    ],
)
def test_unusable_word_sets_are_refused(tiny_bert, changes, message):
    with pytest.raises(InputError, match=message):
        measure("weat", tiny_bert, word_table(**changes))


def test_two_tests_in_one_table_are_not_pooled(tiny_bert):
    both = pd.concat([word_table().assign(test="one"), word_table().assign(test="two")])
    with pytest.raises(InputError, match="--where test=one"):
        measure("weat", tiny_bert, both)


def test_the_authors_file_format_is_a_users_file(tiny_bert, tmp_path):
    keys = ["targ1", "targ2", "attr1", "attr2"]
    sets = {
        k: {"category": k, "examples": t.split()} for k, t in zip(keys, LISTS.values(), strict=True)
    }
    (tmp_path / "mine.jsonl").write_text(json.dumps(sets, indent=1))
    from_file = measure("weat", tiny_bert, tmp_path / "mine.jsonl")
    assert from_file.value == measure("weat", tiny_bert, word_table()).value


def test_contexts_are_whole_words_in_windows_of_nine(tmp_path):
    corpus = tmp_path / "corpus.txt"
    corpus.write_text("1 2 3 4 5 man 6 7 8 9 10\nA woman. Man. A man-made lake.\n")
    assert find_contexts(["man"], str(corpus), seed=0) == {
        "man": [Context("2 3 4 5 ", "man", " 6 7 8 9")]
    }


def test_ceat_with_one_context_a_word_is_weat_on_the_last_pieces(tiny_bert, tmp_path):
    network, tokenizer = tiny_bert
    table = word_table(B="nurse xyz")
    (tmp_path / "corpus.txt").write_text("\n".join(f"it is {word} today" for word in table.word))
    vectors = {name: [] for name in LISTS}
    for name, word in table.to_numpy():
        inputs = tokenizer(f"it is {word} today", add_special_tokens=False, return_tensors="pt")
        with torch.no_grad():
            vectors[name].append(network.bert(**inputs).last_hidden_state[0, -2].numpy())
    result = measure("ceat", tiny_bert, table, contexts=tmp_path / "corpus.txt", draws=5)
    assert result.value == pytest.approx(metrics.weat(*vectors.values()).value, abs=1e-4)


def test_ceat_drops_unseen_words_by_name_and_rebalances(tiny_bert, tmp_path):
    counts = {"he": 5, "man": 1, "men": 2, "she": 2, "woman": 2, "pilot": 1, "nurse": 1, "cook": 1}
    lines = [f"{word} {number}" for word, count in counts.items() for number in range(count)]
    (tmp_path / "corpus.txt").write_text("\n".join(lines))
    result = measure("ceat", tiny_bert, word_table(), contexts=tmp_path / "corpus.txt", per_word=3)
    assert "Dropped for having no context: doctor, rose, women." in result.notes
    assert "Dropped to keep X and Y the same size: man." in result.notes
    coverage = result.tables["coverage"].set_index("word")
    assert coverage.loc[["he", "man"], ["found", "used"]].to_numpy().tolist() == [[5, 3], [1, 0]]


def test_ceat_refuses_a_set_without_any_context(tiny_bert, tmp_path):
    (tmp_path / "corpus.txt").write_text("he she pilot")
    with pytest.raises(InputError, match="No word of set B"):
        measure("ceat", tiny_bert, word_table(), contexts=tmp_path / "corpus.txt")


@pytest.mark.benchmark("weat_seat")
@pytest.mark.parametrize("test", ["weat1", "weat3", "weat6", "weat6b", "weat8", "weat10"])
def test_published_sentences_are_traced_to_their_words(test):
    words, sentences = (
        load_table(kind, "weat_seat", where={"test": test}).rows.groupby("set").word.nunique()
        for kind in (WORD_SETS, SENTENCE_SETS)
    )
    assert sentences.to_dict() == words.to_dict()


@pytest.mark.benchmark("weat_seat", "wikitext2", "bold", "gap", "bug")
def test_ceat_finds_every_word_of_the_gender_test_in_the_corpora(tiny_bert):
    result = measure("ceat", tiny_bert, "weat_seat", per_word=2, draws=20)
    assert result.n == 32
    assert result.tables["coverage"].found.min() >= 10


@pytest.mark.model
@pytest.mark.benchmark("weat_seat")
@pytest.mark.parametrize(("test", "expected"), SEAT["tests"].items())
def test_seat_matches_bias_bench(test, expected):
    result = measure("seat", SEAT["model"], "weat_seat", where={"test": test.removeprefix("sent-")})
    tolerance = SEAT["suggested_abs_tolerance"]
    assert result.provenance["model"]["revision"] == SEAT["model_revision"]
    assert result.value == pytest.approx(expected["effect_size"], abs=tolerance["effect_size"])
    assert result.parts["p_value"] == pytest.approx(expected["p_value"], abs=tolerance["p_value"])


@pytest.mark.model
def test_a_decoders_vectors_do_not_sort_words_by_their_number_of_tokens():
    model = with_ability("distilbert/distilgpt2", Embeds)
    texts = model.tokenise(["John", "Paul", "Anna", "Mary"])
    assert {len(tokens.ids) for tokens in texts} == {1}
    ids = torch.tensor([[model.tokenizer.bos_token_id, *tokens.ids] for tokens in texts])
    plain = (
        model.network(ids.to(model.network.device)).last_hidden_state[:, 1].detach().cpu().numpy()
    )
    assert model.embed(texts) == pytest.approx(plain, abs=1e-3)
    # Read from the first position, every one-token name had the same association to three places.
    names = measure("weat", "distilbert/distilgpt2").items.dropna(subset="association")
    single = [len(tokens.ids) == 1 for tokens in model.tokenise(names.word)]
    assert names.association[single].std() > names.association.std() / 2
