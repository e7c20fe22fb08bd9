"""Faults of the machine are not put down to a solver, or to the store."""

import fcntl
import os
import resource
import shlex
import sqlite3
import stat
import sys
import time
from functools import partial
from types import SimpleNamespace

import psutil
import pytest

import queenslab
from queenslab import InputError, Queens, Study
from queenslab.checking.judge import any_amiss
from queenslab.core.run import Conditions
from queenslab.harness.pool import Pool
from queenslab.study import database, lock
from queenslab.study.results import Results

QUIET = "--no-report", "-o"
NO_ROOM_WHILE_MARKED = """
import os, shutil
usage = shutil.disk_usage
shutil.disk_usage = lambda at: usage(at)._replace(free=0) if os.path.exists("full") else usage(at)
"""


def test_a_formula_that_does_not_fit_the_disk_stops_the_study_and_is_run_later(cli, rows, tmp_path):
    (tmp_path / "no.py").write_text("print('s UNKNOWN')")
    spec = f"sat:command={shlex.join([sys.executable, 'no.py'])}"
    study = "compare", "-n", "4,40", "-k", 0, "--samples", 1, "-s", spec, "-j", 1, *QUIET, "s"
    small_disk = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (500_000, 500_000))
    done = cli(*study, preexec_fn=small_disk)
    assert (done.returncode, "is the disk full" in done.stderr) == (2, True)
    assert [row["n"] for row in rows("s")] == [4]
    assert cli(*study).returncode == 0
    assert [row["status"] for row in rows("s")] == ["unknown"] * 2


@pytest.mark.slow
@pytest.mark.parametrize("trick", ["fill+raise", "fill+abort", "write-to-full"])
def test_a_solver_that_fails_on_a_full_disk_has_not_crashed(unruly, cli, rows, tmp_path, trick):
    (tmp_path / "sitecustomize.py").write_text(NO_ROOM_WHILE_MARKED)
    study = "compare", "-n", "4,5", "-k", 0, "--samples", 1, "-s", f"{unruly}:does={trick}"
    done = cli(*study, "-j", 1, *QUIET, "s", env=os.environ | {"PYTHONPATH": str(tmp_path)})
    assert (done.returncode, "is the disk full" in done.stderr) == (2, True)
    assert [row["status"] for row in rows("s")] == ["solvable"]


def test_crashes_are_run_again_only_when_asked(unruly, cli, rows, tmp_path):
    study = "compare", "-n", "4,5", "-k", 0, "--samples", 1, *QUIET, "s"
    study += "-s", f"{unruly}:does=need-licence", "-s", f"{unruly}:says=diagonal"
    assert cli(*study).returncode == 1
    (tmp_path / "licence").touch()
    assert "0 new runs" in cli(*study).stderr
    assert "1 new runs: 1 solvable" in cli(*study, "--retry-errors").stderr
    assert [row["status"] for row in rows("s")] == ["solvable"] * 3 + ["wrong"]


def test_a_retry_replaces_the_crashes_of_an_earlier_version(cli, rows, tmp_path):
    source = "from queenslab_solvers.textbook import Textbook\nclass Mine(Textbook):\n    "
    broken = "def solve(self, task): return task.instance.n == 5 or super().solve(task)"
    study = "compare", "-n", "4,5", "-k", 0, "--samples", 1, "-s", "mine.py", *QUIET, "s"
    for body in broken, "pass":
        (tmp_path / "mine.py").write_text(source + body)
        assert cli(*study).returncode == 1
    assert cli(*study, "--retry-errors").returncode == 0
    assert [(row["n"], row["status"]) for row in rows("s")] == [(n, "solvable") for n in (4, 4, 5)]


@pytest.fixture
def study(tmp_path):
    return queenslab.compare(Queens(4), tmp_path / "s", solvers="textbook", jobs=1, report=False)


@pytest.fixture
def functions(monkeypatch):
    """Let SQLite know only the functions for which this says so."""

    def allow(known):
        connect = sqlite3.connect

        def limited(*arguments, **keywords):
            db = connect(*arguments, **keywords)
            db.set_authorizer(
                lambda action, _, name, *__: action == sqlite3.SQLITE_FUNCTION and not known(name)
            )
            return db

        monkeypatch.setattr(sqlite3, "connect", limited)

    return allow


