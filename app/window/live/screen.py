"""The page as the browser shows it, with the agent's pointer drawn over it."""

import asyncio
import time
from collections import deque

from PySide6.QtCore import QBuffer, QByteArray, QLineF, QPointF, QRect, QRectF, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QImage, QImageReader, QPainter, QPainterPath, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QWidget

from deepthink.app.window.tasks import Tasks
from deepthink.app.window.theme import LIGHT, tokens

# In a narrower pane the page is shrunk, or sites would switch to their layout for phones.
_NARROWEST_PAGE = 780
_FADE_SECONDS = 1.6
_DOT_GAP = 7
_ARROW = ((0, 0), (0, 18), (4.6, 14), (7.8, 21), (10.8, 19.6), (7.7, 12.8), (13.6, 12.6))


class Screen(QWidget):
    """Frames are decoded on a thread, one at a time, and only the newest waits its turn."""

    resized = Signal()

    def __init__(self, tasks: Tasks) -> None:
        super().__init__()
        self.image = QImage()
        self.blank = True
        self.outlined = False
        self._tasks = tasks
        self._newest: bytes | None = None
        self._decoding: asyncio.Task[None] | None = None
        self._pointer: QPointF | None = None
        self._pressed = False
        self._path: deque[tuple[QPointF, float]] = deque(maxlen=200)
        self._drawn = QRect()
        self._fading = QTimer(self, interval=33)
        self._fading.timeout.connect(self._fade)
        self._settling = QTimer(self, singleShot=True, interval=150)
        self._settling.timeout.connect(self.resized)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setAccessibleName("The page in the browser")

    @property
    def zoom(self) -> float:
        """Pixels here to each CSS pixel of the page."""
        return min(1.0, max(self.width(), 100) / _NARROWEST_PAGE)

    @property
    def page_size(self) -> tuple[int, int]:
        return round(max(self.width(), 100) / self.zoom), round(max(self.height(), 100) / self.zoom)

    def show_frame(self, jpeg: bytes) -> None:
        self._newest = jpeg
        self._decode_if_seen()

    def drop_frames(self) -> None:
        """Call this before deleting the widget, which a frame in hand would otherwise outlive."""
        if self._decoding:
            self._decoding.cancel()

    def show_pointer(self, x: float, y: float, pressed: bool) -> None:
        place, now = QPointF(x, y) * self.zoom, time.monotonic()
        self._pointer, self._pressed = place, pressed
        if not self._path:
            self._path.append((place, now))
        while (line := QLineF(self._path[-1][0], place)).length() >= _DOT_GAP:
            self._path.append((line.pointAt(_DOT_GAP / line.length()), now))
        if not self._fading.isActive():
            self._fading.start()

    def hide_pointer(self) -> None:
        self._pointer = None
        self._path.clear()
        self.update()

    def showEvent(self, _event: object) -> None:
        self._decode_if_seen()

    def resizeEvent(self, _event: object) -> None:
        self._settling.start()

    def paintEvent(self, _event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(tokens().card))
            if not self.blank and not self.image.isNull():
                if _fits(self.image.width(), self._pixels.width()):
                    painter.drawImage(0, 0, self.image)
                else:
                    height = self.image.height() * self.width() / self.image.width()
                    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
                    painter.drawImage(QRectF(0, 0, self.width(), height), self.image)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self._pointer is not None and not self.blank:
                self._paint_pointer(painter, self._pointer)
            self._paint_edge(painter)

    @property
    def _pixels(self) -> QSize:
        return self.size() * self.devicePixelRatioF()

    def _decode_if_seen(self) -> None:
        if self.isVisible() and (self._decoding is None or self._decoding.done()):
            self._decoding = self._tasks.start(self._decode())

    async def _decode(self) -> None:
        while jpeg := self._newest:
            self._newest = None
            image = await asyncio.to_thread(_Frame(jpeg, self._pixels.width()).read)
            if not image.isNull():
                image.setDevicePixelRatio(self.devicePixelRatioF())
                self.image = image
                self.update()

    def _fade(self) -> None:
        while self._path and self._path[0][1] < time.monotonic() - _FADE_SECONDS:
            self._path.popleft()
        if not self._path:
            self._fading.stop()
        places = [place for place, _ in self._path] + ([] if self._pointer is None else [self._pointer])
        drawn = QPolygonF(places).boundingRect().adjusted(-16, -16, 24, 24).toRect()
        self.update(drawn.united(self._drawn))
        self._drawn = drawn

    def _paint_pointer(self, painter: QPainter, pointer: QPointF) -> None:
        # Most pages are light, whatever the window's theme.
        ink, now = QColor(LIGHT.accent), time.monotonic()
        painter.setPen(Qt.PenStyle.NoPen)
        for place, moment in self._path:
            ink.setAlphaF(0.7 * max(0, 1 - (now - moment) / _FADE_SECONDS))
            painter.setBrush(ink)
            painter.drawEllipse(place, 1.3, 1.3)
        if self._pressed:
            ink.setAlphaF(0.25)
            painter.setBrush(ink)
            painter.drawEllipse(pointer, 13, 13)
        painter.setPen(QPen(QColor(LIGHT.card), 1.2))
        painter.setBrush(QColor(LIGHT.accent))
        painter.drawPolygon(QPolygonF([pointer + QPointF(*corner) for corner in _ARROW]))

    def _paint_edge(self, painter: QPainter) -> None:
        colours, inside, outside = tokens(), QPainterPath(), QPainterPath()
        inside.addRoundedRect(QRectF(self.rect()).adjusted(0.5, -20, -0.5, -0.5), 10, 10)
        outside.addRect(QRectF(0, self.height() - 12, self.width(), 12))
        painter.fillPath(outside.subtracted(inside), QColor(colours.canvas))
        painter.strokePath(inside, QPen(QColor(colours.divider)))
        if self.outlined:
            edge = QPen(QColor(colours.accent), 3)
            painter.strokePath(inside, edge)
            painter.setPen(edge)
            painter.drawLine(QLineF(0, 0.5, self.width(), 0.5))


def _fits(width: int, room: int) -> bool:
    """At a scale such as 1.5, Qt and Chromium may round differently, and stretching would blur the text."""
    return abs(width - room) <= 1


class _Frame:
    """Made on the GUI thread, and read on another. Unlike `QImage.fromData`, that lets Python run meanwhile.

    A reader's first call holds Qt's lock on image formats while its buffer waits for Python's lock. On
    another thread, that deadlocks with any widget that loads an icon.
    """

    def __init__(self, jpeg: bytes, width: int) -> None:
        self._buffer = QBuffer()
        self._buffer.setData(QByteArray(jpeg))
        self._reader = QImageReader(self._buffer, b"jpeg")
        size = self._reader.size()
        self._is_valid = size.isValid()
        if self._is_valid and not _fits(size.width(), width):
            self._reader.setScaledSize(QSize(width, max(1, round(size.height() * width / size.width()))))

    def read(self) -> QImage:
        return self._reader.read() if self._is_valid else QImage()
