"""Kernels that draw thousands of edges and neurons, where QPainter would take far too long.

Images are (height, width) premultiplied 0xAARRGGBB; colours are opaque 0xFFRRGGBB.
"""

import math
import threading

import numpy as np

from simulator.arrays import Array, Floats
from simulator.kernels.jit import inlined, kernel

compiled = threading.Event()


@inlined
def _over(pixel: np.uint32, colour: np.uint32, opacity: float) -> np.uint32:
    """Blend all four channels at once, each in 16 bits of one 64-bit word."""
    mask, share = np.uint64(0x00FF00FF00FF00FF), np.uint64(np.int64(opacity * 256.0))
    below = (np.uint64(pixel) | np.uint64(pixel) << np.uint64(24)) & mask
    above = (np.uint64(colour) | np.uint64(colour) << np.uint64(24)) & mask
    mixed = above * share + below * (np.uint64(256) - share) + np.uint64(0x0080008000800080)
    mixed = mixed >> np.uint64(8) & mask
    return np.uint32(mixed | mixed >> np.uint64(24))


@kernel
def draw_lines(
    image: Array, ends: Floats, widths: Floats, opacities: Floats, colours: Array
) -> None:
    """Antialiased lines between `ends` (m, 4): x0, y0, x1, y1. They may leave the image."""
    height, width = image.shape
    pixels = image.reshape(-1)
    for line in range(len(ends)):
        a0, b0, a1, b1 = ends[line, 0], ends[line, 1], ends[line, 2], ends[line, 3]
        # Walk along the longer direction, a, and cover a short span of the other, b.
        a_size, b_size, a_stride, b_stride = width, height, 1, width
        if abs(b1 - b0) > abs(a1 - a0):
            a0, b0, a1, b1 = b0, a0, b1, a1
            a_size, b_size, a_stride, b_stride = height, width, width, 1
        if a1 < a0:
            a0, b0, a1, b1 = a1, b1, a0, b0
        if a1 - a0 < 1.0:
            continue
        slope = (b1 - b0) / (a1 - a0)
        half = 0.5 * widths[line] * math.sqrt(1.0 + slope * slope)
        colour, opacity = colours[line], opacities[line]
        for a in range(max(0, int(a0)), min(a_size, int(a1))):
            centre = b0 + slope * (a + 0.5 - a0)
            low, high = centre - half, centre + half
            for b in range(max(0, int(low)), min(b_size, int(high + 1.0))):
                cover = max(0.0, min(high, b + 1.0) - max(low, float(b)))
                place = np.uint64(a * a_stride + b * b_stride)
                pixels[place] = _over(pixels[place], colour, opacity * cover)


@kernel
def draw_marks(
    image: Array, centres: Floats, radius: float, squares: Array, fills: Array, rims: Array
) -> None:
    """A disc, or where `squares` says so a square, at each of `centres` (n, 2), with a rim."""
    height, width = image.shape
    rim = max(0.8, radius / 5)
    for mark in range(len(centres)):
        x, y = centres[mark, 0], centres[mark, 1]
        for row in range(max(0, int(y - radius - 1)), min(height, int(y + radius + 2))):
            for column in range(max(0, int(x - radius - 1)), min(width, int(x + radius + 2))):
                dx, dy = abs(column + 0.5 - x), abs(row + 0.5 - y)
                distance = max(dx, dy) if squares[mark] else math.sqrt(dx * dx + dy * dy)
                depth = radius + 0.5 - distance
                pixel = _over(image[row, column], rims[mark], min(1.0, max(0.0, depth)))
                image[row, column] = _over(pixel, fills[mark], min(1.0, max(0.0, depth - rim)))


def compile_kernels() -> None:
    image, colours = np.zeros((1, 1), np.uint32), np.zeros(0, np.uint32)
    draw_lines(image, np.zeros((0, 4)), np.zeros(0), np.zeros(0), colours)
    draw_marks(image, np.zeros((0, 2)), 1.0, np.zeros(0, bool), colours, colours)
    compiled.set()
