import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from oracle import solutions
from queenslab import Study, compare
from queenslab.evidence.judge import any_amiss
from queenslab.study.database import FORMAT_VERSION
from queenslab.study.results import Results


def restore(name, folder):
    with closing(sqlite3.connect(folder / "results.sqlite")) as db:
        db.executescript((Path(__file__).parent / "stores" / f"{name}.sql").read_text())


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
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


def test_counts_by_the_first_releases_backtrack_are_doubted_until_they_are_redone(tmp_path):
    restore("miscounted-by-0.1.0", tmp_path)
    old = Study(tmp_path)
    assert list(old.runs["count"]) == [0, 4]
    for text in " ".join(old.summary().split()), old.report().read_text():
        assert "2 counts by backtrack 0.1.0 may be wrong" in text
        assert "compare --count" in text

    boards = [Results(tmp_path).instance(entry) for entry in old.runs["entry"]]
    half = compare(boards[:1], tmp_path, solvers="backtrack", count=True, report=False)
    assert "1 count by backtrack 0.1.0 may be wrong" in half.summary()
    new = compare(boards, tmp_path, solvers="backtrack", count=True)
    assert list(new.runs["count"]) == [0, 63, 4, 4]
    assert "may be wrong" not in new.summary()
    assert not new.failed
    assert not any_amiss(Results(tmp_path).claims())
    assert new.table("standings")[["solver", "solved"]].to_numpy().tolist() == [["backtrack", 2]]


def test_counts_by_its_other_solvers_are_not_doubted(tmp_path):
    restore("format-1", tmp_path)
    assert "may be wrong" not in Study(tmp_path).summary()
