"""The width of `simd`'s values, which both it and its intrinsics need."""

LANES = 32
