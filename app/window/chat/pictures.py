"""Pictures for a message: scaled down off the GUI thread, and shown as small tiles."""

import asyncio
import base64
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QBuffer, QByteArray, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QImageReader, QImageWriter, QPainter, QPainterPath, QPaintEvent
from PySide6.QtWidgets import QWidget

from deepthink.app.window.tasks import Tasks
from deepthink.app.window.theme import tokens
from deepthink.app.window.widgets.icons import icon_button
from deepthink.engine.errors import InputError
from deepthink.engine.reasoning.messages import image_url

# Providers scale a larger one down themselves.
_LONGEST_SIDE = 1568
_LARGEST_PNG = 600_000


async def prepared(source: QImage | Path) -> str:
    """As a `data:` URL, without what a camera wrote into the file."""
    if isinstance(source, Path):
        reader = QImageReader(str(source))
        reader.setAutoTransform(True)
        image = await _read(reader, _LONGEST_SIDE)
        if image.isNull():
            raise InputError(
                f"“{source.name}” is not a picture that can be read; choose a PNG, JPEG or WebP."
            )
    else:
        image = source
    flat = await asyncio.to_thread(_flattened, image)
    content = await _encoded(flat, b"png")
    return image_url(content if len(content) <= _LARGEST_PNG else await _encoded(flat, b"jpeg"))


def _flattened(image: QImage) -> QImage:
    """On white, since JPEG and some models take what is transparent for black."""
    size = _within(image.size(), _LONGEST_SIDE)
    scaled = image.scaled(size, mode=Qt.TransformationMode.SmoothTransformation)
    scaled.setDevicePixelRatio(1)
    flat = QImage(size, QImage.Format.Format_RGB32)
    flat.fill(Qt.GlobalColor.white)
    with QPainter(flat) as painter:
        painter.drawImage(0, 0, scaled)
    return flat


def _within(size: QSize, side: int) -> QSize:
    room = size.boundedTo(QSize(side, side))
    return size.scaled(room, Qt.AspectRatioMode.KeepAspectRatio).expandedTo(QSize(1, 1))


# The first call of a reader or writer is made on the GUI thread, for the reason that live/screen.py gives.
async def _read(reader: QImageReader, side: int) -> QImage:
    if not (size := reader.size()).isValid():
        return QImage()
    reader.setScaledSize(_within(size, side))
    device = reader.device()
    # The thread keeps the device alive, even if this is cancelled.
    return await asyncio.to_thread(lambda: (reader.read(), device)[0])


async def _encoded(image: QImage, format: bytes) -> bytes:
    buffer = QBuffer()
    writer = QImageWriter(buffer, format)
    writer.setQuality(88 if format == b"jpeg" else 60)
    writer.canWrite()
    return await asyncio.to_thread(lambda: bytes(buffer.data().data()) if writer.write(image) else b"")


class Tile(QWidget):
    def __init__(self, url: str, side: int, tasks: Tasks, remove: Callable[[], object] | None = None) -> None:
        super().__init__()
        self.image = QImage()
        self.setFixedSize(side, side)
        self.setAccessibleName("A picture")
        if remove:
            self.remove = icon_button("close", "Remove the picture", remove, raised=True)
            self.remove.setParent(self)
            self.remove.move(side - 28, 2)
        tasks.start(self._load(url), owner=self)

    def paintEvent(self, _event: QPaintEvent) -> None:
        edge, place = QPainterPath(), QRectF(self.rect())
        edge.addRoundedRect(place.adjusted(0.5, 0.5, -0.5, -0.5), 10, 10)
        middle = QRectF(0, 0, *[min(self.image.width(), self.image.height())] * 2)
        middle.moveCenter(QRectF(self.image.rect()).center())
        with QPainter(self) as painter:
            painter.setRenderHints(
                QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
            )
            painter.setClipPath(edge)
            painter.drawImage(place, self.image, middle)
            painter.setClipping(False)
            painter.strokePath(edge, QColor(tokens().divider))

    async def _load(self, url: str) -> None:
        buffer = QBuffer()
        buffer.setData(QByteArray(base64.b64decode(url.partition(",")[2])))
        self.image = await _read(QImageReader(buffer), round(2 * self.width() * self.devicePixelRatioF()))
        self.update()
