"""A task as its events tell it. The agent, the window and the terminal all read this."""

from dataclasses import dataclass, field

from deepthink.agent.browsing.task import events
from deepthink.agent.browsing.task.events import Noted, StepTaken
from deepthink.agent.browsing.task.options import TaskOptions
from deepthink.engine.evidence.observations import Observation
from deepthink.engine.runs.approvals import Approval, ApprovalAnswered, ApprovalAsked
from deepthink.engine.runs.events import Payload, StatusChanged
from deepthink.engine.runs.record import RunRecord

KIND = "task"


@dataclass
class TaskRecord(RunRecord):
    payloads = (
        *(StepTaken, Noted, ApprovalAsked, ApprovalAnswered),
        *(events.Began, events.Noticed, events.Told, events.Asked, events.TakenOver),
        *(events.Suspended, events.Resumed, events.Finished),
    )

    began: events.Began | None = None
    resumed: events.Resumed | None = None
    suspended: events.Suspended | None = None
    finished: events.Finished | None = None
    steps: list[StepTaken] = field(default_factory=list)
    notes: list[Noted] = field(default_factory=list)
    # All that was observed, during steps and between them, in order.
    observed: list[Observation] = field(default_factory=list)
    told: list[str] = field(default_factory=list)
    # What awaits the user now.
    approvals: list[Approval] = field(default_factory=list)
    question: str | None = None
    # Whether a browser that is gone may have shown private pages. One that was killed never said.
    may_be_private: bool = False
    # Origins that the user has let this run visit.
    visited: set[str] = field(default_factory=set)
    # Targets of the requests that were let go, and whose outcome was never seen.
    unsure: set[str] = field(default_factory=set)
    # Approvals, by binding, that led to nothing because the browser closed. Resuming uses each again.
    unspent: dict[str, Approval] = field(default_factory=dict)
    # Every event that is known here.
    history: list[Payload] = field(default_factory=list)
    _preparing: list[Approval] = field(default_factory=list)
    _released: set[str] = field(default_factory=set)

    @property
    def options(self) -> TaskOptions:
        latest = self.resumed or self.began
        assert latest is not None
        return latest.options

    @property
    def goal(self) -> str:
        return self.options.goal

    @property
    def language(self) -> str:
        return self.options.language or "en"

    @property
    def downloads(self) -> list[str]:
        return [each.subject for each in self.observed if each.kind == "download" and each.ok]

    def _take(self, payload: Payload) -> str | None:
        self.history.append(payload)
        match payload:
            case StepTaken():
                self.steps.append(payload)
                self.may_be_private = True
                self.observed += payload.observed
                self._settle(payload.observed)
                self._preparing = [each for each in self._preparing if each.kind == "upload"]
                self.question = None
                return f"Step {payload.number}{'' if payload.ok else ' failed'}: {payload.text}"
            case events.Noticed():
                self.observed += payload.observed
                self._settle(payload.observed)
                return " ".join(each.text for each in payload.observed)
            case Noted():
                self.notes.append(payload)
            case events.Told():
                self.told.append(payload.text)
                self.question = None
                return f"You said: {payload.text}"
            case events.Asked():
                self.question = payload.question
            case ApprovalAsked():
                self.approvals.append(payload.approval)
            case ApprovalAnswered():
                return self._answered(payload)
            case StatusChanged():
                self._changed(payload)
            case events.TakenOver():
                return "You took over."
            case events.Began():
                self.began = payload
            case events.Suspended():
                self.suspended, self.may_be_private = payload, payload.private
            case events.Resumed():
                self.resumed, self.finished = payload, None
                self.unspent |= {each.binding: each for each in self._preparing}
                self._preparing.clear()
            case events.Finished():
                self.finished = payload
        return None

    def _answered(self, answered: ApprovalAnswered) -> str:
        approval = answered.approval
        self.approvals = [each for each in self.approvals if each.id != approval.id]
        if answered.approved and approval.kind == "visit" and "://" in approval.origin:
            self.visited.add(approval.origin)
        if answered.approved and approval.kind in ("send", "repeat"):
            self.unsure.discard(approval.target)
            self._released.add(approval.target)
            self._preparing.clear()
            self.unspent.clear()
        if answered.approved and approval.kind in ("confirm", "upload"):
            self.unspent.pop(approval.binding, None)
            self._preparing.append(approval)
        return f"{'Approved' if answered.approved else 'Denied'}: {approval.action}"

    def _settle(self, observed: tuple[Observation, ...]) -> None:
        """A request that got no answer, or only a gateway's, may have been carried out all the same."""
        if sent := [each for each in observed if each.kind == "sent"]:
            if any(not each.ok and each.status in (None, 502, 504) for each in sent):
                self.unsure |= self._released
            self._released.clear()

    def _changed(self, change: StatusChanged) -> None:
        if change.status != "needs_approval":
            self.approvals.clear()
        if change.status not in ("running", "needs_approval"):
            self.question = None
            self.unsure |= self._released
