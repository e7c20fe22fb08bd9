import sys
from typing import Annotated

from typer import Option

from queenslab.cli import options
from queenslab.cli.output import output_to

FORMATS = ("jsonl", "param", "board", "dimacs", "minizinc")


def convert(
    to: Annotated[str, Option("--to", metavar="FORMAT", help=", ".join(FORMATS) + ".")],
    files: options.Files = None,
    *,
    reading: options.Reading,
    output: options.OutputFile = None,
) -> None:
    """Rewrite instances in another format.

    \b
    Example:
      queenslab convert -n 8 --queens "b4 d5" --to dimacs -o nauck.cnf
    """
    from queenslab.cli.reading import named_inputs
    from queenslab.errors import InputError, unknown
    from queenslab.formats import jsonl
    from queenslab.lowering import writers
    from queenslab.plugins.problems import redrawn
    from queenslab.problems import unmarked
    from queenslab.problems.queens import param

    by_format = (
        jsonl.write,
        param.write,
        unmarked.write,
        writers.write_dimacs,
        writers.write_minizinc,
    )
    if to not in FORMATS:
        raise unknown("format", to, FORMATS)
    write = by_format[FORMATS.index(to)]
    with named_inputs(files, reading) as inputs:
        if len(inputs) > 1 and to not in ("jsonl", "board"):
            raise InputError(f"{to} holds one instance, not {len(inputs):,}; use --to jsonl")
        if len(inputs.problems) > 1 and to == "board":
            raise InputError("a file of drawn boards holds one problem; use --to jsonl")
        # A writer refuses before its first line, so this finds any refusal before any output.
        for instance in inputs.instances():
            try:
                next(write(instance))
            except InputError as error:
                raise InputError(f"{instance.name or instance.id}: {error}") from None
        with output_to(output):
            for instance in inputs.instances():
                # JSON has sorted a generated board's diagonals, but its origin knows their order.
                source = to == "param" and redrawn(instance)
                sys.stdout.writelines(write(source or instance))
