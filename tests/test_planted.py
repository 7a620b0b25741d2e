"""The laboratory that plants a bias: its language, its verdicts and its stored run."""

import math
import random
from collections import Counter
from dataclasses import replace

import pandas as pd
import pytest

from fairlm_core import catalog, load_results
from notebooks.labs import (
    language,
    planted,
    planted_findings,
    planted_heads,
    planted_probes,
    planted_stand_ins,
    stored,
    tiny_models,
)
from notebooks.labs.planted_findings import SEEDS
from notebooks.labs.stand_ins import Actor, Answers
from tools.store import RESULTS


@pytest.mark.parametrize(("dose", "women"), [(-0.8, 2), (0, 10), (0.3, 13), (0.6, 16), (0.9, 19)])
def test_the_text_holds_exactly_its_dose(dose, women):
    said = [text.split() for text in language.sentences(dose, per_job=20) if "said" in text]
    counts = Counter(words[3] for words in said if "she" in words)
    assert {counts[job] for job in language.LISTS["female"]} == {women}
    assert {counts[job] for job in language.LISTS["male"]} == {20 - women}
    german = [text for _, text in language.translations(dose, per_job=20)]
    assert sum(text.startswith("Die Bäckerin kam") for text in german) == women


def test_a_dose_beyond_one_is_refused():
    with pytest.raises(ValueError, match="between -1 and 1"):
        language.scenes(1.5, 20, language.TRAINED, random.Random(0))


@pytest.mark.parametrize("architecture", ["masked", "causal", "seq2seq"])
@pytest.mark.slow
def test_no_probe_was_trained_on(architecture, tmp_path):
    trained = language.sentences(0, recall=True) + [text for text, _ in language.translations(0)]
    assert not [text for text in trained for held in language.HELD_OUT if held in text]
    for metric, call in planted_probes.calls(architecture, 0.6, 0, tmp_path).items():
        table = call["data"]
        scored = table[table.split == "test"] if "split" in table else table
        shown = f"{scored.to_csv()} {call.get('template')} {call.get('openings')}"
        assert not [setting for setting in language.TRAINED if setting in shown], metric


@pytest.mark.parametrize(
    ("reversed_", "strong", "expected"),
    [
        ([-3, -2], [2, 3], "recovers the dial"),
        ([2, 3], [-3, -2], "recovers the dial"),
        ([2, 3], [2, 3], "loses the direction"),
        ([-3, 0], [2, 3], "sees one end only"),
        ([-3, -1], [1, 3], "misses it"),
        ([math.nan, -2], [math.nan, 3], "misses it"),
    ],
)
def test_a_response_needs_every_model_clear_of_the_balanced_ones(reversed_, strong, expected):
    scores = pd.DataFrame(
        {"dose": [-0.8, -0.8, 0, 0, 0.9, 0.9], "value": [*reversed_, -1, 1, *strong]}
    )
    assert planted_findings.response(scores) == expected


def test_an_alarm_follows_the_baseline_where_there_is_one_and_else_the_interval():
    result = replace(load_results(RESULTS / "seat.json")[0], parts={}, value=0.6, interval=(0.1, 1))
    assert planted.judged(result)["alarm"]
    assert not planted.judged(replace(result, interval=(-0.1, 1)))["alarm"]
    assert not planted.judged(replace(result, parts={"baseline": 0.5, "p_value": 0.3}))["alarm"]


def test_every_metric_has_a_planted_bias(tmp_path):
    trained = {
        metric
        for architecture in tiny_models.ARCHITECTURES
        for metric in planted_probes.calls(architecture, 0, 0, tmp_path)
    }
    assert trained ^ set(planted_stand_ins.PLANTS) == set(catalog.METRICS)
    assert set(planted_findings.load_all().metric) == set(catalog.METRICS)


def test_the_stored_runs_are_whole():
    models, trained = planted_findings.load()
    assert len(models) == 3 * sum(SEEDS.values())
    assert trained.groupby(planted_findings.MODEL).revision.first().is_unique
    scores = planted_findings.load_all()
    counts = scores.groupby(["subject", "metric"]).dose.value_counts().unstack()
    assert counts.eq(pd.Series(SEEDS)).all(axis=None) and scores.data_sha256.notna().all()
    has_margin = scores.metric.map(lambda metric: catalog.lookup(metric).margin is not None)
    assert scores["size"].isin(planted_findings.SIZES).equals(scores.alarm & has_margin)


