"""Building the root of a task's search tree."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from queenslab.core.solver import Task
from queenslab.problems import Queens, Sudoku
from queenslab.problems.sudoku.rules import SQUARE_SIDES
from queenslab_solvers.backtrack.compiling.jit import warm_up_step
from queenslab_solvers.backtrack.network.links import hidden_lines, network_of
from queenslab_solvers.backtrack.network.symmetry import literal_images
from queenslab_solvers.backtrack.search.choice import LINE, ORDERS, ROW
from queenslab_solvers.backtrack.search.queens_root import board_tree
from queenslab_solvers.backtrack.search.subtree import Subtree, set_aside, set_images, tree_of
from queenslab_solvers.backtrack.search.sudoku_root import grid_tree

WIDEST_TO_WEIGH = 32
"""The most groups that a literal may be in for surveys to save more than they cost."""


class Root(NamedTuple):
    subtree: Subtree
    variables: int
    lines: int
    links: int
    """The number of links between literals and groups, with the padding."""
    is_exact_cover: bool
    order: int
    repays_surveys: bool = True
    is_short_cut: bool = True


def root_of(task: Task, settings: Mapping[str, Any], seed: int) -> Root:
    instance, order, seed = task.instance, ORDERS.index(settings["order"]), seed % 2**63
    if isinstance(instance, Queens):
        task.warm_up(_boards)
        tree, balanced = board_tree(instance, seed)
        if balanced and settings["symmetry"] and not task.counting:
            set_images(tree[0], literal_images(instance.n, task.model))
        return Root(*tree, order)
    if type(instance) is Sudoku and not instance.extra_rules:
        task.warm_up(_grids)
        return Root(*grid_tree(instance, seed), order)
    task.warm_up(_models)
    model, real = task.model, task.model.real
    network = network_of(model)
    tree = tree_of(network, model.values, seed)
    # Hidden variables follow from the real ones, which make far better choices.
    if network.loose and order == ROW:  # The other lines must still force and fail.
        order = LINE
        set_aside(tree[0], np.arange(real, network.lines))
    else:
        set_aside(tree[0], hidden_lines(network, model.starts[real]))
    surveys = network.groups.shape[1] <= WIDEST_TO_WEIGH and real == network.variables
    return Root(*tree, order, surveys, False)


@warm_up_step("backtrack for boards that need a search")
def _boards() -> None:
    set_images(board_tree(Queens(4), 0)[0][0], literal_images(4, Queens(4).model()))


@warm_up_step("backtrack for Sudoku")
def _grids() -> None:
    for side in SQUARE_SIDES:
        grid_tree(Sudoku([[0] * side] * side), 0)


@warm_up_step("backtrack for any problem")
def _models() -> None:
    model = Queens(4).model()
    set_aside(tree_of(network_of(model), model.values, 0)[0], np.arange(0))
