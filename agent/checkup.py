"""Trying each thing that a run depends on, for real."""

import asyncio
import shutil
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Literal

from deepthink.browser.launch import find_browser
from deepthink.browser.options import BrowserOptions
from deepthink.browser.session import Browser
from deepthink.engine.core import Deepthink
from deepthink.engine.errors import BrowserError, DeepthinkError, StorageError
from deepthink.engine.files import check_writable
from deepthink.engine.progress import size_in_words
from deepthink.engine.sandbox.sandbox import Sandbox
from deepthink.engine.web.addresses import AddressPolicy
from deepthink.engine.web.folders import Folders

Standing = Literal["ok", "warning", "failed"]


@dataclass(frozen=True)
class Check:
    """A warning is something that a run can do without."""

    name: str
    status: Standing
    detail: str


class _Lacking(DeepthinkError):
    """Not there yet, and no failure."""


async def check_up(engine: Deepthink, *, network: bool = True) -> list[Check]:
    trials: dict[str, tuple[Callable[[Deepthink], Awaitable[str]], Standing]] = {
        "settings": (_settings, "warning"),
        "journal": (_journal, "failed"),
        "browser": (_browser, "failed"),
        "model": (_model, "failed"),
        "encoders": (_encoders, "warning"),
        "sandbox": (_sandbox, "warning"),
        "keyring": (_keyring, "warning"),
        **({"network": (_network, "warning")} if network else {}),
    }

    async def run(name: str) -> Check:
        trial, otherwise = trials[name]
        try:
            return Check(name, "ok", await trial(engine))
        except DeepthinkError as error:
            return Check(name, "warning" if isinstance(error, _Lacking) else otherwise, str(error))

    return list(await asyncio.gather(*map(run, trials)))


async def _settings(engine: Deepthink) -> str:
    if warning := engine.settings.warning:
        raise _Lacking(warning)
    return str(engine.home.settings)


async def _journal(engine: Deepthink) -> str:
    await asyncio.to_thread(check_writable, engine.journal_folder)
    free = shutil.disk_usage(engine.journal_folder).free
    return f"{engine.journal_folder}, with {size_in_words(free)} free"


async def _browser(engine: Deepthink) -> str:
    executable = await asyncio.to_thread(find_browser, engine.settings.browser.executable)
    folders = Folders()
    manual = folders.mount_manual()
    options = BrowserOptions(executable, "instant")
    browser = await Browser.launch(
        options, AddressPolicy([manual]), read_pdf=engine.reader.read_bytes, folders=folders
    )
    try:
        outcome = await browser.current.open(manual)
    finally:
        await browser.close()
    if not outcome.ok:
        raise BrowserError(
            f"{executable} starts but cannot show a page ({outcome.text}); try another browser."
        )
    return executable


async def _model(engine: Deepthink) -> str:
    model = engine.model
    if model.builtin and not model.builtin.downloaded:
        entry = model.builtin.entry
        raise _Lacking(
            f"{entry.title} ({size_in_words(entry.size)}) is downloaded on first use, "
            "or now with `deepthink models download`."
        )
    reply = await engine.prove(model)
    return f"{model.name} replied: {reply[:120]}"


async def _encoders(engine: Deepthink) -> str:
    if have := [status.name for status in engine.encoders.status() if status.downloaded]:
        return ", ".join(have)
    raise _Lacking("They are downloaded on first use; without them, ranking and checks use words alone.")


async def _sandbox(engine: Deepthink) -> str:
    if not await Sandbox(engine.home.cache).built():
        raise _Lacking("The Python sandbox is built on first use, which takes about a minute.")
    return "The Python sandbox is built."


async def _keyring(engine: Deepthink) -> str:
    if not await engine.keys.keyring_works():
        raise StorageError("No keyring could be opened; keys come from the environment, or last one session.")
    return "It can keep keys."


async def _network(engine: Deepthink) -> str:
    """The error tells a proxy, a certificate and being offline apart."""
    results = await engine.search.search("encyclopedia", limit=1)
    return "A web search was answered." if results else "A web search was answered, with no results."
