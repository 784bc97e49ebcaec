"""The Compare menu: pinning curves, running beside a twin, and sweeping a parameter."""

from functools import partial

from PySide6.QtGui import QAction

from gui.widgets.controls import action
from gui.window.menu_handlers import MenuHandlers
from gui.window.sweep_dialog import SweepDialog
from gui.window.twin_dialog import TwinDialog
from simulator.core.events import SetTwin


class CompareMenu:
    def __init__(self, commands: MenuHandlers) -> None:
        self._commands = commands

    def items(self) -> list[QAction | None]:
        commands = self._commands
        make = partial(action, commands.window)
        return [
            make("&Pin this run's curves", self.pin, "Ctrl+P"),
            make("&Unpin", lambda: commands.tab.unpin(), "Ctrl+Shift+P"),
            None,
            make("Run beside a &twin…", self.ask_for_twin, "Ctrl+B"),
            make("&Drop the twin", self.drop_twin, "Ctrl+Shift+B"),
            None,
            make("&Sweep a parameter…", self.sweep, "Ctrl+Shift+W"),
        ]

    def pin(self) -> None:
        if self._commands.tab.pin():
            self._commands.documents.tabs[self._commands.tab.name].note_pinned()
            self._commands.jobs.say(
                "Pinned. Change a setting or the seed, and run again to compare."
            )
        else:
            self._commands.jobs.say("No panel on show has a curve or a histogram to pin.")

    def ask_for_twin(self) -> None:
        tab = self._commands.tab
        frame = tab.shown
        if frame is None or not type(frame.snapshot.parameters).model_fields:
            self._commands.jobs.say("This scene has no setting in which a twin could differ.")
            return
        original = frame.snapshot.parameters
        twin = frame.twin.parameters if frame.twin else original
        dialog = TwinDialog(self._commands.window, original, twin, frame.scene.controls)
        dialog.accepted.connect(lambda: tab.runner.apply(SetTwin(dialog.changes)))
        dialog.open()

    def drop_twin(self) -> None:
        tab = self._commands.tab
        if tab.shown and tab.shown.twin:
            tab.runner.apply(SetTwin({}))
        else:
            self._commands.jobs.say("This run has no twin to drop.")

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
