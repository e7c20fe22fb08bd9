"""Oblong boxes and candidates, against a search that knows only the rules."""

import json
import random
import shlex
import sys
from itertools import product

import pytest

import queenslab
from queenslab import DeclinedError, InputError, Sudoku, Task
from queenslab.core.solver import Mode
from queenslab.plugins.problems import draw, instance_from_json
from queenslab.plugins.solvers import load_solver


def completions(grid, candidates, high, wide):
    n, grid = len(grid), [list(row) for row in grid]
    allowed = {(r, c): digits for r, c, digits in candidates}

    def options(r, c):
        box = product(range(r - r % high, r - r % high + high), range(wide))
        seen = {*grid[r], *(row[c] for row in grid), *(grid[a][c - c % wide + b] for a, b in box)}
        return set(allowed.get((r, c), range(1, n + 1))) - seen

    def count():
        empty = [(r, c) for r, c in product(range(n), repeat=2) if not grid[r][c]]
        if not empty:
            return 1
        r, c = min(empty, key=lambda cell: len(options(*cell)))
        total = 0
        for digit in options(r, c):
            grid[r][c] = digit
            total += count()
        grid[r][c] = 0
        return total

    return count() * all(grid[r][c] in (0, *digits) for r, c, digits in candidates)


def cases():
    chance = random.Random(1)
    shapes = [(2, 2), (2, 3), (3, 2), (2, 4), (4, 2), (3, 3), (2, 5), (3, 4), (6, 2)]
    for (high, wide), marked in product(shapes, [0, 4]):
        n = high * wide
        share = {4: 0.2, 6: 0.35, 8: 0.45}.get(n, 0.62)
        grid = [
            [((r * wide + r // high + c) % n + 1) * (chance.random() < share) for c in range(n)]
            for r in range(n)
        ]
        cells = chance.sample(list(product(range(n), repeat=2)), marked)
        candidates = [(r, c, chance.sample(range(1, n + 1), n - 1)) for r, c in cells]
        puzzle = Sudoku(grid, candidates=candidates, box_shape=(high, wide))
        yield puzzle, completions(grid, candidates, high, wide)


CASES = list(cases())
SOLVERS = ["backtrack", "backtrack:order=static", "textbook", "classic", "sat", "cpsat"]


@pytest.mark.parametrize("spec", [*SOLVERS, "constraint"])
def test_counts_match_the_rules(spec):
    assert {0, 1} < {count for _, count in CASES}
    solver = load_solver(spec)[0]
    for puzzle, count in CASES:
        answer = solver.solve(task := Task(puzzle, Mode.COUNT))
        assert (answer.count or 0) == count
        assert task.used_model or not puzzle.extra_rules
        assert answer.solution is None or puzzle.fault(answer.solution) is None


def test_images_and_json_keep_the_count():
    for puzzle, count in CASES[:10]:
        assert instance_from_json(json.loads(json.dumps(puzzle.to_json()))) == puzzle
        assert puzzle.with_givens(puzzle.givens()) == puzzle
        for image in puzzle.symmetries().values():
            assert completions(image.grid, image.candidates, *image.box_shape) == count


def test_the_six_by_six_grids_with_a_fixed_first_row_are_as_many_as_published():
    first_row = Sudoku([[1, 2, 3, 4, 5, 6]] + [[0] * 6] * 5)
    assert queenslab.solve(first_row, count=True).count == 28_200_960 // 720  # All 6 × 6 grids.


@pytest.mark.parametrize(("n", "shape"), [(6, (2, 3)), (8, (2, 4)), (10, (2, 5)), (12, (3, 4))])
def test_the_generator_fills_oblong_boxes(n, shape):
    high, wide = shape
    grid = draw("sudoku", n, n * n).grid
    for top, left in product(range(0, n, high), range(0, n, wide)):
        assert len({x for row in grid[top : top + high] for x in row[left : left + wide]}) == n


def test_the_checker_knows_candidates_and_they_change_the_id_only_if_they_rule_something_out():
    empty, full = [[0] * 4] * 4, [[1, 2, 3, 4], [3, 4, 1, 2], [2, 1, 4, 3], [4, 3, 2, 1]]
    assert "candidates" in Sudoku(empty, candidates=[(0, 0, [2, 3])]).fault(full)
    assert Sudoku(empty, candidates=[(0, 0, [4, 3, 2, 1])], box_shape=[2, 2]).id == Sudoku(empty).id
    assert Sudoku(empty, candidates=[(0, 0, [2, 3])]).id != Sudoku(empty).id


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"box_shape": [2, 2]}, "2 × 3 or 3 × 2, not 2 × 2"),
        ({"candidates": [[0, 0, 1]]}, "expected a list"),
        ({"candidates": [[0, 0, [7]]]}, "7 is outside 1..6"),
        ({"candidates": [[0, 0]]}, "expected .row, column"),
    ],
)
def test_bad_fields_are_named(fields, message):
    with pytest.raises(InputError, match=message):
        Sudoku([[0] * 6] * 6, **fields)


def test_a_solver_that_reads_the_grid_itself_sits_out_rules_that_it_does_not_list(tmp_path):
    source = (
        "from queenslab import Answer, Solver, Status\n"
        "class Grid(Solver):\n"
        "    def solve(self, task): return Answer(Status.UNKNOWN)\n"
    )
    (tmp_path / "old.py").write_text(source)
    (tmp_path / "new.py").write_text(source + "    extra_rules = ('candidates',)\n")
    program = shlex.join([sys.executable, "-c", 'print(\'{"status": "unknown"}\')'])
    marked = Sudoku([[0] * 4] * 4, candidates=[(0, 0, [1, 2])])
    for spec in tmp_path / "old.py", f"external:command={program}":
        with pytest.raises(DeclinedError, match="has candidates"):
            queenslab.solve(marked, spec)
    for spec in tmp_path / "new.py", f"external:extra_rules=true,command={program}":
        assert queenslab.solve(marked, spec).status == "unknown"
