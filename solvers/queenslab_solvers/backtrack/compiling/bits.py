"""Single machine instructions that Numba lacks. Each keeps the integer type that it is given.

Numba widens arithmetic to 64 bits, and mixing signed with unsigned gives a float: cast the
result back, as in `np.uint32(a & ~b)`, wherever a loop should run in narrow vector lanes.
"""

from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba.extending import intrinsic

_DEFINED_AT_ZERO = ir.Constant(ir.IntType(1), 0)


def _instruction(emit: Callable[[Any, Any], Any]) -> Callable[[Any], Any]:
    def typed(_: Any, word: Any) -> Any:
        return word(word), lambda context, builder, signature, words: emit(builder, words[0])

    return cast(Callable[[Any], Any], intrinsic(typed))


popcount = _instruction(lambda builder, word: builder.ctpop(word))
"""How many bits are set."""

lowest_bit = _instruction(lambda builder, word: builder.cttz(word, _DEFINED_AT_ZERO))
"""The index of the lowest set bit; the width of the type for 0."""
