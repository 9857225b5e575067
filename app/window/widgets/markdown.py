"""A model's text as one selectable document, with maths and coloured code, that can grow cheaply."""

import asyncio
import math
from collections.abc import Sequence
from html import escape

from PySide6.QtCore import QMimeData, QRectF, QSize, Qt, QUrl
from PySide6.QtGui import (
    QColor,
    QFontMetricsF,
    QImage,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QTextCursor,
)
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QSizePolicy, QTextEdit

from deepthink.app.window.tasks import Tasks
from deepthink.app.window.theme import READING, font, tokens
from deepthink.app.window.widgets.basics import styled
from deepthink.app.window.widgets.blocks import CODE_FOOT, CODE_HEAD, FORMULA, Block, Blocks, clean
from deepthink.app.window.widgets.listings import ABOVE_CODE, Listing
from deepthink.app.window.widgets.prose import InlineProse
from deepthink.app.window.widgets.typesetting import INK, Drawing, Formula, Typesetter

_PICTURE = "\ufffc"


class Markdown(InlineProse):
    """As high as its text, since what holds it does the scrolling. It loads no picture from anywhere."""

    def __init__(
        self, name: str, typesetter: Typesetter, tasks: Tasks, *, size: int = READING, tone: str = "text"
    ) -> None:
        super().__init__(name)
        self.listings: list[Listing] = []
        self._typesetter = typesetter
        self._tasks = tasks
        self._tone = tone
        self._parser = Blocks()
        self._blocks: list[Block] = []
        # The HTML of each block that is shown, and where in the document it ends.
        self._shown: list[tuple[str, int]] = []
        self._formulas: dict[str, tuple[Drawing, str]] = {}
        self._typesetting: asyncio.Task[None] | None = None
        styled(self, tone).setFont(font(size))
        self.setUndoRedoEnabled(False)
        self.setTabStopDistance(32)
        self.setLineWrapMode(QTextEdit.LineWrapMode.FixedPixelWidth)
        policy = QSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)

    def show_text(self, markdown: str) -> None:
        self._show(self._parser.of(markdown))

    def show_plain(self, text: str) -> None:
        lines = escape(clean(text)).replace("\n", "<br>")
        self.show_marked(f'<p class="plain">{lines}</p>')

    def show_titled(self, parts: Sequence[tuple[str, str]]) -> None:
        """Texts under their titles. Each is parsed alone, so a fence that one leaves open ends with it."""
        blocks: list[Block] = []
        for title, markdown in parts:
            blocks += [Block(f'<p class="title">{escape(clean(title))}</p>')] * bool(title)
            blocks += Blocks().of(markdown)
        self._show(blocks)

    def show_marked(self, html: str) -> None:
        """HTML that code has made, with every text in it escaped."""
        self._show([Block(html)])

    def sizeHint(self) -> QSize:
        return QSize(100, 0)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, 0)

    def heightForWidth(self, width: int) -> int:
        if width != self.lineWrapColumnOrWidth():
            self.setLineWrapColumnOrWidth(width)
        return math.ceil(self.document().size().height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.heightForWidth(self.width())
        super().resizeEvent(event)
        self._place_buttons()

    def scrollContentsBy(self, _x: int, _y: int) -> None:
        """Selecting must not shift text that is all in view."""
        self.verticalScrollBar().setValue(0)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.listings:
            with QPainter(self.viewport()) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(QColor(tokens().divider))
                painter.setBrush(QColor(tokens().card))
                for listing in self.listings:
                    painter.drawRoundedRect(listing.box.adjusted(0.5, 0.5, -0.5, -0.5), 10, 10)
        super().paintEvent(event)

    def loadResource(self, kind: int, name: QUrl | str) -> QImage:
        if not (known := self._formulas.get(QUrl(name).toString())):
            return super().loadResource(kind, name)
        drawing, ratio = known[0], self.devicePixelRatioF()
        size, baseline = self._room_for(drawing)
        image = QImage(size * ratio, QImage.Format.Format_ARGB32_Premultiplied)
        image.setDevicePixelRatio(ratio)
        image.fill(Qt.GlobalColor.transparent)
        svg = QSvgRenderer(drawing.svg.replace(INK, getattr(tokens(), self._tone)).encode())
        with QPainter(image) as painter:
            svg.render(
                painter, QRectF(0, baseline - drawing.above, drawing.width, drawing.above + drawing.below)
            )
        return image

    def createMimeDataFromSelection(self) -> QMimeData:
        """Plain text, in which a formula is its TeX."""
        cursor, made = self.textCursor(), QMimeData()
        text, found = cursor.selection().toPlainText(), QTextCursor(self.document())
        found.setPosition(cursor.selectionStart())
        for _ in range(text.count(_PICTURE)):
            found = self.document().find(_PICTURE, found)
            _, source = self._formulas.get(found.charFormat().toImageFormat().name(), (None, ""))
            text = text.replace(_PICTURE, source, 1)
        made.setText(
            "\n".join(line for line in text.split("\n") if not line.startswith((CODE_HEAD, CODE_FOOT)))
        )
        return made

    def _show(self, blocks: list[Block]) -> None:
        before, self._blocks = self._blocks, blocks
        wanted = list(map(self._html_of, blocks))
        pairs = zip(wanted, self._shown, strict=False)
        same = next(
            (i for i, (html, shown) in enumerate(pairs) if html != shown[0]), min(len(wanted), len(before))
        )
        if same == len(wanted) == len(self._shown):
            return
        if same == len(self._shown) - 1 and same < len(blocks) and self._extend(blocks[same], before[same]):
            self._shown[same] = wanted[same], self._end
            same += 1
        self._cut(same)
        for block, html in zip(blocks[same:], wanted[same:], strict=True):
            self._append(block, html)
        self.setFocusPolicy(
            Qt.FocusPolicy.StrongFocus if "<a " in "".join(wanted) else Qt.FocusPolicy.ClickFocus
        )
        self._place_buttons()
        self.updateGeometry()
        if (self._undrawn() or self._uncoloured()) and (not self._typesetting or self._typesetting.done()):
            self._typesetting = self._tasks.start(self._typeset(), owner=self)

    def _show_again(self) -> None:
        blocks, self._blocks = self._blocks, []
        self._cut(0)
        self._show(blocks)

    @property
    def _end(self) -> int:
        return self.document().characterCount() - 1

    def _extend(self, block: Block, before: Block) -> bool:
        """Add to the code that ends the document, if that is all that has changed."""
        return block.is_code and before.is_code and self.listings[-1].extend(block.codes[0])

    def _cut(self, kept: int) -> None:
        if kept == 0:
            self.show_html("")
        elif kept < len(self._shown):
            cursor = QTextCursor(self.document())
            cursor.setPosition(self._shown[kept - 1][1])
            style = cursor.blockFormat()
            cursor.setPosition(self._end, QTextCursor.MoveMode.KeepAnchor)
            cursor.removeSelectedText()
            # An empty paragraph, such as a rule, takes the style of what is removed after it.
            cursor.setBlockFormat(style)
        del self._shown[kept:]
        while len(self.listings) > sum(len(block.codes) for block in self._blocks[:kept]):
            self.listings.pop().remove()

    def _append(self, block: Block, html: str) -> None:
        document, start = self.document(), self._end
        if self._shown:
            # Qt merges what is inserted first into the paragraph that is there, and drops its style.
            cursor = QTextCursor(document)
            cursor.setPosition(start)
            cursor.beginEditBlock()
            cursor.insertHtml(f"<p>.</p>{html}")
            cursor.setPosition(start)
            cursor.deleteChar()
            self._loosen_bullets(cursor.block())
            cursor.endEditBlock()
        else:
            self.show_html(html)
            # Qt also drops the margin above a document's first block.
            root = document.rootFrame().frameFormat()
            root.setTopMargin(ABOVE_CODE * block.is_code)
            document.rootFrame().setFrameFormat(root)
        self._shown.append((html, self._end))
        for code in block.codes:
            self.listings.append(listing := Listing(self, code, start))
            start = listing.end

    def _place_buttons(self) -> None:
        for listing in self.listings:
            listing.copy.move(self.width() - 32, int(listing.box.top()) + 4)

    def _html_of(self, block: Block) -> str:
        html = block.html
        for formula, source in block.formulas:
            html = html.replace(FORMULA, self._formula_html(formula, source), 1)
        return html

    def _formula_html(self, formula: Formula, source: str) -> str:
        if (drawing := self._typesetter.drawings.get(formula)) is None:
            return escape(source)
        name = f"formula:{abs(hash((formula, tokens())))}"
        self._formulas[name] = drawing.scaled(self.font().pixelSize() / READING), source
        return f'<img src="{name}" style="vertical-align: middle; max-width: 100%">'

    def _room_for(self, drawing: Drawing) -> tuple[QSize, float]:
        """A size, and the baseline within it. Qt centres a picture a quarter of an x above the text's."""
        lift = QFontMetricsF(self.font()).xHeight() / 4
        half = math.ceil(max(drawing.above - lift, drawing.below + lift))
        return QSize(math.ceil(drawing.width), 2 * half), half + lift

    def _undrawn(self) -> list[Formula]:
        drawings = self._typesetter.drawings
        return [formula for block in self._blocks for formula, _ in block.formulas if formula not in drawings]

    def _uncoloured(self) -> list[Listing]:
        return [each for each in self.listings if each.code.language and each.coloured != each.code]

    async def _typeset(self) -> None:
        while True:
            if formulas := self._undrawn():
                await self._typesetter.draw(formulas)
                self._show(self._blocks)
            elif listings := self._uncoloured():
                listing = listings[0]
                listing.coloured = code = listing.code
                spans = await self._typesetter.colour(code.text, code.language)
                if listing in self.listings:
                    listing.colour(spans)
            else:
                return
