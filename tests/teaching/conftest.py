import sys

import pytest
from typer.testing import CliRunner

from queenslab.cli import app
from queenslab.plugins import loader


@pytest.fixture
def run(tmp_path, monkeypatch, catalogue):
    """`queenslab trace` in an empty folder, and in this process, which is much quicker."""
    monkeypatch.chdir(tmp_path)
    # Later tests must not find the files that this one has loaded.
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.setattr(loader, "_loaded", {})

    def invoke(*arguments, input=""):
        words = ["trace", *map(str, arguments)]
        return CliRunner().invoke(app, words, input=input, catch_exceptions=False)

    return invoke
