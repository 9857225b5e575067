"""What a run has tried: its searches, each source with its fate, and its problems."""

import re
from typing import NamedTuple, get_args

from PySide6.QtWidgets import QWidget

from deepthink.agent.researching.events import Fate, Judged, Searched
from deepthink.agent.researching.record import ResearchRecord
from deepthink.app.window.widgets.basics import column, frame, label
from deepthink.app.window.widgets.listed import Listed
from deepthink.engine.text import counted, one_line, shorten
from deepthink.engine.web.folders import site_name

_FATES: dict[Fate, str] = {"copy": "Copies of another source"}
_LONGEST_DETAIL = 600


class Tried(NamedTuple):
    title: str
    about: str
    url: str = ""


class Trail(QWidget):
    """A row has one line for its reasons, so the chosen row is also shown whole."""

    def __init__(self) -> None:
        super().__init__()
        self.list = Listed[Tried]("What was tried", lambda each: (each.title, each.about))
        self.detail = label(wrap=True)
        self._rows: list[Tried | str] = []
        self._card = frame(column(self.detail, margins=12), "card")
        self.list.selectionModel().selectionChanged.connect(self._show_detail)
        self.setLayout(column(self.list, self._card))
        self._card.hide()

    def show_record(self, record: ResearchRecord) -> None:
        groups = {"Searches": list(map(_search, record.searches.values()))}
        for fate in get_args(Fate):
            alike = [source for source in record.sources.values() if source.fate == fate]
            groups[_FATES.get(fate, fate.capitalize())] = list(map(_source, alike))
        groups["Problems"] = list(map(_problem, [*record.problems, *record.notices]))
        groups["Sentences that their quotes did not support"] = [
            Tried(dropped.text, dropped.why) for dropped in record.dropped
        ]
        if prose := record.polished:
            score = f"Its style score, a local heuristic, went from {prose.before} to {prose.after} of 100"
            groups["Plain prose"] = [Tried(f"{counted(prose.rewritten, 'sentence')} rewritten", score)]
        rows: list[Tried | str] = []
        for heading, group in groups.items():
            rows += [f"{heading} · {len(group)}", *group] if group else []
        if rows == self._rows:
            return
        self._rows = rows
        bar, chosen = self.list.verticalScrollBar(), self.list.current if self._card.isVisible() else None
        position = bar.value()
        self.list.fill(rows)
        if chosen:
            self.list.choose(lambda each: (each.title, each.url) == (chosen.title, chosen.url))
        bar.setValue(position)

    def _show_detail(self) -> None:
        if tried := self.list.current:
            self.detail.setText("\n".join(shorten(one_line(line), _LONGEST_DETAIL) for line in tried if line))
        self._card.setVisible(tried is not None)


def _problem(text: str) -> Tried:
    """A problem is worded as its cause, a semicolon and its remedy. A notice has both in brackets."""
    bracketed = re.fullmatch(r"([^;]+?) \((.+; .+)\)\.?", text)
    cause, _, remedy = (bracketed[1], "", f"{bracketed[2]}.") if bracketed else text.partition("; ")
    return Tried(cause, remedy[:1].upper() + remedy[1:])


def _search(search: Searched) -> Tried:
    found = counted(search.results, "result") if search.results else "No results"
    return Tried(search.query, search.error or found)


def _source(source: Judged) -> Tried:
    score = "" if source.credibility is None else f"Credibility {source.credibility}"
    parts = (site_name(source.url), score, source.why, "; ".join(source.reasons))
    return Tried(source.title, " · ".join(filter(None, parts)), source.url)
