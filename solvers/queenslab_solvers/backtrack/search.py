"""Running a search: slices for the clock, restarts, and sharing the tree among threads.

All of it goes by work done and never by the time taken, so a seed gives the same answer and the
same counters on every run, with any number of threads.
"""

from collections import deque
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from queenslab.problems import Queens
from queenslab.solver import Answer, Status, Task
from queenslab_solvers.backtrack.choice import GENTLEST, LIKELIEST, LOWEST, VALUE_ORDERS, new_survey
from queenslab_solvers.backtrack.descent import AUTO, ORDERS, Rules, advance, retreat
from queenslab_solvers.backtrack.network import Network, network_of
from queenslab_solvers.backtrack.packing import new_pack
from queenslab_solvers.backtrack.state import State, new_state
from queenslab_solvers.backtrack.symmetry import NO_IMAGES, literal_images

SLICE = 1 << 19
"""The work between two looks at the clock: a few milliseconds."""
PACK_BELOW = 400
"""The most live literals of a packed subtree, until the search knows better."""
FIRST_CUTOFF = 4
"""The placements for each variable before the first restart. Each attempt gets twice the last."""
HOPEFUL = 0.002
"""An attempt that has covered this share of the tree by its cutoff goes on to the end. So the
restarts take little from a search that has to be exhaustive."""
MOST_TO_SCALE = 20_000
"""The most literals of a model for which `values=auto` turns from gentlest to likeliest."""
NEVER = 1 << 62


class Part:
    """A part of the tree, and the room to search it."""

    def __init__(self, network: Network, state: State) -> None:
        self.network, self.state, self.status = network, state, state.status[0]
        self.survey, self.pack = new_survey(network), new_pack(network)
        self.over = False

    def advance(self, rules: Rules, placements: int) -> tuple[int, float]:
        """Search for one slice. Returns the placements made and the share of the tree done."""
        branches, progress = int(self.status["branches"]), float(self.status["progress"])
        room = self.network, self.state, self.survey, self.pack
        self.over = advance(*room, rules, SLICE, branches + placements)
        return int(self.status["branches"]) - branches, float(self.status["progress"]) - progress

    def split(self, rules: Rules) -> "Part | None":
        """Hand over the other choices of the topmost level that has any."""
        for depth in range(self.status["floor"], self.status["depth"]):
            if self.state.path[depth]["choices"] > 1:
                other = Part(self.network, State(*map(np.copy, self.state)))
                retreat(self.network, other.state, rules.images, depth, True)
                other.status["floor"], other.status["solutions"] = depth, 0
                self.status["floor"] = depth + 1
                return other
        return None

    def restart(self, rules: Rules, attempt: int) -> None:
        """Go back to the root, and break ties between lines in another way."""
        retreat(self.network, self.state, rules.images, 0, False)
        self.status["floor"], self.state.path["share"], self.over = 0, 1.0, False
        self.state.costs[:] *= 1 + 1e-6 * np.sin(attempt * np.arange(self.network.lines) ** 2)


class Search:
    def __init__(self, task: Task, settings: Mapping[str, Any]) -> None:
        self.task, self.threads = task, settings["threads"]
        self.restarts = settings["restarts"] and not task.counting
        self.adapts_values = settings["values"] == "auto"
        order = ORDERS.index(settings["order"])
        if self.adapts_values:
            values = LOWEST if task.counting else GENTLEST
        else:
            values = VALUE_ORDERS.index(settings["values"])
        symmetry = settings["symmetry"] and not task.counting
        images = literal_images(task.instance, task.model) if symmetry else NO_IMAGES
        self.rules = Rules(order, values, task.counting, images)
        self.network = network = network_of(task.model)
        # A pack has its own value order, so one that was asked for is not packed.
        packs = order == AUTO and self.adapts_values
        self.root = Part(network, new_state(network, task.seed, PACK_BELOW if packs else 0))
        self.parts = deque([self.root])
        """The parts that are not over, nor out with a thread."""
        self.branches, self.solutions, self.progress = 0, 0, 0.0
        self.solution: Any = None

    def run(self) -> Answer:
        self.task.start_search()
        attempt = 0
        allowance = FIRST_CUTOFF * self.network.variables + 1 if self.restarts else NEVER
        while True:
            before = self.branches
            self._search_until(before + allowance)
            if self._decided() or not self.task.seconds_left:
                return self._answer()
            if self.progress >= HOPEFUL:
                allowance = NEVER
            else:
                attempt, allowance = attempt + 1, 2 * (self.branches - before)
                self.root.restart(self.rules, attempt)
                self.parts, self.progress = deque([self.root]), 0.0
            if self.adapts_values and attempt and len(self.network.groups) <= MOST_TO_SCALE:
                self.rules = self.rules._replace(values=LIKELIEST)

    def _decided(self) -> bool:
        return not self.parts or self._has_enough()

    def _has_enough(self) -> bool:
        return self.solutions > 0 and not self.task.counting

    def _goes_on(self, cutoff: int) -> bool:
        return self.branches < cutoff and not self._has_enough() and self.task.seconds_left > 0

    def _search_until(self, cutoff: int) -> None:
        """The first slice needs no threads, and on most instances it is the only one."""
        while self.parts:
            part = self.parts.popleft()
            self._take_back(part, *part.advance(self.rules, cutoff - self.branches))
            if not self._goes_on(cutoff):
                return None
            if self.threads > 1 and self.parts:
                return self._share_until(cutoff)

    def _share_until(self, cutoff: int) -> None:
        """Keep twice as many slices out as there are threads, and take them back in order."""
        out: deque[tuple[Part, Any]] = deque()
        with ThreadPoolExecutor(self.threads) as pool:
            while True:
                while self.parts and self._goes_on(cutoff):
                    part = self.parts.popleft()
                    wanted = len(out) + len(self.parts) + 1 < 2 * self.threads
                    if wanted and (other := part.split(self.rules)):
                        self.parts.append(other)
                    out.append((part, pool.submit(part.advance, self.rules, NEVER)))
                if not out:
                    return
                part, pending = out.popleft()
                self._take_back(part, *pending.result())

    def _take_back(self, part: Part, branches: int, progress: float) -> None:
        self.branches += branches
        self.progress += progress
        if not part.over:
            self.parts.append(part)
        elif found := int(part.status["solutions"]):
            if not self.solutions:
                self.solution = self.task.model.values[np.sort(part.state.solution)].tolist()
            self.solutions += found

    def _answer(self) -> Answer:
        count = self.solutions if self.task.counting else None
        if not self._decided():
            standing = int(self.root.status["depth"])
            return Answer(Status.TIMEOUT, None, None, self.branches, self.branches - standing)
        if not self.solutions:
            return Answer(Status.UNSOLVABLE, None, count, self.branches, self.branches)
        standing = 0 if self.task.counting else self.network.variables
        solution = self.task.solution(self.solution)
        return Answer(Status.SOLVABLE, solution, count, self.branches, self.branches - standing)


def warm_up(settings: Mapping[str, Any]) -> None:
    """Run every kernel once."""
    search = Search(Task(Queens(4)), settings)
    search.run()
    search.root.restart(search.rules, 1)
