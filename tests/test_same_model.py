"""Every process solves the model that the user means, and a study notices when that changes."""

import json
import os
import subprocess
import sys
from itertools import product

import pytest

import queenslab
from queenslab import InputError, Study
from queenslab.report.output import replay
from queenslab.study.results import Results

pytestmark = pytest.mark.usefixtures("catalogue")
QUICK = {"solvers": "textbook", "count": True, "report": False, "jobs": 1}

COURSES = """
from dataclasses import dataclass
import queenslab

TERMS = 3

@dataclass(frozen=True)
class Courses(queenslab.Instance):
    problem = "courses"
    needs: tuple[tuple[str, str], ...]

    @property
    def names(self):
        return list({name for pair in self.needs for name in pair})

    def build(self, model):
        term = {name: model.variable(range(TERMS)) for name in self.names}
        for first, then in self.needs:
            model.linear([term[then], term[first]], [1, -1], ">=", 1)

    def picture(self, solution):
        return " ".join(f"{x}={t}" for x, t in zip(self.names, solution or ()))

@queenslab.generator
def chain(stream, n: int) -> Courses:
    names = list({f"course {number}" for number in range(n)})
    return Courses(tuple(zip(names, names[1:3])))
"""
CHECKER = """
    def fault(self, solution):
        term = dict(zip(self.names, solution))
        late = max(solution) >= TERMS or any(term[a] >= term[b] for a, b in self.needs)
        return "too late" if late else None
"""
WITH_CHECKER = COURSES.replace("    def picture", f"{CHECKER}\n    def picture")
NEEDS = [["sets", "logic"], ["logic", "proofs"], ["code", "search"], ["graphs", "proofs"]]


def plans(terms):
    names = sorted({name for pair in NEEDS for name in pair})
    every = (dict(zip(names, x, strict=True)) for x in product(range(terms), repeat=len(names)))
    return [plan for plan in every if all(plan[a] < plan[b] for a, b in NEEDS)]


def plan_in(text):
    return {name: int(term) for name, term in (pair.split("=") for pair in text.split())}


def seeded(seed):
    return os.environ | {"PYTHONHASHSEED": str(seed)}


@pytest.mark.slow
def test_a_loop_over_a_set_is_split_counted_drawn_and_resumed(cli, tmp_path):
    (tmp_path / "courses.py").write_text(WITH_CHECKER)
    (tmp_path / "c.json").write_text(json.dumps({"problem": "courses", "needs": NEEDS}))
    words = [
        "solve",
        "c.json",
        "--plugin",
        "courses.py",
        "-s",
        "textbook",
        "--count",
        "--split",
        "4",
        "-o",
        "s",
    ]
    stored = []
    for seed in 1, 2, 0:
        lines = cli(*words, env=seeded(seed)).stdout.splitlines()
        assert f"solvable, {len(plans(3))} solutions" in lines[-1]
        assert plan_in(lines[1]) in plans(3)
        stored.append(list(Results(tmp_path / "s").rows()))
    assert stored[0] == stored[1] == stored[2]


SCRIPT = """
import json, queenslab, courses
instance = courses.Courses(NEEDS)
run = queenslab.solve(instance, "textbook", solutions="all")
grid = queenslab.generate(6, generator=courses.chain, samples=2)
study = queenslab.compare([instance, grid], "s", solvers="textbook", count=True, report=False)
plans = [dict(zip(instance.names, solution)) for solution in run.solutions]
print(json.dumps([plans, instance.picture(run.solution), list(study.runs.seconds), *(x.id for x in grid)]))
"""  # noqa: E501


@pytest.mark.slow
def test_a_script_that_imports_such_a_problem_gets_the_same_in_every_process(tmp_path):
    (tmp_path / "courses.py").write_text(WITH_CHECKER)
    command = [sys.executable, "-c", SCRIPT.replace("NEEDS", str(NEEDS))]
    first, second = (
        json.loads(subprocess.check_output(command, cwd=tmp_path, env=seeded(seed)))
        for seed in (1, 2)
    )
    assert first == second
    assert len(first[0]) == len(plans(3))
    assert all(plan in plans(3) for plan in [*first[0], plan_in(first[1])])


def test_a_loop_over_a_set_of_objects_is_split_rightly(tmp_path):
    shuffled = "[x.name for x in {type('C', (), {'name': x})() for x in sorted(self.names)}]"
    (file := tmp_path / "courses.py").write_text(
        COURSES.replace("in self.names}", f"in {shuffled}}}")
    )
    instance = queenslab.use(file).Courses(NEEDS)
    run = queenslab.solve(instance, "textbook", count=True, split=4, folder=tmp_path / "s", jobs=1)
    assert run.count == len(plans(3))


