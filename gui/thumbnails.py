"""Makes the gallery's thumbnails again: python -m gui.thumbnails [SCENE ...]."""

import math
import os
import sys

from PySide6.QtWidgets import QApplication
from threadpoolctl import threadpool_limits

from gui.plots.printing import image_of
from gui.teaching.gallery import THUMBNAILS
from gui.window.main_window import MainWindow
from gui.window.unattended import settle
from simulator.runs.scenes import OPENING_SCENE, TABS, bundled_scene, bundled_scenes

_SECONDS = 4
_FLAT_OUT_STEPS = 600
_WIDTH = 368


def main() -> None:
    """Each thumbnail shows the stage after a few seconds of play."""
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    QApplication([])
    window = MainWindow(TABS, bundled_scene(OPENING_SCENE))
    window.show()
    for scene in map(bundled_scene, sys.argv[1:] or bundled_scenes()):
        window.load(scene)
        settle(window)
        window.tab.runner.step(
            _FLAT_OUT_STEPS if math.isinf(scene.speed) else int(_SECONDS * scene.speed)
        )
        settle(window)
        if view := window.tab.panels.stage.view:
            path = THUMBNAILS / f"{scene.name}.jpg"
            if not image_of(view, _WIDTH).save(str(path), quality=82):
                sys.exit(f"cannot write {path}")
    window.close()


if __name__ == "__main__":
    with threadpool_limits(1, user_api="blas"):
        main()
