import csv
from collections import Counter
from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st

import queenslab
from oracle import queens_solutions, solutions
from queenslab import InputError, Task
from queenslab.plugins.problems import draw, generators
from queenslab.plugins.solvers import load_solver

seeds = st.integers(0, 10**6)


@pytest.mark.parametrize(
    ("recipe", "expected"),
    [
        (("random", 8, 3, 0, 0), "e5f3ef86790d9d58"),
        (("random", 80, 80, 7, 99), "7cb5220d114bfcb3"),
        (("planted", 30, 10, 0, 1), "aca93372d522fc42"),
        (("diagonals", 21, 19, 0, 0), "fe9414e4e081e174"),
        (("blocked", 28, 595, 1, 2), "c15134b205b536a2"),
        (("shaped", 14, 2, 0, 0), "5bb1a53a69a8ebcd"),
        (("shaped", 60, 20, 3, 1), "f0d179923bbf52c9"),
        (("sudoku", 9, 30, 0, 0), "70e8c9b986af9bb4"),
        (("qcp", 12, 60, 0, 0), "2ae006d34293d7c3"),
        (("qwh", 10, 42, 3, 1), "51cfa5ed201a7155"),
    ],
)
def test_a_recipe_always_gives_the_same_instance(recipe, expected):
    assert draw(*recipe).id == expected


@given(st.integers(1, 14), st.data(), seeds)
def test_random_stops_short_only_when_no_square_is_safe(n, data, seed):
    k = data.draw(st.integers(0, n))
    board = draw("random", n, k, seed)

    def attackers(row, column):
        return sum(
            r == row or c == column or abs(r - row) == abs(c - column) for r, c in board.queens
        )

    assert board.origin.placed == len(board.queens) <= k
    assert all(attackers(*queen) == 1 for queen in board.queens)
    assert len(board.queens) == k or all(attackers(r, c) for r in range(n) for c in range(n))


@given(st.sampled_from([1, 4, 5, 6, 7, 8, 30, 101]), st.integers(0, 6), seeds)
def test_planted_boards_have_a_solution(n, free, seed):
    board = draw("planted", n, max(0, n - free), seed)
    assert len(board.queens) == max(0, n - free)
    assert next(queens_solutions(board))


@given(st.sampled_from(["diagonals", "blocked"]), st.integers(4, 12), st.integers(0, 99), seeds)
def test_every_row_and_column_keeps_four_squares(generator, n, k, seed):
    board = draw(generator, n, k, seed)
    closed = board.given_squares()
    lines = Counter(("row", r) for r, _ in closed) + Counter(("column", c) for _, c in closed)
    assert max(lines.values(), default=0) <= n - 4
    assert board.origin.placed == len(board.givens()) <= k
    assert len(board.givens()) >= min(k, n - 4)


@given(st.integers(1, 30), st.integers(0, 6), seeds)
def test_shapes_leave_every_row_and_column_a_square(n, k, seed):
    board = draw("shaped", n, min(n, k), seed)
    lines = Counter(("row", r) for r, _ in board.blocked)
    lines += Counter(("column", c) for _, c in board.blocked)
    assert max(lines.values(), default=0) < n
    assert board.origin.placed <= min(k, len(board.blocked))


def test_shaped_boards_have_what_random_ones_lack():
    def equal_rows(board):
        rows = Counter(frozenset(c for r, c in board.blocked if r == row) for row in range(board.n))
        return any(count > 1 and len(columns) > 12 for columns, count in rows.items())

    boards = list(queenslab.generate(20, generator="shaped"))
    assert {board.origin.k for board in boards} == {1, 2, 3}
    assert sum(map(equal_rows, boards)) > 10
    assert sum(board in board.symmetries().values() for board in boards) > 10
    assert not any(map(equal_rows, queenslab.generate(20, 150, generator="blocked")))


@given(st.integers(30, 81), seeds)
def test_sudoku_clues_come_from_a_full_grid(k, seed):
    puzzle = draw("sudoku", 4, k // 6, seed)
    assert len(puzzle.fixed) == k // 6
    assert solutions(puzzle)
    assert solutions(draw("sudoku", 9, 81, seed))


@pytest.mark.parametrize("n", [16, 25])
def test_large_sudoku_grids_are_valid(n):
    assert solutions(draw("sudoku", n, n * n))


def cells(*arguments, **keywords):
    return [(i.n, i.origin.k) for i in queenslab.generate(*arguments, samples=1, **keywords)]


def test_a_grid_leaves_out_the_cells_that_its_generator_cannot_make():
    assert cells("1..3") == [(1, 1), (2, 1), (2, 2), (3, 1), (3, 2), (3, 3)]
    assert cells("2..5", "0,5", generator="planted") == [(4, 0), (5, 0), (5, 5)]
    assert cells("8..16:4", free=10) == [(12, 2), (16, 6)]
    assert cells([4, 5, 9], 20, generator="sudoku") == [(9, 20)]


def test_an_instance_does_not_depend_on_the_rest_of_the_grid():
    wide = [i for i in queenslab.generate("6..9", samples=5) if (i.n, i.origin.k) == (8, 3)]
    assert wide[:2] == list(queenslab.generate(8, 3, samples=2))


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"n": "8..4"}, "runs upward"),
        ({"n": "8-12"}, "cannot read '8-12'"),
        ({"n": 0}, "outside"),
        ({"n": 8, "k": 9}, "the grid is empty"),
        ({"n": 8, "k": 1, "free": 1}, "not both"),
        ({"n": 8, "generator": "blocked"}, "needs -k"),
        ({"n": 8, "generator": "randm"}, "did you mean 'random'"),
        ({"n": 8, "samples": 0}, "--samples"),
        ({"n": "1..3000"}, "too many cells"),
        ({"n": "1..100", "samples": 10**6}, "the limit is"),
        ({"n": 5000, "k": 1, "generator": "blocked"}, "outside 1..3000"),
    ],
)
def test_a_bad_grid_names_its_cause(settings, cause):
    with pytest.raises(InputError, match=cause):
        queenslab.generate(**settings)


