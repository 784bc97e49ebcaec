"""Hidden widgets are restyled only as they are shown, and none may be seen in an old look."""

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication, QLabel

from gui import theme
from gui.experiments.weight_inspector import GraphFooter
from gui.widgets.notice_bar import Notice
from simulator.lessons.lesson_files import read_lesson

LESSON = """
format = 2
title = "Mine"

[[step]]
title = "A cut"
scene = "max-cut"
views = ["stage"]
"""


def picture_of(user, widget):
    user.settle()
    for _ in range(4):
        QApplication.processEvents()
    return widget.grab().toImage()


def tour(user):
    """Pictures of two tabs, of side views that were hidden, of a list and of a menu."""
    window = user.window
    pictures = {}
    for index in (2, 0):
        window.tab_bar.setCurrentIndex(index)
        pictures[f"tab {index}"] = picture_of(user, window)
    panels = user.tab.panels
    names = panels.shown_names
    for name in ("matrix", "states", "distribution"):
        panels.put_view(panels.slots[0], name)
        pictures[name] = picture_of(user, panels.slots[0])
    panels.fill_slots(names)
    choice = user.tab.sidebar.choice
    choice.showPopup()
    pictures["list"] = picture_of(user, choice.view().window())
    choice.hidePopup()
    menu = window.menuBar().actions()[1].menu()
    menu.popup(QPoint())
    pictures["menu"] = picture_of(user, menu)
    menu.hide()
    user.focus()
    return pictures


@pytest.mark.parametrize("first_size", [(1280, 720), (1920, 1080)], ids=["larger", "smaller"])
def test_after_a_change_of_look_all_is_as_in_a_window_built_in_it(open_scene, first_size):
    user = open_scene("max-cut", size=first_size)
    before, scale = tour(user), theme.look.scale
    user.window.commands.switch_theme()
    user.window.resize(1440, 810)
    user.wait_until(lambda: theme.look.scale != scale)
    after = tour(user)
    user.window.close()
    wanted = tour(open_scene("max-cut", "dark", (1440, 810)))
    assert [name for name in wanted if after[name] != wanted[name]] == []
    assert [name for name in wanted if before[name] == wanted[name]] == []


def test_a_hidden_widget_waits_until_it_is_shown(open_scene):
    user = open_scene("max-cut")
    label = QLabel("Hidden", user.window)
    label.show()
    label.hide()
    light_ink = theme.colour("ink")
    user.window.commands.switch_theme()
    assert label.palette().windowText().color() == light_ink
    label.show()
    assert label.palette().windowText().color() == theme.colour("ink") != light_ink


def test_a_notice_above_the_hall_follows_the_theme_and_the_desk_comes_back_whole(
    open_scene, tmp_path
):
    user = open_scene("max-cut")
    window = user.window
    (path := tmp_path / "mine.toml").write_text(LESSON)
    window.author.teach(read_lesson(path))
    user.settle()
    window.presenter.toggle(full_screen=False)
    user.settle()
    footer = user.tab.view.stage.findChild(GraphFooter)
    assert footer.isHidden()
    window.commands.switch_theme()
    window.notices.post(Notice("Saved."))
    text = window.notices.text
    user.wait_until(text.isVisible)
    assert text.palette().windowText().color().lightnessF() > 0.9
    assert text.font().pixelSize() == 13
    window.presenter.toggle()
    window.lesson_player.toggle_exploring()
    user.settle()
    assert footer.isVisible()


def test_a_change_of_theme_paints_the_stage_once(open_scene, monkeypatch):
    user = open_scene("max-cut")
    graph = user.tab.view.graph
    paints = []
    monkeypatch.setattr(graph, "draw", paints.append)
    user.window.commands.switch_theme()
    QApplication.processEvents()
    assert len(paints) == 1
