"""The benchmark's instances, and each library's best setting for each family of them."""

import random
from pathlib import Path

import queenslab
from queenslab.core.instance import Instance
from queenslab.plugins.problems import draw

PUBLISHED = Path(__file__).resolve().parents[2] / "shared" / "data"

BLOCKED_AT_THRESHOLD = {48: 1975, 52: 2345, 56: 2745}
"""About half of the boards with this many blocked squares have a solution."""

LIBRARIES = {
    "diagonals": ("cpsat:model=boolean", "sat:engine=cadical153,encoding=pairwise,lucky=true"),
    "blocked": ("cpsat:model=boolean", "sat:engine=cadical300,encoding=pairwise,lucky=true"),
    "grid": ("cpsat:model=boolean", "sat:engine=minicard,encoding=native"),
    "quasigroup": (
        "cpsat:model=boolean",
        "sat:engine=minicard,encoding=native",
        "sat:engine=cadical195,encoding=pairwise",
    ),
    "sudoku": (
        "cpsat:model=boolean",
        "sat:engine=gluecard4,encoding=native",
        "sat:engine=minicard,encoding=native",
    ),
}
"""The winners of `python bench/settings.py`."""


def diagonals(n: int, samples: int, seed: int = 0) -> list[Instance]:
    return [draw("diagonals", n, n - 2, seed, sample) for sample in range(samples)]


def blocked(samples: int, seed: int = 0) -> list[Instance]:
    return [
        draw("blocked", n, k, seed, sample)
        for sample in range(samples)
        for n, k in BLOCKED_AT_THRESHOLD.items()
    ]


def grid(samples: int, seed: int = 0) -> list[Instance]:
    """One instance from each of some cells of the KQueens grid, all cells equally likely."""
    cells = [(n, k) for n in range(1, 81) for k in range(1, n + 1)]
    return [draw("random", n, k, seed) for n, k in random.Random(seed).sample(cells, samples)]


def sudoku(samples: int, seed: int = 0) -> list[Instance]:
    return [draw("sudoku", 9, 24, seed, sample) for sample in range(samples)]


def shaped(samples: int, seed: int = 0) -> list[Instance]:
    """One to three shapes, on boards of side 24 to 80."""
    chance = random.Random(seed)
    cells = [(chance.randint(24, 80), chance.randint(1, 3)) for _ in range(samples)]
    return [draw("shaped", n, k, seed, sample) for sample, (n, k) in enumerate(cells)]


def quasigroups(order: int, samples: int, seed: int = 0) -> list[Instance]:
    """With as many holes as makes them hardest."""
    holes = round(1.64 * order**1.55)
    return [draw("qwh", order, holes, seed, sample) for sample in range(samples)]


def published(path: str) -> list[Instance]:
    """Instances from the published data beside the checkout: none if it is not there."""
    return queenslab.load(PUBLISHED / path) if (PUBLISHED / path).exists() else []
