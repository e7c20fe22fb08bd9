"""The command line. Each command parses, calls and prints, and imports its work when it runs."""

import io
import os
import signal
import sys
from collections.abc import Callable
from functools import wraps
from typing import Annotated

import typer

from queenslab import __version__
from queenslab.cli import (
    check,
    compare,
    convert,
    exercise,
    explain,
    export,
    generate,
    report,
    solve,
    solvers,
    trace,
)
from queenslab.cli.output import say
from queenslab.errors import InputError


def _with_exit_status(command: Callable[..., None]) -> Callable[..., None]:
    """Turn what is no fault of the program into a message and an exit status."""

    @wraps(command)
    def run(**arguments: object) -> None:
        try:
            try:
                command(**arguments)
            finally:
                sys.stdout.flush()
        except InputError as error:
            say(f"error: {error}")
            sys.exit(2)
        except OSError as error:
            # Python flushes once more on exit, so give it somewhere to write.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            if isinstance(error, BrokenPipeError):
                sys.exit(128 + signal.SIGPIPE)
            say(f"error: {error.filename or 'writing failed'}: {error.strerror}")
            sys.exit(2)
        except KeyboardInterrupt:
            sys.exit(128 + signal.SIGINT)

    return run


app = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    solvers.solvers,
    solve.solve,
    generate.generate,
    check.check,
    compare.compare,
    report.report,
    export.export,
    convert.convert,
    explain.explain,
    trace.trace,
    exercise.exercise,
):
    app.command()(_with_exit_status(command))


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"queenslab {__version__}")
        raise typer.Exit


@app.callback()
def overview(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Run, cross-check and compare constraint solvers on queens completion and Sudoku.

    \b
    Example:
      queenslab solve -n 8 --queens "b4 d5"
    """


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    app(prog_name="queenslab")
