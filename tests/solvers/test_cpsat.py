import subprocess
import sys

import pytest

from queenslab import Queens, Status

MODELS = ["cpsat", "cpsat:model=integer"]


@pytest.mark.parametrize("threads", [2, 8])
def test_counting_is_exact_however_many_threads_are_asked_for(ask, threads):
    assert ask(f"cpsat:threads={threads}", Queens(8), count=True).count == 92


def test_several_threads_decide(ask):
    board = Queens(12, [(0, 3)])
    assert board.fault(ask("cpsat:threads=2", board).solution) is None


@pytest.mark.parametrize("spec", MODELS)
def test_with_no_time_left_it_offers_no_solution(ask, spec):
    answer = ask(spec, Queens(30), time_limit=0)
    assert (answer.status, answer.solution) == (Status.TIMEOUT, None)


def test_branches_are_not_inflated_by_probing(ask):
    assert 0 < ask("cpsat", Queens(8)).branches < 150  # The library's defaults report 485.


def test_pythons_ctrl_c_handler_survives_a_solve():
    script = """
import os, signal, sys, time
from queenslab import Queens, Task
from queenslab.registry import load_solver
signal.signal(signal.SIGINT, lambda *_: sys.exit(7))
load_solver("cpsat")[0].solve(Task(Queens(8)))
os.kill(os.getpid(), signal.SIGINT)
time.sleep(30)
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 7
