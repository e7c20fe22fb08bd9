"""What the counter adds to `vectors`, on eight lanes of 32 bits.

LLVM does not vectorise a loop that keeps some items and drops others, so that is spelled out.
"""

import operator
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.registry import cpu_target

from queenslab_solvers.backtrack.vectors import Vector, define, operation

LANES = 8

Lanes = Any

_WORD = ir.IntType(32)
_VECTOR = Vector(32).llvm
_ZEROS = _VECTOR(0)


@operation(lambda _: Vector(32))
def spread(builder: Any, number: Any) -> Any:
    """The number's low 32 bits in every lane."""
    first = builder.insert_element(_ZEROS, builder.trunc(number, _WORD), _WORD(0))
    return builder.shuffle_vector(first, _ZEROS, _ZEROS)


@operation(lambda *_: types.none)
def store_chosen(builder: Any, words: Any, index: Any, lanes: Any, chosen: Any) -> None:
    """Store side by side the lanes that have a bit in `chosen`. The rest of the 8 words is junk."""
    if "+avx2" in cpu_target.target_context.codegen().magic_tuple()[2].split(","):
        order = builder.load(builder.gep(_orders(builder.module), [_WORD(0), chosen]))
        signature = ir.FunctionType(_VECTOR, [_VECTOR, _VECTOR])
        permute = cgutils.get_or_insert_function(builder.module, signature, "llvm.x86.avx2.permd")
        place = builder.bitcast(builder.gep(words, [index]), _VECTOR.as_pointer())
        builder.store(builder.call(permute, [lanes, order]), place, align=4)
        return
    for lane in range(LANES):
        builder.store(builder.extract_element(lanes, _WORD(lane)), builder.gep(words, [index]))
        kept = builder.and_(builder.lshr(chosen, chosen.type(lane)), chosen.type(1))
        index = builder.add(index, kept)


def _orders(module: Any) -> Any:
    """A table of the order that brings each set of lanes to the front."""
    if "lane_orders" not in module.globals:
        orders = [
            _VECTOR(sorted(range(LANES), key=lambda lane: not chosen >> lane & 1))
            for chosen in range(1 << LANES)
        ]
        table = ir.ArrayType(_VECTOR, len(orders))(orders)
        cgutils.global_constant(module, "lane_orders", table)
    return module.globals["lane_orders"]


@operation(lambda _: types.int64)
def nonzero(builder: Any, lanes: Any) -> Any:
    """A bit for each lane that is not 0."""
    flags = builder.bitcast(builder.icmp_unsigned("!=", lanes, _ZEROS), ir.IntType(LANES))
    return builder.zext(flags, ir.IntType(64))


define(operator.or_, "or_")
define(operator.xor, "xor")
define(operator.sub, "sub")
define(operator.lshift, "shl")
define(operator.rshift, "lshr")
