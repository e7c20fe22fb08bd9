"""The forms in which MiniZinc, clingo and HiGHS get each kind, and the traps in those."""

import json
import random
import re
import shutil
import subprocess

import pytest

import models
import queenslab
from models import Described
from queenslab import Queens, Task
from queenslab.core.solver import Mode
from queenslab.lowering.minizinc import FORM, GecodeWriter, write_minizinc

needs_minizinc = pytest.mark.skipif(not shutil.which("minizinc"), reason="needs minizinc")

BILLION = "range", 0, 10**9, 1
GLOBALS = Described(
    [range(3)] * 8,
    [
        ("circuit", [0, 1, 2]),
        ("inverse", [0, 1, 2], [3, 4, 5]),
        ("element", [3, 4, 5], 6, 7),
        ("maximum", [0, 3, 6], 7),
        ("cumulative", [0, 1, 6], [2, 3, 4], [5, 0, 1], 7),
        ("table", [0, 6], [[1, 0], [1, 1], [2, 1], [2, 2]], True),
    ],
)
TRAPS = {
    "a lone task of no duration": Described([range(3)] * 4, [("cumulative", [0], [1], [2], 3)]),
    "a task of no duration inside another": Described(
        [[0, 1], range(3), [3], [0, 1], [2]], [("cumulative", [0, 1], [2, 3], [4, 4], 4)]
    ),
    "one start for two tasks": Described(
        [range(3), [1, 2], [1], range(4)], [("cumulative", [0, 0, 3], [1, 2, 1], [2, 1, 2], 3)]
    ),
    "a negative demand": Described(
        [range(2), [1, 2], [-1, 1], [0, 1]], [("cumulative", [0, 3], [1, 1], [2, 1], 3)]
    ),
    "an energy past 64 bits": Described(
        [[0, 10**9]] * 3 + [[10**8], [2 * 10**8], [4 * 10**8]],
        [("cumulative", [0, 1, 2], [3] * 3, [4] * 3, 5)],
    ),
    "its own inverse": Described([range(4)] * 4, [("inverse", range(4), range(4))]),
    "a circuit with a given": Described([range(4)] * 3 + [[0]], [("circuit", range(4))]),
    "an index among its items": Described([range(-1, 3)] * 3, [("element", [0, 1, 2], 0, 1)]),
    "a square": Described([range(-3, 4), range(-1, 9)], [("product", 0, 0, 1)]),
    "a switch in its own sum": Described(
        [range(-2, 3), [3, 7]], [("linear_when", [0, 1], [2, -1], "<=", -6, (1, 7))]
    ),
    "all tuples forbidden": Described(
        [[0, 1]] * 2, [("table", [0, 1], [[0, 0], [0, 1], [1, 0], [1, 1]], False)]
    ),
    "only helpers": Described([range(3)] * 2, [("linear", [0, 1], [1, 1], "<=", 2)], [0, 1]),
}


def compiled(text, *flags):
    command = [
        "minizinc",
        "--solver",
        "gecode",
        *flags,
        "--time-limit",
        "20000",
        "--input-from-stdin",
    ]
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout


def printed(instance):
    lines = compiled("".join(write_minizinc(instance)), "-a").splitlines()
    return [tuple(json.loads(line)) for line in lines if line.startswith("[")]


@pytest.mark.parametrize("trap", TRAPS)
@pytest.mark.parametrize(
    "spec", ["clingo", "mip", pytest.param("minizinc", marks=pytest.mark.slow)]
)
def test_a_degenerate_constraint_means_what_it_says(ask, spec, trap):
    expected = models.solutions(model := TRAPS[trap])
    assert ask(spec, model).solution in (expected or [None])
    assert spec == "mip" or ask(spec, model, count=True).count == len(models.shown(model, expected))


@needs_minizinc
@pytest.mark.slow
@pytest.mark.parametrize("trap", [*TRAPS, "globals"])
def test_so_it_does_in_a_converted_file(trap):
    model = TRAPS.get(trap, GLOBALS)
    assert sorted(printed(model)) == sorted(models.shown(model, models.solutions(model)))


@needs_minizinc
def test_gecode_gets_its_own_propagators():
    model = Task(GLOBALS, form=FORM).stated
    writer = GecodeWriter(model, [f"x{v}" for v in range(8)])
    text = "".join([*map(writer.declaration, range(8)), *writer.constraints()])
    flat = compiled(text, "-c", "--output-fzn-to-stdout", "--no-output-ozn")
    assert set(re.findall(r"^constraint (\w+)", flat, re.MULTILINE)) >= {
        *("gecode_circuit", "inverse_offsets", "array_var_int_element", "array_int_maximum"),
        *("cumulatives", "gecode_table_int"),
    }


