from typing import Annotated

import typer
from typer import Argument, Option

from queenslab.cli import options
from queenslab.cli.output import show, show_json

Measure = Annotated[
    str,
    Option(
        "--measure",
        metavar="M",
        help="Compare by seconds, cpu_seconds, branches, backtracks or counters.NAME.",
    ),
]


def versus(
    folder: options.StudyFolder,
    first: Annotated[str, Argument(metavar="A", help="The solver to measure against.")],
    second: Annotated[str, Argument(metavar="B", help="The solver to measure.")],
    measure: Measure = "seconds",
    fail_above: Annotated[
        float | None,
        Option(
            "--fail-above",
            metavar="FACTOR",
            help="Exit 1 if the whole interval is above it, or if B answers worse.",
        ),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """B's cost over A's on the same instances, with its 95% interval.

    Name a solver as the report does. One name twice stands for the two versions of it that were
    run last.

    \b
    Example:
      queenslab versus studies/first backtrack sat --fail-above 1.2
    """
    from queenslab.report.study import Study

    found = Study(folder).versus(first, second, measure=measure, fail_above=fail_above)
    if as_json:
        show_json(found.to_json())
    else:
        show(str(found))
    raise typer.Exit(int(found.failed))
