"""A table as LaTeX that needs no package and fits the page of an `article`.

Widths are in ems of the table's small type, and are guessed generously from the characters.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence

import pandas as pd

from queenslab.report.analysis.axes import FREE, parameters_in
from queenslab.report.prose.tables import Readable, one_line

PAGE_WIDTH = 40
PAGE_LINES = 44
GAP = 0.8
WIDEST_KEYS = 24
WIDEST_TEXT = 15
LONGEST_TEXT = 300
CODE_POINT_WIDTH = 4.6
ABOVE = 230
"""Unicode's combining class of the accents above a letter."""

_KEYS = {
    "family",
    "unit",
    "figure",
    "verdict",
    "counter",
    "rank",
    "solver",
    "other",
    "faster",
    "slower",
}
_TALLIES = [
    "unproved",
    "undecided",
    "wrong",
    "crashed",
    "censored",
    "unfinished",
    "short",
    "disagree",
]
_TALLIES += ["faster_unsolved", "slower_unsolved", "left_out", "both_zero"]
_SYMBOLS = {"×": "times", "µ": "mu", "∞": "infty", "≥": "geq", "≤": "leq", "≈": "approx"}
_SYMBOLS |= {"≠": "neq", "±": "pm", "→": "to", "·": "cdot", "¬": "neg", "ς": "varsigma"}
_GREEK = """alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma
tau upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"""
_SYMBOLS |= zip("αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ", _GREEK.split(), strict=True)
_LETTERS = {"ß": "ss", "æ": "ae", "Æ": "AE", "œ": "oe", "Œ": "OE", "ø": "o", "Ø": "O"}
_LETTERS |= {"ł": "l", "Ł": "L", "\N{LATIN SMALL LETTER DOTLESS I}": "i"}
_ESCAPES = (
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", '"': r"\texttt{\char34}"}
    | {"[": "{[}", "]": "{]}", "*": "{*}", "`": r"\`{}", "…": r"\dots{}", "−": "$-$"}
    | {"\N{EN DASH}": r"\textendash{}", "\N{EM DASH}": r"\textemdash{}"}
    | {"\N{RIGHT SINGLE QUOTATION MARK}": "'", "“": "{``}", "”": "{''}"}
    | {character: f"$\\{name}$" for character, name in _SYMBOLS.items()}
    | {character: f"\\{name}{{}}" for character, name in _LETTERS.items()}
)
_MARKS = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327"
_ACCENTS = {mark: f"\\{name}{{%s}}" for mark, name in zip(_MARKS, "`'^~=u.\"rHvdc", strict=True)}
# The default font has no ogonek, so a lowered quotation mark stands in for it.
_ACCENTS["\u0328"] = r"{\leavevmode\ooalign{%s\crcr\hidewidth\lower1.6ex\hbox{`}\crcr}}"


def _spelled(character: str) -> str | None:
    """The character in LaTeX's default fonts, if they have it."""
    if character in _ESCAPES or character.isascii():
        return _ESCAPES.get(character, character)
    letter, *marks = list(unicodedata.normalize("NFD", character))
    if len(marks) == 1 and marks[0] in _ACCENTS and letter.isascii() and letter.isalpha():
        dotless = letter == "i" and unicodedata.combining(marks[0]) == ABOVE
        return _ACCENTS[marks[0]] % (r"\i" if dotless else letter)
    return None


def _escaped(character: str) -> str:
    """A character as LaTeX. If pdflatex lacks it, it shows its code point; XeTeX gets it as is."""
    return _spelled(character) or (
        f"\\ifdefined\\Umathchar {character}\\else{{[U+{ord(character):04X}]}}\\fi{{}}"
    )


def latex(shown: Readable) -> str:
    """One `tabular`, or several if it is too wide or too long. Each repeats what names a row."""
    columns = [
        _Column(shown, i) for i, name in enumerate(shown.columns) if _tells(shown.table, name)
    ]
    keys = [column for column in columns if column.is_key] or columns[:1]
    if sum(column.width + GAP for column in columns) > PAGE_WIDTH:
        for column in columns:
            column.narrow(WIDEST_TEXT)
        while sum(column.width + GAP for column in keys) > WIDEST_KEYS and (
            texts := [column for column in keys if not column.numeric and column.width > 4]
        ):
            widest = max(texts, key=lambda column: column.width)
            widest.narrow(widest.width - 0.5)
    tabulars = [_tabular(part, rows) for part in _across(columns, keys) for rows in _down(part)]
    between = "\\par\\medskip\n"
    return (
        f"{{\\footnotesize\\setlength{{\\tabcolsep}}{{{GAP / 2}em}}%\n{between.join(tabulars)}}}\n"
    )


