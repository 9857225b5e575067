"""The browser with no model, for scripts and other agents: one action in, one reply out."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import AbstractContextManager, asynccontextmanager, nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import Any

from deepthink.agent.browsing.controls import Controls, checked_file
from deepthink.agent.browsing.extraction import Wanted, extract
from deepthink.agent.browsing.options import OutingOptions
from deepthink.agent.browsing.territory import Territory
from deepthink.browser.options import BrowserOptions
from deepthink.browser.outcome import PageError
from deepthink.browser.session import Browser
from deepthink.browser.tab import Tab
from deepthink.browser.view import Element
from deepthink.engine.core import Deepthink
from deepthink.engine.errors import AddressRefused, InputError, ToolError
from deepthink.engine.files import expanded
from deepthink.engine.language import code_of, system_language
from deepthink.engine.registry import Call, Registry, Tool, ToolResult
from deepthink.engine.web.addresses import AddressPolicy


class DriveOptions(OutingOptions):
    downloads: Path | None = None
    cdp_url: str | None = None


class _UsersOwn:
    """The caller is the user: an address that they open is named, and nothing needs approval."""

    def __init__(self, policy: AddressPolicy) -> None:
        self._policy = policy

    async def admit(self, url: str) -> None:
        try:
            self._policy.name(url)
        except AddressRefused as error:
            raise ToolError(str(error)) from None

    async def entrust(self, element: Element | None) -> None:
        pass

    async def fill_in(self, text: str, element: Element | None) -> tuple[str, str | None]:
        return text, None

    async def file(self, name: str, element: Element | None) -> Path:
        try:
            return await asyncio.to_thread(checked_file, Path(name))
        except InputError as error:
            raise ToolError(str(error)) from None

    async def confirm(self, tab: Tab, text: str | None) -> None:
        pass

    def caution(self, element: Element | None) -> AbstractContextManager[object]:
        return nullcontext()


class Driver:
    def __init__(self, browser: Browser, policy: AddressPolicy, language: str) -> None:
        self._browser = browser
        self._language = language
        controls = Controls(browser, _UsersOwn(policy))
        self._sight = controls.sight
        own = [Tool(self.look, "read"), Tool(self.extract, "read"), Tool(self.screenshot, "write")]
        self._registry = Registry([*controls.tools(), *own])
        self._data: dict[str, Any] | None = None

    async def reply(self, line: str) -> dict[str, Any]:
        """Do the action that a line of JSON gives, and say what there is to see afterwards."""
        self._data, before = None, self._sight.news()
        try:
            result = await self._registry.call_for_user(_call(line))
        except ToolError as error:
            result = ToolResult(ok=False, text=str(error))
        view, after = await self._sight.look(), self._sight.news()
        if any(each.kind == "tab" for each in after):
            view = await self._sight.look()
        said = [*(each.text for each in before), result.text, *(each.text for each in after)]
        return {
            "ok": result.ok,
            "outcome": " ".join(said),
            "url": self._sight.url,
            "title": view.title,
            "view": view.text,
            "elements": [asdict(element) for element in view.elements],
            "tabs": [asdict(tab) for tab in self._sight.tabs],
            "observed": [each.model_dump() for each in (*before, *result.observed, *after)],
            **({} if self._data is None else {"data": self._data}),
        }

    async def look(self) -> ToolResult:
        return ToolResult(ok=True, text="Looked at the page.")

    async def extract(self, fields: list[Wanted]) -> ToolResult:
        try:
            page = await self._sight.read()
        except PageError as error:
            raise ToolError(str(error)) from None
        found = await asyncio.to_thread(extract, page, fields, self._language)
        self._data = {
            wanted.name: {"value": cut.value, "quote": cut.quote} if (cut := found.get(wanted.name)) else None
            for wanted in fields
        }
        missing = [name for name, cell in self._data.items() if cell is None]
        if missing:
            return ToolResult(ok=False, text=f"The page does not give {', '.join(missing)}.")
        return ToolResult(ok=True, text=f"Extracted {', '.join(self._data)}.")

    async def screenshot(self, path: str) -> ToolResult:
        if (jpeg := await self._browser.current.marked()) is None:
            raise ToolError("The page cannot be pictured now; look at it first.")
        try:
            await asyncio.to_thread(lambda: expanded(path).write_bytes(jpeg))
        except (OSError, RuntimeError, ValueError) as error:
            raise ToolError(f"“{path}” cannot be written ({error}); give another path.") from None
        return ToolResult(ok=True, text=f"Saved a marked screenshot as {path}.")


@asynccontextmanager
async def driving(engine: Deepthink, options: DriveOptions) -> AsyncIterator[Driver]:
    settings, territory = engine.settings, Territory(engine, options.allow, confines=False)
    language = options.language or code_of(settings.language) or system_language()
    browser = await Browser.launch(
        BrowserOptions(
            *(settings.browser.executable, options.pace or settings.browser.pace, options.seed, language),
            conduct="free",
            downloads=options.downloads.absolute() if options.downloads else engine.downloads_folder,
            cdp_url=options.cdp_url,
        ),
        territory.policy,
        read_pdf=engine.reader.read_bytes,
    )
    try:
        yield Driver(browser, territory.policy, language)
    finally:
        await browser.close()


def _call(line: str) -> Call:
    try:
        asked = json.loads(line)
    except (ValueError, RecursionError):
        raise ToolError('The line is not JSON; send one object a line, such as {"action": "look"}.') from None
    if not isinstance(asked, dict) or not isinstance(asked.get("action"), str):
        raise ToolError('The line names no action; send an object such as {"action": "look"}.')
    return Call(asked.pop("action"), asked)
