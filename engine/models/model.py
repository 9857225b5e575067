"""The one route to a language model: budgeted, retried and recorded under a run."""

import asyncio
import hashlib
import json
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Literal

from pydantic import BaseModel

from deepthink.engine.errors import InputError, ReplyError, SettingError
from deepthink.engine.models import completion
from deepthink.engine.models.builtin.model import BuiltinModel
from deepthink.engine.models.builtin.server import CONTEXT
from deepthink.engine.models.calls import Asking, Delta, Reply, ToolSpec
from deepthink.engine.models.completion import Facts
from deepthink.engine.models.endpoint import IMPORT_SECONDS, Endpoint
from deepthink.engine.models.hub import Hub
from deepthink.engine.models.keys import Keys
from deepthink.engine.models.limiter import Limiter
from deepthink.engine.models.providers import Choice
from deepthink.engine.models.relay import Relay
from deepthink.engine.models.structured import Shape, parse, strict_schema
from deepthink.engine.progress import Report, unreported
from deepthink.engine.prompts import Message, prompt
from deepthink.engine.runs.events import ModelCalled, UsedModel
from deepthink.engine.runs.run import Run
from deepthink.engine.settings import PolicyName, Settings
from deepthink.engine.workers.worker import Worker

# Local servers often allow far less than their models could take, and Ollama cuts a prompt without a word.
_LOCAL_CONTEXT = 4096
_UNKNOWN_CONTEXT = 32_000


