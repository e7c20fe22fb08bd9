import re
import runpy
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import queenslab
from queenslab import InputError
from queenslab.report.analysis.axes import layout
from queenslab.report.analysis.statistics import half_point
from queenslab.study.auto import search


@pytest.mark.parametrize(
    ("k", "cells"),
    [
        ("n-2", [(5, 3), (12, 10)]),
        ("0.8n", [(5, 4), (12, 10)]),
        ("N / 2", [(5, 3), (12, 6)]),
        ("n-6,1", [(5, 1), (12, 6), (12, 1)]),
        ("n-1..n", [(5, 4), (5, 5), (12, 11), (12, 12)]),
        ("11..n", [(12, 11), (12, 12)]),
    ],
)
def test_a_value_may_follow_n(k, cells):
    assert [(x.n, x.origin.k) for x in queenslab.generate("5,12", k, samples=1)] == cells


def test_charts_run_along_n_when_k_follows_it():
    cells = pd.DataFrame({"n": [10, 12, 14, 16], "k": [8, 10, 11, 13]})
    assert layout(cells, free=True) == ("n", None, [])


@pytest.mark.parametrize(
    ("grid", "message"),
    [
        ({"n": "auto", "k": 3}, "write auto:LOW..HIGH"),
        ({"n": "auto:5..9", "k": "auto"}, "only one parameter"),
        ({"n": 8, "k": "auto:6..2"}, "running upward"),
        ({"n": 8, "k": "auto", "generator": "planted"}, "every instance of planted is solvable"),
        ({"n": "1..20000", "k": "auto"}, "the limit is 10,000"),
        ({"n": "n-1"}, "cannot follow itself"),
        ({"n": 8, "k": "auto"}, "needs a study"),
    ],
)
def test_auto_says_what_it_cannot_do(grid, message):
    with pytest.raises(InputError, match=re.escape(message)):
        list(queenslab.generate(**grid))


def simulated(random, size, share, samples, from_top):
    """The verdicts at each place that a search samples."""
    steps, verdicts, shares = search(size, samples, from_top), {}, None
    try:
        while wanted := steps.send(shares):
            for place, number in wanted.items():
                own = verdicts.setdefault(place, [])
                own += list(random.random(number - len(own)) < share(place))
            shares = {place: np.mean(verdicts[place]) for place in wanted}
    except StopIteration:
        return dict(sorted(verdicts.items()))


@pytest.mark.parametrize(
    ("size", "middle", "curve", "from_top"),
    [
        (300, 120, lambda x: 0.5 ** np.exp(x / 10), False),
        (100_001, 99_740, lambda x: expit(-x / 25), True),
    ],
    ids=["skewed", "huge"],
)
def test_the_interval_still_covers_the_true_point(size, middle, curve, from_top):
    random, covered, spent = np.random.default_rng(0), 0, 0
    for _ in range(80):
        true = middle + random.random()
        found = simulated(random, size, lambda x, true=true: curve(x - true), 50, from_top)
        samples = list(map(len, found.values()))
        interval = half_point(list(found), list(map(sum, found.values())), samples)
        covered += 0 < interval.low <= true <= interval.high < size
        spent += sum(samples)
        assert min(found) > 98_000 or not from_top  # No solver takes an empty board of that size.
    assert covered >= 70  # Three standard errors below 95%.
    assert spent / 80 < 7 * 50


def test_a_search_is_repeatable_and_resumable(command, rows):
    study = "compare -n 8,9 -k auto --samples 10 -s textbook -o"
    command(study, "whole")
    shutil.copytree("whole", "cut")
    with closing(sqlite3.connect("cut/results.sqlite")) as db, db:
        lost = db.execute("DELETE FROM runs WHERE entry > 30").rowcount
    assert command(study, "cut").stderr.startswith(f"{lost} new runs")
    command("run whole/study.toml -o again")
    assert rows("cut") == rows("again") == rows("whole")


def test_a_curve_that_never_crosses_gets_a_warning(command):
    done = command("compare -n 12 -k auto:0..1 --samples 3 -s textbook -o s")
    assert "no 50% point for random at n = 12, k = 0 to 1" in done.stderr


def test_auto_finds_the_published_points_with_a_third_of_the_grid():
    """Gent, Jefferson and Nightingale (2017) have 1,000 samples for each K up to 17 and 27."""
    grid = queenslab.generate("12,16", "auto", generator="diagonals", samples=60)
    study = queenslab.compare(grid, "s", solvers="backtrack", jobs=1, report=False)
    points = study.table("thresholds").set_index("n")
    for n, published, cells in (12, 8.3, 17), (16, 13.2, 27):
        assert points["half_low"][n] < published < points["half_high"][n]
        assert study.runs["n"].eq(n).sum() <= cells * 60 / 3

    script = runpy.run_path(str(Path(__file__).parents[2] / "reports/published.py"))
    counts = {"n": 12, "diagonals": [8, 9], "samples": 1000, "solvable": [600, 100]}
    table, _ = script["diagonals"](study.folder, pd.DataFrame(counts))
    assert table["Published"][0] == "8.2"  # One half is a fifth of the way from 60% to 10%.
