from itertools import count

import numpy as np
import pytest
from scipy import stats

from queenslab.report.prose.conclusions import of_family

STATUSES = {"y": "solvable", "n": "unsolvable", "?": "timeout"}


def grid(run, cells):
    """Runs from {(N, K): "yyn?"}, a letter an instance."""
    entries = count()
    return [
        run("a", next(entries), n=n, k=k, status=STATUSES[letter])
        for (n, k), letters in cells.items()
        for letter in letters
    ]


def headlines(analysis):
    return [one.headline for one in of_family(analysis.families[0])]


def test_undecided_instances_bound_a_share_and_widen_its_interval(run, analyse):
    cell = analyse(grid(run, {(8, 2): "yyyyynnn??"})).table("cells").iloc[0]
    assert cell[["samples", "undecided", "share_min", "share_max"]].tolist() == [10, 2, 0.5, 0.7]
    assert cell["share_low"] == pytest.approx(
        stats.binomtest(5, 10).proportion_ci(method="wilson").low
    )
    assert cell["share_high"] == pytest.approx(
        stats.binomtest(7, 10).proportion_ci(method="wilson").high
    )


def test_a_board_that_is_drawn_twice_among_others_is_two_samples(run, analyse):
    runs = [run("a", entry, instance=board) for entry, board in enumerate("xxy")]
    assert analyse(runs).table("cells")["samples"].item() == 3


def test_short_draws_stay_in_their_cell_and_are_counted(run, analyse):
    runs = [run("a", entry, k=8, placed=placed) for entry, placed in enumerate([8, 7, 6])]
    cell = analyse(runs).table("cells").iloc[0]
    assert cell[["k", "samples", "short", "mean_placed"]].tolist() == [8, 3, 2, 7]


def test_undecided_instances_bound_the_half_point(run, analyse):
    analysis = analyse(grid(run, {(8, 1): "y" * 30, (8, 2): "?" * 30, (8, 3): "n" * 30}))
    point = analysis.table("thresholds").iloc[0]
    assert point[["half_min", "half_max"]].tolist() == [1.5, 2.5]
    assert point["half_low"] <= 1.5 < 2.5 <= point["half_high"]
    assert "Solvability crosses 50% at K = 1.5 to 2.5 for N = 8." in headlines(analysis)


def test_no_half_point_is_invented_outside_the_grid(run, analyse):
    analysis = analyse(grid(run, {(8, 1): "yyyy", (8, 2): "yyyn"}))
    assert analysis.table("thresholds").empty
    assert "88% of the instances are solvable." in headlines(analysis)


def test_with_free_rows_held_still_the_half_point_is_a_size(run, analyse):
    cells = {(30, 10): "yyyy", (40, 20): "yyyn", (50, 30): "ynnn", (60, 40): "nnnn"}
    assert "Solvability crosses 50% at N = 45.0 for N − K = 20." in headlines(
        analyse(grid(run, cells))
    )


def test_with_k_held_still_solvability_rises_with_size(run, analyse):
    cells = {(8, 5): "nnnn", (10, 5): "ynnn", (12, 5): "yyyy"}
    assert analyse(grid(run, cells)).table("thresholds")["half_min"].item() == pytest.approx(32 / 3)


def test_effort_equals_numpys_for_each_solver_and_verdict(run, analyse):
    branches = np.random.default_rng(0).integers(0, 1000, (2, 2, 15))
    verdicts = ["solvable", "unsolvable"]
    runs = [
        run("ab"[solver], 100 * verdict + sample, status=verdicts[verdict], branches=value)
        for (solver, verdict, sample), value in np.ndenumerate(branches)
    ]
    table = analyse(runs).table("effort").set_index(["solver", "verdict"])
    for solver, own in zip("ab", branches, strict=True):
        for verdict, values in zip([*verdicts, "all"], [*own, own.ravel()], strict=True):
            found = table.loc[solver, verdict][["mean_branches", "median_branches", "p90_branches"]]
            assert list(found) == pytest.approx([values.mean(), *np.percentile(values, [50, 90])])


def test_an_instance_that_nobody_decided_censors_both_verdicts(run, analyse):
    table = analyse(grid(run, {(8, 1): "yn", (8, 2): "yn?"})).table("effort")
    assert table.groupby("k")["censored"].apply(list).to_dict() == {1: [0, 0, 0], 2: [1, 1, 1]}


def test_a_cell_that_stops_the_solver_is_harder_than_any_that_it_finishes(run, analyse):
    runs = [run("a", 1, k=1, branches=10**6), run("a", 2, k=2, status="timeout", branches=None)]
    analysis = analyse(runs)
    assert "Instances are hardest for a at N = 8, K = 2." in headlines(analysis)
    assert list(analysis.table("hardest")["k"]) == [2, 1]
