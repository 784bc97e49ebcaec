"""Every action of the window, declared once: its menu, its words, its keys and what it does.

Buttons and the overlay of keys use these same actions. The transport and each experiment's view
declare their own, which join the Run and Edit menus.
"""

from collections.abc import Sequence
from functools import partial

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QMenuBar

from gui.documents.undo import Direction
from gui.widgets.controls import action
from gui.widgets.help import Glossary, show_about
from gui.window.compare_menu import CompareMenu
from gui.window.machine_menu import MachineMenu
from gui.window.menu_handlers import MenuHandlers
from gui.window.motion_switch import motion_switch
from gui.window.sidebar_switch import SidebarSwitch

MenuItem = QAction | QMenu | None  # None is a separator
_LESSONS = {"tour": "The &tour", "lecture-a": "Lecture &A", "lecture-b": "Lecture &B"}


def _filled(menu: QMenu, items: Sequence[MenuItem]) -> QMenu:
    for item in items:
        if isinstance(item, QMenu):
            menu.addMenu(item)
        elif item:
            menu.addAction(item)
        else:
            menu.addSeparator()
    return menu


class Actions:
    """Fills the menu bar. The actions that also have buttons are attributes."""

    def __init__(
        self, commands: MenuHandlers, menu_bar: QMenuBar, run_items: Sequence[MenuItem]
    ) -> None:
        self._commands = commands
        self._menu_bar = menu_bar
        self._make = make = partial(action, commands.window)
        self._view_actions: Sequence[QAction] = ()
        self.undo = make("&Undo", partial(commands.undo_or_redo, Direction.UNDO), "Ctrl+Z")
        self.redo = make(
            "&Redo", partial(commands.undo_or_redo, Direction.REDO), "Ctrl+Shift+Z Ctrl+Y"
        )
        self.gallery = make("Lessons and &scenes…", commands.show_gallery, "Ctrl+G")
        self.present = make("&Present", commands.presenter.toggle, "F5 Shift+F5")
        self.onward = make("&Next action or step", partial(commands.turn_page, 1), "PgDown")
        self.back = make("&Restore the step, or go back", partial(commands.turn_page, -1), "PgUp")
        self.overview = make("&Jump to a step…", commands.toggle_overview, "J")
        cover = commands.presenter.cover
        self.blank = make("Blan&k the screen", partial(cover.switch, "blank"), "B .")
        self.freeze = make("&Freeze the projector", commands.toggle_frozen, "Shift+F")
        self.swap = make("Swap the screens", commands.swap_screens, "Shift+S")
        self.sidebar = SidebarSwitch(commands)
        self._add_menu("&File", self._file_items())
        self._edit_menu = self._add_menu("&Edit", [self.undo, self.redo, None])
        self._add_menu("&Run", run_items)
        self.machine = MachineMenu(commands)
        self._add_menu("&Machine", self.machine.items())
        self._add_menu("&Compare", CompareMenu(commands).items())
        self._add_menu("&Teach", self._teach_items())
        self._add_menu("&View", self._view_items())
        self._add_menu("&Help", self._help_items())
        commands.window.addActions(self.all())  # so that the keys work while the menu bar is hidden

    def all(self) -> list[QAction]:
        return [item for menu in self._menu_bar.findChildren(QMenu) for item in menu.actions()]

    def offer_edits(self, actions: Sequence[QAction]) -> None:
        """Put the actions of the view on show into the Edit menu, in place of the last view's."""
        if actions is self._view_actions:
            return
        for owner in (self._edit_menu, self._commands.window):
            for item in self._view_actions:
                owner.removeAction(item)
            owner.addActions(actions)
        self._view_actions = actions

    def _add_menu(self, title: str, items: Sequence[MenuItem]) -> QMenu:
        return _filled(self._menu_bar.addMenu(title), items)

    def _file_items(self) -> list[MenuItem]:
        make = self._make
        commands = self._commands
        opener = commands.opener
        exports = commands.exports
        export = [
            make(
                "Picture of the &stage…",
                lambda: exports.of_panel(commands.tab.panels.stage, "picture"),
            ),
            make("Every s&tep as CSV…", exports.save_trace),
            make("Export the &network, stack or GAN…", exports.save_model, "Ctrl+E"),
            commands.recorder.toggle,
        ]
        return [
            make("&New…", commands.new_network, "Ctrl+N"),
            make("&Open…", opener.ask_to_open, "Ctrl+O"),
            make("Open a &folder of images…", partial(opener.ask_to_open, folder=True)),
            opener.recent,
            make("&Paste data", commands.paste, "Ctrl+V"),
            None,
            make("Rena&me this run…", commands.rename_run, "Shift+F2"),
            make("&Save", commands.save, "Ctrl+S"),
            make("Save &as…", partial(commands.save, ask=True), "Ctrl+Shift+S"),
            _filled(QMenu("&Export", self._menu_bar), export),
            make("&Copy as Python", exports.copy_script, "Ctrl+Shift+C"),
            None,
            make("&Quit", commands.close_guard.ask_and_close, "Ctrl+Q"),
        ]

    def _teach_items(self) -> list[MenuItem]:
        make = self._make
        commands = self._commands
        presenter = commands.presenter
        author = commands.author
        return [
            self.gallery,
            *(
                make(title, partial(commands.teach_bundled, name))
                for name, title in _LESSONS.items()
            ),
            None,
            self.onward,
            self.back,
            self.overview,
            make("The stage, or ever&y panel", commands.lesson_player.toggle_exploring, "V"),
            None,
            self.present,
            make("Show or hide the &controls", presenter.toggle_controls, "K"),
            make("&Larger text", partial(presenter.magnify, 1), "Ctrl++ Ctrl+="),
            make("S&maller text", partial(presenter.magnify, -1), "Ctrl+-"),
            self.blank,
            make("Sp&otlight", partial(presenter.cover.switch, "spotlight"), "O"),
            self.freeze,
            self.swap,
            _filled(QMenu("Pen and &zoom", self._menu_bar), commands.pen.actions.menu_items()),
            None,
            make("Add this &view to my lesson", author.add_view, "Ctrl+L"),
            make("Add this lesson's steps to m&ine…", commands.borrow_lesson),
            make("&Edit my lesson", author.edit, "Ctrl+Shift+L"),
            make("Edit the lesson on sho&w", author.edit_lesson_on_show),
            make("&Handout…", commands.make_handout, "Ctrl+Shift+H"),
        ]

    def _view_items(self) -> list[MenuItem]:
        make = self._make
        commands = self._commands
        tabs = [
            make(tab.title, partial(commands.show_tab, name), f"Ctrl+{number}")
            for number, (name, tab) in enumerate(commands.tabs.items(), start=1)
        ]
        side_panels = [
            make(f"Maximise side panel &{k}", partial(commands.maximise_side_panel, k - 1), str(k))
            for k in (1, 2, 3)
        ]
        return [
            *tabs,
            None,
            self.sidebar.action,
            make("&Maximise the stage", commands.maximise_stage, "M"),
            *side_panels,
            make("Maximise the &formula", commands.maximise_formula, "4"),
            make("&Restore, or stop presenting", commands.escape, "Esc"),
            make("Light or dark &theme", commands.switch_theme, "Ctrl+T"),
            motion_switch(commands),
        ]

    def _help_items(self) -> list[MenuItem]:
        make = self._make
        commands = self._commands
        return [
            make("&Keys and mouse", lambda: commands.keys.toggle(self.all()), "F1 ?"),
            make("Help and &glossary", lambda: Glossary(commands.window).show(), "Shift+F1"),
            make("&About", partial(show_about, commands.window)),
        ]
