"""CSV with a header line, parted by commas, semicolons or tabs."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping

from queenslab.formats.lines import BadLine, Line, is_comment

_DATA = r'[\s"]*+(?:[-+]?[0-9.]+[\s"]*+(?:[,;\t\n]|$)|[^\s,;]{16}|#[A-Z])'
"""A cell that is a number, a puzzle, or a spreadsheet's #N/A."""


def header_words(text: str) -> list[str]:
    """The names that a line would give its columns."""
    if len(text) > 1000 or (is_comment(text) and text[1:2] not in ",;\t"):
        return []
    return [word.strip().strip('"').strip().lower() for word in re.split(r"[,;\t]", text)]


class CsvRows:
    """The rows below a header, with its `names` in small letters."""

    def __init__(self, header: Line, synonyms: Mapping[str, str]) -> None:
        self._delimiter = max(",;\t", key=header.text.count)
        self.names = [synonyms.get(name, name) for name in map(str.lower, self._cells(header))]
        for name in filter(None, self.names):
            if self.names.count(name) > 1:
                raise BadLine(header.number, f"two columns are headed {name!r}")

    def _cells(self, line: Line, below: Iterable[Line] = ()) -> list[str]:
        """A quoted cell may go on in the lines `below`."""

        def texts() -> Iterator[str]:
            yield line.text
            yield from (f"\n{text}" for _, text in below)
            raise csv.Error('a quoted cell has no closing "')

        try:
            cells = next(csv.reader(texts(), delimiter=self._delimiter, skipinitialspace=True))
        except csv.Error as error:
            raise BadLine(line.number, error) from None
        return [cell.strip() for cell in cells]

    def _holds_row(self, cell: str) -> bool:
        is_wide = "\n" in cell and cell.count(self._delimiter) >= len(self.names) - 1
        return is_wide and re.search(f"[,;\t\n]{_DATA}", cell) is not None

    def rows(self, lines: Iterable[Line]) -> Iterator[tuple[int, dict[str, str]]]:
        """Each row that is not empty: its line, and its cells by name."""
        lines = iter(lines)
        for line in lines:
            # CSV has no comments, so only a line with no data in it can be one.
            if is_comment(line.text) and not re.search(f"[,;\t]{_DATA}", line.text):
                continue
            cells = self._cells(line, lines)
            if any(map(self._holds_row, cells)):
                cause = 'a quoted cell runs over what looks like a row; remove any stray "'
                raise BadLine(line.number, cause)
            if any(cells[len(self.names) :]):
                cause = f"{len(cells)} values under {len(self.names)} headers"
                raise BadLine(line.number, cause)
            if any(cells):
                cells += [""] * len(self.names)
                yield line.number, dict(zip(self.names, cells, strict=False))
