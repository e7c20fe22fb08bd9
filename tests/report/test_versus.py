import json

import numpy as np
import pytest

import queenslab
from queenslab import InputError
from queenslab.report.versus import versus

SOLVER = """
from dataclasses import replace
from queenslab_solvers.textbook import Textbook

class Mine(Textbook):
    def solve(self, task):
        answer = super().solve(task)
        return replace(answer, branches={} * answer.branches)
"""


def test_the_version_that_ran_last_is_the_one_on_trial(tmp_path):
    mine, boards = tmp_path / "mine.py", queenslab.generate(8, k=1, samples=8)
    ratios = []
    for times, label in (2, "Mine"), (1, None), (2, None):
        mine.write_text(SOLVER.format(times))
        solvers = [{"solver": str(mine), "label": label} if label else mine]
        study = queenslab.compare(boards, tmp_path / "s", solvers=solvers, jobs=1, report=False)
        ratios.append(study.versus("mine.py", "mine.py", measure="branches", fail_above=1.2).ratio)
    assert ratios == pytest.approx([1, 0.5, 2])


@pytest.mark.parametrize(
    ("lost", "gained", "fails"), [(22, 0, True), (28, 0, True), (3, 0, False), (10, 8, False)]
)
@pytest.mark.parametrize("status", ["timeout", "unknown"])
def test_unsolved_instances_cannot_hide_behind_the_ratio(run, analyse, lost, gained, fails, status):
    stopped = {"status": status, "branches": None}
    runs = [run("a", i, **stopped if i >= 28 - gained else {}) for i in range(28)]
    runs += [run("b", i, **stopped if i < lost else {}) for i in range(28)]
    assert versus(analyse(runs), "a", "b", "branches", 1.2).failed == fails


def test_a_solver_that_always_crashes_fails_the_gate(run, analyse):
    analysis = analyse([run("a", 0), run("b", 0, status="error", branches=None)])
    found = versus(analysis, "a", "b", "branches", 1.2).to_json()
    assert (found["failed"], found["ratio"], found["instances"]) == (True, None, 0)


def test_the_gate_compares_two_versions_of_one_file(cli, tmp_path):
    mine, boards = tmp_path / "mine.py", queenslab.generate("6..8", samples=2)
    for times in 1, 2:
        mine.write_text(SOLVER.format(times))
        solvers = [mine, "textbook"]
        queenslab.compare(boards, tmp_path / "s", solvers=solvers, jobs=1, report=False)
    gate = "--measure", "branches", "--fail-above", 1.2
    worse = cli("versus", "s", "mine.py", "mine.py", *gate, "--json")
    found = json.loads(worse.stdout)
    assert (worse.returncode, found["first"], found["second"]) == (1, "mine.py #1", "mine.py #2")
    assert [found[x] for x in ("ratio", "low", "high")] == pytest.approx([2, 2, 2])
    same = cli("versus", "s", "textbook", "mine.py #1", *gate)
    assert same.returncode == 0
    assert same.stdout.endswith("Passed: the interval is not all above 1.2×.\n")
    with pytest.raises(InputError, match=r"name one: 'mine\.py #1', 'mine\.py #2'"):
        queenslab.Study(tmp_path / "s").versus("textbook", "mine.py")


@pytest.mark.parametrize("seed", range(5))
def test_the_gate_fails_twice_the_branches_and_passes_the_same(run, analyse, seed):
    """Heavy-tailed counts, most of them zero, with times that say the opposite."""
    rng = np.random.default_rng(seed)
    counts = [*(rng.pareto(0.6, 6 + 40 * seed) + 1).astype(int), *[0] * 100]
    analysis = analyse(
        [
            run(name, i, branches=times * count, seconds=rng.uniform(1, 3) / times)
            for name, times in {"old": 1, "same": 1, "twice": 2}.items()
            for i, count in enumerate(counts)
        ]
    )
    assert versus(analysis, "old", "twice", "branches", 1.2).failed
    assert not versus(analysis, "old", "same", "branches", 1.2).failed
    assert not versus(analysis, "twice", "old", "branches", 1.2).failed
    assert not versus(analysis, "old", "twice", "branches", None).failed


