"""Reaching one model: its address and keys, and trying again in the ways that a failure calls for."""

import os
import re
from asyncio import Lock, sleep
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing, nullcontext, suppress
from dataclasses import dataclass, replace
from functools import partial

from deepthink.engine.errors import ModelError, ModelUnreachable, NoNativeTools, SettingError, WorkerError
from deepthink.engine.models import completion, direct
from deepthink.engine.models.builtin.model import BuiltinModel
from deepthink.engine.models.calls import Asking, Delta, Failure, Reply, Request
from deepthink.engine.models.failures import (
    KeyWanted,
    explain,
    is_about_length,
    is_about_the_account,
    is_about_the_limit,
    long_wait,
)
from deepthink.engine.models.hiding import Hiding
from deepthink.engine.models.keys import Keys, Source
from deepthink.engine.models.limiter import Limiter
from deepthink.engine.models.manner import THINKING_TOKENS, Manner
from deepthink.engine.models.providers import Choice
from deepthink.engine.models.relay import Relay
from deepthink.engine.models.rotation import Rotation
from deepthink.engine.models.servers import offered_models, ollama_capabilities
from deepthink.engine.progress import Report, unreported
from deepthink.engine.settings import ProviderSettings, Settings
from deepthink.engine.text import estimated_tokens
from deepthink.engine.web.addresses import Origin, is_loopback
from deepthink.engine.workers.worker import Worker

IMPORT_SECONDS = 120.0

_WAITS = (0.5, 1.0, 2.0)
_LONGEST_WAIT = 60.0
# Any model can write so many tokens. A limit above that may be meant for another model.
_SAFE_LIMIT = 4096
_CALL_SECONDS = 240.0
# A model on this computer may be slow, and may be serving several calls.
_LOCAL_CALL_SECONDS = 900.0
# The Ollama on this computer only passes such a model's prompts on.
_IN_OLLAMAS_CLOUD = re.compile(r":(.+-)?cloud$")


@dataclass(frozen=True)
class Connection:
    model: str
    base_url: str
    keys: Rotation
    key_source: Source | None = None


