"""The parameters of a generator or a file reader, and their values as users write them."""

import inspect
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from decimal import Decimal
from itertools import chain, islice
from types import NoneType, UnionType
from typing import Any, Literal, NamedTuple, Union, get_args, get_origin

from queenslab.core.fields import annotations, conform
from queenslab.core.instance import Value
from queenslab.errors import (
    InputError,
    PluginError,
    brief,
    place_of,
    setting,
    unknown,
    whole_number,
)
from queenslab.limits import LARGEST_NUMBER, MAX_GRID_CELLS

Values = Value | Iterable[Value]
"""One value, several, or text such as `8,12,16`, `1..30`, `8..80:4` or `0.4..0.9:0.1`."""

REQUIRED: Any = inspect.Parameter.empty
_NUMBER = r"\s*(-?(?:[0-9]{1,18}(?:\.[0-9]{1,18})?|\.[0-9]{1,18})(?:[eE][-+]?[0-9]{1,2})?)\s*"
_RANGE = re.compile(rf"{_NUMBER}(?:\.\.{_NUMBER}(?::{_NUMBER})?)?")
_TRUTHS = {"true": True, "false": False}


class Parameter(NamedTuple):
    """With no `kind`, the values themselves show whether they are numbers or words."""

    name: str
    kind: type | None = int
    default: Any = REQUIRED
    choices: tuple[Value, ...] = ()

    @property
    def flag(self) -> str:
        return setting(self.name, parameter=True)

    def values(self, given: Values) -> list[Any]:
        """In the order given, without repeats."""
        found = self.listed(self.flag, given)
        for value in found:
            if self.choices and value not in self.choices:
                raise unknown(self.name, value, map(str, self.choices))
        return found

    def listed(self, flag: str, given: Values) -> list[Any]:
        if isinstance(given, str):
            given = chain(*[self._read(flag, part) for part in given.split(",")])
        listed = list(islice(given, MAX_GRID_CELLS + 1)) if isinstance(given, Iterable) else [given]
        if not 1 <= len(listed) <= MAX_GRID_CELLS:
            raise InputError(f"{flag}: give from 1 to {MAX_GRID_CELLS:,} values")
        if self.kind is int:
            found = [whole_number(flag, x, -LARGEST_NUMBER, LARGEST_NUMBER) for x in listed]
        else:
            found = [conform(flag, x, self.kind or int | float | str | bool) for x in listed]
        return list(dict.fromkeys(found))

    def _read(self, flag: str, text: str) -> Iterable[Value]:
        match = _RANGE.fullmatch(text)
        if self.kind is bool:
            return [_TRUTHS.get(text.strip().lower(), text)]
        if text.strip() and (self.kind is str or (self.kind is None and not match)):
            return [text.strip()]
        whole = not re.search(r"[.eE]", text.replace("..", " "))
        if not match or (self.kind is int and not whole):
            forms = "30, 8,12,16, 1..30 or 8..80:4" if self.kind is int else "0.5 or 0.4..0.9:0.1"
            raise InputError(f"{flag}: cannot read {brief(text)}; write {forms}")
        # Decimals, so that three steps of 0.1 make the 0.3 that a user would type.
        first, last, step = map(Decimal, (match[1], match[2] or match[1], match[3] or 1))
        if last < first or step <= 0:
            raise InputError(f"{flag}: {brief(text)} is empty; a range runs upward, as in 8..80:4")
        if whole:
            return range(int(first), int(last) + 1, int(step))
        if match[2] and not match[3]:
            raise InputError(f"{flag}: a range of decimals needs a step, as in 0.4..0.9:0.1")
        return (float(first + i * step) for i in range(int((last - first) / step) + 1))


def parameters_of(function: Callable[..., Any], first: str) -> dict[str, Parameter]:
    """Those after the `first`, which the framework supplies."""
    declared, types = list(inspect.signature(function).parameters.values()), annotations(function)
    if not declared or types.get(declared[0].name) in (int, float) or declared[0].name == "n":
        raise PluginError(f"{place_of(function)}: its first parameter must be the {first}")
    found = {}
    for one in declared[1:]:
        try:
            if one.kind not in (one.POSITIONAL_OR_KEYWORD, one.KEYWORD_ONLY):
                raise InputError(f"{one} cannot be given by its name")
            found[one.name] = _parameter(one.name, types.get(one.name), one.default)
        except InputError as error:
            raise PluginError(f"{place_of(function)}: {error}") from None
    return found


def _parameter(name: str, kind: Any, default: Any) -> Parameter:
    if get_origin(kind) in (Union, UnionType):
        kinds = set(get_args(kind)) - {NoneType}
        kind = kinds.pop() if len(kinds) == 1 else None
    choices = get_args(kind) if get_origin(kind) is Literal else ()
    kind = type(choices[0]) if choices else bool if kind is None and type(default) is bool else kind
    if kind not in (int, float, str, bool, None):
        raise InputError(f"the parameter {name} must be a whole number, a decimal or a word")
    if default is not REQUIRED and default is not None:
        default = conform(f"the default of {name}", default, kind or int | float | str | bool)
    return Parameter(name, kind, default, choices)


def as_text(values: list[Any]) -> str:
    """The values as a flag takes them."""
    with suppress(TypeError):
        if len(values) > 2 and values == list(range(values[0], values[0] + len(values))):
            return f"{values[0]}..{values[-1]}"
    return ",".join(str(x).lower() if isinstance(x, bool) else str(x) for x in values)


def flag_for(name: str, values: list[Any]) -> list[str]:
    text = as_text(values)
    short = name in ("n", "k") and not text.startswith("-")
    return [f"-{name}", text] if short else ["-p", f"{name}={text}"]
