"""Applies the theme to Qt's own widgets."""

import tempfile
from functools import cache
from importlib import resources
from pathlib import Path

from PySide6.QtCore import QByteArray
from PySide6.QtGui import QFontDatabase, QPalette
from PySide6.QtWidgets import QApplication, QMainWindow, QWidget

from gui import theme
from gui.theme import px
from gui.theme.restyling import restyle_all, restyle_main_window

__all__ = ["apply_look", "apply_main_look", "choose_look", "restyle_all"]

_ROLES = {
    "window": ("Window",),
    "card": ("Base", "ToolTipBase", "HighlightedText", "Light"),
    "field": ("Button", "AlternateBase"),
    "ink": ("WindowText", "Text", "ButtonText", "ToolTipText"),
    "muted": ("PlaceholderText",),
    "accent": ("Highlight", "Link", "Accent"),
    "border": ("Mid", "Dark", "Midlight"),
}


@cache
def _prepare() -> tempfile.TemporaryDirectory[str]:
    """Load the bundled fonts, and make a folder for pictures that style sheets take by path."""
    QApplication.setStyle("Fusion")
    for file in (resources.files("assets") / "fonts").iterdir():
        if file.name.endswith(".otf"):
            QFontDatabase.addApplicationFontFromData(QByteArray(file.read_bytes()))
    return tempfile.TemporaryDirectory(prefix="boltzmann-studio-")


def _arrow(direction: str) -> str:
    path = Path(_prepare().name) / f"{direction}-{theme.look.name}.png"
    if not path.exists():
        theme.icon(f"chevron-{direction}", "muted").pixmap(64, 64).save(str(path))
    return f'url("{path.as_posix()}")'


def apply_look(window: QWidget, name: str, scale: float) -> None:
    """Give `window` a style sheet of its own, and restyle all in it."""
    choose_look(name, scale)
    if (sheet := _style_sheet()) != window.styleSheet():
        window.setStyleSheet("")  # Qt is slower at replacing one sheet with another
        window.setStyleSheet(sheet)
    restyle_all(window)
    window.update()


def apply_main_look(window: QWidget, name: str, scale: float, stage: QWidget | None = None) -> None:
    """Change the application's style sheet, and restyle each widget of `window` once it is on
    show. A `stage` with a look of its own is left out."""
    # If the window asked for an update before its contents did, Qt would paint it all twice.
    if isinstance(window, QMainWindow) and (centre := window.centralWidget()):
        centre.update()
    choose_look(name, scale)
    _swap_application_sheet(_style_sheet())
    restyle_main_window(window, stage)
    window.update()


def _swap_application_sheet(sheet: str) -> None:
    """Setting a sheet restyles every widget. So Qt is given a file, and made to read it again."""
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    path = Path(_prepare().name) / "look.qss"
    try:
        path.write_text(sheet, encoding="utf-8")
        sheet = f"file:///{path.as_posix()}"
    except OSError:
        pass  # the slow way serves too
    if sheet == application.styleSheet():
        application.style().unpolish(application)
    else:
        application.setStyleSheet(sheet)


def choose_look(name: str, scale: float) -> None:
    _prepare()
    theme.look.name = name
    theme.look.scale = scale
    palette = QPalette()
    for token, roles in _ROLES.items():
        for role in roles:
            palette.setColor(QPalette.ColorRole[role], theme.colour(token))
    for role in _ROLES["ink"]:
        palette.setColor(
            QPalette.ColorGroup.Disabled, QPalette.ColorRole[role], theme.colour("faint")
        )
    QApplication.setPalette(palette)


