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
    sizes: options.Sizes = None,
    counts: options.Counts = None,
    free: options.Free = None,
    samples: options.Samples = 30,
    seed: options.Seed = 0,
    generator: options.Generator = "random",
    queens: options.TypedQueens = None,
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
    diagonals: options.Diagonals = None,
    base: options.Base = None,
    problem: options.Problem = None,
    alphabet: options.Alphabet = None,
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

    from queenslab.cli.reading import hints_from, study_inputs
    from queenslab.evidence.checking import Settings, run_check
    from queenslab.evidence.wording import width_of
    from queenslab.plugins.solvers import DEFAULT_SOLVERS

    settings = Settings(
        specs=specs or DEFAULT_SOLVERS,
        seconds=seconds,
        seed=seed,
        problem=problem,
        count=count,
        prove=prove,
        folder=None if folder is None else Path(folder),
        time_limit=time_limit,
        memory_limit=memory_limit,
        jobs=jobs,
    )
    hints = hints_from(files, sizes, diagonals, base, problem, alphabet)
    inputs = study_inputs(
        files, sizes, queens, hints,
        counts=counts, free=free, samples=samples, seed=seed, generator=generator,
    )  # fmt: skip
    has_input = bool(files) or sizes is not None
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