def test_a_constant_that_a_script_changes_reaches_the_solver_and_the_study(tmp_path):
    (file := tmp_path / "courses.py").write_text(COURSES)
    courses = queenslab.use(file)
    instance = courses.Courses(NEEDS)
    for courses.TERMS in 3, 4, 3:
        expected = len(plans(courses.TERMS))
        assert queenslab.solve(instance, "textbook", count=True).count == expected
        study = queenslab.compare(instance, tmp_path / "s", **QUICK)
        present = study.runs[~study.runs.plugin_version.str.contains("until")]
        assert (list(present["count"]), study.failed) == ([expected], False)


def test_a_constant_in_another_module_reaches_the_solver_too(tmp_path, monkeypatch):
    (tmp_path / "far").mkdir()
    (tmp_path / "far" / "term_settings.py").write_text("TERMS = 3")
    monkeypatch.syspath_prepend(tmp_path / "far")
    text = COURSES.replace("TERMS = 3", "import term_settings")
    (file := tmp_path / "courses.py").write_text(text.replace("(TERMS)", "(term_settings.TERMS)"))
    courses = queenslab.use(file)
    courses.term_settings.TERMS = 4
    assert queenslab.solve(courses.Courses(NEEDS), "textbook", count=True).count == len(plans(4))


def test_a_change_that_cannot_reach_the_solver_is_an_error(tmp_path):
    (file := tmp_path / "courses.py").write_text(COURSES)
    (reader := tmp_path / "reader.py").write_text(
        "import queenslab\n"
        "class Reader(queenslab.Solver):\n"
        "    kinds = queenslab.KINDS\n"
        "    def solve(self, task):\n"
        "        return queenslab.Answer('unsolvable')\n"
    )
    courses = queenslab.use(file)
    courses.TERMS = 4
    with pytest.raises(InputError, match=r"courses\.py:\d+: build states another model"):
        queenslab.solve(courses.Courses(NEEDS), reader)


def test_a_checker_that_cannot_know_of_a_change_blames_no_solver(tmp_path):
    (file := tmp_path / "courses.py").write_text(WITH_CHECKER)
    courses = queenslab.use(file)
    courses.TERMS = 4
    with pytest.raises(InputError, match="build states another model"):
        queenslab.solve(courses.Courses(NEEDS), "textbook", solutions="all")


DICE = """
from dataclasses import dataclass
from pathlib import Path
import queenslab

def number_in(name):
    return int(Path(__file__).with_name(name).read_text())

@dataclass(frozen=True)
class Dice(queenslab.Instance):
    problem = "dice"
    dice: int

    def build(self, model):
        for _ in range(self.dice):
            model.variable(range(number_in("faces.txt")))

@queenslab.generator
def throws(stream, n: int) -> Dice:
    return Dice(n + number_in("extra.txt"))
"""


@pytest.fixture
def dice(tmp_path):
    """Run a study of two dice, with these numbers in the plugin's data files."""
    (tmp_path / "dice.py").write_text(DICE)

    def study(faces, extra=0, folder="s", stored=False):
        (tmp_path / "faces.txt").write_text(str(faces))
        (tmp_path / "extra.txt").write_text(str(extra))
        grid = queenslab.generate(
            2, generator=queenslab.use(tmp_path / "dice.py").throws, samples=1
        )
        return queenslab.compare(None if stored else grid, tmp_path / folder, **QUICK)

    return study


def test_an_edited_data_file_is_run_again_and_the_old_runs_are_kept_apart(dice, tmp_path, capfd):
    assert list(dice(6).runs["count"]) == list(dice(6).runs["count"]) == [36]
    assert "changed" not in capfd.readouterr().err
    assert sorted(dice(4).runs["count"]) == [16, 36]
    assert "have changed since this study last ran" in capfd.readouterr().err
    assert sorted(dice(4, extra=1).runs["count"]) == [16, 36, 64]
    assert sorted(dice(5, extra=1, stored=True).runs["count"]) == [16, 36, 64, 125]
    study = Study(tmp_path / "s")
    assert not study.failed
    assert study.runs.plugin_version.nunique() == 4
    assert [x.dice for x in queenslab.load(tmp_path / "s")] == [3]


def test_studies_of_different_models_are_not_merged(dice, tmp_path):
    dice(6, folder="a"), dice(4, folder="b")
    with pytest.raises(InputError, match="built another model"):
        queenslab.merge([tmp_path / "a", tmp_path / "b"], tmp_path / "c", report=False)


