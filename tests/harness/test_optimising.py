"""Optimising through the harness: limits, faults, splitting, resuming and merging."""

import json
import random
import signal
import sqlite3
import threading
import time
from contextlib import closing
from functools import cache
from pathlib import Path

import pytest

import queenslab
from models import (
    NEWER_KINDS,
    Described,
    optimum,
    rich_model,
    small_enough,
    solutions,
    with_objective,
)
from queenslab import KINDS
from queenslab.checking.judge import any_amiss, claim_of, judge
from queenslab.harness.pool import Pool
from queenslab.report.analysis import evidence
from queenslab.study.results import Results

OPTIMISER = str(Path(__file__).with_name("optimisers.py"))
PURSE = Described(
    [[0, 1]] * 4,
    [("linear", range(4), [3, 4, 5, 6], "<=", 10), ("maximise", range(4), [4, 5, 6, 8])],
)
"""Its best sums are 13, 12 and 11."""
PLUGIN = """
from dataclasses import dataclass
import queenslab

@dataclass(frozen=True)
class Purse(queenslab.Instance):
    problem = "best-purse"
    room: int = 10

    def build(self, model):
        taken = [model.variable([0, 1]) for _ in range(4)]
        model.linear(taken, [3, 4, 5, 6], "<=", self.room)
        model.minimise(taken, [-4, -5, -6, -8])
"""


@cache
def cases():
    chance = random.Random(3)
    makers = [lambda c, k=k: with_objective(c, rich_model(c, k)) for k in (KINDS + NEWER_KINDS) * 3]
    return [small_enough(make, chance, 200) for make in makers]


def assert_optimal(run, instance, expected):
    best = optimum(instance, expected)
    assert (run.mode, run.objective) == ("optimise", best), (instance, run)
    assert run.status == ("optimal" if expected else "unsolvable"), (instance, run)
    assert run.solution in (expected or [None]), instance
    assert run.bound == best


def test_the_cases_have_both_senses_negative_optima_and_no_solution():
    optima = [optimum(*case) for case in cases()]
    assert optima.count(None) > 3 < sum(x is not None and x < 0 for x in optima)
    assert {instance.objective_sense() for instance, _ in cases()} == {"minimise", "maximise"}


@pytest.mark.parametrize(
    "solver",
    [
        *("backtrack", "backtrack:order=static", "textbook", "classic:backjump=true", "constraint"),
        *("sat", "cpsat", "mip", "clingo", "choco"),
        pytest.param("minizinc", marks=pytest.mark.slow),
    ],
)
def test_every_complete_solver_finds_and_proves_the_optimum(solver):
    try:
        queenslab.solve(PURSE, solver)
    except queenslab.InputError as error:
        assert " install " in str(error)  # noqa: PT017
        pytest.skip(str(error))
    for instance, expected in cases():
        run = queenslab.solve(instance, solver)
        assert_optimal(run, instance, expected)
        steps = [
            claim_of(run).with_objective(run.sense, x, None).cost for _, x in run.improvements or ()
        ]
        assert steps == sorted(set(steps), reverse=True)
        assert steps[-1:] == [claim_of(run).cost] * bool(expected)


def test_a_driven_solver_crosses_a_wide_objective_in_few_steps():
    instance = Described([("range", 0, 10**9, 1), [0, 1]], [("maximise", [0, 1], [1, -1])])
    run = queenslab.solve(instance, "constraint")
    assert (run.status, run.objective) == ("optimal", 10**9 - 1)
    assert len(run.improvements) < 100


def test_counting_listing_and_explaining_pass_over_the_objective():
    count = len(solutions(PURSE))
    run = queenslab.solve(PURSE, "textbook", count=True)
    assert (run.status, run.mode, run.count, run.objective) == ("solvable", "count", count, None)
    assert len(queenslab.solve(PURSE, "mip", solutions="all").solutions) == count
    assert queenslab.explain(PURSE, "textbook").status == "solvable"


def test_local_search_gives_a_solution_and_claims_nothing():
    run = queenslab.solve(PURSE, "minconflicts")
    assert (run.status, run.bound) == ("solvable", None)
    assert run.objective == PURSE.objective_of(run.solution)


@pytest.mark.parametrize("takes", [False, True])
def test_a_program_optimises_only_if_it_says_so(tmp_path, takes):
    (file := tmp_path / "program.py").write_text(
        "import json\nmode = json.loads(input())['mode']\n"
        "status = 'optimal' if mode == 'optimise' else 'solvable'\n"
        "print(json.dumps({'status': status, 'solution': [0, 1, 0, 1]}))"
    )
    run = queenslab.solve(PURSE, f"external:optimises={takes},command=python3 {file}")
    assert (run.status, run.objective) == ("optimal" if takes else "solvable", 13)


