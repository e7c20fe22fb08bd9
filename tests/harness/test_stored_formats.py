import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from oracle import solutions
from queenslab import Study
from queenslab.harness.database import FORMAT_VERSION
from queenslab.harness.results import Results


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_store_of_every_format_opens_whole_and_can_be_extended(version, tmp_path, cli):
    with closing(sqlite3.connect(tmp_path / "results.sqlite")) as db:
        db.executescript((Path(__file__).parent / "stores" / f"format-{version}.sql").read_text())
    results = Results(tmp_path)
    assert len(results.runs) == 3
    for run in results.runs.itertuples():
        instance = results.instance(run.entry)
        assert (run.instance, run.count) == (instance.id, len(solutions(instance)))
    assert results.runs.name[0] == "nauck-1850"

    cli("compare", "-n", 4, "-k", 1, "--samples", 2, "-s", "textbook", "--no-report", "-o", ".")
    study = Study(tmp_path)
    assert (len(study.runs), study.runs.entry.nunique(), study.failed) == (5, 3, False)
