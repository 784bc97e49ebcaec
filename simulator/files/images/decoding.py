"""Image files as examples: grey, of one size, and with the ink as on."""

import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageOps

from simulator.arrays import Array, Bools, Bytes, Floats, frozen
from simulator.deep.examples import Examples, as_examples
from simulator.errors import InputError
from simulator.files.error_messages import naming
from simulator.files.progress import report
from simulator.files.read_options import ReadOptions

SUFFIXES = {
    ".png",
    ".jpg",
    ".jpeg",
    ".bmp",
    ".gif",
    ".tif",
    ".tiff",
    ".webp",
    ".pbm",
    ".pgm",
    ".ppm",
}
_PILLOW_FORMATS = (
    "PNG",
    "JPEG",
    "BMP",
    "GIF",
    "TIFF",
    "WEBP",
    "PPM",
)  # none of which runs a program
_MOST_IMAGES = 200_000
_MOST_PIXELS = 64_000_000
_LARGEST_UNSCALED_SIDE = 64
_DEFAULT_SIDE = 28
_WIDEST = 256
_MOSTLY = 0.75  # of a border, for it to show the background
_CLEAR = 0.95
_WHITES = (1, 255, 1023, 4095, 16383, 65535)
_EXIF_ORIENTATION = 0x0112  # values above 4 mean a quarter turn


