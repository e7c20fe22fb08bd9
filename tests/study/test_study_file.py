import json
import re
import shutil
import sqlite3
import tomllib
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

import queenslab
from queenslab import InputError
from queenslab.study.results import Results
from queenslab.study.study_file import read_study
from queenslab.study.toml_section import TomlSection

ROOT = Path(__file__).parents[2]
GRID = "[[instances]]\nn = 5\nk = 1\nsamples = 2\n"
QUIET = {"jobs": 1, "report": False}


def test_a_file_sweeps_labels_and_finds_its_paths_from_its_own_folder(command, rows):
    Path("paper/boards").mkdir(parents=True)
    Path("mine.py").rename("paper/mine.py")
    Path("paper/boards/g.col").write_text("p edge 3 3\ne 1 2\ne 2 3\ne 1 3\n")
    shutil.copy(ROOT / "examples/seating.py", "paper")
    text = """title = "Sweep's \\"title\\""
        plugins = ["seating.py"]
        count = true
        [[instances]]
        files = ["boards/*.col"]
        colours = "2..3"
        [[instances]]
        n = 4
        density = 0.0
        samples = 1
        [[solvers]]
        solver = "mine.py"
        label = "{colour}; {{{size}}}"
        colour = ["green", "blue"]
        size = [1, 2]
    """
    Path("paper/s.toml").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    command("run paper/s.toml -o out")
    found = {(row["solver"], row["count"]) for row in rows("out")}
    labels = "green; {1}", "green; {2}", "blue; {1}", "blue; {2}"
    assert found == {(label, count) for label in labels for count in (0, 6, 24)}
    assert Results("out").title == 'Sweep\'s "title"'

    Path("project").mkdir()
    for name in "paper", "out":
        Path(name).rename(f"project/{name}")
    command("run project/out/study.toml -o again")
    assert rows("again") == rows("project/out")
    assert Results("again").title == 'Sweep\'s "title"'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("titel = 'x'\n" + GRID, "s.toml:1: unknown key 'titel'; did you mean 'title'?"),
        (GRID * 2 + "sead = 3", "s.toml:9: unknown key 'sead'; did you mean 'seed'?"),
        (GRID + "time_limit = 3", "time_limit belongs above the first table"),
        (GRID + "[[solvers]]\nsolvr = 'sat'", "s.toml:6: unknown key 'solvr'; did you mean"),
        (GRID + "[[solvers]]\nsolver = 'mine.py'\nsise = 1", "7: solver mine.py: unknown option"),
        (GRID + "[[solvers]]\nsolver = 'mine.py'\nlable = ''", "did you mean 'label'?"),
        (GRID + "[[solvers]]\nsolver = 'x'\nlabel = '{solve}'", "7: label: unknown key in braces"),
        (GRID + "[[solvers]]\nsolver = 'mine.py'\nsize = [1, 2]\nlabel = 'x'", "8: label: two"),
        (GRID + "[[solvers]]\nsolver = 'x'\ncolour = 'a,size=1'", "7: colour: 'a,size=1' has a"),
        (GRID + "[[solvers]]\nsolver='x'\n" + "".join(f"o{i}=[1,2]\n" for i in range(99)), "1,000"),
        (GRID + "[[stages]]\n[[stages]]\nrepeats = 0", "s.toml:7: repeats: 0 is outside"),
        ("[[instances]]\nn = 8..12", "s.toml:2: not TOML"),
        ("[[instances]]\nk = 2", "s.toml:1: the random generator needs n, as in n = 10"),
        ("[[instances]]\nfiles = 'gone.jsonl'", "gone.jsonl: No such file"),
        ("count = 'no'\n" + GRID, "s.toml:1: count: expected true or false"),
        ("time_limit = '2'\n" + GRID, "s.toml:1: time_limit: expected a number without quotes"),
        ("memory_limit = 0\n" + GRID, "s.toml:1: memory_limit: expected a number above 0"),
        (GRID + "free = 2", "s.toml:3: give k or free, not both"),
        (GRID + "seed = -1", "s.toml:5: seed: -1 is outside"),
        (GRID + "problem = 'x'", "s.toml:5: unknown problem"),
        ("instances = []", "s.toml:1: it names no instances"),
        ("[instances]\nn = '1..100001'\nk = 'n-2'", "s.toml:3: k: too many sizes to follow"),
        ("a = " + "[" * 5000, "nest too deeply"),
        (None, "too large; the limit is 16 MB"),
        ("", "names no instances"),
    ],
    ids=lambda text: str(text)[-20:],
)
def test_a_mistake_is_named_with_its_place_before_anything_is_written(text, message):
    Path("s.toml").write_text("#" * 17_000_000 if text is None else text)
    with pytest.raises(InputError, match=re.escape(message)):
        queenslab.run("s.toml", "out", **QUIET)
    assert not Path("out").exists()


def test_a_label_may_not_be_the_name_of_another_solver(rows):
    grid, renamed = queenslab.generate(4, 1, samples=1), {"solver": "mine.py", "label": "textbook"}
    with pytest.raises(InputError, match=r"mine\.py is called 'textbook', which is the name of"):
        queenslab.compare(grid, "both", solvers=[renamed, "textbook"], **QUIET)
    assert not Path("both").exists()
    for folder, first, second in ("a", renamed, "textbook"), ("b", "textbook", renamed):
        queenslab.compare(grid, folder, solvers=[first], **QUIET)
        with pytest.raises(InputError, match="which is the name of another solver"):
            queenslab.compare(grid, folder, solvers=[second], **QUIET)
    queenslab.merge(["a", "b"], "merged", report=False)
    assert sorted(row["solver"] for row in rows("merged")) == ["mine.py", "textbook"]


