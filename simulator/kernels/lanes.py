"""The two vector operations behind the replica kernels.

Numba's own loop over 32 numbers spends longer on its overlap checks than on the sums, so each is
stated as one LLVM vector, which LLVM splits to fit the processor (AVX2, NEON, ...).
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

LANES = 32


def _lanes_at(context: Any, builder: Any, kind: Any, array: Any, offset: Any) -> Any:
    """A pointer to LANES numbers of a C-ordered array, from this flat offset on."""
    data = context.make_array(kind)(context, builder, array).data
    vector = ir.VectorType(context.get_value_type(kind.dtype), LANES)
    return builder.bitcast(builder.gep(data, [offset]), vector.as_pointer())


def _load(context: Any, builder: Any, kind: Any, array: Any, offset: Any) -> Any:
    address = _lanes_at(context, builder, kind, array, offset)
    return builder.load(address, align=kind.dtype.bitwidth // 8)


def _add_scaled(_typing: Any, target: Any, to: Any, scale: Any, source: Any, start: Any) -> Any:
    """target += scale × source, for LANES numbers from the flat offsets `to` and `start`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        vector, index = ir.VectorType(context.get_value_type(target.dtype), LANES), ir.IntType(32)
        scales = builder.insert_element(vector(ir.Undefined), arguments[2], index(0))
        scales = builder.shuffle_vector(scales, scales, ir.VectorType(index, LANES)(None))
        whole = isinstance(target.dtype, types.Integer)
        times, plus = (builder.mul, builder.add) if whole else (builder.fmul, builder.fadd)
        change = times(scales, _load(context, builder, source, *arguments[3:]))
        total = plus(_load(context, builder, target, *arguments[:2]), change)
        address = _lanes_at(context, builder, target, *arguments[:2])
        builder.store(total, address, align=target.dtype.bitwidth // 8)

    return types.void(target, types.intp, target.dtype, source, types.intp), generate


def _first_within(
    _typing: Any, spins: Any, fields: Any, limits: Any, start: Any, least: Any
) -> Any:
    """The first k from `least` on with spins × fields ≤ limits at start + k, or else LANES."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        spin, field, limit = (
            _load(context, builder, signature.args[k], arguments[k], arguments[3]) for k in range(3)
        )
        within = builder.fcmp_ordered("<=", builder.fmul(spin, field), limit)
        word = arguments[4].type
        bits = builder.zext(builder.bitcast(within, ir.IntType(LANES)), word)
        bits = builder.and_(
            builder.or_(bits, word(1 << LANES)), builder.shl(word(-1), arguments[4])
        )
        return builder.cttz(bits, ir.IntType(1)(0))

    return types.intp(spins, fields, limits, types.intp, types.intp), generate


add_scaled, first_within = intrinsic(_add_scaled), intrinsic(_first_within)
