import csv
import io
import json
import os
import re
import subprocess
import sys
from importlib.metadata import version

import pytest
from typer.testing import CliRunner

import queenslab
from queenslab.cli import app

NAUCK = "-n", 8, "--queens", "b4 d5"


def test_solve_prints_the_documented_fields(cli):
    done = cli("solve", *NAUCK, "--count", "--json", "-s", "textbook")
    run = json.loads(done.stdout)
    expected = {"instance": "86cd5f2f6d7379ee", "problem": "queens", "solver": "textbook", "n": 8}
    expected |= {"mode": "count", "status": "solvable", "count": 2, "branch_unit": "placements"}
    expected |= dict.fromkeys(("name", "time_limit", "generator", "k", "placed", "message"))
    assert {key: run[key] for key in expected} == expected
    assert run["seconds"] == pytest.approx(run["build_seconds"] + run["solve_seconds"])
    assert (done.returncode, done.stderr) == (0, "")


def test_solve_draws_the_board_with_its_givens_in_brackets(cli):
    lines = cli("solve", "-n", 4, "--queens", "b4").stdout.splitlines()
    assert [line.split()[1:] for line in lines[2:6]] == [
        [".", "[Q]", ".", "."],
        [".", ".", ".", "Q"],
        ["Q", ".", ".", "."],
        [".", ".", "Q", "."],
    ]
    assert lines[6].startswith("backtrack: solvable")


def test_clashing_givens_are_unsolvable_and_named(cli):
    done = cli("solve", "-n", 8, "--queens", "a1 h8", "-s", "textbook")
    assert done.returncode == 0
    assert "unsolvable" in done.stdout
    assert "h8 and a1 share a diagonal" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["solve"], "give a FILE"),
        (["solve", "missing.jsonl"], "missing.jsonl: No such file"),
        (["solve", "--queens", "a1"], "needs the board's size"),
        (["solve", "-n", 8, "--time-limit", 0], "--time-limit"),
        (["solve", "-n", 8, "--jobs", 0], "--jobs"),
        (["solve", "-n", 8, "-s", "textbok"], "did you mean 'textbook'"),
        (["generate", "-n", 8, "-o", "no/such/folder/x.jsonl"], "x.jsonl: No such file"),
        (["compare", "-o", "s"], "give instance files"),
        (["compare", "-k", 3, "-o", "s"], "needs -n"),
        (["export", "nowhere"], "no study here"),
        (["export", "nowhere", "--format", "xml"], "unknown format"),
    ],
)
def test_bad_usage_exits_with_2_and_says_why(cli, tmp_path, arguments, cause):
    done = cli(*arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr
    assert not list(tmp_path.iterdir())


def test_one_bad_file_is_reported_before_any_solving(cli, tmp_path):
    (tmp_path / "a.jsonl").write_text('{"n": 8}\n')
    (tmp_path / "b.jsonl").write_text('{"n": 8}\n{"n": 8, "queens": [[8, 8]]}\n')
    done = cli("solve", "a.jsonl", "b.jsonl", "--json")
    assert (done.returncode, done.stdout) == (2, "")
    assert "b.jsonl:2" in done.stderr


def test_generate_writes_instances_with_their_origin(cli, tmp_path):
    grid = "generate", "-n", 9, "-k", 2, "--samples", 2, "--seed", 5
    cli(*grid, "-o", "boards.jsonl")
    text = (tmp_path / "boards.jsonl").read_text()
    assert text == cli(*grid).stdout
    origins = [json.loads(line)["origin"] for line in text.splitlines()]
    assert origins == [
        {"generator": "random", "k": 2, "placed": 2, "seed": 5, "sample": sample}
        for sample in (0, 1)
    ]


def test_exported_names_stay_text(cli):
    names = ["=1+1", 'a,"b"\nc', "a_b%", "\x1b[2J"]
    boards = "".join(json.dumps({"n": 4, "name": name}) + "\n" for name in names)
    cli("compare", "-", "-s", "textbook", "--no-report", "-o", "s", input=boards)
    table = list(csv.DictReader(io.StringIO(cli("export", "s", "--format", "csv").stdout)))
    assert [row["name"] for row in table] == ["'=1+1", *names[1:]]
    assert json.loads(table[0]["solution"]) == [1, 3, 0, 2]
    lines = cli("export", "s", "--format", "jsonl").stdout.splitlines()
    assert [json.loads(line)["name"] for line in lines] == names
    assert "\x1b" not in cli("solve", "-", "-s", "textbook", input=boards).stdout


def test_a_closed_pipe_ends_a_command_quietly():
    command = [sys.executable, "-m", "queenslab", "generate", "-n", "1..80"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 141


@pytest.mark.parametrize("command", [[], *([c.callback.__name__] for c in app.registered_commands)])
def test_help_shows_an_example(command):
    done = CliRunner().invoke(app, [*command, "--help"])
    assert done.exit_code == 0
    assert re.search(rf"Examples?:\n.*queenslab {''.join(command)}", done.output)


def test_help_imports_nothing_heavy(cli):
    done = cli("compare", "--help", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"numpy", "pandas", "psutil", "rich.console", "queenslab.problems"}


def test_the_version_is_the_packages(cli):
    assert cli("--version").stdout == f"queenslab {version('queenslab')}\n"


def test_the_shell_completes_commands(cli):
    asked = {
        "_QUEENSLAB_COMPLETE": "complete_bash",
        "COMP_WORDS": "queenslab co",
        "COMP_CWORD": "1",
    }
    assert cli(env=os.environ | asked).stdout.split() == ["compare", "convert"]


def test_boards_and_runs_draw_themselves_with_names_as_text():
    board = queenslab.Queens(4, [(0, 1)], name="<script>")
    assert "&lt;script&gt;" in board._repr_html_()
    assert board._repr_html_().count("♛") == 1
    assert queenslab.solve(board, "textbook")._repr_html_().count("♛") == 4
