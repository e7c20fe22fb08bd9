"""Is there a solution? The other questions refine this one, as their answers imply a verdict."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from queenslab.core.instance import Instance, Solution
from queenslab.core.run import Outcome
from queenslab.core.solver import Answer, Mode, Status
from queenslab.errors import call_plugin
from queenslab.questions.question import BadAnswerError, Claim, Fields, Kind, Known, Question

HAS_SOLUTIONS = "the answer says unsolvable, yet it has solutions"


class Decide(Question):
    mode = Mode.SOLVE
    stops_split: tuple[Status, ...] = (Status.SOLVABLE,)

    def check(
        self, answer: Answer, status: Status, solution: Solution | None, instance: Instance
    ) -> Fields:
        if status == Status.OPTIMAL:
            raise BadAnswerError("the answer says optimal, yet the task is not optimising")
        if status == Status.SOLVABLE:
            if solution is None:
                raise BadAnswerError("the answer says solvable, yet it has no solution to check")
            return {"status": status, "solution": solution, "message": answer.message}
        if status != Status.UNSOLVABLE:
            return {"status": status, "message": answer.message}
        if solution is not None:
            raise BadAnswerError(HAS_SOLUTIONS)
        return {"status": status, "message": call_plugin(instance.clash) or answer.message}

    def combine(self, whole: Instance, parts: Sequence[Outcome], are_all: bool) -> Fields:
        for part in parts:
            if part.solution is not None:
                return {"status": Status.SOLVABLE, "solution": part.solution}
        return {"status": Status.UNSOLVABLE if are_all else Status.UNKNOWN}

    def establish(self, claims: Collection[Claim], known: Known) -> Known:
        least = max(known.count or 0, known.at_least, any(claim.checked for claim in claims))
        refuted = not least and any(claim.proved for claim in claims)
        return replace(known, at_least=least, refuted=refuted)

    def convict(self, claim: Claim, known: Known) -> Kind | None:
        is_false = known.refuted if claim.status.has_solution else known.at_least
        return Kind.VERDICT if is_false and claim.status.decided else None

    def disputes(self, standing: Collection[Claim]) -> dict[Claim, Kind]:
        differ = len({claim.status.has_solution for claim in standing}) > 1
        return dict.fromkeys(standing, Kind.DISPUTED_VERDICT) if differ else {}


DECIDE = Decide()
