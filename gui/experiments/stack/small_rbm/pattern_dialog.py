"""A dialog for typing a small RBM's patterns, in the order in which they are learned."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtWidgets import QDialog, QPlainTextEdit, QWidget

from gui.widgets.controls import column, explain, label, row
from gui.widgets.dialogs import button, lay_out_dialog, size_dialog
from simulator.errors import InputError
from simulator.experiments.stack.small_rbm.state import SmallRbmSetup, typed_rows


class PatternDialog(QDialog):
    def __init__(
        self, parent: QWidget, setup: SmallRbmSetup, then: Callable[[tuple[str, ...]], None]
    ) -> None:
        super().__init__(parent)
        self._setup = setup
        self._then = then
        self.text = QPlainTextEdit("\n".join(setup.rows))
        self.text.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        explain(self.text, "Patterns", "They are learned in this order. Repeat one to stress it.")
        self.problem = label(wrap=True)
        self.confirm = button("Learn these", self._finish)
        advice = (
            f"Type one pattern a line: {setup.network.visible} values of 0/1 or ±1, "
            "with ? for an unknown one. The weights are kept."
        )
        buttons = row(None, button("Cancel", self.reject), self.confirm)
        layout = column(label(advice, "muted", wrap=True), self.text, self.problem, buttons, gap=8)
        lay_out_dialog(self, "Training patterns", layout)
        size_dialog(self, 420, 380)
        self.confirm.setEnabled(bool(setup.rows))
        self.text.textChanged.connect(self._read)
        self.finished.connect(self.deleteLater)

    def _read(self) -> None:
        problem = ""
        try:
            rows = typed_rows(self.text.toPlainText(), self._setup.network.visible)
            self._setup = replace(self._setup, rows=rows)
        except InputError as error:
            problem = str(error)
        # The count gives away a mistyped first line, which is taken for a heading.
        count = f"Patterns read: {len(self._setup.rows):,}"
        self.problem.setText(problem[:1].upper() + problem[1:] or count)
        self.confirm.setEnabled(not problem)

    def _finish(self) -> None:
        self._then(self._setup.rows)
        self.accept()
