"""What a solver declares and counts, and the memory of a run, from the worker to the report."""

import csv
import json
import shlex
import sys

import pytest

import queenslab
from queenslab import Queens

pytestmark = pytest.mark.usefixtures("real_workers")

GUESSER = """
from queenslab import Answer, Status
from queenslab_solvers.textbook import Textbook

class Guesser(Textbook):
    complete = False
    counter_units = {"heat": "<b>joules</b>"}

    def solve(self, task):
        answer, n = super().solve(task), task.instance.n
        status = answer.status if answer.solution else Status.UNKNOWN
        return Answer(status, answer.solution, counters={"flips": n, "heat": n / 2})
"""
HUNGRY = """
import os, subprocess, sys, time
from queenslab import Answer, Solver, Status

class Hungry(Solver):
    def solve(self, task):
        n = task.instance.n
        if n == 1:
            crumbs = [b"x" * (5000 + i % 2) for i in range(40_000)]
            self.last_crumb = crumbs.pop()
        if n == 3:
            code = "import time; meal = b'x' * 200 * 2**20; time.sleep(0.5)"
            subprocess.run([sys.executable, "-S", "-c", code])
        if n == 5:
            for _ in range(3):
                if not os.fork():
                    time.sleep(0.2)
                    os._exit(0)
            time.sleep(0.1)
            os.wait(), os.wait(), os.wait()
        return Answer(Status.UNKNOWN)
"""


@pytest.mark.slow
def test_counters_and_their_units_are_stored_exported_and_shown(cli, tmp_path):
    (file := tmp_path / "guesser.py").write_text(GUESSER)
    boards = [Queens(n) for n in (2, 3, 4, 5, 9)]
    study = queenslab.compare(boards, tmp_path, solvers=[file, "textbook"], jobs=1)
    rows = list(csv.DictReader(cli("export", ".").stdout.splitlines()))
    assert [row["counters.flips"] for row in rows[::2]] == ["2", "3", "4", "5", "9"]
    assert study.runs["counters.heat"].dropna().tolist() == [1, 1.5, 2, 2.5, 4.5]
    table = study.table("counters").set_index("counter")
    assert table.loc["heat", ["unit", "runs", "mean", "max"]].tolist() == [
        "<b>joules</b>",
        3,
        3,
        4.5,
    ]
    assert table.loc["peak memory", "unit"].tolist() == ["MB", "MB"]
    assert "&lt;b&gt;joules" in (tmp_path / "report.html").read_text()
    standings = study.table("standings")[["solver", "instances", "solved"]].to_numpy().tolist()
    assert standings == [["textbook", 5, 5], ["guesser.py", 3, 3], ["virtual best", 5, 5]]
    assert "4 flips, 2 heat" in str(queenslab.solve(Queens(4), file))


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
def test_each_run_has_its_own_peak_of_memory_with_that_of_its_programs(tmp_path):
    (file := tmp_path / "hungry.py").write_text(HUNGRY)
    boards = [Queens(n) for n in (4, 1, 2, 3, 5)]
    study = queenslab.compare(boards, tmp_path, solvers=file, jobs=1, report=False)
    idle, *peaks = study.runs["peak_megabytes"]
    assert 5 < idle < 150
    assert [round((peak - idle) / 100) for peak in peaks] == [2, 0, 2, 0]
    assert peaks[-1] < 1.5 * idle  # Copies of the worker share its pages.


def test_an_external_programs_unknown_keys_get_one_warning(cli):
    answer = {"status": "unsolvable", "branchs": 3, "counters": {"checks": 12}}
    command = shlex.join([sys.executable, "-S", "-c", f"print({json.dumps(answer)!r})"])
    boards = '{"n": 2}\n{"n": 3}'
    done = cli("solve", "-", "-s", f"external:command={command}", "--json", input=boards)
    assert done.stderr.count("unknown key 'branchs'; did you mean 'branches'?") == 1
    runs = list(map(json.loads, done.stdout.splitlines()))
    assert [(run["status"], run["counters"]) for run in runs] == [
        ("unsolvable", {"checks": 12})
    ] * 2


@pytest.mark.slow
def test_checking_a_long_solution_is_not_on_the_solvers_clock(cli, tmp_path):
    (tmp_path / "long.py").write_text("""
import time
import queenslab

class Long(queenslab.Instance):
    problem = "long"

    def build(self, model):
        for _ in range(20_000):
            model.variable([0])

    def fault(self, solution):
        time.sleep(3)
""")
    arguments = "--plugin", "long.py", "-s", "textbook", "--time-limit", 2, "--json"
    done = cli("solve", "-", *arguments, input='{"problem": "long"}')
    assert json.loads(done.stdout)["status"] == "solvable"
