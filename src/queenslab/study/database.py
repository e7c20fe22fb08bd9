"""The store's file: its format, and opening it with clear errors."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from queenslab.disk import full_disk
from queenslab.errors import InputError
from queenslab.study.lock import refuse_foreign_writer

FILE_NAME = "results.sqlite"
FORMAT_VERSION = 1
APPLICATION_ID = int.from_bytes(b"qlab")
OLDEST_SQLITE = (3, 24)
"""For writing, which needs upserts. Older cluster systems ship 3.26: use nothing newer."""

SCHEMA = f"""
BEGIN;
CREATE TABLE invocations (
    id INTEGER PRIMARY KEY,
    started TEXT NOT NULL,
    command TEXT NOT NULL,
    setup TEXT NOT NULL             -- JSON: versions and hardware, and notes on its solvers
);
CREATE TABLE solvers (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    options TEXT NOT NULL,          -- JSON: every option, defaults too
    version TEXT NOT NULL,
    label TEXT NOT NULL,
    spec TEXT NOT NULL,             -- as -s takes it
    branch_unit TEXT,
    UNIQUE (name, options, version)
);
CREATE TABLE entries (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL,              -- the recipe, or the file and position
    instance TEXT NOT NULL,
    drawn INTEGER NOT NULL,         -- 1: made from its recipe here, so the key implies the instance
    rank INTEGER NOT NULL,          -- its place in the input that first had it
    file TEXT,
    position INTEGER,
    name TEXT,
    problem TEXT NOT NULL,
    generator TEXT,
    n INTEGER NOT NULL,
    k INTEGER,
    placed INTEGER,
    seed INTEGER,
    sample INTEGER,
    body TEXT NOT NULL,             -- the instance's canonical JSON
    UNIQUE (key, instance)
);
CREATE TABLE runs (
    entry INTEGER NOT NULL REFERENCES entries,
    solver INTEGER NOT NULL REFERENCES solvers,
    mode TEXT NOT NULL,
    repeat INTEGER NOT NULL,
    invocation INTEGER NOT NULL REFERENCES invocations,
    host TEXT NOT NULL,
    time_limit REAL,
    memory_limit REAL,
    status TEXT NOT NULL,
    count TEXT,                     -- decimal digits, as a count may pass 64 bits
    message TEXT,
    branches INTEGER,
    backtracks INTEGER,
    build_seconds REAL,
    solve_seconds REAL,
    seconds REAL NOT NULL,
    cpu_seconds REAL,
    proved INTEGER NOT NULL,
    solution TEXT,                  -- JSON
    UNIQUE (entry, solver, mode, repeat)
);
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


def connect(path: Path, create: bool, thorough: bool = False) -> sqlite3.Connection:
    """Open a store of a known format. Being `thorough` reads all of it, looking for damage."""
    missing = InputError(f"{path.parent}: no study here; `queenslab compare -o DIR` makes one")
    if not create and not path.is_file():
        raise missing
    if create and sqlite3.sqlite_version_info < OLDEST_SQLITE:
        raise InputError(
            f"this Python has SQLite {sqlite3.sqlite_version}, and writing a study needs "
            f"{OLDEST_SQLITE[0]}.{OLDEST_SQLITE[1]} or newer; use a Python built with that"
        )
    refuse_foreign_writer(path.parent)
    with explained(path):
        uri = f"{path.resolve().as_uri()}?mode={'rwc' if create else 'rw'}"
        connection = sqlite3.connect(uri, uri=True, timeout=30)
        try:
            if not connection.execute("SELECT 1 FROM sqlite_master").fetchall():
                if not create:
                    raise missing
                connection.executescript(SCHEMA)
            _check(connection, path, thorough)
        except BaseException:
            connection.close()
            raise
    return connection


def _check(connection: sqlite3.Connection, path: Path, thorough: bool) -> None:
    def pragma(name: str) -> object:
        return connection.execute(f"PRAGMA {name}").fetchall()[0][0]

    if pragma("application_id") != APPLICATION_ID:
        raise InputError(f"{path}: this database is not a queenslab store; choose another folder")
    if (version := pragma("user_version")) != FORMAT_VERSION:
        raise InputError(
            f"{path}: written by a newer queenslab (store format {version}; this one reads "
            f"{FORMAT_VERSION}). Upgrade queenslab to use it"
        )
    if thorough and pragma("quick_check(1)") != "ok":
        raise sqlite3.DatabaseError("its integrity check failed")


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn SQLite's errors into ones that say what happened and what to do."""
    try:
        yield
    except (sqlite3.ProgrammingError, sqlite3.IntegrityError):
        raise
    except sqlite3.DatabaseError as error:
        kind = getattr(error, "sqlite_errorname", "SQLITE_CORRUPT")
        if kind.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
            raise full_disk(error, path) from None
        incomplete = str(error).startswith(("no such table", "no such column"))
        if incomplete or kind.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            raise InputError(
                f"{path}: the store is damaged ({error}) and was left as it is. "
                "Restore a copy, or run the study into another folder"
            ) from None
        if kind == "SQLITE_ERROR":
            raise InputError(
                f"{path}: SQLite {sqlite3.sqlite_version} could not run a query ({error}), and may "
                "be too old. The store was left as it is"
            ) from None
        raise InputError(f"{path}: {error}") from None
