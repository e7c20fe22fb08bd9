import json
import random
import resource
import shutil
import signal
import sqlite3
import subprocess
import time
from contextlib import closing

import pytest

from queenslab import InputError
from queenslab.study.results import Results

QUIET = "--no-report", "-o"


def new_runs(done):
    assert done.returncode == 0, done.stderr
    return int(done.stderr.split(" new runs")[0].split()[-1].replace(",", ""))


def stored_runs(folder):
    try:
        return len(list(Results(folder).rows()))
    except InputError:
        return 0


@pytest.mark.slow
def test_a_study_killed_twenty_times_ends_like_an_undisturbed_one(
    unruly, cli, launch, rows, tmp_path, wait_until
):
    solvers = "-s", f"{unruly}:pause=0.004", "-s", unruly
    study = "compare", "-n", "4..5", "--samples", 120, *solvers, *QUIET
    assert new_runs(cli(*study, "calm", "--jobs", 1)) == 2160
    moments = random.Random(0)
    progress = [0]
    for kill in range(20):
        command = launch(*study, "killed", "--jobs", 2)
        if kill % 4 == 3:  # Now and then, be sure to strike while runs are being stored.
            wait_until(
                lambda c=command: stored_runs(tmp_path / "killed") > progress[-1] or c.poll() == 0
            )
        time.sleep(moments.uniform(0, 0.1 if kill % 4 == 3 else 0.5))
        command.kill()
        command.wait()
        progress.append(stored_runs(tmp_path / "killed"))
    assert progress == sorted(progress)
    assert len(set(progress)) > 3
    assert new_runs(cli(*study, "killed", "--jobs", 2)) == 2160 - progress[-1]
    assert rows("killed") == rows("calm")


def test_a_study_grows_by_just_what_is_missing(unruly, cli, rows):
    study = "compare", "-n", 4, "-k", 1, "-s", unruly, *QUIET, "s"
    assert new_runs(cli(*study, "--samples", 30)) == 30
    assert len({row["instance"] for row in rows("s")}) <= 16  # Equal boards stay separate samples.
    assert new_runs(cli(*study, "--samples", 30)) == 0
    assert new_runs(cli(*study, "--samples", 40, "--time-limit", 99)) == 10
    assert new_runs(cli(*study, "--samples", 40, "-s", f"{unruly}:pause=0")) == 0
    assert new_runs(cli(*study, "--samples", 40, "-s", "textbook")) == 40
    assert new_runs(cli(*study, "--samples", 40, "--count")) == 40
    assert new_runs(cli(*study, "--samples", 40, "--repeats", 3)) == 80
    assert len(rows("s")) == 200


def test_repeats_give_the_solver_other_seeds(unruly, cli, rows):
    cli("compare", "-n", 4, "--queens", "", "-s", unruly, "--repeats", 2, *QUIET, "s")
    found = [(row["repeat"], row["solution"]) for row in rows("s")]
    assert found == [(0, [1, 3, 0, 2]), (1, [2, 0, 3, 1])]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("trick", "flag", "low", "high", "status"),
    [
        ("dawdle", "--time-limit", 0.3, 60, "timeout"),
        ("spike", "--memory-limit", 50, 500, "memout"),
    ],
)
def test_a_higher_limit_replaces_only_the_runs_that_hit_it(
    unruly, cli, rows, trick, flag, low, high, status
):
    study = "compare", "-n", "4,5", "-k", 0, "--samples", 1, "-s", f"{unruly}:does={trick}"
    assert new_runs(cli(*study, "-n", 4, flag, high / 2, *QUIET, "s")) == 1
    assert new_runs(cli(*study, flag, low, *QUIET, "s")) == 1
    assert [row["status"] for row in rows("s")] == ["solvable", status]
    assert new_runs(cli(*study, flag, low / 2, *QUIET, "s")) == 0
    assert new_runs(cli(*study, flag, high, *QUIET, "s")) == 1
    limit = flag.strip("-").replace("-", "_")
    assert [(row["status"], row[limit]) for row in rows("s")] == [
        ("solvable", high / 2),
        ("solvable", high),
    ]


def test_piped_instances_are_the_same_entries_as_their_grid(unruly, cli, rows):
    grid = "-n", "4..5", "--samples", 3
    piped = cli("compare", "-", "-s", unruly, *QUIET, "piped", input=cli("generate", *grid).stdout)
    assert new_runs(piped) == new_runs(cli("compare", *grid, "-s", unruly, *QUIET, "grid")) == 27
    assert rows("piped") == rows("grid")
    assert new_runs(cli("compare", *grid, "-s", unruly, *QUIET, "piped")) == 0


def test_the_store_keeps_instances_whose_file_is_gone(unruly, cli, tmp_path):
    board = {"problem": "queens", "name": "'); DROP TABLE runs; --", "n": 5, "queens": [[0, 1]]}
    (tmp_path / "b.jsonl").write_text(json.dumps(board))
    cli("compare", "b.jsonl", "-s", unruly, *QUIET, "s")
    (tmp_path / "b.jsonl").unlink()
    results = Results(tmp_path / "s")
    [entry] = results.runs.entry
    assert json.loads(json.dumps(results.instance(entry).to_json())) == board
    assert results.invocations[0].command.startswith("queenslab compare b.jsonl")


