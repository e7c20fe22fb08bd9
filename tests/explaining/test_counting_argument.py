"""Counting arguments: finding the plainest, and telling it in `explain`."""

import json
import random
from dataclasses import dataclass
from itertools import combinations, product
from types import SimpleNamespace

import numpy as np
import pytest
from typer.testing import CliRunner

import models
import oracle
import queenslab
from queenslab import Colouring, GroupName, InputError, Quasigroup, Queens, Regions, Sudoku, Task
from queenslab.cli import app
from queenslab.core.run import Conditions
from queenslab.explaining import counting_argument as counting
from queenslab.explaining.counting_argument import counting_argument
from queenslab.explaining.explain import Explainer
from queenslab.explaining.explanation import Explanation
from queenslab.harness.pool import Pool
from queenslab.lowering import relaxation
from queenslab.lowering.relaxation import refuting_weights

CROWDED = Queens(8, blocked=list(product(range(3), range(1, 7))))
BAND = Queens(32, excluded_sums=[*range(16), *range(47, 63)])
# The sums of a solution add up to 12 × 11 = 132, and the 12 least that are left to 138.
CORNER = Queens(12, excluded_sums=range(6))


def text(instance):
    argument = counting_argument(instance, 60)
    return str(Explanation(instance, "unsolvable", "nobody", argument=argument))


def weights_of(instance, seconds=60):
    groups = Task(instance).model.groups
    return refuting_weights(groups.starts, groups.literals, groups.exact, seconds)


def test_the_weights_name_only_the_rows_and_columns_at_fault():
    assert weights_of(CROWDED).tolist()[:16] == [1, 1, 1, *[0] * 5, -1, *[0] * 6, -1]
    assert np.count_nonzero(weights_of(CROWDED)) == 5


def test_there_are_no_weights_for_a_solvable_board_or_without_time():
    assert weights_of(Queens(8)) is weights_of(Queens(1, [(0, 0)])) is None
    assert weights_of(CROWDED, seconds=0) is None


def test_floating_point_never_decides(monkeypatch):
    chance = np.random.default_rng(0)

    def lying(costs, *_, **__):
        return SimpleNamespace(status=0, x=chance.uniform(-0.5, 1, len(costs)))

    monkeypatch.setattr(relaxation, "linprog", lying)
    assert weights_of(Queens(5)) is None


def test_the_simplex_method_steps_in_after_numerical_trouble(monkeypatch):
    def troubled(*arguments, method, real=relaxation.linprog, **options):
        if method == "highs-ipm":
            return SimpleNamespace(status=4)
        return real(*arguments, method=method, **options)

    monkeypatch.setattr(relaxation, "linprog", troubled)
    assert weights_of(CROWDED).sum() == 1


def test_an_argument_that_fails_the_checker_is_not_shown(monkeypatch):
    terms = counting._weighted_groups(CROWDED, 60)
    monkeypatch.setattr(counting, "_weighted_groups", lambda *_: terms)
    assert counting_argument(CROWDED, 60)
    assert counting_argument(Queens(8), 60) is None


def test_rows_and_columns_are_told_in_words_and_on_the_board():
    assert text(CROWDED).splitlines()[1:12] == [
        "These 3 rows need 3 columns, and have 2.",
        "A solution takes a square in each of these:",
        "  rows 0 to 2",
        "It takes at most one in each of these:",
        "  columns 0, 7",
        "Every open square of the first list is also in the second.",
        "    0  1  2  3  4  5  6  7",
        " 0  a  X  X  X  X  X  X  b",
        " 1  a  X  X  X  X  X  X  b",
        " 2  a  X  X  X  X  X  X  b",
        " 3  .  .  .  .  .  .  .  .",
    ]


@pytest.mark.parametrize(
    ("instance", "phrases"),
    [
        (BAND, ["These 32 rows need 32 diagonals, and have 31.", "16 to 46 (row + column)"]),
        (
            Queens(8, blocked=[(r, c) for r in range(3) for c in range(8) if c - r not in (2, 5)]),
            ["These 3 rows need 3 diagonals, and have 2.", "diagonals -5, -2 (row - column)"],
        ),
        (
            Sudoku([[*[0] * 6, 7, 8, 9], [3, 4, 5, *[0] * 6], [6, *[0] * 8], *[[0] * 9] * 6]),
            ["3 cells need 3 digits, and have 2.", "cell [0, 2]", " 0  *  *  * | .  .  . | 7"],
        ),
        (Quasigroup([[1, 0, 0], [0, 1, 0], [0, 0, 2]]), ["2 cells need 2 symbols, and have 1."]),
        (
            Regions([[0, 0, 1, 1], [2, 2, 2, 2], [2, 2, 3, 3], [2, 2, 3, 3]]),
            ["2 regions need 2 rows, and have 1.", "the region at [0, 0]; the region at [0, 2]"],
        ),
        (
            Colouring(5, list(combinations(range(1, 5), 2)), 3),
            ["4 vertices need 4 colours, and have 3.", "0 to 2 in the clique [1, 2, 3, 4]"],
        ),
        (
            models.Described([[1, 2]] * 3, [("all_different", [0, 1, 2], [0, 0, 0])]),
            ["3 variables need 3 values, and have 2.", "values 1, 2 in all_different on the"],
        ),
        (models.Described([[1, 2], []]), ["There is no open choice for variable 1."]),
    ],
)
def test_each_problem_is_told_in_its_own_words(instance, phrases):
    told = text(instance)
    assert [phrase for phrase in phrases if phrase not in told] == []


