import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from queenslab.plugins.problems import _catalogue

REFERENCE = Path(__file__).resolve().parents[2] / "shared" / "data"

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
    for name, known in vars(_catalogue.__wrapped__()).items():
        monkeypatch.setattr(_catalogue(), name, known)


@pytest.fixture
def cli(tmp_path):
    """Run the real command in an empty folder, and return the finished process."""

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
