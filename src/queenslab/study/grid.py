"""A grid of cells, one for each mix of a generator's parameters, and the instances in each."""

import time
from collections.abc import Iterator, Mapping
from itertools import product
from math import prod
from typing import Any

from queenslab.core.generator import Generator, Recipe
from queenslab.core.instance import Instance, has_own_model
from queenslab.core.parameters import REQUIRED, Parameter, Values, as_text, flag_for
from queenslab.errors import InputError, PluginError, place_of, unknown, whole_number
from queenslab.limits import LARGEST_NUMBER, MAX_GRID_CELLS, MAX_GRID_INSTANCES
from queenslab.plugins.problems import built_in, find_generator, plugins_of

MOST_TRIED = 50
"""So many cells of a user's problem or generator are tried before any solver starts."""
TRIAL_SECONDS = 3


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
        self.method = method = find_generator(generator or built_in().DEFAULT_GENERATOR)
        self.generator = method.name
        self.samples = whole_number("--samples", samples, 1, MAX_GRID_INSTANCES)
        self.seed = whole_number("--seed", seed, 0, LARGEST_NUMBER)
        for name in params:
            if name not in method.parameters:
                error = unknown("parameter", name, method.parameters)
                raise InputError(f"the {method.name} generator: {error}")
        self._given = {
            name: one.values(params[name])
            for name, one in method.parameters.items()
            if name in params
        }
        self._free = None if free is None else Parameter("free").listed("--free", free)
        self._axes = self._given | dict(self._defaults())
        self._check_signs()
        self._cell_count = self._count_cells()
        self._try_out()

    def _defaults(self) -> Iterator[tuple[str, list[Any]]]:
        method = self.method
        if self._free is not None and "k" in self._given:
            raise InputError("give -k or --free, not both")
        implied = method.usual_counts if self._free is None else method.free
        for name, one in method.parameters.items():
            if name in self._given or (name == "k" and implied):
                continue
            if one.default is REQUIRED:
                flag = f"{one.flag}{' ' if name in ('n', 'k') else '='}"
                forms = {float: f", as in {flag}0.5", int: f", as in {flag}10 or {flag}5..20"}
                example = forms.get(one.kind or str, "")
                raise InputError(f"the {method.name} generator needs {one.flag}{example}")
            yield name, [one.default]
        if self._free is not None and not method.free:
            raise InputError(f"the {method.name} generator does not take --free")

    def _check_signs(self) -> None:
        if self.method.counts:
            whole_number("-n", min(self._axes["n"]), 1, LARGEST_NUMBER)
            whole_number("-k", min(self._axes.get("k", [0])), 0, LARGEST_NUMBER)
            whole_number("--free", min(self._free or [0]), 0, LARGEST_NUMBER)

    def _counts_at(self, n: Any) -> list[Any]:
        if not self.method.counts:
            return [n - free for free in self._free] if self._free else self._axes.get("k", [None])
        allowed = self.method.counts(n)
        if self._free is not None:
            return [n - free for free in self._free if n - free in allowed]
        if "k" not in self._axes:
            return list(allowed[self.method.usual_counts or slice(0)])
        return [k for k in self._axes["k"] if k in allowed]

    def _count_cells(self) -> int:
        too_many = InputError(f"the grid has too many cells; the limit is {MAX_GRID_CELLS:,}")
        if prod(map(len, self._axes.values())) * len(self._free or [0]) > 10 * MAX_GRID_CELLS:
            raise too_many
        others = prod(len(values) for name, values in self._axes.items() if name not in ("n", "k"))
        cells = 0
        for n in self._axes.get("n", [None]):
            counts = self._counts_at(n)
            cells += len(counts) * others
            if cells > MAX_GRID_CELLS:
                raise too_many
            if counts and self.method.refuse:
                self.method.refuse(n, min(counts))
        if not cells:
            assert self.method.counts
            allowed = self.method.counts(n := self._axes["n"][0])
            takes = (
                f"takes K from {allowed[0]} to {allowed[-1]}" if allowed else "makes no instance"
            )
            raise InputError(f"the grid is empty: at N = {n}, {self.generator} {takes}")
        if cells * self.samples > MAX_GRID_INSTANCES:
            raise InputError(
                f"the grid has {cells * self.samples:,} instances; "
                f"the limit is {MAX_GRID_INSTANCES:,}"
            )
        return cells

    def _try_out(self) -> None:
        """Bring a plugin's mistakes to light, and learn which problem the generator makes."""
        makes = self.method.makes
        if makes and has_own_model(makes) and not plugins_of(self.method):
            return
        stride = self._cell_count // MOST_TRIED + 1
        for index, cell in enumerate(self._cells()):
            if index % stride == 0 or index == self._cell_count - 1:
                instance = self.method.draw(cell)
                if plugins_of(self.method) and self._sound(cell).id != instance.id:
                    raise PluginError(
                        f"{place_of(self.method.function)}: it drew two different instances for "
                        "one sample; take every random choice from its stream"
                    )

    def try_samples(self) -> None:
        """A mistake may show on few samples, and is better met before a study begins."""
        enough = time.monotonic() + TRIAL_SECONDS
        for sample in range(self.samples if plugins_of(self.method) else 0):
            for cell in self._cells():
                self._sound(cell._replace(sample=sample))
                if time.monotonic() > enough:
                    return

    def _sound(self, recipe: Recipe) -> Instance:
        instance = self.method.draw(recipe)
        if not has_own_model(type(instance)):
            instance.check_sound()
        return instance

    @property
    def problem(self) -> str:
        assert self.method.makes
        return self.method.makes.problem

    def _cells(self) -> Iterator[Recipe]:
        others = {name: values for name, values in self._axes.items() if name not in ("n", "k")}
        for n in self._axes.get("n", [None]):
            for k, *rest in product(self._counts_at(n), *others.values()):
                values = {"n": n, "k": k} | dict(zip(others, rest, strict=True))
                yield Recipe.of(self.generator, values, self.seed, 0)

    def recipes(self) -> Iterator[Recipe]:
        for generator, n, k, seed, _, params in self._cells():
            for sample in range(self.samples):
                yield Recipe(generator, n, k, seed, sample, params)

    def flags(self) -> list[str]:
        """The same grid on a command line."""
        words = ["--generator", self.generator]
        words += [word for name, values in self._given.items() for word in flag_for(name, values)]
        words += ["--free", as_text(self._free)] if self._free else []
        return [*words, "--samples", str(self.samples), "--seed", str(self.seed)]

    def __iter__(self) -> Iterator[Instance]:
        return map(self.method.draw, self.recipes())

    def __len__(self) -> int:
        return self._cell_count * self.samples

    def __repr__(self) -> str:
        return f"<Grid of {len(self):,} {self.generator} instances in {self._cell_count:,} cells>"
