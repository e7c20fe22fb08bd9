"""The turns and mirrorings that leave a board's free squares as they are."""

import numpy as np

from queenslab.core.model import Grouped
from queenslab.problems.shared.symmetry import VIEWS
from queenslab_solvers.backtrack.network.links import Indices

MOST_SQUARES = 2500
"""The most free squares at which symmetry is sought. Larger boards never refute a first choice."""


def literal_images(n: int, model: Grouped) -> Indices:
    """A row for each symmetry, with the literal that it moves each literal to."""
    if len(model.values) > MOST_SQUARES:
        return np.empty((0, 0), np.uint32)
    rows, columns = model.variables.repeat(np.diff(model.starts)), model.values
    squares, images = rows * n + columns, []
    for view in VIEWS.values():
        moved_rows, moved_columns = view.move(n, (rows, columns))  # type: ignore[arg-type]
        moved = moved_rows * n + moved_columns
        if np.array_equal(np.sort(moved), squares):
            images.append(squares.searchsorted(moved))
    return np.array(images, np.uint32).reshape(-1, len(squares))
