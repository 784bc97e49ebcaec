"""The type and the intrinsics behind `simd` and `teamwork`, as LLVM instructions.

It is imported with Numba.
"""

import operator
from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import impl_ret_borrowed
from numba.extending import models, register_model

from simulator.kernels.lane_count import LANES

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
    if array.layout != "C":
        raise TypeError("lanes need an array in C order")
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


def _first_lanes(context: Any, builder: Any, count: Any) -> Any:
    limit = _converted(context, builder, count, types.intp, types.int32)
    return builder.icmp_signed("<", limit.type(list(map(_INDEX, range(LANES)))), limit)


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments)


@_intrinsic
def load_masked(_typing: Any, array: Any, offset: Any, count: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer, alignment = _address(context, builder, signature, arguments)
        zeros = context.get_value_type(signature.return_type)(None)
        rest = _INDEX(alignment), _first_lanes(context, builder, arguments[2]), zeros
        return _call(builder, f"llvm.masked.load.v{LANES}f32.p0", zeros.type, pointer, *rest)

    return _Lanes(types.float32)(array, types.intp, types.intp), generate


@_intrinsic
def store_masked(_typing: Any, array: Any, offset: Any, count: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer, alignment = _address(context, builder, signature, arguments)
        rest = pointer, _INDEX(alignment), _first_lanes(context, builder, arguments[2])
        _call(builder, f"llvm.masked.store.v{LANES}f32.p0", ir.VoidType(), arguments[3], *rest)

    return types.void(array, types.intp, types.intp, _Lanes(types.float32)), generate


@_intrinsic
def zipped(_typing: Any, left: Any, right: Any) -> Any:
    """Two vectors interleaved, (l₀, r₀, l₁, r₁, …), as two halves."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        order = [_INDEX(k // 2 + k % 2 * LANES) for k in range(2 * LANES)]
        masks = map(ir.VectorType(_INDEX, LANES), (order[:LANES], order[LANES:]))
        halves = [builder.shuffle_vector(*arguments, mask) for mask in masks]
        return context.make_tuple(builder, signature.return_type, halves)

    return types.UniTuple(left, 2)(left, left), generate


@_intrinsic
def magnitude(_typing: Any, lanes: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return _call(builder, f"llvm.fabs.v{LANES}f32", arguments[0].type, *arguments)

    return _Lanes(types.float32)(_Lanes(types.float32)), generate


@_intrinsic
def summed(_typing: Any, lanes: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        zero = ir.FloatType()(0)
        return _call(builder, f"llvm.vector.reduce.fadd.v{LANES}f32", zero.type, zero, *arguments)

    return types.float32(_Lanes(types.float32)), generate


@_intrinsic
def lowest_bit(_typing: Any, word: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.IntType(1)(0))

    return types.intp(types.intp), generate


@_intrinsic
def as_bits(_typing: Any, condition: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        bits = builder.bitcast(arguments[0], ir.IntType(LANES))
        return builder.zext(bits, context.get_value_type(types.intp))

    return types.intp(condition), generate


@_intrinsic
def spread(_typing: Any, number: Any) -> Any:
    """A vector with this number in every lane."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return _converted(context, builder, arguments[0], number, number)

    return _Lanes(number)(number), generate


@_intrinsic
def where(_typing: Any, condition: Any, chosen: Any, otherwise: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.select(*arguments)

    return chosen(condition, chosen, chosen), generate


@_intrinsic
def use_widest_vectors(_typing: Any) -> Any:
    """Lets the calling kernel's own loops fill 512-bit registers, which LLVM avoids by default."""

    def generate(_context: Any, builder: Any, _signature: Any, _arguments: Any) -> None:
        # llvmlite's own `add` knows no attribute with a value.
        set.add(builder.function.attributes, '"prefer-vector-width"="512"')

    return types.void(), generate


# What threads share. The orderings are spelled out, since Arm, unlike x86, lets another core see
# stores out of order.


def _address_of_word(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.gep(data, [arguments[1]])


@_intrinsic
def atomic_load(_typing: Any, array: Any, _index: Any) -> Any:
    """array[index]. Whatever a thread wrote before its `atomic_add` to this is then seen too."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load_atomic(
            _address_of_word(context, builder, signature, arguments), "acquire", 8
        )

    return types.int64(array, types.intp), generate


@_intrinsic
def atomic_add(_typing: Any, array: Any, _index: Any, _amount: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address_of_word(context, builder, signature, arguments)
        builder.atomic_rmw("add", address, arguments[2], "acq_rel")

    return types.void(array, types.intp, types.int64), generate


@_intrinsic
def atomic_replace(_typing: Any, array: Any, _index: Any, _old: Any, _new: Any) -> Any:
    """Set array[index] to `new` if it is `old`, and say whether it was."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address_of_word(context, builder, signature, arguments)
        outcome = builder.cmpxchg(address, *arguments[2:], "acq_rel", "acquire")
        return builder.extract_value(outcome, 1)

    return types.boolean(array, types.intp, types.int64, types.int64), generate


@_intrinsic
def unwritable(_typing: Any, array: Any) -> Any:
    """The same array, read-only, so that a kernel that takes such is not compiled once more."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return impl_ret_borrowed(context, builder, signature.return_type, arguments[0])

    return array.copy(readonly=True)(array), generate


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
