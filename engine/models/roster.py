"""The models of one engine: the main one, those of the roles, and any that is asked for by name."""

import asyncio
from collections.abc import Callable
from typing import Literal

from deepthink.engine.models.hub import Hub
from deepthink.engine.models.keys import Keys
from deepthink.engine.models.limiter import Limiter
from deepthink.engine.models.model import Model
from deepthink.engine.models.providers import PROVIDERS, Choice
from deepthink.engine.settings import ProviderSettings, Settings
from deepthink.engine.workers.worker import Worker

Role = Literal["main", "checker", "judge", "vision"]


class Roster:
    """Models at one address share its limit on calls at once."""

    def __init__(self, worker: Worker, keys: Keys, hub: Hub, settings: Callable[[], Settings]) -> None:
        self.worker = worker
        self._keys = keys
        self._hub = hub
        self._settings = settings
        self._models: dict[Choice, Model] = {}
        self._limiters: dict[str | None, Limiter] = {}

    def model(self, choice: Choice) -> Model:
        if choice not in self._models:
            self._models[choice] = self.new(choice, self._keys)
        return self._models[choice]

    def new(self, choice: Choice, keys: Keys) -> Model:
        """One that is not yet on the roster, such as one that is on trial with a new key."""
        limiter = self._limiters.setdefault(
            choice.base_url, Limiter(lambda: self._settings().models.concurrency)
        )
        return Model(choice, self.worker, keys, self._hub, limiter, self._settings)

    def named(self, label: str, main: Model) -> Model:
        """`provider:model`, a provider alone, or a model of the main one's provider."""
        if label == main.label:
            return main
        provider, _, name = label.strip().partition(":")
        if provider not in PROVIDERS:
            provider, name = main.choice.provider.name, label.strip()
        is_mains = provider == main.choice.provider.name
        own = self._settings().providers.get(provider, ProviderSettings())
        return self.model(
            Choice.of(provider, name or None, main.choice.base_url if is_mains else own.base_url)
        )

    async def replace_all_with(self, model: Model) -> None:
        await self.close()
        model.endpoint.keys = self._keys
        self._models[model.choice] = model

    def disconnect(self) -> None:
        """Look up the keys again before the next call."""
        for model in self._models.values():
            model.endpoint.connection = None

    async def close(self) -> None:
        models, self._models = self._models, {}
        await asyncio.gather(*(model.close() for model in models.values()))
