"""The bytes of a file, or of an archive's members, once they are known to be within the limit."""

import bz2
import errno
import gzip
import lzma
import os
import sys
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import IO, Any

from queenslab.errors import InputError
from queenslab.limits import MAX_FILE_BYTES

ARCHIVE_SUFFIXES = (".zip", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")
_CHUNK = 2**20
_DAMAGE = (EOFError, zlib.error, lzma.LZMAError, gzip.BadGzipFile)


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
        stream = _spooled(stream, opened, Budget())
    else:
        Budget().spend(os.path.getsize(file))
    return _without_gzip(stream, opened, Budget())


def members(file: str, choose: Callable[[list[str]], list[str]]) -> Iterator[tuple[str, IO[bytes]]]:
    """Those that are chosen. Nothing is written under a member's name, so any name is harmless."""
    budget = Budget()
    with ExitStack() as opened, _damage_named():
        stream = unzipped(file, opened)
        listed = _in_zip if file.lower().endswith(".zip") else _in_tar
        if opener := {".bz2": bz2.open, ".xz": lzma.open}.get(os.path.splitext(file.lower())[1]):
            stream = _spooled(opener(stream), opened, Budget())  # type: ignore[operator]
        # Of two members with one name, the later is an update.
        latest = {
            os.path.normpath(name).lstrip("/"): (size, read) for name, size, read in listed(stream)
        }
        chosen = choose(list(latest))
        Budget().spend(sum(latest[name][0] for name in chosen))
        for name in chosen:
            with ExitStack() as own:
                yield name, _without_gzip(_spooled(latest[name][1](), own, budget), own, budget)


_Member = tuple[str, int, Callable[[], Any]]


def _in_tar(stream: IO[bytes]) -> Iterator[_Member]:
    archive = tarfile.open(fileobj=stream, mode="r:", errors="replace")  # noqa: SIM115
    for member in archive:
        if member.isfile() or member.islnk() or member.issym():
            yield member.name, member.size, partial(_tar_member, archive, member)
    # The library takes a damaged header for the end.
    stream.seek(archive.offset)
    if stream.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
        raise tarfile.ReadError("it ends too early")


def _tar_member(archive: tarfile.TarFile, member: tarfile.TarInfo) -> IO[bytes]:
    try:
        stream = archive.extractfile(member)
    except (KeyError, RecursionError):
        stream = None
    if stream is None:
        raise InputError(f"{member.name} is a link to no file in the archive")
    return stream


def _in_zip(stream: IO[bytes]) -> Iterator[_Member]:
    archive = zipfile.ZipFile(stream)
    for member in archive.infolist():
        if not member.is_dir():
            yield member.filename, member.file_size, partial(_zip_member, archive, member)


def _zip_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    # The library unpacks other methods without a bound.
    usual = member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
    if member.flag_bits & 1 or not usual:
        how = "has a password" if usual else "is compressed in an unusual way"
        raise InputError(f"{member.filename} {how}; unpack the archive first")
    return archive.open(member)


@contextmanager
def _damage_named() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except OSError as error:
        if error.errno not in (None, errno.EINVAL):  # No fault of the archive's.
            raise
        raise InputError(f"damaged archive: {error}") from None
    except (*_DAMAGE, tarfile.TarError, zipfile.BadZipFile, ValueError, RuntimeError) as error:
        raise InputError(f"damaged archive: {error}") from None


def _without_gzip(stream: IO[bytes], opened: ExitStack, budget: Budget) -> IO[bytes]:
    zipped = stream.read(2) == b"\x1f\x8b"
    stream.seek(0)
    try:
        return (
            _spooled(gzip.GzipFile(None, "rb", fileobj=stream), opened, budget)
            if zipped
            else stream
        )
    except _DAMAGE as error:
        raise InputError(f"damaged gzip file: {error}") from None


def _spooled(stream: IO[bytes] | gzip.GzipFile, opened: ExitStack, budget: Budget) -> IO[bytes]:
    copy = opened.enter_context(tempfile.SpooledTemporaryFile(_CHUNK))  # noqa: SIM115
    while chunk := stream.read(_CHUNK):
        budget.spend(len(chunk))
        copy.write(chunk)
    copy.seek(0)
    return copy
