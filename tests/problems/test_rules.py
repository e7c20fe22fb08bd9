"""Quasigroups, colourings and regions, against their rules as written out again here."""

import re
from itertools import combinations, permutations, product
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

import queenslab
from queenslab import Colouring, InputError, Quasigroup, Regions
from queenslab.plugins.problems import draw


def grids(n, low, high):
    row = st.lists(st.integers(low, high), min_size=n, max_size=n)
    return st.lists(row, min_size=n, max_size=n)


@st.composite
def quasigroups(draw):
    n = draw(st.integers(1, 3))
    return Quasigroup([[max(x, 0) for x in row] for row in draw(grids(n, -2 * n, n))])


@st.composite
def colourings(draw):
    n = draw(st.integers(1, 5))
    edges = [pair for pair in combinations(range(n), 2) if draw(st.booleans())]
    return Colouring(n, edges, draw(st.integers(1, 3)))


@st.composite
def regions(draw):
    n = draw(st.sampled_from([4, 5, 4, 1, 2, 3]))
    moved = draw(grids(n, -2 * n, n))
    return Regions([[r if x < 0 else x for x in row] for r, row in enumerate(moved)])


instances = quasigroups() | colourings() | regions()


def candidates(instance):
    n = instance.n
    if isinstance(instance, Quasigroup):
        rows = [*permutations(range(1, n + 1)), (1,) * n]
        return {sum(square, ()) for square in product(rows, repeat=n)}
    return set(product(range(getattr(instance, "colours", n)), repeat=n))


def is_solution(instance, values):
    n = instance.n
    if isinstance(instance, Colouring):
        return all(values[a] != values[b] for a, b in instance.edges)
    if isinstance(instance, Regions):
        taken = [instance.grid[row][column] for row, column in enumerate(values)]
        apart = all(abs(values[i] - values[i - 1]) > 1 for i in range(1, n))
        return (
            apart and len(set(values)) == n and sorted(taken) == sorted({*sum(instance.grid, ())})
        )
    lines = [values[i * n : i * n + n] for i in range(n)] + [values[i::n] for i in range(n)]
    kept = all(clue in (0, x) for clue, x in zip(sum(instance.grid, ()), values, strict=True))
    return kept and all(len(set(line)) == n for line in lines)


def count(instance):
    return sum(is_solution(instance, values) for values in candidates(instance))


@given(instances)
def test_the_checker_and_the_model_accept_just_the_solutions(instance):
    for values in candidates(instance):
        right = is_solution(instance, values)
        assert (instance.fault(values) is None) == right
        assert (instance.stated.fault(values) is None) == right


@given(instances)
def test_a_solver_counts_what_brute_force_does(instance):
    expected = count(instance)
    assert queenslab.solve(instance, count=True).count == expected
    assert not (instance.dead_end() and expected)


@given(instances)
def test_symmetries_keep_the_count(instance):
    assert {count(image) for image in instance.symmetries().values()} == {count(instance)}


@given(quasigroups() | colourings())
def test_leaving_out_a_given_loses_no_solution(instance):
    assert instance.with_givens(instance.givens()) == instance
    assert count(instance.with_givens(instance.givens()[1:])) >= count(instance)
    assert all(smaller.n < instance.n for smaller in instance.smaller())


@pytest.mark.parametrize(
    "instance", [Quasigroup([[0]]), Colouring(1, [], 2), Regions([[7]])], ids=lambda x: x.problem
)
@pytest.mark.parametrize("solution", [None, "1", [], [0, 1], [-1], [2], [True], [False], [[1]]])
def test_the_checker_refuses_what_is_no_solution_at_all(instance, solution):
    assert instance.fault(solution)


def test_the_order_of_edges_and_the_names_of_regions_leave_the_id_alone():
    assert Colouring(3, [(2, 1), (0, 1), (1, 0)], 2).id == Colouring(3, [(0, 1), (1, 2)], 2).id
    assert Regions([[9, 4], [4, 4]]).id == Regions([[0, 1], [1, 1]]).id


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Quasigroup([[1, 0], [0]]), "row 1 has 1 cells"),
        (lambda: Quasigroup([[3, 0], [0, 0]]), "row 0 has 3"),
        (lambda: Quasigroup([]), "has 0 rows"),
        (lambda: Colouring(2, [(0, 2)], 2), "outside the vertices 0..1"),
        (lambda: Colouring(2, [(1, 1)], 2), "is a loop"),
        (lambda: Colouring(2, [], 0), "colours: expected 1 to"),
        (lambda: Regions([[0, 1], [1]]), "row 1 has 1 squares"),
    ],
)
def test_a_malformed_instance_is_refused(make, cause):
    with pytest.raises(InputError, match=cause):
        make()


def test_a_picture_of_regions_has_their_walls_and_queens():
    puzzle = Regions([[0, 0, 1, 1], [0, 0, 1, 1], [2, 0, 3, 1], [2, 2, 3, 3]])
    picture = puzzle.picture([1, 3, 0, 2])
    assert picture.text.splitlines() == [
        "     0   1   2   3",
        "   ┌───────┬───────┐",
        " 0 │ a   Q │ b   . │",
        "   │       │       │",
        " 1 │ .   . │ .   Q │",
        "   ├───┐   ├───┐   │",
        " 2 │ Q │ . │ d │ . │",
        "   │   └───┤   └───┤",
        " 3 │ .   . │ Q   . │",
        "   └───────┴───────┘",
    ]
    svg = ElementTree.fromstring(picture.html)
    assert len({path.get("fill") for path in svg.iter("path")} - {None}) == 4
    assert [text.text for text in svg.iter("text")] == ["♛"] * 4


def test_a_picture_of_a_quasigroup_tells_its_clues_from_the_rest():
    text = Quasigroup([[1, 0], [0, 0]]).picture([1, 2, 2, 1]).text
    assert text.splitlines()[1:] == [" 0 [1] 2", " 1  2  1"]


@pytest.mark.parametrize(("n", "degree"), [(1, 0), (2, 1), (9, 8), (20, 0), (25, 12), (60, 4.5)])
def test_a_small_graph_is_drawn_with_its_colours_and_no_vertex_on_another(n, degree):
    solution = [vertex % 9 for vertex in range(n)]
    picture = draw("graph", n, None, degree=degree, colours=9).picture(solution)
    vertices = list(ElementTree.fromstring(picture.html).iter("g"))
    fills = [vertex.find("circle").get("fill") for vertex in vertices]
    assert [fills.index(fill) for fill in fills] == solution
    centres = [complex(*map(int, re.findall(r"-?\d+", v.get("transform")))) for v in vertices]
    diameter = 2 * int(vertices[0].find("circle").get("r"))
    assert all(abs(a - b) >= diameter for a, b in combinations(centres, 2))


def test_a_large_graph_is_summed_up():
    picture = Colouring(5000, [(0, 1)], 100).picture([vertex % 100 for vertex in range(5000)])
    assert picture.text.startswith("5,000 vertices, 1 edge, 100 colours\ncolour 0: 0 100 200 ")
    assert len(picture.html) < 2000
