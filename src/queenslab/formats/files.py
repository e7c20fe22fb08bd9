"""From a path to its instances."""

import gzip
import io
import os
import re
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, redirect_stdout
from copy import copy
from itertools import chain, count, islice, product, tee
from math import prod
from pathlib import Path
from typing import IO, Any, NamedTuple

from queenslab.core.instance import Instance, Origin
from queenslab.core.parameters import REQUIRED, parameters_of
from queenslab.errors import InputError, PluginError, blame, brief, call_plugin, place_of
from queenslab.formats import jsonl
from queenslab.formats.hints import Hints, Took
from queenslab.formats.lines import BadLine, Line, is_comment, too_long
from queenslab.limits import MAX_FILE_BYTES, MAX_GRID_CELLS, MAX_TEXT_AT_ONCE
from queenslab.plugins.problems import built_in, plugin_files, problems

JSON_SUFFIXES = (".jsonl", ".json", ".ndjson")
_OPENING_LINES = 50
_CHUNK = 2**20


class Found(NamedTuple):
    """An instance with its file's absolute path (`-` for a pipe) and position from 1.

    `took` names the hints' parameters that it needed. With each mix of their values, the
    positions start again.
    """

    file: str
    position: int
    instance: Instance
    took: frozenset[str]


def read_instances(path: str | os.PathLike[str], hints: Hints) -> Iterator[Found]:
    """The instances of a file, of a folder's files, or of standard input (`-`)."""
    path = os.fspath(path)
    try:
        for file in _files_in(path) if os.path.isdir(path) else [path]:
            yield from _read_file(file, hints)
    except OSError as error:
        raise InputError(f"{error.filename or path}: {error.strerror}") from None


def _files_in(folder: str) -> list[str]:
    own = (suffix for problem in problems().values() for suffix in problem.suffixes)
    suffixes = tuple(dict.fromkeys([*JSON_SUFFIXES, *built_in().UNMARKED_SUFFIXES, *own]))
    files = [
        str(file)
        for file in sorted(Path(folder).iterdir())
        if file.name.lower().removesuffix(".gz").endswith(suffixes)
        and not file.name.lower().startswith((".", "readme", "license", "licence"))
        and not file.is_dir()
    ]
    if not files:
        raise InputError(f"{folder}: this folder has no instance file ({', '.join(suffixes)})")
    return files