def counts_by_family(folder):
    study = Study(folder)
    families = [findings.family for findings in study._analysis.families]
    return {family.name: sorted(family.runs["count"]) for family in families}


@pytest.fixture
def throws(tmp_path):
    """Give the plugin's data files these numbers, and return a grid of so many dice."""
    (tmp_path / "dice.py").write_text(DICE)

    def grid(sizes, faces, extra=0):
        (tmp_path / "faces.txt").write_text(str(faces))
        (tmp_path / "extra.txt").write_text(str(extra))
        generator = queenslab.use(tmp_path / "dice.py").throws
        return queenslab.generate(sizes, generator=generator, samples=1)

    return grid


@pytest.mark.parametrize(
    ("change", "count"), [({"faces": 4}, 64), ({"faces": 6, "extra": 1}, 1296)]
)
def test_old_runs_that_a_command_leaves_alone_are_not_pooled_with_new(
    throws, tmp_path, change, count
):
    queenslab.compare(throws([1, 2], 6), tmp_path / "s", **QUICK)
    queenslab.compare(throws(3, **change), tmp_path / "s", **QUICK)
    expected = {"throws-count-v1": [6, 36], "throws-count-v2": [count]}
    assert counts_by_family(tmp_path / "s") == expected


def test_extending_a_study_sets_nothing_aside(throws, tmp_path):
    for sizes in [1, 2], 3:
        queenslab.compare(throws(sizes, 6), tmp_path / "s", **QUICK)
    assert counts_by_family(tmp_path / "s") == {"throws-count": [6, 36, 216]}


def test_a_later_stage_keeps_the_new_runs_of_an_earlier_one(throws, tmp_path):
    stages = [
        {"solvers": [name], "instances": [{"generator": "throws", "n": 2, "samples": 1}]}
        for name in ("textbook", "classic")
    ]
    for faces in 6, 4:
        throws(2, faces)
        queenslab.run({"count": True, "stages": stages}, tmp_path / "s", jobs=1, report=False)
    expected = {"throws-count-v1": [36, 36], "throws-count-v2": [16, 16]}
    assert counts_by_family(tmp_path / "s") == expected


def test_the_present_models_are_the_last_version_though_one_is_the_oldest(throws, tmp_path):
    """One die keeps six faces throughout, and was stored first."""
    (tmp_path / "dice.py").write_text(
        DICE.replace("range(number", "range(6 if self.dice < 2 else number")
    )
    for faces in 6, 5, 4:
        study = queenslab.compare(throws([1, 2], faces), tmp_path / "s", **QUICK)
    assert list(counts_by_family(tmp_path / "s").items()) == [
        ("throws-count-v1", [36]),
        ("throws-count-v2", [25]),
        ("throws-count-v3", [6, 16]),
    ]
    summary = " ".join(study.summary().split())
    assert "version 2 (outdated)" in summary
    assert "version 3 (outdated)" not in summary
    assert summary.count("has since drawn or built these instances differently") == 2


def test_an_outdated_sample_is_not_replayed_by_drawing_it(throws, tmp_path):
    for extra in 0, 1:
        study = queenslab.compare(throws(2, 6, extra), tmp_path / "s", **QUICK)
    results = Results(tmp_path / "s")
    runs = study._analysis.runs
    commands = {run["count"]: replay.source(results, run) for _, run in runs.iterrows()}
    assert '"dice":2' in commands[36].replace(" ", "")
    assert commands[216].startswith("queenslab generate")


NOTES = """
from dataclasses import dataclass
from functools import cached_property
import queenslab

TOTAL = 3

@dataclass(frozen=True)
class Pair(queenslab.Instance):
    problem = "pair"
    most: int

    @cached_property
    def variables(self):
        return {}

    @cached_property
    def total(self):
        return TOTAL

    def build(self, model):
        self.variables.update(a=model.variable([1]), b=model.variable(range(self.most)))
        model.linear([0, 1], [1, 1], "==", self.total)

    def picture(self, solution):
        return " + ".join(f"{solution[x]}" for x in self.variables.values()) + f" = {self.total}"
"""


def test_a_picture_has_the_notes_that_build_left_on_the_instance(cli, tmp_path):
    (file := tmp_path / "pair.py").write_text(NOTES)
    pair = queenslab.use(file)
    instance = pair.Pair(9)
    for pair.TOTAL in 3, 5:
        solution = queenslab.solve(instance, "textbook").solution
        assert instance.picture(solution) == f"1 + {pair.TOTAL - 1} = {pair.TOTAL}"
    assert "1 + 2 = 3" in cli("solve", "--plugin", file, "-p", "most=9", "-s", "textbook").stdout
