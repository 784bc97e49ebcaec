"""The pen and the zoom, worked with mouse, tablet and key events."""

import json
import shutil

import numpy as np
import pypdfium2
import pytest
from PySide6.QtCore import QEvent, QPoint, QPointF, QSize, QSizeF, Qt
from PySide6.QtGui import QImage, QInputDevice, QPointingDevice, QTabletEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from gui.documents.undo import Direction
from gui.plots.vector_files import pdf_of as printed
from gui.teaching.pen.ink_store import InkChange, InkStore, StepKeys
from simulator.errors import InputError
from simulator.lessons.decks import Deck
from simulator.lessons.ink import InkPoint, Stroke, parse_stroke
from simulator.lessons.lesson_files import read_lesson, write_lesson
from simulator.lessons.schema import Lesson, Step
from tests.decks import pdf_of
from tests.support import SAMPLES

RED = (0xEC, 0x2D, 0x3A)
TICK = "pen red 40 on slide: 1000,5000 2000,6000,80 4000,3000"
CROSS = "pen blue 40 on slide: 5000,5000 6000,6000"
NET = Step(title="A net", text="Watch the energy", scene="three-units", views=["stage"])


def slides(*texts, more=()):
    steps = [Step(slide="talk.pdf", page=page + 1) for page in range(len(texts))]
    decks = {"talk.pdf": Deck.of(pdf_of(texts, size=(400, 300)))}
    return Lesson(title="Talk", step=[*steps, *more], decks=decks)


class Lecturer:
    """Points are in the coordinates of the stage or, without a lesson, of the tab."""

    def __init__(self, user, lesson=None):
        self.user = user
        self.window = user.window
        self.pen = user.window.pen
        self.stage = user.window.lesson_player.stage
        self.host = self.stage if lesson else user.tab
        if lesson:
            user.window.lesson_player.begin(lesson)
        self.catch_up()

    def catch_up(self):
        for _ in range(2):
            self.window.poll()
            self.user.settle()

    def press(self, key, modifier=Qt.NoModifier):
        self.user.press(key, modifier)
        self.catch_up()

    def present_at(self, width, height):
        if not self.window.presenter.on:
            self.window.presenter.toggle(full_screen=False)
        self.window.resize(width, height)
        self.catch_up()

    def drag(self, *points):
        """Through the window, so that Qt decides which widget gets it."""
        handle = self.host.window().windowHandle()
        points = [self.host.mapTo(self.host.window(), QPointF(p).toPoint()) for p in points]
        QTest.mousePress(handle, Qt.LeftButton, pos=points[0])
        for point in points[1:]:
            QTest.mouseMove(handle, point)
        QTest.mouseRelease(handle, Qt.LeftButton, pos=points[-1])
        self.catch_up()

    def stylus(self, points, pressures, end=QPointingDevice.PointerType.Pen):
        kind = QInputDevice.DeviceType.Stylus
        device = QPointingDevice("stylus", 7, kind, end, QInputDevice.Capability.Pressure, 1, 3)
        target = self.host.childAt(points[0]) or self.host
        kinds = [QEvent.TabletPress, *[QEvent.TabletMove] * (len(points) - 1), QEvent.TabletRelease]
        for kind, point, force in zip(kinds, [*points, points[-1]], [*pressures, 0], strict=True):
            button = Qt.NoButton if kind == QEvent.TabletMove else Qt.LeftButton
            held = Qt.NoButton if kind == QEvent.TabletRelease else Qt.LeftButton
            places = (
                QPointF(target.mapFrom(self.host, point)),
                self.host.mapToGlobal(QPointF(point)),
            )
            event = QTabletEvent(
                kind, device, *places, force, *[0] * 5, Qt.NoModifier, button, held
            )
            QApplication.sendEvent(target, event)
            assert event.isAccepted()  # or Qt would make a click of it
        self.catch_up()

    def ink(self, place=0):
        return [parse_stroke(line) for line in self.pen.inked_lesson().steps[place].ink]

    def pixels(self):
        image = self.host.grab().toImage().convertToFormat(QImage.Format_RGBX8888)
        pixels = np.array(image.constBits()).reshape(image.height(), image.width(), 4)
        return pixels[..., :3]

    def red(self):
        return is_red(self.pixels())

    def middle_of_red(self):
        down, across = np.nonzero(self.red())
        return pytest.approx((across.mean(), down.mean()), abs=2)

    def on_slide(self, across, down):
        box = self.stage.slide_view.box.translated(self.stage.slide_view.pos())
        return box.topLeft() + QPointF(across * box.width(), down * box.height())

    def neuron(self, index):
        graph = self.user.tab.view.graph
        return graph.mapTo(self.host, self.user.unit(index))


