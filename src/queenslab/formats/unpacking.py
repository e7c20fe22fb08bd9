"""The bytes of a file, once they are known to be within the limit."""

import gzip
import os
import sys
import tempfile
import zlib
from contextlib import ExitStack
from typing import IO

from queenslab.errors import InputError
from queenslab.limits import MAX_FILE_BYTES

ARCHIVE_SUFFIXES = (".zip", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")
_CHUNK = 2**20


class Budget:
    """What a file, or all of an archive's members together, may still unpack to."""

    def __init__(self) -> None:
        self.left = MAX_FILE_BYTES

    def spend(self, size: int) -> None:
        self.left -= size
        if self.left < 0:
            limit = MAX_FILE_BYTES // 2**20
            raise InputError(f"too large; the limit is {limit} MB after decompression")


def unzipped(file: str, opened: ExitStack) -> IO[bytes]:
    """`-` is standard input."""
    stream: IO[bytes] = sys.stdin.buffer if file == "-" else opened.enter_context(open(file, "rb"))  # noqa: SIM115
    if file == "-" or not os.path.isfile(file):
        stream = spooled(stream, opened, Budget())
    else:
        Budget().spend(os.path.getsize(file))
    return without_gzip(stream, opened, Budget())


def without_gzip(stream: IO[bytes], opened: ExitStack, budget: Budget) -> IO[bytes]:
    zipped = stream.read(2) == b"\x1f\x8b"
    stream.seek(0)
    if not zipped:
        return stream
    try:
        return spooled(gzip.GzipFile(fileobj=stream, mode="rb"), opened, budget)
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"damaged gzip file: {error}") from None


def spooled(stream: IO[bytes] | gzip.GzipFile, opened: ExitStack, budget: Budget) -> IO[bytes]:
    copy = opened.enter_context(tempfile.SpooledTemporaryFile(_CHUNK))  # noqa: SIM115
    while chunk := stream.read(_CHUNK):
        budget.spend(len(chunk))
        copy.write(chunk)
    copy.seek(0)
    return copy
