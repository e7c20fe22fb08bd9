"""The seeded stream of instances that `check` uses when it is given none.

maker  a generator, or else a problem whose fields are all numbers and words, and so its parameters
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import MISSING
from itertools import count, cycle
from typing import Any, TypeVar

from queenslab.core.fields import own_fields
from queenslab.core.generator import Band, Generator, Recipe, Stream
from queenslab.core.instance import Given, Instance, size_of
from queenslab.core.parameters import REQUIRED, Parameter, Values, flag_for
from queenslab.errors import InputError, PluginError, call_plugin, unknown
from queenslab.plugins.problems import (
    draw,
    find_generator,
    find_problem,
    generators,
    plugins_of,
    recipe_of,
    redrawn,
)

T = TypeVar("T")
Maker = Generator | type[Instance]
LARGEST_SMALL = 9
MOST_MISSES = 200
"""A maker has run dry after so many draws in a row that it refused, or that gave nothing new."""
MOST_FRACTIONS = 1_000_000
SEEDS_FOR_SHRINKING = 12


def makers_of(problem: str | None, generator: str | Generator | None = None) -> list[Maker]:
    if generator or not problem:
        return [find_generator(generator)] if generator else []
    kind, found = find_problem(problem), list[Maker]()
    for one in generators().values():
        with suppress(InputError):  # One that cannot show what it makes has to be named.
            found += [one] if problem_of(one) == problem else []
    if not found and _fields(kind) is None:
        raise InputError(
            f"{problem} has no generator, so there is nothing to draw: give instance files, "
            "or write a @queenslab.generator; see docs/problems.md"
        )
    return found or [kind]


def problem_of(maker: Maker, pinned: Mapping[str, Values] | None = None) -> str:
    """The problem that a maker makes. A generator that does not say is asked for an instance."""
    kind = maker.makes if isinstance(maker, Generator) else maker
    return (kind or next(_Drawer(0, maker, pinned or {}, lambda _: None).instances())).problem


def mix(
    seed: int,
    makers: Sequence[Maker],
    pinned: Mapping[str, Values] | None = None,
    say: Callable[[str], None] = lambda _: None,
) -> Iterator[Instance]:
    """Yield instances from the makers, in an order that depends on the arguments alone.

    A parameter that is `pinned` takes only the values given. `say` hears of a refused guess.
    """
    for name in pinned or ():
        if name not in (known := {name for maker in makers for name in parameters_taken(maker)}):
            raise unknown("parameter", name, known)
    crossable: dict[str, list[Generator]] = {}
    turns = []
    for maker in makers:
        if isinstance(maker, Generator) and maker.counts and not (pinned or plugins_of(maker)):
            crossable.setdefault(problem_of(maker), []).append(maker)
        else:
            turns.append(_Drawer(seed, maker, pinned or {}, say).instances())
    # A problem has one turn for each of its generators.
    turns[:0] = [
        x for group in crossable.values() for x in [_Crosser(seed, group).instances()] * len(group)
    ]
    while turns:
        if instance := next(stream := turns.pop(0), None):
            turns.append(stream)
            yield instance


def by_smaller_parameters(instance: Instance) -> Iterator[Instance]:
    """The instances that this one's maker makes with one parameter lower, the lowest first."""
    maker: Maker = type(instance)
    if (recipe := recipe_of(instance)) and redrawn(instance):
        maker, values = generators()[recipe.generator], recipe.values
    elif fields := _fields(type(instance)):
        values = {name: getattr(instance, name) for name in fields}
    else:
        return
    seeds = range(SEEDS_FOR_SHRINKING if isinstance(maker, Generator) else 1)
    for name, value in values.items():
        for less in _lower(value, parameters_taken(maker)[name].choices):
            with suppress(InputError):
                for seed in seeds:
                    made = _made(maker, values | {name: less}, seed, guessed=True)
                    # A lower parameter may make a larger instance, as fewer holes do.
                    if len(made.canonical_json) <= len(instance.canonical_json):
                        yield made


