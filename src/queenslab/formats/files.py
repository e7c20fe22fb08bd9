"""From a path to its instances."""

import gzip
import io
import os
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from itertools import chain, count, islice
from pathlib import Path
from typing import IO, NamedTuple

from queenslab.errors import InputError
from queenslab.formats import jsonl
from queenslab.formats.hints import Hints
from queenslab.formats.lines import BadLine, Line, too_long
from queenslab.limits import MAX_FILE_BYTES, MAX_TEXT_AT_ONCE
from queenslab.problems import Instance, grids
from queenslab.problems.queens import notation, param, squares

SUFFIXES = (
    *(".jsonl", ".json", ".ndjson", ".param", ".txt", ".board"),
    *(".csv", ".tsv", ".fen", ".sdk", ".sdm", ".ss"),
)
_OPENING_LINES = 1000
_CHUNK = 2**20

Reader = Callable[[Iterator[Line], Hints], Iterator[Instance]]
_FORMATS: list[tuple[Callable[[str], object], Reader]] = [
    (jsonl.begins, jsonl.read),
    (param.begins, param.read),
    (squares.begins, squares.read),
    (notation.begins_fen, notation.read_fen),
    (notation.begins_squares, notation.read_squares),
    (grids.begins, grids.read),
]


class Found(NamedTuple):
    """An instance with its file's absolute path (`-` for a pipe) and position from 1."""

    file: str
    position: int
    instance: Instance


def read_instances(path: str | os.PathLike[str], hints: Hints) -> Iterator[Found]:
    """The instances of a file, of a folder's files, or of standard input (`-`)."""
    path = os.fspath(path)
    try:
        for file in _files_in(path) if os.path.isdir(path) else [path]:
            yield from _read_file(file, hints)
    except OSError as error:
        raise InputError(f"{error.filename or path}: {error.strerror}") from None


def _files_in(folder: str) -> list[str]:
    files = [
        str(file)
        for file in sorted(Path(folder).iterdir())
        if file.name.lower().removesuffix(".gz").endswith(SUFFIXES)
        and not file.name.lower().startswith((".", "readme", "license", "licence"))
        and not file.is_dir()
    ]
    if not files:
        raise InputError(f"{folder}: this folder has no instance file ({', '.join(SUFFIXES)})")
    return files


def _read_file(file: str, hints: Hints) -> Iterator[Found]:
    shown = "<stdin>" if file == "-" else file
    is_stream = file == "-" or not os.path.isfile(file)
    absolute = "-" if is_stream else os.fsencode(os.path.realpath(file)).decode(errors="replace")
    position = 0
    try:
        with ExitStack() as opened:
            lines = _lines(_open(file, is_stream, opened))
            opening = list(_opening(lines))
            reader = _reader_for(opening)
            lines = chain(opening, lines)
            if reader not in (squares.read, grids.read):
                lines = (Line(n, text.strip()) for n, text in lines if not text.isspace())
            instances = reader(lines, hints)
            if reader is not jsonl.read and not is_stream:
                instances = _named(instances, Path(os.fsencode(file).decode(errors="replace")))
            for position, instance in enumerate(instances, 1):
                yield Found(absolute, position, instance)
    except BadLine as error:
        raise InputError(f"{shown}:{error}") from None
    except InputError as error:
        raise InputError(f"{shown}: {error}") from None
    except (gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise InputError(f"{shown}: damaged gzip file: {error}") from None
    if not position:
        raise InputError(
            f"{shown}: no instance found; expected JSON, a .param file, a drawn board or Sudoku, "
            "FEN, chess notation, or CSV with the headers row and column"
        )


def _open(file: str, is_stream: bool, opened: ExitStack) -> IO[bytes]:
    """The file's bytes, unzipped, once their size is known to be within the limit."""
    stream: IO[bytes] = sys.stdin.buffer if file == "-" else opened.enter_context(open(file, "rb"))  # noqa: SIM115
    if is_stream:
        stream = _spooled(stream, opened)
    elif os.path.getsize(file) > MAX_FILE_BYTES:
        raise _too_large()
    zipped = stream.read(2) == b"\x1f\x8b"
    stream.seek(0)
    return _spooled(gzip.GzipFile(fileobj=stream, mode="rb"), opened) if zipped else stream


def _spooled(stream: IO[bytes] | gzip.GzipFile, opened: ExitStack) -> IO[bytes]:
    copy = opened.enter_context(tempfile.SpooledTemporaryFile(_CHUNK))  # noqa: SIM115
    while chunk := stream.read(_CHUNK):
        copy.write(chunk)
        if copy.tell() > MAX_FILE_BYTES:
            raise _too_large()
    copy.seek(0)
    return copy


def _too_large() -> InputError:
    return InputError(f"too large; the limit is {MAX_FILE_BYTES // 2**20} MB after decompression")


def _lines(stream: IO[bytes]) -> Iterator[Line]:
    # Bytes that are not UTF-8 do no harm in a comment, and are refused anywhere else.
    text = io.TextIOWrapper(stream, encoding="utf-8-sig", errors="surrogateescape")
    for number in count(1):
        line = text.readline(MAX_TEXT_AT_ONCE + 1)
        if not line:
            return
        if len(line) > MAX_TEXT_AT_ONCE:
            raise too_long(number)
        if "\0" in line:
            raise BadLine(number, "this is not UTF-8 text; save the file as UTF-8")
        # Between cells, a tab at either end stands for an empty one.
        has_cells = "\t" in line.strip() or (line.count("\t") > 1 and len(line.strip()) < 2)
        if line := line.strip(" \n") if has_cells else line.strip():
            yield Line(number, line)


def _opening(lines: Iterator[Line]) -> Iterator[Line]:
    """The lines up to the first that shows a format, if one comes soon enough."""
    for line in islice(lines, _OPENING_LINES):
        yield line
        if any(begins(line.text.strip()) for begins, _ in _FORMATS):
            return


def _reader_for(opening: list[Line]) -> Reader:
    """Content decides, not the extension: whatever comes first is a title or a comment."""
    texts = [line.text.strip() for line in opening] or [""]
    if shown := next((reader for begins, reader in _FORMATS if begins(texts[-1])), None):
        return shown
    if any(map(notation.starts_with_square, texts)):
        return notation.read_squares
    return param.read if param.is_statement(texts[-1]) else grids.read


def _named(instances: Iterator[Instance], file: Path) -> Iterator[Instance]:
    """Name them after their file, with their position where it holds several."""
    stem = (file.with_suffix("") if file.suffix.lower() == ".gz" else file).stem
    first = list(islice(instances, 2))
    for position, instance in enumerate(chain(first, instances), 1):
        yield replace(instance, name=stem if len(first) == 1 else f"{stem} #{position}")
