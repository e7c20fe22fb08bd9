"""How many solutions are there?"""

from collections.abc import Collection, Sequence

from queenslab.core.instance import Instance, Solution
from queenslab.core.run import Outcome
from queenslab.core.solver import Answer, Mode, Status
from queenslab.errors import call_plugin
from queenslab.questions.decide import HAS_SOLUTIONS, Decide
from queenslab.questions.question import (
    Abilities,
    BadAnswerError,
    Claim,
    Fields,
    Kind,
    Known,
    counter,
)

_LARGEST_COUNT = 10**1000


class Count(Decide):
    mode = Mode.COUNT
    flags = ("--count",)
    doing = "counting solutions"
    stops_split = ()

    def refusal(self, solver: Abilities) -> str | None:
        return None if solver.can_count else "cannot count solutions"

    def check(
        self, answer: Answer, status: Status, solution: Solution | None, instance: Instance
    ) -> Fields:
        if status not in (Status.SOLVABLE, Status.UNSOLVABLE):
            return super().check(answer, status, solution, instance)
        count = counter("count", answer.count, _LARGEST_COUNT)
        if status == Status.UNSOLVABLE:
            if count:
                raise BadAnswerError(HAS_SOLUTIONS)
            return super().check(answer, status, solution, instance) | {"count": 0}
        if not count:
            hint = "; a solver that cannot count sets can_count = False" if count is None else ""
            raise BadAnswerError(f"the answer says solvable, yet its count is {count}{hint}")
        if solution is None and (clash := call_plugin(instance.clash)):
            return {"status": Status.WRONG, "message": f"it counted solutions, but {clash}"}
        return {"status": status, "solution": solution, "count": count, "message": answer.message}

    def combine(self, whole: Instance, parts: Sequence[Outcome], are_all: bool) -> Fields:
        count = sum(part.count or 0 for part in parts)
        verdict = Status.SOLVABLE if count else Status.UNSOLVABLE
        status = verdict if are_all else Status.UNKNOWN
        return super().combine(whole, parts, are_all) | {"status": status, "count": count}

    def convict(self, claim: Claim, known: Known) -> Kind | None:
        count = claim.count if claim.status == Status.SOLVABLE else None
        if count is not None and (count < known.at_least or known.count not in (None, count)):
            return Kind.COUNT
        return None

    def disputes(self, standing: Collection[Claim]) -> dict[Claim, Kind]:
        counting = [claim for claim in standing if claim.count is not None]
        differ = len({claim.count for claim in counting}) > 1
        return dict.fromkeys(counting, Kind.DISPUTED_COUNT) if differ else {}


COUNT = Count()
