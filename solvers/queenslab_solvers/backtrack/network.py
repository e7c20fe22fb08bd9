"""The model's literals and groups, linked in both directions.

literal  one value of one variable: for queens, a free square
group    literals of which at most one is true: a row, a column, a diagonal
line     a group of which exactly one is true: a row, a column, but not a diagonal

The groups are those of `Model.groups`. For all-different alone they are found again, by counting
instead of sorting: on most instances building them costs more than the search.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from queenslab.core.model import Integers, Model
from queenslab.errors import DeclinedError
from queenslab_solvers.backtrack.jit import allocating, inlined

Indices = NDArray[np.uint32]

MOST_LINKS = 250_000_000
"""A gigabyte of `groups`."""

# Each value of each constraint has a key. A constraint's row of `keys` holds its first key, what
# to add to a value to get its key, and how many more values it has than members.
FIRST, SHIFT, SPARE = range(3)


class Network(NamedTuple):
    """The variables' groups come first, then the other lines, then the remaining groups.

    Group g holds `literals[starts[g]:starts[g + 1]]`, and `groups[literal]` holds the literal.
    Where those rows differ in length, they are padded with the last group, which is empty.
    If it is `loose`, a value for every variable can still leave another line with none.
    """

    variables: int
    lines: int
    starts: Indices
    literals: Indices
    groups: Indices
    loose: bool


def require_narrow(literals: int, width: int) -> None:
    if literals * width > MOST_LINKS:
        raise DeclinedError(
            f"one of the model's {literals:,} values is in {width:,} groups, and backtrack keeps "
            f"that much room for each; its limit is {MOST_LINKS:,} in all"
        )


def network_of(model: Model) -> Network:
    """For any model, from its groups."""
    groups = model.groups
    order = np.argsort(~groups.exact, kind="stable")
    sizes, degrees = np.diff(groups.starts), np.bincount(groups.literals)
    require_narrow(len(model.values), width := int(degrees.max(initial=1)))
    owners = np.repeat(np.argsort(order), sizes)
    by_group = np.argsort(owners, kind="stable")
    literals, owners = groups.literals[by_group], owners[by_group]
    rows = np.full((len(model.values), width), len(sizes), np.uint32)
    rows[np.arange(width) < degrees[:, None]] = owners[np.argsort(literals, kind="stable")]
    starts = np.cumsum(np.concatenate([[0], sizes[order], [0]])).astype(np.uint32)
    lines, loose = int(groups.exact.sum()), bool(model.added and model.added.exact.any())
    return Network(len(model.variables), lines, starts, literals.astype(np.uint32), rows, loose)


def hidden_lines(network: Network, first_hidden: int) -> Integers:
    """The lines that have a literal of a hidden variable."""
    groups = np.unique(network.groups[first_hidden:]).astype(np.int64)
    return groups[groups < network.lines]


@allocating
def new_network(
    domains: Integers, values: Integers, scopes: Integers, members: Integers, offsets: Integers
) -> Network:
    """From the arrays of a `Model`, whose `starts` are here `domains`."""
    variables = len(domains) - 1
    keys, degrees = np.empty((len(scopes), 3), np.int64), np.zeros(variables, np.uint32)
    width = _assign_keys(domains, values, scopes, members, offsets, keys, degrees)
    by_key = np.zeros(keys[-1, FIRST], np.uint32)
    _tally(domains, values, scopes, members, offsets, keys, by_key)
    # Each group's start is kept one place late: filling the group moves it on to the group's end.
    starts = np.zeros(variables + len(by_key) + len(scopes) + 2, np.uint32)
    starts[variables + 1] = len(values)
    lines, padding = _number_groups(keys, by_key, starts, variables)
    literals = np.empty(len(values) * width, np.uint32)
    groups = np.empty((len(values), width), np.uint32)
    for variable in range(variables):
        starts[variable + 1] = domains[variable + 1]
        for literal in span(domains, variable):
            literals[literal], groups[literal, 0] = literal, variable
            for column in range(degrees[variable] + 1, width):
                groups[literal, column] = padding
    for constraint in range(len(scopes) - 1):
        for at in span(scopes, constraint):
            shift, column = offsets[at] + keys[constraint, SHIFT], degrees[members[at]]
            degrees[members[at]] -= 1
            for literal in span(domains, members[at]):
                group = groups[literal, column] = by_key[np.uint64(values[literal] + shift)]
                literals[starts[group + 1]] = literal
                starts[group + 1] += 1
    return Network(variables, lines, starts[: padding + 2], literals, groups, False)


@inlined
def _assign_keys(
    domains: Integers,
    values: Integers,
    scopes: Integers,
    members: Integers,
    offsets: Integers,
    keys: Integers,
    degrees: Indices,
) -> int:
    """Also count each variable's constraints. Returns the most groups that a literal is in."""
    first, width = 0, 1
    for constraint in range(len(scopes) - 1):
        low, high = 1 << 62, -(1 << 62)
        for at in span(scopes, constraint):
            variable = members[at]
            degrees[variable] += 1
            width = max(width, 1 + degrees[variable])
            if domains[variable] < domains[variable + 1]:
                low = min(low, values[domains[variable]] + offsets[at])
                high = max(high, values[domains[variable + 1] - 1] + offsets[at])
        keys[constraint, FIRST], keys[constraint, SHIFT] = first, first - low
        first += high - low + 1 if low <= high else 0
    keys[-1, FIRST] = first
    return width


@inlined
def _tally(
    domains: Integers,
    values: Integers,
    scopes: Integers,
    members: Integers,
    offsets: Integers,
    keys: Integers,
    by_key: Indices,
) -> None:
    """Count each key's literals, and each constraint's spare values."""
    for constraint in range(len(scopes) - 1):
        spare = scopes[constraint] - scopes[constraint + 1]
        for at in span(scopes, constraint):
            shift = offsets[at] + keys[constraint, SHIFT]
            for literal in span(domains, members[at]):
                key = np.uint64(values[literal] + shift)
                spare += by_key[key] == 0
                by_key[key] += 1
        keys[constraint, SPARE] = spare


@inlined
def _number_groups(keys: Integers, by_key: Indices, starts: Indices, count: int) -> tuple[int, int]:
    """Replace each key's tally by the number of its group. Returns how many lines and groups."""
    lines = count
    for exact in range(1, -1, -1):
        for constraint in range(len(keys) - 1):
            if (keys[constraint, SPARE] <= 0) == exact:
                for key in range(keys[constraint, FIRST], keys[constraint + 1, FIRST]):
                    if by_key[key]:
                        starts[count + 2] = starts[count + 1] + by_key[key]
                        by_key[key] = count
                        count += 1
                if keys[constraint, SPARE] < 0:  # A value that had to be used has no literal.
                    starts[count + 2] = starts[count + 1]
                    count += 1
        lines = count if exact else lines
    return lines, count


@inlined
def span(starts: Indices | Integers, item: int) -> range:
    """Unsigned, which spares every use as an index the test for counting from the end."""
    return range(np.uint64(starts[item]), np.uint64(starts[item + 1]))
