"""Writing a study's runs, each once, and finding which are there already."""

import json
import math
import os
import sqlite3
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import fields
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self

from queenslab.core.fields import canonical
from queenslab.core.generator import Recipe
from queenslab.core.instance import Origin, id_of, size_of
from queenslab.core.run import Conditions, Outcome
from queenslab.core.solver import Status
from queenslab.disk import full_disk, is_full
from queenslab.errors import InputError, place
from queenslab.harness.schedule import Finished
from queenslab.plugins.loader import Plugin
from queenslab.plugins.problems import drawn, generators, plugins_of
from queenslab.plugins.solvers import SolverInfo
from queenslab.study.database import FILE_NAME, connect, explained
from queenslab.study.inputs import Entry
from queenslab.study.lock import WriterLock

COMMIT_SECONDS = 0.25

# With a log, a reader never holds the writer up. A long one spares waiting for the disk.
_SETTINGS = """
    PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
    PRAGMA wal_autocheckpoint = 10000; PRAGMA cache_size = -8000"""
_ADD_ENTRY = f"INSERT OR IGNORE INTO entries VALUES (NULL{', ?' * 17})"
_OUTCOME = [field.name for field in fields(Outcome)]
# A solution is lists of integers, whose text is JSON already.
_STORED_AS: dict[str, Any] = {
    "status": str,
    "solution": str,
    "count": str,
    "proved": int,
    "counters": canonical,
}
_CONVERTED = [(_OUTCOME.index(name), convert) for name, convert in _STORED_AS.items()]
_RESULT = ["invocation", "host", "hardware", "time_limit", "memory_limit", *_OUTCOME]
_ADD_RUN = f"""
    INSERT INTO runs (entry, solver, mode, repeat, {", ".join(_RESULT)})
    VALUES ((SELECT id FROM entries WHERE key = ? AND instance = ? AND plugins = ?)
        {", ?" * (3 + len(_RESULT))})
    ON CONFLICT (entry, solver, mode, repeat) DO UPDATE
    SET {", ".join(f"{name} = excluded.{name}" for name in _RESULT)}
    WHERE status IN ('timeout', 'memout', 'error')"""
# A crash by another version cannot be run again, so the present version's run replaces it.
_DROP_CRASHES = """
    DELETE FROM runs WHERE status = 'error' AND mode = :mode AND solver IN (
        SELECT id FROM solvers WHERE label = :label AND name = :name AND id != :id)
    AND EXISTS (SELECT 1 FROM runs AS again WHERE again.solver = :id AND again.entry = runs.entry
        AND again.mode = runs.mode AND again.repeat = runs.repeat)"""
_FIND_RUNS = """
    SELECT instance, drawn, solver, repeat, status, time_limit, memory_limit
    FROM entries JOIN runs ON entry = id WHERE key = ? AND plugins = ? AND mode = ?"""


