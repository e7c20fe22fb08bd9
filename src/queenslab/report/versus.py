"""One contender's cost over another's, in all of a study's families: a gate for a solver's CI."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from numbers import Real
from typing import Any

import pandas as pd
from scipy.special import bdtr

from queenslab.errors import InputError, brief
from queenslab.report.analysis.evidence import DISPUTES, WRONG_ANSWERS
from queenslab.report.analysis.family import Family
from queenslab.report.analysis.findings import Analysis
from queenslab.report.analysis.measures import Measure
from queenslab.report.analysis.optimising import ROUND, answers
from queenslab.report.analysis.pairs import Pairing, bound, margin_for, pairing
from queenslab.report.analysis.solver_labels import called, marked, only_one
from queenslab.report.analysis.statistics import paired_ratio
from queenslab.report.prose.conclusions import unlike_machines
from queenslab.report.prose.ranking_text import BOUNDS, NO_INTERVAL, as_much, caveats
from queenslab.report.wording import counted, factor, listed, wrapped

LOSS_ALPHA = 0.005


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
        ends = {"ratio": self.ratio, "high": self.high}
        return asdict(self) | {name: None for name, x in ends.items() if not math.isfinite(x)}

    def __str__(self) -> str:
        return wrapped(self.text.splitlines())


def versus(
    analysis: Analysis,
    a: str,
    b: str,
    name: str,
    fail_above: float | None,
    turns: Mapping[int, str] | None = None,
) -> Versus:
    """Compare `b` with `a`. `turns` has the solvers' names by id, in the order last run."""
    if fail_above is not None and not (isinstance(fail_above, Real) and 0 < fail_above < math.inf):
        raise InputError(f"the factor to fail above must be over 0, found {brief(fail_above)}")
    first, second = _the_two(analysis, a, b, turns or {})
    analysis.check_measure(name)
    if a == b and (idle := _idle_version(analysis, second, turns or {})):
        if fail_above is None:
            raise InputError(idle)
        return _without_ratio(second, a, name, fail_above, idle)
    views = [
        view
        for findings in analysis.families
        for view in findings.views(name)
        if {first, second} <= set(view.family.solvers)
    ]
    if len(units := {view.measure.unit for view in views}) > 1:
        raise InputError(f"{name} are in different units in this study: {listed(sorted(units))}")
    parts = [_paired(view.family, first, second) for view in views]
    failure = _failure(analysis, first, second) if fail_above else ""
    if all(part.costs.empty for part in parts):
        if not failure:
            raise InputError(_why_not(analysis, first, second, name, bool(views)))
        return _without_ratio(first, second, name, fail_above, failure)
    measure = views[0].measure
    pairs = _pooled(parts, measure)
    different = analysis.runs["subject"][analysis.runs["entry"].isin(pairs.costs.index)].nunique()
    ratio, low, high = paired_ratio(pairs.costs["second"], pairs.costs["first"], 1, different)
    sign = bound(*pairs.cut_short.sum())
    instances = counted(len(pairs.costs), "instance")
    shown = [marked(solver, analysis.wrong) for solver in (first, second)]
    lines = [
        f"{as_much(measure, shown[1], BOUNDS[sign] + factor(ratio), shown[0])}.",
        f"95% interval {factor(low)} to {factor(high)}; geometric mean over {instances}."
        if math.isfinite(high)
        else f"Too few instances: {different}. {NO_INTERVAL}",
        *caveats(measure, sign, pairs.left_out, pairs.both_zero),
        *_cautions(analysis, first, second, measure),
    ]
    if fail_above is not None:
        if ratio > fail_above and math.isinf(high) and not failure:
            raise InputError(f"{' '.join(lines[:2])} The gate needs more instances")
        if fail_above < (margin := margin_for(views[0].family, pairs.costs["second"])) > 1:
            lines.append(f"Two runs of one program can differ by {factor(margin)} in these times.")
        if low > fail_above:
            failure = failure or f"the interval is above {fail_above:g}×"
        what = "the interval is not all" if math.isfinite(high) else "the ratio is not"
        passed = f"Passed: {what} above {fail_above:g}×."
        lines.append(f"Failed: {failure}." if failure else passed)
    figures = ratio, low, high, len(pairs.costs), sign, pairs.left_out, pairs.both_zero
    verdict = fail_above, bool(failure), "\n".join(lines)
    return Versus(first, second, name, measure.unit, *figures, *verdict)


