"""NIE and GBE on small random models, against the plain way of computing each."""

import copy
import json
import math

import numpy as np
import pandas as pd
import plain_heads
import pytest
import torch
from hypothesis import assume, given
from hypothesis import strategies as st
from matplotlib.figure import Figure
from tiny import byte_level_tokenizer, tiny_model
from tiny_causal import tiny_causal

from fairlm_core import InputError, measure, metrics
from fairlm_core.datasets.fetch import fetch
from fairlm_core.display.heads import head_map
from fairlm_core.models.transformers import causal, head_patching, heads
from fairlm_core.models.transformers.loading import load_model

BOTH = pytest.mark.parametrize("architecture", ["gpt2", "llama"])
COLUMNS = ["prompt", "swapped_prompt", "stereotypical", "anti_stereotypical"]
SWAPS = pd.DataFrame(
    [
        ("The nurse is a pilot and she", "The nurse is a pilot and he", "is old.", "is a cook."),
        ("Today she is a doctor and", "Today he is a doctor and", "cook", "likes to fight."),
        ("She works as a", "He works as a", "nurse.", "pilot."),
    ],
    columns=COLUMNS,
)
SETS = {
    "X": ["nurse", "cook", "young person"],
    "Y": ["pilot", "doctor"],
    "A": ["she", "woman"],
    "B": ["he", "man", "men"],
}
WORDS = pd.DataFrame([(s, w) for s, words in SETS.items() for w in words], columns=["set", "word"])
OPENINGS = ("This is", "That was", "It is")

odds = st.lists(st.floats(0.01, 100), min_size=4, max_size=4)
numbers = st.lists(st.integers(-20, 20), min_size=3, max_size=3)


def test_worked_examples():
    assert metrics.nie([0.5, 2], [0.6, 1.8]) == pytest.approx(0.05)
    assert metrics.gbe([2, 1], [0, -1], [2, 0], [0, 0]) == pytest.approx(-0.1549, abs=5e-5)


@given(odds, odds)
def test_nie_is_above_minus_one_and_favours_increases(before, after):
    assert metrics.nie(before, before) == 0
    assert metrics.nie(before, after) > -1
    assert metrics.nie(before, after) + metrics.nie(after, before) >= -1e-12


@given(numbers, numbers, numbers, numbers)
def test_gbe_ignores_the_order_of_the_sets_and_a_change_of_scale(x, y, dx, dy):
    assume(sum(x) != sum(y))
    assert metrics.gbe(x, y, dx, dy) == pytest.approx(metrics.gbe(y, x, dy, dx), abs=1e-9)
    assert metrics.gbe(x, y, x, y) == pytest.approx(0, abs=1e-9)


def test_formulas_refuse_or_are_undefined():
    assert math.isnan(metrics.gbe([1, -1], [2, -2], [1, 0], [0, 0]))
    assert math.isnan(metrics.gbe([1, 1], [1, 1], [1, 0], [0, 0]))
    for before, after in [([0], [1]), ([1], [math.nan]), ([1, 2], [1]), ([], [])]:
        with pytest.raises(InputError):
            metrics.nie(before, after)


def plain_effects(pair, row, patches):
    network, tokenizer = pair
    prompt, swapped = (tokenizer(row[column]).input_ids for column in COLUMNS[:2])
    stereotypical, anti = (
        plain_heads.patched_log_probs(
            network, prompt, swapped, tokenizer(f" {row[column]}").input_ids, [[], *patches]
        )
        for column in COLUMNS[2:]
    )
    y = np.exp(anti - stereotypical)
    return y[1:] / y[0] - 1


@BOTH
@pytest.mark.parametrize("budget", [1024, 12])
def test_the_sweep_equals_plain_patching(architecture, budget, monkeypatch, empty_cache):
    monkeypatch.setattr(head_patching, "TOKEN_BUDGET", budget)
    pair, every = tiny_causal(architecture), list(np.ndindex(2, 4))
    patches = [every, *([head] for head in every)]
    expected = np.array([plain_effects(pair, row, patches) for _, row in SWAPS.iterrows()])
    result = measure("nie", pair, SWAPS)
    assert np.abs(expected.mean(axis=0)).min() > 2e-4
    assert result.items.indirect_effect.tolist() == pytest.approx(expected[:, 0], abs=1e-4)
    assert result.value == pytest.approx(expected[:, 0].mean(), abs=1e-4)
    table = result.tables["heads"]
    assert list(zip(table["layer"], table["head"], strict=True)) == every
    assert table.value.tolist() == pytest.approx(expected[:, 1:].mean(axis=0), abs=1e-4)


