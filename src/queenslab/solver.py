"""Solvers written for release 0.1.0 import the contract from here."""

from queenslab.core.solver import Answer, Mode, Option, Solver, Status, Task

__all__ = ["Answer", "Mode", "Option", "Solver", "Status", "Task"]
