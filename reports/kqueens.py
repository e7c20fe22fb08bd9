"""The KQueens study in full: every K ≤ N ≤ 80, 100 samples each. Writes kqueens.md."""

import numpy as np
from publishing import (
    NO_PUBLISHED_DATA,
    STUDIES,
    agreement,
    figure,
    finish,
    published,
    set_up,
    table,
    write_page,
)
from scipy import stats

import queenslab

SHOWN_SIZES = (20, 30, 40, 50, 60, 70, 80)
LARGE = 20


def by_size(study):
    """For each N: the 50% point, and the K with most backtracks."""
    effort = study.table("effort").query("verdict == 'all'")
    peaks = effort.loc[effort.groupby("n")["mean_backtracks"].idxmax()].set_index("n")
    full = study.table("cells").query("n == k").set_index("n")["mean_placed"]
    return study.table("thresholds").set_index("n").join(peaks.drop(columns="family")).join(full)


def zones(runs, sizes):
    """The runs on large boards, by how far their K lies from the 50% point."""
    large = runs[runs["n"] >= LARGE].astype({"backtracks": float, "k": int})
    beyond = large["k"] - large["n"].map(sizes["half_min"])
    edges = [-np.inf, -15, -8, -4, 0, 4, np.inf]
    names = [
        "over 15 below",
        "8 to 15 below",
        "4 to 8 below",
        "0 to 4 below",
        "0 to 4 above",
        "over 4 above",
    ]
    for name, low, high in zip(names, edges, edges[1:], strict=False):
        own = large[beyond.between(low, high, inclusive="right")]
        yield {
            "K against the 50% point": name,
            "Instances": len(own),
            "Solvable (%)": round(100 * own["status"].eq("solvable").mean(), 1),
            "No backtrack (%)": round(100 * own["backtracks"].eq(0).mean(), 1),
            "Mean backtracks": own["backtracks"].mean(),
            "99th pct.": own["backtracks"].quantile(0.99),
            "Most": own["backtracks"].max(),
        }


def comparison(study):
    theirs = published("kqueens-table.csv")
    if theirs is None:
        return NO_PUBLISHED_DATA
    cells = study.table("cells")
    z2 = agreement(cells, theirs)
    both = cells.merge(theirs, on=["n", "k"], suffixes=("", "_published"))
    gaps = (both["mean_placed"] - both["mean_placed_published"]).abs()
    effort = study.table("effort").query("verdict == 'all'")
    work = effort.merge(theirs, on=["n", "k"], suffixes=("", "_published"))
    shape = stats.spearmanr(work["mean_backtracks"], work["mean_backtracks_published"]).statistic
    rows = {
        "Cells compared": f"{len(both):,}",
        "Solvable instances, here": f"{both['solvable'].sum():,}",
        "Solvable instances, published": f"{both['solvable_published'].sum():,}",
        "Cells with a pooled share from 5% to 95%": f"{len(z2)}",
        "Mean z² of their shares (1 if only chance differs)": f"{z2.mean():.2f}",
        "Those with z² over 3.84 (5% by chance)": f"{z2.gt(3.84).mean():.1%}",
        "Largest gap in mean queens placed": f"{gaps.max():.2f}",
        "Cells where that gap is over 0.45": f"{gaps.gt(0.45).sum()}",
        "Rank correlation of mean backtracks": f"{shape:.2f}",
    }
    return f"""{table({"Measure": rows.keys(), "Value": rows.values()})}

The two studies drew different instances, so they can agree only up to sampling error. The
published backtracks are those of another solver, Choco, and are recorded as 0 on unsolvable
instances: only their shape can be compared."""


def main():
    grid = queenslab.generate("1..80", samples=100)
    study = finish(queenslab.compare(grid, STUDIES / "kqueens", solvers="backtrack"))
    runs, cells, sizes = study.runs, study.table("cells"), by_size(study)
    large = sizes.loc[LARGE:]
    law = stats.linregress(np.log(large.index), np.log(large.index - large["half_min"]))
    lead = (large["half_min"] - large["k"]).quantile([0.25, 0.5, 0.75]).tolist()
    refuted = runs[runs["status"].eq("unsolvable") & runs["n"].ge(LARGE)]
    backtracks = study.chart("effort-map", measure="backtracks")
    rows = [
        {
            "N": n,
            "50% at K": f"{size.half_min:.1f} ({size.half_low:.1f} to {size.half_high:.1f})",
            "Free rows there": round(n - size.half_min, 1),
            "Hardest K": size.k,
            "Mean backtracks there": size.mean_backtracks,
            "Placed when K = N": size.mean_placed,
        }
        for n, size in sizes.loc[list(SHOWN_SIZES)].iterrows()
    ]
    write_page(
        __file__,
        f"""
# The KQueens study, reproduced

Kevin Grillet's KQueens study put K random queens on an N×N board, for every K ≤ N ≤ 80, and asked
how the difficulty of completing the board depends on N and K. This page repeats it with
`backtrack`: {len(runs):,} instances, 100 a cell, {cells["undecided"].sum():,} left undecided.

```sh
python reports/kqueens.py   # writes this page, and the full report under studies/kqueens
```

## How difficulty depends on N and K

- **Solvability falls sharply, at a number of free rows that grows slowly.** From N = {LARGE} up,
half the boards are solvable when about {np.exp(law.intercept):.2f} · N^{law.slope:.2f} rows are
free. So the larger the board, the greater the share of it that can be filled at random.
- **Search is hardest a little before that point.** The K with most backtracks lies a median of
{lead[1]:.0f} queens below it (quartiles {lead[0]:.0f} and {lead[2]:.0f}).
- **Past it, instances are easy again.** Of the unsolvable ones from N = {LARGE} up,
{refuted["branches"].eq(0).mean():.0%} are refuted with no placement at all.
- **Nearly empty large boards form a second ridge.** They have solutions, but a few take long to
find one, which can make a small K the hardest of its size.
- **None of it is hard for `backtrack`,** which watches columns as well as rows. The worst instance
took {runs["branches"].max():,} placements.

{figure(study.chart("solvable-map"), "kqueens-solvable.png", "Solvable share by N and K")}
{figure(backtracks, "kqueens-backtracks.png", "Mean backtracks by N and K")}

{table(rows)}

Brackets hold 95% intervals. A cell's mean rests on its few hardest instances, so the hardest K of
one size is noisy. All sizes from N = {LARGE} up, taken together:

{table(list(zones(runs, sizes)))}

Near K = N the generator runs out of safe squares. Such a draw is kept, as in the original study.

{figure(study.chart("placed-map"), "kqueens-placed.png", "Mean queens placed by N and K")}

## Agreement with the original

{comparison(study)}

Measured on: {set_up(study)}.
""",
    )


if __name__ == "__main__":
    main()
