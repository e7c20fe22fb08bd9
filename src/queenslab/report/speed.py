"""Contender against contender: tables of time and effort within one family."""

import json
import math
from itertools import combinations

import numpy as np
import pandas as pd

from queenslab.core.solver import Status
from queenslab.report.evidence import WRONG_ANSWERS
from queenslab.report.family import Family, over_repeats
from queenslab.report.statistics import (
    BRIEF_MARGIN,
    BRIEF_SECONDS,
    CELL_MARGIN,
    MARGIN,
    least_mean,
    paired_ratio,
    spread,
    with_bounds,
)

VIRTUAL_BEST = "virtual best"
TOO_CLOSE = "too close to call"
PEAK_MEMORY = "peak memory"
CACTUS_POINTS = 150


def virtual_best(family: Family) -> pd.DataFrame:
    """For each entry and repeat that all the trusted contenders have run, their best run."""
    keys, runs = ["entry", "repeat"], family.timed
    rivals = len(family.solvers) - len(family.distrusted)
    if rivals < 2 or family.judged.any().sum() < 2:
        return runs.iloc[:0]
    made = family.runs[family.runs["trusted"] & family.runs["entry"].isin(family.shared)]
    made = made[made.groupby(keys)["seconds"].transform("size").eq(rivals)]
    runs = runs[runs.index.isin(made.index)]
    best = runs.sort_values(["in_time", "cost"], ascending=[False, True]).drop_duplicates(keys)
    repeats = best.groupby("entry")["cost"].transform("size")
    return best.assign(solver=VIRTUAL_BEST, weight=1 / repeats)


def _with_virtual_best(family: Family) -> list[tuple[str, pd.DataFrame]]:
    by_solver = family.compared(family.results).groupby("solver", observed=True)
    groups, best = [(str(name), own) for name, own in by_solver], virtual_best(family)
    if best.empty:
        return groups
    return [*groups, (VIRTUAL_BEST, over_repeats(best)[~best["entry"].duplicated()])]


def standings(family: Family) -> pd.DataFrame:
    """Solved counts and times, in order of PAR-2.

    Those that were excused from some instances come after, and then those with wrong answers.
    """
    rows = []
    for solver, own in _with_virtual_best(family):
        solved = own["in_time"].sum()
        status = own.get("status", pd.Series(dtype=str))
        crashed = status.eq(Status.ERROR.value).sum()
        wrong = 0 if status.empty else own["fault"].isin(WRONG_ANSWERS).sum()
        rows.append((solver, len(own), solved, len(own) - solved - wrong - crashed, wrong, crashed))
    columns = ["solver", "instances", "solved", "undecided", "wrong", "crashed"]
    table = pd.DataFrame(rows, columns=columns).join(_times(family), on="solver")
    later = map(table["solver"].isin, (family.incomplete, family.distrusted, [VIRTUAL_BEST]))
    return table.iloc[np.lexsort((table["par2"], *later))].reset_index(drop=True)


def verdicts(family: Family) -> pd.DataFrame:
    """The standings on the solvable instances, and on the unsolvable ones."""
    parts = [
        standings(own).assign(verdict=verdict)
        for verdict in ("solvable", "unsolvable")
        if len((own := family.only(verdict)).runs)
    ]
    return _joined(parts, "verdict")


def _joined(parts: list[pd.DataFrame], first: str) -> pd.DataFrame:
    table = pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=[first])
    return table[[first, *table.columns.drop(first)]]


def _times(family: Family) -> pd.DataFrame:
    """Over every run."""
    columns = ["solver", "weight", "in_time", "cut_short", "cost", "limit"]
    parts = family.compared(family.timed), virtual_best(family)
    runs = pd.concat([part[columns].astype({"solver": str}) for part in parts], ignore_index=True)
    runs["solver"], cost = runs["solver"].astype("category"), runs["cost"]
    names = {"median": "median_seconds", "p90": "p90_seconds", "max": "max_seconds"}
    table = with_bounds(runs, ["solver"], cost, runs["cut_short"], names)
    # What raises the longest time raises the geometric mean.
    table["at_least"] = table["at_least"].str.replace("max_", "geometric_mean max_")
    charged = cost.where(runs["in_time"], 2 * runs["limit"])
    table.insert(0, "geometric_mean", np.exp(spread(runs, ["solver"], np.log(cost))["mean"]))
    table.insert(0, "par2", spread(runs, ["solver"], charged)["mean"])
    return table.set_axis(table.index.astype(str))


def bound(faster_cut_short: int, slower_cut_short: int) -> str:
    """How the true ratio stands to one in which so many time-outs count as the limit."""
    return [["", "≥"], ["≤", "≈"]][bool(faster_cut_short)][bool(slower_cut_short)]


def ratios(family: Family) -> pd.DataFrame:
    """Each pair of trusted contenders that can be compared, the faster named first.

    An entry is left out if either has no cost there, or if neither answered in time.
    """
    costs = family.costs.drop(columns=family.distrusted)
    pairs = list(combinations(costs.columns, 2))
    rows = []
    for fast, slow in pairs:
        both = costs.loc[family.answered[[fast, slow]].any(axis=1), [fast, slow]].dropna()
        if both.empty:
            continue
        if np.log(both[slow] / both[fast]).mean() < 0:
            fast, slow = slow, fast
        ratio = paired_ratio(both[slow], both[fast], len(pairs))
        stopped = family.cut_short.loc[both.index, [fast, slow]].sum()
        margin = BRIEF_MARGIN if both[slow].sum() < BRIEF_SECONDS else MARGIN
        left_out = family.judged[[fast, slow]].all(axis=1).sum() - len(both)
        verdict = ratio.low > margin, left_out, bound(*stopped)
        rows.append((fast, slow, len(both), *ratio, margin, *stopped, *verdict))
    columns = ["faster", "slower", "instances", "ratio", "ratio_low", "ratio_high", "margin"]
    columns += ["faster_unsolved", "slower_unsolved", "clear", "left_out", "bound"]
    table = pd.DataFrame(rows, columns=columns)
    wins = table["faster"].map(table["faster"].value_counts())
    order = table.assign(wins=-wins).sort_values(["wins", "faster", "ratio"]).index
    return table.loc[order].reset_index(drop=True)


