import shutil
import sys
from dataclasses import replace

import pytest
from hypothesis import given
from pysat.formula import CNF
from pysat.solvers import Solver as Library

import queenslab
from oracle import boards, solutions
from queenslab import InputError, Queens, Status
from queenslab.lowering.dimacs import write_dimacs
from queenslab.plugins.problems import draw
from queenslab.plugins.solvers import load_solver
from queenslab_solvers.sat.engines import ENGINES
from support.marks import slow_if

UNSTOPPABLE = ["kissat404", "lingeling"]


def lopsided(n):
    """A board that is hard for clause learning: its longer sums are closed."""
    return Queens(n, excluded_sums=range(3 * n // 2 - 2, 2 * n - 1))


@given(boards(largest=6))
def test_the_dimacs_text_has_exactly_the_boards_solutions(board):
    text = "".join(line for line in write_dimacs(board) if line[0] != "c")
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
        ("engine=glucose4,lucky=true", "cadical195"),
        ("save=proofs", "needs prove=true"),
        (f"encoding=native,command={sys.executable}", "DIMACS"),
        (f"engine=glucose4,command={sys.executable}", "one or the other"),
        (f"prove=true,command={sys.executable}", "needs an engine"),
    ],
)
def test_a_combination_that_cannot_work_is_refused(options, words):
    with pytest.raises(InputError, match=words):
        load_solver(f"sat:{options}")


def test_plain_sat_is_one_engine_whose_encoding_grows_compact_on_a_huge_board(ask):
    small, huge = Queens(20), Queens(85)
    assert ask("sat", small) == ask("sat:engine=cadical195,encoding=pairwise", small)
    for spec, same in [
        ("sat", "sat:engine=cadical195,encoding=commander"),
        ("sat:engine=minicard", "sat:engine=minicard,encoding=native"),
    ]:
        chosen = ask(spec, huge)
        assert replace(chosen, message=None) == ask(same, huge)
        assert same.rpartition("=")[2] in chosen.message


def test_each_encoding_gives_the_engine_a_different_formula(ask):
    names = "pairwise", "seqcounter", "ladder", "bitwise", "totalizer"
    efforts = {ask(f"sat:encoding={name}", Queens(8), count=True).branches for name in names}
    assert len(efforts) == len(names)


@pytest.mark.parametrize("engine", ["auto", *(name for name in ENGINES if "cadical" in name)])
def test_cadical_counts_the_decisions_of_every_board_that_needs_some(ask, engine):
    boards = [Queens(8), *(draw("planted", n, 2, sample=n) for n in range(12, 30))]
    assert min(ask(f"sat:engine={engine}", board).branches for board in boards) > 0


def test_the_lucky_phase_can_be_had_back(ask):
    assert ask("sat:lucky=true", Queens(8)).branches == 0


@pytest.mark.parametrize("engine", ENGINES)
def test_seeds_vary_the_search_of_every_engine(ask, engine):
    found = {
        tuple(ask(f"sat:engine={engine}", Queens(12), seed=seed).solution) for seed in range(5)
    }
    assert len(found) > 2


needs_cadical = pytest.mark.skipif(not shutil.which("cadical"), reason="needs cadical")


@needs_cadical
def test_a_cadical_that_gives_up_has_not_crashed_and_keeps_its_counters(ask):
    answer = ask("sat:command=cadical -c 10", lopsided(24))
    assert (answer.status, answer.backtracks >= 10) == (Status.UNKNOWN, True)
    assert ask("sat:command=cadical -q -c 10", lopsided(24)).status == Status.UNKNOWN


@needs_cadical
def test_counters_that_cadical_leaves_out_are_zero_unless_it_prints_none(ask):
    for flags, counters in [("", (0, 0)), ("-q", (None, None))]:
        answer = ask(f"sat:command=cadical {flags}", Queens(1))
        assert (answer.branches, answer.backtracks) == counters


def test_kissat_has_no_counters(ask):
    answer = ask("sat:engine=kissat404", Queens(8))
    assert (answer.status, answer.branches, answer.backtracks) == (Status.SOLVABLE, None, None)


@pytest.mark.parametrize(
    "engine",
    slow_if(
        lambda x: x not in ("auto", "cadical195", "glucose4", "minisat22"),
        sorted(set(ENGINES) - set(UNSTOPPABLE)),
    ),
)
def test_an_engine_stops_inside_a_long_search_and_keeps_its_counters(ask, engine):
    answer = ask(f"sat:engine={engine}", lopsided(24), time_limit=0.3)
    assert answer.status == Status.TIMEOUT
    assert answer.backtracks is not None


@pytest.mark.parametrize("engine", UNSTOPPABLE)
@pytest.mark.slow
def test_the_harness_stops_an_engine_that_cannot_stop_itself(engine):
    run = queenslab.solve(lopsided(24), f"sat:engine={engine}", time_limit=0.2)
    assert run.status == Status.TIMEOUT


def test_the_limit_also_stops_a_long_encoding(ask):
    answer = ask("sat:encoding=pairwise", Queens(400), time_limit=0.05)
    assert (answer.status, answer.branches) == (Status.TIMEOUT, 0)
