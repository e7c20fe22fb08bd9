"""A grid of cells, one for each mix of a generator's parameters, and the instances in each."""

import time
from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice, product
from math import prod
from typing import Any, NamedTuple

from queenslab.core.generator import Generator, Recipe
from queenslab.core.instance import Instance
from queenslab.core.parameters import REQUIRED, Parameter, Values, as_text
from queenslab.errors import InputError, PluginError, place_of, setting, unknown, whole_number
from queenslab.limits import (
    LARGEST_NUMBER,
    MAX_CURVES,
    MAX_FOLLOWED_SIZES,
    MAX_GRID_CELLS,
    MAX_GRID_INSTANCES,
)
from queenslab.plugins.problems import default_generator, drawn, find_generator, plugins_of
from queenslab.study.auto import USUAL_CELLS
from queenslab.study.values import Auto, Axis, Following, read_axis
from queenslab.terminal import amount

MOST_TRIED = 50
"""So many cells of a user's problem or generator are tried before any solver starts."""
TRIAL_SECONDS = 3
_EXAMPLES: dict[type, tuple[object, ...]] = {float: (0.5,), int: (10, "5..20")}
_FREE = "--free"
"""The key of `free` among the axes. No parameter can have this name."""


class Curve(NamedTuple):
    """The cells among which `auto` looks for a 50% point: one for each of its `values`."""

    values: Sequence[Any]
    cell: Callable[[Any], Recipe]
    from_top: bool
    """Whether the instances grow costly towards the first value."""

    @property
    def ends(self) -> tuple[Recipe, Recipe]:
        return self.cell(self.values[0]), self.cell(self.values[-1])


