"""Solvability and effort over the (N, K) cells of a family."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd

from queenslab.report.family import Family
from queenslab.report.spread import spread
from queenslab.report.statistics import NOISE_SECONDS, half_point, wilson

ENOUGH_SAMPLES = 30
MEASURES = ["branches", "backtracks", "seconds"]
VERDICTS = ["solvable", "unsolvable"]


class Layout(NamedTuple):
    """Curves run along `x`, one for each value of `series`."""

    series: str
    x: str


def cells(family: Family) -> pd.DataFrame:
    """Each cell's verdicts. Its solvable share lies between `share_min` and `share_max`."""
    known = family.instances.dropna(subset="k")
    placed = known["placed"].astype(float)
    table = (
        known.assign(k=known["k"].astype(int), placed=placed, short=placed < known["k"].astype(int))
        .groupby(["n", "k"])
        .agg(
            samples=("solvable", "size"),
            solvable=("solvable", "sum"),
            unsolvable=("unsolvable", "sum"),
            mean_placed=("placed", "mean"),
            short=("short", "sum"),
        )
        .reset_index()
    )
    samples, possible = table["samples"], table["samples"] - table["unsolvable"]
    table.insert(5, "undecided", possible - table["solvable"])
    return table.assign(
        share_min=table["solvable"] / samples,
        share_max=possible / samples,
        share_low=wilson(table["solvable"], samples)[0],
        share_high=wilson(possible, samples)[1],
    )


def layout(family: Family, cells: pd.DataFrame) -> Layout:
    """Along K for each N, unless the study holds the free rows or K still and moves N."""
    sizes, counts, free = (x.nunique() for x in (cells["n"], cells["k"], cells["n"] - cells["k"]))
    if family.givens == "queens" and free < counts and 2 * free <= sizes:
        return Layout("free", "n")
    return Layout("k", "n") if counts == 1 < sizes else Layout("n", "k")


def with_free(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(free=table["n"] - table["k"])


def thresholds(cells: pd.DataFrame, layout: Layout) -> pd.DataFrame:
    """The 50% point of each curve that has one.

    Undecided instances put it between `half_min` and `half_max`; `half_low` and `half_high`
    add sampling error. An infinite end lies beyond the cells that were run.
    """
    # With K held still, a larger board has more room, so the share rises.
    sign = -1 if layout.series == "k" else 1
    rows = []
    for value, curve in with_free(cells).groupby(layout.series):
        curve = curve.sort_values(layout.x, ascending=sign > 0)
        if len(curve) < 2:
            continue
        x, samples = sign * curve[layout.x], curve["samples"]
        least = most = half_point(x, curve["solvable"], samples)
        if curve["undecided"].any():
            most = half_point(x, samples - curve["unsolvable"], samples)
        if math.isfinite(least.estimate) or math.isfinite(most.estimate):
            bounds = sorted([sign * least.estimate, sign * most.estimate])
            rows.append((value, *bounds, *sorted([sign * least.low, sign * most.high])))
    columns = [layout.series, "half_min", "half_max", "half_low", "half_high"]
    return pd.DataFrame(rows, columns=columns)


def effort(family: Family) -> pd.DataFrame:
    """Each contender's effort in each cell: over all instances, and over each verdict.

    `censored` counts instances with a run that the contender did not finish, and for one verdict
    also those that nobody decided, as they may belong to it.
    """
    keys = ["solver", "n", "k"]
    results, runs = (
        table.dropna(subset="k")[
            [*keys, *VERDICTS, *MEASURES, "cost", "censored", "weight"]
        ].astype({"k": int})
        for table in (family.results, family.timed)
    )
    runs["seconds"] = runs["seconds"].where(~runs["censored"], runs["cost"])
    open_cases = results[~results[VERDICTS].any(axis=1)].groupby(keys, observed=True).size()
    parts = []
    for verdict in ["all", *VERDICTS]:
        instances, own = (t if verdict == "all" else t[t[verdict]] for t in (results, runs))
        groups = instances.groupby(keys, observed=True)
        part = pd.DataFrame(
            {"verdict": verdict, "samples": groups.size(), "censored": groups["censored"].sum()}
        )
        if verdict != "all":
            part["censored"] += open_cases.reindex(part.index, fill_value=0)
        for measure in MEASURES:
            found = spread(own, keys, own[measure]).drop(columns="max")
            part = part.join(found.add_suffix(f"_{measure}"))
        parts.append(part.reset_index())
    joined = pd.concat(parts, ignore_index=True).astype({"solver": str})
    joined.insert(1, "unit", joined["solver"].map(family.units))
    return joined


def _rivals(family: Family) -> list[str]:
    return [
        solver for solver in family.solvers if solver not in family.distrusted
    ] or family.solvers


def ranks_by_branches(family: Family) -> bool:
    return any(solver in family.units for solver in _rivals(family))


def hardest(family: Family, count: int) -> pd.DataFrame:
    """The boards on which a limit stopped most contenders, and then those that took most search.

    Branches repeat exactly, where short times are mostly noise. Without branches, a board stands
    out only if even its quickest solver took longer than noise explains.
    """
    results = family.results[family.results["solver"].isin(_rivals(family))]
    entries = results["entry"]
    if ranks_by_branches(family):
        logs = results["branches"].astype(float).apply(np.log1p)
        relative = logs - logs.groupby(results["solver"], observed=True).transform("mean")
        score = relative.groupby(entries).mean()
    else:
        score = results["cost"].groupby(entries).min().loc[lambda least: least > NOISE_SECONDS]
    ranked = family.instances.assign(stopped=results["stopped"].groupby(entries).sum(), score=score)
    ranked = ranked[ranked["stopped"].gt(0) | ranked["score"].notna()]
    ranked = ranked.sort_values(["stopped", "score"], ascending=False, kind="stable")
    return ranked.drop_duplicates("instance").head(count)