def test_a_solver_that_is_killed_at_the_limit_keeps_its_last_solution():
    run = queenslab.solve(PURSE, f"{OPTIMISER}:does=hangs", time_limit=0.2)
    assert (run.status, run.objective, run.bound) == ("solvable", 12, 16)
    assert run.solution == [1, 0, 0, 1]
    assert [x for _, x in run.improvements] == [0, 4, 5, 6, 8, 9, 10, 11, 12]


@pytest.mark.parametrize(
    ("does", "status", "objective", "kind"),
    [
        ("crashes", "error", 12, "crash"),
        ("invents", "wrong", None, "invalid solution"),
        ("forgets", "wrong", 13, "wrong optimum"),
        ("overshoots", "wrong", 13, "wrong bound"),
        ("second-best", "optimal", 12, "wrong optimum"),
        ("false-bound", "timeout", None, "wrong bound"),
    ],
)
def test_one_better_solution_convicts_a_false_claim(tmp_path, does, status, objective, kind):
    specs = [f"{OPTIMISER}:does={does}", "textbook"]
    bad, good = (queenslab.solve(PURSE, spec) for spec in specs)
    assert (bad.status, bad.objective) == (status, objective)
    verdict = judge([claim_of(bad), claim_of(good)])
    assert (verdict.amiss, verdict.cost, verdict.floor) == ({claim_of(bad): kind}, -13, -13)
    queenslab.compare(PURSE, tmp_path, solvers=specs, jobs=1, report=False)
    assert any_amiss(Results(tmp_path).claims())
    faults = evidence.judge(Results(tmp_path).runs)["fault"].dropna().tolist()
    assert [x.split()[-1] for x in faults] == kind.split()[-1:]


def test_a_better_bound_counts_without_a_better_solution():
    run = queenslab.solve(PURSE, f"{OPTIMISER}:does=tightens")
    assert (run.objective, run.bound, len(run.improvements)) == (12, 13, 9)


def test_an_incomplete_solver_proves_nothing_whatever_it_says():
    run = queenslab.solve(PURSE, f"{OPTIMISER}:does=wanders")
    assert (run.status, run.objective, run.bound) == ("solvable", 12, None)


def test_a_driven_solver_that_finds_what_it_denied_is_stopped_and_convicted():
    instance = Described([list(range(1000))], [("maximise", [0], [1])])
    run = queenslab.solve(instance, f"{OPTIMISER}:does=denies")
    assert (run.status, run.objective) == ("wrong", 900)


@pytest.fixture
def interrupt(monkeypatch):
    """Press Ctrl-C once a run has found something."""
    real = Pool.submit

    def press(pool):
        while not any(len(run.found) == 9 for run in pool.under_way()):
            time.sleep(0.01)
        time.sleep(0.15)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    def submit(pool, batch):
        monkeypatch.setattr(Pool, "submit", real)
        threading.Thread(target=press, args=[pool], daemon=True).start()
        real(pool, batch)

    monkeypatch.setattr(Pool, "submit", submit)


def test_ctrl_c_keeps_the_best_solution(interrupt):
    with pytest.raises(KeyboardInterrupt) as caught:
        queenslab.solve(PURSE, f"{OPTIMISER}:does=waits")
    assert (caught.value.run.status, caught.value.run.objective) == ("solvable", 12)


def test_ctrl_c_gives_the_best_solution_of_a_split(interrupt, tmp_path):
    with pytest.raises(KeyboardInterrupt) as caught:
        queenslab.solve(PURSE, f"{OPTIMISER}:does=waits", split=1, folder=tmp_path, jobs=1)
    assert (caught.value.run.status, caught.value.run.objective) == ("solvable", 12)


def test_an_interrupted_study_stores_it_and_runs_it_again(interrupt, tmp_path):
    settings = {"solvers": f"{OPTIMISER}:does=waits", "jobs": 1, "report": False}
    with pytest.raises(KeyboardInterrupt):
        queenslab.compare(PURSE, tmp_path, time_limit=60, **settings)
    [row] = Results(tmp_path).rows()
    assert (row["objective"], row["time_limit"] < 60) == (12, True)


