"""Averages, estimates and their intervals. Resampling is seeded, so reports repeat."""

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtri, stdtrit

Floats = NDArray[np.float64]

ALPHA = 0.05
MARGIN = 1.1
"""The least ratio of times that is a lead. Two runs of one program differ by several percent."""
BRIEF_MARGIN = 1.5
"""The margin for runs timed in one brief go, which can all meet the same passing load."""
BRIEF_SECONDS = 5
CELL_MARGIN = 2
"""The margin within one cell. A passing load has hundreds of brief cells to fall on."""
NOISE_SECONDS = 0.5
"""The time that a passing load on the machine can add to a single run."""
FEWEST_PAIRS = 6
"""The fewest different instances from which an interval is worked out."""
MOST_BLOCKS = 200
HALF_POINT_RESAMPLES = 1000


class Interval(NamedTuple):
    estimate: float
    low: float
    high: float


def wilson(successes: ArrayLike, trials: ArrayLike) -> tuple[Floats, Floats]:
    """The ends of Wilson's score interval for each share."""
    hits, total = np.asarray(successes, float), np.asarray(trials, float)
    z = ndtri(1 - ALPHA / 2)
    centre = (hits + z**2 / 2) / (total + z**2)
    reach = z * np.sqrt(hits * (total - hits) / total + z**2 / 4) / (total + z**2)
    return np.where(hits == 0, 0, centre - reach), np.where(hits == total, 1, centre + reach)


def half_point(x: ArrayLike, successes: ArrayLike, trials: ArrayLike) -> Interval:
    """Where a share that falls as `x` rises passes one half. Infinite when off either end.

    No shape is assumed but the fall: the estimate interpolates the isotonic fit, and the
    interval is a percentile bootstrap that redraws every cell.
    """
    at, hits, total = np.asarray(x, float), np.asarray(successes, float), np.asarray(trials, int)
    # A cell of all or none would never vary, so each is nudged towards one half.
    shares = (hits + 0.5) / (total + 1)
    redrawn = np.random.default_rng(0).binomial(total, shares, (HALF_POINT_RESAMPLES, len(at)))
    crossings = _crossings(at, np.vstack([hits, redrawn]), total)
    return Interval(
        float(crossings[0]),
        float(np.quantile(crossings, ALPHA / 2, method="lower")),
        float(np.quantile(crossings, 1 - ALPHA / 2, method="higher")),
    )


def trend(successes: ArrayLike, trials: ArrayLike) -> tuple[float, float]:
    """Cochran and Armitage's score for a share that rises from cell to cell, and its variance."""
    hits, total = np.asarray(successes, float), np.asarray(trials, float)
    ranks = np.arange(len(total)) - np.average(np.arange(len(total)), weights=total)
    share = hits.sum() / total.sum()
    return float(ranks @ (hits - share * total)), float(share * (1 - share) * ranks**2 @ total)


def _crossings(x: Floats, hits: Floats, trials: NDArray[np.int64]) -> Floats:
    """The crossing of each row's isotonic fit, from the two fitted values beside it."""
    excess = np.pad(np.cumsum(hits - trials / 2, axis=1), ((0, 0), (1, 0)))
    seen = np.pad(np.cumsum(trials), (1, 0))
    peak = excess.max(axis=1, keepdims=True)
    # The fit is above one half before the running excess peaks, and below after it last does.
    first = excess.argmax(axis=1)
    last = len(x) - excess[:, ::-1].argmax(axis=1)
    with np.errstate(divide="ignore", invalid="ignore"):
        slopes = (peak - excess) / (seen[first, None] - seen)
        above = np.where(seen < seen[first, None], slopes, np.inf).min(axis=1)
        below = np.where(seen > seen[first, None], slopes, -np.inf).max(axis=1)
        left, right = x[np.maximum(first - 1, 0)], x[np.minimum(first, len(x) - 1)]
        between = left + (right - left) * above / (above - below)
    flat = (right + x[last - 1]) / 2
    return np.select([last > first, first == 0, first == len(x)], [flat, -np.inf, np.inf], between)


