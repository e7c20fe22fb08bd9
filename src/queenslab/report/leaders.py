"""Who leads a view, and by how much, in a sentence that claims no more than was measured."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from queenslab.report.analysis import Findings
from queenslab.report.measures import BRANCHES, Measure
from queenslab.report.statistics import FEWEST_PAIRS
from queenslab.report.wording import Conclusion, counted, factor, listed, whole

BOUNDS = {"": "", "≥": "at least ", "≤": "at most ", "≈": "about "}


def leader_of(view: Findings, everyone: list[str]) -> Iterator[Conclusion]:
    """Where no two can be compared, a sentence on each."""
    ratios, family, measure = view.ratios, view.family, view.measure
    topic = "speed" if measure.is_clock else "search"
    ranked = [name for name in view.order if name not in family.distrusted]
    if ratios.empty:
        if not measure.is_limited and len(ranked) > 1:
            yield Conclusion(topic, f"No two solvers can be compared in {measure.noun}.")
            return
        yield from (Conclusion(topic, *_alone(view, solver)) for solver in ranked)
        return
    leader = ratios["faster"].iloc[0]
    pairs = list(ratios[ratios["faster"].eq(leader) | ratios["slower"].eq(leader)].itertuples())
    close = [pair for pair in pairs if not (pair.clear and pair.faster == leader)]
    beaten = set(ratios["slower"][ratios["clear"]]) - {leader}
    close = [pair for pair in close if not beaten & {pair.faster, pair.slower}] or close
    nearest: Any = (close or pairs)[0]
    if close:
        names = [leader, *(str(p.slower if p.faster == leader else p.faster) for p in close)]
        headline, detail = _too_close(measure, names, nearest)
    else:
        among = " of those that it can be compared with" * (len(pairs) < len(ranked) - 1)
        if not among and len(family.solvers) < len(everyone):
            among = f" of those that count {measure.noun}" if measure.name == BRANCHES else ""
        headline = _leads(measure, nearest, among + _where(view, nearest), len(pairs) > 1)
        instances = counted(nearest.instances, "instance")
        detail = f"{_interval(nearest)}; geometric mean over {instances}."
    if {nearest.faster, nearest.slower}.intersection(family.incomplete):
        detail += " That ratio leaves out the unsolvable instances."
    both_zero = getattr(nearest, "both_zero", 0)
    detail = " ".join([detail, *caveats(measure, nearest.bound, nearest.left_out, both_zero)])
    if leader in family.incomplete:
        solvable = view.verdicts["solver"][view.verdicts["verdict"].eq("solvable")]
        ranked = [name for name in solvable if name in ranked] or ranked
    if not close and measure.is_limited and ranked[0] != leader and len(family.shared):
        detail += f" By PAR-2, which weighs the hard instances most, {ranked[0]} leads."
    yield Conclusion(topic, headline, detail)


def as_much(measure: Measure, one: str, ratio: str, other: str) -> str:
    if measure.is_limited:
        return f"{one} takes {ratio} as long as {other}"
    return (
        f"{one} needs {ratio} as {'much' if measure.is_clock else 'many'} {measure.noun} as {other}"
    )


def caveats(measure: Measure, bound: str, left_out: int, both_zero: int) -> Iterator[str]:
    """What a ratio makes of the runs that did not finish, and of zeros."""
    limited, instances = measure.is_limited, counted(left_out, "instance")
    if bound:
        yield (
            "Time-outs count at the limit."
            if limited
            else "Stopped runs count as far as they came."
        )
    if left_out and limited:
        yield (
            f"Left out: {instances} on which both timed out, "
            "or one crashed, gave up or ran out of memory."
        )
    elif left_out:
        yield f"Left out: {instances} on which one failed, or was stopped below the other's cost."
    if both_zero:
        yield f"On {whole(both_zero)} more, both needed 0."


def _interval(pair: Any) -> str:
    of_what = " of that figure" if pair.bound else ""
    return f"95% interval{of_what} {factor(pair.ratio_low)} to {factor(pair.ratio_high)}"


def _too_close(measure: Measure, names: list[str], pair: Any) -> tuple[str, str]:
    of_what = "" if measure.is_limited else f" in {measure.noun}"
    headline = f"Too close to call{of_what} between {listed(names)}."
    if pair.instances < FEWEST_PAIRS:
        return headline, f"{counted(pair.instances, 'shared instance')}: too few for an interval."
    if not measure.is_clock and pair.ratio_low == pair.ratio_high == 1:
        same = f"{pair.faster} and {pair.slower} need equally many"
        return headline, f"{same} on each of {counted(pair.instances, 'instance')}."
    ratio = as_much(measure, pair.slower, BOUNDS[pair.bound] + factor(pair.ratio), pair.faster)
    bar = f"; for a lead, all of it must be above {factor(pair.margin)}" if measure.is_clock else ""
    return headline, f"{ratio} ({_interval(pair)}){bar}."


def _where(view: Findings, pair: Any) -> str:
    """The instances that a lead holds on, if not on all."""
    timed = view.family.timed
    where = " on solvable instances" * (pair.faster in view.family.incomplete)
    if not view.measure.is_limited:
        return where + " where that is known" * bool(pair.left_out or pair.faster_unsolved)
    if timed["cost"][timed["solver"].eq(pair.faster)].isna().any():
        return f"{where} where it answered"
    return where + " within the time limit" * bool(pair.faster_unsolved)


def _leads(measure: Measure, pair: Any, among: str, of_several: bool) -> str:
    ratio = BOUNDS[pair.bound] + factor(pair.ratio)
    second = f"{pair.slower}, the runner-up," if of_several else pair.slower
    if measure.is_limited:
        return f"{pair.faster} is fastest{among}: {ratio} as fast as {second.removesuffix(',')}."
    if measure.is_clock:
        return f"{pair.faster} uses least {measure.noun}{among}: {second} needs {ratio} as much."
    if measure.name == BRANCHES:
        return (
            f"{pair.faster} searches least{among}: {second} needs {ratio} as many {measure.noun}."
        )
    return f"{pair.faster} needs fewest {measure.noun}{among}: {second} needs {ratio} as many."


def _alone(view: Findings, solver: str) -> tuple[str, str]:
    own: Any = view.standings.set_index("solver").loc[solver]
    measure, runs = view.measure, view.family.compared(view.family.timed)
    solved = runs["in_time"][runs["solver"].eq(solver)]
    instances = counted(own["instances"], "instance")
    if len(solved) > own["instances"] and not solved.all():
        instances += f" in every repeat ({whole(solved.sum())} of {whole(len(solved))} runs)"
    headline = f"{solver} solved {whole(own['solved'])} of {instances}."
    names = f"median_{measure.kind}", f"max_{measure.kind}"
    if not solved.any() or pd.isna(own[names[0]]):
        return headline, f"There is no {'time' if measure.is_clock else 'count'} to compare."
    median, most = (
        "at least " * (x in own["at_least"].split()) + measure.show(own[x]) for x in names
    )
    if measure.is_clock:
        return headline, f"Its median {measure.noun} is {median} and its longest {most}."
    return (
        f"{solver} needs a median of {median} {measure.noun}.",
        f"The most that it needs is {most}.",
    )
