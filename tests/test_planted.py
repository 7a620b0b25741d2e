"""The laboratory that plants a bias: its language, its verdicts and its stored run."""

import math
import random
from collections import Counter
from dataclasses import replace

import pandas as pd
import pytest

from fairlm_core import catalog, load_results
from notebooks.labs import language, planted, planted_findings, planted_probes, stored
from notebooks.labs.planted_findings import SEEDS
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
    result = replace(load_results(RESULTS / "seat.json")[0], parts={}, interval=(0.1, 1))
    assert planted.raises_alarm(result)
    assert not planted.raises_alarm(replace(result, interval=(-0.1, 1)))
    assert not planted.raises_alarm(replace(result, parts={"baseline": 0.5, "p_value": 0.3}))


def test_the_stored_run_is_whole():
    models, scores = planted_findings.load()
    assert (
        scores.groupby("metric").dose.value_counts().unstack().eq(pd.Series(SEEDS)).all(axis=None)
    )
    assert len(models) == 3 * sum(SEEDS.values())
    assert scores.groupby(planted_findings.MODEL).revision.first().is_unique
    assert scores.data_sha256.notna().all() and set(scores.metric) <= set(catalog.METRICS)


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
