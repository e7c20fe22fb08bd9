import csv
import random
import re
from ast import literal_eval

import pytest
from hypothesis import given

from oracle import boards, solutions
from queenslab import Queens, Sudoku
from queenslab.core.solver import Mode, Status, Task
from queenslab.plugins.problems import draw
from queenslab_solvers.backtrack.search import static
from queenslab_solvers.backtrack.search.static import search_static
from soak.counter import count_solutions
from tasks import Hurried


def row_by_row(board, counting):
    """Placements and backtracks of the plainest possible search, on givens that do not clash."""
    rows = sorted(set(range(board.n)) - {row for row, _ in board.queens})
    effort = [0, 0]

    def extend(queens, depth):
        if depth == len(rows):
            return not counting
        row = rows[depth]
        for column in range(board.n):
            if not board.ban(row, column) and all(
                c != column and abs(r - row) != abs(c - column) for r, c in queens
            ):
                effort[0] += 1
                if extend([*queens, (row, column)], depth + 1):
                    return True
                effort[1] += 1
        return False

    extend(list(board.queens), 0)
    return tuple(effort)


def assert_matches_brute_force(instance):
    expected = solutions(instance)
    decided, counted = (search_static(Task(instance, mode)) for mode in (Mode.SOLVE, Mode.COUNT))
    assert decided.status == counted.status == (Status.SOLVABLE if expected else Status.UNSOLVABLE)
    assert decided.solution == counted.solution == (expected[0] if expected else None)
    assert (decided.count, counted.count) == (None, len(expected))
    if instance.problem == "queens" and not instance.clash():
        assert (decided.branches, decided.backtracks) == row_by_row(instance, counting=False)
        assert (counted.branches, counted.backtracks) == row_by_row(instance, counting=True)


@pytest.fixture(params=["queens", "model"])
def either_kernel(request, monkeypatch):
    if request.param == "model":
        monkeypatch.setattr(static, "WIDEST", 0)


@pytest.mark.usefixtures("either_kernel")
@given(boards())
def test_answers_and_effort_match_a_plain_search(board):
    assert_matches_brute_force(board)


@pytest.mark.parametrize("n", [31, 32, 33, 63, 64, 65, 127, 128, 129, 200])
def test_boards_on_both_sides_of_a_word_boundary_match_a_plain_search(n):
    assert_matches_brute_force(draw("planted", n, n - 9))


@pytest.mark.usefixtures("either_kernel")
@pytest.mark.parametrize("n", [63, 64, 65, 129])
def test_free_squares_at_the_ends_of_a_word_match_a_plain_search(n):
    """The last rows and the outermost columns stay free, so that diagonals reach the top bit."""
    for sample in range(3):
        queens = draw("planted", n, n, sample=sample).queens
        rim = {0, 1, 62, 63, 64, n - 2, n - 1}
        free = {row for row, column in queens if column in rim}
        free |= {row + step for row in free for step in (-1, 1)}
        board = Queens(n, [square for square in queens if square[0] not in free])
        answer = search_static(Task(board, Mode.COUNT))
        assert answer.count == count_solutions(board)[0]


@pytest.mark.parametrize("free", [31, 32, 33, 63, 64, 65])
def test_many_free_rows_match_a_plain_search(free):
    rng = random.Random(free)
    kept = set(draw("planted", free, free).queens)
    kept |= {(rng.randrange(free), rng.randrange(free)) for _ in range(free // 2)}
    squares = {(row, column) for row in range(free) for column in range(free)}
    assert_matches_brute_force(Queens(free, blocked=squares - kept))


@pytest.mark.parametrize(("n", "clues"), [(4, 0), (4, 4), (4, 16), (9, 36), (16, 190)])
def test_sudoku_matches_brute_force(n, clues):
    assert_matches_brute_force(draw("sudoku", n, clues))


@pytest.mark.parametrize(
    "instance", [Queens(8, [(5, 5), (7, 7)]), Sudoku([[0] * 4] * 3 + [[1, 0, 0, 1]])]
)
def test_clashing_givens_cost_no_placement(instance):
    answer = search_static(Task(instance))
    assert (answer.status, answer.branches, answer.backtracks) == (Status.UNSOLVABLE, 0, 0)


def test_an_empty_row_is_noticed_only_when_the_search_reaches_it():
    answer = search_static(Task(Queens(4, blocked=[(2, column) for column in range(4)])))
    assert (answer.status, answer.branches, answer.backtracks) == (Status.UNSOLVABLE, 10, 10)


@pytest.mark.usefixtures("either_kernel")
def test_a_count_that_spans_many_slices_gives_the_published_figures():
    answer = search_static(Task(Queens(13), Mode.COUNT))
    # The second figure is the 4,674,890 nodes of the classic search, less the root.
    assert (answer.count, answer.branches) == (73_712, 4_674_889)


@pytest.mark.usefixtures("either_kernel")
def test_the_time_limit_ends_the_search_and_keeps_its_counters():
    answer = search_static(Hurried(Queens(60), looks=2))
    assert answer.status == Status.TIMEOUT
    assert 0 < answer.branches - answer.backtracks < 60


@pytest.mark.reference
def test_branches_equal_the_published_counts_on_the_transposed_board(reference):
    with open(reference / "queens" / "diagonals-verdicts.csv") as table:
        rows = [row for row in csv.DictReader(table) if re.match("diag-1[02]-", row["file"])]
    for row in random.Random(0).sample(rows, 400):
        text = (reference / "queens" / "diagonals" / row["file"]).read_text()
        n = int(row["file"].split("-")[1])
        diagonals = literal_eval(text[text.index("[") :])[: int(row["diagonals"])]
        board = Queens(
            n,
            excluded_sums=[line for line, is_sum in diagonals if is_sum],
            excluded_differences=[n - 1 - line for line, is_sum in diagonals if not is_sum],
        )
        answer = search_static(Task(board))
        assert (answer.status == Status.SOLVABLE) == (row["solvable"] == "1")
        assert answer.branches == int(row["branches"])
