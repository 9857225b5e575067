"""`Deepthink`: one open home, with its model and all that jobs share."""

import asyncio
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from deepthink.engine.documents.reader import Reader
from deepthink.engine.errors import AddressRefused, InputError
from deepthink.engine.evidence.archive import Archive
from deepthink.engine.files import expanded
from deepthink.engine.home import Home
from deepthink.engine.language import checked_code, language_of, plain_language, system_language
from deepthink.engine.models import completion
from deepthink.engine.models.encoders import Encoders
from deepthink.engine.models.hub import Hub
from deepthink.engine.models.keys import Keys
from deepthink.engine.models.model import Model
from deepthink.engine.models.providers import Choice
from deepthink.engine.models.roster import Role, Roster
from deepthink.engine.modes.modes import Modes
from deepthink.engine.progress import Report, unreported
from deepthink.engine.reasoning.calibration import Calibration
from deepthink.engine.reasoning.memory import Memory
from deepthink.engine.reasoning.messages import Image, Prompt, as_messages
from deepthink.engine.runs.approvals import Approvals
from deepthink.engine.runs.events import Event, UsedModel
from deepthink.engine.runs.runs import Runs
from deepthink.engine.sandbox.sandbox import CodeResult, Sandbox
from deepthink.engine.settings import Settings
from deepthink.engine.settings_file import change_settings, load_settings
from deepthink.engine.site_secrets import SiteSecrets
from deepthink.engine.store.database import Database
from deepthink.engine.web.addresses import AddressPolicy
from deepthink.engine.web.search import WebSearch
from deepthink.engine.workers.worker import Worker

if TYPE_CHECKING:
    from deepthink.engine.reasoning.calling import Wanted
    from deepthink.engine.reasoning.record import GenerateResult


