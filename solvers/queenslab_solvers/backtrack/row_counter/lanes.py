"""The vector operations that only the counter needs, on 8 lanes of 32 bits, or 16 with AVX-512.

LLVM does not vectorise a loop that keeps some items and drops others, so that is spelled out.
"""

import operator
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.registry import cpu_target

from queenslab_solvers.backtrack.compiling.vectors import Vector, define, operation, vector_at

_FEATURES = cpu_target.target_context.codegen().magic_tuple()[2].split(",")
LANES = 16 if "+avx512f" in _FEATURES else 8

Lanes = Any

_WORD = ir.IntType(32)
_KIND = Vector(32, 32 * LANES)
_VECTOR = _KIND.llvm
_ZEROS = _VECTOR(0)


@operation(lambda *_: _KIND)
def load(builder: Any, words: Any, index: Any) -> Any:
    return builder.load(vector_at(builder, words, index, _VECTOR), align=4)


@operation(lambda _: _KIND)
def spread(builder: Any, number: Any) -> Any:
    """The number's low 32 bits in every lane."""
    first = builder.insert_element(_ZEROS, builder.trunc(number, _WORD), _WORD(0))
    return builder.shuffle_vector(first, _ZEROS, _ZEROS)


@operation(lambda *_: types.none)
def store_chosen(builder: Any, words: Any, index: Any, lanes: Any, chosen: Any) -> None:
    """Store side by side the lanes that have a bit in `chosen`. The rest of the vector is junk."""
    if "+avx512f" in _FEATURES:
        flags = builder.trunc(chosen, ir.IntType(LANES))
        flags = builder.bitcast(flags, ir.VectorType(ir.IntType(1), LANES))
        # Compressing straight into memory is very slow on some processors.
        name, operands = "avx512.mask.compress.v16i32", [lanes, lanes, flags]
    elif "+avx2" in _FEATURES:
        order = builder.load(builder.gep(_orders(builder.module), [_WORD(0), chosen]))
        name, operands = "avx2.permd", [lanes, order]
    else:
        _store_singly(builder, words, index, lanes, chosen)
        return
    signature = ir.FunctionType(_VECTOR, [operand.type for operand in operands])
    gather = cgutils.get_or_insert_function(builder.module, signature, f"llvm.x86.{name}")
    place = vector_at(builder, words, index, _VECTOR)
    builder.store(builder.call(gather, operands), place, align=4)


def _store_singly(builder: Any, words: Any, index: Any, lanes: Any, chosen: Any) -> None:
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
