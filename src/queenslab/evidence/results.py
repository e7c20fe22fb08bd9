"""What a check finds.

fault    one answer that the evidence shows to be wrong
failure  a solver's first fault of a kind, shrunk and ready to replay
finding  all that was learned about one instance
"""

from dataclasses import dataclass, field
from pathlib import Path
from textwrap import indent
from typing import Any

from queenslab.core.instance import Instance, Solution
from queenslab.core.picture import picture_of
from queenslab.core.run import Run
from queenslab.core.solver import Status
from queenslab.evidence.judge import Kind, Support
from queenslab.evidence.wording import amount, list_givens, solutions, title, wrap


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
    otherwise in a fresh process. `hint` names a likely cause.
    """

    fault: Fault
    case: Instance
    original: Instance
    minimal: bool
    repeats: bool
    replay: str
    path: Path | None
    hint: str | None = None

    def to_json(self) -> dict[str, Any]:
        return self.fault.to_json() | {
            "case": self.case.to_json(),
            "minimal": self.minimal,
            "repeats": self.repeats,
            "replay": self.replay,
            "path": self.path and str(self.path),
            "hint": self.hint,
        }

    def __str__(self) -> str:
        return self.text()

    def text(self, width: int | None = None) -> str:
        """Sentences are wrapped to `width`; the drawing and the command never are."""
        fault, board = self.fault, self.fault.instance
        above = f"{fault.evidence}\n{title(board)}: {list_givens(board) or 'no givens'}"
        refuting = fault.solution if fault.kind == Kind.VERDICT else None
        lines = [] if fault.solution is refuting else [f"Its answer: {fault.solution}"]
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
        lines += [self.hint] if self.hint else []
        return "\n".join(
            [
                wrap(f"{fault.solver}: {fault.kind}", width),
                wrap(above, width, "  "),
                indent(picture_of(board, refuting).text, "  "),
                *(wrap(line, width, "  ") for line in lines),
                f"  Replay: {self.replay}",
            ]
        )


@dataclass(frozen=True)
class Finding:
    """`compared` names the solvers whose answers met a second source, `counted` whose counts did.

    `searched` says that the exhaustive search finished. `dispute` lists counts that differ
    with no evidence to settle them; `replay` and `path` belong to it. `failures` holds the
    faults that are the first of a kind.
    """

    instance: Instance
    status: Status
    count: int | None
    support: Support | None
    supporters: tuple[str, ...]
    compared: tuple[str, ...]
    counted: tuple[str, ...]
    searched: bool
    faults: tuple[Fault, ...]
    dispute: str | None
    runs: tuple[Run, ...] = field(repr=False)
    failures: tuple[Failure, ...] = ()
    replay: str | None = None
    path: Path | None = None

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
            "counted": self.counted,
            "searched": self.searched,
            "dispute": self.dispute,
            "replay": self.replay,
            "path": self.path and str(self.path),
            "answers": [{key: getattr(run, key) for key in answer} for run in self.runs],
            "faults": [fault.to_json() for fault in self.faults],
            "failures": [failure.to_json() for failure in self.failures],
        }

    def __str__(self) -> str:
        return self.text()

    def text(self, width: int | None = None) -> str:
        text = f"{title(self.instance)}: {self.status}"
        if self.support:
            text += f", {self.support} ({', '.join(self.supporters)})"
            text += f"; {clash}" if (clash := self.instance.clash()) else ""
        elif self.count:
            text += f", {solutions(self.count)}"
        if self.dispute:
            text += f"; unsettled, as it is too large to search: {self.dispute}"
        text += "".join(f"; {fault.kind} by {fault.solver}" for fault in self.faults)
        return wrap(text, width, hang="  ") + (f"\n  Replay: {self.replay}" if self.replay else "")
