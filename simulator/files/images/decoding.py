"""Image files as examples: grey, of one size, and with the ink as on."""

import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from simulator.arrays import Bytes, frozen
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


def _upright_size(path: Path) -> tuple[int, int]:
    with _opened(path) as image:
        return image.size[::-1] if image.getexif().get(_EXIF_ORIENTATION, 1) > 4 else image.size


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


def _grey(image: Image.Image) -> Image.Image:
    """The image in 8-bit grey. Whatever is transparent becomes the shade that the rest stands out
    against."""
    if image.mode.startswith(("I", "F")):
        values = np.nan_to_num(np.asarray(image, np.float32))
        white = 65535 if values.max() > 255 else 255 if values.max() > 1 else 1
        return Image.fromarray(np.rint(values.clip(0, white) * (255 / white)).astype(np.uint8))
    if not image.has_transparency_data:
        return image.convert("L")
    grey, alpha = image.convert("RGBA").convert("LA").split()
    weights = np.asarray(alpha, np.float32)
    dark = (np.asarray(grey) * weights).sum() < 128 * weights.sum()
    return Image.composite(grey, Image.new("L", grey.size, 255 if dark else 0), alpha)


def _has_light_background(grey: Image.Image) -> bool:
    levels = np.asarray(grey)
    border = np.hstack([levels[0], levels[-1], levels[:, 0], levels[:, -1]])
    return bool((border > 127).mean() >= 0.75)


def _levels(path: Path, size: tuple[int, int], may_invert: bool) -> tuple[Bytes, bool]:
    """One image's grey levels, centred in `size`, and whether it was inverted."""
    with _opened(path) as image:
        grey = _grey(ImageOps.exif_transpose(image))
    inverted = may_invert and _has_light_background(grey)
    if inverted:
        grey = ImageOps.invert(grey)
    scale = min(size[0] / grey.width, size[1] / grey.height)
    fitted = max(1, round(grey.width * scale)), max(1, round(grey.height * scale))
    canvas = Image.new("L", size, 255 if _has_light_background(grey) else 0)
    corner = (size[0] - fitted[0]) // 2, (size[1] - fitted[1]) // 2
    canvas.paste(grey.resize(fitted, Image.Resampling.BOX), corner)
    return np.asarray(canvas), inverted


def read_images(
    paths: Sequence[Path], options: ReadOptions, add_note: Callable[[str], None]
) -> Examples:
    """The examples in image files and folders. Each image is scaled to fit the commonest size,
    keeping its shape."""
    images, labels = _images_and_labels(paths, add_note)
    sizes: list[tuple[int, int]] = []
    for image in images:
        report(len(sizes) / len(images) / 4)
        sizes.append(_upright_size(image))
    size = _common_size(sizes, options.width)
    inverted = 0
    levels = np.empty((len(images), size[1], size[0]), np.uint8)
    for k, image in enumerate(images):
        report(0.25 + 0.75 * k / len(images))
        levels[k], flipped = _levels(image, size, options.polarity == "auto")
        inverted += flipped
    if resized := sum(other != size for other in sizes):
        add_note(f"Scaled to {size[0]} × {size[1]}: {resized:,} of {len(images):,} images.")
    if inverted:
        add_note(f"Inverted, so that dark ink is on: {inverted:,} of {len(images):,} images.")
    return as_examples(Examples(frozen(levels.reshape(len(images), -1)), size[::-1]), labels)
