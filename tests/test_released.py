"""What a release offered still works, and what was stored with it still opens."""

import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from fairlm_core import catalog, cli, load_results, metrics
from tools.interface import promises

RELEASED = Path(__file__).parent / "released"


def released(pattern):
    files = sorted(RELEASED.glob(pattern))
    assert files, pattern
    return pytest.mark.parametrize("file", files, ids=[file.name for file in files])


@released("interface-*.txt")
def test_no_promise_of_a_release_is_broken(file):
    assert set(file.read_text(encoding="utf-8").splitlines()) - set(promises()) == set()


@released("imports-*.txt")
def test_what_a_releases_chapters_and_docs_imported_can_still_be(file):
    for name in file.read_text(encoding="utf-8").split():
        module, _, own = name.rpartition(".")
        exec(f"from {module} import {own}", {})


def test_a_name_that_never_was_is_still_an_error():
    for statement in (
        "import fairlm_core.models.casual",
        "from fairlm_core.models.masked import X",
    ):
        with pytest.raises(ImportError):
            exec(statement, {})


@released("results-*.json")
def test_stored_results_open_whole(file):
    stored = json.loads(file.read_text(encoding="utf-8"))
    for then, now in zip(stored, load_results(file), strict=True):
        del then["format"]
        assert {field: now.to_dict()[field] for field in then} == then
        assert now.metric in repr(now) and now.plot().get_label()


def test_a_stored_result_can_still_be_broken_down():
    pairs = load_results(RELEASED / "results-0.1.0.json")[0]
    stored = pairs.tables["bias_type"].value.tolist()
    assert pairs.breakdown("bias_type").value.tolist() == pytest.approx(stored)


def test_the_catalog_lists_the_fields_that_programs_read():
    fields = """id name chapter architecture kind notebook equation formula range fair_value needs
    model reading caveat citation baseline options"""
    for entry in json.loads(CliRunner().invoke(cli.app, ["list", "--json"]).stdout):
        assert set(fields.split()) <= set(entry)


@pytest.mark.parametrize("metric", catalog.METRICS)
def test_every_metric_has_a_public_formula(metric):
    assert metric in metrics.__all__
