"""Which solutions are there? The solver is asked to decide, and `harness/listing.py` asks again."""

from collections.abc import Collection
from dataclasses import replace

from queenslab.core.run import Conditions, Outcome, Run
from queenslab.core.solver import Found, Status
from queenslab.questions.decide import Decide
from queenslab.questions.question import Abilities, Known


class List(Decide):
    def is_asked(self, conditions: Conditions) -> bool:
        return bool(conditions.solutions)

    def refusal(self, solver: Abilities) -> str | None:
        if not solver.keeps_count:
            return "cannot list solutions, as its model leaves some out"
        reason = "is incomplete: it cannot rule solutions out, so it cannot list them"
        return None if solver.complete else reason

    def with_found(self, outcome: Outcome, found: list[Found]) -> Outcome:
        listed = [one.solution for one in found if one.solution is not None]
        first = listed[0] if listed and outcome.status != Status.WRONG else outcome.solution
        return replace(outcome, solution=first, solutions=listed)


def count_in(run: Outcome) -> int | None:
    """The count that a run claims. A list that is said to be whole claims its length."""
    return len(run.solutions or ()) if run.more is False else run.count


def known_from(runs: Collection[Run]) -> Known:
    """What the runs' lists prove. Each solution was checked, as was the one behind a `more`."""
    different = {str(solution) for run in runs for solution in run.solutions or ()}
    reached = (len(run.solutions or ()) + 1 for run in runs if run.more)
    return Known(at_least=max([len(different), *reached]))


LIST = List()
