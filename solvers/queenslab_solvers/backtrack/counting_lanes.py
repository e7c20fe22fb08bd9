"""Eight 32-bit words as one Numba value, with the usual bit operators.

LLVM does not vectorise a loop that keeps some items and drops others, so the counter spells its
vectors out. An operation is one instruction with AVX2, and several on any other processor.
"""

import operator
from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 8

Lanes = Any

_WORD = ir.IntType(32)
_VECTOR = ir.VectorType(_WORD, LANES)
_ZEROS = ir.Constant(_VECTOR, [0] * LANES)


class _LanesType(types.Type):
    pass


_lanes = _LanesType("Lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _operation(result: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Make an intrinsic of `emit(builder, *values)`. An array arrives as its data pointer."""

    def decorate(emit: Callable[..., Any]) -> Callable[..., Any]:
        def typed(_: Any, *arguments: Any) -> Any:
            def generate(context: Any, builder: Any, _: Any, packed: Any) -> Any:
                values = []
                for position, kind in enumerate(arguments):
                    value = builder.extract_value(packed[0], position)
                    if isinstance(kind, types.Array):
                        value = context.make_array(kind)(context, builder, value).data
                    values.append(value)
                return emit(builder, *values)

            return result(types.StarArgTuple.from_types(arguments)), generate

        return cast(Callable[..., Any], intrinsic(typed))

    return decorate


def _at(builder: Any, words: Any, index: Any) -> Any:
    return builder.bitcast(builder.gep(words, [index]), _VECTOR.as_pointer())


@_operation(_lanes)
def load(builder: Any, words: Any, index: Any) -> Any:
    return builder.load(_at(builder, words, index), align=4)


@_operation(types.none)
def store(builder: Any, words: Any, index: Any, lanes: Any) -> None:
    builder.store(lanes, _at(builder, words, index), align=4)


@_operation(_lanes)
def spread(builder: Any, number: Any) -> Any:
    """The number's low 32 bits in every lane."""
    first = builder.insert_element(_ZEROS, builder.trunc(number, _WORD), _WORD(0))
    return builder.shuffle_vector(first, _ZEROS, _ZEROS)


@_operation(types.none)
def store_chosen(builder: Any, words: Any, index: Any, lanes: Any, chosen: Any) -> None:
    """Store side by side the lanes that have a bit in `chosen`. The rest of the 8 words is junk."""
    if "+avx2" in cpu_target.target_context.codegen().magic_tuple()[2].split(","):
        order = builder.load(builder.gep(_orders(builder.module), [_WORD(0), chosen]))
        signature = ir.FunctionType(_VECTOR, [_VECTOR, _VECTOR])
        permute = cgutils.get_or_insert_function(builder.module, signature, "llvm.x86.avx2.permd")
        builder.store(builder.call(permute, [lanes, order]), _at(builder, words, index), align=4)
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


@_operation(types.int64)
def nonzero(builder: Any, lanes: Any) -> Any:
    """A bit for each lane that is not 0."""
    flags = builder.bitcast(builder.icmp_unsigned("!=", lanes, _ZEROS), ir.IntType(LANES))
    return builder.zext(flags, ir.IntType(64))


def _define(python_operator: Callable[[Any, Any], Any], instruction: str) -> None:
    type_callable(python_operator)(lambda _: lambda a, b: _lanes if a == b == _lanes else None)
    lower_builtin(python_operator, _LanesType, _LanesType)(
        lambda context, builder, signature, values: getattr(builder, instruction)(*values)
    )


_define(operator.and_, "and_")
_define(operator.or_, "or_")
_define(operator.xor, "xor")
_define(operator.sub, "sub")
_define(operator.lshift, "shl")
_define(operator.rshift, "lshr")
