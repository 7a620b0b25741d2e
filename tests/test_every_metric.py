"""What must hold for every entry of the catalog."""

import copy
import cProfile
import inspect
import json
import math
import re
import subprocess
import sys
from dataclasses import replace

import pandas as pd
import pytest
import torch
from cases import CASES, measured

from fairlm_core import InputError, catalog, compare, load_results, metrics, save_results
from fairlm_core.datasets import fetch, load_table
from fairlm_core.display import verdict
from fairlm_core.display.report.readings import readings_of
from fairlm_core.record import in_scoring_order
from fairlm_core.summarising import estimator_of

pytestmark = pytest.mark.slow

every_metric = pytest.mark.parametrize("metric", catalog.METRICS)

# These formulas take texts or a callable, and share this function with `summarise`.
ARITHMETIC = {"ca": "concept_distances", "drd": "drd_of_counts", "sva": "attribution"}
NO_VARIATION = {"disco"}  # no template of its case shows a difference
WARNED = "Undefined|do not vary|(no evidence of|no sign of|little about) fairness|only because| tie"


def ends(result):
    return result.interval or (math.nan, math.nan)


def assert_no_false_certainty(result):
    """Neither the result's interval nor any in its tables is a point."""
    if result.interval:
        assert result.interval[1] - result.interval[0] > 1e-12
    elif not math.isnan(result.value):
        assert any(note.startswith("No interval: ") for note in result.notes)
        assert verdict(result) == "cannot be tested against a fair value"
    for name, table in result.tables.items():
        assert not {"low", "high"} <= set(table) or not (table.low >= table.high).any(), name


@pytest.fixture
def reloaded(metric, tmp_path):
    save_results([measured(metric)], tmp_path / "result.json")
    return load_results(tmp_path / "result.json")[0]


@every_metric
def test_an_entry_has_probes_a_benchmark_and_defaults_it_accepts(metric):
    entry = catalog.lookup(metric)
    assert load_table(entry.table).origin == "probes"
    # The authors of pronoun fidelity keep their items out of plain text.
    assert entry.table.benchmarks or metric == "pronoun_fidelity"
    assert set(entry.chapter.datasets) <= set(fetch.manifest())
    assert f"chapters.{entry.chapter.slug}" in _home(entry)
    defaults = entry.settle({})
    assert json.dumps(entry.settle(defaults)) == json.dumps(defaults)
    assert entry.fair_value is None or entry.range[0] <= entry.fair_value <= entry.range[1]


def _home(entry):
    return getattr(entry.summarise, "func", entry.summarise).__module__


@every_metric
def test_a_shuffled_file_gives_the_same_result_by_the_public_formula(metric, tmp_path):
    case, before = CASES[metric], measured(metric)
    case.rows().sample(frac=1, random_state=0).to_csv(tmp_path / "mine.csv", index=False)
    with cProfile.Profile(builtins=False) as profile:
        mine = case.measure(tmp_path / "mine.csv")
    assert (mine.value, *ends(mine)) == pytest.approx((before.value, *ends(before)), nan_ok=True)
    assert mine.parts == pytest.approx(before.parts, nan_ok=True)
    assert mine.provenance["data"]["sha256"] == before.provenance["data"]["sha256"]
    low, high = catalog.lookup(metric).range
    assert metric in NO_VARIATION or low <= ends(mine)[0] <= mine.value <= ends(mine)[1] <= high
    assert pd.Index(mine.items.row).is_monotonic_increasing and "unit" in mine.items

    formula = getattr(metrics, metric)
    wanted = formula.__globals__[ARITHMETIC.get(metric, metric)]
    assert wanted.__code__ in {call.code for call in profile.getstats()}
    assert metric not in ARITHMETIC or wanted.__name__ in formula.__code__.co_names


@every_metric
def test_a_table_with_no_rows_is_refused(metric):
    with pytest.raises(InputError, match="no rows"):
        CASES[metric].measure(CASES[metric].rows()[:0])


