"""The newer kinds, helpers and wide ranges in listing, splitting, tracing and checking."""

import random
from functools import cache

import pytest

import queenslab
from models import NEWER_KINDS, Described, rich_model, shown, small_enough, solutions
from queenslab.checking.oracle import mismatch_in, search
from queenslab.harness.branching import Branching
from queenslab.plugins.subproblem import part_of, whole_or_part
from queenslab.study.cut import cut

BRUTE = """
from itertools import product
import queenslab

class Brute(queenslab.Solver):
    kinds = {kinds}
    {more}

    def solve(self, task):
        model = task.stated
        assert {{one.kind for one in model.others}} <= set(self.kinds)
        found = [
            task.solution(values)
            for values in product(*model.domains())
            if not any(one.broken(values) for one in model.others)
            and not any(one.broken(values) for one in model.different)
        ]
        status = "solvable" if found else "unsolvable"
        return queenslab.Answer(status, (found or [None])[0], len(found) if task.counting else None)
"""
WIDE = Described(
    [("range", 0, 10**9, 1), range(4), [0, 1]],
    [("linear", [0, 1], [1, -(10**8)], "==", 5), ("at_least_one", [(2, 1), (1, 0), (1, 2)])],
    helpers=[2],
)
WIDE_FIRSTS = [5, 10**8 + 5, 2 * 10**8 + 5, 3 * 10**8 + 5]


@cache
def cases():
    chance = random.Random(5)
    made = [
        small_enough(lambda chance, kind=kind: rich_model(chance, kind), chance, 40)
        for kind in NEWER_KINDS * 8
    ]
    assert sum(len(shown(*case)) < len(case[1]) for case in made) > 5
    return made


def solvable():
    return [case for case in cases() if len(case[1]) > 1][::2]


@pytest.fixture
def brute(tmp_path):
    def save(kinds="queenslab.KINDS", more=""):
        (file := tmp_path / "brute.py").write_text(BRUTE.format(kinds=kinds, more=more))
        return str(file)

    return save


def test_the_exhaustive_search_counts_past_helpers():
    for instance, expected in cases():
        assert search(instance).count == len(shown(instance, expected)), instance


def test_a_checker_that_passes_over_the_helpers_is_not_blamed():
    class Ordered(queenslab.Instance):
        problem = "ordered"

        def build(self, model):
            a, b = model.variable(range(3)), model.variable(range(3))
            model.linear([a, model.variable([1, 2], helper=True), b], [1, 1, -1], "==", 0)

        def fault(self, solution):
            return None if solution[0] < solution[1] else "they are not in order"

    assert (found := search(Ordered())).count == 3
    assert mismatch_in(Ordered(), found) is None


def test_a_checker_is_not_tried_where_an_empty_domain_stands_beside_a_wide_one(monkeypatch):
    class Checked(Described):
        def fault(self, solution):
            return None

    monkeypatch.delattr("queenslab.checking.oracle.product")  # It would fill the memory.
    instance = Checked([("range", 0, 10**9, 1), []])
    assert mismatch_in(instance, search(instance)) is None


@pytest.mark.parametrize("solver", ["textbook", "mip"])  # The second is asked about parts.
def test_a_listing_has_each_solution_once_whatever_its_helpers(solver):
    for instance, expected in solvable():
        run = queenslab.solve(instance, solver, solutions="all")
        assert all(one in expected for one in run.solutions), instance
        assert (len(run.solutions), run.more) == (len(shown(instance, expected)), False), instance
        assert len(shown(instance, run.solutions)) == len(run.solutions), instance


def test_a_listing_takes_any_value_for_a_helper_that_nothing_constrains():
    branching = Branching(Described([range(3), range(5)], helpers=[1]), by_spans=False)
    assert [list(parts) for parts in branching.parts([1, 4], ())] == [[[(0, 0)], [(0, 2)]]]


@pytest.mark.parametrize("solver", ["backtrack", "sat"])
def test_a_wide_variable_is_listed_by_halves(solver):
    run = queenslab.solve(WIDE, solver, solutions="all", time_limit=60)
    assert (sorted(one[0] for one in run.solutions), run.more) == (WIDE_FIRSTS, False)
    lone = Described([("range", 7, 10**9, 3 * 10**4)], [("linear", [0], [1], "!=", 30_007)])
    run = queenslab.solve(lone, solver, solutions=20, time_limit=60)
    assert (len(shown(lone, run.solutions)), run.more) == (20, True)


@pytest.mark.parametrize("wanted", [2, 30])
def test_no_two_parts_share_a_solution_but_for_its_helpers(wanted):
    for instance, expected in cases():
        parts = [part_of(instance, placements) for placements in cut(instance, wanted)]
        counts = [len(shown(instance, (x for x in expected if not p.fault(x)))) for p in parts]
        assert sum(counts) == len(shown(instance, expected)), instance


def test_a_wide_range_is_shared_out_among_the_parts(tmp_path):
    parts = [part_of(WIDE, placements) for placements in cut(WIDE, 12)]
    assert len(parts) == 12
    assert [whole_or_part(part.to_json()) for part in parts] == parts
    assert queenslab.solve(WIDE, "sat", count=True, split=12, folder=tmp_path, jobs=1).count == 4


@pytest.mark.parametrize("solver", [None, "classic:backjump=true"])
def test_a_trace_counts_past_helpers(solver):
    for instance, expected in solvable():
        trace = queenslab.trace(instance, "count", solver=solver)
        found = sum(kind == "solution" for kind, _ in trace.steps)
        assert found == len(shown(instance, expected)), instance


def test_a_trace_by_pairs_counts_past_helpers():
    class Apart(queenslab.Pairwise):
        problem = "apart"
        variable_count, values, fixed, given_for = 2, range(4), property(lambda _: {}), None

        def build(self, model):
            model.all_different([model.variable(range(4), helper=x) for x in (True, False)])

        def conflict(self, variable, value, other, other_value):
            return "value" if value == other_value else None

    assert sum(kind == "solution" for kind, _ in queenslab.trace(Apart(), "count").steps) == 4


def test_a_trace_of_a_wide_range_is_cut_or_refused():
    assert queenslab.trace(WIDE, "count", max_steps=50).cut
    with pytest.raises(queenslab.InputError, match="a trace shows up to"):
        queenslab.trace(WIDE, solver="classic")


def test_check_passes_sound_solvers_on_them():
    instances = [*(instance for instance, _ in solvable()[:6]), WIDE]
    assert queenslab.check(instances, solvers=["sat", "cpsat"], jobs=1).passed


def test_a_users_solver_meets_only_the_kinds_that_it_lists(brute):
    instance = Described([range(3)] * 3, [("maximum", [0, 1], 2), ("product", 0, 0, 0)])
    for kinds in "queenslab.KINDS", '("table",)', '("maximum", "product")':
        assert queenslab.solve(instance, brute(kinds), count=True).count == len(solutions(instance))
    assert queenslab.solve(queenslab.Queens(4), brute('("rule",)'), count=True).count == 2


def test_a_solver_that_cannot_count_past_helpers_sits_out_only_the_count(brute):
    instance = Described([range(3)] * 2, [("all_different", [0, 1], [0, 0])], helpers=[1])
    with pytest.raises(queenslab.InputError, match="counts_past_helpers"):
        queenslab.solve(instance, brute(), count=True)
    assert len(queenslab.solve(instance, brute(), solutions="all").solutions) == 3
    result = queenslab.check([instance], solvers=[brute(more="counts_past_helpers = True")], jobs=1)
    assert [fault.kind for one in result.findings for fault in one.faults] == ["wrong count"]