class Model:
    def __init__(
        self,
        choice: Choice,
        worker: Worker,
        keys: Keys,
        hub: Hub,
        limiter: Limiter,
        settings: Callable[[], Settings],
    ) -> None:
        self.choice = choice
        self.builtin = None if choice.base_url else BuiltinModel(hub, choice.model)
        self.endpoint = Endpoint(choice, self.builtin, worker, keys, limiter, settings)
        self._worker = worker

    @property
    def name(self) -> str:
        if self.builtin:
            return self.builtin.entry.name
        connection = self.endpoint.connection
        return connection.model if connection else self.choice.model or self.choice.provider.title

    @property
    def used(self) -> UsedModel:
        """As a run records it."""
        name = self.choice.model or (self.builtin.entry.name if self.builtin else None)
        return UsedModel(provider=self.choice.provider.name, name=name, base_url=self.choice.base_url)

    @property
    def label(self) -> str:
        return str(self.used)

    @property
    def is_local(self) -> bool:
        """Whether prompts stay on this computer, and cost nothing."""
        return self.endpoint.is_local

    @property
    def is_small(self) -> bool:
        return self.choice.provider.name == "builtin"

    @property
    def takes_tools(self) -> bool:
        return "tools" not in self.endpoint.manner.refused

    def policy(self, name: PolicyName) -> Literal["guided", "open"]:
        if name != "auto":
            return name
        return "guided" if self.is_small else "open"

    def writes(self, language: str) -> bool:
        return not (self.builtin and self.builtin.entry.languages) or language in self.builtin.entry.languages

    async def sees(self) -> bool:
        """Whether the model is known to take images."""
        is_blind = await self._is_blind()
        return (await self._facts()).sees if is_blind is None else not is_blind

    async def context_tokens(self) -> int:
        if self.builtin:
            return CONTEXT
        usual = _LOCAL_CONTEXT if self.is_local else (await self._facts()).context or _UNKNOWN_CONTEXT
        return self.endpoint.settings.context or usual

    async def cost_of(self, input_tokens: int, output_tokens: int) -> float | None:
        """In US dollars, by the list of prices. It needs no key, and does not reach the provider."""
        if self.is_local:
            return 0.0
        route = f"{self.choice.provider.route}/{self.name}"
        facts = await self._worker.call(partial(completion.facts, route), deadline=IMPORT_SECONDS)
        return (
            input_tokens * facts.input_price + output_tokens * facts.output_price if facts.is_priced else None
        )

    async def tokens_in(self, text: str) -> int:
        """Roughly, since one tokenizer serves for all models."""
        return await self._worker.call(partial(completion.tokens_in, text), deadline=IMPORT_SECONDS)

    async def prepare(self, report: Report = unreported) -> None:
        """Do now what would make the first call slow: download, start, import."""
        warming = asyncio.ensure_future(self.warm_up())
        try:
            await self.endpoint.connect(report)
            await warming
        finally:
            warming.cancel()

    async def warm_up(self) -> None:
        await self._worker.call(completion.warm_up, deadline=IMPORT_SECONDS)

    async def close(self) -> None:
        if self.builtin:
            await self.builtin.close()

    async def decide(
        self,
        run: Run,
        path: str,
        messages: list[Message],
        shape: type[Shape],
        *,
        max_tokens: int = 200,
        **manner: Any,
    ) -> Shape:
        """A reply in the given shape. An unusable one is sent back once; a second raises `ReplyError`."""
        manner = {"temperature": 0, "shape": shape, "max_tokens": max_tokens, **manner}
        reply = await self.say(run, f"{path}/try1", messages, **manner)
        try:
            return parse(shape, reply.text, reply.thinking)
        except ReplyError:
            correction = prompt("repair", reply=reply.text[:1000], schema=json.dumps(strict_schema(shape)))
            reply = await self.say(run, f"{path}/try2", messages + correction, **manner)
            return parse(shape, reply.text, reply.thinking)

    async def say(
        self,
        run: Run,
        path: str,
        messages: list[Message],
        *,
        shape: type[BaseModel] | dict[str, Any] | None = None,
        max_tokens: int | None = 1024,
        is_capped: bool = False,
        temperature: float | None = None,
        seed: int | None = None,
        stop: Sequence[str] = (),
        think: bool = False,
        tools: Sequence[ToolSpec] = (),
        wishes: Mapping[str, Any] = {},
        is_verbatim: bool = False,
        until: Sequence[str] = (),
        on_delta: Callable[[Delta], None] | None = None,
        urgent: bool = False,
    ) -> Reply:
        """One call, stored under `path`. An `urgent` one is served ahead of background work.

        With `on_delta` it streams, and the content that is passed there, joined, is the reply's text.
        With no `temperature` it is the provider's setting, or 0. `Asking` explains the rest.
        """
        schema = strict_schema(shape) if isinstance(shape, type) else shape
        asking = Asking(
            messages, max_tokens, temperature, schema, seed, stop, think, tools, is_capped=is_capped
        )
        asking = replace(asking, wishes=dict(wishes), is_verbatim=is_verbatim, until=until)
        relay = Relay(on_delta, mends=not is_verbatim)

        async def produce() -> Reply:
            await self._refuse_what_cannot_work(run, messages)
            began = time.monotonic()
            streamed = replace(asking, streams=on_delta is not None or bool(until))
            # Reserved only at its turn, so that calls which wait in line see what those before them spent.
            with run.calling() as reserve:
                top = run.lineage[-1].id
                reply = relay.finish(
                    await self.endpoint.ask(streamed, relay, run=top, urgent=urgent, admit=reserve)
                )
            seconds = round(time.monotonic() - began, 3)
            await run.charge(ModelCalled(path=path, model=reply.model, usage=reply.usage, seconds=seconds))
            return reply

        # A stored reply has not been passed on yet.
        return relay.finish(await run.step(path, _intent(asking), produce, Reply))

    async def _is_blind(self) -> bool | None:
        """None if only trying would tell. Ollama drops a picture that its model cannot take, and answers."""
        if self.choice.provider.name != "ollama":
            return True if self.builtin else None
        able = await self.endpoint.capabilities()
        return None if able is None else "vision" not in able

    async def _facts(self) -> Facts:
        return await self._worker.call(
            partial(completion.facts, await self.endpoint.route()), deadline=IMPORT_SECONDS
        )

    async def _refuse_what_cannot_work(self, run: Run, messages: list[Message]) -> None:
        if any(each.get("images") for each in messages) and await self._is_blind():
            raise SettingError(
                f"{self.name} cannot see pictures; choose a model that can, for the role “vision”."
            )
        if any(link.budget.limit_reached(link.usage) for link in run.lineage):
            # It raises, before a model is loaded or reached for nothing.
            run.reserve_call()
        is_capped = not self.is_local and any(link.budget.cost is not None for link in run.lineage)
        if is_capped and not (await self._facts()).is_priced:
            raise InputError(f"No price is known for {self.name}, so a money cap cannot hold; cap its calls.")


def _intent(asking: Asking) -> dict[str, Any]:
    """Pictures go by their hashes."""
    # A field that is added goes here too, so that stored runs still find their steps.
    unused = {name for name in ("wishes", "is_verbatim", "until") if not getattr(asking, name)}
    intent = {name: value for name, value in vars(asking).items() if name not in unused}
    return intent | {"messages": list(map(_stored, asking.messages)), "tools": list(map(vars, asking.tools))}


def _stored(message: Message) -> dict[str, Any]:
    stored: dict[str, Any] = dict(message)
    if images := message.get("images"):
        stored["images"] = list(map(_hash, images))
    if parts := message.get("parts"):
        stored["parts"] = _hash(json.dumps(parts))
    return stored


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
