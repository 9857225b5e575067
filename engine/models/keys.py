"""API keys: from the environment, else the OS keyring, else memory until the app closes."""

import asyncio
import os
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, Literal, TypeVar

from deepthink.engine.errors import InputError
from deepthink.engine.models.providers import Choice

T = TypeVar("T")
Source = Literal["environment", "keyring", "memory"]

_SERVICE = "deepthink"
# Long enough for a person to unlock the keyring, where a key is certainly needed.
_UNLOCK_SECONDS = 45.0
_GLANCE_SECONDS = 3.0


class _NoKeyring(Exception):
    """There is none, or it stayed locked."""


class Keys:
    """A stored key is bound to its provider and endpoint, so another base URL does not get it."""

    def __init__(self) -> None:
        self._held: dict[str, str] = {}

    async def find(self, choice: Choice, *, patient: bool = False) -> tuple[str, Source] | None:
        account = _account(choice)
        if account in self._held:
            return self._held[account], "memory"
        if key := os.environ.get(choice.provider.key_variable or "", "").strip():
            return _checked(key), "environment"
        with suppress(_NoKeyring):
            seconds = _UNLOCK_SECONDS if patient else _GLANCE_SECONDS
            if key := await _ask(lambda keyring: keyring.get_password(_SERVICE, account), seconds):
                return key, "keyring"
        return None

    def hold(self, choice: Choice, key: str) -> None:
        """Use a key until the app closes."""
        self._held[_account(choice)] = _checked(key)

    async def store(self, choice: Choice, key: str) -> Source:
        """Keep a key, and say where."""
        self.hold(choice, key)
        account = _account(choice)
        try:
            await _ask(lambda keyring: keyring.set_password(_SERVICE, account, key.strip()), _UNLOCK_SECONDS)
        except _NoKeyring:
            return "memory"
        del self._held[account]
        return "keyring"

    async def forget(self, choice: Choice) -> bool:
        """Whether there was a stored key to remove."""
        account = _account(choice)
        was_held = self._held.pop(account, None) is not None
        try:
            await _ask(lambda keyring: keyring.delete_password(_SERVICE, account), _UNLOCK_SECONDS)
        except _NoKeyring:
            return was_held
        return True

    async def keyring_works(self) -> bool:
        try:
            await _ask(lambda keyring: keyring.get_password(_SERVICE, "probe"), _GLANCE_SECONDS)
        except _NoKeyring:
            return False
        return True


def _account(choice: Choice) -> str:
    return f"{choice.provider.name} {choice.base_url}"


def _checked(key: str) -> str:
    key = key.strip()
    if not key or not key.isascii() or not key.isprintable() or " " in key:
        raise InputError("The key is empty, or holds spaces or unusual characters; copy it again.")
    return key


async def _ask(question: Callable[[Any], T], seconds: float) -> T:
    """A locked keyring can block for ever, so it gets a thread that nothing waits for at exit."""
    answer: Future[T] = Future()
    answer.set_running_or_notify_cancel()

    def ask() -> None:
        import keyring

        try:
            answer.set_result(question(keyring))
        except Exception:  # noqa: BLE001 - each back end, and D-Bus under it, raises classes of its own
            answer.set_exception(_NoKeyring())

    threading.Thread(target=ask, daemon=True).start()
    try:
        return await asyncio.wait_for(asyncio.wrap_future(answer), seconds)
    except TimeoutError:
        raise _NoKeyring from None
