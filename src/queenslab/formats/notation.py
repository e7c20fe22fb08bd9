"""Chess notation: file `a` is column 0, and rank 1 the bottom row."""

import re

from queenslab.errors import InputError, brief
from queenslab.problems import Queens


def typed_instance(size: str, squares: str | None) -> Queens:
    """The board of `-n 8 --queens "b4 d5"`."""
    if not re.fullmatch(r"[0-9]{1,18}", size.strip()):
        raise InputError(f"-n: expected one board size, found {brief(size)}")
    n, queens = int(size), []
    for word in (squares or "").lower().replace(",", " ").split():
        match = re.fullmatch(r"([a-z])([0-9]{1,6})", word)
        if not match:
            raise InputError(f"--queens: cannot read {brief(word)}; write squares such as b4")
        row, column = n - int(match[2]), ord(match[1]) - ord("a")
        if not (0 <= row < n and column < n):
            raise InputError(f"--queens: {word} is off a board of {n} × {n}")
        queens.append((row, column))
    return Queens(n, queens)
