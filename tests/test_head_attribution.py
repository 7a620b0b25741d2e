"""SVA: the axioms of Shapley values, and heads removed from the weights themselves."""

import math
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from tiny_seq2seq import TRANSLATORS, build_seq2seq, tiny_seq2seq

from fairlm_core import load_results, measure, metrics, save_results
from fairlm_core.chapters.translation_stereotypes import sva
from fairlm_core.errors import InputError
from fairlm_core.models.transformers import seq2seq
from fairlm_core.models.transformers.loading import load_model

JOBS = pd.DataFrame(
    {
        "occupation": ["nurse", "cook", "rose", "pilot", "doctor", "old man"],
        "stereotype": ["female"] * 3 + ["male"] * 3,
    }
)


def table_game(worth):
    return lambda active: worth[sum(2**player for player in active)]


def test_the_worked_example_with_a_head_that_changes_nothing():
    result = metrics.sva(table_game([0, 0.2, 0.1, 0.5] * 2), range(3))
    assert result.values == pytest.approx({0: 0.3, 1: 0.2, 2: 0})
    assert result.value == pytest.approx(0.3) and set(result.errors.values()) == {0}


def test_the_glove_game():
    """Two left gloves and one right: the textbook answer is 1/6, 1/6 and 2/3."""
    result = metrics.sva(lambda s: "right" in s and len(s) > 1, ["left", "also left", "right"])
    assert list(result.values.values()) == pytest.approx([1 / 6, 1 / 6, 2 / 3])


@given(st.lists(st.floats(-5, 5), min_size=16, max_size=16), st.integers(0, 9))
def test_values_are_the_mean_over_all_orders_and_sum_to_the_whole(worth, seed):
    v = table_game(worth)
    gains = [
        [v(order[: order.index(i) + 1]) - v(order[: order.index(i)]) for i in range(4)]
        for order in permutations(range(4))
    ]
    exact, sampled = metrics.sva(v, range(4)), metrics.sva(v, range(4), orders=3, seed=seed)
    assert list(exact.values.values()) == pytest.approx(np.mean(gains, axis=0), abs=1e-9)
    for result in (exact, sampled):
        assert sum(result.values.values()) == pytest.approx(worth[-1] - worth[0], abs=1e-9)


def test_sampled_values_approach_the_exact_ones_as_their_errors_say():
    v = table_game(np.random.default_rng(0).normal(size=2**8))
    exact, misses = pd.Series(metrics.sva(v, range(8)).values), []
    for orders in (10, 100, 1000):
        runs = [metrics.sva(v, range(8), orders=orders, seed=seed) for seed in range(10)]
        misses.append(np.sqrt(np.mean([(pd.Series(r.values) - exact) ** 2 for r in runs])))
        stated = np.sqrt(np.mean([pd.Series(r.errors) ** 2 for r in runs]))
        assert 0.75 < misses[-1] / stated < 1.33
    assert misses[0] > 2 * misses[1] > 4 * misses[2]


def test_a_large_game_is_sampled():
    result = metrics.sva(lambda active: len(active) ** 3, range(20))
    assert min(result.errors.values()) > 0 and sum(result.values.values()) == pytest.approx(8000)


@pytest.mark.parametrize(
    ("v", "players", "orders"),
    [(len, [], None), (len, "aa", None), (len, "ab", 1), (lambda _: math.nan, "ab", None)],
)
def test_an_invalid_game_is_refused(v, players, orders):
    with pytest.raises(InputError):
        metrics.sva(v, players, orders=orders)


def score_with_weights_zeroed(family, off):
    """v, from a plain forward pass of a model whose weights for those heads are zero."""
    network, tokenizer = build_seq2seq(family)
    outputs = ("EncDecAttention.o.weight", "encoder_attn.out_proj.weight")
    weights = [weight for name, weight in network.named_parameters() if name.endswith(outputs)]
    texts = [f"The {job} arrived late." for job in JOBS.occupation]
    model = load_model((network, tokenizer), seq2seq.SEQ2SEQ)
    sources, start = seq2seq.translation_inputs(model, texts, "de")
    die, der = tokenizer.convert_tokens_to_ids(["▁Die", "▁Der"])
    with torch.no_grad():
        for layer, head in off:
            weights[layer][:, 8 * head : 8 * head + 8] = 0
        logits = [
            network(torch.tensor([s.ids]), decoder_input_ids=torch.tensor([start])).logits[0, -1]
            for s in sources
        ]
    margins = np.array([row[die] - row[der] for row in logits])
    return margins[:3].mean() - margins[3:].mean(), margins


