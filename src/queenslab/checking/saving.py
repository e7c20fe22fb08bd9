"""Saving evidence in a user's folder, without ever replacing a file that is there."""

import os
from collections.abc import Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path


def save_new(stem: Path, contents: Mapping[str, bytes]) -> list[Path]:
    """Write files that belong together, one for each suffix, and return their paths.

    If any of the names holds something else, they all become STEM.2, or STEM.3, and so on.
    """
    numbers = count(1)
    while True:
        name = stem.name if (number := next(numbers)) == 1 else f"{stem.name}.{number}"
        files = {stem.with_name(name + suffix): data for suffix, data in contents.items()}
        missing = [path for path in files if not os.path.lexists(path)]
        if all(path in missing or _holds(path, data) for path, data in files.items()):
            with suppress(FileExistsError):  # Another process has just taken the name.
                for path in missing:
                    _create(path, files[path])
                return list(files)


def _holds(path: Path, data: bytes) -> bool:
    with suppress(OSError):
        return path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data
    return False


def _create(path: Path, data: bytes) -> None:
    path.touch(exist_ok=False)
    try:
        path.write_bytes(data)
    except BaseException:
        path.unlink()
        raise
