"""The compiled backtracker. docs/backtrack.md says how it works.

search, part                 running a search: the clock, restarts, threads
roots, network, symmetry     what it searches
board, grid                  short cuts to that for queens and Sudoku
descent, choice, state       the plain search, for any model of any size
careful, packing, batches    hard instances, with their small subtrees in vectors
aids, strain                 what a hard search falls back on:
  weights                      counting arguments, proposed by `matching` and `relaxation`
  guessing, beliefs            searches that follow estimated odds
static, counting*            `order=static`, and counting queens on open boards
jit, cache, bits, vectors    what the kernels are built with
pacing, invariants           how they are interrupted, and how they are checked
"""

from collections.abc import Callable, Mapping
from typing import Any

from queenslab.core.constraints import KINDS
from queenslab.core.solver import Answer, Option, Solver, Status, Task
from queenslab.errors import InputError
from queenslab.problems import Queens
from queenslab_solvers.backtrack import counting, search, static
from queenslab_solvers.backtrack.board import first_attempt
from queenslab_solvers.backtrack.jit import announcing_compilation


class Backtrack(Solver):
    """A compiled backtracker that branches on the tightest row or column."""

    options = (
        Option(
            "order",
            "auto",
            "which row or column to fill next",
            ("auto", "static", "row", "line", "weighted"),
        ),
        Option(
            "values",
            "auto",
            "which of its squares to try first",
            ("auto", "lowest", "random", "gentlest", "likeliest"),
        ),
        Option("restarts", True, "start again when stuck deep in the tree"),
        Option("symmetry", True, "skip turned and mirrored copies on a symmetric board"),
        Option("relaxation", True, "on a hard instance, try matching and the linear relaxation"),
        Option("threads", 1, "threads that share one search", minimum=1, maximum=256),
    )
    kinds = KINDS

    def __init__(self, settings: Mapping[str, Any]) -> None:
        super().__init__({"relaxation": True, **settings})  # Earlier releases had no such option.
        plain = settings["values"] in ("auto", "lowest") and settings["threads"] == 1
        if settings["order"] == "static" and not plain:
            raise InputError("order=static tries the lowest value first, on one thread")
        adapts = settings["order"] == settings["values"] == "auto"
        self._starts_at_one_go = adapts and settings["restarts"]

    def warm_up(self, say: Callable[[str], None]) -> None:
        with announcing_compilation(say):
            if self.settings["order"] == "static":
                static.warm_up()
            elif self._starts_at_one_go:  # The other kernels wait until a task needs them.
                first_attempt(Queens(4), 0, 0)

    def solve(self, task: Task) -> Answer:
        settings = self.settings
        if self._starts_at_one_go and not task.counting and isinstance(task.instance, Queens):
            return search.decide_board(task, task.instance, settings)
        if settings["order"] == "static":
            return static.search_static(task)
        by_rows = (
            settings["order"] == "auto" and task.counting and isinstance(task.instance, Queens)
        )
        if not by_rows or (board := counting.suited_board(task)) is None:
            return search.Search(task, settings).run()
        if settings["relaxation"] and counting.takes_long(board):
            aids = search.new_aids(task, settings)
            task.start_search()
            if aids.refute():
                return Answer(Status.UNSOLVABLE, None, 0, 0, 0, certificate=aids.certificate)
        return counting.count_board(task, board, settings["symmetry"], settings["threads"])
