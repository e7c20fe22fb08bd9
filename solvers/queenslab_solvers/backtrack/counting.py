"""Counting the solutions of dense queens boards."""

from queenslab.solver import Answer, Task


def count_queens(task: Task, symmetry: bool, threads: int) -> Answer | None:
    """The count, or None for a board that the general search counts faster."""
    return None


def warm_up() -> None:
    pass
