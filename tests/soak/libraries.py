"""Every solver, engine and encoding on the mix: python tests/soak/libraries.py [PIECE]...

Each piece has its own seed. The first have one SAT engine each, in all its encodings, beside
variants of the other solvers. The rest give more instances to the quickest default solvers.
"""

import sys
from itertools import product

import queenslab
from queenslab.checking.mix import makers_of, mix
from queenslab.plugins.solvers import load_solver

LARGEST = {"queens": 12, "sudoku": 9}
OTHERS = ("backtrack", "textbook", "constraint", "cpsat")


def choices(name):
    return {o.name: o.choices for o in load_solver(name)[1].options if o.choices}


def variants(name, options):
    """Each combination of the options' values that the solver accepts."""
    for values in product(*options.values()):
        spec = f"{name}:" + ",".join(map("=".join, zip(options, values, strict=True)))
        try:
            yield load_solver(spec)[1].spec
        except queenslab.InputError:
            continue


def pieces():
    sat = {name: [v for v in values if v != "auto"] for name, values in choices("sat").items()}
    others = [spec for name in OTHERS for spec in variants(name, choices(name))]
    engines = sat["engine"]
    for index, engine in enumerate(engines):
        rest = others[index % len(others) :: len(engines)]
        yield 150, [*variants("sat", sat | {"engine": [engine]}), "backtrack", *rest]
    yield from [(700, ["backtrack", "sat", "constraint"])] * 10


def instances(seed, count):
    distinct = {}
    for instance in mix(
        seed, [maker for name in ("queens", "sudoku") for maker in makers_of(name)]
    ):
        if instance.n <= LARGEST[instance.problem]:
            distinct[instance] = None
        if len(distinct) == count:
            break
    return list(distinct)


if __name__ == "__main__":
    passed = True
    for piece, (count, solvers) in enumerate(pieces()):
        if str(piece) in sys.argv[1:] or not sys.argv[1:]:
            boards = instances(piece, count)
            outcome = queenslab.check(boards, solvers=solvers, time_limit=1, jobs=1)
            print(f"piece {piece}\n{outcome}", flush=True)
            passed &= outcome.passed
    sys.exit(not passed)
