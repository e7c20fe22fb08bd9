"""Random instances. Each depends on its recipe and on nothing else.

Stored studies rely on that: a built-in generator whose method changes must take a new name.
"""

import copy
import hashlib
import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import partial
from typing import Any, Literal, NamedTuple, overload

from queenslab.core.fields import annotations, canonical, conform
from queenslab.core.instance import Instance, Origin, Value, met_on, size_of
from queenslab.core.parameters import REQUIRED, Parameter, parameters_of
from queenslab.errors import PluginError, brief, call_plugin, place_of


class Stream:
    """Python guarantees the output of `random()` for an integer seed, and nothing else."""

    def __init__(self, key: str) -> None:
        self.fraction = random.Random(int.from_bytes(hashlib.sha256(key.encode()).digest())).random

    def below(self, bound: int) -> int:
        return int(self.fraction() * bound)

    def shuffled(self, count: int) -> Iterator[int]:
        """0 to count − 1 in random order, at a cost that follows how many are taken."""
        moved: dict[int, int] = {}
        for last in reversed(range(count)):
            pick = self.below(last + 1)
            yield moved.get(pick, pick)
            moved[pick] = moved.get(last, last)


class Recipe(NamedTuple):
    """All that a generated instance depends on. `params` has all but `n` and `k`, by name."""

    generator: str
    n: int | None
    k: int | None
    seed: int = 0
    sample: int = 0
    params: tuple[tuple[str, Value], ...] = ()

    @classmethod
    def of(cls, generator: str, values: Mapping[str, Any], seed: int, sample: int) -> "Recipe":
        given = {name: value for name, value in values.items() if value is not None}
        n, k = (given.pop(name) if type(given.get(name)) is int else None for name in "nk")
        return cls(generator, n, k, seed, sample, tuple(sorted(given.items())))

    @classmethod
    def told_by(cls, origin: Origin | None, n: int | None) -> "Recipe | None":
        """The recipe that an origin claims, for an instance whose `size_of` is n."""
        if not origin or origin.generator is None or origin.seed is None or origin.sample is None:
            return None
        params = tuple(sorted((origin.params or {}).items()))
        return cls(origin.generator, n, origin.k, origin.seed, origin.sample, params)

    @property
    def values(self) -> dict[str, Any]:
        pairs = ("n", self.n), ("k", self.k), *self.params
        return {name: value for name, value in pairs if value is not None}

    @property
    def key(self) -> str:
        """It seeds the stream, and names the sample in a store."""
        key = f"{self.generator} {self.n} {self.k} {self.seed} {self.sample}"
        if not self.params:
            return key
        # JSON's reader takes 3.0 for 3.
        plain = {name: int(x) if type(x) is float and x % 1 == 0 else x for name, x in self.params}
        return f"{key} {canonical(plain)}"


class Band(NamedTuple):
    """A share of the mix that `check` draws: sizes, and at each the range of other parameters.

    At the `threshold` about half are solvable, and all are quick. `hard` ones make some solver
    search long. `counted` ones are just large enough for the counters that are built for speed.
    """

    role: Literal["threshold", "hard", "counted"]
    sizes: Sequence[int]
    ranges: Callable[[int], Mapping[str, tuple[float, float]]]


class GeneratorNotes(NamedTuple):
    """What a report knows of a generator. A study keeps those of its plugins."""

    title: str
    labels: Mapping[str, str]
    free: bool
    parameters: Sequence[str]


@dataclass(eq=False)
class Generator:
    """A function from a `Stream` and parameters to an instance. docs/problems.md has the rest."""

    function: Callable[..., Instance]
    _: KW_ONLY
    name: str = ""
    title: str = ""
    labels: Mapping[str, str] = field(default_factory=dict)
    """What a parameter is called on an axis. A capital letter at the end is its symbol."""
    counts: Callable[[int], range] | None = None
    """The K that it takes at a size: none where it cannot make that size."""
    usual_counts: slice | None = None
    """Those of the `counts` that a grid has when it names none."""
    free: bool = False
    """Whether K of N things are settled, so that N − K are free."""
    refuse: Callable[[int, int], None] | None = None
    """Raises InputError if a size and its least K make too large an instance."""
    planted: bool = False
    """Whether every instance is solvable."""
    mix: Sequence[Band] = ()

    def __post_init__(self) -> None:
        self.name = self.name or self.function.__name__
        self.parameters: dict[str, Parameter] = parameters_of(self.function, "stream")
        title = conform("title", self.title, str)
        labels = conform("labels", self.labels, dict[str, str])
        self.notes = GeneratorNotes(title, labels, bool(self.free), list(self.parameters))
        if self.counts and not self.parameters.keys() >= {"n", "k"}:
            raise PluginError(f"{place_of(self.function)}: counts needs the parameters n and k")
        returned = annotations(self.function).get("return")
        is_problem = isinstance(returned, type) and hasattr(returned, "problem")
        self.makes: type[Instance] | None = returned if is_problem else None
        """The problem, once its annotation or its first instance has shown it."""

    def __call__(self, *arguments: Any, **keywords: Any) -> Instance:
        return self.function(*arguments, **keywords)

    def can_make(self, values: Mapping[str, Any]) -> bool:
        if any(x.default is REQUIRED and x.name not in values for x in self.parameters.values()):
            return False
        return not self.counts or values["k"] in self.counts(values["n"])

    def draw(self, recipe: Recipe, stream: Stream | None = None) -> Instance:
        """The function may say how many givens it really placed, in an origin of its own."""
        try:
            made = call_plugin(self.function, stream or Stream(recipe.key), **recipe.values)
        except PluginError as error:
            raise met_on(error, recipe.generator, recipe.values, recipe.sample) from None
        problem = getattr(self.makes or made, "problem", None)
        if not isinstance(made, Instance) or getattr(made, "problem", None) != problem:
            wanted = f"an instance of {problem or 'a problem'}"
            raise PluginError(f"{place_of(self.function)}: it returned {brief(made)}, not {wanted}")
        self.makes = self.makes or type(made)
        if not self.function.__module__.startswith("queenslab."):
            made = copy.copy(made)  # It may hand out one object many times.
        placed, vars(made)["origin"] = made.origin and made.origin.placed, None
        name, n, k, seed, sample, params = recipe
        n = None if n == size_of(made) else n
        vars(made)["origin"] = Origin(name, k, placed, seed, sample, n, dict(params) or None)
        return made


@overload
def generator(function: Callable[..., Instance], /) -> Generator: ...
@overload
def generator(**details: Any) -> Callable[[Callable[..., Instance]], Generator]: ...
def generator(function: Callable[..., Instance] | None = None, /, **details: Any) -> Any:
    """Mark a function as a generator. The `details` are the keywords of `Generator`."""
    return partial(Generator, **details) if function is None else Generator(function, **details)
