"""Numbers, lists and sentences as a reader wants them."""

import math
import shutil
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from queenslab.errors import separator

MISSING = "n/a"
WIDEST = 80


class Conclusion(NamedTuple):
    """One finding of a report, as a headline with its detail.

    `topic` is fault, agreement, proofs, solutions, points, speed, search, solvability, difficulty
    or caution.
    """

    topic: str
    headline: str
    detail: str = ""


def wrapped(texts: Iterable[str]) -> str:
    """Texts wrapped for a terminal, each as a paragraph."""
    width = max(20, min(WIDEST, shutil.get_terminal_size().columns))
    return "\n".join(
        textwrap.fill(text, width, subsequent_indent="  ", break_on_hyphens=False) for text in texts
    )


def number(value: float, digits: int = 3) -> str:
    """A number as text: whole from 100 up, and to `digits` significant digits below."""
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    if abs(value) >= 10 ** (digits - 1) or value == round(value):
        return f"{value:,.0f}"
    return f"{value:.{digits}g}"


def whole(value: float) -> str:
    return f"{int(value):,}"


def duration(seconds: float) -> str:
    for unit, scale in ("µs", 1e-6), ("ms", 1e-3):
        if 0 < seconds < 999.5 * scale:
            return f"{number(seconds / scale)} {unit}"
    return f"{number(seconds)} s"


def factor(ratio: float) -> str:
    if 0 < ratio < 0.095:
        return f"{np.format_float_positional(ratio, 2, fractional=False)}×"
    return f"{ratio:.2f}×" if ratio < 9.995 else f"{number(float(f'{ratio:.3g}'))}×"


def fine_factor(ratio: float) -> str:
    """A factor as text, with two digits of its distance from 1, however tiny that is."""
    if not 0 < abs(ratio - 1) < 0.1:
        return factor(ratio)
    return f"{ratio:.{min(8, 1 - math.floor(math.log10(abs(ratio - 1))))}f}×"


def percent(share: float) -> str:
    """A share as a percentage, never rounded to 0% or 100%."""
    if 0 < share < 0.01 or 0.99 < share < 1:
        return "<1%" if share < 0.5 else ">99%"
    return f"{share:.0%}"


def typed(value: Any) -> str:
    """A parameter's value as a flag takes it."""
    if isinstance(value, float):
        return np.format_float_positional(value, trim="-")
    return str(value).lower() if isinstance(value, bool | np.bool_) else str(value)


def position(value: float, step: float = 1) -> str:
    """A place on an axis, to a digit more than its `step`. An infinite one is outside the study."""
    if math.isnan(value):
        return MISSING
    decimals = 1 + max(0, math.ceil(-math.log10(step)))
    return f"{value:.{decimals}f}" if math.isfinite(value) else "off the grid"


def span(low: str, high: str) -> str:
    return low if low == high else f"{low} to {high}"


def stretch(low: float, high: float, step: float = 1) -> str:
    """A range on an axis, which may be open at either end."""
    first, last = position(low, step), position(high, step)
    if math.isinf(low):
        return "unbounded" if math.isinf(high) else f"{last} or less"
    return f"{first} or more" if math.isinf(high) else span(first, last)


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def counted(count: float, noun: str) -> str:
    return f"{whole(count)} {noun}{'' if count == 1 else 's'}"


def listed(items: Sequence[str], most: int = 6) -> str:
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1} more"]
    return " and ".join(filter(None, [separator(items).join(items[:-1]), *items[-1:]]))
