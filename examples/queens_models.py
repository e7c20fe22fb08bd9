"""The textbook models of queens completion. The problem's own has a variable for each row.

queenslab compare --plugin queens_models.py -n 8,12 -m default -m squares -s sat -o studies/models
"""

from itertools import combinations

import queenslab


def by_rows(board, model):
    """A variable for each row, over its open columns, with the given queens placed."""
    lines = range(board.n)
    columns = [model.variable(c for c in lines if not board.ban(r, c)) for r in lines]
    for r, c in board.queens:
        model.exactly_one([(columns[r], c)])
    return columns


@queenslab.model(queenslab.Queens)
def columns(board, model):
    """A variable for each column, whose value is its queen's row."""
    lines = range(board.n)
    rows = [model.variable(r for r in lines if not board.ban(r, c)) for c in lines]
    for r, c in board.queens:
        model.exactly_one([(rows[c], r)])
    for slope in 0, 1, -1:
        model.all_different(rows, [slope * c for c in lines])
    return lambda values: sorted(lines, key=values.__getitem__)


@queenslab.model(queenslab.Queens)
def channelled(board, model):
    """The variables of the rows and those of the columns, each the inverse of the other."""
    lines = range(board.n)
    columns = by_rows(board, model)
    rows = [model.variable(r for r in lines if not board.ban(r, c)) for c in lines]
    model.inverse(columns, rows)
    for slope in 1, -1:
        model.all_different(columns, [slope * r for r in lines])
        model.all_different(rows, [slope * c for c in lines])
    return lambda values: [values[column] for column in columns]


@queenslab.model(queenslab.Queens)
def squares(board, model):
    """A Boolean for each square."""
    lines = range(board.n)
    at = {(r, c): model.variable([0] if board.ban(r, c) else [0, 1]) for r in lines for c in lines}
    for square in board.queens:
        model.exactly_one([(at[square], 1)])
    for line in lines:
        model.exactly_one((at[line, c], 1) for c in lines)
        model.exactly_one((at[r, line], 1) for r in lines)
    for line in range(1 - board.n, board.n):
        model.at_most_one((at[r, c], 1) for r in lines if (c := r + line) in lines)
        model.at_most_one((at[r, c], 1) for r in lines if (c := lines[-1 - r] + line) in lines)
    return lambda values: [c for (_, c), queen in at.items() if values[queen]]


@queenslab.model(queenslab.Queens)
def pairwise(board, model):
    """A variable for each row, and three disequalities for each pair of rows."""
    columns = by_rows(board, model)
    for r, s in combinations(range(board.n), 2):
        for gap in 0, s - r, r - s:
            model.linear([columns[r], columns[s]], [1, -1], "!=", gap)
    return list
