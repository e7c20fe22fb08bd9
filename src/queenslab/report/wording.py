"""Numbers and lists as a reader wants them."""

import math
from collections.abc import Sequence

MISSING = "n/a"


def number(value: float, digits: int = 3) -> str:
    """Whole from 100 up, and to `digits` significant digits below."""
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
    return f"{ratio:.2f}×" if ratio < 9.995 else f"{number(float(f'{ratio:.3g}'))}×"


def percent(share: float) -> str:
    """Never rounded to all or none."""
    if 0 < share < 0.01 or 0.99 < share < 1:
        return "<1%" if share < 0.5 else ">99%"
    return f"{share:.0%}"


def position(value: float) -> str:
    """A place on the N or K axis; an infinite one lies outside the study."""
    return f"{value:.1f}" if math.isfinite(value) else "off the grid"


def span(low: str, high: str) -> str:
    return low if low == high else f"{low} to {high}"


def stretch(low: float, high: float) -> str:
    """A range on the N or K axis, which may be open at either end."""
    if math.isinf(low):
        return "unbounded" if math.isinf(high) else f"{position(high)} or less"
    return f"{position(low)} or more" if math.isinf(high) else span(position(low), position(high))


def counted(count: float, noun: str) -> str:
    return f"{whole(count)} {noun}{'' if count == 1 else 's'}"


def listed(items: Sequence[str], most: int = 6) -> str:
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
