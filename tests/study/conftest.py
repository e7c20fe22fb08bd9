import pytest
from typer.testing import CliRunner

from queenslab.cli import app
from queenslab.study.results import Results

SOLVER = """
from queenslab import Option
from queenslab_solvers.textbook import Textbook

class Mine(Textbook):
    options = (Option("colour", "red", ""), Option("size", 0, ""))
"""


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch, catalogue):
    """An empty working folder, but for a solver with two options."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(SOLVER)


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