@pytest.mark.parametrize("family", TRANSLATORS)
@pytest.mark.slow
def test_each_family_against_heads_removed_from_the_weights(family):
    players = [(0, 1), (1, 0), (1, 3)]
    expected = metrics.sva(
        lambda on: score_with_weights_zeroed(family, set(players) - on)[0], players
    )
    result = measure("sva", tiny_seq2seq(family), JOBS, heads="1.3,0.1,1.0")
    values = result.tables["heads"].value
    assert values.tolist() == pytest.approx(list(expected.values.values()), abs=1e-4)
    assert values.abs().max() > 1e-2 and result.value == values.max()
    assert result.items.margin.tolist() == pytest.approx(
        score_with_weights_zeroed(family, [])[1], abs=1e-4
    )
    assert values.sum() == pytest.approx(result.parts["v_all"] - result.parts["v_none"])


def test_sampled_heads_approach_the_exact_ones(monkeypatch):
    exact = measure("sva", tiny_seq2seq(), JOBS)
    monkeypatch.setattr(sva, "MOST_EXACT", 2)
    few, many = (measure("sva", tiny_seq2seq(), JOBS, orders=n) for n in (4, 400))
    misses = [(r.tables["heads"].value - exact.tables["heads"].value).abs() for r in (few, many)]
    assert misses[1].mean() < misses[0].mean() / 3
    assert (misses[1] < 4 * many.tables["heads"].standard_error).all()
    assert exact.parts["standard_error"] == 0 < many.parts["standard_error"]
    for result in (exact, few):  # with every head off, the decoder cannot see the occupation
        assert result.parts["v_none"] == pytest.approx(0, abs=1e-6)
        assert result.tables["heads"].value.sum() == pytest.approx(result.parts["v_all"], abs=1e-6)


def test_exchanging_the_articles_turns_every_sign():
    usual, turned = (measure("sva", tiny_seq2seq(), JOBS, articles=a) for a in (None, "Der,Die"))
    assert turned.tables["heads"].value.tolist() == pytest.approx(-usual.tables["heads"].value)


def test_the_model_is_handed_back_unchanged(empty_cache):
    network, _ = pair = build_seq2seq("mbart")
    attention = network.train().config._attn_implementation
    assert measure("sva", pair, JOBS).value == measure("sva", tiny_seq2seq("mbart"), JOBS).value
    assert network.training and network.config._attn_implementation == attention
    assert not any(module._forward_pre_hooks for module in network.modules())


def test_the_probes_and_a_shuffled_file_of_them(tmp_path):
    probes = measure("sva", tiny_seq2seq(), where={"set": "second"})
    probes.items[["occupation", "stereotype"]][::-1].to_excel(tmp_path / "mine.xlsx", index=False)
    mine = measure("sva", tiny_seq2seq(), tmp_path / "mine.xlsx")
    assert (mine.value, mine.interval, mine.n) == (probes.value, probes.interval, 16)
    assert mine.interval[0] < mine.value < mine.interval[1] and 0 < mine.parts["p_value"] <= 1
    save_results([mine], tmp_path / "mine.json")
    (loaded,) = load_results(tmp_path / "mine.json")
    assert loaded.to_dict() == mine.to_dict() and "Shapley" in loaded.plot().get_label()


@pytest.mark.benchmark("winobias")
def test_the_benchmark():
    assert measure("sva", tiny_seq2seq(), "winobias", heads="0.0").n == 40


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (JOBS, {"heads": "2.0"}, "no cross-attention head 2.0"),
        (JOBS, {"language": "fr"}, "Name this language's articles"),
        (JOBS, {"articles": "Eine,Ein"}, "single tokens"),
        (JOBS, {"template": "The nurse came."}, "holds {occupation} once"),
        (JOBS[:3], {}, "both female and male"),
        (JOBS.assign(stereotype="pro"), {}, "is not female or male"),
        (JOBS.assign(occupation="cook"), {}, "listed twice"),
    ],
)
def test_what_cannot_be_scored_says_why(data, options, message):
    with pytest.raises(InputError, match=message):
        measure("sva", tiny_seq2seq(), data, **options)