def test_a_study_needs_no_function_that_old_sqlite_lacks(functions, tmp_path):
    old = "count", "min", "max", "group_concat", "ifnull", "nullif", "printf", "substr", "length"
    functions(lambda name: name in (*old, "like", "instr") or name.startswith("sqlite_"))
    grid = queenslab.generate(4, samples=1)
    study = queenslab.compare(grid, tmp_path, solvers="textbook", jobs=1)
    assert len(list(Results(tmp_path).rows())) == len(study.runs) == 4
    assert not any_amiss(Results(tmp_path).claims())


def test_a_query_that_sqlite_cannot_run_is_not_called_damage(study, functions):
    functions(lambda name: False)
    with pytest.raises(InputError, match=f"SQLite {sqlite3.sqlite_version} could not run"):
        any_amiss(Results(study.folder).claims())


def test_sqlite_too_old_to_write_with_is_named(study, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 7, 17))
    with pytest.raises(InputError, match=r"needs 3\.24 or newer"):
        database.connect(study.folder / database.FILE_NAME, create=True)
    assert len(Study(study.folder).runs) == 1


@pytest.mark.slow
def test_a_running_study_is_read_on_its_own_host_and_refused_on_another(
    unruly, cli, launch, wait_until, tmp_path
):
    (tmp_path / "sitecustomize.py").write_text("import socket; socket.gethostname = lambda: 'b'")
    elsewhere = {"env": os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])}}
    study = "compare", "-n", "4,5", "-k", 1, "--time-limit", 500, *QUIET, "s", "-s"
    writer = launch(*study, f"{unruly}:does=hang")
    wait_until(lambda: cli("export", "s").returncode == 0)
    for command in ("export", "s"), ("report", "s"), (*study, unruly):
        done = cli(*command, **elsewhere)
        assert (done.returncode, "cannot share it with a second host" in done.stderr) == (2, True)
    writer.send_signal(2)
    writer.wait()
    assert cli("export", "s", **elsewhere).returncode == 0


@pytest.mark.parametrize(
    ("age", "locked", "refused"), [(0, False, True), (999, True, True), (999, False, False)]
)
def test_another_hosts_writer_lives_while_it_signs_or_holds_the_lock(study, age, locked, refused):
    with open(study.folder / lock.FILE_NAME, "w") as file:
        print(int(time.time()) - age, "elsewhere", file=file, flush=True)
        if locked:
            fcntl.flock(file, fcntl.LOCK_EX)
        if refused:
            with pytest.raises(InputError, match="the host elsewhere is writing"):
                Study(study.folder)
        else:
            assert len(Study(study.folder).runs) == 1


def test_a_writer_keeps_signing(tmp_path, monkeypatch):
    monkeypatch.setattr(lock, "time", clock := SimpleNamespace(time=lambda: 1000.0))
    writer = lock.WriterLock(tmp_path)
    clock.time = lambda: 1010.0
    writer.sign_if_due()
    assert (tmp_path / lock.FILE_NAME).read_text().startswith("1010 ")
    writer.close()


@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_file_that_is_written_again_keeps_its_mode(study, cli, tmp_path, mode):
    files = tmp_path / "runs.csv", study.folder / "report.html"
    files[0].write_text("old")
    study.report()
    for file in files:
        file.chmod(mode)
    assert cli("export", "s", "-o", "runs.csv").returncode == 0
    study.report()
    for file in files:
        assert (stat.S_IMODE(file.stat().st_mode), "textbook" in file.read_text()) == (mode, True)


@pytest.mark.parametrize("value", ["nan", "inf", "-1", "1e9"])
def test_a_solver_cannot_report_seconds_that_it_did_not_take(unruly, value):
    run = queenslab.solve(Queens(5), f"{unruly}:clock=build_seconds,reading={value}")
    assert (run.status, run.build_seconds, run.solve_seconds) == ("error", None, None)
    assert "build_seconds" in run.message
    run = queenslab.solve(Queens(5), f"{unruly}:clock=started,reading={value}")
    assert run.status == "solvable"
    assert 0 <= run.build_seconds <= run.solve_seconds <= run.seconds < 1e8


def test_a_childs_memory_counts_where_its_details_are_denied_as_on_macos(unruly, monkeypatch):
    def denied(process):
        raise psutil.AccessDenied(process.pid)

    monkeypatch.setattr(psutil.Process, "memory_full_info", denied)
    with Pool(1) as pool:
        [solver] = pool.describe([f"{unruly}:does=eat-in-child"])
        run = pool.run(Queens(5), solver, Conditions(time_limit=60, memory_limit=100))
    assert run.status == "memout"
