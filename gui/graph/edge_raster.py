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
    mask = np.uint64(0x00FF00FF00FF00FF)
    share = np.uint64(np.int64(opacity * 256.0))
    below = (np.uint64(pixel) | np.uint64(pixel) << np.uint64(24)) & mask
    above = (np.uint64(colour) | np.uint64(colour) << np.uint64(24)) & mask
    mixed = above * share + below * (np.uint64(256) - share) + np.uint64(0x0080008000800080)
    mixed = mixed >> np.uint64(8) & mask
    return np.uint32(mixed | mixed >> np.uint64(24))


@inlined
def _walk(
    ends: Floats, width: int, height: int
) -> tuple[float, float, float, float, int, int, int, int]:
    """A line's ends along its longer direction, a, rising, and across it, b; then the image's
    sizes and strides in a and b."""
    x0 = ends[0]
    y0 = ends[1]
    x1 = ends[2]
    y1 = ends[3]
    steep = abs(y1 - y0) > abs(x1 - x0)
    if (y1 < y0) if steep else (x1 < x0):
        x0, x1 = x1, x0
        y0, y1 = y1, y0
    if steep:
        return y0, x0, y1, x1, height, width, width, 1
    return x0, y0, x1, y1, width, height, 1, width


@inlined
def _crossing(start: float, slope: float, a0: int, a1: int, size: int) -> tuple[int, int]:
    """The part of a0 ≤ a < a1 over which b = start + slope a stays clear of the image's rim."""
    if abs(slope) < 1e-9:
        return (a0, a1) if 0.5 <= start <= size - 2.5 else (0, 0)
    enters = (0.5 - start) / slope
    leaves = (size - 2.5 - start) / slope
    first = max(float(a0), min(enters, leaves) + 1)
    last = min(float(a1), max(enters, leaves))
    return (int(first), int(last)) if first < last else (0, 0)


@kernel
def draw_hairlines(image: Array, ends: Floats, inks: Floats, signs: Array, colours: Array) -> None:
    """Fill a blank image with a crowd of one-pixel lines, several times faster than `draw_lines`.

    Each line adds its ink to two pixels a step (Wu's method): to a pixel's low half if its sign is
    positive, the high half if negative, and both if zero. Only then are the sums turned into the
    two `colours`, with opacity s / (s + ½) for a total ink of s.
    """
    height, width = image.shape
    pixels = image.reshape(-1)
    full = 512
    for line in range(len(ends)):
        a0, b0, a1, b1, a_size, b_size, a_stride, b_stride = _walk(ends[line], width, height)
        if a1 - a0 < 1.0:
            continue
        slope = (b1 - b0) / (a1 - a0)
        start = b0 + slope * (0.5 - a0) - 0.5
        first, last = _crossing(start, slope, max(0, int(a0)), min(a_size, int(a1)), b_size)
        halves = 1 if signs[line] > 0 else 1 << 16 if signs[line] < 0 else 1 << 16 | 1
        ink = int(full * inks[line] * math.sqrt(1.0 + slope * slope) + 0.5)
        b = int((start + slope * first) * 2.0**32)  # fixed point
        step = int(slope * 2.0**32)
        for a in range(first, last):
            place = a * a_stride + (b >> 32) * b_stride
            spill = ink * (b & 0xFFFFFFFF) >> 32
            pixels[np.uint64(place)] += (ink - spill) * halves
            pixels[np.uint64(place + b_stride)] += spill * halves
            b += step
    red = (colours >> 16 & 255).astype(np.float32)
    green = (colours >> 8 & 255).astype(np.float32)
    blue = (colours & 255).astype(np.float32)
    red0 = red[0]
    red1 = red[1]
    green0 = green[0]
    green1 = green[1]
    blue0 = blue[0]
    blue1 = blue[1]
    for place in range(len(pixels)):
        plus = np.float32(np.int32(pixels[place] & 0xFFFF))
        minus = np.float32(np.int32(pixels[place] >> 16))
        share = np.float32(1) / (plus + minus + np.float32(full / 2))
        plus *= share
        minus *= share
        pixels[place] = (
            np.int32((plus + minus) * np.float32(255)) << 24
            | np.int32(plus * red0 + minus * red1) << 16
            | np.int32(plus * green0 + minus * green1) << 8
            | np.int32(plus * blue0 + minus * blue1)
        )


@kernel
def draw_lines(
    image: Array, ends: Floats, widths: Floats, opacities: Floats, colours: Array, dashes: Floats
) -> None:
    """Antialiased lines between `ends` (m, 4): x0, y0, x1, y1. They may leave the image.
    `dashes` (m, 2) has the length of a dash and of a gap, which is zero for a solid line."""
    height, width = image.shape
    pixels = image.reshape(-1)
    for line in range(len(ends)):
        a0, b0, a1, b1, a_size, b_size, a_stride, b_stride = _walk(ends[line], width, height)
        if a1 - a0 < 1.0:
            continue
        slope = (b1 - b0) / (a1 - a0)
        stretch = math.sqrt(1.0 + slope * slope)
        half = 0.5 * widths[line] * stretch
        colour = colours[line]
        opacity = opacities[line]
        gap = dashes[line, 1]
        period = dashes[line, 0] + dashes[line, 1]
        for a in range(max(0, int(a0)), min(a_size, int(a1))):
            centre = b0 + slope * (a + 0.5 - a0)
            low, high = centre - half, centre + half
            for b in range(max(0, int(low)), min(b_size, int(high + 1.0))):
                cover = max(0.0, min(high, b + 1.0) - max(low, float(b)))
                if gap > 0:
                    turns = (a + 0.5 - a0 + slope * (b + 0.5 - b0)) / (stretch * period)
                    from_gap = abs(turns - np.floor(turns) - 0.5) * period - gap / 2
                    cover *= min(1.0, max(0.0, from_gap + 0.5))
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
                dx = abs(column + 0.5 - x)
                dy = abs(row + 0.5 - y)
                distance = max(dx, dy) if squares[mark] else math.sqrt(dx * dx + dy * dy)
                depth = radius + 0.5 - distance
                pixel = _over(image[row, column], rims[mark], min(1.0, max(0.0, depth)))
                image[row, column] = _over(pixel, fills[mark], min(1.0, max(0.0, depth - rim)))


def compile_kernels() -> None:
    image = np.zeros((1, 1), np.uint32)
    colours = np.zeros(0, np.uint32)
    draw_lines(image, np.zeros((0, 4)), np.zeros(0), np.zeros(0), colours, np.zeros((0, 2)))
    draw_hairlines(image, np.zeros((0, 4)), np.zeros(0), np.zeros(0), np.zeros(2, np.uint32))
    draw_marks(image, np.zeros((0, 2)), 1.0, np.zeros(0, bool), colours, colours)
    compiled.set()