def paired_ratio(
    slow: ArrayLike, fast: ArrayLike, comparisons: int = 1, different: float = math.inf
) -> Interval:
    """The geometric mean of `slow / fast`, with a percentile bootstrap interval.

    The intervals of all `comparisons` hold together (Bonferroni). Neighbours were timed
    together and share the machine's noise, so long series are resampled in blocks.
    `different` is the number of different instances among the pairs.
    """
    logs = np.log(np.asarray(slow, float) / np.asarray(fast, float))
    mean = float(logs.mean())
    if min(len(logs), different) < FEWEST_PAIRS:
        return Interval(math.exp(mean), 0.0, math.inf)
    blocks = min(len(logs), MOST_BLOCKS)
    starts = np.arange(blocks) * len(logs) // blocks
    residuals = np.add.reduceat(logs - mean, starts) * blocks / len(logs)
    alpha = ALPHA / comparisons
    weights = _resamples(blocks, min(40_000, max(4_000, round(40 / alpha))))
    below, above = np.quantile(weights @ residuals, [alpha / 2, 1 - alpha / 2])
    # Percentiles run narrow on small samples, so Student's interval is the least that is given.
    reach = stdtrit(blocks - 1, 1 - alpha / 2) * residuals.std(ddof=1) / math.sqrt(blocks)
    low, high = np.exp([mean + min(below, -reach), mean + max(above, reach)])
    return Interval(math.exp(mean), float(low), float(high))


@lru_cache(maxsize=1)
def _resamples(size: int, count: int) -> Floats:
    """Bootstrap resamples, one a row, each as the weight that it gives each item."""
    picks = np.random.default_rng(0).integers(size, size=(count, size))
    picks += size * np.arange(count)[:, None]
    return np.bincount(picks.ravel(), minlength=count * size).reshape(count, size) / size


def least_mean(mean: ArrayLike, deviation: ArrayLike, size: ArrayLike, comparisons: int) -> Floats:
    """The low end of Student's interval for each mean, corrected for `comparisons`."""
    count = np.asarray(size, float)
    t = stdtrit(np.maximum(count - 1, 1), 1 - ALPHA / comparisons / 2)
    low = np.asarray(mean, float) - t * np.asarray(deviation, float) / np.sqrt(count)
    return np.where(count < FEWEST_PAIRS, -np.inf, low)


def spread(runs: pd.DataFrame, keys: list[str], values: "pd.Series[float]") -> pd.DataFrame:
    """The `mean`, `median`, `p90` and `max` of each group, over every run that has a value.

    Each instance weighs the same, however many repeats it has.
    """
    table = runs[[*keys, "weight"]].assign(value=values.astype(float))
    groups = table.groupby(keys, observed=True)
    value = groups["value"]
    found = pd.DataFrame(
        {"mean": value.mean(), "median": value.median(), "p90": value.quantile(0.9)}
    ).assign(max=value.max())
    if table["weight"].nunique() > 1:
        uneven = table[groups["weight"].transform("nunique").gt(1)].dropna(subset="value")
        for key, own in uneven.groupby(keys, observed=True):
            weights = own["weight"]
            row: Any = key if len(keys) > 1 else key[0]
            found.loc[row, ["mean", "median", "p90"]] = [
                np.average(own["value"], weights=weights),
                *np.quantile(own["value"], [0.5, 0.9], weights=weights, method="inverted_cdf"),
            ]
    return found


def with_bounds(
    runs: pd.DataFrame,
    keys: list[str],
    values: "pd.Series[float]",
    cut_short: "pd.Series[bool]",
    names: dict[str, str],
) -> pd.DataFrame:
    """The spread under other `names`. `at_least` lists those that runs cut short could raise."""
    values = values.astype(float)
    found = spread(runs, keys, values)[list(names)].rename(columns=names)
    if not cut_short.any():
        return found.assign(at_least="")
    raised = spread(runs, keys, values.mask(cut_short, values.max() + 1))
    flags = raised[list(names)].to_numpy() > found.to_numpy()
    return found.assign(at_least=[" ".join(found.columns[row]) for row in flags])
