"""Every solver and SAT encoding, on one easy family and four hard ones. Writes lineup.md."""

import pandas as pd
from publishing import STUDIES, figure, finish, set_up, table, write_page

import queenslab
from queenslab.report.wording import duration, factor, listed
from queenslab.study.results import Results

TIME_LIMIT, JOBS = 5, 2
OURS, LOCAL = "backtrack", "minconflicts:steps=1000000000000"
SOLVERS = (
    *(OURS, "textbook", "classic:order=weighted", "constraint", LOCAL),
    *("cpsat", "cpsat:linearization_level=2", "sat", "clingo", "minizinc", "choco", "mip"),
)
ENCODINGS = ("seqcounter", "ladder", "bitwise", "totalizer", "commander", "product", "bimander")
VARIANTS = (
    *("backtrack:order=static", "cpsat:model=integer"),
    *(f"sat:encoding={encoding}" for encoding in (*ENCODINGS, "native")),
)
FAMILIES = {
    "small": (
        "Small boards",
        "Random completion at N = 16, with K = 2, 4 and 6. These are easy, and show fixed costs.",
        queenslab.generate(16, "2..6:2", samples=10),
        SOLVERS + VARIANTS,
    ),
    "diagonals": (
        "Excluded diagonals",
        "N = 19 with 17 diagonals excluded, near the solvability threshold.",
        queenslab.generate(19, 17, samples=10, generator="diagonals"),
        SOLVERS + VARIANTS,
    ),
    "blocked": (
        "Blocked queens",
        "N = 48 with 1,975 squares blocked, near the solvability threshold.",
        queenslab.generate(48, 1975, samples=10, generator="blocked"),
        SOLVERS,
    ),
    "shaped": (
        "Shaped boards",
        "N = 48, with two shapes blocked, such as rectangles and stripes.",
        queenslab.generate(48, 2, samples=16, generator="shaped"),
        SOLVERS,
    ),
    "quasigroups": (
        "Quasigroups",
        "Order 36 with 470 holes, near the peak of difficulty.",
        queenslab.generate(36, 470, samples=10, generator="qwh"),
        SOLVERS,
    ),
}


def short(solver):
    return "minconflicts" if solver == LOCAL else solver


def against_ours(pair):
    """How many times as long the other solver of a pair takes as ours, with its interval."""
    ends, bound = [pair.ratio, pair.ratio_low, pair.ratio_high], pair.bound
    if pair.faster != OURS:
        ends = [1 / pair.ratio, 1 / pair.ratio_high, 1 / pair.ratio_low]
        bound = {"≥": "≤", "≤": "≥"}.get(bound, bound)
    interval = " ({} to {})".format(*map(factor, ends[1:])) if ends[1] else ""
    return f"{bound} {factor(ends[0])}{interval}".lstrip()


def rows(study):
    slowdowns = {
        pair.slower if pair.faster == OURS else pair.faster: against_ours(pair)
        for pair in study.table("ratios").itertuples()
        if OURS in (pair.faster, pair.slower)
    }
    effort = study.table("branches").dropna(subset="mean_branches").set_index("solver")
    for own in study.table("standings").query("solver != 'virtual best'").itertuples():
        work = effort.loc[own.solver] if own.solver in effort.index else None
        yield {
            "solver": short(own.solver),
            "Solved": f"{own.solved} of {own.instances}",
            "par2": own.par2,
            "Time against backtrack": slowdowns.get(own.solver, ""),
            "Mean branches": None
            if work is None
            else f"{work.mean_branches:,.0f} {work.unit}{' †' if work.censored else ''}",
        }


def losses(study):
    """The instances on which another solver took under half of backtrack's time, in words."""
    runs = study.runs
    ours = runs[runs["solver"] == OURS].set_index("entry")
    others = runs[runs["solver"].ne(OURS) & runs["status"].isin(["solvable", "unsolvable"])]
    others = others[others["seconds"] < others["entry"].map(ours["seconds"]) / 2]
    others = others[others["entry"].map(ours["seconds"]) > 0.01]  # Briefer times are noise.
    best = others.sort_values("seconds").drop_duplicates("entry")
    if best.empty:
        return None
    stopped = ours["status"][best["entry"]].eq("timeout").sum()
    winners = listed([f"`{short(x)}` on {n}" for x, n in best["solver"].value_counts().items()])
    return (
        f"on {len(best)} of {len(ours)} instances, {best['status'].eq('unsolvable').sum()} of them "
        f"unsolvable. It timed out on {stopped}. The quickest was {winners}, in a median of "
        f"{duration(best['seconds'].median())}."
    )


def main():
    overview, lost, sections = [], [], []
    for name, (title, description, grid, solvers) in FAMILIES.items():
        folder = STUDIES / f"lineup-{name}"
        study = queenslab.compare(
            grid, folder, solvers=solvers, time_limit=TIME_LIMIT, jobs=JOBS, report=False
        )
        standings = finish(study).table("standings").set_index("solver", drop=False)
        first, second = standings.iloc[:2].itertuples()
        overview.append(
            {
                "Family": title,
                "Least PAR-2": f"{first.solver}, {duration(first.par2)}",
                "Next": f"{second.solver}, {duration(second.par2)}",
                "Solved by backtrack": f"{standings['solved'][OURS]} of {len(grid)}",
                "By any solver": f"{standings['solved']['virtual best']}",
            }
        )
        lost += [f"- {title}: {text}"] if (text := losses(study)) else []
        solvable = study.table("cells")["solvable"].sum()
        sections += [
            f"## {title}",
            f"{description} {len(grid)} instances, {solvable} of them known to be solvable.",
            table(pd.DataFrame(rows(study))),
        ]
        if name in ("blocked", "shaped"):
            cactus = study.chart("cactus")
            sections.append(figure(cactus, f"lineup-{name}.svg", "Instances solved within a time"))
    versions = Results(study.folder).runs.groupby("solver")["solver_version"].first()
    field = ", ".join(
        versions[x].partition(" (")[0] for x in ("clingo", "minizinc", "choco", "mip")
    )
    body, where = "\n\n".join(sections), "\n".join(lost)
    write_page(
        __file__,
        f"""
# All solvers and encodings, side by side

Every solver ran on the same instances, {JOBS} runs at a time, with {TIME_LIMIT} s for each.
None gave a wrong answer, and no two disagreed.
The SAT encodings and two more variants ran on the first two
families. `sat` alone is CaDiCaL 1.9.5 on pairwise clauses, and the native encoding uses MiniCard.
`minconflicts` went on until the time limit, and is not judged on unsolvable instances. `external`
only wraps other programs, and is left out.

```sh
python reports/lineup.py   # writes this page; `queenslab report studies/lineup-shaped` gives more
```

{table(overview)}

## Where backtrack loses

Here it needed over 10 ms, and another solver took under half its time:

{where}

## Reading the tables

PAR-2 is the mean time, with a time-out charged at twice the limit. Times are compared as geometric
means, with 95% intervals that hold for all pairs together. There a time-out counts as the limit,
which makes a ratio a bound (≥ or ≤), or leaves it open (≈) if both solvers had some. An instance on
which both timed out is left out, and an interval needs six instances.
† marks a mean over runs of which some did not finish. Branches in
unlike units cannot be compared.

{body}

Measured on: {set_up(study)}, {field}.
""",
    )


if __name__ == "__main__":
    main()
