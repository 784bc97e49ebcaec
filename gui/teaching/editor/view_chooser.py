"""The choice of the one or two views that a live step has on the stage."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from gui.widgets.controls import Choice, explain, label, row

_NAMES = {"stage": "The model", "formula": "Its working"}


class ViewChooser(QWidget):
    """The strip is no choice here, and stays if the step has it."""

    chosen = Signal(list)

    def __init__(self) -> None:
        super().__init__()
        self.choices = [Choice(), Choice()]
        self._shown: tuple[object, ...] = ()
        self._has_strip = False
        layout = row(label("Views", "muted"), *self.choices)
        for choice, name in zip(self.choices, ("First view", "Second view"), strict=True):
            explain(choice, name, "What the stage shows of the model.")
            choice.setSizeAdjustPolicy(
                Choice.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
            )
            choice.activated.connect(self._choose)
            layout.setStretchFactor(choice, 1)
        self.setLayout(layout)

    def show_views(self, views: Sequence[str] | None, titles: Mapping[str, str]) -> None:
        """`views` is None for a step that shows all that the desk would."""
        if (views, titles) == self._shown:
            return
        self._shown = (views, titles)
        self._has_strip = "strip" in (views or ())
        names = [name for name in views or () if name != "strip"]
        offered = [name for name in dict.fromkeys([*titles, *names]) if name != "strip"]
        for place, choice in enumerate(self.choices):
            choice.clear()
            choice.addItem("Every panel" if views is None and place == 0 else "None", "")
            for name in offered:
                choice.addItem(titles.get(name) or _NAMES.get(name, name.capitalize()), name)
            choice.setCurrentIndex(choice.findData("".join(names[place : place + 1])))
            choice.view().setMinimumWidth(choice.view().sizeHintForColumn(0))

    def _choose(self) -> None:
        names = dict.fromkeys(choice.currentData() for choice in self.choices)
        views = [name for name in names if name]
        if views or self._shown[0] is not None:
            self.chosen.emit([*views, *(["strip"] if self._has_strip else [])])
