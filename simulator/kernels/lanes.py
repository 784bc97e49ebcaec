"""The vector operation behind side-by-side replicas.

Numba's own loop over 32 numbers spends longer on its overlap checks than on the sums, so this is
stated as one LLVM vector, which LLVM splits to fit the processor (AVX2, NEON, ...).
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

LANES = 32


def _add_scaled(_typing: Any, target: Any, row: Any, scale: Any, source: Any) -> Any:
    """target[row, :] += scale * source, for C-ordered target (n, LANES) and source (LANES,)."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        vector = ir.VectorType(context.get_value_type(target.dtype), LANES)
        alignment = target.dtype.bitwidth // 8

        def as_vectors(place: int) -> Any:
            array = context.make_array(signature.args[place])(context, builder, arguments[place])
            return builder.bitcast(array.data, vector.as_pointer())

        index = ir.IntType(32)
        scales = builder.insert_element(vector(ir.Undefined), arguments[2], index(0))
        scales = builder.shuffle_vector(scales, scales, ir.VectorType(index, LANES)(None))
        address = builder.gep(as_vectors(0), [arguments[1]])
        whole = isinstance(target.dtype, types.Integer)
        times, plus = (builder.mul, builder.add) if whole else (builder.fmul, builder.fadd)
        change = times(scales, builder.load(as_vectors(3), align=alignment))
        total = plus(builder.load(address, align=alignment), change)
        builder.store(total, address, align=alignment)

    return types.void(target, types.intp, target.dtype, source), generate


add_scaled = intrinsic(_add_scaled)
