"""LaTeX as SVG outlines, kept in the user's cache since typesetting takes some 40 ms a formula."""

import contextlib
import hashlib
import importlib.util
import threading
from functools import cache
from pathlib import Path

import platformdirs

from simulator.errors import InputError

_ONE_AT_A_TIME = threading.Lock()  # ziamath reads its font through one shared file position


@cache
def _package() -> Path:
    """Found without importing it, which is slow and not needed once all is cached."""
    spec = importlib.util.find_spec("ziamath")
    assert spec
    return Path(str(spec.origin)).parent


def maths_font() -> bytes:
    return (_package() / "fonts" / "STIXTwoMath-Regular.ttf").read_bytes()


@cache
def outline_of(source: str) -> bytes:
    """SVG at a size of 100, in the SVG 1.1 that Qt reads."""
    key = f"{_package().stat().st_mtime_ns} {source}".encode(errors="replace")
    folder = platformdirs.user_cache_path("boltzmann-studio") / "formulas"
    path = folder / f"{hashlib.sha256(key).hexdigest()[:24]}.svg"
    with contextlib.suppress(OSError):
        if (kept := path.read_bytes()).endswith(b"</svg>"):
            return kept
    outline = _typeset(source)
    with contextlib.suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        path.write_bytes(outline)
    return outline


def _typeset(source: str) -> bytes:
    with _ONE_AT_A_TIME:
        import ziamath

        ziamath.config.svg2 = False
        try:
            return str(ziamath.Latex(source, size=100, inline=True, margin=4).svg()).encode()
        except Exception as error:  # the converter has an error class for each kind of slip
            raise InputError(f"this LaTeX cannot be typeset ({type(error).__name__})") from None
