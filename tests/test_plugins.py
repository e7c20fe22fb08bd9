"""A user's problem file: how it is found, its mistakes, and what happens when it changes."""

import json
import os
import re
from dataclasses import dataclass
from pathlib import Path

import pytest

import queenslab
from queenslab import InputError
from queenslab.plugins.loader import load_file

SEATING = (Path(__file__).parents[1] / "examples" / "seating.py").read_text()
QUICK = {"solvers": "textbook", "report": False, "jobs": 1}

pytestmark = pytest.mark.usefixtures("catalogue")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("all_different(seats)", "all_different([*seats, 99])", "there is no variable 99"),
        ("all_different(seats)", "all_different(seats, [1])", "1 offsets for 4 variables"),
        ("all_different(seats)", "linear(seats, [1] * 4, '<', 3)", "unknown relation '<'"),
        ("all_different(seats)", "table(seats[:2], [(1, 2, 3)])", "3 values for 2 variables"),
        ("all_different(seats)", "exactly_one(seats)", "a choice is a pair"),
        ("all_different(seats)", "alldifferent(seats)", "AttributeError"),
        ("all_different(seats)", "variable(range(10**10))", "9999999999 is outside"),
        ("variable(range(self.guests))", "variable([0, 1.5])", "whole number, found 1.5"),
        ("abs(s - t) > 1", "1 / (s - t)", "ZeroDivisionError"),
        ("combinations(range(n), 2)", "combinations(range(n))", "TypeError"),
        ("import queenslab", "import queenslab.nothing", "ModuleNotFoundError"),
        ("guests: int", "guests: int int", "SyntaxError"),
    ],
)
def test_a_mistake_is_named_with_its_line_before_anything_is_stored(old, new, cause, tmp_path):
    (file := tmp_path / "seating.py").write_text(SEATING.replace(old, new))
    line = SEATING[: SEATING.index(old)].count("\n") + 1

    def study():
        grid = queenslab.generate(4, generator=queenslab.use(file).feuds, density=1.0)
        queenslab.compare(grid, tmp_path / "study", **QUICK)

    with pytest.raises(InputError, match=rf"seating\.py:{line}: .*{re.escape(cause)}"):
        study()
    assert not (tmp_path / "study").exists()


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"seating"', '"queens"', "'queens' is taken by a built-in one"),
        ("def feuds", "def random", "'random' is taken by a built-in one"),
        ('problem = "seating"', "pass", "needs a name for its problem"),
        ("def build", "def built", "needs the method build"),
        ("@dataclass(frozen=True)\n", "", "needs @dataclass"),
        ("guests: int", "id: int", "cannot have a field called id"),
    ],
)
def test_a_faulty_declaration_is_refused_with_its_place(old, new, cause, tmp_path):
    (file := tmp_path / "seating.py").write_text(SEATING.replace(old, new))
    with pytest.raises(InputError, match=rf"seating\.py:\d+: .*{cause}"):
        queenslab.use(file)


def test_two_files_cannot_share_a_name(tmp_path):
    (tmp_path / "one.py").write_text(SEATING)
    (tmp_path / "two.py").write_text(SEATING.replace("> 1", "> 2"))
    queenslab.use(tmp_path / "one.py")
    with pytest.raises(InputError, match=r"two\.py:\d+: .* taken by .*one\.py:\d+"):
        queenslab.use(tmp_path / "two.py")


def test_an_edited_generator_runs_anew_and_an_unchanged_one_does_not(tmp_path, cli):
    (file := tmp_path / "seating.py").write_text(SEATING)
    study = "compare", "--plugin", file, "-n", 5, "--samples", 3, "-s", "textbook", "--no-report"
    assert "3 new runs" in cli(*study, "-o", "s").stderr
    assert "0 new runs" in cli(*study, "-o", "s").stderr
    file.write_text(SEATING.replace("< density", "> density"))
    said = cli(*study, "-o", "s").stderr
    assert "seating.py has changed" in said
    assert "3 new runs" in said
    runs = queenslab.Study(tmp_path / "s").runs
    assert runs.groupby("plugin_version", observed=True).size().tolist() == [3, 3]


def test_stored_code_is_never_run(tmp_path, cli):
    mark = tmp_path / "ran"
    (file := tmp_path / "seating.py").write_text(f"{SEATING}\nopen({str(mark)!r}, 'w').close()\n")
    cli("compare", "--plugin", file, "-n", 4, "-s", "textbook", "--no-report", "-o", "s")
    mark.unlink()
    assert [cli(command, "s").returncode for command in ("report", "export")] == [0, 0]
    assert not mark.exists()


def test_instances_of_an_importable_class_need_nothing_more(tmp_path, monkeypatch):
    (tmp_path / "party.py").write_text(SEATING)
    monkeypatch.syspath_prepend(tmp_path)
    from party import Seating

    instances = [Seating(4, [(0, 1)]), queenslab.Queens(5)]
    study = queenslab.compare(instances, tmp_path / "s", count=True, **QUICK)
    assert study.runs["count"].tolist() == [24 - 2 * 6, 10]
    assert study.runs["n"].isna().tolist() == [True, False]


def test_a_class_that_workers_cannot_import_is_refused_before_anything_is_stored(tmp_path):
    class Local(queenslab.Instance):
        problem = "local"

        def build(self, model):
            model.variable([1, 2])

    with pytest.raises(InputError, match="at the top level of a file of its own"):
        queenslab.compare(Local(), tmp_path / "s", **QUICK)
    assert not (tmp_path / "s").exists()


