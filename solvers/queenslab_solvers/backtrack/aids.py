"""What a hard search falls back on: counting arguments, and better guesses.

Each is paid for out of the work that the exhaustive search has done, so none can cost much more.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from queenslab.core.certificate import Certificate
from queenslab.core.solver import Task
from queenslab.problems import Queens
from queenslab_solvers.backtrack.board import board_tree
from queenslab_solvers.backtrack.descent import Report
from queenslab_solvers.backtrack.guessing import dives, guided
from queenslab_solvers.backtrack.matching import by_matching, matching_work
from queenslab_solvers.backtrack.network import Indices
from queenslab_solvers.backtrack.part import Part, contents, strike
from queenslab_solvers.backtrack.relaxation import step_work, to_the_centre
from queenslab_solvers.backtrack.state import Reals
from queenslab_solvers.backtrack.weights import Argument, Node

USUAL_STEPS = 5
"""Of the relaxation, to settle or refute."""
ADVANCE, WORTHWHILE = 4, 20
"""An argument may cost ADVANCE times the work done, if WORTHWHILE times its cost seems left."""
MOST_LINKS_TO_GUIDE = 4_000_000
GUIDED_SLICE = 1 << 15


@dataclass
class _Guesser:
    part: Part
    reports: Iterator[Report]
    credit: float = 0


class Aids:
    """`new_root(number)` gives a root whose chances differ with the number."""

    def __init__(self, task: Task, new_root: Callable[[int], Part], relaxing: bool) -> None:
        self._task, self._new_root = task, new_root
        self._struck: list[Indices] = []
        self._root = new_root(0)
        self._network, self._state = contents(self._root)
        literals, width = self._network.groups.shape
        relaxation = USUAL_STEPS * step_work(len(self._state.sizes), literals, width)
        matching = (width - 1) * matching_work(literals)
        self._untried: list[tuple[float, Callable[[Node], Iterator[Reals]]]] = []
        if relaxing:  # The relaxation finds all that a matching does.
            self._untried += [(matching, by_matching)] * (4 * matching < relaxation)
            self._untried += [(relaxation, to_the_centre)]
        self._relaxing = relaxing
        self._guessers: list[_Guesser] = []
        self.certificate: Certificate | None = None

    def new_root(self, number: int = 0) -> Part:
        """Without the literals that have been struck out."""
        root = self._new_root(number)
        for literals in self._struck:
            strike(root, literals)
        return root

    def argue(self, done: float, left: float) -> Argument | None:
        """Try the next argument if it is due, going by work. None unless it shows something."""
        if not self._untried or self._untried[0][0] > min(ADVANCE * done, left / WORTHWHILE):
            return None
        _, proposals = self._untried.pop(0)
        # With nothing struck out, so that a certificate needs no other behind it.
        node, struck = Node(self._network, self._state), np.empty(0, np.uint32)
        for proposal in proposals(node):
            if (argument := node.argument(proposal)).refutes:
                self._certify(node, argument)
                return argument
            struck = np.union1d(struck, argument.struck)
            if not self._task.seconds_left:
                break
        if all(np.isin(struck, known).all() for known in self._struck or [struck[:0]]):
            return None
        self._struck.append(struck)
        self._guessers.clear()
        return argument._replace(struck=struck)

    def _certify(self, node: Node, argument: Argument) -> None:
        weights = np.zeros(len(self._state.sizes), np.int64)
        weights[node.groups] = -argument.weights
        starts, literals = self._network.starts, self._network.literals
        self.certificate = Certificate.from_groups(self._task.model, weights, starts, literals)

    def guess(self, work: float) -> Iterator[tuple[Part, Report]]:
        """Give each way of guessing so much work. What one overdraws, it lacks the next time."""
        if not self._guessers and self._network.groups.size <= MOST_LINKS_TO_GUIDE:
            self._guessers.append(_Guesser(part := self.new_root(1), guided(part, GUIDED_SLICE)))
        if len(self._guessers) == 1 and self._relaxing and not self._untried:
            reports = dives(part := self.new_root(2), self._task.seed % 2**63)
            self._guessers.append(_Guesser(part, reports))
        for guesser in self._guessers:
            guesser.credit += work
            while guesser.credit > 0 and self._task.seconds_left:
                report = next(guesser.reports)
                guesser.credit -= report[3]
                yield guesser.part, report


def warm_up() -> None:
    aids = Aids(Task(Queens(6)), lambda seed: board_tree(Queens(6), seed)[0][0], relaxing=True)
    node = Node(aids._network, aids._state)
    for proposal in *by_matching(node), *to_the_centre(node):
        strike(aids._root, node.argument(proposal).struck)
    next(guided(aids.new_root(), 1))
    next(dives(aids.new_root(), 0))
