"""Running a search: slices for the clock, restarts, and sharing the tree among threads.

All of it goes by work done and never by the time taken, so a seed gives the same answer and the
same counters on every run, with any number of threads.
"""

from collections import deque
from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from importlib import import_module
from typing import TYPE_CHECKING, Any

from queenslab.core.instance import Solution
from queenslab.core.solver import Answer, Status, Task
from queenslab.problems import Queens
from queenslab_solvers.backtrack.board import board_tree
from queenslab_solvers.backtrack.careful import advance_by_odds, advance_cover, advance_hard
from queenslab_solvers.backtrack.choice import AUTO, GENTLEST, LIKELIEST, LOWEST, VALUE_ORDERS
from queenslab_solvers.backtrack.descent import Report, advance
from queenslab_solvers.backtrack.jit import warm_up_step
from queenslab_solvers.backtrack.part import Part, restart, solution_values, split, standing
from queenslab_solvers.backtrack.roots import root_of

if TYPE_CHECKING:
    from queenslab_solvers.backtrack.aids import Aids

SLICE = 1 << 19
"""The work between two looks at the clock: a few milliseconds."""
PATIENCE = 24
"""The placements for each line after which a search counts as hard."""
PACK_BELOW = 400
"""The most live literals of a packed subtree, until the search knows better."""
FEWEST_TO_LEARN = 48
"""An exact cover with fewer lines does not repay a pack."""
FIRST_CUTOFF = 4
"""The placements for each variable before the first restart. Each attempt gets twice the last."""
HOPEFUL = 0.002
"""An attempt that has covered this share of the tree by its cutoff goes on to the end. So the
restarts take little from a search that has to be exhaustive."""
STUCK = 0.01
"""A round that covers less than this share of what was left of the tree is matched by guessing."""
LONG = 1 << 22
"""The work by which the aids are loaded, needed or not: loading them begins the run afresh."""
NEVER = 1 << 62


