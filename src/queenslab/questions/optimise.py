"""Which solution is best? A run that a limit stops is `solvable`, with the best that it found.

cost   an objective, negated if it is maximised, so that less is always better
floor  a bound, likewise: a claim that no solution costs less
"""

from collections.abc import Collection, Sequence
from dataclasses import replace
from math import ceil, floor, isfinite
from numbers import Integral, Real
from typing import Any

from queenslab.constraints.objective import sign_of
from queenslab.core.instance import Instance, Solution
from queenslab.core.run import Conditions, Outcome
from queenslab.core.solver import Answer, Found, Mode, Status
from queenslab.errors import brief
from queenslab.limits import LARGEST_NUMBER
from queenslab.questions.decide import HAS_SOLUTIONS, Decide
from queenslab.questions.question import BadAnswerError, Claim, Fields, Kind, Known

_A_BOUND = "a bound"


class Optimise(Decide):
    mode = Mode.OPTIMISE
    doing = "optimising"
    stops_split = ()

    def is_asked(self, conditions: Conditions) -> bool:
        return conditions.optimises and conditions.mode in (Mode.SOLVE, Mode.OPTIMISE)

    def suits(self, instance: Instance | None) -> bool:
        return instance is not None and instance.objective_sense() is not None

    def check(
        self, answer: Answer, status: Status, solution: Solution | None, instance: Instance
    ) -> Fields:
        if not status.has_solution:
            earned = super().check(answer, status, solution, instance)
            is_open = status != Status.UNSOLVABLE and not status.failed
            return earned | {"bound": whole_bound(answer.bound, instance) if is_open else None}
        if solution is None:
            raise BadAnswerError(f"the answer says {status}, yet it has no solution to check")
        objective = instance.objective_of(solution)
        bound = objective if status == Status.OPTIMAL else whole_bound(answer.bound, instance)
        status = Status.OPTIMAL if bound == objective else status
        told = {"solution": solution, "objective": objective, "bound": bound}
        return {"status": status, "message": answer.message, **told}

    def stopped(self, earned: Fields, status: Status) -> Fields:
        """A proof that comes after the limit does not count."""
        is_proof = earned["status"] == Status.OPTIMAL
        return {"status": status, "bound": None if is_proof else earned.get("bound")}

    def with_found(self, outcome: Outcome, found: list[Found]) -> Outcome:
        if not found or outcome.status == Status.WRONG:
            return outcome
        best, message = found[-1], outcome.message
        status: Status = outcome.status
        assert best.objective is not None
        bounds = [x for x in (outcome.bound, *(one.bound for one in found)) if x is not None]
        bound = max(bounds, key=lambda x: best.sign * x, default=None)
        if status == Status.MEMOUT:
            message = message or "it was stopped at the memory limit"
        if bound is not None and best.sign * bound > best.sign * best.objective:
            claim = "optimal" if (status, outcome.bound) == (Status.OPTIMAL, bound) else _A_BOUND
            status = Status.WRONG
            message = f"it called {bound:,} {claim}, but it had itself found {best.objective:,}"
        elif status == Status.UNSOLVABLE:
            status, message = Status.ERROR, HAS_SOLUTIONS
        elif status != Status.OPTIMAL and not status.failed:
            status = Status.SOLVABLE
        return replace(
            outcome,
            status=status,
            message=message,
            solution=best.solution,
            objective=best.objective,
            bound=bound,
            improvements=[[x.seconds, x.objective] for x in found],
        )

    def is_final(self, status: str) -> bool:
        return status in (Status.OPTIMAL, Status.UNSOLVABLE)

    def combine(self, whole: Instance, parts: Sequence[Outcome], are_all: bool) -> Fields:
        sign = sign_of(whole.objective_sense())
        solved = [part for part in parts if part.objective is not None]
        if not solved:
            return super().combine(whole, parts, are_all)
        best = min(solved, key=lambda part: sign * (part.objective or 0))
        floors = [sign * part.bound for part in solved if part.bound is not None]
        bound = sign * min(floors) if are_all and len(floors) == len(solved) else None
        return {
            "status": Status.OPTIMAL if bound == best.objective else Status.SOLVABLE,
            "solution": best.solution,
            "objective": best.objective,
            "bound": bound,
            "improvements": [[sum(part.seconds for part in parts), best.objective]],
        }

    def establish(self, claims: Collection[Claim], known: Known) -> Known:
        costs = [x for x in (known.cost, *(claim.cost for claim in claims)) if x is not None]
        return replace(known, cost=min(costs), at_least=known.at_least or 1) if costs else known

    def convict(self, claim: Claim, known: Known) -> Kind | None:
        if claim.floor is None or known.cost is None or claim.floor <= known.cost:
            return None
        said_optimal = claim.status in (Status.OPTIMAL, Status.WRONG) and not claim.beat_own_bound
        return Kind.OPTIMUM if said_optimal else Kind.BOUND

    def disputes(self, standing: Collection[Claim]) -> dict[Claim, Kind]:
        """Of two different optima, the solution of one convicts the other."""
        return {}


def beat_own_bound(status: str, message: object) -> bool:
    """Whether a run is `wrong` for a bound that it beat, rather than for an optimum."""
    return status == Status.WRONG and f" {_A_BOUND}, but it had itself found " in str(message)


def whole_bound(bound: Any, instance: Instance) -> int | None:
    """A solver's bound as an integer. A fraction is rounded the safe way, and infinity is none."""
    if bound is None:
        return None
    if isinstance(bound, bool) or not isinstance(bound, Real):
        raise BadAnswerError(f"bound: expected a number, found {brief(bound)}")
    rounded = ceil if instance.objective_sense() == "maximise" else floor
    if isinstance(bound, Integral) or isfinite(bound):
        whole = int(bound if isinstance(bound, Integral) else rounded(float(bound)))
        return whole if abs(whole) < LARGEST_NUMBER else None
    return None


OPTIMISE = Optimise()
