"""The one route to a language model: budgeted, retried and recorded under a run."""

import asyncio
import hashlib
import json
import time
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from pydantic import BaseModel

from deepthink.engine.errors import InputError, ModelError, ModelUnreachable, ReplyError, WorkerError
from deepthink.engine.models import completion
from deepthink.engine.models.builtin.model import BuiltinModel
from deepthink.engine.models.completion import Failure, Reply, Request
from deepthink.engine.models.failures import explain, is_about_length, may_be_about_the_schema
from deepthink.engine.models.hub import Hub
from deepthink.engine.models.keys import Keys, Source
from deepthink.engine.models.providers import Choice
from deepthink.engine.models.servers import offered_models
from deepthink.engine.models.structured import Shape, parse, strict_schema
from deepthink.engine.progress import Report, unreported
from deepthink.engine.prompts import Message, prompt
from deepthink.engine.runs.events import ModelCalled
from deepthink.engine.runs.run import Run
from deepthink.engine.web.addresses import Origin, is_loopback
from deepthink.engine.workers.worker import Worker

_WAITS = (0.5, 1.0, 2.0)
_LONGEST_WAIT = 30.0
_CALL_SECONDS = 240.0
_IMPORT_SECONDS = 120.0
# Models that think count their thinking against the limit, and would have none left to answer with.
_THINKING_TOKENS = 4000


@dataclass(frozen=True)
class _Endpoint:
    model: str
    base_url: str
    key: str | None = field(repr=False)
    key_source: Source | None = None


@dataclass(frozen=True)
class _Manner:
    """How a server likes to be asked, as learned from what it refused."""

    thinking_tokens: int
    takes_schemas: bool = True

    def after(self, failure: Failure, *, had_schema: bool) -> "_Manner":
        """A plainer way to ask, if the failure may have been about the way."""
        if is_about_length(failure):
            return replace(self, thinking_tokens=0)
        return replace(self, takes_schemas=False) if had_schema and may_be_about_the_schema(failure) else self


