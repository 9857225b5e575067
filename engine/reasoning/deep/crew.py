"""The roles of a deep search: how each is called, and how their work is told."""

import asyncio
import secrets
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from deepthink.engine.errors import ReplyError
from deepthink.engine.models.calls import Reply
from deepthink.engine.models.model import Model
from deepthink.engine.models.structured import Shape
from deepthink.engine.prompts import Message
from deepthink.engine.reasoning.deep.events import SearchEvent
from deepthink.engine.reasoning.deep.options import RoleSetup
from deepthink.engine.reasoning.deep.plan import Plan
from deepthink.engine.reasoning.deep.room import Render, shortened
from deepthink.engine.reasoning.options import ReasoningOptions
from deepthink.engine.reasoning.thinking import Thinking
from deepthink.engine.text import estimated_tokens

if TYPE_CHECKING:
    from deepthink.engine.core import Deepthink

_REPLY_TOKENS = {True: 512, False: 4096}
_VERDICT_TOKENS = {True: 200, False: 1024}
# For the chat template, and for a schema that a server needs in the prompt.
_MARGIN_TOKENS = 250


def reply_tokens(options: ReasoningOptions, *, is_small: bool) -> int:
    """The longest text that a role may write."""
    return options.max_tokens or _REPLY_TOKENS[is_small]


def verdict_tokens(*, is_small: bool) -> int:
    return _VERDICT_TOKENS[is_small]


def model_of(engine: "Deepthink", role: str, options: ReasoningOptions, main: Model) -> Model:
    """The run's own choice for the role, else that of Settings, else `main`."""
    label = options.roles.get(role, RoleSetup()).model or dict(engine.settings.roles).get(role)
    return engine.model_named(label) if label else main


class Crew:
    """`manner` is as for `Model.say`."""

    def __init__(self, thinking: Thinking) -> None:
        self.thinking = thinking
        self._contexts: dict[str, int] = {}
        self._measuring = asyncio.Lock()

    def model(self, role: str) -> Model:
        thinking = self.thinking
        main = thinking.model_for("main", thinking.conversation[-1:])
        return model_of(thinking.engine, role, thinking.options, main)

    def is_small(self, role: str) -> bool:
        return self.model(role).is_small

    async def seed(self) -> int:
        """The user's, or else one that is drawn once and stored."""

        async def draw() -> int:
            return (
                secrets.randbelow(2**30) if self.thinking.options.seed is None else self.thinking.options.seed
            )

        return await self.thinking.run.step("seed", None, draw, int)

    async def mind_the_limit(self, plan: Plan) -> None:
        """Say at the start that the calls may not last. The words stay true if the run is given more."""
        thinking = self.thinking
        if not thinking.affords(plan.calls):
            await thinking.run.notice(
                f"The whole search takes {'up to ' * (not plan.exact)}{thinking.calls + plan.calls} model "
                f"calls, so a limit of {thinking.options.max_calls} can end it early."
            )

    async def fitted(
        self, role: str, render: Render, *, writes: int, reads: int | None = None
    ) -> list[Message]:
        """With room left for what the role `writes`, and at most `reads` tokens beside the problem."""
        context, instructions = await self._context(role), self._setup(role).instructions
        free = context - min(writes, context // 3) - _MARGIN_TOKENS - estimated_tokens(instructions)
        room = free if reads is None else min(free, estimated_tokens(self.thinking.problem) + reads)
        messages, is_whole = shortened(render, room)
        # A small model is held to little as a matter of course.
        if not (is_whole or (room < free and self.model(role).is_small)):
            limit = f"a context of {context:,} tokens" if room == free else "its share of the plan"
            await self.thinking.run.notice(
                f"The {role} was shown long texts without their middle, to fit {limit}."
            )
        return messages

    def briefed(self, role: str, messages: Sequence[Message]) -> list[Message]:
        """With the user's instructions for the role at the end of the system message."""
        if not (instructions := self._setup(role).instructions.strip()):
            return list(messages)
        if messages[0]["role"] != "system":
            return [Message(role="system", content=instructions), *messages]
        return [Message(role="system", content=f"{messages[0]['content']}\n\n{instructions}"), *messages[1:]]

    async def say(self, role: str, path: str, messages: Sequence[Message], **manner: Any) -> Reply:
        model, options = self.model(role), self.thinking.options
        if "max_tokens" not in manner:
            limit = reply_tokens(options, is_small=model.is_small)
            manner |= {"max_tokens": limit, "is_capped": bool(options.max_tokens)}
        return await self.thinking.say(path, self.briefed(role, messages), model=model, **manner)

    async def decide(
        self, role: str, path: str, messages: Sequence[Message], shape: type[Shape], **manner: Any
    ) -> Shape | None:
        """At temperature 0 unless told otherwise. None if the reply and one more are both unusable."""
        model = self.model(role)
        manner.setdefault("max_tokens", verdict_tokens(is_small=model.is_small))
        self.thinking.calls += 1
        try:
            return await model.decide(
                self.thinking.run,
                path,
                self.briefed(role, messages),
                shape,
                urgent=self.thinking.is_urgent,
                **manner,
            )
        except ReplyError:
            return None

    async def tell(self, event: SearchEvent) -> None:
        """A resumed run goes through its finished work again, which is not told twice."""
        if not self.thinking.record.search.has(event):
            await self.thinking.run.emit(event)

    async def _context(self, role: str) -> int:
        """It is stored, since prompts depend on it, and a resumed run must find its calls again."""
        async with self._measuring:
            if role not in self._contexts:
                model, run = self.model(role), self.thinking.run
                self._contexts[role] = await run.step(
                    f"context/{role}", model.label, model.context_tokens, int
                )
        return self._contexts[role]

    def _setup(self, role: str) -> RoleSetup:
        return self.thinking.options.roles.get(role, RoleSetup())
