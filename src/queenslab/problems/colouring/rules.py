"""Colouring a graph with a given number of colours."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from queenslab import Builder, Given, GroupName, InputError, Instance, Line, Picture
from queenslab.problems.colouring import reader
from queenslab.problems.colouring.cliques import cliques
from queenslab.problems.colouring.picture import drawn
from queenslab.problems.colouring.reader import check_size


@dataclass(frozen=True)
class Colouring(Instance):
    """Give each of `n` vertices one of the `colours`, so that the ends of each edge differ.

    Vertices and colours count from 0, and a solution lists the vertices' colours.
    """

    problem: ClassVar[str] = "colouring"
    givens_in: ClassVar[tuple[str, ...]] = ("edges",)
    n: int
    edges: Sequence[tuple[int, int]]
    colours: int

    def __post_init__(self) -> None:
        super().__post_init__()
        edges = sorted({(a, b) if a < b else (b, a) for a, b in self.edges})
        check_size(self.n, len(edges), self.colours)
        for a, b in edges:
            if a < 0 or b >= self.n:
                raise InputError(f"edges: [{a}, {b}] is outside the vertices 0..{self.n - 1}")
            if a == b:
                raise InputError(f"edges: [{a}, {b}] is a loop, which no colouring allows")
        object.__setattr__(self, "edges", tuple(edges))

    def content(self) -> dict[str, Any]:
        return {"n": self.n, "edges": self.edges, "colours": self.colours}

    def objective_sense(self) -> None:
        """Saying so spares the command a model that only the worker needs."""

    def build(self, model: Builder) -> None:
        for _ in range(self.n):
            model.variable(range(self.colours))
        # A clique says no more than its edges do, but shows a solver when colours run short.
        for clique in cliques(self.edges):
            model.all_different(clique)

    def fault(self, solution: Any) -> str | None:
        if not isinstance(solution, list | tuple) or len(solution) != self.n:
            return f"expected a list of {self.n} colours"
        for vertex, colour in enumerate(solution):
            if type(colour) is not int or not 0 <= colour < self.colours:
                return f"vertex {vertex} has none of the colours 0..{self.colours - 1}"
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
    def read(cls, lines: Iterator[Line], colours: int) -> Iterator[Self]:
        return (cls(n, edges, colours) for n, edges in reader.graphs(lines))
