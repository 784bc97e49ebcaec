"""Everything works on a small laptop, with a trackpad, and with words of any length."""

from dataclasses import replace

import pytest
from PySide6.QtCore import QPoint, QPointF, QRect, QSize, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication, QDialog, QLabel, QWidget

from gui.documents.preview import Preview
from gui.experiments.stack.data_menu import DownloadDialog
from gui.experiments.stack.galleries import Filters
from gui.teaching.presenting.screens import Display
from gui.widgets import dialogs
from gui.widgets.controls import column, label
from gui.widgets.parameter_form import ParameterForm
from gui.window.placement import LEAST_SIZE, place_on_screen
from simulator.experiments.network_edits import RenameUnit
from simulator.files.download import SOURCES
from simulator.lessons.lesson_files import read_lesson
from simulator.runs.scenes import bundled_scene
from tests.fit import misfits
from tests.gui.own_lesson import open_form
from tests.gui.two_screens import PROJECTOR
from tests.pictures.test_pictures import CASES

ROOM = QSize(*LEAST_SIZE)
WORD = "Donaudampfschiff" * 12 + "kapitäns"
LESSON = f"""
format = 2
title = "{WORD}"

[[step]]
topic = "{WORD[:20]}"
title = "{WORD}"
text = "{WORD}"
try = "{WORD}"
speaker = "{WORD}"
scene = "three-units"
views = ["graph"]
hide = ["neuron 1"]
actions = [{{ say = "{WORD[:60]}", step = 1 }}]
question = {{ ask = "{WORD}", options = ["{WORD}", "no"], answer = "no" }}

[[step]]
title = "{WORD}"
"""


def wordy(scene):
    return replace(scene, title=WORD, caption=WORD, suggestion=WORD, note=WORD)


def subclasses(kind):
    return {each for child in kind.__subclasses__() for each in (child, *subclasses(child))}


@pytest.fixture
def user(open_scene):
    return open_scene("three-units", size=LEAST_SIZE)


def command(user, words):
    next(
        item for item in user.window.menus.all() if words in item.text().replace("&", "")
    ).trigger()


def test_the_checker_notices_what_does_not_fit(qtbot):
    qtbot.addWidget(window := QWidget())
    window.setLayout(column(QLabel(WORD), label(WORD, wrap=True)))
    window.setFixedSize(400, 300)
    QWidget(window).setGeometry(390, 0, 20, 20)
    window.show()
    endings = [fault.split()[-1] for fault in misfits(window, QSize(400, 299))]
    assert sorted(endings) == ["400×300", "cut", "out"]


def test_a_scene_of_each_experiment_fits(user):
    faults = {}
    for case in CASES:
        user.window.load(wordy(bundled_scene(case.scene)))
        user.wait_until(lambda: user.tab.arrived)
        user.tab.sidebar.form.more.click()
        faults[case.scene] = misfits(user.window, ROOM)
    assert {name: found for name, found in faults.items() if found} == {}


def test_a_long_name_and_a_long_notice_fit(user):
    user.tab.runner.apply(RenameUnit("1", WORD))
    user.press(Qt.Key_Right)
    user.click(user.tab.view.graph, user.edge(0, 1))
    user.window.jobs.say(f"{WORD} {WORD}")
    assert WORD[:20] in user.hover(user.tab.view.graph, user.unit(0)).text()
    assert misfits(user.window, ROOM) == []


def test_a_lesson_its_editor_and_the_lecturers_screen_fit(user, two_screens, tmp_path):
    (path := tmp_path / "wordy.toml").write_text(LESSON, encoding="utf-8")
    window = user.window
    window.lesson_player.begin(read_lesson(path))
    user.settle()
    faults = {"stage": misfits(window, ROOM)}
    user.press(Qt.Key_V)
    faults["card"] = misfits(window, ROOM)
    window.author.edit_lesson_on_show()
    user.settle()
    for title in window.author.editor.pane.forms:
        open_form(user, title)
        faults[title] = misfits(window, ROOM)
    window.author.editor.go_to_desk()
    window.author.editor.show_fault(WORD)
    user.settle()
    faults["desk"] = misfits(window, ROOM)
    window.author.editor.show_step()
    two_screens.connect(user, Display("laptop", QRect(QPoint(), ROOM)), PROJECTOR)
    screen = two_screens.present(user)
    user.settle()
    faults["lecturer"] = misfits(screen, ROOM)
    assert {name: found for name, found in faults.items() if found} == {}