@given(st.integers(1, 8), st.data(), seeds)
def test_qcps_clues_never_clash_and_stop_short_only_when_none_fits(n, data, seed):
    k = data.draw(st.integers(0, n * n))
    square = draw("qcp", n, k, seed)
    rows = [[x for x in row if x] for row in square.grid]
    columns = [[x for x in column if x] for column in zip(*square.grid, strict=True)]
    assert all(len(set(line)) == len(line) for line in rows + columns)
    assert square.origin.placed == sum(map(len, rows)) <= k
    holes = [(r, c) for r in range(n) for c in range(n) if not square.grid[r][c]]
    assert square.origin.placed == k or all(len({*rows[r], *columns[c]}) == n for r, c in holes)


@given(st.integers(1, 9), st.data(), seeds)
def test_qwh_has_k_holes_and_a_solution(n, data, seed):
    k = data.draw(st.integers(0, n * n))
    square = draw("qwh", n, k, seed)
    assert sum(row.count(0) for row in square.grid) == k
    assert queenslab.solve(square).status == "solvable"


def test_qwh_draws_the_576_latin_squares_of_order_4_about_equally_often():
    seen = Counter(draw("qwh", 4, 0, 0, sample).grid for sample in range(2880))
    assert all(sorted(x) == [1, 2, 3, 4] for g in seen for x in (*g, *zip(*g, strict=True)))
    # χ² on 575 degrees of freedom has a standard deviation of 34.
    assert sum(times**2 for times in seen.values()) / 5 - 2880 < 575 + 3 * 34

    def is_kleins(grid):
        """Shuffles mix the squares within a class. Only the walk can give this one its 144."""
        swaps = [dict(zip(grid[0], row, strict=True)) for row in grid]
        return all(swap[swap[x]] == x for swap in swaps for x in swap)

    assert fmean(map(is_kleins, seen.elements())) == pytest.approx(144 / 576, abs=0.025)


@pytest.mark.parametrize(
    ("n", "degree", "edges"), [(60, 4.5, 135), (10, 0, 0), (5, 1, 3), (6, 99, 15), (1, 4.5, 0)]
)
def test_a_graph_has_the_edges_that_its_mean_degree_asks_for(n, degree, edges):
    [graph] = queenslab.generate(n, generator="graph", degree=degree, colours=4, samples=1)
    assert (graph.n, len(set(graph.edges)), graph.colours) == (n, edges, 4)


def test_graphs_keep_their_ids_and_favour_no_edge():
    assert draw("graph", 60, None, 0, 2, degree=4.5, colours=3).id == "b1c45bb981b85afa"
    graphs = queenslab.generate(5, generator="graph", degree=2, samples=400)
    seen = Counter(edge for graph in graphs for edge in graph.edges)
    assert list(seen.values()) == pytest.approx([200] * 10, abs=35)


@pytest.mark.parametrize("name", ["qcp", "graph"])
def test_a_band_of_the_mix_has_both_verdicts(name):
    for band in generators()[name].mix:
        for n in band.sizes[0], band.sizes[-1]:
            middle = {key: round(fmean(ends)) for key, ends in band.ranges(n).items()}
            if "degree" in middle:
                middle["degree"] = fmean(band.ranges(n)["degree"])
            drawn = queenslab.generate(n, generator=name, samples=40, **middle)
            assert 0.15 < fmean(queenslab.solve(x).status == "solvable" for x in drawn) < 0.85


@pytest.mark.reference
@pytest.mark.slow
def test_random_agrees_with_the_kqueens_study(reference):
    solver, _ = load_solver("backtrack")
    squared_z = []
    with open(reference / "queens" / "kqueens-table.csv") as table:
        for row in csv.DictReader(table):
            if int(row["n"]) not in range(8, 31, 2):
                continue
            drawn = list(queenslab.generate(int(row["n"]), int(row["k"]), samples=100))
            placed = fmean(board.origin.placed for board in drawn)
            assert placed == pytest.approx(float(row["mean_placed"]), abs=0.45)
            ours = fmean(solver.solve(Task(board)).status == "solvable" for board in drawn)
            theirs = int(row["solvable"]) / 100
            if 0.05 <= (pooled := (ours + theirs) / 2) <= 0.95:
                squared_z.append((ours - theirs) ** 2 / (pooled * (1 - pooled) * 2 / 100))
    assert len(squared_z) > 30
    assert fmean(squared_z) < 1.6
