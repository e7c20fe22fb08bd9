"""From a command's arguments to what it works on."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from queenslab.errors import InputError, brief

if TYPE_CHECKING:
    from queenslab.formats import Hints
    from queenslab.problems import Instance
    from queenslab.study.inputs import Inputs, Source


def hints_from(
    files: list[str] | None,
    size: str | None,
    diagonals: int | None,
    base: int | None,
    problem: str | None,
    alphabet: str | None,
) -> "Hints":
    """Beside files, a single `-n` is also the size of the boards that do not state one."""
    from queenslab.formats import Hints

    n = int(size) if files and size and size.isdecimal() and len(size) < 19 else None
    return Hints(diagonals, n, base, problem, alphabet)


def named_inputs(
    files: list[str] | None, size: str | None, queens: str | None, hints: "Hints"
) -> "Inputs":
    """The files, or else the typed board."""
    from queenslab.study.inputs import Inputs

    if not files and size is None and queens is None:
        raise InputError('give a FILE (- for standard input), or a board: -n 8 --queens "b4 d5"')
    if files and queens is None:
        if size is not None and hints.n is None:
            raise InputError(f"-n: expected one board size, found {brief(size)}")
        inputs = Inputs(files, hints)
        if size is not None and (
            other := next((i for i in inputs.instances() if i.n != hints.n), None)
        ):
            inputs.close()
            raise InputError(f"-n {size}: {other.name or other.id} has n = {other.n}")
        return inputs
    return Inputs([*(files or []), _typed(size, queens)], hints)


def one_instance(
    file: str | None, size: str | None, queens: str | None, hints: "Hints"
) -> "Instance":
    with named_inputs([file] if file else None, size, queens, hints) as inputs:
        if len(inputs) != 1:
            raise InputError(f"{file}: expected one instance, found {len(inputs):,}")
        return next(inputs.instances())


def study_inputs(
    files: list[str] | None,
    sizes: str | None,
    queens: str | None,
    hints: "Hints",
    *,
    counts: str | None,
    free: str | None,
    samples: int,
    seed: int,
    generator: str,
) -> "Inputs":
    """The files, and the typed board or the grid. With none of them, it is empty."""
    from queenslab.study.grid import Grid
    from queenslab.study.inputs import Inputs

    wants_grid = counts is not None or free is not None or generator != "random"
    if wants_grid and (sizes is None or queens is not None):
        raise InputError("-k, --free and --generator describe a grid: give -n, and no --queens")

    def sources() -> Iterator["Source"]:
        yield from files or []
        # The files have been read by now, so it is known whether -n was meant for them.
        if queens is not None:
            yield _typed(sizes, queens)
        elif sizes is not None and (wants_grid or not hints.size_taken):
            yield Grid(sizes, counts, free=free, samples=samples, seed=seed, generator=generator)

    return Inputs(sources(), hints)


def _typed(size: str | None, queens: str | None) -> "Instance":
    from queenslab.formats import typed_instance

    if size is None:
        raise InputError("--queens needs the board's size, as in -n 8")
    return typed_instance(size, queens)
