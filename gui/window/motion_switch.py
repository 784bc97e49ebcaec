"""The menu item that turns the acting out of slow steps on and off."""

from PySide6.QtGui import QAction

from gui import theme
from gui.widgets.controls import action
from gui.window.menu_handlers import MenuHandlers


def motion_switch(commands: MenuHandlers) -> QAction:
    def switch() -> None:
        theme.look.motion = commands.preferences.values.motion = item.isChecked()
        commands.preferences.write()
        commands.apply_look()

    item = action(commands.window, "M&otion", switch, tip="Act out single steps and slow play")
    item.setCheckable(True)
    item.setChecked(theme.look.motion)
    return item
