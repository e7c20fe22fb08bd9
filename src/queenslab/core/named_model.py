"""Another model of a problem than its own `build`, which `-m` chooses by name."""

from collections.abc import Callable
from dataclasses import dataclass
from inspect import isclass
from typing import Any

from queenslab.constraints.builder import Builder
from queenslab.core.instance import Instance
from queenslab.errors import InputError, brief

DEFAULT_MODEL = "default"
"""The name of a problem's own `build`."""

Decoding = Callable[[list[int]], Any]
"""Turns the values of a model's variables into the problem's solution."""
Stating = Callable[[Any, Builder], Decoding]


@dataclass(frozen=True, eq=False)
class NamedModel:
    """What `@queenslab.model` makes of a function. Calling it lets one model extend another."""

    function: Stating
    problem: type[Instance]
    keeps_count: bool

    @property
    def name(self) -> str:
        return self.function.__name__

    def __call__(self, instance: Any, model: Builder) -> Decoding:
        return self.function(instance, model)


def model(problem: type[Instance], *, keeps_count: bool = True) -> Callable[[Stating], NamedModel]:
    """Offer `function(instance, model)` as a model of this problem, under the function's name.

    It states variables and constraints as `build` does, and returns a function that turns their
    values into the problem's solution. One that breaks symmetry says `keeps_count=False`.
    """
    if not (isclass(problem) and issubclass(problem, Instance) and hasattr(problem, "problem")):
        raise InputError(
            "@queenslab.model needs a problem's class, as in @queenslab.model(queenslab.Queens); "
            f"found {brief(getattr(problem, '__name__', problem))}"
        )
    return lambda function: NamedModel(function, problem, bool(keeps_count))


def suffix_of(model: str) -> str:
    """What follows a solver's label when it is given this model."""
    return "" if model == DEFAULT_MODEL else f" [{model}]"


def model_fault(model: str, reason: str) -> str:
    """The message of a run in which the solver did as its model said."""
    return f"the model {model} is at fault: {reason}"


def blames_model(model: str, message: str | None) -> bool:
    return model != DEFAULT_MODEL and (message or "").startswith(model_fault(model, ""))
