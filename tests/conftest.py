import gc
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from queenslab.harness import process
from support import forked_workers
from support.in_process import fresh_catalogue, run_command

ROOT = Path(__file__).resolve().parents[1]
REFERENCE = ROOT.parent / "shared" / "data"

os.environ["XDG_CACHE_HOME"] = str(ROOT / "build" / "cache")  # Leave the user's own alone.
os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Its idle threads spin, and other tests need the cores.
process.subprocess = forked_workers.stand_in()

# A shell starts background jobs with Ctrl-C ignored, and some tests press it.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


def pytest_collection_finish():
    gc.freeze()  # Or each full collection would go through all that the libraries hold.


def pytest_runtest_setup(item):
    if item.get_closest_marker("reference") and not REFERENCE.is_dir():
        pytest.skip("the published data is not beside the checkout")


@pytest.fixture(scope="session")
def reference():
    """The folder of published data. Tests that use it are marked `reference`."""
    return REFERENCE


@pytest.fixture
def catalogue(monkeypatch):
    """Start from the built-in problems alone, and forget afterwards what the test has loaded."""
    fresh_catalogue(monkeypatch)


@pytest.fixture
def real_workers(monkeypatch):
    """Start workers as the product does, for tests of their memory, imports and lifetime."""
    monkeypatch.setattr(process, "subprocess", subprocess)


@pytest.fixture
def cli(tmp_path, real_cli):
    """Run a command in the test's folder, and return its `returncode`, `stdout` and `stderr`.

    It runs in this process, unless it is given what only a real one can take, such as `env`.
    """

    def run(*arguments, input="", **options):
        if options:
            return real_cli(*arguments, input=input, **options)
        done = run_command(list(map(str, arguments)), tmp_path, input)
        assert "Traceback" not in done.stderr, done.stderr
        return done

    return run


@pytest.fixture
def real_cli(tmp_path):
    """As `cli`, in a process of its own, which costs a second."""

    def run(*arguments, input="", timeout=300, **options):
        done = subprocess.run(
            [sys.executable, "-m", "queenslab", *map(str, arguments)],
            input=input,
            capture_output=True,
            text=True,
            cwd=tmp_path,
            timeout=timeout,
            **options,
        )
        assert "Traceback" not in done.stderr, done.stderr
        return done

    return run
