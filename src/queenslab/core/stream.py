"""Random numbers that are the same in every version of Python."""

import hashlib
import random
from collections.abc import Iterator


class Stream:
    """Python guarantees the output of `random()` for an integer seed, and nothing else."""

    def __init__(self, key: str) -> None:
        self.fraction = random.Random(int.from_bytes(hashlib.sha256(key.encode()).digest())).random

    def below(self, bound: int) -> int:
        return int(self.fraction() * bound)

    def shuffled(self, count: int) -> Iterator[int]:
        """0 to count − 1 in random order, at a cost that follows how many are taken."""
        moved: dict[int, int] = {}
        for last in reversed(range(count)):
            pick = self.below(last + 1)
            yield moved.get(pick, pick)
            moved[pick] = moved.get(last, last)
