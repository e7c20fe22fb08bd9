"""What a study shows, in sentences: faults first, then speed, solvability and difficulty."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from queenslab.report.analysis import Analysis, Findings
from queenslab.report.difficulty import ENOUGH_SAMPLES
from queenslab.report.statistics import FEWEST_PAIRS
from queenslab.report.wording import (
    counted,
    duration,
    factor,
    listed,
    number,
    percent,
    span,
    stretch,
    whole,
)

AXES = {"n": "N", "k": "K", "free": "N − K"}

BUSY = 0.85

_UNRANKED = "The solver is left out of the speed ranking."
_CHARGES = {
    "invalid solution": ("gave an invalid solution on", _UNRANKED),
    "refuted": ("gave a wrong verdict on", f"A checked solution or proof disagrees. {_UNRANKED}"),
    "crash": ("crashed on", "A crash counts as unsolved."),
}


class Conclusion(NamedTuple):
    """`topic` is fault, agreement, speed, solvability, difficulty or caution."""

    topic: str
    headline: str
    detail: str = ""


def overall(analysis: Analysis) -> list[Conclusion]:
    """Whether the answers can be trusted."""
    if analysis.runs.empty:
        return [Conclusion("caution", "The study holds no runs yet.")]
    return list(_faults(analysis.faults)) or [_agreement(analysis.runs)]


def of_family(findings: Findings) -> list[Conclusion]:
    return [
        *_speed(findings),
        *_solvability(findings),
        *_difficulty(findings),
        *_cautions(findings),
    ]


def _faults(faults: pd.DataFrame) -> Iterator[Conclusion]:
    for fault, own in faults.groupby("fault", observed=True):
        if fault not in _CHARGES:
            what = "verdict" if fault == "disputed verdict" else "number of solutions"
            yield Conclusion(
                "fault",
                f"Solvers disagree on the {what} of {counted(own['entry'].nunique(), 'instance')}.",
                f"Involved: {listed(sorted(own['solver'].unique()))}. Nothing stored settles "
                "it; `queenslab check` can, on small boards.",
            )
            continue
        for solver, runs in own.groupby("solver", observed=True):
            instances = counted(runs["entry"].nunique(), "instance")
            yield Conclusion(
                "fault",
                f"{solver} {_CHARGES[str(fault)][0]} {instances}.",
                _CHARGES[str(fault)][1],
            )


def _agreement(runs: pd.DataFrame) -> Conclusion:
    answers = runs.loc[runs["solved"], ["entry", "solver"]].drop_duplicates()
    compared = (answers["entry"].value_counts() > 1).sum()
    if compared:
        detail = f"{counted(compared, 'instance')} had an answer from two solvers or more."
        return Conclusion("agreement", "No wrong answer, disagreement or crash.", detail)
    detail = "No instance was answered by two solvers, so nothing was cross-checked."
    return Conclusion("agreement", "No invalid solution and no crash.", detail)


def _interval(pair: Any) -> str:
    return f"95% interval {factor(pair.ratio_low)} to {factor(pair.ratio_high)}"


def _speed(findings: Findings) -> Iterator[Conclusion]:
    ratios, standings = findings.ratios, findings.standings.set_index("solver")
    ranked = [name for name in findings.order if name not in findings.family.distrusted]
    if ratios.empty:
        for solver in ranked:
            own = standings.loc[solver].to_dict()
            instances = counted(own["instances"], "instance")
            times = (
                f"median time is {duration(own['median_seconds'])} and its longest "
                f"{duration(own['max_seconds'])}."
            )
            if not own["solved"]:
                detail = "There is no time to compare."
            elif own["solved"] < own["instances"]:
                detail = f"Counting unsolved runs as the limit, its {times}"
            else:
                detail = f"Its {times}"
            headline = f"{solver} solved {whole(own['solved'])} of {instances}."
            yield Conclusion("speed", headline, detail)
        return
    leader = ratios["faster"].iloc[0]
    pairs = list(ratios[ratios["faster"].eq(leader) | ratios["slower"].eq(leader)].itertuples())
    close = [pair for pair in pairs if not (pair.clear and pair.faster == leader)]
    nearest: Any = (close or pairs)[0]
    if close:
        names = [leader, *(str(p.slower if p.faster == leader else p.faster) for p in close)]
        headline = f"Too close to call between {listed(names)}."
        if nearest.instances < FEWEST_PAIRS:
            detail = f"{counted(nearest.instances, 'shared instance')}: too few for an interval."
        else:
            detail = (
                f"{nearest.slower} takes {factor(nearest.ratio)} as long as {nearest.faster} "
                f"({_interval(nearest)}); a lead must clear {factor(nearest.margin)}."
            )
    else:
        bound = "at least " if nearest.slower_unsolved and not nearest.faster_unsolved else ""
        among = "" if len(pairs) == len(ranked) - 1 else " of those that ran its instances"
        headline = (
            f"{leader} is fastest{among}: {bound}{factor(nearest.ratio)} as fast as "
            f"{nearest.slower}{', the runner-up' if len(pairs) > 1 else ''}."
        )
        detail = (
            f"{_interval(nearest)}; geometric mean over {counted(nearest.instances, 'instance')}."
        )
    if nearest.faster_unsolved or nearest.slower_unsolved:
        detail += " Unsolved runs count at the time limit."
    if not close and ranked[0] != leader and len(findings.family.shared):
        detail += f" By PAR-2, which weighs the hard instances most, {ranked[0]} leads."
    yield Conclusion("speed", headline, detail)


def _solvability(findings: Findings) -> Iterator[Conclusion]:
    instances, thresholds = findings.family.instances, findings.thresholds
    solvable, unsolvable = instances["solvable"].sum(), instances["unsolvable"].sum()
    undecided = len(instances) - solvable - unsolvable
    tally = f"{whole(solvable)} solvable, {whole(unsolvable)} unsolvable" + (
        f", {whole(undecided)} undecided" if undecided else ""
    )
    if thresholds.empty:
        share = span(percent(solvable / len(instances)), percent(1 - unsolvable / len(instances)))
        no_crossing = "; no 50% point could be estimated"
        detail = f"{tally}{no_crossing if len(findings.cells) > 1 else ''}."
        yield Conclusion("solvability", f"{share} of the instances are solvable.", detail)
        return
    series, x = findings.layout

    def crossing(row: int) -> tuple[str, str]:
        value, least, most, low, high = thresholds.iloc[row]
        place = f"{AXES[x]} = {stretch(least, most)} for {AXES[series]} = {whole(value)}"
        return place, stretch(low, high)

    # The last, the middle and the first of the crossings that the study pins down.
    bounded = np.flatnonzero(np.isfinite(thresholds.to_numpy(float)).all(axis=1))
    rows = np.unique(bounded[[0, len(bounded) // 2, -1]])[::-1] if len(bounded) else [-1]
    (place, interval), *rest = map(crossing, rows)
    others = listed([f"{where} ({ends})" for where, ends in rest])
    yield Conclusion(
        "solvability",
        f"Solvability crosses 50% at {place}.",
        f"95% interval {interval}. {f'It crosses at {others}. ' if others else ''}In all: {tally}.",
    )


def _difficulty(findings: Findings) -> Iterator[Conclusion]:
    if len(findings.cells) < 2:
        if len(findings.family.instances) > 1:
            yield _hardest_instance(findings)
        return
    solver, unit = findings.guide, findings.family.units.get(findings.guide)
    peak = _hardest_cell(findings, solver)
    if peak is None:
        return
    if peak["censored"]:
        work = f"left {whole(peak['censored'])} of {whole(peak['samples'])} undecided"
    elif unit:
        mean, median = number(peak["mean_branches"]), number(peak["median_branches"])
        work = f"needs a mean of {mean} {unit} (median {median})"
    else:
        work = f"needs a mean of {duration(peak['mean_seconds'])}"
    detail = (
        f"There it {work}, and "
        f"{span(percent(peak['share_min']), percent(peak['share_max']))} are solvable."
    )
    others = [
        f"{other} at ({cell['n']}, {cell['k']})"
        for other in findings.order[:4]
        if other != solver and (cell := _hardest_cell(findings, other)) is not None
    ]
    yield Conclusion(
        "difficulty",
        f"Instances are hardest for {solver} at N = {peak['n']}, K = {peak['k']}.",
        detail + (f" Other peaks: {listed(others)}." if others else ""),
    )


def _hardest_cell(findings: Findings, solver: str) -> Any:
    """Where it left most unsolved, and then where it worked most. None if it solved nothing."""
    effort = findings.effort
    own = effort[effort["solver"].eq(solver) & effort["verdict"].eq("all")]
    measure = "mean_branches" if solver in findings.family.units else "mean_seconds"
    own = own.merge(findings.cells.drop(columns="samples"), on=["n", "k"])
    own = own.assign(stopped=own["censored"] / own["samples"])
    ranked = own.sort_values(["stopped", measure], ascending=False, kind="stable")
    return ranked.iloc[0] if (ranked["stopped"] < 1).any() else None


def _hardest_instance(findings: Findings) -> Conclusion:
    own = findings.hardest[findings.hardest["rank"] == 1]
    first = own.iloc[0]
    solved = own[findings.family.results["in_time"].loc[own.index]]
    detail = "No solver solved it."
    if len(solved):
        detail = f"{solved['solver'].iloc[0]} solved it in {duration(solved['seconds'].iloc[0])}."
    name = first["instance"] if pd.isna(first["name"]) else first["name"]
    return Conclusion("difficulty", f"The hardest instance is {name} (N = {first['n']}).", detail)


def _cautions(findings: Findings) -> Iterator[Conclusion]:
    family, cells = findings.family, findings.cells
    if len(family.shared) < len(family.instances):
        shared = counted(len(family.shared), "instance")
        yield Conclusion(
            "caution",
            "Not every solver has run every instance.",
            f"Standings use the {shared} that all ran, of {whole(len(family.instances))}."
            if len(family.shared)
            else "No instance was run by all, so their standings cannot be compared.",
        )
    if stopped := (~family.results["solved"] & family.results["fault"].isna()).sum():
        yield Conclusion(
            "caution",
            f"{counted(stopped, 'run')} of {whole(len(family.results))} ended undecided.",
            "Shares are given as bounds, and the means that such runs censor are marked.",
        )
    if few := (cells["samples"] < ENOUGH_SAMPLES).sum():
        sizes = cells["samples"][cells["samples"] < ENOUGH_SAMPLES]
        yield Conclusion(
            "caution",
            f"Fewer than {ENOUGH_SAMPLES} samples in {whole(few)} of "
            f"{counted(len(cells), 'cell')}.",
            f"Such a cell has {span(whole(sizes.min()), whole(sizes.max()))}.",
        )
    if family.runs["time_limit"].nunique(dropna=False) > 1:
        yield Conclusion(
            "caution",
            "The runs had different time limits.",
            "Each instance is compared under the lowest limit that stopped a solver on it.",
        )
    timed = family.runs.dropna(subset="cpu_seconds").groupby("solver", observed=True)
    clocks = timed[["cpu_seconds", "seconds"]].sum().query("seconds > 0.1")
    # One solver alone may be waiting for a program of its own, but not all of several.
    if len(clocks) > 1 and (share := (clocks["cpu_seconds"] / clocks["seconds"]).max()) < BUSY:
        yield Conclusion(
            "caution",
            "The machine seems to have been busy.",
            f"No solver had the processor for more than {percent(share)} of its time, "
            "so small differences mean little.",
        )
    if (hosts := family.runs["host"].nunique()) > 1:
        detail = "Times are comparable only if those machines are alike."
        yield Conclusion("caution", f"The runs were timed on {hosts} hosts.", detail)
