"""Opening and turning a PDF of 200 pages, beside PDFium alone"""

import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
import pypdfium2
from PySide6.QtCore import QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QImage, QPolygonF
from PySide6.QtWidgets import QApplication

from gui import theme
from gui.plots.vector_files import PdfPages
from tests.benchmarks.screen import full_window, seconds_until, wait
from tests.benchmarks.teaching import seconds_to_answer

PAGES = 200


def lecture_notes():
    """Each page has a title, eight lines, a curve of 2,000 points and a picture of its own."""
    random, pages = np.random.default_rng(0), PdfPages(QSize(1280, 720), QSizeF(16, 9), "Notes")

    def paint(painter):
        painter.setFont(theme.font_of_height(26))
        for line in range(9):
            words = f"Page {pages.count}, line {line}: energy falls as the net cools"
            painter.drawText(QRectF(40, 30 + 60 * line, 700, 50), Qt.AlignLeft, words)
        walk = 650 + random.normal(size=2000).cumsum()
        painter.drawPolyline(
            QPolygonF([QRectF(x * 0.6, y, 0, 0).topLeft() for x, y in enumerate(walk)])
        )
        pixels = random.integers(0, 256, (200, 300, 3), np.uint8)
        painter.setRenderHint(painter.RenderHint.SmoothPixmapTransform)
        picture = QImage(pixels.data, 300, 200, 900, QImage.Format_RGB888)
        painter.drawImage(QRectF(760, 60, 480, 320), picture)

    for _ in range(PAGES):
        pages.add(paint)
    return pages.finish()


def megabytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * 4096 / 2**20


def measure(_data):
    with full_window() as window, tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "notes.pdf").write_bytes(lecture_notes())
        began = time.perf_counter()
        for page in list(pypdfium2.PdfDocument(path))[:20]:
            page.render(1920 / page.get_width())
        peer = (time.perf_counter() - began) / 20
        player, before = window.lesson_player, megabytes()
        window.activateWindow()
        window.opener.open([path])
        opening = seconds_until(lambda: player.on_stage and not player.busy)
        QApplication.processEvents()
        print(f"{path.stat().st_size >> 20} MB: the first page shows after {opening:.2f} s")
        window.presenter.toggle(full_screen=False)
        wait(1)
        turns, memory = [], []
        for pause in [0.15] * (PAGES // 2) + [0] * (PAGES // 2 - 1):
            wait(pause)
            turns.append(seconds_to_answer(window))
            memory.append(megabytes() - before)
        for name, seconds in (("150 ms apart", turns[:100]), ("back to back", turns[100:])):
            median = statistics.median(seconds)
            print(
                f"turns {name}: median {1000 * median:.0f} ms, slowest {1000 * max(seconds):.0f} "
                f"ms; {median / peer:.2f}× PDFium's {1000 * peer:.0f} ms for a page"
            )
        print(f"memory added: {memory[20]:.0f} MB after 20 pages, at most {max(memory):.0f} MB")
