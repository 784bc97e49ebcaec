"""LaTeX as SVG outlines, kept in the user's cache since typesetting takes some 40 ms a formula."""

import contextlib
import hashlib
import importlib.util
import json
import re
import threading
from collections.abc import Callable, Iterator
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

import platformdirs

from simulator.errors import InputError

SIZE = 100  # of the font, in all that is typeset here
_LAYOUT_VERSION = 3  # of what `_laid_out` stores in the cache
# ziamath would space a sign like a subtraction and ~ like a sign, and would make the brackets
# around a sum ten lines tall.
_SIGN = re.compile(r"((?:[=(<>]|\\approx|\\to)\s*)([-+]|\\pm\b)")
_DRAWN_FROM = re.compile(r"\\sim(?![A-Za-z])")
_LARGE_OPERATOR = re.compile("<mo>(&#x022(?:0F|10|11|C[0-3]);)")
_ZIAMATH_LOCK = threading.Lock()  # ziamath reads its font through one shared file position
Box = tuple[float, float, float, float]  # left, top, right, bottom; the baseline is at 0


class Symbols(NamedTuple):
    """All the symbols of one group."""

    group: int
    svg: str  # elements that take their colour from their parent
    box: Box


class Words(NamedTuple):
    """A number or some words, to be written in the maths font so that they stay text."""

    group: int
    text: str
    size: float
    x: float
    y: float
    box: Box


class FormulaLayout(NamedTuple):
    box: Box
    symbols: tuple[Symbols, ...]
    words: tuple[Words, ...]


@cache
def _ziamath_folder() -> Path:
    """ziamath's folder, found without importing it, which is slow and not needed once all is
    cached."""
    spec = importlib.util.find_spec("ziamath")
    assert spec
    return Path(str(spec.origin)).parent


def maths_font() -> bytes:
    return (_ziamath_folder() / "fonts" / "STIXTwoMath-Regular.ttf").read_bytes()


def _cached(key: str, suffix: str, ending: bytes, make: Callable[[], bytes]) -> bytes:
    """A file that lacks its `ending` was cut short, and is made again."""
    stamped = f"{_ziamath_folder().stat().st_mtime_ns} {key}".encode(errors="replace")
    folder = platformdirs.user_cache_path("boltzmann-studio") / "formulas"
    path = folder / f"{hashlib.sha256(stamped).hexdigest()[:24]}{suffix}"
    with contextlib.suppress(OSError):
        if (cached := path.read_bytes()).endswith(ending):
            return cached
    made = make()
    with contextlib.suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        path.write_bytes(made)
    return made


@contextlib.contextmanager
def _ziamath() -> Iterator[Any]:
    with _ZIAMATH_LOCK:
        import ziamath

        ziamath.config.svg2 = False
        try:
            yield ziamath
        except InputError:
            raise
        except Exception as error:  # the converter has an error class for each kind of mistake
            raise InputError(f"this LaTeX cannot be typeset ({type(error).__name__})") from None


@cache
def outline_of(latex: str) -> bytes:
    """A formula as SVG, in the SVG 1.1 that Qt reads."""

    def make() -> bytes:
        with _ziamath() as ziamath:
            return str(ziamath.Latex(latex, size=SIZE, inline=True, margin=4).svg()).encode()

    return _cached(latex, ".svg", b"</svg>", make)


def grouped(latex: str, group: int) -> str:
    """`latex`, marked so that `layout_of` keeps its symbols apart. Groups count from 1."""
    return f"\\textcolor{{#ab{group:04d}}}{{{latex}}}"


@lru_cache(maxsize=2048)
def layout_of(latex: str, inline: bool) -> FormulaLayout:
    """A formula in parts that can be coloured and pointed at. Fractions and sums are smaller if it
    is `inline`."""
    key = f"{_LAYOUT_VERSION} {inline} {latex}"
    box, symbols, words = json.loads(
        _cached(key, ".json", b"\n", partial(_laid_out, latex, inline))
    )
    return FormulaLayout(box, tuple(Symbols(*s) for s in symbols), tuple(Words(*w) for w in words))


def _laid_out(latex: str, inline: bool) -> bytes:
    drawings: dict[int, ElementTree.Element] = {}
    boxes: dict[int, list[Box]] = {}
    words = []
    with _ziamath() as ziamath:
        spaced = _DRAWN_FROM.sub(r"\g<0>\\;", _SIGN.sub(r"\1{\2}", latex))
        mathml = ziamath.tex.tex2mml(spaced, inline)
        formula = ziamath.Math(_LARGE_OPERATOR.sub(r'<mo stretchy="false">\1', mathml), SIZE)
        _refuse_raw_commands(formula.mathml)
        for node, x, y in _leaves(formula.node, 0, 0):
            group = _group_of(node)
            if _is_words(node):
                start = x + node.nodexy[0][0]
                box = _box_of(node, x, y)
                words.append(Words(group, node.string, node.glyphsize, start, y, box))
            else:
                node.draw(x, y, drawings.setdefault(group, ElementTree.Element("g")))
                boxes.setdefault(group, []).append(_box_of(node, x, y))
        whole = _box_of(formula.node, 0, 0) if boxes or words else (0, 0, 0, 0)
    symbols = [Symbols(g, _uncoloured(svg), _around(boxes[g])) for g, svg in drawings.items()]
    whole = _around([whole, *(part.box for part in symbols), *(part.box for part in words)])
    return f"{json.dumps([whole, symbols, words])}\n".encode()


def _refuse_raw_commands(mathml: ElementTree.Element) -> None:
    """The converter passes on a command that it does not know, to be printed as it was typed."""
    for text in mathml.itertext():
        if command := re.search(r"\\[A-Za-z]+", text):
            raise InputError(f"this LaTeX cannot be typeset: {command[0][:40]} is not known here")


def _leaves(node: Any, x: float, y: float) -> Iterator[tuple[Any, float, float]]:
    """ziamath's glyphs, rules and runs of words under `node`, each with its place."""
    if getattr(node, "phantom", False):
        return
    if _is_words(node) or not hasattr(node, "nodexy"):
        yield node, x, y
        return
    for (right, down), child in zip(node.nodexy, node.nodes, strict=False):
        yield from _leaves(child, x + right, y + down)


def _is_words(node: Any) -> bool:
    """Digits in sub- and superscripts are symbols, since the font has other shapes for them."""
    if node.mtag not in ("mn", "mtext") or not node.nodes or node.nodes[0].phantom:
        return False
    if node.mtag == "mn":
        return bool(re.fullmatch(r"[\d.]+", node.string)) and node.glyphsize == SIZE
    variant = node.style.mathvariant
    return bool(node.string.strip()) and not variant.bold


def _group_of(node: Any) -> int:
    marked = re.fullmatch(r"#ab(\d{4})", str(node.style.mathcolor))
    return int(marked[1]) if marked else 0


def _box_of(node: Any, x: float, y: float) -> Box:
    box = node.bbox
    return x + box.xmin, y - box.ymax, x + box.xmax, y - box.ymin


def _around(boxes: list[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def _uncoloured(drawing: ElementTree.Element) -> str:
    svg = ElementTree.tostring(drawing, encoding="unicode")
    return re.sub(r'(fill|stroke)="(black|#ab\d{4})"', r'\1="currentColor"', svg)
