"""The commands as Python functions."""

import atexit
import math
import os
import shlex
import sys
import threading
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from queenslab.core.solver import Mode
from queenslab.errors import InputError, brief
from queenslab.formats import Hints, read_instances
from queenslab.harness.pool import Pool
from queenslab.harness.records import Conditions, Run
from queenslab.plugins.solvers import DEFAULT_SOLVERS, depends_on_files
from queenslab.problems import Instance
from queenslab.study.grid import Grid, Numbers
from queenslab.study.inputs import Inputs, Sources
from queenslab.terminal import progress_bar, say

if TYPE_CHECKING:
    from queenslab.report.study import Study

PathText = str | os.PathLike[str]


def load(
    path: PathText,
    *,
    diagonals: int | None = None,
    n: int | None = None,
    base: int | None = None,
    problem: str | None = None,
    alphabet: str | None = None,
) -> list[Instance]:
    """The instances in a file or folder. The keywords are the reading flags of the commands."""
    hints = Hints(diagonals, n, base, problem, alphabet)
    return [found.instance for found in read_instances(path, hints)]


def generate(
    n: Numbers,
    k: Numbers | None = None,
    *,
    free: Numbers | None = None,
    samples: int = 30,
    seed: int = 0,
    generator: str = "random",
) -> Grid:
    """Random instances, drawn as they are needed: loop over them, or pass them to `compare`."""
    return Grid(n, k, free=free, samples=samples, seed=seed, generator=generator)


def solve(
    instance: Instance,
    solver: PathText = "backtrack",
    *,
    count: bool = False,
    time_limit: float | None = None,
    memory_limit: float | None = None,
    seed: int = 0,
) -> Run:
    """Run one solver in a worker process, which stays warm for the next call.

    `seed` is the solver's seed: a study's repeat R has the seed R.
    """
    require_instance(instance)
    conditions = Conditions.of(count, time_limit, memory_limit)
    spec = os.fspath(solver)
    # Files get edited between calls, and the shared pool serves one caller at a time.
    if depends_on_files(spec) or not _shared_pool_free.acquire(blocking=False):
        with Pool(1, say) as pool:
            return _solve(pool, instance, spec, conditions, seed)
    try:
        return _solve(_shared_pool(os.getpid()), instance, spec, conditions, seed)
    finally:
        _shared_pool_free.release()


def _solve(pool: Pool, instance: Instance, spec: str, conditions: Conditions, seed: int) -> Run:
    [solver] = pool.describe([spec])
    solver.require({instance.problem}, conditions.mode)
    return pool.run(instance, solver, conditions, seed)


_shared_pool_free = threading.Lock()


@cache
def _shared_pool(process: int) -> Pool:
    """One for each process, as a forked child cannot use its parent's pipes."""
    pool = Pool(1, say)
    atexit.register(lambda: pool.close() if os.getpid() == process else None)
    return pool


def compare(
    instances: Sources,
    folder: PathText,
    *,
    solvers: PathText | Iterable[PathText] = DEFAULT_SOLVERS,
    count: bool = False,
    time_limit: float | None = 10,
    memory_limit: float | None = None,
    repeats: int = 1,
    retry_errors: bool = False,
    jobs: int | None = None,
    scheduler: Any = None,
    report: bool = True,
) -> "Study":
    """Run what the study in `folder` still lacks, and write its report.

    `instances` is a grid from `generate`, a path, an instance, or several of these.
    `scheduler` is a Dask scheduler's address, or a `distributed.Client`.
    """
    from queenslab.report.study import Study
    from queenslab.study.plan import run_study

    specs = solver_specs(solvers)
    conditions = Conditions.of(count, time_limit, memory_limit)
    with Inputs(instances) as inputs, progress_bar("comparing", len(inputs)) as progress:
        run_study(
            inputs,
            specs,
            conditions,
            Path(folder),
            command=_command(inputs, folder, specs, conditions, repeats),
            repeats=repeats,
            retry_errors=retry_errors,
            jobs=jobs,
            scheduler=scheduler,
            say=say,
            progress=progress,
        )
    study = Study(folder)
    if report:
        study.report()
    return study


def require_instance(instance: object) -> None:
    if not isinstance(instance, Instance):
        raise InputError(f"expected an instance such as Queens(8), found {brief(instance)}")


def solver_specs(solvers: PathText | Iterable[PathText]) -> list[str]:
    return [
        os.fspath(s) for s in ([solvers] if isinstance(solvers, str | os.PathLike) else solvers)
    ]


def _command(
    inputs: Inputs, folder: PathText, specs: list[str], conditions: Conditions, repeats: int
) -> str:
    """The command that does the same, or failing that, the script that was running."""
    if inputs.arguments is None:
        return shlex.join(["python", *sys.argv])
    words = ["queenslab", "compare", *inputs.arguments, "-o", os.fspath(folder)]
    words += [word for spec in specs for word in ("-s", spec)]
    words += ["--time-limit", f"{conditions.time_limit or math.inf:g}"]
    words += ["--memory-limit", f"{conditions.memory_limit:g}"] if conditions.memory_limit else []
    words += ["--count"] if conditions.mode == Mode.COUNT else []
    words += ["--repeats", str(repeats)] if repeats > 1 else []
    return shlex.join(words)
