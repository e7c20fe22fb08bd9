import json
import signal
import subprocess
import sys

import pytest

import queenslab
from queenslab import Queens
from queenslab.core.run import Conditions
from queenslab.harness.pool import Pool

# Enough boards for the faulty one to have neighbours in its batch.
BOARDS = [Queens(4)] * 40 + [Queens(5)] + [Queens(6), Queens(3)] * 5


@pytest.mark.parametrize(
    ("options", "status", "cause"),
    [
        ("does=hang", "timeout", None),
        pytest.param("does=daemon+hang", "timeout", None, marks=pytest.mark.slow),
        ("does=daemon", "solvable", None),
        ("does=fork", "solvable", None),
        ("does=thread", "solvable", None),
        ("does=read", "solvable", None),
        ("does=flood", "solvable", None),
        ("does=flood+words+segfault", "error", "about to fall"),
        ("does=daemon+segfault", "error", "SIGSEGV"),
        ("does=abort", "error", "SIGABRT"),
        ("does=exit", "error", "exited with code 0 and no answer"),
        ("does=sys-exit", "error", "SystemExit"),
        ("does=raise", "error", "ValueError: bad luck (unruly.py:"),
        ("does=words+raise", "error", "about to fall"),
        ("does=eat", "memout", None),
        ("does=eat-in-child", "memout", None),
        ("does=spike", "memout", None),
        ("does=memory-error", "memout", "out of memory"),
        ("says=nothing", "error", "not a queenslab.Answer"),
        ("says=nonsense", "error", "'perhaps' is not one of"),
        ("says=yes", "error", "no solution to check"),
        ("says=bad-counter", "error", "branches is not a whole number"),
        ("says=diagonal", "wrong", "share a diagonal"),
        ("says=object", "wrong", "expected a list"),
    ],
)
def test_a_misbehaving_solver_spoils_only_its_own_run(
    unruly, options, status, cause, tmp_path, monkeypatch, processes_here, capfd
):
    monkeypatch.chdir(tmp_path)
    conditions = Conditions(time_limit=3 if status == "timeout" else None, memory_limit=100)
    with Pool(1) as pool:
        solvers = pool.describe([f"{unruly}:{options}"])
        runs = [run for _, [run], _ in pool.runs(BOARDS, solvers, conditions)]
    monkeypatch.undo()

    neighbours = ["solvable", "unsolvable"] * 5
    assert [run.status for run in runs] == ["solvable"] * 40 + [status] + neighbours
    assert runs[40].message is None if cause is None else cause in runs[40].message
    assert len(runs[40].message or "") < 4000
    assert not processes_here()
    assert capfd.readouterr() == ("", "")


def test_a_solver_that_stops_by_itself_keeps_its_counters_but_no_partial_count(unruly):
    run = queenslab.solve(Queens(5), f"{unruly}:says=timeout", count=True)
    assert (run.status, run.branches, run.backtracks, run.count) == ("timeout", 77, 70, None)


@pytest.mark.usefixtures("real_workers")
def test_an_answer_after_the_limit_is_a_timeout(unruly):
    run = queenslab.solve(Queens(5), f"{unruly}:does=dawdle", time_limit=0.5)
    assert (run.status, run.solution) == ("timeout", None)


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM, signal.SIGINT])
@pytest.mark.slow
def test_nothing_outlives_a_killed_command(unruly, launch, processes_here, wait_until, number):
    command = launch("solve", "-n", 5, "-s", f"{unruly}:does=daemon+hang")
    wait_until(lambda: len(processes_here()) >= 4)  # the command, keeper, worker and daemon
    command.send_signal(number)
    assert command.wait(30) == (130 if number == signal.SIGINT else -number)
    wait_until(lambda: not processes_here(), 10)


def test_a_script_needs_no_main_guard(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import queenslab\n"
        "print('once')\n"
        "print(queenslab.solve(queenslab.Queens(6), 'textbook', count=True).count)\n"
    )
    done = subprocess.run([sys.executable, script], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("once\n4\n", "")


def test_results_come_in_input_order_whoever_finishes_first(unruly, cli):
    sizes = [5, 4, 6, 1, 2, 4]
    boards = "".join(json.dumps({"n": n}) + "\n" for n in sizes)
    solvers = "-s", f"{unruly}:does=dawdle+flood", "-s", "textbook"
    done = cli("solve", "-", *solvers, "--jobs", 2, "--json", input=boards)
    runs = [(run["n"], run["solver"][:6]) for run in map(json.loads, done.stdout.splitlines())]
    assert runs == [(n, solver) for n in sizes for solver in ("unruly", "textbo")]
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.usefixtures("real_workers")
def test_the_instances_own_memory_is_not_charged_to_the_solver(tmp_path, cli):
    (tmp_path / "idle.py").write_text(
        "import time, queenslab\n"
        "class Idle(queenslab.Solver):\n"
        "    def solve(self, task):\n"
        "        time.sleep(0.1)\n"
        "        return queenslab.Answer('unknown')\n"
    )
    grid = "-n", 100_000, "-k", 97_500, "--samples", 1
    done = cli("compare", *grid, "-s", "idle.py", "--memory-limit", 5, "--no-report", "-o", "s")
    assert "1 unknown" in done.stderr


@pytest.mark.usefixtures("real_workers")
def test_a_crash_is_not_given_an_earlier_runs_words(unruly):
    with Pool(1) as pool:
        chatty, crashing = pool.describe([f"{unruly}:does=words", f"{unruly}:does=abort"])
        assert pool.run(Queens(5), chatty, Conditions()).message is None
        assert "about to fall" not in pool.run(Queens(5), crashing, Conditions()).message


def test_a_solver_cannot_certify_its_own_answer(unruly):
    run = queenslab.solve(Queens(5), f"{unruly}:says=proved")
    assert (run.status, run.proved) == ("unsolvable", False)
