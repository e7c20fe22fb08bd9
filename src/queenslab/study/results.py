"""Reading a study's store."""

import json
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from queenslab.harness.records import RUN_FIELDS
from queenslab.problems import Instance, Origin, instance_from_json
from queenslab.study.database import FILE_NAME, connect, explained

if TYPE_CHECKING:
    import pandas as pd

# Release 0.1.0's `backtrack` miscounts some boards. Such a count is doubted until a later
# version has redone it, and from then on it is kept but not judged.
_RECALL = """
    CASE WHEN NOT (mode = 'count' AND solvers.name = 'backtrack' AND version = 'queenslab 0.1.0')
        THEN NULL
    WHEN EXISTS (
        SELECT 1 FROM runs AS again JOIN solvers AS later ON again.solver = later.id
        WHERE again.entry = runs.entry AND again.mode = runs.mode AND later.name = solvers.name
        AND later.options = solvers.options AND later.version != solvers.version
        AND (again.count IS NOT NULL OR runs.count IS NULL)
    ) THEN 'redone'
    WHEN count IS NOT NULL THEN 'doubted' END"""
EXPORT_FIELDS = (*RUN_FIELDS, "entry_key", "solver_options")
_COLUMNS = {
    "name": "entries.name",
    "solver": "solvers.label",
    "solver_version": "solvers.version",
    "solver_options": "solvers.options",
    "solver_spec": "solvers.spec",
    "entry_key": "entries.key",
    "checked": "status = 'solvable' AND solution IS NOT NULL",
    "recall": _RECALL,
}
# The same order however the runs were scheduled: samples by their recipe, others as they came.
_ENTRY_ORDER = (
    "generator, "
    + "".join(
        f"CASE WHEN generator IS NULL THEN 0 ELSE {part} END, "
        for part in ("n", "k", "seed", "sample")
    )
    + "rank, key, instance"
)
_FROM = "FROM entries CROSS JOIN runs ON entry = entries.id JOIN solvers ON solver = solvers.id"
_DTYPES = (
    dict.fromkeys(("k", "placed", "seed", "sample", "branches", "backtracks"), "Int64")
    | dict.fromkeys(("entry", "n", "repeat"), "int64")
    | dict.fromkeys(("time_limit", "memory_limit"), "float64")
    | dict.fromkeys(("build_seconds", "solve_seconds", "seconds", "cpu_seconds"), "float64")
    | {"proved": "bool", "checked": "bool", "count": "object"}
)


@dataclass(frozen=True)
class Invocation:
    """One `compare` that wrote to the study."""

    started: str
    command: str
    setup: dict[str, str]


@dataclass(frozen=True)
class SolverNotes:
    """From a solver's latest invocation. `folder` is where its `spec` finds its files."""

    spec: str
    folder: str | None
    changed_defaults: list[str]


