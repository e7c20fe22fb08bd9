"""The problems, generators and models that this process knows: ours, packages' and users'."""

import os
import re
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import MISSING, fields
from functools import cache
from importlib import import_module
from inspect import getsourcelines, isabstract, isclass
from pathlib import Path
from types import ModuleType
from typing import Any

from queenslab.core.fields import canonical, own_fields
from queenslab.core.generator import Generator, Recipe
from queenslab.core.instance import Instance, Origin, Value, size_of
from queenslab.core.named_model import DEFAULT_MODEL, NamedModel
from queenslab.errors import (
    InputError,
    PluginError,
    blame,
    brief,
    place,
    place_of,
    setting,
    unknown,
)
from queenslab.formats.format import Format
from queenslab.plugins.loader import Plugin, installed, load_entry, load_file, plugin_of
from queenslab.plugins.twin import Address, twins_result
from queenslab.terminal import say

ENTRY_POINT_GROUP = "queenslab.problems"

Offer = type[Instance] | Generator | NamedModel
_Function = Generator | NamedModel


class _Catalogue:
    def __init__(self) -> None:
        self.problems: dict[str, type[Instance]] = {}
        self.generators: dict[str, Generator] = {}
        self.models: dict[str, NamedModel] = {}
        self.formats: list[Format] = []
        self.homes: dict[Offer, Plugin | None] = {}
        """The plugin that each offer came from, or None if it is built in."""
        self.used: list[Offer] = []
        """What came from files that the user named."""

    def add(self, offers: Iterable[Offer | Format]) -> None:
        """Add all the offers, or none if one is faulty. A reloaded file replaces its old ones."""
        problems, generators, homes = dict(self.problems), dict(self.generators), dict(self.homes)
        models = dict(self.models)
        for offer in offers:
            if isinstance(offer, Format):
                self.formats.append(offer)
                continue
            if offer in homes:
                continue
            home = homes[offer] = _home(offer)
            kinds: dict[type, dict[str, Any]] = {Generator: generators, NamedModel: models}
            known = kinds.get(type(offer), problems)
            earlier = known.get(name := _checked_name(offer))
            if earlier and not _replaces(offer, home, earlier, homes[earlier]):
                owner = _place(earlier) if homes[earlier] else "a built-in one"
                raise PluginError(f"{_place(offer)}: the name {name!r} is taken by {owner}")
            known[name] = offer
        self.problems, self.generators, self.homes = problems, generators, homes
        self.models = models


@cache
def _catalogue() -> _Catalogue:
    catalogue = _Catalogue()
    catalogue.add(import_module("queenslab.problems").OFFERS)  # Ours load like any package's.
    for entry in installed(ENTRY_POINT_GROUP).values():
        try:
            found = load_entry("problem", entry)
            module = isinstance(found, ModuleType)
            catalogue.add(_offers(found if module else sys.modules[_defined(found).__module__]))
        except InputError as error:
            say(f"warning: {error}")
    return catalogue


def use(path: str | os.PathLike[str]) -> ModuleType:
    """Load a file's problems, generators and models, anew if it has changed. Returns it."""
    module = load_file(Path(path))
    if not (offers := _offers(module)):
        raise InputError(
            f"{os.fspath(path)}: found no subclass of queenslab.Instance, no "
            "@queenslab.generator and no @queenslab.model; see docs/problems.md"
        )
    _catalogue().add(offers)
    _catalogue().used += offers
    return module


def restore(plugin: Plugin) -> None:
    """In a worker, load what the command has loaded."""
    _catalogue().add(_offers(plugin.load()))


def problems() -> Mapping[str, type[Instance]]:
    return _catalogue().problems


def generators() -> Mapping[str, Generator]:
    return _catalogue().generators


def models() -> Mapping[str, NamedModel]:
    return _catalogue().models


def default_problem() -> str:
    """The problem of an instance that names none: the catalogue's first."""
    return next(iter(problems()))


def default_generator() -> str:
    """The generator of a grid that names none: the catalogue's first."""
    return next(iter(generators()))


def offered_formats() -> list[Format]:
    return _catalogue().formats


def used_problems() -> list[str]:
    return [name for name, problem in problems().items() if problem in _catalogue().used]


def used_generators() -> list[str]:
    return [name for name, generator in generators().items() if generator in _catalogue().used]


def plugin_files() -> set[str]:
    return {home.path for home in _catalogue().homes.values() if home}


def find_problem(name: object) -> type[Instance]:
    if not isinstance(name, str) or name not in problems():
        error = unknown("problem", name, problems())
        raise InputError(f"{error}; {setting('plugin', 'FILE.py')} adds others")
    return problems()[name]


