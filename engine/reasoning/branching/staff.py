"""One turn of a role: it may run programs, submits one artifact, and gets an invalid one back once.

A turn's prompts are made from its `Job` and its own programs alone, and only the artifact leaves it. That
is what keeps roles apart.
"""

import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Self, TypeVar

from deepthink.engine.errors import ReplyError, SandboxError
from deepthink.engine.models.calls import Reply
from deepthink.engine.models.structured import parse
from deepthink.engine.progress import Progress
from deepthink.engine.prompts import Message, prompt
from deepthink.engine.reasoning.answers import shown
from deepthink.engine.reasoning.branching.artifacts import Artifact, schema_of
from deepthink.engine.reasoning.branching.desk import Desk, Ran, files_in
from deepthink.engine.reasoning.branching.roles import Allowance, Role, allowance, player_of
from deepthink.engine.reasoning.deep.crew import Crew
from deepthink.engine.reasoning.deep.room import Cut
from deepthink.engine.reasoning.thinking import Candidate, Thinking

Made = TypeVar("Made", bound=Artifact)

_INVENTIVE: tuple[Role, ...] = ("strategist", "theorist", "pool")
_INVENTIVE_TEMPERATURE = 0.8


@dataclass(frozen=True)
class Job:
    """`values` are for the role's prompt. With no `desk` it runs no programs."""

    role: Role
    path: str
    title: str
    values: Mapping[str, Any]
    desk: Desk | None = field(default_factory=Desk)


@dataclass(frozen=True)
class _Rejected:
    reply: str
    problem: str
    value_only: bool = False


