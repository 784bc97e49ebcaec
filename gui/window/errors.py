"""What happens on an error that nobody expected: it is shown and logged, and the work is kept."""

import contextlib
import logging
import sys
import time
import traceback
from collections.abc import Iterator
from logging.handlers import RotatingFileHandler
from pathlib import Path
from types import TracebackType

from gui.widgets.notice_bar import Notice
from gui.window.main_window import MainWindow

LOG_NAME = "errors.log"
_QUIET_SECONDS = 5  # a fault in painting comes again with the notice that reports it


def _log_handlers(home: Path | None) -> list[logging.Handler]:
    handlers: list[logging.Handler] = [logging.StreamHandler()]
    if home:
        with contextlib.suppress(OSError):
            home.mkdir(parents=True, exist_ok=True)
            log = RotatingFileHandler(home / LOG_NAME, "a", 1 << 20, 1, "utf-8", delay=True)
            log.setFormatter(logging.Formatter("%(asctime)s %(threadName)s: %(message)s"))
            handlers.append(log)
    return handlers


@contextlib.contextmanager
def faults_reported(window: MainWindow) -> Iterator[None]:
    """Show and log the errors of the window's own thread. Workers report theirs to the same log."""
    logger = logging.getLogger("gui")
    handlers = _log_handlers(window.preferences.home)
    reported: dict[tuple[object, ...], float] = {}

    def report(
        kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        if not window.tab.runner.idle:  # a needless pause would draw, and fail, once more
            window.tab.runner.pause()
        lines = [(frame.f_code, line) for frame, line in traceback.walk_tb(trace)]
        place = (kind, *lines[-1:])  # the same fault, whichever event led to it
        if time.monotonic() >= reported.get(place, 0):
            reported[place] = time.monotonic() + _QUIET_SECONDS
            logger.error("Unexpected error", exc_info=(kind, error, trace))
            text = f"Paused by an unexpected error ({error!r}). Your work is kept."
            window.notices.post(Notice(text, is_error=True))
            window.autosaver.autosave()

    previous = sys.excepthook
    sys.excepthook = report
    for handler in handlers:
        logger.addHandler(handler)
    try:
        yield
    finally:
        sys.excepthook = previous
        for handler in handlers:
            logger.removeHandler(handler)
            handler.close()