def _tells(table: pd.DataFrame, name: str) -> bool:
    return bool(table[name].any() if name in _TALLIES else table[name].count())


def _width(text: str) -> float:
    narrow, wide = (
        len(re.findall(x, text)) for x in (r"[ .,:;'!()\[\]ijlft-]", r"[^ -$'-;a-ln-vx-z]")
    )
    lacking = 0 if text.isascii() else sum(_spelled(x) is None for x in text)
    return 0.54 * len(text) - 0.16 * narrow + 0.34 * wide + CODE_POINT_WIDTH * lacking


class _Column:
    def __init__(self, shown: Readable, place: int) -> None:
        name = shown.columns[place]
        self.is_key = name in (*_KEYS, FREE, "instance", *parameters_in(shown.table))
        self.numeric = shown.numeric[place]
        self.heading = one_line(shown.headings[place])
        texts = (unicodedata.normalize("NFC", one_line(row[place])) for row in shown.rows)
        self.cells = [x if len(x) <= LONGEST_TEXT else f"{x[:LONGEST_TEXT]}…" for x in texts]
        self.width = max(map(_width, [*self.cells, *self.heading.split()]))
        self.numeric &= self.width <= WIDEST_TEXT

    def narrow(self, width: float) -> None:
        self.width = min(self.width, width)

    def lines(self, text: str) -> list[str]:
        """Wrap text to the column, after a space or a sign if possible: a spec has no spaces."""
        lines = [""]
        for word in re.split(r"(?<=[ ,:/_])", text):
            for piece in word if _width(word.rstrip()) > self.width else [word]:
                if _width((lines[-1] + piece).rstrip()) > self.width:
                    lines.append("")
                lines[-1] += piece
        return [line.strip() for line in lines if line] or [""]

    def set(self, text: str, anchor: str) -> str:
        lines = ["".join(map(_escaped, line)).replace("--", "-{}-") for line in self.lines(text)]
        if len(lines) == 1:
            return lines[0]
        stacked = "\\\\".join(lines)
        return f"\\begin{{tabular}}[{anchor}]{{@{{}}{self.side}@{{}}}}{stacked}\\end{{tabular}}"

    @property
    def side(self) -> str:
        return "r" if self.numeric else "l"


def _across(columns: list[_Column], keys: list[_Column]) -> Iterator[list[_Column]]:
    room = PAGE_WIDTH - sum(column.width + GAP for column in keys)
    parts: list[list[_Column]] = [[]]
    for column in columns:
        if column not in keys:
            if parts[-1] and sum(x.width + GAP for x in [*parts[-1], column]) > room:
                parts.append([])
            parts[-1].append(column)
    for part in parts:
        yield [column for column in columns if column in keys or column in part]


def _down(columns: list[_Column]) -> list[list[int]]:
    pages: list[list[int]] = [[]]
    used = 0
    for row in range(len(columns[0].cells)):
        lines = max(len(column.lines(column.cells[row])) for column in columns)
        if pages[-1] and used + lines > PAGE_LINES:
            pages.append([])
            used = 0
        pages[-1].append(row)
        used += lines
    return pages


def _tabular(columns: list[_Column], rows: Sequence[int]) -> str:
    heading = " & ".join(column.set(column.heading, "b") for column in columns)
    body = (" & ".join(column.set(column.cells[row], "t") for column in columns) for row in rows)
    lines = "".join(f"{line} \\\\\n" for line in body)
    sides = "".join(column.side for column in columns)
    return (
        f"\\noindent\\begin{{tabular}}{{{sides}}}\n\\hline\n{heading} \\\\\n\\hline\n"
        f"{lines}\\hline\n\\end{{tabular}}%\n"
    )
