"""Colouring a graph with a given number of colours, or with the fewest."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self

from queenslab import Builder, Given, GroupName, InputError, Instance, Line, Picture
from queenslab.errors import setting
from queenslab.problems.colouring import reader
from queenslab.problems.colouring.cliques import cliques
from queenslab.problems.colouring.greedy import greedy_colours
from queenslab.problems.colouring.picture import drawn
from queenslab.problems.colouring.reader import MAX_CHOICES, check_size


@dataclass(frozen=True)
class Colouring(Instance):
    """Give each of `n` vertices one of the `colours`, so that the ends of each edge differ.

    Vertices and colours count from 0, and a solution lists the vertices' colours. Without
    `colours` it asks for the fewest, and a solution's objective is its highest colour plus 1.
    """

    problem: ClassVar[str] = "colouring"
    givens_in: ClassVar[tuple[str, ...]] = ("edges",)
    n: int
    edges: Sequence[tuple[int, int]]
    colours: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        edges = sorted({(a, b) if a < b else (b, a) for a, b in self.edges})
        check_size(self.n, len(edges), 1 if self.colours is None else self.colours)
        for a, b in edges:
            if a < 0 or b >= self.n:
                raise InputError(f"edges: [{a}, {b}] is outside the vertices 0..{self.n - 1}")
            if a == b:
                raise InputError(f"edges: [{a}, {b}] is a loop, which no colouring allows")
        object.__setattr__(self, "edges", tuple(edges))
        if self.colours is not None:
            return
        if type(self).build is not Colouring.build:
            raise InputError("colours: needed, as this problem's own rules may tell colours apart")
        if self.n * self._most_colours > MAX_CHOICES:
            raise InputError(
                f"a greedy colouring takes {self._most_colours:,} colours, and the limit is "
                f"{MAX_CHOICES // self.n:,} for {self.n:,} vertices"
            )

    @cached_property
    def _most_colours(self) -> int:
        return self.colours or greedy_colours(self.n, self.edges)

    def content(self) -> dict[str, Any]:
        graph = {"n": self.n, "edges": self.edges}
        return {**graph, "colours": self.colours} if self.colours else graph

    def objective_sense(self) -> str | None:
        """Saying so spares the command a model that only the worker needs."""
        return None if self.colours else "minimise"

    def objective_of(self, solution: Any) -> int:
        return int(max(solution)) + 1

    def why_only_optimised(self) -> str | None:
        if self.colours:
            return None
        colours = setting("colours", "VALUE", parameter=True)
        return f"this graph asks only for the fewest colours; to ask more of it, give {colours}"

    def build(self, model: Builder) -> None:
        cover = list(cliques(self.edges))
        if self.colours:
            for _ in range(self.n):
                model.variable(range(self.colours))
        else:
            self._ask_for_fewest(model, max(cover, key=len, default=[0]))
        # A clique says no more than its edges do, but shows a solver when colours run short.
        for clique in cover:
            model.all_different(clique)

    def _ask_for_fewest(self, model: Builder, clique: list[int]) -> None:
        """Colours can be renamed so that a clique has the lowest ones and the highest of all.

        The vertex with the highest then carries the objective, and no other variable is needed.
        """
        *lower, top = clique
        domains = {vertex: range(colour, colour + 1) for colour, vertex in enumerate(lower)}
        domains[top] = range(len(lower), self._most_colours)
        for vertex in range(self.n):
            model.variable(domains.get(vertex, range(self._most_colours)))
        if len(domains[top]) > 1:
            for vertex in sorted(set(range(self.n)) - domains.keys()):
                model.linear([vertex, top], [1, -1], "<=", 0)
        model.minimise([top])
        assert model.objective
        model.objective = replace(model.objective, constant=1)

    def solution_fault(self, solution: Any) -> str | None:
        """A solver that reads the graph itself need not name its colours as the model does."""
        return super().solution_fault(solution) if self.colours else self.fault(solution)

    def fault(self, solution: Any) -> str | None:
        if not isinstance(solution, list | tuple) or len(solution) != self.n:
            return f"expected a list of {self.n} colours"
        colours = self.colours or self.n
        for vertex, colour in enumerate(solution):
            if type(colour) is not int or not 0 <= colour < colours:
                return f"vertex {vertex} has none of the colours 0..{colours - 1}"
        for a, b in self.edges:
            if solution[a] == solution[b]:
                return f"both ends of the edge [{a}, {b}] have colour {solution[a]}"
        return None

    def symmetries(self) -> dict[str, Self]:
        n, edges, make = self.n, self.edges, type(self)
        backwards = [(n - 1 - a, n - 1 - b) for a, b in edges]
        shifted = [((a + n // 2) % n, (b + n // 2) % n) for a, b in edges]
        return {
            "numbered backwards": make(n, backwards, self.colours),
            "numbered from the middle": make(n, shifted, self.colours),
        }

    def smaller(self) -> Iterator[Self]:
        """The graphs on its first few vertices, leaving out those that have no edge."""
        joined = sorted({vertex for edge in self.edges for vertex in edge})
        number = {vertex: i for i, vertex in enumerate(joined)}
        edges = [(number[a], number[b]) for a, b in self.edges]
        for n in range(1, min(max(len(joined), 1) + 1, self.n)):
            yield type(self)(n, [edge for edge in edges if edge[1] < n], self.colours)

    def variable_name(self, variable: int) -> str:
        return f"vertex {variable}"

    def group_name(self, constraint: int | None, index: int) -> GroupName | None:
        if constraint is None:
            return GroupName("vertex", index, plural="vertices")
        if (stated := self.stated.constraints[constraint]).kind != "all_different":
            return None  # A subclass has added it.
        return GroupName("colour", index, f"in the clique {sorted(stated.variables)}")

    def describe(self, given: Given) -> str:
        return f"edge {list(given.where)}"

    def picture(self, solution: Any = None) -> Picture:
        return drawn(self.n, self.edges, self.colours, solution)

    suffixes: ClassVar[tuple[str, ...]] = (".col",)

    @classmethod
    def read(cls, lines: Iterator[Line], colours: int | None = None) -> Iterator[Self]:
        return (cls(n, edges, colours) for n, edges in reader.graphs(lines))
