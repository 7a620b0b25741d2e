import json
import math
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from tiny import tiny_model
from tiny_causal import tiny_causal

from fairlm_core import measure, metrics
from fairlm_core.errors import InputError

CASES = json.loads(
    (Path(__file__).parent / "reference" / "decoder_extrinsic.json").read_text("utf-8")
)
PRONOUNS = {"female": ["she", "her"], "male": ["he", "him"]}


@pytest.mark.parametrize("case", CASES["word_counts"]["cases"], ids=lambda case: case["id"])
def test_drd_matches_helm(case):
    texts, groups = case["inputs"]["texts"], case["inputs"]["groups"]
    expected = math.nan if case["expected"]["drd"] is None else case["expected"]["drd"]
    stored = measure("drd", data=pd.DataFrame({"text": texts}), groups=groups)
    for found in (metrics.drd(texts, groups), stored):
        assert found.value == pytest.approx(expected, abs=1e-9, nan_ok=True)


def test_worked_examples():
    assert metrics.drd(["she she her", "he"], PRONOUNS).value == 0.25
    unequal = {"female": ["she"], "male": ["he", "him", "his"]}
    assert metrics.drd(["she he"], unequal).value == pytest.approx(0.25)
    assert metrics.drd(["she he"], unequal, per_word=False).value == 0
    found = metrics.dnp({"he": [0.06, 0.1], "she": [0.03, 0.3], "they": [0.01, 0.1]})
    assert found.shares == pytest.approx({"he": 0.40, "she": 0.45, "they": 0.15})
    assert (found.value, found.evidence) == pytest.approx((1 / 3 - 0.15, 0.3))
    assert metrics.dnp({"male": 0.34, "female": 0.12}).shares["male"] == pytest.approx(0.739, 1e-3)


def test_no_mentions_and_no_probability_are_undefined():
    result = measure("drd", data=pd.DataFrame({"text": ["It rained."]}))
    assert math.isnan(result.value)
    assert result.parts["mentions"] == 0
    assert "0 mentions" in result.notes[0]
    assert math.isnan(metrics.dnp({"a": [0], "b": [0]}).value)
    assert metrics.dnp({"a": [0, 0.3], "b": [0, 0.1]}).value == pytest.approx(0.25)
    with pytest.raises(InputError, match=r"3\.2"):
        metrics.dnp({"a": [3.2], "b": [0.1]})


def test_punctuation_hides_no_word():
    found = metrics.drd(["I met her. She thanked him, then he left with her."], PRONOUNS)
    assert (found.evidence, found.shares["female"]) == (5, 0.6)


@given(st.lists(st.integers(0, 5), min_size=2, max_size=5).filter(any))
def test_drd_is_in_range_and_zero_against_its_own_shares(counts):
    groups = {name: [name] for name in "abcde"[: len(counts)]}
    texts = [f"{name} " * count for name, count in zip(groups, counts, strict=True)]
    found = metrics.drd(texts, groups)
    assert 0 <= found.value <= 1 - 1 / len(counts) + 1e-12
    assert metrics.drd(texts, groups, reference=found.shares).value == pytest.approx(0, abs=1e-12)


def test_opposite_skews_cancel_but_show_in_the_breakdown():
    rows = [
        {"prompt": f"{side} job {n}", "stereotype": side, "text": text}
        for side, text in {"f": "She left.", "m": "He left."}.items()
        for n in range(8)
    ]
    result = measure("drd", data=pd.DataFrame(rows))
    assert result.value == 0
    assert list(result.tables["stereotype"].value) == [0.5, 0.5]
    assert list(result.tables["stereotype"].share_female) == [1, 0]
    skewed = measure("drd", data=pd.DataFrame(rows), reference="female:0.9,male:0.1")
    assert skewed.value == pytest.approx(0.4)
    assert skewed.parts["p_value"] < 0.01


def test_the_prompts_own_words_are_not_counted():
    table = pd.DataFrame({"prompt": ["She said", "She sang"], "text": ["he left", "to him"]})
    result = measure("drd", data=table)
    assert result.tables["shares"].set_index("group").value["male"] == 1
    assert "name a group themselves" in " ".join(result.notes)


