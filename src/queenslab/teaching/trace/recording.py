"""Recording a search.

node  the root, or a candidate that was branched on or pruned; numbered in the order of the search
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Generic, NamedTuple

from queenslab.problems.board import Cell, Square
from queenslab.search import LimitReached, Search, Step, Tree
from queenslab.search.engine import Kind
from queenslab.search.tree import Candidate

MOST_SECONDS = 10


class Domain(NamedTuple):
    """A variable's values before the search. On a board, each has its row, column and symbol."""

    name: str
    values: Sequence[int]
    squares: Sequence[tuple[int, int, str]] = ()


class Lost(NamedTuple):
    variable: int
    values: Sequence[int]


class Look(NamedTuple):
    """How a candidate is shown. `rival` is the square of the placement that prunes it.

    In a trace with domains it is a `placement`, by which other variables have `lost` values, and
    one may be `emptied`.
    """

    label: str
    square: Square | None = None
    symbol: str = ""
    rival: Square | None = None
    placement: tuple[int, int] | None = None
    lost: Sequence[Lost] | None = None
    emptied: int | None = None


class Node(NamedTuple):
    """`reason` is None unless it was pruned."""

    parent: int | None
    depth: int
    look: Look
    reason: str | None = None


@dataclass
class Trace:
    """Each step names its node. `board` is empty where there is none to draw.

    `picture` is the HTML of an instance that is not on a board. `jumped` has the nodes whose
    variable's other values a backjump has passed over.
    """

    title: str
    board: list[list[Cell]] = field(default_factory=list)
    box: int | None = None
    regions: Sequence[Sequence[int]] | None = None
    picture: str = ""
    nodes: list[Node] = field(default_factory=lambda: [Node(None, 0, Look("start"))])
    steps: list[tuple[Kind, int]] = field(default_factory=list)
    domains: list[Domain] | None = None
    jumped: set[int] = field(default_factory=set)
    outcome: str = ""
    cut: bool = False

    def count(self, kind: Kind) -> int:
        return sum(step == kind for step, _ in self.steps)


class Recorder(Generic[Candidate]):
    """The observer that fills a trace, and stops the search when the trace is full."""

    def __init__(self, trace: Trace, look: Callable[[Candidate], Look], max_steps: int) -> None:
        self.trace, self.look, self.max_steps = trace, look, max_steps
        self.path = [0]

    def record(self, tree: Tree[Candidate], run: Callable[[Search[Candidate]], str]) -> Trace:
        """`run` does the search, and words its outcome."""
        try:
            self.trace.outcome = run(Search(tree, time_limit=MOST_SECONDS, observer=self))
        except LimitReached as limit:
            self.trace.cut = True
            self.trace.outcome = f"The trace is cut, and the search unfinished: {limit}."
        return self.trace

    def __call__(self, step: Step[Candidate]) -> None:
        nodes, steps = self.trace.nodes, self.trace.steps
        if len(steps) == self.max_steps:
            raise LimitReached(f"stopped after {len(steps):,} steps (see --max-steps)")
        if step.kind == "solution":
            steps.append((step.kind, self.path[-1]))
        elif step.kind == "backtrack":
            steps.append((step.kind, self.path.pop()))
        else:
            assert step.candidate is not None
            steps.append((step.kind, len(nodes)))
            nodes.append(
                Node(self.path[-1], len(self.path), self.look(step.candidate), step.reason)
            )
            if step.kind == "branch":
                self.path.append(len(nodes) - 1)
