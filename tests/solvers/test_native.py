"""The traps in CP-SAT's and Choco's own forms of the constraints."""

import pytest

import queenslab
from models import Described, shown, solutions
from queenslab import DeclinedError, Task
from queenslab.constraints.builder import EVERY_KIND

BOTH = ["cpsat", "choco"]
TRAPS = {
    "a duration that may be 0": Described(
        [[-1, 0, 1], [-1, 0, 1], [1], [2], [0, 2, 3]], [("cumulative", [0, 1], [3, 4], [2, 2], 2)]
    ),
    "no task that lasts": Described([range(3), [0], [5]], [("cumulative", [0], [1], [2], 0)]),
    "an energy past 32 bits": Described(
        [[0, 1, 80_000], [0, 40_000, 80_000]], [("cumulative", [0], [1], [1], 1)]
    ),
    "a product past 32 bits": Described(
        [[0, 3, 65_536], [-65_536, 2, 65_536], [0, 6]], [("product", 0, 1, 2)]
    ),
    "a square": Described([range(-3, 4), range(-4, 10)], [("product", 0, 0, 1)]),
    "a list that is its own inverse": Described([range(4)] * 4, [("inverse", range(4), range(4))]),
    "an index that is its result": Described([range(3)] * 3, [("element", [1, 0, 2], 0, 0)]),
    "a sum past 32 bits": Described(
        [[0, 10**6]] * 3, [("linear", range(3), [10**4] * 3, "==", 10**10)]
    ),
    "such a sum under a choice": Described(
        [[0, 10**6]] * 3, [("linear_when", [0, 1], [10**4] * 2, "!=", 10**10, (2, 0))]
    ),
    "helpers alone": Described([[0, 1]] * 9, [("linear", range(9), [1] * 9, "<=", 7)], range(9)),
}


@pytest.mark.parametrize("spec", BOTH)
def test_it_takes_every_kind(solver, spec):
    assert set(solver(spec).kinds) == set(EVERY_KIND)


@pytest.mark.parametrize("trap", TRAPS)
@pytest.mark.parametrize("spec", [*BOTH, "cpsat:preset=lean"])
def test_it_counts_right(ask, spec, trap):
    answer, expected = ask(spec, TRAPS[trap], count=True), solutions(TRAPS[trap])
    assert answer.count == len(shown(TRAPS[trap], expected))
    assert answer.solution in expected


@pytest.mark.parametrize("spec", BOTH)
def test_wide_ranges_with_steps_are_kept_as_they_are(solver, ask, spec):
    calls = [
        ("all_different", [0, 1], [0, 0]),
        ("linear", [0, 1], [1, 1], "==", 60_000),
        ("linear", [0, 1], [1, -1], "<=", 30),
        ("linear", [0, 1], [1, -1], ">=", -30),
        ("table", [0, 1], [[30_003, 29_997], [3, 3]], False),
    ]
    model = Described([("range", 0, 60_000, 3), ("range", 0, 60_000, 1)], calls)
    assert len(Task(model, form=solver(spec).form).stated.variables) == 2
    assert ask(spec, model, count=True).count == 11 - 2  # From 29,985 to 30,015, in threes


def test_choco_takes_ranges_past_its_integers_as_bits(ask):
    calls = [("linear", [0, 1], [1, 1], "==", 10**9), ("linear", [0, 1], [1, -1], "==", 6)]
    model = Described([("range", 0, 10**9, 1)] * 2, calls)
    assert ask("choco", model).solution == [500_000_003, 499_999_997]


@pytest.mark.parametrize("spec", BOTH)
def test_wide_factors_are_found(ask, spec):
    model = Described([("range", 2, 10**5, 1)] * 2 + [[1009 * 9001]], [("product", 0, 1, 2)])
    assert ask(spec, model, count=True).count == 2


def test_choco_sits_out_listed_values_past_its_integers(ask):
    with pytest.raises(DeclinedError, match="cpsat takes it"):
        ask("choco", Described([[0, 5, 10**9]] * 2, [("all_different", [0, 1], [0, 0])]))


@pytest.mark.parametrize(("call", "count"), [("inverse", 10), ("circuit", 6)])
def test_choco_has_each_value_of_a_long_permutation(solver, ask, monkeypatch, call, count):
    solver("choco")
    monkeypatch.setattr("queenslab_solvers.choco_model.WIDE", 2)
    calls = [(call, *[range(4)] * (1 + (call == "inverse")))]
    assert ask("choco", Described([("range", 0, 4, 1)] * 4, calls), count=True).count == count


@pytest.mark.parametrize("spec", BOTH)
@pytest.mark.slow
def test_a_listing_passes_over_the_settings_of_the_helpers(solver, spec):
    solver(spec)
    calls = [("all_different", [0, 1], [0, 0]), ("linear", range(1, 32), [1] * 31, "<=", 29)]
    model = Described([range(3)] * 2 + [[0, 1]] * 30, calls, range(2, 32))
    listed = queenslab.solve(model, spec, solutions=10).solutions
    assert sorted(x[:2] for x in listed) == [[a, b] for a in range(3) for b in range(3) if a != b]
