"""Find each library's best setting for a family, on smaller instances from another seed.

Example: python bench/settings.py grid sudoku
"""

import argparse

import families
from queenslab.core.run import Conditions
from queenslab.plugins.problems import draw
from timing import measure, print_heading, print_row, total

SEED = 1
TRIALS = {
    "diagonals": lambda: families.diagonals(18, 8, SEED),
    "blocked": lambda: [draw("blocked", 42, 1490, SEED, sample) for sample in range(6)],
    "grid": lambda: families.grid(60, SEED),
    "quasigroup": lambda: families.quasigroups(30, 6, SEED),
    "sudoku": lambda: families.sudoku(100, SEED),
}
CANDIDATES = {
    "cpsat": ["model=boolean", "model=integer"],
    "sat": [
        *(f"engine={engine},encoding=native" for engine in ("minicard", "gluecard4")),
        *(
            f"engine={engine},encoding=pairwise"
            for engine in ("cadical153", "cadical195", "cadical300", "kissat404", "glucose4")
        ),
        *(f"engine={engine},encoding=pairwise" for engine in ("minisat22", "maplechrono")),
        *(f"engine=cadical195,encoding={encoding}" for encoding in ("seqcounter", "ladder")),
    ],
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="+", choices=TRIALS)
    for family in parser.parse_args().families:
        print_heading(family)
        instances = TRIALS[family]()
        for library, settings in CANDIDATES.items():
            totals = {}
            for solver in (f"{library}:{setting}" for setting in settings):
                timings = measure(solver, instances, Conditions(time_limit=2))
                print_row(solver, timings)
                totals[solver] = total(timings)
            print(f"  best: {min(totals, key=totals.get)}")


if __name__ == "__main__":
    main()
