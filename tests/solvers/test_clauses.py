"""The formula that `sat` and `convert --to dimacs` write for models beyond all-different."""

import random
import re
import shutil
from functools import cache

import pytest
from pysat.solvers import Solver as Library

from models import (
    NEWER_KINDS,
    RELATIONS,
    Described,
    rich_model,
    shown,
    small_enough,
    solutions,
    values_in,
)
from queenslab import KINDS, DeclinedError, Task
from queenslab.lowering import sums
from queenslab.lowering.clauses import FORM, Encoder
from queenslab.lowering.dimacs import write_dimacs
from queenslab_solvers.sat.encodings import ENCODINGS
from queenslab_solvers.sat.engines import Engine
from queenslab_solvers.sat.formula import Formula

DOMAINS = [[0, 1]] * 5 + [
    [-3, 4],
    [0, 1, 2],
    [-2, -1, 0, 1],
    [0, 2, 7],
    [1, 4, 7],
    [-6, 0, 2, 4, 8],
]
FACTORS = [[1], [1, -1], [1, 2, 3, -1, -2, 7], [3, 6, -9], [10**9, 1 - 10**9, 123_456_789, 1]]


def sum_model(chance):
    pool = chance.choice([DOMAINS, DOMAINS[:8], DOMAINS[:1]])
    domains = chance.choices(pool, k=chance.randint(2, 8 if len(pool) == 1 else 5))
    calls = []
    for _ in range(chance.randint(1, 2)):
        members = chance.sample(range(len(domains)), chance.randint(len(domains) - 1, len(domains)))
        factors = chance.choices(chance.choice(FACTORS), k=len(members))
        total = sum(f * chance.choice(domains[v]) for v, f in zip(members, factors, strict=True))
        call = members, factors, chance.choice([*RELATIONS]), total + chance.choice([0, 0, 0, 1])
        switch = chance.randrange(len(domains))
        when = ("linear_when", *call, (switch, chance.choice(domains[switch])))
        calls.append(when if chance.random() < 0.3 else ("linear", *call))
    return Described(domains, calls)


@cache
def cases(many=50):
    chance = random.Random("sums")
    return [small_enough(sum_model, chance, 100) for _ in range(many)]


def read(instance):
    """The number of variables, the clauses and the comments of its DIMACS file."""
    comments, _, rest = "".join(write_dimacs(instance)).partition("p cnf ")
    header, *lines = rest.splitlines()
    variables, count = map(int, header.split())
    clauses = [list(map(int, line.split()[:-1])) for line in lines]
    assert len(clauses) == count
    assert all(abs(x) <= variables for clause in clauses for x in clause)
    return variables, clauses, comments


def assignments(variables, clauses):
    with Library("glucose4") as engine:
        engine.append_formula([*clauses, *([x, -x] for x in range(1, variables + 1))])
        return [set(found) for found in engine.enum_models()]


def decoded(instance, comments, true):
    """A solution, read from the comments alone."""
    values = {instance.variable_name(v): min(values_in(x)) for v, x in enumerate(instance.domains)}
    sums = {}
    for literal, step, name, least in re.findall(
        r"c (\d+): adds (\d+) to (.*), .* (\S+)", comments
    ):
        sums[name] = sums.get(name, int(least)) + int(step) * (int(literal) in true)
    for literal, name, value in re.findall(r"c (-?\d+): (.*) >?= (\S+)", comments):
        if int(literal) in true:
            values[name] = max(values[name], int(value))
    return list((values | sums).values())


@pytest.mark.parametrize("method", sums.METHODS)
def test_every_way_to_write_sums_agrees_with_enumeration(ask, method):
    for seed, (instance, expected) in enumerate(cases()):
        answer = ask(f"sat:sums={method}", instance, count=True, seed=seed % 2)
        assert answer.count == len(expected), instance
        assert answer.solution in (expected or [None]), instance


@pytest.mark.parametrize("method", sums.METHODS)
def test_every_way_counts_each_number_of_booleans(ask, method):
    for total, count in enumerate([1, 7, 21, 35, 35, 21, 7, 1]):
        instance = Described([[0, 1]] * 7, [("linear", range(7), [1] * 7, "==", total)])
        answer = ask(f"sat:sums={method}", instance, count=True)
        assert (answer.count, answer.message) == (count, None)


@pytest.mark.parametrize("method", sums.METHODS)
def test_every_way_takes_wide_variables(ask, method, monkeypatch):
    monkeypatch.setattr(sums, "ALL_SUMS", 3000)
    calls = [("linear", [0, 1, 2], [1, -(10**5), 3], "==", 7), ("linear", [1, 2], [1, 1], "<=", 3)]
    calls.append(("linear", [0, 2], [1, 2], "!=", 100_006))
    instance = Described(
        [("range", 0, 10**9, 1), ("range", 0, 900, 1), ("range", 0, 900, 1)], calls
    )
    # Of the ten pairs for the last two, (0, 3) makes the first negative, and (1, 1) breaks `!=`.
    assert ask(f"sat:sums={method}", instance, count=True).count == 8


@pytest.mark.skipif(not shutil.which("cadical"), reason="needs cadical")
def test_a_program_counts_what_enumeration_does(ask):
    for instance, expected in [case for case in cases() if len(case[1]) < 5][:8]:
        assert ask("sat:command=cadical", instance, count=True, seed=1).count == len(expected)