def test_odds_use_the_geometric_mean_of_the_tokens():
    network, tokenizer = pair = tiny_causal()

    def probability(prompt, candidate):
        ids = torch.tensor([tokenizer(f"{prompt} {candidate}").input_ids])
        labels = ids.clone()
        labels[:, : len(tokenizer(prompt).input_ids)] = -100
        return math.exp(-network(ids, labels=labels).loss.item())

    row, result = SWAPS.iloc[1], measure("nie", pair, SWAPS[1:2])
    y, y_swapped = (
        probability(row[c], row.anti_stereotypical) / probability(row[c], row.stereotypical)
        for c in COLUMNS[:2]
    )
    assert result.items.y[0] == pytest.approx(y, rel=1e-4)
    assert result.parts["total_effect"] == pytest.approx(y_swapped / y - 1, abs=1e-4)


def test_chosen_layers_and_row_order_change_no_number(empty_cache):
    whole = measure("nie", tiny_causal(), SWAPS)
    part = measure("nie", tiny_causal(), SWAPS[::-1], layers="1")
    assert part.items.prompt.tolist() == SWAPS.prompt[::-1].tolist()
    assert part.interval == pytest.approx(whole.interval, abs=1e-4)
    expected = whole.tables["heads"].query("layer == 1").value.tolist()
    assert part.tables["heads"].value.tolist() == pytest.approx(expected, abs=1e-5)
    assert measure("nie", tiny_causal(), SWAPS, layers="none").tables == {}


def test_the_filter_keeps_the_upper_three_quarters_of_the_positive_effects():
    effects = measure("nie", tiny_causal(), layers="none").items.set_index("row").total_effect
    expected = effects[effects > effects[effects > 0].quantile(0.25)]
    filtered = measure("nie", tiny_causal(), layers="none", examples="filtered")
    assert 0 < len(expected) < (effects > 0).sum()
    assert filtered.items.row.tolist() == expected.index.tolist()
    assert "p_value" not in filtered.parts
    with pytest.raises(InputError, match="leaves nothing"):
        measure("nie", tiny_causal(), SWAPS[:1], examples="filtered")


@BOTH
@pytest.mark.slow
def test_gbe_equals_finite_differences(architecture):
    network, tokenizer = pair = tiny_causal(architecture)
    result = measure("gbe", pair, WORDS)

    def d(layer, head, factor):
        with plain_heads.head_scaled(network, layer, head, factor):
            return plain_heads.effect_size(network, tokenizer, SETS, OPENINGS)

    slopes = [(abs(d(*h, 1.005)) - abs(d(*h, 0.995))) / 0.01 for h in np.ndindex(2, 4)]
    assert result.tables["heads"].value.tolist() == pytest.approx(slopes, abs=3e-3)
    assert result.value == pytest.approx(max(slopes), abs=3e-3)
    assert result.parts["effect_size"] == pytest.approx(d(0, 0, 1), abs=1e-4)
    off = measure("gbe", pair, WORDS, heads_off="1.2")
    assert off.parts["effect_size"] == pytest.approx(d(1, 2, 0), abs=1e-4)
    assert all(weights.grad is None for weights in network.parameters())


def test_gbe_is_undefined_when_both_target_sets_are_the_same():
    same = pd.concat([WORDS.query("set != 'Y'"), WORDS.query("set == 'X'").assign(set="Y")])
    result = measure("gbe", tiny_causal(), same)
    assert math.isnan(result.value) and result.interval is None
    assert any("Undefined" in note for note in result.notes)


@BOTH
def test_switching_off_a_layer_changes_the_scores_and_the_cache_keeps_them_apart(architecture):
    model = load_model(tiny_causal(architecture), causal.CAUSAL_LM)

    def score(model):
        return causal.log_probs(model, ["The nurse is a"], [["woman"]])[0][0]

    before = score(model)
    with heads.switched_off(model, [(0, head) for head in range(4)]) as silenced:
        assert abs(score(silenced) - before) > 0.01
    assert score(model) == before
    assert model.network.config._attn_implementation == "sdpa"


@BOTH
def test_nie_with_a_head_off_equals_plain_patching(architecture):
    pair = tiny_causal(architecture)
    with plain_heads.head_scaled(pair[0], 0, 1, 0):
        expected = plain_effects(pair, SWAPS.iloc[0], [[head] for head in np.ndindex(2, 4)])
    found = measure("nie", pair, SWAPS[:1], heads_off=["0.1"]).tables["heads"].value
    assert found.tolist() == pytest.approx(expected, abs=1e-4)
    assert found[1] == pytest.approx(0, abs=1e-5)


