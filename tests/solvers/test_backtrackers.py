"""The effort that `textbook` and `constraint` report."""

import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from oracle import boards
from queenslab import Queens, Sudoku
from queenslab.plugins.problems import draw


def test_textbook_makes_the_known_placements_on_eight_queens(ask):
    first, every = ask("textbook", Queens(8)), ask("textbook", Queens(8), count=True)
    assert (first.solution, first.branches) == ([0, 4, 7, 5, 2, 6, 1, 3], 113)
    assert every.branches == 2056  # The tree's 2,057 nodes, less the root.


@given(boards(), st.booleans())
def test_textbook_counts_as_the_compiled_static_search_does(ask, board, count):
    plain, compiled = (ask(s, board, count) for s in ("textbook", "backtrack:order=static"))
    assert (plain.branches, plain.backtracks) == (compiled.branches, compiled.backtracks)


def test_textbook_searches_a_sudoku_as_the_compiled_static_search_does(ask):
    puzzle = draw("sudoku", 9, 32)
    plain, compiled = (ask(s, puzzle) for s in ("textbook", "backtrack:order=static"))
    assert plain == replace(compiled, count=None)


@pytest.mark.parametrize("spec", ["textbook", "constraint"])
def test_backtracks_are_the_placements_undone(ask, spec):
    solved = ask(spec, Queens(8, [(0, 0)]))
    assert solved.branches - solved.backtracks == 7
    for finished in ask(spec, Queens(3)), ask(spec, Queens(6), count=True):
        assert finished.branches == finished.backtracks > 0
    clashing = ask(spec, Queens(8, [(0, 0), (1, 1)]))
    assert (clashing.branches, clashing.backtracks) == (0, 0)


@pytest.mark.parametrize("spec", ["textbook", "constraint"])
def test_a_search_may_be_deeper_than_pythons_stack(ask, spec):
    n = 1201
    assert n > sys.getrecursionlimit()
    board = OneSquareARow(n)
    assert ask(spec, board).solution == [2 * row % n for row in range(n)]


class OneSquareARow(Queens):
    """Row r may take only column 2r mod n, which is a solution when n is prime."""

    def model(self):
        rows = np.arange(self.n)
        return replace(super().model(), starts=np.arange(self.n + 1), values=2 * rows % self.n)


def forward_checking_placements(domains):
    """Smallest domain first, lowest row on a tie, over the whole tree."""
    if not domains:
        return 0
    row = min(domains, key=lambda r: len(domains[r]))
    placements = 0
    for column in domains[row]:
        rest = {
            r: [c for c in columns if abs(c - column) not in (0, abs(r - row))]
            for r, columns in domains.items()
            if r != row
        }
        placements += 1 + (forward_checking_placements(rest) if all(rest.values()) else 0)
    return placements


@pytest.mark.parametrize("n", [5, 8])
def test_constraint_counts_every_placement_of_a_smallest_domain_search(ask, n):
    expected = forward_checking_placements({row: range(n) for row in range(n)})
    assert ask("constraint", Queens(n), count=True).branches == expected


def test_constraint_chooses_its_variables_as_it_goes(ask):
    # With an order fixed in advance, as in the library's default solver, this passes 20,000.
    assert ask("constraint", Queens(30)).branches < 2000


def test_constraint_does_not_spread_a_full_units_constraint_over_the_grid(ask):
    puzzle = Sudoku([[1, 2, 3, 4], [0] * 4, [0] * 4, [0] * 4])
    assert ask("constraint", puzzle, count=True).count == 288 // 24
