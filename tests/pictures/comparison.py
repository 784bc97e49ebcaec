"""Compares a picture with its reference, forgiving what differs between machines.

Antialiasing, hinting and rounding move ink by less than a pixel, and change its weight a little.
So both pictures are blurred, and a pixel is wrong only if its colour lies well outside
the range of the 3 × 3 pixels around the same place in the other picture. That is asked both ways,
to find ink that has gone as well as ink that has come. Wrong pixels are counted, not averaged,
so that a thin curve matters as much in a large picture as in a small one.
"""

from pathlib import Path

import numpy as np
from PIL import Image, ImageOps
from scipy import ndimage

REFERENCES = Path(__file__).parent / "references"
# For each blur, as a standard deviation in pixels, the tolerance in each colour channel, of 255.
# The first finds thin lines, and the second pale areas.
TOLERANCES = {1.2: 44, 4.0: 22}
MOST_WRONG_PIXELS = 8


def wrong_pixels(expected, actual):
    """A boolean array (height, width), for two RGB pictures of one size."""
    wrong = np.zeros((expected.height, expected.width), bool)
    for blur, tolerance in TOLERANCES.items():
        first = _blurred(expected, blur)
        second = _blurred(actual, blur)
        wrong |= _out_of_range(first, second, tolerance)
        wrong |= _out_of_range(second, first, tolerance)
    return wrong


def _blurred(picture, blur):
    return ndimage.gaussian_filter(np.asarray(picture, np.float32), blur, truncate=2, axes=(0, 1))


def _out_of_range(colours, other, tolerance):
    darkest = ndimage.minimum_filter(other, 3, axes=(0, 1)) - tolerance
    lightest = ndimage.maximum_filter(other, 3, axes=(0, 1)) + tolerance
    return ((colours < darkest) | (colours > lightest)).any(axis=2)


def mismatch(expected, actual):
    """How the pictures differ, in words, or None if they match."""
    if actual.size != expected.size:
        return f"its size is {actual.size}, not {expected.size}"
    count = int(wrong_pixels(expected, actual).sum())
    return f"{count} pixels are wrong" if count > MOST_WRONG_PIXELS else None


def compare_folder(folder, pictures, differences=None):
    """A line for each fault of `pictures`, by name, against the references in `folder`.

    Those that differ are also drawn, if there is a folder for `differences`.
    """
    stored = {path.stem for path in folder.glob("*.png")}
    faults = [f"{name}: there is no reference" for name in sorted(pictures.keys() - stored)]
    faults += [f"{name}: it is no longer drawn" for name in sorted(stored - pictures.keys())]
    for name in sorted(stored & pictures.keys()):
        expected = read_reference(folder / f"{name}.png")
        if fault := mismatch(expected, pictures[name]):
            faults.append(f"{name}: {fault}")
            if differences:
                _write_difference(expected, pictures[name], differences, name)
    return faults


def _write_difference(expected, actual, folder, name):
    """Write NAME-expected.png, NAME-actual.png, and NAME-difference.png with faults in red."""
    folder.mkdir(parents=True, exist_ok=True)
    expected.save(folder / f"{name}-expected.png")
    actual.save(folder / f"{name}-actual.png")
    faded = ImageOps.colorize(expected.convert("L"), "darkgrey", "white")
    wrong = wrong_pixels(expected, actual.crop((0, 0, *expected.size)))
    faded.paste("red", mask=Image.fromarray(wrong))
    faded.save(folder / f"{name}-difference.png")


def read_reference(path):
    with Image.open(path) as picture:
        return picture.convert("RGB")


def write_reference(picture, path):
    """In 256 colours, which more than halves the file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    picture.quantize(256, Image.Quantize.MAXCOVERAGE).save(path, optimize=True)
