"""Tables for reading, and as Markdown, CSV and LaTeX. Users' text stays text in each."""

import re
from collections.abc import Callable
from typing import Any

import pandas as pd

from queenslab.report.wording import MISSING, duration, factor, number, percent, position, whole
from queenslab.spreadsheet import as_text

_COLUMNS: dict[str, tuple[str, Callable[[Any], str]]] = {
    "n": ("N", str),
    "k": ("K", whole),
    "free": ("Free rows", whole),
    "count": ("Solutions", whole),
    "par2": ("PAR-2", duration),
    "seconds": ("Time", duration),
    "geometric_mean": ("Geometric mean", duration),
    "mean_seconds": ("Mean time", duration),
    "median_seconds": ("Median time", duration),
    "p90_seconds": ("90th pct. time", duration),
    "max_seconds": ("Longest", duration),
    "build_seconds": ("Encoding", duration),
    "solve_seconds": ("Search", duration),
    "build_share": ("Encoding share", percent),
    "p90_branches": ("90th pct. branches", number),
    "p90_backtracks": ("90th pct. backtracks", number),
    "ratio": ("Ratio", factor),
    "ratio_low": ("95% from", factor),
    "ratio_high": ("95% to", factor),
    "faster_unsolved": ("Faster timed out", whole),
    "slower_unsolved": ("Slower timed out", whole),
    "margin": ("Must clear", factor),
    "clear": ("Verdict", lambda clear: "faster" if clear else "too close to call"),
    "median_spread": ("Median spread", factor),
    "p90_spread": ("90th pct. spread", factor),
    "share_min": ("Share at least", percent),
    "share_max": ("Share at most", percent),
    "share_low": ("95% from", percent),
    "share_high": ("95% to", percent),
    "half": ("50% point", position),
    "half_min": ("50% point at least", position),
    "half_max": ("50% point at most", position),
    "half_low": ("95% from", position),
    "half_high": ("95% to", position),
}

_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    | {"[": "{[}", "]": "{]}", "*": "{*}"}
    | {"×": r"$\times$", "µ": r"$\mu$", "∞": r"$\infty$", "−": "$-$"}
    | {"≥": r"$\geq$", "≤": r"$\leq$", "≈": r"$\approx$"}
)


class Readable:
    """A table as text: headings, rows, and which columns hold numbers."""

    def __init__(self, table: pd.DataFrame) -> None:
        if "half_min" in table and table["half_min"].equals(table["half_max"]):
            table = table.drop(columns="half_max").rename(columns={"half_min": "half"})
        names = table.columns.drop(["at_least", "bound"], errors="ignore")
        self.numeric = [table[name].dtype.kind in "iuf" for name in names]
        self.headings = [_column(table, name)[0] for name in names]
        columns = (shown(table, name) for name in names)
        self.rows: list[tuple[str, ...]] = list(zip(*columns, strict=True))


def _column(table: pd.DataFrame, name: str) -> tuple[str, Callable[[Any], str]]:
    words = name[0].upper() + name[1:].replace("_", " ")
    return _COLUMNS.get(name, (words, number if table[name].dtype.kind in "iuf" else str))


def shown(table: pd.DataFrame, name: str) -> "pd.Series[str]":
    """A column as text. A figure that is only a bound gets its sign."""
    signs = ["≥" * (name in names.split()) for names in table.get("at_least", [""] * len(table))]
    if "bound" in table and name.startswith("ratio"):
        signs = list(table["bound"])
    show = _column(table, name)[1]
    texts = [
        MISSING if pd.isna(value) else f"{sign} {show(value)}" if sign else show(value)
        for sign, value in zip(signs, table[name], strict=True)
    ]
    return pd.Series(texts, table.index, dtype=str)


def _one_line(text: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+", " ", text)


def markdown(table: pd.DataFrame) -> str:
    def line(cells: Any) -> str:
        escaped = (re.sub(r"([\\`*_\[\]|~$])", r"\\\1", _one_line(cell)) for cell in cells)
        text = " | ".join(escaped).replace("&", "&amp;").replace("<", "&lt;")
        return f"| {text} |\n"

    shown = Readable(table)
    rule = "".join("|--:" if numeric else "|---" for numeric in shown.numeric)
    return f"{line(shown.headings)}{rule}|\n{''.join(map(line, shown.rows))}"


def latex(table: pd.DataFrame) -> str:
    """A `tabular` that needs no package."""

    def line(cells: Any) -> str:
        return " & ".join(_one_line(cell).translate(_LATEX) for cell in cells) + " \\\\\n"

    shown = Readable(table)
    columns = "".join("r" if numeric else "l" for numeric in shown.numeric)
    return (
        f"\\begin{{tabular}}{{{columns}}}\n\\hline\n{line(shown.headings)}\\hline\n"
        f"{''.join(map(line, shown.rows))}\\hline\n\\end{{tabular}}\n"
    )


def csv(table: pd.DataFrame) -> str:
    """Unrounded, under the DataFrame's own column names."""
    texts = table.select_dtypes(exclude=["number", "bool"]).drop(columns="count", errors="ignore")
    guarded = {name: texts[name].map(as_text, na_action="ignore") for name in texts.columns}
    return table.assign(**guarded).to_csv(index=False, lineterminator="\n")


FORMATS = {"md": ("md", markdown), "csv": ("csv", csv), "latex": ("tex", latex)}
