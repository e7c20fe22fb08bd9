"""The built-in problems. The framework loads this like a plugin, and imports none of them."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from queenslab.core.generator import Generator
from queenslab.core.instance import Instance
from queenslab.errors import InputError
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
    from queenslab.formats.hints import Hints, Reading, Took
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


class Format(NamedTuple):
    """A file with one of the `suffixes` is expected to be in this format, so that is no guess."""

    noun: str
    problem: str | None = None
    suffixes: tuple[str, ...] = ()


FORMATS = {
    "json": Format("JSON"),
    "param": Format("a .param file", None, (".param",)),
    "dzn": Format("MiniZinc data", None, (".dzn",)),
    "asp": Format("ASP facts", Queens.problem, (".lp", ".asp")),
    "board": Format("a drawn board", Queens.problem),
    "fen": Format("FEN", Queens.problem, (".fen",)),
    "chess": Format("chess notation", Queens.problem),
    "squares": Format("a CSV of squares", Queens.problem),
    "pairs": Format("rows and columns", Queens.problem),
    "size-pairs": Format("sizes with rows and columns", Queens.problem),
    "sudoku": Format("Sudoku text", Sudoku.problem, (".sdk", ".sdm", ".ss")),
    "pencil": Format("pencil marks", Sudoku.problem, (".sdx",)),
    "pls": Format("a .pls file", Quasigroup.problem, (".pls",)),
    "col": Format("a DIMACS graph", Colouring.problem, (".col",)),
    "regions": Format("a grid of regions", Regions.problem),
}
UNMARKED_SUFFIXES = (
    *(".txt", ".board", ".csv", ".tsv"),
    *(suffix for one in FORMATS.values() for suffix in one.suffixes),
)


def read_unmarked(
    lines: Iterator["Line"], suffix: str, form: str | None, hints: "Hints"
) -> "Reading":
    """A file that no problem recognises as its own. `form` is a format that the user named."""
    from queenslab.problems import unmarked

    return unmarked.read(lines, suffix, form, hints)


def foreign_form(opening: list["Line"], suffix: str) -> InputError | None:
    """What to say of a file that could not be read, if it is in a form that people often have."""
    from queenslab.problems import foreign

    return foreign.refusal(opening, suffix)


def from_other_json(record: dict[str, Any], hints: "Hints") -> "Took | None":
    """An object whose keys are no problem's fields."""
    from queenslab.problems import data_files

    return data_files.from_pycsp3(record, hints)
