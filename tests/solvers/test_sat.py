import sys

import pytest
from hypothesis import given
from pysat.formula import CNF
from pysat.solvers import Solver as Library

import queenslab
from oracle import boards, solutions
from queenslab import InputError, Queens, Status
from queenslab.cnf import dimacs_lines
from queenslab.registry import load_solver
from queenslab_solvers.sat.engines import ENGINES

UNSTOPPABLE = ["kissat404", "lingeling"]


def lopsided(n):
    """A board that is hard for clause learning: its longer sums are closed."""
    return Queens(n, excluded_sums=range(3 * n // 2 - 2, 2 * n - 1))


@given(boards(largest=6))
def test_the_dimacs_text_has_exactly_the_boards_solutions(board):
    text = "".join(dimacs_lines(board.model()))
    header, *lines = text.splitlines()
    assert header == f"p cnf {len(board.model().values)} {len(lines)}"
    with Library("glucose4", bootstrap_with=CNF(from_string=text).clauses) as library:
        found = sum(1 for _ in library.enum_models()) if lines else 1
    assert found == len(solutions(board))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("engine=glucose4,encoding=native", "minicard"),
        ("encoding=native,prove=true", "no clauses"),
        ("engine=maplesat,prove=true", "sound proofs"),
        ("engine=kissat404,prove=true", "cadical195"),
        ("save=proofs", "needs prove=true"),
        (f"encoding=native,command={sys.executable}", "DIMACS"),
        (f"engine=glucose4,command={sys.executable}", "one or the other"),
        (f"prove=true,command={sys.executable}", "needs an engine"),
    ],
)
def test_a_combination_that_cannot_work_is_refused(options, words):
    with pytest.raises(InputError, match=words):
        load_solver(f"sat:{options}")


def test_the_defaults_are_cadical_on_pairs_and_minicard_on_a_huge_board(ask):
    small, huge = Queens(20), Queens(150)
    assert ask("sat", small) == ask("sat:engine=cadical195,encoding=pairwise", small)
    chosen = ask("sat", huge)
    assert chosen.solution == ask("sat:engine=minicard,encoding=native", huge).solution
    assert "ran minicard" in chosen.message


def test_each_encoding_gives_the_engine_a_different_formula(ask):
    names = "pairwise", "seqcounter", "ladder", "bitwise", "totalizer"
    efforts = {ask(f"sat:encoding={name}", Queens(8), count=True).branches for name in names}
    assert len(efforts) == len(names)


def test_kissat_has_no_counters(ask):
    answer = ask("sat:engine=kissat404", Queens(8))
    assert (answer.status, answer.branches, answer.backtracks) == (Status.SOLVABLE, None, None)


@pytest.mark.parametrize("engine", sorted(set(ENGINES) - set(UNSTOPPABLE)))
def test_an_engine_stops_inside_a_long_search_and_keeps_its_counters(ask, engine):
    answer = ask(f"sat:engine={engine}", lopsided(24), time_limit=0.3)
    assert answer.status == Status.TIMEOUT
    assert answer.backtracks is not None


@pytest.mark.parametrize("engine", UNSTOPPABLE)
def test_the_harness_stops_an_engine_that_cannot_stop_itself(engine):
    run = queenslab.solve(lopsided(24), f"sat:engine={engine}", time_limit=0.2)
    assert run.status == Status.TIMEOUT


def test_the_limit_also_stops_a_long_encoding(ask):
    answer = ask("sat:encoding=pairwise", Queens(400), time_limit=0.05)
    assert (answer.status, answer.branches) == (Status.TIMEOUT, 0)
