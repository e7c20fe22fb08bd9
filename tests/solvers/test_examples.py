import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings

from oracle import boards, solutions
from queenslab import Queens, Status
from queenslab.plugins.problems import draw

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
ONE_FILE = str(EXAMPLES / "mine.py")
PLUGIN_FILE = str(EXAMPLES / "plugin" / "queenslab_cover.py")
EXTERNAL = f"external:command={shlex.join([sys.executable, '-S', str(EXAMPLES / 'program.py')])}"
NAUCK = ("-n", 8, "--queens", "b4 d5", "--count", "--json")


@pytest.mark.parametrize(
    "spec",
    [ONE_FILE, EXTERNAL, PLUGIN_FILE, f"{PLUGIN_FILE}:pick=first"],
    ids=["one file", "external", "plugin", "plugin option"],
)
@settings(max_examples=20)
@given(board=boards())
def test_an_example_agrees_with_brute_force(ask, spec, board):
    expected = solutions(board)
    decided = ask(spec, board)
    assert decided.solution in expected if expected else decided.status == Status.UNSOLVABLE
    assert (ask(spec, board, count=True).count or 0) == len(expected)


def test_the_external_example_counts_the_empty_boards(ask):
    counts = [ask(EXTERNAL, Queens(n), count=True).count or 0 for n in range(1, 10)]
    assert counts == [1, 0, 0, 2, 10, 4, 40, 92, 352]


def test_the_plugin_takes_sudoku_and_the_program_declines_it(ask):
    puzzle = draw("sudoku", 4, 3)
    assert ask(PLUGIN_FILE, puzzle, count=True).count == len(solutions(puzzle))
    assert ask(EXTERNAL, puzzle).status == Status.UNKNOWN


@pytest.mark.parametrize("spec", [ONE_FILE, EXTERNAL], ids=["one file", "external"])
def test_an_example_runs_from_the_command_line(cli, spec):
    assert json.loads(cli("solve", *NAUCK, "-s", spec).stdout)["count"] == 2


@pytest.mark.slow
def test_the_installed_plugin_is_found_by_name(cli, tmp_path):
    source, target = shutil.copytree(EXAMPLES / "plugin", tmp_path / "source"), tmp_path / "site"
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--disable-pip-version-check"]
    install = [sys.executable, "-m", "pip", "install", "-q", *offline, "--target", target, source]
    subprocess.run(install, check=True, capture_output=True)
    environment = os.environ | {"PYTHONPATH": str(target)}
    run = json.loads(cli("solve", *NAUCK, "-s", "cover:pick=first", env=environment).stdout)
    assert (run["count"], run["solver"]) == (2, "cover:pick=first")
    assert run["solver_version"] == "queenslab-cover 1.0"
