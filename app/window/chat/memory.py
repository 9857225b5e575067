"""What Deepthink remembers from one conversation to the next."""

from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from deepthink.agent.chat.errands import keep_note
from deepthink.app.window.tasks import Tasks
from deepthink.app.window.theme import CAPTION
from deepthink.app.window.widgets.basics import (
    button,
    centred,
    column,
    field,
    frame,
    label,
    row,
    say,
    scrolling,
)
from deepthink.app.window.widgets.shelf import Shelf
from deepthink.app.window.widgets.words import Words
from deepthink.engine.progress import Progress
from deepthink.engine.reasoning.memory import Memory, Recollection
from deepthink.engine.text import counted, shorten

_MOST = 50
_LEAD = "Your notes, and lessons from past mistakes. Replies draw on those that fit."
_EMPTY = "Nothing is remembered yet. Add a note here, or say “remember that…” in a conversation."


class MemoryView(Shelf):
    def __init__(self, memory: Memory, tasks: Tasks) -> None:
        super().__init__(tasks)
        self.note = field("Something to remember", "Something to remember, such as “I am vegetarian”")
        self.search = field("Search the memory", "Search by words or meaning")
        self.state = label(look="caption", wrap=True)
        self._memory = memory
        self._soon = QTimer(self, singleShot=True, interval=250)
        self._soon.timeout.connect(self.load)
        self.search.setClearButtonEnabled(True)
        self.search.textChanged.connect(lambda: self._soon.start())
        self.note.returnPressed.connect(self._add)
        content = column(
            *(label("Memory", "title"), label(_LEAD, "lead", wrap=True), 12),
            row(self.note, button("Remember", self._add, "primary")),
            *(self.problem, 12, self.search, self.state, self._list, None),
        )
        self.setLayout(column(scrolling(centred(content, margins=(24, 28, 24, 24)))))
        self.setFocusProxy(self.note)

    def showEvent(self, _event: object) -> None:
        self.load()

    async def _read(self) -> list[QWidget]:
        kept = await self._memory.all()
        if words := self.search.text().strip():
            exact = [each for each in kept if words.casefold() in each.in_words.casefold()]
            near = await self._memory.search(words, limit=_MOST, report=self._report)
            kept = [*exact, *(each for each in near if each not in exact)]
        rest = f"; these are the first {_MOST}, and a search finds the rest" * (len(kept) > _MOST)
        count = counted(len(kept), *(("match", "matches") if words else ("memory", "memories")))
        say(self.state, count + rest if kept or words else _EMPTY)
        return list(map(self._line, kept[:_MOST]))

    def _line(self, kept: Recollection) -> QWidget:
        day = kept.created.astimezone()
        about = f"{'Your note' if kept.kind == 'note' else 'A lesson'} · {day.day} {day:%B %Y}"
        words = column(Words(shorten(kept.in_words, 1000)), Words(about, "muted", CAPTION), gap=2)
        line = row(words, self._remover(kept.key, partial(self._memory.delete, kept.key)), gap=16, margins=12)
        line.setStretch(0, 1)
        return frame(line, "card")

    def _add(self) -> None:
        async def add(text: str) -> None:
            await keep_note(self._memory, text)
            self.note.clear()
            self.search.clear()

        if text := self.note.text().strip():
            self.change(partial(add, text))

    def _report(self, progress: Progress) -> None:
        say(self.state, f"{progress.label}…")
