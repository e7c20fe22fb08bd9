"""Set a finished study beside the published tables, and print the comparison as Markdown.

The tables are not in this repository. Each has a row for each cell, with the columns `n`, `k` (or
`diagonals`), `samples` and `solvable`. That of KQueens adds `mean_placed` and `mean_backtracks`.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import altair as alt
import numpy as np
import pandas as pd
from scipy import stats

from queenslab import InputError, Study
from queenslab.report.analysis.statistics import Interval, half_point
from queenslab.report.charts.style import GREY, THEME
from queenslab.report.prose.tables import markdown
from queenslab.report.wording import stretch

HERE = Path(__file__).resolve().parent
FEWEST_SAMPLES = 30
"""Smaller cells are the probes of `auto`, too small for a normal approximation."""


def finished(folder: Path) -> Study:
    study = Study(folder)
    if study.failed:
        raise InputError(study.summary())
    if study.runs.groupby("solver")["solver_version"].nunique().max() > 1:
        raise InputError(f"{folder} mixes versions of a solver; delete it and run it again")
    return study


def beside(ours: pd.DataFrame, theirs: pd.DataFrame) -> pd.DataFrame:
    return ours.merge(theirs, on=["n", "k"], suffixes=("", "_published"))


def agreement(study: Study, theirs: pd.DataFrame) -> dict[str, str]:
    """Two-proportion z² in the cells of both tables whose pooled share is from 5% to 95%."""
    both = beside(study.table("cells"), theirs).query(f"samples >= {FEWEST_SAMPLES}")
    # An undecided instance is given whichever verdict agrees least.
    share = both["solvable_published"] / both["samples_published"]
    gap = np.maximum((both["share_min"] - share).abs(), (both["share_max"] - share).abs())
    pooled = (both["solvable"] + both["solvable_published"]) / (
        both["samples"] + both["samples_published"]
    )
    variance = pooled * (1 - pooled) * (1 / both["samples"] + 1 / both["samples_published"])
    z2 = (gap**2 / variance)[pooled.between(0.05, 0.95)]
    return {
        "Cells with a pooled share from 5% to 95%": f"{len(z2)}",
        "Mean z² of their shares (1 if only chance differs)": f"{z2.mean():.2f}",
        "Those with z² over 3.84 (5% by chance)": f"{z2.gt(3.84).mean():.1%}",
    }


def listing(rows: dict[str, str]) -> pd.DataFrame:
    return pd.DataFrame(rows.items(), columns=["Measure", "Value"])


def half_points(theirs: pd.DataFrame, series: str, x: str) -> dict[int, Interval]:
    """The same estimate that a study makes, from the published counts."""
    curves = theirs.assign(free=theirs["n"] - theirs["k"]).sort_values(x).groupby(series)
    return {key: half_point(own[x], own["solvable"], own["samples"]) for key, own in curves}


def side_by_side(
    study: Study, series: str, heading: str, theirs: dict[int, Interval]
) -> pd.DataFrame:
    return pd.DataFrame(
        {
            heading: point[series],
            "Here": stretch(point["half_min"], point["half_max"]),
            "95% interval": stretch(point["half_low"], point["half_high"]),
            "Published": f"{other.estimate:.1f}" if other else None,
            "Its interval": stretch(other.low, other.high) if other else None,
        }
        for point in study.table("thresholds").to_dict("records")
        for other in [theirs.get(point[series])]
    )


def kqueens(folder: Path, theirs: pd.DataFrame) -> Iterator[pd.DataFrame]:
    study = finished(folder)
    both = beside(study.table("cells"), theirs)
    gaps = (both["mean_placed"] - both["mean_placed_published"]).abs()
    work = beside(study.table("effort").query("verdict == 'all'"), theirs)
    shape = stats.spearmanr(work["mean_backtracks"], work["mean_backtracks_published"]).statistic
    yield listing(
        {
            "Cells compared": f"{len(both):,}",
            "Solvable instances, here": f"{both['solvable'].sum():,}",
            "Solvable instances, published": f"{both['solvable_published'].sum():,}",
            **agreement(study, theirs),
            "Largest gap in mean queens placed": f"{gaps.max():.2f}",
            "Cells where that gap is over 0.45": f"{gaps.gt(0.45).sum()}",
            "Rank correlation of mean backtracks": f"{shape:.2f}",
        }
    )


def diagonals(folder: Path, theirs: pd.DataFrame) -> Iterator[pd.DataFrame]:
    study, theirs = finished(folder), theirs.rename(columns={"diagonals": "k"})
    yield side_by_side(study, "n", "N", half_points(theirs, "n", "k"))
    yield listing(agreement(study, theirs))


def completion(folder: Path, theirs: pd.DataFrame) -> Iterator[pd.DataFrame]:
    study = finished(folder)
    yield side_by_side(study, "free", "Free rows", half_points(theirs, "free", "n"))
    yield listing(agreement(study, theirs))


def completion_large(folder: Path, theirs: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """Carries the published points on, fits a curve, and draws them all."""
    points = finished(folder).table("thresholds")
    n = points["n"]
    free, low, high = (n - points[name] for name in ("half_min", "half_high", "half_low"))
    errors = np.log(high / low) / (2 * stats.norm.ppf(0.975))
    fits, laws = {}, {"Power law": 1, "Parabola": 2}
    for name, degree in laws.items():
        law = np.polynomial.Polynomial.fit(np.log(n), np.log(free), degree, w=1 / errors).convert()
        misfit, left = (((law(np.log(n)) - np.log(free)) / errors) ** 2).sum(), len(n) - degree - 1
        fits[name] = law, f"{misfit:.1f} on {left}", f"{stats.chi2.sf(misfit, left):.2g}"
    yield pd.DataFrame(
        {
            "N": n,
            "Free rows": free.map("{:.1f}".format),
            "95% interval": list(map(stretch, low, high)),
            **{name: np.exp(law(np.log(n))).round(1) for name, (law, *_) in fits.items()},
        }
    )
    yield pd.DataFrame(
        [
            (name, ", ".join(f"{x:.4g}" for x in law.coef), *rest)
            for name, (law, *rest) in fits.items()
        ],
        columns=[
            "Fit",
            "Coefficients of 1, ln N and ln² N",
            "Its χ² on degrees of freedom",
            "Its p",
        ],
    )
    ours = pd.DataFrame({"n": n, "free": free, "low": low, "high": high, "source": "Here"})
    others = pd.DataFrame(
        {"n": point.estimate, "free": rows, "source": "Published"}
        for rows, point in half_points(theirs, "free", "n").items()
        if np.isfinite(point.estimate) and rows >= 20 and rows % 5 == 0
    )
    sizes = np.geomspace(others["n"].min(), n.max())
    lines = pd.concat(
        pd.DataFrame({"n": sizes, "free": np.exp(law(np.log(sizes))), "fit": name})
        for name, (law, *_) in fits.items()
    )
    growth_chart(pd.concat([ours, others]), lines).save(folder / "completion-threshold.svg")


def growth_chart(points: pd.DataFrame, lines: pd.DataFrame) -> alt.LayerChart:
    x = alt.X("n:Q", title="Board size N").scale(type="log", nice=False, padding=12)
    y = alt.Y("free:Q", title="Free rows at which half are solvable")
    y = y.scale(type="log", nice=False, padding=12)
    shape = alt.Shape("source:N", title=None).scale(range=["circle", "M-1,-1L1,1M-1,1L1,-1"])
    marks = alt.Chart(points)
    chart = alt.layer(
        alt.Chart(lines).mark_line(color=GREY).encode(x, y, alt.StrokeDash("fit:N", title=None)),
        marks.mark_rule(color="black").encode(x, alt.Y("low:Q", title=""), alt.Y2("high:Q")),
        marks.mark_point(size=50, color="black").encode(x, y, shape),
    )
    return chart.properties(width=480, height=280).configure(**THEME)


COMPARISONS = {
    "kqueens": (kqueens, "kqueens-table.csv"),
    "diagonals": (diagonals, "diagonals-table.csv"),
    "completion": (completion, "completion-table.csv"),
    "completion-large": (completion_large, "completion-table.csv"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=COMPARISONS)
    parser.add_argument("tables", type=Path, help="the folder with the published tables")
    parser.add_argument("--study", type=Path, help="the study's folder, if not studies/NAME")
    given = parser.parse_args()
    compare, file = COMPARISONS[given.name]
    try:
        theirs = pd.read_csv(given.tables / file)
        for table in compare(given.study or HERE.parent / "studies" / given.name, theirs):
            print(markdown(table))
    except (InputError, OSError) as error:
        parser.exit(2, f"{error}\n")


if __name__ == "__main__":
    main()
