"""The verdicts of Gent, Jefferson and Nightingale, and of the ASP competitions."""

import csv

import pytest

import queenslab
from queenslab import Status, Task
from queenslab.plugins.solvers import load_solver

pytestmark = pytest.mark.reference


def assert_verdicts(spec, cases):
    solver, _ = load_solver(spec)
    for row, (instance,) in cases:
        answer = solver.solve(Task(instance))
        if row["solvable"] == "1":
            assert instance.fault(answer.solution) is None, row
        else:
            assert answer.status == Status.UNSOLVABLE, row


def rows_of(path):
    with path.open() as lines:
        return list(csv.DictReader(lines))


@pytest.mark.parametrize(
    ("spec", "step"),
    [pytest.param("backtrack", 1, marks=pytest.mark.slow), ("backtrack:threads=2", 23)],
)
def test_excluded_diagonals_get_the_published_verdict(reference, spec, step):
    rows = rows_of(reference / "queens/diagonals-verdicts.csv")
    assert len(rows) == 5160
    folder = reference / "queens/diagonals"
    assert_verdicts(
        spec,
        (
            (row, queenslab.load(folder / row["file"], diagonals=int(row["diagonals"])))
            for row in rows[::step]
        ),
    )


def test_blocked_queens_get_the_published_verdict(reference):
    rows = rows_of(reference / "queens/blocked-verdicts.csv")
    assert len(rows) == 50
    folder = reference / "queens/blocked"
    assert_verdicts("backtrack", ((row, queenslab.load(folder / row["file"])) for row in rows))
