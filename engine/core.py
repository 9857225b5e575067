"""`Deepthink`: one open home, with its model and all that jobs share."""

import asyncio
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from deepthink.engine.documents.reader import Reader
from deepthink.engine.errors import AddressRefused, InputError, ReplyError
from deepthink.engine.evidence.archive import Archive
from deepthink.engine.home import Home
from deepthink.engine.models import completion
from deepthink.engine.models.encoders import Encoders
from deepthink.engine.models.hub import Hub
from deepthink.engine.models.keys import Keys
from deepthink.engine.models.model import Model
from deepthink.engine.models.providers import Choice
from deepthink.engine.progress import Report, unreported
from deepthink.engine.prompts import Message, prompt
from deepthink.engine.runs.approvals import Approvals
from deepthink.engine.runs.budget import Budget
from deepthink.engine.runs.events import Event
from deepthink.engine.runs.runs import Runs
from deepthink.engine.settings import Settings, change_settings, load_settings
from deepthink.engine.site_secrets import SiteSecrets
from deepthink.engine.store.database import Database
from deepthink.engine.web.addresses import AddressPolicy
from deepthink.engine.web.search import WebSearch
from deepthink.engine.workers.worker import Worker


class Deepthink:
    """Use as `async with Deepthink() as dt:`. Only `chat` and `subscribe` are public.

    An argument that is not given comes from the environment, then `settings.toml`, then the built-in model.
    """

    def __init__(
        self, *, provider: str | None = None, model: str | None = None, base_url: str | None = None
    ) -> None:
        self._asked = (provider, model, base_url)
        self.home = Home.find()
        self.settings = load_settings(self.home.settings)
        self.database = Database(self.home.database)
        self.runs = Runs(self.database, self.home.locks)
        self.approvals = Approvals(self.database, self._fresh_settings, self.change_settings)
        self.archive = Archive(self.database)
        self.keys = Keys()
        self.secrets = SiteSecrets(self.home.data)
        self.hub = Hub(self.home.cache, self.settings.models.mirror)
        self.encoders = Encoders(self.hub)
        self.parser = Worker("parser")
        self.reader = Reader(self.parser)
        self._caller = Worker("model", environment=completion.ENVIRONMENT)
        self._searcher = Worker("search")

    async def __aenter__(self) -> Self:
        try:
            await self.runs.mark_interrupted()
        except BaseException:
            await self.database.close()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        workers = (self.parser, self._caller, self._searcher, self.encoders)
        await asyncio.gather(self._drop_model(), *(worker.close() for worker in workers))
        await self.database.close()

    async def chat(self, messages: str | Sequence[Mapping[str, str]]) -> str:
        """One stateless call: text, or messages with `role` and `content`, in; the reply's text out."""
        return await self._chat(self.model, _as_messages(messages), max_tokens=1024)

    def subscribe(self, listener: Callable[[Event], None]) -> Callable[[], None]:
        """Call `listener` with each event of the runs made here. Returns the function that ends that."""
        return self.runs.subscribe(listener)

    @cached_property
    def model(self) -> Model:
        """Chosen on first use, so that what needs no model works whatever is wrong with the choice."""
        return Model(Choice.resolve(self.settings, *self._asked), self._caller, self.keys, self.hub)

    def ask_for(self, provider: str, model: str | None, base_url: str | None) -> None:
        """Before the model's first use: choose this one, unless another provider or model was asked for."""
        if self._asked[0] in (None, provider):
            self._asked = (provider, self._asked[1] or model, self._asked[2] or base_url)

    @property
    def search(self) -> WebSearch:
        return WebSearch(self._searcher, service=self.settings.web.search, url=self.settings.web.search_url)

    @property
    def journal_folder(self) -> Path:
        folder = self.settings.journal.folder
        return self.home.config / Path(folder).expanduser() if folder else self.home.journal

    @property
    def downloads_folder(self) -> Path:
        folder = self.settings.task.downloads
        return self.home.config / Path(folder).expanduser() if folder else self.home.downloads

    def address_policy(self, named: Iterable[str]) -> AddressPolicy:
        """A run's policy: the user's lists, and the addresses that they named for it."""
        try:
            return AddressPolicy(named, allow=self.settings.web.allow, block=self.settings.web.block)
        except AddressRefused as error:
            raise InputError(str(error)) from None

    async def change_settings(self, changes: Mapping[str, Any]) -> None:
        self.settings = await asyncio.to_thread(change_settings, self.home.settings, changes)
        self.hub.use_mirror(self.settings.models.mirror)

    async def forget_key(self, choice: Choice) -> bool:
        """Whether a key was stored. The model in use stops sending it too."""
        was_stored = await self.keys.forget(choice)
        if model := self.__dict__.get("model"):
            model.disconnect()
        return was_stored

    async def prove(self, model: Model, report: Report = unreported) -> str:
        """A real reply from the model, as proof that it works."""
        await model.prepare(report)
        return await self._chat(model, prompt("greeting"), max_tokens=40)

    async def use_model(
        self,
        provider: str,
        model: str | None = None,
        base_url: str | None = None,
        *,
        key: str | None = None,
        report: Report = unreported,
    ) -> tuple[str, str | None]:
        """Prove a choice, and only then save it and its key. Returns the reply, and any warning."""
        choice, keys = Choice.of(provider, model, base_url), Keys() if key else self.keys
        if key:
            keys.hold(choice, key)
        candidate = Model(choice, self._caller, keys, self.hub)
        try:
            reply = await self.prove(candidate, report)
            await self.change_settings({"provider": provider, "model": model, "base_url": base_url})
        except BaseException:
            await candidate.close()
            raise
        await self._drop_model()
        self.model, candidate.keys = candidate, self.keys
        if key and await self.keys.store(choice, key) == "memory":
            return reply, "No keyring could be opened, so the key lasts only until Deepthink closes."
        return reply, None

    async def _fresh_settings(self) -> Settings:
        return await asyncio.to_thread(load_settings, self.home.settings)

    async def _chat(self, model: Model, messages: list[Message], *, max_tokens: int) -> str:
        run = self.runs.new(Budget())
        async with self.runs.owned(run, "chat", messages[-1]["content"][:80]):
            asking = model.say(run, "reply", messages, max_tokens=max_tokens, urgent=True)
            reply = await run.unless_stopped(asking)
            if not (text := reply.text.strip() or reply.thinking.strip()):
                raise ReplyError("The model's reply was empty; try again, or choose another model.")
        await run.settle()
        return text

    async def _drop_model(self) -> None:
        if model := self.__dict__.pop("model", None):
            await model.close()


def _as_messages(messages: str | Sequence[Mapping[str, str]]) -> list[Message]:
    turns = [{"role": "user", "content": messages}] if isinstance(messages, str) else messages
    try:
        checked = [Message(role=turn["role"], content=turn["content"]) for turn in turns]
        if checked[-1]["content"].strip():
            return checked
    except (KeyError, TypeError, IndexError, AttributeError):
        pass
    raise InputError("There is nothing to send; give text, or messages that each have a role and content.")
