"""Scoring the runs that optimise: the Challenge's points, best known values, and progress.

A run's `loss` is its objective, negated if that is maximised. Losses stay integers throughout,
as a float cannot tell neighbouring 64-bit objectives apart.
"""

from collections.abc import Collection
from itertools import permutations
from typing import Any

import numpy as np
import pandas as pd

from queenslab.core.solver import Status
from queenslab.report.analysis.axes import parameters_told
from queenslab.report.analysis.evidence import WRONG_ANSWERS, losses
from queenslab.report.analysis.measures import SHORTEST_TIME
from queenslab.report.analysis.solver_labels import marked
from queenslab.report.wording import listed

ROUND = ["entry", "draw", "repeat"]
"""Runs that share these meet each other."""
PROGRESS_POINTS = 120


def answers(runs: pd.DataFrame, limits: "pd.Series[float]") -> pd.DataFrame:
    """What each run had by its entry's limit: whether it is `solved`, its `loss`, and when.

    A run that a limit stopped ends at that limit. A wrong one has no answer.
    """
    limit = limits.reindex(runs["entry"]).to_numpy()
    late = runs["seconds"].gt(limit) & runs["time_limit"].astype(float).gt(limit)
    objective = runs["objective"].copy()
    for row, until in zip(runs.index[late], limit[late], strict=True):
        early = [value for seconds, value in runs["improvements"][row] or () if seconds <= until]
        objective[row] = early[-1] if early else pd.NA
    objective = objective.mask(runs["fault"].isin(WRONG_ANSWERS))
    stopped = late | runs["ending"].eq(Status.TIMEOUT.value)
    return runs[["solver", *ROUND, "trusted"]].assign(
        solved=runs["solved"] & ~late,
        loss=losses(objective, runs["sense"]),
        best=objective.eq(runs["best_known"]).fillna(False).astype(bool),
        seconds=runs["seconds"].mask(stopped, limit),
    )


def points(answers: pd.DataFrame) -> "pd.Series[float]":
    """The MiniZinc Challenge's complete score, by solver and entry.

    Against each rival, no answer scores 0. Otherwise the better answer scores 1: a proof beats a
    solution, and then the lower loss wins. Equal answers share the point, by each other's times.
    Over repeats, the score against a rival is the mean of those that both ran.
    """
    own = answers.assign(
        grade=np.select([answers["solved"], answers["loss"].notna()], [2, 1], 0),
        loss=answers["loss"].mask(answers["solved"]).fillna(0).astype("int64"),
        seconds=answers["seconds"].clip(lower=SHORTEST_TIME),
    ).set_index(ROUND)
    sides = {
        str(solver): side[["grade", "loss", "seconds"]]
        for solver, side in own.groupby("solver", observed=True)
    }
    totals = {solver: pd.Series(0.0, x.index.unique("entry")) for solver, x in sides.items()}
    for solver, rival in permutations(sides, 2):
        one, other = sides[solver].align(sides[rival], join="inner", axis=0)
        level = one["grade"].eq(other["grade"])
        better = one["grade"].gt(other["grade"]) | (level & one["loss"].lt(other["loss"]))
        equal = level & one["loss"].eq(other["loss"]) & one["grade"].gt(0)
        share = other["seconds"] / (one["seconds"] + other["seconds"])
        score = share.where(equal, better.astype(float)).groupby("entry").mean()
        totals[solver] = totals[solver].add(score, fill_value=0)
    return pd.concat(totals, names=["solver", "entry"])


def gap(objective: int, best: int) -> float:
    """How far an objective is from the best: 0 if it is the best, and always less than 1.

    For positive objectives that are minimised, it is the usual (objective − best) / objective.
    """
    distance = abs(objective - best)
    return distance / (distance + max(abs(best), 1))


def progress(runs: pd.DataFrame, limits: "pd.Series[float]") -> pd.DataFrame:
    """Each contender's mean gap over time, on the instances with a known solution.

    A run's gap is 1 until its first solution. Every instance weighs the same.
    """
    runs = runs[runs["best_known"].notna()]
    repeats = runs.groupby(["solver", "entry"], observed=True)["entry"].transform("size")
    entries = runs.groupby("solver", observed=True)["entry"].transform("nunique")
    runs = runs.assign(weight=1 / repeats / entries, limit=limits.reindex(runs["entry"]).to_numpy())
    steps = []
    run: Any
    for run in runs[runs["objective"].notna()].itertuples():
        before, had_longer = 1.0, not run.time_limit <= run.limit
        for seconds, objective in run.improvements or [(run.seconds, run.objective)]:
            if had_longer and seconds > run.limit:
                break
            now = gap(int(objective), int(run.best_known))
            steps.append((run.solver, min(seconds, run.limit), (before - now) * run.weight))
            before = now
    if not steps:
        return pd.DataFrame(columns=["solver", "seconds", "gap"])
    falls = pd.DataFrame(steps, columns=["solver", "seconds", "fall"]).sort_values("seconds")
    falls["seconds"] = falls["seconds"].clip(lower=SHORTEST_TIME)
    start = falls["seconds"].min() / 2
    end = max(falls["seconds"].max(), runs["seconds"].clip(upper=runs["limit"]).max())
    curves = []
    for solver in runs["solver"].unique():
        own = falls[falls["solver"].eq(solver)]
        times = np.unique([start, *own["seconds"], end])
        if len(times) > PROGRESS_POINTS:
            times = np.geomspace(start, end, PROGRESS_POINTS)
        gaps = 1 - np.append(0, own["fall"].cumsum())
        reached = gaps[np.searchsorted(own["seconds"], times, side="right")].round(9).clip(0) + 0.0
        curves.append(pd.DataFrame({"solver": solver, "seconds": times, "gap": reached}))
    return pd.concat(curves, ignore_index=True)


def optima(runs: pd.DataFrame, wrong: Collection[str]) -> pd.DataFrame:
    """Each instance's best known objective and bound, and who found and proved it."""
    runs = runs.sort_values("seconds", kind="stable")
    firsts = runs.sort_index().drop_duplicates("entry").set_index("entry")

    def names(chosen: "pd.Series[bool]") -> "pd.Series[str]":
        found: dict[int, list[str]] = {entry: [] for entry in firsts.index}
        for entry, solver in runs.loc[chosen, ["entry", "solver"]].drop_duplicates().to_numpy():
            found[entry].append(marked(solver, wrong))
        return pd.Series({entry: listed(own, len(own)) for entry, own in found.items()})

    has_best = runs["objective"].eq(runs["best_known"]).fillna(False).astype(bool)
    proved = firsts["best_known"].eq(firsts["best_bound"]).fillna(False).astype(bool)
    states = [proved, firsts["unsolvable"], firsts["best_known"].notna()]
    table = firsts[["name", "instance", *parameters_told(firsts), "sense", "best_known"]].assign(
        best_bound=firsts["best_bound"],
        proved=proved | firsts["unsolvable"],
        status=np.select(states, ["optimal", "unsolvable", "solvable"], "unknown"),
        found_by=names(has_best),
        proved_by=names(runs["solved"]),
    )
    return table.reset_index(drop=True)
