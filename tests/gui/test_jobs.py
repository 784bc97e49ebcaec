import threading

from simulator.errors import InputError
from simulator.files.progress import report


def close_while_busy(window, start_jobs):
    """The jobs wait behind one that lasts until the window has begun to close."""
    tick = threading.Event()

    def until_stopped():
        while not tick.wait(0.005):
            report(0.5)

    window.jobs.start("Reading", until_stopped)
    start_jobs()
    window.close()


def test_closing_finishes_the_jobs_that_must_finish_whatever_their_titles(open_scene):
    window, done = open_scene("three-units").window, []

    def start_jobs():
        window.jobs.start("Saving time", lambda: done.append("optional"))
        window.jobs.start("Exporting", lambda: done.append("result"), must_finish=True)

    close_while_busy(window, start_jobs)
    assert done == ["result"]
    assert window.jobs.last_warning is None


def test_a_write_that_fails_as_the_window_closes_is_shown_and_logged(open_scene, caplog):
    window = open_scene("three-units").window

    def fail():
        raise InputError("<b>run</b>.bms: the disk is full")

    close_while_busy(window, lambda: window.jobs.start("Saving", fail, must_finish=True))
    box = window.jobs.last_warning
    assert box.isVisible()
    assert "<b>run</b>.bms: the disk is full" in box.text()
    assert "the disk is full" in caplog.text
    box.close()
