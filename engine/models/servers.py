"""Asking a model server what it offers, and finding the ones that run on this computer."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress

from deepthink.engine.errors import DeepthinkError, ModelError, ModelUnreachable, WebError
from deepthink.engine.models.calls import Failure
from deepthink.engine.models.failures import explain
from deepthink.engine.models.keys import Source
from deepthink.engine.models.providers import Choice
from deepthink.engine.web.connections import client_for, explaining


async def offered_models(
    choice: Choice,
    key: str | None = None,
    source: Source | None = None,
    headers: Mapping[str, str] = {},
    *,
    timeout: float = 10,
) -> list[str]:
    """The chat models of an Ollama or an OpenAI-compatible server."""
    base_url = choice.base_url or ""
    is_ollama = choice.provider.name == "ollama"
    url = f"{base_url}/api/tags" if is_ollama else f"{base_url}/models"
    try:
        with explaining(url):
            async with client_for(url, timeout=timeout) as client:
                answer = await client.get(url, headers=_headers(key, headers))
    except WebError as error:
        raise ModelUnreachable(str(error)) from error
    if answer.status_code in (401, 403):
        raise explain(Failure(answer.status_code, ""), choice, source)
    try:
        listed = answer.json()["models" if is_ollama else "data"]
        names = [str(model["name" if is_ollama else "id"]) for model in listed]
    except (ValueError, KeyError, TypeError):
        raise ModelError(
            f"{base_url} does not list its models; check the address, or name a model."
        ) from None
    return [name for name in names if "embed" not in name.lower()]


async def ollama_capabilities(
    base_url: str, model: str, key: str | None, headers: Mapping[str, str]
) -> list[str] | None:
    """Such as `vision` and `tools`. None if it does not say, as older versions do not."""
    url = f"{base_url}/api/show"
    with suppress(WebError, ValueError, KeyError, TypeError), explaining(url):
        async with client_for(url, timeout=10) as client:
            answer = await client.post(url, json={"model": model}, headers=_headers(key, headers))
        return list(answer.json()["capabilities"])
    return None


async def running_servers() -> list[tuple[Choice, list[str]]]:
    """Ollama and LM Studio, where they answer at their usual addresses, each with its models."""

    async def look(provider: str) -> tuple[Choice, list[str]] | None:
        with suppress(DeepthinkError):
            choice = Choice.of(provider)
            return choice, await offered_models(choice, timeout=1.5)
        return None

    return [found for found in await asyncio.gather(look("ollama"), look("lmstudio")) if found]


def _headers(key: str | None, others: Mapping[str, str]) -> dict[str, str]:
    return {**({"Authorization": f"Bearer {key}"} if key else {}), **others}
