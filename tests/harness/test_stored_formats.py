import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from oracle import solutions
from queenslab import InputError, Queens, Study, compare
from queenslab.checking.judge import any_amiss
from queenslab.study import database
from queenslab.study.database import FORMAT_VERSION
from queenslab.study.merge import merge_studies
from queenslab.study.results import Results


def restore(name, folder):
    with closing(sqlite3.connect(folder / "results.sqlite")) as db:
        db.executescript((Path(__file__).parent / "stores" / f"{name}.sql").read_text())


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION))
def test_a_store_of_every_format_opens_whole_and_can_be_extended(version, tmp_path, cli):
    restore(f"format-{version}", tmp_path)
    results = Results(tmp_path)
    assert len(results.runs) == 3
    for run in results.runs.itertuples():
        instance = results.instance(run.entry)
        assert (run.instance, run.count) == (instance.id, len(solutions(instance)))
    assert results.runs.name[0] == "nauck-1850"

    cli("compare", "-n", 4, "-k", 1, "--samples", 2, "-s", "textbook", "--no-report", "-o", ".")
    study = Study(tmp_path)
    assert (len(study.runs), study.runs.entry.nunique(), study.failed) == (5, 3, False)


def tables(folder):
    with closing(sqlite3.connect(folder / "results.sqlite")) as db:
        names = db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        found = {name: db.execute(f"SELECT * FROM {name}").fetchall() for (name,) in names}
        return found, db.execute("PRAGMA user_version").fetchone()[0]


@pytest.mark.parametrize("name", ["format-1", "format-2", "plugin-by-0.3.0"])
def test_reading_changes_nothing_and_the_migration_keeps_every_row(name, tmp_path):
    restore(name, tmp_path)
    before = (tmp_path / database.FILE_NAME).read_bytes()
    (old, _), exported = tables(tmp_path), list(Results(tmp_path).rows())
    assert (tmp_path / database.FILE_NAME).read_bytes() == before
    database.connect(tmp_path / database.FILE_NAME, create=True).close()
    new, version = tables(tmp_path)
    assert version == FORMAT_VERSION
    for table, rows in old.items():
        assert [row[: len(old_row)] for row, old_row in zip(new[table], rows, strict=True)] == rows
    assert list(Results(tmp_path).rows()) == exported


def test_an_old_study_of_a_plugins_problem_goes_on_with_the_same_entries(tmp_path, cli):
    restore("plugin-by-0.3.0", tmp_path)
    (tmp_path / "langford.py").write_text(Results(tmp_path).plugin_files[0].text)
    grid = "--plugin", "langford.py", "--generator", "langford", "-n", "3..6", "--samples", 1
    cli("compare", *grid, "--count", "-s", "textbook", "--no-report", "-o", ".")
    runs = Study(tmp_path).runs
    # Langford pairings with their mirror images: twice OEIS A014552.
    assert set(zip(runs.n, runs["count"], strict=True)) == {(3, 2), (4, 2), (5, 0), (6, 0)}
    assert (runs.entry.nunique(), runs.plugin_version.nunique()) == (4, 1)
    assert (runs.solver == "sat").sum() == 3


def test_a_merge_keeps_models_apart_objectives_exact_and_each_text_once(tmp_path):
    sources = [tmp_path / "default", tmp_path / "columns"]
    for folder in sources:
        folder.mkdir()
        restore("format-2", folder)
        with closing(database.connect(folder / database.FILE_NAME, create=True)) as db, db:
            db.execute("UPDATE solvers SET model = ?", [folder.name])
            db.execute("UPDATE entries SET sense = 'maximise'")
            db.execute("UPDATE runs SET objective = ?, bound = ?", [1 - 2**63, 2**63 - 1])
            db.execute("INSERT INTO texts VALUES ('digest', x'00ff')")
    assert merge_studies(sources, tmp_path, "merge") == (6, 0)
    with closing(sqlite3.connect(tmp_path / database.FILE_NAME)) as db:
        assert db.execute("SELECT * FROM texts").fetchall() == [("digest", b"\0\xff")]
        query = """SELECT model, sense, objective, bound FROM runs
            JOIN solvers ON solver = solvers.id JOIN entries ON entry = entries.id"""
        expected = {(folder.name, "maximise", 1 - 2**63, 2**63 - 1) for folder in sources}
        assert set(db.execute(query)) == expected


def test_a_migrated_store_has_the_columns_of_a_new_one(tmp_path):
    def columns(folder):
        with closing(database.connect(folder / database.FILE_NAME, create=True)) as db:
            return {x: db.execute(f"PRAGMA table_info({x})").fetchall() for x in tables(folder)[0]}

    restore("format-1", tmp_path)
    (tmp_path / "new").mkdir()
    assert columns(tmp_path) == columns(tmp_path / "new")


def test_a_migration_that_fails_at_its_end_leaves_the_old_store(tmp_path, monkeypatch):
    restore("format-1", tmp_path)
    before = tables(tmp_path)
    monkeypatch.setattr(database, "MIGRATIONS", (*database.MIGRATIONS[:-1], "BREAK;"))
    with pytest.raises(InputError):
        compare(Queens(4), tmp_path, solvers="textbook", report=False)
    assert tables(tmp_path) == before


@pytest.mark.parametrize("journal", ["DELETE", "WAL"])
def test_an_old_store_is_read_without_write_access(journal, tmp_path):
    (folder := tmp_path / "old").mkdir()
    restore("format-1", folder)
    with closing(sqlite3.connect(store := folder / "results.sqlite")) as db:
        db.execute(f"PRAGMA journal_mode = {journal}")
    before = store.read_bytes()
    store.chmod(0o444)
    folder.chmod(0o555)
    if not os.geteuid() and not shutil.which("setpriv"):
        pytest.skip("root may write anywhere")
    humble = [] if os.geteuid() else ["setpriv", "--bounding-set=-dac_override"]
    done = subprocess.run(
        [*humble, sys.executable, "-m", "queenslab", "export", folder], capture_output=True
    )
    folder.chmod(0o755)
    assert len(done.stdout.splitlines()) == 4, done.stderr
    assert (store.read_bytes(), os.listdir(folder)) == (before, [store.name])


@pytest.mark.slow
def test_counts_by_the_first_releases_backtrack_are_doubted_until_they_are_redone(tmp_path, capfd):
    restore("miscounted-by-0.1.0", tmp_path)
    old = Study(tmp_path)
    assert list(old.runs["count"]) == [0, 4]
    for text in " ".join(old.summary().split()), old.report().read_text():
        assert "2 counts by backtrack 0.1.0 may be wrong" in text
        assert "compare --count" in text

    boards = [Results(tmp_path).instance(entry) for entry in old.runs["entry"]]
    half = compare(boards[:1], tmp_path, solvers="backtrack", count=True, report=False)
    assert "1 count by backtrack 0.1.0 may be wrong" in half.summary()
    assert "backtrack was queenslab 0.1.0 and is" in capfd.readouterr().err, "it has a new option"
    new = compare(boards, tmp_path, solvers="backtrack", count=True)
    assert list(new.runs["count"]) == [0, 63, 4, 4]
    assert "may be wrong" not in new.summary()
    assert not new.failed
    assert not any_amiss(Results(tmp_path).claims())
    assert new.table("standings")[["solver", "solved"]].to_numpy().tolist() == [["backtrack", 2]]


def test_counts_by_its_other_solvers_are_not_doubted(tmp_path):
    restore("format-1", tmp_path)
    assert "may be wrong" not in Study(tmp_path).summary()