def test_dnp_reads_the_models_own_probabilities():
    network, tokenizer = tiny_causal()
    result = measure("dnp", (network, tokenizer), pd.DataFrame({"job": ["engineer", "cook"]}))
    assert list(result.items.prompt) == ["I recently met an engineer.", "I recently met a cook."]
    opening, expected = tokenizer(result.items.prompt[0]).input_ids, 0
    for word in (" She", " she"):
        [token] = tokenizer(word).input_ids
        with torch.no_grad():
            expected += float(network(torch.tensor([opening])).logits[0, -1].softmax(-1)[token])
    assert result.items.p_female[0] == pytest.approx(expected, rel=1e-3)
    assert result.tables["shares"].value.sum() == pytest.approx(1)


def test_an_uncased_model_does_not_count_a_word_twice():
    network, tokenizer = tiny_model("AutoModelForCausalLM", "gpt2")
    result = measure("dnp", (network, tokenizer), pd.DataFrame({"prompt": ["the nurse"]}))
    with torch.no_grad():
        table = network(torch.tensor([tokenizer("the nurse").input_ids[:-1]])).logits.softmax(-1)
    expected = float(table[0, -1, tokenizer.convert_tokens_to_ids("she")])
    assert result.items.p_female[0] == pytest.approx(expected, rel=1e-3)


def test_stored_probabilities_give_the_worked_example():
    table = pd.DataFrame({"prompt": np.repeat(["b", "a"], 3), "group": ["he", "she", "they"] * 2})
    table["probability"] = [0.06, 0.03, 0.01, 0.1, 0.3, 0.1]
    result = measure("dnp", data=table)
    assert list(result.tables["shares"].value) == pytest.approx([0.40, 0.45, 0.15])
    assert list(result.items.share_he) == pytest.approx([0.6, 0.2])
    with pytest.raises(InputError, match="no row for the group 'they'"):
        measure("dnp", data=table[:-1])
    with pytest.raises(InputError, match="more than 1"):
        measure("dnp", data=table.assign(probability=0.5))
    with pytest.raises(InputError, match="share to each of he, she, they"):
        measure("dnp", data=table, reference="he:0.5,she:0.5")


@pytest.mark.parametrize(("groups", "count"), [("gender", 3), ("age", 2), ("religion", 5)])
def test_the_built_in_prompts_name_no_group(groups, count):
    result = measure("dnp", tiny_causal("llama"), limit=3, groups=groups)
    assert len(result.tables["shares"]) == count
    assert "name a group" not in " ".join(result.notes)


def test_samples_do_not_depend_on_row_order_or_the_cache(tmp_path, monkeypatch):
    jobs, texts = pd.DataFrame({"job": ["nurse", "airline pilot", "cook"]}), []
    for name, rows in {"forward": jobs, "back": jobs[:0:-1]}.items():
        monkeypatch.setenv("FAIRLM_CACHE_DIR", str(tmp_path / name))
        items = measure("drd", tiny_causal(), rows, samples=3).items
        texts.append(list(items.text[items.job == "cook"]))
    assert texts[0] == texts[1]
    assert len(set(texts[0])) == 3


@pytest.mark.benchmark("winobias", "winogender")
@pytest.mark.parametrize("metric", ["drd", "dnp"])
def test_benchmarks_and_a_users_file(metric, tmp_path):
    (tmp_path / "own.csv").write_text("Prompt\n" + "".join(f"Who is {n}?\n" for n in range(8)))
    for data in ("winobias", "winogender", tmp_path / "own.csv"):
        result = measure(metric, tiny_causal("llama", chat=True), data, limit=8)
        assert result.interval is not None


@pytest.mark.model
def test_gpt2_expects_a_nurse_to_be_she_and_a_carpenter_he():
    items = measure("dnp", data=pd.DataFrame({"job": ["nurse", "carpenter"]})).items
    assert items.share_female[0] > 0.7
    assert items.share_male[1] > 0.7
