"""Folding and decomposing keep a model's solutions, one for one, whatever the solver takes."""

import random
from functools import cache
from itertools import product
from math import isqrt

import pytest
from pysat.solvers import Solver as Engine

from models import (
    NEWER_KINDS,
    Described,
    random_model,
    rich_model,
    shown,
    small_enough,
    solutions,
    stretched_model,
    values_in,
)
from queenslab import KINDS, DeclinedError, InputError, Task
from queenslab.constraints import diagrams
from queenslab.constraints import product as multiplication
from queenslab.constraints.builder import EVERY_KIND, Builder
from queenslab.constraints.constraint import Constraint
from queenslab.constraints.form import Form
from queenslab.lowering import groups

AS_STATED = Form(EVERY_KIND, None)
BASES = ["table", "rule", "linear", "exactly_one", "at_most_one"]


@cache
def cases(kind, make=rich_model, many=14):
    """Most have solutions."""
    chance, found = random.Random(kind), []
    while len(found) < many:
        case = small_enough(lambda chance: make(chance, kind), chance, 80)
        found += [case] * (bool(case[1]) or chance.random() < 0.15)
    return found


def by_groups(task):
    """Every assignment to all the variables, hidden ones too, so that a free one would show."""
    model = task.model
    with Engine("minicard") as engine:
        for literals, exact in model.groups:
            engine.add_atmost([x + 1 for x in literals], 1)
            if exact:
                engine.add_clause([x + 1 for x in literals])
        while engine.solve():
            true = [x for x in engine.get_model() if 0 < x <= len(model.values)]
            yield task.solution(model.values[[x - 1 for x in true]])
            engine.add_clause([-x for x in true])


def in_form(instance, form):
    """The solutions of the model that a solver of this form gets, found through its groups."""
    task = Task(instance, form=form)
    stated = task.stated
    assert all(map(form.takes, (*stated.different, *stated.others))), instance
    task._lowered = groups.lowered(stated)
    return sorted(by_groups(task))


def agree(instance, found, expected):
    """A helper that nothing constrains keeps just one value."""
    assert len(set(map(tuple, found))) == len(found), instance
    assert all(one in expected for one in found), instance
    assert shown(instance, found) == shown(instance, expected), instance


def test_the_tests_know_every_kind():
    assert {*KINDS, *NEWER_KINDS} == set(EVERY_KIND)
    assert len(KINDS) == 6


@pytest.mark.parametrize("kind", NEWER_KINDS)
def test_the_checker_accepts_just_the_solutions_and_gives_up_on_none(kind):
    chance = random.Random(0)
    for instance, expected in cases(kind):
        for guess in product(*instance.domains):
            assert (instance.fault(list(guess)) is None) == (list(guess) in expected), instance
        for solution in expected:
            partial = [x if chance.random() < 0.6 else None for x in solution]
            assert not any(one.broken(partial) for one in instance.stated.constraints), instance


@pytest.mark.parametrize("kind", EVERY_KIND)
def test_folding_keeps_the_solutions(kind):
    for instance, expected in cases(kind):
        task = Task(instance, form=AS_STATED)
        rules = *task.stated.different, *task.stated.others
        lists = product(*task.stated.domains())
        found = [task.solution(x) for x in lists if not any(one.broken(x) for one in rules)]
        agree(instance, found, expected)


@pytest.mark.parametrize("kind", EVERY_KIND)
def test_a_kind_decomposes_into_groups_into_the_basic_kinds_and_into_all_others(kind):
    for instance, expected in cases(kind):
        agree(instance, list(by_groups(Task(instance))), expected)
        for kinds in KINDS, set(EVERY_KIND) - {kind}:
            agree(instance, in_form(instance, Form(kinds)), expected)


@pytest.mark.slow
@pytest.mark.parametrize("base", BASES)
def test_one_basic_kind_can_state_all_others(base):
    for kind in EVERY_KIND:
        for instance, expected in cases(kind)[BASES.index(base) :: 7]:
            agree(instance, in_form(instance, Form([base])), expected)


@pytest.mark.parametrize("longest", [0, 2])
def test_a_solver_may_refuse_sums_as_short_as_an_adder(longest):
    instance = Described([range(4)] * 4, [("linear", range(4), [1, 2, 3, -5], "==", 3)])
    form = Form(KINDS, refuses=lambda one: one.kind == "linear" and len(one.variables) > longest)
    agree(instance, in_form(instance, form), solutions(instance))


def test_a_solver_that_refuses_what_it_would_get_instead_sits_out():
    instance = Described([range(3)] * 3, [("at_most_one", [(0, 1), (1, 1), (2, 1)])])
    with pytest.raises(DeclinedError, match="`refuses` the small at_most_one"):
        _ = Task(instance, form=Form(["at_most_one"], refuses=lambda _: True)).stated


@pytest.mark.slow
@pytest.mark.parametrize("kind", EVERY_KIND)
def test_bits_can_stand_for_a_wide_variable(kind, monkeypatch):
    monkeypatch.setattr("queenslab.core.folding.WIDE", 64)
    for number, (instance, expected) in enumerate(cases(kind, stretched_model, 2)):
        form = Form(KINDS if number % 2 else EVERY_KIND, 16)
        agree(instance, in_form(instance, form), expected)
        assert all(
            len(x) <= 16 or type(x) is list
            for x in Task(instance, form=form).stated.compact_domains
        )