def test_families_are_pooled_pair_by_pair(run, analyse):
    runs = [run("a", i, generator=("random", "blocked")[i % 2]) for i in range(20)]
    runs += [
        one | run("b", i, generator=one["generator"], branches=(2, 8)[i % 2])
        for i, one in enumerate(runs)
    ]
    found = versus(analyse(runs), "a", "b", "branches", None)
    assert (found.ratio, found.instances) == (pytest.approx(4), 20)


def test_a_wrong_answer_fails_the_gate_whatever_it_costs(run, analyse):
    runs = [run("a", i, branches=100) for i in range(9)] + [run("b", i) for i in range(8)]
    found = versus(analyse([*runs, run("b", 8, status="unsolvable")]), "a", "b", "branches", 1.2)
    assert found.failed
    assert "b was wrong or crashed on 1 instance" in str(found)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("a", "sat", "branches", None), "a counts placements and sat counts decisions"),
        (("a", "mute", "branches", None), "mute has no branches"),
        (("a", "sta", "seconds", None), "did you mean 'sat'"),
        (("a", "dear", "branches", 1.2), "The gate needs more instances"),
        (("a", "sat", "branch", None), "did you mean 'branches'"),
        (("a", "sat", "seconds", float("nan")), "must be over 0"),
    ],
)
def test_what_cannot_be_compared_is_refused(run, analyse, arguments, message):
    runs = [run("a", 0), run("sat", 0, branch_unit="decisions"), run("mute", 0, branches=None)]
    runs.append(run("dear", 0, branches=2))
    with pytest.raises(InputError, match=message):
        versus(analyse(runs), *arguments)


def test_counts_that_differ_from_the_first_solvers_fail_the_gate(run, analyse):
    counts = {"old": 4, "same": 4, "new": 5}
    runs = [run(s, e, mode="count", count=count) for e in range(9) for s, count in counts.items()]
    found = versus(analyse(runs), "old", "new", "branches", 1.2)
    assert found.failed
    assert found.text.endswith("Failed: the verdict or count of new is disputed on 9 instances.")
    assert not versus(analyse(runs), "old", "same", "branches", 1.2).failed


@pytest.mark.parametrize("generator", ["random", "blocked"])
def test_declined_instances_fail_the_gate(run, analyse, generator):
    runs = [run("a", e, generator=generator if e > 9 else "random") for e in range(30)]
    analysis = analyse(runs + [run("b", e) for e in range(10)])
    found = versus(analysis, "a", "b", "branches", 1.2)
    assert found.text.endswith("Failed: b declined or did not run 20 instances that a solved.")
    assert not versus(analysis, "b", "a", "branches", 1.2).failed


def test_a_version_that_declines_everything_fails_the_gate(tmp_path):
    mine, boards = tmp_path / "mine.py", queenslab.generate(8, k=1, samples=8)
    declining = "import queenslab\n" + SOLVER.format(1).replace(
        "answer = super().solve(task)", "raise queenslab.DeclinedError('no')"
    )
    for text in SOLVER.format(1), declining:
        mine.write_text(text)
        solvers = [mine, "textbook"]
        study = queenslab.compare(boards, tmp_path / "s", solvers=solvers, jobs=1, report=False)
    assert study.versus("mine.py", "mine.py", fail_above=1.2).failed


def test_time_outs_just_above_the_first_solvers_times_fail_the_gate(run, analyse):
    runs = [run("a", e, seconds=9) for e in range(30)]
    runs += [run("b", e, seconds=10, status="timeout") for e in range(30)]
    assert versus(analyse(runs), "a", "b", "seconds", 1.2).failed