class Results:
    def __init__(self, folder: str | PathLike[str]) -> None:
        self.folder = Path(folder)
        if self.folder.name == FILE_NAME and self.folder.is_file():
            self.folder = self.folder.parent
        self._path = self.folder / FILE_NAME
        connect(self._path, create=False, thorough=True).close()

    def _query(self, sql: str, *parameters: object) -> Iterator[tuple[Any, ...]]:
        with closing(connect(self._path, create=False)) as db, explained(self._path):
            yield from db.execute(sql, parameters)

    def _select(self, fields: Sequence[str]) -> Iterator[tuple[Any, ...]]:
        columns = ", ".join(_COLUMNS.get(field, field) for field in fields)
        order = f"{_ENTRY_ORDER}, runs.solver, mode, repeat"
        return self._query(f"SELECT {columns} {_FROM} ORDER BY {order}")

    def rows(self) -> Iterator[dict[str, Any]]:
        """Every run with its solution, one at a time."""
        for values in self._select(EXPORT_FIELDS):
            row = dict(zip(EXPORT_FIELDS, values, strict=True))
            for field in "solution", "count", "solver_options":
                row[field] = row[field] and json.loads(row[field])
            row["proved"] = bool(row["proved"])
            yield row

    def has_failures(self) -> bool:
        """Whether any run crashed or was wrong, or two differ on one board's verdict or count."""
        judged = f"{_FROM} WHERE {_RECALL} IS NOT 'redone'"
        failed = f"SELECT 1 {judged} AND status IN ('error', 'wrong') LIMIT 1"
        # Sorting by board takes long, and between solvers is where it can matter.
        board = (
            "entry" if list(self._query("SELECT COUNT(*) FROM solvers")) == [(1,)] else "instance"
        )
        disputed = f"""
            SELECT 1 {judged} AND status IN ('solvable', 'unsolvable') GROUP BY {board}
            HAVING MIN(status) != MAX(status) OR MIN(count) != MAX(count) LIMIT 1"""
        return bool(list(self._query(failed)) or list(self._query(disputed)))

    @cached_property
    def runs(self) -> "pd.DataFrame":
        """One row a run, without the solutions. `entry` numbers the study's entries."""
        import pandas as pd

        fields = [field for field in RUN_FIELDS if field != "solution"]
        fields += ["entry", "checked", "solver_options", "solver_spec", "recall"]
        texts: dict[str | None, str | None] = {}

        def column(field: str, values: Sequence[Any]) -> "pd.Series[Any]":
            if field == "count":
                values = [value and int(value) for value in values]
            elif field not in _DTYPES:
                # One copy of each text, where SQLite hands over one for every row.
                values = list(map(texts.setdefault, values, values))
            return pd.Series(values, dtype=_DTYPES.get(field, "object"))

        def frame(rows: list[tuple[Any, ...]]) -> "pd.DataFrame":
            columns = zip(*rows, strict=True) if rows else [()] * len(fields)
            return pd.DataFrame({f: column(f, v) for f, v in zip(fields, columns, strict=True)})

        rows = self._select(fields)
        chunks = [frame(chunk) for chunk in iter(lambda: list(islice(rows, 20_000)), [])]
        return pd.concat(chunks or [frame([])], ignore_index=True)

    @cached_property
    def invocations(self) -> list[Invocation]:
        """Resuming with the same command on the same set-up adds none."""
        first: dict[tuple[str, str], Invocation] = {}
        for started, command, setup, _ in self._invocations():
            first.setdefault((command, str(setup)), Invocation(started, command, setup))
        return list(first.values())

    def _invocations(self) -> Iterator[tuple[str, str, dict[str, str], dict[str, Any]]]:
        for *row, text in self._query(
            "SELECT started, command, setup FROM invocations ORDER BY id"
        ):
            setup = json.loads(text)
            yield row[0], row[1], setup, setup.pop("solvers", {})

    def notes(self, run: "pd.Series[Any]") -> SolverNotes | None:
        """Those on the run's solver. Release 0.1.0 kept none."""
        query = "SELECT id FROM solvers WHERE spec = ? AND options = ? AND version = ?"
        [(solver,)] = self._query(query, *run[["solver_spec", "solver_options", "solver_version"]])
        kept = [notes[str(solver)] for *_, notes in self._invocations() if str(solver) in notes]
        return SolverNotes(**kept[-1]) if kept else None

    def instance(self, entry: int) -> Instance:
        [(body, name, *origin)] = self._query(
            f"SELECT body, name, {', '.join(Origin._fields)} FROM entries WHERE id = ?", int(entry)
        )
        told = Origin(*origin) if origin != list(Origin()) else None
        return replace(instance_from_json(json.loads(body)), name=name, origin=told)

    def file(self, entry: int) -> tuple[str, int] | None:
        """The file that the entry was read from, and its position there."""
        [(file, position)] = self._query(
            "SELECT file, position FROM entries WHERE id = ?", int(entry)
        )
        return None if file in (None, "-") else (file, position)
