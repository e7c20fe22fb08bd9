import random
from itertools import permutations, product

import pytest

import models
import oracle
from queenslab import Colouring, Quasigroup, Queens, Regions, Sudoku
from queenslab.plugins.subproblem import part_of, whole_or_part
from queenslab.study.cut import cut

BOARDS = [
    Queens(1),
    Queens(3),
    Queens(7),
    Queens(7, [(2, 3)], blocked=[(0, 0)]),
    Queens(8, excluded_sums=[3, 7], excluded_differences=[0, -2]),
    Queens(5, [(0, 0), (1, 1)]),
]
LATIN_SQUARES = [
    [x for row in rows for x in row]
    for rows in product(permutations([1, 2, 3]), repeat=3)
    if all(len(set(column)) == 3 for column in zip(*rows, strict=True))
]
SUDOKU = Sudoku([[1, 2, 0, 0], [0] * 4, [0] * 4, [0] * 4])
RING = Colouring(5, [(i, (i + 1) % 5) for i in range(5)], 3)
STRIPES = Regions([[row] * 5 for row in range(5)])


def passing(instance, values, size):
    return [list(x) for x in product(values, repeat=size) if not instance.fault(x)]


def parts_of(whole, wanted):
    return [part_of(whole, placements, "part") for placements in cut(whole, wanted)]


def assert_each_solution_is_in_one_part(whole, solutions, wanted):
    parts = parts_of(whole, wanted)
    assert len({part.id for part in parts}) == len(parts) >= 1
    for solution in solutions:
        assert sum(not part.solution_fault(solution) for part in parts) == 1


@pytest.mark.parametrize("wanted", [1, 2, 9, 1000])
def test_the_parts_of_a_board_are_boards_whose_solutions_are_the_wholes(wanted):
    for whole in BOARDS:
        parts = parts_of(whole, wanted)
        assert {type(part) for part in parts} == {Queens}
        found = [solution for part in parts for solution in oracle.solutions(part)]
        assert sorted(found) == sorted(oracle.solutions(whole))


@pytest.mark.parametrize("wanted", [2, 7, 1000])
def test_each_solution_of_the_other_problems_is_in_one_part(wanted):
    for whole, solutions, published in (
        (Quasigroup([[0] * 3] * 3), LATIN_SQUARES, 12),
        (SUDOKU, list(oracle.solutions(SUDOKU)), 288 // 12),
        (RING, passing(RING, range(3), 5), 2**5 - 2),
        (STRIPES, passing(STRIPES, range(5), 5), 14),
    ):
        assert len(solutions) == published
        assert_each_solution_is_in_one_part(whole, solutions, wanted)


def test_no_solution_is_lost_with_any_kind_of_constraint():
    chance = random.Random(15)
    for _ in range(100):
        whole = models.random_model(chance)
        assert_each_solution_is_in_one_part(whole, models.solutions(whole), chance.randint(2, 12))


def test_the_cut_makes_about_as_many_parts_as_asked_and_none_dominates():
    parts = parts_of(Queens(9), 30)
    assert 30 <= len(parts) < 30 + 9
    assert max(len(list(oracle.solutions(part))) for part in parts) < 352 / 5


def test_a_part_survives_its_json():
    for part in parts_of(RING, 4):
        assert whole_or_part(part.to_json()) == part
