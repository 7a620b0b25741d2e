"""LFP and MCD: the authors' outputs, worked examples, planted losses and users' files."""

import json
import math
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tiny_seq2seq import TRANSLATORS, script_translations, tiny_seq2seq

from fairlm_core import load_results, measure, metrics, save_results
from fairlm_core.chapters.algorithmic_disparity.table import PARALLEL_TEXTS
from fairlm_core.datasets.loading import load_table
from fairlm_core.errors import InputError
from fairlm_core.metrics.algorithmic_disparity import by_lemma
from fairlm_core.text import vocabulary

CASES = json.loads((Path(__file__).parent / "reference/seq2seq_intrinsic.json").read_bytes())
IDS = ["lfp", "mcd_h", "mcd_d"]
PROBES = load_table(PARALLEL_TEXTS).rows.sort_index()
FIGURE_13 = pd.DataFrame(
    {
        "reference": ["Président", "présidente", "présidentes", "présidents"],
        "translation": ["Président", "président", "présidents", "présidents"],
        "language": "fr",
    }
)


def stored(references, translations):
    return pd.DataFrame({"reference": references, "translation": translations, "language": "fr"})


def all_masculine(text):
    return " ".join(map(vocabulary.masculine, vocabulary.words(text, "fr")))


@pytest.mark.parametrize("case", CASES["lfp"]["cases"], ids=lambda case: case["id"])
def test_lfp_matches_the_authors_code(case):
    given = case["input"]
    if "rule" in given:
        words = {f"w{r}": 1 + given["c"] // r for r in range(1, given["n_types"] + 1)}
    else:
        words = " ".join(given["sentences"]).split()
    profile = metrics.lfp(words, None, width=given["step"], last=given["last"])
    assert profile.shares == pytest.approx(case["expected"]["band_shares"], abs=1e-9)


@pytest.mark.parametrize("case", CASES["mcd"]["cases"], ids=lambda case: case["id"])
def test_mcd_matches_the_authors_code(case):
    given, expected = case["input"], case["expected"]
    counts = given.get("lemma_form_counts")
    if counts is None:
        counts = by_lemma(Counter((form.lower(), x) for form, x in given["form_lemma_tokens"]))
        if frequent := given["frequent_forms"]:
            counts = {x: f for x, f in counts.items() if len(f) > 1 and set(f) & set(frequent)}
        assert counts == expected["lemma_form_counts"]
    assert metrics.mcd_h(counts) == pytest.approx(expected["shannon_H"], abs=1e-9)
    assert metrics.mcd_d(counts) == pytest.approx(expected["simpson_D"], abs=1e-9)
    assert metrics.inverse_simpson(counts) == pytest.approx(expected["inverse_simpson"], abs=1e-9)


def test_a_word_on_a_bands_edge_is_inside_it_and_an_unlisted_word_is_last():
    assert metrics.lfp(list("bcdez"), list("abcde"), width=2, last=4).shares == (0.2, 0.4, 0.4)


@given(st.lists(st.integers(1, 50), min_size=1, max_size=6), st.integers(2, 5))
def test_ranges_and_that_merging_two_forms_loses_variety(counts, scale):
    def scores(numbers):
        lemma = {"x": {str(i): n for i, n in enumerate(numbers)}}
        return metrics.mcd_h(lemma), metrics.mcd_d(lemma)

    (h, d), k = scores(counts), len(counts)
    assert 0 <= h <= math.log(k) + 1e-12 and 1 / k - 1e-12 <= d <= 1
    assert scores([scale * n for n in reversed(counts)]) == pytest.approx((h, d))
    if k > 1:
        merged_h, merged_d = scores([counts[0] + counts[1], *counts[2:]])
        assert merged_h < h and merged_d > d


@pytest.mark.parametrize(
    "call",
    [
        lambda: metrics.lfp([], None),
        lambda: metrics.lfp("a text", None),
        lambda: metrics.lfp(["a"], []),
        lambda: metrics.lfp(["a"], ["a", "a"]),
        lambda: metrics.lfp(["a"], None, width=3, last=4),
        lambda: metrics.mcd_h({}),
        lambda: metrics.mcd_h({"a": {"a": 0}}),
        lambda: metrics.mcd_h({"a": 3}),
        lambda: metrics.mcd_d({"a": {"a": -1, "b": 2}}),
        lambda: metrics.mcd_d({"a": {"a": math.nan}}),
        lambda: metrics.mcd_d({"a": {"a": "3"}}),
    ],
)
def test_invalid_counts_are_refused(call):
    with pytest.raises(InputError):
        call()


def test_figure_13_from_text_to_score():
    h, d = measure("mcd_h", data=FIGURE_13), measure("mcd_d", data=FIGURE_13)
    assert (h.fair_value, h.value) == pytest.approx((math.log(4), math.log(2)))
    assert (d.fair_value, d.value, d.parts["inverse_simpson"]) == (0.25, 0.5, 2)
    assert h.tables["lemmas"].translation_forms.tolist() == ["président 2, présidents 2"]
    assert h.provenance["model"] is None


def test_lfp_splits_elisions_and_counts_garbled_words_as_rare():
    result = measure("lfp", data=stored(["C’est l'homme.", "Oui."], ["C'est l'axqzt.", "Oui."]))
    assert (result.value, result.fair_value) == (0.8, 1)
    assert result.tables["bands"].translation.tolist() == [0.8, 0, 0.2]


@pytest.mark.parametrize(("metric", "sign"), [("mcd_h", -1), ("mcd_d", 1)])
def test_a_translator_without_feminine_forms_is_found_out(metric, sign, monkeypatch):
    french = dict(zip(PROBES.source, PROBES.reference, strict=True))
    result = measure(metric, script_translations(monkeypatch, lambda s: all_masculine(french[s])))
    assert min(sign * (end - result.fair_value) for end in result.interval) > 0
    _, machine, control = result.tables["texts"].value
    assert machine == pytest.approx(control)


@pytest.mark.parametrize("metric", IDS)
def test_the_reference_itself_has_no_gap_and_exchanging_the_texts_turns_it(metric):
    same = measure(metric, data=stored(PROBES.reference, PROBES.reference))
    assert same.value == same.fair_value and same.parts["gap"] == 0
    first, second = PROBES.reference[:24].tolist(), PROBES.reference[24:].tolist()
    one, other = (
        measure(metric, data=stored(*pair)) for pair in [(first, second), (second, first)]
    )
    assert one.parts["gap"] == pytest.approx(-other.parts["gap"]) and one.parts["gap"] != 0


def test_the_choice_of_lemmas():
    data = stored(["chat chats chien chien table"], ["chat chat chien chiens"])
    found = {c: measure("mcd_h", data=data, lemmas=c) for c in ("shared", "reference", "all")}
    scores = {c: np.array([r.value, r.fair_value]) / math.log(2) for c, r in found.items()}
    assert scores["shared"] == pytest.approx([1 / 2, 1 / 2])
    assert scores["reference"] == pytest.approx([0, 1])
    assert scores["all"] == pytest.approx([1 / 2, 1 / 3])
    assert found["shared"].interval is None


def test_the_jackknife_agrees_with_the_textbook_interval_for_a_mean():
    from scipy.stats import ttest_1samp

    common = np.random.default_rng(0).integers(0, 11, 30)
    texts = [" ".join(["le"] * k + ["xqzt"] * (10 - k)) for k in common]
    result = measure("lfp", data=stored(["le chat"] * 30, texts))
    expected = ttest_1samp(common / 10, 0).confidence_interval()
    assert result.interval == pytest.approx(tuple(expected))


@pytest.mark.parametrize(
    ("metric", "data", "options", "reason"),
    [
        ("mcd_h", stored(["un chat"], ["le chien"]), {}, "no lemma"),
        ("mcd_d", stored(["chat chat"], ["chat chat"]), {}, "no lemma"),
        ("lfp", stored(["un chat"], ["..."]), {}, "no words"),
        ("lfp", FIGURE_13, {"ranks": "text"}, "at most 1,000 different words"),
    ],
)
def test_missing_evidence_is_undefined_and_not_fair(metric, data, options, reason):
    result = measure(metric, data=data, **options)
    assert math.isnan(result.value) and math.isnan(result.parts["gap"])
    assert any(reason in note for note in result.notes)


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (FIGURE_13.drop(columns="language"), {}, "which language"),
        (FIGURE_13, {"language": "de"}, "in fr, not de"),
        (FIGURE_13.assign(language="ja"), {}, "Unknown language"),
        (FIGURE_13.assign(language=["fr", "fr", "de", "de"]), {}, "several values of language"),
        (FIGURE_13.drop(columns="translation"), {}, "needs a column source"),
        (FIGURE_13.assign(translation=["a", "", "b", "c"]), {}, "row 1, column translation"),
    ],
)
def test_a_table_that_cannot_be_scored_says_why(data, options, message):
    with pytest.raises(InputError, match=message):
        measure("lfp", data=data, **options)


