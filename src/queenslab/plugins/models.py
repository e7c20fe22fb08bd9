"""An instance under a named model, which is what a solver gets with `-m`.

A model's decoding is a closure and cannot travel, so each worker builds the model itself, and
holds it to the digest of the one that the command built.
"""

import pickle
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from typing import Any, ClassVar, NamedTuple

from queenslab.constraints.builder import Builder
from queenslab.core.fields import plain
from queenslab.core.instance import Instance
from queenslab.core.named_model import DEFAULT_MODEL, Decoding, NamedModel, model_fault, suffix_of
from queenslab.core.picture import Picture, picture_of
from queenslab.errors import DeclinedError, InputError, PluginError, brief, call_plugin, place_of
from queenslab.plugins.building import Fields, digest_of, fields_of, require_own_model, sound
from queenslab.plugins.loader import Plugin
from queenslab.plugins.problems import find_model, plugins_of
from queenslab.plugins.twin import Address, ask_twin, twins_result

ModelChoice = str | NamedModel
_READS_INSTANCE = "it reads the instance itself, so it cannot be given another model"


class ModelInfo(NamedTuple):
    """A named model in plain data. Its own file is the last of the `plugins`."""

    name: str
    problem: str
    keeps_count: bool
    plugins: tuple[Plugin, ...]

    @property
    def version(self) -> str:
        return self.plugins[-1].digest


def describe_models(
    chosen: ModelChoice | Iterable[ModelChoice] | None,
) -> list[ModelInfo | None]:
    """Each of these models once. None stands for the problem's own, which is the default."""
    listed = list(chosen) if isinstance(chosen, Iterable) and not isinstance(chosen, str) else None
    found: list[ModelInfo | None] = []
    for one in [chosen or DEFAULT_MODEL] if listed is None else listed or [DEFAULT_MODEL]:
        if one == DEFAULT_MODEL:
            found.append(None)
        else:
            model = find_model(one)
            problem = model.problem.problem
            found.append(ModelInfo(model.name, problem, model.keeps_count, plugins_of(model)))
    return list(dict.fromkeys(found))


class _UnreadableError(DeclinedError, AttributeError):
    """A solver has looked on the stand-in for a field of the problem's."""


@dataclass(frozen=True, eq=False)
class Remodelled(Instance):
    """A stand-in for the `whole`. Its solutions are the values of the named model's variables."""

    problem: ClassVar[str]
    whole: Instance
    named: NamedModel

    def __post_init__(self) -> None:
        problem = self.whole.problem + suffix_of(self.named.name)
        vars(self).update(problem=problem, name=self.whole.name)

    def __getattr__(self, name: str) -> Any:
        is_problems = not name.startswith("_") and hasattr(vars(self).get("whole"), name)
        raise _UnreadableError(_READS_INSTANCE) if is_problems else AttributeError(name)

    def variant_rules(self) -> tuple[str, ...]:
        """Only a solver that reads the instance is asked about these."""
        raise DeclinedError(_READS_INSTANCE)

    def to_json(self) -> dict[str, Any]:
        raise DeclinedError(_READS_INSTANCE)

    def content(self) -> dict[str, Any]:
        return {"whole": self.whole.id, "model": self.named.name}

    def _call(self, method: Callable[[Any], Any], argument: Any) -> Any:
        return self.whole._call(method, argument)  # A mistake is met on the user's instance.

    def build(self, model: Builder) -> None:
        function, sense = self.named.function, self.whole.objective_sense()
        decoding = vars(self)["_decoding"] = call_plugin(function, self.whole, model)
        own = model.objective and ("maximise" if model.objective.maximises else "minimise")
        if not callable(decoding):
            mistake = (
                f"must return a function that turns its variables' values into a solution, "
                f"not {brief(decoding)}"
            )
        elif not model.domains:
            mistake = "made no variable"
        elif own != sense:
            mistake = (
                f"must {sense} the problem's objective" if sense else "adds an objective of its own"
            )
        else:
            return
        raise PluginError(f"{place_of(function)}: the model {self.named.name} {mistake}")

    @cached_property
    def digest(self) -> str:
        return digest_of(self.stated)

    def decoded(self, values: list[int]) -> Any:
        """The problem's solution for values that meet the model. It is yet unchecked."""
        self.check_sound()
        decoding: Decoding = vars(self)["_decoding"]
        return plain(call_plugin(decoding, values))

    def decoded_if_it_can(self, values: list[int]) -> Any:
        """As `decoded`, for values that may show a fault of the model."""
        with suppress(PluginError):
            return self.decoded(list(values))
        return None

    def solution_fault(self, solution: Any) -> str | None:
        if fault := self.stated.fault(solution):
            return fault
        fault = self.decoding_fault(list(solution))
        return fault and model_fault(self.named.name, fault)

    def decoding_fault(self, values: list[int]) -> str | None:
        """What the problem's own checker holds against values that meet the model."""
        try:
            solution = self.decoded(list(values))
        except PluginError as error:
            return f"it cannot decode values that meet its constraints: {error}"
        if fault := self.whole.solution_fault(solution):
            return f"this solution meets its constraints, but {fault}"
        if self.stated.objective:
            own, true = self.objective_of(values), self.whole.objective_of(solution)
            if own != true:
                return f"its objective is {own:,} for a solution whose objective is {true:,}"
        return None

    def picture(self, solution: Any = None) -> Picture:
        is_sound = solution is not None and not self.solution_fault(solution)
        return picture_of(self.whole, self.decoded(list(solution)) if is_sound else None)


def remodelled(instance: Instance, info: ModelInfo) -> Remodelled:
    """In the command: the instance under this model, as every worker will build it."""
    if instance.problem != info.problem:
        raise InputError(f"model {info.name} is of {info.problem}, not of {instance.problem}")
    named = find_model(info.name)
    own, fields = Remodelled(instance, named), fields_of(instance)
    address = Address.of(named, named.function.__module__, info.plugins)
    if twins_result(own.digest, address, _digest, fields, key=str):
        own = Remodelled(instance, named)
        vars(own)["stated"] = ask_twin(address, _stated, fields)
        vars(own)["_decoding"] = partial(ask_twin, address, _decoded, fields)
    return own


def under_model(instance: Instance, model: ModelChoice | None) -> Instance:
    """The instance itself, if the model is the default."""
    [info] = describe_models([model or DEFAULT_MODEL])
    return remodelled(instance, info) if info else instance


def received(instance: Instance, name: str, digest: str) -> Remodelled:
    """In a worker: the instance under the model that the command built."""
    require_own_model(instance)
    own = Remodelled(instance, find_model(name))
    if own.digest != digest:
        raise PluginError(
            f"{place_of(own.named.function)}: the model {name} comes out differently in the "
            "solver's process. A script's changes to a plugin do not reach that process, so write "
            "a model for each variant; and sort a set of objects, and seed what is random"
        )
    return own


def _digest(named: NamedModel, fields: Fields) -> str:
    return Remodelled(sound(named.problem, fields), named).digest


def _stated(named: NamedModel, fields: Fields) -> Builder:
    return _in_twin(named, pickle.dumps(fields)).stated


def _decoded(named: NamedModel, fields: Fields, values: list[int]) -> Any:
    return _in_twin(named, pickle.dumps(fields)).decoded(values)


@lru_cache(1)
def _in_twin(named: NamedModel, fields: bytes) -> Remodelled:
    return Remodelled(sound(named.problem, pickle.loads(fields)), named)
