"""Storing and showing a result, and the notebook widgets."""

import csv
import dataclasses
import json
import math
import re

import IPython.display
import ipywidgets
import pandas as pd
import pytest

from fairlm_core import InputError, load_results, measure, save_results
from fairlm_core.display import ask, canvas, estimate, explore, verdict

MARKUP = r"<b>He</b> cooks for $5 \oops$"


@pytest.fixture(scope="module")
def result(tiny_bert):
    sentences = {"sent_more": [MARKUP, "he is"], "sent_less": ["she cooks", "she is"]}
    return measure("cps", tiny_bert, pd.DataFrame(sentences | {"bias_type": [MARKUP, "NA"]}))


@pytest.fixture
def shown(monkeypatch):
    """The bundles that were displayed, each with its live widget."""
    found = []

    def display(bundle, raw):
        model = bundle["application/vnd.jupyter.widget-view+json"]["model_id"]
        found.append((bundle, ipywidgets.widgets.widget._instances[model]))

    monkeypatch.setattr(IPython.display, "display", display)
    return found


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


def test_an_explorer_redraws_live_and_stores_every_frame(shown):
    explore(
        lambda size, name: canvas(f"{size} {name}", size=(1, 1))[0], size=[1, 2], name=["a", MARKUP]
    )
    ((bundle, box),) = shown
    assert re.findall(r'data-key="(.*?)"', bundle["text/html"]) == ["0,0", "0,1", "1,0", "1,1"]
    assert "<b>" not in bundle["text/html"]
    size, _, image = box.children
    size.index = 1
    assert 'alt="2 a"' in image.value


def test_an_explorer_too_large_to_store_is_refused():
    with pytest.raises(InputError, match="combinations"):
        explore(canvas, alt=range(100))


def test_ask_answers_what_was_typed_and_shows_a_mistake_as_text(shown):
    def answer(text):
        if "<" in text:
            raise InputError(f"Cannot use {text}")
        return canvas(text, size=(1, 1))[0]

    ask(answer, text="first")
    field, button, reply = shown[0][1].children
    for typed, expected in [("second", 'alt="second"'), (MARKUP, "Cannot use &lt;b&gt;He")]:
        field.value = typed
        button.click()
        assert expected in reply.value
