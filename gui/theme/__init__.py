"""One visual language, as named colours and a scale. Views look both up each time they draw."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, lru_cache

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QIcon, QPen

from gui.theme.icons import GlyphIcon

FAMILY = "Inter"
_TEXT_PIXELS = 13
HALL_SIZE = (1920, 1080)  # the screen that the hall's sizes are given for
_HALL_TEXT_PIXELS = 28  # the least that the back row can read on it

_COLOURS = {  # light, dark
    "window": ("#eef0f4", "#12151b"),
    "card": ("#ffffff", "#1c2029"),
    "field": ("#f5f6f9", "#272c38"),
    "border": ("#d7dbe3", "#353c4b"),
    "ink": ("#1b2233", "#eef1f7"),
    "muted": ("#586174", "#a3adc0"),
    "faint": ("#a4abba", "#5f697e"),
    "accent": ("#4353d6", "#8f9cff"),
    "positive": ("#1f72c4", "#55a9ff"),  # signed values: blue and orange suit colour-blind eyes
    "negative": ("#e0700f", "#ff9b42"),
    "clamped": ("#0b8a6a", "#36cfa5"),  # the two phases
    "free": ("#a03fb8", "#dd8cf2"),
    "heat": ("#d1344b", "#ff7285"),
    "cyan": ("#0e93b5", "#4fd2f2"),
    "olive": ("#857a12", "#cfc44e"),
    "halo": ("#ffc21a", "#ffd24d"),
    "off": ("#ffffff", "#141820"),
    "on": ("#1b2233", "#f4f6fb"),
}


_BOLD = {
    "ink": ("#000000", "#ffffff"),
    "muted": ("#2f3747", "#d5dbe8"),
    "faint": ("#6d7587", "#8f99ae"),
    "border": ("#a9b0bf", "#596378"),
}
_CATEGORIES = ("accent", "negative", "clamped", "free", "heat", "cyan", "olive", "muted")


@dataclass
class _Look:
    name: str = "light"
    scale: float = 1.0
    bold: bool = False  # for a projector: thick lines and high contrast
    hall: bool = False  # a lesson is projected: fewer ticks, labels and digits, and no small text
    motion: bool = False  # slow steps are acted out; without it, and in stills, they show their end
    printing: bool = False  # a figure is being drawn, and not the screen

    @property
    def key(self) -> tuple[str, float, bool, bool]:
        """For caches of anything drawn."""
        return self.name, self.scale, self.bold, self.hall


look = _Look()


@contextmanager
def for_print(light: bool) -> Iterator[None]:
    """The look of a figure. Qt's own widgets keep their style sheet, which is slow to change."""
    name = look.name
    look.name = "light" if light else name
    look.printing = True
    try:
        yield
    finally:
        look.name = name
        look.printing = False


def hint(text: str) -> str:
    """Words about the mouse or the keys, which a figure and the hall leave out."""
    return "" if look.printing or look.hall else text


def share_of_hall(width: float, height: float) -> float:
    """The size of a screen, as a share of the one that the hall's sizes are given for."""
    return min(width / HALL_SIZE[0], height / HALL_SIZE[1])


def hall_scale(width: float, height: float) -> float:
    """The scale at which ordinary text on such a screen can just be read from the back row."""
    return math.ceil(_HALL_TEXT_PIXELS * share_of_hall(width, height)) / _TEXT_PIXELS


def legible(pixels: float) -> bool:
    """Whether text of this height may be written. In the hall, smaller text is left out."""
    return not look.hall or round(pixels) >= px(_TEXT_PIXELS)


def colour(name: str, opacity: float = 1.0) -> QColor:
    """Shared between callers, so not to be changed."""
    return _colour(
        ((look.bold and _BOLD.get(name)) or _COLOURS[name])[look.name == "dark"], opacity
    )


@lru_cache(maxsize=1024)
def _colour(code: str, opacity: float) -> QColor:
    result = QColor(code)
    if opacity != 1:
        result.setAlphaF(opacity)
    return result


def has_colour(name: str) -> bool:
    return name in _COLOURS


def blend(first: str, second: str, share: float) -> QColor:
    """`share` of the way from one named colour to another."""
    a, b = colour(first), colour(second)
    return QColor.fromRgbF(
        a.redF() + share * (b.redF() - a.redF()),
        a.greenF() + share * (b.greenF() - a.greenF()),
        a.blueF() + share * (b.blueF() - a.blueF()),
    )


def signed(value: float) -> str:
    return "positive" if value >= 0 else "negative"


def category(index: int) -> str:
    """For things that only need telling apart; they are always named or numbered as well."""
    return _CATEGORIES[index % len(_CATEGORIES)]


def px(length: float) -> int:
    """A length designed for a 1280×720 window, at the present scale."""
    return round(length * look.scale)


def pen(name: str, width: float = 1.0, opacity: float = 1.0, dashed: bool = False) -> QPen:
    result = QPen(colour(name, opacity), width * look.scale * (1.35 if look.bold else 1))
    result.setCapStyle(Qt.PenCapStyle.FlatCap)
    if dashed:
        result.setDashPattern([3.0, 2.0])
    return result


def font(size: float = 1.0, bold: bool = False) -> QFont:
    """`size` is relative to ordinary text, which in the hall is the smallest."""
    return font_of_height(px(_TEXT_PIXELS * (max(size, 1) if look.hall else size)), bold)


@cache
def font_of_height(pixels: int, bold: bool = False) -> QFont:
    result = QFont(FAMILY)
    result.setPixelSize(max(pixels, 1))
    result.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    result.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
    return result


def icon(name: str, colour_role: str = "ink") -> QIcon:
    """A Material Design icon. In print it is an outline, so that files need not have its font."""
    return QIcon(GlyphIcon(name, colour(colour_role), colour("faint"), as_outline=look.printing))
