"""The menu bar: every command of the window, with its key."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QMenu

from gui.widgets.controls import action
from gui.widgets.help import Glossary, show_about

if TYPE_CHECKING:
    from gui.window.main_window import MainWindow

_Item = QAction | QMenu | None
_LESSONS = {"tour": "The &tour", "lecture-a": "Lecture &A", "lecture-b": "Lecture &B"}


def _fill(menu: QMenu, items: Sequence[_Item]) -> QMenu:
    for item in items:
        if isinstance(item, QMenu):
            menu.addMenu(item)
        else:
            menu.addAction(item) if item else menu.addSeparator()
    return menu


def _all_actions(window: "MainWindow") -> list[QAction]:
    return [item for menu in window.menuBar().findChildren(QMenu) for item in menu.actions()]


def _maximise(window: "MainWindow", number: int) -> None:
    window.tab.maximise_slot(number - 1)


def _file_items(window: "MainWindow", make: Callable[..., QAction]) -> list[_Item]:
    files = window.opener
    exports = window.exports
    export = [
        make("Picture of the &stage…", lambda: exports.of_panel(window.tab.stage, "picture")),
        make("Every s&tep as CSV…", exports.save_trace),
        make("Export the &network or stack…", exports.save_model, "Ctrl+E"),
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
        make("&Quit", window.close_guard.ask_and_close, "Ctrl+Q"),
    ]


def _teach_items(window: "MainWindow", make: Callable[..., QAction]) -> list[_Item]:
    presenter = window.presenter
    author = window.author
    lessons = [make(title, partial(window.teach_bundled, name)) for name, title in _LESSONS.items()]
    return [
        window.gallery_action,
        *lessons,
        None,
        make("&Next action or step", partial(window.turn_page, 1), "PgDown"),
        make("&Restore the step, or go back", partial(window.turn_page, -1), "PgUp"),
        None,
        window.present_action,
        make("Show or hide the &controls", presenter.toggle_controls, "K"),
        make("&Larger text", partial(presenter.magnify, 1), "Ctrl++ Ctrl+="),
        make("S&maller text", partial(presenter.magnify, -1), "Ctrl+-"),
        make("Blan&k the screen", partial(presenter.curtain.switch, "blank"), "B ."),
        make("Sp&otlight", partial(presenter.curtain.switch, "spotlight"), "O"),
        None,
        make("Add this &view to my lesson…", lambda: author.add_view(window.tab), "Ctrl+L"),
        make("Add this lesson's steps to m&ine…", window.borrow_lesson),
        make("&Edit my lesson…", author.edit),
    ]


def build_menus(window: "MainWindow") -> QMenu:
    """Returns the Edit menu, to which each tab adds its own commands."""
    make = partial(action, window)
    tabs = [
        make(tab.title, partial(window.tab_bar.setCurrentIndex, k), f"Ctrl+{k + 1}")
        for k, tab in enumerate(window.tabs.values())
    ]
    menus: dict[str, Sequence[_Item]] = {
        "&File": _file_items(window, make),
        "&Edit": [window.undo, window.redo, None],
        "&Run": window.transport.menu_actions,
        "&Compare": [
            make("&Pin this run's curves", window.pin, "Ctrl+P"),
            make("&Unpin", lambda: window.tab.unpin(), "Ctrl+Shift+P"),
            make("&Sweep a parameter…", window.sweep, "Ctrl+Shift+W"),
        ],
        "&Teach": _teach_items(window, make),
        "&View": [
            *tabs,
            None,
            make("&Maximise the stage", lambda: window.tab.toggle_maximised(window.tab.stage), "M"),
            *(
                make(f"Maximise side panel &{k}", partial(_maximise, window, k), str(k))
                for k in (1, 2, 3)
            ),
            make(
                "Maximise the &working",
                lambda: window.tab.toggle_maximised(window.tab.formula),
                "4",
            ),
            make("&Restore, or stop presenting", window.escape, "Esc"),
            make("Light or dark &theme", window.switch_theme, "Ctrl+T"),
        ],
        "&Help": [
            make("&Keys and mouse", lambda: window.keys.toggle(_all_actions(window)), "F1 ?"),
            make("Help and &glossary", lambda: Glossary(window).show(), "Shift+F1"),
            make("&About", partial(show_about, window)),
        ],
    }
    made = {title: _fill(window.menuBar().addMenu(title), items) for title, items in menus.items()}
    window.addActions(_all_actions(window))  # so that the keys work while the menu bar is hidden
    return made["&Edit"]
