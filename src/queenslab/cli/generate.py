import sys
from typing import Annotated

from typer import Option

from queenslab.cli import options
from queenslab.cli.output import progress_bar


def generate(
    sizes: Annotated[
        str, Option("-n", metavar="SIZES", help="Board sizes: 30, 8,12,16, 1..30 or 8..80:4.")
    ],
    counts: options.Counts = None,
    free: options.Free = None,
    samples: options.Samples = 30,
    seed: options.Seed = 0,
    generator: options.Generator = "random",
    output: options.OutputFile = None,
    as_json: Annotated[bool, Option("--json", help="Changes nothing: it is JSON anyway.")] = False,
) -> None:
    """Write random instances as JSON Lines.

    \b
    Example:
      queenslab generate -n 8..20:4 -k 3 --samples 10 -o boards.jsonl
    """
    from queenslab.cli.output import output_to
    from queenslab.formats import jsonl
    from queenslab.study.grid import Grid

    grid = Grid(sizes, counts, free=free, samples=samples, seed=seed, generator=generator)
    with output_to(output), progress_bar("generating", len(grid)) as progress:
        for done, instance in enumerate(grid, 1):
            sys.stdout.writelines(jsonl.write(instance))
            progress(done)
