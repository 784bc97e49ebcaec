"""The time of day, and the time since the lecture began."""

import math
import time

from PySide6.QtCore import QLocale, QTime
from PySide6.QtWidgets import QWidget

from gui.widgets.controls import ActionButton, action, explain, label, row

_LONGEST_BREAK_SECONDS = 300  # out of Present, after which it is another lecture


class LectureClock(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.elapsed = label(style="headline")
        self.time_of_day = label(style="headline")
        explain(self.elapsed, "Elapsed time", "The time since you began to present.")
        explain(self.time_of_day, "Time of day", "The time of day.")
        restart = action(self, "Restart the timer", self._restart)
        self.restart_button = ActionButton(restart, "timer-refresh-outline", colour_role="muted")
        self.setLayout(row(self.restart_button, self.elapsed, None, self.time_of_day))
        self._began = 0.0
        self._last_seen = -math.inf

    def _restart(self) -> None:
        self._began = time.monotonic()

    def keep_running(self) -> None:
        """Presenting goes on, whether or not the clock is on show."""
        if time.monotonic() - self._last_seen > _LONGEST_BREAK_SECONDS:
            self._restart()
        self._last_seen = time.monotonic()

    def refresh(self) -> None:
        minutes, seconds = divmod(int(time.monotonic() - self._began), 60)
        self.elapsed.setText(f"{minutes}:{seconds:02}")
        self.time_of_day.setText(
            QLocale().toString(QTime.currentTime(), QLocale.FormatType.ShortFormat)
        )
