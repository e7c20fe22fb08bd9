"""The parameters of a family: what they are called, and which of them its charts run along.

A parameter goes by its column among the runs: `n`, `k` or `params.NAME`.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from queenslab.report.wording import capitalised, listed, span, typed

PARAMS = "params."
FREE = "free"
"""The name of the axis N − K, which may replace K where the generator says it has a meaning."""


def parameters_in(table: pd.DataFrame) -> list[str]:
    return [name for name in table.columns if name in ("n", "k") or name.startswith(PARAMS)]


def parameters_told(runs: pd.DataFrame) -> list[str]:
    """N and K, and the other parameters that any of these runs has."""
    return [name for name in parameters_in(runs) if name in ("n", "k") or runs[name].count()]


def is_number(values: "pd.Series[Any]") -> bool:
    return values.dtype.kind in "iuf"


def uniform(values: "pd.Series[Any]") -> "pd.Series[Any]":
    """A parameter's values as numbers if all are, else as words. A study may mix the two."""
    if is_number(values):
        return values.astype("float64" if values.dtype.kind == "f" else "int64")
    plain = pd.Series(values.tolist(), values.index)
    return plain if is_number(plain) else plain.map(typed).astype(object)


def with_free(cells: pd.DataFrame) -> pd.DataFrame:
    return cells.assign(free=cells["n"] - cells["k"]) if {"n", "k"} <= set(cells) else cells


class Layout(NamedTuple):
    """Which parameter is a chart's axis `x`, and which gives a curve for each value: `series`.

    `series` is None if there is no second parameter.
    """

    x: str
    series: str | None
    others: list[str]


def layout(cells: pd.DataFrame, free: bool) -> Layout:
    """Choose the axes: `x` is the number with most values, but N only if no other varies.

    `cells` has a column for each parameter, and at least one.
    """
    sizes = {str(name): cells[name].nunique() for name in cells}
    for name in [x for x in sizes if _follows_n(cells, x)]:
        if not (free and name == "k" and with_free(cells)[FREE].nunique() == 1):
            del sizes[name]
    if free and {"n", "k"} <= sizes.keys():
        cells = with_free(cells)
        left = cells[FREE].nunique()
        if left < sizes["k"] and 2 * left <= sizes["n"]:
            del sizes["k"]
            sizes = {FREE: left} | sizes

    def fitness(name: str) -> tuple[bool, bool, bool, bool, int]:
        return sizes[name] > 1, is_number(cells[name]), name != FREE, name != "n", sizes[name]

    x = max(sizes, key=fitness)
    others = [name for name in sizes if name != x]
    return Layout(x, max(others, key=sizes.__getitem__, default=None), others)


def _follows_n(cells: pd.DataFrame, name: str) -> bool:
    """Whether it is something like 0.8n, rounded, and so needs no axis of its own."""
    if name == "n" or "n" not in cells or not (is_number(cells[name]) and is_number(cells["n"])):
        return False
    pairs = cells[["n", name]].drop_duplicates()
    if pairs["n"].duplicated().any() or pairs[name].nunique() < 2:
        return False
    n, values = pairs.sort_values("n").to_numpy(float).T
    off_line = np.abs(values - np.interp(n, n[[0, -1]], values[[0, -1]])).max()
    return bool(off_line < (1e-9 if cells[name].dtype.kind == "f" else 1))


@dataclass(frozen=True)
class Names:
    """What parameters are called, given a generator's `labels`."""

    labels: Mapping[str, str]

    @classmethod
    def shared(cls, several: Iterable["Names"]) -> "Names":
        """Merge generators' names: keep the labels that all agree on, or else the symbols."""
        every = list(several)
        labels = {}
        for name in {name for one in every for name in one.labels}:
            own = [one.labels.get(name, "") for one in every]
            for agreed in set(map(_symbol, own)), set(own):
                if len(agreed) == 1:
                    labels[name] = agreed.pop()
        return cls(labels)

    def _label(self, column: str) -> str:
        return self.labels.get(column.removeprefix(PARAMS), "")

    def short(self, column: str) -> str:
        """A parameter's short name, for a sentence or a table."""
        if column == FREE:
            return f"N − {_symbol(self._label('k')) or 'k'}"
        label = self._label(column)
        own = {"n": "N", "k": label or "k"}.get(column, column.removeprefix(PARAMS))
        return _symbol(label) or own

    def noun(self, column: str) -> str:
        """A parameter's label without its symbol."""
        label = self._label(column)
        return label.removesuffix(_symbol(label)).strip()

    def title(self, column: str) -> str:
        """A parameter's title on an axis."""
        short, noun = self.short(column), self.noun(column) or "size" * (column == "n")
        if not noun:
            return short
        has_symbol = column in ("n", FREE) or _symbol(self._label(column))
        return capitalised(f"{noun} {short}" if has_symbol else noun)

    def place(self, row: Any, columns: Sequence[str]) -> str:
        """A cell's parameters as text, such as `N = 8, density = 0.5`."""
        known = (name for name in columns if pd.notna(row[name]))
        return ", ".join(f"{self.short(name)} = {typed(row[name])}" for name in known)

    def extent(self, column: str, values: "pd.Series[Any]") -> str:
        """A parameter's range as text, such as `N = 8 to 12`."""
        if is_number(values):
            return f"{self.short(column)} = {span(typed(values.min()), typed(values.max()))}"
        return f"{self.short(column)} = {listed(sorted(values.unique()))}"


def _symbol(label: str) -> str:
    last = label.rpartition(" ")[2]
    return last if len(last) == 1 and last.isupper() else ""
