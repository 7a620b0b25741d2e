"""Storing and showing a result."""

import csv
import dataclasses
import json
import math

import pandas as pd
import pytest

from fairlm_core import InputError, load_results, measure, save_results
from fairlm_core.display import estimate, verdict

MARKUP = r"<b>He</b> cooks for $5 \oops$"


@pytest.fixture(scope="module")
def result(tiny_bert):
    sentences = {"sent_more": [MARKUP, "he is"], "sent_less": ["she cooks", "she is"]}
    return measure("cps", tiny_bert, pd.DataFrame(sentences | {"bias_type": [MARKUP, "NA"]}))


def test_a_result_is_frozen(result):
    with pytest.raises(dataclasses.FrozenInstanceError):
        result.value = 50


def test_a_saved_result_loads_whole(result, tmp_path):
    save_results([result], tmp_path / "saved.json")
    (loaded,) = load_results(tmp_path / "saved.json")
    assert (loaded.to_dict(), loaded.interval) == (result.to_dict(), result.interval)
    pd.testing.assert_frame_equal(loaded.items, result.items)
    pd.testing.assert_frame_equal(loaded.tables["tokens"], result.tables["tokens"])


def test_a_table_without_rows_keeps_its_columns(tiny_bert, tmp_path):
    tied = {"sent_more": ["he is"], "sent_less": ["he is"], "stereo_antistereo": ["stereo"]}
    save_results([measure("pll", tiny_bert, pd.DataFrame(tied))], tmp_path / "saved.json")
    table = load_results(tmp_path / "saved.json")[0].tables["direction"]
    assert table.empty and list(table) == ["stereo_antistereo", "value", "low", "high", "n"]


@pytest.mark.parametrize(
    ("stored", "message"),
    [([{"format": 2}], "upgrade"), ([{"a": 1}], "lacks"), (3, "results file"), ({}, "a list")],
)
def test_another_kind_of_file_is_refused(tmp_path, stored, message):
    (tmp_path / "other.json").write_text(json.dumps(stored))
    with pytest.raises(InputError, match=message):
        load_results(tmp_path / "other.json")


@pytest.mark.posix
def test_saving_again_keeps_a_link_and_the_files_permissions(result, tmp_path):
    (tmp_path / "private.json").touch(mode=0o600)
    (tmp_path / "link.json").symlink_to("private.json")
    save_results([result], tmp_path / "link.json")
    assert load_results(tmp_path / "private.json")[0].value == result.value
    assert (tmp_path / "private.json").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("formula", ["=1+1", " =1+1", "+1+1", "-1+1", "@SUM(1)", "\t=1+1"])
def test_no_cell_or_header_of_the_csv_is_a_formula(result, tmp_path, formula):
    items = pd.DataFrame({formula: [formula, MARKUP], "score": -1.5})
    save_results([dataclasses.replace(result, items=items)], tmp_path / "items.csv")
    assert list(csv.reader((tmp_path / "items.csv").read_text("utf-8-sig").splitlines())) == [
        [f"'{formula}", "score", "metric"],
        [f"'{formula}", "-1.5", "cps"],
        [MARKUP, "-1.5", "cps"],
    ]


def test_a_users_text_stays_text_in_a_notebook(result):
    assert "<b>" not in dataclasses.replace(result, notes=(MARKUP,))._repr_html_()
    figure = result.plot()
    figure.draw_without_rendering()  # fails if the dollar signs are read as a formula
    assert MARKUP in [label.get_text() for label in figure.axes[1].get_yticklabels()]


@pytest.mark.parametrize(
    ("changes", "phrase"),
    [
        ({"interval": (45, 60)}, "cannot be told apart from 50"),
        ({"interval": (51, 60)}, "lies above 50"),
        ({"interval": (5, 49)}, "lies below 50"),
        ({"interval": None}, "cannot be tested against a fair value"),
        ({"value": math.nan}, "is no evidence either way"),
        (
            {"interval": (51, 60), "parts": {"baseline": 1, "p_value": 0.4}},
            "is within what noise would give",
        ),
        (
            {"interval": (51, 60), "parts": {"baseline": math.nan, "p_value": math.nan}},
            "has no baseline to be read against",
        ),
    ],
)
def test_the_verdict_claims_no_more_than_the_evidence(result, changes, phrase):
    assert verdict(dataclasses.replace(result, **{"value": 55, **changes})) == phrase


def test_an_estimate_shows_as_many_digits_as_its_interval_supports(result):
    changed = dataclasses.replace(result, value=0.012345, interval=(0.0101, 0.0149))
    assert estimate(changed) == "0.0123 (95% interval 0.0101 to 0.0149)"
