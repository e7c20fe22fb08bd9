"""Chromatic numbers and the optimising examples, against brute force and published values."""

import csv
import json
import random
from itertools import combinations, product
from pathlib import Path

import pytest

import queenslab
from queenslab import Colouring, Queens
from queenslab.harness.pool import Pool

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
PENTAGON = [(i, (i + 1) % 5) for i in range(5)]
CROWN = [(2 * a, 2 * b + 1) for a, b in product(range(4), repeat=2) if a != b]
"""Two colours do, and a greedy colouring takes four."""
GROETZSCH = [
    *PENTAGON,
    *((5 + i, (i + step) % 5) for i in range(5) for step in (1, 4)),
    *((5 + i, 10) for i in range(5)),
]


def optimum(instance, solver="textbook"):
    run = queenslab.solve(instance, solver, time_limit=120)
    assert run.status == "optimal", run
    return run.objective


def chromatic(n, edges):
    for colours in range(1, n):
        if any(all(x[a] != x[b] for a, b in edges) for x in product(range(colours), repeat=n)):
            return colours
    return n


@pytest.mark.parametrize("solver", ["textbook", "sat"])
def test_chromatic_numbers_agree_with_brute_force(solver):
    chance = random.Random(1)
    for n, density in product(range(1, 8), [0, 0.3, 0.5, 0.7]):
        edges = [edge for edge in combinations(range(n), 2) if chance.random() < density]
        run = queenslab.solve(Colouring(n, edges), solver)
        assert (run.status, run.objective) == ("optimal", chromatic(n, edges)), edges
        assert (len(run.solution), set(run.solution)) == (n, set(range(run.objective)))
        assert all(run.solution[a] != run.solution[b] for a, b in edges)
    known = [Colouring(5, PENTAGON), Colouring(8, CROWN), Colouring(11, GROETZSCH)]
    assert [optimum(graph, solver) for graph in known] == [3, 2, 4]


def test_any_proper_colouring_passes_the_checker():
    graph = Colouring(5, PENTAGON)
    for solution in product(range(4), repeat=5):
        is_proper = all(solution[a] != solution[b] for a, b in PENTAGON)
        assert (graph.solution_fault(list(solution)) is None) == is_proper
    assert graph.objective_of([2, 0, 1, 0, 1]) == 3


@pytest.mark.parametrize(
    ("name", "text", "flags"),
    [
        ("g.col", "p edge 3 2\ne 1 2\ne 2 3\n", []),
        ("g.mtx", "%%MatrixMarket matrix coordinate pattern symmetric\n3 3 2\n2 1\n3 2\n", []),
        ("g.txt", "0 1 0\n1 0 1\n0 1 0\n", ["--problem", "colouring"]),
        ("g.edges", "0 1\n1 2\n", []),
        ("g.json", '{"problem": "colouring", "n": 3, "edges": [[0, 1], [1, 2]]}', []),
    ],
)
def test_a_graph_with_no_colours_asks_for_the_fewest(cli, tmp_path, name, text, flags):
    (tmp_path / name).write_text(text)
    run = json.loads(cli("solve", str(tmp_path / name), *flags, "-s", "textbook", "--json").stdout)
    assert (run["status"], run["objective"]) == ("optimal", 2)
    assert run["instance"] == Colouring(3, [(0, 1), (1, 2)]).id


def test_it_is_not_counted_listed_or_explained():
    graph = Colouring(5, PENTAGON)
    for asked in {"count": True}, {"solutions": 2}:
        with pytest.raises(queenslab.DeclinedError, match="only for the fewest colours"):
            queenslab.solve(graph, "textbook", **asked)
    with pytest.raises(queenslab.InputError, match="only for the fewest colours"):
        queenslab.explain(graph, solver="textbook")


def test_it_is_checked_and_split(tmp_path):
    graphs = [Colouring(8, CROWN), Colouring(5, PENTAGON)]
    outcome = queenslab.check(graphs, solvers=["textbook", "classic"], jobs=1)
    assert outcome.passed, outcome
    assert [(one.objective, one.count) for one in outcome.findings] == [(2, None), (3, None)]
    run = queenslab.solve(graphs[0], "textbook", split=4, folder=tmp_path, jobs=1)
    assert (run.status, run.objective, len(run.solution)) == ("optimal", 2, 8)


@pytest.mark.reference
@pytest.mark.slow
@pytest.mark.parametrize("name", ["myciel3", "myciel4", "queen5_5", "anna", "games120", "mug88_1"])
def test_published_chromatic_numbers(reference, name):
    published = dict(csv.reader((reference / "colouring/chromatic.csv").read_text().splitlines()))
    [graph] = queenslab.load(reference / f"colouring/{name}.col")
    assert optimum(graph, "sat") == int(published[name])


def test_an_interrupt_before_any_solution_has_no_run(monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(Pool, "runs", interrupted)
    with pytest.raises(KeyboardInterrupt) as caught:
        queenslab.solve(Colouring(5, PENTAGON), "textbook")
    assert caught.value.run is None


def example(name):
    return queenslab.use(EXAMPLES / f"{name}.py")


@pytest.mark.usefixtures("catalogue")
class TestExamples:
    def test_golomb_rulers(self):
        rulers = map(example("golomb").Golomb, range(1, 6))
        assert list(map(optimum, rulers)) == [0, 1, 3, 6, 11]  # OEIS A003022

    def test_domination(self):
        boards = map(example("domination").Domination, range(1, 6))
        assert list(map(optimum, boards)) == [1, 1, 1, 2, 3]  # OEIS A075458

    @pytest.mark.slow
    def test_larger_published_optima(self):
        assert optimum(example("golomb").Golomb(7), "cpsat") == 25
        assert optimum(example("domination").Domination(8), "cpsat") == 5

    def test_most_queens_on_an_empty_board(self):
        boards = map(example("most_queens").MostQueens, range(1, 7))
        assert list(map(optimum, boards)) == [1, 1, 2, 4, 5, 6]

    def test_most_queens_agrees_with_brute_force(self):
        most, chance = example("most_queens").MostQueens, random.Random(2)
        squares = list(product(range(4), repeat=2))
        for _ in range(12):
            queen, *blocked = chance.sample(squares, 4)
            total, difference = chance.randrange(7), chance.randrange(-3, 4)
            board = Queens(4, [queen], blocked, [total], [difference])
            free = [(r, c) for r, c in squares if r + c != total and r - c != difference]
            sizes = [
                size - 1
                for size in range(1, 5)
                for placed in combinations(set(free) - set(blocked), size)
                if queen in placed and not any(map(attack, combinations(placed, 2)))
            ]
            run = queenslab.solve(most(**board.content()), "textbook")
            assert run.objective == max(sizes, default=None), board
            assert run.status == ("optimal" if sizes else "unsolvable")

    def test_most_queens_on_a_full_board(self):
        assert optimum(example("most_queens").MostQueens(1, [(0, 0)])) == 0


def attack(pair):
    (a, b), (c, d) = pair
    return a == c or b == d or abs(a - c) == abs(b - d)
