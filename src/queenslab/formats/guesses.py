"""Telling the user what a file was taken for, so that a wrong guess is seen."""

from collections import Counter
from collections.abc import Iterator

from queenslab.core.instance import Instance


class Guesses:
    """Looping over it gives a line for each path that the user named and each format in it."""

    def __init__(self) -> None:
        self._counts: Counter[tuple[str, str]] = Counter()
        self._first: dict[tuple[str, str], Instance] = {}

    def add(self, path: str, guess: str, instance: Instance) -> None:
        self._counts[path, guess] += 1
        self._first.setdefault((path, guess), instance)

    def __iter__(self) -> Iterator[str]:
        for (path, guess), first in self._first.items():
            count = self._counts[path, guess]
            several = f"{count:,} instances, the first with " * (count > 1)
            file = "<stdin>" if path == "-" else path
            yield f"{file}: read as {guess}: {several}{first.reading_summary()}"
