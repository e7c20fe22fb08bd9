"""Everything that a command was given to work on, read in full before any solving starts."""

import os
import pickle
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Self

from queenslab.core.solver import Mode
from queenslab.errors import InputError, brief
from queenslab.formats import Hints, read_instances
from queenslab.plugins.solvers import SolverInfo
from queenslab.problems import Instance
from queenslab.study.entries import Entry
from queenslab.study.grid import Grid, Recipe

Source = Grid | Instance | str | os.PathLike[str]
Sources = Source | Iterable[Source]
_KEPT_IN_MEMORY = 2**24


class Inputs:
    """Grids stay lazy, and other instances wait in a temporary file, so memory stays flat.

    Use it in a `with` block, and for one pass at a time.
    """

    def __init__(self, sources: Sources, hints: Hints | None = None) -> None:
        self._spool = tempfile.SpooledTemporaryFile(_KEPT_IN_MEMORY)  # noqa: SIM115
        self._spooled = 0
        self._grids: list[Grid] = []
        self._paths: list[str] = []
        self._files: set[str] = set()
        self._twins: Counter[int] = Counter()
        self._all_named = True
        self.problems: set[str] = set()
        try:
            for entry in self._read(sources, hints or Hints()):
                pickle.dump(entry, self._spool)
                self._spooled += 1
        except BaseException:
            self._spool.close()
            raise

    def _read(self, sources: Sources, hints: Hints) -> Iterator[Entry]:
        if isinstance(sources, Grid | str) or not isinstance(sources, Iterable):
            sources = [sources]
        for number, source in enumerate(sources, 1):
            if isinstance(source, Grid):
                self._grids.append(source)
                self.problems.add(source.problem)
            elif isinstance(source, Instance):
                self.problems.add(source.problem)
                self._all_named = False
                yield Entry(source, "-", number)
            elif isinstance(source, str | os.PathLike):
                self._paths.append(os.fspath(source))
                yield from self._from_files(source, hints)
            else:
                raise InputError(f"expected an instance, a Grid or a path, found {brief(source)}")

    def _from_files(self, path: str | os.PathLike[str], hints: Hints) -> Iterator[Entry]:
        repeated = False
        for file, position, instance in read_instances(path, hints):
            if position == 1:
                repeated = file in self._files and file != "-"
                self._files.add(file)
            if not repeated:
                self.problems.add(instance.problem)
                entry = Entry(instance, file, position)
                if not instance.origin or None in instance.origin:
                    self._twins[alike := hash((entry.key, instance.id))] += 1
                    entry = entry._replace(twin=self._twins[alike] - 1)
                yield entry

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self._spool.close()

    def __len__(self) -> int:
        return self._spooled + sum(map(len, self._grids))

    @property
    def arguments(self) -> list[str] | None:
        """The same inputs on a command line, if one can express them."""
        if not self._all_named or len(self._grids) > 1:
            return None
        return self._paths + [word for grid in self._grids for word in grid.flags()]

    def entries(self) -> Iterator[Entry]:
        self._spool.seek(0)
        for _ in range(self._spooled):
            yield pickle.load(self._spool)
        for grid in self._grids:
            yield from map(Entry, grid.recipes())

    def instances(self) -> Iterator[Instance]:
        for source, *_ in self.entries():
            yield source.draw() if isinstance(source, Recipe) else source

    def check_taken(self, solvers: Sequence[SolverInfo], mode: Mode) -> None:
        """Refuse a solver that would have nothing to do, and a problem that none would take."""
        if not len(self) or not solvers:
            raise InputError(f"there is no {'solver' if len(self) else 'instance'} to run")
        for solver in solvers:
            solver.require(self.problems, mode)
        for problem in self.problems:
            if not any(solver.takes(problem, mode) for solver in solvers):
                raise InputError(f"none of the solvers takes {problem}")
