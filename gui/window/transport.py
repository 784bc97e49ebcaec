"""The bar that plays, steps and rewinds whichever tab is in front."""

import math
import secrets
from collections.abc import Callable

from PySide6.QtWidgets import QFrame

from gui.tabs.tab import ExperimentTab
from gui.theme import px
from gui.widgets.controls import (
    ActionButton,
    Choice,
    NumberBox,
    Slider,
    action,
    explain,
    label,
    row,
    set_least_width,
)
from gui.widgets.notice_bar import Notice

SPEEDS = (*(k * 10**power for power in range(4) for k in (1, 2, 5)), 10_000, math.inf)
_TIMELINE_STEPS = 10_000
_LARGEST_SEED = 2**31 - 1


class Transport(QFrame):
    def __init__(self, current: Callable[[], ExperimentTab]) -> None:
        super().__init__()
        self.setObjectName("card")
        self._current = current
        self._build_actions()
        self.reset_button = ActionButton(self.reset, "skip-backward")
        self.back_button = ActionButton(self.back, "step-backward")
        self.play_button = ActionButton(self.play, "play", colour_role="card")
        self.play_button.setObjectName("play")
        self.step_button = ActionButton(self.step, "step-forward")
        self.grain = Choice()
        explain(self.grain, "Step size", "How much one step does (G).")
        self.grain.activated.connect(self._send_pace)
        self.speed = Slider(len(SPEEDS) - 1)
        self.speed_text = label(style="muted")
        explain(self.speed, "Speed", "Steps a second while playing ([ and ]).")
        self.speed.moved.connect(self._send_pace)
        self.timeline = Slider(_TIMELINE_STEPS)
        self.clock = label(style="heading")
        explain(self.timeline, "Timeline", "Drag to rewind. Playing on replays the same run.")
        self.timeline.moved.connect(self._seek)
        self.count = NumberBox(whole=True, least=1)
        explain(self.count, "Steps to run", "How many steps Run makes before it stops.")
        self.count.entered.connect(self._set_count)
        self._set_count(100)
        self.run_button = ActionButton(self.run, "play-pause", "Run")
        self.seed = NumberBox(whole=True, least=0, most=_LARGEST_SEED)
        explain(self.seed, "Seed", "The same seed gives the same run. Changing it starts over.")
        self.seed.entered.connect(self._set_seed)
        self.seed_button = ActionButton(self.new_seed, "dice-multiple-outline")
        self._layout = row(
            row(self.reset_button, self.back_button, self.play_button, self.step_button, gap=3),
            row(label("by", "muted"), self.grain),
            row(self.speed, self.speed_text),
            row(self.timeline, self.clock),
            row(self.run_button, self.count, gap=2),
            row(label("Seed", "muted"), self.seed, self.seed_button, gap=4),
            gap=12,
        )
        self._layout.setStretch(3, 1)
        self.setLayout(self._layout)

    def _build_actions(self) -> None:
        current = self._current
        self.play = action(self, "&Play or pause", lambda: current().runner.toggle(), "Space")
        self.step = action(self, "&Step", lambda: current().runner.step(), "Right")
        self.back = action(self, "Step &back", lambda: current().runner.back(), "Left")
        self.reset = action(
            self, "&Reset", lambda: current().runner.reset(), "R", "Reset: back to the same start"
        )
        self.new_seed = action(
            self, "&New seed", self._draw_seed, "N", "Start over with a new seed"
        )
        self.run = action(
            self,
            "Run N steps and s&top",
            lambda: current().runner.run_steps(self._count),
            "Shift+Space",
            "Run this many steps, then stop",
        )
        self.menu_actions = [
            *(self.play, self.step, self.back, self.run, None, self.reset, self.new_seed, None),
            action(self, "&Faster", lambda: self._shift_speed(1), "] +"),
            action(self, "S&lower", lambda: self._shift_speed(-1), "[ -"),
            action(self, "Next step si&ze", self._cycle_grain, "G"),
        ]

    def restyle(self) -> None:
        self._layout.setContentsMargins(px(8), px(5), px(8), px(5))
        widths = {
            self.speed: 96,
            self.speed_text: 124,
            self.count: 74,
            self.seed: 74,
            self.grain: 100,
        }
        for widget, width in widths.items():
            widget.setFixedWidth(px(width))
        set_least_width(self.clock, px(128))

    def refresh(self) -> None:
        tab = self._current()
        if (frame := tab.shown) is None:
            return
        if tuple(map(self.grain.itemText, range(self.grain.count()))) != tab.grains:
            self.grain.clear()
            self.grain.addItems(tab.grains)
        if not self.grain.view().isVisible():
            self.grain.setCurrentText(tab.grain)
        self.speed.follow(next(k for k, speed in enumerate(SPEEDS) if speed >= tab.speed))
        ending = "" if tab.speed == 1 else "es" if tab.grain in ("pass", "batch") else "s"
        pace = f"{tab.speed:,.0f} {tab.grain}{ending}/s"
        self.speed_text.setText("flat out" if math.isinf(tab.speed) else pace)
        snapshot = frame.snapshot
        span = frame.end - frame.begin
        self.timeline.follow((snapshot.tick - frame.begin) * _TIMELINE_STEPS // max(span, 1))
        self.timeline.setEnabled(span > 0)
        self.clock.setText(snapshot.clock)
        self.seed.set_value(snapshot.seed)
        self.play_button.set_icon("pause" if frame.playing else "play")

    def _send_pace(self) -> None:
        if self._current().shown:
            self._current().set_pace(self.grain.currentText(), SPEEDS[self.speed.sliderPosition()])

    def _shift_speed(self, places: int) -> None:
        self.speed.setValue(self.speed.value() + places)
        self._send_pace()

    def _cycle_grain(self) -> None:
        self.grain.setCurrentIndex((self.grain.currentIndex() + 1) % max(self.grain.count(), 1))
        self._send_pace()

    def _seek(self, place: int) -> None:
        tab = self._current()
        if frame := tab.shown:
            tab.runner.seek(frame.begin + (frame.end - frame.begin) * place // _TIMELINE_STEPS)

    def _whole(self, value: object, name: str, least: int, most: int) -> int | None:
        if isinstance(value, int | float) and value == int(value) and least <= value <= most:
            return int(value)
        text = f"{name} must be a whole number from {least} to {most:,}."
        self._current().runner.notices.append(Notice(text, is_error=True))
        return None

    def _set_count(self, value: object) -> None:
        self._count: int = self._whole(value, "The number of steps", 1, 10**12) or self._count
        self.count.set_value(self._count)

    def _set_seed(self, value: object) -> None:
        if (seed := self._whole(value, "The seed", 0, _LARGEST_SEED)) is not None:
            self._current().runner.reset(seed)

    def _draw_seed(self) -> None:
        tab = self._current()
        if tab.snapshot:
            tab.runner.reset((tab.snapshot.seed + 1 + secrets.randbelow(9_999)) % 10_000)
