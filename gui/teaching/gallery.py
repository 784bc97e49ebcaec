"""Every lesson and scene, with thumbnails and a search."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import QEvent, QObject, QSize, Qt
from PySide6.QtGui import QIcon, QKeyEvent
from PySide6.QtWidgets import QDialog, QLineEdit, QListWidget, QListWidgetItem, QWidget

from gui import theme
from gui.theme import px
from gui.widgets.controls import column, explain, label, row
from gui.widgets.dialogs import button, lay_out_dialog, size_dialog
from simulator.files.bundled import ASSETS
from simulator.lessons.lesson_files import BUNDLED, bundled_lesson
from simulator.lessons.schema import Lesson
from simulator.runs.scenes import Scene, bundled_scenes

THUMBNAILS = ASSETS / "thumbnails"


def _thumbnail_of(scene: Scene) -> QIcon:
    """The scene's picture, or a plain symbol if nobody has made one."""
    path = THUMBNAILS / f"{scene.name}.jpg"
    if not path.is_file():
        return theme.icon("flask-outline", "muted")
    icon = QIcon(str(path))
    icon.addFile(str(path), mode=QIcon.Mode.Selected)
    return icon


class SceneGallery(QDialog):
    def __init__(
        self,
        window: QWidget,
        tab_titles: Mapping[str, str],
        load: Callable[[Scene], None],
        teach: Callable[[Lesson], None],
    ) -> None:
        super().__init__(window)
        self._load = load
        self._teach = teach
        self._tab_titles = tab_titles
        order = list(tab_titles)
        self._scenes = sorted(bundled_scenes().values(), key=lambda scene: order.index(scene.tab))
        self.search = QLineEdit(placeholderText="Search the scenes")
        self.list = QListWidget()
        explain(self.search, "Search", "Words from a scene's title, caption or tab.")
        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(lambda: self._open(self.list.currentItem()))
        self.search.installEventFilter(self)
        self.caption = label("", "", wrap=True)
        self.caption.setFixedHeight(px(52))
        self._fill()
        self.lessons = [button(bundled_lesson(n).title, partial(self._begin, n)) for n in BUNDLED]
        lay_out_dialog(
            self,
            "Lessons and scenes",
            column(row(*self.lessons), self.search, self.list, self.caption, gap=8),
        )
        size_dialog(self, 1080, 640)
        self.search.setFocus()
        self.finished.connect(self.deleteLater)

    def _fill(self) -> None:
        view = self.list
        view.setAccessibleName("Scenes")
        view.setViewMode(QListWidget.ViewMode.IconMode)
        view.setMovement(QListWidget.Movement.Static)
        view.setResizeMode(QListWidget.ResizeMode.Adjust)
        view.setIconSize(QSize(px(184), px(108)))
        view.setGridSize(QSize(px(204), px(156)))
        view.setMouseTracking(True)
        for scene in self._scenes:
            icon = _thumbnail_of(scene)
            item = QListWidgetItem(icon, f"{scene.title}\n{self._tab_titles[scene.tab]}", view)
            item.setSizeHint(QSize(px(200), px(152)))
        view.itemEntered.connect(view.setCurrentItem)
        view.currentRowChanged.connect(self._describe)
        view.itemClicked.connect(self._open)
        view.itemActivated.connect(self._open)
        view.setCurrentRow(0)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Down:
            self.list.setFocus()
        return False

    def _describe(self, place: int) -> None:
        self.caption.setText(self._scenes[place].caption if place >= 0 else "No scene matches.")

    def _filter(self, text: str) -> None:
        words = text.casefold().split()
        found = []
        for place, scene in enumerate(self._scenes):
            heading = f"{scene.name} {scene.title} {self._tab_titles[scene.tab]}".casefold()
            matches = all(word in f"{heading} {scene.caption.casefold()}" for word in words)
            self.list.item(place).setHidden(not matches)
            if matches:  # a match in the heading comes before one in the caption
                found.append((not all(word in heading for word in words), place))
        self.list.setCurrentRow(min(found, default=(0, -1))[1])

    def _open(self, item: QListWidgetItem | None) -> None:
        if item and self.isVisible():
            self.accept()
            self._load(self._scenes[self.list.row(item)])

    def _begin(self, name: str) -> None:
        self.accept()
        self._teach(bundled_lesson(name))