def test_interrupting_a_resumed_study_loses_no_better_solution(request, tmp_path):
    settings = {"solvers": f"{OPTIMISER}:does=waits", "jobs": 1, "report": False}
    queenslab.compare(PURSE, tmp_path, time_limit=0.1, **settings)
    request.getfixturevalue("interrupt")
    with pytest.raises(KeyboardInterrupt):
        queenslab.compare(PURSE, tmp_path, time_limit=60, **settings)
    [row] = Results(tmp_path).rows()
    assert (row["objective"], row["time_limit"]) == (13, 0.1)


def test_solve_shows_the_improvements_and_ends_with_the_result(cli, tmp_path, catalogue):
    (tmp_path / "purse.py").write_text(PLUGIN)
    common = "solve", "--plugin", "purse.py", "-p", "room=10"
    done = cli(*common, "-s", "textbook")
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "optimal: -13")
    assert "textbook found -13 after" in done.stderr
    done = cli(*common, "-s", f"{OPTIMISER}:does=hangs", "--time-limit", 0.2)
    assert done.stdout.splitlines()[-1] == "best found -12; at least -16"
    done = cli(*common, "-s", f"{OPTIMISER}:does=second-best", "-s", "sat", "--json")
    assert (done.returncode, "disagree" in done.stderr) == (1, True)
    assert [json.loads(x)["objective"] for x in done.stdout.splitlines()] == [-12, -13]


def test_the_parts_of_a_split_give_the_optimum(tmp_path):
    for number, (instance, expected) in enumerate(cases()[::7]):
        run = queenslab.solve(instance, "textbook", split=5, folder=tmp_path / str(number), jobs=1)
        assert_optimal(run, instance, expected)


def test_parts_that_are_not_proved_give_the_best_of_them_and_the_weakest_bound(tmp_path):
    spec = f"{OPTIMISER}:does=hangs"
    run = queenslab.solve(PURSE, spec, split=2, folder=tmp_path, time_limit=0.1, jobs=1)
    assert run.status == "solvable"
    assert run.objective < 13 < run.bound
    assert queenslab.solve(PURSE, spec, split=2, folder=tmp_path, jobs=1).status == "optimal"


def test_the_solution_of_a_run_that_crashed_is_kept_by_a_split_and_a_merge(tmp_path):
    spec, settings = f"{OPTIMISER}:does=crashes", {"jobs": 1, "report": False}
    run = queenslab.solve(PURSE, spec, split=1, folder=tmp_path / "parts", jobs=1)
    assert (run.status, run.objective, "error" in run.message) == ("solvable", 12, True)
    for folder in "ab":
        queenslab.compare(PURSE, tmp_path / folder, solvers=spec, **settings)
    with closing(sqlite3.connect(tmp_path / "a" / "results.sqlite")) as db, db:
        db.execute("UPDATE runs SET status = 'timeout', objective = NULL, solution = NULL")
    merged = queenslab.merge([tmp_path / "a", tmp_path / "b"], tmp_path / "c", report=False)
    assert list(merged.runs["objective"]) == [12]


def test_a_higher_limit_runs_an_unproved_run_again_and_a_merge_keeps_the_proof(tmp_path):
    def study(folder, limit):
        settings = {"solvers": f"{OPTIMISER}:does=hangs", "jobs": 1, "report": False}
        queenslab.compare(PURSE, tmp_path / folder, time_limit=limit, **settings)
        with closing(sqlite3.connect(tmp_path / folder / "results.sqlite")) as db:
            return db.execute("SELECT invocation, status, objective FROM runs").fetchall()

    assert study("a", 0.1) == study("a", 0.1) == study("b", 0.1) == [(1, "solvable", 12)]
    assert study("a", 60) == study("a", 90) == [(3, "optimal", 13)]
    for number, order in enumerate(["ab", "ba"]):
        merged = queenslab.merge(
            [tmp_path / x for x in order], tmp_path / str(number), report=False
        )
        assert merged.runs[["status", "objective", "sense"]].values.tolist() == [
            ["optimal", 13, "maximise"]
        ]


def test_a_merge_refuses_to_hide_a_false_optimum(tmp_path):
    for folder in "ab":
        queenslab.compare(PURSE, tmp_path / folder, solvers="textbook", jobs=1, report=False)
    with closing(sqlite3.connect(tmp_path / "b" / "results.sqlite")) as db, db:
        db.execute("UPDATE runs SET objective = 12, bound = 12")
    with pytest.raises(queenslab.InputError, match="differently"):
        queenslab.merge([tmp_path / "a", tmp_path / "b"], tmp_path / "c", report=False)
