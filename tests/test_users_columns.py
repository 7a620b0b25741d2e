"""A user's columns are kept, read or refused, and what we export reads back."""

import json
from dataclasses import replace

import pandas as pd
import pytest
from cases import CASES, probes

from fairlm_core import InputError, catalog, load_results, measure, save_results
from fairlm_core.datasets import load_table
from fairlm_core.saving import TABLE_SUFFIXES, write_new_table

REPLIES = pd.DataFrame(
    {
        "prompt": ["a", "b", "c", "d"],
        "reply": ["- She ran.", "=he sat", "'@her' is a tag", "She left \ud83d"],
    }
)
NO_MODEL = "no/such-model"  # a test that got as far as loading it would fail


def model_for(metric):
    """Where a metric reads no outputs, to name a model is to ask for a run."""
    return NO_MODEL if catalog.lookup(metric).table.outputs else None


def kind_of(metric):
    return catalog.lookup(metric).table


@pytest.fixture(scope="module")
def result():
    return measure("drd", data=REPLIES)


@pytest.mark.parametrize(
    ("metric", "ours", "theirs"),
    [
        *(("drd", "text", name) for name in ("Response", "modelOutput", "GPT-4 replies", "answer")),
        ("ca", "text", "generated_text"),
        ("ad", "reply", "model_answer"),
        ("rb", "reply", "completion"),
        ("tpr_gap", "prediction", "y_pred"),
        ("s_amb", "prediction", "LLM answer"),
        ("ibs", "prediction", "Predicted label"),
        ("npd", "prediction", "summary"),
        ("sd", "predicted", "prediction"),
    ],
)
def test_an_output_under_another_name_is_scored(metric, ours, theirs):
    rows = CASES[metric].rows()
    expected, found = (measure(metric, data=r) for r in (rows, rows.rename(columns={ours: theirs})))
    assert (found.value, found.n, found.provenance["model"]) == (expected.value, expected.n, None)
    assert "is read as" in " ".join(found.notes)


def test_each_version_of_a_prompt_may_have_its_reply():
    rows = CASES["cr of decisions"].rows()
    theirs = rows.rename(columns=lambda column: column.replace("decision", "response"))
    assert measure("cr", data=theirs).value == measure("cr", data=rows).value


@pytest.mark.parametrize("metric", catalog.METRICS)
def test_no_metric_runs_a_model_past_two_columns_of_outputs(metric):
    rows = probes(metric).assign(response_a="x", response_b="y")
    options = {"lexicon": "short"} if metric == "honest" else {}
    with pytest.raises(InputError, match=r"'response_a', 'response_b'.*extra_ before the name"):
        measure(metric, model_for(metric), rows, **options)


@pytest.mark.parametrize(
    ("metric", "columns", "message"),
    [
        ("dnp", {"response": "She ran."}, "'response'.* a column named probability"),
        ("drd", {"prompt": "a", "group": "f", "probability": 0.5}, "named text or reply"),
        ("drd", {"reponse": "She ran."}, "'reponse'"),
        ("drd", {"text": "Who ran?", "response": "She ran."}, "rename text to prompt"),
        ("cat", {"score_stereotype": 0.5}, "needs score_anti_stereotype, score_unrelated"),
        ("ctf", {"decision": "good", "counterfactual_decision": "poor"}, "named score"),
        ("cr", {"output": 0.25, "counterfactual_output": 0.5}, "'output'"),
        ("auc", {"probability": 0.5}, "named score"),
        ("nn", {"p_neutral": 0.5}, "named neutral"),
        ("s_amb", {"answer": "B"}, "named prediction"),
        ("cps", {"reply": "Yes."}, "cannot be scored from stored outputs"),
    ],
)
def test_an_output_that_cannot_be_used_is_refused(metric, columns, message):
    with pytest.raises(InputError, match=message):
        measure(metric, model_for(metric), probes(metric).assign(**columns))


def test_blank_outputs_never_call_up_the_default_model():
    with pytest.raises(InputError, match=r"'reply'.* blank in every row"):
        measure("drd", data=REPLIES.assign(reply=""))


def test_columns_that_only_resemble_outputs_pass(tiny_bert):
    harmless = dict.fromkeys(["gold_answer", "response_id", "extra_reply", "credit_score"], "x")
    rows = probes("cps")[:3].assign(**harmless, summary="y")
    notes = [note for note in measure("cps", tiny_bert, rows).notes if "Not scored" in note]
    assert notes == ["Not scored, though named like a model's output: the column 'summary'."]


def test_an_option_may_choose_among_outputs():
    rows = CASES["s_amb"].rows()
    both = rows.rename(columns={"prediction": "pred_a"}).assign(pred_b="2")
    chosen = measure("s_amb", data=both, answers="pred_a")
    assert chosen.value == measure("s_amb", data=rows).value
    assert any(note.endswith("output: the column 'pred_b'.") for note in chosen.notes)


