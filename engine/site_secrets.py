"""Passwords and the like, each bound to one origin. A model sees only their placeholders."""

import asyncio
import re
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import BaseModel, ValidationError

from deepthink.engine import vault
from deepthink.engine.errors import AddressRefused, InputError, StorageError
from deepthink.engine.files import write_atomically
from deepthink.engine.locks import locked
from deepthink.engine.web.addresses import Origin

PLACEHOLDER = re.compile(r"<secret:([^<>]*)>")

_NAME = re.compile(r"[\w.-]{1,64}")


class SecretName(NamedTuple):
    origin: str
    name: str


class _Index(BaseModel):
    """A keyring cannot be listed, so the names are kept in a file."""

    format: Literal[1] = 1
    secrets: list[SecretName] = []


def placeholder(name: str) -> str:
    return f"<secret:{name}>"


def checked_secret(origin: str, name: str) -> SecretName:
    """`origin` may be any address on the site, or a bare host, which means https."""
    if not _NAME.fullmatch(name):
        raise InputError(f"“{name}” cannot name a secret; use up to 64 letters, digits, dots and dashes.")
    try:
        return SecretName(str(Origin.of(origin if "://" in origin else f"https://{origin}")), name)
    except AddressRefused as error:
        raise InputError(str(error)) from None


class SiteSecrets:
    """With no keyring, a secret lasts until the app closes."""

    def __init__(self, folder: Path) -> None:
        self._file = folder / "site-secrets.json"
        self._lock = folder / "locks" / "site-secrets.lock"
        self._held: dict[SecretName, str] = {}

    async def names(self) -> list[SecretName]:
        return sorted({*await asyncio.to_thread(self._listed), *self._held})

    async def get(self, origin: str, name: str) -> str | None:
        try:
            secret = checked_secret(origin, name)
        except InputError:
            return None
        if secret in self._held:
            return self._held[secret]
        if secret in await self.names():
            with suppress(vault.NoKeyring):
                return await vault.read(_account(secret))
        return None

    async def store(self, origin: str, name: str, value: str) -> Literal["keyring", "memory"]:
        secret = checked_secret(origin, name)
        if not value or not value.isprintable():
            raise InputError(
                "The secret is empty, or holds line breaks or control characters; enter it again."
            )
        # An index that cannot be read should fail before the keyring holds something unlisted.
        await self.names()
        try:
            await vault.write(_account(secret), value)
        except vault.NoKeyring:
            self._held[secret] = value
            return "memory"
        self._held.pop(secret, None)
        await self._list(secret, present=True)
        return "keyring"

    async def forget(self, origin: str, name: str) -> bool:
        """Whether there was such a secret."""
        secret = checked_secret(origin, name)
        was_held = self._held.pop(secret, None) is not None
        if secret not in await self.names():
            return was_held
        try:
            if await vault.read(_account(secret)) is not None:
                await vault.delete(_account(secret))
        except vault.NoKeyring:
            raise StorageError(
                "The keyring cannot be opened, so the secret is still in it; unlock it."
            ) from None
        await self._list(secret, present=False)
        return True

    async def _list(self, secret: SecretName, *, present: bool) -> None:
        async with locked(self._lock):
            others = set(await asyncio.to_thread(self._listed)) - {secret}
            index = _Index(secrets=sorted(others | {secret} if present else others))
            await asyncio.to_thread(write_atomically, self._file, index.model_dump_json(indent=2))

    def _listed(self) -> list[SecretName]:
        try:
            return _Index.model_validate_json(self._file.read_bytes()).secrets
        except FileNotFoundError:
            return []
        except (OSError, ValidationError):
            raise StorageError(
                f"{self._file} is damaged or from a newer Deepthink; update, or remove it and store the "
                "secrets again."
            ) from None


def _account(secret: SecretName) -> str:
    return f"site {secret.origin} {secret.name}"