def test_a_count_may_pass_64_bits(unruly, cli, rows, tmp_path):
    cli(
        "compare",
        "-n",
        5,
        "--queens",
        "",
        "--count",
        "-s",
        f"{unruly}:says=huge-count",
        *QUIET,
        "s",
    )
    assert rows("s")[0]["count"] == Results(tmp_path / "s").runs["count"][0] == 10**30


def test_an_edited_solver_runs_anew_with_a_warning(unruly, cli, rows, tmp_path):
    shutil.copy(unruly, mine := tmp_path / "mine.py")
    study = "compare", "-n", 4, "--samples", 1, "-s", "mine.py", *QUIET, "s"
    assert "warning" not in cli(*study).stderr
    mine.write_text(mine.read_text() + "# better now\n")
    done = cli(*study)
    assert new_runs(done) == 4
    assert "mine.py was sha256:" in done.stderr
    assert len({row["solver_version"] for row in rows("s")}) == 2


def test_resuming_on_other_hardware_warns(unruly, cli, tmp_path):
    study = "compare", "-n", 4, "--samples", 1, "-s", unruly, *QUIET, "s"
    cli(*study)
    with closing(sqlite3.connect(tmp_path / "s" / "results.sqlite")) as db, db:
        db.execute("UPDATE invocations SET setup = json_set(setup, '$.cpu', 'Abacus')")
    assert "cpu was Abacus" in cli(*study).stderr


@pytest.mark.parametrize("says", ["no", "diagonal", "nothing"])
def test_a_disagreement_a_wrong_answer_or_a_crash_exits_with_1(unruly, cli, says):
    solvers = "-s", unruly, "-s", f"{unruly}:says={says}"
    assert cli("compare", "-n", 5, "--queens", "", *solvers, *QUIET, "s").returncode == 1
    assert cli("solve", "-n", 5, *solvers).returncode == 1


def test_ctrl_c_leaves_a_usable_study_and_a_second_writer_is_turned_away(
    unruly, cli, launch, rows, tmp_path, wait_until
):
    study = "compare", "-n", "4,5", "-k", 1, "-s", f"{unruly}:does=hang", "--time-limit", 500
    first = launch(*study, *QUIET, "s", stderr=subprocess.PIPE)
    wait_until(lambda: stored_runs(tmp_path / "s") >= 15)

    second = cli(*study, *QUIET, "s")
    assert second.returncode == 2
    assert "another queenslab is writing" in second.stderr

    first.send_signal(signal.SIGINT)
    assert "run the same command" in first.communicate(timeout=30)[1]
    assert first.returncode == 130
    assert {(row["n"], row["status"] in ("solvable", "unsolvable")) for row in rows("s")} == {
        (4, True)
    }


@pytest.mark.slow
def test_a_full_disk_is_reported_and_the_study_goes_on_later(unruly, cli, rows):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (150_000, 150_000))

    study = "compare", "-n", 4, "--samples", 400, "-s", unruly, *QUIET
    done = cli(*study, "s", preexec_fn=small_disk)
    assert done.returncode == 2
    assert "is the disk full" in done.stderr
    assert new_runs(cli(*study, "s")) > 0
    cli(*study, "roomy")
    assert rows("s") == rows("roomy")


def pragma(statement):
    def change(path):
        with closing(sqlite3.connect(path)) as db:
            db.execute(f"PRAGMA {statement}")

    return change


def scribble(path):
    with open(path, "r+b") as file:
        file.seek(-8000, 2)
        file.write(b"\xff" * 6000)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (pragma("user_version = 99"), "newer queenslab"),
        (pragma("application_id = 0"), "not a queenslab store"),
        (scribble, "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:20_000]), "damaged"),
        (lambda path: path.write_text("some notes, and no database"), "damaged"),
    ],
)
def test_an_unreadable_store_is_named_and_left_alone(unruly, cli, tmp_path, spoil, cause):
    study = "compare", "-n", 4, "-s", unruly, *QUIET, "s"
    cli(*study)
    spoil(store := tmp_path / "s" / "results.sqlite")
    before = store.read_bytes()
    for done in cli(*study), cli("export", "s"):
        assert done.returncode == 2
        assert cause in done.stderr
    assert store.read_bytes() == before


def test_a_moved_project_is_not_run_twice_yet_equal_files_stay_apart(unruly, cli, tmp_path):
    for folder in "a", "b":
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "board.jsonl").write_text('{"n": 4}')
    assert new_runs(cli("compare", "a", "a", "b", "-s", unruly, *QUIET, "s")) == 2
    (tmp_path / "a").rename(tmp_path / "moved")
    assert new_runs(cli("compare", "moved", "b", "-s", unruly, *QUIET, "s")) == 0


def test_n_adds_a_grid_unless_a_file_needs_it_as_its_size(unruly, cli):
    study = "compare", "-", "-n", 4, "--samples", 1, "-s", unruly, *QUIET
    assert new_runs(cli(*study, "squares", input="b4 d3")) == 1
    assert new_runs(cli(*study, "json", input='{"n": 4}')) == 1 + 4
