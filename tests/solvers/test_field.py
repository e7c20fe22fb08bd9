"""What is particular to MiniZinc, Choco, clingo and HiGHS. test_contract.py has the rest."""

import json
import os
import shutil
import subprocess

import pytest

from models import Described
from oracle import solutions
from queenslab import DeclinedError, InputError, Queens, Status, Task
from queenslab.plugins.problems import draw
from queenslab.plugins.solvers import load_solver

PIGEONS = Described([range(9)] * 10, [("all_different", range(10), [0] * 10)])


def test_a_missing_solver_is_listed_with_the_command_that_installs_it(cli, tmp_path):
    for package in "clingo", "pychoco":
        (tmp_path / f"{package}.py").write_text("import what_is_not_installed")
    bare = os.environ | {"PATH": str(tmp_path), "PYTHONPATH": str(tmp_path)}
    for name, command in {"clingo": "pip", "choco": "pip", "minizinc": "apt-get"}.items():
        done = cli("solve", "-n", 4, "-s", name, env=bare)
        assert (done.returncode, f"{command} install" in done.stderr) == (2, True)


@pytest.mark.parametrize("spec", ["minizinc", "choco"])
def test_all_different_is_the_solvers_own_which_counts_pigeons_without_a_search(ask, spec):
    answer = ask(spec, PIGEONS)
    assert (answer.status, answer.branches) == (Status.UNSOLVABLE, 0)


@pytest.mark.parametrize("spec", ["minizinc:consistency=own", "choco:consistency=value"])
def test_a_static_search_finds_the_lowest_solution_and_counts_nodes_and_failures(ask, spec):
    answer = ask(f"{spec},search=static", Queens(8))
    assert answer.solution == min(solutions(Queens(8)))
    assert answer.branches > answer.backtracks > 10


def test_minizinc_charges_compiling_to_building(solver):
    task = Task(Queens(5))
    assert solver("minizinc").solve(task).counters["propagations"] > 0
    assert task.build_seconds > 0.005  # Two programs have started.


@pytest.mark.skipif(not shutil.which("minizinc"), reason="needs minizinc")
def test_minizinc_takes_any_installed_back_end_and_names_them(ask, tmp_path, monkeypatch):
    listed = json.loads(subprocess.check_output(["minizinc", "--solvers-json"]))
    [gecode] = (one["extraInfo"] for one in listed if one["id"] == "org.gecode.gecode")
    plain = {"id": "org.example.plain", "name": "Plain", "version": "1", "stdFlags": ["-a", "-s"]}
    (tmp_path / "plain.msc").write_text(json.dumps(plain | {"executable": gecode["executable"]}))
    monkeypatch.setenv("MZN_SOLVER_PATH", str(tmp_path))
    assert ask("minizinc:solver=plain", Queens(7), count=True).count == 40
    table = ("table", [0, 1], [[0, 1], [2, 2], [1, 0]], True)
    assert ask("minizinc:solver=plain", Described([range(3)] * 2, [table]), count=True).count == 3
    with pytest.raises(InputError, match="did you mean 'plain'"):
        load_solver("minizinc:solver=plane")


@pytest.mark.parametrize("spec", ["minizinc", "choco"])
def test_a_sum_that_would_overflow_is_declined(ask, spec):
    model = Described([[0, 10**6]] * 3, [("linear", range(3), [10**4] * 3, "==", 10**10)])
    with pytest.raises(DeclinedError, match="cpsat takes it"):
        ask(spec, model)


def test_mip_refutes_a_blocked_quarter_which_searching_cannot(ask):
    quarter = [(row, column) for row in range(16) for column in range(16)]
    assert ask("mip", Queens(32, blocked=quarter)).status == Status.UNSOLVABLE


def test_mip_tells_apart_sums_that_differ_by_one_in_a_billion(ask):
    weights = [10**9, 10**9 - 2, 10**9 - 4]
    for total, status in (2 * 10**9 - 3, "unsolvable"), (2 * 10**9 - 4, "solvable"):
        model = Described([[0, 1]] * 3, [("linear", range(3), weights, "==", total)])
        assert ask("mip", model).status == status


def test_mip_stops_itself_at_the_limit(ask):
    assert ask("mip", draw("diagonals", 27, 25), time_limit=0.05).status == Status.TIMEOUT


def test_choco_matches_values_only_over_a_modest_span(ask):
    model = Described([[-(10**6), 0, 10**6]] * 3, [("all_different", range(3), [0] * 3)])
    with pytest.raises(DeclinedError, match="consistency=value takes it"):
        ask("choco", model)
    assert ask("choco:consistency=value", model, count=True).count == 6
