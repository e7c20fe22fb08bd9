import math

import numpy as np
import pytest
from scipy import optimize, special, stats

from queenslab.report.analysis.statistics import (
    MARGIN,
    half_point,
    least_mean,
    paired_ratio,
    wilson,
)


@pytest.mark.parametrize(
    ("hits", "trials"), [(0, 30), (1, 30), (15, 30), (30, 30), (81, 263), (1, 1)]
)
def test_wilson_intervals_equal_scipys(hits, trials):
    expected = stats.binomtest(hits, trials).proportion_ci(method="wilson")
    assert wilson(hits, trials) == pytest.approx(tuple(expected))


def test_wilson_intervals_cover_the_true_share():
    rng = np.random.default_rng(1)
    shares = rng.uniform(0, 1, 20_000)
    low, high = wilson(rng.binomial(30, shares), 30)
    assert 0.94 < np.mean((low <= shares) & (shares <= high)) < 0.965


@pytest.mark.parametrize(
    ("hits", "expected"),
    [
        ([10, 8, 2, 0], 2.5),
        ([10, 7, 4, 0], 2 + 2 / 3),
        ([10, 5, 5, 0], 2.5),
        ([10, 5, 1, 0], 2),
        ([9, 2, 4, 0], 1 + 4 / 6),
        ([10, 9, 8, 6], math.inf),
        ([4, 3, 0, 0], -math.inf),
    ],
)
def test_the_half_point_of_worked_examples(hits, expected):
    assert half_point([1, 2, 3, 4], hits, [10] * 4).estimate == pytest.approx(expected)


def test_the_half_point_lies_on_scipys_isotonic_fit():
    rng = np.random.default_rng(2)
    x = np.cumsum(rng.integers(1, 4, 12))
    for _ in range(40):
        trials = rng.integers(5, 40, 12)
        hits = rng.binomial(trials, np.linspace(1, 0, 12))
        fit = optimize.isotonic_regression(hits / trials, weights=trials, increasing=False).x
        assert np.interp(half_point(x, hits, trials).estimate, x, fit) == pytest.approx(0.5)


@pytest.mark.parametrize(
    "curve",
    [
        lambda x, middle: special.expit(2 * (middle - x)),
        lambda x, middle: special.expit(0.4 * (middle - x)),
        lambda x, middle: 0.5 ** np.exp(0.7 * (x - middle)),
    ],
    ids=["steep", "shallow", "lopsided"],
)
def test_half_point_intervals_cover_the_true_crossing(curve):
    rng = np.random.default_rng(3)
    x, covered = np.arange(1, 15), []
    for middle in rng.uniform(6, 9, 200):
        found = half_point(x, rng.binomial(30, curve(x, middle)), [30] * len(x))
        covered.append(found.low <= middle <= found.high)
    assert 0.91 <= np.mean(covered) <= 0.995


def test_a_ratio_and_its_interval_match_scipys_bootstrap():
    rng = np.random.default_rng(4)
    fast = rng.lognormal(0, 2, 150)
    slow = 3 * fast * rng.lognormal(0, 0.5, 150)
    expected = stats.bootstrap([slow / fast], stats.gmean, n_resamples=4000, rng=0)
    found = paired_ratio(slow, fast)
    assert found.estimate == pytest.approx(stats.gmean(slow / fast))
    assert found[1:] == pytest.approx(tuple(expected.confidence_interval), rel=0.01)


@pytest.mark.parametrize("size", [8, 30, 1000])
def test_ratio_intervals_cover_the_true_ratio_of_skewed_times(size):
    rng = np.random.default_rng(5)
    found = [paired_ratio(np.exp(rng.gamma(2, 1, size)), np.ones(size)) for _ in range(300)]
    covered = np.mean([one.low <= math.exp(2) <= one.high for one in found])
    assert 0.9 <= covered <= 0.99


def test_corrected_intervals_hold_for_all_pairs_together():
    rng = np.random.default_rng(6)
    misses = 0
    for _ in range(150):
        times = rng.lognormal(0, 1, (4, 20))
        found = [paired_ratio(times[i], times[j], 6) for i in range(4) for j in range(i)]
        misses += any(not one.low <= 1 <= one.high for one in found)
    assert misses <= 12


def test_noise_that_comes_in_spells_does_not_make_a_solver_beat_itself():
    rng = np.random.default_rng(7)
    for _ in range(50):
        work = rng.lognormal(-8, 2, 6000)
        one, other = work * np.repeat(rng.lognormal(0, 0.2, (2, 100)), 60, axis=1)
        found = paired_ratio(one * 1.03, other)
        assert found.low < MARGIN
        assert found.high > 1 / MARGIN


def test_too_few_instances_give_no_interval():
    assert paired_ratio([100, 100, 100], [1, 1, 1]) == (pytest.approx(100), 0, math.inf)


def test_the_least_mean_is_the_low_end_of_scipys_t_interval():
    sample = np.random.default_rng(8).normal(1, 1, 12)
    expected = stats.ttest_1samp(sample, 0).confidence_interval(1 - 0.05 / 3).low
    assert least_mean(sample.mean(), sample.std(ddof=1), 12, 3) == pytest.approx(expected)
