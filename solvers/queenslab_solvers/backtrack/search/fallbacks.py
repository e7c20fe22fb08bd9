"""What a hard search falls back on: counting arguments, and better guesses.

Each is paid for out of the work that the exhaustive search has done, so none can cost much more.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from queenslab.core.certificate import Certificate
from queenslab.core.groups import Integers
from queenslab.core.solver import Task
from queenslab.problems import Queens
from queenslab_solvers.backtrack.arguments.matching import by_matching, matching_work
from queenslab_solvers.backtrack.arguments.relaxation import step_work, to_the_centre
from queenslab_solvers.backtrack.arguments.weights import Node
from queenslab_solvers.backtrack.guessing.attempts import dives, guided
from queenslab_solvers.backtrack.network.state import Reals
from queenslab_solvers.backtrack.search.descent import Report
from queenslab_solvers.backtrack.search.roots import root_of
from queenslab_solvers.backtrack.search.subtree import Subtree, contents, strike

WORTHWHILE = 100
"""An argument takes a step only if the search seems to have this many times that work left."""
HEAD_START = 1 << 20
"""The work that arguments get beyond that of the search: all that a small board needs."""
GUIDED_SLICE = 1 << 15

Finding = Literal["refuted", "struck"]


@dataclass
class _Guesser:
    subtree: Subtree
    reports: Iterator[Report]
    credit: float = 0


class Fallbacks:
    def __init__(self, task: Task, settings: Mapping[str, Any]) -> None:
        self._task, self._settings = task, settings
        self._struck = np.empty(0, np.uint32)
        self._network, self._state = contents(self.new_root())
        self._node = Node(self._network, self._state)
        """The root with nothing struck out, so that a certificate stands on its own."""
        width, literals = self._node.columns.shape
        step, matching = step_work(len(self._node.groups), literals, width), matching_work(literals)
        self._untried: list[tuple[float, Iterator[Reals]]] = []
        """The sources of weights still to try, each with the work that one of its steps takes."""
        if settings["relaxation"]:  # The relaxation finds all that a matching does.
            self._untried += [(matching, by_matching(self._node))] * (matching < step)
            self._untried += [(step, to_the_centre(self._node))]
        self._credit, self._found = float(HEAD_START), np.zeros(literals, np.bool_)
        self._guessers: list[_Guesser] = []
        self.certificate: Certificate | None = None

    def new_root(self, number: int = 0) -> Subtree:
        """A fresh root without the struck-out literals. Each number gives other random choices."""
        root = root_of(self._task, self._settings, self._task.seed + number).subtree
        strike(root, self._struck)
        return root

    def argue(self, work: float, left: float) -> Finding | None:
        """Spend so much more work on counting arguments. Returns what they newly show, if any."""
        self._credit += work
        while self._untried and self._task.seconds_left:
            cost, proposals = self._untried[0]
            if cost > min(self._credit, left / WORTHWHILE):
                break
            self._credit -= cost
            if (proposal := next(proposals, None)) is None:
                self._untried.pop(0)
                self._credit += cost
                if self._found.sum() > len(self._struck):
                    self._struck = np.flatnonzero(self._found).astype(np.uint32)
                    self._guessers.clear()
                    return "struck"
            elif (argument := self._node.argument(proposal)).refutes:
                self._certify(argument.weights)
                return "refuted"
            else:
                self._found[argument.struck] = True
        return None

    def refute(self) -> bool:
        """Try every argument at once."""
        while (finding := self.argue(1e18, 1e18)) == "struck":
            pass
        return finding == "refuted"

    def _certify(self, open_weights: Integers) -> None:
        weights = np.zeros(len(self._state.sizes), np.int64)
        weights[self._node.groups] = -open_weights
        starts, literals = self._network.starts, self._network.literals
        self.certificate = Certificate.from_groups(self._task.model, weights, starts, literals)

    def guess(self, work: float) -> Iterator[tuple[Subtree, Report]]:
        """Give each guesser so much work. One that uses more gets that much less next round."""
        if not self._guessers:
            self._guessers.append(
                _Guesser(subtree := self.new_root(1), guided(subtree, GUIDED_SLICE))
            )
        if len(self._guessers) == 1 and self._settings["relaxation"] and not self._untried:
            reports = dives(subtree := self.new_root(2), self._task.seed % 2**63)
            self._guessers.append(_Guesser(subtree, reports))
        for guesser in self._guessers:
            guesser.credit += work
            while guesser.credit > 0 and self._task.seconds_left:
                report = next(guesser.reports)
                guesser.credit -= report[3]
                yield guesser.subtree, report


def warm_up() -> None:
    fallbacks = Fallbacks(Task(Queens(6)), {"order": "auto", "symmetry": False, "relaxation": True})
    for proposal in *by_matching(fallbacks._node), *to_the_centre(fallbacks._node):
        fallbacks._node.argument(proposal)
    next(guided(fallbacks.new_root(), 1))
    next(dives(fallbacks.new_root(), 0))
