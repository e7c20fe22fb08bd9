"""Every solver, SAT encoding and CP-SAT model on easy and hard families. Writes lineup.md."""

import pandas as pd
from publishing import STUDIES, figure, finish, set_up, table, write_page

import queenslab
from queenslab.report.wording import duration, factor, listed

TIME_LIMIT = 1
ENCODINGS = ("pairwise", "seqcounter", "ladder", "bitwise", "totalizer", "native")
SOLVERS = (
    *("backtrack", "backtrack:order=static", "textbook", "constraint"),
    *("cpsat", "cpsat:model=integer"),
    *(f"sat:encoding={encoding}" for encoding in ENCODINGS),
)
FAMILIES = {
    "small": (
        "Easy: small boards",
        "Random completion at N = 16, with K = 2, 4, … 12.",
        queenslab.generate(16, "2..12:2", samples=30),
    ),
    "large": (
        "Easy with look-ahead: large boards",
        "Random completion at N = 120 with 25 free rows, where half are solvable.",
        queenslab.generate(120, free=25, samples=20),
    ),
    "diagonals": (
        "Hard: excluded diagonals",
        "N = 15 with 12 diagonals excluded, near the solvability threshold.",
        queenslab.generate(15, 12, samples=20, generator="diagonals"),
    ),
    "blocked": (
        "Hard: blocked queens",
        "N = 28 with 604 squares blocked, near the solvability threshold.",
        queenslab.generate(28, 604, samples=20, generator="blocked"),
    ),
}


def against(best, pair):
    """How many times as long the other solver of a pair takes as the best, with its interval."""
    ends = [pair.ratio, pair.ratio_low, pair.ratio_high]
    bound = pair.bound
    if pair.faster != best:
        ends = [1 / pair.ratio, 1 / pair.ratio_high, 1 / pair.ratio_low]
        bound = {"≥": "≤", "≤": "≥"}.get(bound, bound)
    return "{} {} ({} to {})".format(bound, *map(factor, ends)).lstrip()


def rows(study):
    standings = study.table("standings").query("solver != 'virtual best'")
    best = standings["solver"].iloc[0]
    slowdowns = {
        pair.slower if pair.faster == best else pair.faster: against(best, pair)
        for pair in study.table("ratios").itertuples()
        if best in (pair.faster, pair.slower)
    }
    effort = study.table("branches").set_index("solver")
    shares = study.table("phases").set_index("solver")["build_share"]
    for own in standings.itertuples():
        work = effort.loc[own.solver] if own.solver in effort.index else None
        yield {
            "solver": own.solver,
            "solved": own.solved,
            "par2": own.par2,
            "Time against the first": slowdowns.get(own.solver, ""),
            "build_share": shares.get(own.solver),
            "Mean branches": None
            if work is None
            else f"{work.mean_branches:,.0f} {work.unit}{' †' if work.censored else ''}",
        }


def best_of(study, prefix):
    """The variant with the least PAR-2, and those that it clearly beats."""
    names = [name for name in study.table("standings")["solver"] if name.startswith(prefix)]
    ratios = study.table("ratios")
    beaten = set(ratios["slower"][ratios["faster"].eq(names[0]) & ratios["clear"]])
    short = {name: name.partition("=")[2] or "boolean" for name in names}
    behind = listed([short[name] for name in names if name in beaten])
    return short[names[0]] + (f", clearly ahead of {behind}" if behind else "")


def main():
    overview, sections = [], []
    for name, (title, description, grid) in FAMILIES.items():
        folder = STUDIES / f"lineup-{name}"
        study = queenslab.compare(
            grid, folder, solvers=SOLVERS, time_limit=TIME_LIMIT, jobs=1, report=False
        )
        first, second = finish(study).table("standings").iloc[:2].itertuples()
        overview.append(
            {
                "Family": title,
                "Least PAR-2": f"{first.solver}, {duration(first.par2)}",
                "Next": f"{second.solver}, {duration(second.par2)}",
                "SAT encoding": best_of(study, "sat"),
                "CP-SAT model": best_of(study, "cpsat"),
            }
        )
        solvable = study.table("cells")["solvable"].sum()
        sections += [
            f"## {title}",
            f"{description} {len(grid)} instances, {solvable} of them solvable.",
            table(pd.DataFrame(rows(study))),
        ]
        if title.startswith("Hard"):
            cactus = study.chart("cactus")
            sections.append(figure(cactus, f"lineup-{name}.svg", "Instances solved within a time"))
    body = "\n\n".join(sections)
    write_page(
        __file__,
        f"""
# All solvers, encodings and models, side by side

{len(SOLVERS)} configurations ran on the same instances, one run at a time, with {TIME_LIMIT} s for
each. None gave a wrong answer, and no two disagreed. `sat` uses CaDiCaL 1.9.5, or MiniCard for the
native encoding; `cpsat` alone is the Boolean model. `external` only wraps other programs, and is
left out.

```sh
python reports/lineup.py   # writes this page; `queenslab report studies/lineup-small` gives more
```

{table(overview)}

The last two columns name the variant with the least PAR-2. Against any that it is not clearly ahead
of, it is too close to call.

Below, times are compared as geometric means, with 95% intervals that hold for all pairs together.
A time-out counts as {TIME_LIMIT} s, which makes a ratio a lower bound (≥) and censors a mean (†).
Placements and decisions are unlike units.

{body}

Measured on: {set_up(study)}.
""",
    )


if __name__ == "__main__":
    main()
