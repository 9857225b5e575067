"""What is attached to the message that is being written."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QFrame, QWidget

from deepthink.app.window.chat.files import File, chip, is_picture
from deepthink.app.window.chat.pictures import Tile, prepared
from deepthink.app.window.tasks import Tasks
from deepthink.app.window.widgets.basics import column, frame, label, refill, row, say
from deepthink.engine.documents.attachments import Attachment
from deepthink.engine.errors import DeepthinkError, InputError

Read = Callable[[Path], Awaitable[Attachment]]

_MOST = 6
_CHIPS_A_ROW = 2


def with_picture(images: tuple[str, ...], url: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys((*images, url)))[:_MOST]


class Tray(QWidget):
    changed = Signal()
    # A button that may have had the focus is gone.
    removed = Signal()
    # With the id of a conversation that has been left, and a picture that was given to it.
    strayed = Signal(str, str)

    def __init__(self, tasks: Tasks, read: Read) -> None:
        super().__init__()
        self.conversation = ""
        self.images: tuple[str, ...] = ()
        self.files: tuple[File, ...] = ()
        self.tiles: list[Tile] = []
        self.chips: list[QFrame] = []
        self.problem = label(look="error", wrap=True)
        self._tasks = tasks
        self._read = read
        self._preparing = 0
        self._pictures, self._documents = row(), column(gap=4)
        self.setLayout(column(row(self._pictures, None), self._documents, self.problem, gap=6))

    @property
    def is_ready(self) -> bool:
        return not self._preparing and all(file.attachment for file in self.files)

    def take(self, images: tuple[str, ...], files: tuple[File, ...]) -> None:
        say(self.problem, None)
        self.files = files
        self._show_pictures(images)
        self._show_files()

    def attach(self, sources: Sequence[QImage | Path]) -> None:
        """One that cannot be used says why, and the others go on."""
        say(self.problem, None)
        documents = [each for each in sources if isinstance(each, Path) and not is_picture(each)]
        if len(self.files) + len(documents) > _MOST:
            self._complain(f"A message takes {_MOST} documents at most; remove one first, or use Research.")
        for path in documents[: _MOST - len(self.files)]:
            self.files += (file := File(path.name),)
            file.reading = self._tasks.start(self._add_file(file, path))
        self._preparing += 1
        pictures = [each for each in sources if each not in documents]
        self._tasks.start(self._add_pictures(pictures, self.conversation))
        self._show_files()

    async def _add_file(self, file: File, path: Path) -> None:
        try:
            file.attachment = await self._read(path)
        except DeepthinkError as error:
            file.problem = str(error)
        # The same file, dropped twice.
        if file.attachment and [each.attachment for each in self.files].count(file.attachment) > 1:
            self.files = tuple(each for each in self.files if each is not file)
        self._show_files()

    async def _add_pictures(self, sources: list[QImage | Path], conversation: str) -> None:
        for source in sources:
            try:
                url = await prepared(source)
            except InputError as error:
                self._complain(str(error))
                continue
            if conversation != self.conversation:
                self.strayed.emit(conversation, url)
                continue
            if len(self.images) >= _MOST:
                self._complain(f"A message takes {_MOST} pictures at most; remove one first.")
                break
            self._show_pictures(with_picture(self.images, url))
        self._preparing -= 1
        self._show_state()

    def _complain(self, problem: str) -> None:
        say(self.problem, f"{self.problem.text()}\n{problem}".strip())

    def _show_pictures(self, images: tuple[str, ...]) -> None:
        self.images = images
        self.tiles = [Tile(url, 72, self._tasks, partial(self._remove_picture, url)) for url in images]
        refill(self._pictures, self.tiles)
        self._show_state()

    def _show_files(self) -> None:
        for file in self.files:
            if file.problem:
                self._complain(file.problem)
        self.files = tuple(file for file in self.files if not file.problem)
        self.chips = [chip(file.name, file.about, partial(self._remove_file, file)) for file in self.files]
        starts = range(0, len(self.chips), _CHIPS_A_ROW)
        refill(
            self._documents, [frame(row(*self.chips[at : at + _CHIPS_A_ROW], None, gap=4)) for at in starts]
        )
        self._show_state()

    def _show_state(self) -> None:
        self.setVisible(bool(self.images or self.files or self.problem.text()))
        self.changed.emit()

    def _remove_picture(self, url: str) -> None:
        self.removed.emit()
        self._show_pictures(tuple(each for each in self.images if each != url))

    def _remove_file(self, file: File) -> None:
        if file.reading:
            file.reading.cancel()
        self.removed.emit()
        self.files = tuple(each for each in self.files if each is not file)
        self._show_files()
