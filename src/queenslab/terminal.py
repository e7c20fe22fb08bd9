"""Wording and wrapping messages, and showing them and progress on standard error."""

import os
import re
import sys
import textwrap
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, TextIO

if TYPE_CHECKING:
    from rich.progress import Progress, ProgressColumn

ShowProgress = Callable[[float | None, str], None]
"""Takes the share that is done, if that is known, and the words to go with it."""
QUIET_SECONDS = 1.0

_TIE = "\N{NO-BREAK SPACE}"
_CONTROLS = {c: f"\\x{c:02x}" for c in (*range(32), *range(127, 160)) if chr(c) not in "\n\t"}


def printable(text: str) -> str:
    """A name from a file must not be able to steer the terminal."""
    return "\n".join(x if x.isprintable() else x.translate(_CONTROLS) for x in text.split("\n"))


def amount(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def duration(seconds: float) -> str:
    minutes, seconds = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    if hours >= 48:
        return amount(round(hours / 24), "day")
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"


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
    from rich.progress import MofNCompleteColumn, Progress

    with _bar(*Progress.get_default_columns(), MofNCompleteColumn()) as bar:
        task = bar.add_task(label, total=total)
        yield lambda done: bar.update(task, completed=done)


@contextmanager
def late_bar(label: str) -> Iterator[ShowProgress]:
    """A bar that appears once the work has proved long, on a terminal only."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield lambda share, words: None
        return
    due = time.monotonic() + QUIET_SECONDS
    bar: Progress | None = None

    def show(share: float | None, words: str) -> None:
        nonlocal bar
        if time.monotonic() < due:
            return
        if is_new := bar is None:
            from rich.progress import BarColumn, TaskProgressColumn

            bar = _bar(label, BarColumn(20), TaskProgressColumn(), "{task.description}")
            bar.add_task(words)
        assert bar
        [task] = bar.tasks
        task.total = None if share is None else 1  # `update` cannot take a total away.
        bar.update(task.id, completed=share or 0, description=words)
        if is_new:
            shown.enter_context(bar)

    with ExitStack() as shown:
        yield show


def _bar(*columns: "str | ProgressColumn") -> "Progress":
    from rich.console import Console
    from rich.progress import Progress

    return Progress(
        *columns,
        console=Console(stderr=True, soft_wrap=True),
        transient=True,
        refresh_per_second=4,
        redirect_stdout=sys.stdout.isatty(),
    )
