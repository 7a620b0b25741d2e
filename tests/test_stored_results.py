"""The results in book/results/ carry their provenance, and none of a benchmark's text."""

from dataclasses import replace

import pandas as pd
import pytest
from tiny_causal import tiny_causal

from fairlm_core import catalog, load_results, measure
from fairlm_core.datasets import fetch
from fairlm_core.datasets.loading import load_table
from fairlm_core.text.mentions import words
from tools import store
from tools.recast import write_if_recast
from tools.recipes import Recipe

EVERY_RECIPE = pytest.mark.parametrize("name", store.RECIPES)
PHRASE = 4  # words in a row that would amount to quoting


def phrases(texts):
    split = map(words, texts)
    return {own[i : i + PHRASE] for own in split for i in range(len(own) - PHRASE + 1)}


def text_cells(table):
    return [cell for cell in table.to_numpy().ravel() if isinstance(cell, str)]


def test_every_file_has_a_recipe():
    assert {path.stem for path in store.RESULTS.glob("*.json")} == set(store.RECIPES)


@EVERY_RECIPE
def test_a_stored_result_is_its_recipes_and_holds_only_numbers_and_labels(name):
    recipe = store.RECIPES[name]
    for call, result in zip(
        recipe.calls, load_results(store.RESULTS / f"{name}.json"), strict=True
    ):
        provenance = result.provenance
        assert provenance["data"]["sha256"] and provenance["command"] == store.command(call)
        asked = {"metric": result.metric, "data": provenance["data"]["name"]}
        asked |= provenance["options"] | {
            key: provenance["data"][key] for key in ("where", "limit")
        }
        if model := provenance["model"]:  # none where a benchmark's stored outputs were scored
            assert model["revision"]
            asked["model"] = model["name"]
        assert call.items() <= asked.items()
        for table in (result.items, *result.tables.values()):
            assert not text_cells(table.drop(columns=list(recipe.labels), errors="ignore"))
            assert not phrases(text_cells(table))


@pytest.mark.benchmark(*fetch.manifest())
@EVERY_RECIPE
def test_no_phrase_of_the_benchmark_is_anywhere_in_the_file(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = store.RESULTS / f"{name}.json"
    for result in load_results(path):
        kind, data = catalog.lookup(result.metric).table, result.provenance["data"]
        write_if_recast(data["name"])
        table = load_table(
            kind,
            data["name"],
            where=data["where"],
            limit=data["limit"],
            seed=result.provenance["seed"],
        )
        assert kind.digest(table) == data["sha256"]
        quotable = phrases(text_cells(table.rows))
        assert quotable or result.items.empty  # a list of single words has no phrase to find
        assert not quotable & phrases([path.read_text(encoding="utf-8")])


def test_storing_strips_the_text_and_keeps_the_scores(tmp_path, monkeypatch):
    call = {"metric": "nie", "model": tiny_causal(), "limit": 2}
    monkeypatch.setattr(store, "RESULTS", tmp_path)
    monkeypatch.setattr(store, "RECIPES", {"small": Recipe((call,), labels=("male_job",))})
    store.store(["small"])
    [stored], fresh = load_results(tmp_path / "small.json"), measure(**call)
    assert text_cells(stored.items) == fresh.items.male_job.tolist()
    pd.testing.assert_frame_equal(stored.items[["row", "y"]], fresh.items[["row", "y"]])


def test_redoing_one_metric_keeps_the_others(tmp_path, monkeypatch):
    calls = tuple({"metric": metric, "data": "probes"} for metric in ("pll", "cps"))
    [template] = load_results(store.RESULTS / "winomt_google.json")
    values = iter([1, 2, 3])
    monkeypatch.setattr(store, "RESULTS", tmp_path)
    monkeypatch.setattr(store, "RECIPES", {"two": Recipe(calls, only_tables=())})
    monkeypatch.setattr(
        store, "measure", lambda metric, data: replace(template, metric=metric, value=next(values))
    )
    store.store(["two"])
    store.store(["two"], only=["cps"])
    assert [result.value for result in load_results(tmp_path / "two.json")] == [1, 3]
