"""How many DIMACS graphs each solver colours with their chromatic number, and refutes with fewer.

Example: python bench/colouring.py --time-limit 1 backtrack sat
"""

import argparse
import csv

import queenslab
from families import PUBLISHED
from queenslab import Status
from queenslab.core.run import Conditions
from timing import duration, measure

FOLDER = PUBLISHED / "colouring"
SOLVERS = ("backtrack", "textbook", "cpsat", "sat", "constraint")
QUESTIONS = {"coloured": (0, Status.SOLVABLE), "refuted": (1, Status.UNSOLVABLE)}
"""How many colours short of the chromatic number, and the right answer."""


def report(solver: str, chromatic: dict[str, int], conditions: Conditions) -> None:
    for question, (short, right) in QUESTIONS.items():
        graphs = [
            queenslab.load(FOLDER / f"{name}.col", colours=colours - short)[0]
            for name, colours in chromatic.items()
        ]
        timings = dict(zip(chromatic, measure(solver, graphs, conditions), strict=True))
        done = {name: timing for name, timing in timings.items() if timing.status.decided}
        for name, timing in done.items():
            if timing.status != right:
                raise SystemExit(f"{solver} is wrong on {name}: {timing.status}")
        seconds = duration(sum(timing.seconds for timing in done.values()))
        left = ", ".join(name for name in chromatic if name not in done) or "none"
        tally = f"{question:<8} {len(done):>2} of {len(chromatic)} in {seconds:>8}"
        print(f"{solver:<12} {tally}; unfinished: {left}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("solvers", nargs="*", default=SOLVERS)
    parser.add_argument("--time-limit", type=float, default=10, help="seconds for each run")
    arguments = parser.parse_args()
    if not FOLDER.is_dir():
        raise SystemExit(f"the published graphs are not in {FOLDER}")
    with open(FOLDER / "chromatic.csv", newline="") as table:
        chromatic = {row["graph"]: int(row["chromatic"]) for row in csv.DictReader(table)}
    for solver in arguments.solvers:
        report(solver, chromatic, Conditions(time_limit=arguments.time_limit))


if __name__ == "__main__":
    main()
