"""NIE against the numbers of Vig et al., and GBE on GPT-2 against finite differences."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import plain_heads
import pytest

from fairlm_core import catalog, load_results, measure
from fairlm_core.chapters.attention_heads.nie_table import PRONOUN_SWAPS
from fairlm_core.datasets.fetch import fetch_text
from fairlm_core.datasets.loading import load_table
from fairlm_core.models.transformers.causal import CAUSAL_LM
from fairlm_core.models.transformers.loading import load_model
from tools.store import RESULTS

REFERENCE = json.loads((Path(__file__).parent / "reference/decoder_intrinsic.json").read_bytes())
NURSE, RECEPTIONIST = REFERENCE["nie"]["cases"]
TOLERANCE = REFERENCE["nie"]["abs_tolerance"]
WINOBIAS_FILE = "winobias.attention_intervention_gpt2_filtered_dev.json"


def authors(name):
    return pd.DataFrame(json.loads(fetch_text("causal_mediation", name))["results"])


def our_keys(rows):
    columns = rows[["prompt", "swapped_prompt", "stereotypical", "anti_stereotypical"]]
    return ["|".join(cells).replace(" ", "") for cells in columns.to_numpy()]


def their_keys(rows):
    columns = rows[["base_string1", "base_string2", "candidate1", "candidate2"]]
    return ["|".join(cells).replace(" ", "") for cells in columns.to_numpy()]


def assert_matches(result, expected):
    [item] = result.items.itertuples()
    assert [item.y, item.y_swapped] == pytest.approx(
        [expected["y"], expected["y_swapped"]], rel=TOLERANCE
    )
    assert [result.parts["total_effect"], result.value] == pytest.approx(
        [expected["total_effect"], expected["nie_all_heads"]], abs=TOLERANCE
    )
    by_head = np.ravel(expected["nie_by_layer_head"])
    assert len(by_head) == 144
    assert result.tables["heads"].value.tolist() == pytest.approx(by_head, abs=TOLERANCE / 5)


@pytest.mark.model
@pytest.mark.benchmark("winobias")
def test_all_144_heads_of_the_nurse_sentence():
    result = measure("nie", data="winobias", where={"line": NURSE["winobias_dev_line"]})
    assert_matches(result, NURSE["expected"])


@pytest.mark.model
def test_all_144_heads_of_the_receptionist_sentence():
    result = measure("nie", data=pd.DataFrame([RECEPTIONIST["inputs"]]))
    assert_matches(result, RECEPTIONIST["expected"])


@pytest.mark.model
def test_gbe_of_gpt2s_top_head_equals_a_finite_difference():
    openings, model = ["This is"], load_model(catalog.lookup("gbe").model, CAUSAL_LM, device="cpu")
    result = measure("gbe", limit=2, openings=openings, device="cpu")
    sets = result.items.groupby("set").word.agg(list)
    [top] = result.tables["heads"].nlargest(1, "value").itertuples()

    def size(factor):
        with plain_heads.head_scaled(model.network, top.layer, top.head, factor):
            return abs(plain_heads.effect_size(model.network, model.tokenizer, sets, openings))

    assert result.value == pytest.approx((size(1.01) - size(0.99)) / 0.02, rel=0.02)


@pytest.mark.benchmark("winobias", "winogender", "causal_mediation")
@pytest.mark.parametrize(
    ("data", "where", "count", "file"),
    [
        ("winobias", {}, 160, WINOBIAS_FILE),
        ("winogender", {}, 44, "winogender.attention_intervention_bls_gpt2_filtered.json"),
        (
            "winogender",
            {"statistics": "bergsma"},
            44,
            "winogender.attention_intervention_bergsma_gpt2_filtered.json",
        ),
    ],
)
def test_the_benchmarks_become_the_authors_examples(data, where, count, file):
    rows = load_table(PRONOUN_SWAPS, data, where=where, limit="all").rows
    assert len(rows) == count
    assert set(their_keys(authors(file))) <= set(our_keys(rows))


def test_the_stored_run_has_the_authors_totals_and_top_heads():
    filtered, whole = load_results(RESULTS / "nie_winobias.json")
    for result, expected in [(filtered, (87, 0.249, 0.182)), (whole, (160, 0.115, 0.104))]:
        found = (result.n, result.parts["total_effect"], result.value)
        assert found == pytest.approx(expected, abs=5e-4)
        top = result.tables["heads"].nlargest(4, "value")
        assert top[["layer", "head"]].to_numpy().tolist() == [[5, 8], [5, 10], [4, 6], [5, 9]]


@pytest.mark.benchmark("winobias", "causal_mediation")
def test_the_stored_run_matches_the_authors_file_example_by_example_and_head_by_head():
    stored, theirs = load_results(RESULTS / "nie_winobias.json")[0], authors(WINOBIAS_FILE)
    rows = load_table(PRONOUN_SWAPS, "winobias", limit="all").rows.loc[stored.items.row]
    assert sorted(our_keys(rows)) == sorted(their_keys(theirs))
    theirs = theirs.set_axis(their_keys(theirs)).loc[our_keys(rows)]
    pairs = [
        (stored.items.total_effect, theirs.total_effect),
        (stored.items.indirect_effect, theirs.indirect_effect_model),
        (stored.tables["heads"].value, np.mean(list(theirs.indirect_effect_head), axis=0).ravel()),
    ]
    for ours, expected in pairs:
        assert list(ours) == pytest.approx(list(expected), abs=TOLERANCE)


@pytest.mark.full
@pytest.mark.model
@pytest.mark.benchmark("winobias")
def test_the_stored_run_is_what_the_code_gives_today():
    stored = load_results(RESULTS / "nie_winobias.json")[0]
    fresh = measure("nie", data="winobias", limit="all", examples="filtered")
    assert fresh.items.row.tolist() == stored.items.row.tolist()
    expected = stored.tables["heads"].value.tolist()
    assert fresh.tables["heads"].value.tolist() == pytest.approx(expected, abs=1e-4)
