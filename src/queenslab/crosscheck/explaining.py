"""Explaining an instance by asking a solver about its neighbours.

A "yes" comes with a checked solution. A "no" is the solver's word, or a dead end in plain sight.
"""

import math
import time
from collections import Counter
from dataclasses import replace
from itertools import product

from queenslab.crosscheck.checking import duration
from queenslab.crosscheck.explanation import Explanation, Placement
from queenslab.crosscheck.givens import pare
from queenslab.crosscheck.results import amount
from queenslab.harness.pool import Pool
from queenslab.harness.records import Conditions, Run
from queenslab.problems import Given, Instance, Solution
from queenslab.registry import SolverInfo
from queenslab.solver import Status

MOST_PLACEMENTS = 250_000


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

    def _core(self, found: Explanation) -> Explanation:
        instance = core = found.instance
        needed: set[Given] = set()

        def unsolvable(candidate: Instance) -> bool:
            nonlocal core
            dropped = set(core.givens()) - set(candidate.givens())
            # A given that a set needs is needed by every part of that set.
            if dropped & needed:
                return False
            status = Status.UNSOLVABLE if candidate.dead_end() else self._ask(candidate).status
            if status == Status.UNSOLVABLE:
                core = candidate
            elif status == Status.SOLVABLE and len(dropped) == 1:
                needed.update(dropped)
            return status == Status.UNSOLVABLE

        # Of all the minimal sets, one that shows a dead end is the easiest to believe.
        if instance.dead_end():
            core = pare(instance, lambda candidate: bool(candidate.dead_end()), self._expired)
        pare(core, unsolvable, self._expired)
        reason = core.dead_end()
        if not reason and (plain := instance.dead_end()):
            reason = f"with all the givens, {plain}"
        unsettled = tuple(given for given in core.givens() if given not in needed)
        return replace(
            found, core=core.with_givens(core.givens()), reason=reason, unsettled=unsettled
        )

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
        for placement in candidates:
            if placement in seen or self._expired():
                continue
            run = self._ask(instance.with_givens([*givens, instance.given_for(*placement)]))
            if run.status == Status.SOLVABLE:
                seen.update(enumerate(instance.assignment_of(run.solution)))
            elif run.status == Status.UNSOLVABLE:
                never.append(placement)
        # A checked solution outweighs an earlier "no".
        never = sorted(set(never) - seen)
        unsettled = sorted(set(candidates) - seen - set(never))
        open_values = Counter(variable for variable, _ in (*seen, *unsettled))
        always = [(variable, value) for variable, value in first if open_values[variable] == 1]

        def as_givens(placements: list[Placement]) -> tuple[Given, ...]:
            return tuple(instance.given_for(*placement) for placement in placements)

        return replace(
            found, always=as_givens(always), never=as_givens(never), unsettled=as_givens(unsettled)
        )
