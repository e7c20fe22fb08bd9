import json
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given

from oracle import boards, solutions
from queenslab import InputError, Queens
from queenslab.plugins.problems import instance_from_json


def test_the_id_is_the_digest_of_the_canonical_json():
    nauck = Queens(8, [(4, 1), (3, 3), (4, 1)], name="nauck-1850", blocked=[])
    assert nauck.canonical_json == '{"n":8,"problem":"queens","queens":[[3,3],[4,1]]}'
    assert nauck.id == "86cd5f2f6d7379ee"


@given(boards())
def test_canonical_json_is_what_the_json_library_writes(board):
    for instance in board, Queens(board.n, board.queens):
        expected = json.dumps(instance.to_json(), separators=(",", ":"), sort_keys=True)
        assert instance.canonical_json == expected


@given(boards(largest=6))
def test_the_checker_accepts_exactly_the_solutions(board):
    candidates = map(list, permutations(range(board.n)))
    assert [columns for columns in candidates if not board.fault(columns)] == solutions(board)


@pytest.mark.parametrize(
    ("solution", "cause"),
    [
        ([1, 3, 0], "3 rows"),
        ([1, 3, 0, 4], "off the board"),
        ([1, 3, 0, -2], "off the board"),
        ([2, 0, 3, 1], "given queen at [0, 1]"),
        ([1, 3, 1, 2], "share a column"),
        ([1, 2, 0, 3], "share a diagonal"),
        ([True, 3, 0, 2], "expected a list"),
        ([1.0, 3, 0, 2], "expected a list"),
        ("1302", "expected a list"),
    ],
)
def test_the_checker_names_what_is_broken(solution, cause):
    assert cause in Queens(4, [(0, 1)]).fault(solution)


def test_a_clash_is_named():
    assert "[0, 0] and [2, 2] share a diagonal" in Queens(4, [(0, 0), (2, 2)]).clash()
    assert "share a row" in Queens(4, [(0, 0), (0, 2)]).clash()
    assert "blocked square" in Queens(4, [(0, 0)], [(0, 0)]).clash()
    assert "excluded diagonal" in Queens(4, [(1, 2)], excluded_differences=[-1]).clash()
    assert Queens(4, [(0, 1)]).clash() is None


@given(boards())
def test_symmetries_move_the_closed_squares_as_numpy_does(board):
    def picture(instance):
        squares = np.zeros((instance.n, instance.n), int)
        for square, symbol in instance.given_squares().items():
            squares[square] = 1 if symbol is None else 2
        return squares

    turns = [np.rot90(side, k) for side in (picture(board), picture(board).T) for k in range(4)]
    images = [picture(image) for image in (board, *board.symmetries().values())]
    assert sorted(image.tolist() for image in images) == sorted(turn.tolist() for turn in turns)


@given(boards())
def test_givens_and_json_both_rebuild_the_instance(board):
    assert board.with_givens(board.givens()) == board
    assert instance_from_json(board.to_json()) == board


@given(boards())
def test_a_dead_end_is_only_claimed_where_there_is_no_solution(board):
    assert not (board.dead_end() and solutions(board))


def test_numpy_integers_make_the_same_instance():
    assert Queens(np.int64(8), np.array([[4, 1], [3, 3]])).id == "86cd5f2f6d7379ee"


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        ({"n": 0}, "n: 0 is outside"),
        ({"n": 8.5}, "whole number"),
        ({"n": True}, "whole number"),
        ({}, "needs the key 'n'"),
        ({"n": 8, "queen": []}, "did you mean 'queens'"),
        ({"n": 8, "queens": [[8, 0]]}, "8 is outside 0..7"),
        ({"n": 8, "queens": [[1, 2, 3]]}, "expected [row, column]"),
        ({"n": 8, "queens": [1, 2]}, "expected [row, column]"),
        ({"n": 8, "excluded_sums": [15]}, "outside 0..14"),
        ({"n": 8, "name": 3}, "expected text"),
        ({"n": 8, "origin": {"sed": 1}}, "did you mean 'seed'"),
        ({"n": 8, "problem": "queen"}, "did you mean 'queens'"),
        ({"n": 10_000_001}, "outside 1..10000000"),
    ],
)
def test_a_bad_record_names_its_cause(record, cause):
    with pytest.raises(InputError) as error:
        instance_from_json(record)
    assert cause in str(error.value)
