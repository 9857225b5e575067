"""What a model's actions must keep to. The browser's gate holds what a page sends; this covers the rest."""

import asyncio
import hashlib
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from deepthink.agent.browsing.task.record import TaskRecord
from deepthink.browser.session import Browser
from deepthink.browser.tab import Tab
from deepthink.browser.view import Element
from deepthink.engine.errors import AddressRefused, ToolError
from deepthink.engine.evidence.words import phrases_in
from deepthink.engine.language import in_any_language
from deepthink.engine.runs.requests import Consent, Request
from deepthink.engine.site_secrets import PLACEHOLDER, SiteSecrets, placeholder
from deepthink.engine.web.addresses import AddressPolicy, Origin

# A longer label is prose that happens to hold such a word.
_LONGEST_LABEL_WORDS = 6


class TaskRules:
    def __init__(
        self,
        browser: Browser,
        policy: AddressPolicy,
        secrets: SiteSecrets,
        record: TaskRecord,
        consent: Consent,
    ) -> None:
        self._browser = browser
        self._policy = policy
        self._secrets = secrets
        self._record = record
        self._consent = consent

    async def admit(self, url: str) -> None:
        if PLACEHOLDER.search(url):
            raise ToolError("A secret can only be typed into a field of its own site.")
        try:
            self._policy.check(url)
            await self._browser.clear_visit(url)
        except AddressRefused as error:
            raise ToolError(str(error)) from None

    async def entrust(self, element: Element | None) -> None:
        """What is typed may come from a private page, and a site that the user never named would get it."""
        try:
            await self._browser.clear_visit(self._browser.current.url)
            if element is not None:
                await self._browser.clear_visit(element.origin)
        except AddressRefused as error:
            raise ToolError(str(error)) from None

    async def fill_in(self, text: str, element: Element | None) -> tuple[str, str | None]:
        if not (names := PLACEHOLDER.findall(text)):
            return text, None
        if element is None:
            raise ToolError("A secret can only be typed into a field that is on screen.")
        values = {}
        for name in names:
            if (value := await self._secrets.get(element.origin, name)) is None:
                raise ToolError(f"There is no secret “{name}” for {element.origin}, so nothing was typed.")
            self._browser.secrets.add(value, placeholder(name), element.origin)
            values[name] = value
        self._browser.private = True
        return PLACEHOLDER.sub(lambda match: values[match[1]], text), element.origin

    async def conceal_earlier_secrets(self) -> None:
        """A site may still echo what was typed there before this task was resumed, or in an earlier one."""
        cut_short = self._record.suspended.move if self._record.suspended else None
        moves = [*self._record.steps, *filter(None, [cut_short])]
        used = {name for move in moves for name in PLACEHOLDER.findall(str(move.arguments.get("text")))}
        for origin, name in await self._secrets.names():
            may_show = name in used or self._policy.is_named(Origin.of(origin))
            if may_show and (value := await self._secrets.get(origin, name)):
                self._browser.secrets.add(value, placeholder(name), origin if name in used else None)

    async def file(self, name: str, element: Element | None) -> Path:
        offered = [*self._record.options.files, *map(Path, self._record.downloads)]
        path = next((each for each in offered if name in (each.name, str(each))), None)
        if path is None:
            names = ", ".join(each.name for each in offered) or "none"
            raise ToolError(
                f"Only a file that the user gave or this task downloaded can be uploaded: {names}."
            )
        if element is None:
            raise ToolError("A file can only be given to a field that is on screen.")
        values = {"file": str(path), "SHA-256": await asyncio.to_thread(_digest, path)}
        await self._require(
            Request(kind="upload", action=f"Upload “{path.name}”", origin=element.origin, values=values)
        )
        self._browser.private = True
        return path

    async def confirm(self, tab: Tab, text: str | None) -> None:
        if (dialog := tab.dialog) is None or dialog.kind == "alert":
            return
        message = self._browser.secrets.hide(dialog.message)
        action = (
            "Leave a page with unsaved changes"
            if dialog.kind == "beforeunload"
            else f"Confirm “{message[:200]}”"
        )
        values = {"answer": text} if text and dialog.kind == "prompt" else {}
        await self._require(
            Request(kind="confirm", action=action, origin=dialog.origin, target=message, values=values)
        )
        if tab.dialog != dialog:
            raise ToolError("The dialog has changed meanwhile; look again.")

    def caution(self, element: Element | None) -> AbstractContextManager[object]:
        """A label that warns makes the gate hold plain links too. No label makes it hold less."""
        label = element.name if element and len(element.name.split()) <= _LONGEST_LABEL_WORDS else ""
        warns = not in_any_language("dangerous").isdisjoint(phrases_in(label))
        return self._browser.wary() if warns else nullcontext()

    async def _require(self, request: Request) -> None:
        if not await self._consent(request):
            raise ToolError(f"The user did not approve: {request.action}.")


def _digest(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise ToolError(f"“{path.name}” cannot be read ({error.strerror}).") from None
