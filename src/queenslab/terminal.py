"""Wording and wrapping messages, and showing them and progress on standard error."""

import os
import re
import sys
import textwrap
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TextIO

_TIE = "\N{NO-BREAK SPACE}"
_CONTROLS = {c: f"\\x{c:02x}" for c in (*range(32), *range(127, 160)) if chr(c) not in "\n\t"}


def printable(text: str) -> str:
    """A name from a file must not be able to steer the terminal."""
    return "\n".join(x if x.isprintable() else x.translate(_CONTROLS) for x in text.split("\n"))


def amount(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def width_of(stream: TextIO) -> int | None:
    """None for a file or a pipe, where lines stay whole."""
    return os.get_terminal_size(stream.fileno()).columns if stream.isatty() else None


def wrap(text: str, width: int | None, indent: str = "", hang: str = "") -> str:
    """Break lines between words, but never inside a pair such as [0, 1]."""
    if not width:
        return textwrap.indent(text, indent)
    wrapper = textwrap.TextWrapper(
        width, indent, indent + hang, break_long_words=False, break_on_hyphens=False
    )
    tied = re.sub(r"\[\d+, \d+\]", lambda pair: pair[0].replace(" ", _TIE), text)
    return "\n".join(map(wrapper.fill, tied.split("\n"))).replace(_TIE, " ")


def say(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


@contextmanager
def progress_bar(label: str, total: float | None) -> Iterator[Callable[[float], None]]:
    """Yield a function that takes the amount done so far. The bar shows on a terminal only."""
    if not sys.stderr.isatty():
        yield lambda done: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    with Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=Console(stderr=True, soft_wrap=True),
        transient=True,
        refresh_per_second=4,
        redirect_stdout=sys.stdout.isatty(),
    ) as bar:
        task = bar.add_task(label, total=total)
        yield lambda done: bar.update(task, completed=done)
