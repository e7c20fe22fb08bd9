"""The generic search, against itertools and published figures."""

import sys
from collections import Counter
from itertools import count, islice, pairwise, permutations, product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from queenslab.search import LimitReached, Search, Step, Tree


class Rows(Tree):
    def __init__(self, n):
        self.n, self.held = n, set()

    def lines(self, row, column):
        return {("column", column), ("sum", row + column), ("difference", row - column)}

    def candidates(self):
        return range(self.n)

    def promising(self, column):
        return self.held.isdisjoint(self.lines(len(self.path), column))

    def apply(self, column):
        self.held |= self.lines(len(self.path) - 1, column)

    def undo(self, column):
        self.held -= self.lines(len(self.path), column)

    def goal(self):
        return len(self.path) == self.n


class Words(Tree):
    def __init__(self, letters, length):
        self.letters, self.length = letters, length

    def candidates(self):
        return self.letters

    def goal(self):
        return len(self.path) == self.length


class Knapsack(Words):
    """Items are (weight, worth), and the path says which are packed."""

    def __init__(self, items, room):
        super().__init__((1, 0), len(items))
        self.items, self.room = items, room

    def promising(self, packed):
        return total(self.items, [*self.path, packed], 0) <= self.room

    def score(self):
        return total(self.items, self.path, 1)

    def bound(self):
        return self.score() + sum(worth for _, worth in self.items[len(self.path) :])


def total(items, packed, field):
    return sum(item[field] * times for item, times in zip(items, packed, strict=False))


def counters(search):
    return search.branches, search.prunings, search.backtracks


@pytest.mark.parametrize("n", range(7))
def test_solutions_come_in_the_order_of_the_candidates(n):
    def is_safe(columns):
        return all(len({c + way * r for r, c in enumerate(columns)}) == n for way in (1, -1))

    assert list(Search(Rows(n)).solutions()) == list(filter(is_safe, permutations(range(n))))


def test_eight_queens_takes_the_published_effort():
    search = Search(Rows(8))
    assert search.count() == 92
    assert counters(search) == (2056, 15720 - 2056, 2056)
    assert search.first() == (0, 4, 7, 5, 2, 6, 1, 3)
    assert counters(search) == (113, 876 - 113, 105)


def test_no_solution_is_none():
    assert Search(Rows(3)).first() is Search(Rows(3)).best() is None


def test_first_leaves_the_goal_standing_and_the_next_search_undoes_it():
    tree = Rows(6)
    Search(tree).first()
    assert len(tree.held) == 18
    assert Search(tree).count() == 4
    assert (tree.path, tree.held) == ([], set())


def test_solutions_are_found_only_when_asked_for():
    search = Search(Words(count(), 1))
    assert list(islice(search.solutions(), 3)) == [(0,), (1,), (2,)]
    assert search.branches == 3


def test_two_searches_cannot_take_turns_on_one_tree():
    search = Search(Rows(6))
    waiting = search.solutions()
    next(waiting)
    search.count()
    with pytest.raises(RuntimeError, match="searched again"):
        next(waiting)


def test_a_path_may_be_longer_than_pythons_stack():
    depth = 20 * sys.getrecursionlimit()
    assert len(Search(Words("a", depth)).first()) == depth


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), max_size=7), st.integers(0, 25))
def test_best_is_the_first_solution_with_the_highest_score(items, room):
    fitting = [p for p in product((1, 0), repeat=len(items)) if total(items, p, 0) <= room]
    best = max(fitting, key=lambda packed: total(items, packed, 1))
    assert Search(Knapsack(items, room)).best() == (total(items, best, 1), best)


def test_a_bound_prunes_for_best_only():
    search = Search(Knapsack([(1, 1)] * 10, 10))
    assert search.best()[0] == 10
    assert counters(search) == (10, 10, 10)
    assert search.count() == 2**10


def test_best_says_that_it_needs_a_score():
    with pytest.raises(NotImplementedError, match="score method in Rows"):
        Search(Rows(4)).best()


def test_a_state_seen_before_is_pruned_even_the_root():
    class Ring(Words):
        def key(self):
            return sum(self.path) % 5

    search = Search(Ring((1, -1), length=None))
    assert search.count() == 0
    assert counters(search) == (4, 6, 4)


def test_the_branch_limit_is_exact_and_spares_a_search_that_fits():
    assert Search(Rows(8), branch_limit=2056).count() == 92
    search = Search(Rows(8), branch_limit=2055)
    with pytest.raises(LimitReached, match="2,055 branches"):
        search.count()
    assert search.branches == 2055


def test_the_record_outlives_a_limit():
    search = Search(Knapsack([(2, 1), (2, 5)], 2), branch_limit=2)
    with pytest.raises(LimitReached):
        search.best()
    assert search.record == (1, (1, 0))


def test_the_time_limit_stops_even_a_search_that_only_prunes():
    class Hopeless(Words):
        def promising(self, candidate):
            return False

    with pytest.raises(LimitReached, match="seconds"):
        Search(Hopeless(count(), 1), time_limit=0.01).first()


def test_an_observer_is_told_every_step_in_order():
    class NoDoubles(Words):
        def promising(self, letter):
            return all(a != b for a, b in pairwise([*self.path, letter]))

        def reason(self, letter):
            return f"{letter} again"

    steps = []
    search = Search(NoDoubles("ab", 2), observer=steps.append)
    search.count()
    assert steps[:6] == [
        Step("branch", "a"),
        Step("prune", "a", "a again"),
        Step("branch", "b"),
        Step("solution"),
        Step("backtrack", "b"),
        Step("backtrack", "a"),
    ]
    kinds = Counter(step.kind for step in steps)
    assert (kinds["branch"], kinds["prune"], kinds["backtrack"]) == counters(search)
