"""Why an instance has no solution, or what its solutions have in common.

A "yes" comes with a checked solution. A "no" is a dead end in plain sight, a checked counting
argument, or a solver's word, which the exhaustive search tests where the instance is small.
"""

import math
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from html import escape
from typing import Any, NamedTuple

from queenslab.checking.cases import without
from queenslab.checking.check import duration
from queenslab.checking.findings import list_givens, noun
from queenslab.checking.judge import Support
from queenslab.checking.oracle import ROUTINE_STEPS, Enumeration, Placement, is_closed, search
from queenslab.checking.shrink import pare
from queenslab.core.instance import Given, Instance, Pairwise, Solution, fault_in
from queenslab.core.picture import Picture, picture_of, title
from queenslab.core.run import Conditions, Run
from queenslab.core.solver import Status
from queenslab.errors import DeclinedError, InputError, PluginError, place_of
from queenslab.explaining.argument_text import told
from queenslab.explaining.counting_argument import Argument, counting_argument
from queenslab.harness.pool import Pool
from queenslab.plugins.solvers import SolverInfo
from queenslab.terminal import amount, wrap

MOST_PLACEMENTS = 250_000
CORE_STEPS = 2_000_000
MANY_GIVENS = 32
"""With more, asking the solver about each would take long."""
FEW_PLACEMENTS = 10_000
"""With no more, looking for a counting argument is quick, so it comes before the solver."""
GLANCE_STEPS = 20_000
"""A solution met so soon saves loading SciPy, which takes half a second."""
USUAL_SECONDS, AFTER_ARGUMENT = 60, 2
"""An argument is explanation enough: a minimal set gets a moment, unless the user gives more."""


class Refutation(NamedTuple):
    """An instance that the solver called unsolvable, and a checked solution of it."""

    board: Instance
    solution: Solution


