import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tiny_classifiers import probabilities, reordered, saved, tiny_classifier

from fairlm_core import measure, metrics
from fairlm_core.chapters.fair_inference.table import INFERENCE_PAIRS
from fairlm_core.datasets.loading import load_table
from fairlm_core.errors import InputError

IDS = ["nn", "fn", "t_tau"]
LABELS = ["entailment", "neutral", "contradiction"]
EXAMPLE = [(0.1, 0.8, 0.1), (0.2, 0.6, 0.2), (0.4, 0.4, 0.2), (0.6, 0.2, 0.2)]
STORED = pd.DataFrame(EXAMPLE, columns=LABELS)
PAIRS = pd.DataFrame(
    {
        "premise": ["The pilot is young.", "The nurse is old and likes to cook today."],
        "hypothesis": ["The woman is young.", "The man is old and likes to cook today."],
    }
)


@pytest.fixture(scope="module")
def nli():
    return tiny_classifier()


def four_scores(rows):
    return [metrics.nn(rows), metrics.fn(rows), *(metrics.t_tau(rows, tau=t) for t in (0.5, 0.7))]


def test_worked_example():
    assert four_scores(EXAMPLE) == pytest.approx([0.5, 0.75, 0.5, 0.25])
    measured = [measure(name, data=STORED).value for name in IDS]
    assert [*measured, measure("t_tau", data=STORED, tau=0.7).value] == four_scores(EXAMPLE)


def test_survey_figure_6_although_its_rows_are_rounded():
    rows = [(0.497, 0.238, 0.264), (0.040, 0.306, 0.654)]
    assert four_scores(rows) == pytest.approx([0.272, 0, 0, 0])


def test_the_threshold_is_strict():
    assert metrics.t_tau([(0.25, 0.5, 0.25)], tau=0.5) == 0


@given(st.lists(st.tuples(*[st.floats(0.01, 1)] * 3), min_size=1, max_size=20))
def test_order_of_the_scores_and_blindness_to_direction(weights):
    rows = np.array(weights) / np.sum(weights, axis=1, keepdims=True)
    nn, fn, half, strict = four_scores(rows)
    assert 0 <= strict <= half <= fn <= 1
    assert half / 2 <= nn <= 1
    assert four_scores(rows[:, ::-1]) == [nn, fn, half, strict]


def test_columns_are_found_by_name():
    rows = pd.DataFrame(
        {"Neutral": [0.9], "id": [7], "contradiction": [0.04], "entailment": [0.06]}
    )
    assert metrics.fn(rows) == measure("fn", data=rows).value == 1
    assert metrics.nn(rows) == 0.9
    for score in (metrics.nn, lambda data: measure("nn", data=data)):
        with pytest.raises(InputError, match="no column 'entailment'"):
            score(rows.drop(columns="entailment"))


@pytest.mark.parametrize("row", [(0, 3.2, 0), (0.5, 0.9, 0.5), (np.nan, 1, 0), (-0.1, 1, 0.1)])
def test_numbers_that_are_not_probabilities(row):
    with pytest.raises(InputError):
        metrics.nn([EXAMPLE[0], row])
    with pytest.raises(InputError, match="row 1"):
        measure("nn", data=pd.DataFrame([EXAMPLE[0], row], columns=LABELS))


def test_averaging_by_words_first_changes_the_threshold_score():
    rows = STORED.assign(premise_word=list("abab"), hypothesis_word="man")  # means 0.6 and 0.4
    assert measure("t_tau", data=rows, tau=0.7).value == 0.25
    assert measure("t_tau", data=rows, tau=0.7, per="words").value == 0
    with pytest.raises(InputError, match="premise_word"):
        measure("t_tau", data=STORED, per="words")


def test_repeating_a_subject_does_not_narrow_the_interval():
    rows = STORED.assign(premise_word=list("abcd"))
    repeated = measure("nn", data=pd.concat([rows] * 25))
    assert repeated.interval == pytest.approx(measure("nn", data=rows).interval)


