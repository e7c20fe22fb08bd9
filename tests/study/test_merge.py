import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import queenslab
from queenslab import InputError
from queenslab.study.results import Results
from queenslab.study.writer import Writer

MANUAL = (Path(__file__).parents[2] / "docs/studies.md").read_text()
EXAMPLE = MANUAL.split("```toml")[1].split("```")[0].replace("samples = 25", "samples = 2")


def files(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def alter(folder, statement):
    with closing(sqlite3.connect(f"{folder}/results.sqlite")) as db, db:
        db.executescript(statement)


@pytest.fixture
def twins(command):
    command("compare -n 4 -k 0 --samples 1 -s textbook -o a")
    shutil.copytree("a", "b")


def test_two_halves_merged_give_the_rows_of_the_whole(command, rows):
    for name, sizes in ("whole", "6..10:2"), ("a", "6,8"), ("b", "8,10"):
        Path(f"{name}.toml").write_text(EXAMPLE.replace("10..14:2", sizes))
        command(f"run {name}.toml -o {name}")
    before = files("a"), files("b")
    assert command("merge a b -o both").stderr.startswith("24 new runs; 8 were there already")
    assert rows("both") == rows("whole")
    assert {(row["n"], row["k"]) for row in rows("both")} == {(6, 3), (8, 5), (10, 7)}
    assert "commander on cadical195" in {row["solver"] for row in rows("both")}
    assert Results("both").title == "Two SAT engines on excluded diagonals"
    assert command("merge b a -o both").stderr.startswith("0 new runs")
    assert (files("a"), files("b")) == before
    command("run both/study.toml -o again")
    assert rows("again") == rows("whole")


def test_an_old_store_and_a_killed_one_are_merged_and_left_as_they_are(twins, command, rows):
    Path("old").mkdir()
    alter("old", (Path(__file__).parents[1] / "harness/stores/format-1.sql").read_text())
    shutil.copytree("a", "running")
    with Writer(Path("running")) as writer:
        with writer.transaction() as db:
            db.execute("UPDATE runs SET message = 'only in the log'")
        shutil.copytree("running", "killed")
        assert "is writing" in command("merge running -o both", status=2).stderr
    before = files("old"), files("killed")
    assert "hardware was not recorded" in command("merge old killed -o both").stderr
    assert (files("old"), files("killed")) == before
    assert rows("both") == sorted(rows("old") + rows("running"), key=repr)


def test_unlike_machines_are_named(twins, command):
    assert "warning" not in command("merge a b -o alike").stderr
    alter("b", "UPDATE hardware SET description = 'an abacus'; UPDATE runs SET repeat = 1")
    assert "1 run on an abacus" in command("merge a b -o unlike").stderr
    assert Results("unlike").runs["hardware"].nunique() == 2


@pytest.mark.parametrize(
    ("worse", "better"),
    [
        (("timeout", 99), ("solvable", 1)),
        (("timeout", 1), ("timeout", None)),
        (("error", 9), ("timeout", 1)),
        (("solvable", 1), ("wrong", 1)),
    ],
)
def test_of_two_runs_the_one_that_tells_more_is_kept(twins, command, rows, worse, better):
    for name, (status, limit) in ("a", worse), ("b", better):
        alter(name, f"UPDATE runs SET status = '{status}', time_limit = {limit or 'NULL'}")
    for order in "ab", "ba":
        queenslab.merge(list(order), order, report=False)
        assert [(row["status"], row["time_limit"]) for row in rows(order)] == [better]


def test_runs_that_contradict_each_other_stop_the_merge(twins, rows):
    alter("b", "UPDATE runs SET status = 'unsolvable'")
    with pytest.raises(InputError, match=r"textbook answers instance \w+ differently"):
        queenslab.merge(["a", "b"], "both", report=False)
    assert rows("both") == []


def test_a_bad_source_is_named_before_anything_is_written(twins, command):
    assert "leaves its sources alone" in command("merge a b -o ./a", status=2).stderr
    assert "c: no study here" in command("merge a c -o both", status=2).stderr
    Path("b/results.sqlite").write_text("some notes")
    assert "b/results.sqlite: the store is damaged" in command("merge a b -o both", status=2).stderr
    assert not Path("both").exists()


def test_two_solvers_never_end_up_under_one_label(command, rows):
    for name, solver in ("a", "textbook"), ("b", "mine.py"):
        labelled = {"solver": solver, "label": "new"}
        queenslab.compare(queenslab.Queens(4), name, solvers=labelled, jobs=1, report=False)
    assert "textbook loses the label 'new'" in command("merge a b -o both").stderr
    command("run both/study.toml -o again")
    command("run b/study.toml -o a")
    for folder in "both", "again", "a":
        assert {row["solver"] for row in rows(folder)} == {"textbook", "new"}
