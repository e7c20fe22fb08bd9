"""From a path to its instances."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from queenslab.errors import InputError
from queenslab.formats import jsonl, param
from queenslab.formats.hints import Hints
from queenslab.problems import Instance

SUFFIXES = (".json", ".jsonl", ".param")


class Found(NamedTuple):
    """An instance with its file's absolute path (`-` for standard input) and position from 1."""

    file: str
    position: int
    instance: Instance


def read_instances(path: str | os.PathLike[str], hints: Hints) -> Iterator[Found]:
    """The instances of a file, of a folder's files, or of standard input (`-`)."""
    path = os.fspath(path)
    files = [path]
    if os.path.isdir(path):
        files = sorted(str(f) for f in Path(path).iterdir() if f.suffix.lower() in SUFFIXES)
        if not files:
            raise InputError(f"{path}: no instance files here ({', '.join(SUFFIXES)})")
    for file in files:
        try:
            data = sys.stdin.buffer.read() if file == "-" else Path(file).read_bytes()
            text = data.decode("utf-8-sig")
        except OSError as error:
            raise InputError(f"{file}: {error.strerror}") from None
        except UnicodeDecodeError:
            raise InputError(f"{file}: not UTF-8 text") from None
        read = jsonl.read if text.lstrip().startswith("{") else param.read
        absolute = file if file == "-" else os.path.realpath(file)
        for position, instance in enumerate(read(text, file, hints), 1):
            yield Found(absolute, position, instance)
