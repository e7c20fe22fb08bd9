from typing import TYPE_CHECKING, Annotated

import typer

from queenslab.cli import options
from queenslab.cli.output import progress_bar, say, show, show_json

if TYPE_CHECKING:
    from queenslab.core.instance import Instance
    from queenslab.core.run import Run


def solve(
    files: options.Files = None,
    *,
    reading: options.Reading,
    specs: options.Solvers = None,
    count: options.Count = False,
    seed: Annotated[
        int, typer.Option("--seed", metavar="SEED", help="The solver's seed, as in repeat SEED.")
    ] = 0,
    time_limit: options.TimeLimit = None,
    memory_limit: options.MemoryLimit = None,
    jobs: options.Jobs = None,
    as_json: options.Json = False,
) -> None:
    """Run a solver (backtrack by default) and draw the solution.

    \b
    Example:
      queenslab solve -n 8 --queens "b4 d5" -s cpsat --count
    """
    from queenslab.cli.reading import named_inputs
    from queenslab.core.run import Conditions
    from queenslab.evidence.judge import Claim, judge
    from queenslab.harness.pool import Pool

    conditions = Conditions.of(count, time_limit, memory_limit)
    failed = unanswered = False
    sat_out: set[str] = set()
    with named_inputs(files, reading) as inputs, Pool(jobs, say) as pool:
        solvers = pool.describe(specs or ["backtrack"])
        inputs.check_taken(solvers, conditions.mode)
        with progress_bar("solving", len(inputs)) as progress:
            results = pool.runs(inputs.instances(), solvers, conditions, seed)
            for done, (instance, runs, declined) in enumerate(results):
                for solver, reason in declined.items():
                    if not runs:
                        say(f"error: {reason}")
                    elif solver not in sat_out:
                        say(reason)
                unanswered |= bool(declined) and not runs
                sat_out.update(declined)
                if as_json:
                    for run in runs:
                        show_json(run.to_json())
                elif runs or not declined:
                    show(("\n" if done else "") + _picture(instance, runs))
                verdict = judge(list(map(Claim.of, runs)))
                if verdict.disagreement:
                    say(f"solvers disagree on {instance.id}; `queenslab check` says who errs")
                failed |= bool(verdict.amiss)
                progress(done + 1)
    raise typer.Exit(1 if failed else 2 * unanswered)


def _picture(instance: "Instance", runs: list["Run"]) -> str:
    from queenslab.core.picture import picture_of, title

    solution = next((run.solution for run in runs if run.status.decided and run.solution), None)
    return "\n".join([title(instance), picture_of(instance, solution).text, *map(str, runs)])
