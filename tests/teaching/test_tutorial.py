"""The solver that the tutorial ends with."""

import re
from pathlib import Path

from hypothesis import given

from oracle import boards, solutions
from queenslab import Task
from queenslab.plugins.solvers import load_solver

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples" / "tightest.py"


@given(boards())
def test_the_tutorials_solver_agrees_with_brute_force(board):
    solver, _ = load_solver(str(EXAMPLE))
    assert solver.solve(Task(board)).solution in (solutions(board) or [None])


def test_the_tutorial_quotes_the_solver_as_it_is():
    [quoted] = re.findall(r"```py\n(.*?)```", (ROOT / "docs" / "tutorial.md").read_text(), re.S)
    assert quoted in EXAMPLE.read_text()