def test_every_dialog_fits(user, tmp_path):
    window = user.window
    faults = {}
    seen = set()

    def check(name):
        dialog = user.dialog()
        seen.add(type(dialog))
        for form in dialog.findChildren(ParameterForm):
            form.more.click()
        faults[name] = misfits(dialog, ROOM)
        dialog.reject()
        user.settle()

    def load(name):
        window.load(wordy(bundled_scene(name)))
        user.settle()

    load("encoder-4-2-4")
    menu = "New…", "Open…", "Rename this", "Save as", "Picture of", "beside a twin", "Sweep a"
    for words in (*menu, "Lessons and scenes", "glossary", "About"):
        command(user, words)
        check(words)
    user.tab.view._edit_patterns()
    check("patterns")
    load("small-rbm")
    user.tab.view._type_patterns()
    check("small RBM")
    (table := tmp_path / f"{WORD[:150]}.csv").write_text(f"{WORD},b,c\n1,0,1\n0,{WORD},1\n")
    window.opener.open([table])
    check("preview")
    DownloadDialog(window, next(iter(SOURCES.values()))).open()
    check("download")
    command(user, "The tour")
    user.settle()
    command(user, "Handout")
    check("handout")
    dialogs.ask(window, f"Save {WORD}?", {"Save…": print, "Cancel": lambda: None})
    check("question")
    assert {name: found for name, found in faults.items() if found} == {}
    assert Preview in seen
    assert {kind for kind in subclasses(QDialog) if kind.__module__.startswith("gui.")} <= seen


def test_the_sidebar_folds_away_in_every_tab_and_is_remembered(open_scene, tmp_path):
    user = open_scene("three-units", size=LEAST_SIZE, home=tmp_path)
    width = user.tab.panels.stage.width()
    user.click(user.window.header.fold)
    assert not user.tab.sidebar.isVisible()
    assert user.tab.panels.stage.width() > width + 100
    user = open_scene("hebb", home=tmp_path)
    assert not user.tab.sidebar.isVisible()
    command(user, "The tour")
    user.settle()
    assert user.window.lesson_player.card.isVisible()
    user.window.lesson_player.card.leave.trigger()
    assert not user.tab.sidebar.isVisible()
    user.press(Qt.Key_0, Qt.ControlModifier)
    assert user.tab.sidebar.isVisible()


@pytest.mark.parametrize(
    "room",
    [QRect(0, 0, 1093, 566), QRect(0, 0, 1280, 672), QRect(-1440, 25, 1440, 875)],
    ids=["1366×768 at 125%", "1920×1080 at 150%", "to the left"],
)
@pytest.mark.parametrize("is_restored", [False, True])
def test_the_window_opens_with_its_title_bar_on_the_screen(qtbot, room, is_restored):
    qtbot.addWidget(window := QWidget())
    window.setMinimumSize(*LEAST_SIZE)
    window.setGeometry(900, -200, 1280, 720)
    place_on_screen(window, room, is_restored)
    assert room.contains(window.geometry().adjusted(-1, -31, 1, 1))
    assert window.width() >= min(1280, room.width() - 2)


def test_a_trackpad_turns_as_many_pages_as_a_wheel(open_scene):
    user = open_scene("draw-a-digit", size=LEAST_SIZE)
    filters = next(each for each in user.tab.findChildren(Filters) if each.isVisible())
    page = filters.capacity((28, 28))

    def page_after(times, angle=0, pixels=0, phase=Qt.NoScrollPhase):
        turn = QPoint(0, pixels), QPoint(0, angle)
        for _ in range(times):
            event = QWheelEvent(
                QPointF(), QPointF(), *turn, Qt.NoButton, Qt.NoModifier, phase, False
            )
            QApplication.sendEvent(filters, event)
        user.settle()
        return (int(filters.name_of(0).split()[-1]) - 1) / page

    assert page_after(1, angle=12000) == 0
    assert page_after(1, angle=-120) == 1
    assert page_after(29, angle=-4) == 1
    assert page_after(1, angle=-4) == 2
    assert page_after(50, angle=-40, phase=Qt.ScrollMomentum) == 2
    assert page_after(20, pixels=3, phase=Qt.ScrollUpdate) == 1
    assert page_after(1, angle=1200) == 0
