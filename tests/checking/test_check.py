"""The `check` command against solvers that are wrong, slow or right."""

import json
import math
import os
import shutil
import subprocess
import sys
from itertools import cycle
from pathlib import Path
from runpy import run_path

import pytest

import oracle
import queenslab
from queenslab import Queens, Task
from queenslab.checking import cases, check
from queenslab.checking.findings import finding_of
from queenslab.checking.oracle import Enumeration
from queenslab.core.run import Conditions
from queenslab.harness.pool import Pool
from queenslab.plugins.solvers import load_solver
from soak import libraries

HERE = Path(__file__).parent
FAULTS = run_path(str(HERE / "faulty.py"))["FAULTS"]
# These two take seconds to shrink, on a large queens board and a 9×9 Sudoku.
QUICK_FAULTS = [name for name in FAULTS if name not in ("has_64_bit_masks", "forgets_boxes")]

CLOSED_FORM = """
from queenslab import Answer, Solver, Status

class ClosedForm(Solver):
    can_count = False

    def solve(self, task):
        board, columns = task.instance, [*range(1, 100, 2), *range(0, 100, 2)]
        if board.n != 100:
            return Answer(Status.UNKNOWN)
        if board.fault(columns) or not board.givens():
            return Answer(Status.UNSOLVABLE)
        return Answer(Status.SOLVABLE, columns)
"""


def faulty(name):
    return f"{HERE / 'faulty.py'}:fault={name}"


def replay(command):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path}
    return subprocess.run(command, shell=True, capture_output=True, text=True, env=environment)


def patched(tmp_path, code):
    """An environment in which every Python process runs this code first."""
    (tmp_path / "sitecustomize.py").write_text(code)
    return os.environ | {"PYTHONPATH": str(tmp_path)}


def is_wrong(spec, board, kind):
    """Whether the solver has this kind of fault on the board, by brute force."""
    solver, solutions = load_solver(spec)[0], oracle.solutions(board)
    answer = solver.solve(Task(board, "count" if kind == "wrong count" else "solve"))
    return {
        "wrong verdict": answer.status == "unsolvable" and solutions,
        "wrong count": answer.count and answer.count != len(solutions),
        "invalid solution": answer.solution and answer.solution not in solutions,
    }[kind]


@pytest.fixture
def unhurried(monkeypatch):
    """No budget and no share of the time, so that the machine's speed decides nothing."""
    monkeypatch.setattr(check, "SHRINK_SECONDS", math.inf)
    monkeypatch.setattr(check, "SLOW_SHARE", math.inf)
    monkeypatch.setattr(check, "candidate_limits", lambda limits, _: limits)
    monkeypatch.setattr(cases, "QUICK_SECONDS", math.inf)
    monkeypatch.setattr(cases, "TRIAL_SECONDS", 60)
    return {"seconds": 3600, "time_limit": 60}


@pytest.mark.parametrize(
    "names", [["wrong_at_odd_sizes"], pytest.param(QUICK_FAULTS, marks=pytest.mark.slow)]
)
def test_the_mix_convicts_each_faulty_solver_and_its_case_is_shrunk(tmp_path, unhurried, names):
    solvers = map(faulty, names)
    outcome = queenslab.check(folder=tmp_path / "a b", solvers=solvers, **unhurried)
    assert not outcome.passed
    assert not outcome.solvers["backtrack"].failed
    caught = {(f.fault.solver.partition("=")[2], f.fault.kind): f for f in outcome.failures}
    assert len(caught) == len(outcome.failures)
    for name in names:
        kind = FAULTS[name]
        failure = caught[name, kind]
        case = failure.case
        assert queenslab.load(failure.path) == [case]
        assert failure.repeats
        assert failure.minimal
        if kind != "crash" and name != "calls_a_long_search_unsolvable":
            assert is_wrong(faulty(name), case, kind)
            for spare in case.givens():
                fewer = case.with_givens(set(case.givens()) - {spare})
                assert not is_wrong(faulty(name), fewer, kind)
        assert case.n <= 8 or name == "calls_a_long_search_unsolvable"
        assert faulty(name) in failure.replay
    for failure in {failure.fault.kind: failure for failure in outcome.failures}.values():
        done = replay(failure.replay)
        assert done.returncode == 1
        assert f"{failure.fault.solver}: {failure.fault.kind}" in done.stdout


@pytest.mark.slow
def test_a_sudoku_fault_is_drawn_and_replays_without_a_folder(cli, tmp_path):
    line = '{"problem": "sudoku", "grid": [[0,0,0,0], [0,0,0,0], [0,0,0,0], [0,0,0,3]]}'
    done = cli("check", "-", "-s", faulty("forgets_boxes"), "-s", "textbook", input=line)
    assert done.returncode == 1
    assert "Shrunk from n = 4 with 1 given" in done.stdout
    assert "-+-" in done.stdout
    assert not list(tmp_path.iterdir())
    assert replay(done.stdout.partition("Replay: ")[2].splitlines()[0]).returncode == 1


