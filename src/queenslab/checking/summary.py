"""How a check ends: each solver's tally, and the conclusion."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from queenslab.checking.findings import Failure, Finding
from queenslab.checking.judge import Support
from queenslab.core.solver import Mode, Status
from queenslab.questions.question import Kind
from queenslab.terminal import amount, wrap


@dataclass
class Tally:
    """One solver's instances. Each `passed` a comparison, `failed`, or is `missed` for a cause.

    Apart from that, each had its count compared (`counted`), or is `uncounted` for a cause.
    """

    passed: int = 0
    failed: int = 0
    missed: Counter[str] = field(default_factory=Counter)
    counted: int = 0
    uncounted: Counter[str] = field(default_factory=Counter)
    excused: bool = False
    """Whether it is incomplete, and had instances on which it is not judged."""
    verdicts: set[Status] = field(default_factory=set)
    """The verdicts of the instances that it passed."""
    due: set[Status] = field(default_factory=set)
    """The verdicts that it must pass on, for the check to be conclusive."""

    @property
    def instances(self) -> int:
        return self.passed + self.failed + self.missed.total()

    def add(self, solver: str, finding: Finding) -> None:
        if any(fault.solver == solver for fault in finding.faults):
            self.failed += 1
        elif solver in finding.compared:
            self.passed += 1
            self.verdicts |= {finding.status} if finding.status.decided else set()
        else:
            self.missed[_cause(solver, finding, counting=False)] += 1
        if solver in finding.counted:
            self.counted += 1
        else:
            self.uncounted[_cause(solver, finding, counting=True)] += 1

    def __str__(self) -> str:
        parts = [f"{self.passed:,} passed"]
        parts += [f"{self.failed:,} FAILED"] if self.failed else []
        if self.missed:
            parts.append(f"{self.missed.total():,} not compared ({_listed(self.missed)})")
        counts = f"{amount(self.counted, 'count')} compared"
        return f"{amount(self.instances, 'instance')}: {', '.join(parts)}; {counts}"


def _cause(solver: str, finding: Finding, counting: bool) -> str:
    """Why no count or verdict was compared. A solver that did not decide is not asked again."""
    statuses = {run.mode == Mode.COUNT: run.status for run in finding.runs if run.solver == solver}
    status = statuses.get(counting, statuses.get(False))
    if status and not status.decided:
        return status
    return "answered alone" if counting in statuses else "not run"


def _listed(numbers: Mapping[str, int] | Mapping[Support, int]) -> str:
    return ", ".join(f"{number:,} {label}" for label, number in numbers.items())


@dataclass(frozen=True, repr=False)
class Check:
    """The outcome of a check. `named` are the user's solvers, and `counting` is `--count`."""

    instances: int
    compared: int
    searched: int
    solvable: int
    unsolvable: Mapping[Support, int]
    solvers: Mapping[str, Tally]
    named: tuple[str, ...]
    counting: bool
    failures: tuple[Failure, ...]
    unsettled: int
    notes: tuple[str, ...]
    seconds: float
    findings: tuple[Finding, ...] = ()

    @property
    def passed(self) -> bool:
        """Whether nothing was amiss, and enough of each named solver's answers were compared."""
        return not (self._objections() or self.inconclusive)

    def __bool__(self) -> bool:
        return self.passed

    @property
    def inconclusive(self) -> dict[str, str]:
        """The named solvers with no fault but few comparisons, each with a sentence on why."""
        doubts = {}
        for solver, tally in self._unconvicted().items():
            if not tally.instances:
                kind = "solvable instance" if tally.excused else "instance"
                doubts[solver] = f"{solver} met no {kind} that it takes."
                continue
            what, done, causes = solver, tally.passed, tally.missed
            if self.counting and 2 * done >= tally.instances:
                what, done, causes = f"The count of {solver}", tally.counted, tally.uncounted
            if 2 * done < tally.instances:
                doubts[solver] = (
                    f"{what} was compared on {done:,} of {amount(tally.instances, 'instance')}, "
                    f"which says little. The rest: {_listed(causes)}."
                )
            elif unmet := tally.due - tally.verdicts:
                doubts[solver] = f"{solver} was compared on no {min(unmet)} instance."
        return doubts

    def _unconvicted(self) -> dict[str, Tally]:
        return {name: self.solvers[name] for name in self.named if not self.solvers[name].failed}

    def _objections(self) -> list[str]:
        faults = [failure.fault for failure in self.failures]
        guilty = dict.fromkeys(fault.solver for fault in faults if fault.kind != Kind.MODEL)
        reasons = [f"the evidence convicts {', '.join(guilty)}"] if guilty else []
        reasons += [f"the model {fault.model} is at fault" for fault in faults if fault.model]
        if problems := ", ".join(x.solver for x in faults if x.kind == Kind.MODEL and not x.model):
            return [*reasons, f"the rules of {problems} contradict each other"]
        if self.unsettled:
            reasons.append(f"counts differ on {amount(self.unsettled, 'instance')}, unsettled")
        if not reasons and not self.compared:
            return ["nothing could be compared"]
        for solver, tally in self._unconvicted().items():
            if tally.instances and not tally.passed:
                reasons.append(f"no answer of {solver} could be compared")
            elif tally.instances and self.counting and not tally.counted:
                reasons.append(f"no count of {solver} could be compared")
        return reasons

    def summary(self, width: int | None = None) -> str:
        unsolvable = sum(self.unsolvable.values())
        verdicts = f"{self.solvable:,} solvable, {unsolvable:,} unsolvable"
        verdicts += f" ({_listed(self.unsolvable)})" if unsolvable else ""
        undecided = self.instances - self.solvable - unsolvable
        verdicts += f", {undecided:,} undecided" if undecided else ""
        opening = (
            f"{amount(self.instances, 'instance')} in {self.seconds:.1f} s: {verdicts}.\n"
            f"Exhaustive search finished {self.searched:,} of them."
        )
        longest = max(map(len, self.solvers))
        tallies = "\n".join(f"{name:{longest}}  {tally}" for name, tally in self.solvers.items())
        closing = "\n".join([*self.inconclusive.values(), *self.notes, self._conclusion()])
        return "\n".join(
            [wrap(opening, width), wrap(tallies, width, "  ", "  "), wrap(closing, width)]
        )

    def _conclusion(self) -> str:
        if objections := self._objections():
            return f"Failed: {'; '.join(objections)}."
        if doubted := ", ".join(self.inconclusive):
            return f"Inconclusive for {doubted}: no fault was found, but too little was compared."
        return "Passed: no fault was found."

    def __repr__(self) -> str:
        return "\n\n".join([*map(str, self.failures), self.summary()])