class Search:
    def __init__(self, task: Task, settings: Mapping[str, Any]) -> None:
        self.task, self.settings, self.counting = task, settings, task.counting
        self.restarts, self.threads = (
            settings["restarts"] and not self.counting,
            settings["threads"],
        )
        self.values = VALUE_ORDERS.index(settings["values"])
        self.root = root = root_of(task, settings, task.seed)
        # Only `order=auto` changes its ways when an instance proves hard.
        adapts = root.order == AUTO and root.repays_surveys
        self.hard_after = PATIENCE * root.lines if adapts else NEVER
        self.aids: Aids | None = None
        self.parts = deque([root.part])
        """The parts that are neither over nor out with a thread."""
        self.branches, self.work, self.solutions, self.progress = 0, 0, 0, 0.0
        self.solution: Solution | None = None

    def run(self) -> Answer:
        """Search in rounds, each twice as long as the last."""
        self.task.start_search()
        allowance = FIRST_CUTOFF * self.root.variables + 1
        while True:
            branches, work, progress = self.branches, self.work, self.progress
            may_restart = self.restarts and progress < HOPEFUL
            pauses = may_restart or self.hard_after < NEVER
            self._search_until(branches + allowance if pauses else NEVER)
            if self._decided() or not self.task.seconds_left:
                return self._answer()
            allowance = 2 * (self.branches - branches)
            covered = (self.progress - progress) / max(1 - progress, 1e-9)
            if self.restarts and self.progress < HOPEFUL:
                restart(self.root.part)
                self._start_from(self.root.part)
            if self.branches >= self.hard_after:
                self._use_aids(self.work - work, covered)
                if self._decided():
                    return self._answer()

    def _start_from(self, part: Part) -> None:
        self.root = self.root._replace(part=part)
        self.parts, self.progress, self.solutions = deque([part]), 0.0, 0

    def _use_aids(self, work: int, covered: float) -> None:
        """After a round of so much work, which covered that share of what was left."""
        guessing = self.restarts and self.values == AUTO and covered < STUCK
        left = work / max(covered, 1e-9)
        if not (guessing or (self.settings["relaxation"] and left > LONG) or self.work > LONG):
            return
        aids = self.aids = self.aids or self._new_aids()
        if argument := aids.argue(self.work, left):
            self._start_from(aids.new_root())
            if argument.refutes:
                self.parts.clear()
                return
        for part, (over, solutions, branches, _, _) in aids.guess(work) if guessing else ():
            self.branches += branches
            if over:
                self.parts.clear()
                self.solutions, self.solution = solutions, self._solution_in(part, solutions)
                return

    def _new_aids(self) -> "Aids":
        self.task.warm_up(_aids)
        from queenslab_solvers.backtrack.aids import Aids  # SciPy takes long to import.

        def new_root(number: int) -> Part:
            return root_of(self.task, self.settings, self.task.seed + number).part

        return Aids(self.task, new_root, self.settings["relaxation"])

    def _decided(self) -> bool:
        return not self.parts or self._has_enough()

    def _has_enough(self) -> bool:
        return self.solutions > 0 and not self.counting

    def _goes_on(self, cutoff: int) -> bool:
        return self.branches < cutoff and not self._has_enough() and self.task.seconds_left > 0

    def _next_slice(self, cutoff: int) -> tuple[Callable[..., Report], tuple[int, ...]]:
        """The kernel that suits the search as it stands, and its arguments after the part."""
        root, values, counting, most = self.root, self.values, self.counting, cutoff - self.branches
        # In an exact cover all placements do like harm, so weighing pays only for counting.
        if counting or not root.is_exact_cover:
            if self.branches >= self.hard_after:
                self.task.warm_up(_hard)
                return advance_hard, (values, counting, PACK_BELOW, SLICE, most)
            most = min(most, self.hard_after - self.branches)
        if root.is_exact_cover and root.order == values == AUTO and root.lines >= FEWEST_TO_LEARN:
            self.task.warm_up(_covers)
            return advance_cover, (counting, PACK_BELOW, SLICE, most)
        if values == LIKELIEST:
            self.task.warm_up(_odds)
            return advance_by_odds, (root.order, counting, SLICE, most)
        values = values or (LOWEST if counting else GENTLEST)
        return advance, (root.order, values, counting, SLICE, most)

    def _search_until(self, cutoff: int) -> None:
        """The first slice needs no threads, and on most instances it is the only one."""
        while True:
            kernel, arguments = self._next_slice(cutoff)
            part = self.parts.popleft()
            self._take_back(part, kernel(part, *arguments))
            if not self.parts or not self._goes_on(cutoff):
                return
            if self.threads > 1:
                self._share_until(cutoff)
                return

    def _share_until(self, cutoff: int) -> None:
        """Keep twice as many slices out as there are threads, and take them back in order."""
        self.task.warm_up(_threads)
        out: deque[tuple[Part, Future[Report]]] = deque()
        with ThreadPoolExecutor(self.threads) as pool:
            while True:
                while self.parts and self._goes_on(cutoff):
                    part = self.parts.popleft()
                    wanted = len(out) + len(self.parts) + 1 < 2 * self.threads
                    if wanted and (other := split(part)):
                        self.parts.append(other)
                    kernel, arguments = self._next_slice(NEVER)
                    out.append((part, pool.submit(kernel, part, *arguments)))
                if not out:
                    return
                part, pending = out.popleft()
                self._take_back(part, pending.result())

    def _take_back(self, part: Part, report: Report) -> None:
        over, solutions, branches, work, progress = report
        self.branches += branches
        self.work += work
        self.progress += progress
        if not over:
            self.parts.append(part)
            self.task.report(self.progress)
        elif solutions:
            self.solution = self.solution or self._solution_in(part, solutions)
            self.solutions += solutions

    def _solution_in(self, part: Part, solutions: int) -> Solution | None:
        if not solutions:
            return None
        values = solution_values(part).tolist()
        if self.root.is_short_cut:
            return self.task.instance.completed(iter(values))
        return self.task.solution(values)

    def _answer(self) -> Answer:
        branches = self.branches
        if not self._decided():
            return Answer(Status.TIMEOUT, None, None, branches, branches - standing(self.root.part))
        status = Status.SOLVABLE if self.solutions else Status.UNSOLVABLE
        count = self.solutions if self.counting else None
        kept = self.root.variables if self._has_enough() else 0
        certificate = self.aids.certificate if self.aids else None
        return Answer(
            status, self.solution, count, branches, branches - kept, certificate=certificate
        )


def warm_up() -> None:
    """Run once what an easy board needs. The other kernels wait until a task needs them."""
    settings = {"order": "line", "values": "auto", "restarts": True, "symmetry": True, "threads": 1}
    search = Search(Task(Queens(4)), settings)
    search.run()
    restart(search.root.part)
    standing(search.root.part)


def _sample() -> Part:
    return board_tree(Queens(4), 0)[0][0]


@warm_up_step("backtrack for hard instances")
def _hard() -> None:
    advance_hard(_sample(), AUTO, False, 0, 0, 0)


@warm_up_step("backtrack for exact covers")
def _covers() -> None:
    advance_cover(_sample(), False, 0, 0, 0)


@warm_up_step("backtrack for values=likeliest")
def _odds() -> None:
    advance_by_odds(_sample(), AUTO, False, 0, 0)


@warm_up_step("backtrack for threads")
def _threads() -> None:
    split(_sample())


@warm_up_step("backtrack's counting arguments and guesses")
def _aids() -> None:
    advance_hard(_sample(), AUTO, False, 0, 0, 0)
    import_module("queenslab_solvers.backtrack.aids").warm_up()
