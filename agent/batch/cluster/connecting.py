"""Reaching a Temporal server. This module loads without the extra, so that it can say what is missing."""

import asyncio
from typing import TYPE_CHECKING

from deepthink.engine.errors import InputError, Unreachable
from deepthink.engine.text import one_line, shorten

if TYPE_CHECKING:
    from temporalio.client import Client

QUEUE = "deepthink"

_CONNECT_SECONDS = 20


async def connected(address: str) -> "Client":
    """The namespace, TLS and API key are those of Temporal's own variables and configuration file."""
    try:
        from temporalio.client import Client
        from temporalio.contrib.pydantic import pydantic_data_converter
        from temporalio.envconfig import ClientConfig
    except ImportError:
        raise InputError(
            "Temporal needs the extra “cluster”; `deepthink doctor` says how to install it."
        ) from None
    if "://" in address or not address.rpartition(":")[2].isdigit():
        raise InputError(f"“{address}” is not the address of a Temporal server; give HOST:PORT.")
    try:
        config = await asyncio.to_thread(ClientConfig.load_client_connect_config)
        config["target_host"] = address
        async with asyncio.timeout(_CONNECT_SECONDS):
            return await Client.connect(**config, data_converter=pydantic_data_converter)
    except (RuntimeError, ValueError, TimeoutError) as error:
        detail = shorten(one_line(str(error)), 120) or "no answer"
        raise Unreachable(
            f"Temporal at {address} cannot be reached ({detail}); check that it runs."
        ) from None
