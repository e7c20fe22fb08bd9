from typing import TYPE_CHECKING, Annotated

import typer

from queenslab.cli import options
from queenslab.cli.output import progress_bar, say, show, show_json

if TYPE_CHECKING:
    from queenslab.harness.records import Run
    from queenslab.problems import Instance


def solve(
    files: options.Files = None,
    size: options.Size = None,
    queens: options.TypedQueens = None,
    specs: options.Solvers = None,
    count: options.Count = False,
    seed: Annotated[
        int, typer.Option("--seed", metavar="SEED", help="The solver's seed, as in repeat SEED.")
    ] = 0,
    time_limit: options.TimeLimit = None,
    memory_limit: options.MemoryLimit = None,
    jobs: options.Jobs = None,
    as_json: options.Json = False,
    diagonals: options.Diagonals = None,
    base: options.Base = None,
    problem: options.Problem = None,
    alphabet: options.Alphabet = None,
) -> None:
    """Run a solver (backtrack by default) and draw the board.

    \b
    Example:
      queenslab solve -n 8 --queens "b4 d5" -s cpsat --count
    """
    from queenslab.cli.reading import hints_from, named_inputs
    from queenslab.harness.pool import Pool
    from queenslab.harness.records import Conditions

    conditions = Conditions.of(count, time_limit, memory_limit)
    hints = hints_from(files, size, diagonals, base, problem, alphabet)
    failed = False
    with named_inputs(files, size, queens, hints) as inputs, Pool(jobs, say) as pool:
        solvers = pool.describe(specs or ["backtrack"])
        inputs.check_taken(solvers, conditions.mode)
        with progress_bar("solving", len(inputs)) as progress:
            results = pool.runs(inputs.instances(), solvers, conditions, seed)
            for done, (instance, runs) in enumerate(results):
                if as_json:
                    for run in runs:
                        show_json(run.to_json())
                else:
                    show(("\n" if done else "") + _picture(instance, runs))
                disputed = len({(run.status, run.count) for run in runs if run.status.decided}) > 1
                if disputed:
                    say(f"solvers disagree on {instance.id}; `queenslab check` says who errs")
                failed |= disputed or any(run.status.failed for run in runs)
                progress(done + 1)
    raise typer.Exit(int(failed))


def _picture(instance: "Instance", runs: list["Run"]) -> str:
    from queenslab.problems.drawing import LARGEST_DRAWN, draw_text

    solution = next((run.solution for run in runs if run.status.decided and run.solution), None)
    title = f"{instance.problem}, n = {instance.n}, id {instance.id}"
    lines = [f"{instance.name}: {title}" if instance.name else title, draw_text(instance, solution)]
    if solution and instance.n > LARGEST_DRAWN:
        lines.append(f"solution: {solution}")
    return "\n".join([*lines, *map(str, runs)])
