"""The column beside an entry: the page that a discovery came from, the trail, and the entry's files."""

import asyncio
from pathlib import Path

from PySide6.QtCore import QRectF, Qt, QUrl
from PySide6.QtGui import QColor, QDesktopServices, QImage, QImageReader, QPainter, QPainterPath, QPaintEvent
from PySide6.QtWidgets import QBoxLayout, QFrame, QWidget

from deepthink.agent.journal.parts import Find
from deepthink.app.window.journal.reader import Entry
from deepthink.app.window.tasks import Tasks
from deepthink.app.window.theme import tokens
from deepthink.app.window.widgets.basics import button, column, frame, label, row, say, scrolling, styled, tip
from deepthink.app.window.widgets.finds import FOUND
from deepthink.app.window.widgets.prose import may_open, open_outside
from deepthink.app.window.widgets.trail import Trail


class Picture(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.image = QImage()
        self._scaled = QImage()
        self.setAccessibleName("The page as it was seen")

    def show_image(self, image: QImage) -> None:
        self.image, self._scaled = image, QImage()
        self._fit()
        self.update()

    def resizeEvent(self, _event: object) -> None:
        self._fit()

    def paintEvent(self, _event: QPaintEvent) -> None:
        colours, edge, place = tokens(), QPainterPath(), QRectF(self.rect())
        edge.addRoundedRect(place.adjusted(0.5, 0.5, -0.5, -0.5), 10, 10)
        pixels = round(self.width() * self.devicePixelRatioF())
        if not self.image.isNull() and self._scaled.width() != pixels:
            self._scaled = self.image.scaledToWidth(pixels, Qt.TransformationMode.SmoothTransformation)
            self._scaled.setDevicePixelRatio(self.devicePixelRatioF())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillPath(edge, QColor(colours.card))
            painter.setClipPath(edge)
            if self.image.isNull():
                painter.setPen(QColor(colours.muted))
                painter.drawText(place, Qt.AlignmentFlag.AlignCenter, "No picture was kept")
            else:
                painter.drawImage(0, 0, self._scaled)
            painter.setClipping(False)
            painter.setPen(QColor(colours.divider))
            painter.drawPath(edge)

    def _fit(self) -> None:
        shape = 0.25 if self.image.isNull() else min(1.2, self.image.height() / self.image.width())
        self.setFixedHeight(round(self.width() * shape))


class Inspector(QFrame):
    def __init__(self, tasks: Tasks) -> None:
        super().__init__()
        self.heading, self.picture, self.trail = label(look="heading"), Picture(), Trail(140)
        self.open_line = button("Open at this line", lambda: self._open(self._link))
        self.open_file = button("Open the file", lambda: self._open(QUrl.fromLocalFile(self._path)), "link")
        self.open_folder = button("Open its folder", self._open_folder, "link")
        self.open_log = button(
            "Open the action log", lambda: self._open(QUrl.fromLocalFile(self._log)), "link"
        )
        self.problem = label(look="warning", wrap=True)
        self._tasks = tasks
        self._link, self._path = QUrl(), Path()
        self._loading: asyncio.Task[None] | None = None
        self._proof = row(label(f"✓ {FOUND}", "success"), self.open_line)
        self._proof.setStretch(0, 1)
        self._source = frame(column(self.heading, self.picture, self._proof, gap=12))
        self._route = frame(column(label("Trail", "heading"), self.trail, gap=12))
        files = column(label("Files", "heading"), 6, self.open_file, self.open_folder, self.open_log, gap=0)
        content = column(self._source, self._route, files, self.problem, None, gap=16, margins=16)
        styled(self, "inspector").setLayout(column(scrolling(content)))

    def show_entry(self, entry: Entry) -> None:
        self._path = entry.listing.path
        self.trail.show_stops(entry.trail)
        self._route.setVisible(bool(entry.trail))
        self._source.setVisible(any(isinstance(part, Find) for part in entry.body))
        self.open_log.setVisible(entry.listing.run is not None)
        self.problem.hide()

    def show_find(self, find: Find) -> None:
        self._link = QUrl(find.link)
        self.heading.setText(f"Source of [{find.number}], as it was seen")
        self.open_line.setEnabled(may_open(self._link))
        self.open_line.setToolTip(tip(find.link.partition("#")[0]))
        self._loading = self._tasks.start(self._load(find.picture), replacing=self._loading)

    def resizeEvent(self, _event: object) -> None:
        is_narrow, way = self.width() < 310, QBoxLayout.Direction
        self._proof.setDirection(way.TopToBottom if is_narrow else way.LeftToRight)
        self.trail.setFixedHeight(96 if is_narrow else 140)

    @property
    def _log(self) -> Path:
        return self._path.with_suffix(".log")

    async def _load(self, path: Path | None) -> None:
        image = await asyncio.to_thread(lambda: QImageReader(str(path)).read()) if path else QImage()
        self.picture.show_image(image)

    def _open(self, url: QUrl) -> None:
        self._tell(open_outside(url), url)

    def _open_folder(self) -> None:
        url = QUrl.fromLocalFile(self._path.parent)
        self._tell(QDesktopServices.openUrl(url), url)

    def _tell(self, was_opened: bool, url: QUrl) -> None:
        name = url.toLocalFile() or url.host()
        say(self.problem, None if was_opened else f"No program on this computer could open {name}.")