@pytest.mark.parametrize(
    ("queen", "evidence"), [((0, 98), "on the board mirrored"), ((0, 1), "it is a solvable board")]
)
@pytest.mark.slow
def test_a_fault_that_only_a_relation_shows_replays(tmp_path, monkeypatch, queen, evidence):
    # Or backtrack would join, and find the solution.
    monkeypatch.setattr(check, "REFERENCES", ["cpsat:max_deterministic_time=0"])
    (tmp_path / "closed.py").write_text(CLOSED_FORM)
    solvers = [tmp_path / "closed.py", faulty("gives_up")]
    [failure] = queenslab.check(Queens(100, [queen]), solvers=solvers).failures
    assert evidence in failure.fault.evidence
    done = replay(f"{failure.replay} -s cpsat:max_deterministic_time=0")
    assert (done.returncode, "closed.py: wrong verdict" in done.stdout) == (1, True)


@pytest.mark.slow
def test_a_fault_in_the_shared_model_is_caught(cli, tmp_path):
    loses_a_square = (
        "from dataclasses import replace\nfrom queenslab import Queens\nmodel = Queens.model\n"
        "Queens.model = lambda q: model(replace(q, blocked=[*q.blocked, (0, 0)]))\n"
    )
    arguments = "check", "-n", 5, "--queens", "", "-s", "sat", "-s", "constraint"
    done = cli(*arguments, env=patched(tmp_path, loses_a_square))
    assert done.returncode == 1
    assert "convicts sat, constraint" in done.stdout
    assert "share a model" in done.stdout


@pytest.mark.slow
@pytest.mark.parametrize("habit", ["hangs", "gives_up"])
def test_a_solver_that_never_answers_is_not_blamed_and_does_not_pass(habit):
    outcome = queenslab.check(solvers=faulty(habit), seconds=1)
    assert (outcome.passed, outcome.failures, outcome.compared) == (False, (), 0)
    assert "nothing could be compared" in str(outcome)


def test_a_mix_that_is_out_of_time_at_once_still_compares_its_opening(monkeypatch):
    monkeypatch.setattr(check, "OPENING_SECONDS", 3600)
    outcome = queenslab.check(solvers=["sat", "cpsat"], seconds=1e-9, time_limit=60)
    assert outcome.passed
    assert outcome.compared == outcome.instances < check.ROUND
    assert {finding.status for finding in outcome.findings} == {"solvable", "unsolvable"}


@pytest.mark.parametrize(
    ("sizes", "unmet"), [((2, 3), "solvable"), ((4, 5), "unsolvable"), ((3, 4), None)]
)
def test_a_mix_that_met_only_one_verdict_is_inconclusive(monkeypatch, sizes, unmet):
    monkeypatch.setattr(check, "mix", lambda *_: cycle(map(Queens, sizes)))
    monkeypatch.setattr(check, "OPENING_SECONDS", 3600)
    monkeypatch.setattr(check._Checker, "_still_checked", one_round)
    outcome = queenslab.check(solvers=["textbook", "constraint"], seconds=1, time_limit=60)
    assert (outcome.passed, outcome.failures) == (not unmet, ())
    assert (f"textbook was compared on no {unmet} instance." in str(outcome)) == bool(unmet)


def one_round(checker):
    """In place of a clock that runs out."""
    return [] if checker._totals["instances"] else checker._panel.solvers


def test_chosen_instances_may_share_a_verdict_but_a_solver_must_meet_all_that_they_have():
    outcome = queenslab.check([Queens(2), Queens(3)], solvers=["textbook", "constraint"])
    assert (outcome.passed, "Only unsolvable instances" in str(outcome)) == (True, True)
    boards = [Queens(2), Queens(6, [(0, 0)]), Queens(5)]
    outcome = queenslab.check(boards, solvers=[faulty("times_out_at_odd_sizes"), "textbook"])
    assert not outcome.passed
    assert "odd_sizes was compared on no solvable instance" in str(outcome)


def test_saved_failures_and_proofs_replace_no_file_that_was_edited(tmp_path):
    pytest.importorskip("drup")

    def run():
        solvers = [faulty("wrong_at_odd_sizes"), "textbook"]
        outcome = queenslab.check([Queens(5), Queens(3)], tmp_path, solvers=solvers, prove=True)
        files = {path: path.read_text() for path in tmp_path.rglob("*") if path.is_file()}
        return outcome.failures[0], files

    _, first = run()
    assert (len(first), run()[1]) == (3, first)
    for path in first:
        path.write_text("mine")
    failure, after = run()
    assert [after.pop(path) for path in first] == ["mine"] * 3
    assert sorted(after.values()) == sorted(first.values())
    assert failure.path in after


