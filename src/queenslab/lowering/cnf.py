"""The model as clauses, and clauses as DIMACS text. Literal i is DIMACS variable i + 1."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

from queenslab.core.groups import Integers
from queenslab.core.model import Grouped

Clause = Sequence[int]


def at_most_one(variables: Iterable[int]) -> Iterator[Clause]:
    """A clause for each pair. It needs no new variables, so it keeps the number of solutions."""
    return combinations([-variable for variable in variables], 2)


def pairwise_clauses(model: Grouped) -> Iterator[Clause]:
    """Clauses with exactly the model's solutions, over `len(model.values)` variables."""
    for literals, exact in model.groups:
        variables = [literal + 1 for literal in literals]
        if exact:
            yield variables
        yield from at_most_one(variables)


def pairwise_clause_count(model: Grouped) -> int:
    return _pairs(model.groups.starts) + int(model.groups.exact.sum())


def more_pairwise_clauses_than(limit: int, model: Grouped) -> bool:
    """The domains alone give a huge model away, whose groups would take a gigabyte to build."""
    return _pairs(model.starts) > limit or pairwise_clause_count(model) > limit


def _pairs(starts: Integers) -> int:
    sizes = starts[1:] - starts[:-1]
    return int((sizes * (sizes - 1) // 2).sum())


def clause_line(clause: Clause) -> str:
    return " ".join([*map(str, clause), "0\n"])


def dimacs_header(variables: int, clauses: int) -> str:
    return f"p cnf {variables} {clauses}\n"


def dimacs_lines(model: Grouped) -> Iterator[str]:
    """The pairwise clauses as a DIMACS file, line by line: a large board has billions."""
    yield dimacs_header(len(model.values), pairwise_clause_count(model))
    yield from map(clause_line, pairwise_clauses(model))
