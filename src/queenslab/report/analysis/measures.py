"""What contenders can be compared by: a clock, or a count in one unit."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from queenslab.report.wording import capitalised, duration, number

SECONDS, CPU_SECONDS, BRANCHES, BACKTRACKS = "seconds", "cpu_seconds", "branches", "backtracks"
COUNTERS = "counters."
SHORTEST_TIME = 1e-7


@dataclass(frozen=True)
class Measure:
    name: str
    """The name of the measure's column in the table of runs."""
    unit: str = SECONDS
    """What is counted. Backtracks take their branches' unit, and a counter may have none."""
    solvers: tuple[str, ...] = ()
    """The contenders that count in this unit. It is empty for a clock, which all have."""
    floor: float = SHORTEST_TIME
    """The cost that stands in for zero, which has no logarithm."""
    to_proof: bool = False
    """Whether the runs optimise, so that a run's cost is that of its proof."""

    @property
    def is_clock(self) -> bool:
        return is_clock(self.name)

    @property
    def is_limited(self) -> bool:
        """Whether the time limit caps this measure, so that all are stopped at the same cost."""
        return self.name == SECONDS

    @property
    def noun(self) -> str:
        if self.is_clock:
            return ("time" if self.is_limited else "CPU time") + " to proof" * self.to_proof
        if self.name == BRANCHES:
            return self.unit
        if self.name == BACKTRACKS:
            usual = {"placements": BACKTRACKS, "decisions": "conflicts"}
            return usual.get(self.unit, f"backtracks ({self.unit})")
        counter = self.name.removeprefix(COUNTERS)
        return counter if self.unit in ("", counter) else f"{counter} ({self.unit})"

    @property
    def title(self) -> str:
        return f"Branches ({self.unit})" if self.name == BRANCHES else capitalised(self.noun)

    @property
    def unsolved(self) -> str:
        """The word for a run that did not answer its question."""
        return "unproved" if self.to_proof else "unsolved"

    @property
    def timed_out(self) -> str:
        """The words for what such a run did at the limit, though it may have had a solution."""
        return "had no proof in time" if self.to_proof else "timed out"

    @property
    def kind(self) -> str:
        """The ending of the names of this measure's columns in tables."""
        return SECONDS if self.is_clock else "count"

    def show(self, cost: float) -> str:
        return duration(cost) if self.is_clock else number(0 if self.is_zero(cost) else cost)

    def is_zero(self, cost: float) -> bool:
        return cost < self.floor * (1 + 1e-9)

    def amounts(self, costs: "pd.Series[float]") -> "pd.Series[float]":
        """The costs with their zeros put back."""
        return costs if self.is_clock else costs.mask(costs <= self.floor, 0)


TIME = Measure(SECONDS)


def is_clock(name: str) -> bool:
    return name in (SECONDS, CPU_SECONDS)


def measures_of(runs: pd.DataFrame, to_proof: bool) -> Iterator[Measure]:
    """The measures that these runs have. Among a count's units, the commonest comes first."""
    yield Measure(SECONDS, to_proof=to_proof)
    if runs[CPU_SECONDS].count():
        yield Measure(CPU_SECONDS, to_proof=to_proof)
    for name in [BRANCHES, BACKTRACKS, *(x for x in runs.columns if x.startswith(COUNTERS))]:
        values = runs[name].astype(float)
        if values.lt(0).any():
            continue
        floor = min(1, values[values > 0].min()) / 2
        counted = runs.loc[values.notna(), ["solver", "branch_unit", "counter_units"]]
        sharing: dict[str, list[str]] = {}
        for solver, unit, declared in sorted(counted.drop_duplicates("solver").to_numpy().tolist()):
            if name.startswith(COUNTERS):
                units = json.loads(declared) if pd.notna(declared) else {}
                unit = units.get(name.removeprefix(COUNTERS), "")
            sharing.setdefault(unit if pd.notna(unit) else BRANCHES, []).append(solver)
        for unit in sorted(sharing, key=lambda unit: -len(sharing[unit])):
            yield Measure(name, unit, tuple(sharing[unit]), floor, to_proof)
