"""Drawn grids, which may be boards of queens or Sudoku."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice, pairwise
from typing import Self

from queenslab.core.instance import Instance
from queenslab.errors import InputError, brief
from queenslab.formats.hints import Hints, Reading
from queenslab.formats.lines import BadLine, Line, at_line, is_comment, is_heading, stated_problem
from queenslab.limits import MAX_DRAWN_SIZE
from queenslab.problems import FORMATS
from queenslab.problems.board import cells
from queenslab.problems.queens import drawn
from queenslab.problems.queens.rules import Queens
from queenslab.problems.regions import reader as regions
from queenslab.problems.rows import EMPTY, is_rule
from queenslab.problems.signs import Signs, refuse_unknown
from queenslab.problems.sudoku import boxes, pencil, series
from queenslab.problems.sudoku import reader as sudoku
from queenslab.problems.sudoku.rules import OBLONG_SIDES, SIDES, SQUARE_SIDES, Shape, Sudoku

_CHARACTERS_LOOKED_AT = 2**20


def begins(text: str) -> bool:
    if is_rule(text) or (text.isdecimal() and len(text) < 4) or not text.strip("# "):
        return False
    if is_comment(text) and len(text) < 4:
        return False
    in_sudoku = len(sudoku.cells_of(text) or ()) in SQUARE_SIDES or sudoku.whole_puzzle(text)
    return bool(in_sudoku or drawn.cells_of(text))


@dataclass(frozen=True)
class Drawing:
    """What the user has said about how grids are drawn."""

    problem: str | None
    alphabet: str | None
    signs: Signs
    shape: Shape | None

    @classmethod
    def of(cls, hints: Hints) -> Self:
        alphabet, signs, shape = map(hints.params.get, ("alphabet", "signs", "boxes"))
        return cls(hints.problem, _alphabet(alphabet), Signs.of(signs), boxes.named_shape(shape))

    def read(self, lines: Iterator[Line], form: str | None, suffix: str) -> tuple[str, Reading]:
        """The format, which may be known already, and the instances."""
        first = list(islice(lines, 100)) if self.signs.usual else []
        lines = map(self.signs.as_in(first).plain, chain(first, lines))
        lines = series.without_saved_state(lines)
        opening: list[Line] = []
        length = 0
        while length < _CHARACTERS_LOOKED_AT and (line := next(lines, None)):
            opening.append(line)
            length += len(line.text) + 100
        lines, sides = chain(opening, lines), sudoku.sides_in(opening)
        in_file = stated_problem((text for _, text in opening), (Queens.problem, Sudoku.problem))
        problem = self.problem or self._implied() or in_file
        if form != "pencil" and problem != "sudoku":
            refuse_unknown(opening)
        may_be_marks = not form and problem != "queens" and not self.alphabet
        expected = suffix in FORMATS["pencil"].suffixes
        if form == "pencil" or (may_be_marks and pencil.shows(opening, expected)):
            form, written = "pencil", pencil.read(lines)
        elif (problem or _problem_of(opening, sides)) == "queens":
            return "board", drawn.read(lines, self.signs.names_blocks)
        else:
            named = [self.shape[0] * self.shape[1]] if self.shape else []
            sides += tuple(x for x in (*named, len(self.alphabet or "")) if x in OBLONG_SIDES)
            form, written = "sudoku", sudoku.read(lines, sides, self.alphabet)
        sure = bool(problem) or form == "pencil"
        return form, series.puzzles(written, self.shape, sure, keeps_all=bool(in_file))

    def _implied(self) -> str | None:
        if self.signs.are_of_queens:
            return "queens"
        return "sudoku" if self.alphabet or self.shape else None


def _alphabet(symbols: object) -> str | None:
    if symbols is None:
        return None
    text = symbols if isinstance(symbols, str) else ""
    if len(text) not in SIDES or len(set(text.upper())) != len(text) or not text.isalnum():
        raise InputError(
            "--alphabet: expected as many different letters and digits as the Sudoku's side, "
            f"such as 0123456789ABCDEF; found {brief(symbols)}"
        )
    return text


def _refuse_regions(lines: list[Line]) -> None:
    """Numbered regions would pass for a full Sudoku. There, no two neighbours are alike."""
    try:
        grid = next(regions.grids(iter(lines)), [])
    except InputError:
        return
    doubled = {a for row in grid for a, b in pairwise(row) if a == b}
    if len(grid) > 3 and len(doubled) > 2:
        raise BadLine(lines[0].number, "this looks like a grid of regions; give --problem regions")


def _problem_of(lines: list[Line], sides: Sequence[int]) -> str:
    _refuse_regions(lines)
    blank: list[tuple[int, int]] = []  # the line and width of each row that a board could have
    has_digits = has_blocks = False
    for number, text in lines:
        with at_line(number):
            squares = drawn.cells_of(text) or []
        row = sudoku.whole_puzzle(text) or sudoku.cells_of(text) or []
        clues = set(row if len(row) in SQUARE_SIDES or len(row) > 50 else ())
        if not set(drawn.QUEENS).isdisjoint(squares):
            return "queens"
        if not squares and len(clues) > 2 and clues & set(EMPTY):
            return "sudoku"
        has_digits |= bool(clues - set("01xX" + EMPTY)) and len(text) > 3
        has_blocks |= not set(drawn.BLOCKS).isdisjoint(squares) and begins(text)
        if squares and begins(text):
            blank.append((number, len(squares)))
    # Digits may be a board's rank numbers, and X a Sudoku's blank: a whole board decides.
    whole_board = has_blocks and blank and len(blank) >= blank[-1][1]
    if (has_digits and not whole_board) or _has_oblong_clues(lines, sides, len(blank)):
        return "sudoku"
    if has_blocks or not blank:
        return "queens"
    number, width = blank[0]
    if width in (16, 81, 256, 625) and len(blank) < width:
        return "sudoku"
    if width in SQUARE_SIDES:
        raise BadLine(
            number, "this grid could be queens or Sudoku; give --problem queens or --problem sudoku"
        )
    return "queens"


def _has_oblong_clues(lines: list[Line], sides: Sequence[int], blank_rows: int) -> bool:
    """Whether rows of an oblong side have symbols that no board has. Six digits may be a title."""
    if not (oblong := [side for side in sides if side in OBLONG_SIDES]):
        return False
    rows = [
        text
        for _, text in lines
        if not drawn.cells_of(text) and not drawn.is_ruler(text) and not is_rule(text)
        if sudoku.whole_puzzle(text, oblong) or len(sudoku.cells_of(text, oblong) or ()) in oblong
    ]
    return len(rows) > blank_rows or not all(map(is_heading, rows))


def write(instance: Instance) -> Iterator[str]:
    if not isinstance(instance, Queens | Sudoku):
        raise InputError(f"a drawn board cannot hold {instance.problem}; use --to jsonl")
    if isinstance(instance, Queens):
        if instance.excluded_sums or instance.excluded_differences:
            raise InputError("a drawn board cannot tell diagonals from blocks; use --to jsonl")
        if not set(instance.queens).isdisjoint(instance.blocked):
            raise InputError(
                "a drawn board cannot show a queen on a blocked square; use --to jsonl"
            )
    elif instance.content().keys() != {"grid"}:
        raise InputError("a drawn board cannot hold candidates or unusual boxes; use --to jsonl")
    else:
        instance = replace(instance, alphabet=())
    if instance.n > MAX_DRAWN_SIZE:
        raise InputError(f"a board of {instance.n} is too large to draw; use --to jsonl")
    width = 2 if isinstance(instance, Sudoku) and instance.n > 9 else 1
    yield f"# problem: {instance.problem}\n"
    for row in cells(instance):
        yield " ".join(cell.text.rjust(width) for cell in row) + "\n"
