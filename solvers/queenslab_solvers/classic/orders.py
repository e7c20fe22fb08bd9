"""Which variable comes next, and in which order its values. Ties go to the lowest."""

import math
from collections.abc import Callable, Iterable
from itertools import islice
from numbers import Integral
from typing import Any

from queenslab import Stream
from queenslab.core.model import Stated
from queenslab.errors import PluginError, brief, place_of, running_plugin
from queenslab_solvers.classic.network import Test
from queenslab_solvers.classic.tree import Arrange, Backtracking, Choose


def first_free(tree: Backtracking) -> int:
    return tree.values.index(None)


def smallest_domain(tree: Backtracking) -> int:
    return min(tree.free(), key=lambda variable: len(tree.domains[variable]))


def highest_degree(tree: Backtracking) -> int:
    return max(tree.free(), key=lambda variable: len(open_tests(tree, variable)))


def domain_over_weight(tree: Backtracking) -> int:
    def ratio(variable: int) -> float:
        weight = sum(test.weight for test in open_tests(tree, variable))
        return len(tree.domains[variable]) / weight if weight else math.inf

    return min(tree.free(), key=ratio)


def open_tests(tree: Backtracking, variable: int) -> list[Test]:
    """Those that it shares with another free variable."""
    return [test for test in tree.tests[variable] if len(tree.free(test.variables)) > 1]


def lowest(tree: Backtracking, variable: int) -> list[int]:
    return tree.domains[variable]


def at_random(tree: Backtracking, variable: int) -> list[int]:
    domain = tree.domains[variable]
    return [domain[place] for place in tree.stream.shuffled(len(domain))]


def least_constraining(tree: Backtracking, variable: int) -> list[int]:
    def ruled_out(value: int) -> int:
        tree.values[variable] = value
        lost = {
            (other, x)
            for test, other, _ in tree.arcs(variable, look_ahead=False)
            for x in set(tree.domains[other]).difference(tree.supported(test, other))
        }
        tree.values[variable] = None
        return len(lost)

    return sorted(tree.domains[variable], key=ruled_out)


VARIABLE_ORDERS: dict[str, Choose] = {
    "static": first_free,
    "domain": smallest_domain,
    "degree": highest_degree,
    "weighted": domain_over_weight,
}
VALUE_ORDERS: dict[str, Arrange] = {
    "lowest": lowest,
    "random": at_random,
    "least-constraining": least_constraining,
}


class View:
    """What a user's heuristic gets as `search`. It holds copies, so nothing can harm the search."""

    def __init__(self, tree: Backtracking) -> None:
        self.__tree = tree
        self.domains = {variable: list(tree.domains[variable]) for variable in tree.free()}
        self.assignment = dict(tree.path)
        self.size = len(tree.values)
        self.stream: Stream = tree.stream

    @property
    def model(self) -> Stated:
        return self.__tree.model_copy

    def neighbours(self, variable: int) -> list[int]:
        """The variables that share a constraint with it, placed or not."""
        tests = self.__tree.tests[variable]
        return sorted({other for test in tests for other in test.variables} - {variable})


def own_choose(function: Callable[..., Any]) -> Choose:
    def choose(tree: Backtracking) -> int:
        with running_plugin(function):
            variable = function(View(tree))
        if not _whole(variable) or variable not in tree.free():
            raise PluginError(
                f"{place_of(function)}: choose returned {brief(variable)}, which is not a key of "
                f"search.domains: {brief(tree.free())}"
            )
        return int(variable)

    return choose


def own_arrange(function: Callable[..., Any]) -> Arrange:
    def arrange(tree: Backtracking, variable: int) -> list[int]:
        domain = tree.domains[variable]
        with running_plugin(function):
            given = function(View(tree), variable)
            if isinstance(given, Iterable):
                given = list(islice(given, len(domain) + 1))
        # A value that was left out could lose solutions, and one given twice repeat them.
        if not isinstance(given, list) or not all(map(_whole, given)) or sorted(given) != domain:
            raise PluginError(
                f"{place_of(function)}: arrange returned {brief(given)}, which is not each of the "
                f"values {brief(domain)} once"
            )
        return list(map(int, given))

    return arrange


def _whole(number: object) -> bool:
    return isinstance(number, Integral) and not isinstance(number, bool)
