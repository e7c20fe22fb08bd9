"""The built-in problems. The framework loads this like a plugin, and imports none of them."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from queenslab.core.generator import Generator
from queenslab.core.instance import Instance
from queenslab.problems.colouring.generators import graph
from queenslab.problems.colouring.rules import Colouring
from queenslab.problems.quasigroup.generators import qcp, qwh
from queenslab.problems.quasigroup.rules import Quasigroup
from queenslab.problems.queens import generators as queens_generators
from queenslab.problems.queens.rules import Queens
from queenslab.problems.queens.shapes import shaped_board
from queenslab.problems.regions.rules import Regions
from queenslab.problems.sudoku.generators import clues
from queenslab.problems.sudoku.rules import Sudoku

if TYPE_CHECKING:
    from queenslab.formats.hints import Hints, Took
    from queenslab.formats.lines import Line

__all__ = ["Colouring", "Quasigroup", "Queens", "Regions", "Sudoku"]

OFFERS: tuple[type[Instance] | Generator, ...] = (
    Queens,
    queens_generators.random_queens,
    queens_generators.planted_queens,
    queens_generators.excluded_diagonals,
    queens_generators.blocked_squares,
    shaped_board,
    Sudoku,
    clues,
    Quasigroup,
    qcp,
    qwh,
    Colouring,
    graph,
    Regions,
)
DEFAULT_PROBLEM, DEFAULT_GENERATOR = Queens.problem, "random"
FIRST_PROBLEMS = (Queens.problem, Sudoku.problem)
"""Those of release 0.1.0. A solver that was written for it may know no others."""
UNMARKED_SUFFIXES = (".param", ".txt", ".board", ".csv", ".tsv", ".fen", ".sdk", ".sdm", ".ss")


def read_unmarked(lines: Iterator["Line"], hints: "Hints") -> Iterator["Instance | Took"]:
    """A file that no problem recognises as its own."""
    from queenslab.problems import unmarked

    return unmarked.read(lines, hints)
