"""A lecturer's own slides: a PDF or a picture, held in memory and drawn a page at a time."""

from __future__ import annotations

import hashlib
import io
import math
import threading
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from simulator.errors import InputError
from simulator.files.error_messages import naming

if TYPE_CHECKING:
    from PIL import Image

MOST_BYTES = 200 * 2**20
MOST_PAGES = 500
_MOST_PIXELS = 50_000_000
_PICTURE_FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF")
PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".gif", ".bmp", ".tif", ".tiff")
_PDF_HEADER_BYTES = 1024  # within which a PDF must say that it is one
_PASSWORD_ERRORS = (4, 5)  # PDFium's codes
Part = tuple[float, float, float, float]  # left, top, right and bottom, as shares of a page
WHOLE: Part = (0, 0, 1, 1)
PDFIUM_LOCK = threading.RLock()  # PDFium may be in only one thread at a time


@contextmanager
def opened_pdf(contents: bytes) -> Iterator[Any]:
    """Afresh for each use, since an open document keeps each font and picture that it draws."""
    import pypdfium2

    with PDFIUM_LOCK:
        try:
            with closing(pypdfium2.PdfDocument(contents)) as document:
                yield document
        except pypdfium2.PdfiumError as error:
            # The code may be left over from another file.
            if error.err_code in _PASSWORD_ERRORS and b"/Encrypt" in contents:
                raise InputError("this PDF is locked; export it again without a password") from None
            raise InputError("this PDF is damaged, or has no pages; export it again") from None


@contextmanager
def _opened_picture(contents: bytes) -> Iterator[Image.Image]:
    from PIL import Image, ImageOps

    too_large = f"this picture exceeds the limit of {_MOST_PIXELS:,} pixels"
    with warnings.catch_warnings(action="ignore"):
        try:
            with Image.open(io.BytesIO(contents), formats=_PICTURE_FORMATS) as picture:
                if picture.width * picture.height > _MOST_PIXELS:
                    raise Image.DecompressionBombError
                yield ImageOps.exif_transpose(picture)
        except Image.DecompressionBombError:
            raise InputError(too_large) from None
        except Exception:  # each of Pillow's decoders has errors of its own
            raise InputError("this is damaged, or is neither a PDF nor a picture") from None


@dataclass(frozen=True)
class Deck:
    """The bytes are kept, so that exporting the file again cannot disturb a lecture."""

    contents: bytes = field(repr=False)
    sizes: tuple[tuple[float, float], ...] = field(repr=False)  # each page's width and height

    @classmethod
    def of(cls, contents: bytes) -> Deck:
        if not contents:
            raise InputError("the file is empty")
        if not _is_pdf(contents):
            with _opened_picture(contents) as picture:
                return cls(contents, (picture.size,))
        with opened_pdf(contents) as document:
            if len(document) > MOST_PAGES:
                raise InputError(
                    f"this PDF has {len(document):,} pages, and a lesson takes {MOST_PAGES}; "
                    "split it into lectures"
                )
            sizes = tuple(document.get_page_size(page) for page in range(len(document)))
        if not all(0 < side < math.inf for size in sizes for side in size):
            raise InputError("this PDF is damaged: a page has no size")
        return cls(contents, sizes)

    @classmethod
    def read(cls, path: Path) -> Deck:
        with naming(path):
            if path.exists() and not path.is_file():
                raise InputError("this is a folder or a device, and not a PDF or a picture")
            if (size := path.stat().st_size) > MOST_BYTES:
                raise InputError(
                    f"it has {size >> 20:,} MB, and the limit for slides is {MOST_BYTES >> 20}; "
                    "export it with smaller pictures, or split it"
                )
            return cls.of(path.read_bytes())

    @property
    def pages(self) -> int:
        return len(self.sizes)

    @property
    def is_pdf(self) -> bool:
        return _is_pdf(self.contents)

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.contents).hexdigest()[:12]

    def render(self, page: int, width: int, part: Part = WHOLE) -> Image.Image:
        """`part` of a page, counted from 1, as an RGB picture about `width` pixels wide."""
        from PIL import Image

        left, top, right, bottom = part
        across, down = self.sizes[page - 1]
        scale = max(width, 2) / (across * (right - left))
        if not self.is_pdf:
            with _opened_picture(self.contents) as picture:
                size = max(width, 1), max(round(scale * down * (bottom - top)), 1)
                box = left * across, top * down, right * across, bottom * down
                drawn = _in_colour(picture).resize(size, Image.Resampling.LANCZOS, box)
            return Image.alpha_composite(Image.new("RGBA", size, "white"), drawn).convert("RGB")
        margins = left * across, (1 - bottom) * down, (1 - right) * across, top * down
        with opened_pdf(self.contents) as document:
            bitmap = document[page - 1].render(scale, crop=margins, rev_byteorder=True)
            with closing(bitmap):
                rendered: Image.Image = bitmap.to_pil().convert("RGB")
                return rendered

    def text_of(self, page: int) -> str:
        """The words on a page, counted from 1. A picture has none."""
        if not self.is_pdf:
            return ""
        with opened_pdf(self.contents) as document:
            return " ".join(document[page - 1].get_textpage().get_text_bounded().split())


def _is_pdf(contents: bytes) -> bool:
    return b"%PDF-" in contents[:_PDF_HEADER_BYTES]


def _in_colour(picture: Image.Image) -> Image.Image:
    """Pillow would clip 16 bits of grey, rather than scale them."""
    if picture.mode.startswith("I;16"):
        picture = picture.point(lambda value: value / 257)
    return picture.convert("RGBA")
