"""Run, cross-check and compare constraint solvers."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from queenslab.api import compare as compare
    from queenslab.api import generate as generate
    from queenslab.api import load as load
    from queenslab.api import solve as solve
    from queenslab.core.solver import Answer as Answer
    from queenslab.core.solver import Option as Option
    from queenslab.core.solver import Solver as Solver
    from queenslab.core.solver import Status as Status
    from queenslab.core.solver import Task as Task
    from queenslab.errors import InputError as InputError
    from queenslab.evidence import check as check
    from queenslab.evidence import explain as explain
    from queenslab.harness.records import Run as Run
    from queenslab.problems import Queens as Queens
    from queenslab.problems import Sudoku as Sudoku
    from queenslab.report.study import Study as Study

__version__ = "0.2.0"

# Names load on first use, so that `--help` and the workers import only what they need.
_HOMES = {
    "compare": "api",
    "generate": "api",
    "load": "api",
    "solve": "api",
    "check": "evidence",
    "explain": "evidence",
    "Run": "harness.records",
    "Study": "report.study",
    "InputError": "errors",
    "Queens": "problems",
    "Sudoku": "problems",
    "Answer": "core.solver",
    "Option": "core.solver",
    "Solver": "core.solver",
    "Status": "core.solver",
    "Task": "core.solver",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'queenslab' has no attribute {name!r}")
    return getattr(import_module(f"queenslab.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
