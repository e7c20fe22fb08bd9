from collections.abc import Mapping
from itertools import islice
from typing import TYPE_CHECKING, Annotated

import typer

from queenslab.cli import options
from queenslab.cli.output import Output, say
from queenslab.errors import InputError, brief
from queenslab.limits import MAX_TRACE_STEPS, USUAL_TRACE_STEPS

if TYPE_CHECKING:
    from queenslab.core.instance import Instance
    from queenslab.study.inputs import Inputs

_TEXT_STEPS = 2_000


def trace(
    file: options.File = None,
    *,
    reading: options.Reading,
    which: Annotated[
        str | None,
        typer.Option(
            "--instance", metavar="WHICH", help="One of many: its position from 1, name or id."
        ),
    ] = None,
    tree: Annotated[
        str | None,
        typer.Option("--tree", metavar="FILE.py[:NAME]", help="Trace a Tree of your own."),
    ] = None,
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
    model: options.Model = None,
    count: Annotated[bool, typer.Option("--count", help="Go on past the first solution.")] = False,
    best: Annotated[bool, typer.Option("--best", help="Look for a tree's highest score.")] = False,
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
            max=MAX_TRACE_STEPS,
            help=f"Cut the trace here: by default {_TEXT_STEPS}, "
            f"or {USUAL_TRACE_STEPS} for a page.",
        ),
    ] = None,
) -> None:
    """Show the search tree, as text or as a page that steps through it.

    \b
    Example:
      queenslab trace -n 6 -o six.html
      queenslab trace -n 6 -s classic:inference=forward
      queenslab trace puzzles.txt --instance 7
      queenslab trace --tree mine.py --count
      echo 3 2 | queenslab trace --exercise n-and-m-1
    """
    from queenslab.cli.reading import named_inputs, use_plugins
    from queenslab.teaching import trace as tracing
    from queenslab.teaching.exercises import find_exercise
    from queenslab.teaching.exercises.reading import standard_input
    from queenslab.teaching.trace.recording import Walk, is_page
    from queenslab.teaching.trace.tree_file import trace_file

    if tree is None and file and (file.endswith(".py") or ".py:" in file):
        tree, file = file, None
    target = Output(output)
    as_page = is_page(output or "")
    max_steps = max_steps or (USUAL_TRACE_STEPS if as_page else _TEXT_STEPS)
    walk: Walk = "best" if best else "count" if count else "first"
    for_instances = {
        "FILE": file not in (None, "-"),
        "-n": reading.size,
        "--queens": reading.queens,
        "--blocked": reading.blocked,
        "--instance": which,
        "-s": spec,
        "-m": model,
    }
    if exercise is not None:
        others = {"--tree": tree, "--count": count, "--best": best}
        _refuse("--exercise reads standard input", for_instances | others)
        traced = tracing.trace_exercise(find_exercise(exercise), standard_input(), max_steps)
    elif tree is not None:
        _refuse("a tree's file says what to search", for_instances | {"-p": reading.params})
        _refuse("--best searches the whole tree", {"--count": best and count})
        use_plugins(reading.plugins)
        traced = trace_file(tree, walk, max_steps)
    else:
        _refuse("only a --tree has scores", {"--best": best})
        with named_inputs([file] if file else None, reading) as inputs:
            instance = _chosen(inputs, which, file if file and file != "-" else "the input")
            traced = tracing.trace(instance, walk, solver=spec, model=model, max_steps=max_steps)
    with target.printing():
        if as_page:
            from queenslab.teaching.trace.page import page

            print(page(traced))
        else:
            print(traced)
    if traced.cut and output not in (None, "-"):
        say(str(traced.verdict))


def _refuse(reason: str, flags: Mapping[str, object]) -> None:
    if given := [flag for flag, value in flags.items() if value]:
        raise InputError(f"{reason}; leave out {' and '.join(given)}")


def _chosen(inputs: "Inputs", which: str | None, source: str) -> "Instance":
    if not (total := len(inputs)):
        raise InputError(f"{source}: it holds no instance")
    choices = f"a position in 1..{total}, a name or an id"
    if which is None and total > 1:
        raise InputError(
            f"{source}: it holds {total:,} instances, and a trace shows one; "
            f"add --instance with {choices}"
        )
    which = "1" if which is None else which.strip()
    if which.isdecimal() and len(which) < 16 and 1 <= int(which) <= total:
        return next(islice(inputs.instances(), int(which) - 1, None))
    found = {
        position: one
        for position, one in enumerate(inputs.instances(), 1)
        if which == one.name or which.lower() == one.id
    }
    if not found:
        raise InputError(f"{source}: it has no instance {brief(which)}; --instance takes {choices}")
    if len({one.id for one in found.values()}) > 1:
        raise InputError(
            f"{source}: {len(found):,} instances are named {brief(which)}; "
            f"give --instance one of their positions, {brief(list(found))}"
        )
    return found[min(found)]
