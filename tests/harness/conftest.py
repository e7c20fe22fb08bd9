import json
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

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
