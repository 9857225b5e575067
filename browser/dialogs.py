"""The dialogs that pages raise. One stops every tab in its process, so they belong to the whole browser."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, cast
from urllib.parse import urlsplit

from deepthink.browser.channel import answer
from deepthink.browser.guard.gate import Gate
from deepthink.browser.news import News
from deepthink.browser.outcome import PageError
from deepthink.browser.tasks import Tasks
from deepthink.engine.evidence.observations import Observation
from deepthink.engine.text import one_line, shorten

if TYPE_CHECKING:
    from playwright import async_api as playwright

DialogKind = Literal["alert", "confirm", "prompt", "beforeunload"]

_LEAVING = "Leave this page? Changes that you made may not be saved."
_LONGEST_MESSAGE = 500


@dataclass(frozen=True)
class Dialog:
    """`default` is the text that a prompt offers."""

    kind: DialogKind
    message: str
    origin: str
    default: str = ""

    @property
    def question(self) -> str:
        how = "accept it with a text, or dismiss it" if self.kind == "prompt" else "accept or dismiss it"
        return f"A dialog asks: “{self.message}” Nothing else works until you {how} with the dialog action."

    def observation(self, text: str) -> Observation:
        return Observation(kind="dialog", text=text, subject=self.kind, value=self.message)


class Dialogs:
    """Each of `listeners` is called with the dialog that now awaits an answer, or with None."""

    def __init__(self, gate: Gate, news: News, tasks: Tasks) -> None:
        self.listeners: list[Callable[[Dialog | None], None]] = []
        self._gate = gate
        self._news = news
        self._tasks = tasks
        self._waiting: dict[playwright.Dialog, Dialog] = {}
        self._announced: Dialog | None = None

    @property
    def open(self) -> Dialog | None:
        return next(iter(self._waiting.values()), None)

    def opened(self, raised: "playwright.Dialog") -> None:
        place = urlsplit(raised.page.url if raised.page else "")
        origin = f"{place.scheme}://{place.netloc.rpartition('@')[2]}" if place.netloc else ""
        message = _LEAVING if raised.type == "beforeunload" else self._gate.secrets.hide(raised.message)
        kind = cast(DialogKind, raised.type)
        self._waiting[raised] = Dialog(
            kind, shorten(one_line(message), _LONGEST_MESSAGE), origin, raised.default_value
        )
        self.answer_routine_ones()
        self._announce()

    def answer_routine_ones(self) -> None:
        """Answer those that need no decision, unless the user is there to see them."""
        if self._gate.user_in_control:
            return
        for raised, dialog in list(self._waiting.items()):
            if self._gate.options.conduct == "read_only":
                self._tasks.start(_reply(raised, dialog.kind == "beforeunload", None))
            elif dialog.kind == "alert":
                self._news.add(dialog.observation(f"An alert said: “{dialog.message}”"))
                self._tasks.start(_reply(raised, True, None))
            else:
                continue
            del self._waiting[raised]
        self._announce()

    async def answer(self, accept: bool, text: str | None = None) -> None:
        """Answer the open dialog, if there is one."""
        if raised := next(iter(self._waiting), None):
            dialog = self._waiting.pop(raised)
            self._announce()
            await _reply(raised, accept, dialog.default if text is None else text)

    def closed(self, page: "playwright.Page") -> None:
        """The page's dialog is gone, as when its tab closes or its frame is removed."""
        for raised in [raised for raised in self._waiting if raised.page is page]:
            del self._waiting[raised]
            self._announce()

    def _announce(self) -> None:
        if self.open is not self._announced:
            self._announced = self.open
            self._gate.traffic.pulse.beat()
            for listener in list(self.listeners):
                listener(self.open)


async def _reply(raised: "playwright.Dialog", accept: bool, text: str | None) -> None:
    # The dialog may have gone with its page.
    with suppress(PageError):
        await answer(raised.accept(text) if accept else raised.dismiss())
