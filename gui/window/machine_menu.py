"""The Machine menu: taking the machine on show to another tab, or to other data."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu

from gui.documents.document import Document
from gui.graph.view import GraphView
from gui.widgets.controls import action
from gui.window.menu_handlers import MenuHandlers
from simulator.boltzmann.patterns import Patterns
from simulator.deep.examples import Dataset
from simulator.errors import InputError
from simulator.files.formats.base import Content
from simulator.runs.scenes import Scene


class MachineMenu:
    def __init__(self, commands: MenuHandlers) -> None:
        self._commands = commands
        make = partial(action, commands.window)
        self.train = make(
            "&Train this",
            partial(self.send, "learning"),
            "Ctrl+Shift+T",
            "Take this network to Learning, with its weights, names, layout and links",
        )
        self.send_to = QMenu("&Send to", commands.window)
        self.send_to.addAction(make("&Search", partial(self.send, "search")))
        self.send_to.addAction(make("&RBM stack", partial(self.send, "stack")))
        self.new_data = make("New &data for this model…", self.ask_for_data, "Ctrl+D")

    def items(self) -> list[QAction | QMenu | None]:
        return [self.train, self.send_to, self.new_data]

    def send(self, tab: str) -> None:
        from simulator.runs import transfers

        self._transfer(partial(transfers.sent_to, tab))

    def ask_for_data(self) -> None:
        from simulator.runs import transfers

        frame = self._commands.tab.shown
        if frame is None:
            return
        try:
            use = transfers.tab_for_new_data(frame.scene, frame.snapshot)
        except InputError as error:
            self._commands.jobs.complain(InputError(f"This cannot take data: {error}"))
        else:
            self._commands.opener.ask_for_data(use, self._give)

    def _give(self, data: Content) -> None:
        from simulator.runs import transfers

        assert isinstance(data, Patterns | Dataset)
        self._transfer(partial(transfers.with_data, data))

    def _transfer(self, make_scene: Callable[[Scene], Scene]) -> None:
        """Waits for the edits that are on their way, and makes the new scene in the background."""
        commands = self._commands
        tab = commands.tab

        def start(document: Document | None) -> None:
            if document is None or document.latest is None:
                return
            run = document.latest.run
            graphs = tab.view.stage.findChildren(GraphView) if tab.view else []
            places = {name: place for graph in graphs for name, place in graph.places.items()}

            def work() -> Scene:
                return make_scene(replace(document.titled(run.read()), places=places))

            commands.jobs.start("Sending the machine", work, self._show)

        commands.documents.tabs[tab.name].catch_up(start)

    def _show(self, scene: Scene) -> None:
        self._commands.load(scene)
        if scene.note:
            self._commands.jobs.say(scene.note, lasting=True)
