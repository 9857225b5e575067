"""A problem in words outside Chat: a run of its own, in which the model states each mode's input."""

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
from deepthink.engine.reasoning.thinking import Candidate, Thinking

KIND = "think"

_APPROACH = "think/approach"


class Stating:
    """Stop it through `reasoning`. Once that has gone, there are `drafts`, unless it failed."""

    def __init__(
        self,
        engine: Deepthink,
        approach: Approach,
        problem: str,
        options: ReasoningOptions,
        report: Report = unreported,
    ) -> None:
        if not (problem := checked_text(problem)):
            raise InputError("The problem is empty; say what to think through.")
        self._approach = approach
        self.drafts: list[Thought] = []
        self.reasoning = Reasoning(
            engine, as_messages(problem), options, kind=KIND, solve=self._solve, report=report
        )

    async def _solve(self, thinking: Thinking) -> Candidate:
        approach = await thinking.run.keep(_APPROACH, self._approach, Approach)
        drafts = await from_words(thinking, approach, thinking.question)
        self.drafts = [each.model_copy(update={"source": thinking.run.id}) for each in drafts]
        return _told(drafts)


async def stored(thinking: Thinking) -> Candidate:
    """How a run of this kind is solved when it is resumed or replayed. It adds to no notebook."""
    approach = await thinking.run.stored(_APPROACH, Approach)
    return _told(await from_words(thinking, approach, thinking.question))


def _told(drafts: list[Thought]) -> Candidate:
    """With the input that the model stated, since nothing has checked that."""
    checked, how = badge(drafts)
    return Candidate(markdown_of(for_a_reply(drafts)), checked=checked, how=how)
