"""Parameter values that a grid works out: those that depend on N, and `auto`."""

import re
from collections.abc import Iterable, Sequence
from decimal import ROUND_FLOOR, Decimal
from typing import Any, NamedTuple

from queenslab.core.parameters import Parameter, Values
from queenslab.errors import InputError, brief

_NUMBER = r"(?:[0-9]{1,18}(?:\.[0-9]{1,18})?|\.[0-9]{1,18})"
_TERM = re.compile(
    rf"(?:(?P<times>{_NUMBER})\*?)?n(?:\*(?P<by>{_NUMBER}))?"
    rf"(?:/(?P<over>[1-9][0-9]{{0,17}}))?(?P<plus>[-+]{_NUMBER})?",
    re.IGNORECASE,
)
_BETWEEN_TERMS = re.compile(r"(\.\.|[:,])")
_AUTO = re.compile(r"auto(?::(.*))?", re.IGNORECASE | re.DOTALL)
PLACES = 100
"""A range of decimals with no step is searched in at least so many steps."""


class Following(NamedTuple):
    """Values such as `n-2`, `0.8n` or `n-5..n`."""

    parameter: Parameter
    flag: str
    text: str

    def at(self, n: Any) -> list[Any]:
        """The values at one size. A range that is empty there gives none."""
        pieces = (_worked_out(self.parameter, x, n) for x in self.text.split(","))
        kept = ",".join(piece for piece in pieces if not _runs_down(piece))
        return self.parameter.listed(self.flag, kept) if kept else []


class Auto(NamedTuple):
    """A parameter whose values are searched for the 50% point.

    `bounds` is LOW..HIGH, perhaps with a step. Without them, the generator states a range.
    """

    parameter: Parameter
    flag: str
    bounds: str | None

    @property
    def text(self) -> str:
        return "auto" if self.bounds is None else f"auto:{self.bounds}"

    def at(self, n: Any) -> Sequence[Any]:
        """The values that may be tried, in ascending order."""
        text = _worked_out(self.parameter, self.bounds or "", n)
        ends = re.fullmatch(rf"(-?{_NUMBER})\.\.(-?{_NUMBER})(?::({_NUMBER}))?", text)
        if not ends or (not _follows(self.bounds or "") and Decimal(ends[1]) >= Decimal(ends[2])):
            raise InputError(
                f"{self.flag}: cannot read {brief(self.text)}; write auto:LOW..HIGH, running upward"
            )
        span = Decimal(ends[2]) - Decimal(ends[1])
        if span <= 0:
            return []
        if _is_whole(self.parameter, text):
            low, high, step = (self._whole(x) for x in (ends[1], ends[2], ends[3] or "1"))
            if step:
                return range(low, high + 1, step)
        step_text = "" if ends[3] else f":{Decimal(10) ** (span / PLACES).adjusted():f}"
        return self.parameter.listed(self.flag, text + step_text)

    def _whole(self, text: str) -> int:
        return int(self.parameter.listed(self.flag, text)[0])


Axis = list[Any] | Following | Auto


def read_axis(parameter: Parameter, given: Values, flag: str | None = None) -> Axis:
    flag = flag or parameter.flag
    if _takes_numbers(parameter) and isinstance(given, list | tuple) and _has_text(given):
        given = ",".join(map(str, given))
    if isinstance(given, str) and _takes_numbers(parameter, given):
        text = re.sub(r"\s*([-+*/:,]|\.\.)\s*", r"\1", given.strip())
        if auto := _AUTO.fullmatch(text):
            return Auto(parameter, flag, auto[1])
        if _follows(text):
            return Following(parameter, flag, text)
    return parameter.values(given) if flag == parameter.flag else parameter.listed(flag, given)


def _has_text(values: Iterable[Any]) -> bool:
    return any(isinstance(value, str) for value in values)


def _takes_numbers(parameter: Parameter, text: str = "") -> bool:
    """Whether a parameter is numeric. If nothing tells, a word such as `auto` stays a word."""
    if parameter.kind is not None:
        return parameter.kind in (int, float) and not parameter.choices
    if parameter.name in ("n", "k") or type(parameter.default) in (int, float):
        return True
    return not isinstance(parameter.default, str) and any(map(str.isdigit, text))


def _is_whole(parameter: Parameter, text: str = "") -> bool:
    if parameter.kind is not None:
        return parameter.kind is int
    return type(parameter.default) is not float and "." not in text.replace("..", "")


def _follows(text: str) -> bool:
    return any(map(_TERM.fullmatch, _BETWEEN_TERMS.split(text)))


def _worked_out(parameter: Parameter, text: str, n: Any) -> str:
    """The text with a number for each term in N. Halves are rounded up."""

    def number(piece: str) -> str:
        if not (term := _TERM.fullmatch(piece)):
            return piece
        if n is None:
            raise InputError(f"{brief(text)} follows N, but here there is no N to follow")
        value = Decimal(term["times"] or 1) * Decimal(str(n)) * Decimal(term["by"] or 1)
        value = value / Decimal(term["over"] or 1) + Decimal(term["plus"] or 0)
        if _is_whole(parameter):
            return f"{(value + Decimal('0.5')).to_integral_value(ROUND_FLOOR):f}"
        return f"{value:.12f}"

    return "".join(map(number, _BETWEEN_TERMS.split(text)))


def _runs_down(text: str) -> bool:
    ends = re.match(rf"(-?{_NUMBER})\.\.(-?{_NUMBER})", text)
    return ends is not None and Decimal(ends[1]) > Decimal(ends[2])