@pytest.mark.parametrize("method", ["auto", "totalizer", "adder"])
def test_a_refutation_of_sums_is_proved(ask, method):
    pytest.importorskip("drup")
    calls = [("linear", range(6), [3, 5, 8, 11, 13, 17], "==", 12)]
    answer = ask(f"sat:prove=true,sums={method}", Described([[0, 1]] * 6, calls))
    assert (answer.status, answer.proved) == ("unsolvable", True)


def test_a_way_that_does_not_fit_a_sum_is_replaced_openly(ask):
    instance = Described([[0, 1]] * 5, [("linear", range(5), [2, 3, 4, 5, 6], "<=", 10)])
    assert (
        ask("sat:sums=seqcounter", instance).message
        == "seqcounter did not fit 1 sum, so auto chose"
    )


@pytest.mark.parametrize("budget", [sums.ONE_SUM, 0])
def test_dimacs_has_the_same_solutions_one_for_one(monkeypatch, budget):
    monkeypatch.setattr(sums, "ONE_SUM", budget or 2)
    for instance, expected in cases():
        variables, clauses, _ = read(instance)
        assert len(assignments(variables, clauses)) == len(expected), instance


def test_dimacs_shows_the_variables_that_are_no_helpers():
    chance = random.Random(1)
    for kind in (KINDS + NEWER_KINDS) * 3:
        instance, expected = small_enough(lambda x, kind=kind: rich_model(x, kind), chance, 60)
        variables, clauses, comments = read(instance)
        listed = re.search(r"^c p show (.*)0$", comments, re.M)
        found = assignments(variables, clauses)
        if listed:
            found = {frozenset(x.intersection(map(int, listed[1].split()))) for x in found}
        assert len(found) == len(shown(instance, expected)), instance


def test_the_comments_tell_the_value_in_every_view():
    domains = [("range", 5, 10**6, 3), [2, 9], range(4), *[("range", -9, 2000, 1)] * 3]
    calls = [("linear", [0, 1, 2], [1, -3000, -3], "==", 2), ("linear", [2, 3], [7, -1], "==", 0)]
    calls += [("linear", [3, 4, 5], [1, 1, -1], "==", 0), ("linear", [4, 1], [1, -100], "==", 0)]
    variables, clauses, comments = read(instance := Described(domains, calls))
    expected = [
        [3000 * b + 3 * c + 2, b, c, 7 * c, 100 * b, 7 * c + 100 * b]
        for b in (2, 9)
        for c in range(4)
    ]
    found = assignments(variables, clauses)
    assert sorted(decoded(instance, comments, true) for true in found) == expected


def test_clauses_on_booleans_keep_their_order_and_numbers(ask):
    calls = [("at_least_one", [(2, 1), (0, 0)]), ("table", [1, 3, 0], [(1, 0, 1)], False)]
    calls += [("linear", [0, 1, 2], [5, -2, 3], ">=", -1)]
    instance = Described([[0, 1]] * 4, calls)
    assert read(instance)[:2] == (4, [[3, -1], [-2, 4, -1], [1, -2, 3]])
    counters = ask("sat", instance).counters
    assert (counters["variables"], counters["clauses"]) == (4, 3)


@pytest.mark.parametrize("encoding", [*ENCODINGS, "native", "examples/sequential.py"])
def test_a_sum_that_is_an_at_most_one_goes_by_the_encoding(ask, encoding):
    as_sum = Described([[0, 1]] * 9, [("linear", range(9), [4, 5, -6] * 3, "<=", -11)])
    as_group = Described([[0, 1]] * 9, [("at_most_one", [(v, int(v % 3 < 2)) for v in range(9)])])
    first, second = (ask(f"sat:encoding={encoding}", x, count=True) for x in (as_sum, as_group))
    assert (first.count, first.counters) == (10, second.counters)


def test_large_groups_in_dimacs_get_determined_commanders(monkeypatch):
    monkeypatch.setattr("queenslab.lowering.dimacs.MOST_PAIRWISE_CLAUSES", 100)
    instance = Described([range(40)] * 2, [("table", [0, 1], [(x, x) for x in range(30)], True)])
    variables, clauses, _ = read(instance)
    assert len(clauses) < 500
    assert len(assignments(variables, clauses)) == 30


@pytest.mark.parametrize("seed", [0, 1])
def test_a_further_sum_tightens_a_formula_that_has_been_solved(seed):
    calls = [("all_different", range(4), [0] * 4), ("linear", [0, 1, 4], [3, -2, 5], ">=", 9)]
    instance, terms = Described([range(6)] * 4 + [[0, 1]], calls), list(enumerate([4, 1, -7, 2, 9]))
    task = Task(instance, seed=seed, form=FORM)
    with Engine("cadical195", task) as engine:
        formula = Formula(task, engine, ENCODINGS["ladder"], None, "auto")
        formula.write()
        while values := formula.solve():
            best = sum(values[v] * factor for v, factor in terms)
            formula.add_sum(terms, "<=", best - 1)
    assert best == min(sum(x[v] * factor for v, factor in terms) for x in solutions(instance))


def test_a_formula_past_the_limit_is_declined_before_it_is_written(monkeypatch):
    monkeypatch.setattr("queenslab.lowering.cnf.MAX_HELD_CLAUSES", 10_000)
    factors = [2**29 - 1 - x**3 for x in range(100)]
    instance = Described([[0, 1]] * 100, [("linear", range(100), factors, "==", 10**10)])
    encoder = Encoder(instance.model())
    with pytest.raises(DeclinedError, match="past the limit of 10,000 clauses"):
        encoder.encoded()
    assert encoder.cnf.clauses == []
