"""Judgement on made-up answers, the exhaustive search, and the mix."""

from dataclasses import replace
from itertools import islice
from types import SimpleNamespace

import pytest
from hypothesis import given

import oracle
from queenslab import Queens, Status, Sudoku, Task
from queenslab.checking.cases import MOST_PLACEMENTS_TRIED, Case
from queenslab.checking.findings import finding_of, rests_on_origin
from queenslab.checking.judge import any_amiss, judge, voice_of
from queenslab.checking.mix import makers_of, mix
from queenslab.checking.oracle import Enumeration, search
from queenslab.core.run import Outcome
from queenslab.core.solver import Mode
from queenslab.plugins.problems import draw
from queenslab.questions.question import Claim
from queenslab_solvers.backtrack import Backtrack
from queenslab_solvers.backtrack.row_counter import counter
from queenslab_solvers.backtrack.search import driver

FIRST = [*makers_of("queens"), *makers_of("sudoku")]
BOARD = Queens(4, [(0, 1)])
SOLUTION = [1, 3, 0, 2]
NO = Outcome(Status.UNSOLVABLE)
YES = Outcome(Status.SOLVABLE, SOLUTION)


def counted(count):
    return Outcome(Status.SOLVABLE, count=count)


def case(board=BOARD, searched=None, **outcomes):
    """A case on which the exhaustive search found nothing, unless it is given."""
    runs = [
        SimpleNamespace(
            model="default",
            keeps_count=True,
            sense=None,
            **vars(said),
            solver=name,
            mode=Mode.COUNT if said.count else Mode.SOLVE,
        )
        for name, said in outcomes.items()
    ]
    return Case(board, searched or Enumeration(), runs)


def blame(examined):
    return {fault.solver: fault.kind for fault in finding_of(examined).faults}


def test_one_checked_solution_convicts_any_majority():
    assert blame(case(a=NO, b=NO, c=NO, d=YES)) == dict.fromkeys("abc", "wrong verdict")


def test_the_exhaustive_search_settles_a_count_against_the_majority():
    examined = case(searched=Enumeration(1, SOLUTION), a=counted(2), b=counted(2), c=counted(1))
    assert blame(examined) == dict.fromkeys("ab", "wrong count")


def test_an_unfinished_search_convicts_only_counts_below_what_it_found():
    examined = case(
        searched=Enumeration(None, SOLUTION, 5), a=counted(4), b=counted(5), c=counted(9)
    )
    assert blame(examined) == {"a": "wrong count"}
    assert finding_of(examined).dispute == "b counts 5, c counts 9"


@pytest.mark.parametrize("other", [counted(1), NO], ids=["another count", "unsolvable"])
def test_a_count_that_nothing_settles_blames_nobody(other):
    finding = finding_of(case(a=counted(2), b=counted(2), c=other))
    assert not finding.faults
    assert "a counts 2, b counts 2, c counts" in finding.dispute
    assert finding.count is None


def test_two_counts_of_one_board_convict_their_solver_alone():
    examined = case(a=counted(2), b=counted(3))
    examined.images["mirrored"] = case(Queens(4, [(0, 2)]), a=counted(2), b=counted(4))
    assert blame(examined) == {"b": "wrong count"}
    assert finding_of(examined).dispute is None


def test_a_solution_of_an_image_convicts():
    examined = case(Queens(4, [(0, 2)]), a=NO)
    examined.images["mirrored"] = case(a=YES)
    assert blame(examined) == {"a": "wrong verdict"}


def test_a_solution_stays_one_when_a_given_goes():
    examined = case(a=YES)
    examined.loosened["queen"] = case(Queens(4), a=NO)
    examined.loosened["queen"].inherited = examined.witness
    [fault] = finding_of(examined).faults
    assert (fault.instance, fault.solution) == (Queens(4), SOLUTION)


def test_a_planted_board_convicts_but_a_mere_label_does_not():
    planted = draw("planted", 40, 20)
    assert blame(case(planted, a=NO, b=NO)) == dict.fromkeys("ab", "wrong verdict")
    assert rests_on_origin(finding_of(case(planted, a=NO)).faults[0], planted)
    edited = replace(planted, excluded_sums=range(79))
    assert not blame(case(edited, a=NO, b=NO))


@pytest.mark.parametrize("status", [Status.TIMEOUT, Status.MEMOUT, Status.UNKNOWN])
def test_no_answer_is_neither_a_fault_nor_a_comparison(status):
    finding = finding_of(case(a=YES, b=Outcome(status)))
    assert (finding.faults, finding.dispute, finding.compared) == ((), None, ())


