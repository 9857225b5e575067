"""A reply while it is being made. It has no widgets, so it goes on whatever the user looks at."""

import asyncio
import time

from PySide6.QtCore import QObject, QTimer, Signal

from deepthink.agent.acting.grant import Grant
from deepthink.agent.browsing.explore.options import ExploreOptions
from deepthink.agent.browsing.explore.result import ExploreResult
from deepthink.agent.browsing.task.options import TaskOptions
from deepthink.agent.browsing.task.result import TaskResult
from deepthink.agent.chat.turn import Turn
from deepthink.app.window.explore.pane import ExplorePane
from deepthink.app.window.live.outing import Watched
from deepthink.engine.progress import Progress
from deepthink.engine.reasoning.events import Stage
from deepthink.engine.runs.approvals import Approval
from deepthink.engine.runs.events import Streamed
from deepthink.engine.runs.run import Run

_REDRAW_MILLISECONDS = 50
# Drafts are written side by side, and the one that is shown gives way only when it ends or falls silent.
_SILENT_SECONDS = 2


class Replying(QObject):
    """Also the turn's `Outings`, which run in the Explore pane."""

    changed = Signal()
    # The `approval` that it waits for is another, or none.
    called = Signal()

    def __init__(self, explore: ExplorePane) -> None:
        super().__init__()
        self.turn: Turn | None = None
        self.task: asyncio.Task[None] | None = None
        self.outing: Watched | None = None
        self.progress = Progress("Starting")
        self.answer = ""
        self.began = time.monotonic()
        self.is_stopping = False
        self.approval: Approval | None = None
        self._is_over = False
        self._explore = explore
        self._drafts: dict[str, str] = {}
        self._thoughts: dict[str, str] = {}
        self._shown_draft, self._heard = "", 0.0
        self._soon = QTimer(self, singleShot=True, interval=_REDRAW_MILLISECONDS)
        self._soon.timeout.connect(self.changed)
        explore.child_shown.connect(self._adopt)

    @property
    def run(self) -> str | None:
        return self.turn.reasoning.run.id if self.turn else None

    @property
    def stages(self) -> list[Stage]:
        return list(self.turn.reasoning.record.stages.values()) if self.turn else []

    @property
    def draft(self) -> str:
        # What an agent or its subagent has finished writing is in the trace, which is open.
        turn = self._shown_draft.rpartition("/")[0]
        paths = self.turn.reasoning.record.stages if self.turn and self.grant else ()
        is_past = self._shown_draft in paths or f"{turn}/answer" in paths
        return "" if self.answer or is_past else self._drafts.get(self._shown_draft, "").lstrip()

    @property
    def thinking(self) -> str:
        return "\n\n".join(self._thoughts.values()).strip()

    @property
    def grant(self) -> Grant | None:
        """What the agent works under, if the reply is the agent's."""
        return self.turn.grant if self.turn else None

    def follow(self, turn: Turn) -> None:
        self.turn = turn
        turn.reasoning.watch(self._hear)
        turn.reasoning.subscribe(lambda _: self._take_event(turn))
        if self.is_stopping:
            turn.reasoning.stop()

    def report(self, progress: Progress) -> None:
        self.progress = progress
        self._touch()

    def stop(self) -> None:
        """Only once, since a second stop would cut short the entry of an exploration."""
        if self.turn and not self.is_stopping:
            self.turn.reasoning.stop()
        self.is_stopping = True
        self._touch()

    def close(self) -> None:
        """A download or a build that it began may still go on, and report."""
        self._is_over = True
        self.deleteLater()

    async def explore(self, options: ExploreOptions, parent: Run) -> ExploreResult:
        try:
            return await self._explore.explore_for(parent, options)
        finally:
            self._adopt(parent, None)

    async def do(self, options: TaskOptions, parent: Run) -> TaskResult:
        try:
            return await self._explore.do_for(parent, options)
        finally:
            self._adopt(parent, None)

    def _adopt(self, parent: Run, outing: Watched | None) -> None:
        if parent.id == self.run:
            self.outing = outing
            self.changed.emit()

    def _take_event(self, turn: Turn) -> None:
        approval = next(iter(turn.work.asked.values()), None)
        if approval != self.approval and not self._is_over:
            self.approval = approval
            self.called.emit()
        self._touch()

    def _hear(self, streamed: Streamed) -> None:
        path, now = streamed.path, time.monotonic()
        if streamed.kind == "answer":
            self.answer = (self.answer + streamed.text).lstrip()
        else:
            texts = self._drafts if streamed.kind == "draft" else self._thoughts
            texts[path] = texts.get(path, "") + streamed.text
        if streamed.kind == "draft":
            has_ended = self.turn and self._shown_draft in self.turn.reasoning.record.stages
            if path == self._shown_draft or has_ended or now - self._heard > _SILENT_SECONDS:
                self._shown_draft, self._heard = path, now
        self._touch()

    def _touch(self) -> None:
        if not (self._is_over or self._soon.isActive()):
            self._soon.start()
