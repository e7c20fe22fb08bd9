import shutil
from contextlib import ExitStack, nullcontext
from functools import cache

import pytest
from typer.testing import CliRunner

from queenslab.cli import app
from queenslab.harness.pool import Pool
from queenslab.study.results import Results

SOLVER = """
from queenslab import Option
from queenslab_solvers.textbook import Textbook

class Mine(Textbook):
    options = (Option("colour", "red", ""), Option("size", 0, ""))
"""


@pytest.fixture(scope="session")
def warm(tmp_path_factory):
    """A folder, and pools that its studies share: starting workers would take most of the time."""
    with ExitStack() as opened:
        pool = cache(lambda *arguments: opened.enter_context(Pool(*arguments)))
        yield tmp_path_factory.mktemp("here"), lambda *arguments: nullcontext(pool(*arguments))


@pytest.fixture(autouse=True)
def here(warm, monkeypatch, catalogue):
    """An empty working folder, but for a solver with two options."""
    folder, pool = warm
    monkeypatch.setattr("queenslab.study.plan.Pool", pool)
    monkeypatch.chdir(folder)
    for path in folder.iterdir():
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    (folder / "mine.py").write_text(SOLVER)


@pytest.fixture
def command():
    """Run a command in this process, which spares starting Python."""

    def run(text, *more, status=0, input=None):
        words = [*text.split(), *more]
        words += ["--no-report"] * (words[0] in ("compare", "run", "merge"))
        words += ["--jobs", "1"] * (words[0] in ("compare", "run", "solve"))
        done = CliRunner().invoke(app, words, input=input, catch_exceptions=False)
        assert done.exit_code == status, done.output
        return done

    return run


@pytest.fixture
def rows():
    """A study's exported rows without their times, in an order that no store decides."""

    def read(folder):
        found = [
            {key: x for key, x in row.items() if not key.endswith(("seconds", "megabytes"))}
            for row in Results(folder).rows()
        ]
        return sorted(found, key=repr)

    return read
