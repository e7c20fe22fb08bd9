"""One contender's cost over another's, in all of a study's families: a gate for a solver's CI."""

import math
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

import pandas as pd

from queenslab.errors import InputError, brief
from queenslab.report import leaders
from queenslab.report.analysis import Analysis
from queenslab.report.conclusions import unlike_machines
from queenslab.report.contenders import called, only_one
from queenslab.report.evidence import WRONG_ANSWERS
from queenslab.report.measures import Measure
from queenslab.report.pairs import Pairing, bound, margin_for, pairing
from queenslab.report.statistics import FEWEST_PAIRS, paired_ratio
from queenslab.report.wording import counted, factor, listed, wrapped


@dataclass(frozen=True)
class Versus:
    """The geometric mean of `second`'s cost over `first`'s, with its 95% interval.

    `failed` says whether it fails the gate, if one was set.
    """

    first: str
    second: str
    measure: str
    unit: str
    ratio: float
    low: float
    high: float
    instances: int
    bound: str
    left_out: int
    both_zero: int
    fail_above: float | None
    failed: bool
    text: str

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"high": self.high if math.isfinite(self.high) else None}

    def __str__(self) -> str:
        return wrapped(self.text.splitlines())


def versus(analysis: Analysis, a: str, b: str, name: str, fail_above: float | None) -> Versus:
    if fail_above is not None and not 0 < fail_above < math.inf:
        raise InputError(f"the factor to fail above must be over 0, found {brief(fail_above)}")
    first, second = _the_two(analysis, a, b)
    analysis.check_measure(name)
    views = [
        view
        for findings in analysis.families
        for view in findings.views(name)
        if {first, second} <= set(view.family.solvers)
    ]
    if not views:
        raise InputError(_why_not(analysis, first, second, name))
    if len(units := {view.measure.unit for view in views}) > 1:
        raise InputError(f"{name} are in different units in this study: {listed(sorted(units))}")
    measure = views[0].measure
    pairs = _pooled([pairing(view.family, first, second) for view in views], measure)
    if pairs.costs.empty:
        raise InputError(
            f"{first} and {second} cannot be compared on any instance: they have none in "
            "common, or on each one of them failed or was stopped"
        )
    ratio, low, high = paired_ratio(pairs.costs[second], pairs.costs[first])
    sign = bound(*pairs.cut_short[[first, second]].sum())
    instances = counted(len(pairs.costs), "instance")
    lines = [
        f"{leaders.as_much(measure, second, leaders.BOUNDS[sign] + factor(ratio), first)}.",
        f"95% interval {factor(low)} to {factor(high)}; geometric mean over {instances}."
        if math.isfinite(high)
        else f"{instances}: an interval takes {FEWEST_PAIRS}, so no ratio can fail a gate.",
        *leaders.caveats(measure, sign, pairs.left_out, pairs.both_zero),
        *_cautions(analysis, first, second, measure),
    ]
    failed = False
    if fail_above is not None:
        if fail_above < (margin := margin_for(views[0].family, pairs.costs[second])) > 1:
            lines.append(f"Two runs of one program can differ by {factor(margin)} in these times.")
        broken = len(_faults(analysis, second)) > 0
        failed = broken or low > fail_above
        where = "above" if low > fail_above else "not all above"
        reason = (
            f"{second} was wrong or crashed"
            if broken
            else f"the interval is {where} {fail_above:g}×"
        )
        lines.append(f"{'Failed' if failed else 'Passed'}: {reason}.")
    figures = ratio, low, high, len(pairs.costs), sign, pairs.left_out, pairs.both_zero
    return Versus(first, second, name, measure.unit, *figures, fail_above, failed, "\n".join(lines))


def _the_two(analysis: Analysis, a: str, b: str) -> tuple[str, str]:
    """One name twice stands for its two latest versions."""
    if a == b and len(versions := called(analysis.runs, a)) > 1:
        return versions[-2], versions[-1]
    first, second = only_one(analysis.runs, a), only_one(analysis.runs, b)
    if first == second:
        raise InputError(f"the study has only one version of {first}; name two solvers")
    return first, second


def _why_not(analysis: Analysis, first: str, second: str, name: str) -> str:
    units = {
        solver: view.measure.noun
        for findings in analysis.families
        for view in findings.views(name)
        for solver in view.family.solvers
    }
    if without := [solver for solver in (first, second) if solver not in units]:
        return f"{without[0]} has no {name} in this study"
    if units[first] != units[second]:
        return f"{first} counts {units[first]} and {second} counts {units[second]}: unlike units"
    return f"{first} and {second} have no instance in common"


def _pooled(parts: list[Pairing], measure: Measure) -> Pairing:
    """A family in which both counted only zeros is a tie, unless another has more to tell."""
    left_out, both_zero = (sum(x) for x in zip(*(part[2:] for part in parts), strict=True))
    if not measure.is_clock:
        idle = [part.costs.empty or measure.is_zero(part.costs.max().max()) for part in parts]
        if not all(idle):
            both_zero += sum(len(part.costs) for part, x in zip(parts, idle, strict=True) if x)
            parts = [part for part, x in zip(parts, idle, strict=True) if not x]
    costs, cut_short = pd.concat(x.costs for x in parts), pd.concat(x.cut_short for x in parts)
    return Pairing(costs, cut_short, left_out, both_zero)


def _faults(analysis: Analysis, solver: str) -> pd.DataFrame:
    faults = analysis.faults
    return faults[faults["solver"].eq(solver) & faults["fault"].isin([*WRONG_ANSWERS, "crash"])]


def _cautions(analysis: Analysis, first: str, second: str, measure: Measure) -> Iterator[str]:
    runs = analysis.runs[analysis.runs["solver"].isin([first, second])]
    for solver in first, second:
        if faulty := _faults(analysis, solver)["entry"].nunique():
            yield f"{solver} was wrong or crashed on {counted(faulty, 'instance')}."
    solved = runs.groupby(["entry", "mode", "solver"], observed=True)["solved"].all().unstack()
    if behind := (solved[first].eq(True) & solved[second].eq(False)).sum():
        yield f"{second} did not solve {counted(behind, 'instance')} that {first} solved."
    if runs["fault"].astype(str).str.startswith("disputed").any():
        yield "Some of their answers are disputed: see `queenslab report`."
    if measure.is_clock:
        yield from (f"{one.headline} {one.detail}" for one in unlike_machines(runs))
