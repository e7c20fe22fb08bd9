from typing import Annotated

import typer
from typer import Option

from queenslab.cli import options
from queenslab.cli.output import progress_bar, say, show, show_json


def explain(
    files: options.Files = None,
    *,
    reading: options.Reading,
    spec: Annotated[
        str, Option("--solver", "-s", metavar="SOLVER", help="NAME[:option=value,...] or FILE.py.")
    ] = "backtrack",
    seconds: Annotated[
        float, Option("--for", metavar="SECONDS", help="The time for each instance.")
    ] = 60,
    time_limit: options.TimeLimit = 10,
    memory_limit: options.MemoryLimit = None,
    as_json: options.Json = False,
) -> None:
    """Say why an instance has no solution.

    It shows a count that rules the instance out, if it finds one, and draws a minimal set of
    givens that already leaves no solution. For a solvable instance, it marks the placements that
    every solution has, and those that none has.

    \b
    Example:
      queenslab explain -n 8 --queens "a8 c7 e6 b5 d4"
    """
    import sys

    from queenslab.cli.reading import named_inputs
    from queenslab.core.run import Conditions
    from queenslab.explaining.explain import Explainer
    from queenslab.explaining.explanation import Explanation
    from queenslab.harness.pool import Pool
    from queenslab.questions import DECIDE
    from queenslab.terminal import width_of

    limits = Conditions.of(False, time_limit, memory_limit)
    failed, width = False, width_of(sys.stdout)
    shown: list[str] = []

    def tell(explanation: Explanation) -> None:
        """Show the lines that are new: a counting argument comes ahead of the rest."""
        if not as_json and (lines := explanation.text(width).split("\n")[len(shown) :]):
            show(("\n" if done and not shown else "") + "\n".join(lines))
            shown.extend(lines)

    with named_inputs(files, reading) as inputs, Pool(1, say) as pool:
        [solver] = pool.describe([spec])
        inputs.check_taken([solver], DECIDE)
        explainer = Explainer(pool, solver, limits, seconds)
        with progress_bar("explaining", len(inputs)) as progress:
            for done, instance in enumerate(inputs.instances()):
                shown.clear()
                explanation = explainer.explain(instance, tell)
                if as_json:
                    show_json(explanation.to_json())
                tell(explanation)
                failed |= explanation.failed
                progress(done + 1)
    raise typer.Exit(int(failed))
