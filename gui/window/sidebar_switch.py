"""Folds every tab's sidebar away, and brings it back."""

from gui.widgets.controls import action
from gui.window.menu_handlers import MenuHandlers


class SidebarSwitch:
    """A lesson's card is in the sidebar, so a lesson begins with that open. Folding it during a
    lesson lasts for that lesson; any other time, it is remembered."""

    def __init__(self, commands: MenuHandlers) -> None:
        self._commands = commands
        self._teaching = False
        self.action = action(
            commands.window, "&Sidebar", self._switch, "Ctrl+0 F9", "Show or fold away the sidebar"
        )
        self.action.setCheckable(True)
        commands.lesson_player.changed.connect(self._follow_lesson)
        self._show(commands.preferences.values.sidebar)

    def _switch(self) -> None:
        self._show(self.action.isChecked())
        if not self._teaching:
            self._commands.preferences.values.sidebar = self.action.isChecked()
            self._commands.preferences.write()

    def _follow_lesson(self) -> None:
        teaching = self._commands.lesson_player.progress is not None
        if teaching != self._teaching:
            self._teaching = teaching
            self._show(teaching or self._commands.preferences.values.sidebar)

    def _show(self, is_open: bool) -> None:
        self.action.setChecked(is_open)
        for tab in self._commands.tabs.values():
            if tab.is_built:
                tab.panels.fold_sidebar(not is_open)
