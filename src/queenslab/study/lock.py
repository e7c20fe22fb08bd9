"""The lock that allows a study one writer, and keeps out readers on other hosts meanwhile.

While a study runs, SQLite shares its log's index through memory. A second host, on a network file
system, would not see that memory: it could read wrong rows, or damage the store. So the lock file
says where the writer is, and when it was last alive, for file systems whose locks stay on one host.
"""

import fcntl
import os
import re
import socket
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from queenslab.errors import InputError

FILE_NAME = "results.lock"
SIGN_SECONDS = 5
SILENT_SECONDS = 60
"""A writer that holds no lock and has not signed for this long is taken to be dead."""


class WriterLock:
    """The right to write to a study. The system releases it however the process ends."""

    def __init__(self, folder: Path) -> None:
        refuse_foreign_writer(folder)
        folder.mkdir(parents=True, exist_ok=True)
        self._file = os.open(folder / FILE_NAME, os.O_RDWR | os.O_CREAT, 0o666)
        self._signed = 0.0
        try:
            if not _can_lock(self._file, fcntl.LOCK_EX):
                raise InputError(
                    f"{folder}: another queenslab is writing to this study; "
                    "wait for it, or choose another folder"
                )
            if not re.fullmatch(rb"(\d+ .*\n)?\0*", os.pread(self._file, 1000, 0)):
                raise InputError(f"{folder / FILE_NAME} is not queenslab's; choose another folder")
            os.ftruncate(self._file, 0)
            self._sign()
        except BaseException:
            os.close(self._file)
            raise

    def _sign(self) -> None:
        self._signed = time.time()
        os.pwrite(self._file, f"{self._signed:.0f} {socket.gethostname()}\n".encode(), 0)
        os.fsync(self._file)

    def sign_if_due(self) -> None:
        if abs(time.time() - self._signed) > SIGN_SECONDS:
            with suppress(OSError):  # The store's own next write will say what is wrong.
                self._sign()

    def close(self) -> None:
        with suppress(OSError):
            os.ftruncate(self._file, 0)
        os.close(self._file)


@contextmanager
def without_writer(folder: Path) -> Iterator[None]:
    """Keep writers out of a study during the block, without changing any of its files."""
    refuse_foreign_writer(folder)
    with ExitStack() as opened:
        with suppress(FileNotFoundError, PermissionError):
            if not _can_lock(
                opened.enter_context(open(folder / FILE_NAME)).fileno(), fcntl.LOCK_SH
            ):
                raise InputError(
                    f"{folder}: another queenslab is writing to this study; wait for it"
                )
        yield


def refuse_foreign_writer(folder: Path) -> None:
    with suppress(OSError), open(folder / FILE_NAME, errors="replace") as file:
        signed, _, host = file.readline(1000).strip().partition(" ")
        if not signed.isdecimal() or host == socket.gethostname():
            return
        if time.time() < int(signed) + SILENT_SECONDS or not _can_lock(
            file.fileno(), fcntl.LOCK_SH
        ):
            raise InputError(
                f"{folder}: the host {host} is writing to this study, and SQLite cannot share it "
                "with a second host. Use it there, or wait until that command has ended "
                f"({SILENT_SECONDS} s longer if it was killed)"
            )


def _can_lock(file: int, kind: int) -> bool:
    try:
        fcntl.flock(file, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
