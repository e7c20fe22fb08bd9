"""Explanations, against brute force."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import oracle
import queenslab
from queenslab import Queens, Sudoku
from queenslab.core.run import Conditions
from queenslab.explaining.explain import Explainer
from queenslab.harness.pool import Pool

FAULTY = Path(__file__).parents[1] / "checking" / "faulty.py"


@pytest.fixture(scope="module")
def explain():
    with Pool(1) as pool:
        yield Explainer(pool, *pool.describe(["textbook"]), Conditions(), 600).explain


@st.composite
def puzzles(draw):
    cells = st.tuples(st.integers(0, 3), st.integers(0, 3))
    clues = draw(st.dictionaries(cells, st.integers(1, 4), min_size=2, max_size=6))
    return Sudoku([[clues.get((row, column), 0) for column in range(4)] for row in range(4)])


def placements(instance, solution):
    if instance.problem == "queens":
        return set(enumerate(solution))
    return {(r, c, digit) for r, row in enumerate(solution) for c, digit in enumerate(row)}


@settings(max_examples=120)
@given(st.one_of(oracle.boards(largest=8), puzzles()))
def test_explanations_are_minimal_and_exact(explain, instance):
    found, solutions = explain(instance), oracle.solutions(instance)
    assert (found.unsettled, found.note) == ((), None)
    assert found.status == ("solvable" if solutions else "unsolvable")
    if solutions:
        used = [placements(instance, solution) for solution in solutions]
        never = {placement.where for placement in found.never}
        assert {placement.where for placement in found.always} == set.intersection(*used)
        assert not never & set.union(*used)
        assert len(never | set.union(*used)) == instance.variable_count * instance.n
    else:
        core = set(found.core.givens())
        assert core <= set(instance.givens())
        assert not oracle.solutions(found.core)
        assert found.reason == (found.reason_on and found.reason_on.dead_end())
        for spare in core:
            assert oracle.solutions(instance.with_givens(core - {spare}))


def test_a_dead_end_is_put_in_plain_words(explain):
    row = [(5, column) for column in range(8)]
    found = explain(Queens(8, blocked=[*row, (0, 0)]))
    assert found.core == Queens(8, blocked=row)
    assert "Row 5 has no safe square." in str(found)


@pytest.mark.parametrize("line", ["row", "column"])
def test_a_blocked_line_of_a_large_board_is_explained_without_a_run_for_each_square(line):
    squares = [(70, i) if line == "row" else (i, 70) for i in range(300)]
    board = Queens(300, blocked=[*squares, (0, 0), (200, 9)])
    with Pool(1) as pool:
        asked, run = [], pool.run
        pool.run = lambda instance, *rest: asked.append(instance) or run(instance, *rest)
        found = Explainer(pool, *pool.describe(["backtrack"]), Conditions(), 600).explain(board)
    assert (found.core, found.unsettled) == (Queens(300, blocked=squares), ())
    assert found.reason == f"{line} 70 has no safe square"
    assert len(asked) < 10


def test_a_guess_that_fails_the_checker_shows_no_given_to_be_needed(explain, monkeypatch):
    def guesses(board, doubted):
        return ((given, list(range(board.n))) for given in doubted)

    monkeypatch.setattr("queenslab.explaining.explain.MANY_GIVENS", 0)
    monkeypatch.setattr(Queens, "near_solutions", guesses)
    assert len(explain(Queens(8, [(0, 0), (1, 1), (5, 2)])).core.queens) == 2


@given(oracle.boards(largest=7))
def test_a_near_solution_breaks_no_other_given(board):
    for spare, solution in board.near_solutions(board.givens()):
        assert solution in oracle.solutions(board.with_givens(set(board.givens()) - {spare}))


def test_a_dead_end_that_the_core_does_not_show_has_its_own_drawing(explain):
    found = explain(Queens(8, [(0, 0), (1, 2), (2, 4), (3, 1), (4, 3)]))
    assert len(found.core.queens) < len(found.reason_on.queens)
    assert str(found).endswith(f"{found.reason_on.picture().text}\nRow 5 has no safe square.")
    assert "the word of textbook, confirmed by exhaustive search" in str(found)


def test_a_no_that_is_too_large_to_search_stays_the_solvers_word(monkeypatch):
    monkeypatch.setattr("queenslab.explaining.explain.counting_argument", lambda *_: None)  # Slow.
    found = queenslab.explain(Queens(201), f"{FAULTY}:fault=wrong_at_odd_sizes")
    assert (found.support, found.failed) == ("claimed", False)
    assert "wrong_at_odd_sizes alone" in str(found)


@pytest.mark.parametrize(("fault", "n"), [("wrong_at_odd_sizes", 5), ("skips_the_last_column", 8)])
def test_a_false_no_is_refuted(cli, fault, n):
    done = cli("explain", "-n", n, "-s", f"{FAULTY}:fault={fault}", "--json")
    record = json.loads(done.stdout)
    assert (done.returncode, record["status"], record["core"]) == (1, "solvable", None)
    assert record["refutation"]["solution"] in oracle.solutions(Queens(n))


def test_a_false_no_about_a_placement_is_refuted():
    found = queenslab.explain(Queens(5, [(0, 4)]), f"{FAULTY}:fault=refuses_a_second_queen")
    assert (found.failed, found.status, found.never) == (True, "solvable", ())
    assert "is wrong" in str(found)


def test_a_board_that_needs_no_givens_says_so(explain):
    assert "even with no givens" in str(explain(Queens(3, [(0, 0)])))


def test_the_map_marks_what_all_solutions_have_and_what_none_has(explain):
    rows = str(explain(Queens(4, blocked=[(0, 2)]))).splitlines()[2:6]
    assert [row.split()[1:] for row in rows] == [
        ["-", "Q!", "X", "-"],
        ["-", "-", "-", "Q!"],
        ["Q!", "-", "-", "-"],
        ["-", "-", "Q!", "-"],
    ]


def test_what_the_solver_cannot_answer_stays_unsettled():
    found = queenslab.explain(Queens(8, [(0, 0), (1, 1), (5, 2)]), f"{FAULTY}:fault=gives_up")
    assert found.core == Queens(8, [(0, 0), (1, 1)])
    assert set(found.unsettled) == set(found.core.givens())
    assert found.to_json()["minimal"] is False
    assert "ended in unknown" in str(found)


def test_placements_that_time_did_not_reach_are_not_claimed():
    found = queenslab.explain(Queens(4), "textbook", seconds=1e-9)
    assert (found.status, found.always, found.never) == ("solvable", (), ())
    assert len(found.unsettled) == 12
    assert "--for" in found.note


def test_the_command_explains_each_instance_as_json(cli):
    lines = '{"n": 6, "queens": [[0, 0], [2, 3]]}\n{"n": 8, "queens": [[4, 1], [3, 3]]}\n'
    done = cli("explain", "-", "-s", "textbook", "--json", input=lines)
    unsolvable, nauck = map(json.loads, done.stdout.splitlines())
    assert (done.returncode, len(unsolvable["core"]["queens"])) == (0, 1)
    assert [3, 3] in nauck["always"]


def test_a_solver_that_fails_makes_the_command_fail(cli):
    done = cli("explain", "-n", 4, "-s", f"{FAULTY}:fault=misses_a_diagonal_direction")
    assert (done.returncode, "share a diagonal" in done.stdout) == (1, True)
