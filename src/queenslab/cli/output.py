"""Writing to the terminal: results to standard output, all else to standard error."""

import json
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, redirect_stdout, suppress
from typing import Any

from queenslab.disk import STORE, replacing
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


class Output:
    """Where `-o` sends a command's result. Make it before the command reads anything.

    It never replaces a store, or a file that the command has read, under whatever name.
    """

    def __init__(self, file: str | None) -> None:
        self._file = None if file == "-" else file
        self._is_input = False
        if self._file and os.path.basename(os.path.realpath(self._file)).startswith(STORE):
            raise InputError(f"-o {file}: that would overwrite a store")
        if self._file and os.path.isfile(self._file):
            self._old = os.stat(self._file)
            self._note_read("open", [0])
            sys.addaudithook(self._note_read)  # A plugin's imports and data files count too.

    def _note_read(self, event: str, arguments: Sequence[Any]) -> None:
        if event == "open":
            with suppress(OSError, ValueError):
                self._is_input |= os.path.samestat(os.stat(arguments[0]), self._old)

    @contextmanager
    def printing(self) -> Iterator[None]:
        """Send standard output to the file, which is replaced only once all went well."""
        with _printing_to(self._file) if self._file else nullcontext():
            yield
            if self._is_input:
                raise InputError(f"-o {self._file}: that is an input; name another file")


@contextmanager
def _printing_to(file: str) -> Iterator[None]:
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
