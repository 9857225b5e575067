"""The OS keyring, asked so that it can never hold up the app."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

T = TypeVar("T")

# Long enough for a person to unlock the keyring, where what it holds is certainly needed.
UNLOCK_SECONDS = 45.0
GLANCE_SECONDS = 3.0

_SERVICE = "deepthink"


class NoKeyring(Exception):
    """There is none, or it stayed locked."""


async def read(account: str, seconds: float = UNLOCK_SECONDS) -> str | None:
    value: str | None = await _ask(lambda keyring: keyring.get_password(_SERVICE, account), seconds)
    return value


async def write(account: str, value: str) -> None:
    await _ask(lambda keyring: keyring.set_password(_SERVICE, account, value), UNLOCK_SECONDS)


async def delete(account: str) -> None:
    """An account that is not there raises NoKeyring too."""
    await _ask(lambda keyring: keyring.delete_password(_SERVICE, account), UNLOCK_SECONDS)


async def _ask(question: Callable[[Any], T], seconds: float) -> T:
    """A locked keyring can block for ever, so it gets a thread that nothing waits for at exit."""
    answer: Future[T] = Future()
    answer.set_running_or_notify_cancel()

    def ask() -> None:
        import keyring

        try:
            answer.set_result(question(keyring))
        except Exception:  # noqa: BLE001 - each back end, and D-Bus under it, raises classes of its own
            answer.set_exception(NoKeyring())

    threading.Thread(target=ask, daemon=True).start()
    try:
        return await asyncio.wait_for(asyncio.wrap_future(answer), seconds)
    except TimeoutError:
        raise NoKeyring from None
