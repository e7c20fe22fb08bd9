"""Phrases and wrapping, shared by checks and explanations."""

import os
import re
import textwrap
from typing import TextIO

from queenslab.core.instance import Instance

_TIE = "\N{NO-BREAK SPACE}"


def amount(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def solutions(count: int) -> str:
    return amount(count, "solution")


def title(instance: Instance) -> str:
    text = f"{instance.problem}, n = {instance.n}, id {instance.id}"
    return f"{instance.name}: {text}" if instance.name else text


def list_givens(instance: Instance, most: int = 12) -> str:
    givens = instance.givens()
    listed = "; ".join(map(instance.describe, givens[:most]))
    return listed + (f"; and {len(givens) - most:,} more" if len(givens) > most else "")


def width_of(stream: TextIO) -> int | None:
    """None for a file or a pipe, where lines stay whole."""
    return os.get_terminal_size(stream.fileno()).columns if stream.isatty() else None


def wrap(text: str, width: int | None, indent: str = "", hang: str = "") -> str:
    """Break lines between words, but never inside a square such as [0, 1]."""
    if not width:
        return textwrap.indent(text, indent)
    wrapper = textwrap.TextWrapper(
        width, indent, indent + hang, break_long_words=False, break_on_hyphens=False
    )
    tied = re.sub(r"\[\d+, \d+\]", lambda square: square[0].replace(" ", _TIE), text)
    return "\n".join(map(wrapper.fill, tied.split("\n"))).replace(_TIE, " ")