class Staff:
    def __init__(self, thinking: Thinking, has_sandbox: bool) -> None:
        self.thinking = thinking
        self.crew = Crew(thinking)
        self._has_sandbox = has_sandbox

    @classmethod
    async def of(cls, thinking: Thinking) -> Self:
        """Whether there is a sandbox is stored, so that a resumed run takes the same course."""
        has_sandbox = bool(thinking.options.code) and await thinking.run.step(
            "branches/sandbox", None, partial(_is_sandbox_ready, thinking), bool
        )
        return cls(thinking, has_sandbox)

    async def decide(
        self,
        job: Job,
        shape: type[Made],
        *,
        counts: Mapping[str, range] | None = None,
        numbers: Mapping[str, Sequence[int]] | None = None,
        fault: Callable[[Made], str | None] = lambda _: None,
    ) -> Made | None:
        """`fault` says what makes one invalid. If the repair fails too, what can be saved is given."""
        schema = schema_of(shape, counts or {}, numbers or {}, self._is_small(job))
        temperature = _INVENTIVE_TEMPERATURE if job.role in _INVENTIVE else 0
        manner: dict[str, Any] = {
            "shape": schema,
            "temperature": temperature,
            "max_tokens": self._allowance(job).writes,
        }
        ran, saved, rejected = await self._work(job), None, None
        for name in ("submit", "repair"):
            reply = await self._say(job, name, ran, rejected=rejected, **manner)
            try:
                saved = parse(shape, reply.text, reply.thinking)
            except ReplyError as error:
                problem: str | None = _cause_of(error)
                saved = saved or (shape.from_prose(reply.text.strip()) if reply.text.strip() else None)
            else:
                saved = saved.trimmed() if self._is_small(job) else saved
                problem = fault(saved)
            if problem is None:
                return saved
            rejected = _Rejected(reply.text, problem)
        await self.thinking.run.notice(f"A reply of the {job.role} was invalid, also after its repair.")
        return saved

    async def write(self, job: Job) -> Candidate | None:
        """An answer of the type that was asked for. One that lacks only its value is asked only for that."""
        form = self.thinking.form
        manner: dict[str, Any] = {
            "think": self.thinking.options.native_thinking,
            "shape": self.thinking.shape,
        }
        ran = await self._work(job)
        reply = await self._say(job, "submit", ran, **manner)
        try:
            return await self.thinking.candidate_in(reply)
        except ReplyError as error:
            text = reply.text.strip()
            rejected = _Rejected(text, _cause_of(error), bool(text) and form.name not in (None, "json"))
        try:
            repaired = await self.thinking.candidate_in(
                await self._say(job, "repair", ran, rejected=rejected, **manner)
            )
        except ReplyError as error:
            self.thinking.unusable += [f"{job.path}/submit", f"{job.path}/repair"]
            await self.thinking.stage(job.path, "draft", job.title, text, ok=False, output=str(error))
            return None
        if rejected.value_only:
            whole = f"{text.removesuffix('Answer:').rstrip()}\n\nAnswer: {shown(repaired.value)}"
            return Candidate(whole.strip(), repaired.value, reply.thinking)
        return repaired

    async def _work(self, job: Job) -> list[Ran]:
        self.thinking.report(Progress(job.title))
        if not (self._has_sandbox and job.desk):
            return []
        allowed, is_small = self._allowance(job), self._is_small(job)
        # A small model goes on to explain its program, and never says that it has run enough.
        manner: dict[str, Any] = {"max_tokens": allowed.program_tokens, "stop": ["\n```\n"] * is_small}
        ran: list[Ran] = []
        last = None
        for number in range(1, allowed.programs + 1):
            reply = await self._say(job, f"work{number}", ran, left=allowed.programs - len(ran), **manner)
            if not (blocks := files_in(reply.text)) or blocks == last:
                break
            ran.append(
                await job.desk.use(self.thinking, f"{job.path}/run{number}", job.title, last := blocks)
            )
            if is_small and ran[-1].ok and ran[-1].output:
                break
        return ran

    async def _say(
        self,
        job: Job,
        name: str,
        ran: list[Ran],
        *,
        left: int = 0,
        rejected: _Rejected | None = None,
        **manner: Any,
    ) -> Reply:
        """With programs `left`, it asks for one of those, and else for the artifact."""
        thinking, path, player = self.thinking, f"{job.path}/{name}", player_of(job.role)
        allowed, render = self._allowance(job), partial(self._render, job, ran, left, rejected)
        messages = await self.crew.fitted(player, render, writes=allowed.writes, reads=allowed.reads)
        if images := thinking.conversation[-1].get("images"):
            messages[0]["images"] = images
        if thinking.options.seed is not None:
            manner["seed"] = (thinking.options.seed + zlib.crc32(path.encode())) % 2**31
        return await self.crew.say(player, path, messages, **manner)

    def _render(
        self, job: Job, ran: list[Ran], left: int, rejected: _Rejected | None, cut: Cut
    ) -> list[Message]:
        thinking = self.thinking
        shared = {"cut": cut, "small": self._is_small(job), "wanted": thinking.form.wanted}
        given, task = prompt(f"branching/{job.role}", ending=thinking.ending, **shared, **job.values)
        messages = prompt(
            "branching/turn",
            problem=thinking.problem,
            notes=thinking.notes,
            given=given["content"],
            task=task["content"],
            files=job.desk.files if job.desk else {},
            ran=ran,
            left=left,
            **shared,
        )
        return messages + (prompt("branching/repair", **vars(rejected), **shared) if rejected else [])

    def _allowance(self, job: Job) -> Allowance:
        return allowance(job.role, self.thinking.options, is_small=self._is_small(job))

    def _is_small(self, job: Job) -> bool:
        return self.crew.model(player_of(job.role)).is_small


async def _is_sandbox_ready(thinking: Thinking) -> bool:
    try:
        await thinking.engine.sandbox.prepare("python", thinking.report)
    except SandboxError as error:
        await thinking.run.notice(f"No program can be run. {error}")
        return False
    return True


def _cause_of(error: ReplyError) -> str:
    """Without the remedy, which is for the user."""
    return str(error).rpartition(";")[0].replace("The model's reply", "That reply") + "."
