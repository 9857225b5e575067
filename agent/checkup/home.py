"""The checks that need an open home: its files, and the browser, model and search that it names."""

import asyncio
import shutil
from pathlib import Path

import psutil

from deepthink.agent.checkup.check import Check, Lacking, checked
from deepthink.browser.launch import find_browser, may_sandbox
from deepthink.browser.options import BrowserOptions
from deepthink.browser.session import Browser
from deepthink.engine.core import Deepthink
from deepthink.engine.errors import BrowserError, InputError, SandboxError, StorageError
from deepthink.engine.files import check_writable
from deepthink.engine.models.catalog import Entry
from deepthink.engine.program import IS_FROZEN
from deepthink.engine.progress import size_in_words
from deepthink.engine.web.addresses import AddressPolicy
from deepthink.engine.web.folders import Folders

_LOW_DISK = 200_000_000
# Beside a built-in model's weights: its context, the encoders, a browser and the app.
_MEMORY_BESIDE = 3_000_000_000


async def checks(engine: Deepthink, *, network: bool) -> list[Check]:
    trials = [
        checked("settings", _settings(engine)),
        checked("database", _database(engine), "failed"),
        checked("journal", asyncio.to_thread(_folder, engine.journal_folder), "failed"),
        checked("cache", asyncio.to_thread(_folder, engine.home.cache)),
        checked("browser", _browser(engine), "failed"),
        checked("browser-sandbox", _browser_sandbox()),
        checked("model", _model(engine), "failed"),
        checked("memory", _memory(engine)),
        checked("encoders", _encoders(engine)),
        checked("sandbox", _sandbox(engine)),
        checked("keyring", _keyring(engine)),
    ]
    if network:
        trials.append(checked("network", _network(engine)))
    return list(await asyncio.gather(*trials))


async def _settings(engine: Deepthink) -> str:
    if warning := engine.settings.warning:
        raise Lacking(warning)
    return str(engine.home.settings)


async def _database(engine: Deepthink) -> str:
    path = engine.database.path
    if [tuple(row) for row in await engine.database.read("PRAGMA quick_check(1)")] != [("ok",)]:
        raise StorageError(
            f"{path} is damaged; restore a backup with `deepthink journal restore`, or move it aside to "
            "start a new one, and your journal will stay."
        )
    return f"{path}, {size_in_words(path.stat().st_size)}"


def _folder(folder: Path) -> str:
    check_writable(folder)
    free = shutil.disk_usage(folder).free
    if free < _LOW_DISK:
        raise Lacking(f"{folder} has only {size_in_words(free)} free; free some space.")
    return f"{folder}, with {size_in_words(free)} free"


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


async def _browser_sandbox() -> str:
    """Where the system forbids it to a normal user, the browser does not start, and its check says why."""
    if not may_sandbox():
        raise Lacking("For root, the browser runs without its own sandbox; use Deepthink as a normal user.")
    return "The browser starts only with its own sandbox."


async def _model(engine: Deepthink) -> str:
    model = engine.model
    if model.builtin and not model.builtin.downloaded:
        entry = model.builtin.entry
        raise Lacking(
            f"{entry.title} ({size_in_words(entry.size)}) is downloaded on first use, "
            "or now with `deepthink models download`."
        )
    reply = await engine.prove(model)
    return f"{model.name} replied: {reply[:120]}"


async def _memory(engine: Deepthink) -> str:
    memory = psutil.virtual_memory()
    if (entry := _builtin_entry(engine)) and memory.total < (needed := entry.size + _MEMORY_BESIDE):
        raise Lacking(
            f"A run with {entry.title} needs about {size_in_words(needed)}, and this computer has "
            f"{size_in_words(memory.total)}; choose a smaller or a hosted model with `deepthink models use`."
        )
    return f"{size_in_words(memory.available)} of {size_in_words(memory.total)} free"


def _builtin_entry(engine: Deepthink) -> Entry | None:
    try:
        return engine.model.builtin.entry if engine.model.builtin else None
    except InputError:
        return None  # The model's own check says what is wrong with the choice.


async def _encoders(engine: Deepthink) -> str:
    # The multilingual one is fetched only for a run in another language.
    statuses = [
        each for each in engine.encoders.status() if each.downloaded or "multilingual" not in each.name
    ]
    if missing := [each.name for each in statuses if not each.downloaded]:
        raise Lacking(
            f"Not there yet: {', '.join(missing)}. They are downloaded on first use, or now with "
            "`deepthink models download`; without them, ranking and checks use words alone."
        )
    return ", ".join(each.name for each in statuses)


async def _sandbox(engine: Deepthink) -> str:
    if await engine.sandbox.built():
        return "The Python sandbox is built."
    if IS_FROZEN:
        raise SandboxError("The Python sandbox is missing or damaged; install Deepthink again.")
    raise Lacking("The Python sandbox is built on first use, which takes about a minute.")


async def _keyring(engine: Deepthink) -> str:
    if not await engine.keys.keyring_works():
        raise Lacking(
            "No keyring could be opened, so keys and site secrets cannot be kept; unlock it, install one "
            "such as gnome-keyring, or give keys in the environment."
        )
    return "It can keep keys."


async def _network(engine: Deepthink) -> str:
    """The error tells a proxy, a certificate and being offline apart."""
    results = await engine.search.search("encyclopedia", limit=1)
    return "A web search was answered." if results else "A web search was answered, with no results."
