"""All the checks, in the order in which they are shown."""

import asyncio

from deepthink.agent.checkup import home, system
from deepthink.agent.checkup.check import Check
from deepthink.agent.wiring import opened
from deepthink.engine.errors import SettingError, StorageError


async def check_up(
    *,
    provider: str | None = None,
    model: str | None = None,
    base_url: str | None = None,
    network: bool = True,
) -> list[Check]:
    """A home that cannot be opened is a finding too, and the system is still checked."""

    async def of_home() -> list[Check]:
        try:
            async with opened(provider=provider, model=model, base_url=base_url) as engine:
                return await home.checks(engine, network=network)
        except (SettingError, StorageError) as error:
            name = "settings" if isinstance(error, SettingError) else "database"
            return [Check(name, "failed", f"{error} Until then, the browser and the model are not tried.")]

    own, shared = await asyncio.gather(of_home(), system.checks())
    return own + shared
