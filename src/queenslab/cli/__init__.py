"""The command line. Each command parses, calls and prints, and imports its work when it runs."""

import inspect
import io
import os
import signal
import sys
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from functools import wraps
from typing import Annotated, Any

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
    merge,
    problems,
    report,
    run,
    solve,
    solvers,
    trace,
    versus,
)
from queenslab.cli.output import say
from queenslab.errors import InputError, blame


def _with_shared_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of each dataclass among the parameters, and gather them again."""
    own = inspect.signature(command).parameters
    groups: dict[str, Any] = {
        name: one.annotation for name, one in own.items() if is_dataclass(one.annotation)
    }

    @wraps(command)
    def wrapped(**arguments: object) -> None:
        for name, group in groups.items():
            arguments[name] = group(*(arguments.pop(field.name) for field in fields(group)))
        command(**arguments)

    flags = [
        flag.replace(kind=flag.KEYWORD_ONLY)
        for name, one in own.items()
        for flag in (
            inspect.signature(groups[name]).parameters.values() if name in groups else [one]
        )
    ]
    shown: Any = wrapped
    shown.__signature__ = inspect.Signature(flags)
    shown.__annotations__ = {flag.name: flag.annotation for flag in flags}
    return wrapped


def _with_exit_status(command: Callable[..., None]) -> Callable[..., None]:
    """Turn what is no fault of the program into a message and an exit status."""

    @wraps(command)
    def wrapped(**arguments: object) -> None:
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
        except typer.Exit:
            raise
        except KeyboardInterrupt:
            sys.exit(128 + signal.SIGINT)
        except Exception as error:
            from queenslab.plugins.problems import plugin_files

            if not (mistake := blame(error, plugin_files())):
                raise
            say(f"error: {mistake}")
            sys.exit(2)

    return wrapped


app = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    solvers.solvers,
    problems.problems,
    solve.solve,
    generate.generate,
    check.check,
    compare.compare,
    run.run,
    merge.merge,
    report.report,
    versus.versus,
    export.export,
    convert.convert,
    explain.explain,
    trace.trace,
    exercise.exercise,
):
    app.command()(_with_exit_status(_with_shared_flags(command)))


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
    """Run, cross-check and compare constraint solvers on queens completion and your problems.

    \b
    Example:
      queenslab solve -n 8 --queens "b4 d5"
    """


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    app(prog_name="queenslab")
