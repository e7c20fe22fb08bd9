"""Which line to branch on, and which of its literals to try first."""

from math import exp, inf
from typing import NamedTuple

import numpy as np

from queenslab_solvers.backtrack.compiling.jit import CHECKED, allocating, inlined
from queenslab_solvers.backtrack.network.links import Indices, Network, span
from queenslab_solvers.backtrack.network.state import SETTLED, Reals, State, living, random_fraction

ORDERS = ("auto", "row", "line", "weighted")
VALUE_ORDERS = ("auto", "lowest", "random", "gentlest", "likeliest")
AUTO, ROW, LINE, WEIGHTED = range(4)
LOWEST, RANDOM, GENTLEST, LIKELIEST = range(1, 5)

_LINE_BITS = 28

SWEEPS = 5
"""Rounds of scaling for one estimate of the odds."""
ODDS_NOISE, KILLS_NOISE = 0.3, 4
"""What chance may add to a literal's odds, as a share, and to the number that it kills."""
OWN_LINE = 0.4
"""What a kill along one of the literal's own lines counts, as every placement makes those."""
STEEPNESS, MOST_HARM = 1.5, 10.0
"""A subtree is taken to shrink by e ** STEEPNESS for each mean harm, up to so many."""


class Survey(NamedTuple):
    """Working arrays for the figures that a choice rests on. They are valid for one node."""

    live: Indices
    """The live literals, as `list_live` found them."""
    harm: Reals
    odds: Reals
    """Each literal's estimated chance of being in a solution."""
    totals: Reals
    scales: Reals
    """Each group's factor in Sinkhorn's scaling."""


@allocating
def new_survey(network: Network) -> Survey:
    literals, groups = len(network.groups), len(network.starts) - 1
    return Survey(
        np.empty(literals + 1, np.uint32),
        np.empty(literals, np.float64),
        np.empty(literals, np.float64),
        np.empty(groups, np.float64),
        np.empty(groups, np.float64),
    )


@inlined
def tightest(state: State, lines: int) -> int:
    """The first empty line, else the first forced one, else the least in size × cost."""
    urgent = np.uint32(2 << _LINE_BITS)
    for line in range(lines):  # In 32 bits, so that LLVM takes eight lines at a time.
        size = np.uint32(min(state.sizes[line], np.int32(2)))
        urgent = min(urgent, np.uint32(size << _LINE_BITS | line))
    if urgent < 2 << _LINE_BITS:
        return int(urgent & (1 << _LINE_BITS) - 1)
    best, least = 0, inf
    for line in range(lines):
        key = state.sizes[line] * state.costs[line]
        if key < least and state.sizes[line] < SETTLED:
            best, least = line, key
    return best


@inlined
def first_choice(network: Network, state: State, odds: Reals, line: int, order: int) -> int:
    """The line's best live literal. Chance decides among near equals. `odds` is for LIKELIEST."""
    best, least = 0, inf
    for at in span(network.starts, line):
        literal = network.literals[at]
        if state.live[literal]:
            if order == LOWEST or state.sizes[line] == 1:
                return int(literal)
            key = random_fraction(state)
            if order == LIKELIEST:
                key = -odds[literal] * (1 + ODDS_NOISE * key)
            elif order == GENTLEST:
                key *= KILLS_NOISE
                for column in range(network.groups.shape[1]):
                    group = network.groups[literal, column]
                    key += state.sizes[group] if group < len(state.sizes) - 1 else 0
            if key < least:
                best, least = literal, key
    return best


@inlined
def list_live(network: Network, state: State, survey: Survey) -> int:
    count = 0
    for variable in range(network.variables):
        if state.sizes[variable] < SETTLED:
            for literal in span(network.starts, variable):
                survey.live[count] = literal
                count += state.live[literal]
    if CHECKED:
        assert count == living(state), "the survey has all that live"
    return count


@inlined
def weigh_lines(network: Network, state: State, survey: Survey, count: int) -> None:
    """Make a line cheap if its literals do much harm: their subtrees will be small.

    Losing a literal hurts a line the more, the fewer it has. A literal's harm is the hurt of
    all that it kills.
    """
    groups, harm, totals = network.groups, survey.harm, survey.totals
    for index in range(count):
        literal = survey.live[index]
        harm[literal] = 0.0
        for column in range(groups.shape[1]):
            group = groups[literal, column]
            totals[group] = 0.0
            if group < network.lines:
                harm[literal] += 1 / (state.sizes[group] * state.sizes[group])
                state.costs[group] = 0.0
    for index in range(count):
        literal = survey.live[index]
        for column in range(groups.shape[1]):
            totals[groups[literal, column]] += harm[literal]
    mean = 1e-9
    for index in range(count):
        literal = survey.live[index]
        own, harm[literal] = harm[literal], 0.0
        for column in range(groups.shape[1]):
            group = groups[literal, column]
            weight = OWN_LINE if group < network.lines else 1.0 * (group < len(state.sizes) - 1)
            harm[literal] += weight * (totals[group] - own)
        mean += harm[literal] / count
    for index in range(count):
        literal = survey.live[index]
        subtree = exp(-STEEPNESS * min(harm[literal] / mean, MOST_HARM))
        for column in range(groups.shape[1]):
            group = groups[literal, column]
            if group < network.lines:
                state.costs[group] += subtree / state.sizes[group]


@inlined
def estimate_odds(network: Network, survey: Survey, count: int, sweeps: int) -> None:
    """How likely each literal is to be in a solution, by Sinkhorn's scaling.

    The groups take turns to scale their literals' odds: a line so that they sum to 1, and any
    other group only as far as it must to keep their sum from passing 1.
    """
    groups, odds, totals, scales = network.groups, survey.odds, survey.totals, survey.scales
    for group in range(len(scales)):
        scales[group] = 1.0
    for index in range(count):
        odds[survey.live[index]] = 1.0
    for turn in range(sweeps * groups.shape[1]):
        column = turn % groups.shape[1]
        for group in range(len(totals)):
            totals[group] = 1e-30
        for index in range(count):
            totals[groups[survey.live[index], column]] += odds[survey.live[index]]
        for group in range(network.lines, len(totals) - 1):
            if totals[group] > 1e-30:
                totals[group] = max(totals[group], scales[group])
                scales[group] /= totals[group]
        totals[-1] = 1.0  # The padding constrains nothing.
        for index in range(count):
            odds[survey.live[index]] /= totals[groups[survey.live[index], column]]
