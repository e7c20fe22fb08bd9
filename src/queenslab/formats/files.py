"""From a path to its instances."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from copy import copy
from itertools import chain, count, islice, product, tee
from math import prod
from pathlib import Path
from typing import IO, Any, NamedTuple

from queenslab.core.instance import Instance, Origin
from queenslab.core.parameters import REQUIRED, parameters_of
from queenslab.errors import InputError, PluginError, blame, brief, call_plugin, place_of, unknown
from queenslab.formats import jsonl, unpacking
from queenslab.formats.hints import Doubt, Hints, Reading, Took
from queenslab.formats.lines import BadLine, Line, is_comment, stated_problem, too_long
from queenslab.limits import MAX_GRID_CELLS, MAX_TEXT_AT_ONCE
from queenslab.plugins.problems import built_in, plugin_files, problems
from queenslab.terminal import say

JSON_SUFFIXES = (".jsonl", ".json", ".ndjson")
_OPENING_LINES = 50
_CHUNK = 2**20
_IF_NOT_TEXT = "save the file as UTF-8, or if it is an archive, name it *.zip or *.tar.gz"


class Found(NamedTuple):
    """An instance with its file's absolute path (`-` for a pipe) and position from 1.

    `took` names the hints' parameters that it needed. With each mix of their values, the
    positions start again. `guess` is as in `Took`. An archive's member is a file under its path.
    """

    file: str
    position: int
    instance: Instance
    took: frozenset[str]
    guess: str | None


def read_instances(path: str | os.PathLike[str], hints: Hints) -> Iterator[Found]:
    """The instances of a file, a folder, an archive, or standard input (`-`)."""
    path = os.fspath(path)
    try:
        if os.path.isdir(path):
            yield from _read_folder(path, hints)
        elif path.lower().endswith(unpacking.ARCHIVE_SUFFIXES):
            yield from _read_archive(path, hints)
        else:
            yield from _read_file(path, hints)
    except OSError as error:
        raise InputError(f"{error.filename or path}: {error.strerror}") from None


def _instance_files(names: list[str], holder: str, hints: Hints) -> list[str]:
    """Those with a known suffix. If there are none, a format that the user names takes any."""
    own = (suffix for problem in problems().values() for suffix in problem.suffixes)
    suffixes = tuple(dict.fromkeys([*JSON_SUFFIXES, *built_in().UNMARKED_SUFFIXES, *own]))
    others = (".", "readme", "license", "licence")
    names = [x for x in sorted(names) if not os.path.basename(x).lower().startswith(others)]
    known = [x for x in names if x.lower().removesuffix(".gz").endswith(suffixes)]
    if not (chosen := known or (names if "format" in hints.params else [])):
        raise InputError(f"this {holder} has no instance file ({', '.join(suffixes)})")
    return chosen


def _read_folder(folder: str, hints: Hints) -> Iterator[Found]:
    with _blamed_on(folder):
        names = [str(file) for file in Path(folder).iterdir() if not file.is_dir()]
        files = _instance_files(names, "folder", hints)
    for file in files:
        yield from _read_file(file, hints)


def _read_archive(file: str, hints: Hints) -> Iterator[Found]:
    from queenslab.formats import archives  # Few commands need its libraries.

    members = archives.members(file, lambda names: _instance_files(names, "archive", hints))
    absolute = _absolute(file)
    while True:
        with _blamed_on(file):
            name, stream = next(members, ("", None))
        if stream is None:
            return
        yield from _read_stream(stream, f"{file}/{name}", f"{absolute}/{name}", hints)


def _read_file(file: str, hints: Hints) -> Iterator[Found]:
    shown = "<stdin>" if file == "-" else file
    absolute = _absolute(file) if file != "-" and os.path.isfile(file) else "-"
    with ExitStack() as opened:
        with _blamed_on(shown):
            stream = unpacking.unzipped(file, opened)
        yield from _read_stream(stream, shown, absolute, hints)


def _absolute(file: str) -> str:
    return os.fsencode(os.path.realpath(file)).decode(errors="replace")


@contextmanager
def _blamed_on(file: str) -> Iterator[None]:
    try:
        yield
    except PluginError:
        raise
    except BadLine as error:
        raise InputError(f"{file}:{error}") from None
    except InputError as error:
        raise InputError(f"{file}: {error}") from None


def _read_stream(stream: IO[bytes], shown: str, absolute: str, hints: Hints) -> Iterator[Found]:
    path = Path(os.fsencode(shown).decode(errors="replace"))
    path = path.with_suffix("") if path.suffix.lower() == ".gz" else path
    with _blamed_on(shown):
        for reading in _readings(_lines(stream), path.suffix.lower(), hints):
            found = _without_doubts(reading, shown)
            for position, one in enumerate(found if absolute == "-" else _named(found, path.stem)):
                yield Found(absolute, position + 1, one.instance, one.names, one.guess)


def _without_doubts(reading: Reading, file: str) -> Iterator[Took]:
    """Each is said once for a file, at its first line."""
    said = set()
    for one in reading:
        if not isinstance(one, Doubt):
            yield one if isinstance(one, Took) else Took(one)
        elif one.text not in said:
            said.add(one.text)
            say(f"warning: {file}:{one.number}: {one.text}")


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
            raise BadLine(number, f"this is not UTF-8 text; {_IF_NOT_TEXT}")
        # Between cells, a tab at either end stands for an empty one.
        has_cells = "\t" in line.strip() or (line.count("\t") > 1 and len(line.strip()) < 2)
        if line := line.strip(" \n") if has_cells else line.strip():
            yield Line(number, line)


def _readings(lines: Iterator[Line], suffix: str, hints: Hints) -> Iterator[Reading]:
    """The file's instances, once for each mix of the values of its reader's parameters."""
    opening: list[Line] = []
    while len(opening) < _OPENING_LINES and sum(len(line.text) for line in opening) < _CHUNK:
        if not (line := next(lines, None)):
            break
        opening.append(line)
    texts = [line.text.strip() for line in opening]
    lines = chain(opening, lines)
    if jsonl.begins(next((text for text in texts if not is_comment(text)), "")):
        yield _or_refusal(jsonl.read(lines, hints), [], suffix, None)
        return
    problem, form = _own_problem(hints.problem, suffix, texts), hints.params.get("format")
    if form is None or (problem and "format" in parameters_of(problem.read, "lines")):
        form = None
    else:
        form, hints, suffix = _in_format(form, hints)
        problem = _own_problem(hints.problem, suffix, texts)
    if not problem:
        yield _or_refusal(
            built_in().read_unmarked(lines, suffix, form, hints), opening, suffix, form
        )
        return
    is_told = hints.problem or stated_problem(texts, problems()) or suffix in problem.suffixes
    guess, mixes = None if is_told else f"a {problem.problem} file", _mixes(problem.read, hints)
    for params, again in zip(mixes, tee(lines, len(mixes)), strict=True):
        reading: Reading = (
            one._replace(guess=guess) for one in _read_by(problem.read, again, params)
        )
        yield _or_refusal(reading, opening if problem in built_in().OFFERS else [], suffix, form)


def _in_format(name: object, hints: Hints) -> tuple[str, Hints, str]:
    """The format's name, the hints with its problem, and its suffix."""
    formats, name = built_in().FORMATS, "json" if name == "jsonl" else name
    if not isinstance(name, str) or name not in formats:
        raise InputError(f"--format: {unknown('format', name, formats)}")
    _, problem, suffixes = formats[name]
    if problem and hints.problem not in (None, problem):
        raise InputError(f"--format {name} holds {problem}, and --problem says {hints.problem}")
    return name, Hints(problem or hints.problem, hints.params), (*suffixes, "")[0]


def _or_refusal(reading: Reading, opening: list[Line], suffix: str, form: str | None) -> Reading:
    """If it gives no instance, say what the file is, where that can be told."""
    found = False
    try:
        for one in reading:
            found |= not isinstance(one, Doubt)
            yield one
        if not found:
            raise InputError("no instance found; expected JSON, or another form in docs/formats.md")
    except InputError as error:
        foreign = opening and not (found or form) and built_in().foreign_form(opening, suffix)
        raise foreign or error from None


def _own_problem(hinted: str | None, suffix: str, opening: list[str]) -> Any:
    """The problem whose own `read` takes the file. A user's is asked before ours."""
    hinted = hinted or stated_problem(opening, problems())
    for name, problem in reversed(list(problems().items())):
        if hasattr(problem, "read") and (
            name == hinted if hinted else call_plugin(problem.recognises, suffix, opening)
        ):
            return problem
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
