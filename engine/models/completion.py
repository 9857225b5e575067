"""The job that calls litellm. It runs only in the model worker, since the import stalls a process."""

import base64
import gc
import os
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from pydantic import BaseModel

from deepthink.engine.prompts import Message
from deepthink.engine.runs.budget import Usage
from deepthink.engine.text import storable

ENVIRONMENT = {
    # Without these, the import fetches a price list and loads any .env file.
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_MODE": "PRODUCTION",
    "HF_HUB_OFFLINE": "1",
}


@dataclass(frozen=True)
class Request:
    model: str
    base_url: str
    messages: list[Message]
    timeout: float
    priced: bool
    key: str | None = field(default=None, repr=False)
    options: dict[str, Any] = field(default_factory=dict)
    image: bytes | None = field(default=None, repr=False)


class Reply(BaseModel):
    text: str
    thinking: str = ""
    model: str
    usage: Usage


@dataclass(frozen=True)
class Failure:
    """`status` is None when no HTTP answer came."""

    status: int | None
    detail: str
    retry_after: float | None = None


def warm_up() -> None:
    _litellm()


def has_price(model: str) -> bool:
    prices = _litellm().model_cost
    return model in prices or model.partition("/")[2] in prices


def takes_images(model: str) -> bool:
    known = _litellm().model_cost
    return any(known.get(name, {}).get("supports_vision") for name in (model, model.partition("/")[2]))


async def complete(request: Request) -> Reply | Failure:
    litellm = _litellm()
    try:
        response = await litellm.acompletion(
            model=request.model,
            messages=_messages(request),
            api_base=request.base_url,
            # The OpenAI client refuses to start with no key, even for a server that wants none.
            api_key=request.key or ("none" if request.model.startswith("openai/") else None),
            timeout=request.timeout,
            max_retries=0,
            drop_params=True,
            **request.options,
        )
        message = response.choices[0].message
    except Exception as error:  # noqa: BLE001 - litellm lets many providers' own classes through
        return _failure(error, request.key)
    tokens = getattr(response, "usage", None)
    usage = Usage(
        calls=1,
        input_tokens=getattr(tokens, "prompt_tokens", 0) or 0,
        output_tokens=getattr(tokens, "completion_tokens", 0) or 0,
        cost=(response._hidden_params.get("response_cost") or None) if request.priced else 0.0,
    )
    thinking = getattr(message, "reasoning_content", None) or ""
    name = request.model.partition("/")[2]
    return Reply(text=storable(message.content or ""), thinking=storable(thinking), model=name, usage=usage)


def _messages(request: Request) -> list[Any]:
    if request.image is None:
        return request.messages
    *earlier, last = request.messages
    image = {"url": f"data:image/jpeg;base64,{base64.b64encode(request.image).decode()}"}
    parts = [{"type": "text", "text": last["content"]}, {"type": "image_url", "image_url": image}]
    return [*earlier, {**last, "content": parts}]


def _failure(error: BaseException, key: str | None) -> Failure:
    import httpx

    causes: list[BaseException] = [error]
    while (cause := causes[-1].__cause__ or causes[-1].__context__) and cause not in causes:
        causes.append(cause)
    # litellm invents a status where nothing answered, so the truth is in the chain of causes.
    answer = next((cause.response for cause in causes if isinstance(cause, httpx.HTTPStatusError)), None)
    detail = answer.text if answer is not None else f"{type(causes[-1]).__name__}: {causes[-1]}"
    detail = detail.replace(key, "…") if key else detail
    if answer is not None:
        wait = answer.headers.get("retry-after", "")
        return Failure(answer.status_code, detail, float(wait) if wait.isdecimal() else None)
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
