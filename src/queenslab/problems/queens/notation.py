"""The notations of chess. File `a` is column 0, and rank 1 the bottom row."""

import re
from collections.abc import Iterator
from itertools import chain, islice

from queenslab.errors import InputError, brief, setting
from queenslab.formats.format import Opening, ReadOptions, ReadResult
from queenslab.formats.lines import Line, at_line, heading, is_comment
from queenslab.problems.queens.rules import Queens
from queenslab.problems.shared.board import Square

_SQUARE = re.compile(r"[♛♕]?([a-z]{1,4})([0-9]{1,6})", re.IGNORECASE | re.ASCII)
_RANKS = re.compile(r"[0-9a-z]++(?:/[0-9a-z]++)++(?=[\s\"]|$)", re.IGNORECASE | re.ASCII)
_COUNT = re.compile(r"\s*([0-9]{1,9})[\s,;]*")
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


def fits_squares(opening: Opening) -> bool:
    """One square alone may be a title such as Q1, so then the last line must have one too."""
    if any(starts_with_square(text, 2) for text in opening.head):
        return True
    return any(map(starts_with_square, opening.head)) and starts_with_square(opening.texts[-1])


def read_squares(lines: Iterator[Line], options: ReadOptions) -> Iterator[ReadResult]:
    """One board, whose squares may take several lines. Their number may stand above them."""
    stated, first = heading(lines, lambda text: starts_with_square(text) or _COUNT.fullmatch(text))
    promised = _COUNT.fullmatch(first.text)
    with at_line(first.number):
        n, queens = board_size(stated, options), []
        for number, text in lines if promised else chain([first], lines):
            with at_line(number):
                queens += [] if is_comment(text) else _squares(text, n)
        check_count(int(promised[1]) if promised else None, len(queens))
        board = Queens(n, queens, chess_names=True)
    yield ReadResult(board, frozenset(() if stated else ["n"]))


def check_count(promised: int | None, found: int) -> None:
    if promised not in (None, found):
        raise InputError(
            f"this line promises {promised:,} queens, but {found:,} follow; "
            f"if it is the board's size, write n = {promised}"
        )


def board_size(stated: int | None, options: ReadOptions) -> int:
    if n := stated or options.size:
        return n
    raise InputError(
        f"the board's size is not stated; give {setting('n')}, or begin with a line such as n = 8"
    )


def begins_fen(text: str) -> bool:
    """A date has slashes too, so it takes a queen, the side to move, or equal empty ranks."""
    text = _FEN_LABEL.sub("", text.strip())
    if not (ranks := _RANKS.match(text)):
        return False
    return (
        re.match(r"[0-9/]*+[qx][0-9qx/]*+(\s|$)|\S++\s+[wb]\b", text, re.IGNORECASE) is not None
        or len(set(ranks[0].split("/", 1000)[:1000])) == 1
        or ranks[0].count("/") == 7
    )


def fits_fen(opening: Opening) -> bool:
    return any(map(begins_fen, opening.head))


def read_fen(lines: Iterator[Line], options: ReadOptions) -> Iterator[Queens]:
    """One board a line. X is a blocked square."""
    for number, text in chain([heading(lines, begins_fen)[1]], lines):
        if not is_comment(text):
            position, *rest = re.split(r'[\s"]+', _FEN_LABEL.sub("", text.strip()))
            with at_line(number):
                if any(x.count("/") > 2 and begins_fen(x) for x in rest):
                    raise InputError("two boards stand on this line; give each its own")
                yield _fen(position)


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