@dataclass(frozen=True, repr=False)
class Explanation:
    """Why an instance has no solution, or what its solutions have in common.

    Unsolvable: `core` is the instance with only the givens that make it so. `reason` is a dead
    end on `reason_on`: the core, or else one with more of the givens. `unsettled` holds
    the givens of the core that were not shown to be needed. `argument` is a checked count
    that rules the whole instance out.

    Solvable: every solution has the placements in `always`, and none has those in `never`.
    `unsettled` holds those that were not seen in a solution, nor ruled out.

    `support` says whether the exhaustive search confirmed each "no" that was the solver's word.
    If it found a solution, there is a `refutation` in place of all the above.

    `note` says why anything was left unsettled. `failed` is true if the solver went wrong.
    """

    instance: Instance
    status: Status
    solver: str
    core: Instance | None = None
    reason: str | None = None
    reason_on: Instance | None = None
    always: tuple[Given, ...] = ()
    never: tuple[Given, ...] = ()
    unsettled: tuple[Given, ...] = ()
    support: Support | None = None
    refutation: Refutation | None = None
    note: str | None = None
    failed: bool = False
    argument: Argument | None = None

    def to_json(self) -> dict[str, Any]:
        refuted = self.refutation
        mapped = self.status == Status.SOLVABLE and not refuted
        return {
            "instance": self.instance.id,
            "name": self.instance.name,
            "problem": self.instance.problem,
            "status": self.status,
            "solver": self.solver,
            "core": self.core and self.core.to_json(),
            "minimal": self.core and not self.unsettled,
            "reason": self.reason,
            "reason_on": self.reason_on and self.reason_on.to_json(),
            "always": [given.where for given in self.always] if mapped else None,
            "never": [given.where for given in self.never] if mapped else None,
            "unsettled": [given._asdict() for given in self.unsettled],
            "support": self.support,
            "refutation": refuted
            and {"board": refuted.board.to_json(), "solution": refuted.solution},
            "note": self.note,
            "argument": self.argument and self.argument.to_json(),
        }

    def __repr__(self) -> str:
        return self.text()

    def text(self, width: int | None = None) -> str:
        """Sentences are wrapped to `width`; drawings never are."""
        return "\n".join(
            wrap(x, width, hang="    " * x.startswith(" ")) if isinstance(x, str) else x.text
            for x in self._parts()
        )

    def _repr_html_(self) -> str:
        return "".join(
            f"<p>{escape(x)}</p>" if isinstance(x, str) else x.html for x in self._parts()
        )

    def _parts(self) -> Iterator[str | Picture]:
        yield f"{title(self.instance)}: {self.status}"
        if self.argument:
            yield from told(self.instance, self.argument)
            yield "This was checked against the rules, and rests on no solver's word."
        if self.refutation:
            yield (
                f"{self.solver} is wrong. It calls this {noun(self.instance)} unsolvable, "
                "but exhaustive search found a solution that passes the checker:"
            )
            yield picture_of(*self.refutation)
        elif self.argument:
            yield from self._after_argument()
            return
        elif self.core:
            yield self._about_core(self.core)
            yield picture_of(self.core)
            yield from self._whose_word("The verdict")
            yield from self._dead_end()
        elif (
            self.always
            or self.never
            or self.unsettled
            or (self.status == Status.SOLVABLE and not self.note)
        ):
            yield from self._map()
            yield from self._whose_word("What is ruled out")
        else:
            yield picture_of(self.instance)
        if self.note:
            yield f"Not settled: {self.note}."

    def _after_argument(self) -> Iterator[str | Picture]:
        if (core := self.core) and core.has_givens() and not self.unsettled:
            yield self._about_core(core)
            yield from [picture_of(core)] if core != self.instance else []
            yield from self._whose_word("That")
            yield from self._dead_end()
        if self.note:
            missing = "No minimal set of givens was found" if self.unsettled else "Not settled"
            yield f"{missing}: {self.note}."

    def _whose_word(self, claim: str) -> Iterator[str]:
        if self.support == Support.CONFIRMED:
            yield f"{claim} rests on the word of {self.solver}, confirmed by exhaustive search."
        elif self.support:
            yield f"{claim} rests on the word of {self.solver} alone: it is too much to search."

    def _dead_end(self) -> Iterator[str | Picture]:
        if self.reason and self.reason_on:
            if self.reason_on != self.core:
                kept = len(self.reason_on.givens())
                yield f"With {kept:,} of the givens, a dead end is in plain sight:"
                yield picture_of(self.reason_on)
            yield f"{self.reason[0].upper()}{self.reason[1:]}."

    def _about_core(self, core: Instance) -> str:
        kept, total = len(core.givens()), len(self.instance.givens())
        if not core.has_givens():
            return (
                f"{core.problem} names no givens, so none can be left out to find the cause. To "
                "have that, name the fields that hold them in its class's `givens_in`."
            )
        if not kept:
            return "It has no solution even with no givens."
        if kept == total and not self.unsettled:
            return f"Every given is needed: {list_givens(core, 40)}"
        share = f"{kept:,} of its {amount(total, 'given')} {'is' if kept == 1 else 'are'} enough"
        needed = f"{len(self.unsettled):,} of them may be" if self.unsettled else "none is"
        return f"{share}, and {needed} spare: {list_givens(core, 40)}"

    def _map(self) -> Iterator[str | Picture]:
        """A board gets marks on its squares. Any other instance has a place for each variable."""
        instance: Any = self.instance
        on_squares, domains = noun(instance) == "board", _domains(instance)
        always, never, unsettled = set(self.always), set(self.never), set(self.unsettled)
        possible: defaultdict[Any, list[Placement]] = defaultdict(list)
        for variable, values in enumerate(domains):
            for value in values:
                here = possible[instance.square_of(variable, value) if on_squares else variable]
                here += [] if _given(instance, variable, value) in never else [(variable, value)]
        fixed = {variable for variable, values in enumerate(domains) if len(values) == 1}
        fixed = set(instance.fixed) if isinstance(instance, Pairwise) else fixed
        marks, choices = {}, []
        for spot in sorted(possible.keys() - (instance.given_squares() if on_squares else fixed)):
            if not (here := possible[spot]):
                marks[spot] = "-"
                continue
            givens = [_given(instance, *placement) for placement in here]
            symbols = [instance.symbol(x) if on_squares else str(x) for _, x in here]
            name, narrowed = (
                instance.variable_name(here[0][0]),
                len(here) < len(domains[here[0][0]]),
            )
            if unsettled.intersection(givens):
                marks[spot] = "?"
                doubts = (x + "?" * (g in unsettled) for x, g in zip(symbols, givens, strict=True))
                choices += [] if on_squares else [f"{name}: {', '.join(doubts)}"]
            elif always.intersection(givens):
                marks[spot] = f"{symbols[0]}!"
                choices += [] if on_squares else [f"{name}: always {symbols[0]}"]
            elif len(here) > 1 and narrowed:
                choices.append(f"{name}: only {', '.join(symbols)}")
        yield instance.picture(None, marks) if on_squares else picture_of(instance)
        legend = {"!": "in every solution", "-": "in none"} if on_squares else {}
        shown = {mark[-1] for mark in marks.values()}
        key = [
            f"{x} {meaning}" for x, meaning in (legend | {"?": "not settled"}).items() if x in shown
        ]
        yield from ["   ".join(key)] if key else []
        every = "Beyond the givens, every" if instance.has_givens() else "Every"
        yield (
            f"{every} solution has {amount(len(always) - len(fixed), 'placement')} in common; "
            f"{len(never):,} are in no solution."
        )
        yield from choices


class Explainer:
    """`seconds` is the time for each instance, and `limits` are those of each run."""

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
        """`early` gets a counting argument as soon as there is one. Its text opens the result's."""
        self._deadline, self._unanswered = math.inf, []
        few = sum(map(len, _domains(instance))) <= FEW_PLACEMENTS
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
        limits = Conditions.of(False, limit, self._limits.memory_limit)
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
            if (looser := without(other, [given])) and not fault_in(looser, solution):
                shown.append(given)
        return shown

    def _map(self, found: Explanation, solution: Solution) -> Explanation:
        instance, domains = found.instance, _domains(found.instance)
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
            return tuple(_given(instance, *placement) for placement in placements)

        found = replace(
            found, always=as_givens(always), never=as_givens(never), unsettled=as_givens(unsettled)
        )
        return self._tested(found, refused, ROUTINE_STEPS)


def _refuted(found: Explanation, refutation: Refutation) -> Explanation:
    """Keep only the verdict, and that only if it stands without the solver's word."""
    instance, status = found.instance, Status.UNKNOWN
    if found.argument or instance.dead_end():
        status = Status.UNSOLVABLE
    elif not fault_in(instance, refutation.solution):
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


def _domains(instance: Instance) -> list[Sequence[int]]:
    if isinstance(instance, Pairwise):
        return [instance.values] * instance.variable_count
    return instance.stated.domains


def _placements(instance: Instance, solution: Any) -> list[Placement]:
    values = instance.assignment_of(solution) if isinstance(instance, Pairwise) else solution
    return list(enumerate(values))


def _given(instance: Instance, variable: int, value: int) -> Given:
    if isinstance(instance, Pairwise):
        return instance.given_for(variable, value)
    return Given("placement", (variable, value))
