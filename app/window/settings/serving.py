"""What Settings shows of the server: where it is, what to paste into a client, and what was asked of it."""

from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QPushButton, QWidget

from deepthink.agent.proxy.history import recent
from deepthink.app.server.snippets import TITLES, snippet
from deepthink.app.window.schedule.wording import ENDINGS, when_in_words
from deepthink.app.window.settings.service import Service
from deepthink.app.window.settings.shelves import RunShelf
from deepthink.app.window.tasks import Tasks
from deepthink.app.window.theme import CAPTION
from deepthink.app.window.widgets.basics import Select, button, column, frame, label, row, say
from deepthink.app.window.widgets.fold import Fold
from deepthink.app.window.widgets.words import Words
from deepthink.engine.core import Deepthink
from deepthink.engine.errors import DeepthinkError
from deepthink.engine.reasoning.record import ReasoningRecord
from deepthink.engine.runs.runs import LIVE, RunListing
from deepthink.engine.text import counted, printable, shorten

_COPIED_MILLISECONDS = 1500
_LONGEST = 4000


class ServerState(QWidget):
    def __init__(self, engine: Deepthink, tasks: Tasks, service: Service) -> None:
        super().__init__()
        self.state = label(look="caption", wrap=True)
        self.problem = label(look="error", wrap=True)
        self.client = Select("Snippet for", TITLES)
        self.snippet = Words("", size=CAPTION, fixed=True)
        self.copy = button("Copy", lambda: _copy(self.copy, self._text()))
        self.copy_key = button("Copy the key", lambda: tasks.start(self._copy_key(), owner=self))
        self._engine = engine
        self._service = service
        self.copy.setAccessibleName("Copy the snippet")
        self._usage = frame(
            column(
                row(self.client, self.copy, self.copy_key), frame(column(self.snippet, margins=8), "aside")
            )
        )
        self.setLayout(column(self.state, self.problem, self._usage))
        self.client.currentIndexChanged.connect(self._show)
        service.changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        server, problem = self._service.server, self._service.problem
        say(self.problem, problem)
        self._usage.setVisible(server is not None)
        if server:
            who = "Every request needs" if server.is_locked else "Only MCP needs"
            say(self.state, f"Serving at {server.url}. {who} the key.")
            self.snippet.say(self._text())
        else:
            say(self.state, "Starting…" if self._engine.settings.server.on and not problem else None)
        # With no parent yet, showing it would make it a window.
        is_silent = not (problem or self.state.text())
        if is_silent or self.parent():
            self.setHidden(is_silent)

    def _text(self) -> str:
        server = self._service.server
        return snippet(self.client.value, server.url, is_locked=server.is_locked) if server else ""

    async def _copy_key(self) -> None:
        if server := self._service.server:
            key = await server.key()
            _copy(self.copy_key, key.value)
            if key.source == "memory":
                say(
                    self.problem,
                    "No keyring could be opened, so the key changes when the server starts again.",
                )


def _copy(pressed: QPushButton, text: str) -> None:
    QApplication.clipboard().setText(text)
    if (title := pressed.text()) != "Copied":
        pressed.setText("Copied")
        QTimer.singleShot(_COPIED_MILLISECONDS, pressed, partial(pressed.setText, title))


class RequestList(RunShelf):
    """The history of requests, also of those that `deepthink serve` answered."""

    def __init__(self, engine: Deepthink, tasks: Tasks) -> None:
        super().__init__(engine, tasks, "What other programs have asked, newest first.", "Nothing yet.")
        self._list.setSpacing(0)

    @property
    def folds(self) -> list[Fold]:
        return [line for line in self.lines if isinstance(line, Fold)]

    async def _latest(self, most: int) -> list[RunListing]:
        return await recent(self._engine, most)

    def _catch_up(self) -> None:
        if not any(fold.head.isChecked() for fold in self.folds):
            self.load()

    def _line(self, listing: RunListing) -> Fold:
        usage, fold = listing.usage, Fold(partial(self._body, listing.run))
        about = [when_in_words(listing.created), ENDINGS[listing.status][0], counted(usage.calls, "call")]
        ok = None if listing.status in (*LIVE, "stopped") else listing.status == "done"
        fold.name(shorten(listing.title, 45) or "No text", " · ".join(about), ok)
        return fold

    def _body(self, run: str) -> QWidget:
        words = Words("", size=CAPTION)

        async def fill() -> None:
            try:
                words.say(_told(ReasoningRecord.of(run, await self._engine.runs.events(run))))
            except DeepthinkError as error:
                words.say(str(error))

        self._tasks.start(fill(), owner=words)
        return words


def _told(record: ReasoningRecord) -> str:
    parts = [
        record.began and f"Asked: {record.began.question}",
        "\n".join(line for _, line in record.log),
        record.answered and record.answered.text and f"Answered: {record.answered.text}",
        record.error,
        f"Run {record.run} · {record.model} · {counted(record.usage.tokens, 'token')}",
    ]
    return "\n\n".join(shorten(printable(part), _LONGEST) for part in parts if part)