def _without_ratio(
    first: str, second: str, name: str, fail_above: float | None, failure: str
) -> Versus:
    text = f"{first} and {second} have no {name} to compare.\nFailed: {failure}."
    return Versus(
        first, second, name, "", math.nan, 0, math.inf, 0, "", 0, 0, fail_above, True, text
    )


def _idle_version(analysis: Analysis, latest: str, turns: Mapping[int, str]) -> str:
    """The reason to refuse a comparison, if a version without runs came after the `latest`."""
    run = analysis.runs[analysis.runs["solver"].eq(latest)].iloc[0]
    versions = [id for id, name in turns.items() if name == run["solver_name"]]
    if versions and versions[-1] not in analysis.solver_ids:
        return f"the last version of {run['solver_name']} has no runs: it declined or never ran"
    return ""


def _the_two(analysis: Analysis, a: str, b: str, turns: Mapping[int, str]) -> tuple[str, str]:
    """The two contenders. One name twice means its last two versions, or its only one."""
    runs = analysis.runs
    if a != b:
        return only_one(runs, a), only_one(runs, b)
    known = runs.drop_duplicates("solver").sort_values("solver_id")
    # A label is one version's alone.
    names = known["solver_name"][known["solver"].isin(called(runs, a))]
    known = known[known["solver_name"].isin(names)]
    turn = known["solver_id"].map({solver: place for place, solver in enumerate(turns)})
    latest = known["solver"].loc[turn.sort_values(kind="stable").index].tolist()[-2:]
    return latest[0], latest[-1]


def _paired(family: Family, first: str, second: str) -> Pairing:
    costs, cut_short, *counts = pairing(family, first, second)
    sides = ["first", "second"]
    return Pairing(costs.set_axis(sides, axis=1), cut_short.set_axis(sides, axis=1), *counts)


def _failure(analysis: Analysis, first: str, second: str) -> str:
    """The reason why a gate fails although no ratio shows it, if there is one."""
    if len(_faults(analysis, second)):
        return f"{second} was wrong or crashed"
    if disputed := _disputed(analysis.runs, first, second):
        return f"the verdict or count of {second} is disputed on {counted(disputed, 'instance')}"
    if missing := _missing(analysis.runs, first, second):
        return (
            f"{second} declined or did not run {counted(missing, 'instance')} that {first} solved"
        )
    lost, gained = _lost_and_gained(analysis, first, second)
    # A sign test, since of two equal solvers either can miss a limit by a hair.
    if lost and bdtr(gained, lost + gained, 0.5) < LOSS_ALPHA:
        return f"{second} did not solve {counted(lost, 'instance')} that {first} solved"
    worse, better = _worse_and_better(analysis, first, second)
    if worse and bdtr(better, worse + better, 0.5) < LOSS_ALPHA:
        return f"{second} found a worse objective than {first} on {counted(worse, 'instance')}"
    return ""


def _worse_and_better(analysis: Analysis, first: str, second: str) -> tuple[int, int]:
    """On how many different instances the second's objective is worse, and on how many better.

    Any solution is better than none. Most of the repeats decide.
    """
    leads = []
    for family in (one.family for one in analysis.families if one.family.optimises):
        table = answers(family.runs, family.instances["limit"])
        table = table.assign(subject=family.runs["subject"]).set_index(["subject", *ROUND])
        sides = (table["loss"][table["solver"].eq(solver)] for solver in (first, second))
        one, other = next(sides).align(next(sides), join="inner")
        lead = other.lt(one).astype("Int64") - other.gt(one).astype("Int64")
        leads.append(lead.fillna(other.notna().astype(int) - one.notna().astype(int)))
    if not leads:
        return 0, 0
    net = pd.concat(leads).groupby("subject").sum()
    return int(net.lt(0).sum()), int(net.gt(0).sum())


def _objectives(analysis: Analysis, first: str, second: str) -> Iterator[str]:
    worse, better = _worse_and_better(analysis, first, second)
    if worse or better:
        yield (
            f"{second} found a better objective than {first} on {counted(better, 'instance')}, "
            f"and a worse one on {worse:,}."
        )


