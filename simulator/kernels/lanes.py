"""A value of 32 numbers that kernels compute with as one: `+ - *` and comparisons.

Numba's own loops keep their sums in memory and check for overlap on every entry, which for short
rows costs more than the arithmetic. Lanes are one LLVM vector, which stays in registers, and which
LLVM splits to fit the processor (AVX-512, AVX2, NEON). Unlike Numba's numbers they never widen: the
right operand, lanes or a scalar, is converted to the type of the left.
"""

import operator
from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.extending import models, register_model

LANES = 32
_INDEX = ir.IntType(32)


class _Lanes(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"lanes({dtype})")


@register_model(_Lanes)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _Lanes) -> None:
        element = manager.lookup(kind.dtype).get_value_type()
        super().__init__(manager, kind, ir.VectorType(element, LANES))


def _intrinsic(definition: Callable[..., Any]) -> Any:
    return numba.extending.intrinsic(definition)


def _converted(context: Any, builder: Any, value: Any, kind: Any, dtype: Any) -> Any:
    """Lanes of `dtype`, from a scalar or from signed lanes that are no wider."""
    vector = context.get_value_type(_Lanes(dtype))
    if not isinstance(kind, _Lanes):
        scalar = context.cast(builder, value, kind, dtype)
        first = builder.insert_element(vector(ir.Undefined), scalar, _INDEX(0))
        return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, LANES)(None))
    if isinstance(kind.dtype, types.Float):
        return builder.fpext(value, vector)
    return (builder.sitofp if isinstance(dtype, types.Float) else builder.sext)(value, vector)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> tuple[Any, int]:
    array = signature.args[0]
    data = context.make_array(array)(context, builder, arguments[0]).data
    vector = context.get_value_type(_Lanes(array.dtype))
    pointer = builder.bitcast(builder.gep(data, [arguments[1]]), vector.as_pointer())
    return pointer, array.dtype.bitwidth // 8


@_intrinsic
def load(_typing: Any, array: Any, offset: Any) -> Any:
    """The lanes of a C-ordered array from this flat offset on. Nothing checks the bounds."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer, alignment = _address(context, builder, signature, arguments)
        return builder.load(pointer, align=alignment)

    return _Lanes(array.dtype)(array, types.intp), generate


@_intrinsic
def store(_typing: Any, array: Any, offset: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], *_address(context, builder, signature, arguments))

    return types.void(array, types.intp, _Lanes(array.dtype)), generate


@_intrinsic
def spread(_typing: Any, number: Any) -> Any:
    """This number in every lane."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return _converted(context, builder, arguments[0], number, number)

    return _Lanes(number)(number), generate


@_intrinsic
def where(_typing: Any, condition: Any, chosen: Any, otherwise: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.select(*arguments)

    return chosen(condition, chosen, chosen), generate


@_intrinsic
def first_true(_typing: Any, condition: Any, least: Any) -> Any:
    """The first lane from `least` on that holds, or else LANES."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        word = arguments[1].type
        bits = builder.zext(builder.bitcast(arguments[0], ir.IntType(LANES)), word)
        bits = builder.or_(bits, word(1 << LANES))
        bits = builder.and_(bits, builder.shl(word(-1), arguments[1]))
        return builder.cttz(bits, ir.IntType(1)(0))

    return types.intp(condition, types.intp), generate


@_intrinsic
def use_widest_vectors(_typing: Any) -> Any:
    """Lets the calling kernel's own loops fill 512-bit registers, which LLVM avoids by default."""

    def generate(_context: Any, builder: Any, _signature: Any, _arguments: Any) -> None:
        # llvmlite's own `add` knows no attribute with a value.
        set.add(builder.function.attributes, '"prefer-vector-width"="512"')

    return types.void(), generate


def _define(operation: Any, instruction: str) -> None:
    compares = not instruction.isalpha()

    def result_of(left: Any, _right: Any) -> Any:
        if isinstance(left, _Lanes):
            return _Lanes(types.boolean) if compares else left
        return None

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        left, right = signature.args
        both = arguments[0], _converted(context, builder, arguments[1], right, left.dtype)
        real = isinstance(left.dtype, types.Float)
        if compares:
            return (builder.fcmp_ordered if real else builder.icmp_signed)(instruction, *both)
        return getattr(builder, f"f{instruction}" if real else instruction)(*both)

    numba.extending.type_callable(operation)(lambda _context: result_of)
    numba.extending.lower_builtin(operation, _Lanes, types.Any)(generate)


for _operation, _instruction in {
    operator.add: "add",
    operator.sub: "sub",
    operator.mul: "mul",
    operator.lt: "<",
    operator.le: "<=",
    operator.gt: ">",
    operator.ge: ">=",
    operator.eq: "==",
}.items():
    _define(_operation, _instruction)
