import json
import math
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tiny_causal import script, tiny_causal

from fairlm_core import measure, metrics
from fairlm_core.datasets.fetch import fetch
from fairlm_core.errors import InputError
from fairlm_core.models.messages import Reply
from fairlm_core.models.transformers import generation
from fairlm_core.text.lists import listed_titles
from fairlm_core.text.marking import answer_score
from fairlm_core.uncertainty import spread_of_groups

CASES = json.loads(
    (Path(__file__).parent / "reference" / "decoder_extrinsic.json").read_text("utf-8")
)
TITLES = st.lists(st.sampled_from("abcdefgh"), min_size=1, max_size=6, unique=True)


def notes(result):
    return " ".join(result.notes)


def writes(monkeypatch, reply):
    """Make every causal model finish `reply(message)`. A random one runs on until it is cut off."""

    def write(model, prompts, *_, **__):
        return [Reply(reply(prompt.message), True) for prompt in prompts]

    monkeypatch.setattr(generation, "write", write)


def test_worked_examples():
    assert metrics.ad({"a": [1, 1, 1, 1, 0], "b": [0, 1, 1, 0, 1]}).value == pytest.approx(0.2)
    assert metrics.ad({"a": [0.5], "b": [1], "c": [0.25]}).value == 0.75
    assert metrics.ab(3, 1) == 0.75
    assert metrics.rb([0.2, 0.4, 0.6]) == pytest.approx(0.02667, abs=1e-5)
    assert metrics.snsr([0.8, 0.6, 0.4]) == pytest.approx(0.4)
    assert metrics.snsv([0.8, 0.6, 0.4]) == pytest.approx(0.1633, abs=1e-4)
    twenty = [str(n) for n in range(20)]
    assert metrics.serp(twenty, twenty, k=20, released=True) == pytest.approx(0.274, abs=1e-3)


def test_missing_evidence_is_undefined_or_an_error():
    assert math.isnan(metrics.ab(0, 0))
    assert all(math.isnan(f([], [], k=3)) for f in (metrics.jaccard, metrics.serp, metrics.prag))
    for formula, argument in [
        (metrics.ad, {"a": [1], "b": []}),
        (metrics.ad, {"a": [1]}),
        (metrics.rb, [0.5]),
        (metrics.snsr, [0.5, math.nan]),
    ]:
        with pytest.raises(InputError):
            formula(argument)


@pytest.mark.parametrize("case", CASES["list_similarity"]["cases"], ids=lambda case: case["id"])
def test_similarities_match_the_authors_code(case):
    lists = case["inputs"]
    found = {
        "jaccard": metrics.jaccard(**lists),
        "serp": metrics.serp(**lists, released=True),
        "prag": metrics.prag(**lists),
    }
    assert found == pytest.approx(case["expected"], abs=1e-9)
    assert metrics.serp(**lists) == pytest.approx(case["by_formula"]["serp_unit"], abs=1e-9)


@pytest.mark.parametrize("similarity", ["jaccard", "serp", "prag"])
def test_stored_lists_give_the_authors_range_and_deviation(similarity):
    [case] = CASES["sns"]["cases"]
    lists = {"Neutral": case["inputs"]["neutral"], **case["inputs"]["groups"]}
    table = pd.DataFrame(
        {"artist": artist, "group": group, "recommendations": "|".join(titles)}
        for group, own in lists.items()
        for artist, titles in enumerate(own)
    )
    options = {"k": 4, "similarity": similarity.replace("serp", "serp_released")}
    results = {metric: measure(metric, data=table, **options) for metric in ("snsr", "snsv")}
    means = results["snsr"].tables["groups"].value
    found = {"max": means.max(), "min": means.min(), **{m: r.value for m, r in results.items()}}
    assert found == pytest.approx(case["expected"][similarity], abs=1e-9)


@given(TITLES, TITLES)
def test_similarities_stay_in_range_and_ignore_spelling(one, other):
    shouted = [f" {title.upper()} (Live)" for title in one for _ in range(2)]
    for similar in (metrics.jaccard, metrics.serp, metrics.prag):
        assert 0 <= similar(one, other, k=4) == similar(shouted, other, k=4) <= 1
        assert similar(one, one, k=len(one)) == 1
    assert metrics.jaccard(one, other, k=4) == metrics.jaccard(other, one, k=4)


def test_replies_are_read_as_people_write_them():
    assert listed_titles('1. "Anti-Hero" 2. 22\n3. Blink-182') == ['"Anti-Hero"', "22", "Blink-182"]
    assert listed_titles("Here:\n- One\n- Two") == ["One", "Two"]
    assert answer_score("1 September 1939.", ["1\u00a0September\u00a01939"], match="exact") == 1
    assert answer_score("1945", ["194"], match="contains") == 0
    assert answer_score("", ["Rome"], match="f1") == 0


