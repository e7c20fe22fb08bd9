"""Writing files safely, and telling a full disk from other failures."""

import errno
import os
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from queenslab.errors import InputError

STORE = "results.sqlite"
"""The file that holds a study's runs."""
LEAST_ROOM = 2**16


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """Yield a draft, which takes the file's place if all goes well, with its mode and owner.

    A reader finds the old file or the new one, never a part.
    """
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{target.name}.{os.getpid()}.part")
    old = target.stat() if target.exists() else None
    try:
        draft.touch(0o600 if old else 0o666)
        yield draft
        if old:
            with suppress(PermissionError):
                os.chown(draft, -1, old.st_gid)
                os.chown(draft, old.st_uid, -1)
            with suppress(PermissionError):  # Some file systems have no modes.
                draft.chmod(stat.S_IMODE(old.st_mode))
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def require_room() -> None:
    """Raise OSError if the temporary folder is full: programs fail there without saying why."""
    folder = tempfile.gettempdir()
    usage = shutil.disk_usage(folder)
    if usage.free < LEAST_ROOM < usage.total:
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), folder)


def is_full(error: BaseException) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def full_disk(error: Exception, place: object = None) -> InputError:
    """Without a place, it is the error's own file, or else one in the temporary folder."""
    place = place or getattr(error, "filename", None) or tempfile.tempdir or "temporary folder"
    cause = getattr(error, "strerror", error)
    return InputError(
        f"{place}: cannot write ({cause}); is the disk full? Any runs stored so far are safe: "
        "make room, and the same command goes on from there"
    )
