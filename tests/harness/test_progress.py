import os
import pty
from contextlib import suppress
from pathlib import Path

import pytest

import queenslab
from queenslab import Queens, terminal
from queenslab.harness.progress import Meter
from queenslab.harness.schedule import UnderWay

LATECOMER = Path(__file__).with_name("latecomer.py")


def shown(total, done, runs, before=0):
    said = []
    Meter(lambda *both: said.append(both), total, "parts", 600, before).update(done, [], runs)
    return said[-1]


def test_the_time_left_follows_from_the_pace_of_this_command_alone():
    assert shown(1, 0, [UnderWay(30, 0.25)]) == (0.25, "0:30 of at most 10:00, about 1:30 left")
    assert shown(10, 1, [UnderWay(20, None)], 5) == (0.6, "6/10 parts, 0:00, about 1:20 left")


def test_without_progress_there_is_no_estimate():
    assert shown(1, 0, [UnderWay(30, None)]) == (None, "0:30 of at most 10:00")
    assert shown(10, 0, [UnderWay(30, None)], 5) == (0.5, "5/10 parts, 0:00")


@pytest.mark.slow
@pytest.mark.parametrize(("quiet", "appears"), [(0.0, True), (600.0, False)])
def test_a_solvers_reports_reach_a_terminal_once_the_run_is_long(monkeypatch, quiet, appears):
    screen, other_end = pty.openpty()
    with open(other_end, "w") as stderr, monkeypatch.context() as patch:
        patch.setenv("TERM", "xterm")
        patch.setenv("COLUMNS", "100")
        patch.setattr("sys.stderr", stderr)
        patch.setattr(terminal, "QUIET_SECONDS", quiet)
        queenslab.solve(Queens(2), f"{LATECOMER}:does=report", time_limit=0.7)
    text = b""
    with suppress(OSError):  # So Linux ends a terminal's output.
        while more := os.read(screen, 4096):
            text += more
    os.close(screen)
    assert (b" left" in text, bool(text)) == (appears, appears)