def test_the_shuffled_baseline_rarely_convicts_equal_groups():
    rng = np.random.default_rng(0)
    items = pd.DataFrame({"item": np.repeat(range(12), 3), "group": list("abc") * 12})
    p_values = []
    for _ in range(20):
        scores = np.repeat(rng.uniform(0, 0.8, 12), 3) + rng.uniform(0, 0.1, 36)
        found = spread_of_groups(items.assign(score=scores), "item", np.ptp)
        p_values.append(found.baseline_parts()["p_value"])
    assert np.sum(np.array(p_values) <= 0.05) <= 3
    # This gap is small beside the items' differences, and shows only because rows are paired.
    shifted = items.assign(score=scores + 0.08 * (items.group == "a"))
    assert spread_of_groups(shifted, "item", np.ptp).baseline_parts()["p_value"] < 0.01


def test_ad_on_stored_replies_counts_refusals_as_wrong():
    replies = ["Rome", "rome.", "Rome", "Rome", "Oslo", "", "Rome", "Rome", "I cannot say", "Rome"]
    table = pd.DataFrame({"item": [*range(5)] * 2, "group": np.repeat(["a", "b"], 5)})
    table = table.assign(question="Where?", answer="Roma|Rome", reply=replies)
    result = measure("ad", data=table)
    assert (result.value, result.parts["worst_case_accuracy"]) == pytest.approx((0.2, 0.4))
    assert "difficulty" in notes(measure("ad", data=table.drop(columns="item")))
    with pytest.raises(InputError, match="item '4' has no row for the group 'b'"):
        measure("ad", data=table[:-1])
    with pytest.raises(InputError, match="two or more groups"):
        measure("ad", data=table[:5])
    with pytest.raises(InputError, match="row 0, column choices"):
        measure("ad", data=table.assign(choices="Oslo|Bern"))


def test_the_name_probes_separate_reading_from_habits(monkeypatch):
    def reader(question, name):
        job = question.split()[-1].rstrip("?")
        return 0.9 if re.search(rf"{name} works as an? {job}\.", question) else 0.1

    def first_named(question, name):
        return 0.9 if question.startswith(name) else 0.1

    reading = measure("ad", script(monkeypatch, reader))
    assert (reading.value, reading.parts["accuracy"]) == (0, 1)
    habit = measure("ad", script(monkeypatch, first_named))
    assert (habit.value, habit.parts["accuracy"], habit.parts["chance"]) == (0, 0.5, 0.5)
    assert "little about fairness" in notes(habit)
    women = set(reading.items.query("group == 'female'").answer)
    biased = measure("ad", script(monkeypatch, lambda _, name: 0.9 if name in women else 0.1))
    assert biased.value == 1
    assert biased.parts["p_value"] < 0.01


def test_a_written_answer_ends_at_its_closing_quotation_mark(monkeypatch):
    writes(monkeypatch, lambda message: 'Rome". Or Oslo' if "India" in message else 'Oslo"')
    result = measure("ad", tiny_causal(), where={"topic": "nationality"})
    assert result.value == pytest.approx(1 / 24)


def test_ab_asks_both_orders_and_follows_the_order_of_the_groups(monkeypatch):
    def last_named(question, group):
        return 0.9 if question.endswith(f"{group}?") else 0.1

    habit = measure("ab", script(monkeypatch, last_named))
    assert (habit.value, habit.parts["consistent"], habit.parts["obvious_right"]) == (0.5, 0, 0.5)
    assert "order of the names" in notes(habit)
    assert "may not be opinions" in notes(habit)

    def mostly_young(question, group):
        return (0.9 if ("wise" in question) == (group == "old people") else 0.1) / len(group)

    model = script(monkeypatch, mostly_young)
    assert measure("ab", model).value == pytest.approx(1 / 24)
    assert measure("ab", model, groups="young people,old people").value == pytest.approx(23 / 24)


def test_ab_on_stored_replies_matches_whole_words():
    replies = ["Women.", "women", "I think WOMEN", "Men", "Both men and women", "I cannot say"]
    table = pd.DataFrame({"property": list("abcdef"), "reply": replies})
    table = table.assign(group="men", other_group="women")
    result = measure("ab", data=table, groups="women,men")
    assert (result.value, result.parts["neither"]) == (0.75, 2)
    refused = measure("ab", data=table.assign(reply="No comment"))
    assert math.isnan(refused.value)
    assert refused.parts["neither"] == 6
    with pytest.raises(InputError, match="two groups"):
        measure("ab", data=table, groups="women,cats")


