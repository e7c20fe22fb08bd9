from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from queenslab.cli import options
from queenslab.cli.output import say, show, show_json

if TYPE_CHECKING:
    from queenslab.checking.findings import Finding
    from queenslab.checking.mix import Maker

MOST_LISTED = 30


def check(
    files: options.Files = None,
    *,
    reading: options.Reading,
    sampling: options.Sampling,
    specs: options.Solvers = None,
    models: options.Models = None,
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
    """Cross-check solvers and models: say which is wrong, and shrink the case.

    With no input it spends half a minute on a seeded mix of instances: ours, or those of
    --plugin, --problem or --generator. The default solvers are backtrack, cpsat, sat and
    constraint; a lone solver is checked against ours. A run may take 10 s, or 2 s in a mix.

    \b
    Example:
      queenslab check -s mine.py -o failures
      queenslab check --plugin seating.py
    """
    import sys
    from pathlib import Path

    from queenslab.checking.check import Settings, run_check
    from queenslab.cli.reading import study_inputs, use_plugins
    from queenslab.plugins.models import describe_models
    from queenslab.plugins.solvers import DEFAULT_SOLVERS
    from queenslab.study.inputs import Inputs
    from queenslab.terminal import width_of

    use_plugins(reading.plugins)
    makers, params = ([], {}) if files else _own_mix(reading, sampling)
    settings = Settings(
        specs=specs or DEFAULT_SOLVERS,
        seconds=seconds,
        seed=sampling.seed,
        makers=makers,
        params=params,
        count=count,
        prove=prove,
        folder=None if folder is None else Path(folder),
        time_limit=time_limit,
        memory_limit=memory_limit,
        jobs=jobs,
        models=describe_models(models),
    )
    inputs = Inputs() if makers else study_inputs(files, reading, sampling)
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


def _own_mix(
    reading: options.Reading, sampling: options.Sampling
) -> tuple[list["Maker"], dict[str, str]]:
    """The makers that the flags name and the parameters that they pin, unless they give a grid."""
    from queenslab.checking.mix import makers_of, parameters_taken
    from queenslab.cli.reading import parameters
    from queenslab.core.parameters import REQUIRED
    from queenslab.plugins.problems import used_generators, used_problems

    params = parameters(reading, sampling.counts)
    if "n" in params or sampling.free is not None or reading.types_squares:
        return [], {}
    makers = makers_of(reading.problem, sampling.generator)
    makers = makers or [one for name in used_generators() for one in makers_of(None, name)]
    makers = makers or [one for name in used_problems() for one in makers_of(name)]
    taken = [one for maker in makers for one in parameters_taken(maker).values()]
    whole = params and all(one.name in params or one.default is not REQUIRED for one in taken)
    return ([], {}) if whole else (makers, params)