def test_entries_past_the_end_are_an_error(command):
    command("compare -n 4 -k 1 --samples 3 -s textbook -o s")
    Path("s.toml").write_text("[[instances]]\nfiles = 's'\nentries = '2..5'")
    assert "s has no entry 4; its entries are 1 to 3" in command("run s.toml -o t", status=2).output


def test_python_has_the_same_sweeps_and_labels(rows):
    sweep = {"solver": "mine.py", "size": range(1, 3), "label": "size {size}"}
    grid = {"n": 5, "k": "n-4", "samples": 2}
    queenslab.compare(queenslab.generate(**grid), "a", solvers=sweep, title="T", **QUIET)
    queenslab.use(ROOT / "examples/seating.py")  # The study does not name it, so it has no say.
    queenslab.run({"title": "T", "instances": [grid], "solvers": [sweep]}, "b", **QUIET)
    assert {row["solver"] for row in rows("a")} == {"size 1", "size 2"}
    assert rows("a") == rows("b")
    assert Path("a/study.toml").read_text() == Path("b/study.toml").read_text()


def test_the_written_file_reruns_a_study_that_many_commands_made(command, rows):
    Path("b.jsonl").write_text('{"n": 6}')
    command("compare -n 4..5 -k 1 --samples 1 -s textbook -o s")
    command("compare -n 4..5 -k 1 --samples 2 -s textbook -o s")
    command("compare -s mine.py -o s")
    written = tomllib.loads(Path("s/study.toml").read_text())
    stages = [([y["samples"] for y in x["instances"]], x["solvers"]) for x in written["stages"]]
    ours, mine = [{"solver": "textbook"}], [{"solver": "mine.py"}]
    assert stages == [([1], ours), ([2], ours), ([1, 2], mine)]

    command("compare b.jsonl --count --repeats 2 --time-limit inf -s textbook -o s")
    command("compare - -s mine.py:size=1 -o s", input='{"n": 7}')
    command("run s/study.toml -o again")
    assert len(rows("s")) == 4 * 2 + 2 + 1
    assert rows("again") == rows("s")
    before = Path("s/study.toml").read_text()
    assert command("run s/study.toml -o s").stderr.startswith("0 new runs")
    assert Path("s/study.toml").read_text() == before


@pytest.mark.parametrize("version", [1, 2])
def test_the_written_file_covers_what_an_earlier_release_ran(version, command, rows):
    Path("s").mkdir()
    with closing(sqlite3.connect("s/results.sqlite")) as db:
        db.executescript((ROOT / f"tests/harness/stores/format-{version}.sql").read_text())
    command("compare -n 5 -k 0 --samples 1 -s textbook -o s")
    command("run s/study.toml -o again")
    facts = "entry_key", "instance", "solver", "mode", "count", "time_limit"
    old, new = ({tuple(map(row.get, facts)) for row in rows(x)} for x in ("s", "again"))
    assert (len(old), old) == (4, new)


def test_a_users_own_file_is_never_overwritten(command):
    command("compare -n 4 --samples 1 -s textbook -o s")
    edited = Path("s/study.toml").read_text().replace("samples = 1", "samples = 2")
    Path("s/study.toml").write_text(edited)
    assert "study-2.toml" in command("run s/study.toml -o s").stderr
    assert Path("s/study.toml").read_text() == edited
    assert tomllib.loads(Path("s/study-2.toml").read_text())["stages"][1] == tomllib.loads(edited)


def test_any_label_survives_being_written_as_toml(rows):
    label = "\x01\x7f\\ \"\"\" ''' 👑 [[solvers]]"
    solver = {"solver": "textbook", "label": label}
    queenslab.compare(queenslab.generate(4, 1, samples=1), "a", solvers=solver, **QUIET)
    queenslab.run("a/study.toml", "b", **QUIET)
    assert [row["solver"] for row in rows("b")] == [label]


def test_a_file_that_release_0_3_0_wrote_makes_the_runs_that_it_made(command, rows):
    shutil.copytree(Path(__file__).parent / "written-by-0.3.0", "old")
    command("run old/s/study.toml -o again")
    made = [json.loads(line) for line in Path("old/runs.jsonl").read_text().splitlines()]
    again = [{key: row[key] for key in made[0]} for row in rows("again")]
    assert sorted(again, key=repr) == sorted(made, key=repr)


def test_a_reader_names_a_key_in_a_study_file_and_a_flag_on_the_command_line(command):
    Path("a --b.edges").write_text("n = 4\n1 2\n")
    Path("s.toml").write_text("[[instances]]\nfiles = 'a --b.edges'")
    in_file = command("run s.toml -o s", status=2).output
    assert re.search("s.toml:1: a --b.edges.*give base = 0 or base = 1", in_file)
    assert "give --base 0 or --base 1" in command("solve", "a --b.edges", status=2).output


def test_grids_that_overlap_run_each_sample_once(command):
    Path("s.toml").write_text("solvers = 'textbook'\n" + GRID + GRID.replace("= 2", "= 3"))
    assert command("run s.toml -o s").stderr.startswith("3 new runs")


def test_the_shipped_studies_are_as_large_as_their_pages_say():
    sizes = {}
    for file in (ROOT / "reports").glob("*.toml"):
        with ExitStack() as opened:
            stages = read_study(TomlSection.read(str(file)), Path("s"), opened).stages
            sizes[file.stem] = [(len(stage.inputs), len(stage.solvers)) for stage in stages]
    assert sizes["kqueens"] == [(324_000, 1)]
    assert sizes["completion"] == [(11_600, 2)]
    assert sizes["lineup"] == [(40, 12), (40, 10), (36, 12)]