def _style_sheet() -> str:
    window, card, field, border, ink, muted, faint, accent = (
        theme.colour(name).name()
        for name in ("window", "card", "field", "border", "ink", "muted", "faint", "accent")
    )
    highlight = theme.blend("card", "accent", 0.14).name()
    alarm = theme.blend("card", "heat", 0.14).name()
    text = theme.font().pixelSize()
    radius = px(6)
    handle = 2 * px(7)
    return f"""
    * {{ font-family: "{theme.FAMILY}"; font-size: {text}px; color: {ink}; }}
    *:disabled {{ color: {faint}; }}
    QMainWindow, QDialog, QMenuBar {{ background: {window}; }}
    QMenuBar::item {{ padding: {px(4)}px {px(9)}px; background: none; }}
    QMenuBar::item:selected, QMenu::item:selected {{ background: {highlight}; }}
    QMenu {{ background: {card}; border: 1px solid {border}; padding: {px(4)}px; }}
    QMenu::item {{ padding: {px(5)}px {px(18)}px {px(5)}px {px(10)}px; }}
    QMenu::separator {{ height: 1px; background: {border}; margin: {px(4)}px; }}
    QToolTip, #hover {{ background: {ink}; color: {card}; border: none; padding: {px(5)}px; }}
    #hover {{ border-radius: {radius}px; }}
    #card {{ background: {card}; border: 1px solid {border}; border-radius: {px(9)}px; }}
    #heading {{ font-weight: 600; }}
    #prose {{ font-size: {px(14)}px; }}
    #entry {{ font-size: {px(15)}px; padding: 0; }}
    #warning {{ color: {theme.colour("heat").name()}; }}
    #title {{ font-size: {px(17)}px; font-weight: 600; }}
    #headline {{ font-size: {px(21)}px; font-weight: 600; }}
    #lead {{ font-size: {px(15)}px; }}
    #prompt {{ font-size: {px(15)}px; font-weight: 600; }}
    #answer {{ font-size: {px(14)}px; font-weight: 600; color: {accent}; }}
    QListWidget, QTextBrowser {{ background: {card}; border: 1px solid {border}; }}
    QListWidget::item:selected {{ background: {highlight}; color: {ink}; }}
    #muted {{ color: {muted}; }}
    #readout {{ font-size: {px(18)}px; font-weight: 600; }}
    #aside {{ background: {field}; border-radius: {radius}px; padding: {px(7)}px; }}
    #question {{ background: {field}; border-radius: {radius}px; }}
    QRadioButton::indicator {{ width: {px(5) * 2}px; height: {px(5) * 2}px; background: {card};
        border: 2px solid {faint}; border-radius: {px(5) + 2}px; }}
    QRadioButton::indicator:checked {{ background: {accent}; border-color: {accent}; }}
    #notice {{ background: {highlight}; border-radius: {radius}px; }}
    #notice[error="true"] {{ background: {alarm};
        border: 1px solid {theme.colour("heat").name()}; }}
    QScrollArea, #plain {{ background: transparent; border: none; }}
    QTabBar::tab {{ padding: {px(6)}px {px(16)}px; color: {muted}; font-size: {px(15)}px;
        font-weight: 600; border-bottom: {px(3)}px solid transparent; }}
    QTabBar::tab:selected {{ color: {ink}; border-color: {accent}; }}
    QPushButton, QComboBox, QAbstractSpinBox, QLineEdit, QPlainTextEdit {{ background: {field};
        border: 1px solid {border}; border-radius: {radius}px; padding: {px(3)}px {px(7)}px; }}
    QAbstractSpinBox QLineEdit {{ border: none; padding: 0; background: transparent; }}
    QComboBox:focus, QAbstractSpinBox:focus, QLineEdit:focus, QPushButton:focus,
    QToolButton:focus {{ border-color: {accent}; }}
    QPushButton:hover, QToolButton:hover {{ background: {highlight}; }}
    QPushButton:checked, QPushButton:default, #play {{ background: {accent}; color: {card}; }}
    QToolButton {{ border: 1px solid transparent; border-radius: {radius}px; padding: {px(2)}px; }}
    QToolButton::menu-indicator {{ image: none; }}
    #play:disabled {{ background: {border}; }}
    #play {{ padding: {px(3)}px {px(14)}px; }}
    QComboBox {{ combobox-popup: 0; }}
    QComboBox::drop-down {{ border: none; width: {px(20)}px; }}
    QComboBox::down-arrow {{ image: {_arrow("down")}; width: {px(16)}px; height: {px(16)}px; }}
    QComboBox#heading {{ background: transparent; border-color: transparent; padding-left: 0; }}
    QComboBox#heading:focus {{ border-color: {accent}; }}
    QComboBox QAbstractItemView {{ background: {card}; border: 1px solid {border};
        selection-background-color: {highlight}; selection-color: {ink}; outline: none; }}
    QComboBox QAbstractItemView::item {{ min-height: {px(25)}px; padding: 0 {px(4)}px; }}
    QAbstractSpinBox::up-button, QAbstractSpinBox::down-button {{ border: none;
        width: {px(18)}px; }}
    QAbstractSpinBox::up-arrow {{ image: {_arrow("up")}; width: {px(12)}px; height: {px(12)}px; }}
    QAbstractSpinBox::down-arrow {{ image: {_arrow("down")};
        width: {px(12)}px; height: {px(12)}px; }}
    QSlider {{ min-height: {handle + 4}px; }}
    QSlider::groove:horizontal {{ height: 4px; background: {border}; border-radius: 2px; }}
    QSlider::sub-page:horizontal {{ background: {accent}; border-radius: 2px; }}
    QSlider::handle:horizontal {{ background: {accent}; width: {handle}px;
        margin: -{handle // 2 - 2}px 0; border-radius: {handle // 2}px; }}
    QSlider::handle:horizontal:focus {{ background: {ink}; }}
    QSlider::handle:horizontal:disabled, QSlider::sub-page:horizontal:disabled {{
        background: {faint}; }}
    #thermometer::sub-page:horizontal, #thermometer::handle:horizontal {{
        background: {theme.colour("heat").name()}; }}
    QProgressBar {{ background: {border}; border: none; border-radius: 3px; max-height: 6px; }}
    QProgressBar::chunk {{ background: {accent}; border-radius: 3px; }}
    QScrollBar {{ background: transparent; }}
    QScrollBar:vertical {{ width: {px(8)}px; }}
    QScrollBar:horizontal {{ height: {px(8)}px; }}
    QScrollBar::handle {{ background: {faint}; border-radius: {px(3)}px; margin: 1px;
        min-height: {px(20)}px; min-width: {px(6)}px; }}
    QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
    QScrollBar::add-page, QScrollBar::sub-page {{ background: none; }}
    QTableView {{ background: {card}; border: none; gridline-color: {border}; }}
    QTableView QLineEdit {{ padding: 0; border-radius: 0; }}
    QHeaderView, QHeaderView::section, QTableCornerButton::section {{ background: {card};
        color: {muted}; border: none; padding: 0 {px(4)}px; }}
    """
