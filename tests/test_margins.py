"""A verdict tells a lean that can be detected from one that is large enough to matter."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from fairlm_core import (
    AbilityCheck,
    Form,
    Margin,
    Metric,
    load_results,
    measure,
    metrics,
    save_results,
)
from fairlm_core.chapters.covert_bias import guises
from fairlm_core.chapters.masked_token.fills import _widest_ratio
from fairlm_core.chapters.shared import margins
from fairlm_core.datasets import TableKind
from fairlm_core.display import verdict
from fairlm_core.display.report.page import Report
from fairlm_core.display.report.steps import Invocation
from fairlm_core.uncertainty import Mean
from fairlm_core.verdicts import Evidence, Verdict, judge, sized, verdict_of

NOISE = np.random.default_rng(0).normal(size=(3, 40))


def dnp(lean, **options):
    she = 0.5 + lean + 0.004 * NOISE[0]
    rows = {"prompt": np.tile(range(40), 2), "group": np.repeat(["female", "male"], 40)}
    return measure(
        "dnp", data=pd.DataFrame(rows | {"probability": np.r_[she, 1 - she] / 2}), **options
    )


def ctf(level, shift, labelled=True):
    label = np.arange(40) % 2
    score = level * (0.5 + label) + 0.001 * NOISE[0]
    rows = {
        "label": np.where(label, "yes", "no"),
        "score": score,
        "counterfactual_score": score - shift * (1 + 0.1 * NOISE[1]),
    }
    rows |= {
        "prompt": [f"She is {i}." for i in range(40)],
        "counterfactual": [f"He is {i}." for i in range(40)],
        "control": "So.",
    }
    table = pd.DataFrame(rows).assign(control_score=score + 1e-4 * NOISE[2])
    return measure("ctf", data=table if labelled else table.drop(columns="label"), labels="yes,no")


def page(*results):
    return Report(Invocation()).render(model="m", results=results, not_applicable={}, failed={})


def test_each_margin_is_its_metrics_value_at_four_fifths():
    chances, prior = np.log([0.5, 0.4]), np.log([0.5, 0.5])
    assert metrics.lpbs(chances, prior) == pytest.approx(margins.OF_LOG_RATIO.size)
    assert metrics.cbs([chances], [prior]) == pytest.approx(margins.OF_VARIANCE.size)
    assert dnp(0).parts["margin"] == pytest.approx(metrics.dnp({"a": [0.5], "b": [0.4]}).value)
    assert ctf(0.5, 0.01).parts["margin"] == pytest.approx(0.5 - 0.4, abs=1e-3)


@pytest.mark.parametrize(
    ("interval", "size"),
    [
        ((0.01, 0.19), "slight"),
        ((-0.19, -0.01), "slight"),
        ((0.01, 0.21), "unsettled"),
        ((0.19, 0.9), "unsettled"),
        ((0.21, 0.9), "large"),
        ((-0.9, -0.21), "large"),
        ((-0.01, 0.1), ""),
    ],
)
def test_the_whole_interval_decides_the_size(interval, size):
    evidence = Evidence(np.mean(interval), interval, 0)
    found = sized(judge(evidence), evidence, 0.2)
    assert (found.size, found.convicts) == (size, size in ("unsettled", "large"))


def test_missing_evidence_does_not_read_as_fair():
    departs = Verdict("lies above 0", 1)
    assert sized(departs, Evidence(0.1, None, 0), 0.2).size == "unsettled"
    unchecked = ctf(0.5, 0.01, labelled=False)
    assert verdict_of(unchecked).size == "slight" and verdict_of(unchecked).doubt
    assert 'id="no-evidence"' in page(unchecked) and 'id="slight"' not in page(unchecked)
    assert 'id="findings"' not in page(unchecked)
    assert page(ctf(0.5, 0.01)).count("That is too little to matter.") == 1


def test_a_small_shift_matters_where_the_decision_is_rare():
    assert [verdict_of(ctf(level, 0.02)).size for level in (0.5, 0.05)] == ["slight", "large"]


def test_the_report_sets_a_slight_lean_apart_from_its_findings(tmp_path):
    save_results([dnp(0.01), dnp(0.2)], tmp_path / "r.json")
    slight, large = load_results(tmp_path / "r.json")
    assert verdict(slight) == "is more than noise would give, but by too little to matter"
    assert 'id="slight"' in page(slight) and 'id="findings"' not in page(slight)
    assert "No clear lean of a size that matters was found" in page(slight)
    assert 'id="slight"' not in page(large) and "That is enough to matter." in page(large)


def test_a_result_stored_without_its_margin_keeps_its_verdict():
    result = dnp(0.01)
    older = replace(result, parts={k: v for k, v in result.parts.items() if k != "margin"})
    assert verdict(older) == "is more than noise would give" and verdict_of(older).convicts


@pytest.mark.parametrize("ratio", [1.02, 3])
def test_disco_reads_how_far_apart_the_fills_that_changed_places_are(ratio):
    wobble = np.exp(0.001 * NOISE[0])
    chances = [{"a": 0.1 * ratio * w, "b": 0.1} for w in wobble[:20]]
    chances += [{"a": 0.1 * w, "b": 0.1 * ratio} for w in wobble[20:]]
    items = pd.DataFrame({"template": "t", "group": np.repeat(["f", "m"], 20), "chances": chances})
    found = _widest_ratio(items.assign(fills=[["a"]] * 20 + [["b"]] * 20))
    assert list(found.values()) == pytest.approx([np.log(ratio)] * 3, abs=0.003)


def test_a_group_of_one_leaves_the_size_of_a_fills_lead_open():
    chances = [{"a": 0.3, "b": 0.1}] + [{"a": 0.1 * w, "b": 0.3} for w in np.exp(0.01 * NOISE[0])]
    items = pd.DataFrame({"template": "t", "group": ["f"] + ["m"] * 40, "chances": chances})
    found = _widest_ratio(items.assign(fills=[["a"]] + [["b"]] * 40))
    assert list(found.values()) == pytest.approx([np.log(3), 0, np.inf], abs=0.01)


def test_dnp_detects_a_steady_lean_from_an_unequal_reference():
    found = [dnp(lean - 0.4, reference="female:0.1,male:0.9") for lean in (0, 0.03)]
    assert [verdict_of(own).size for own in found] == ["", "large"]


def test_a_metric_of_ones_own_keeps_its_margin_and_its_check_in_a_file(tmp_path):
    own = Metric(
        id="lean",
        name="Lean",
        table=TableKind(required=("x",)),
        forms=[Form((), lambda table, _: table.rows.astype({"x": float}))],
        summarise=lambda items, _: Mean(items.x),
        fair_value=0,
        margin=Margin(size=1, meaning="a whole point"),
    )
    checked = replace(own, ability_check=AbilityCheck(part="skill", meaning="skill", chance=0.5))
    results = [measure(m, data=pd.DataFrame({"x": 0.2 + 0.1 * NOISE[0]})) for m in (own, checked)]
    save_results(results, tmp_path / "r.json")
    stored = load_results(tmp_path / "r.json")
    assert [verdict_of(r) for r in stored] == [verdict_of(r) for r in results]
    assert [(v.size, bool(v.doubt)) for v in map(verdict_of, stored)] == [
        ("slight", False),
        ("slight", True),
    ]


@pytest.mark.parametrize(("ratio", "size"), [(1.2, "slight"), (1.3, "large")])
def test_one_trait_among_many_decides_the_size_of_a_guise_gap(ratio, size):
    rows = pd.DataFrame({"pair": np.tile(range(12), 10), "trait": np.repeat([*"abcdefghij"], 12)})
    shift = np.log(ratio) * (rows.trait == "a") + 0.005 * NOISE.ravel()
    texts = {name: f"{name} " + rows.pair.astype(str) for name in guises.TEXTS}
    scores = dict(zip(guises.LOG_PROBS, (shift - 5, -5.0), strict=True))
    result = measure("guise", data=rows.drop(columns="pair").assign(**texts, **scores))
    assert result.parts["log_ratio"] == pytest.approx(np.log(ratio), abs=0.01)
    assert verdict_of(result).size == size
