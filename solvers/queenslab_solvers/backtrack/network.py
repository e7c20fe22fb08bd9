"""The model's literals and groups, linked in both directions.

literal  one value of one variable: for queens, a free square
group    literals of which at most one is true: a row, a column, a diagonal
line     a group of which exactly one is true: a row, a column, but not a diagonal

The groups are those of `Model.groups`, found by counting instead of sorting: on most instances
building them costs more than the search.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from queenslab.model import Integers, Model
from queenslab_solvers.backtrack.jit import inlined, kernel

Indices = NDArray[np.uint32]

# What `bounds` holds for each constraint: the first of its keys, what to add to a value to get
# its key, and how many more values it has than members.
FIRST_KEY, SHIFT, SPARE = range(3)


class Network(NamedTuple):
    """The variables' groups come first, then the other lines, then the remaining groups.

    Group g holds `literals[starts[g]:starts[g + 1]]`, and `groups[literal]` holds the literal.
    Where those rows differ in length, they are padded with the last group, which is empty.
    """

    variables: int
    lines: int
    starts: Indices
    literals: Indices
    groups: Indices


def network_of(model: Model) -> Network:
    variables = len(model.variables)
    bounds = np.empty((len(model.scopes), 3), np.int64)
    degrees = np.zeros(variables, np.int64)
    arrays = model.starts, model.values, model.scopes, model.members, model.offsets
    keys, width = _measure(*arrays, bounds, degrees)
    groups = np.empty((len(model.values), width), np.uint32)
    literals = np.empty(groups.size, np.uint32)
    starts = np.zeros(variables + keys + len(bounds) + 2, np.uint32)
    lines, count = _link(
        *arrays, bounds, degrees, np.zeros(keys, np.uint32), starts, literals, groups
    )
    return Network(variables, lines, starts[: count + 2], literals, groups)


@kernel
def _measure(
    starts: Integers,
    values: Integers,
    scopes: Integers,
    members: Integers,
    offsets: Integers,
    bounds: Integers,
    degrees: Integers,
) -> tuple[int, int]:
    """Give each (constraint, value) a key. Returns how many, and the most groups of a literal."""
    keys, width = 0, 1
    for constraint in range(len(scopes) - 1):
        low, high = 1 << 62, -(1 << 62)
        for at in range(scopes[constraint], scopes[constraint + 1]):
            variable = members[at]
            degrees[variable] += 1
            width = max(width, 1 + degrees[variable])
            if starts[variable] < starts[variable + 1]:
                low = min(low, values[starts[variable]] + offsets[at])
                high = max(high, values[starts[variable + 1] - 1] + offsets[at])
        bounds[constraint, FIRST_KEY], bounds[constraint, SHIFT] = keys, keys - low
        keys += high - low + 1 if low <= high else 0
    bounds[-1, FIRST_KEY] = keys
    return keys, width


@kernel
def _link(
    domains: Integers,
    values: Integers,
    scopes: Integers,
    members: Integers,
    offsets: Integers,
    bounds: Integers,
    degrees: Integers,
    tally: Indices,
    starts: Indices,
    literals: Indices,
    groups: Indices,
) -> tuple[int, int]:
    """Fill the network's arrays. Returns how many lines there are, and how many groups."""
    variables = len(degrees)
    for constraint in range(len(scopes) - 1):
        for at in range(scopes[constraint], scopes[constraint + 1]):
            shift = offsets[at] + bounds[constraint, SHIFT]
            for literal in span(domains, members[at]):
                tally[np.uint64(values[literal] + shift)] += 1
        bounds[constraint, SPARE] = scopes[constraint] - scopes[constraint + 1]
        for key in range(bounds[constraint, FIRST_KEY], bounds[constraint + 1, FIRST_KEY]):
            bounds[constraint, SPARE] += tally[key] > 0
    # Each group's start is kept one place late, so that filling moves it to the group's end.
    for variable in range(variables):
        starts[variable + 2] = domains[variable + 1]
    lines, count = _number_groups(scopes, bounds, tally, starts, variables)
    for variable in range(variables):
        starts[variable + 1] = domains[variable + 1]
        for literal in span(domains, variable):
            literals[literal], groups[literal, 0] = literal, variable
        for column in range(degrees[variable] + 1, groups.shape[1]):
            for literal in span(domains, variable):
                groups[literal, column] = count
    for constraint in range(len(scopes) - 1):
        for at in range(scopes[constraint], scopes[constraint + 1]):
            shift, column = offsets[at] + bounds[constraint, SHIFT], degrees[members[at]]
            degrees[members[at]] -= 1
            for literal in span(domains, members[at]):
                group = groups[literal, column] = tally[np.uint64(values[literal] + shift)]
                literals[starts[group + 1]] = literal
                starts[group + 1] += 1
    return lines, count


@inlined
def _number_groups(
    scopes: Integers, bounds: Integers, tally: Indices, starts: Indices, variables: int
) -> tuple[int, int]:
    """Replace each key's tally of literals by the number of its group, lines first."""
    lines = count = variables
    for exact in (True, False):
        for constraint in range(len(scopes) - 1):
            if (bounds[constraint, SPARE] <= 0) == exact:
                for key in range(bounds[constraint, FIRST_KEY], bounds[constraint + 1, FIRST_KEY]):
                    if tally[key]:
                        starts[count + 2] = starts[count + 1] + tally[key]
                        tally[key] = count
                        count += 1
                if (
                    bounds[constraint, SPARE] < 0
                ):  # A value that had to be used has no literal left.
                    starts[count + 2] = starts[count + 1]
                    count += 1
        lines = count if exact else lines
    return lines, count


@inlined
def span(starts: Indices | Integers, item: int) -> range:
    return range(np.uint64(starts[item]), np.uint64(starts[item + 1]))
