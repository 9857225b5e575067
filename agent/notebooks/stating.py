"""A problem in words outside Chat: a run of its own, in which the model states each mode's input."""

from collections.abc import Mapping
from typing import Any, Self

from deepthink.agent.notebooks.approach import Approach
from deepthink.agent.notebooks.chatting import badge
from deepthink.agent.notebooks.documents.blocks import for_a_reply
from deepthink.agent.notebooks.documents.markdown import markdown_of
from deepthink.agent.notebooks.events import Thought
from deepthink.agent.notebooks.working import checked_text, from_words
from deepthink.engine.core import Deepthink
from deepthink.engine.errors import InputError
from deepthink.engine.progress import Report, unreported
from deepthink.engine.reasoning.messages import as_messages
from deepthink.engine.reasoning.options import ReasoningOptions
from deepthink.engine.reasoning.reasoning import Reasoning
from deepthink.engine.reasoning.record import GenerateResult
from deepthink.engine.reasoning.thinking import Candidate, Thinking
from deepthink.engine.runs.runs import RunListing

KIND = "think"

_APPROACH = "think/approach"


class Stated(GenerateResult):
    """It has `drafts` unless it failed. They are in no notebook yet."""

    drafts: list[Thought]


class Stating:
    """Stop it through `reasoning`. A stored run has its own approach."""

    reasoning: Reasoning

    def __init__(self, approach: Approach | None = None) -> None:
        self._approach = approach
        self._drafts: list[Thought] = []

    @classmethod
    def new(
        cls,
        engine: Deepthink,
        approach: Approach,
        problem: str,
        options: ReasoningOptions,
        report: Report = unreported,
    ) -> Self:
        if not (problem := checked_text(problem)):
            raise InputError("The problem is empty; say what to think through.")
        job = cls(approach)
        job.reasoning = Reasoning(
            engine, as_messages(problem), options, kind=KIND, solve=job._solve, report=report
        )
        return job

    @classmethod
    async def resuming(cls, engine: Deepthink, id: str, changes: Mapping[str, Any], report: Report) -> Self:
        job = cls()
        job.reasoning = await Reasoning.resuming(engine, id, changes, solve=job._solve, report=report)
        return job

    @classmethod
    async def replay(cls, engine: Deepthink, run: RunListing) -> Stated:
        job = cls()
        record = await Reasoning.replay(engine, run.run, solve=job._solve)
        return Stated(**dict(GenerateResult.of(record, run.usage)), drafts=job._drafts)

    async def go(self) -> Stated:
        return Stated(**dict(await self.reasoning.go()), drafts=self._drafts)

    async def _solve(self, thinking: Thinking) -> Candidate:
        run = thinking.run
        approach = await (
            run.keep(_APPROACH, self._approach, Approach)
            if self._approach
            else run.stored(_APPROACH, Approach)
        )
        drafts = await from_words(thinking, approach, thinking.question)
        self._drafts = [each.model_copy(update={"source": run.id}) for each in drafts]
        # With the input that the model stated, since nothing has checked that.
        checked, how = badge(drafts)
        return Candidate(markdown_of(for_a_reply(drafts)), checked=checked, how=how)
