import shlex
import sys
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from queenslab.cli import options
from queenslab.cli.output import progress_bar, say, show, show_json

if TYPE_CHECKING:
    from queenslab.study.results import Results


def compare(
    folder: Annotated[str, Option("--output", "-o", metavar="DIR", help="The study's folder.")],
    files: options.Files = None,
    *,
    reading: options.Reading,
    sampling: options.Sampling,
    specs: options.Solvers = None,
    count: options.Count = False,
    time_limit: options.TimeLimit = 10,
    memory_limit: options.MemoryLimit = None,
    repeats: Annotated[
        int, Option("--repeats", metavar="R", help="Runs of each solver, with other seeds.")
    ] = 1,
    retry_errors: Annotated[
        bool, Option("--retry-errors", help="Make the stored runs that crashed again.")
    ] = False,
    jobs: options.Jobs = None,
    scheduler: Annotated[
        str | None, Option("--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler.")
    ] = None,
    no_report: Annotated[bool, Option("--no-report", help="Only store the runs.")] = False,
    as_json: options.Json = False,
) -> None:
    """Run a study into DIR and write its report.

    Running it again does only what is missing. The default solvers are backtrack, cpsat, sat
    and constraint.

    \b
    Example:
      queenslab compare -n 8..16 -s backtrack -s sat -o studies/first
    """
    from pathlib import Path

    from queenslab.cli.reading import study_inputs
    from queenslab.core.run import Conditions
    from queenslab.errors import InputError
    from queenslab.plugins.solvers import DEFAULT_SOLVERS
    from queenslab.study.plan import run_study
    from queenslab.study.results import Results

    conditions = Conditions.of(count, time_limit, memory_limit)
    command = shlex.join(["queenslab", *sys.argv[1:]])
    if not folder:
        raise InputError("-o: the folder's name is empty")
    inputs = study_inputs(files, reading, sampling)
    if not len(inputs):
        raise InputError("give instance files, or a grid such as -n 8..16")
    try:
        with inputs, progress_bar("comparing", len(inputs)) as progress:
            statuses = run_study(
                inputs,
                specs or DEFAULT_SOLVERS,
                conditions,
                Path(folder),
                command=command,
                repeats=repeats,
                retry_errors=retry_errors,
                jobs=jobs,
                scheduler=scheduler,
                say=say,
                progress=progress,
            )
        tally = ", ".join(f"{runs:,} {status}" for status, runs in sorted(statuses.items()))
        say(f"{statuses.total():,} new runs" + (f": {tally}" if tally else ": all were stored"))
        failed = _conclude(Results(folder), not no_report, as_json)
    except KeyboardInterrupt:
        say(f"Interrupted. Finished runs are stored; to go on, run the same command:\n  {command}")
        raise
    raise typer.Exit(int(failed))


def _conclude(results: "Results", with_report: bool, as_json: bool) -> bool:
    """Print what was asked for, and say whether the study holds a failure."""
    from queenslab.evidence.judge import any_amiss

    failed = any_amiss(results.claims())
    if with_report:
        from queenslab.report.study import Study

        study = Study(results.folder)
        path = study.report()
        (say if as_json else show)(f"{study.summary()}\n{path}")
        failed |= study.failed
    elif failed:
        say(f"a run crashed, was wrong or is disputed; see `queenslab report {results.folder}`")
    if as_json:
        for row in results.rows():
            show_json(row)
    return failed
