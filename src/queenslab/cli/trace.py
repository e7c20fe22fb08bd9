import os
from contextlib import suppress
from typing import Annotated

import typer

from queenslab.cli import options
from queenslab.cli.output import output_to, say, show

_TEXT_STEPS, _PAGE_STEPS, _MOST_STEPS = 2_000, 20_000, 100_000
_PAGE_SUFFIXES, _TEXT_SUFFIXES = (".html", ".htm"), (".txt", "")


def trace(
    file: options.File = None,
    *,
    reading: options.Reading,
    exercise: Annotated[
        str | None,
        typer.Option("--exercise", metavar="NAME", help="Trace this exercise on standard input."),
    ] = None,
    spec: Annotated[
        str | None,
        typer.Option(
            "--solver",
            "-s",
            metavar="SOLVER",
            help="Trace classic[:option=value,...], and show the domains.",
        ),
    ] = None,
    count: Annotated[
        bool, typer.Option("--count", help="Go on past an instance's first solution.")
    ] = False,
    output: Annotated[
        str | None,
        typer.Option("--output", "-o", metavar="FILE", help="Write a page (.html) or text (.txt)."),
    ] = None,
    max_steps: Annotated[
        int | None,
        typer.Option(
            "--max-steps",
            metavar="N",
            min=1,
            max=_MOST_STEPS,
            help=f"Cut the trace here: by default {_TEXT_STEPS}, or {_PAGE_STEPS} for a page.",
        ),
    ] = None,
) -> None:
    """Show the search tree, as text or as a page that steps through it.

    \b
    Example:
      queenslab trace -n 6 -o six.html
      queenslab trace -n 6 -s classic:inference=forward
      echo 3 2 | queenslab trace --exercise n-and-m-1
    """
    from queenslab.cli.reading import named_inputs
    from queenslab.errors import InputError
    from queenslab.teaching.exercises import find_exercise
    from queenslab.teaching.exercises.reading import standard_input
    from queenslab.teaching.trace import trace_exercise, trace_instance, trace_solver
    from queenslab.teaching.trace.text import text_lines

    if output and _is_input(output, file):
        raise InputError(f"-o {output}: that is the input; name another file")
    suffix = os.path.splitext(output or "")[1].lower()
    if suffix not in _PAGE_SUFFIXES + _TEXT_SUFFIXES:
        raise InputError(f"-o {output}: cannot write {suffix}; use .html for a page, or .txt")
    as_page = suffix in _PAGE_SUFFIXES
    max_steps = max_steps or (_PAGE_STEPS if as_page else _TEXT_STEPS)
    if exercise is None:
        with named_inputs([file] if file else None, reading) as inputs:
            if len(inputs) != 1:
                raise InputError(f"{file or '-n'}: expected one instance, found {len(inputs):,}")
            instance = next(inputs.instances())
            if spec is None or spec == "textbook":
                traced = trace_instance(instance, count, max_steps)
            else:
                traced = trace_solver(instance, spec, count, max_steps)
    elif file not in (None, "-") or reading.size or reading.types_squares or count or spec:
        raise InputError(
            "--exercise reads standard input: leave out FILE, -n, --queens, -s and --count"
        )
    else:
        traced = trace_exercise(find_exercise(exercise), standard_input(), max_steps)
    with output_to(output):
        if as_page:
            from queenslab.teaching.trace.page import page

            print(page(traced))
        else:
            show("\n".join(text_lines(traced)))
    if traced.cut and output not in (None, "-"):
        say(traced.outcome)


def _is_input(output: str, file: str | None) -> bool:
    with suppress(OSError):  # One of them does not exist.
        source = os.stat(0 if file is None or file == "-" else file)
        return os.path.isfile(output) and os.path.samestat(source, os.stat(output))
    return False
