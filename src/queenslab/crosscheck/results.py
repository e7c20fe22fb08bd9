"""What a check finds.

fault    one answer that the evidence shows to be wrong
failure  a solver's first fault of a kind, shrunk and ready to replay
finding  all that was learned about one instance
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from textwrap import indent
from typing import Any, NamedTuple

from queenslab.harness.records import Run
from queenslab.problems import Instance, Solution
from queenslab.problems.drawing import draw_text
from queenslab.solver import Status


class Kind(StrEnum):
    CRASH = "crash"
    SOLUTION = "invalid solution"
    VERDICT = "wrong verdict"
    COUNT = "wrong count"


class Support(StrEnum):
    """What stands behind an "unsolvable"."""

    CLAIMED = "claimed"
    CONFIRMED = "confirmed"
    PROVED = "proof-checked"


def amount(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def solutions(count: int) -> str:
    return amount(count, "solution")


def title(instance: Instance) -> str:
    text = f"{instance.problem}, n = {instance.n}, id {instance.id}"
    return f"{instance.name}: {text}" if instance.name else text


def list_givens(instance: Instance, most: int = 12) -> str:
    givens = instance.givens()
    listed = "; ".join(map(instance.describe, givens[:most]))
    return listed + (f"; and {len(givens) - most:,} more" if len(givens) > most else "")


@dataclass(frozen=True)
class Fault:
    """`solution` is the one that refutes a verdict, or the invalid one."""

    solver: str
    kind: Kind
    evidence: str
    instance: Instance
    solution: Solution | None
    run: Run = field(repr=False)

    def to_json(self) -> dict[str, Any]:
        return {
            "solver": self.solver,
            "kind": self.kind,
            "evidence": self.evidence,
            "instance": self.instance.id,
            "solution": self.solution,
        }


@dataclass(frozen=True)
class Failure:
    """`case` is what `replay` checks. The fault lies there, or on an image or loosening of it.

    `minimal` is false if shrinking could not finish. `repeats` is false if the solver answered
    otherwise in a fresh process.
    """

    fault: Fault
    case: Instance
    original: Instance
    minimal: bool
    repeats: bool
    replay: str
    path: Path | None

    def to_json(self) -> dict[str, Any]:
        return self.fault.to_json() | {
            "case": self.case.to_json(),
            "minimal": self.minimal,
            "repeats": self.repeats,
            "replay": self.replay,
            "path": self.path and str(self.path),
        }

    def __str__(self) -> str:
        fault, board = self.fault, self.fault.instance
        lines = [fault.evidence, f"{title(board)}: {list_givens(board) or 'no givens'}"]
        lines.append(self._drawing())
        if board != self.case:
            lines.append(f"The check derives this board from the case, {title(self.case)}.")
        if self.case != self.original:
            givens = amount(len(self.original.givens()), "given")
            lines.append(f"Shrunk from n = {self.original.n} with {givens}.")
        if self.repeats and not self.minimal:
            lines.append("Shrinking ran out of time: a smaller case may fail too.")
        if not self.repeats:
            lines.append(
                "A fresh process answered otherwise, so the replay may pass: "
                "the fault depends on earlier runs, on timing or on chance."
            )
        lines.append(f"Replay: {self.replay}")
        return f"{fault.solver}: {fault.kind}\n" + indent("\n".join(lines), "  ")

    def _drawing(self) -> str:
        board, solution = self.fault.instance, self.fault.solution
        if solution is None or self.fault.kind == Kind.VERDICT:
            return draw_text(board, solution)
        return f"{draw_text(board)}\nIts answer: {solution}"


@dataclass(frozen=True)
class Finding:
    """`compared` names the solvers whose answers met a second source.

    `searched` says that the exhaustive search finished. `dispute` lists counts that differ
    with no evidence to settle them. `failures` holds the faults that are the first of a kind.
    """

    instance: Instance
    status: Status
    count: int | None
    support: Support | None
    supporters: tuple[str, ...]
    compared: tuple[str, ...]
    searched: bool
    faults: tuple[Fault, ...]
    dispute: str | None
    runs: tuple[Run, ...] = field(repr=False)
    failures: tuple[Failure, ...] = ()

    def to_json(self) -> dict[str, Any]:
        answer = ("solver", "mode", "status", "count", "message")
        return {
            "instance": self.instance.id,
            "name": self.instance.name,
            "problem": self.instance.problem,
            "n": self.instance.n,
            "status": self.status,
            "count": self.count,
            "support": self.support,
            "supporters": self.supporters,
            "compared": self.compared,
            "searched": self.searched,
            "dispute": self.dispute,
            "answers": [{key: getattr(run, key) for key in answer} for run in self.runs],
            "faults": [fault.to_json() for fault in self.faults],
            "failures": [failure.to_json() for failure in self.failures],
        }

    def __str__(self) -> str:
        text = f"{title(self.instance)}: {self.status}"
        if self.support:
            text += f", {self.support} ({', '.join(self.supporters)})"
            text += f"; {clash}" if (clash := self.instance.clash()) else ""
        elif self.count:
            text += f", {solutions(self.count)}"
        if self.dispute:
            text += f"; unsettled, as it is too large to search: {self.dispute}"
        return text + "".join(f"; {fault.kind} by {fault.solver}" for fault in self.faults)


class Tally(NamedTuple):
    """One solver's part: instances compared and failed, and runs made and left unanswered."""

    compared: int
    failed: int
    runs: int
    unanswered: int


@dataclass(frozen=True, repr=False)
class Check:
    """The outcome of a check. It passed if something was compared, and nothing was amiss."""

    instances: int
    compared: int
    searched: int
    solvable: int
    unsolvable: Mapping[Support, int]
    solvers: Mapping[str, Tally]
    failures: tuple[Failure, ...]
    unsettled: int
    notes: tuple[str, ...]
    seconds: float
    findings: tuple[Finding, ...] = ()

    @property
    def passed(self) -> bool:
        return bool(self.compared) and not self.failures and not self.unsettled

    def __bool__(self) -> bool:
        return self.passed

    def summary(self) -> str:
        verdicts = f"{self.solvable:,} solvable, {sum(self.unsolvable.values()):,} unsolvable"
        if self.unsolvable:
            verdicts += f" ({', '.join(f'{n:,} {label}' for label, n in self.unsolvable.items())})"
        lines = [
            f"{amount(self.instances, 'instance')} in {self.seconds:.1f} s: {verdicts}.",
            f"{self.compared:,} compared, {self.searched:,} also searched exhaustively.",
        ]
        width = max(map(len, self.solvers))
        for solver, tally in self.solvers.items():
            line = f"  {solver:{width}}  {tally.compared:,} compared, {amount(tally.runs, 'run')}"
            line += f", {tally.unanswered:,} without an answer" if tally.unanswered else ""
            line += f", FAILED on {amount(tally.failed, 'instance')}" if tally.failed else ""
            lines.append(line)
        return "\n".join([*lines, *self.notes, self._conclusion()])

    def _conclusion(self) -> str:
        guilty = dict.fromkeys(failure.fault.solver for failure in self.failures)
        reasons = [f"the evidence convicts {', '.join(guilty)}"] if guilty else []
        if self.unsettled:
            reasons.append(f"counts differ on {amount(self.unsettled, 'instance')}, unsettled")
        if not reasons and not self.compared:
            reasons.append("nothing could be compared")
        return f"Failed: {'; '.join(reasons)}." if reasons else "Passed: no fault was found."

    def __repr__(self) -> str:
        return "\n\n".join([*map(str, self.failures), self.summary()])