def _lower(value: Any, choices: Sequence[Any]) -> list[Any]:
    if type(value) is int:
        choices = choices or [*range(LARGEST_SMALL), value // 2, value * 3 // 4, value - 1]
    elif type(value) is float:
        choices = choices or [0.0, round(value / 2, 2), round(value - 0.1, 2)]
    else:
        return []
    return sorted({x for x in choices if 0 <= x < value})


def _fields(problem: type[Instance]) -> dict[str, Parameter] | None:
    """Its fields as parameters, if numbers and words are all that it has."""
    kinds = own_fields(problem)
    if not all(kind in (int, float, str, bool) for kind in kinds.values()):
        return None
    declared = problem.__dataclass_fields__
    defaults = {name: x.default for name, x in declared.items() if x.default is not MISSING}
    return {name: Parameter(name, kinds[name], defaults.get(name, REQUIRED)) for name in kinds}


def parameters_taken(maker: Maker) -> dict[str, Parameter]:
    return maker.parameters if isinstance(maker, Generator) else _fields(maker) or {}


def _made(maker: Maker, values: dict[str, Any], seed: int, guessed: bool) -> Instance:
    """Make an instance. Raises InputError if the maker or `build` refuses these values."""
    if not isinstance(maker, Generator):
        made = call_plugin(maker, **values)
    elif maker.can_make(values):
        recipe = Recipe.of(maker.name, values, seed, 0)
        made = maker.draw(recipe, _Finite(recipe.key) if guessed else None)
    else:
        raise InputError(f"the {maker.name} generator makes no such instance")
    made.check_sound()
    return made


class _Finite(Stream):
    """A random stream that runs out, as guessed parameters could make a generator try for ever."""

    def __init__(self, key: str) -> None:
        super().__init__(key)
        endless, taken = self.fraction, count()

        def fraction() -> float:
            if next(taken) >= MOST_FRACTIONS:
                raise InputError(f"it drew {MOST_FRACTIONS:,} random numbers without finishing")
            return endless()

        self.fraction = fraction


class _Picker:
    def __init__(self, key: str) -> None:
        self._stream = Stream(key)

    def _pick(self, choices: Sequence[T]) -> T:
        return choices[self._stream.below(len(choices))]

    def _within(self, low: float, high: float) -> float:
        return low + self._stream.fraction() * (high - low)


class _Drawer(_Picker):
    """One maker's instances: from the bands of its `mix`, or else from guessed small values."""

    def __init__(
        self, seed: int, maker: Maker, pinned: Mapping[str, Values], say: Callable[[str], None]
    ) -> None:
        self._generator = maker if isinstance(maker, Generator) else None
        self._name = maker.name if isinstance(maker, Generator) else maker.problem
        super().__init__(f"check {seed} {self._name}")
        self._maker, self._say, self._parameters = maker, say, parameters_taken(maker)
        self._pinned = {
            x: one.values(pinned[x]) for x, one in self._parameters.items() if x in pinned
        }

    def instances(self) -> Iterator[Instance]:
        """Yield the maker's instances without repeats, so a maker that has few comes to an end."""
        declared = self._generator.mix if self._generator else ()
        bands = [band for band in declared for _ in range(3 if band.role == "threshold" else 1)]
        seen: set[str] = set()
        misses, refusal = 0, None
        for turn in count():
            if (misses := misses + 1) > MOST_MISSES:
                break
            values = self._values(self._pick(bands) if bands else None, turn)
            try:
                made = _made(self._maker, values, self._stream.below(10**6), guessed=not bands)
            except InputError as error:
                flags = " ".join(word for name, x in values.items() for word in flag_for(name, [x]))
                cause = f"{self._name} made no instance with {flags}: {error}"
                if bands and not self._pinned and isinstance(error, PluginError):
                    raise PluginError(f"{error} (with {flags})") from None
                if not refusal:
                    refusal = cause
                    self._say(f"{cause}. Such values are left out.")
                if not seen and misses == MOST_MISSES:
                    raise InputError(f"{cause}. Give values that suit it with -n and -p") from None
                continue
            if made.id not in seen:
                seen.add(made.id)
                misses = 0
                yield made

    def _values(self, band: Band | None, turn: int) -> dict[str, Any]:
        """Pick the parameters of one instance. With no band, the sizes rise at first."""
        small = range(1, LARGEST_SMALL + 1)
        sizes = band.sizes if band else small[turn // 3 :][:1] or small
        n = self._pick(self._pinned.get("n", sizes))
        ranges = call_plugin(band.ranges, n) if band else {}
        for name in ranges.keys() - self._parameters.keys():
            raise InputError(
                f"a Band of {self._name}: {unknown('parameter', name, self._parameters)}"
            )
        counts = self._generator and self._generator.counts and self._generator.counts(n)
        values: dict[str, Any] = {}
        for name, one in self._parameters.items():
            if name == "n" and not one.choices:
                value: Any = n
            elif name in self._pinned:
                value = self._pick(self._pinned[name])
            elif name in ranges:
                value = self._within(*ranges[name])
                value = round(value) if _kind(one) is int else round(value, 2)
                value = min(max(value, counts[0]), counts[-1]) if counts and name == "k" else value
            elif band and one.default is not REQUIRED:
                value = one.default
            else:
                value = self._pick(counts) if counts and name == "k" else self._guess(one, n)
            values[name] = value
        return {name: value for name, value in values.items() if value is not None}

    def _guess(self, one: Parameter, n: int) -> Any:
        kind, default = _kind(one), None if one.default is REQUIRED else one.default
        if one.choices or kind is bool:
            return self._pick(one.choices or (False, True))
        if kind is str and one.default is REQUIRED:
            raise InputError(f"{self._name} needs {one.flag}=WORD")
        if one.default is None or kind is str:
            return default
        if kind is float:
            return round(self._within(0, 1 if 0 <= (default or 0) <= 1 else 2 * (default or 0)), 2)
        if default is not None and default <= LARGEST_SMALL and self._stream.below(2):
            return default
        # With no `n`, any whole number may be the size.
        return self._pick(range(n + 2) if "n" in self._parameters else range(1, n + 1))


def _kind(one: Parameter) -> type:
    return one.kind or (int if one.default in (REQUIRED, None) else type(one.default))


class _Crosser(_Picker):
    """Instances that mix the givens of several built-in generators of K givens at a size N.

    Edge cases come first. After them, each kind of instance comes round in a fixed proportion.
    """

    def __init__(self, seed: int, makers: Collection[Generator]) -> None:
        super().__init__(f"check {seed}")
        self._seed, self._samples = seed, count()
        self._counts = {one.name: one.counts for one in makers if one.counts}
        self._sizes = {
            name: [n for n in range(1, LARGEST_SMALL + 1) if counts(n)]
            for name, counts in self._counts.items()
        }
        self._threshold, self._counted, hard = (
            [(one.name, band) for one in makers for band in one.mix if band.role == role]
            for role in ("threshold", "counted", "hard")
        )
        self._hard = cycle(hard)

    def instances(self) -> Iterator[Instance]:
        extremes = (
            self._draw(name, n, self._counts[name](n)[end])
            for name, sizes in self._sizes.items()
            for n in sizes
            for end in (0, -1)
        )
        yield from sorted(dict.fromkeys(extremes), key=_size)
        for name, sizes in self._sizes.items():
            yield from (self._heaped(name, sizes[-1], draws) for draws in (2, 4, 16))
            yield from (self._crowded(name, n) for n in sizes[-2:])
        while True:
            yield self._any_small()
            yield self._near_threshold()
            yield self._crossed(self._near_threshold())
            yield self._near_threshold()
            yield self._cut(self._crossed(self._any_small()))
            yield self._near_threshold()
            yield self._from_band(next(self._hard, None))
            yield self._any_small(draws=2)
            yield self._from_band(next(self._hard, None))
            yield from map(self._from_band, self._counted)

    def _any_small(self, draws: int = 1) -> Instance:
        name = self._pick(list(self._sizes))
        return self._heaped(name, self._pick(self._sizes[name]), draws)

    def _heaped(self, name: str, n: int, draws: int) -> Instance:
        """An instance with the givens of several, so that it has clashes and lines with no room."""
        first, *others = (self._any_count(name, n) for _ in range(draws))
        givens = [given for instance in (first, *others) for given in instance.givens()]
        return first.with_givens(givens) if others else first

    def _near_threshold(self) -> Instance:
        return self._from_band(self._pick(self._threshold) if self._threshold else None)

    def _from_band(self, named: tuple[str, Band] | None) -> Instance:
        if named is None:
            return self._any_small()
        name, band = named
        n = self._pick(band.sizes)
        k = round(self._within(*band.ranges(n)["k"]))
        return self._draw(name, n, min(max(k, 0), self._counts[name](n)[-1]))

    def _crossed(self, instance: Instance) -> Instance:
        """Add another instance's givens: kinds mix, solutions vanish, and some givens clash."""
        names = [
            name
            for name, counts in self._counts.items()
            if problem_of(generators()[name]) == instance.problem and counts(_size(instance))
        ]
        foreign = self._any_count(self._pick(names), _size(instance)).givens()
        extra = self._pick([1, 1, 2, 3, len(foreign)])
        return self._extended(instance, foreign, extra, may_clash=self._stream.below(4) == 0)

    def _crowded(self, name: str, n: int) -> Instance:
        """As many givens as fit without a clash, which seldom leaves a solution."""
        counts = self._counts[name](n)
        foreign = self._draw(name, n, counts[-1]).givens()
        half_full = self._draw(name, n, counts[len(counts) // 2])
        return self._extended(half_full, foreign, len(foreign), may_clash=False)

    def _extended(
        self, instance: Instance, foreign: list[Given], extra: int, may_clash: bool
    ) -> Instance:
        wanted = len(instance.givens()) + extra
        for index in self._stream.shuffled(len(foreign)):
            crossed = instance.with_givens([*instance.givens(), foreign[index]])
            if may_clash or not crossed.clash():
                instance = crossed
            if len(instance.givens()) >= wanted:
                break
        return instance

    def _cut(self, instance: Instance) -> Instance:
        """A part of an instance, as generators put few givens on the smallest."""
        return self._pick([instance, *list(instance.smaller())[-12:]])

    def _any_count(self, name: str, n: int) -> Instance:
        return self._draw(name, n, self._pick(self._counts[name](n)))

    def _draw(self, name: str, n: int, k: int) -> Instance:
        return draw(name, n, k, self._seed, next(self._samples))


def _size(instance: Instance) -> int:
    return size_of(instance) or 0