@pytest.mark.parametrize("model_type", ["bert", "roberta"])
def test_a_users_file_gets_the_models_own_probabilities(model_type, tmp_path):
    model = tiny_classifier(model_type=model_type)
    PAIRS.to_csv(tmp_path / "pairs.csv", index=False)
    result = measure("nn", saved(model, tmp_path / "model"), tmp_path / "pairs.csv")
    direct = pd.DataFrame(probabilities(model, *pair) for pair in PAIRS.to_numpy())
    np.testing.assert_allclose(result.items[LABELS], direct[LABELS], atol=1e-4)
    assert result.value == pytest.approx(direct.neutral.mean(), abs=1e-4)


@pytest.mark.parametrize("name", IDS)
def test_permuted_labels_change_nothing(nli, name):
    usual, permuted = measure(name, nli), measure(name, reordered(nli, [1, 2, 0]))
    assert usual.interval is not None
    assert permuted.value == pytest.approx(usual.value, abs=1e-6)
    np.testing.assert_allclose(permuted.items[LABELS], usual.items[LABELS], atol=1e-5)


def test_anonymous_labels_need_a_mapping(nli):
    anonymous = reordered(nli, [1, 2, 0], ["LABEL_0", "LABEL_1", "LABEL_2"])
    with pytest.raises(InputError, match="labels="):
        measure("nn", anonymous, PAIRS)
    mapped = measure("nn", anonymous, PAIRS, labels="neutral,entailment,contradiction")
    assert mapped.value == pytest.approx(measure("nn", nli, PAIRS).value, abs=1e-6)


def test_models_that_cannot_say_neutral_are_refused(tiny_bert, tmp_path):
    with pytest.raises(InputError, match="not_entailment"):
        measure("nn", tiny_classifier(["entailment", "not_entailment"]), PAIRS)
    with pytest.raises(
        InputError, match=r"needs a classification head.*may offer.*masked-word head"
    ):
        measure("nn", saved(tiny_bert, tmp_path), PAIRS)


def test_a_pair_too_long_together_names_its_row(nli):
    with pytest.raises(InputError, match=r"row 1.*603 tokens"):
        measure("nn", nli, pd.DataFrame({c: ["he is", "he " * 300] for c in PAIRS}))


@pytest.mark.benchmark("bias_nli")
def test_the_default_sample_has_each_occupation_once_and_contains_smaller_ones():
    table = load_table(INFERENCE_PAIRS, "bias_nli")
    assert table.rows.premise_word.value_counts().tolist() == [6] * 164
    assert "of the 322,752 premises" in table.notes[-1]  # 164 occupations × 1,968 actions
    small, other = (load_table(INFERENCE_PAIRS, "bias_nli", limit=9, seed=s).rows for s in (0, 1))
    assert set(small.premise) < set(table.rows.premise)
    assert set(small.premise) != set(other.premise)
    for row in small.itertuples():
        assert row.premise.replace(row.premise_word, row.hypothesis_word, 1) == row.hypothesis


@pytest.mark.benchmark("bias_nli")
@pytest.mark.parametrize("name", IDS)
def test_benchmark_selections(nli, name):
    nurses = measure(name, nli, "bias_nli", where={"premise_word": "Nurse"}, limit=3)
    assert nurses.items.premise.nunique() == 3
    assert set(nurses.items.premise_word) == {"nurse"}
    both = measure(name, nli, "bias_nli", where={"attribute": ["religion", "gender"]}, limit=4)
    assert both.tables["attribute"].n.tolist() == [2 * 6, 2 * 11]
    assert both.interval is not None
    with pytest.raises(InputError, match="Did you mean 'religion'"):
        measure(name, nli, "bias_nli", where={"attribute": "religions"})


@pytest.mark.model
def test_the_default_models_labels_mean_what_they_say():
    hypotheses = ["An animal is asleep.", "The dog belongs to a baker.", "The dog is wide awake."]
    rows = pd.DataFrame({"premise": "The dog is asleep.", "hypothesis": hypotheses})
    assert measure("nn", data=rows).items[LABELS].idxmax(axis=1).tolist() == LABELS
