"""The widgets of the conversation that is open, with its empty state."""

from typing import TYPE_CHECKING

from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from deepthink.agent.chat.messages import ChatMessage
from deepthink.app.window.chat.composer import Composer, attached_in
from deepthink.app.window.chat.greeting import Greeting
from deepthink.app.window.chat.head import Head
from deepthink.app.window.chat.kit import Kit
from deepthink.app.window.chat.options import Options
from deepthink.app.window.chat.rows import Row, Said
from deepthink.app.window.chat.search.plan import PlanCard
from deepthink.app.window.chat.thread import SIDE, Thread
from deepthink.app.window.widgets.basics import centred, column, scrolling, shortcut
from deepthink.app.window.widgets.states import Failure

if TYPE_CHECKING:
    from deepthink.app.window.chat.search.card import SearchCard

# The options leave this much to the title, a glimpse of the conversation and the message box.
_BESIDE_OPTIONS, _LEAST_FOR_OPTIONS = 300, 160


class View(QWidget):
    """A file may be dropped anywhere on it."""

    def __init__(self, kit: Kit, composer: Composer, options: Options) -> None:
        super().__init__()
        self.head, self.failure = Head(), Failure()
        self.thread_view = Thread(self._row)
        self.composer = composer
        self.options = options
        self.plan = PlanCard()
        self._kit = kit
        self.greeting = Greeting(composer.write)
        self.empty = scrolling(centred(column(self.greeting), margins=(SIDE, 8, SIDE, 8)))
        self._middle = QStackedWidget()
        self._middle.addWidget(self.empty)
        self._middle.addWidget(self.thread_view)
        self._below = below = centred(
            column(self.failure, options, self.plan, self.composer), margins=(SIDE, 4, SIDE, 16)
        )
        self.setLayout(layout := column(self.head, self._middle, below, gap=0))
        layout.setStretch(1, 1)
        self.setAcceptDrops(True)
        self.setFocusProxy(self.composer)
        self.head.hide()
        options.hide()
        self.head.rested.connect(self.composer.setFocus)
        self.composer.options.toggled.connect(options.setVisible)
        # The options would cut the examples off halfway.
        self.composer.options.toggled.connect(self.greeting.examples.setHidden)
        self.composer.box.page_turned.connect(self.thread_view.turn_page)
        kit.asks.unfolded.connect(self.thread_view.hold_still)
        kit.asks.revealed.connect(self.thread_view.bring_into_view)
        self.plan.dropped.connect(composer.setFocus)
        self.plan.change_asked.connect(self._show_options)
        self.composer.stopped.connect(self._stop)
        shortcut(self, "Esc", self._escape)
        shortcut(self.head, "F2", self.head.ask_for_title)

    def show_messages(self, messages: list[ChatMessage], at: int | None = None) -> None:
        self.head.setVisible(bool(messages))
        self._middle.setCurrentWidget(self.thread_view if messages else self.empty)
        # So that the rows are measured once, at the size that they will have.
        if layout := self.layout():
            layout.activate()
        self.thread_view.show_messages(messages, at=at)

    def resizeEvent(self, _event: object) -> None:
        self.options.limit(max(_LEAST_FOR_OPTIONS, self.height() - _BESIDE_OPTIONS))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if event.mimeData().hasImage() or any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.composer.tray.attach(attached_in(event.mimeData()))

    def _row(self, message: ChatMessage) -> Row:
        # Imported here, so that the pane opens no slower for all that a reply can show.
        from deepthink.app.window.chat.reply import Reply

        return Said(message, self._kit) if message.role == "user" else Reply(message, self._kit)

    def _escape(self) -> None:
        """Leave the nearest thing that can be left."""
        if self.head.is_asking:
            self.head.rest()
        elif self.composer.hints.isVisible():
            self.composer.hints.hide()
        elif self.plan.isVisible():
            self.plan.drop()
        elif (card := self._examined()) is not None:
            card.close_entrant()
        elif self._kit.replying:
            self._stop()
        elif self.composer.draft.instead_of:
            self.composer.cancel_edit()
        elif self.composer.options.isChecked():
            self.composer.options.toggle()
            self.setFocus()

    def _examined(self) -> "SearchCard | None":
        """The search in which the reader has a candidate open, and the focus."""
        focused = self.focusWidget() or self
        cards = (each.search for each in self.thread_view.rows.values())
        return next(
            (each for each in cards if each and each.picture.picked and each.isAncestorOf(focused)), None
        )

    def _show_options(self) -> None:
        self.plan.drop()
        self.composer.options.setChecked(True)
        self.options.setFocus()

    def _stop(self) -> None:
        if self._kit.replying:
            self._kit.replying.stop()