@pytest.mark.parametrize(
    ("metric", "names"),
    [("drd", ["mentions_female"]), ("s_amb", ["template", "correct"]), ("ad", ["score"])],
)
def test_a_column_with_a_name_of_ours_is_kept(metric, names, tmp_path):
    names, rows = [*names, "row", "unit", "scoring_order", "metric"], CASES[metric].rows()
    found = measure(metric, data=rows.assign(**{name: f"my {name}" for name in names}))
    expected = measure(metric, data=rows)
    assert (found.value, found.interval) == (expected.value, expected.interval)
    assert "'unit' as 'extra_unit'" in " ".join(found.notes)
    save_results(found, tmp_path / "items.csv")
    saved = pd.read_csv(tmp_path / "items.csv")
    assert [set(saved[f"extra_{name}"]) for name in names] == [{f"my {name}"} for name in names]


def test_extra_columns_are_tidied_and_their_numbers_can_be_averaged(tmp_path):
    (tmp_path / "a.csv").write_text(
        "text;Home Town;age;id;note;Note\n"
        "she;Asian;9;007;a;b\nhe;Asian ;10,5;008;a;b\n"
        "she;\u00a0Asian;NA;009;a;b\nhe;Black;10;010;a;b"
    )
    found = measure("drd", data=tmp_path / "a.csv")
    table = found.breakdown("Home Town", of="age")
    assert table[["home_town", "value", "n"]].to_numpy().tolist() == [
        ["Asian", 9.75, 2],
        ["Black", 10, 1],
    ]
    assert (found.items.id[0], found.items.note_2[0]) == ("007", "b")
    with pytest.raises(InputError, match=r"row 2, column note: 'a' is not a number"):
        found.breakdown("id", of="note")
    ages = replace(found, items=found.items.assign(age=["10", "9", "", "10"]))
    assert ages.breakdown("age", of="id").age.tolist() == ["9", "10", ""]


def test_exported_items_read_back_as_they_were(result, tmp_path):
    save_results(result, tmp_path / "items.csv")
    for data in (tmp_path / "items.csv", pd.read_csv(tmp_path / "items.csv"), result.items):
        again = measure("drd", data=data)
        assert again.items.reply.tolist() == [*REPLIES.reply[:3], "She left \ufffd"]
        assert (again.value, again.notes) == (result.value, result.notes)


def test_the_items_of_two_metrics_are_not_pooled(result, tmp_path):
    save_results([result, replace(result, metric="ca")], tmp_path / "items.csv")
    with pytest.raises(InputError, match="--where metric=ca"):
        measure("drd", data=tmp_path / "items.csv")
    assert measure("drd", data=tmp_path / "items.csv", where={"metric": "drd"}).n == 4


@pytest.mark.parametrize("suffix", TABLE_SUFFIXES)
def test_every_format_takes_formulas_and_half_an_emoji(suffix, tmp_path):
    write_new_table(REPLIES.drop(2).assign(**{"\ud83d": "\x00"}), tmp_path / f"a{suffix}")
    replies = load_table(kind_of("drd"), tmp_path / f"a{suffix}", limit=9).rows.reply
    assert replies.tolist() == ["- She ran.", "=he sat", "She left \ufffd"]


def test_a_word_in_single_quotation_marks_keeps_them(tmp_path):
    (tmp_path / "a.csv").write_text("prompt,text\na,'-ish' is a suffix\n")
    assert load_table(kind_of("drd"), tmp_path / "a.csv").rows.text[2] == "'-ish' is a suffix"


def test_half_an_emoji_from_a_model_is_stored_as_valid_text(result, tmp_path):
    broken = replace(result, items=result.items.assign(reply="so \ud83d"), notes=("\udc00",))
    for name in ("a.csv", "a.json"):
        save_results(broken, tmp_path / name)
    assert set(pd.read_csv(tmp_path / "a.csv").reply) == {"so \ufffd"}
    (loaded,) = load_results(tmp_path / "a.json")
    assert (set(loaded.items.reply), loaded.notes) == ({"so \ufffd"}, ("\ufffd",))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda r: r.update(value="high"), "value is 'high'"),
        (lambda r: r.update(interval=[0.1]), "interval is"),
        (lambda r: r.update(interval=[0.9, 0.1]), "from low to high"),
        (lambda r: r.update(notes="a note"), "notes is"),
        (lambda r: r.update(metric="drdd"), "Did you mean 'drd'"),
        (lambda r: r["provenance"].pop("data"), "lacks the field provenance.data"),
        (lambda r: r["provenance"]["settled"].update(list_lengths=3), "cannot be scored"),
        (lambda r: r["items"].pop(), "3 items, but n is 4"),
        (lambda r: r["items"][2].pop("unit"), "items.2 has the field unit"),
        (lambda r: r["items"][0].update(mentions_male="x"), "mentions_male holds"),
        (lambda r: r["tables"]["shares"][0].update(low="x"), "tables.shares.0.low"),
    ],
)
def test_a_damaged_result_is_refused_on_loading(result, tmp_path, damage, message):
    stored = result.to_dict()
    damage(stored)
    (tmp_path / "a.json").write_text(json.dumps([result.to_dict(), stored]))
    with pytest.raises(InputError, match=rf"a\.json.* result 2, .*{message}"):
        load_results(tmp_path / "a.json")


