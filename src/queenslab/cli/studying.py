"""What the commands that write a study share."""

import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn

import typer

from queenslab.checking.judge import any_amiss
from queenslab.cli.options import Running
from queenslab.cli.output import say, show, show_json
from queenslab.errors import InputError
from queenslab.study.description import Description
from queenslab.study.plan import run_study
from queenslab.study.results import Results


def folder_at(text: str) -> Path:
    if not text:
        raise InputError("-o: the folder's name is empty")
    return Path(text)


def this_command() -> str:
    return shlex.join(["queenslab", *sys.argv[1:]])


def run_and_conclude(description: Description, folder: Path, flags: Running) -> NoReturn:
    with resumable() as command:
        statuses = run_study(
            description,
            folder,
            command=command,
            retry_errors=flags.retry_errors,
            jobs=flags.jobs,
            scheduler=flags.scheduler,
        )
        tally = ", ".join(f"{runs:,} {status}" for status, runs in sorted(statuses.items()))
        say(f"{statuses.total():,} new runs" + (f": {tally}" if tally else ": all were stored"))
        conclude(folder, not flags.no_report, flags.as_json)


@contextmanager
def resumable() -> Iterator[str]:
    """Yield this command line, and after Ctrl-C tell the user that running it again resumes."""
    command = this_command()
    try:
        yield command
    except KeyboardInterrupt:
        say(f"Interrupted. Finished runs are stored; to go on, run the same command:\n  {command}")
        raise


def conclude(folder: Path, with_report: bool, as_json: bool = False) -> NoReturn:
    """Print what was asked for, and exit with 1 if the study holds a failure."""
    results = Results(folder)
    failed = any_amiss(results.claims())
    if with_report:
        from queenslab.report.study import Study

        study = Study(folder)
        path = study.report()
        (say if as_json else show)(f"{study.summary()}\n{path}")
        failed |= study.failed
    elif failed:
        say(f"a run crashed, was wrong or is disputed; see `queenslab report {folder}`")
    if as_json:
        for row in results.rows():
            show_json(row)
    raise typer.Exit(int(failed))
