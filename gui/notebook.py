"""Pictures for a notebook: a tab that is never on screen draws one panel, and is thrown away."""

import gc
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace

from PySide6.QtCore import QEvent, Qt, QThread
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QWidget

from gui import theme
from gui.documents.figure import Figure, FigureParameters
from gui.graph import edge_raster, layouts
from gui.runtime import compiler
from gui.runtime.qt_error_shield import shield_overrides
from gui.tabs.panel import Panel
from gui.tabs.tab import ExperimentTab
from gui.theme.styling import apply_look
from simulator.api.blas_threads import one_blas_thread
from simulator.boltzmann.network import Network
from simulator.deep.rbm import Rbm
from simulator.deep.stack import Stack, as_stack, network_of
from simulator.errors import InputError, require_choice
from simulator.runs.run import scene_for
from simulator.runs.scenes import TABS, Scene
from simulator.runs.small_rbm_scenes import SmallRbmScene

_TAB_SIZE = (1264, 620)  # as in a window of 1280 × 720
_SIZES = {"stage": (18, 12), "formula": (18, 5)}  # cm
_SIDE_PANEL_SIZE = (15, 9)
_SCREEN_RESOLUTION = 110  # a notebook shows a picture pixel for pixel


def png_of(model: Network | Rbm | Stack) -> bytes:
    """The stage of the tab that would open `model`."""
    scene = scene_for(model)
    if isinstance(scene, SmallRbmScene):  # half of that stage is for patterns, and there are none
        network = network_of(as_stack(model))
        rows = layouts.layers(network, columns=16).tolist()
        places = {name: (x, y) for name, (x, y) in zip(network.names, rows, strict=True)}
        scene = replace(scene_for(network), places=places)
    return picture_of(replace(scene, title=_title_of(model)), "stage", ".png")


def _title_of(model: Network | Rbm | Stack) -> str:
    if isinstance(model, Network):
        return f"A network of {model.size:,} unit{'s' * (model.size != 1)}"
    sizes = as_stack(model).sizes
    return f"{'An RBM' if len(sizes) == 2 else 'A stack'}, {'-'.join(map(str, sizes))}"


def picture_of(scene: Scene, panel: str, suffix: str) -> bytes:
    """The "stage", the "formula" or a side panel of `scene`, as a .png, .svg or .pdf file."""
    collecting = gc.isenabled()
    gc.disable()  # a collection that began in another thread would destroy Qt objects there
    try:
        with one_blas_thread():
            return _drawn(scene, panel, suffix)
    finally:
        gc.collect(0)
        if collecting:
            gc.enable()


def _drawn(scene: Scene, panel: str, suffix: str) -> bytes:
    with _unseen_tab(scene.tab) as tab:
        tab.load(replace(scene, panels=(), show_formula=True))
        _settle(tab)
        chosen = _shown_panel(tab, panel)
        for _ in range(2):  # drawing may start work in the background, such as the race
            tab.redraw()
            _settle(tab)
        width, height = _SIZES.get(panel, _SIDE_PANEL_SIZE)
        settings = FigureParameters.checked(
            {"format": suffix, "width": width, "height": height, "resolution": _SCREEN_RESOLUTION}
        )
        return Figure(chosen, chosen.caption, settings, tab.redraw).contents()


def _shown_panel(tab: ExperimentTab, name: str) -> Panel:
    panels = tab.panels
    fixed = {"stage": panels.stage, "formula": panels.formula}
    require_choice("panel", name, [*fixed, *panels.offered])
    if name in fixed:
        return fixed[name]
    panels.fill_slots([name])
    return panels.slots[0]


def _settle(tab: ExperimentTab) -> None:
    """Wait for the final picture. The event loop is not run, since it may be someone else's."""
    tab.poll()
    while not tab.settled:
        time.sleep(0.005)
        tab.poll()
    if tab.shown is None:
        raise InputError(tab.runner.notices[-1].text)


def _application() -> QApplication:
    # The platform is an argument, since the environment would pass it on to the user's programs.
    application = QApplication.instance() or QApplication(["notebook", "-platform", "offscreen"])
    if not isinstance(application, QApplication):
        raise InputError("a picture needs a QApplication, but this program has one without widgets")
    if application.thread() != QThread.currentThread():
        raise InputError(
            "Qt draws only in the thread that first used it; ask for the picture there"
        )
    return application


def _compile_on_demand() -> None:
    """A window's views wait for a thread that compiles everything. Here none need wait."""
    edge_raster.compile_kernels()
    for step in ("annealing", "stack"):
        compiler.ready[step].set()


@contextmanager
def _unseen_tab(name: str) -> Iterator[ExperimentTab]:
    """Afterwards its threads have ended, and any other windows look as they did."""
    application = _application()
    shield_overrides()
    _compile_on_demand()
    with ExitStack() as undo:
        undo.callback(vars(theme.look).update, vars(theme.look).copy())
        undo.callback(QApplication.setPalette, application.palette())
        if (style := application.style().name()) not in ("", "fusion"):
            undo.callback(QApplication.setStyle, style)
        theme.look.bold = False
        theme.look.scale = 1.0
        holder = QWidget()  # of a window with a layout, the offscreen platform prints warnings
        holder.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        undo.callback(QApplication.sendPostedEvents, holder, QEvent.Type.DeferredDelete)
        undo.callback(holder.deleteLater)
        tab = ExperimentTab(name, TABS[name])
        undo.callback(tab.shut_down)
        tab.setParent(holder)
        tab.offer_undo(QAction(tab), QAction(tab))
        tab.build()
        apply_look(holder, "light", 1.0)
        tab.resize(*_TAB_SIZE)
        holder.show()
        yield tab