@needs_minizinc
def test_a_converted_file_states_the_objective_and_keeps_ranges_as_ranges():
    domains = [("range", -(10**9), 10**9, 7), [5], range(4)]
    calls = [("linear", [0, 2], [1, 10], "<=", 1000), ("maximise", [0, 1, 2], [1, 1, 9])]
    near = [
        (x, 5, y) for x in range(-(10**9), 1001, 7)[-9:] for y in range(4) if x + 10 * y <= 1000
    ]
    best = max(near, key=lambda one: one[0] + 9 * one[2])
    assert printed(Described(domains, calls))[-1] == best
    assert printed(Described(domains, calls, [0]))[-1] == best[1:]


def test_minizinc_never_lists_a_wide_range(ask):
    calls = [
        ("all_different", range(3), [0] * 3),
        ("cumulative", range(3), [3] * 3, [4] * 3, 5),
    ]
    model = Described([BILLION] * 3 + [[1000], [1, 2], [1, 2]], calls)
    assert model.fault(ask("minizinc", model, time_limit=20).solution) is None


@pytest.mark.slow
@pytest.mark.parametrize("spec", ["clingo", "minizinc"])
def test_a_listing_has_each_solution_once_with_fitting_helpers(solver, spec):
    solver(spec)
    calls = [("all_different", [0, 1], [0, 0]), ("linear", range(1, 22), [1] * 21, "==", 11)]
    model = Described([range(2)] * 2 + [[0, 1]] * 20, calls, range(2, 22))
    found = queenslab.solve(model, spec, solutions=5, time_limit=20).solutions
    assert sorted(one[:2] for one in found) == [[0, 1], [1, 0]]
    assert not any(map(model.fault, found))


def test_clingo_lists_within_one_search(solver):
    task, kept = Task(Queens(6)), []
    task.keep = lambda solution: kept.append(tuple(solution)) or True
    solver("clingo").solve(task)
    assert len(set(kept)) == len(kept) == 4  # OEIS A000170


@pytest.mark.parametrize("base", [10**6, 13 * 10**7, 14 * 10**7, 9 * 10**8])
def test_clingo_is_exact_on_both_sides_of_its_largest_weight(ask, base):
    chance = random.Random(base)
    row = [chance.choice([1, -1]) * (base + chance.randrange(4)) for _ in range(8)]
    for relation in models.RELATIONS:
        model = Described([[0, 1]] * 8, [("linear", range(8), row, relation, sum(row[:4]))])
        assert ask("clingo", model, count=True).count == len(models.solutions(model))


def test_clingo_counts_the_circuits_and_no_shorter_cycles(solver):
    task = Task(Described([range(7)] * 7, [("circuit", range(7))]), Mode.COUNT)
    assert solver("clingo").solve(task).count == 720
    assert len(task.stated.variables) == 7


def test_mip_has_one_column_for_a_boolean_or_a_summed_integer_and_one_row_for_a_clause(ask):
    calls = [
        ("at_least_one", [(0, 0), (1, 9)]),
        ("table", [0, 1], [[0, 4]], False),
        ("linear_when", [2, 3], [1, 1], "<=", 10**9 - 700, (1, 9)),
    ]
    model = Described([[0, 1], [4, 9], range(10**9 - 900, 10**9, 3), range(50)], calls)
    answer = ask("mip", model)
    assert (model.fault(answer.solution), answer.counters) == (
        None,
        {"variables": 4, "constraints": 3},
    )


@pytest.mark.parametrize("base", [6_000, 7_000, pytest.param(10**7, marks=pytest.mark.slow)])
def test_no_big_m_of_mip_hides_a_difference_of_one(ask, base):
    for chance in map(random.Random, range(2)):
        row = [base + 2 * chance.randrange(30) for _ in range(8)]
        totals = sum(row[:3]) + 1, sum(row[:4]) + chance.randrange(2)
        calls = [("linear_when", range(8), row, "==", x, (8, on)) for on, x in enumerate(totals)]
        model = Described([[0, 1]] * 9, calls)
        answer = ask("mip", model)
        assert answer.status.decided
        assert answer.solution in (models.solutions(model) or [None])


@pytest.mark.parametrize("seed", [0, 1])
def test_mip_decides_where_presolving_makes_highs_fail(ask, seed):
    calls = [
        ("linear", [2, 0, 4], [-51, -52, -52], "<=", -256),
        ("linear", [0, 1, 2, 4], [50, -52, -53, -53], "==", -108),
        ("linear", [2, 3, 1], [-51, 53, 50], "<=", -103),
    ]
    model = Described([[-3, -1, 1, 3], [0, 1], range(4), [0, 2, 4, 6], [0, 1]], calls)
    answer = ask("mip", model, seed=seed)
    assert answer.status.decided
    assert answer.solution in (models.solutions(model) or [None])
