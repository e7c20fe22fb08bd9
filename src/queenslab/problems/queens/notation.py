"""The notations of chess. File `a` is column 0, and rank 1 the bottom row."""

import re
from collections.abc import Callable, Iterator
from itertools import chain, islice

from queenslab.errors import InputError, brief
from queenslab.formats.hints import Took
from queenslab.formats.lines import Line, at_line, is_comment, is_title, stated_size
from queenslab.problems.board import Square
from queenslab.problems.queens.rules import Queens

_SQUARE = re.compile(r"[♛♕]?([a-z]{1,4})([0-9]{1,6})", re.IGNORECASE | re.ASCII)
_RANKS = re.compile(r"[0-9a-z]++(?:/[0-9a-z]++)++(?=[\s\"]|$)", re.IGNORECASE | re.ASCII)
_FEN_LABEL = re.compile(r'^\[?fen\b:?\s*"?', re.IGNORECASE)


def typed_instance(size: str, queens: str | None, blocked: str | None = None) -> Queens:
    """The board of `-n 8 --queens "b4 d5" --blocked a1`."""
    if not re.fullmatch(r"[0-9]{1,18}", size := size.strip()):
        raise InputError(f"-n: expected one board size, found {brief(size)}")

    def squares(flag: str, text: str | None) -> list[Square]:
        try:
            return _squares(text or "", int(size))
        except InputError as error:
            raise InputError(f"{flag}: {error}") from None

    lists = squares("--queens", queens), squares("--blocked", blocked)
    return Queens(int(size), *lists, chess_names=any(lists))


def _words(text: str) -> Iterator[str]:
    unlabelled = re.sub(r"^queens *[:=]", "", text.partition("#")[0], flags=re.IGNORECASE)
    return (word[0] for word in re.finditer(r'[^\s,;"]+', unlabelled))


def _squares(text: str, n: int) -> list[Square]:
    squares = []
    for word in _words(text):
        match = _SQUARE.fullmatch(word)
        if not match:
            raise InputError(f"cannot read {brief(word)}; write squares such as b4")
        # Past z come aa, ab and so on. Where no file is that long, Qb4 is a queen on b4.
        letters = match[1].lower()
        letters = letters[1:] if n <= 26 and len(letters) == 2 and letters[0] == "q" else letters
        file = sum((ord(c) - ord("a") + 1) * 26**i for i, c in enumerate(reversed(letters)))
        if not (1 <= int(match[2]) <= n and file <= n):
            raise InputError(f"{word} is off a board of {n} × {n}")
        squares.append((n - int(match[2]), file - 1))
    return squares


def starts_with_square(text: str, count: int = 1) -> bool:
    words = list(islice(_words(text[:1000]), count))
    square = re.compile(r"[♛♕]?[a-z]{1,2}[1-9][0-9]{0,5}", re.IGNORECASE)
    return len(words) == count and all(map(square.fullmatch, words))


def begins_squares(text: str) -> bool:
    """One square alone shows nothing yet: it may be a title such as Q1."""
    return starts_with_square(text, 2)


def read_squares(lines: Iterator[Line], size: int | None) -> Iterator[Took]:
    """One board, whose squares may take several lines."""
    stated, first = heading(lines, starts_with_square)
    n = stated or size
    with at_line(first.number):
        if n is None:
            raise missing_size()
    queens = []
    for number, text in chain([first], lines):
        with at_line(number):
            queens += [] if is_comment(text) else _squares(text, n)
    with at_line(first.number):
        board = Queens(n, queens, chess_names=True)
    yield Took(board, frozenset(() if stated else ["n"]))


def heading(
    lines: Iterator[Line], begins: Callable[[str], bool], sizes: bool = True
) -> tuple[int | None, Line]:
    """Pass titles and comments. Returns the size that they state, and the next line."""
    n = None
    for line in lines:
        if sizes and (size := stated_size(line.text)) is not None:
            n = size
        elif begins(line.text):
            break
        elif line.text.strip(",;\t") and not is_comment(line.text) and not is_title(line.text):
            with at_line(line.number):
                raise InputError(f"cannot read {brief(line.text)}")
    return n, line


def missing_size() -> InputError:
    return InputError("the board's size is not stated; give -n, or begin with a line such as n = 8")


def begins_fen(text: str) -> bool:
    """A date has slashes too, so it takes a queen, the side to move, or equal empty ranks."""
    text = _FEN_LABEL.sub("", text)
    if not (ranks := _RANKS.match(text)):
        return False
    return (
        re.match(r"[0-9/]*+[qx][0-9qx/]*+(\s|$)|\S++\s+[wb]\b", text, re.IGNORECASE) is not None
        or len(set(ranks[0].split("/", 1000)[:1000])) == 1
        or ranks[0].count("/") == 7
    )


def read_fen(lines: Iterator[Line]) -> Iterator[Queens]:
    """One board a line. X is a blocked square."""
    for number, text in chain([heading(lines, begins_fen)[1]], lines):
        if not is_comment(text):
            with at_line(number):
                board = _fen(re.split(r'[\s"]', _FEN_LABEL.sub("", text), maxsplit=1)[0])
            yield board


def _fen(position: str) -> Queens:
    n = position.count("/") + 1
    found: dict[str, list[Square]] = {"Q": [], "X": []}
    for row, rank in enumerate(position.split("/")):
        column = 0
        for match in re.finditer(r"([0-9]{1,9})|.", rank):
            if match[1] is None and match[0].upper() not in found:
                raise InputError(
                    f"rank {n - row} has {brief(match[0])}; only Q and X can stand here"
                )
            if match[1] is None:
                found[match[0].upper()].append((row, column))
            column += int(match[1] or 1)
            if column > n:
                raise InputError(f"rank {n - row} has more than {n} squares, for {n} ranks")
        if column < n:
            raise InputError(f"rank {n - row} has {column} squares, expected {n}")
    return Queens(n, found["Q"], found["X"], chess_names=True)
