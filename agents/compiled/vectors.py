"""A few floats as one value, which compiled code keeps in the processor's vector registers.

LLVM vectorises a short loop poorly: it must first test whether the arrays overlap, and it takes
what is left over a number at a time. Vectors have +, -, *, /, `min` and `max`; `<` gives 1s and 0s.

    store(row, load(row, 8) + factor * load(other, 8))
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, infer_global

DOUBLE, PLACE, BITS = ir.DoubleType(), ir.IntType(32), ir.IntType(64)

ROOT_HALF_BITS = int(np.float64(math.sqrt(0.5)).view(np.int64))


class Vector(types.Type):
    def __init__(self, length: int) -> None:
        self.length = length
        super().__init__(f"Vector{length}")


@extending.register_model(Vector)
class VectorModel(extending.models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Vector) -> None:
        super().__init__(manager, kind, ir.VectorType(DOUBLE, kind.length))


def is_row(kind: Any) -> bool:
    return isinstance(kind, types.Array) and kind.key[:3] == (types.float64, 1, "C")


def start_of(context: Any, builder: Any, kind: Any, row: Any, vector: Vector) -> Any:
    """Where the row begins, as a pointer to such a vector."""
    array = context.make_array(kind)(context, builder, row)
    if context.enable_boundscheck:
        last = context.get_constant(types.intp, vector.length - 1)
        cgutils.do_boundscheck(context, builder, last, builder.extract_value(array.shape, 0))
    return builder.bitcast(array.data, context.get_value_type(vector).as_pointer())


@extending.intrinsic(prefer_literal=True)
def load(typing_context: Any, row: Any, length: Any) -> Any:
    """The first `length` entries of a row. The length must be a constant."""
    if not (is_row(row) and isinstance(length, types.IntegerLiteral)):
        return None
    vector = Vector(length.literal_value)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(start_of(context, builder, row, values[0], vector), align=8)

    return vector(row, length), generate


@extending.intrinsic
def store(typing_context: Any, row: Any, vector: Any) -> Any:
    """Write a vector to the start of a row."""
    if not (is_row(row) and row.mutable and isinstance(vector, Vector)):
        return None

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store(values[1], start_of(context, builder, row, values[0], vector), align=8)
        return context.get_dummy_value()

    return types.none(row, vector), generate


@extending.intrinsic
def total(typing_context: Any, vector: Any) -> Any:
    """The sum of the entries, which are added in whichever order is quickest."""
    if not isinstance(vector, Vector):
        return None

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        name = f"llvm.vector.reduce.fadd.v{vector.length}f64"
        kind = ir.FunctionType(DOUBLE, [DOUBLE, values[0].type])
        reduce = cgutils.get_or_insert_function(builder.module, kind, name)
        return builder.call(reduce, [DOUBLE(-0.0), values[0]], fastmath=("reassoc",))

    return types.float64(vector), generate


@extending.intrinsic
def root(typing_context: Any, vector: Any) -> Any:
    """The square root of each entry."""
    if not isinstance(vector, Vector):
        return None

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        name, kind = f"llvm.sqrt.v{vector.length}f64", values[0].type
        sqrt = cgutils.get_or_insert_function(builder.module, ir.FunctionType(kind, [kind]), name)
        return builder.call(sqrt, values)

    return vector(vector), generate


@extending.intrinsic
def binary_parts(typing_context: Any, positive: Any) -> Any:
    """(k, f) such that a number, or each entry of a vector, is 2ᵏ·f with f from √½ to √2."""
    kind = positive if isinstance(positive, Vector) else types.float64

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        floats = values[0].type
        whole = ir.VectorType(BITS, kind.length) if isinstance(kind, Vector) else BITS
        bits = builder.bitcast(values[0], whole)
        k = builder.ashr(builder.sub(bits, whole(ROOT_HALF_BITS)), whole(52))
        f = builder.bitcast(builder.sub(bits, builder.shl(k, whole(52))), floats)
        return context.make_tuple(builder, signature.return_type, (builder.sitofp(k, floats), f))

    return types.UniTuple(kind, 2)(kind), generate


def spread(context: Any, builder: Any, value: Any, kind: Any, length: int) -> Any:
    """A vector as it is, or a number repeated."""
    if isinstance(kind, Vector):
        return value
    empty = ir.VectorType(DOUBLE, length)(ir.Undefined)
    number = context.cast(builder, value, kind, types.float64)
    first = builder.insert_element(empty, number, PLACE(0))
    return builder.shuffle_vector(first, empty, ir.VectorType(PLACE, length)(None))


def define(operation: Any, emit: Callable[[Any, Any, Any], Any]) -> None:
    """Entry by entry, for two vectors of one length, or for a vector and a number."""

    @infer_global(operation)
    class Typing(AbstractTemplate):
        def generic(self, kinds: Any, keywords: Any) -> Any:
            others = {kind for kind in kinds if not isinstance(kind, types.Float | types.Integer)}
            vector = others.pop() if len(kinds) == 2 and len(others) == 1 else None
            return vector(*kinds) if isinstance(vector, Vector) else None

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        length, pairs = signature.return_type.length, zip(values, signature.args, strict=True)
        return emit(builder, *(spread(context, builder, *pair, length) for pair in pairs))

    for kinds in ((Vector, Vector), (Vector, types.Number), (types.Number, Vector)):
        extending.lower_builtin(operation, *kinds)(generate)


for operation in (operator.add, operator.iadd):
    define(operation, ir.IRBuilder.fadd)
for operation in (operator.mul, operator.imul):
    define(operation, ir.IRBuilder.fmul)
define(operator.sub, ir.IRBuilder.fsub)
define(operator.truediv, ir.IRBuilder.fdiv)
define(operator.lt, lambda ops, a, b: ops.uitofp(ops.fcmp_ordered("<", a, b), a.type))
define(min, lambda ops, a, b: ops.select(ops.fcmp_ordered("<", b, a), b, a))
define(max, lambda ops, a, b: ops.select(ops.fcmp_ordered(">", b, a), b, a))
