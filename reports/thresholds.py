"""The solvability thresholds of Gent, Jefferson and Nightingale (2017). Writes thresholds.md."""

import math

import altair as alt
import numpy as np
import pandas as pd
from publishing import (
    NO_PUBLISHED_DATA,
    STUDIES,
    agreement,
    figure,
    finish,
    published,
    set_up,
    styled,
    table,
    write_page,
)
from scipy import stats

import queenslab
from queenslab.report.statistics import half_point
from queenslab.report.wording import stretch

SIZES_BY_FREE_ROWS = {
    20: "60..92:4",
    25: "100..140:5",
    30: "150..210:6",
    40: "260..400:20",
    50: "440..650:30",
    60: "660..975:45",
}
COMPLETION_SAMPLES = 400
DIAGONAL_SIZES = range(10, 22)
DIAGONAL_SAMPLES = 200


def diagonals_near_threshold(n):
    middle = round(1.2 * n - 6)
    return range(middle - 3, middle + 4)


def published_points(theirs, series, x):
    """The same estimate that the study makes, from the published counts."""
    if theirs is None:
        return {}
    curves = theirs.assign(free=theirs["n"] - theirs["k"]).sort_values(x).groupby(series)
    return {key: half_point(own[x], own["solvable"], own["samples"]) for key, own in curves}


def side_by_side(study, series, heading, theirs):
    for point in study.table("thresholds").to_dict("records"):
        other = theirs.get(point[series])
        yield {
            heading: point[series],
            "Here": stretch(point["half_min"], point["half_max"]),
            "95% interval": stretch(point["half_low"], point["half_high"]),
            "Published": f"{other.estimate:.1f}" if other else None,
            "Its interval": stretch(other.low, other.high) if other else None,
        }


def verdict(study, theirs):
    cells = study.table("cells")
    counts = f"{cells['samples'].sum():,} instances, {cells['undecided'].sum():,} undecided."
    if theirs is None:
        return f"{counts} {NO_PUBLISHED_DATA}"
    z2 = agreement(cells, theirs)
    return f"""{counts} In the {len(z2)} cells that both studies have, with a pooled share from 5%
to 95%, the shares differ by a mean z² of {z2.mean():.2f}; chance alone gives 1."""


def growth_chart(points, theirs, law):
    ours = points.assign(n=points["half_min"], source="here")
    others = [(free, one.estimate, "published") for free, one in theirs.items() if free >= 20]
    fitted = pd.DataFrame({"free": np.linspace(18, 62)})
    fitted["n"] = np.exp(law.intercept) * fitted["free"] ** law.slope
    axes = {
        "x": alt.X("free:Q", title="Free rows").scale(zero=False),
        "y": alt.Y("n:Q", title="Board size N"),
    }
    marks = alt.Chart(pd.concat([ours, pd.DataFrame(others, columns=["free", "n", "source"])]))
    chart = alt.layer(
        alt.Chart(fitted).mark_line(color="#8b9099", strokeWidth=1).encode(**axes),
        marks.mark_point(size=70, color="black").encode(
            **axes,
            shape=alt.Shape("source:N", title=None).scale(range=["circle", "M-1,-1L1,1M-1,1L1,-1"]),
        ),
    )
    return styled(chart, "The size at which half the completions are solvable")


def completion():
    grids = [
        queenslab.generate(sizes, free=free, samples=COMPLETION_SAMPLES)
        for free, sizes in SIZES_BY_FREE_ROWS.items()
    ]
    study = finish(queenslab.compare(grids, STUDIES / "completion", solvers=["backtrack", "sat"]))
    theirs = published("completion-table.csv")
    their_points = published_points(theirs, "free", "n")
    points = study.table("thresholds")
    law = stats.linregress(np.log(points["free"]), np.log(points["half_min"]))
    reach = law.stderr * stats.t.ppf(0.975, len(points) - 2)
    own = study.runs.query("solver == 'backtrack'")
    refuted = own[own["status"] == "unsolvable"]
    at_once = refuted["branches"].eq(0).groupby(refuted["n"] - refuted["k"]).mean()
    both_answered = study.table("agreement")["both_answered"].item()
    chart = growth_chart(points, their_points, law)
    return f"""
## Random completion

With the number of free rows held still, a larger board leaves each of them fewer safe squares. The
table gives the size N at which half the instances are solvable. The paper's data ends at 30 free
rows.

{table(list(side_by_side(study, "free", "Free rows", their_points)))}

{verdict(study, theirs)} `backtrack` and `sat` both answered
{both_answered:,}, and agreed on all. The paper dropped draws that
fell short of K queens; here {study.table("cells")["short"].sum()} fell short.

The threshold grows roughly as N ≈ {math.exp(law.intercept):.3f} · F^{law.slope:.2f} for F free rows
(exponent ± {reach:.2f}). These instances stay easy: the worst took `backtrack`
{own["branches"].max():,} placements.
Of the unsolvable ones it refuted {at_once.iloc[0]:.0%} without a
placement at {at_once.index[0]} free rows, and {at_once.iloc[-1]:.0%} at {at_once.index[-1]}.

{figure(chart, "completion-threshold.svg", "Threshold size by free rows")}
"""


def diagonals():
    grids = [
        queenslab.generate(
            n, diagonals_near_threshold(n), samples=DIAGONAL_SAMPLES, generator="diagonals"
        )
        for n in DIAGONAL_SIZES
    ]
    study = finish(queenslab.compare(grids, STUDIES / "diagonals", solvers="backtrack"))
    theirs = published("diagonals-table.csv")
    theirs = None if theirs is None else theirs.rename(columns={"diagonals": "k"})
    peaks = study.table("effort").query("verdict == 'all'").groupby("n")["mean_branches"].max()
    growth = math.exp(stats.linregress(peaks.index, np.log(peaks)).slope)
    rows = pd.DataFrame(side_by_side(study, "n", "N", published_points(theirs, "n", "k")))
    rows["Peak mean placements"] = rows["N"].map(peaks)
    return f"""
## Excluded diagonals

The table gives the number of excluded diagonals at which half the instances are solvable.

{table(rows)}

{verdict(study, theirs)} The unsolvable verdicts are those of `backtrack` alone.

This family is the hard one: the mean effort in the hardest cell grows {growth:.1f}-fold with each
step in N.

{figure(study.chart("solvability"), "diagonals-solvable.svg", "Solvable share by diagonals")}

Measured on: {set_up(study)}.
"""


def main():
    write_page(
        __file__,
        f"""
# The JAIR 2017 thresholds, reproduced and extended

Gent, Jefferson and Nightingale, *Complexity of n-Queens Completion* (JAIR 59, 2017), measured where
random instances turn from solvable to unsolvable. This page draws new instances,
{COMPLETION_SAMPLES} a cell for completion and {DIAGONAL_SAMPLES} for diagonals. The published 50%
points are estimated in [the same way](../docs/reports.md#statistics) from the paper's counts, 1,000
a cell (CSPLib problems 079 and 080, CC BY 4.0).

```sh
python reports/thresholds.py   # writes this page, and full reports under studies/
```

{completion()}

{diagonals()}
""",
    )


if __name__ == "__main__":
    main()
