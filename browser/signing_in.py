"""An ordinary window on a profile, for the user to sign in. Nothing drives, watches or guards it."""

import asyncio
import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil

from deepthink.browser.lasting import prepare
from deepthink.browser.launch import FLUSH_SECONDS, cannot_start, find_browser, may_sandbox
from deepthink.browser.takeover import complete_address
from deepthink.engine.errors import AddressRefused, BrowserError, InputError
from deepthink.engine.web.addresses import Origin
from deepthink.engine.workers.environment import child_environment

_FLAGS = ("--no-first-run", "--no-default-browser-check", "--disable-background-mode", "--disable-sync")
_SCREENS = ("DISPLAY", "WAYLAND_DISPLAY")
_DESKTOP = (*_SCREENS, "XAUTHORITY", "XMODIFIERS", "GTK_IM_MODULE", "GDK_SCALE", "GTK_THEME")
_NO_SCREEN = "There is no screen to open a window on; sign in from a desktop session."
_POLL_SECONDS = 0.1


def checked_address(url: str | None) -> str | None:
    try:
        if url is not None:
            Origin.of(url := complete_address(url))
    except AddressRefused as error:
        raise InputError(str(error)) from None
    return url


async def sign_in(executable: str | None, profile: Path, url: str | None) -> list[str]:
    """Returns, with any notices, when the user has closed the window. Hold the profile meanwhile."""
    url = checked_address(url)
    if sys.platform not in ("darwin", "win32") and not any(map(os.environ.get, _SCREENS)):
        raise BrowserError(_NO_SCREEN)
    program = await asyncio.to_thread(find_browser, executable)
    lasting = await prepare(profile)
    flags = [*_FLAGS, *lasting.flags, *([] if may_sandbox() else ["--no-sandbox"])]
    command = [program, f"--user-data-dir={profile}", *flags, "--", url or "about:blank"]
    desktop = {name: os.environ[name] for name in _DESKTOP if name in os.environ}
    log = profile / "window.log"
    window = _start(command, {**child_environment(), **desktop, **lasting.environment}, log)
    try:
        await _ended(window)
    finally:
        await asyncio.shield(_close(window))
    if window.returncode:
        said = await asyncio.to_thread(log.read_text, errors="replace")
        raise BrowserError(_NO_SCREEN) if "Missing X server" in said else cannot_start(program, said)
    return lasting.notices


def _start(command: list[str], environment: dict[str, str], log: Path) -> subprocess.Popen[bytes]:
    try:
        with log.open("wb") as file:
            # In a session of its own, so that Ctrl+C does not end its parts before the cookies are saved.
            return subprocess.Popen(
                command,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=file,
                stderr=file,
                start_new_session=True,
            )
    except OSError as error:
        raise cannot_start(command[0], "") from error


async def _ended(window: subprocess.Popen[bytes]) -> None:
    while window.poll() is None:  # noqa: ASYNC110 - it is another process
        await asyncio.sleep(_POLL_SECONDS)


async def _close(window: subprocess.Popen[bytes]) -> None:
    if window.poll() is not None:
        return
    # To Chromium, SIGINT is a request to quit in good order, and SIGTERM is the system going down.
    window.terminate() if sys.platform == "win32" else window.send_signal(signal.SIGINT)
    try:
        await asyncio.wait_for(_ended(window), FLUSH_SECONDS)
    except TimeoutError:
        with suppress(psutil.Error):
            for part in psutil.Process(window.pid).children(recursive=True):
                part.kill()
        window.kill()
        await _ended(window)