class Store:
    """The one writer of a study's folder. Use it in a `with` block."""

    def __init__(self, folder: Path, conditions: Conditions, retry_errors: bool = False) -> None:
        self._path = folder / FILE_NAME
        self._conditions, self._retry_errors = conditions, retry_errors
        self._entries: list[tuple[Any, ...]] = []
        self._runs: list[tuple[Any, ...]] = []
        self._hardware: dict[str, int] = {}
        self._committed = time.monotonic()
        with ExitStack() as opened:
            try:
                self._lock = opened.enter_context(closing(WriterLock(folder)))
            except OSError as error:
                if is_full(error):
                    raise full_disk(error, folder) from None
                raise InputError(f"{folder}: cannot keep a study here: {error.strerror}") from None
            self._db = connect(self._path, create=True, thorough=True)
            opened.callback(self._db.close)
            with explained(self._path):
                self._db.executescript(_SETTINGS)
            self._opened = opened.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        with self._opened:
            self.commit()
            with suppress(sqlite3.OperationalError):  # A reader has it open: the log stays.
                self._db.executescript("PRAGMA busy_timeout = 0; PRAGMA journal_mode = DELETE")

    def begin(
        self,
        command: str,
        setup: Mapping[str, str],
        solvers: Sequence[SolverInfo],
        plugins: Sequence[Plugin],
    ) -> list[str]:
        """Record this invocation, its solvers and plugins. Returns what has changed."""
        with explained(self._path), self._db:
            last = self._db.execute("SELECT setup FROM invocations ORDER BY id DESC").fetchone()
            changes = [
                f"{name} was {value} and is {setup.get(name, 'missing')}"
                for name, value in (json.loads(last[0]) if last else {}).items()
                if name not in ("solvers", "generators") and setup.get(name) != value
            ]
            self._solver_ids = {solver.spec: self._solver_id(solver, changes) for solver in solvers}
            for plugin in plugins:
                self._keep_text(plugin, changes)
            notes = {self._solver_ids[solver.spec]: _notes(solver) for solver in solvers}
            record = json.dumps({**setup, "solvers": notes, "generators": _generators(plugins)})
            started = datetime.now(UTC).isoformat(timespec="seconds")
            self._invocation = self._db.execute(
                "INSERT INTO invocations VALUES (NULL, ?, ?, ?)",
                (started, command.encode(errors="replace").decode(), record),
            ).lastrowid
            self._is_new = last is None
        return changes

    def _keep_text(self, plugin: Plugin, changes: list[str]) -> None:
        known = dict(self._db.execute("SELECT digest, path FROM files WHERE part = 0"))
        names = map(os.path.basename, known.values())
        if plugin.digest not in known and os.path.basename(plugin.path) in names:
            changes.append(
                f"{place(plugin.path)} has changed, or a file that it imports: its instances are "
                "made and run anew, and the report keeps them apart from the earlier ones"
            )
        for part, file in enumerate(plugin.files):
            row = plugin.digest, part, str(file), file.read_text("utf-8", errors="replace")
            self._db.execute("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?)", row)

    def _solver_id(self, solver: SolverInfo, changes: list[str]) -> int | None:
        name, options, version = solver.identity
        query = "SELECT version, id FROM solvers WHERE name = ? AND options = ? ORDER BY id"
        known: dict[str, int] = dict(self._db.execute(query, (name, options)))
        if version in known:
            return known[version]
        # A label with a folder is one of two files of one name, not a new version of the other.
        if known and solver.label.startswith(solver.name):
            changes.append(f"{solver.label} was {list(known)[-1]} and is {version}: it runs anew")
        row = (name, options, version, solver.label, solver.spec, solver.branch_unit)
        declared = solver.complete, canonical(solver.counter_units)
        return self._db.execute(
            f"INSERT INTO solvers VALUES (NULL{', ?' * 6}, NULL, ?, ?)", (*row, *declared)
        ).lastrowid

    def settled(self, entry: Entry) -> set[tuple[str, int]]:
        """The solvers (by spec) and repeats that this entry does not need again."""
        if self._is_new:
            return set()
        with explained(self._path):
            rows = self._db.execute(
                _FIND_RUNS, (entry.key, entry.version, self._conditions.mode.value)
            ).fetchall()
        if not rows:
            return set()
        source = entry.source
        if isinstance(source, Recipe):
            instance = next((row[0] for row in rows if row[1]), None) or drawn(source).id
        else:
            instance = source.id
        return {
            (spec, repeat)
            for row_instance, _, solver_id, repeat, *result in rows
            for spec, wanted_id in self._solver_ids.items()
            if row_instance == instance and solver_id == wanted_id and self._stands(*result)
        }

    def _stands(self, status: str, time_limit: float | None, memory_limit: float | None) -> bool:
        if status == Status.TIMEOUT:
            return (time_limit or math.inf) >= (self._conditions.time_limit or math.inf)
        if status == Status.MEMOUT:
            return (memory_limit or math.inf) >= (self._conditions.memory_limit or math.inf)
        return status != Status.ERROR or not self._retry_errors

    def add(self, rank: int, entry: Entry, done: Finished) -> None:
        source = entry.source
        if not isinstance(source, Recipe):
            generator, k, placed, seed, sample, _, params = source.origin or Origin()
            name, n, body = source.name, size_of(source), source.canonical_json
        else:
            assert done.drawn
            n, placed, body = done.drawn
            generator, _, k, seed, sample, pairs = source
            name, params = None, dict(pairs) if pairs else None
        instance = id_of(body)
        self._entries.append((
            entry.key, instance, int(done.drawn is not None), rank, entry.file, entry.position,
            name, entry.problem, generator, n, k, placed, seed, sample, body,
            canonical(params) if params else None, entry.version,
        ))  # fmt: skip
        outcome = list(vars(done.outcome).values())
        for index, convert in _CONVERTED:
            if outcome[index] is not None:
                outcome[index] = convert(outcome[index])
        conditions, (host, hardware) = self._conditions, done.machine
        self._runs.append((
            entry.key, instance, entry.version, self._solver_ids[done.solver.spec],
            str(conditions.mode), done.seed, self._invocation, host, self._hardware_id(hardware),
            conditions.time_limit, conditions.memory_limit, *outcome,
        ))  # fmt: skip

    def _hardware_id(self, description: str) -> int:
        if description not in self._hardware:
            with explained(self._path), self._db:
                self._db.execute("INSERT OR IGNORE INTO hardware VALUES (NULL, ?)", [description])
                self._hardware = dict(self._db.execute("SELECT description, id FROM hardware"))
        return self._hardware[description]

    def drop_replaced_crashes(self, solver: SolverInfo) -> None:
        self.commit()
        names = {"id": self._solver_ids[solver.spec], "label": solver.label, "name": solver.name}
        with explained(self._path), self._db:
            self._db.execute(_DROP_CRASHES, names | {"mode": self._conditions.mode.value})

    def commit_if_due(self) -> None:
        self._lock.sign_if_due()
        if time.monotonic() > self._committed + COMMIT_SECONDS:
            self.commit()

    def commit(self) -> None:
        if self._runs:
            with explained(self._path), self._db:
                self._db.executemany(_ADD_ENTRY, self._entries)
                self._db.executemany(_ADD_RUN, self._runs)
        self._entries, self._runs = [], []
        self._committed = time.monotonic()


def _notes(solver: SolverInfo) -> dict[str, Any]:
    """The fields of `results.SolverNotes`."""
    folder = os.getcwd() if solver.names_files else None
    return {"spec": solver.spec, "folder": folder, "changed_defaults": solver.changed_defaults}


def _generators(plugins: Sequence[Plugin]) -> list[tuple[str, str, dict[str, Any]]]:
    """The name, its file's digest and the notes of each generator in these plugins."""
    return [
        (name, home.digest, generator.notes._asdict())
        for name, generator in generators().items()
        for home in plugins_of(generator)[-1:]
        if home in plugins
    ]