class Grid:
    """Random instances: `samples` for each mix of the parameters' values.

    `free` gives K as N − K instead. Cells that the generator cannot make are left out.
    """

    def __init__(
        self,
        params: Mapping[str, Values],
        *,
        free: Values | None = None,
        samples: int = 30,
        seed: int = 0,
        generator: str | Generator | None = None,
    ) -> None:
        self.method = method = find_generator(generator or default_generator())
        self.generator = method.name
        self.samples = whole_number(setting("samples"), samples, 1, MAX_GRID_INSTANCES)
        self.seed = whole_number(setting("seed"), seed, 0, LARGEST_NUMBER)
        for name in params:
            if name not in method.parameters:
                error = unknown("parameter", name, method.parameters)
                raise InputError(f"the {method.name} generator: {error}")
        self._given = {
            name: read_axis(one, params[name])
            for name, one in method.parameters.items()
            if name in params
        }
        if free is not None:
            self._given[_FREE] = read_axis(Parameter("free"), free, setting("free"))
        self._axes: dict[str, Axis] = self._given | dict(self._defaults())
        self._check_axes()
        self.curves = self._curves()
        """Empty unless a parameter is `auto`."""
        self._cell_count = self._within_limits(
            len(self.curves) * USUAL_CELLS or self._count_cells()
        )
        self._try_out()

    def _defaults(self) -> Iterator[tuple[str, list[Any]]]:
        method, by_free = self.method, _FREE in self._given
        if by_free and "k" in self._given:
            raise InputError(f"give {_k_or_free()}, not both")
        implied = method.free if by_free else method.usual_counts
        for name, one in method.parameters.items():
            if name in self._given or (name == "k" and implied):
                continue
            if one.default is REQUIRED:
                values = _EXAMPLES.get(one.kind or str, ())
                forms = " or ".join(setting(name, x, parameter=True) for x in values)
                example = forms and f", as in {forms}"
                raise InputError(f"the {method.name} generator needs {one.flag}{example}")
            yield name, [one.default]
        if by_free and not method.free:
            raise InputError(f"the {method.name} generator does not take {setting('free')}")

    def _check_axes(self) -> None:
        if isinstance(self._axes.get("n"), Following):
            raise InputError(f"{setting('n')}: N cannot follow itself")
        for axis in self._axes.values():
            if isinstance(axis, Following) and len(self._sizes) > MAX_FOLLOWED_SIZES:
                raise InputError(
                    f"{axis.flag}: too many sizes to follow; the limit is {MAX_FOLLOWED_SIZES:,}"
                )
        for name, key, least in ("n", "n", 1), ("k", "k", 0), (_FREE, "free", 0):
            if self.method.counts and isinstance(values := self._axes.get(name), list):
                whole_number(setting(key), min(values), least, LARGEST_NUMBER)

    @property
    def _sizes(self) -> list[Any]:
        sizes = self._axes.get("n")
        return sizes if isinstance(sizes, list) else [None]

    def _at(self, n: Any, axes: Mapping[str, Axis]) -> dict[str, list[Any]]:
        """The other parameters' values at one size: first K, as far as the generator takes it."""
        found = {
            name: axis if isinstance(axis, list) else list(axis.at(n))
            for name, axis in axes.items()
            if name != "n"
        }
        counts = [n - x for x in found.pop(_FREE)] if _FREE in found else found.pop("k", None)
        if not self.method.counts:
            return {"k": [None] if counts is None else counts} | found
        allowed = self.method.counts(n)
        if counts is None:
            return {"k": list(allowed[self.method.usual_counts or slice(0)])} | found
        return {"k": [k for k in counts if k in allowed]} | found

    def _count_cells(self) -> int:
        if prod(len(x) for x in self._axes.values() if isinstance(x, list)) > 10 * MAX_GRID_CELLS:
            raise _too_many_cells()
        cells = 0
        for n in self._sizes:
            axes = self._at(n, self._axes)
            cells += prod(map(len, axes.values()))
            if cells > MAX_GRID_CELLS:
                raise _too_many_cells()
            if axes["k"] and self.method.refuse:
                self.method.refuse(n, min(axes["k"]))
        if not cells:
            raise self._empty(self._sizes[0])
        return cells

    def _empty(self, n: Any) -> InputError:
        if not self.method.counts or n is None:
            return InputError("the grid is empty: its values leave nothing to draw")
        allowed = self.method.counts(n)
        takes = f"takes K from {allowed[0]} to {allowed[-1]}" if allowed else "makes no instance"
        return InputError(f"the grid is empty: at N = {n}, {self.generator} {takes}")

    def _within_limits(self, cells: int) -> int:
        if cells * self.samples > MAX_GRID_INSTANCES:
            raise InputError(
                f"the grid has {cells * self.samples:,} instances; "
                f"the limit is {MAX_GRID_INSTANCES:,}"
            )
        return cells

    def _curves(self) -> list[Curve]:
        searched = [(name, axis) for name, axis in self._axes.items() if isinstance(axis, Auto)]
        if not searched:
            return []
        (name, auto), *more = searched
        if more:
            raise InputError(f"only one parameter can be auto, but {more[0][1].flag} is too")
        if self.method.planted:
            raise InputError(
                f"{auto.flag}: auto looks for the 50% point, but every instance of "
                f"{self.generator} is solvable"
            )
        if auto.bounds is None and not (self.method.counts and name in ("k", _FREE)):
            raise InputError(
                f"{auto.flag}: the {self.generator} generator states no range for it; "
                "write auto:LOW..HIGH"
            )
        if name not in ("k", _FREE) and self.method.counts and not {"k", _FREE} & self._axes.keys():
            raise InputError(f"{auto.flag}: auto needs K to go with it; give {_k_or_free()}")
        curves = islice(self._each_curve(name, auto), MAX_CURVES + 1)
        if len(self._sizes) > MAX_CURVES or len(found := list(curves)) > MAX_CURVES:
            raise InputError(f"auto has too many curves to search; the limit is {MAX_CURVES:,}")
        if not found:
            raise self._empty(self._sizes[0])
        for end in (cell for curve in found for cell in curve.ends):
            if self.method.refuse:
                self.method.refuse(end.values.get("n", 0), end.values.get("k", 0))
        return found

    def _each_curve(self, name: str, auto: Auto) -> Iterator[Curve]:
        for n in self._sizes:
            others = {x: _singly(axis, n) for x, axis in self._axes.items() if x not in ("n", name)}
            for mix in product(*others.values()):
                cell = partial(self._cell, n, dict(zip(others, mix, strict=True)), name)
                if auto.bounds is not None:
                    values = auto.at(n)
                else:
                    assert self.method.counts
                    values = self.method.counts(n)
                    if name == _FREE and values:
                        values = range(n - values[-1], n - values[0] + 1, values.step)
                if values := _trimmed(values, cell):
                    from_top = self.method.free and name in ("k", _FREE)
                    yield Curve(values[::-1] if name == _FREE else values, _sure(cell), from_top)

    def _cell(self, n: Any, others: Mapping[str, Axis], name: str, value: Any) -> Recipe | None:
        """The cell of a curve at which the parameter of this `name` has this value."""
        n = value if name == "n" else n
        return next(self._cells_at(n, {**others, name: [value]}), None)

    def _try_out(self) -> None:
        """Bring a plugin's mistakes to light, and learn which problem the generator makes."""
        if self.method.makes and not plugins_of(self.method):
            return
        count = 2 * len(self.curves) or self._cell_count
        for index, cell in enumerate(self._cells()):
            if index % (count // MOST_TRIED + 1) == 0 or index == count - 1:
                instance = self.method.draw(cell)
                if plugins_of(self.method) and self._sound(cell).id != instance.id:
                    raise PluginError(
                        f"{place_of(self.method.function)}: it drew two different instances for "
                        "one sample; take every random choice from its stream"
                    )

    def try_samples(self) -> None:
        """Draw a plugin's samples for a few seconds, to meet its mistakes before a study begins."""
        enough = time.monotonic() + TRIAL_SECONDS
        for sample in range(self.samples if plugins_of(self.method) else 0):
            for cell in self._cells():
                self._sound(cell._replace(sample=sample))
                if time.monotonic() > enough:
                    return

    def _sound(self, recipe: Recipe) -> Instance:
        instance = self.method.draw(recipe)
        instance.check_sound()
        return instance

    @property
    def problem(self) -> str:
        assert self.method.makes
        return self.method.makes.problem

    def _cells(self) -> Iterator[Recipe]:
        """A recipe for each cell. With `auto`, only for the two ends of each curve."""
        for curve in self.curves:
            yield from curve.ends
        for n in () if self.curves else self._sizes:
            yield from self._cells_at(n, self._axes)

    def _cells_at(self, n: Any, axes: Mapping[str, Axis]) -> Iterator[Recipe]:
        lists = self._at(n, axes)
        for mix in product(*lists.values()):
            values = {"n": n} | dict(zip(lists, mix, strict=True))
            yield Recipe.of(self.generator, values, self.seed, 0)

    def require_fixed(self) -> None:
        if self.curves:
            raise InputError(
                "auto chooses its instances by the solvers' verdicts, so it needs a study: use "
                "`compare` or `run`, and `convert` to get the instances out"
            )

    def recipes(self, taken: dict[Recipe, int] | None = None) -> Iterator[Recipe]:
        """A recipe for each sample. Grids that overlap share `taken`, and give each sample once."""
        self.require_fixed()
        for cell in self._cells():
            generator, n, k, seed, first, params = cell
            if taken is not None:
                first = taken.get(cell, 0)
                taken[cell] = max(first, self.samples)
            for sample in range(first, self.samples):
                yield Recipe(generator, n, k, seed, sample, params)

    def table(self) -> dict[str, Any]:
        """The same grid in a study file, with all its parameters under `params`."""
        params = {name: _written(axis) for name, axis in self._given.items()}
        free = {"free": params.pop(_FREE)} if _FREE in params else {}
        sampling = {"samples": self.samples, "seed": self.seed}
        return {"generator": self.generator, "params": params, **free, **sampling}

    def __iter__(self) -> Iterator[Instance]:
        return map(drawn, self.recipes())

    def __len__(self) -> int:
        """The number of instances. With `auto`, this is an estimate."""
        return self._cell_count * self.samples

    def __repr__(self) -> str:
        if self.curves:
            return f"<Grid of {self.generator} instances on {amount(len(self.curves), 'curve')}>"
        return f"<Grid of {len(self):,} {self.generator} instances in {self._cell_count:,} cells>"


def _k_or_free() -> str:
    return f"{setting('k')} or {setting('free')}"


def _too_many_cells() -> InputError:
    return InputError(f"the grid has too many cells; the limit is {MAX_GRID_CELLS:,}")


def _singly(axis: Axis, n: Any) -> list[Axis]:
    """An axis for each of its values. While N is being searched, those that follow it stay so."""
    if isinstance(axis, Following) and n is None:
        if ".." in axis.text:
            raise InputError(f"{axis.flag}: with no fixed N, list its values, as in n-2,n-1")
        return [axis._replace(text=text) for text in axis.text.split(",")]
    return [[value] for value in (axis if isinstance(axis, list) else axis.at(n))]


def _trimmed(values: Sequence[Any], cell: Callable[[Any], Recipe | None]) -> Sequence[Any]:
    """The values that make a cell, which lie in one unbroken stretch."""
    inside = (i for i in _spread(len(values)) if cell(values[i]))
    if (found := next(inside, None)) is None:
        return []
    start = bisect_left(values, True, hi=found, key=lambda value: bool(cell(value)))
    return values[start : bisect_left(values, True, lo=found, key=lambda value: not cell(value))]


def _spread(size: int) -> Iterator[int]:
    """Indices near both ends, and ever farther from them."""
    for step in (2**power - 1 for power in range(size.bit_length())):
        yield from (step, size - 1 - step)


def _sure(cell: Callable[[Any], Recipe | None]) -> Callable[[Any], Recipe]:
    def made(value: Any) -> Recipe:
        if not (recipe := cell(value)):
            raise InputError(f"auto: the generator makes no instance at {value}; narrow the range")
        return recipe

    return made


def _written(axis: Axis) -> Any:
    """An axis as a study file holds it. Words stay in a list, where a comma does no harm."""
    if not isinstance(axis, list):
        return axis.text
    if len(axis) == 1 and not isinstance(axis[0], str):
        return axis[0]
    return text if ".." in (text := as_text(axis)) and type(axis[0]) is int else axis
