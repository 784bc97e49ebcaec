"""The cards of the lecturer's screen: notes, what comes next, the answer and the settings."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QFrame, QScrollArea, QWidget

from gui import theme
from gui.tabs.tab import ExperimentTab
from gui.teaching.presenting.laptop_look import LaptopLook, LaptopText
from gui.teaching.progress import LessonProgress
from gui.teaching.stage.slide_view import Slide, SlideView
from gui.theme import px
from gui.theme.styling import restyle_all
from gui.widgets.controls import column, label, styled
from gui.widgets.parameter_form import ParameterForm
from simulator.lessons.schema import Action, Line, Step
from simulator.parameters import Parameters


def title_of(step: Step) -> str:
    """It is never cut short, which could split its mathematics."""
    return step.title or step.text or (f"Page {step.page}" if step.slide else "Untitled")


def as_plain(text: str) -> str:
    """For a text that is not a lesson's, in which a dollar sign is only that."""
    return text.replace("$", r"\$")


class PromptCard(QFrame):
    """A heading over contents that scroll."""

    def __init__(self, heading: str, *contents: QWidget) -> None:
        super().__init__()
        self.setObjectName("card")
        self.heading = label(heading, "muted")
        self._contents = column(*contents, None)
        page = styled(QWidget(), "plain")
        page.setLayout(self._contents)
        self.scroller = QScrollArea(widgetResizable=True)
        self.scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.scroller.setWidget(page)
        self._layout = column(self.heading, self.scroller, gap=2)
        self.setLayout(self._layout)

    def restyle(self) -> None:
        self._layout.setContentsMargins(px(10), px(6), px(6), px(6))
        self._contents.setContentsMargins(0, 0, px(4), 0)


class TextCard(PromptCard):
    def __init__(self, heading: str, text: LaptopText) -> None:
        super().__init__(heading, text)
        self.text = text

    def show_text(self, text: str, values: Mapping[str, float]) -> None:
        if text != self.text.text():
            self.scroller.verticalScrollBar().setValue(0)
        self.text.set_text(text, values)


class _NextSlide(SlideView):
    def __init__(self, look: LaptopLook) -> None:
        super().__init__()
        self._look = look

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.show_slide(self.slide, ())

    def draw(self, painter: QPainter) -> None:
        super().draw(painter)
        painter.setPen(theme.colour("border"))
        painter.drawRect(self.box.adjusted(0.5, 0.5, -0.5, -0.5))

    def paintEvent(self, event: QPaintEvent) -> None:
        with self._look.applied():
            super().paintEvent(event)


def _effect_of(click: Action) -> str:
    """What a click does, where the lesson does not say."""
    effects = {
        "start over": click.reset or click.seed is not None,
        "set " + ", ".join(f"{name} to {value}" for name, value in click.set.items()): click.set,
        " ".join(map(str, click.edit)): click.edit,
        "step": click.step,
        "run": click.run or click.play,
        f"reveal {', '.join(click.reveal)}": click.reveal,
        f"point at {', '.join(click.point)}": click.point,
        f"zoom in on {', '.join(click.zoom)}": click.zoom,
        f"show {', '.join(click.views or ())}": click.views,
    }
    words = as_plain("; ".join(effect for effect, applies in effects.items() if applies))
    return words[:1].upper() + words[1:] or click.text or "Go on"


class NextCard(PromptCard):
    """What the next click does, and the step after this one."""

    def __init__(self, look: LaptopLook) -> None:
        self.click = LaptopText(look, 17, "accent", bold=True)
        self.step = LaptopText(look, 14)
        self.slide_view = _NextSlide(look)
        super().__init__("Next click", self.click, self.step, self.slide_view)
        self._contents.setStretchFactor(self.slide_view, 1000)

    def restyle(self) -> None:
        super().restyle()
        self.slide_view.setMinimumHeight(px(50))

    def show_progress(self, progress: LessonProgress, values: Mapping[str, float]) -> None:
        following = progress.lesson.steps[progress.place + 1 :][:1]
        title = title_of(following[0]) if following else ""
        left = progress.step.clicks - progress.clicks
        click = progress.coming
        for action in progress.step.script[progress.clicks :][:1]:
            if not action.say:
                is_line = isinstance(action, Line)
                click = (action.text or click) if is_line else _effect_of(action)
        self.heading.setText(f"Next click ({left} left in this step)" if left else "Next click")
        self.click.set_text(title if title and not left else click, values)
        self.step.set_text(f"Then: {title}" if title and left else "", values)
        self._show_slide(Slide.of(progress.lesson, following[0]) if following else None)

    def show_scene(self, title: str) -> None:
        self.heading.setText("Next click")
        self.click.set_text(as_plain(title) or "This is the tab's last scene")
        self.step.set_text("")
        self._show_slide(None)

    def _show_slide(self, slide: Slide | None) -> None:
        self.slide_view.setVisible(slide is not None)
        self.slide_view.show_slide(slide, ())


class SettingsCard(PromptCard):
    """The same settings as the sidebar has."""

    def __init__(self) -> None:
        super().__init__("Settings")
        self.form: ParameterForm | None = None
        self._forms: dict[type[Parameters], ParameterForm] = {}
        self._tab: ExperimentTab | None = None
        self._shown: object = None

    def follow(self, tab: ExperimentTab) -> None:
        self._tab = tab
        frame = tab.shown
        if frame is None or tab.view is None:
            self._shown = None
            self._show_form(None)
            return
        parameters = frame.snapshot.parameters
        automatic = tab.view.automatic_values(frame.snapshot)
        shown = frame.scene.controls, parameters, automatic
        if shown != self._shown:
            self._shown = shown
            form = self._form_for(type(parameters))
            self._show_form(form)
            form.choose(frame.scene.controls)
            form.show_values(parameters, automatic)

    def _form_for(self, kind: type[Parameters]) -> ParameterForm:
        if kind not in self._forms:
            self._forms[kind] = form = ParameterForm(kind)
            form.edited.connect(partial(self._edit, form))
            self._contents.insertWidget(0, form)
            restyle_all(form)
        return self._forms[kind]

    def _show_form(self, wanted: ParameterForm | None) -> None:
        self.form = wanted
        for form in self._forms.values():
            form.setVisible(form is wanted)

    def _edit(self, form: ParameterForm, name: str, value: object) -> None:
        if form is not self.form:  # it was hidden while being typed in, and its run is gone
            return
        self._shown = None  # if it is refused, the form must show the old value again
        if self._tab:
            self._tab.sidebar.parameter_edited.emit(name, value)
