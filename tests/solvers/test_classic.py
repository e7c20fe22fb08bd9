"""`classic` against published check counts, `textbook` and enumeration."""

import random
from functools import cache
from itertools import combinations, product

import pytest

from models import Described, deep_model, random_model, small_enough
from oracle import solutions
from queenslab import InputError, Instance, Queens
from queenslab.plugins.problems import draw
from queenslab.plugins.solvers import load_solver
from tasks import Hurried

INFERENCES = ("none", "forward", "arc")
CHECKS = {
    "none": [84, 405, 2016, 9297, 46752, 243009, 1297558],
    "forward": [76, 282, 964, 3338, 13024, 55326, 242174],
}


@cache
def cases():
    """Instances with their counts: models of every kind, and boards and graphs with structure."""
    makers = [random_model] * 150 + [deep_model] * 150
    models = [small_enough(make, random.Random(seed), 100) for seed, make in enumerate(makers)]
    boards = [draw(kind, 7, 2, seed) for kind in ("shaped", "random") for seed in range(8)]
    return [
        *((model, len(found)) for model, found in models),
        *((board, len(solutions(board))) for board in boards),
    ]


@pytest.mark.parametrize("inference", CHECKS)
@pytest.mark.slow
def test_counting_queens_takes_the_published_checks(ask, inference):
    answers = [ask(f"classic:inference={inference}", Queens(n), count=True) for n in range(4, 11)]
    assert [answer.counters["checks"] for answer in answers] == CHECKS[inference]
    assert [answer.count for answer in answers] == [2, 10, 4, 40, 92, 352, 724]


@pytest.mark.parametrize("inference", CHECKS)
def test_queens_stated_pair_by_pair_take_the_same_checks(ask, inference):
    class Pairs(Instance):
        problem = "pairs"

        def build(self, model):
            for a, b in combinations([model.variable(range(6)) for _ in range(6)], 2):
                model.rule([b, a], lambda x, y, gap=b - a: abs(x - y) not in (0, gap))

    answer = ask(f"classic:inference={inference}", Pairs(), count=True)
    assert answer.counters["checks"] == CHECKS[inference][2]


