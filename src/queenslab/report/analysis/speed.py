"""What each contender spends within one family: standings, curves and spreads."""

import json

import numpy as np
import pandas as pd

from queenslab.report.analysis.evidence import WRONG_ANSWERS
from queenslab.report.analysis.family import UNFINISHED, Family, over_repeats
from queenslab.report.analysis.solver_labels import VIRTUAL_BEST
from queenslab.report.analysis.statistics import spread, with_bounds

PEAK_MEMORY = "peak memory"
CURVE_POINTS = 150


def _with_virtual_best(family: Family) -> list[tuple[str, pd.DataFrame]]:
    results = family.results[["solver", "entry", "fault", "in_time", "cost"]]
    by_solver = family.compared(results).groupby("solver", observed=True)
    groups, best = [(str(name), own) for name, own in by_solver], family.virtual_best
    if best.empty:
        return groups
    if best["weight"].lt(1).any():
        best = over_repeats(best).assign(entry=best["entry"])[~best["entry"].duplicated()]
    return [*groups, (VIRTUAL_BEST, best)]


def standings(family: Family) -> pd.DataFrame:
    """Solved counts and costs: times by PAR-2, others by the unsolved and the geometric mean.

    When optimising, times go by the points instead.
    Those that were excused from some instances come after, and then those with wrong answers.
    """
    rows, groups = [], _with_virtual_best(family)
    for solver, own in groups:
        solved = own["in_time"].sum()
        fault = own.get("fault", pd.Series(dtype=str))
        crashed, wrong = fault.eq("crash").sum(), fault.isin(WRONG_ANSWERS).sum()
        rows.append((solver, len(own), solved, len(own) - solved - wrong - crashed, wrong, crashed))
    columns = ["solver", "instances", "solved", "undecided", "wrong", "crashed"]
    costs = _costs(family)
    table = pd.DataFrame(rows, columns=columns)
    if family.optimises:
        table = _with_scores(family, table, groups)
    table = table.join(costs, on="solver")
    unsolved = (table["instances"] - table["solved"]) * (not family.measure.is_limited)
    behind = -table["points"] if family.optimises and family.measure.is_limited else unsolved
    later = map(table["solver"].isin, (family.incomplete, family.distrusted, [VIRTUAL_BEST]))
    return table.iloc[np.lexsort((table[costs.columns[0]], behind, *later))].reset_index(drop=True)


def _with_scores(
    family: Family, table: pd.DataFrame, groups: list[tuple[str, pd.DataFrame]]
) -> pd.DataFrame:
    """The tallies, with those of optimising. A solution with no proof is `unproved`."""
    rows = []
    for solver, own in groups:
        scores = family.scores.loc[solver].reindex(own["entry"]).set_axis(own.index)
        solvable = family.instances["solvable"].loc[own["entry"]].to_numpy()
        failed = own.get("fault", pd.Series(None, own.index)).isin([*WRONG_ANSWERS, "crash"])
        unproved = scores["found"] & ~own["in_time"] & ~failed
        points = np.nan if solver == VIRTUAL_BEST else scores["points"].sum()
        rows.append(
            ((own["in_time"] & solvable).sum(), scores["best"].sum(), points, unproved.sum())
        )
    scored = pd.DataFrame(rows, columns=["optimal", "best", "points", "unproved"])
    table = table.assign(undecided=table["undecided"] - scored["unproved"])
    return pd.concat([table.iloc[:, :3], scored, table.iloc[:, 3:]], axis=1)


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


def _costs(family: Family) -> pd.DataFrame:
    """Each contender's costs, summarised over every run. The first column ranks them."""
    columns = ["solver", "weight", "in_time", "cut_short", "cost", "limit"]
    parts = family.compared(family.timed), family.virtual_best
    runs = pd.concat([part[columns].astype({"solver": str}) for part in parts], ignore_index=True)
    runs["solver"], cost = runs["solver"].astype("category"), runs["cost"]
    measure = family.measure
    figures = ["mean"] * (not measure.is_limited) + ["median", "p90", "max"]
    names = {name: f"{name}_{measure.kind}" for name in figures}
    table = with_bounds(runs, ["solver"], measure.amounts(cost), runs["cut_short"], names)
    typical = "geometric_mean" if measure.is_clock else "geometric_mean_count"
    # What raises the highest cost raises the geometric mean.
    table["at_least"] = table["at_least"].str.replace("max_", f"{typical} max_")
    table.insert(0, typical, np.exp(spread(runs, ["solver"], np.log(cost))["mean"]))
    if not measure.is_clock:
        table[typical] = table[typical].mask(table["max_count"].eq(0), 0)
    if measure.is_limited:
        charged = cost.where(runs["in_time"], 2 * runs["limit"])
        table.insert(0, "par2", spread(runs, ["solver"], charged)["mean"])
    return table.set_axis(table.index.astype(str))


