"""Making a persistent profile ready to launch, so that its sign-ins are encrypted and never lost."""

import asyncio
import json
import os
import secrets
import shutil
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from deepthink.browser.profile import PREFERENCES
from deepthink.engine import vault
from deepthink.engine.errors import BrowserError
from deepthink.engine.files import write_atomically, writing_to

NOT_ENCRYPTED = (
    "No keyring could be opened, so this profile's cookies are protected only by its folder's permissions; "
    "install or unlock a keyring to have them encrypted."
)

# This file and this account hold the same random name, which tells one keyring from another.
_KEYRING_FILE = "deepthink-keyring"
_KEYRING_ACCOUNT = "browser profiles"
# Old tabs would load before the gate is there, and a service worker acts with no page and no action.
_LEFTOVERS = ("Sessions", "Sessions_Encrypted", "Service Worker")
# A site may have repeated a secret in an address, a title or a page. No sign-in depends on these.
_TRACES = (
    *("Cache", "Code Cache", "Session Storage", "History*", "Favicons*", "Top Sites*", "Shortcuts*"),
    "Network Action Predictor*",
)
_GOING_ON = {"profile": {"exit_type": "Normal"}, "session": {"restore_on_startup": 1}}


class Lasting(NamedTuple):
    flags: list[str]
    environment: dict[str, str]
    notices: list[str]


async def prepare(profile: Path) -> Lasting:
    # With no old tabs left, all that this restores is the session cookies.
    lasting = Lasting(["--restore-last-session"], {}, [])
    # On macOS and Windows, Chromium uses the system's store unless it is told not to.
    if sys.platform not in ("darwin", "win32"):
        if await _has_keyring(profile):
            lasting.flags.append("--password-store=gnome-libsecret")
        else:
            lasting.flags.append("--password-store=basic")
            lasting.notices.append(NOT_ENCRYPTED)
        if bus := os.environ.get("DBUS_SESSION_BUS_ADDRESS"):
            lasting.environment["DBUS_SESSION_BUS_ADDRESS"] = bus
    await asyncio.to_thread(_tidy, profile)
    return lasting


async def _has_keyring(profile: Path) -> bool:
    """Chromium deletes the cookies that it cannot decrypt, so it must not start without their keyring."""
    needed = await asyncio.to_thread(_keyring_of, profile)
    try:
        present = await vault.read(_KEYRING_ACCOUNT)
        if present is None and needed is None:
            await vault.write(_KEYRING_ACCOUNT, present := secrets.token_hex(8))
    except vault.NoKeyring:
        if needed is None:
            return False
        raise BrowserError(
            f"The sign-ins of the profile “{profile.name}” are encrypted with a keyring that is locked or "
            "not running; unlock it, or use another profile."
        ) from None
    if needed is None:
        await asyncio.to_thread(write_atomically, profile / _KEYRING_FILE, present or "")
    elif needed != present:
        raise BrowserError(
            f"The sign-ins of the profile “{profile.name}” are encrypted with another keyring than this one; "
            "go back to that one, or remove the profile and sign in again."
        )
    return True


def _keyring_of(profile: Path) -> str | None:
    with writing_to(profile), suppress(FileNotFoundError):
        return (profile / _KEYRING_FILE).read_text(errors="replace").strip()
    return None


def forget_pages(profile: Path) -> None:
    """Remove what Chromium noted of the pages that it showed, as far as can be. It must have ended."""
    own = (path for name in (*_LEFTOVERS, *_TRACES) for path in (profile / "Default").glob(name))
    for path in (*own, profile / "segmentation_platform"):
        with suppress(OSError):
            shutil.rmtree(path) if path.is_dir() else path.unlink()


def _tidy(profile: Path) -> None:
    folder = profile / "Default"
    with writing_to(profile):
        profile.mkdir(mode=0o700, parents=True, exist_ok=True)
        for name in _LEFTOVERS:
            with suppress(FileNotFoundError):
                shutil.rmtree(folder / name)
    preferences = {}
    with suppress(OSError, ValueError):
        preferences = json.loads((folder / "Preferences").read_bytes())
    for name, value in {**PREFERENCES, **_GOING_ON}.items():
        preferences[name] = {**preferences.get(name, {}), **value} if isinstance(value, dict) else value
    write_atomically(folder / "Preferences", json.dumps(preferences))