def test_a_solver_that_never_answers_does_not_pass_on_the_work_of_others():
    outcome = queenslab.check(Queens(4), solvers=[faulty("gives_up"), "textbook"])
    assert (outcome.passed, outcome.failures) == (False, ())
    assert "The rest: 1 unknown." in str(outcome)
    assert str(outcome).endswith("no answer of faulty.py:fault=gives_up could be compared.")


def test_a_check_is_inconclusive_for_a_solver_that_was_seldom_compared():
    solvers = [faulty("times_out_at_odd_sizes"), "textbook"]
    outcome = queenslab.check(map(Queens, (4, 5, 7)), solvers=solvers)
    assert not outcome.passed
    assert "3 instances: 1 passed, 2 not compared (2 timeout); 1 count compared" in str(outcome)
    assert str(outcome).splitlines()[-1].startswith("Inconclusive for faulty.py:fault=times_out")


def test_counting_needs_a_count_compared():
    solvers = [faulty("times_out_counting"), "textbook"]
    outcome = queenslab.check(Queens(6), solvers=solvers, count=True)
    assert (outcome.passed, outcome.failures) == (False, ())
    assert [tally.counted for tally in outcome.solvers.values()] == [0, 1]
    assert "no count of faulty.py" in str(outcome)


@pytest.mark.parametrize("instances", [Queens(6), None])
def test_counting_refuses_a_solver_that_cannot_count(instances):
    with pytest.raises(queenslab.InputError, match="cannot count"):
        queenslab.check(instances, solvers=faulty("cannot_count"), count=True)


@pytest.mark.slow
def test_an_unsettled_count_is_saved_with_its_replay(tmp_path, monkeypatch):
    monkeypatch.setattr(cases, "search", lambda *_: Enumeration())
    solvers = [faulty("doubles_the_middle_column"), "textbook"]
    outcome = queenslab.check(Queens(5), tmp_path, solvers=solvers, count=True)
    [finding] = outcome.findings
    assert (outcome.passed, outcome.unsettled) == (False, 1)
    assert queenslab.load(finding.path) == [Queens(5)]
    assert str(finding).endswith(f"Replay: {finding.replay}")
    assert "it counts 12, but exhaustive search finds 10" in replay(finding.replay).stdout


def test_a_failure_wraps_all_but_its_replay_which_has_no_needless_origin():
    boards = queenslab.generate(5, 0, samples=1, generator="planted")
    outcome = queenslab.check(boards, solvers=[faulty("wrong_at_odd_sizes"), "textbook"])
    [failure] = outcome.failures
    *lines, command = failure.text(50).splitlines()
    assert command == f"  Replay: {failure.replay}"
    assert "origin" not in command
    assert failure.text(50).split() == str(failure).split()
    assert max(map(len, lines + outcome.summary(50).splitlines())) <= 50


def test_a_queens_solver_that_meets_a_sudoku_gets_a_hint(tmp_path):
    source = (HERE.parents[1] / "examples" / "mine.py").read_text()
    (tmp_path / "mine.py").write_text(source.replace('problems = ("queens",)', ""))
    puzzle = queenslab.Sudoku([[0] * 4] * 4)
    outcome = queenslab.check(puzzle, solvers=[tmp_path / "mine.py", "textbook"])
    assert 'problems = ("queens",)' in str(outcome.failures[0])


def test_a_solver_that_dies_on_everything_is_reported_once(unhurried, monkeypatch):
    monkeypatch.setattr(check, "ROUND", 4)  # Each death costs a new worker.
    monkeypatch.setattr(check, "REFERENCES", ["textbook"])
    outcome = queenslab.check(solvers=faulty("always_dies"), **unhurried)
    assert sum(bool(finding.faults) for finding in outcome.findings) > 1
    [failure] = outcome.failures
    assert (failure.fault.kind, failure.case) == ("crash", Queens(1))


def test_solvers_that_cannot_count_or_take_one_problem_pass():
    boards = [Queens(6), Queens(3), *queenslab.generate(4, 6, samples=2, generator="sudoku")]
    outcome = queenslab.check(boards, solvers=[faulty("cannot_count"), "textbook"])
    assert outcome.passed
    assert [tally.passed for tally in outcome.solvers.values()] == [2, 4]
    assert [finding.count for finding in outcome.findings[:2]] == [4, 0]


