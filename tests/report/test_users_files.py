"""A report replaces or removes only what a report wrote, and nobody has edited since."""

import hashlib
import shutil

import pytest

import queenslab
from queenslab import Study
from queenslab.report.output import files


@pytest.fixture
def folder(lone, tmp_path, monkeypatch):
    """A study with nothing but its store."""
    monkeypatch.setattr(files, "picture", lambda *_: "a picture")
    (tmp_path / "s").mkdir()
    shutil.copy(lone.folder / "results.sqlite", tmp_path / "s")
    return tmp_path / "s"


def test_a_users_files_stay_and_the_new_ones_go_beside_them(folder, capsys):
    in_the_way = ["tables/standings.tex", "figures/captions.txt", "figures/random-cactus.svg"]
    in_the_way += ["report.html"]
    names = [*in_the_way, "report.new.html", "tables/growth.tex", "figures/random-placed-map.svg"]
    for name in names:
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text("mine")
    listings = []
    for _ in range(2):
        assert Study(folder).report(tables="latex", figures="svg") == folder / "report.new2.html"
        listings.append(sorted(folder.rglob("*")))
        told = capsys.readouterr().err
        assert all(name in told for name in in_the_way)
    assert listings[0] == listings[1]
    assert {(folder / name).read_text() for name in names} == {"mine"}
    assert "PAR-2" in (folder / "tables/standings.new.tex").read_text()


@pytest.mark.slow
def test_an_edited_file_stays_and_the_others_are_refreshed(folder, capsys):
    Study(folder).report(tables="md")
    assert "renamed" in Study(folder, labels="textbook=renamed").report().read_text()
    assert not capsys.readouterr().err
    edited = {}
    for path in folder / "report.html", folder / "tables/standings.md":
        edited[path] = path.read_text().replace("Solved", "Done")
        path.write_text(edited[path])
    Study(folder, labels="textbook=again").report(tables="md")
    assert {path: path.read_text() for path in edited} == edited
    assert "again" in (folder / "tables/branches.md").read_text()

    (folder / "tables/standings.md").unlink()
    Study(folder).report(tables="md")
    assert not (folder / "tables/standings.new.md").exists()


def test_what_an_earlier_release_wrote_is_refreshed_and_its_page_kept(folder):
    page = "<footer>Written by queenslab 0.3.0.</footer>"
    (folder / "report.html").write_text(page)
    (folder / "tables").mkdir()
    (folder / "tables/standings.md").write_text("old")
    (folder / ".tables").write_text(f"{hashlib.sha256(b'old').hexdigest()[:16]} standings.md\n")
    assert Study(folder).report(tables="md") == folder / "report.html"
    assert (folder / "report.old.html").read_text() == page
    assert "PAR-2" in (folder / "tables/standings.md").read_text()


@pytest.mark.slow
def test_compare_ends_with_a_report_beside_the_users_page(folder):
    (folder / "report.html").write_text("mine")
    queenslab.compare(queenslab.Queens(4), folder, solvers="textbook", jobs=1)
    assert (folder / "report.html").read_text() == "mine"
    assert "queenslab report" in (folder / "report.new.html").read_text()
