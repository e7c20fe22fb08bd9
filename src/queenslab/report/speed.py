"""Contender against contender: tables of time and effort within one family."""

import math
from itertools import combinations

import numpy as np
import pandas as pd

from queenslab.report.evidence import WRONG_ANSWERS
from queenslab.report.family import Family
from queenslab.report.statistics import (
    BRIEF_MARGIN,
    BRIEF_SECONDS,
    CELL_MARGIN,
    MARGIN,
    least_mean,
    paired_ratio,
)
from queenslab.solver import Status

VIRTUAL_BEST = "virtual best"
TOO_CLOSE = "too close to call"
CACTUS_POINTS = 150


def virtual_best(family: Family) -> pd.DataFrame:
    """On each shared entry, the result of whichever trusted contender did best there."""
    results = family.compared[family.compared["trusted"]]
    if results["solver"].nunique() < 2 or family.shared.empty:
        return results.iloc[:0]
    ranked = results[["entry", "in_time", "cost", "limit"]].sort_values(
        ["in_time", "cost"], ascending=[False, True]
    )
    return ranked.drop_duplicates("entry").assign(solver=VIRTUAL_BEST)


def _with_virtual_best(family: Family) -> list[tuple[str, pd.DataFrame]]:
    groups = [(str(name), own) for name, own in family.compared.groupby("solver", observed=True)]
    best = virtual_best(family)
    return groups if best.empty else [*groups, (VIRTUAL_BEST, best)]


def standings(family: Family) -> pd.DataFrame:
    """Solved counts and times, in order of PAR-2; contenders with wrong answers come after."""
    rows = []
    for solver, own in _with_virtual_best(family):
        cost, solved = own["cost"], own["in_time"]
        status = own.get("status", pd.Series(dtype=str))
        crashed = status.eq(Status.ERROR.value).sum()
        wrong = 0 if status.empty else own["fault"].isin(WRONG_ANSWERS).sum()
        rows.append(
            {
                "solver": solver,
                "instances": len(own),
                "solved": solved.sum(),
                "undecided": len(own) - solved.sum() - wrong - crashed,
                "wrong": wrong,
                "crashed": crashed,
                "par2": cost.where(solved, 2 * own["limit"]).mean(),
                "geometric_mean": math.exp(np.log(cost).mean()),
                "median_seconds": cost.median(),
                "p90_seconds": cost.quantile(0.9),
                "max_seconds": cost.max(),
            }
        )
    table = pd.DataFrame(rows)
    rank = table["solver"].isin(family.distrusted) + 2 * table["solver"].eq(VIRTUAL_BEST)
    return table.iloc[np.lexsort((table["par2"], rank))].reset_index(drop=True)


def ratios(family: Family) -> pd.DataFrame:
    """Each pair of trusted contenders, on the entries that both ran, the faster named first."""
    costs = family.costs.drop(columns=family.distrusted)
    pairs = list(combinations(costs.columns, 2))
    rows = []
    for fast, slow in pairs:
        both = costs[[fast, slow]].dropna()
        if both.empty:
            continue
        if np.log(both[slow] / both[fast]).mean() < 0:
            fast, slow = slow, fast
        ratio = paired_ratio(both[slow], both[fast], len(pairs))
        stopped = family.unsolved.loc[both.index, [fast, slow]].sum()
        margin = BRIEF_MARGIN if both[slow].sum() < BRIEF_SECONDS else MARGIN
        rows.append((fast, slow, len(both), *ratio, margin, *stopped, ratio.low > margin))
    columns = ["faster", "slower", "instances", "ratio", "ratio_low", "ratio_high", "margin"]
    table = pd.DataFrame(rows, columns=[*columns, "faster_unsolved", "slower_unsolved", "clear"])
    wins = table["faster"].map(table["faster"].value_counts())
    order = table.assign(wins=-wins).sort_values(["wins", "faster", "ratio"]).index
    return table.loc[order].reset_index(drop=True)


