"""A round of calls that goes on without those which a server refuses, as a content filter may."""

import hashlib
import json
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, Self, TypeVar

from deepthink.engine.errors import DeepthinkError
from deepthink.engine.models.calls import Reply
from deepthink.engine.models.failures import Refused, TooLong
from deepthink.engine.prompts import Message
from deepthink.engine.reasoning.deep.crew import Crew

T = TypeVar("T")


class Refusals:
    """Entered around one round. `loss` says what comes of a refused call, such as "counts as wrong".

    If every call is refused, the fault is not in any one request, and leaving raises. Otherwise the refusals
    are stored, so that a resumed or replayed run takes the same course.
    """

    def __init__(self, crew: Crew, loss: str) -> None:
        self._crew = crew
        self._run = crew.thinking.run
        self._loss = loss
        self._new: dict[str, DeepthinkError] = {}
        self._stored: list[str] = []
        self._is_answered = False

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if failure:
            return
        if self._new and not self._is_answered:
            raise next(iter(self._new.values()))
        reasons = [await self._run.keep(step, str(error), str) for step, error in self._new.items()]
        for reason in sorted({*reasons, *self._stored}):
            await self._run.notice(f"A request that was refused {self._loss}. {reason}")

    async def say(self, role: str, path: str, messages: Sequence[Message], **manner: Any) -> Reply | None:
        """As `Crew.say`, and None if it is refused."""
        return await self.attempt(path, messages, lambda: self._crew.say(role, path, messages, **manner))

    async def attempt(
        self, path: str, messages: Sequence[Message], call: Callable[[], Awaitable[T]]
    ) -> T | None:
        asked = json.dumps([each["content"] for each in messages]).encode()
        step = f"{path}/refused/{hashlib.sha256(asked).hexdigest()[:16]}"
        if await self._run.has_begun(step):
            self._crew.thinking.calls += 1
            self._stored.append(await self._run.stored(step, str))
            return None
        try:
            outcome = await call()
        except (Refused, TooLong) as error:
            self._new[step] = error
            return None
        self._is_answered = True
        return outcome
