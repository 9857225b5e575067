"""Going through stages. What has succeeded is stored as a step, and what has failed is tried afresh."""

import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from pydantic import BaseModel

from deepthink.agent.flows.record import FlowBegan, StageChanged
from deepthink.agent.tools.bench import Bench
from deepthink.engine.errors import DeepthinkError, ToolError
from deepthink.engine.progress import Progress
from deepthink.engine.reasoning.events import Stage as Traced
from deepthink.engine.reasoning.events import StageKind
from deepthink.engine.text import counted

# The path of the flow that a run was begun for. One that a tool or a chat sets off lies deeper.
OWN = "flow"

_MOST_IDLE_REPAIRS = 2


class Verdict(BaseModel):
    """`text` is a sentence, and `output` what was printed. Advice is repaired, and stops nothing."""

    ok: bool
    text: str
    output: str = ""
    is_advice: bool = False


@dataclass(frozen=True)
class Repair:
    """`earlier` is what came of the round before."""

    number: int
    fault: Verdict
    earlier: Verdict | None


Act = Callable[[str], Awaitable[Verdict]]
"""It is given the path beneath which it stores its steps. A `ToolError` fails the stage with no repair."""


@dataclass(frozen=True)
class Stage:
    """`mend` is ok if it may have changed something. `then` follows once the gate has passed."""

    name: str
    work: Act | None = None
    gate: Act | None = None
    mend: Callable[[str, Repair], Awaitable[Verdict]] | None = None
    repairs: int = 0
    then: tuple[Act, ...] = ()


class StageFailed(DeepthinkError):
    """A stage did not pass, so those after it have not begun."""

    output = ""


async def carry_out(bench: Bench, stages: Sequence[Stage], path: str = OWN) -> None:
    """Raises `StageFailed`. Called again with the same `path`, it goes on at that stage."""
    assert bench.workspace is not None
    if path == OWN:
        began = FlowBegan(folder=bench.workspace.root, stages=tuple(stage.name for stage in stages))
        await bench.run.emit_once(f"{path}/began", began)
    for number, stage in enumerate(stages, 1):
        passage = _Passage(bench, stage, number, path)
        await bench.run.step(passage.path, None, passage.go, Verdict)


def in_each_attempt(path: str) -> list[str]:
    """Where the step at `path` lies in each attempt at its stage so far."""
    if not (found := re.fullmatch(r"(.*/attempt)(\d+)(/.*)", path)):
        return [path]
    return [f"{found[1]}{number}{found[3]}" for number in range(1, int(found[2]) + 1)]


class _Passage:
    def __init__(self, bench: Bench, stage: Stage, number: int, flow: str) -> None:
        self.path = f"{flow}/stage{number}"
        self._bench = bench
        self._run = bench.run
        self._stage = stage
        self._number = number
        self._is_own = flow == OWN
        self._repairs = 0

    async def go(self) -> Verdict:
        counter = f"{self.path}/failures"
        failures = await self._run.stored(counter, int) if await self._run.has_begun(counter) else 0
        await self._tell(status="begun")
        try:
            verdict = await self._attempt(f"{self.path}/attempt{failures + 1}")
        except ToolError as error:
            verdict = Verdict(ok=False, text=str(error))
        await self._tell(
            status="passed" if verdict.ok else "failed", text=verdict.text, output=verdict.output
        )
        if verdict.ok:
            return verdict
        await self._run.keep(counter, failures + 1, int)
        after = f" after {counted(self._repairs, 'repair')}" * bool(self._repairs)
        failure = StageFailed(f"The stage “{self._stage.name}” failed{after}. {verdict.text}")
        failure.output = verdict.output
        raise failure

    async def _attempt(self, path: str) -> Verdict:
        stage, done = self._stage, list[Verdict]()
        acts = [self._work] * bool(stage.work) + [self._gated] * bool(stage.gate)
        acts += [partial(self._step, "note", stage.name, act) for act in stage.then]
        for number, act in enumerate(acts, 1):
            done.append(await act(f"{path}/part{number}"))
            if not done[-1].ok:
                return done[-1]
        output = next((each.output for each in reversed(done) if each.output), "")
        return Verdict(ok=True, text=" ".join(each.text for each in done), output=output)

    async def _work(self, path: str) -> Verdict:
        """It may have effects, so once it has succeeded no later attempt does it again."""
        assert self._stage.work is not None
        if await self._run.has_begun(worked := f"{self.path}/worked"):
            return await self._run.stored(worked, Verdict)
        verdict = await self._step("note", self._stage.name, self._stage.work, path)
        return await self._run.keep(worked, verdict, Verdict) if verdict.ok else verdict

    async def _gated(self, path: str) -> Verdict:
        stage, idle = self._stage, 0
        assert stage.gate is not None
        check = partial(self._step, "verdict", stage.name, stage.gate)
        verdict, mended = await check(f"{path}/check0"), None
        while not verdict.ok and stage.mend and self._repairs < stage.repairs and idle < _MOST_IDLE_REPAIRS:
            self._repairs = number = self._repairs + 1
            mend = partial(self._mend, Repair(number, verdict, mended))
            mended = await self._step(
                "note", f"Repair {number} of {stage.repairs}", mend, f"{path}/mend{number}"
            )
            idle = 0 if mended.ok else idle + 1
            if mended.ok:
                verdict = await check(f"{path}/check{number}")
        return verdict.model_copy(update={"ok": verdict.ok or verdict.is_advice})

    async def _mend(self, repair: Repair, path: str) -> Verdict:
        assert self._stage.mend is not None
        return await self._stage.mend(path, repair)

    async def _step(self, kind: StageKind, title: str, act: Act, path: str) -> Verdict:
        async def produce() -> Verdict:
            self._bench.report(Progress(title))
            verdict = await act(path)
            text = f"{verdict.text}\n\n{verdict.output}".strip()
            await self._run.emit(Traced(path=path, kind=kind, title=title, text=text, ok=verdict.ok))
            return verdict

        return await self._run.step(path, None, produce, Verdict)

    async def _tell(self, **news: Any) -> None:
        if self._is_own:
            await self._run.emit(
                StageChanged(number=self._number, name=self._stage.name, repairs=self._repairs, **news)
            )