class Deepthink:
    """Use as `async with Deepthink() as dt:`.

    Only `chat`, `generate`, `resume`, `run_code` and `subscribe` are public.
    An argument that is not given comes from the environment, then `settings.toml`, then the built-in model.
    """

    def __init__(
        self, *, provider: str | None = None, model: str | None = None, base_url: str | None = None
    ) -> None:
        self._asked = (provider, model, base_url)
        self.home = self._find_home()
        self.settings = load_settings(self.home.settings)
        self._override: Callable[[Settings], Settings] = lambda settings: settings
        self.database = Database(self.home.database)
        self.runs = Runs(self.database, self.home.locks)
        self.approvals = Approvals(self.database, self._fresh_settings, self.change_settings)
        self.archive = Archive(self.database)
        self.keys = Keys()
        self.secrets = SiteSecrets(self.home.data)
        self.hub = Hub(self.home.cache, self.settings.models.mirror)
        self.encoders = Encoders(self.hub)
        self.parser = Worker("parser", pure=True)
        self.reader = Reader()
        self.sandbox = Sandbox(self.home.cache)
        self.modes = Modes(self.sandbox)
        self.memory = Memory(self.database, self.encoders, self.parser)
        self.calibration = Calibration(self.database)
        caller = Worker("model", environment=completion.ENVIRONMENT)
        self.roster = Roster(caller, self.keys, self.hub, lambda: self.settings)
        self._searcher = Worker("search")

    async def __aenter__(self) -> Self:
        try:
            await self.runs.mark_interrupted()
        except BaseException:
            await self.database.close()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        workers = (self.parser, self.reader, self.roster.worker, self._searcher, self.encoders, self.sandbox)
        await asyncio.gather(self.roster.close(), self.modes.close(), *(worker.close() for worker in workers))
        await self.database.close()

    async def chat(self, messages: Prompt) -> str:
        """One stateless call: text, or messages with `role` and `content`, in; the reply's text out."""
        return (await self.generate(messages, preset="quick", history="whole")).text

    async def generate(
        self,
        /,
        prompt: Prompt,
        *,
        type: "Wanted" = None,
        system: str | None = None,
        images: Sequence[Image] = (),
        tools: Sequence[Callable[..., Any]] = (),
        on_text: Callable[[str], object] | None = None,
        on_draft: Callable[[str], object] | None = None,
        on_thinking: Callable[[str], object] | None = None,
        **options: Any,
    ) -> "GenerateResult":
        """Answer text or messages, as `deepthink ask` does. `options` are its flags, such as `depth`.

        `on_text` gets the reply as it comes, and none of that is taken back. With no answer, this raises.
        """
        from deepthink.engine.reasoning import calling

        messages = await asyncio.to_thread(as_messages, prompt, system, images)
        reasoning = calling.begun(self, messages, type, tools, options)
        return await calling.answer(reasoning, answer=on_text, draft=on_draft, thinking=on_thinking)

    async def resume(
        self,
        /,
        run: str,
        *,
        type: "Wanted" = None,
        tools: Sequence[Callable[..., Any]] = (),
        change_model: bool = False,
        **limits: float | None,
    ) -> "GenerateResult":
        """Go on with a `generate` that did not end. Give it its pydantic `type` and its `tools` again."""
        from deepthink.engine.reasoning import calling

        return await calling.answer(await calling.resumed(self, run, type, tools, change_model, limits))

    async def run_code(self, source: str, language: str = "python") -> CodeResult:
        """Run Python or JavaScript in the sandbox. A program that fails is a result, and raises nothing."""
        return await self.sandbox.run(source, language)

    def subscribe(self, listener: Callable[[Event], None]) -> Callable[[], None]:
        """Call `listener` with each event of the runs made here. Returns the function that ends that."""
        return self.runs.subscribe(listener)

    @cached_property
    def model(self) -> Model:
        """Chosen on first use, so that what needs no model works whatever is wrong with the choice."""
        return self.roster.model(Choice.resolve(self.settings, *self._asked))

    def model_for(self, role: Role) -> Model:
        label = getattr(self.settings.roles, role, None)
        return self.model_named(label) if label else self.model

    def model_named(self, label: str) -> Model:
        return self.roster.named(label, self.model)

    def ask_for(self, used: UsedModel | None) -> None:
        """Before the model's first use: choose a stored run's, whatever else was asked for."""
        if used:
            self._asked = (used.provider, used.name, used.base_url)

    def keep_to(self, used: UsedModel | None) -> None:
        """For a run that is resumed: take its model, and refuse another that was asked for or is in use."""
        if used is None:
            return
        if "model" not in self.__dict__:
            theirs = {"provider": used.provider, "model": used.name, "base_url": used.base_url}
            choice = Choice.resolve(self.settings.model_copy(update=theirs), *self._asked)
            self._asked = (choice.provider.name, choice.model, choice.base_url)
        if not self.model.used.may_be(used):
            raise InputError(
                f"The run was begun with {used}, not {self.model.used}; use that model, or say that it may "
                "change, with --change-model."
            )

    @property
    def search(self) -> WebSearch:
        web = self.settings.web
        return WebSearch(self._searcher, service=web.search, url=web.search_url, keys=self.keys)

    @property
    def journal_folder(self) -> Path:
        return self.home.journal_at(self.settings.journal.folder)

    @property
    def downloads_folder(self) -> Path:
        folder = self.settings.task.downloads
        return self.home.config / expanded(folder) if folder else self.home.downloads

    async def language_for(self, asked: str | None, text: str | None) -> str:
        """A run's language: the one asked for, else the setting, else its own text's, else the system's."""
        setting = self.settings.language
        language = asked or (setting and checked_code(setting)) or (text and plain_language(text))
        if not language and text:
            language = await self.parser.call(partial(language_of, text, system_language()), deadline=60)
        return language or system_language()

    def address_policy(self, named: Iterable[str]) -> AddressPolicy:
        """A run's policy: the user's lists, and the addresses that they named for it."""
        try:
            return AddressPolicy(named, allow=self.settings.web.allow, block=self.settings.web.block)
        except AddressRefused as error:
            raise InputError(str(error)) from None

    async def change_settings(self, changes: Mapping[str, Any]) -> None:
        self._adopt(await asyncio.to_thread(change_settings, self.home.settings, changes))
        self.hub.use_mirror(self.settings.models.mirror)

    async def reload_settings(self) -> None:
        self._adopt(await asyncio.to_thread(load_settings, self.home.settings))

    def override_settings(self, override: Callable[[Settings], Settings]) -> None:
        """For as long as this is open, whatever the file comes to say. Nothing is stored."""
        self._override = override
        self._adopt(self.settings)

    def _adopt(self, settings: Settings) -> None:
        self.settings = self._override(settings)

    async def forget_key(self, choice: Choice) -> bool:
        """Whether a key was stored. The model in use stops sending it too."""
        was_stored = await self.keys.forget(choice)
        self.roster.disconnect()
        return was_stored

    async def prove(self, model: Model, report: Report = unreported) -> str:
        """A real reply from the model, as proof that it works."""
        from deepthink.engine.reasoning import calling

        await model.prepare(report)
        return await calling.greeting(self, model)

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
        candidate = self.roster.new(choice, keys)
        try:
            reply = await self.prove(candidate, report)
            await self.change_settings({"provider": provider, "model": model, "base_url": base_url})
        except BaseException:
            await candidate.close()
            raise
        await self.roster.replace_all_with(candidate)
        self.model = candidate
        if key and await self.keys.store(choice, key) == "memory":
            return reply, "No keyring could be opened, so the key lasts only until Deepthink closes."
        return reply, None

    @staticmethod
    def _find_home() -> Home:
        return Home.find()

    async def _fresh_settings(self) -> Settings:
        return await asyncio.to_thread(load_settings, self.home.settings)