def find_generator(generator: str | Generator) -> Generator:
    if isinstance(generator, Generator):
        _catalogue().add([generator])
        return generators()[generator.name]
    if not isinstance(generator, str) or generator not in generators():
        raise unknown("generator", generator, generators())
    return generators()[generator]


def find_model(model: object) -> NamedModel:
    if isinstance(model, NamedModel):
        _catalogue().add([model])
        return models()[model.name]
    if not isinstance(model, str) or model not in models():
        error = unknown("model", model, [DEFAULT_MODEL, *models()])
        raise InputError(f"{error}; {setting('plugin', 'FILE.py')} adds others")
    return models()[model]


def plugins_of(offer: Offer) -> tuple[Plugin, ...]:
    """The plugins that a worker must load for an offer, which is added if new."""
    catalogue = _catalogue()
    if offer not in catalogue.homes:
        catalogue.add([offer])
    if not isinstance(offer, _Function):
        home = catalogue.homes[catalogue.problems[offer.problem]]
        return (home,) if home else ()
    problem = offer.makes if isinstance(offer, Generator) else offer.problem
    home, others = catalogue.homes[offer], plugins_of(problem) if problem else ()
    return (*others, home) if home and home not in others else others


def version_of(plugins: Iterable[Plugin]) -> str:
    """The plugins' digests as one text. It is empty for what is built in, which never changes."""
    return "+".join(plugin.digest for plugin in plugins)


def _offers(module: ModuleType) -> list[Offer]:
    """A module's offers. A base class counts only if it names a problem."""
    classes = [x for x in vars(module).values() if isclass(x) and issubclass(x, Instance)]
    bases = {base for one in classes for base in one.__mro__[1:]}
    own = [one for one in classes if not one.__module__.startswith("queenslab.")]
    return [
        *(one for one in own if "problem" in vars(one) or one not in bases),
        *(x for x in vars(module).values() if isinstance(x, _Function)),
    ]


def _defined(offer: Any) -> Any:
    return offer.function if isinstance(offer, _Function) else offer


def _home(offer: Offer) -> Plugin | None:
    defined = _defined(offer)
    if defined.__module__.startswith("queenslab."):
        return None
    module = sys.modules.get(defined.__module__)
    in_reach = module and any(offer is other for other in vars(module).values())
    if (
        not (module and in_reach and getattr(module, "__file__", None))
        or module.__name__ == "__main__"
    ):
        raise InputError(
            f"solvers run in other processes, which cannot import {defined.__qualname__}: put it "
            "at the top level of a file of its own, and import that or pass it to queenslab.use"
        )
    return plugin_of(module)


def _replaces(offer: Offer, home: Plugin | None, earlier: Offer, its_home: Plugin | None) -> bool:
    """Whether the earlier one is of the same file, as it was loaded another time."""
    if not home or not its_home or (home.path != its_home.path and home.digest != its_home.digest):
        return False
    return not any(earlier is x for x in vars(sys.modules[_defined(offer).__module__]).values())


def _place(offer: Offer) -> str:
    if isinstance(offer, _Function):
        return place_of(offer.function)
    line = None
    with suppress(OSError, TypeError):
        line = getsourcelines(offer)[1]
    return place(str(sys.modules[offer.__module__].__file__), line)


def _checked_name(offer: Offer) -> str:
    name = offer.name if isinstance(offer, _Function) else getattr(offer, "problem", None)
    mistake = None if isinstance(offer, _Function) else _mistake_in(offer)
    if isinstance(offer, NamedModel) and name == DEFAULT_MODEL:
        mistake = f"{name} is the name of the problem's own model; call this one otherwise"
    if not mistake and not (isinstance(name, str) and re.fullmatch(r"\w[\w .-]{0,79}", name)):
        mistake = f"{brief(name)} cannot be a name; use letters, digits, - and _"
    if mistake:
        raise PluginError(f"{_place(offer)}: {mistake}")
    return str(name)


