"""Reading a judge's input, with errors that name the place."""

import json
import re
import sys
from typing import Any

from queenslab.errors import InputError, brief, unknown

LARGEST_INPUT_MB = 16


def standard_input() -> str:
    data = sys.stdin.buffer.read(LARGEST_INPUT_MB * 2**20 + 1)
    if len(data) > LARGEST_INPUT_MB * 2**20:
        raise InputError(f"the input is larger than {LARGEST_INPUT_MB} MB")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError("the input is not UTF-8 text") from None


class Input:
    """An exercise's input: words between white space, taken one by one, or one JSON object."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._words = re.finditer(r"\S+", text)
        self._position = 0

    def word(self, what: str, pattern: str, expected: str) -> str:
        found = next(self._words, None)
        if found is None:
            raise self.error(f"the input ends before {what} ({expected})")
        self._position = found.start()
        if not re.fullmatch(pattern, found[0]):
            raise self.error(f"{what}: expected {expected}, found {brief(found[0])}")
        return found[0]

    def number(self, what: str, low: int, high: int) -> int:
        number = int(self.word(what, r"[-+]?[0-9]{1,18}", f"a whole number in {low}..{high}"))
        if not low <= number <= high:
            raise self.error(f"{what}: {number} is outside {low}..{high}")
        return number

    def numbers(self, count: int, low: int, high: int) -> list[int]:
        return [self.number(f"number {i + 1} of {count}", low, high) for i in range(count)]

    def fields(self, *keys: str) -> list[Any]:
        """The values of a JSON object that has just these keys."""
        self._words = iter(())
        try:
            record = json.loads(self._text)
        except json.JSONDecodeError as error:
            place = f"line {error.lineno}, column {error.colno}"
            raise InputError(f"{place}: not valid JSON: {error.msg}") from None
        except (ValueError, RecursionError):
            raise InputError("the JSON is nested too deeply, or has too long a number") from None
        if not isinstance(record, dict) or not record.keys() >= set(keys):
            names = ", ".join(map(json.dumps, keys))
            raise InputError(f"expected a JSON object with {names}, found {brief(record)}")
        if extra := record.keys() - set(keys):
            raise unknown("key", min(extra), keys)
        return [record[key] for key in keys]

    def end(self) -> None:
        if extra := next(self._words, None):
            self._position = extra.start()
            raise self.error(f"expected the end of the input, found {brief(extra[0])}")

    def error(self, message: str) -> InputError:
        """An error at the word taken last."""
        line = self._text.count("\n", 0, self._position) + 1
        return InputError(f"line {line}: {message}")

    def require_different(self, items: list[Any]) -> None:
        for position, item in enumerate(items):
            if item in items[:position]:
                raise self.error(f"{item!r} is given twice, but all must differ")


def json_text(what: str, value: object, pattern: str, expected: str) -> str:
    if not isinstance(value, str) or not re.fullmatch(pattern, value):
        raise InputError(f"{what}: expected {expected}, found {brief(value)}")
    return value
