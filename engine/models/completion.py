"""The job that calls litellm. It runs only in the model worker, since the import stalls a process."""

import gc
import json
import os
import secrets
from collections.abc import AsyncIterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from deepthink.engine.models.calls import Delta, Failure, Reply, Request, ToolCall
from deepthink.engine.models.hiding import without_keys
from deepthink.engine.models.outgoing import as_sent
from deepthink.engine.models.splitting import Splitter, joined
from deepthink.engine.models.structured import json_values
from deepthink.engine.runs.budget import Usage
from deepthink.engine.text import storable

ENVIRONMENT = {
    # Without these, the import fetches a price list and loads any .env file.
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_MODE": "PRODUCTION",
    "HF_HUB_OFFLINE": "1",
}
# After a text of `until`. A reply that ends within so many chunks brings its provider's own count of tokens.
_RUN_ON = 32
BROKE_OFF = "The stream ended before the reply did."


@dataclass(frozen=True)
class Facts:
    """What the list that ships with litellm says of a model."""

    is_priced: bool
    sees: bool
    context: int | None
    # In US dollars a token.
    input_price: float
    output_price: float


class Watch:
    """Looks in a stream for the texts of `until`."""

    def __init__(self, until: Sequence[str]) -> None:
        self.has_seen = False
        self._until = until
        self._longest = max(map(len, until), default=0)
        self._last = ""
        self._beyond = 0

    def add(self, delta: Delta) -> None:
        if self._until and not delta.thinking:
            self._last = self._last[-self._longest :] + delta.text
            self.has_seen |= any(each in self._last for each in self._until)

    def has_run_on(self) -> bool:
        """Asked once for each chunk."""
        self._beyond += self.has_seen
        return self._beyond > _RUN_ON


def warm_up() -> None:
    _litellm()


def facts(model: str) -> Facts:
    listed = _litellm().model_cost
    # OpenRouter names a model MAKER/NAME, and passes on its maker's price.
    own = model.rpartition("/")[2] if model.startswith("openrouter/") else model
    known = listed.get(model) or listed.get(model.partition("/")[2]) or listed.get(own) or {}
    prices = known.get("input_cost_per_token") or 0.0, known.get("output_cost_per_token") or 0.0
    return Facts(bool(known), bool(known.get("supports_vision")), known.get("max_input_tokens"), *prices)


def tokens_in(text: str) -> int:
    """By the tokenizer that ships with litellm, whatever the model."""
    return int(_litellm().token_counter(text=text))


async def complete(request: Request) -> Reply | Failure:
    try:
        return _reply(request, await _call(request))
    except Exception as error:  # noqa: BLE001 - litellm lets many providers' own classes through
        return failure_of(error, request)


async def stream(request: Request) -> AsyncIterator[Delta | Reply | Failure]:
    """Deltas, and last the whole reply or the failure."""
    splitter, chunks, streaming = Splitter(keeps_space=request.is_verbatim), [], None
    watch = Watch(request.until)
    try:
        streaming = await _call(request)
        if whole := await _unstreamed(streaming):
            yield _reply(request, whole)
            return
        async for chunk in streaming:
            chunks.append(chunk)
            for choice in chunk.choices[:1]:
                thinking = getattr(choice.delta, "reasoning_content", None) or ""
                for delta in [Delta(thinking, True)] * bool(thinking) + splitter.feed(
                    choice.delta.content or ""
                ):
                    yield replace(delta, text=storable(delta.text))
                    watch.add(delta)
            if watch.has_run_on():
                break
        # litellm makes up a finish for a stream that just stops.
        if not (watch.has_seen or streaming.received_finish_reason or streaming.intermittent_finish_reason):
            yield Failure(None, BROKE_OFF)
        else:
            yield _reply(request, _litellm().stream_chunk_builder(chunks, messages=as_sent(request)))
    except Exception as error:  # noqa: BLE001 - as in `complete`
        yield failure_of(error, request)
    finally:
        if streaming is not None:
            await streaming.aclose()


async def _unstreamed(streaming: Any) -> Any:
    """Some OpenAI-compatible servers ignore `stream`, and their reply would be read as an empty one."""
    answer = getattr(streaming.completion_stream, "response", None)
    if "application/json" not in getattr(answer, "headers", {}).get("content-type", ""):
        return None
    assert answer is not None
    return _litellm().ModelResponse(**json.loads(await answer.aread()))