def test_a_count_too_large_to_search_is_compared_on_the_boards_images(
    tmp_path, unhurried, monkeypatch
):
    monkeypatch.setattr(cases, "DISPUTE_STEPS", 1000)  # All of them would not settle it either.
    (tmp_path / "lopsided.py").write_text(
        "from dataclasses import replace\n"
        "from queenslab import Task\n"
        "from queenslab_solvers.textbook import Textbook\n"
        "class Lopsided(Textbook):\n"
        "    def solve(self, task):\n"
        "        answer, board = super().solve(Task(task.instance)), task.instance\n"
        "        count = 10**6 + ((0, 1) in board.blocked)\n"
        "        return replace(answer, count=count) if task.counting else answer\n"
    )
    board = Queens(15, blocked=[(0, 1)])
    with Pool(1) as pool:
        solvers = pool.describe([str(tmp_path / "lopsided.py")])
        [case] = cases.examine([board], solvers, cases.Runner(pool, Conditions()), 1)
    [fault] = finding_of(case).faults
    assert (fault.kind, "on the board as it stands" in fault.evidence) == ("wrong count", True)


@pytest.mark.slow
def test_a_replay_works_from_another_folder(cli, tmp_path):
    shutil.copy(HERE / "faulty.py", tmp_path)
    spec = "faulty.py:fault=wrong_at_odd_sizes"
    done = cli("check", "-n", 5, "--queens", "", "-s", spec, "-s", "textbook", "-o", "failures")
    again = replay(done.stdout.partition("Replay: ")[2].splitlines()[0])
    assert (again.returncode, "wrong verdict" in again.stdout) == (1, True)


def test_shrinking_says_when_its_time_ran_out(monkeypatch):
    monkeypatch.setattr(check, "SHRINK_SECONDS", 0)
    solvers = [faulty("wrong_at_odd_sizes"), "textbook"]
    [failure] = queenslab.check(Queens(9), solvers=solvers).failures
    assert (failure.case, failure.minimal) == (Queens(9), False)
    assert "ran out of time" in str(failure)


def test_a_fault_that_needs_earlier_runs_is_flagged(tmp_path):
    (tmp_path / "tired.py").write_text(
        "from queenslab_solvers.textbook import Textbook\n"
        "class Tired(Textbook):\n"
        "    lives = [1]\n"
        "    def solve(self, task):\n"
        "        return self.lives.pop() and super().solve(task)\n"
    )
    solvers = [tmp_path / "tired.py", "textbook"]
    [failure] = queenslab.check([Queens(4), Queens(5)], solvers=solvers, jobs=1).failures
    assert not failure.repeats
    assert "fresh process" in str(failure)


def test_json_has_one_line_for_each_instance_in_order(cli):
    grid = "-n", "5..6", "-k", 1, "--samples", 4
    done = cli("check", *grid, "-s", "textbook", "-s", "constraint", "--json")
    assert done.returncode == 0
    boards = list(queenslab.generate("5..6", 1, samples=4))
    records = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(r["instance"], r["count"]) for r in records] == [
        (board.id, len(oracle.solutions(board))) for board in boards
    ]


def test_real_solvers_raise_no_false_alarm():
    boards = libraries.instances(seed=99, count=85)[50:]
    outcome = queenslab.check(boards)
    assert outcome.passed, outcome
    assert outcome.compared == len(boards)


PROVE = "check", "-n", 6, "--queens", "a6", "-s", "textbook", "-s", "constraint", "--prove"


def test_a_proof_is_checked_and_saved(cli, tmp_path):
    drup = pytest.importorskip("drup")
    done = cli(*PROVE, "-o", "a,b")
    assert (done.returncode, "unsolvable, proof-checked" in done.stdout) == (0, True)
    formula, proof = sorted((tmp_path / "a,b" / "proofs").iterdir())
    assert drup.check_proof_from_files(formula, proof).outcome == drup.Outcome.VALID


@pytest.mark.slow
def test_a_corrupted_proof_is_rejected(cli, tmp_path):
    pytest.importorskip("drup")
    corrupt = "from queenslab_solvers.sat.engines import Engine\nEngine.proof = lambda _: ['0']\n"
    done = cli(*PROVE, env=patched(tmp_path, corrupt))
    assert done.returncode == 1
    assert "drup rejected its proof" in done.stdout
    assert "proof-checked" not in done.stdout


@pytest.mark.slow
def test_proving_without_the_checker_says_how_to_get_it(cli, tmp_path):
    done = cli(*PROVE, env=patched(tmp_path, "import sys\nsys.modules['drup'] = None\n"))
    assert (done.returncode, "[proofs]" in done.stderr) == (2, True)


@pytest.mark.parametrize("flags", [("--for", "0"), ("--for", "nan"), ("--seed", "-1"), ("-k", "3")])
def test_bad_flags_are_refused(cli, flags):
    done = cli("check", *flags)
    assert (done.returncode, done.stdout) == (2, "")
    assert flags[0].replace("-k", "needs -n") in done.stderr
