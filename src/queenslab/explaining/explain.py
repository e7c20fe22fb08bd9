"""Finding out why an instance has no solution, or what its solutions have in common.

A "yes" comes with a checked solution. A "no" is a dead end in plain sight, a checked counting
argument, or a solver's word, which the exhaustive search tests where the instance is small.
"""

import math
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from queenslab.checking.cases import without
from queenslab.checking.check import duration
from queenslab.checking.findings import noun
from queenslab.checking.judge import Support
from queenslab.checking.oracle import ROUTINE_STEPS, Enumeration, Placement, is_closed, search
from queenslab.checking.shrink import pare
from queenslab.core.instance import Given, Instance, Pairwise, Solution
from queenslab.core.run import Conditions, Run
from queenslab.core.solver import Mode, Status
from queenslab.errors import DeclinedError, InputError, PluginError, place_of
from queenslab.explaining.counting_argument import Argument, counting_argument
from queenslab.explaining.explanation import Explanation, Refutation, as_given
from queenslab.harness.pool import Pool
from queenslab.plugins.solvers import SolverInfo
from queenslab.terminal import amount

MOST_PLACEMENTS = 250_000
CORE_STEPS = 2_000_000
MANY_GIVENS = 32
"""With more givens than this, asking the solver about each would take long."""
FEW_PLACEMENTS = 10_000
"""Up to this many placements, a counting argument is sought before the solver is asked."""
GLANCE_STEPS = 20_000
"""The steps of a quick search first. A solution saves loading SciPy, at half a second."""
USUAL_SECONDS, AFTER_ARGUMENT = 60, 2
"""The usual time for an instance, and what a minimal set gets of it once there is an argument."""


