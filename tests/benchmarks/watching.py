"""Training in the window: how soon there is something to see"""

from simulator.runs.scenes import bundled_scene
from tests.benchmarks.screen import full_window, open_and_wait, seconds_until, wait


def watch_stacks(window):
    open_and_wait(window, bundled_scene("digit-filters"))
    tab = window.tab
    tab.runner.play()
    wait(5)
    tab.runner.pause()
    print(f"digit-filters: {tab.snapshot.clock} after 5 s")
    open_and_wait(window, bundled_scene("build-a-stack"))
    tab.runner.play()
    good = seconds_until(
        lambda: (
            tab.snapshot.stack.classifier and tab.snapshot.monitors[-1].curves.rows[-1, 1] >= 0.96
        )
    )
    ended = good + seconds_until(lambda: tab.shown.verdict)
    print(f"build-a-stack: 96% after {good:.0f} s; after {ended:.0f} s, {tab.shown.verdict}")


def measure(_data):
    with full_window() as window:
        watch_stacks(window)
