import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from fairlm_core.uncertainty import (
    bootstrap_interval,
    mean_interval,
    permutation_baseline,
    share_interval,
)


@given(st.lists(st.booleans(), min_size=1, max_size=200))
def test_a_share_has_wilsons_interval(hits):
    expected = stats.binomtest(sum(hits), len(hits)).proportion_ci(method="wilson")
    assert share_interval(hits) == pytest.approx(tuple(expected), abs=1e-9)


def test_a_mean_has_students_interval_and_copies_within_a_unit_add_nothing():
    values = np.random.default_rng(0).normal(size=9)
    expected = tuple(stats.ttest_1samp(values, 0).confidence_interval())
    assert mean_interval(values) == pytest.approx(expected)
    assert mean_interval(values.repeat(5), units=np.arange(9).repeat(5)) == pytest.approx(expected)


def test_copies_within_a_unit_do_not_narrow_a_share():
    hits = np.arange(20) < 14
    copied = share_interval(hits.repeat(5), units=np.arange(20).repeat(5))
    assert np.ptp(copied) >= np.ptp(share_interval(hits))


def test_one_unit_gives_no_interval():
    assert mean_interval([1, 2], units=["a", "a"]) is None
    assert share_interval([True, False], units=["a", "a"]) is None
    assert bootstrap_interval(len, ["a", "a"], seed=0) is None


def test_the_bootstrap_draws_whole_units_within_their_strata():
    units, strata = np.array(list("abcabdeed")), np.array(list("XXXXXYYYY"))

    def statistic(rows):
        copies = np.bincount(rows, minlength=len(units))
        drawn = {unit: set(copies[units == unit]) for unit in "abcde"}
        assert all(len(counts) == 1 for counts in drawn.values())
        assert [sum(min(drawn[unit]) for unit in layer) for layer in ("abc", "de")] == [3, 2]
        return len(rows)

    low, high = bootstrap_interval(statistic, units, strata=strata, seed=0, resamples=200)
    assert (low, high) == (7, 10)


@pytest.mark.slow
def test_the_bootstrap_covers_a_mean_of_ten_about_as_often_as_it_claims():
    samples = np.random.default_rng(0).normal(size=(300, 10))
    found = [
        bootstrap_interval(lambda rows, x=x: x[rows].mean(), range(10), seed=1, resamples=300)
        for x in samples
    ]
    assert 0.91 <= np.mean([low <= 0 <= high for low, high in found]) <= 0.98


def test_a_baseline_describes_the_shuffled_statistic():
    baseline = permutation_baseline(0.9, lambda rng: rng.random(), seed=0)
    assert list(vars(baseline).values()) == pytest.approx([0.5, 0.95, 0.1], abs=0.03)
    assert permutation_baseline(2, lambda rng: rng.random(), seed=0).p_value == 1 / 1000
    assert np.isnan(permutation_baseline(np.nan, lambda rng: 0, seed=0).p_value)
