"""Any model, and not only those of queens and Sudoku, through every adapter."""

import random
import shutil

import pytest

from queenslab.core.solver import Mode
from tasks import ModelTask, langford, model_solutions, random_model

SPECS = [
    *("textbook", "constraint", "cpsat", "cpsat:model=integer", "cpsat:preset=stock"),
    *(f"backtrack:order={order}" for order in ("auto", "static", "row", "line", "weighted")),
    *(f"sat:encoding={name}" for name in ("pairwise", "seqcounter", "ladder", "bitwise")),
    *("sat:encoding=totalizer", "sat:encoding=native", "sat:encoding=native,engine=gluecard4"),
    *("sat:engine=lingeling", "sat:engine=maplesat"),
    *("classic", "classic:inference=none", "classic:inference=arc,backjump=true"),
    *("choco", "choco:consistency=bounds", "choco:consistency=value", "clingo", "minizinc"),
    *(["sat:command=cadical"] if shutil.which("cadical") else []),
]


@pytest.mark.slow
@pytest.mark.parametrize("spec", SPECS)
def test_random_models_with_repeats_agree_with_brute_force(solver, spec):
    counts = []
    for seed in range(25 if spec in ("sat:command=cadical", "minizinc") else 150):
        model = random_model(random.Random(seed))
        expected = model_solutions(*model)
        decided, counted = (
            solver(spec).solve(ModelTask(*model, m, seed % 2)) for m in (Mode.SOLVE, Mode.COUNT)
        )
        assert decided.solution in (expected or [None]), model
        assert counted.count == len(expected), model
        counts.append(len(expected))
    assert min(counts) == 0 < 10 < max(counts)


@pytest.mark.parametrize("spec", SPECS)
def test_langford_pairings_have_the_published_counts(solver, spec):
    counts = [solver(spec).solve(ModelTask(*langford(n), Mode.COUNT)).count for n in range(2, 8)]
    assert counts == [2 * count for count in (0, 1, 1, 0, 0, 26)]  # OEIS A014552


@pytest.mark.parametrize("spec", SPECS)
def test_a_variable_cannot_differ_from_itself(solver, spec):
    task = ModelTask([[0, 1, 2]] * 2, [[(0, 0), (1, 0), (0, 0)]], Mode.COUNT)
    assert solver(spec).solve(task).count == 0
