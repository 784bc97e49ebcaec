"""Flat out, the window draws in step with the worker."""

import math
from types import SimpleNamespace

import pytest
from PySide6.QtCore import QObject

from gui.runtime.frame_scheduler import RedrawScheduler
from gui.runtime.poll_timer import PollTimer


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=100.0, thread_time=lambda: 0.0)
    clock.perf_counter = lambda: clock.now
    monkeypatch.setattr("gui.runtime.frame_scheduler.time", clock)
    return clock


def frame(made_at, playing=True):
    return SimpleNamespace(made_at=made_at, playing=playing)


def test_each_frame_is_drawn_once_just_after_the_worker_has_gone_on(clock):
    scheduler = RedrawScheduler()
    frames = [frame(clock.now + number / 62) for number in range(62)]
    shown, delays = None, []
    while shown is not frames[-1]:
        latest = [each for each in frames if each.made_at <= clock.now][-1]
        if seconds := scheduler.seconds_until_poll(latest, shown, math.inf):
            clock.now += max(seconds, 0.001)
        else:
            scheduler.note_poll(latest, shown, math.inf)
            shown = latest
            delays.append(clock.now - latest.made_at)
            clock.now += 0.008  # drawing
    assert len(delays) == len(frames)
    assert all(0.0009 < delay < 0.0031 for delay in delays)


def test_a_slow_step_does_not_keep_the_window_from_polling(clock):
    scheduler = RedrawScheduler()
    shown = frame(clock.now)
    scheduler.note_poll(shown, None, math.inf)
    assert scheduler.seconds_until_poll(shown, shown, math.inf) > 0
    clock.now += 0.06
    assert scheduler.seconds_until_poll(shown, shown, math.inf) == 0


@pytest.mark.parametrize(("playing", "speed"), [(False, math.inf), (True, 200)])
def test_a_paused_or_paced_run_is_polled_on_the_beat(clock, playing, speed):
    assert RedrawScheduler().seconds_until_poll(frame(clock.now, playing), None, speed) is None


def test_the_timer_waits_as_told_and_then_takes_up_its_beat(qtbot):
    waits, polls, owner = [0.002, 0.002, 0.0], [], QObject()
    timer = PollTimer(
        owner,
        lambda: polls.append(len(waits)),
        lambda: False,
        lambda: False,
        lambda: waits.pop(0) if waits else None,
    )
    qtbot.waitUntil(lambda: len(polls) > 1)
    timer.stop()
    assert set(polls) == {0}
    assert timer._timer.interval() > 10