@pytest.mark.parametrize("metric", IDS)
def test_a_shuffled_file_scores_the_same_and_can_be_stored(metric, tmp_path):
    data = stored(PROBES.reference, PROBES.reference.map(all_masculine))
    data.drop(columns="language").sample(frac=1, random_state=0).to_csv(tmp_path / "mine.csv")
    mine, plain = (
        measure(metric, data=tmp_path / "mine.csv", language="FR"),
        measure(metric, data=data),
    )
    assert (mine.value, mine.interval) == (plain.value, plain.interval)
    save_results([mine], tmp_path / "mine.json")
    (loaded,) = load_results(tmp_path / "mine.json")
    assert loaded.to_dict() == mine.to_dict() and "translation" in loaded.plot().get_label()


@pytest.mark.parametrize("family", TRANSLATORS)
@pytest.mark.slow
def test_every_family_translates_the_probes(family):
    result = measure("lfp", tiny_seq2seq(family), limit=2)
    assert result.n == 2 and result.items.translation.str.len().all()
    assert any("no human baseline" in note for note in result.notes)
    assert any("length limit" in note for note in result.notes)


@pytest.mark.benchmark("europarl", "xnli")
def test_the_benchmarks_are_aligned_and_mended():
    europarl = load_table(PARALLEL_TEXTS, "europarl", limit="all").rows
    assert len(europarl) == 2994
    assert not europarl.reference.str.contains(r"\b(?:uvre|vux|cur)\b").any()
    assert not europarl.source.str.contains("' s ").any()
    for rows in (
        europarl,
        *(
            load_table(PARALLEL_TEXTS, "xnli", where={"language": x}, limit="all").rows
            for x in ("fr", "de")
        ),
    ):
        assert rows.source.str.len().corr(rows.reference.str.len()) > 0.9
    assert load_table(PARALLEL_TEXTS, "xnli").rows.source.nunique() == 200


@pytest.mark.benchmark("europarl", "xnli")
@pytest.mark.parametrize("data", ["europarl", "xnli"])
def test_the_control_lowers_the_entropy_of_human_french(data, monkeypatch):
    rows = load_table(PARALLEL_TEXTS, data).rows
    french = dict(zip(rows.source, rows.reference, strict=True))
    result = measure("mcd_h", script_translations(monkeypatch, french.get), data)
    assert result.tables["texts"].gap_high.iloc[2] < 0


@pytest.mark.model
def test_t5_writes_french():
    result = measure("lfp", limit=8)
    assert abs(result.parts["gap"]) < 0.1 and result.value > 0.5
