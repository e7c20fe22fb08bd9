"""A model is charged for all that it would hold, before it holds it."""

from itertools import count, product

import pytest

from queenslab import InputError
from queenslab.constraints.builder import Builder


def test_a_wide_rule_is_refused_before_its_function_is_called():
    model = Builder()
    members = [model.variable(range(900)) for _ in range(2)] + [model.variable([7])] * 600
    with pytest.raises(InputError, match=r"810,000 combinations of 602 .* limit is 10,000,000"):
        model.rule(members, lambda *_: pytest.fail("it was called"))


def test_a_wide_rule_with_few_combinations_is_tabulated():
    model = Builder()
    a, b = (model.variable(range(4)) for _ in range(2))
    givens = [model.variable([1]) for _ in range(20_000)]
    model.rule([a, b, *givens, a], lambda x, y, *rest: x + rest[-1] == y + rest[0])
    found = [xy for xy in product(range(4), repeat=2) if not model.fault([*xy, *[1] * 20_000])]
    assert found == [(1, 1), (2, 3)]


def test_a_table_of_wide_tuples_is_refused_as_they_come(monkeypatch):
    monkeypatch.setattr("queenslab.constraints.statement.MAX_MODEL_SIZE", 50_000)
    model, taken = Builder(), count()
    members = [model.variable([0, 1]) for _ in range(500)]
    with pytest.raises(InputError, match="the limit is 50,000"):
        model.table(members, ([row] * 500 for row in taken))
    assert next(taken) <= 100


def test_a_choice_that_is_no_pair_is_refused_before_the_next_is_made():
    taken = count()
    with pytest.raises(InputError, match="a choice is a pair"):
        Builder().at_most_one([x] * 3 for x in taken)
    assert next(taken) == 1