def is_red(pixels):
    return (abs(pixels.astype(int) - RED) < 24).all(axis=-1)


@pytest.fixture
def teach(open_scene):
    return lambda lesson=None, **more: Lecturer(open_scene("three-units", **more), lesson)


def test_ink_stays_on_its_page_and_comes_back_in_another_window(teach, tmp_path):
    lecturer = teach(slides("One", "Two"), home=tmp_path)
    lecturer.press(Qt.Key_P, Qt.ShiftModifier)
    lecturer.drag(lecturer.on_slide(0.7, 0.2), lecturer.on_slide(0.9, 0.2))
    lecturer.press(Qt.Key_PageDown)
    assert (lecturer.red().any(), lecturer.stage.has_ink, lecturer.pen.tool) == (
        False,
        False,
        "pen",
    )
    lecturer.press(Qt.Key_PageUp)
    for size in ((1400, 700), (1024, 900)):
        lecturer.present_at(*size)
        assert lecturer.on_slide(0.8, 0.2).toTuple() == lecturer.middle_of_red()
    page = pypdfium2.PdfDocument(
        printed(lecturer.stage.print_onto, QSize(1024, 900), QSizeF(1024, 900) / 72, "")
    )[0]
    down, across = np.nonzero(is_red(np.array(page.render().to_pil().convert("RGB"))))
    assert (across.mean(), down.mean()) == lecturer.middle_of_red()
    assert not list(page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]))
    drawn = lecturer.ink()
    lecturer.window.close()

    later = teach(slides("New", "Two", "One"), home=tmp_path)
    assert [later.ink(place) for place in range(3)] == [[], [], drawn]
    later.pen.actions.clear_lesson.trigger()
    later.catch_up()
    assert later.ink(2) == []
    later.press(Qt.Key_Z, Qt.ControlModifier)
    write_lesson(later.pen.inked_lesson(), tmp_path / "talk.toml")
    assert read_lesson(tmp_path / "talk.toml").steps[2].ink == [str(drawn[0])]


def test_tools_erase_undo_and_a_stylus(teach):
    lecturer = teach(slides("One"))
    lecturer.stylus([QPoint(300 + 40 * k, 100) for k in range(5)], [0.1, 0.1, 0.5, 1, 1])
    red = lecturer.red()
    assert red[:, 440].sum() > 2 * red[:, 330].sum()
    lecturer.press(Qt.Key_H, Qt.ShiftModifier)
    lecturer.drag(QPoint(300, 200), QPoint(350, 200), QPoint(400, 200))
    lecturer.press(Qt.Key_P, Qt.ShiftModifier)
    lecturer.press(Qt.Key_C, Qt.ShiftModifier)
    lecturer.drag(QPoint(300, 400))
    assert tuple(lecturer.pixels()[400, 300]) == (0x1B, 0x82, 0xF5)
    three = [("pen", "red"), ("highlighter", "yellow"), ("pen", "blue")]
    assert [stroke[:2] for stroke in lecturer.ink()] == three
    lecturer.press(Qt.Key_X)
    lecturer.drag(QPoint(350, 50), QPoint(350, 150), QPoint(350, 250))
    assert ([stroke[:2] for stroke in lecturer.ink()], lecturer.red().any()) == (three[2:], False)
    lecturer.press(Qt.Key_Z, Qt.ControlModifier)
    assert (lecturer.red() == red).all()
    lecturer.press(Qt.Key_Escape)
    lecturer.stylus([QPoint(300, 400)], [0.5], QPointingDevice.PointerType.Eraser)
    assert len(lecturer.ink()) == 2
    lecturer.press(Qt.Key_X, Qt.ShiftModifier)
    assert lecturer.ink() == []
    lecturer.press(Qt.Key_Z, Qt.ControlModifier)
    assert len(lecturer.ink()) == 2
    lecturer.press(Qt.Key_Z, Qt.ControlModifier | Qt.ShiftModifier)
    assert lecturer.ink() == []


def test_ink_follows_a_neuron_and_the_model_is_out_of_reach_meanwhile(teach):
    lecturer = teach(Lesson(title="Nets", step=[NET]))
    graph = lecturer.user.tab.view.graph
    lecturer.press(Qt.Key_P, Qt.ShiftModifier)
    lecturer.drag(lecturer.neuron(1))
    assert graph.selection is None
    lecturer.press(Qt.Key_P, Qt.ShiftModifier)
    lecturer.present_at(1024, 900)
    assert lecturer.neuron(1).toTuple() == lecturer.middle_of_red()
    lecturer.drag(lecturer.neuron(1))
    assert graph.selection is not None


