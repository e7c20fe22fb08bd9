from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from queenslab.cli import options
from queenslab.cli.output import say, show, show_json

if TYPE_CHECKING:
    from queenslab.evidence.results import Finding

MOST_LISTED = 30


def check(
    files: options.Files = None,
    *,
    reading: options.Reading,
    sampling: options.Sampling,
    specs: options.Solvers = None,
    seconds: Annotated[
        float | None, Option("--for", metavar="SECONDS", help="How long to go on checking.")
    ] = None,
    prove: Annotated[
        bool, Option("--prove", help="Check a DRUP proof of each unsolvable instance.")
    ] = False,
    folder: Annotated[
        str | None, Option("--output", "-o", metavar="DIR", help="Save failing cases and proofs.")
    ] = None,
    count: options.Count = False,
    time_limit: options.TimeLimit = None,
    memory_limit: options.MemoryLimit = None,
    jobs: options.Jobs = None,
    as_json: options.Json = False,
) -> None:
    """Cross-check solvers: say which is wrong, and shrink the case.

    With no input it spends half a minute on a seeded mix of instances. The default solvers are
    backtrack, cpsat, sat and constraint; a lone solver is checked against ours. A run may take
    10 s, or 2 s in the default mix.

    \b
    Example:
      queenslab check -s mine.py -o failures
    """
    import sys
    from pathlib import Path

    from queenslab.cli.reading import study_inputs
    from queenslab.evidence.checking import Settings, run_check
    from queenslab.evidence.wording import width_of
    from queenslab.plugins.solvers import DEFAULT_SOLVERS

    settings = Settings(
        specs=specs or DEFAULT_SOLVERS,
        seconds=seconds,
        seed=sampling.seed,
        problem=reading.problem,
        count=count,
        prove=prove,
        folder=None if folder is None else Path(folder),
        time_limit=time_limit,
        memory_limit=memory_limit,
        jobs=jobs,
    )
    inputs = study_inputs(files, reading, sampling)
    has_input = len(inputs) > 0
    list_all = has_input and len(inputs) <= MOST_LISTED
    disputes, width = 0, width_of(sys.stderr if as_json else sys.stdout)

    def tell(finding: "Finding") -> None:
        nonlocal disputes
        disputes += finding.dispute is not None
        if as_json:
            show_json(finding.to_json())
            return
        if list_all or (finding.dispute and disputes <= MOST_LISTED):
            show(finding.text(width))
        for failure in finding.failures:
            show(f"{failure.text(width)}\n")

    with inputs:
        outcome = run_check(inputs if has_input else None, settings, tell)
    (say if as_json else show)(outcome.summary(width))
    raise typer.Exit(int(not outcome.passed))
