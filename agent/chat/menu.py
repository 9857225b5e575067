"""The models that a conversation can be given without further setting up."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from deepthink.engine.core import Deepthink
from deepthink.engine.errors import DeepthinkError
from deepthink.engine.models import catalog
from deepthink.engine.models.builtin.model import BuiltinModel
from deepthink.engine.models.providers import PROVIDERS, Choice


async def models_at_hand(engine: Deepthink, servers: Sequence[tuple[Choice, list[str]]]) -> list[str]:
    """Labels for `Setup.model`: those of the roles, downloaded ones, those of `servers`, any with a key."""
    labels: list[str] = []
    for role in ("checker", "judge", "vision"):
        with suppress(DeepthinkError):
            if (model := engine.model_for(role)) is not engine.model:
                labels.append(model.label)
    labels += await asyncio.to_thread(_downloaded, engine)
    labels += [f"{choice.provider.name}:{name}" for choice, names in servers for name in names]
    for provider in PROVIDERS.values():
        with suppress(DeepthinkError):
            if provider.hosted and await engine.keys.find(Choice.of(provider.name)):
                labels.append(f"{provider.name}:{provider.model}")
    return list(dict.fromkeys(labels))


def _downloaded(engine: Deepthink) -> list[str]:
    names = [entry.name for entry in catalog.entries()]
    return [f"builtin:{name}" for name in names if BuiltinModel(engine.hub, name).downloaded]