def cactus(family: Family) -> pd.DataFrame:
    """How many instances each contender solves within a cost, thinned to what a plot shows."""
    curves = []
    for solver, own in _with_virtual_best(family):
        costs = np.sort(own["cost"][own["in_time"]].dropna())
        if len(costs):
            kept = _thinned(costs, np.linspace(0, len(costs) - 1, CURVE_POINTS))
            curves.append(pd.DataFrame({"solver": solver, "solved": kept + 1, "cost": costs[kept]}))
    return pd.concat(curves, ignore_index=True) if curves else pd.DataFrame()


def survival(runs: pd.DataFrame) -> pd.DataFrame:
    """The share of each contender's timed runs that need a cost or more.

    An unfinished run is taken to need more than any finished one, so that it cannot hide a tail.
    """
    rows = []
    solvers, spent, finished = (runs[x].to_numpy() for x in ("solver", "cost", "in_time"))
    for solver in runs["solver"].unique():
        own = (solvers == solver) & ~np.isnan(spent)
        costs, ties = np.unique(spent[own & finished], return_counts=True)
        if len(costs):
            total = own.sum()
            shares = (total - np.cumsum(ties) + ties) / total
            kept = _thinned(costs, len(costs) - np.geomspace(1, len(costs), CURVE_POINTS))
            rows += [(solver, costs[i], shares[i], total, total - ties.sum()) for i in kept]
    return pd.DataFrame(rows, columns=["solver", "cost", "share", "runs", "unfinished"])


def _thinned(costs: np.ndarray, places: np.ndarray) -> np.ndarray:
    """The places to plot among sorted costs: those given, and more spread evenly in logarithm."""
    by_cost = np.searchsorted(costs, np.geomspace(costs[0], costs[-1], CURVE_POINTS))
    return np.union1d(places.round().astype(int), np.minimum(by_cost, len(costs) - 1))


def sizes(family: Family) -> pd.DataFrame:
    """Each contender's cost at each N, on the entries that were run by all who ran that N."""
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
    names = {name: f"{name}_{family.measure.kind}" for name in ("mean", "median", "p90")}
    costs = with_bounds(runs, keys, family.measure.amounts(runs["cost"]), runs["cut_short"], names)
    counts = groups.agg(instances=("cost", "size"), censored=("censored", "sum"))
    return counts.join(costs).reset_index()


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
    table = _with_unfinished(runs, "branches", names)
    undone = _with_unfinished(runs, "backtracks", {"mean": "mean_backtracks"})
    table.insert(0, "censored", runs.groupby("solver", observed=True)["censored"].sum())
    table.insert(5, "mean_backtracks", undone["mean_backtracks"])
    table["at_least"] = [
        " ".join(filter(None, both))
        for both in zip(table["at_least"], undone["at_least"], strict=True)
    ]
    table = table.reset_index()
    table.insert(1, "unit", table["solver"].astype(str).map(family.units))
    keys = table.assign(wrong=table["solver"].isin(family.distrusted))
    order = keys.sort_values(["unit", "wrong", "censored", "mean_branches"]).index
    return table.loc[order].reset_index(drop=True)


def _with_unfinished(runs: pd.DataFrame, count: str, names: dict[str, str]) -> pd.DataFrame:
    """The spread of a count, in which a killed run has counted zero or more."""
    counts = runs[count].astype(float)
    has_it = counts.groupby(runs["solver"], observed=True).transform("count").gt(0)
    unfinished = runs.get("ending", runs["status"]).isin(UNFINISHED) & has_it
    return with_bounds(
        runs, ["solver"], counts.mask(unfinished & counts.isna(), 0), unfinished, names
    )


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
            figures = {x: x for x in ("mean", "median", "max")}
            table = table.join(_with_unfinished(runs, column, figures))
            parts.append(table.reset_index().assign(counter=name))
    return _joined(parts, "counter")


def repeats(family: Family) -> pd.DataFrame:
    """The costliest finished repeat of an instance over its cheapest, by contender."""
    solved = family.timed[family.timed["weight"].lt(1) & family.timed["in_time"]]
    times = solved.groupby(["solver", "entry", "draw"], observed=True).agg(
        size=("cost", "count"), min=("cost", "min"), max=("cost", "max")
    )
    times = times[times["size"] > 1].groupby(["solver", "entry"], observed=True).head(1)
    groups = times.assign(spread=times["max"] / times["min"]).groupby("solver", observed=True)
    table = groups.agg(
        instances=("size", "size"), repeats=("size", "max"), median_spread=("spread", "median")
    )
    return table.assign(p90_spread=groups["spread"].quantile(0.9)).reset_index()