def test_a_package_offers_its_problem_through_an_entry_point(tmp_path, cli):
    (about := tmp_path / "site" / "party-1.dist-info").mkdir(parents=True)
    (about / "METADATA").write_text("Name: party\nVersion: 1\n")
    (about / "entry_points.txt").write_text("[queenslab.problems]\nseating = party.rules\n")
    (package := tmp_path / "site" / "party").mkdir()
    (package / "__init__.py").write_text("GAP = 1\n")
    (package / "rules.py").write_text("from . import GAP\n" + SEATING.replace("> 1", "> GAP"))
    (tmp_path / "a.json").write_text('{"problem": "seating", "guests": 4, "rivals": [[0, 1]]}')
    flags, env = ("--count", "--json", "-s", "textbook"), {"PYTHONPATH": str(about.parent)}
    assert json.loads(cli("solve", "a.json", *flags, env=os.environ | env).stdout)["count"] == 12
    # A replay command names the file, on a machine where the package may not be installed.
    done = cli("solve", "a.json", *flags, "--plugin", package / "rules.py")
    assert json.loads(done.stdout)["count"] == 12


def test_two_plugins_cannot_import_different_modules_of_one_name(tmp_path, cli):
    for name, gap in ("left", 1), ("right", 2):
        (tmp_path / name).mkdir()
        (tmp_path / name / "gaps.py").write_text(f"GAP = {gap}")
        text = SEATING.replace('"seating"', repr(name)).replace("feuds", name)
        (tmp_path / name / f"{name}.py").write_text(f"from gaps import GAP\n{text}")
    done = cli("problems", "--plugin", "left/left.py", "--plugin", "right/right.py")
    assert (done.returncode, "right/gaps.py, but left/gaps.py" in done.stderr) == (2, True)


def test_build_meets_sets_and_objects_in_one_order():
    @dataclass(frozen=True)
    class Words(queenslab.Instance):
        problem = "words"
        sets: frozenset[frozenset[str]]
        sizes: dict[str, int]

        def build(self, model):
            for word in *(word for group in self.sets for word in group), *self.sizes:
                model.variable([len(word)])

    words = Words([["ffffff", "ccc"], ["dddd", "a", "bb"]], {"zz": 1, "y": 2})
    assert words.fault([1, 2, 4, 3, 6, 1, 2]) is None
    assert words.canonical_json.endswith(
        '[["a","bb","dddd"],["ccc","ffffff"]],"sizes":{"y":2,"zz":1}}'
    )


def test_a_mistake_on_one_sample_is_named_before_anything_is_stored(tmp_path):
    rare = "    assert stream.below(20)\n    pairs ="
    (file := tmp_path / "seating.py").write_text(SEATING.replace("    pairs =", rare))
    grid = queenslab.generate(4, generator=queenslab.use(file).feuds, samples=200)
    with pytest.raises(InputError, match=r"py:24: .*sample [1-9]\d* of feuds, n=4, density=0.5"):
        queenslab.compare(grid, tmp_path / "s", **QUICK)
    assert not (tmp_path / "s").exists()


def test_a_generator_with_randomness_of_its_own_is_refused(tmp_path):
    text = SEATING.replace("stream.fraction()", "__import__('random').random()")
    (file := tmp_path / "seating.py").write_text(text)
    with pytest.raises(InputError, match="take every random choice from its stream"):
        queenslab.generate(20, generator=queenslab.use(file).feuds)


def test_instances_saved_before_an_edit_are_not_the_new_generators_samples(tmp_path):
    (file := tmp_path / "seating.py").write_text(SEATING)
    saved = queenslab.generate(6, generator=queenslab.use(file).feuds, samples=3)
    (tmp_path / "old.jsonl").write_text("\n".join(json.dumps(one.to_json()) for one in saved))
    file.write_text(SEATING.replace("< density", "> density"))
    grid = queenslab.generate(6, generator=queenslab.use(file).feuds, samples=2)
    runs = queenslab.compare([tmp_path / "old.jsonl", grid], tmp_path / "s", **QUICK).runs
    assert (len(runs), (runs["generator"] == "feuds").sum()) == (5, 2)


def test_solve_goes_on_past_an_instance_that_its_solver_sits_out(tmp_path, cli, request):
    examples = request.config.rootpath / "examples"
    (tmp_path / "a.jsonl").write_text('{"problem": "magic", "n": 3}\n{"n": 5}\n')
    solver = examples / "plugin" / "queenslab_cover.py"
    done = cli("solve", "a.jsonl", "--plugin", examples / "magic.py", "-s", solver, "--json")
    assert (done.returncode, json.loads(done.stdout)["problem"]) == (2, "queens")
    assert "does not take linear constraints" in done.stderr


def test_a_file_can_be_used_again_after_a_copy_of_it_was_loaded(catalogue, tmp_path, request):
    text = (request.config.rootpath / "examples" / "seating.py").read_text() + "# A copy.\n"
    for name in "first.py", "second.py":
        (tmp_path / name).write_text(text)
        load_file(tmp_path / name)
    seating = queenslab.use(tmp_path / "first.py").Seating(3, ((0, 1),))
    assert queenslab.solve(seating, "textbook", count=True).count == 2