class Endpoint:
    def __init__(
        self,
        choice: Choice,
        builtin: BuiltinModel | None,
        worker: Worker,
        keys: Keys,
        limiter: Limiter,
        settings: Callable[[], Settings],
    ) -> None:
        self.keys = keys
        self.connection: Connection | None = None
        # The built-in models do not think, and their templates drop native tools, wherever they are served.
        is_ours = choice.provider.name == "builtin"
        self.manner = (
            Manner(0, frozenset({"tools", "reasoning_effort"})) if is_ours else Manner(THINKING_TOKENS)
        )
        self._choice = choice
        self._builtin = builtin
        self._worker = worker
        self.limiter = limiter
        self._settings = settings
        self._connecting = Lock()
        self._wants_a_key = False

    @property
    def is_local(self) -> bool:
        provider, base_url = self._choice.provider, self._choice.base_url
        model = self.connection.model if self.connection else self._choice.model
        if provider.name == "ollama" and _IN_OLLAMAS_CLOUD.search(model or ""):
            return False
        return not base_url or (not provider.hosted and is_loopback(Origin.of(base_url).host))

    @property
    def settings(self) -> ProviderSettings:
        return self._settings().providers.get(self._choice.provider.name, ProviderSettings())

    async def connect(self, report: Report = unreported) -> Connection:
        if self._builtin:
            served = await self._builtin.start(report)
            return Connection(served.name, served.base_url, Rotation([served.key]))
        async with self._connecting:
            self.connection = self.connection or await self._look_up()
            return self.connection

    async def route(self) -> str:
        """litellm's name for the model."""
        return f"{self._choice.provider.route}/{(await self.connect()).model}"

    async def capabilities(self) -> list[str] | None:
        to = await self.connect()
        return await ollama_capabilities(to.base_url, to.model, to.keys.keys[0], self._headers())

    async def ask(
        self, asking: Asking, relay: Relay, *, run: str, urgent: bool, admit: Callable[[], None]
    ) -> Reply:
        """`admit` is called once, when the call's turn has come, and may refuse it by raising."""
        waits, manner, spent = iter(_WAITS), self.manner, set[str | None]()
        # What a server refuses of one client's call must not be kept from all later ones.
        is_telling, is_admitted = not (asking.is_verbatim or asking.wishes), False
        manner = replace(manner, thinking_tokens=0) if asking.is_verbatim else manner
        asking = replace(asking, think=asking.think or self.settings.think)
        while True:
            if asking.has_tools and "tools" in manner.refused:
                self.manner = self.manner if asking.wishes else self.manner.merged(manner)
                raise NoNativeTools("This model takes no tools of its own kind; describe them in the prompt.")
            to = await self.connect()
            async with self.limiter.slot(run) as mark:
                key = to.keys.take(spent)
                request = self._request(
                    to, self._sent(key), manner, relay.going_on(asking) if relay.has_begun else asking
                )
                async with self._builtin.turn(urgent) if self._builtin else nullcontext():
                    if not is_admitted:
                        admit()
                        is_admitted = True
                    result = await self._send(request, relay)
                if isinstance(result, Reply):
                    self.manner = self.manner.merged(manner) if is_telling else self.manner
                    self.limiter.succeeded()
                    to.keys.worked(key)
                    return result
                if result.status == 429:
                    self.limiter.limited(mark)
            if result.status in (401, 403) and request.key != key:
                self._wants_a_key = True
                continue
            if asking.is_capped and (asking.max_tokens or 0) > _SAFE_LIMIT and is_about_the_limit(result):
                asking = replace(asking, max_tokens=None)
                continue
            error = explain(
                result, replace(self._choice, model=to.model, base_url=to.base_url), to.key_source
            )
            if relay.has_begun and not relay.mends:
                raise error
            if (plainer := manner.after(result, request.options)) != manner:
                # What a long prompt or a low cap did not leave room for says nothing about other calls.
                is_telling &= not (is_about_length(result) and (asking.is_capped or _is_long(asking)))
                manner = plainer
                continue
            is_the_keys = is_about_the_account(result)
            if (
                asking.tools
                and result.status in (400, 422)
                and isinstance(error, ModelError)
                and not is_the_keys
            ):
                # It may or may not have been about the tools, so nothing is learned.
                raise NoNativeTools(str(error))
            if is_the_keys or isinstance(error, ModelUnreachable):
                to.keys.failed(key)
            if is_the_keys and len(spent := spent | {key}) < len(to.keys.keys):
                continue
            if not isinstance(error, ModelUnreachable) or (wait := next(waits, None)) is None:
                raise error
            if (result.retry_after or 0) > _LONGEST_WAIT:
                raise long_wait(result, self._choice)
            await sleep(max(wait, result.retry_after or 0))
            # A stream that failed before its first word may be what the server cannot do.
            asking = replace(asking, streams=asking.streams and result.status is not None)

    def _sent(self, key: str | None) -> str | None:
        is_guarded = key in (self.keys.guarded or "").split(",")
        return None if is_guarded and not self._wants_a_key else key

    async def _send(self, request: Request, relay: Relay) -> Reply | Failure:
        deadline, hiding = request.timeout + IMPORT_SECONDS, Hiding(request.key)
        complete = direct.complete if direct.suits(request) else completion.complete
        stream = direct.stream if direct.suits(request) else completion.stream
        try:
            if request.options.get("stream"):
                items = self._worker.stream(partial(stream, request), deadline=deadline)
                result = await _relayed(items, hiding, relay)
            else:
                result = await self._worker.call(partial(complete, request), deadline=deadline)
        except WorkerError as error:
            return Failure(503, str(error))
        return hiding.whole(result) if isinstance(result, Reply) else result

    def _request(self, to: Connection, key: str | None, manner: Manner, asking: Asking) -> Request:
        messages, options = manner.fitted(asking, self.settings.sampling)
        if self._choice.provider.name == "ollama" and self.settings.context:
            options["num_ctx"] = self.settings.context
        model, seconds = (
            f"{self._choice.provider.route}/{to.model}",
            _LOCAL_CALL_SECONDS if self.is_local else _CALL_SECONDS,
        )
        request = Request(
            model, to.base_url, messages, seconds, not self.is_local, key, self._headers(), options
        )
        return replace(request, is_verbatim=asking.is_verbatim, until=asking.until)

    def _headers(self) -> dict[str, str]:
        """`${NAME}` is taken from the environment, so that a secret need not be in the file."""

        def variable(match: re.Match[str]) -> str:
            if not (value := os.environ.get(match[1], "").strip()) or not (
                value.isascii() and value.isprintable()
            ):
                raise SettingError(
                    f"A header in settings needs the variable {match[1]}; set it to plain text."
                )
            return value

        return {
            name: re.sub(r"\$\{(\w+)\}", variable, value) for name, value in self.settings.headers.items()
        }

    async def _look_up(self) -> Connection:
        choice, provider = self._choice, self._choice.provider
        keys, source = await self.keys.find(choice, patient=provider.hosted) or ([], None)
        if not keys and provider.hosted and choice.base_url == provider.base_url:
            raise ModelError(
                f"There is no key for {provider.title}; add one in Settings, "
                f"with `deepthink keys set {provider.name}` or in {provider.key_variable}."
            )
        offered = [choice.model] if choice.model else await self._offered(next(iter(keys), None), source)
        if not offered:
            raise ModelError(f"{choice.base_url} has no model; load one there, or choose another.")
        return Connection(offered[0], choice.base_url or "", Rotation(keys), source)

    async def _offered(self, key: str | None, source: Source | None) -> list[str]:
        if self._sent(key) != key:
            with suppress(KeyWanted):
                return await offered_models(self._choice, None, None, self._headers())
        return await offered_models(self._choice, key, source, self._headers())


async def _relayed(
    items: AsyncGenerator[Delta | Reply | Failure, None], hiding: Hiding, relay: Relay
) -> Reply | Failure:
    result: Reply | Failure = Failure(None, completion.BROKE_OFF)
    async with aclosing(items):
        async for item in items:
            if isinstance(item, Delta):
                for delta in hiding.feed(item):
                    relay.pass_on(delta)
            else:
                result = item
    for delta in hiding.end():
        relay.pass_on(delta)
    return result


def _is_long(asking: Asking) -> bool:
    return sum(estimated_tokens(each["content"]) for each in asking.messages) > THINKING_TOKENS
