"""Contender against contender on the same instances: ratios, and the winner of each cell."""

import math
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from queenslab.report.family import Family
from queenslab.report.statistics import (
    BRIEF_MARGIN,
    BRIEF_SECONDS,
    CELL_MARGIN,
    MARGIN,
    least_mean,
    paired_ratio,
)

MOST_PAIRS = 45
"""Of more, only those of the best contender are searched for outliers."""


class Pairing(NamedTuple):
    """Two contenders on the entries where their costs can be divided, a column each."""

    costs: pd.DataFrame
    cut_short: pd.DataFrame
    left_out: int
    """Entries on which both are judged, but nobody knows who needs more."""
    both_zero: int


def pairing(family: Family, one: str, other: str) -> Pairing:
    pair = [one, other]
    costs, cut_short = family.costs[pair], family.cut_short[pair]
    known = family.answered[pair].any(axis=1) & costs.notna().all(axis=1)
    known &= ~_stopped_too_soon(family, costs, cut_short)
    left_out = int(family.judged[pair].all(axis=1).sum() - known.sum())
    costs, cut_short = costs[known], cut_short[known]
    zero = _needless(family, costs, np.zeros(len(costs)))
    return Pairing(costs[~zero], cut_short[~zero], left_out, int(zero.sum()))


def _stopped_too_soon(
    family: Family, costs: pd.DataFrame, cut_short: pd.DataFrame
) -> "pd.Series[bool]":
    """Where the least cost is a stopped run's: one that is slow at each step seems to take few."""
    lowest = costs.le(costs.min(axis=1), axis=0)
    return (cut_short & lowest).any(axis=1) & (not family.measure.is_limited)


def _needless(family: Family, costs: pd.DataFrame, groups: np.ndarray) -> "pd.Series[bool]":
    """The entries where all counted zero, which have no ratio. A group of only those is a tie."""
    zero = costs.max(axis=1).map(family.measure.is_zero).astype(bool)
    return zero & ~zero.groupby(groups).transform("all") & (not family.measure.is_clock)


def bound(faster_cut_short: int, slower_cut_short: int) -> str:
    """How the true ratio stands to one in which so many runs count only as far as they came."""
    return [["", "≥"], ["≤", "≈"]][bool(faster_cut_short)][bool(slower_cut_short)]


def margin_for(family: Family, slower: "pd.Series[float]") -> float:
    """What a lead must clear. Counts repeat exactly, so any lead in them is one."""
    if not family.measure.is_clock:
        return 1.0
    return BRIEF_MARGIN if slower.sum() < BRIEF_SECONDS else MARGIN


def ratios(family: Family) -> pd.DataFrame:
    """Each pair of trusted contenders that can be compared, the one with less cost named first."""
    pairs = list(combinations([x for x in family.solvers if x not in family.distrusted], 2))
    rows = []
    for fast, slow in pairs:
        both, cut_short, left_out, both_zero = pairing(family, fast, slow)
        if both.empty:
            continue
        if np.log(both[slow] / both[fast]).mean() < 0:
            fast, slow = slow, fast
        ratio = paired_ratio(both[slow], both[fast], len(pairs))
        stopped, margin = cut_short[[fast, slow]].sum(), margin_for(family, both[slow])
        verdict = ratio.low > margin, left_out, bound(*stopped), both_zero
        rows.append((fast, slow, len(both), *ratio, margin, *stopped, *verdict))
    columns = ["faster", "slower", "instances", "ratio", "ratio_low", "ratio_high", "margin"]
    columns += ["faster_unsolved", "slower_unsolved", "clear", "left_out", "bound", "both_zero"]
    table = pd.DataFrame(rows, columns=columns)
    table = table.drop(columns="both_zero" if family.measure.is_clock else "margin")
    wins = table["faster"].map(table["faster"].value_counts())
    order = table.assign(wins=-wins).sort_values(["wins", "faster", "ratio"]).index
    return table.loc[order].reset_index(drop=True)


def outliers(family: Family, order: list[str]) -> pd.Index:
    """The entries, by their best rank in a pair's gaps or in a contender's costs."""
    logs = family.costs.apply(np.log)
    solved = logs.where(family.answered & ~family.cut_short)
    pairs = list(combinations(order, 2))
    rank = logs.rank(ascending=False, method="first").min(axis=1) + 0.5
    for one, other in pairs if len(pairs) <= MOST_PAIRS else pairs[: len(order) - 1]:
        gaps = pd.Series(np.fmax(logs[one] - solved[other], logs[other] - solved[one]))
        rank = pd.Series(
            np.fmin(rank, gaps[gaps > 0].rank(ascending=False, method="first").reindex(rank.index))
        )
    return rank.sort_values(kind="stable").index


def winners(family: Family) -> pd.DataFrame:
    """The trusted contender with the least geometric mean in each cell, and if that is clear."""
    costs = _comparable(family)
    if costs.empty:
        columns = ["samples", "faster", "runner_up", "ratio", "clear", "bound"]
        return pd.DataFrame(columns=[*family.cells.columns, *columns])
    logs, keys = costs.apply(np.log), family.instances["cell"].loc[costs.index]
    best = np.nanargmin(logs.groupby(keys).transform("mean").to_numpy(), axis=1)
    is_best = np.arange(logs.shape[1]) == best[:, None]
    behind = logs.sub(logs.to_numpy()[is_best], axis=0).mask(is_best).groupby(keys)
    gaps, size = behind.mean(), behind.size()
    # A clock's wide margin stands in for a correction for the number of cells.
    margin, cells = (CELL_MARGIN, 1) if family.measure.is_clock else (1, len(size))
    comparisons = cells * math.comb(logs.shape[1], 2)
    low = least_mean(gaps, behind.std(), size.to_numpy()[:, None], comparisons)
    table = pd.DataFrame(
        {
            "samples": size,
            "faster": logs.groupby(keys).mean().idxmin(axis=1),
            "runner_up": gaps.idxmin(axis=1),
            "ratio": np.exp(gaps.min(axis=1)),
            "clear": ((low > math.log(margin)) | gaps.isna()).all(axis=1),
        }
    )
    stopped = family.cut_short.loc[logs.index].groupby(keys).sum().to_dict("records")
    pairs = zip(stopped, table["faster"], table["runner_up"], strict=True)
    table["bound"] = [bound(own[faster], own[slower]) for own, faster, slower in pairs]
    if not family.measure.is_limited:
        # What it did not finish may be just where it needs most.
        unfinished = family.cut_short.groupby(family.instances["cell"]).any()
        table["clear"] &= ~np.array([unfinished.at[at] for at in table["faster"].items()])
    return family.located(table.reset_index())


def _comparable(family: Family) -> pd.DataFrame:
    """In each cell whoever has a cost there, on the entries where all those have one."""
    costs, cell = family.costs.drop(columns=family.distrusted), family.instances["cell"]
    for solver in costs.columns.intersection(family.incomplete):
        # It can win only a cell in which it is judged on every instance.
        costs[solver] = costs[solver].where(family.judged[solver].groupby(cell).transform("all"))
    rivals = costs.notna().groupby(cell).transform("any").sum(axis=1)
    complete = rivals.gt(1) & costs.notna().sum(axis=1).eq(rivals)
    complete &= ~_stopped_too_soon(family, costs, family.cut_short[costs.columns])
    costs = costs[cell.ge(0) & complete & family.answered[costs.columns].any(axis=1)]
    return costs[~_needless(family, costs, cell.loc[costs.index].to_numpy())]
