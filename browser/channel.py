"""Talking to Chromium. Every call has a deadline, and every failure becomes a PageError."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any, TypeVar

from deepthink.browser.outcome import PageError
from deepthink.browser.patience import deadline

if TYPE_CHECKING:
    from playwright.async_api import CDPSession

T = TypeVar("T")
Message = dict[str, Any]

ANSWER_SECONDS = 5.0


class Unresponsive(PageError):
    """A call missed its deadline."""


class Frozen(PageError):
    """The page is past saving, and its tab needs a new one."""


async def answer(call: Awaitable[T], seconds: float | None = None) -> T:
    """The result of a Playwright call."""
    from playwright.async_api import Error

    try:
        async with deadline(seconds or ANSWER_SECONDS):
            return await call
    except TimeoutError:
        raise Unresponsive("The page does not respond; open another one.") from None
    except Error as error:
        raise PageError("The page changed or closed while it was in use; try again.") from error


class Channel:
    """A DevTools session, with one page or with the whole browser."""

    def __init__(self, session: "CDPSession") -> None:
        self._session = session

    async def send(self, method: str, seconds: float | None = None, /, **parameters: Any) -> Message:
        return await answer(self._session.send(method, parameters), seconds)

    def on(self, event: str, handler: Callable[[Message], object]) -> None:
        def handle(message: Message) -> None:
            handler(message)

        self._session.on(event, handle)
