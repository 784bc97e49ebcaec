"""The menu bar: every command of the window, with its key."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QMenu

from gui.views.controls import action

if TYPE_CHECKING:
    from gui.shell.window import MainWindow

_Item = QAction | QMenu | None


def _fill(menu: QMenu, items: Sequence[_Item]) -> QMenu:
    for item in items:
        if isinstance(item, QMenu):
            menu.addMenu(item)
        else:
            menu.addAction(item) if item else menu.addSeparator()
    return menu


def _file_items(window: "MainWindow", make: Callable[..., QAction]) -> list[_Item]:
    files, exports = window.files, window.exports
    export = [
        make("Picture of the &stage…", lambda: exports.of_panel(window.tab.stage, "picture")),
        make("Every s&tep as CSV…", exports.save_trace),
        make("The &network or stack…", exports.save_model, "Ctrl+E"),
        window.recorder.toggle,
    ]
    return [
        make("&Open…", files.ask_to_open, "Ctrl+O"),
        make("Open a &folder of images…", partial(files.ask_to_open, folder=True)),
        files.recent,
        make("&Paste data", lambda: files.take(QApplication.clipboard().mimeData()), "Ctrl+V"),
        None,
        make("&Save", window.save, "Ctrl+S"),
        make("Save &as…", partial(window.save, ask=True), "Ctrl+Shift+S"),
        _fill(QMenu("&Export", window.menuBar()), export),
        make("&Copy as Python", exports.copy_script, "Ctrl+Shift+C"),
        None,
        make("&Quit", window.keeper.ask_to_close, "Ctrl+Q"),
    ]


def build_menus(window: "MainWindow") -> QMenu:
    """Returns the Edit menu, which each tab fills for itself."""
    make = partial(action, window)
    tabs = [
        make(tab.title, partial(window.tab_bar.setCurrentIndex, k), f"Ctrl+{k + 1}")
        for k, tab in enumerate(window.tabs.values())
    ]
    menus: dict[str, Sequence[_Item]] = {
        "&File": _file_items(window, make),
        "&Edit": [],
        "&Run": window.transport.menu_actions,
        "&Compare": [
            make("&Pin this run's curves", window.pin, "Ctrl+P"),
            make("&Unpin", lambda: window.tab.unpin(), "Ctrl+Shift+P"),
            make("&Sweep a parameter…", window.sweep, "Ctrl+Shift+W"),
        ],
        "&View": [
            *tabs,
            None,
            make("&Maximise the stage", lambda: window.tab.toggle_maximised(window.tab.stage), "M"),
            make("&Restore the panels", window.restore_panels, "Esc"),
            make("Light or dark &theme", window.switch_theme, "Ctrl+T"),
        ],
        "&Help": [make("&Keys and mouse", window.show_help, "F1")],
    }
    made = {title: _fill(window.menuBar().addMenu(title), items) for title, items in menus.items()}
    return made["&Edit"]
