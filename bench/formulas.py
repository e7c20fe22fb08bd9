"""`sat` beside its own engine on formulas that are written by hand, in CPU time.

The time of `sat` includes building the model and encoding it. The engine, with the same settings,
is timed only for taking the clauses and solving them.
"""

import random
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import product

from pysat.card import CardEnc, EncType

from queenslab import Instance, Status, Task
from queenslab.plugins.solvers import load_solver
from queenslab_solvers.sat import CLAUSE_ENGINE
from queenslab_solvers.sat.engines import Engine
from timing import duration, verdict

TARGET = 1.5
SEEDS = range(5)


@dataclass(frozen=True)
class RandomClauses(Instance):
    """Random 3-SAT, just past the threshold."""

    problem = "random-clauses"
    n: int
    seed: int

    @cache  # noqa: B019
    def by_hand(self) -> list[list[int]]:
        chance, variables = random.Random(self.seed), range(1, self.n + 1)
        triples = (chance.sample(variables, 3) for _ in range(22 * self.n // 5))
        return [[x * chance.choice([1, -1]) for x in triple] for triple in triples]

    def build(self, model):
        truths = [model.variable([0, 1]) for _ in range(self.n)]
        for clause in self.by_hand():
            model.at_least_one((truths[abs(x) - 1], int(x > 0)) for x in clause)


@dataclass(frozen=True)
class Guards(Instance):
    """Can so few queens attack or hold every square? The seed shuffles the squares."""

    problem = "guards"
    n: int
    queens: int
    seed: int

    def watchers(self) -> Iterator[list[int]]:
        squares = list(product(range(self.n), repeat=2))
        if self.seed:
            random.Random(self.seed).shuffle(squares)
        for row, column in squares:
            gaps = ((abs(row - r), abs(column - c)) for r, c in squares)
            yield [
                at for at, (down, across) in enumerate(gaps) if down * across * (down - across) == 0
            ]

    def by_hand(self, encoding: str = "seqcounter") -> list[list[int]]:
        squares = list(range(1, self.n**2 + 1))
        few = CardEnc.atmost(squares, self.queens, encoding=getattr(EncType, encoding))
        return [[at + 1 for at in near] for near in self.watchers()] + few.clauses

    def build(self, model):
        held = [model.variable([0, 1]) for _ in range(self.n**2)]
        for near in self.watchers():
            model.linear([held[at] for at in near], [1] * len(near), ">=", 1)
        model.linear(held, [1] * len(held), "<=", self.queens)


def compare(title: str, instances: list[Instance], *choices: str) -> None:
    solver, _ = load_solver("sat")
    solver.warm_up(print)
    print(f"\n{title}")
    ours, answers = [], []
    for instance in instances:
        instance.by_hand()  # Drawing the clauses is on neither clock.
        started = time.process_time()
        answers.append(solver.solve(Task(instance, form=solver.form)))
        ours.append(time.process_time() - started)
    print(f"  sat: {answers[0].counters['clauses']:,} clauses, {duration(sum(ours))} in all")
    for choice in [[name] for name in choices] or [[]]:
        theirs = []
        for instance, answer in zip(instances, answers, strict=True):
            clauses, started = instance.by_hand(*choice), time.process_time()
            with Engine(CLAUSE_ENGINE, Task(instance)) as engine:
                engine.add(clauses)
                is_solvable = engine.solve() is not None
            theirs.append(time.process_time() - started)
            if is_solvable != (answer.status == Status.SOLVABLE):
                raise SystemExit(f"the two formulas disagree on {instance}")
        each = " ".join(f"{a / b:.2f}" for a, b in zip(ours, theirs, strict=True))
        ratio = sum(ours) / sum(theirs)
        print(
            f"  {', '.join(['by hand', *choice])}: {len(clauses):,} clauses. sat takes "
            f"{ratio:.2f}× as long (by seed {each}); target {TARGET}×: {verdict(ratio <= TARGET)}"
        )


if __name__ == "__main__":
    for n in 150, 200:
        compare(f"Random 3-SAT on {n} variables", [RandomClauses(n, seed) for seed in SEEDS])
    boards = [Guards(8, 4, seed) for seed in SEEDS]
    compare("Four queens to guard 8 × 8 squares", boards, "seqcounter", "totalizer", "kmtotalizer")