class Model:
    def __init__(self, choice: Choice, worker: Worker, keys: Keys, hub: Hub) -> None:
        self.choice = choice
        self.builtin = None if choice.base_url else BuiltinModel(hub, choice.model)
        self._worker = worker
        self.keys = keys
        self._endpoint: _Endpoint | None = None
        self._manner = _Manner(thinking_tokens=0 if self.builtin else _THINKING_TOKENS)

    @property
    def name(self) -> str:
        if self.builtin:
            return self.builtin.entry.name
        return self._endpoint.model if self._endpoint else self.choice.model or self.choice.provider.title

    @property
    def is_local(self) -> bool:
        """Whether prompts stay on this computer, and cost nothing."""
        provider, base_url = self.choice.provider, self.choice.base_url
        return not base_url or (not provider.hosted and is_loopback(Origin.of(base_url).host))

    def writes(self, language: str) -> bool:
        return not (self.builtin and self.builtin.entry.languages) or language in self.builtin.entry.languages

    async def sees(self) -> bool:
        """Whether the model is known to take images."""
        if self.builtin:
            return False
        model = f"{self.choice.provider.route}/{(await self._connect(unreported)).model}"
        return await self._worker.call(partial(completion.takes_images, model), deadline=_IMPORT_SECONDS)

    async def prepare(self, report: Report = unreported) -> None:
        """Do now what would make the first call slow: download, start, import."""
        warming = asyncio.ensure_future(self.warm_up())
        try:
            await self._connect(report)
            await warming
        finally:
            warming.cancel()

    async def warm_up(self) -> None:
        await self._worker.call(completion.warm_up, deadline=_IMPORT_SECONDS)

    def disconnect(self) -> None:
        """Look up the key again before the next call."""
        self._endpoint = None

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
        temperature: float = 0,
        image: bytes | None = None,
    ) -> Shape:
        """A reply in the given shape. An unusable one is sent back once; a second raises `ReplyError`."""
        ask = partial(self.say, run, shape=shape, max_tokens=max_tokens, temperature=temperature, image=image)
        reply = await ask(f"{path}/try1", messages)
        try:
            return parse(shape, reply.text, reply.thinking)
        except ReplyError:
            correction = prompt("repair", reply=reply.text[:1000], schema=json.dumps(strict_schema(shape)))
            reply = await ask(f"{path}/try2", messages + correction)
            return parse(shape, reply.text, reply.thinking)

    async def say(
        self,
        run: Run,
        path: str,
        messages: list[Message],
        *,
        shape: type[BaseModel] | None = None,
        max_tokens: int = 1024,
        temperature: float = 0,
        urgent: bool = False,
        image: bytes | None = None,
    ) -> Reply:
        """One call, stored under `path`. An `urgent` one is served ahead of background work.

        `image` is a JPEG that goes with the last message.
        """
        schema = strict_schema(shape) if shape else None
        options: dict[str, Any] = {"max_tokens": max_tokens}
        if not self.choice.provider.hosted:
            options["temperature"] = temperature

        async def produce() -> Reply:
            await self._refuse_unpriced(run)
            run.reserve_call()
            began = time.monotonic()
            reply = await self._persist(messages, schema, options, urgent, image)
            seconds = round(time.monotonic() - began, 3)
            await run.charge(ModelCalled(path=path, model=reply.model, usage=reply.usage, seconds=seconds))
            return reply

        intent = {"messages": messages, "schema": schema, **options}
        if image:
            intent["image"] = hashlib.sha256(image).hexdigest()
        return await run.step(path, intent, produce, Reply)

    async def _persist(
        self,
        messages: list[Message],
        schema: dict[str, Any] | None,
        options: dict[str, Any],
        urgent: bool,
        image: bytes | None,
    ) -> Reply:
        waits, manner = iter(_WAITS), self._manner
        while True:
            to = await self._connect(unreported)
            async with self.builtin.turn(urgent) if self.builtin else nullcontext():
                result = await self._call(
                    replace(self._request(to, manner, messages, schema, options), image=image)
                )
            if isinstance(result, Reply):
                self._manner = manner
                return result
            if (plainer := manner.after(result, had_schema=bool(schema))) != manner:
                manner = plainer
                continue
            error = explain(result, replace(self.choice, model=to.model, base_url=to.base_url), to.key_source)
            if not isinstance(error, ModelUnreachable) or (wait := next(waits, None)) is None:
                raise error
            await asyncio.sleep(min(result.retry_after or wait, _LONGEST_WAIT))

    async def _call(self, request: Request) -> Reply | Failure:
        try:
            job = partial(completion.complete, request)
            return await self._worker.call(job, deadline=_CALL_SECONDS + _IMPORT_SECONDS)
        except WorkerError as error:
            return Failure(500, str(error))

    def _request(
        self,
        to: _Endpoint,
        manner: _Manner,
        messages: list[Message],
        schema: dict[str, Any] | None,
        options: dict[str, Any],
    ) -> Request:
        options = {**options, "max_tokens": options["max_tokens"] + manner.thinking_tokens}
        if schema and manner.takes_schemas:
            wanted = {"name": "reply", "schema": schema, "strict": True}
            options = {**options, "response_format": {"type": "json_schema", "json_schema": wanted}}
        elif schema:
            (asking,) = prompt("schema", text=messages[-1]["content"], schema=json.dumps(schema))
            messages = [*messages[:-1], asking]
        model = f"{self.choice.provider.route}/{to.model}"
        return Request(model, to.base_url, messages, _CALL_SECONDS, not self.is_local, to.key, options)

    async def _connect(self, report: Report) -> _Endpoint:
        if self.builtin:
            served = await self.builtin.start(report)
            return _Endpoint(served.name, served.base_url, served.key)
        if self._endpoint is None:
            key, source = await self._key() or (None, None)
            model = self.choice.model or next(iter(await offered_models(self.choice, key, source)), None)
            if model is None:
                raise ModelError(f"{self.choice.base_url} has no model; load one there, or choose another.")
            self._endpoint = _Endpoint(model, self.choice.base_url or "", key, source)
        return self._endpoint

    async def _key(self) -> tuple[str, Source] | None:
        provider = self.choice.provider
        found = await self.keys.find(self.choice, patient=provider.hosted)
        if found is None and provider.hosted and self.choice.base_url == provider.base_url:
            raise ModelError(
                f"There is no key for {provider.title}; add one in Settings, "
                f"with `deepthink keys set {provider.name}` or in {provider.key_variable}."
            )
        return found

    async def _refuse_unpriced(self, run: Run) -> None:
        if self.is_local or all(link.budget.cost is None for link in run.lineage):
            return
        model = f"{self.choice.provider.route}/{(await self._connect(unreported)).model}"
        if not await self._worker.call(partial(completion.has_price, model), deadline=_IMPORT_SECONDS):
            raise InputError(f"No price is known for {self.name}, so a money cap cannot hold; cap its calls.")