@dataclass(frozen=True)
class Desks(queenslab.Instance):
    problem = "desks"

    def build(self, model):
        people = [model.variable([0, 1]) for _ in range(3)]
        for desk in 0, 1:
            model.at_most_one((person, desk) for person in people)

    def variable_name(self, variable):
        return ["Ann", "Bob", "<Cy>"][variable]


def test_a_users_problem_is_told_by_its_names(monkeypatch):
    assert "  Ann; Bob; <Cy>\n" in text(Desks())
    assert "at_most_one on the variables [0, 1, 2] (" in text(Desks())

    def named(_, constraint, index):
        return None if constraint is None else GroupName("desk", constraint)

    monkeypatch.setattr(Desks, "group_name", named)
    assert "need 3 desks, and have 2." in text(Desks())
    monkeypatch.setattr(Desks, "group_name", lambda *_: "desk")
    with pytest.raises(InputError, match=r"group_name returns a queenslab\.GroupName or None"):
        text(Desks())


def test_weights_are_shown_and_add_up_on_the_lines_that_they_name():
    argument, told = counting_argument(CORNER, 60), text(CORNER)
    assert "A count with weights rules it out" in told
    line_of = {
        "row": lambda r, c: r,
        "column": lambda r, c: c,
        "(row + column)": lambda r, c: r + c,
        "(row - column)": lambda r, c: r - c,
    }

    def weight(terms, square):
        return sum(w for x, w, _ in terms if line_of[x.where or x.noun](*square) == x.label)

    drawn = [line.split()[1:] for line in told.splitlines()[-14:-2]]
    for r, c in product(range(12), repeat=2):
        if r + c >= 6:
            assert (met := weight(argument.demands, (r, c))) <= weight(argument.supplies, (r, c))
            assert drawn[r][c] == str(met or ".")
    assert {term.name.noun for term in argument.demands} <= {"row", "column"}
    assert argument.needed > argument.available
    assert all(f"  weight {term.weight}: " in told for term in argument.supplies)


def test_only_unsolvable_models_get_an_argument_and_each_can_be_told():
    chance, found = random.Random(4), 0
    for instance in (models.random_model(chance) for _ in range(40)):
        if counting_argument(instance, 60):
            found += 1
            assert not models.solutions(instance)
            assert text(instance).endswith("rests on no solver's word.")
    assert found > 5


@pytest.fixture(scope="module")
def explainer():
    with Pool(1) as pool:
        [solver] = pool.describe(["textbook"])
        yield lambda seconds, limit=None: Explainer(
            pool, solver, Conditions(time_limit=limit), seconds
        )


def test_the_argument_comes_first_and_a_minimal_set_still_follows(explainer):
    early = []
    found = explainer(600).explain(CROWDED, early.append)
    assert str(found).startswith(f"{early[0]}\n")
    assert (found.unsettled, found.support) == ((), "confirmed")
    assert not oracle.solutions(found.core)
    assert "<svg" in found._repr_html_()


@pytest.mark.parametrize("few", [10_000, 0])
def test_a_board_that_the_solver_cannot_decide_is_not_pared_for_long(explainer, monkeypatch, few):
    monkeypatch.setattr("queenslab.explaining.explain.AFTER_ARGUMENT", 0.02)
    monkeypatch.setattr("queenslab.explaining.explain.FEW_PLACEMENTS", few)
    # Only the solver is to run out of time.
    monkeypatch.setattr(
        "queenslab.explaining.explain.counting_argument", lambda x, _: counting_argument(x, 60)
    )
    found = explainer(60, None if few else 0.05).explain(BAND)
    assert (found.status, found.failed, found.argument.available) == ("unsolvable", False, 31)
    assert "it looks for only 0.02 s, unless --for is above 60" in str(found)
    record = json.loads(json.dumps(found.to_json()))
    assert (record["minimal"], record["argument"]["needed"]) == (False, 32)
    row = {"name": "row 0", "weight": 1, "choices": [[0, c] for c in range(16, 32)]}
    assert record["argument"]["demands"][0] == row


def test_the_command_prints_each_part_once(tmp_path):
    (file := tmp_path / "twice.jsonl").write_text(f"{json.dumps(CROWDED.to_json())}\n" * 2)
    done = CliRunner().invoke(app, ["explain", str(file), "-s", "textbook"])
    first, second = done.stdout.split("\n\n")
    assert (done.exit_code, f"{first}\n") == (0, second)
    assert first.count("These 3 rows need 3 columns") == first.count("none is spare") == 1