def test_ink_follows_a_word_onto_another_line_and_waits_for_its_formula(teach):
    text = "Many words come before the one that matters most in this sentence, which is equilibrium"
    step = Step(title="Words", text=text, derivation=["a = b + c"])
    lecturer = teach(Lesson(title="Words", step=[step]))
    lecturer.press(Qt.Key_P, Qt.ShiftModifier)
    lecturer.press(Qt.Key_PageDown)
    lecturer.drag(lecturer.stage.items[-1].box.center())
    lecturer.present_at(1024, 900)
    assert lecturer.stage.items[-1].box.center().toTuple() == lecturer.middle_of_red()
    lecturer.press(Qt.Key_PageUp)
    assert not lecturer.red().any()
    lecturer.drag(lecturer.stage.items[-1].box.adjusted(0, 0, -9, 0).bottomRight() - QPointF(0, 9))
    before = lecturer.stage.items[-1].box
    assert lecturer.ink()[-1].anchor == "word equilibrium"
    lecturer.window.presenter.magnify(5)
    lecturer.catch_up()
    after = lecturer.stage.items[-1].box
    down, across = np.nonzero(lecturer.red())
    assert abs(after.right() - before.right()) > 100
    assert np.hypot(after.right() - across.mean(), after.bottom() - down.mean()) < 25


def test_a_stroke_is_kept_when_the_look_changes_under_the_pen(teach):
    lecturer = teach(slides("One"))
    lecturer.present_at(1200, 900)
    lecturer.press(Qt.Key_P, Qt.ShiftModifier)
    handle = lecturer.window.windowHandle()
    QTest.mousePress(handle, Qt.LeftButton, pos=QPoint(600, 400))
    lecturer.window.presenter.magnify(2)
    lecturer.catch_up()
    QTest.mouseRelease(handle, Qt.LeftButton, pos=QPoint(600, 400))
    assert [stroke.anchor for stroke in lecturer.ink()] == ["slide"]


def test_the_zoom_is_sharp_takes_ink_and_ends_with_its_step(teach):
    lecturer = teach(slides("One", "Two"))
    lecturer.present_at(1200, 900)
    lecturer.press(Qt.Key_P, Qt.ShiftModifier)
    lecturer.press(Qt.Key_Z)
    lecturer.drag(QPoint(240, 180), QPoint(120, 0), QPoint(0, 1))
    row = lecturer.pixels()[100, :, 0]  # across the page's black square, now five times as wide
    assert (row < 128).sum() == pytest.approx(5 * 120, abs=2)
    assert ((row > 10) & (row < 245)).sum() <= 2
    lecturer.drag(QPoint(1000, 500))
    assert lecturer.middle_of_red() == (1000, 500)
    lecturer.press(Qt.Key_Escape)
    assert (lecturer.pen.zoom.on, lecturer.pen.tool) == (False, "pen")
    assert lecturer.ink()[0].points[0][:2] == pytest.approx((200 / 0.12, 100.5 / 0.09), abs=1)
    lecturer.press(Qt.Key_Z)
    lecturer.drag(QPoint(600, 400))
    assert lecturer.pen.zoom.magnifier.isVisible()
    lecturer.press(Qt.Key_PageDown)
    assert not lecturer.pen.zoom.magnifier.isVisible()


def test_the_pen_works_inside_a_lessons_own_zoom(teach):
    step = Step(scene="three-units", views=["stage"], zoom=["neuron 1"], actions=[{"say": "Out"}])
    lecturer = teach(Lesson(title="Nets", step=[step]))
    magnifier = lecturer.stage.magnifier
    lecturer.drag(lecturer.neuron(1))
    assert lecturer.user.tab.view.graph.selection is None
    lecturer.press(Qt.Key_P, Qt.ShiftModifier)
    lecturer.drag(magnifier.lens.transform.map(lecturer.neuron(0)))
    lecturer.press(Qt.Key_PageDown)
    assert magnifier.isHidden()
    assert next(iter(lecturer.pen.layer.marks.values())).bounds.contains(lecturer.neuron(0))


def test_a_presented_scene_takes_ink_and_runs_on_in_the_zoom(teach):
    lecturer = teach()
    lecturer.present_at(1280, 720)
    lecturer.stylus([lecturer.neuron(0)], [1])
    assert lecturer.red()[lecturer.neuron(0).y(), lecturer.neuron(0).x()]
    lecturer.press(Qt.Key_Z)
    lecturer.drag(lecturer.neuron(0))
    lecturer.drag(lecturer.neuron(1))
    assert lecturer.user.tab.view.graph.selection is None
    before = lecturer.pixels()
    lecturer.press(Qt.Key_Right)
    assert (lecturer.pixels() != before).any()
    lecturer.press(Qt.Key_Escape)
    assert (lecturer.window.presenter.on, lecturer.pen.zoom.on) == (True, False)
    lecturer.stylus([lecturer.neuron(1)], [1])
    for _ in range(2):
        assert lecturer.pen.takes(Direction.UNDO)
        lecturer.press(Qt.Key_Z, Qt.ControlModifier)
    assert (lecturer.red().any(), lecturer.pen.takes(Direction.UNDO)) == (False, False)


