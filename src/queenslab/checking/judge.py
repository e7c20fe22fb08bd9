"""The one judge, for `solve`, `check`, `compare` and the report.

It goes by evidence: how many solvers say a thing never counts for it.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum

from queenslab.core.run import Run
from queenslab.core.solver import Status
from queenslab.questions import QUESTIONS
from queenslab.questions.list import count_in
from queenslab.questions.question import Claim, Kind, Known


class Support(StrEnum):
    """The evidence that an "unsolvable" rests on."""

    CLAIMED = "claimed"
    CONFIRMED = "confirmed"
    PROVED = "proof-checked"
    """A checker accepted a DRUP proof, or a counting argument."""


def claim_of(run: Run) -> Claim:
    checked = run.status == Status.SOLVABLE and run.solution is not None
    return Claim(run.status, count_in(run), checked, run.proved, voice_of(run.solver))


def voice_of(label: str) -> str:
    """The name for solvers that share their mistakes, as versions and settings of one do."""
    name, _, options = label.partition(":")
    return label if name == "external" and options else name


@dataclass(frozen=True)
class Verdict:
    """The judgement on an instance: solvable, unsolvable or unknown, and the claims `amiss`."""

    status: Status
    count: int | None
    support: Support | None
    amiss: Mapping[Claim, Kind]

    @property
    def disagreement(self) -> bool:
        return any(claim.status.decided for claim in self.amiss)


NOTHING = Known()
_FAILED = {Status.ERROR: Kind.CRASH, Status.WRONG: Kind.SOLUTION}


def judge(claims: Collection[Claim], known: Known = NOTHING) -> Verdict:
    """The verdict on one instance, from all that is claimed of it."""
    for question in QUESTIONS:
        known = question.establish(claims, known)
    amiss = {claim: kind for claim in claims if (kind := _conviction(claim, known))}
    standing = [claim for claim in claims if claim.status.decided and claim not in amiss]
    for question in QUESTIONS:  # A dispute over the verdict comes last, and replaces the others.
        amiss |= question.disputes(standing)
    if Kind.DISPUTED_VERDICT in amiss.values():
        return Verdict(Status.UNKNOWN, None, None, amiss)
    heard = [claim for claim in standing if claim.trusted]
    denied = any(claim.status == Status.UNSOLVABLE for claim in heard)
    if not known.at_least and (known.refuted or known.count == 0 or denied):
        voices = len({claim.voice for claim in heard}) + (known.count == 0)
        agreed = Support.CONFIRMED if voices > 1 else Support.CLAIMED
        return Verdict(Status.UNSOLVABLE, 0, Support.PROVED if known.refuted else agreed, amiss)
    count = next((claim.count for claim in heard if claim.count is not None), known.count)
    status = Status.SOLVABLE if known.at_least or heard else Status.UNKNOWN
    return Verdict(status, None if Kind.DISPUTED_COUNT in amiss.values() else count, None, amiss)


def _conviction(claim: Claim, known: Known) -> Kind | None:
    if not claim.status.decided:
        return _FAILED.get(claim.status)
    return next(filter(None, (question.convict(claim, known) for question in QUESTIONS)), None)


def any_amiss(patterns: Iterable[Iterable[tuple[Status, int | None]]]) -> bool:
    """Whether a study has a failure, given each of its instances' statuses and counts."""
    return any(judge([Claim(*said) for said in pattern]).amiss for pattern in patterns)
