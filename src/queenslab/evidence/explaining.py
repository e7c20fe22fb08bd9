"""Explaining an instance by asking a solver about its neighbours.

A "yes" comes with a checked solution. A "no" is a dead end in plain sight, or the solver's word,
which the exhaustive search tests where the board is small.
"""

import math
import time
from collections import Counter
from dataclasses import replace
from itertools import product

from queenslab.core.instance import Given, Instance, Solution
from queenslab.core.run import Conditions, Run
from queenslab.core.solver import Status
from queenslab.evidence.checking import duration
from queenslab.evidence.exhaustive import ROUTINE_STEPS, search
from queenslab.evidence.explanation import Explanation, Placement, Refutation
from queenslab.evidence.givens import pare, without
from queenslab.evidence.results import Support
from queenslab.evidence.wording import amount
from queenslab.harness.pool import Pool
from queenslab.plugins.solvers import SolverInfo

MOST_PLACEMENTS = 250_000
CORE_STEPS = 2_000_000
MANY_GIVENS = 32
"""With more, asking the solver about each would take long."""


class Explainer:
    """`seconds` is the time for each instance, and `limits` are those of each run."""

    def __init__(self, pool: Pool, solver: SolverInfo, limits: Conditions, seconds: float) -> None:
        self._pool, self._solver, self._limits = pool, solver, limits
        self._seconds = duration(seconds)
        self._deadline = math.inf
        self._unanswered: list[Run] = []

    def explain(self, instance: Instance) -> Explanation:
        self._deadline, self._unanswered = math.inf, []
        first = self._ask(instance)
        self._deadline = time.monotonic() + self._seconds
        found = Explanation(instance, first.status, self._solver.label)
        if first.status == Status.SOLVABLE and first.solution:
            found = self._map(found, first.solution)
        elif first.status == Status.UNSOLVABLE or instance.dead_end():
            found = self._core(replace(found, status=Status.UNSOLVABLE))
        if found.refutation:
            return found
        failed = any(run.status.failed for run in self._unanswered)
        if found.unsettled or failed or not found.status.decided:
            found = replace(found, note=self._obstacles(), failed=failed)
        return found

    def _expired(self) -> bool:
        return time.monotonic() >= self._deadline

    def _ask(self, instance: Instance) -> Run:
        left = self._seconds if self._deadline == math.inf else self._deadline - time.monotonic()
        limit = max(0.01, min(self._limits.time_limit or math.inf, left))
        limits = Conditions.of(False, limit, self._limits.memory_limit)
        run = self._pool.run(instance, self._solver, limits)
        if not run.status.decided:
            self._unanswered.append(run)
        return run

    def _obstacles(self) -> str:
        statuses = Counter(run.status for run in self._unanswered)
        parts = [f"{amount(n, 'run')} ended in {status}" for status, n in statuses.items()]
        parts += [f"{run.message}" for run in self._unanswered if run.status.failed][:1]
        parts += [f"the {self._seconds:g} s ran out (see --for)"] if self._expired() else []
        return "; ".join(parts) or "with fewer givens, the board is past the size limit"

    def _tested(self, found: Explanation, refused: list[Instance], steps: int) -> Explanation:
        """Search the boards that the solver calls unsolvable, until one proves too large."""
        for board in refused:
            searched = search(board, steps, first_only=True)
            if searched.solution:
                return _refuted(found, Refutation(board, searched.solution))
            if searched.count is None or (self._expired() and board is not refused[-1]):
                return replace(found, support=Support.CLAIMED)
        return replace(found, support=Support.CONFIRMED if refused else None)

    def _core(self, found: Explanation) -> Explanation:
        instance = core = found.instance
        # A given that a set needs is needed by every part of that set.
        needed: set[Given] = set()

        def needed_by(board: Instance) -> set[Given]:
            needed.update(self._shown_needed(board, needed))
            return needed

        def unsolvable(candidate: Instance) -> bool:
            nonlocal core
            dropped = set(core.givens()) - set(candidate.givens())
            status = Status.UNSOLVABLE if candidate.dead_end() else self._ask(candidate).status
            if status == Status.UNSOLVABLE:
                core = candidate
            elif status == Status.SOLVABLE and len(dropped) == 1:
                needed.update(dropped)
            return status == Status.UNSOLVABLE

        # Of all the minimal sets, one that shows a dead end is the easiest to believe.
        if instance.dead_end():
            core = pare(
                instance, lambda candidate: bool(candidate.dead_end()), self._expired, needed_by
            )
        plain = core.with_givens(core.givens())
        pare(core, unsolvable, self._expired, needed_by)
        core = core.with_givens(core.givens())
        unsettled = tuple(given for given in core.givens() if given not in needed)
        found = replace(found, core=core, unsettled=unsettled)
        if reason := core.dead_end():
            return replace(found, reason=reason, reason_on=core)
        if reason := plain.dead_end():
            found = replace(found, reason=reason, reason_on=plain)
        return self._tested(found, [core], CORE_STEPS)

    def _shown_needed(self, board: Instance, known: set[Given]) -> list[Given]:
        """Givens without which the problem's own quick guess passes the checker."""
        doubted, shown = [given for given in board.givens() if given not in known], []
        for given, solution in board.near_solutions(doubted) if len(doubted) > MANY_GIVENS else ():
            if self._expired():
                break
            if (looser := without(board, [given])) and not looser.fault(solution):
                shown.append(given)
        return shown

    def _map(self, found: Explanation, solution: Solution) -> Explanation:
        instance = found.instance
        if instance.variable_count * len(instance.values) > MOST_PLACEMENTS:
            return replace(
                found, note=f"a board of over {MOST_PLACEMENTS:,} placements is not mapped"
            )
        first = list(enumerate(instance.assignment_of(solution)))
        seen, givens, fixed = set(first), instance.givens(), instance.fixed

        def closed(variable: int, value: int) -> bool:
            if variable in fixed or instance.ban(variable, value):
                return True
            return any(instance.conflict(variable, value, *given) for given in fixed.items())

        never: list[Placement] = []
        candidates: list[Placement] = []
        for placement in product(range(instance.variable_count), instance.values):
            if placement not in seen:
                (never if closed(*placement) else candidates).append(placement)
        refused: list[Instance] = []
        for placement in candidates:
            if placement in seen or self._expired():
                continue
            board = instance.with_givens([*givens, instance.given_for(*placement)])
            run = self._ask(board)
            if run.status == Status.SOLVABLE:
                seen.update(enumerate(instance.assignment_of(run.solution)))
            elif run.status == Status.UNSOLVABLE:
                never.append(placement)
                refused.append(board)
        # A checked solution outweighs an earlier "no".
        never = sorted(set(never) - seen)
        unsettled = sorted(set(candidates) - seen - set(never))
        open_values = Counter(variable for variable, _ in (*seen, *unsettled))
        always = [(variable, value) for variable, value in first if open_values[variable] == 1]

        def as_givens(placements: list[Placement]) -> tuple[Given, ...]:
            return tuple(instance.given_for(*placement) for placement in placements)

        found = replace(
            found, always=as_givens(always), never=as_givens(never), unsettled=as_givens(unsettled)
        )
        return self._tested(found, refused, ROUTINE_STEPS)


def _refuted(found: Explanation, refutation: Refutation) -> Explanation:
    """Keep only the verdict, and that only if it stands without the solver's word."""
    instance, status = found.instance, Status.UNKNOWN
    if instance.dead_end():
        status = Status.UNSOLVABLE
    elif not instance.fault(refutation.solution):
        status = Status.SOLVABLE
    return Explanation(instance, status, found.solver, refutation=refutation, failed=True)
