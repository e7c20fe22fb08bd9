"""The endless, seeded stream of instances that `check` uses when it is given none.

Edge cases come first. After them, each kind of instance comes round in a fixed proportion.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import count, cycle
from typing import NamedTuple, TypeVar

from queenslab.core.generator import Stream
from queenslab.core.instance import Given, Instance
from queenslab.plugins.problems import draw, generators

T = TypeVar("T")
LARGEST_EDGE_CASE = 9


class Band(NamedTuple):
    """Sizes, and for a size the lowest and highest K."""

    generator: str
    sizes: Sequence[int]
    counts: Callable[[int], tuple[float, float]]


def _bands(role: str) -> list[Band]:
    return [
        Band(name, band.sizes, lambda n, band=band: band.ranges(n)["k"])
        for name, generator in generators().items()
        for band in generator.mix
        if band.role == role
    ]


def mix(seed: int, problems: Collection[str]) -> Iterator[Instance]:
    """Its order depends on the seed and the problems, and on nothing else."""
    return _Mixer(seed, problems).instances()


class _Mixer:
    def __init__(self, seed: int, problems: Collection[str]) -> None:
        self._seed = seed
        self._stream = Stream(f"check {seed}")
        self._samples = count()
        self._sizes = {
            name: [n for n in range(1, LARGEST_EDGE_CASE + 1) if generator.counts(n)]
            for name, generator in generators().items()
            if generator.makes.problem in problems
        }
        self._threshold = [band for band in _bands("threshold") if band.generator in self._sizes]
        self._counted = [band for band in _bands("counted") if band.generator in self._sizes]
        self._hard = cycle([band for band in _bands("hard") if band.generator in self._sizes])

    def instances(self) -> Iterator[Instance]:
        extremes = (
            self._draw(name, n, generators()[name].counts(n)[end])
            for name, sizes in self._sizes.items()
            for n in sizes
            for end in (0, -1)
        )
        yield from sorted(dict.fromkeys(extremes), key=lambda instance: instance.n)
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
        """Several instances in one have what generators avoid: clashes, and lines with no room."""
        first, *others = (self._any_count(name, n) for _ in range(draws))
        givens = [given for instance in (first, *others) for given in instance.givens()]
        return first.with_givens(givens) if others else first

    def _near_threshold(self) -> Instance:
        return self._from_band(self._pick(self._threshold or [None]))

    def _from_band(self, band: Band | None) -> Instance:
        if band is None:
            return self._any_small()
        n = self._pick(band.sizes)
        low, high = band.counts(n)
        k = round(low + self._stream.fraction() * (high - low))
        return self._draw(
            band.generator, n, min(max(k, 0), generators()[band.generator].counts(n)[-1])
        )

    def _crossed(self, instance: Instance) -> Instance:
        """Add another instance's givens: kinds mix, solutions vanish, and some givens clash."""
        names = [
            name
            for name, generator in generators().items()
            if generator.makes.problem == instance.problem and generator.counts(instance.n)
        ]
        foreign = self._any_count(self._pick(names), instance.n).givens()
        extra = self._pick([1, 1, 2, 3, len(foreign)])
        return self._extended(instance, foreign, extra, may_clash=self._stream.below(4) == 0)

    def _crowded(self, name: str, n: int) -> Instance:
        """As many givens as fit without a clash, which seldom leaves a solution."""
        counts = generators()[name].counts(n)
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
        """A part of a board, as generators put no blocks or diagonals on the smallest."""
        return self._pick([instance, *list(instance.smaller())[-12:]])

    def _any_count(self, name: str, n: int) -> Instance:
        return self._draw(name, n, self._pick(generators()[name].counts(n)))

    def _draw(self, name: str, n: int, k: int) -> Instance:
        return draw(name, n, k, self._seed, next(self._samples))

    def _pick(self, choices: Sequence[T]) -> T:
        return choices[self._stream.below(len(choices))]
