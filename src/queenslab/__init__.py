"""Run, cross-check and compare constraint solvers."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from queenslab.api import check as check
    from queenslab.api import compare as compare
    from queenslab.api import explain as explain
    from queenslab.api import generate as generate
    from queenslab.api import load as load
    from queenslab.api import merge as merge
    from queenslab.api import run as run
    from queenslab.api import solve as solve
    from queenslab.constraints.builder import KINDS as KINDS
    from queenslab.constraints.builder import Builder as Builder
    from queenslab.core.certificate import Certificate as Certificate
    from queenslab.core.generator import Band as Band
    from queenslab.core.generator import Stream as Stream
    from queenslab.core.generator import generator as generator
    from queenslab.core.instance import Given as Given
    from queenslab.core.instance import GroupName as GroupName
    from queenslab.core.instance import Instance as Instance
    from queenslab.core.instance import Origin as Origin
    from queenslab.core.instance import Pairwise as Pairwise
    from queenslab.core.named_model import model as model
    from queenslab.core.picture import Picture as Picture
    from queenslab.core.run import Run as Run
    from queenslab.core.solver import Answer as Answer
    from queenslab.core.solver import Option as Option
    from queenslab.core.solver import Solver as Solver
    from queenslab.core.solver import Status as Status
    from queenslab.core.solver import Task as Task
    from queenslab.errors import DeclinedError as DeclinedError
    from queenslab.errors import InputError as InputError
    from queenslab.formats.lines import BadLine as BadLine
    from queenslab.formats.lines import Line as Line
    from queenslab.plugins.problems import use as use
    from queenslab.problems import Colouring as Colouring
    from queenslab.problems import Quasigroup as Quasigroup
    from queenslab.problems import Queens as Queens
    from queenslab.problems import Regions as Regions
    from queenslab.problems import Sudoku as Sudoku
    from queenslab.problems.shared.board import Board as Board
    from queenslab.report.study import Study as Study
    from queenslab.report.versus import Versus as Versus
    from queenslab.teaching.trace import trace as trace

__version__ = "0.4.0"

# Names load on first use, so that `--help` and the workers import only what they need.
_HOMES = {
    "compare": "api",
    "run": "api",
    "merge": "api",
    "generate": "api",
    "load": "api",
    "solve": "api",
    "check": "api",
    "explain": "api",
    "trace": "teaching.trace",
    "use": "plugins.problems",
    "Run": "core.run",
    "Study": "report.study",
    "Versus": "report.versus",
    "InputError": "errors",
    "DeclinedError": "errors",
    "BadLine": "formats.lines",
    "Line": "formats.lines",
    "Instance": "core.instance",
    "Pairwise": "core.instance",
    "Given": "core.instance",
    "GroupName": "core.instance",
    "Origin": "core.instance",
    "Builder": "constraints.builder",
    "KINDS": "constraints.builder",
    "Picture": "core.picture",
    "Board": "problems.shared.board",
    "generator": "core.generator",
    "model": "core.named_model",
    "Stream": "core.generator",
    "Band": "core.generator",
    "Queens": "problems",
    "Sudoku": "problems",
    "Quasigroup": "problems",
    "Colouring": "problems",
    "Regions": "problems",
    "Answer": "core.solver",
    "Certificate": "core.certificate",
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
