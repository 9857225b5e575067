"""The notebooks that have been kept, and the modes in which one can think."""

import asyncio
from functools import partial

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QStackedLayout, QWidget

from deepthink.agent.notebooks.documents.markdown import markdown
from deepthink.agent.notebooks.index import Listing, Query
from deepthink.agent.notebooks.notebooks import Notebooks
from deepthink.app.window.chat.kit import Kit
from deepthink.app.window.chat.modes.exporting import Exporting
from deepthink.app.window.chat.modes.figure import Figure
from deepthink.app.window.widgets.basics import (
    button,
    centred,
    column,
    field,
    frame,
    label,
    refill,
    row,
    say,
    scrolling,
)
from deepthink.app.window.widgets.icons import quiet_button
from deepthink.app.window.widgets.shelf import Shelf, shelf_line
from deepthink.app.window.widgets.switch import Switch
from deepthink.app.window.widgets.words import Words
from deepthink.engine.modes.modes import every_mode
from deepthink.engine.text import counted

_MOST = 50
_MARGINS = (24, 28, 24, 24)
_LEAD = "In a mode, the model states a problem and a solver works it out. Each answer is kept in a notebook."
_EMPTY = "No notebook yet. Choose a mode, or write “think this through as…” in a conversation."


class Library(Shelf):
    """`mode_chosen` carries the name of a mode to write a message in."""

    mode_chosen = Signal(str)

    def __init__(self, kit: Kit) -> None:
        super().__init__(kit.tasks)
        self.sides = Switch({"notebooks": "Notebooks", "modes": "Modes"}, "notebooks")
        self.search = field("Search the notebooks or modes", "Search")
        self.state = label(look="caption", wrap=True)
        self.back = quiet_button("back", "All notebooks", self._go_back)
        self.exporting: Exporting | None = None
        self._kit = kit
        self._notebooks = Notebooks(kit.engine)
        self._side = "notebooks"
        self._page = column(gap=12)
        self._soon = QTimer(self, singleShot=True, interval=150)
        self._soon.timeout.connect(self.load)
        self.search.setClearButtonEnabled(True)
        self.search.textChanged.connect(lambda: self._soon.start())
        self.sides.chosen.connect(self.turn_to)
        listing = column(
            *(label("Notebooks", "title"), label(_LEAD, "lead", wrap=True), 12),
            *(row(self.sides, self.search), self.problem, self.state, self._list, None),
        )
        self._faces = QStackedLayout(self)
        for face in (listing, column(row(self.back, None), self._page, None)):
            self._faces.addWidget(scrolling(centred(face, margins=_MARGINS)))
        self.setFocusProxy(self.search)

    def turn_to(self, side: str) -> None:
        self._side = side
        self.sides.select(side)
        self._go_back()

    def open(self, id: str) -> None:
        self.change(partial(self._open, id))

    def leave_notebook(self) -> bool:
        """Whether one was open."""
        if was_open := self._faces.currentIndex() > 0:
            self._go_back()
        return was_open

    def showEvent(self, _event: object) -> None:
        self.load()

    def _go_back(self) -> None:
        self._faces.setCurrentIndex(0)
        self.search.setFocus()
        self.load()

    async def _read(self) -> list[QWidget]:
        words = self.search.text().strip()
        return await (self._modes(words) if self._side == "modes" else self._kept(words))

    async def _kept(self, words: str) -> list[QWidget]:
        found = await self._notebooks.search(Query(text=words))
        rest = f"; these are the first {_MOST}, and a search finds the rest" * (len(found) > _MOST)
        say(self.state, counted(len(found), "notebook") + rest if found or words else _EMPTY)
        return list(map(self._line, found[:_MOST]))

    async def _modes(self, words: str) -> list[QWidget]:
        lines: list[QWidget] = []
        for name, mode in (await asyncio.to_thread(every_mode)).items():
            if all(
                word in f"{name} {mode.title} {mode.about}".casefold() for word in words.casefold().split()
            ):
                use = button("Use", partial(self.mode_chosen.emit, name))
                use.setAccessibleName(f"Use {mode.title}")
                line = row(
                    column(label(mode.title, "strong"), Words(mode.about, "muted"), gap=2),
                    use,
                    gap=16,
                    margins=12,
                )
                line.setStretch(0, 1)
                lines.append(frame(line, "card"))
        say(self.state, counted(len(lines), "mode"))
        return lines

    def _line(self, kept: Listing) -> QWidget:
        day = kept.updated.astimezone()
        about = [counted(kept.thoughts, "thought"), ", ".join(kept.modes), f"{day.day} {day:%B %Y}"]
        show = button("Open", partial(self.open, kept.run))
        show.setAccessibleName(f"Open {kept.title}")
        remove = self._remover(kept.title, partial(self._notebooks.delete, kept.run))
        line = shelf_line(kept.title, " · ".join(filter(None, about)), show, remove)
        return frame(column(line, margins=12), "card")

    async def _open(self, id: str) -> None:
        self._faces.setCurrentIndex(0)
        notebook = await self._notebooks.get(id)
        source = await asyncio.to_thread(markdown, notebook, diagrams=False)
        (text := self._kit.text("The notebook")).show_text(source)
        self.exporting = Exporting(id, self._kit)
        refill(self._page, [self.exporting, text, *(Figure(each, self._tasks) for each in notebook.diagrams)])
        self._faces.setCurrentIndex(1)
        self.back.setFocus()