def _read_file(file: str, hints: Hints) -> Iterator[Found]:
    shown = "<stdin>" if file == "-" else file
    is_stream = file == "-" or not os.path.isfile(file)
    absolute = "-" if is_stream else os.fsencode(os.path.realpath(file)).decode(errors="replace")
    position = 0
    try:
        with ExitStack() as opened:
            lines = _lines(_open(file, is_stream, opened))
            path = Path(os.fsencode(file).decode(errors="replace"))
            path = path.with_suffix("") if path.suffix.lower() == ".gz" else path
            for reading in _readings(lines, path.suffix.lower(), hints):
                found = (one if isinstance(one, Took) else Took(one) for one in reading)
                for position, one in enumerate(found if is_stream else _named(found, path.stem), 1):
                    yield Found(absolute, position, one.instance, one.names)
    except PluginError:
        raise
    except BadLine as error:
        raise InputError(f"{shown}:{error}") from None
    except InputError as error:
        raise InputError(f"{shown}: {error}") from None
    except (gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise InputError(f"{shown}: damaged gzip file: {error}") from None
    if not position:
        raise InputError(
            f"{shown}: no instance found; expected JSON, or another form in docs/formats.md"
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
            if not jsonl.begins(line.lstrip()):
                raise too_long(number)
            line += "" if line.endswith("\n") else text.readline()
        if "\0" in line:
            raise BadLine(number, "this is not UTF-8 text; save the file as UTF-8")
        # Between cells, a tab at either end stands for an empty one.
        has_cells = "\t" in line.strip() or (line.count("\t") > 1 and len(line.strip()) < 2)
        if line := line.strip(" \n") if has_cells else line.strip():
            yield Line(number, line)


def _readings(
    lines: Iterator[Line], suffix: str, hints: Hints
) -> Iterator[Iterator[Instance | Took]]:
    """The file's instances, once for each mix of the values of its reader's parameters."""
    opening: list[Line] = []
    while len(opening) < _OPENING_LINES and sum(len(line.text) for line in opening) < _CHUNK:
        if not (line := next(lines, None)):
            break
        opening.append(line)
    texts = [line.text.strip() for line in opening]
    lines = chain(opening, lines)
    if jsonl.begins(next((text for text in texts if not is_comment(text)), "")):
        yield jsonl.read(lines, hints.problem)
    elif reader := _own_reader(hints.problem, suffix, texts):
        mixes = _mixes(reader, hints)
        for params, again in zip(mixes, tee(lines, len(mixes)), strict=True):
            yield _read_by(reader, again, params)
    else:
        yield built_in().read_unmarked(lines, hints)


def _own_reader(hinted: str | None, suffix: str, opening: list[str]) -> Any:
    """A user's problem is asked before ours."""
    stated = (re.fullmatch(r"# *problem: *(.{1,80})", text) for text in opening)
    hinted = hinted or next((x[1] for x in stated if x and x[1] in problems()), None)
    for name, problem in reversed(list(problems().items())):
        if hasattr(problem, "read") and (
            name == hinted if hinted else call_plugin(problem.recognises, suffix, opening)
        ):
            return problem.read
    return None


def _mixes(reader: Any, hints: Hints) -> list[dict[str, Any]]:
    given = {}
    for name, parameter in parameters_of(reader, "lines").items():
        if name in hints.params:
            given[name] = parameter.values(hints.params[name])
        elif parameter.default is REQUIRED:
            raise InputError(f"this file does not say its {name}; give -p {name}=VALUE")
    if prod(map(len, given.values())) > MAX_GRID_CELLS:
        raise InputError(f"-p: too many mixes of values; the limit is {MAX_GRID_CELLS:,}")
    return [dict(zip(given, values, strict=True)) for values in product(*given.values())]


def _read_by(reader: Any, lines: Iterator[Line], params: dict[str, Any]) -> Iterator[Took]:
    others = {name: value for name, value in params.items() if name != "n"}
    k = others.pop("k") if type(others.get("k")) is int else None
    for instance in _blamed(reader, lines, params):
        if others or k is not None:
            instance = _labelled(instance, origin=Origin(k=k, params=others or None))
        yield Took(instance, frozenset(params))


def _blamed(reader: Any, lines: Iterator[Line], params: dict[str, Any]) -> Iterator[Instance]:
    """An error that does not name its line is put down to the last that was read."""
    last = 1

    def watched() -> Iterator[Line]:
        nonlocal last
        for line in lines:
            last = line.number
            yield line

    def checked() -> Iterator[Instance]:
        found = reader(watched(), **params)
        for instance in [found] if isinstance(found, Instance) or found is None else found:
            if not isinstance(instance, Instance):
                raise PluginError(f"{place_of(reader)}: read gave {brief(instance)}, no instance")
            yield instance

    try:
        instances = checked()
        while True:
            with redirect_stdout(sys.stderr):  # What a reader prints is no result.
                instance = next(instances, None)
            if instance is None:
                return
            yield instance
    except (BadLine, PluginError):
        raise
    except Exception as error:
        cause = error if isinstance(error, InputError) else blame(error, plugin_files())
        raise BadLine(last, cause) if cause else error from None


def _named(found: Iterator[Took], stem: str) -> Iterator[Took]:
    """Name them after their file, with their position where it holds several."""
    first = list(islice(found, 2))
    for position, one in enumerate(chain(first, found), 1):
        name = stem if len(first) == 1 else f"{stem} #{position}"
        keeps = one.named or one.instance.name is not None
        yield one if keeps else one._replace(instance=_labelled(one.instance, name=name))


def _labelled(instance: Instance, **labels: str | Origin) -> Instance:
    """`dataclasses.replace` would check all its fields again, which is slow for a large one."""
    labelled = copy(instance)
    vars(labelled).update(labels)
    return labelled
