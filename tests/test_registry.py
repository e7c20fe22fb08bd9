import json
import os

import pytest

from queenslab import InputError
from queenslab.plugins.solvers import load_solver

TUNABLE = """
from queenslab import Answer, Option, Solver, Status

class Tunable(Solver):
    options = (
        Option("speed", 1, minimum=1, maximum=9),
        Option("style", "plain", choices=("plain", "fancy")),
        Option("eager", False),
        Option("command", ""),
    )

    def solve(self, task):
        return Answer(Status.UNKNOWN)
"""


@pytest.fixture
def tunable(tmp_path):
    path = tmp_path / "tunable.py"
    path.write_text(TUNABLE)
    return path


def test_a_label_shows_the_changed_options_sorted_with_command_last(tunable):
    _, info = load_solver(f"{tunable}:style=fancy,speed=1,eager=yes,command=run a,b=c.py")
    assert info.label == "tunable.py:eager=true,style=fancy,command=run a,b=c.py"
    assert info.settings == {"speed": 1, "style": "fancy", "eager": True, "command": "run a,b=c.py"}
    assert load_solver(info.spec)[1] == info


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("sped=2", "did you mean 'speed'"),
        ("style=fansy", "did you mean 'fancy'"),
        ("speed=fast", "a whole number"),
        ("speed=10", "between 1 and 9"),
        ("eager=maybe", "true or false"),
        ("speed", "needs a value"),
        ("speed=2,speed=3", "given twice"),
    ],
)
def test_a_bad_option_names_its_cause(tunable, options, cause):
    with pytest.raises(InputError, match=cause):
        load_solver(f"{tunable}:{options}")


def test_an_unknown_solver_gets_the_nearest_name():
    with pytest.raises(InputError, match="did you mean 'backtrack'"):
        load_solver("baktrack")


def test_a_one_file_solvers_version_follows_its_files(tunable, tmp_path, cli):
    def version():
        return json.loads(cli("solvers", "-s", tunable, "--json").stdout)["version"]

    tunable.write_text(f"def later():\n    import tricks\n{TUNABLE}")
    (tmp_path / "tricks.py").write_text("depth = 1")
    first = version()
    (tmp_path / "unrelated.py").write_text("")
    assert version() == first
    (tmp_path / "tricks.py").write_text("depth = 22")
    assert version() != first


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("x = (", "mine.py:1: SyntaxError"),
        ("\n\n1 / 0", "mine.py:3: ZeroDivisionError"),
        ("def solve(board): ...", "expected one subclass"),
        ("import ctypes; ctypes.string_at(0)", "SIGSEGV"),
    ],
)
def test_a_file_that_is_no_solver_is_refused(tmp_path, cli, source, cause):
    (tmp_path / "mine.py").write_text(source)
    done = cli("solve", "-n", 4, "-s", "mine.py")
    assert done.returncode == 2
    assert cause in done.stderr


@pytest.mark.slow
def test_a_broken_plugin_is_listed_as_unavailable_and_spoils_no_other(tmp_path, cli):
    (tmp_path / "broken.py").write_text("open('imported', 'w'); import a_missing_library")
    (info := tmp_path / "broken-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Name: broken\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[queenslab.solvers]\nbroken = broken:Broken\n")
    env = os.environ | {"PYTHONPATH": str(tmp_path)}

    assert cli("solve", "-n", 4, "-s", "textbook", env=env).returncode == 0
    assert not (tmp_path / "imported").exists()

    listed = map(json.loads, cli("solvers", "--json", env=env).stdout.splitlines())
    reasons = {solver["name"]: solver["reason"] for solver in listed if not solver["available"]}
    assert list(reasons) == ["broken"]
    assert "a_missing_library" in reasons["broken"]


def test_options_of_a_files_own_types_reach_the_command(tunable, cli):
    own = "import enum\nStyle = enum.StrEnum('Style', 'plain fancy')\n"
    tunable.write_text(own + TUNABLE.replace('"style", "plain"', '"style", Style.plain'))
    assert "style=plain" in cli("solvers", "-s", tunable).stdout
