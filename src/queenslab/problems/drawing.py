"""Drawing a board, as text for a terminal or as HTML."""

from collections.abc import Iterator, Mapping
from html import escape
from itertools import product
from typing import NamedTuple

from queenslab.core.instance import Instance, Solution, Square

LARGEST_DRAWN = 64


class Cell(NamedTuple):
    """`kind` is empty, closed, given, placed or marked."""

    text: str
    kind: str


def cells(
    instance: Instance, solution: Solution | None = None, marks: Mapping[Square, str] | None = None
) -> list[list[Cell]]:
    """The board row by row. A mark is a character or two that replaces what a square shows."""
    shown = dict.fromkeys(product(range(instance.n), repeat=2), Cell(".", "empty"))
    if solution is not None:
        for variable, value in enumerate(instance.assignment_of(solution)):
            shown[instance.square_of(variable, value)] = Cell(instance.symbol(value), "placed")
    for square, symbol in instance.given_squares().items():
        shown[square] = Cell("X", "closed") if symbol is None else Cell(symbol, "given")
    shown |= {square: Cell(text, "marked") for square, text in (marks or {}).items()}
    return [[shown[row, column] for column in range(instance.n)] for row in range(instance.n)]


def draw_text(
    instance: Instance, solution: Solution | None = None, marks: Mapping[Square, str] | None = None
) -> str:
    """The board under its column numbers. Beside a solution, givens stand in brackets."""
    if instance.n > LARGEST_DRAWN:
        return _too_large(instance)
    board = cells(instance, solution, marks)
    longest = max(len(cell.text) for row in board for cell in row)
    width = max(len(str(instance.n - 1)) + 1, longest + 2)

    def show(cell: Cell) -> str:
        bracket = solution is not None and cell.kind == "given"
        return (f"[{cell.text}]" if bracket else f"{cell.text} ").rjust(width)

    def line(label: object, texts: list[str], bar: str) -> str:
        boxes = ["".join(texts[i : i + box]) for i in range(0, instance.n, box)]
        return f"{label:>2} {bar.join(boxes)}".rstrip()

    def lines() -> Iterator[str]:
        yield line("", [show(Cell(str(column), "empty")) for column in range(instance.n)], " ")
        for row, row_cells in enumerate(board):
            if row and row % box == 0:
                yield line("", ["-" * width] * instance.n, "+")
            yield line(row, [show(cell) for cell in row_cells], "|")

    box = instance.box or instance.n
    return "\n".join(lines())


def draw_html(
    instance: Instance, solution: Solution | None = None, marks: Mapping[Square, str] | None = None
) -> str:
    """The board as inline SVG in the page's text colour, so that it suits light and dark."""
    if instance.n > LARGEST_DRAWN:
        return f"<p>{_too_large(instance)}</p>"
    n = instance.n
    parts = []
    for row, row_cells in enumerate(cells(instance, solution, marks)):
        for column, cell in enumerate(row_cells):
            if cell.kind == "closed":
                parts.append(f'<path d="M{column} {row}h1v1h-1z" opacity=".35"/>')
            elif cell.kind != "empty":
                style = {"given": 'font-weight="bold"', "placed": 'fill="#2b8cd6"'}
                parts.append(
                    f'<text x="{column + 0.5}" y="{row + 0.75}" '
                    + style.get(cell.kind, 'fill="#d55e00"')
                    + f">{escape('♛' if cell.text == 'Q' else cell.text)}</text>"
                )
    for step, opacity in (1, 0.25), (instance.box or n, 1):
        rules = "".join(f"M{i} 0v{n}M0 {i}h{n}" for i in range(0, n + 1, step))
        parts.append(
            f'<path d="{rules}" stroke="currentColor" stroke-width=".05" opacity="{opacity}"/>'
        )
    title = escape(instance.name or f"{instance.problem}, n = {n}")
    return (
        f'<svg viewBox="-.1 -.1 {n + 0.2} {n + 0.2}" width="{min(32 * n, 560)}" role="img" '
        'style="max-width:100%;height:auto" fill="currentColor" font-size=".7" '
        f'font-family="sans-serif" text-anchor="middle"><title>{title}</title>'
        f"{''.join(parts)}</svg>"
    )


def _too_large(instance: Instance) -> str:
    return f"(a board of {instance.n} × {instance.n} is too large to draw)"
