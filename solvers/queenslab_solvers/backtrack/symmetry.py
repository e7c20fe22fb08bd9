"""The turns and mirrorings that leave a board's free squares as they are."""

import numpy as np

from queenslab.model import Model
from queenslab.problems import Instance, Queens
from queenslab.problems.symmetry import VIEWS
from queenslab_solvers.backtrack.network import Indices

NO_IMAGES: Indices = np.empty((0, 0), np.uint32)
MOST_SQUARES = 2500
"""A board with more free squares is solved, or not, without ever refuting a first choice."""


def literal_images(instance: Instance, model: Model) -> Indices:
    """A row for each symmetry, with the literal that it moves each literal to."""
    if not isinstance(instance, Queens) or not 0 < len(model.values) <= MOST_SQUARES:
        return NO_IMAGES
    n, columns = instance.n, model.values
    rows = model.variables.repeat(model.starts[1:] - model.starts[:-1])
    # Any symmetry keeps the squares' centre of mass in place, which rules out most boards.
    down, across = (2 * int(axis.sum()) - (n - 1) * len(axis) for axis in (rows, columns))
    if down and across and abs(down) != abs(across):
        return NO_IMAGES
    squares, images = rows * n + columns, []
    for view in VIEWS.values():
        moved_rows, moved_columns = view.move(n, (rows, columns))  # type: ignore[arg-type]
        moved = moved_rows * n + moved_columns
        if np.array_equal(np.sort(moved), squares):
            images.append(squares.searchsorted(moved))
    return np.array(images, np.uint32).reshape(-1, len(squares))