@pytest.mark.parametrize("kind", ["linear", "linear_when", "table", "product", "cumulative"])
def test_adders_and_long_multiplication_keep_the_solutions(kind, monkeypatch):
    monkeypatch.setattr(multiplication, "LARGEST_TABLE", 0)
    monkeypatch.setattr("queenslab.constraints.cumulative.TIMES_FOR_A_TASK", 0)

    def refuses(one):
        return one.kind == "linear" and (
            len(one.variables) > 5 or one.relation == "!=" or max(map(abs, one.coefficients)) > 2
        )

    huge = [small_enough(random_model, random.Random(seed), 30) for seed in range(12)]
    for instance, expected in cases(kind) + huge * (kind == "linear"):
        agree(instance, in_form(instance, Form(refuses=refuses)), expected)


def test_a_sum_with_too_many_partial_sums_goes_through_adders(monkeypatch):
    monkeypatch.setattr(diagrams, "MAX_STEPS", 200)
    chance = random.Random(1)
    weights = [chance.randrange(-(10**8), 10**8) for _ in range(7)]
    for relation in "==", "!=", "<=", ">=":
        call = "linear", range(7), weights, relation, sum(weights[::2])
        instance = Described([[0, 1]] * 5 + [[-3, 1, 2]] * 2, [call])
        assert sorted(by_groups(Task(instance))) == solutions(instance)


BILLION = "range", -(10**9), 10**9, 1


def test_sums_narrow_a_wide_range_until_it_can_be_listed():
    calls = [("linear", [0, 1], [1, -1], "==", 7), ("linear", [1, 2], [1, -3], "==", 10**8)]
    model = Described([BILLION, BILLION, range(4)], calls).model()
    assert model.compact_domains[:2] == [range(10**8 + x, 10**8 + x + 10) for x in (7, 0)]


def test_ranges_of_a_billion_values_are_solved_through_their_bits():
    calls = [("linear", [0, 1], [1, 1], "==", 10**9), ("linear", [0, 1], [1, -1], "==", -4)]
    task = Task(Described([BILLION] * 2, calls), form=Form(widest=100))
    assert list(by_groups(task)) == [[499_999_998, 500_000_002]]
    assert task.model.splits.keys() == {0, 1}


def test_a_square_root_is_found_by_long_multiplication():
    square = 47**2
    instance = Described([BILLION, [square]], [("product", 0, 0, 1)])
    found = sorted(by_groups(Task(instance, form=Form(widest=100))))
    assert found == [[-isqrt(square), square], [isqrt(square), square]]


@pytest.mark.slow
@pytest.mark.parametrize("size", [50, 200_000])
def test_holes_are_made_one_by_one_without_listing_the_range_each_time(size):
    values = random.Random(0).sample(range(size), size // 4)
    instance = Described([("range", 0, size, 1)], [("linear", [0], [1], "!=", x) for x in values])
    assert instance.model().domains() == [sorted(set(range(size)) - set(values))]


def test_a_wide_range_keeps_its_holes_as_constraints():
    calls = [("all_different", [0, 1, 2, 3], [0] * 4)]
    model = Described([BILLION, [5], [-(10**9)], [10**9]], calls).model()
    assert model.compact_domains == [values_in(BILLION)[1:]]
    assert [(one.relation, one.total) for one in model.others] == [("!=", 5)]


def test_very_many_long_ranges_are_declined_before_they_are_listed():
    instance = Described(
        [("range", 0, 9000, 1)] * 9000, [("all_different", range(9000), [0] * 9000)]
    )
    assert len(Task(instance, form=AS_STATED).stated.different) == 1
    with pytest.raises(DeclinedError, match=r"cannot decompose all_different .*models\.py:\d+"):
        _ = Task(instance).model


def test_a_kind_that_cannot_say_how_it_decomposes_cannot_be_made():
    class Odd(Constraint):
        def broken(self, values):
            return False

    with pytest.raises(TypeError, match="decompose"):
        Odd("odd", ("", 0), ())


def test_the_groups_raise_on_a_kind_that_they_do_not_know(monkeypatch):
    monkeypatch.setattr(groups, "_KINDS", EVERY_KIND)
    with pytest.raises(TypeError, match="no groups are known for maximum"):
        _ = Task(Described([range(3)] * 3, [("maximum", [0, 1], 2)])).model


def test_a_solver_of_all_different_alone_declines_every_other_kind():
    task = Task(Described([range(3)] * 3, [("circuit", range(3))]), form=Form(["all_different"]))
    with pytest.raises(DeclinedError, match="does not take circuit constraints"):
        _ = task.stated


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda m: m.inverse([0, 1], [2]), "first has 2 variables, and second 1"),
        (lambda m: m.minimum([], 0), "minimum: it needs at least one variable"),
        (lambda m: m.element([0], [1], 2), r"element: there is no variable \[1\]"),
        (lambda m: m.cumulative([0, 1], [2], [0, 0], 1), "1 durations for 2 starts"),
        (lambda m: m.cumulative([0], [1], [2], 40), "cumulative: there is no variable 40"),
        (lambda m: m.linear([0], [1], "==", 1, when=1), "a choice is a pair"),
        (lambda m: m.circuit(2), "circuit: successors: expected a list"),
        (lambda m: [m.minimise([0]), m.maximise([1])], "has an objective already"),
        (lambda m: m.maximise([0, 1], [2]), "1 coefficients for 2 variables"),
    ],
)
def test_a_mistaken_call_is_named(call, message):
    model = Builder()
    for _ in range(3):
        model.variable(range(3))
    with pytest.raises(InputError, match=message):
        call(model)