class Explainer:
    """Explains instances with a solver, given `seconds` for each and `limits` for each run."""

    def __init__(self, pool: Pool, solver: SolverInfo, limits: Conditions, seconds: float) -> None:
        if not solver.complete:
            raise InputError(
                f"solver {solver.label} is incomplete, and an explanation rests on ruling "
                "solutions out; use another, such as backtrack"
            )
        self._pool, self._solver, self._limits = pool, solver, limits
        self._seconds = self._allowed = duration(seconds)
        self._deadline = math.inf
        self._unanswered: list[Run] = []

    def explain(
        self, instance: Instance, early: Callable[[Explanation], object] = lambda _: None
    ) -> Explanation:
        """Explain an instance. `early` gets a counting argument as soon as there is one."""
        if reason := instance.why_only_optimised():
            raise InputError(reason)
        self._deadline, self._unanswered = math.inf, []
        few = sum(map(len, instance.possible_values())) <= FEW_PLACEMENTS
        if argument := self._argument(instance, early) if few else None:
            self._deadline = time.monotonic()  # The first run then only warms the solver up.
        first = self._ask(instance)
        if argument and not first.status.failed:
            self._unanswered.clear()
        if not few and first.status != Status.SOLVABLE:
            argument = self._argument(instance, early)
        hurried = argument and self._seconds <= USUAL_SECONDS
        self._allowed = min(self._seconds, AFTER_ARGUMENT) if hurried else self._seconds
        self._deadline = time.monotonic() + self._allowed
        found = Explanation(instance, first.status, self._solver.label, argument=argument)
        if first.status == Status.SOLVABLE and first.solution:
            found = self._map(found, first.solution)
        elif argument or first.status == Status.UNSOLVABLE or instance.dead_end():
            found = self._core(replace(found, status=Status.UNSOLVABLE))
        if found.refutation:
            return found
        failed = any(run.status.failed for run in self._unanswered)
        if found.unsettled or failed or not found.status.decided:
            found = replace(found, note=self._obstacles(found), failed=failed)
        return found

    def _argument(
        self, instance: Instance, early: Callable[[Explanation], object]
    ) -> Argument | None:
        seconds = min(self._seconds, self._limits.time_limit or math.inf)
        if instance.dead_end() or search(instance, GLANCE_STEPS, first_only=True).solution:
            return None
        if not (argument := counting_argument(instance, seconds)):
            return None
        early(Explanation(instance, Status.UNSOLVABLE, self._solver.label, argument=argument))
        return argument

    def _expired(self) -> bool:
        return time.monotonic() >= self._deadline

    def _ask(self, instance: Instance) -> Run:
        left = self._seconds if self._deadline == math.inf else self._deadline - time.monotonic()
        limit = max(0.01, min(self._limits.time_limit or math.inf, left))
        limits = Conditions(Mode.SOLVE, limit, self._limits.memory_limit, optimises=False)
        run = self._pool.run(instance, self._solver, limits)
        if not run.status.decided:
            self._unanswered.append(run)
        return run

    def _obstacles(self, found: Explanation) -> str:
        statuses = Counter(run.status for run in self._unanswered)
        parts = [f"{amount(n, 'run')} ended in {status}" for status, n in statuses.items()]
        parts += [f"{run.message}" for run in self._unanswered if run.status.failed][:1]
        if self._expired() and self._allowed < self._seconds:
            parts.append(
                f"after a count it looks for only {self._allowed:g} s, unless --for is above "
                f"{USUAL_SECONDS}"
            )
        elif self._expired():
            parts.append(f"the {self._allowed:g} s ran out (see --for)")
        if found.status == Status.SOLVABLE:
            return "; ".join(parts) or "the exhaustive search did not finish"
        return (
            "; ".join(parts)
            or f"with fewer givens, the {noun(found.instance)} is past the size limit"
        )

    def _tested(self, found: Explanation, refused: list[Instance], steps: int) -> Explanation:
        """Search the instances that the solver calls unsolvable, until one proves too large."""
        for other in refused:
            searched = _first(other, steps)
            if searched.solution:
                return _refuted(found, Refutation(other, searched.solution))
            if searched.count is None or (self._expired() and other is not refused[-1]):
                return replace(found, support=Support.CLAIMED)
        return replace(found, support=Support.CONFIRMED if refused else None)

    def _core(self, found: Explanation) -> Explanation:
        instance = core = found.instance
        # A given that a set needs is needed by every part of that set.
        needed: set[Given] = set()

        def needed_by(other: Instance) -> set[Given]:
            needed.update(self._shown_needed(other, needed))
            return needed

        def unsolvable(candidate: Instance) -> bool:
            nonlocal core
            dropped = set(core.givens()) - set(candidate.givens())
            try:
                status = Status.UNSOLVABLE if candidate.dead_end() else self._ask(candidate).status
            except DeclinedError:  # With fewer givens it is too large for the solver.
                return False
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
        if found.argument and core == instance:
            return found
        steps = ROUTINE_STEPS if found.argument and self._expired() else CORE_STEPS
        return self._tested(found, [core], steps)

    def _shown_needed(self, other: Instance, known: set[Given]) -> list[Given]:
        """Givens without which the problem's own quick guess passes the checker."""
        doubted, shown = [given for given in other.givens() if given not in known], []
        for given, solution in other.near_solutions(doubted) if len(doubted) > MANY_GIVENS else ():
            if self._expired():
                break
            if (looser := without(other, [given])) and not looser.solution_fault(solution):
                shown.append(given)
        return shown

    def _map(self, found: Explanation, solution: Solution) -> Explanation:
        instance, domains = found.instance, found.instance.possible_values()
        if sum(map(len, domains)) > MOST_PLACEMENTS:
            a = "a board" if noun(instance) == "board" else "an instance"
            return replace(found, note=f"{a} of over {MOST_PLACEMENTS:,} placements is not mapped")
        first = _placements(instance, solution)
        seen, givens = set(first), instance.givens()
        never: list[Placement] = []
        candidates: list[Placement] = []
        for placement in ((v, x) for v, values in enumerate(domains) for x in values):
            if placement not in seen:
                closed = isinstance(instance, Pairwise) and (
                    placement[0] in instance.fixed or is_closed(instance, *placement)
                )
                (never if closed else candidates).append(placement)
        refused: list[Instance] = []
        for placement in candidates:
            if placement in seen or self._expired():
                continue
            if isinstance(instance, Pairwise) and instance.has_givens():
                narrower = instance.with_givens([*givens, instance.given_for(*placement)])
                run = self._ask(narrower)
                other = run.solution if run.status == Status.SOLVABLE else None
                if none := run.status == Status.UNSOLVABLE:
                    refused.append(narrower)
            else:  # No instance can put this question to a solver.
                searched = _first(instance, CORE_STEPS, placement)
                other, none = searched.solution, searched.count == 0
            seen.update(_placements(instance, other) if other else ())
            never += [placement] if none else []
        # A checked solution outweighs an earlier "no".
        never = sorted(set(never) - seen)
        unsettled = sorted(set(candidates) - seen - set(never))
        open_values = Counter(variable for variable, _ in (*seen, *unsettled))
        always = [(variable, value) for variable, value in first if open_values[variable] == 1]

        def as_givens(placements: list[Placement]) -> tuple[Given, ...]:
            return tuple(as_given(instance, *placement) for placement in placements)

        found = replace(
            found, always=as_givens(always), never=as_givens(never), unsettled=as_givens(unsettled)
        )
        return self._tested(found, refused, ROUTINE_STEPS)


def _refuted(found: Explanation, refutation: Refutation) -> Explanation:
    """Keep only the verdict, and that only if it stands without the solver's word."""
    instance, status = found.instance, Status.UNKNOWN
    if found.argument or instance.dead_end():
        status = Status.UNSOLVABLE
    elif not instance.solution_fault(refutation.solution):
        status = Status.SOLVABLE
    return Explanation(
        instance, status, found.solver, refutation=refutation, failed=True, argument=found.argument
    )


def _first(instance: Instance, steps: int, settled: Placement | None = None) -> Enumeration:
    found = search(instance, steps, first_only=True, settled=settled)
    if found.mismatch:
        evidence, values = found.mismatch
        raise PluginError(f"{place_of(instance.build)}: on {values}, {evidence}")
    return found


def _placements(instance: Instance, solution: Any) -> list[Placement]:
    values = instance.assignment_of(solution) if isinstance(instance, Pairwise) else solution
    return list(enumerate(values))
