"""Cross-checking solvers, and explaining instances."""

from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

from queenslab.api import PathText, require_instance, solver_specs
from queenslab.evidence.checking import Settings, run_check
from queenslab.evidence.explaining import Explainer
from queenslab.evidence.explanation import Explanation
from queenslab.evidence.outcome import Check
from queenslab.evidence.results import Finding
from queenslab.harness.pool import Pool
from queenslab.harness.records import Conditions
from queenslab.plugins.solvers import DEFAULT_SOLVERS
from queenslab.problems import Instance
from queenslab.study.inputs import Inputs, Sources
from queenslab.terminal import say


def check(
    instances: Sources | None = None,
    folder: PathText | None = None,
    *,
    solvers: PathText | Iterable[PathText] = DEFAULT_SOLVERS,
    seconds: float | None = None,
    seed: int = 0,
    count: bool = False,
    prove: bool = False,
    time_limit: float | None = None,
    memory_limit: float | None = None,
    jobs: int | None = None,
) -> Check:
    """Cross-check solvers on `instances`, or for half a minute on the mix that `seed` chooses.

    Failing cases and proofs are saved in `folder`. The result is true if the check passed.
    """
    settings = Settings(
        specs=solver_specs(solvers),
        seconds=seconds,
        seed=seed,
        count=count,
        prove=prove,
        folder=None if folder is None else Path(folder),
        time_limit=time_limit,
        memory_limit=memory_limit,
        jobs=jobs,
    )
    findings: list[Finding] = []
    with nullcontext() if instances is None else Inputs(instances) as inputs:
        outcome = run_check(inputs, settings, findings.append)
    return replace(outcome, findings=tuple(findings))


def explain(
    instance: Instance,
    solver: PathText = "backtrack",
    *,
    seconds: float = 60,
    time_limit: float | None = 10,
    memory_limit: float | None = None,
) -> Explanation:
    """A minimal set of givens that makes it unsolvable, or what its solutions have in common.

    `seconds` bounds the whole explanation, and `time_limit` each of its runs.
    """
    require_instance(instance)
    limits = Conditions.of(False, time_limit, memory_limit)
    with Pool(1, say) as pool:
        [info] = pool.describe(solver_specs(solver))
        info.require({instance.problem}, limits.mode)
        return Explainer(pool, info, limits, seconds).explain(instance)
