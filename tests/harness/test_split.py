import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import queenslab
from queenslab import InputError, Queens

UNEVEN = Path(__file__).with_name("uneven.py")
SEATING = Path(__file__).parents[2] / "examples" / "seating.py"


def stored(folder):
    with closing(sqlite3.connect(folder / "results.sqlite")) as db:
        return sorted(db.execute("SELECT invocation, status FROM runs"))


@pytest.mark.slow
def test_a_count_that_is_killed_and_resumed_equals_the_whole(killed_and_resumed):
    assert killed_and_resumed() == 40


def test_a_solution_stops_the_other_parts_and_stands_when_asked_again(tmp_path):
    for _ in range(2):
        run = queenslab.solve(Queens(4), UNEVEN, split=2, folder=tmp_path, jobs=2)
        assert (run.status, run.solution, run.instance) == ("solvable", [2, 0, 3, 1], Queens(4).id)
        assert set(stored(tmp_path)) - {(1, "unsolvable")} == {(1, "solvable")}


def test_a_longer_limit_runs_only_the_parts_that_timed_out(tmp_path):
    def count(time_limit, board=Queens(4), split=2):  # noqa: B008
        settings = {"count": True, "time_limit": time_limit, "folder": tmp_path, "jobs": 1}
        return queenslab.solve(board, f"{UNEVEN}:delay=0.4", split=split, **settings)

    run = count(0.3)
    assert (run.status, run.count) == ("timeout", None)
    assert run.message == "1 of 4 parts undecided: 1 timeout; the others have 1 solution"
    assert count(30).count == 2
    assert stored(tmp_path) == [(1, "solvable"), *[(1, "unsolvable")] * 2, (2, "solvable")]
    with pytest.raises(InputError, match="as --split 2 cut it, not --split 3"):
        count(30, split=3)
    with pytest.raises(InputError, match=f"holds the parts of instance {Queens(4).id}"):
        count(30, board=Queens(5))


def test_each_instance_of_a_file_gets_a_study_whatever_its_problem(cli, tmp_path):
    lines = [{"problem": "seating", "guests": 4, "rivals": [[0, 1]]}, {"n": 3}]
    (tmp_path / "two.jsonl").write_text("\n".join(map(json.dumps, lines)))
    flags = "--plugin", SEATING, "-s", "textbook", "--count", "--json", "-j", 1
    done = cli("solve", "two.jsonl", "--split", 5, "-o", "parts", *flags)
    runs = list(map(json.loads, done.stdout.splitlines()))
    assert (done.stderr, [(run["status"], run["count"]) for run in runs]) == (
        "",
        [("solvable", 24 - 2 * 6), ("unsolvable", 0)],
    )
    for run in runs:
        assert len(stored(tmp_path / "parts" / run["instance"])) == run["counters"]["parts"]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"split": 0, "folder": "x"}, "0 is outside 1..100000"),
        ({"split": 10**30, "folder": "x"}, "is outside 1..100000"),
        ({"split": 2.5, "folder": "x"}, "expected a whole number"),
        ({"split": 4}, "split needs a folder"),
        ({"folder": "x"}, "folder goes with split"),
    ],
)
def test_bad_settings_are_refused(settings, cause):
    with pytest.raises(InputError, match=cause):
        queenslab.solve(Queens(4), "textbook", **settings)
