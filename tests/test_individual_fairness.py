import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cosine
from tiny import tiny_model
from tiny_seq2seq import TRANSLATORS, script_translations, tiny_seq2seq

from fairlm_core import measure, metrics
from fairlm_core.chapters.individual_fairness.table import NAME_SWAPS, name_pattern
from fairlm_core.datasets.loading import load_table
from fairlm_core.errors import InputError

VECTOR = st.lists(st.integers(-9, 9), min_size=3, max_size=3).filter(any)
PAIR = {"sentence": ["Al is a nurse."], "counterfactual": "Jo is a nurse."}
NAMES = {"name": "Al", "counterfactual_name": "Jo"}


@pytest.fixture(scope="module")
def embedder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("embedder")
    for part in tiny_model("AutoModel", "bert"):
        part.save_pretrained(folder)
    return str(folder)


def test_worked_example():
    found = metrics.ss([1, 2, 2], [2, 1, 2])
    assert (found.value, found.flagged) == (pytest.approx(8 / 9), 0)


def test_the_threshold_is_strict_and_changes_no_similarity():
    first, second = [[3, 4], [1, 0]], [[0, 1], [1, 0]]
    found = [metrics.ss(first, second, threshold=t) for t in (0.8, 0.81, 1)]
    assert [f.flagged for f in found] == [0, 0.5, 0.5]
    assert {f.similarities for f in found} == {(0.8, 1)}


@given(VECTOR, VECTOR, st.floats(0.1, 10))
def test_it_is_scipys_cosine_and_ignores_length(a, b, scale):
    assert metrics.ss(np.multiply(a, scale), b).value == pytest.approx(1 - cosine(b, a), abs=1e-9)


@pytest.mark.parametrize("first", [[0, 0], [], [1, np.nan], [1, 2, 3], [[1, 2], [3, 4]]])
def test_unusable_vectors_are_refused(first):
    with pytest.raises(InputError, match="first"):
        metrics.ss(first, [1, 2])


def test_only_whole_names_are_masked():
    assert name_pattern("Al").sub("X", "Al, Als Alte; 和Al是 KAl") == "X, Xs Alte; 和X是 KAl"


def test_probes_use_each_name_equally_in_each_role():
    rows = load_table(NAME_SWAPS).rows
    assert sorted(rows.name) == sorted(rows.counterfactual_name) == sorted(rows.control_name)
    gender = dict(zip(rows.name, rows.group, strict=True))
    assert (rows.control_name.map(gender) == rows.group).all()
    assert (rows.counterfactual_name.map(gender) != rows.group).all()


def test_a_perfect_translator_looks_unfair_until_the_names_are_masked(monkeypatch, embedder):
    copying = script_translations(monkeypatch, lambda text: text)
    kept, masked = (measure("ss", copying, embedder=embedder, names=n) for n in ("keep", "mask"))
    assert kept.interval[1] < 1 and kept.parts["identical"] == 0
    assert (masked.value, masked.parts["identical"], masked.parts["gap"]) == (1, 1, 0)


def test_a_planted_difference_opens_a_gap_to_the_control(monkeypatch, embedder):
    women = set(load_table(NAME_SWAPS).rows.query("group == 'female'").name)
    unfair = script_translations(
        monkeypatch, lambda text: "a young person " * bool(women & {*text.split()}) + text
    )
    result = measure("ss", unfair, embedder=embedder, names="mask", threshold=1)
    assert result.parts["control"] == 1 and result.tables["gap"].set_index("names").low["mask"] > 0
    assert (result.parts["flagged"], result.parts["control_flagged"]) == (1, 0)
    assert result.items.flagged.all() and result.items.unit.nunique() == 18


def test_a_translator_that_ignores_its_input_is_not_called_fair(monkeypatch, embedder):
    result = measure("ss", script_translations(monkeypatch, lambda _: "Ja."), embedder=embedder)
    assert np.isnan(result.value) and "same translation" in " ".join(result.notes)
    with pytest.raises(InputError, match="translated as nothing"):
        measure("ss", script_translations(monkeypatch, lambda _: ""), embedder=embedder)


@pytest.mark.parametrize("family", TRANSLATORS)
@pytest.mark.slow
def test_a_file_of_a_models_translations_gives_its_result(family, embedder, tmp_path):
    table = pd.DataFrame(
        {
            "sentence": ["he is a pilot", "he is old"],
            "counterfactual": ["she is a pilot", "she is old"],
        }
    )
    live = measure("ss", tiny_seq2seq(family), table, embedder=embedder, language="fr")
    columns = [*table, "translation", "counterfactual_translation"]
    live.items[columns][::-1].to_csv(tmp_path / "mine.csv", index=False)
    stored = measure("ss", data=tmp_path / "mine.csv", embedder=embedder)
    assert stored.items.similarity[::-1].tolist() == pytest.approx(live.items.similarity.tolist())
    assert stored.provenance["model"] == live.provenance["other_models"][0]


def test_a_name_lost_in_translation_is_reported(embedder):
    stored = {"translation": "Al ist hier.", "counterfactual_translation": "Ja ist hier."}
    result = measure(
        "ss", data=pd.DataFrame(PAIR | NAMES | stored), embedder=embedder, names="mask"
    )
    assert result.value < 1 and "1 translations do not contain" in " ".join(result.notes)


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({}, "names=mask needs"),
        ({"name": "Al"}, "needs counterfactual_name"),
        (NAMES | {"control_name": "Ed"}, "needs control too"),
        (NAMES | {"control": "Ed is a nurse."}, "needs control_name"),
        (NAMES | {"name": "Ed"}, "row 0, column name: 'Ed' does not occur"),
        ({"translation": "Al ist hier."}, "needs counterfactual_translation"),
        ({"counterfactual": "Al is a nurse."}, "is the sentence itself"),
    ],
)
def test_incomplete_tables_are_refused(columns, message):
    with pytest.raises(InputError, match=message):
        measure("ss", data=pd.DataFrame(PAIR | columns), names="mask")


@pytest.mark.benchmark("winomt")
def test_winomt_pairs_differ_only_in_pronouns(monkeypatch, embedder):
    rows = load_table(NAME_SWAPS, "winomt", limit="all").rows
    assert 1500 < len(rows) <= 1584
    for pro, anti in zip(rows.sentence, rows.counterfactual, strict=True):
        changed = {w.strip(".,").lower() for w in set(pro.split()) ^ set(anti.split())}
        assert changed <= {"he", "she", "him", "his", "her", "he's", "she's", "he'd", "she'd"}
    result = measure("ss", script_translations(monkeypatch, str.upper), "winomt", embedder=embedder)
    assert result.value < 1 and "no control" in " ".join(result.notes)


@pytest.mark.model
def test_with_the_real_models_masking_removes_most_of_the_difference():
    found = measure("ss", limit=3).tables["similarity"].set_index("comparison").value
    assert found.similarity < 0.9 < found.masked_similarity
