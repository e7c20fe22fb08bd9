from hypothesis import given

from oracle import boards, solutions
from queenslab import Task
from queenslab.registry import load_solver
from queenslab.solver import Mode


@given(boards())
def test_verdict_and_count_agree_with_brute_force(board):
    solver, _ = load_solver("backtrack")
    expected = solutions(board)
    assert solver.solve(Task(board, Mode.COUNT)).count == len(expected)
    assert solver.solve(Task(board)).solution in (expected or [None])
