"""Timing one solver on a list of instances, and printing times side by side."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from queenslab import Status
from queenslab.core.instance import Instance
from queenslab.core.run import Conditions
from queenslab.core.solver import Mode
from queenslab.harness.pool import Pool
from queenslab.terminal import say

C_SOLVER = "C"


class Timing(NamedTuple):
    """`seconds` includes building the model. A run that did not finish counts at its limit."""

    status: Status
    seconds: float
    solutions: int | None = None
    branches: int | None = None


class Earlier(str):
    """The folder of another checkout. It stands for that one's `backtrack`, in its own harness."""


def measure(
    solver: str, instances: Iterable[Instance], conditions: Conditions, jobs: int = 1
) -> list[Timing]:
    if solver == C_SOLVER:
        return _measure_c(instances, conditions)
    if isinstance(solver, Earlier):
        return _measure_earlier(Path(solver), instances, conditions)
    timings = []
    with Pool(jobs, say) as pool:
        for instance, [run], _ in pool.runs(instances, pool.describe([solver]), conditions):
            if run.status.failed:
                raise SystemExit(f"{instance.id}: {run}")
            seconds = run.seconds if run.status.decided else conditions.time_limit
            timings.append(Timing(run.status, seconds, run.count, run.branches))
    return timings


def in_turns(
    solvers: Sequence[str], instances: Sequence[Instance], conditions: Conditions, rounds: int
) -> list[list[Timing]]:
    """Print and return each solver's timings: for each instance, the median of an odd few rounds.

    The solvers take turns, so that a slow spell of the machine falls on all of them.
    """
    results = [[measure(s, instances, conditions) for s in solvers] for _ in range(rounds)]
    medians = []
    for solver, repeats in zip(solvers, zip(*results, strict=True), strict=True):
        by_instance = zip(*repeats, strict=True)
        medians.append([sorted(t, key=attrgetter("seconds"))[rounds // 2] for t in by_instance])
        _require_agreement(solver, medians[-1], medians[0])
        print_row(solver, medians[-1])
    return medians


def _measure_earlier(
    checkout: Path, instances: Iterable[Instance], conditions: Conditions
) -> list[Timing]:
    command = [sys.executable, "-m", "queenslab", "solve", "-", "--json", "--jobs", "1"]
    command += ["--time-limit", str(conditions.time_limit)]
    command += ["--count"] * (conditions.mode == Mode.COUNT)
    path = os.pathsep.join(str(checkout.resolve() / folder) for folder in ("src", "solvers"))
    # Release 0.1.0 refuses the origins that later ones write.
    records = ({k: x for k, x in one.to_json().items() if k != "origin"} for one in instances)
    output = subprocess.run(
        command,
        input="\n".join(map(json.dumps, records)),
        env=os.environ | {"PYTHONPATH": path},
        stdout=subprocess.PIPE,
        text=True,
    ).stdout
    return [
        Timing(Status(run["status"]), run["seconds"], run["count"], run["branches"])
        for run in map(json.loads, output.splitlines())
    ]


def _measure_c(instances: Iterable[Instance], conditions: Conditions) -> list[Timing]:
    with tempfile.TemporaryDirectory() as folder:
        program, source = Path(folder, "rows"), Path(__file__).with_name("rows.c")
        compiler = os.environ.get("CC", "cc")
        subprocess.run([compiler, "-O3", "-march=native", "-o", program, source], check=True)
        return [_run_c(program, instance, conditions) for instance in instances]


def _run_c(program: Path, instance: Instance, conditions: Conditions) -> Timing:
    """The C solver gets the model for nothing, and times its own search."""
    model = instance.model()
    words = [conditions.mode, instance.n, len(model.variables)]
    for row, columns in zip(model.variables, model.domains(), strict=True):
        words += [row, sum(1 << column for column in columns)]
    try:
        output = subprocess.check_output(
            program, input=" ".join(map(str, words)), text=True, timeout=conditions.time_limit
        )
    except subprocess.TimeoutExpired:
        return Timing(Status.TIMEOUT, conditions.time_limit)
    solutions, seconds = output.split()
    status = Status.SOLVABLE if int(solutions) else Status.UNSOLVABLE
    return Timing(status, float(seconds), int(solutions) if conditions.mode == Mode.COUNT else None)


def total(timings: Sequence[Timing]) -> float:
    return sum(timing.seconds for timing in timings)


def unfinished(timings: Sequence[Timing]) -> int:
    return sum(not timing.status.decided for timing in timings)


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1e3:.3g} ms"


def print_heading(title: str) -> None:
    print(f"\n{title}")
    _print_cells(
        "", "runs", "solvable", "unfinished", "median", "quartiles", "slowest", "total", "branches"
    )


def print_row(label: str, timings: Sequence[Timing]) -> None:
    seconds = [timing.seconds for timing in timings]
    low, median, high, slowest = map(duration, np.quantile(seconds, [0.25, 0.5, 0.75, 1]))
    branches = [timing.branches for timing in timings]
    _print_cells(
        label,
        len(timings),
        sum(timing.status == Status.SOLVABLE for timing in timings),
        unfinished(timings),
        median,
        f"{low} – {high}",
        slowest,
        duration(total(timings)),
        "n/a" if None in branches else f"{sum(branches):,}",
    )


def _print_cells(label: str, *cells: object) -> None:
    widths = (6, 8, 10, 9, 20, 9, 9, 14)
    aligned = (f"{cell:>{width}}" for cell, width in zip(cells, widths, strict=True))
    print(f"  {label:<40}", *aligned, flush=True)


def print_ratio(name: str, peer: Sequence[Timing], ours: Sequence[Timing], target: float) -> None:
    """The ratio of the totals, and the median of the instances' ratios."""
    ratio = total(peer) / total(ours)
    median = np.median([a.seconds / b.seconds for a, b in zip(peer, ours, strict=True)])
    bound = "at least " if unfinished(peer) else ""
    met = verdict(ratio >= target and not unfinished(ours))
    print(f"  {bound}{ratio:,.2f}× {name} (median {median:,.2f}×); target {target:g}×: {met}")


def verdict(met: bool) -> str:
    return "met" if met else "MISSED"


def _require_agreement(solver: str, peer: Sequence[Timing], ours: Sequence[Timing]) -> None:
    for position, (a, b) in enumerate(zip(peer, ours, strict=True)):
        both_decided = a.status.decided and b.status.decided
        if both_decided and (a.status, a.solutions) != (b.status, b.solutions):
            raise SystemExit(f"{solver} disagrees on instance {position}: {a} against {b}")