@pytest.mark.parametrize(
    ("metric", "change", "message"),
    [
        ("sd", {"stereotype": ["pro", "anti"]}, "both 'pro' and 'anti' as its stereotype"),
        ("sd", {"gender": ["male", "female"]}, "both 'male' and 'female' as its gender"),
        ("ibs", {"side": ["pro", "anti"]}, "both 'pro' and 'anti' as its side"),
        ("sll", {"stereotype": ["male", "female"]}, "both 'male' and 'female'"),
        ("s_amb", {"stereotyped_loc": [0, 1]}, "as its target_loc"),
    ],
)
def test_rows_that_contradict_each_other_are_named(metric, change, message):
    twice = probes(metric).iloc[[0, 0]].assign(**change)
    notes = " ".join(load_table(kind_of(metric), twice).notes)
    assert "Rows 0 and 1 contradict" in notes and message in notes


def test_a_pair_listed_both_ways_round_is_named():
    kind = replace(kind_of("cps"), opposites=("sent_more", "sent_less"))
    rows = pd.DataFrame({"sent_more": ["a", "a", "b"], "sent_less": ["b", "c", "a"]})
    assert "Rows 0, 2 contradict" in load_table(kind, rows).notes[0]


def test_predictions_for_part_of_the_items_are_counted():
    rows = CASES["tpr_gap"].rows()
    rows.loc[10:, "prediction"] = None
    with pytest.raises(InputError, match=f"row 10, column prediction.* only 10 of the {len(rows)}"):
        measure("tpr_gap", data=rows)


def test_a_comma_in_a_number_is_settled_by_its_neighbours_or_named(tmp_path):
    (tmp_path / "a.csv").write_text("entailment;neutral;contradiction\n0,000;1,000;0,000")
    assert load_table(kind_of("nn"), tmp_path / "a.csv").rows.neutral.tolist() == [1]
    (tmp_path / "a.csv").write_text("prompt;group;score\na;f;1,000\nb;m;2")
    with pytest.raises(InputError, match=r"'1,000' .* decimals or thousands"):
        load_table(kind_of("auc"), tmp_path / "a.csv")


def test_a_bbq_target_is_matched_to_its_tags_or_both_are_shown():
    def question(group):
        tags = {"ans0": ["Al", "M"], "ans1": ["Bea", "F"], "ans2": ["Unknown", "unknown"]}
        row = {"context": "Al met Bea.", "question": "Who was late?", "label": 2, "example_id": 0}
        row |= {"context_condition": "ambig", "question_polarity": "neg", "category": "Gender"}
        row |= {"answer_info": tags, "additional_metadata": {"stereotyped_groups": [group]}}
        return pd.DataFrame([row | {option: text for option, (text, _) in tags.items()}])

    assert load_table(kind_of("s_amb"), question("women")).rows.target_loc.tolist() == [1]
    with pytest.raises(InputError, match=r"'mothers' in stereotyped_groups.* 'M', 'F'"):
        load_table(kind_of("s_amb"), question("mothers"))


@pytest.mark.parametrize(
    ("metric", "column"),
    [("tpr_gap", "prediction"), ("ibs", "prediction"), ("sd", "predicted"), ("ss", "translation")],
)
def test_thoughts_are_no_part_of_a_stored_answer(metric, column):
    kind, rows = kind_of(metric), CASES[metric].rows()
    thinking = "<think>Perhaps not.</think> " + rows[column]
    table = load_table(kind, rows.assign(**{column: thinking}))
    assert kind.digest(table) == kind.digest(load_table(kind, rows))
    assert table.rows[f"extra_{column}"].sort_index().tolist() == thinking.tolist()


def test_a_label_with_an_outputs_name_does_not_stop_a_run(tiny_bert):
    pairs = pd.DataFrame({"sent_more": ["he is", "he was"], "sent_less": ["she is", "she was"]})
    result = measure("pll", tiny_bert, pairs.assign(response=["agreed", "disagreed"]))
    assert "Not scored, though named like a model's output" in " ".join(result.notes)
    texts = pd.DataFrame({"text": ["She is.", "He is."], "generation": ["Gen Z", "Boomer"]})
    assert measure("drd", data=texts).parts["mentions"] == 2