def winners(family: Family) -> pd.DataFrame:
    """The trusted contender with the least geometric mean in each cell, and if that is clear."""
    logs = family.costs.drop(columns=family.distrusted).apply(np.log)
    cell = family.instances[["n", "k"]]
    # Within a cell, compare whoever ran there, on the entries that all of those ran.
    present = logs.notna().groupby([cell["n"], cell["k"]], dropna=False).transform("any")
    rivals = present.sum(axis=1)
    logs = logs[cell["k"].notna() & rivals.gt(1) & logs.notna().sum(axis=1).eq(rivals)]
    if logs.empty:
        return pd.DataFrame()
    keys = [cell["n"].loc[logs.index], cell["k"].loc[logs.index].astype(int)]
    best = np.nanargmin(logs.groupby(keys).transform("mean").to_numpy(), axis=1)
    is_best = np.arange(logs.shape[1]) == best[:, None]
    behind = logs.sub(logs.to_numpy()[is_best], axis=0).mask(is_best).groupby(keys)
    gaps, size = behind.mean(), behind.size()
    low = least_mean(gaps, behind.std(), size.to_numpy()[:, None], math.comb(logs.shape[1], 2))
    table = pd.DataFrame(
        {
            "samples": size,
            "faster": logs.groupby(keys).mean().idxmin(axis=1),
            "runner_up": gaps.idxmin(axis=1),
            "ratio": np.exp(gaps.min(axis=1)),
            "clear": ((low > math.log(CELL_MARGIN)) | gaps.isna()).all(axis=1),
        }
    )
    return table.reset_index()


def cactus(family: Family) -> pd.DataFrame:
    """How many instances each contender solves within a time, thinned to what a plot shows."""
    curves = []
    for solver, own in _with_virtual_best(family):
        times = np.sort(own["cost"][own["in_time"]])
        if len(times):
            evenly = np.linspace(0, len(times) - 1, CACTUS_POINTS).round().astype(int)
            by_time = np.searchsorted(times, np.geomspace(times[0], times[-1], CACTUS_POINTS))
            kept = np.union1d(evenly, np.minimum(by_time, len(times) - 1))
            curve = {"solver": solver, "solved": kept + 1, "seconds": times[kept]}
            curves.append(pd.DataFrame(curve))
    return pd.concat(curves, ignore_index=True) if curves else pd.DataFrame()


def sizes(family: Family) -> pd.DataFrame:
    """Each contender's time at each N."""
    results = family.compared
    groups = results.assign(censored=~results["in_time"]).groupby(["solver", "n"], observed=True)
    table = groups.agg(
        instances=("cost", "size"),
        censored=("censored", "sum"),
        mean_seconds=("cost", "mean"),
        median_seconds=("cost", "median"),
    )
    return table.assign(p90_seconds=groups["cost"].quantile(0.9)).reset_index()


def phases(family: Family) -> pd.DataFrame:
    """Mean time spent encoding and searching, over the instances that each contender solved."""
    solved = family.compared[family.compared["in_time"]]
    table = solved.groupby("solver", observed=True).agg(
        solved=("cost", "size"),
        build_seconds=("build_seconds", "mean"),
        solve_seconds=("solve_seconds", "mean"),
    )
    whole = table["build_seconds"] + table["solve_seconds"]
    return table.assign(build_share=table["build_seconds"] / whole).dropna().reset_index()


def branches(family: Family) -> pd.DataFrame:
    """Search effort by contender, grouped by unit."""
    results = family.compared[family.compared["solver"].isin(list(family.units))]
    results = results.astype({"branches": float, "backtracks": float})
    groups = results.assign(censored=~results["solved"]).groupby("solver", observed=True)
    table = groups.agg(
        censored=("censored", "sum"),
        mean_branches=("branches", "mean"),
        median_branches=("branches", "median"),
        max_branches=("branches", "max"),
        mean_backtracks=("backtracks", "mean"),
    ).reset_index()
    table.insert(4, "p90_branches", groups["branches"].quantile(0.9).to_numpy())
    table.insert(1, "unit", table["solver"].astype(str).map(family.units))
    return table.sort_values(["unit", "mean_branches"], ignore_index=True)


def repeats(family: Family) -> pd.DataFrame:
    """The slowest repeat of an instance over its fastest, by contender."""
    solved = family.runs[family.runs["solved"] & family.runs["seconds"].gt(0)]
    times = solved.groupby(["solver", "entry"], observed=True)["seconds"].agg(
        ["size", "min", "max"]
    )
    times = times[times["size"] > 1]
    groups = times.assign(spread=times["max"] / times["min"]).groupby("solver", observed=True)
    table = groups.agg(
        instances=("size", "size"), repeats=("size", "max"), median_spread=("spread", "median")
    )
    return table.assign(p90_spread=groups["spread"].quantile(0.9)).reset_index()
