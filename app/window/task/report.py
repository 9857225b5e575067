"""What a task came to: its answer, whether that is confirmed, and what it rests on."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from deepthink.agent.browsing.task.result import TaskResult
from deepthink.app.window.task.keeping import Keeping
from deepthink.app.window.task.routine import RoutineForm
from deepthink.app.window.task.sources import fact_card, file_card, quote_card
from deepthink.app.window.task.table import TableView
from deepthink.app.window.widgets.basics import Item, centred, column, frame, label, scrolling
from deepthink.app.window.widgets.words import Words

_ANSWER_SIZE = 15


class Report(QWidget):
    def __init__(self, result: TaskResult, saving: RoutineForm, keeping: Keeping) -> None:
        super().__init__()
        self.verdict = label(
            *(("Confirmed", "confirmed") if result.confirmed else ("Not confirmed", "doubted"))
        )
        self.answer = Words(result.answer, size=_ANSWER_SIZE)
        self.doubt = Words(result.doubt or "")
        self.table = TableView(result.table) if result.table else None
        self.saving = saving
        self.keeping = keeping
        # A download is shown as its file.
        self.evidence = [
            quote_card(each.text, each.url)
            if each.kind == "quote"
            else fact_card(each.kind, each.text, each.url)
            for each in result.evidence
            if each.kind != "download"
        ]
        self.files = [file_card(path) for path in result.downloads]
        content = column(
            saving,
            *self._top(result),
            keeping,
            *_part("What was noted", [self.table] if self.table else []),
            *_part("Files", self.files),
            *_part("Evidence" if result.confirmed else "What was observed", self.evidence),
            None,
        )
        self._area = scrolling(centred(content, margins=(0, 8, 0, 8)))
        self.setLayout(column(self._area))

    def offer_saving(self) -> None:
        self.saving.show()
        self.saving.setFocus()
        self._area.verticalScrollBar().setValue(0)

    def _top(self, result: TaskResult) -> list[Item]:
        if result.confirmed:
            return [frame(column(self.verdict, self.answer, margins=12), "card")]
        doubt = frame(column(self.verdict, self.doubt, gap=4, margins=12), "doubt")
        return [doubt, *_part("Its answer, which may be wrong", [self.answer] * bool(result.answer))]


def _part(heading: str, widgets: Sequence[QWidget]) -> list[Item]:
    return [12, label(heading, "heading"), *widgets] if widgets else []
