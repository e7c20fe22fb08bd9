"""What `solve` shows of an optimisation: each improvement, and what the runs come to."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from queenslab.checking.judge import Verdict
from queenslab.cli.output import say
from queenslab.constraints.objective import sign_of
from queenslab.harness.progress import Meter
from queenslab.harness.schedule import Finished, UnderWay

MOST_AT_ONCE = 5
"""Of the improvements that have come since the last look, only the latest are shown."""


class ImprovementMeter(Meter):
    """A progress meter for one instance, which also says each solver's improvements."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._said: Counter[str] = Counter()

    def update(self, done: float, finished: Iterable[Finished], runs: Sequence[UnderWay]) -> None:
        finished = list(finished)
        for run in runs:
            steps = [(x.seconds, x.objective) for x in run.found[self._said[run.solver] :]]
            self._say(run.solver, steps)
        for one in finished:
            all_steps = (one.result.outcome and one.result.outcome.improvements) or []
            self._say(one.solver.label, all_steps[self._said[one.solver.label] :])
        super().update(done, finished, runs)

    def _say(self, solver: str, steps: Sequence[Sequence[Any]]) -> None:
        self._said[solver] += len(steps)
        for seconds, objective in steps[-MOST_AT_ONCE:]:
            if objective is not None:
                say(f"{solver} found {objective:,} after {seconds:.2f} s")


def last_line(sense: str, verdict: Verdict) -> str | None:
    """Such as "optimal: 44", or "best found 47; at least 41"."""
    sign = sign_of(sense)
    if verdict.cost is not None and verdict.cost == verdict.floor:
        return f"optimal: {sign * verdict.cost:,}"
    if verdict.cost is None and verdict.floor is None:
        return None
    best = "none found" if verdict.cost is None else f"best found {sign * verdict.cost:,}"
    if verdict.floor is None:
        return f"{best}; not proved optimal"
    return f"{best}; at {'least' if sign > 0 else 'most'} {sign * verdict.floor:,}"
