"""Encodings of "at most one of these literals is true". A user's file has one function like these.

It gets two or more DIMACS variables and a function that makes a new one, and yields clauses.
"""

from collections.abc import Iterable, Iterator
from functools import partial
from math import ceil, sqrt

from pysat.card import CardEnc, EncType

from queenslab.lowering.cnf import (
    FEW,
    Clause,
    Encoding,
    NewVariable,
    Numbering,
    at_most_one,
    commander,
    pairwise,
)


def product(literals: list[int], new_variable: NewVariable) -> Iterator[Clause]:
    """The literals fill a grid, and each implies its row and its column (Chen)."""
    if len(literals) <= FEW:
        yield from at_most_one(literals)
        return
    width = ceil(sqrt(len(literals)))
    rows = [new_variable() for _ in range(0, len(literals), width)]
    columns = [new_variable() for _ in range(width)]
    for place, literal in enumerate(literals):
        yield [-literal, rows[place // width]]
        yield [-literal, columns[place % width]]
    yield from product(rows, new_variable)
    yield from product(columns, new_variable)


def bimander(literals: list[int], new_variable: NewVariable) -> Iterator[Clause]:
    """Each two literals exclude each other, and imply their number's bits (Hölldobler, Nguyen)."""
    couples = [literals[start : start + 2] for start in range(0, len(literals), 2)]
    bits = [new_variable() for _ in range((len(couples) - 1).bit_length())]
    for number, couple in enumerate(couples):
        yield from at_most_one(couple)
        for place, bit in enumerate(bits):
            yield from ([-literal, bit if number >> place & 1 else -bit] for literal in couple)


def _from_pysat(kind: int, literals: list[int], new_variable: NewVariable) -> Iterable[Clause]:
    """The library numbers its own helpers, so those are made once it has said how many."""
    assert isinstance(new_variable, Numbering)
    encoded = CardEnc.atmost(literals, top_id=new_variable.top, encoding=kind)
    new_variable.top = max(new_variable.top, encoded.nv)
    clauses: list[Clause] = encoded.clauses
    return clauses


ENCODINGS: dict[str, Encoding] = {
    "pairwise": pairwise,
    **{
        name: partial(_from_pysat, getattr(EncType, name))
        for name in ("seqcounter", "ladder", "bitwise", "totalizer")
    },
    "commander": commander,
    "product": product,
    "bimander": bimander,
}
