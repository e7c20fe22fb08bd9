"""Solvability and effort over the (N, K) cells of a family."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd

from queenslab.report.family import Family
from queenslab.report.statistics import half_point, wilson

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

    `censored` counts instances that the contender did not finish, and for one verdict also
    those that nobody decided, as they may belong to it.
    """
    results = family.results.dropna(subset="k")
    measures = results[MEASURES].astype(float)
    measures["seconds"] = measures["seconds"].where(results["solved"], results["cost"])
    keys = ["solver", "n", "k"]
    table = measures.assign(
        solver=results["solver"],
        n=results["n"],
        k=results["k"].astype(int),
        censored=~results["solved"],
    )
    nobody_knows = table[~(results["solvable"] | results["unsolvable"])]
    open_cases = nobody_knows.groupby(keys, observed=True).size()
    parts = []
    for verdict in ["all", *VERDICTS]:
        groups = (table if verdict == "all" else table[results[verdict]]).groupby(
            keys, observed=True
        )
        part = pd.DataFrame(
            {"verdict": verdict, "samples": groups.size(), "censored": groups["censored"].sum()}
        )
        if verdict != "all":
            part["censored"] += open_cases.reindex(part.index, fill_value=0)
        for measure in MEASURES:
            part[f"mean_{measure}"] = groups[measure].mean()
            part[f"median_{measure}"] = groups[measure].median()
            part[f"p90_{measure}"] = groups[measure].quantile(0.9)
        parts.append(part.reset_index())
    joined = pd.concat(parts, ignore_index=True).astype({"solver": str})
    joined.insert(1, "unit", joined["solver"].map(family.units))
    return joined


def hardest(family: Family, count: int) -> pd.DataFrame:
    """The boards that stopped most contenders, and then those that took longest."""
    rivals = [s for s in family.solvers if s not in family.distrusted] or family.solvers
    if len(rivals) == 1 and rivals[0] in family.units:
        # A lone solver's branches repeat exactly, where its shortest times are mostly noise.
        own = family.results[family.results["solver"] == rivals[0]]
        score = own.set_index("entry")["branches"].astype(float)
    else:
        logs = family.costs[rivals].apply(np.log)
        score = (logs - logs.mean()).mean(axis=1)
    ranked = family.instances.assign(stopped=family.unsolved[rivals].sum(axis=1), score=score)
    ranked = ranked.sort_values(["stopped", "score"], ascending=False, kind="stable")
    return ranked.drop_duplicates("instance").head(count)