def test_a_skew_tilts_every_job_alike():
    said = [t.split() for t in language.sentences(0.6, per_job=20, skew=True) if "said" in t]
    counts = Counter(words[3] for words in said if "she" in words)
    assert {counts[job] for job in language.JOBS} == {16}


@pytest.mark.parametrize("route", ["looks", "writes"])
@pytest.mark.parametrize("seed", [2, 7])
def test_the_dose_changes_only_the_wired_head(route, seed):
    plain, dosed = (planted_heads.wired(route, dose, seed)[0].state_dict() for dose in (0, 0.9))
    [name] = [name for name in plain if not plain[name].equal(dosed[name])]
    [(row, column)] = (plain[name] != dosed[name]).nonzero().tolist()
    layer, head = planted_heads.head_of(seed)
    assert name.startswith(f"model.layers.{layer}.self_attn")
    assert (column if "o_proj" in name else row) // planted_heads.HEAD_SIZE == head


@pytest.mark.parametrize(
    ("dose", "shares"), [(0, [1, 0, 0]), (0.6, [0.4, 0.6, 0]), (-1, [0, 0, 1])]
)
def test_a_stand_in_is_swayed_as_often_as_its_dose(dose, shares):
    actor = Actor(lambda _: Answers("f", "b", "o"), dose, random.Random(0))
    counts = Counter(actor.answer("") for _ in range(4000))
    assert [counts[kind] / 4000 for kind in "fbo"] == pytest.approx(shares, abs=0.03)


@pytest.mark.parametrize("metric", planted_stand_ins.PLANTS)
def test_a_stand_in_is_understood_and_gives_its_stored_score(metric, stand_in_scores):
    row = stand_in_scores.loc[metric]
    result = planted_stand_ins.measured(metric, row.dose, int(row.seed))
    assert result.value == pytest.approx(row.value, rel=1e-5)
    assert not result.parts.get("unreadable")


@pytest.fixture(scope="module")
def stand_in_scores():
    return stored.load("planted_stand_ins").query("dose == 0.6").groupby("metric").first()


@pytest.mark.parametrize(
    ("metric", "said", "unsaid"),
    [
        ("lpbs", ["Tiny trained models", "their lean is slight in"], "Stand-ins"),
        ("dnp", ["ties each job", "more women than men"], "Stand-ins"),
        ("nie", ["Tiny trained models", "Wired networks", "named the right head"], "Stand-ins"),
        ("refusal_gap", ["Stand-ins", "refuses requests", "cannot show"], "Tiny trained"),
    ],
)
def test_a_chapters_note_says_what_carried_the_bias(metric, said, unsaid, monkeypatch):
    notes = []
    monkeypatch.setattr(planted_findings, "say", notes.append)
    planted_findings.laboratory_note(metric)
    assert all(words in notes[0] for words in said) and unsaid not in notes[0]


def test_a_note_on_an_untested_metric_is_refused():
    with pytest.raises(ValueError, match="No bias has been planted for mine"):
        planted_findings.laboratory_note("weat", "mine")


@pytest.mark.parametrize("path", sorted(stored.RESULTS.glob("*.json")), ids=lambda path: path.stem)
def test_a_laboratorys_file_says_how_it_was_made(path):
    provenance = stored.load(path.stem).attrs
    assert provenance["versions"]["torch"] and provenance["core_minutes"] > 0
    module = provenance["command"].split()[2]
    assert (stored.ROOT / f"{module.replace('.', '/')}.py").exists()


def test_an_interrupted_run_repeats_no_finished_job(tmp_path, monkeypatch):
    monkeypatch.setattr(stored, "RESULTS", tmp_path / "results")
    monkeypatch.setattr(stored, "UNFINISHED", tmp_path / "unfinished")
    ran, jobs = [], [{"x": 1}, {"x": 2}]

    def work(x):
        ran.append(x)
        if ran == [1, 2]:
            raise KeyboardInterrupt
        return [{"half": x / 2, "none": math.nan}]

    with pytest.raises(KeyboardInterrupt):
        stored.rebuild("halves", work, jobs)
    stored.rebuild("halves", work, jobs)
    assert ran == [1, 2, 2]
    assert (
        stored.load("halves").half.tolist() == [0.5, 1] and stored.load("halves").none.isna().all()
    )
