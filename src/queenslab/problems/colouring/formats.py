"""The entries for graphs in the table of formats. Bare numbers are never guessed to be one."""

import re
from collections.abc import Iterator
from typing import Any

from queenslab.core.parameters import Parameter
from queenslab.formats.format import Format, Opening, ReadOptions, ReadResult, never
from queenslab.formats.grid_rows import numeric_row
from queenslab.formats.lines import Line
from queenslab.problems.colouring import reader
from queenslab.problems.colouring.rules import Colouring


def _format(name: str, noun: str, suffixes: tuple[str, ...], fits: Any, graphs: Any) -> Format:
    def read(lines: Iterator[Line], options: ReadOptions) -> Iterator[ReadResult]:
        for n, edges in graphs(lines, options):
            took = frozenset(["n"] if options.size == n else [])
            yield ReadResult(Colouring(n, edges, options.params.get("colours")), took)

    parameters = {"colours": Parameter("colours", default=None)}
    return Format(name, noun, "colouring", suffixes, fits, read, parameters)


def _fits_dimacs(opening: Opening) -> bool:
    return any(re.match(r"p[\s,;]+(edges?|col|band)[\s,;]+\d", x, re.I) for x in opening.texts)


def _fits_market(opening: Opening) -> bool:
    return any(map(reader.is_banner, opening.lines))


def _fits_matrix(opening: Opening) -> object:
    rows = (numeric_row(text[:1000]) or [] for text in opening.texts[:20])
    return opening.options.problem and any(len(x) > 2 and set(x) <= set("01.") for x in rows)


FORMATS = (
    _format("col", "a DIMACS graph", (".col", ".clq"), _fits_dimacs, lambda x, _: reader.graphs(x)),
    _format("mtx", "a Matrix Market file", (".mtx",), _fits_market, reader.matrix_market),
    _format("adjacency", "an adjacency matrix", (), _fits_matrix, reader.adjacency),
    _format("edges", "a list of edges", (".edgelist", ".edges"), never, reader.edge_list),
)
