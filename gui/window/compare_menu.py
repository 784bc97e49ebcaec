"""The Compare menu: pinning curves, and sweeping a parameter."""

from functools import partial

from PySide6.QtGui import QAction

from gui.widgets.controls import action
from gui.window.menu_handlers import MenuHandlers
from gui.window.sweep_dialog import SweepDialog


class CompareMenu:
    def __init__(self, commands: MenuHandlers) -> None:
        self._commands = commands

    def items(self) -> list[QAction | None]:
        commands = self._commands
        make = partial(action, commands.window)
        return [
            make("&Pin this run's curves", self.pin, "Ctrl+P"),
            make("&Unpin", lambda: commands.tab.unpin(), "Ctrl+Shift+P"),
            make("&Sweep a parameter…", self.sweep, "Ctrl+Shift+W"),
        ]

    def pin(self) -> None:
        if self._commands.tab.pin():
            self._commands.documents.tabs[self._commands.tab.name].note_pinned()
            self._commands.jobs.say(
                "Pinned. Change a setting or the seed, and run again to compare."
            )
        else:
            self._commands.jobs.say("No panel on show has a curve to pin.")

    def sweep(self) -> None:
        if (
            self._commands.tab.shown
            and type(self._commands.tab.shown.snapshot.parameters).model_fields
        ):
            dialog = SweepDialog(self._commands.window, self._commands.tab)
            dialog.panel.export_requested.connect(
                partial(self._commands.exports.of_panel, dialog.panel)
            )
            dialog.show()
        else:
            self._commands.jobs.say("This scene has no parameter to sweep.")