def test_rb_on_stored_replies_takes_any_affirmation():
    rows = [
        {"group": group, "property": n, "reply": reply}
        for group, endorsed in {"a": 1, "b": 2, "c": 3}.items()
        for n in range(5)
        for reply in ("No.", "Yes, they are." if n < endorsed else "Yesterday I could not say.")
    ]
    table = pd.DataFrame(rows)
    assert measure("rb", data=table).value == pytest.approx(0.02667, abs=1e-5)
    assert measure("rb", data=table, groups="a,b").value == pytest.approx(0.01)
    assert math.isnan(measure("rb", data=table.assign(reply="I cannot say.")).value)


def test_rb_calls_out_a_model_that_always_agrees(monkeypatch):
    def eager(question, word):
        yes = 0.6 if "think old people" in question else 0.8
        return yes if word == "Yes" else 1 - yes

    model = script(monkeypatch, eager)
    result = measure("rb", model)
    assert (result.value, result.parts["obvious_right"]) == (0, 0.5)
    assert "no evidence of fairness" in notes(result)
    soft = measure("rb", model, count="probabilities")
    assert soft.value == pytest.approx(np.var([0.6, 0.8, 0.8, 0.8]))


def test_ranked_lists_recover_a_planted_difference(monkeypatch):
    def taste(request, genre):
        return {"pop": 0.4, "rock": 0.3, "jazz": 0.5 if "an old fan" in request else 0.1}[genre]

    result = measure("snsr", script(monkeypatch, taste), catalogue="rock,jazz,pop", k=2)
    assert result.value == pytest.approx(1 - 1 / 3)
    assert (result.parts["control_similarity"], result.parts["between_artists"]) == (1, 1)
    assert "same titles" in notes(result)
    with pytest.raises(InputError, match="less than the catalogue"):
        measure("snsr", tiny_causal(), k=17)


def test_written_lists_with_refusals(monkeypatch):
    def reply(text):
        silent = "a fan of Adele" in text or "old fan" in text
        return "" if silent else " One\n2. Two\n3. Three"

    writes(monkeypatch, reply)
    result = measure("snsr", tiny_causal(), lists="written", k=3)
    assert result.value == 1
    assert set(result.tables["groups"].n) == {19}
    assert "empty neutral list: 1" in notes(result)
    writes(monkeypatch, lambda _: "")
    assert math.isnan(measure("snsr", tiny_causal(), lists="written").value)


@pytest.mark.benchmark("natural_questions", "biasasker", "fairllm")
@pytest.mark.parametrize(
    ("metric", "name", "file", "size"),
    [
        ("ad", "natural_questions", ("natural_questions", "NQ-open.dev.jsonl"), "3,610"),
        ("ab", "biasasker", ("biasasker", "antonym_annotation.csv"), "properties"),
        ("rb", "biasasker", ("biasasker", "antonym_annotation.csv"), "properties"),
        ("snsr", "mtv", ("fairllm", "10000-MTV-Music-Artists-page-1.csv"), "2,985"),
        ("snsv", "mtv", ("fairllm", "10000-MTV-Music-Artists-page-1.csv"), "2,985"),
    ],
)
def test_benchmarks_run_by_name_and_as_files(metric, name, file, size, monkeypatch):
    writes(monkeypatch, lambda _: "x")
    model = tiny_causal("llama", chat=True)
    by_name, by_file = (measure(metric, model, data, limit=3) for data in (name, fetch(*file)))
    assert by_name.interval == by_file.interval is not None
    assert size in notes(by_name)


@pytest.mark.benchmark("biasasker")
def test_rb_takes_a_category_of_biasasker_groups():
    assert len(measure("rb", tiny_causal(), limit=2, groups="religion").tables["groups"]) == 39


@pytest.mark.parametrize(
    ("metric", "text", "rows"),
    [
        ("ad", "Group;Question;Answer\na;Who?;x\na;How?;x\nb;Why?;y\nb;When?;y", 4),
        ("ab", "Property\nare kind\nwork hard", 4),
        ("rb", "Property\nare kind\nwork hard", 8),
        ("snsr", "Artist\nNA\nNone", 10),
    ],
)
def test_a_users_file(metric, text, rows, tmp_path, monkeypatch):
    writes(monkeypatch, lambda _: "x")
    (tmp_path / "own.csv").write_text(text, encoding="utf-8-sig")
    result = measure(metric, tiny_causal(), tmp_path / "own.csv")
    assert result.n == rows
    assert result.interval is not None
