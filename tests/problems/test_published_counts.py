"""The example problems and quasigroups, against the counts and verdicts in the literature."""

import csv
from itertools import permutations, product
from pathlib import Path

import pytest

import queenslab
from queenslab import Quasigroup, Task
from queenslab.core.solver import Mode
from queenslab.plugins.solvers import load_solver
from support.marks import slow_if

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"

# From N = 1.
PUBLISHED = {
    "torus": [1, 0, 0, 0, 10, 0, 28, 0, 0, 0, 88, 0, 4524],  # OEIS A051906
    "langford": [2 * x for x in (0, 0, 1, 1, 0, 0, 26, 150, 0, 0, 17792, 108144)],  # A014552
    "costas": [1, 2, 4, 12, 40, 116, 200, 444, 760, 2160],  # A008404
    "magic": [1, 0, 8, 7040],  # Turned and mirrored copies count.
    "quasigroup": [1, 2, 12, 576, 161280],  # A002860
}
FOR_ALL = {"torus": 7, "langford": 5, "costas": 5, "magic": 3, "quasigroup": 4}
FOR_BACKTRACK = {"torus": 13, "langford": 11, "costas": 10, "magic": 4, "quasigroup": 5}


@pytest.fixture
def example(catalogue):
    return lambda name: queenslab.use(EXAMPLES / f"{name}.py")


def counted(solver, instance):
    answer = solver.solve(Task(instance, Mode.COUNT))
    if answer.solution is not None:
        assert instance.fault(answer.solution) is None
    return answer.count or 0


@pytest.mark.parametrize(
    ("name", "spec"),
    slow_if(
        lambda case: case in [("costas", "backtrack"), ("magic", "backtrack")],
        product(PUBLISHED, ["backtrack", "textbook", "cpsat", "sat", "constraint"]),
    ),
)
def test_the_published_counts_hold(example, name, spec):
    largest = (FOR_BACKTRACK if spec == "backtrack" else FOR_ALL)[name]
    if name == "quasigroup":
        instances = [Quasigroup([[0] * n] * n) for n in range(1, largest + 1)]
    else:
        example(name)
        instances = queenslab.generate(f"1..{largest}", generator=name, samples=1)
    solver, _ = load_solver(spec)
    assert [counted(solver, instance) for instance in instances] == PUBLISHED[name][:largest]


def test_seatings_are_counted_as_brute_force_counts_them(example):
    example("seating")
    solver, _ = load_solver("backtrack")
    for party in queenslab.generate(6, generator="feuds", density="0.2,0.6", samples=5):
        rows = permutations(range(6))
        calm = sum(all(abs(row[a] - row[b]) > 1 for a, b in party.rivals) for row in rows)
        assert counted(solver, party) == calm


@pytest.mark.parametrize(
    ("name", "n", "solution", "row"),
    [
        ("torus", 5, [0, 2, 4, 1, 3], " 1  .  .  Q  .  ."),
        ("langford", 3, [1, 2, 0], "3 1 2 1 3 2"),
        ("costas", 3, [0, 2, 1, 2, -1], ". . o"),
        ("magic", 3, [2, 7, 6, 9, 5, 1, 4, 3, 8], " 1  9  5  1"),
    ],
)
def test_an_example_is_short_and_draws_a_known_solution(example, name, n, solution, row):
    instance = getattr(example(name), name.title())(n)
    assert instance.fault(solution) is None
    picture = instance.picture(solution)
    assert row in getattr(picture, "text", picture).splitlines()
    assert len((EXAMPLES / f"{name}.py").read_text().splitlines()) < 40


@pytest.mark.reference
def test_the_dimacs_graphs_are_coloured_with_their_chromatic_number(reference):
    with open(reference / "colouring" / "chromatic.csv", newline="") as table:
        chromatic = {row["graph"]: int(row["chromatic"]) for row in csv.DictReader(table)}
    assert len(chromatic) == 13
    for name, colours in chromatic.items():
        file = reference / "colouring" / f"{name}.col"
        solution = queenslab.solve(*queenslab.load(file, colours=colours)).solution
        lines = [line.split() for line in file.read_text().splitlines() if line.startswith("e ")]
        assert all(a == b or solution[int(a) - 1] != solution[int(b) - 1] for _, a, b in lines)
        assert len(set(solution)) == colours


@pytest.mark.reference
def test_csplibs_quasigroups_have_the_order_and_holes_in_their_names(reference):
    squares = queenslab.load(reference / "quasigroup")
    assert len(squares) == 20
    assert {(x.n, sum(row.count(0) for row in x.grid), x.dead_end()) for x in squares} == {
        (30, 374, None)
    }
