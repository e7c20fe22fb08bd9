"""Opening a study's store as its one writer."""

import json
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self

from queenslab.disk import full_disk, is_full
from queenslab.errors import InputError, brief
from queenslab.study.database import FILE_NAME, connect, explained
from queenslab.study.lock import WriterLock
from queenslab.terminal import say

# With a log, a reader never holds the writer up. A long one spares waiting for the disk.
_SETTINGS = """
    PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
    PRAGMA wal_autocheckpoint = 10000; PRAGMA cache_size = -8000"""
# A later version may have more options, and then only its label is the same.
_NAMESAKE = """alias = ? AND NOT EXISTS (
    SELECT 1 FROM solvers AS own WHERE own.id = ? AND own.name = solvers.name
    AND own.model = solvers.model
    AND (own.options = solvers.options
        OR own.label = solvers.label AND own.version != solvers.version)
)"""


class Writer:
    """Holds a study's lock and its store, open for writing. Use it in a `with` block."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._path = folder, folder / FILE_NAME
        with ExitStack() as opened:
            try:
                self.lock = opened.enter_context(closing(WriterLock(folder)))
            except OSError as error:
                if is_full(error):
                    raise full_disk(error, folder) from None
                raise InputError(f"{folder}: cannot keep a study here: {error.strerror}") from None
            self.db = connect(self._path, create=True, thorough=True)
            opened.callback(self.db.close)
            with explained(self._path):
                self.db.executescript(_SETTINGS)
            self._opened = opened.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        # If a reader has it open, the log stays.
        with self._opened, suppress(sqlite3.OperationalError):
            self.db.executescript("PRAGMA busy_timeout = 0; PRAGMA journal_mode = DELETE")

    def query(self, sql: str, *parameters: object) -> list[Any]:
        with explained(self._path):
            return self.db.execute(sql, parameters).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with explained(self._path), self.db:
            yield self.db

    def add_invocation(self, command: str, setup: Mapping[str, Any]) -> int:
        """Record a command, within a transaction. Returns its id."""
        started = datetime.now(UTC).isoformat(timespec="seconds")
        row = started, command.encode(errors="replace").decode(), json.dumps(setup)
        return self.db.execute("INSERT INTO invocations VALUES (NULL, ?, ?, ?)", row).lastrowid or 0

    def label(self, solver: int, label: str | None) -> None:
        """Label a solver, within a transaction. Only versions of one solver may share a label."""
        for (other,) in self.query(
            f"SELECT DISTINCT label FROM solvers WHERE {_NAMESAKE}", label, solver
        ):
            say(f"warning: {other} loses the label {brief(label)}, which another solver now has")
        self.db.execute(f"UPDATE solvers SET alias = NULL WHERE {_NAMESAKE}", (label, solver))
        self.db.execute("UPDATE solvers SET alias = ? WHERE id = ?", (label, solver))