@pytest.mark.slow
@pytest.mark.parametrize("count", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_without_inference_it_is_textbook_and_each_refinement_places_no_more(ask, count):
    saved = set()
    for instance, expected in cases():
        textbook, placed = ask("textbook", instance, count), {}
        for key in product(INFERENCES, ("false", "true")):
            answer = ask("classic:inference={},backjump={}".format(*key), instance, count)
            assert answer.solution == textbook.solution, instance
            assert answer.count == (expected if count else None), instance
            placed[key] = answer.branches
        assert placed["none", "false"] == textbook.branches, instance
        steps = [((one, "false"), (one, "true")) for one in INFERENCES]
        steps += [((a, "false"), (b, "false")) for a, b in combinations(INFERENCES, 2)]
        assert all(placed[weaker] >= placed[stronger] for weaker, stronger in steps), instance
        saved |= {step for step in steps if placed[step[0]] > placed[step[1]]}
    assert saved == set(steps)


@pytest.mark.slow
@pytest.mark.parametrize("inference", INFERENCES)
@pytest.mark.parametrize("order", ["domain", "degree", "weighted"])
def test_backjumping_loses_no_solution_in_any_order(ask, inference, order):
    for number, (instance, expected) in enumerate(cases()):
        values = ("lowest", "random", "least-constraining")[number % 3]
        spec = f"classic:inference={inference},backjump=true,order={order},values={values}"
        assert ask(spec, instance, count=True, seed=number).count == expected, instance


def test_a_backjump_passes_over_variables_that_are_not_to_blame(ask):
    model = Described([[0, 1]] * 12, [("table", [0, 11], [[1, 1]], True)])
    assert ask("classic:inference=none", model).branches == 2**11 - 1 + 12
    assert ask("classic:inference=none,backjump=true", model).branches == 11 + 12


def test_arc_consistency_solves_a_chain_without_a_backtrack(ask):
    rising = [("linear", [v, v + 1], [-1, 1], ">=", 2) for v in range(5)]
    model = Described([range(11)] * 6, rising[::-1])
    answer = ask("classic:inference=arc,values=random", model)
    assert (answer.solution, answer.backtracks) == ([0, 2, 4, 6, 8, 10], 0)


@pytest.mark.parametrize(
    ("options", "solution"),
    [
        ("order=static", [0, 1, 0]),
        ("order=domain", [0, 1, 0]),
        ("order=degree", [1, 0, 1]),
        ("order=weighted", [1, 0, 1]),
        ("values=least-constraining", [3, 2, 0]),
    ],
)
def test_each_order_starts_where_its_definition_says(ask, options, solution):
    path = [("all_different", pair, [0, 0]) for pair in ([0, 1], [1, 2])]
    model = Described([range(4), range(3), range(2)], path)
    assert ask(f"classic:{options}", model).solution == solution


def own(tmp_path, option, source):
    (file := tmp_path / "mine.py").write_text(source)
    return f"classic:{option}={file}"


def test_a_users_orders_give_the_same_search_as_the_built_in_ones(ask, tmp_path):
    source = """
def choose(search):
    return min(search.domains, key=lambda v: len(search.domains[v]))

def arrange(search, variable):
    assert len(search.assignment) + len(search.domains) == search.size == 8
    assert len(search.model.variables) == len(search.neighbours(variable)) + 1
    values = search.domains[variable]
    return (values[place] for place in search.stream.shuffled(len(values)))
"""
    spec = own(tmp_path, "order", source) + f",values={tmp_path / 'mine.py'}"
    for seed in range(3):
        built_in = ask("classic:order=domain,values=random", Queens(8), seed=seed)
        assert ask(spec, Queens(8), seed=seed) == built_in


def test_a_heuristic_that_wrecks_what_it_sees_does_not_harm_the_search(ask, tmp_path):
    source = """
def choose(search):
    last = max(search.domains)
    for values in search.domains.values():
        values.clear()
    search.domains.clear()
    search.assignment.clear()
    search.model.values[:] = search.model.variables[:] = 0
    return last
"""
    answer = ask(own(tmp_path, "order", source), board := Queens(7, [(1, 1)]), count=True)
    assert answer.count == len(expected := solutions(board))
    assert answer.solution in expected


@pytest.mark.parametrize(
    ("option", "source", "message"),
    [
        ("order", "def choose(search): return 0", r"mine.py:1: choose returned 0, which is not"),
        ("order", "def choose(search): return 1.0", r"choose returned 1.0"),
        ("order", "def choose(search):\n  1 / 0", r"mine.py:2: ZeroDivisionError"),
        ("order", "def pick(search): pass", r"expected `def choose\(search\)`"),
        ("values", "def arrange(search): pass", r"mine.py:1: expected `def arrange\(search, var"),
        ("values", "def arrange(s, v): return s.domains[v][1:]", r"not each of the values \[0, 1"),
        ("values", "def arrange(s, v): return s.domains[v] * 2", r"once"),
        ("values", "def arrange(s, v): s.domains[v].reverse()", r"arrange returned None"),
        ("values", "def arrange(s, v):\n  while True: yield 0", r"arrange returned \[0, 0"),
    ],
)
def test_a_mistake_in_a_heuristic_is_named_with_its_place(ask, tmp_path, option, source, message):
    with pytest.raises(InputError, match=message):
        ask(own(tmp_path, option, source), Queens(5))


def test_editing_a_heuristic_changes_the_solvers_version(tmp_path):
    sources = (f"def choose(search): return {pick}(search.domains)" for pick in ("min", "max"))
    first, second = (load_solver(own(tmp_path, "order", text))[1] for text in sources)
    assert first.version != second.version
    assert first.names_files
    assert not load_solver("classic:order=domain")[1].names_files


@pytest.mark.parametrize("options", ["inference=arc", "values=least-constraining"])
def test_it_notices_the_limit_inside_one_long_step(solver, options):
    answer = solver(f"classic:{options}").solve(Hurried(Queens(60), looks=10))
    assert (answer.status, answer.branches) == ("timeout", 0)
    assert 0 < answer.counters["checks"] < 1000


def test_a_heuristic_that_uses_pythons_random_repeats_itself(ask, tmp_path):
    source = "import random\ndef choose(search): return random.choice(list(search.domains))"
    first, again, other = (
        ask(own(tmp_path, "order", source), Queens(9), seed=s) for s in (1, 1, 2)
    )
    assert first == again != other
