"""Numba kernels: arrays and scalars in, arrays out. Callers validate; kernels trust."""