async def _call(request: Request) -> Any:
    is_openai = request.model.startswith("openai/")
    # Otherwise litellm drops it for any model that its list does not know to think.
    forced = (
        {"allowed_openai_params": ["reasoning_effort"]}
        if is_openai and "reasoning_effort" in request.options
        else {}
    )
    return await _litellm().acompletion(
        model=request.model,
        messages=as_sent(request),
        api_base=request.base_url,
        # The OpenAI client refuses to start with no key, even for a server that wants none.
        api_key=request.key or ("none" if is_openai else None),
        extra_headers=request.headers or None,
        timeout=request.timeout,
        max_retries=0,
        drop_params=True,
        **request.options | forced,
    )


def _reply(request: Request, response: Any) -> Reply:
    message, tokens = response.choices[0].message, getattr(response, "usage", None)
    splitter = Splitter(keeps_space=request.is_verbatim)
    content = message.content or ""
    # Some templates open the tag in the prompt. A stream has by now passed that thinking on as content.
    may_lack_opening = not (request.options.get("stream") or request.is_verbatim)
    if may_lack_opening and "</think>" in content and "<think>" not in content:
        content = f"<think>{content}"
    deltas = splitter.feed(content) + splitter.end()
    usage = Usage(
        calls=1,
        input_tokens=getattr(tokens, "prompt_tokens", 0) or 0,
        output_tokens=getattr(tokens, "completion_tokens", 0) or 0,
        cost=_cost(request, response) if request.priced else 0.0,
    )
    return Reply(
        text=storable(joined(deltas, thinking=False)),
        thinking=storable(
            (getattr(message, "reasoning_content", None) or "") + joined(deltas, thinking=True)
        ),
        tool_calls=[
            tool_call(call.id, call.function.name, call.function.arguments, request)
            for call in getattr(message, "tool_calls", None) or ()
        ],
        cut_off=response.choices[0].finish_reason == "length",
        is_filtered=response.choices[0].finish_reason == "content_filter",
        model=request.model.partition("/")[2],
        usage=usage,
    )


def _cost(request: Request, response: Any) -> float | None:
    cost = response._hidden_params.get("response_cost")
    if not cost and (listed := facts(request.model)).is_priced:
        with suppress(Exception):
            cost = _litellm().completion_cost(response, model=request.model)
        # litellm has no price for a listed model that another provider serves.
        if not cost and (tokens := getattr(response, "usage", None)):
            cost = tokens.prompt_tokens * listed.input_price + tokens.completion_tokens * listed.output_price
    return cost or None


def tool_call(id: str | None, name: str | None, written: str | None, request: Request) -> ToolCall:
    written = storable(written or "")
    found = (value for value in json_values(written) if isinstance(value, dict))
    return ToolCall(
        id=id or f"call_{secrets.token_hex(12)}",
        name=name or "",
        arguments=next(found, {}),
        written=written if request.is_verbatim else None,
    )


def failure_of(error: BaseException, request: Request) -> Failure:
    import httpx

    from deepthink.engine.web.connections import retry_after

    causes: list[BaseException] = [error]
    while (cause := causes[-1].__cause__ or causes[-1].__context__) and cause not in causes:
        causes.append(cause)
    # litellm invents a status where nothing answered, so the truth is in the chain of causes.
    answer = next((cause.response for cause in causes if isinstance(cause, httpx.HTTPStatusError)), None)
    detail = f"{type(causes[-1]).__name__}: {causes[-1]}"
    if isinstance(causes[-1], StopAsyncIteration):
        detail = BROKE_OFF
    if answer is not None:
        try:
            detail = answer.text
        except httpx.ResponseNotRead:
            detail = str(error)
    detail = without_keys(detail, request)
    if answer is not None:
        return Failure(answer.status_code, detail, retry_after(answer.headers))
    if any(isinstance(cause, httpx.TransportError | OSError) for cause in causes):
        return Failure(None, detail)
    return Failure(getattr(error, "status_code", 500), detail)


@cache
def _litellm() -> Any:
    import urllib.request

    import truststore

    truststore.inject_into_ssl()
    # A model on this computer is never behind the proxy. Setting any one variable hides the system's own.
    for scheme, proxy in urllib.request.getproxies().items():
        os.environ[f"{scheme}_proxy"] = proxy
    os.environ["no_proxy"] = ",".join(filter(None, [os.environ.get("no_proxy"), "localhost,127.0.0.1,::1"]))

    # The import makes a great many lasting objects, and each collection meanwhile would walk them all.
    gc.disable()
    import litellm

    gc.freeze()
    gc.enable()
    litellm.suppress_debug_info = True
    litellm.disable_aiohttp_transport = True
    litellm.disable_hf_tokenizer_download = True
    return litellm
