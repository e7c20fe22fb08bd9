import sys
from typing import Annotated

from typer import Option

from queenslab.cli import options
from queenslab.cli.output import Output, progress_bar


def generate(
    flags: options.Parameters,
    sampling: options.Sampling,
    output: options.OutputFile = None,
    as_json: Annotated[bool, Option("--json", help="Changes nothing: it is JSON anyway.")] = False,
) -> None:
    """Write random instances as JSON Lines.

    \b
    Example:
      queenslab generate -n 8..20:4 -k 3 --samples 10 -o boards.jsonl
    """
    from queenslab.cli import reading
    from queenslab.formats import jsonl

    target = Output(output)
    grid = reading.grid(reading.parameters(flags, sampling.counts), sampling)
    with target.printing(), progress_bar("generating", len(grid)) as progress:
        for done, instance in enumerate(grid, 1):
            sys.stdout.writelines(jsonl.write(instance))
            progress(done)