@pytest.mark.parametrize(
    ("examined", "support"),
    [
        (case(a=NO, b=Outcome(Status.TIMEOUT)), "claimed"),
        (case(a=NO, b=NO), "confirmed"),
        (case(searched=Enumeration(0), a=NO), "confirmed"),
        (case(a=NO, b=replace(NO, proved=True)), "proof-checked"),
    ],
)
def test_unsolvable_is_labelled_by_what_supports_it(examined, support):
    assert finding_of(examined).support == support


def test_a_proof_convicts_a_count_but_not_a_checked_solution():
    proof, counted = Claim(Status.UNSOLVABLE, proved=True), Claim(Status.SOLVABLE, 2)
    assert judge([proof, counted]).amiss == {counted: "wrong verdict"}
    assert judge([proof, replace(counted, checked=True)]).amiss == {proof: "wrong verdict"}


@pytest.mark.parametrize(
    ("said", "amiss"),
    [
        ([("solvable", 2), ("solvable", None), ("timeout", None)], False),
        ([("unsolvable", 0), ("unsolvable", None), ("memout", None)], False),
        ([("solvable", 10**30), ("solvable", 10**30 + 1)], True),
        ([("solvable", None), ("unsolvable", None)], True),
        ([("error", None)], True),
        ([("wrong", None)], True),
    ],
)
def test_a_study_fails_on_a_crash_a_wrong_answer_or_a_disagreement(said, amiss):
    assert any_amiss([[], [Claim(Status(status), count) for status, count in said]]) == amiss


@given(oracle.boards())
def test_the_exhaustive_search_agrees_with_brute_force(board):
    expected, found = oracle.solutions(board), search(board)
    assert found.count == len(expected)
    assert found.solution in (expected or [None])


def test_the_exhaustive_search_needs_no_model(monkeypatch):
    monkeypatch.setattr(Queens, "model", None)
    monkeypatch.setattr(Sudoku, "model", None)
    assert search(Queens(8)).count == 92
    assert search(Sudoku([[0] * 4] * 4)).count == 288


def test_a_search_that_was_cut_short_gives_no_count():
    found = search(Queens(14))
    assert found.count is None
    assert 0 < found.at_least < 365_596
    assert Queens(14).fault(found.solution) is None


def test_the_mix_depends_on_its_seed_alone():
    first, again, other = (list(islice(mix(seed, makers_of("queens")), 80)) for seed in (1, 1, 2))
    assert first == again != other


def test_the_mix_soon_reaches_every_generator_and_edge_case():
    boards = list(islice(mix(0, FIRST), 200))
    assert {board.origin.generator for board in boards if board.origin} == {x.name for x in FIRST}
    for problem in Queens, Sudoku:
        own = [board for board in boards if isinstance(board, problem)]
        assert any(board.clash() for board in own)
        assert any(board.dead_end() and not board.clash() for board in own)
        assert any(not board.givens() for board in own)
        assert any(len(board.fixed) == board.variable_count > 1 for board in own)
    assert max(board.n for board in boards) > 32


@pytest.mark.slow
def test_the_mix_soon_has_counts_tried_on_each_of_backtracks_fast_paths():
    reached = set()

    def note_counter(board):
        parts = counter.split(board, True, wanted=1)
        reached.add("rows, with symmetry" if parts.weights.max() > 1 else "rows")
        if counter.expected_placements(board) > 10 * counter._PART_SIZE:
            reached.add("rows, in many parts")

    settings = {option.name: option.default for option in Backtrack.options}
    for board in islice(mix(0, makers_of("queens")), 200):
        task = Task(board, Mode.COUNT)
        tried = 11 < board.n < 17 and (search(board).placements or 999) <= MOST_PLACEMENTS_TRIED
        if tried and (board_by_rows := counter.suited_board(task)) is not None:
            note_counter(board_by_rows)
        elif tried:
            branches = driver.Search(task, settings).run().branches
            reached |= {"packs"} if branches > 10 * driver.PATIENCE * 2 * board.n else set()
    assert reached == {"rows", "rows, with symmetry", "rows, in many parts", "packs"}


def test_settings_of_one_solver_are_one_voice_and_two_programs_are_two():
    assert voice_of("sat") == voice_of("sat:encoding=ladder") != voice_of("cpsat")
    assert voice_of("external:command=./a") != voice_of("external:command=./b")
