from itertools import product

from hypothesis import given
from hypothesis import strategies as st

from oracle import boards, solutions
from queenslab import Queens, Sudoku, Task
from queenslab.plugins.problems import draw

small_sudokus = st.builds(
    draw, st.just("sudoku"), st.just(4), st.integers(5, 16), st.integers(0, 99)
)
digits = st.sampled_from([0, 0, 0, 1, 2, 3, 4])
careless_sudokus = st.lists(st.lists(digits, min_size=4, max_size=4), min_size=4, max_size=4)
instances = (
    boards(largest=5)
    | small_sudokus
    | careless_sudokus.map(Sudoku).filter(lambda puzzle: len(puzzle.fixed) > 6)
)


@given(instances)
def test_the_all_different_view_has_the_instances_solutions(instance):
    task = Task(instance)
    constraints = task.model.constraints()
    found = [
        task.solution(values)
        for values in product(*task.model.domains())
        if all(
            len({values[v] + offset for v, offset in zip(members, offsets, strict=True)})
            == len(members)
            for members, offsets in constraints
        )
    ]
    assert found == solutions(instance)


@given(instances)
def test_the_boolean_view_has_the_instances_solutions(instance):
    task = Task(instance)
    groups = list(task.model.groups)
    domains = [literals for literals, _ in groups[: len(task.model.variables)]]
    found = [
        task.solution(task.model.values[list(true)])
        for true in product(*domains)
        if all(exact <= len(set(true).intersection(group)) <= 1 for group, exact in groups)
    ]
    assert found == solutions(instance)


def test_a_column_with_no_square_left_is_an_empty_exact_group():
    board = Queens(5, blocked=[(row, 2) for row in range(5)])
    assert ([], True) in list(board.model().groups)


def test_a_huge_board_with_few_free_rows_has_a_small_model():
    model = draw("planted", 20_000, 19_990).model()
    assert len(model.variables) == 10
    assert 10 <= len(model.values) <= 100
