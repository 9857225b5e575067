"""The trail as a graph: time runs to the right, and a line joins a page to the one that led to it."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from deepthink.agent.journal.trail import Stop
from deepthink.app.window.theme import CAPTION, font, tokens
from deepthink.app.window.widgets.basics import counted, tip

_MARGIN = 18
_WIDEST_STEP, _WIDEST_LANE = 56, 28


def lanes_of(trail: Sequence[Stop]) -> list[float]:
    """Each dead end has a lane of its own, and a page lies midway between those of its branches."""
    widths = [0] * len(trail)
    for index, stop in reversed(list(enumerate(trail))):
        widths[index] = widths[index] or 1
        if stop.parent is not None and stop.parent < index:
            widths[stop.parent] += widths[index]
    next_free: dict[int | None, int] = {None: 0}
    lanes = []
    for index, stop in enumerate(trail):
        parent = stop.parent if stop.parent in next_free else None
        next_free[index] = first = next_free[parent]
        next_free[parent] += widths[index]
        lanes.append(first + (widths[index] - 1) / 2)
    return lanes


class Trail(QWidget):
    """A large dot gave a discovery, and the ring is the last page."""

    def __init__(self, height: int) -> None:
        super().__init__()
        self.stops: Sequence[Stop] = []
        self._lanes: list[float] = []
        self.setFixedHeight(height)
        self.setMouseTracking(True)
        self.setAccessibleName("Trail")

    def show_stops(self, stops: Sequence[Stop]) -> None:
        self.stops, self._lanes = stops, lanes_of(stops)
        self.setAccessibleDescription(counted(len(stops), "page"))
        self.update()

    def places(self) -> list[QPointF]:
        last_lane = max(self._lanes, default=0)
        step = min(_WIDEST_STEP, (self.width() - 2 * _MARGIN) / max(1, len(self.stops) - 1))
        lane = min(_WIDEST_LANE, (self.height() - 2 * _MARGIN) / max(1, last_lane))
        top = (self.height() - lane * last_lane) / 2
        return [QPointF(_MARGIN + index * step, top + each * lane) for index, each in enumerate(self._lanes)]

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        distances = [QLineF(place, event.position()).length() for place in self.places()]
        nearest = min(distances, default=math.inf)
        self.setToolTip(tip(self.stops[distances.index(nearest)].title) if nearest < 12 else "")

    def paintEvent(self, _event: QPaintEvent) -> None:
        colours, places = tokens(), self.places()
        radius = max(1.3, min(4, 15 / math.sqrt(len(places) or 1)))
        thread = QColor(colours.border)
        thread.setAlpha(150 if len(places) < 40 else 80)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(colours.divider))
            painter.setBrush(QColor(colours.card))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 10, 10)
            painter.setPen(thread)
            for stop, place in zip(self.stops, places, strict=True):
                if stop.parent is not None:
                    painter.drawLine(places[stop.parent], place)
            painter.setPen(QColor("transparent"))
            for stop, place in zip(self.stops, places, strict=True):
                size = radius * (1.6 if stop.fruitful else 1)
                painter.setBrush(QColor(colours.accent if stop.fruitful else colours.muted))
                painter.drawEllipse(place, size, size)
            if places:
                painter.setPen(QPen(QColor(colours.accent), 2))
                painter.setBrush(QColor(colours.selected if self.stops[-1].fruitful else colours.card))
                painter.drawEllipse(places[-1], radius + 3, radius + 3)
            else:
                painter.setPen(QColor(colours.muted))
                painter.setFont(font(CAPTION))
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, "The trail of pages grows here")