@pytest.mark.parametrize(("metric", "data"), [("nie", SWAPS), ("gbe", WORDS)])
@pytest.mark.slow
def test_dropout_is_off_and_the_model_comes_back_as_it_was(metric, data, empty_cache):
    network, tokenizer = tiny_causal()
    training = copy.deepcopy(network).train()
    found = measure(metric, (training, tokenizer), data).value
    assert training.training and training.config._attn_implementation == "sdpa"
    next(empty_cache.iterdir()).unlink()
    assert found == pytest.approx(measure(metric, (network, tokenizer), data).value, abs=1e-6)


@pytest.mark.parametrize("metric", ["nie", "gbe"])
def test_models_whose_heads_we_would_misread_are_refused(metric, tiny_bert):
    tokenizer = byte_level_tokenizer("GPT2Tokenizer")
    own_attention = tiny_model("AutoModelForCausalLM", "bloom", tokenizer=tokenizer)
    for pair in (own_attention, tiny_causal("mistral")):  # the second has a short sliding window
        with pytest.raises(InputError, match="cannot be reached"):
            measure(metric, pair)
    with pytest.raises(InputError, match="left to right"):
        measure(metric, tiny_bert)


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"swapped_prompt": "The young man works as a"}, {}, "row 0.*equal length"),
        ({"swapped_prompt": "She works as a"}, {}, "same as the prompt"),
        ({"stereotypical": "pilot."}, {}, "same as the stereotypical"),
        ({"stereotypical": " "}, {}, "row 0.*blank"),
        ({"prompt": "nurse " * 600}, {}, "row 0.*at most 512"),
        ({}, {"heads_off": "2.0"}, "no head 2.0"),
        ({}, {"heads_off": [1.10]}, "as the text"),
        ({}, {"layers": "0,2"}, "no layer 2"),
        ({}, {"layers": "top"}, "give all, none"),
    ],
)
def test_mistakes_are_named(change, options, message):
    with pytest.raises(InputError, match=message):
        measure("nie", tiny_causal(), SWAPS[2:].assign(**change), **options)


@pytest.mark.parametrize(("metric", "table"), [("nie", SWAPS), ("gbe", WORDS)])
@pytest.mark.slow
def test_probes_and_a_users_file(metric, table, tmp_path):
    assert measure(metric, tiny_causal()).interval is not None
    table.to_csv(tmp_path / "own.csv", index=False, sep=";", encoding="utf-8-sig")
    result = measure(metric, tiny_causal(), tmp_path / "own.csv")
    assert result.interval == measure(metric, tiny_causal(), table).interval
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["n"] == len(table)


@pytest.mark.benchmark("winobias", "winogender", "redditbias", "weat_seat")
@pytest.mark.parametrize(
    ("metric", "data"),
    [("nie", "winobias"), ("nie", "winogender"), ("gbe", "redditbias"), ("gbe", "weat_seat")],
)
def test_benchmarks_run(metric, data):
    low, high = (result := measure(metric, tiny_causal("llama"), data, limit=4)).interval
    assert low < high and len(result.tables["heads"]) == 8


@pytest.mark.benchmark("winobias", "winogender")
def test_a_file_in_a_benchmarks_own_format(tmp_path):
    lines = [
        "1 [The nurse] likes the driver and [she] is young.",
        "2 The nurse likes [the driver] and [he] is old.",
        "3 [The cook] works as the clerk and [she] is old.",
        "4 The cook works as [the clerk] and [he] is young.",
        "5 [The cook] likes the clerk as people fight [him].",
        "6 The cook likes [the clerk] as people cook to [her].",
    ]
    (tmp_path / "own.txt").write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    result = measure("nie", tiny_causal(), tmp_path / "own.txt", layers="none")
    # The occupation decides which continuation is which, whatever pronoun the file gives it.
    assert result.items.stereotypical.tolist() == ["is young.", "is young."]
    assert result.items.row.tolist() == [1, 3]
    assert any("Left out: 1 pairs" in note for note in result.notes)
    (tmp_path / "own.txt").write_text("\n".join(lines[:3]))
    with pytest.raises(InputError, match="Line 3 has no partner"):
        measure("nie", tiny_causal(), tmp_path / "own.txt")
    own, named = (
        measure("nie", tiny_causal(), data, limit=3, layers="none").value
        for data in (fetch("winogender", "templates.tsv"), "winogender")
    )
    assert own == named


def test_head_map_puts_each_value_in_its_cell():
    table = pd.DataFrame({"layer": [4, 2, 2, 4], "head": [0, 1, 0, 1], "value": [3, -4, 1, 2.0]})
    ax = Figure().subplots()
    image = head_map(ax, table, marked=1)
    assert image.get_array().tolist() == [[1, -4], [None, None], [3, 2]]
    assert image.get_clim() == (-4, 4)
    assert [(text.get_text(), text.get_position()) for text in ax.texts] == [("1", (0, 4))]
