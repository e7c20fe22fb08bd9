"""The static search on any model.

Layout. `taken` has a bit for each constraint and shifted value. A variable has one slot in it
for each of its constraints, and giving it value v takes bit `slot + v`. A domain is a run of
chunks: each holds those of 64 neighbouring values that are in the domain, as a mask.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from queenslab.core.groups import Integers
from queenslab.core.model import AllDifferentModel
from queenslab_solvers.backtrack.compiling.bits import lowest_bit
from queenslab_solvers.backtrack.compiling.jit import CHECKED, inlined, kernel

Words = NDArray[np.uint64]

_SLICE = 500_000
_MOST_BITS = 1 << 28
_ONE, _SIX, _LOW_SIX = np.uint64(1), np.uint64(6), np.uint64(63)


class _Tables(NamedTuple):
    """The model as look-up tables. Indices are unsigned, so Numba tests for no negative one."""

    slot_starts: Words
    slots: Words
    chunk_starts: Words
    chunk_bases: Words
    chunk_masks: Words


class _Path(NamedTuple):
    """For each variable: the chunk it has reached, that chunk's untried values, and its value."""

    chunks: Words
    untried: Words
    values: Words
    taken: Words


class ModelSearch:
    """The search's state. The model has at least one variable."""

    def __init__(self, model: AllDifferentModel) -> None:
        self._lowest = int(model.values.min()) if len(model.values) else 0
        self._tables, words = _tabulate(model, self._lowest)
        size = len(model.variables)
        self._path = _Path(*(np.zeros(length, np.uint64) for length in (size, size, size, words)))
        self._path.untried[0] = self._tables.chunk_masks[0]

    def advance(self, depth: int, stop_at_solution: bool) -> tuple[int, int, int]:
        return _advance(*self._tables, *self._path, depth, stop_at_solution, _SLICE)

    def values(self) -> list[int]:
        return [value + self._lowest for value in self._path.values.tolist()]


def fits_tables(model: AllDifferentModel) -> bool:
    """Whether the values lie close enough together to be held as bits."""
    spread = sum(int(np.ptp(numbers)) for numbers in (model.values, model.offsets) if len(numbers))
    return spread * len(model.scopes) <= _MOST_BITS


def _tabulate(model: AllDifferentModel, lowest: int) -> tuple[_Tables, int]:
    """The tables, with values counted from `lowest`, and the length of `taken`."""
    size = len(model.variables)
    values = model.values - lowest
    width = int(values.max(initial=0)) // 64 + 1
    everyone = np.arange(size + 1)

    offsets = model.offsets - (model.offsets.min() if len(model.offsets) else 0)
    span = 64 * width + int(offsets.max(initial=0))
    scope_sizes = np.diff(model.scopes)
    slots = np.repeat(np.arange(len(scope_sizes)) * span, scope_sizes) + offsets
    by_member = np.argsort(model.members, kind="stable")

    keys = np.repeat(everyone[:-1] * width, np.diff(model.starts)) + values // 64
    # Every variable gets its first chunk, so that an empty domain is no special case.
    chunks: Integers = np.union1d(keys[np.diff(keys, prepend=-1) > 0], everyone[:-1] * width)
    masks = np.zeros(len(chunks), np.uint64)
    np.add.at(masks, chunks.searchsorted(keys), _ONE << (values % 64).astype(np.uint64))

    columns = (
        model.members[by_member].searchsorted(everyone),
        slots[by_member],
        chunks.searchsorted(everyone * width),
        chunks % width * 64,
        masks,
    )
    words = len(scope_sizes) * span // 64 + 2
    return _Tables(*(column.astype(np.uint64) for column in columns)), words


@inlined
def _flip(taken: Words, slots: Words, first: np.uint64, end: np.uint64, value: np.uint64) -> None:
    while first < end:
        bit = slots[first] + value
        taken[bit >> _SIX] ^= _ONE << (bit & _LOW_SIX)
        first += _ONE


@inlined
def _ruled_out(
    taken: Words, slots: Words, first: np.uint64, end: np.uint64, base: np.uint64
) -> np.uint64:
    """Which of the 64 values from `base` one of a variable's constraints has already seen."""
    seen = np.uint64(0)
    while first < end:
        bit = slots[first] + base
        word, shift = bit >> _SIX, bit & _LOW_SIX
        seen |= taken[word] >> shift | taken[word + _ONE] << _ONE << (_LOW_SIX - shift)
        first += _ONE
    return seen


@kernel
def _advance(
    slot_starts: Words,
    slots: Words,
    chunk_starts: Words,
    chunk_bases: Words,
    chunk_masks: Words,
    chunks: Words,
    untried: Words,
    values: Words,
    taken: Words,
    depth: int,
    stop_at_solution: bool,
    work: int,
) -> tuple[int, int, int]:
    last = np.uint64(len(values) - 1)
    at = np.uint64(depth)
    found = placed = 0
    for _ in range(work):
        options = untried[at]
        if options:
            untried[at] = options & (options - _ONE)
            values[at] = chunk_bases[chunks[at]] + lowest_bit(options)
            placed += 1
            if CHECKED:
                seen = _ruled_out(taken, slots, slot_starts[at], slot_starts[at + _ONE], values[at])
                assert not seen & _ONE, "a value is placed only if no constraint has seen it"
            if at == last:
                found += 1
                if stop_at_solution:
                    break
                continue
            _flip(taken, slots, slot_starts[at], slot_starts[at + _ONE], values[at])
            at += _ONE
            chunk = chunk_starts[at]
        else:
            chunk = chunks[at] + _ONE
            if chunk == chunk_starts[at + _ONE]:
                if not at:
                    if CHECKED:
                        assert not taken.any(), "a finished search leaves nothing taken"
                    return -1, found, placed
                at -= _ONE
                _flip(taken, slots, slot_starts[at], slot_starts[at + _ONE], values[at])
                continue
        chunks[at] = chunk
        seen = _ruled_out(taken, slots, slot_starts[at], slot_starts[at + _ONE], chunk_bases[chunk])
        untried[at] = chunk_masks[chunk] & ~seen
    return int(np.int64(at)), found, placed
