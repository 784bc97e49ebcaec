"""LaTeX as SVG outlines, kept in the user's cache since typesetting takes some 40 ms a formula."""

import contextlib
import hashlib
import importlib.util
import threading
from functools import cache
from pathlib import Path

import platformdirs

from simulator.errors import InputError

_ZIAMATH_LOCK = threading.Lock()  # ziamath reads its font through one shared file position


@cache
def _ziamath_folder() -> Path:
    """ziamath's folder, found without importing it, which is slow and not needed once all is
    cached."""
    spec = importlib.util.find_spec("ziamath")
    assert spec
    return Path(str(spec.origin)).parent


def maths_font() -> bytes:
    return (_ziamath_folder() / "fonts" / "STIXTwoMath-Regular.ttf").read_bytes()


@cache
def outline_of(latex: str) -> bytes:
    """A formula as SVG at a size of 100, in the SVG 1.1 that Qt reads."""
    key = f"{_ziamath_folder().stat().st_mtime_ns} {latex}".encode(errors="replace")
    folder = platformdirs.user_cache_path("boltzmann-studio") / "formulas"
    path = folder / f"{hashlib.sha256(key).hexdigest()[:24]}.svg"
    with contextlib.suppress(OSError):
        if (cached := path.read_bytes()).endswith(b"</svg>"):
            return cached
    outline = _typeset(latex)
    with contextlib.suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        path.write_bytes(outline)
    return outline


def _typeset(latex: str) -> bytes:
    with _ZIAMATH_LOCK:
        import ziamath

        ziamath.config.svg2 = False
        try:
            return str(ziamath.Latex(latex, size=100, inline=True, margin=4).svg()).encode()
        except Exception as error:  # the converter has an error class for each kind of mistake
            raise InputError(f"this LaTeX cannot be typeset ({type(error).__name__})") from None
