"""The one judge, for `solve`, `check`, `compare` and the report.

It goes by evidence: how many solvers say a thing never counts for it.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum

from queenslab.core.run import Run
from queenslab.core.solver import Status


class Kind(StrEnum):
    """What is amiss with a claim. A dispute is one that no evidence settles."""

    CRASH = "crash"
    SOLUTION = "invalid solution"
    VERDICT = "wrong verdict"
    COUNT = "wrong count"
    MODEL = "wrong model"
    """Two parts of the problem contradict each other, which is no solver's fault."""
    DISPUTED_VERDICT = "disputed verdict"
    DISPUTED_COUNT = "disputed count"


class Support(StrEnum):
    """The evidence that an "unsolvable" rests on."""

    CLAIMED = "claimed"
    CONFIRMED = "confirmed"
    PROVED = "proof-checked"
    """A checker accepted a DRUP proof, or a counting argument."""


@dataclass(frozen=True)
class Claim:
    """What a run says. Claims in one `voice` share their mistakes, and do not confirm each other.

    `checked` says that its solution passed the checker. The bare word of a solver that is not
    `trusted` settles nothing.
    """

    status: Status
    count: int | None = None
    checked: bool = False
    proved: bool = False
    voice: str = ""
    trusted: bool = True

    @classmethod
    def of(cls, run: Run) -> "Claim":
        checked = run.status == Status.SOLVABLE and run.solution is not None
        count = len(run.solutions or ()) if run.more is False else run.count
        return cls(run.status, count, checked, run.proved, voice_of(run.solver))


def voice_of(label: str) -> str:
    """The name shared by solvers that would make the same mistakes, such as two versions of one."""
    name, _, options = label.partition(":")
    return label if name == "external" and options else name


@dataclass(frozen=True)
class Known:
    """What is certain whatever the solvers say: the count, or else a number that it reaches."""

    count: int | None = None
    at_least: int = 0

    @classmethod
    def listed_by(cls, runs: Collection[Run]) -> "Known":
        """The least count that these runs prove, by their checked solutions and any `more`."""
        different = {str(solution) for run in runs for solution in run.solutions or ()}
        reached = (len(run.solutions or ()) + 1 for run in runs if run.more)
        return cls(at_least=max([len(different), *reached]))


@dataclass(frozen=True)
class Verdict:
    """The judge's ruling: solvable, unsolvable or unknown, and the claims that are `amiss`."""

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
    least = max(known.count or 0, known.at_least, any(claim.checked for claim in claims))
    proved = not least and any(claim.proved for claim in claims)

    def wrong(claim: Claim) -> Kind | None:
        if claim.status == Status.UNSOLVABLE:
            return Kind.VERDICT if least else None
        if claim.status != Status.SOLVABLE:
            return _FAILED.get(claim.status)
        if claim.count is not None and (
            claim.count < least or known.count not in (None, claim.count)
        ):
            return Kind.COUNT
        return Kind.VERDICT if proved else None

    amiss = {claim: kind for claim in claims if (kind := wrong(claim))}
    standing = [claim for claim in claims if claim.status.decided and claim not in amiss]
    if len({claim.status for claim in standing}) > 1:
        amiss |= dict.fromkeys(standing, Kind.DISPUTED_VERDICT)
        return Verdict(Status.UNKNOWN, None, None, amiss)
    heard = [claim for claim in standing if claim.trusted]
    denied = any(claim.status == Status.UNSOLVABLE for claim in heard)
    if not least and (proved or known.count == 0 or denied):
        voices = len({claim.voice for claim in heard}) + (known.count == 0)
        support = Support.PROVED if proved else Support.CONFIRMED if voices > 1 else Support.CLAIMED
        return Verdict(Status.UNSOLVABLE, 0, support, amiss)
    counting = [claim for claim in standing if claim.count is not None]
    count = next((claim.count for claim in counting if claim.trusted), known.count)
    if len({claim.count for claim in counting}) > 1:
        amiss |= dict.fromkeys(counting, Kind.DISPUTED_COUNT)
        count = None
    return Verdict(Status.SOLVABLE if least or heard else Status.UNKNOWN, count, None, amiss)


def any_amiss(patterns: Iterable[Iterable[tuple[Status, int | None]]]) -> bool:
    """Whether a study has a failure, given each of its instances' statuses and counts."""
    return any(judge([Claim(*said) for said in pattern]).amiss for pattern in patterns)
