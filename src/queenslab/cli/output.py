"""Writing to the terminal: results to standard output, all else to standard error."""

import json
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, redirect_stdout

from queenslab.disk import replacing
from queenslab.errors import InputError
from queenslab.terminal import printable
from queenslab.terminal import progress_bar as progress_bar
from queenslab.terminal import say as say


def show(text: str = "") -> None:
    print(printable(text))


def show_json(record: object) -> None:
    print(json.dumps(record))


def show_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """A plain table that folds its cells to fit a narrow terminal."""
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    table = Table(*(Column(name, overflow="fold") for name in header), box=None, pad_edge=False)
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    Console(width=None if sys.stdout.isatty() else 200).print(table)


@contextmanager
def output_to(file: str | None) -> Iterator[None]:
    """Send standard output to a file, which is replaced only once all went well."""
    if file is None or file == "-":
        yield
        return
    in_place = os.path.exists(file) and not os.path.isfile(file)  # a device or a pipe
    try:
        with (
            nullcontext(file) if in_place else replacing(file) as draft,
            open(draft, "w", encoding="utf-8") as stream,
            redirect_stdout(stream),
        ):
            yield
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}") from None