def draw(home, lesson, *change):
    store = InkStore(home)
    store.note(StepKeys(lesson), InkChange(*change))
    store.write()


def found(home, lesson):
    return InkStore(home).find(StepKeys(lesson))


def test_windows_share_the_store_and_a_files_own_ink_can_be_erased(tmp_path):
    lesson = Lesson(title="T", step=[NET.model_copy(update={"ink": [TICK]}), Step(title="Two")])
    draw(tmp_path, lesson, 0, [CROSS])
    draw(tmp_path, lesson, 0, (), [TICK])
    assert found(tmp_path, lesson).ink == [[CROSS], [], []]
    edited = Lesson(title="T", step=[Step(title="Two"), NET.model_copy(update={"text": "Other"})])
    assert found(tmp_path, edited).ink == [[], [CROSS], []]
    renamed = Lesson(title="T", step=[NET.model_copy(update={"title": "Other"})])
    assert found(tmp_path, renamed).ink == [[CROSS], []]
    draw(tmp_path, Lesson(title="T", step=[Step(title="Another course")]), 0, [TICK])
    assert found(tmp_path, lesson).ink == [[CROSS], [], []]


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        ("{", "not valid JSON"),
        ("[]", "the whole file"),
        ('{"format": 2}', "newer"),
        (
            json.dumps({"lesson": "", "steps": [{"step": "", "likenesses": [], "drawn": ["x"]}]}),
            "steps/0/drawn/0: 'x' is not a stroke",
        ),
    ],
)
def test_unreadable_ink_is_left_alone_and_new_ink_is_kept_beside_it(tmp_path, contents, cause):
    lesson = slides("One")
    draw(tmp_path, lesson, 0, [TICK])
    (path,) = tmp_path.glob("ink/*.json")
    path.write_text(contents)
    draw(tmp_path, lesson, 0, [CROSS])
    ink, (fault,) = found(tmp_path, lesson)
    assert (ink[0], path.read_text()) == ([CROSS], contents)
    assert path.name in fault
    assert cause in fault


def test_ink_that_cannot_be_written_is_reported_and_stays_on_show(teach, tmp_path):
    (tmp_path / "ink").write_text("a file, where the folder should be")
    lecturer = teach(slides("One"), home=tmp_path)
    lecturer.stylus([QPoint(300, 100)], [1])
    lecturer.user.wait_until(lambda: "The ink cannot be kept" in lecturer.user.notice)
    assert len(lecturer.pen.with_ink(slides("One")).steps[0].ink) == 1


def test_the_sample_of_format_1_opens(tmp_path):
    lesson = Lesson(title="Sample", step=[Step(title="One"), NET])
    draw(tmp_path, lesson, 0, [CROSS])
    shutil.copy(SAMPLES / "ink-format-1.json", next(tmp_path.glob("ink/*.json")))
    assert found(tmp_path, lesson) == ([[], [TICK], []], [])


def test_any_stroke_reads_back():
    random = np.random.default_rng(0)
    for _ in range(30):
        numbers = random.integers((-999_999, -999_999, 99), (999_999, 999_999, 102), (5, 3))
        points = tuple(InkPoint(*row) for row in numbers.tolist())
        stroke = Stroke("pen", "green", 7, "view a: b on 2", points)
        assert parse_stroke(str(stroke)) == stroke


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("brush red 4 on slide: 1,2", "the tool"),
        ("pen pink 4 on slide: 1,2", "the colour"),
        ("pen red 0 on slide: 1,2", "at least 1"),
        ("pen red 4 on slide: 1,nan", "not a point"),
        ("pen red 4 on slide: 1,2,0", "per cent"),
        ("pen red 4 on slide: " + "1,2 " * 2001, "not 2,001"),
    ],
    ids=range(6),
)
def test_a_bad_stroke_in_a_lesson_is_named(tmp_path, line, cause):
    path = tmp_path / "lesson.toml"
    path.write_text(f'format = 2\ntitle = "T"\n[[step]]\nink = ["{TICK}", "{line}"]\n')
    with pytest.raises(InputError, match=f"line 4: step 1, ink 2: .*{cause}"):
        read_lesson(path)