def _mistake_in(problem: type[Instance]) -> str | None:
    name = problem.__name__
    if not hasattr(problem, "problem"):
        return f'{name} needs a name for its problem, as in: problem = "{name.lower()}"'
    if isabstract(problem):
        return f"{name} needs the method {', '.join(sorted(problem.__abstractmethods__))}"
    declared = vars(problem).get("__annotations__", {})
    if declared and "__dataclass_fields__" not in vars(problem):
        return f"{name} has fields, so it needs @dataclass(frozen=True) above it"
    own = [base for base in problem.__mro__ if not base.__module__.startswith("queenslab.")]
    if any("model" in vars(base) for base in own):
        return f"{name} has a member called model, which is taken; state the rules in build"
    for key in (field.name for field in fields(problem) if field.name in declared):
        if hasattr(Instance, key) or key == "problem":
            return f"{name} cannot have a field called {key}: every instance has that name already"
    if isinstance(problem.givens_in, str) or set(problem.givens_in) - own_fields(problem).keys():
        return f"givens_in must be a tuple of the names of {name}'s fields"
    return None


def instance_from_json(record: object, hinted: str | None = None) -> Instance:
    """The instance that a parsed JSON object describes. Its keys are the class's fields."""
    if not isinstance(record, Mapping):
        raise InputError(f'expected an object such as {{"n": 8}}, found {brief(record)}')
    given = dict(record)
    name = given.pop("problem", None)
    problem = find_problem(_implied(given, hinted) if name is None else name)
    known = _keys(problem)
    # Tables exported as JSON have null where an instance has no such list.
    empty = (
        [field.name for field in fields(problem) if field.default == ()]
        if None in given.values()
        else []
    )
    given = {key: value for key, value in given.items() if value is not None or key not in empty}
    for key in given:
        if key not in known:
            raise unknown("key", key, [*known, "problem"])
    for key, required in known.items():
        if required and key not in given:
            raise InputError(f"a {problem.problem} instance needs the key {key!r}")
    if given.get("origin") is not None:
        given["origin"] = Origin.from_json(given["origin"])
    given |= problem.conformed_fields(given)
    try:
        return problem(**given)
    except Exception as error:
        raise blame(error, plugin_files()) or error from None


@cache
def _keys(problem: type[Instance]) -> dict[str, bool]:
    """Each key of its JSON, and whether it is required."""
    return {
        field.name: field.default is MISSING and field.default_factory is MISSING
        for field in fields(problem)
        if field.init and field.metadata.get("json", True)
    }


def fitting_problems(record: Mapping[str, Any]) -> list[str]:
    return [name for name, problem in problems().items() if record.keys() <= _keys(problem).keys()]


def _implied(given: Mapping[str, Any], hinted: str | None) -> str:
    default = default_problem()
    fitting = fitting_problems(given)
    if hinted in fitting:
        return str(hinted)
    if fitting and default not in fitting:
        names = " or ".join(f'"{name}"' for name in fitting)
        raise InputError(f'these keys need "problem": {names}')
    return default


def drawn(recipe: Recipe) -> Instance:
    """The sample, as every process draws it."""
    generator = generators()[recipe.generator]
    own = generator.draw(recipe)
    if not _catalogue().homes[generator]:
        return own
    address = Address.of(generator, generator.function.__module__, plugins_of(generator))
    twins = twins_result(own.to_json(), address, _record_drawn, recipe, key=canonical)
    return instance_from_json(twins) if twins else own


def _record_drawn(generator: Generator, recipe: Recipe) -> dict[str, Any]:
    return generator.draw(recipe).to_json()


def draw(
    generator: str, n: int | None, k: int | None, seed: int = 0, sample: int = 0, **params: Value
) -> Instance:
    """One instance. Every parameter must be given, and valid."""
    return drawn(Recipe(generator, n, k, seed, sample, tuple(sorted(params.items()))))


def recipe_of(instance: Instance) -> Recipe | None:
    """The recipe that its origin claims, in the terms of the generator if that is known."""
    recipe = Recipe.told_by(instance.origin, size_of(instance))
    if not recipe or not (generator := generators().get(recipe.generator)):
        return recipe
    if "n" not in generator.parameters or "n" in dict(recipe.params):
        recipe = recipe._replace(n=None)
    decimals = {name for name, one in generator.parameters.items() if one.kind is float}
    params = (
        (key, float(x) if key in decimals and type(x) is int else x) for key, x in recipe.params
    )
    return recipe._replace(params=tuple(params))


def redrawn(instance: Instance) -> Instance | None:
    """The instance as its origin draws it, if it does: a file may claim any origin."""
    recipe = recipe_of(instance)
    if not recipe or not (generator := generators().get(recipe.generator)):
        return None
    with suppress(InputError):
        for name, value in recipe.values.items():
            if name not in generator.parameters or generator.parameters[name].values([value]) != [
                value
            ]:
                return None
        if not generator.can_make(recipe.values):
            return None
        again = drawn(recipe)
        return again if again.id == instance.id else None
    return None
