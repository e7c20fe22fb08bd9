"""A vector of unsigned lanes as one Numba value, by default of 256 bits. Operators work by lane.

An operation is one instruction, or a few, with AVX2. On any other processor LLVM makes it from
what there is, so a kernel that spells out its vectors is right everywhere.
"""

import operator
from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from queenslab_solvers.backtrack.compiling.jit import CHECKED


class Vector(types.Type):
    def __init__(self, lane_bits: int, bits: int = 256) -> None:
        self.llvm = ir.VectorType(ir.IntType(lane_bits), bits // lane_bits)
        super().__init__(f"Vector{lane_bits}of{bits}")


register_model(Vector)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.llvm))


def operation(result: Callable[..., Any]) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Make an intrinsic of `emit(builder, *values)`. An array arrives as its data pointer.

    `result` gives the type of the result from those of the arguments. An argument after an
    array is the index at which a vector starts in it.
    """

    def decorate(emit: Callable[..., Any]) -> Callable[..., Any]:
        def typed(_: Any, *kinds: Any) -> Any:
            def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
                values = cgutils.unpack_tuple(builder, arguments[0])
                for position, kind in enumerate(kinds):
                    if isinstance(kind, types.Array):
                        array = context.make_array(kind)(context, builder, values[position])
                        values[position] = array.data
                        if CHECKED and position + 1 < len(kinds):
                            index = context.cast(
                                builder, values[position + 1], kinds[position + 1], types.intp
                            )
                            vectors = [x for x in (*kinds, result(*kinds)) if isinstance(x, Vector)]
                            _check_reach(context, builder, array, index, vectors[0].llvm.count)
                return emit(builder, *values)

            return result(*kinds)(types.StarArgTuple.from_types(kinds)), generate

        return cast(Callable[..., Any], intrinsic(typed))

    return decorate


def _check_reach(context: Any, builder: Any, array: Any, index: Any, lanes: int) -> None:
    for lane in 0, lanes - 1:
        cgutils.do_boundscheck(context, builder, builder.add(index, index.type(lane)), array.nitems)


def vector_at(builder: Any, words: Any, index: Any, vector: Any) -> Any:
    return builder.bitcast(builder.gep(words, [index]), vector.as_pointer())


def _call(builder: Any, name: str, result: Any, *vectors: Any) -> Any:
    kind = vectors[0].type
    signature = ir.FunctionType(result, [kind] * len(vectors))
    name = f"llvm.{name}.v{kind.count}{kind.element}"
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), vectors)


@operation(lambda words, _: Vector(words.dtype.bitwidth))
def load(builder: Any, words: Any, index: Any) -> Any:
    """The vector that starts at `words[index]`."""
    vector = Vector(words.type.pointee.width).llvm
    return builder.load(vector_at(builder, words, index, vector), align=1)


@operation(lambda *_: types.none)
def store(builder: Any, words: Any, index: Any, vector: Any) -> None:
    builder.store(vector, vector_at(builder, words, index, vector.type), align=1)


@operation(lambda words: Vector(words.dtype.bitwidth))
def all_ones(_: Any, words: Any) -> Any:
    """A vector for this array with every bit set."""
    return Vector(words.type.pointee.width).llvm(-1)


@operation(lambda vector: vector)
def bit_counts(builder: Any, vector: Any) -> Any:
    return _call(builder, "ctpop", vector.type, vector)


@operation(lambda vector, _: vector)
def lesser(builder: Any, vector: Any, other: Any) -> Any:
    return _call(builder, "umin", vector.type, vector, other)


@operation(lambda _: types.int64)
def least(builder: Any, vector: Any) -> Any:
    """The smallest of the lanes."""
    smallest = _call(builder, "vector.reduce.umin", vector.type.element, vector)
    return builder.zext(smallest, ir.IntType(64))


def define(python_operator: Callable[[Any, Any], Any], instruction: str) -> None:
    """Let an operator on two vectors stand for an LLVM instruction."""
    type_callable(python_operator)(
        lambda _: lambda a, b: a if isinstance(a, Vector) and a == b else None
    )
    lower_builtin(python_operator, Vector, Vector)(
        lambda context, builder, signature, values: getattr(builder, instruction)(*values)
    )


define(operator.and_, "and_")
define(operator.add, "add")
define(operator.mul, "mul")
