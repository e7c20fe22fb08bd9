import json
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

import psutil
import pytest

import queenslab
from queenslab.study.results import Results


@pytest.fixture(scope="session")
def unruly():
    return str(Path(__file__).with_name("unruly.py"))


@pytest.fixture(scope="session")
def wait_until():
    def wait(condition, seconds=60):
        give_up = time.monotonic() + seconds
        while not (result := condition()):
            assert time.monotonic() < give_up, "the condition never came true"
            time.sleep(0.01)
        return result

    return wait


@pytest.fixture
def launch(tmp_path):
    """Start a module of this Python in the test's folder, and end it after the test."""
    started = []

    def start(*arguments, module="queenslab", **options):
        options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL} | options
        command = [sys.executable, "-m", module, *map(str, arguments)]
        started.append(subprocess.Popen(command, cwd=tmp_path, text=True, **options))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()


@pytest.fixture
def processes_here(tmp_path):
    """The living processes whose working folder is the test's: all that a command started."""

    def find():
        everyone = psutil.process_iter(["cwd", "status"])
        return [
            p for p in everyone if p.info["cwd"] == str(tmp_path) and p.info["status"] != "zombie"
        ]

    return find


@pytest.fixture
def rows(tmp_path):
    """A study's exported rows, without their times."""

    def read(folder):
        return [
            {key: value for key, value in row.items() if not key.endswith(("seconds", "megabytes"))}
            for row in json.loads(json.dumps(list(Results(tmp_path / folder).rows())))
        ]

    return read


@pytest.fixture
def killed_and_resumed(launch, unruly, wait_until, tmp_path):
    """The count for seven queens, from a split that is killed when some parts are stored."""
    folder, solver = tmp_path / "parts", f"{unruly}:pause=0.2"

    def stored():
        address = f"file:{folder}/results.sqlite?mode=ro"
        with suppress(sqlite3.Error), closing(sqlite3.connect(address, uri=True)) as db:
            return db.execute("SELECT entry, invocation FROM runs").fetchall()
        return []

    def count(scheduler=None):
        where = ("--scheduler", scheduler) if scheduler else ("-j", 1)
        first = launch(
            "solve", "-n", 7, "--count", "--split", 12, "-o", folder, "-s", solver, *where
        )
        wait_until(stored)
        first.kill()
        first.wait()
        before = stored()
        settings = {"count": True, "split": 12, "folder": folder, "jobs": 1, "scheduler": scheduler}
        run = queenslab.solve(queenslab.Queens(7), solver, **settings)
        assert set(before) < set(stored())
        assert len(stored()) == run.counters["parts"]
        return run.count

    return count