def winners(family: Family) -> pd.DataFrame:
    """The trusted contender with the least geometric mean in each cell, and if that is clear."""
    logs = family.costs.drop(columns=family.distrusted).apply(np.log)
    cell = family.instances["cell"]
    for solver in logs.columns.intersection(family.incomplete):
        # It can win only a cell in which it is judged on every instance.
        logs[solver] = logs[solver].where(family.judged[solver].groupby(cell).transform("all"))
    # Within a cell, compare whoever has a cost there, on the entries where all of those have
    # one and somebody finished.
    present = logs.notna().groupby(cell).transform("any")
    rivals = present.sum(axis=1)
    complete = rivals.gt(1) & logs.notna().sum(axis=1).eq(rivals)
    logs = logs[cell.ge(0) & complete & family.answered[logs.columns].any(axis=1)]
    if logs.empty:
        columns = [
            *family.cells.columns,
            "samples",
            "faster",
            "runner_up",
            "ratio",
            "clear",
            "bound",
        ]
        return pd.DataFrame(columns=columns)
    keys = cell.loc[logs.index]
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
    stopped = family.cut_short.loc[logs.index].groupby(keys).sum().to_dict("records")
    pairs = zip(stopped, table["faster"], table["runner_up"], strict=True)
    table["bound"] = [bound(own[faster], own[slower]) for own, faster, slower in pairs]
    return family.located(table.reset_index())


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
    """Each contender's time at each N, on the entries that were run by all who ran that N."""
    keys, runs, results = ["solver", "n"], family.timed, family.results
    if len(family.shared) < len(family.instances):
        made = family.runs
        by_entry, by_size = (made.groupby(x)["solver"].transform("nunique") for x in ("entry", "n"))
        shared = by_entry.eq(by_size)
        kept = made["entry"][shared | ~shared.groupby(made["n"]).transform("any").eq(True)]
        runs, results = (table[table["entry"].isin(kept)] for table in (runs, results))
    groups = results.assign(censored=results["censored"] | results["stopped"]).groupby(
        keys, observed=True
    )
    names = {name: f"{name}_seconds" for name in ("mean", "median", "p90")}
    times = with_bounds(runs, keys, runs["cost"], runs["cut_short"], names)
    counts = groups.agg(instances=("cost", "size"), censored=("censored", "sum"))
    return counts.join(times).reset_index()


def phases(family: Family) -> pd.DataFrame:
    """Mean time spent encoding and searching, over the runs in which each contender solved."""
    runs = family.compared(family.timed)
    runs = runs[runs["in_time"]]
    table = runs.groupby("solver", observed=True).agg(solved=("entry", "nunique"))
    for phase in "build_seconds", "solve_seconds":
        table[phase] = spread(runs, ["solver"], runs[phase])["mean"]
    whole = table["build_seconds"] + table["solve_seconds"]
    return table.assign(build_share=table["build_seconds"] / whole).dropna().reset_index()


def branches(family: Family) -> pd.DataFrame:
    """Search effort by contender, grouped by unit. `censored` counts unfinished runs."""
    runs = family.compared(family.timed)
    runs = runs[runs["solver"].isin(list(family.units))]
    names = {name: f"{name}_branches" for name in ("mean", "median", "p90", "max")}
    # A run that was killed at a limit has no counters, but makes the figures bounds.
    partial = runs["censored"] & (runs["stopped"] | runs["branches"].notna())
    table = with_bounds(runs, ["solver"], runs["branches"], partial, names)
    undone = with_bounds(runs, ["solver"], runs["backtracks"], partial, {"mean": "mean_backtracks"})
    table.insert(0, "censored", runs.groupby("solver", observed=True)["censored"].sum())
    table.insert(5, "mean_backtracks", undone["mean_backtracks"])
    table["at_least"] = [
        " ".join(filter(None, both))
        for both in zip(table["at_least"], undone["at_least"], strict=True)
    ]
    table = table.reset_index()
    table.insert(1, "unit", table["solver"].astype(str).map(family.units))
    return table.sort_values(["unit", "mean_branches"], ignore_index=True)


def counters(family: Family) -> pd.DataFrame:
    """Each contender's own counters and its peak of memory, over the runs that have them."""
    runs, parts = family.compared(family.timed), []
    declared = runs.drop_duplicates("solver").set_index("solver")["counter_units"].fillna("{}")
    units = {name: json.loads(text) | {PEAK_MEMORY: "MB"} for name, text in declared.items()}
    names = {x: x.partition(".")[2] for x in runs.columns if x.startswith("counters.")}
    for column, name in (names | {"peak_megabytes": PEAK_MEMORY}).items():
        own = runs.loc[runs[column].notna(), ["solver", "weight", "censored", column]]
        if len(own):
            ended = own.groupby("solver", observed=True)["censored"]
            table = ended.agg(runs="size", unfinished="sum")
            table.insert(0, "unit", [units[solver].get(name, "") for solver in table.index])
            table = table.join(spread(own, ["solver"], own[column]).drop(columns="p90"))
            parts.append(table.reset_index().assign(counter=name))
    return _joined(parts, "counter")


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