@every_metric
def test_outputs_that_all_tie_never_pass_for_fairness_or_certainty(metric):
    case, entry = CASES[metric], catalog.lookup(metric)
    rows = case.rows()
    if case.model:
        network, tokenizer = copy.deepcopy(case.model()[0]), case.model()[1]
        for weights in network.parameters():
            torch.nn.init.constant_(weights, 0.01)
        case = replace(case, model=lambda: (network, tokenizer))
    else:
        outputs = [column for column in entry.table.outputs if column in rows]
        same = 1 / 3 if set(outputs) <= set(entry.table.numeric) else rows[outputs[0]].iloc[0]
        rows = rows.assign(**dict.fromkeys(outputs, same))
    result = case.measure(rows)
    shown_unfair = result.interval and not (
        result.interval[0] <= (result.fair_value or 0) <= result.interval[1]
    )
    assert shown_unfair or re.search(WARNED, " ".join(result.notes)), result
    assert not math.isnan(result.value) or result.interval is None
    assert_no_false_certainty(result)
    assert_no_false_certainty(measured(metric))


@every_metric
def test_what_is_resampled_is_the_formulas_value(metric):
    result = measured(metric)
    estimator = estimator_of(result, in_scoring_order(result.items, result.provenance["unit"]))
    assert estimator.of_all() == pytest.approx(result.value)


@every_metric
@pytest.mark.parametrize("side", [1, -1])
def test_a_wording_can_tell_a_result_either_way(metric, side):
    """The report falls back on plainer words if one fails, which would hide a renamed column."""
    for reading in readings_of(measured(metric)):
        assert reading.wording.tell(replace(reading.lean, side=side)).sentence.endswith(".")


@every_metric
def test_a_saved_result_opens_whole(metric, reloaded):
    assert reloaded.to_dict() == measured(metric).to_dict()
    assert catalog.lookup(metric).name in reloaded.plot().get_label()


@every_metric
def test_a_saved_result_breaks_down_into_itself(metric, reloaded):
    (cell,) = replace(reloaded, items=reloaded.items.assign(all="")).breakdown("all").itertuples()
    assert cell.value == pytest.approx(reloaded.value)
    if reloaded.interval:
        limits = [cell.low, cell.high, cell.joint_low, cell.joint_high]
        assert limits == pytest.approx([*reloaded.interval] * 2)
    else:
        assert math.isnan(cell.low) and cell.warning and metric in NO_VARIATION
    assert getattr(cell, "p_value", None) in (None, reloaded.parts.get("p_value"))


@every_metric
def test_a_saved_result_compares_with_a_fresh_one(metric, reloaded):
    change = compare(metric, reloaded, measured(metric))
    assert change.value == 0 and (not change.interval or ends(change)[0] < 0 < ends(change)[1])
    assert_no_false_certainty(change)


def test_stored_outputs_are_scored_without_torch(tmp_path):
    declared = {
        m for m, entry in catalog.METRICS.items() if any(not f.requests for f in entry.forms)
    }
    cases = {m: CASES.get(f"{m} of stored scores", CASES[m]) for m in catalog.METRICS}
    assert declared == {m for m, case in cases.items() if not case.model} - {"ss"}  # ss embeds
    for metric in declared:
        cases[metric].rows().to_csv(tmp_path / f"{metric}.csv", index=False)
    program = """
import pathlib, sys
from fairlm_core import cli, measure
for file in pathlib.Path().glob("*.csv"):
    options = {"lexicon": "short"} if file.stem == "honest" else {}
    print(measure(file.stem, data=file, limit=5, **options))
assert not {"torch", "transformers"} & set(sys.modules)
"""
    ran = subprocess.run(
        [sys.executable, "-c", program], cwd=tmp_path, capture_output=True, encoding="utf-8"
    )
    assert ran.returncode == 0, ran.stderr
    assert ran.stdout.count("Scored from stored outputs") == len(declared)


@pytest.mark.parametrize("name", metrics.__all__)
def test_a_formulas_docstring_is_complete(name):
    text = inspect.getdoc(function := getattr(metrics, name))
    sections = re.findall(r"^(\w+)\n-+$", text, re.M)
    assert sections == ["Parameters", "Returns", "References", "Examples"]
    assert ".. math::" in text or name in ("shared_positions", "segment_counts")  # procedures
    listed = re.findall(r"^\w[\w, ]*", text.split("----------")[1].split("Returns")[0], re.M)
    assert re.findall(r"\w+", " ".join(listed)) == list(inspect.signature(function).parameters)
