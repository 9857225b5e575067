"""A flow as a run of its own."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, Generic, Self, TypeVar

from pydantic import BaseModel

from deepthink.agent.acting.acting import bench_for, check_grant
from deepthink.agent.acting.grant import Grant
from deepthink.agent.flows import KIND
from deepthink.agent.flows.file import Flow
from deepthink.agent.flows.record import FlowRecord, FlowResult
from deepthink.agent.flows.runner import Stage, carry_out
from deepthink.agent.flows.shell import Shell
from deepthink.agent.flows.stages import Stages
from deepthink.agent.tools.bench import Bench
from deepthink.engine.core import Deepthink
from deepthink.engine.errors import InputError
from deepthink.engine.progress import Report, unreported
from deepthink.engine.reasoning.messages import as_messages
from deepthink.engine.reasoning.options import ReasoningOptions
from deepthink.engine.reasoning.reasoning import Reasoning
from deepthink.engine.reasoning.thinking import Candidate, Thinking
from deepthink.engine.runs.budget import Budget
from deepthink.engine.runs.events import Event

Order = TypeVar("Order", bound=BaseModel)
Result = TypeVar("Result", bound=FlowResult)

_ORDER, _GRANT = "order", "grant"


class StagedJob(ABC, Generic[Order, Result]):
    """Its order is stored as it begins, so nothing that it does to the files can change its own stages."""

    kind: ClassVar[str]
    order_type: type[Order]
    record_type: ClassVar[type[FlowRecord]]
    result_type: type[Result]
    reasoning: Reasoning
    record: FlowRecord

    def __init__(self, order: Order, grant: Grant, attended: bool) -> None:
        self.order = order
        self.grant = grant
        self.attended = attended

    @classmethod
    async def resuming(
        cls,
        engine: Deepthink,
        id: str,
        changes: Mapping[str, Any] | None = None,
        *,
        attended: bool = False,
        report: Report = unreported,
    ) -> Self:
        stored = engine.runs.replaying(id, Budget())
        if not await stored.has_begun(_GRANT):
            raise InputError(f"Run {id} ended before its first stage; start it anew.")
        grant, limits = (await stored.stored(_GRANT, Grant)).resumed_with(changes or {})
        await check_grant(engine, grant)
        job = cls(await stored.stored(_ORDER, cls.order_type), grant, attended)
        reasoning = await Reasoning.resuming(
            engine, id, limits, solve=job._solve, prepares=False, report=report
        )
        return job._on(reasoning, await engine.runs.events(id))

    @classmethod
    async def replay(cls, engine: Deepthink, id: str, tell: Callable[[str], None]) -> Result:
        """Retold from its events."""
        record = cls.record_type.of(id, await engine.runs.events(id))
        for _, line in record.log:
            tell(line)
        return cls.result_type.of(record, (await engine.runs.find(id)).usage)

    def subscribe(self, listener: Callable[[Event], None]) -> None:
        self.reasoning.subscribe(listener)

    def stop(self) -> None:
        self.reasoning.stop()

    async def go(self) -> Result:
        """A failure is in the result."""
        await self.reasoning.go()
        if self.reasoning.failure and self.record.status == "running":
            self.record.fail(self.reasoning.failure)
        return self.result_type.of(self.record, self.reasoning.run.usage)

    @abstractmethod
    def stages(self, thinking: Thinking, bench: Bench) -> Sequence[Stage]: ...

    def _anew(self, engine: Deepthink, title: str, limits: Mapping[str, Any], report: Report) -> Self:
        options = ReasoningOptions.checked(preset="quick", history="whole", **limits)
        reasoning = Reasoning(
            engine,
            as_messages(title),
            options,
            kind=self.kind,
            solve=self._solve,
            prepares=False,
            report=report,
        )
        return self._on(reasoning, ())

    def _on(self, reasoning: Reasoning, earlier: Sequence[Event]) -> Self:
        self.reasoning, self.record = reasoning, self.record_type.of(reasoning.run.id, earlier)
        reasoning.subscribe(self.record.add)
        return self

    async def _solve(self, thinking: Thinking) -> Candidate:
        run = thinking.run
        await run.keep(_ORDER, self.order, self.order_type)
        await run.keep(_GRANT, self.grant, Grant)
        bench = await bench_for(
            thinking.engine, run, self.grant, attended=self.attended, report=thinking.report
        )
        bench.main = thinking.model
        try:
            await carry_out(bench, self.stages(thinking, bench))
        finally:
            await asyncio.shield(bench.close())
        return Candidate("Every stage has passed.", how="")


class FlowJob(StagedJob[Flow, FlowResult]):
    kind = KIND
    order_type = Flow
    record_type = FlowRecord
    result_type = FlowResult

    @classmethod
    async def begun(
        cls,
        engine: Deepthink,
        flow: Flow,
        grant: Grant,
        *,
        attended: bool = False,
        report: Report = unreported,
        **limits: Any,
    ) -> Self:
        """Ready to `go`. A grant that cannot work raises now, before there is a run."""
        await check_grant(engine, grant)
        if not grant.folders:
            raise InputError("A flow needs a folder to work in; grant one.")
        return cls(flow, grant, attended)._anew(engine, flow.name, limits, report)

    def stages(self, thinking: Thinking, bench: Bench) -> Sequence[Stage]:
        assert bench.workspace is not None
        stages = Stages(thinking, bench, Shell(bench, bench.workspace), self.grant, self.attended)
        return [stages.of(written) for written in self.order.stages]
