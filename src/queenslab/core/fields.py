"""An instance's fields, held to their annotations and made immutable, so that equal ones match."""

import json
import math
from collections import abc
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import fields
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from queenslab.errors import InputError, as_list, brief, check_text

canonical = json.JSONEncoder(
    separators=(",", ":"), sort_keys=True, check_circular=False, default=list
).encode

_NAMES = {int: "a whole number", float: "a number", str: "text", bool: "true or false"}
_PAIR = (int, int)
_SETS = (set, frozenset, abc.Set)
_LISTS = (list, tuple, abc.Sequence, abc.Collection, abc.Iterable, *_SETS)


def annotations(owner: Any) -> dict[str, Any]:
    """Empty if they name what exists only for a type checker."""
    with suppress(NameError, TypeError):
        return get_type_hints(owner)
    return {}


@cache
def own_fields(problem: type) -> dict[str, Any]:
    """The fields that make a problem's JSON, with their annotations."""
    types = annotations(problem)
    names = (field.name for field in fields(problem) if field.init)
    return {name: types.get(name, Any) for name in names if name not in ("name", "origin")}


def conform(what: str, value: Any, wanted: Any = Any) -> Any:
    """The value with tuples for lists, in the form that it also has when read from JSON."""
    if type(value) is wanted is int:
        return value
    value = value.tolist() if hasattr(value, "tolist") else value
    kind, parts = get_origin(wanted) or wanted, get_args(wanted)
    if kind is tuple and type(value) in (list, tuple) and parts == tuple(map(type, value)) == _PAIR:
        return tuple(value)  # A large graph has a million.
    if kind in (Union, UnionType):
        for part in parts[:-1]:
            with suppress(InputError):
                return conform(what, value, part)
        return conform(what, value, parts[0 if parts[-1] is NoneType and value is not None else -1])
    if kind is Literal and value not in parts:
        raise InputError(f"{what}: expected one of {brief(parts)}, found {brief(value)}")
    if kind in _LISTS or (kind not in _NAMES and isinstance(value, (list, tuple, range, *_SETS))):
        return _collection(what, value, kind, parts)
    if kind in (dict, abc.Mapping) or (kind not in _NAMES and isinstance(value, abc.Mapping)):
        if not isinstance(value, abc.Mapping) or not all(type(key) is str for key in value):
            raise InputError(f"{what}: expected an object with text as keys, found {brief(value)}")
        inner = parts[1] if len(parts) == 2 else Any
        return {key: conform(f"{what}.{key}", item, inner) for key, item in sorted(value.items())}
    return _scalar(what, value, kind)


def _collection(what: str, value: Any, kind: Any, parts: tuple[Any, ...]) -> Any:
    items = as_list(what, value)
    each = list(parts[:1] if kind in _LISTS and parts else [Any]) * len(items)
    if kind is tuple and parts and parts[-1] is not Ellipsis:
        each = list(parts)
        if len(items) != len(parts):
            raise InputError(f"{what}: expected {len(parts)} items, found {brief(value)}")
    done = [conform(what, item, part) for item, part in zip(items, each, strict=True)]
    if kind in _SETS:
        return _OrderedSet(done)
    return tuple(sorted(done, key=_order) if isinstance(value, _SETS) else done)


class _OrderedSet(frozenset[Any]):
    """`build` must meet its items in the same order in every process."""

    def __iter__(self) -> Iterator[Any]:
        return iter(sorted(super().__iter__(), key=_order))


def _order(item: Any) -> tuple[int, Any]:
    if isinstance(item, tuple | frozenset):
        return 3, list(map(_order, item))
    return (0, 0) if item is None else (1 + isinstance(item, str), item)


def _scalar(what: str, value: Any, kind: Any) -> Any:
    found = next((plain for plain in (bool, int, float, str) if isinstance(value, plain)), None)
    if found is float and not math.isfinite(value):
        raise InputError(f"{what}: {value} is not a number that JSON can hold")
    if kind is float and found in (int, float) and abs(value) < 1e300:
        return float(value)
    if (kind in _NAMES and found is not kind) or (kind is NoneType and value is not None):
        raise InputError(f"{what}: expected {_NAMES.get(kind, 'null')}, found {brief(value)}")
    if found is None and value is not None:
        raise InputError(f"{what}: JSON holds numbers, text and lists, but not {brief(value)}")
    if found is str:
        check_text(what, value)
    # The reader of JSON takes 8.0 for 8, and the id must not depend on the way here.
    return int(value) if found is int or (found is float and value.is_integer()) else value


def plain(value: Any, depth: int = 2) -> Any:
    """Tuples, arrays and NumPy integers as lists and Python integers."""
    if type(value) is list and set(map(type, value)) == {int}:
        return value
    if hasattr(value, "tolist"):
        return value.tolist()
    if depth and isinstance(value, list | tuple):
        return [plain(item, depth - 1) for item in value]
    return value
