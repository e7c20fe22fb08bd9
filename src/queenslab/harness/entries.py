"""A study's entries: where each instance came from, and how the store knows it again."""

from typing import NamedTuple

from queenslab.generators.grid import Recipe
from queenslab.problems import Instance


class Entry(NamedTuple):
    """A recipe, or an instance with its file (`-` for any without one) and position from 1."""

    source: Recipe | Instance
    file: str | None = None
    position: int | None = None

    @property
    def key(self) -> str:
        """An instance that tells its recipe is that sample, whichever file it came in."""
        if isinstance(self.source, Recipe):
            return "{} {} {} {} {}".format(*self.source)
        origin = self.source.origin
        if origin and None not in origin:
            return f"{origin.generator} {self.source.n} {origin.k} {origin.seed} {origin.sample}"
        return f"{self.file} #{self.position}" + (f" k={origin.k}" if origin else "")
