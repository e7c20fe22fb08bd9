"""Time `backtrack` beside its peers. docs/performance.md explains the method.

Example: python bench/speed.py count-empty sudoku
"""

import argparse
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

import families
from families import LIBRARIES
from queenslab import Queens, generate
from queenslab.generators import draw
from queenslab.harness.records import Conditions
from queenslab.problems import Instance
from queenslab.solver import Mode
from timing import (
    C_SOLVER,
    Timing,
    measure,
    print_heading,
    print_ratio,
    print_row,
    require_agreement,
    total,
    unfinished,
    verdict,
)

COUNTING = Conditions(Mode.COUNT, 300)


def deciding(seconds: float) -> Conditions:
    return Conditions(Mode.SOLVE, seconds)


@dataclass(frozen=True)
class Bench:
    solver: str
    with_peers: bool
    seed: int

    @property
    def on_two_threads(self) -> str:
        return self.solver + ("," if ":" in self.solver else ":") + "threads=2"

    def time(self, title: str, instances: Sequence[Instance], conditions: Conditions) -> "Race":
        print_heading(title)
        ours = measure(self.solver, instances, conditions)
        print_row(self.solver, ours)
        return Race(instances, conditions, ours, self.with_peers)


@dataclass(frozen=True)
class Race:
    instances: Sequence[Instance]
    conditions: Conditions
    ours: list[Timing]
    with_peers: bool

    def run(self, solver: str, first: int | None = None) -> list[Timing]:
        timings = measure(solver, self.instances[:first], self.conditions)
        require_agreement(solver, timings, self.ours)
        print_row(solver, timings)
        return timings

    def against_c(self, target: float) -> None:
        if self.with_peers:
            print_ratio("the C solver", self.run(C_SOLVER), self.ours, target)

    def against_libraries(self, family: str, target: float, first: int | None = None) -> None:
        if self.with_peers:
            if first:
                print_row(f"ours on the first {first}", self.ours[:first])
            better = min((self.run(solver, first) for solver in LIBRARIES[family]), key=total)
            print_ratio("the better library", better, self.ours, target)


def diagonals(bench: Bench) -> None:
    instances = families.diagonals(21, 40, bench.seed)
    race = bench.time("Excluded diagonals, N = 21, 19 excluded", instances, deciding(20))
    race.against_c(15)
    race.against_libraries("diagonals", 100, first=10)


def blocked(bench: Bench) -> None:
    instances = families.blocked(4, bench.seed)
    race = bench.time("Blocked queens at the threshold, N = 48..56", instances, deciding(10))
    race.against_libraries("blocked", 20)


def blocked_asp(bench: Bench) -> None:
    instances = [board for board in families.published("queens/blocked") if board.n >= 48]
    if instances:
        race = bench.time("Blocked queens, the ASP files with N = 48..56", instances, deciding(10))
        race.against_libraries("blocked", 20)


def grid(bench: Bench) -> None:
    race = bench.time("A sample of the KQueens grid", families.grid(400, bench.seed), deciding(10))
    race.against_libraries("grid", 50)


def whole_grid(bench: Bench) -> None:
    print_heading("The whole KQueens grid, on two workers")
    instances = generate("1..80", samples=100, seed=bench.seed)
    timings = measure(bench.solver, instances, deciding(10), jobs=2)
    print_row(bench.solver, timings)
    print(f"  none over 1 s: {verdict(max(timing.seconds for timing in timings) <= 1)}")


def count_empty(bench: Bench) -> None:
    bench.time("Counting the empty board, N = 16", [Queens(16)] * 5, COUNTING).against_c(4)


def count_completions(bench: Bench) -> None:
    instances = list(generate("18..20", "2..5", samples=1, seed=bench.seed))
    bench.time("Counting completions, N = 18..20, K = 2..5", instances, COUNTING).against_c(2)


def threads(bench: Bench) -> None:
    cases = {
        "an unsolvable instance": (draw("diagonals", 25, 23), deciding(120)),
        "counting the empty board, N = 17": (Queens(17), COUNTING),
        "counting completions, N = 19, K = 2": (draw("random", 19, 2), COUNTING),
    }
    for title, (instance, conditions) in cases.items():
        race = bench.time(f"Two threads on {title}", [instance] * 5, conditions)
        print_ratio("one thread", race.ours, race.run(bench.on_two_threads), 1.8)


def reach(bench: Bench) -> None:
    print_heading("Large boards, within 10 s and 1 GB")
    cells = [("random", 1000, k) for k in (0, 500, 900, 910, 920, 930, 940)]
    failures = 0
    for generator, n, k in [*cells, ("planted", 2550, 2540)]:
        instances = generate(n, k, samples=5, seed=bench.seed, generator=generator)
        timings = measure(bench.solver, instances, Conditions(Mode.SOLVE, 10, 1000))
        print_row(f"{generator}, N = {n}, K = {k}", timings)
        failures += unfinished(timings)
    print(f"  all decided: {verdict(not failures)}")


def open_problem(bench: Bench) -> None:
    print_heading("N − 2 excluded diagonals, 60 s each on two threads")
    for n in count(22):
        timings: list[Timing] = []
        for instance in families.diagonals(n, 20, bench.seed):
            if not unfinished(timings):
                timings += measure(bench.on_two_threads, [instance], deciding(60))
        print_row(f"N = {n}", timings)
        if unfinished(timings):
            print(f"  all 20 decided up to N = {n - 1}; target 25: {verdict(n > 25)}")
            return


def sudoku(bench: Bench) -> None:
    sets = {"24 random clues": families.sudoku(200, bench.seed)}
    for name in "norvig-top95", "norvig-forum-hardest375":
        sets[name] = families.published(f"sudoku/{name}.txt")
    for name, puzzles in sets.items():
        if puzzles:
            bench.time(f"Sudoku, {name}", puzzles, deciding(10)).against_libraries("sudoku", 10)


WORKLOADS = {
    workload.__name__.replace("_", "-"): workload
    for workload in (
        *(diagonals, blocked, blocked_asp, grid, whole_grid, count_empty, count_completions),
        *(threads, reach, open_problem, sudoku),
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", help=f"all by default: {', '.join(WORKLOADS)}")
    parser.add_argument("-s", "--solver", default="backtrack", help="backtrack with other options")
    parser.add_argument("--no-peers", action="store_true", help="time backtrack alone")
    parser.add_argument("--seed", type=int, default=0, help="draw other instances")
    arguments = parser.parse_args()
    for name in set(arguments.workloads) - set(WORKLOADS):
        parser.error(f"no workload {name!r}; choose from {', '.join(WORKLOADS)}")
    if not families.PUBLISHED.is_dir():
        print(f"{families.PUBLISHED} is absent, so the published instances are left out")
    bench = Bench(arguments.solver, not arguments.no_peers, arguments.seed)
    for name in arguments.workloads or WORKLOADS:
        WORKLOADS[name](bench)


if __name__ == "__main__":
    main()
