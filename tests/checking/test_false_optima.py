"""`check` and `explain` on instances that have an objective."""

import math
import random
import shlex
from pathlib import Path

import pytest

import queenslab
from models import NEWER_KINDS, optimum, rich_model, small_enough, with_objective
from queenslab.checking import cases, check
from queenslab.checking.findings import finding_of
from queenslab.checking.oracle import Enumeration, search

LOADS = Path(__file__).with_name("loads.py")
OPTIMISER = Path(__file__).parents[1] / "harness" / "optimisers.py"
SMALL = {"seconds": 3600, "time_limit": 60, "jobs": 1}


@pytest.fixture(scope="module")
def load():
    return queenslab.use(LOADS).Load


@pytest.fixture(autouse=True)
def unhurried(monkeypatch):
    monkeypatch.setattr(check, "SHRINK_SECONDS", math.inf)
    monkeypatch.setattr(check, "candidate_limits", lambda limits, _: limits)


def checked(instance, *habits, **settings):
    solvers = [f"{OPTIMISER}:does={habit}" for habit in habits]
    return queenslab.check([instance], solvers=[*solvers, "textbook"], **SMALL, **settings)


def test_exhaustive_search_finds_the_optimum():
    chance = random.Random(5)
    for kind in (queenslab.KINDS + NEWER_KINDS) * 3:
        make = lambda c, kind=kind: with_objective(c, rich_model(c, kind))  # noqa: E731
        instance, expected = small_enough(make, chance, 200)
        best = search(instance).solution
        assert (best and instance.objective_of(best)) == optimum(instance, expected), instance


def test_a_search_that_stops_early_keeps_a_checked_solution(load):
    found = search(load(30, (3,)), steps=5000)
    assert found.count is None
    assert found.solution
    assert not load(30, (3,)).fault(found.solution)


def test_relatives_with_other_optima_raise_no_alarm(load):
    outcome = checked(load(5, (0, 1)), "right")
    assert outcome.passed, outcome
    [finding] = outcome.findings
    assert (finding.objective, finding.optimal) == (3 + 5 + 20, True)
    assert "solvable, 5 solutions, optimum 28" in str(finding)


@pytest.mark.parametrize(
    ("habit", "kind", "words"),
    [
        ("second-best", "wrong optimum", "an objective of 0 is optimal, but textbook found"),
        ("false-bound", "wrong bound", "an objective of 0 cannot be beaten, but textbook found"),
        ("forgets", "wrong optimum", "it called 0 optimal, but it had itself found 1"),
    ],
)
def test_a_false_claim_is_convicted_shrunk_and_replayed(
    load, cli, tmp_path, monkeypatch, habit, kind, words
):
    monkeypatch.chdir(tmp_path)
    outcome = checked(load(5, (1,)), habit, folder=tmp_path)
    [failure] = outcome.failures
    assert (failure.fault.kind, failure.case, failure.repeats) == (kind, load(1), True)
    assert failure.fault.solver.startswith("optimisers.py")
    assert words in failure.fault.evidence
    assert "solution: [1, 0]" in str(failure)
    if habit == "second-best":
        again = cli(*shlex.split(failure.replay.partition("&& queenslab ")[2]))
        assert (again.returncode, kind in again.stdout) == (1, True), again.stderr


def test_exhaustive_search_alone_convicts(load):
    run = queenslab.solve(load(3), solver=f"{OPTIMISER}:does=second-best")
    [fault] = finding_of(cases.Case(load(3), search(load(3)), [run])).faults
    assert fault.evidence.endswith("exhaustive search found a checked solution with 4")
    assert (fault.kind, fault.solution) == ("wrong optimum", [1, 0, 1, 0])


def test_another_solver_convicts_where_the_search_finds_nothing(load, monkeypatch):
    monkeypatch.setattr(cases, "search", lambda *_: Enumeration())
    [failure] = checked(load(2), "second-best").failures
    assert (failure.fault.kind, failure.case) == ("wrong optimum", load(1))


def test_a_crash_after_a_solution_does_not_blame_the_problem(load):
    [failure] = checked(load(1), "crashes").failures
    assert (failure.fault.kind, failure.fault.solution) == ("crash", None)


def test_a_problem_that_is_always_solvable_passes(load, monkeypatch):
    monkeypatch.setattr(check, "ALWAYS_SOLVABLE", math.inf)
    monkeypatch.setattr(check, "OPENING_SECONDS", 60)
    solvers = ["textbook", "classic"]
    outcome = queenslab.check(generator="loads", solvers=solvers, **SMALL | {"seconds": 0.01})
    assert outcome.passed, outcome
    assert outcome.solvable == outcome.instances == check.OPENING


def test_explain_only_decides(load):
    found = queenslab.explain(load(3, (1,)), solver=f"{OPTIMISER}:does=crashes")
    assert (found.status, found.failed, found.note) == ("solvable", False, None)
