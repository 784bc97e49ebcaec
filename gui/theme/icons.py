"""Icons from the Material Design font that QtAwesome ships.

QtAwesome itself is not imported: it would build every class in Qt, and load twelve fonts.
"""

import json
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QByteArray, QPoint, QRect, QRectF, QSize, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontDatabase,
    QIcon,
    QIconEngine,
    QPainter,
    QPixmap,
    QRawFont,
)

_SHARE_OF_HEIGHT = 0.875


class _IconFont(NamedTuple):
    family: str
    contents: QByteArray
    codes: dict[str, str]  # each icon's character, in hexadecimal


@cache
def _font() -> _IconFont:
    package = find_spec("qtawesome")
    assert package
    folder = Path(package.origin or "").with_name("fonts")
    contents = QByteArray(next(folder.glob("materialdesignicons6*.ttf")).read_bytes())
    codes = json.loads(next(folder.glob("materialdesignicons6*.json")).read_bytes())
    number = QFontDatabase.addApplicationFontFromData(contents)
    return _IconFont(QFontDatabase.applicationFontFamilies(number)[0], contents, codes)


@cache
def _outlines(pixels: int) -> QRawFont:
    """Only for print, since each size holds another megabyte of font."""
    return QRawFont(_font().contents, pixels)


class GlyphIcon(QIconEngine):
    def __init__(self, name: str, colour: QColor, disabled: QColor, as_outline: bool) -> None:
        super().__init__()
        self._character = chr(int(_font().codes[name], 16))
        self._colour = colour
        self._disabled = disabled
        self._as_outline = as_outline

    def paint(self, painter: QPainter, box: QRect, mode: QIcon.Mode, _state: QIcon.State) -> None:
        colour = self._disabled if mode == QIcon.Mode.Disabled else self._colour
        pixels = max(1, round(_SHARE_OF_HEIGHT * box.height()))
        painter.save()
        painter.setOpacity(1)
        if self._as_outline:
            self._fill_outline(painter, box, _outlines(pixels), colour)
        else:
            font = QFont()
            font.setFamily(_font().family)
            font.setPixelSize(pixels)
            painter.setFont(font)
            painter.setPen(colour)
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, self._character)
        painter.restore()

    def _fill_outline(self, painter: QPainter, box: QRect, font: QRawFont, colour: QColor) -> None:
        glyph = font.glyphIndexesForString(self._character)[0]
        width = abs(font.advancesForGlyphIndexes([glyph])[0].x())
        path = font.pathForGlyph(glyph)
        path.translate(-width / 2, (font.ascent() - font.descent()) / 2)
        path.setFillRule(Qt.FillRule.WindingFill)
        painter.translate(QRectF(box).center())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.fillPath(path, colour)

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        picture = QPixmap(size)
        picture.fill(Qt.GlobalColor.transparent)
        with QPainter(picture) as painter:
            self.paint(painter, QRect(QPoint(), size), mode, state)
        return picture
