"""Summaries of one measure over every run, repeats included. Each instance weighs the same."""

from typing import Any

import numpy as np
import pandas as pd


def spread(runs: pd.DataFrame, keys: list[str], values: "pd.Series[float]") -> pd.DataFrame:
    """The `mean`, `median`, `p90` and `max` of each group. Runs with no value are passed over."""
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
