"""How far a long `solve` has come, and how long the rest may take."""

import time
from collections.abc import Iterable, Sequence

from queenslab.harness.schedule import Finished, UnderWay
from queenslab.terminal import ShowProgress, duration

_LONGEST_ESTIMATE = 10 * 365 * 24 * 3600


class Meter:
    """Shows the progress of `total` runs, called `noun`. Some may be `done` from the start.

    The estimate takes the pace so far for that of the rest. There is none before some progress.
    """

    def __init__(
        self,
        show: ShowProgress,
        total: int,
        noun: str,
        time_limit: float | None,
        done: int = 0,
    ) -> None:
        self._show, self._total, self._noun, self._limit = show, total, noun, time_limit
        self._before = done
        self._done = float(done)
        self._made = time.monotonic()
        self._working_since: float | None = None

    def update(self, done: float, finished: Iterable[Finished], runs: Sequence[UnderWay]) -> None:
        """Show progress after `done` more runs have `finished`, while `runs` are under way."""
        now = time.monotonic()
        self._done += done
        reached = min(self._total, self._done + sum(run.share or 0 for run in runs))
        gained = reached - self._before
        if gained and self._working_since is None:
            # The time that the solver took to warm up says nothing of the pace.
            ages = [x.result.outcome.seconds for x in finished if x.result.outcome]
            self._working_since = now - max([0, *ages, *(run.seconds for run in runs)])
        alone = self._total == 1
        if alone and not runs:
            if not self._done:
                self._show(None, "warming up")
            return
        words = [] if alone else [f"{int(self._done + 1e-6):,}/{self._total:,} {self._noun}"]
        words.append(duration(runs[0].seconds if alone else now - self._made))
        if alone and self._limit:
            words[-1] += f" of at most {duration(self._limit)}"
        if alone and runs[0].found and (best := runs[0].found[-1].objective) is not None:
            words.append(f"best {best:,}")
        if gained and self._working_since is not None:
            left = (now - self._working_since) * (self._total - reached) / gained
            words.append(
                f"about {duration(left)} left" if left < _LONGEST_ESTIMATE else "years left"
            )
        self._show(None if alone and not gained else reached / self._total, ", ".join(words))
