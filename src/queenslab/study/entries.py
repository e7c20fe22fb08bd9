"""A study's entries: where each instance came from, and how the store knows it again."""

import os
from typing import NamedTuple

from queenslab.problems import Instance
from queenslab.study.grid import Recipe


class Entry(NamedTuple):
    """A recipe, or an instance with its file (`-` for any without one) and position from 1."""

    source: Recipe | Instance
    file: str | None = None
    position: int | None = None
    twin: int = 0
    """How many files of the same name, in other folders, had this instance here before it."""

    @property
    def key(self) -> str:
        """An instance that tells its recipe is that sample, whichever file it came in.

        A file's folder is left out, so that a project can move without being run twice.
        """
        if isinstance(self.source, Recipe):
            return "{} {} {} {} {}".format(*self.source)
        origin = self.source.origin
        if origin and None not in origin:
            return f"{origin.generator} {self.source.n} {origin.k} {origin.seed} {origin.sample}"
        key = f"{os.path.basename(self.file or '-')} #{self.position}"
        return key + (f" k={origin.k}" if origin else "") + (f" +{self.twin}" if self.twin else "")
