"""What a task gives back, which is also the JSON of `deepthink do`."""

from pathlib import Path

from pydantic import BaseModel

from deepthink.agent.browsing.task.events import Evidence
from deepthink.agent.browsing.task.record import TaskRecord
from deepthink.agent.browsing.task.table import Table, table_of
from deepthink.engine.errors import Cause
from deepthink.engine.runs.approvals import Approval
from deepthink.engine.runs.budget import Usage
from deepthink.engine.runs.events import Status

_UNFINISHED = "The task did not reach its end."


class TaskResult(BaseModel):
    """`doubt` says why the answer is not `confirmed`. `approval` is what a suspended task waits for."""

    run: str
    status: Status
    usage: Usage
    steps: int
    answer: str
    confirmed: bool
    evidence: list[Evidence]
    doubt: str | None
    table: Table | None
    downloads: list[Path]
    notices: list[str]
    approval: Approval | None = None
    error: str | None = None
    cause: Cause | None = None

    @classmethod
    def of(cls, record: TaskRecord, usage: Usage) -> "TaskResult":
        finished = record.finished
        return cls(
            run=record.run,
            status=record.status,
            usage=usage,
            steps=len(record.steps),
            answer=finished.answer if finished else "",
            confirmed=bool(finished and finished.confirmed),
            evidence=finished.evidence if finished else [],
            doubt=finished.doubt if finished else _UNFINISHED,
            table=table_of(record),
            downloads=list(map(Path, record.downloads)),
            notices=record.notices,
            approval=next(iter(record.approvals), None),
            error=record.error,
            cause=record.cause,
        )

    @property
    def exit_code(self) -> int:
        return 3 if self.status == "needs_approval" else int(not self.confirmed)
