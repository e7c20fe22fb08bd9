"""An instance's variables, values and placements, named as its user wrote them."""

from collections.abc import Sequence

from queenslab.core.instance import Instance
from queenslab.problems import Queens
from queenslab.problems.shared.board import Board
from queenslab.teaching.trace.drawing import QUEEN, has_chess_names, piece
from queenslab.teaching.trace.nodes import Look

_MOST_NAMED = 3


def variable_name(instance: Instance, variable: int) -> str:
    if isinstance(instance, Queens):
        return instance.row_name(variable)
    return instance.variable_name(variable)


def chooses_square(board: Board, variable: int, value: int) -> bool:
    """Whether the value says where a piece stands, and not what a square holds."""
    if piece(board, board.symbol(value)) == QUEEN:
        return True
    if isinstance(values := getattr(board, "values", None), range):
        return board.square_of(variable, values[0]) != board.square_of(variable, values[-1])
    return len({board.square_of(variable, x) for x in board.stated.domains[variable]}) > 1


def value_name(instance: Instance, variable: int, value: int) -> str:
    if not isinstance(instance, Board):
        return str(value)
    if has_chess_names(instance):
        return instance.square_name(instance.square_of(variable, value))
    return str(value) if chooses_square(instance, variable, value) else instance.symbol(value)


def label(instance: Instance, variable: int, value: int) -> str:
    if not isinstance(instance, Board):
        return f"{instance.variable_name(variable)} = {value}"
    square = instance.square_of(variable, value)
    return f"{instance.symbol(value)} at {instance.square_name(square)}"


def listed(labels: Sequence[str]) -> str:
    more = len(labels) - _MOST_NAMED
    return ", ".join(labels[:_MOST_NAMED]) + (f" and {more:,} more" if more > 0 else "")


def look_of(instance: Instance, placement: tuple[int, int], rival: tuple[int, int] | None) -> Look:
    variable, value = placement
    names = variable_name(instance, variable), value_name(instance, variable, value)
    look = Look(label(instance, variable, value), *names)
    if not isinstance(instance, Board):
        return look
    return look._replace(
        square=instance.square_of(variable, value),
        symbol=piece(instance, instance.symbol(value)),
        rival=instance.square_of(*rival) if rival else None,
    )