def is_image(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES


def _natural_order(path: Path) -> list[object]:
    """A sort key by which 2.png comes before 10.png."""
    return [int(p) if k % 2 else p for k, p in enumerate(re.split(r"([0-9]{1,18})", str(path)))]


def _files_in(folder: Path) -> Iterator[Path]:
    for path in folder.rglob("*"):
        parts = path.relative_to(folder).parts
        if not any(part.startswith((".", "__MACOSX")) for part in parts) and path.is_file():
            yield path


def _images_and_labels(
    paths: Sequence[Path], add_note: Callable[[str], None]
) -> tuple[list[Path], list[str] | None]:
    """The images, and the name of the subfolder that each is in."""
    root = paths[0] if len(paths) == 1 and paths[0].is_dir() else paths[0].parent
    files = []
    for path in paths:
        for file in _files_in(path) if path.is_dir() else [path]:
            files.append(file)
            if len(files) > _MOST_IMAGES:
                raise InputError(f"there are more than the limit of {_MOST_IMAGES:,} files")
    images = sorted(filter(is_image, files), key=_natural_order)
    if not images:
        if any(file.suffix.lower() in (".heic", ".heif") for file in files):
            raise InputError("it holds HEIC photos, which are not read; export them as PNG or JPEG")
        raise InputError("it holds no images (PNG, JPEG, BMP, GIF, TIFF, WebP or PNM)")
    if others := [file.name for file in files if not is_image(file)]:
        add_note(f"Files that are not images are left out: {len(others):,}, such as {others[0]}.")
    unlabelled = [image for image in images if image.parent == root or root not in image.parents]
    if unlabelled and len(unlabelled) < len(images):
        raise InputError(
            f"{unlabelled[0].name} is in no subfolder, so unlike the others it has no label"
        )
    return images, None if unlabelled else [image.parent.name for image in images]


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    with naming(path.name), path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        try:
            with Image.open(file, formats=_PILLOW_FORMATS) as image:
                if image.width * image.height > _MOST_PIXELS:
                    raise Image.DecompressionBombError
                yield image
        except Image.DecompressionBombError:
            raise InputError(f"it exceeds the limit of {_MOST_PIXELS:,} pixels") from None
        except Exception:  # each of Pillow's decoders has errors of its own
            raise InputError("this image is damaged, or of a kind that is not read") from None


class _Survey(NamedTuple):
    """An image's upright (width, height), and its largest value if it has more than 8 bits."""

    size: tuple[int, int]
    peak: float | None
    has_pages: bool
    transparent: bool


def _survey(path: Path) -> _Survey:
    with _opened(path) as image:
        # Pillow gives a TIFF's size upright, and any other's as it is stored.
        turned = image.format != "TIFF" and image.getexif().get(_EXIF_ORIENTATION, 1) > 4
        size = image.size[::-1] if turned else image.size
        has_pages = image.format != "MPO" and getattr(image, "is_animated", False)
        peak = float(_deep_values(image).max()) if _is_deep(image) else None
        transparent = image.has_transparency_data and (
            np.asarray(image.convert("RGBA").getchannel("A")).min() < 255
        )
        return _Survey(size, peak, has_pages, transparent)


def _is_deep(image: Image.Image) -> bool:
    return image.mode.startswith(("I", "F"))


def _deep_values(image: Image.Image) -> Array:
    return np.nan_to_num(np.asarray(image, np.float32), posinf=0)


def _common_size(sizes: list[tuple[int, int]], width: int | None) -> tuple[int, int]:
    """The (width, height) that all the images are scaled to."""
    commonest = Counter(sizes).most_common(1)[0][0]
    if width is None and max(commonest) <= _LARGEST_UNSCALED_SIDE:
        return commonest
    scale = width / commonest[0] if width else _DEFAULT_SIDE / max(commonest)
    size = max(1, round(commonest[0] * scale)), max(1, round(commonest[1] * scale))
    if max(size) > _WIDEST or len(sizes) * size[0] * size[1] > 2**30:
        raise InputError(f"pictures of {size[0]} × {size[1]} are too large; choose a smaller width")
    return size


def _grey(image: Image.Image, white: float) -> Image.Image:
    """The image in 8-bit grey. Whatever is transparent becomes the shade that the rest stands out
    against."""
    if _is_deep(image):
        values = _deep_values(image)
        return Image.fromarray(np.rint(values.clip(0, white) * (255 / white)).astype(np.uint8))
    if not image.has_transparency_data:
        return image.convert("L")
    grey, alpha = image.convert("RGBA").convert("LA").split()
    weights = np.asarray(alpha, np.float32)
    dark = (np.asarray(grey) * weights).sum() < 128 * weights.sum()
    return Image.composite(grey, Image.new("L", grey.size, 255 if dark else 0), alpha)


def _light_share(grey: Image.Image) -> float:
    """The share of the border that is light."""
    levels = np.asarray(grey)
    return float((np.hstack([levels[0], levels[-1], levels[:, 0], levels[:, -1]]) > 127).mean())


def _fitted(grey: Image.Image, size: tuple[int, int]) -> Image.Image:
    scale = min(size[0] / grey.width, size[1] / grey.height)
    fitted = max(1, round(grey.width * scale)), max(1, round(grey.height * scale))
    return grey.resize(fitted, Image.Resampling.BOX)


def _centred(grey: Image.Image, size: tuple[int, int], light: bool) -> Bytes:
    canvas = Image.new("L", size, 255 if light else 0)
    canvas.paste(grey, ((size[0] - grey.width) // 2, (size[1] - grey.height) // 2))
    return np.asarray(canvas)


def _white(peak: float | None, given: float | None, add_note: Callable[[str], None]) -> float:
    """The value that is white in images of more than 8 bits, whose largest is `peak`. A camera of
    12 bits writes files of 16."""
    if peak is None or given is not None:
        return given or 255
    white = next((white for white in _WHITES if peak <= white), peak)
    if white not in (1, 255, 65535):
        add_note(f"The value {white:,g} is taken for white; for another, give --read white=N.")
    return white


def _has_dark_ink(light_borders: Floats, greys: list[Image.Image], images: list[Path]) -> Bools:
    """For each image. They share one answer, since a glyph may fill its own border, unless every
    one of them has a clear margin to be judged by."""
    light = light_borders >= _MOSTLY
    if all(image.suffix.lower() == ".pbm" for image in images):  # where 1 means black
        return np.full(len(images), (light_borders > 1 - _MOSTLY).any())
    if light.all() or (np.maximum(light_borders, 1 - light_borders) >= _CLEAR).all():
        return light
    mostly_light = np.mean([(np.asarray(grey) > 127).mean() for grey in greys]) > 0.5
    return np.full(len(images), light.any() and mostly_light)


def read_images(
    paths: Sequence[Path], options: ReadOptions, add_note: Callable[[str], None]
) -> Examples:
    """The examples in image files and folders. Each image is scaled to fit the commonest size,
    keeping its shape."""
    images, labels = _images_and_labels(paths, add_note)
    surveys: list[_Survey] = []
    for image in images:
        report(len(surveys) / len(images) / 4)
        surveys.append(_survey(image))
    sizes = [survey.size for survey in surveys]
    size = _common_size(sizes, options.width)
    peak = max((survey.peak for survey in surveys if survey.peak is not None), default=None)
    white = _white(peak, options.white, add_note)
    greys: list[Image.Image] = []
    light_shares = np.empty(len(images))
    for k, image in enumerate(images):
        report(0.25 + 0.75 * k / len(images))
        with _opened(image) as opened:
            grey = _grey(ImageOps.exif_transpose(opened), white)
        light_shares[k] = _light_share(grey)
        greys.append(_fitted(grey, size))
    inverted = _has_dark_ink(light_shares, greys, images)
    transparent = np.array([survey.transparent for survey in surveys])
    inverted[transparent] = light_shares[transparent] >= _MOSTLY  # `_grey` chose their background
    inverted &= options.polarity == "auto"
    levels = np.empty((len(images), size[1], size[0]), np.uint8)
    for k, grey in enumerate(greys):
        canvas = _centred(grey, size, light=inverted[k] or light_shares[k] >= _MOSTLY)
        levels[k] = 255 - canvas if inverted[k] else canvas
    if paged := [image.name for image, s in zip(images, surveys, strict=True) if s.has_pages]:
        add_note(
            f"Only the first page or frame is read: {len(paged):,} of {len(images):,} images, "
            f"such as {paged[0]}."
        )
    if resized := sum(other != size for other in sizes):
        add_note(f"Scaled to {size[0]} × {size[1]}: {resized:,} of {len(images):,} images.")
    if inverted.any():
        add_note(
            f"Inverted, so that dark ink is on: {inverted.sum():,} of {len(images):,} images; "
            "to keep bright as on, give --read polarity=keep."
        )
    return as_examples(Examples(frozen(levels.reshape(len(images), -1)), size[::-1]), labels)
