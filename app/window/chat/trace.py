"""What led to an answer, folded away until it is asked for."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QWidget

from deepthink.app.window.theme import INTERFACE, font, tokens
from deepthink.app.window.widgets.basics import column, counted, frame
from deepthink.app.window.widgets.blocks import fenced
from deepthink.app.window.widgets.icons import draw_icon
from deepthink.app.window.widgets.markdown import Markdown
from deepthink.engine.reasoning.events import Stage
from deepthink.engine.text import one_line

_VERDICTS = {None: "", True: ", passed", False: ", failed"}


class _Head(QAbstractButton):
    def __init__(self) -> None:
        super().__init__()
        self.gist = ""
        self.ok: bool | None = None
        self.setCheckable(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setFixedHeight(26)

    def sizeHint(self) -> QSize:
        return QSize(100, 26)

    def paintEvent(self, _event: QPaintEvent) -> None:
        colours, left = tokens(), 18.0
        is_lit = self.underMouse() or self.isChecked() or self.gist
        ink = colours.accent if self.hasFocus() else colours.text if is_lit else colours.muted
        with QPainter(self) as painter:
            draw_icon(
                painter, "unfolded" if self.isChecked() else "next", colours.muted, QRectF(-2, 5, 16, 16)
            )
            if self.ok is not None:
                mark = ("check", colours.success) if self.ok else ("close", colours.error)
                draw_icon(painter, *mark, QRectF(left, 5, 16, 16))
                left += 20
            painter.setFont(font(INTERFACE))
            for text, colour in ((self.text(), ink), ("" if self.isChecked() else self.gist, colours.muted)):
                room = max(0, self.width() - int(left))
                shown = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, room)
                painter.setPen(QColor(colour))
                painter.drawText(QRectF(left, 0, room, 26), Qt.AlignmentFlag.AlignVCenter, shown)
                left += painter.fontMetrics().horizontalAdvance(shown) + 10


class Fold(QWidget):
    """Its `body` is made when it is first unfolded. `unfolded` comes each time, before anything grows."""

    unfolded = Signal()

    def __init__(self, make: Callable[[], QWidget]) -> None:
        super().__init__()
        self.head = _Head()
        self.body: QWidget | None = None
        self._make = make
        self._column = column(self.head, gap=2)
        self._holder: QWidget | None = None
        self.setLayout(self._column)
        self.head.toggled.connect(self._toggle)

    def name(self, title: str, gist: str = "", ok: bool | None = None) -> None:
        self.head.gist, self.head.ok = one_line(gist[:300]), ok
        self.head.setText(one_line(title))
        self.head.setAccessibleName(title + _VERDICTS[ok])
        self.head.update()

    def _toggle(self, is_open: bool) -> None:
        if self._holder is None:
            self.body = self._make()
            aside = frame(column(self.body, margins=(10, 2, 0, 4)), "aside")
            self._holder = frame(column(aside, margins=(5, 0, 0, 4)))
            self._column.addWidget(self._holder)
        if is_open:
            self.unfolded.emit()
        self._holder.setVisible(is_open)


class Trace(Fold):
    """Each stage is a fold of its own."""

    stage_unfolded = Signal()

    def __init__(self, make_text: Callable[[str], Markdown]) -> None:
        super().__init__(lambda: frame(self._list))
        self.folds: dict[str, Fold] = {}
        self._make_text = make_text
        self._list = column(gap=0)
        self._stages: dict[str, Stage] = {}

    def count(self, stages: int) -> None:
        self.name(f"Trace · {counted(stages, 'stage')}")

    def show_stages(self, stages: Sequence[Stage]) -> None:
        for stage in stages:
            if stage.path not in self.folds:
                self.folds[stage.path] = fold = Fold(partial(self._body, stage.path))
                fold.unfolded.connect(self.stage_unfolded)
                self._list.addWidget(fold)
            if self._stages.get(stage.path) != stage:
                self._stages[stage.path] = stage
                gist = f"→ {stage.output}" if stage.output else stage.text
                self.folds[stage.path].name(stage.title, gist, stage.ok)

    def _body(self, path: str) -> Markdown:
        stage = self._stages[path]
        is_code = stage.kind in ("program", "tool")
        parts = [fenced(stage.text, stage.language or "") if is_code else stage.text]
        if is_code and stage.output is not None:
            parts.append(fenced(stage.output or "(nothing)", "Output"))
        text = self._make_text(stage.title)
        text.show_text("\n\n".join(parts))
        return text
