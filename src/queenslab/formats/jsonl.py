"""JSON: one instance a line, one object over many lines, or an array of objects."""

import json
import math
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import Any

from queenslab.core.instance import Instance
from queenslab.errors import InputError, PluginError, brief
from queenslab.formats.format import Format, Opening, ReadOptions, ReadResult
from queenslab.formats.lines import BadLine, Line, Passage, at_line, check_brackets, is_title
from queenslab.plugins.problems import fitting_problems, offered_formats
from queenslab.plugins.subproblem import whole_or_part

_GAP = re.compile(r"[\s,]*")


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise InputError(f"the key {brief(key)} is given twice")
    return found


def _number(text: str) -> float:
    """Tables exported as JSON have 8.0 for 8."""
    return int(number) if (number := float(text)).is_integer() else number


_decode = json.JSONDecoder(object_pairs_hook=_object, parse_float=_number).raw_decode


def begins(text: str) -> bool:
    return re.match(r"\{|\[\s*[{\]]", text) is not None


def read(lines: Iterator[Line], options: ReadOptions) -> Iterator[ReadResult]:
    lines = (x for x in (Line(number, text.strip()) for number, text in lines) if not x.is_comment)
    first = next((line for line in lines if begins(line.text) or not is_title(line.text)), None)
    if first is None:
        return
    if first.text.startswith("{") and first.text.endswith("}"):
        for number, text in chain([first], lines):
            yield from _instances(Passage([Line(1, text)], math.inf), number - 1, options)
    else:
        yield from _instances(Passage(chain([first], lines)), 0, options)


def _instances(passage: Passage, lines_above: int, options: ReadOptions) -> Iterator[ReadResult]:
    """Decode one object after another, so that an error can name the line of its own."""
    text = passage.text
    offset = _after_gap(text, 0)
    in_array = text.startswith("[", offset)
    offset = _after_gap(text, offset + in_array)
    with at_line(lines_above + passage.line_at(offset)):
        check_brackets(text)
    while offset < len(text):
        if in_array and text[offset] == "]":
            in_array, offset = False, offset + 1
        else:
            number = lines_above + passage.line_at(offset)
            try:
                record, offset = _decode(text, offset)
                result = _instance(record, options)
            except json.JSONDecodeError as error:
                cause = f"not valid JSON: {error.msg.removesuffix(' at')}"
                found = brief(text[error.pos : error.pos + 15])
                raise BadLine(lines_above + error.lineno, f"{cause} at {found}") from None
            except RecursionError:
                raise BadLine(number, "nested too deeply; no instance needs that") from None
            except PluginError:
                raise
            except InputError as error:
                raise BadLine(number, error) from None
            except ValueError:
                raise BadLine(number, "a number has too many digits") from None
            yield result
        offset = _after_gap(text, offset)
    if in_array:
        raise BadLine(lines_above + passage.line_at(offset), "the array has no closing ]")


def _instance(record: object, options: ReadOptions) -> ReadResult:
    if isinstance(record, dict) and "problem" not in record and not fitting_problems(record):
        for one in offered_formats():
            if one.from_json and (result := one.from_json(record, options)):
                return result
    return ReadResult(whole_or_part(record, options.problem), named=True)


def _after_gap(text: str, offset: int) -> int:
    gap = _GAP.match(text, offset)
    return gap.end() if gap else offset


def write(instance: Instance) -> Iterator[str]:
    yield json.dumps(instance.to_json()) + "\n"


def _fits(opening: Opening) -> bool:
    return any(begins(text) and "{" in text for text in opening.head)


SUFFIXES = (".jsonl", ".json", ".ndjson")
FORMAT = Format("json", "JSON", None, SUFFIXES, _fits, read)