def _disputed(runs: pd.DataFrame, first: str, second: str) -> int:
    """The instances on which the second's answer is in dispute, and the first's is not the same."""
    runs = runs[runs["fault"].isin(DISPUTES) & runs["trusted"]]
    answers: dict[int, dict[str, set[str]]] = {}
    for subject, solver, *answer in runs[["subject", "solver", "status", "count"]].to_numpy():
        answers.setdefault(subject, {}).setdefault(str(answer), set()).add(solver)
    return sum(
        len(said) > 1 and any(second in who and first not in who for who in said.values())
        for said in answers.values()
    )


def _missing(runs: pd.DataFrame, first: str, second: str) -> int:
    """The instances that the first solved and on which the second has no run, as is due."""
    own = runs[runs["solver"].eq(second)]
    answered = runs["solved"] | runs["objective"].notna()
    due = runs[runs["solver"].eq(first) & answered & runs["mode"].isin(own["mode"])]
    if not own["complete"].all():
        due = due[~due["unsolvable"]]
    # It cannot be run on a version of a plugin that has since been edited.
    outdated = due["problem"].isin(own["problem"]) & due["plugin_version"].notna()
    due = due[~outdated | due["plugin_version"].isin(own["plugin_version"])]
    asked, ran = (set(zip(x["subject"], x["mode"], strict=True)) for x in (due, own))
    return len(asked - ran)


def _lost_and_gained(analysis: Analysis, first: str, second: str) -> tuple[int, int]:
    """Of the different instances that both are judged on, those that only one solved."""
    keys = ["subject", "mode", "solver"]
    runs = pd.concat(one.family.timed[[*keys, "solved"]] for one in analysis.families)
    runs = runs[runs["solver"].isin([first, second])].astype({"solver": str})
    solved = runs.groupby(keys)["solved"].all().unstack().reindex(columns=[first, second]).dropna()
    before, after = solved.to_numpy(bool).T
    return int((before & ~after).sum()), int((after & ~before).sum())


def _why_not(analysis: Analysis, first: str, second: str, name: str, both_have_it: bool) -> str:
    if both_have_it and analysis.runs["objective"].count():
        why = f"{first} and {second} have no instance in common with a proof to compare."
        return " ".join([why, *_objectives(analysis, first, second)]).removesuffix(".")
    if both_have_it:
        return (
            f"{first} and {second} cannot be compared on any instance: they have none in "
            "common, or on each one of them failed or was stopped"
        )
    units = {
        solver: view.measure.noun
        for findings in analysis.families
        for view in findings.views(name)
        for solver in view.family.solvers
    }
    if without := [solver for solver in (first, second) if solver not in units]:
        why = ", as it was wrong or crashed" * bool(len(_faults(analysis, without[0])))
        return f"{without[0]} has no {name} in this study{why}"
    if units[first] != units[second]:
        return f"{first} counts {units[first]} and {second} counts {units[second]}: unlike units"
    return f"{first} and {second} have no instance in common"


def _pooled(parts: list[Pairing], measure: Measure) -> Pairing:
    """Pool the families' pairs. One with only zeros counts as a tie only if all are so."""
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
    versions = runs.drop_duplicates("solver").set_index("solver")
    if first == second:
        yield f"The study has only one version of {first}, which is compared with itself."
    elif versions["solver_name"].nunique() == 1:
        yield from (f"{x} is version {versions['solver_version'][x]}." for x in (first, second))
    for solver in versions.index:
        if faulty := _faults(analysis, solver)["entry"].nunique():
            yield f"{solver} was wrong or crashed on {counted(faulty, 'instance')}."
    if behind := _lost_and_gained(analysis, first, second)[0] + _missing(runs, first, second):
        yield f"{second} did not solve {counted(behind, 'instance')} that {first} solved."
    yield from _objectives(analysis, first, second)
    if runs["fault"].isin(DISPUTES).any():
        yield "Some of their answers are disputed: see `queenslab report`."
    if measure.is_clock:
        yield from (f"{one.headline} {one.detail}" for one in unlike_machines(runs))
