"""Running a search: slices for the clock, restarts, and sharing the tree among threads.

All of it goes by work done and never by the time taken, so a seed gives the same answer and the
same counters on every run, with any number of threads.
"""

from collections import deque
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import numpy as np

from queenslab.core.instance import Solution, has_own_model
from queenslab.core.solver import Answer, Status, Task
from queenslab.problems import Queens
from queenslab_solvers.backtrack.board import board_model, board_solution
from queenslab_solvers.backtrack.choice import LINE, ORDERS, ROW, VALUE_ORDERS
from queenslab_solvers.backtrack.descent import Report, advance
from queenslab_solvers.backtrack.network import hidden_lines, network_of
from queenslab_solvers.backtrack.part import (
    Part,
    restart,
    set_aside,
    solution_values,
    split,
    standing,
    tree_of,
    whole_tree,
)
from queenslab_solvers.backtrack.symmetry import NO_IMAGES, literal_images

SLICE = 1 << 19
"""The work between two looks at the clock: a few milliseconds."""
PATIENCE = 24
"""The placements for each line after which a search counts as hard."""
WIDEST_TO_WEIGH = 32
"""If a literal is in more groups, no search counts as hard: care would cost more than it saves."""
PACK_BELOW = 400
"""The most live literals of a packed subtree, until the search knows better."""
FIRST_CUTOFF = 4
"""The placements for each variable before the first restart. Each attempt gets twice the last."""
HOPEFUL = 0.002
"""An attempt that has covered this share of the tree by its cutoff goes on to the end. So the
restarts take little from a search that has to be exhaustive."""
NEVER = 1 << 62


class Search:
    def __init__(self, task: Task, settings: Mapping[str, Any]) -> None:
        self.task, self.counting, self.threads = task, task.counting, settings["threads"]
        self.restarts = settings["restarts"] and not self.counting
        self.order = ORDERS.index(settings["order"])
        self.values = VALUE_ORDERS.index(settings["values"])
        images = NO_IMAGES
        if isinstance(task.instance, Queens):
            model, balanced = board_model(task.instance)
            if balanced and settings["symmetry"] and not self.counting:
                images = literal_images(task.instance.n, model)
        else:
            model = task.model
        self.model, seed = model, task.seed % 2**63
        if has_own_model(type(task.instance)):
            arrays = model.starts, model.values, model.scopes, model.members, model.offsets
            self.root = whole_tree(*arrays, images, seed, PATIENCE, PACK_BELOW)
        else:
            self.root = self._tree_from_groups(seed)
        self.parts = deque([self.root])
        """The parts that are neither over nor out with a thread."""
        self.branches, self.solutions, self.progress = 0, 0, 0.0
        self.solution: Solution | None = None

    def _tree_from_groups(self, seed: int) -> Part:
        """Hidden variables follow from the real ones, which make far better choices."""
        network, real = network_of(self.model), len(self.task.stated.variables)
        weighs = network.groups.shape[1] <= WIDEST_TO_WEIGH and real == network.variables
        root = tree_of(network, NO_IMAGES, seed, PATIENCE if weighs else 1 << 32, PACK_BELOW)
        if network.loose and self.order == ROW:  # The other lines must still force and fail.
            self.order = LINE
            set_aside(root, np.arange(real, network.lines))
        else:
            set_aside(root, hidden_lines(network, self.model.starts[real]))
        return root

    def run(self) -> Answer:
        self.task.start_search()
        allowance = FIRST_CUTOFF * len(self.model.variables) + 1 if self.restarts else NEVER
        while True:
            before = self.branches
            self._search_until(before + allowance)
            if self._decided() or not self.task.seconds_left:
                return self._answer()
            if self.progress >= HOPEFUL:
                allowance = NEVER
            else:
                allowance = 2 * (self.branches - before)
                restart(self.root)
                self.parts, self.progress = deque([self.root]), 0.0

    def _decided(self) -> bool:
        return not self.parts or self._has_enough()

    def _has_enough(self) -> bool:
        return self.solutions > 0 and not self.counting

    def _goes_on(self, cutoff: int) -> bool:
        return self.branches < cutoff and not self._has_enough() and self.task.seconds_left > 0

    def _slice(self, part: Part, most: int) -> Report:
        return advance(part, self.order, self.values, self.counting, SLICE, most)

    def _search_until(self, cutoff: int) -> None:
        """The first slice needs no threads, and on most instances it is the only one."""
        while True:
            part = self.parts.popleft()
            self._take_back(part, self._slice(part, cutoff - self.branches))
            if not self.parts or not self._goes_on(cutoff):
                return
            if self.threads > 1:
                self._share_until(cutoff)
                return

    def _share_until(self, cutoff: int) -> None:
        """Keep twice as many slices out as there are threads, and take them back in order."""
        out: deque[tuple[Part, Future[Report]]] = deque()
        with ThreadPoolExecutor(self.threads) as pool:
            while True:
                while self.parts and self._goes_on(cutoff):
                    part = self.parts.popleft()
                    wanted = len(out) + len(self.parts) + 1 < 2 * self.threads
                    if wanted and (other := split(part)):
                        self.parts.append(other)
                    out.append((part, pool.submit(self._slice, part, NEVER)))
                if not out:
                    return
                part, pending = out.popleft()
                self._take_back(part, pending.result())

    def _take_back(self, part: Part, report: Report) -> None:
        over, solutions, branches, progress = report
        self.branches += branches
        self.progress += progress
        if not over:
            self.parts.append(part)
        elif solutions:
            self.solution = self.solution or self._solution_in(part)
            self.solutions += solutions

    def _solution_in(self, part: Part) -> Solution:
        values = solution_values(part, self.model.values).tolist()
        if isinstance(self.task.instance, Queens):
            return board_solution(self.task.instance, self.model, values)
        return self.task.solution(values)

    def _answer(self) -> Answer:
        branches = self.branches
        if not self._decided():
            return Answer(Status.TIMEOUT, None, None, branches, branches - standing(self.root))
        status = Status.SOLVABLE if self.solutions else Status.UNSOLVABLE
        count = self.solutions if self.counting else None
        kept = len(self.model.variables) if self._has_enough() else 0
        return Answer(status, self.solution, count, branches, branches - kept)


def warm_up() -> None:
    """Run every kernel once."""
    settings = {"order": "auto", "values": "auto", "restarts": True, "symmetry": True, "threads": 1}
    search = Search(Task(Queens(4)), settings)
    search.run()
    split(search.root)
    restart(search.root)
    standing(search.root)
    search._tree_from_groups(0)
