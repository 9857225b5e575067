"""Finding a Chromium, starting it, and making sure that it ends."""

import asyncio
import importlib
import logging
import os
import re
import shutil
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import platformdirs
import psutil

from deepthink.browser.channel import answer
from deepthink.browser.lasting import prepare
from deepthink.browser.options import BrowserOptions
from deepthink.browser.outcome import PageError
from deepthink.browser.profile import TemporaryProfile
from deepthink.engine.errors import BrowserError, DeepthinkError
from deepthink.engine.program import IS_FROZEN, command_line, module_command
from deepthink.engine.workers.environment import child_environment

if TYPE_CHECKING:
    from playwright.async_api import BrowserContext, Playwright

_COMMANDS = ("google-chrome", "google-chrome-stable", "microsoft-edge", "chromium", "chromium-browser")
_MAC_NAMES = ("Google Chrome", "Microsoft Edge", "Chromium")
_WINDOWS_PATHS = (
    "Google/Chrome/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
    "Chromium/Application/chrome.exe",
)
_DOWNLOADS = ("chrome-linux*/chrome", "chrome-win*/chrome.exe", "chrome-mac*/*.app/Contents/MacOS/*")
_FLAGS = (
    # Without this, Chromium reaches loopback and link-local addresses around the proxy.
    "--proxy-bypass-list=<-loopback>",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--disable-auto-reload",
    "--disable-domain-reliability",
    "--disable-smooth-scrolling",
    "--deny-permission-prompts",
    "--no-pings",
)
# With these, Playwright has cookies encrypted with a key that everyone knows.
_WITHOUT_KEYRING = ("--password-store=basic", "--use-mock-keychain")
_DRIVER_GONE = "Connection closed while reading from the driver"
_CLOSE_SECONDS = 1.5
FLUSH_SECONDS = 15.0


def find_browser(executable: str | None) -> str:
    """The setting, else an installed Chrome, Edge or Chromium, else Playwright's download."""
    if executable:
        if found := shutil.which(os.path.expanduser(executable)):  # noqa: PTH111 - never raises
            return found
        raise BrowserError(
            f"The browser “{executable}” does not exist or cannot be run; correct or clear that setting."
        )
    for candidate in (*_installed(), *_downloaded()):
        if found := shutil.which(candidate):
            return found
    download = command_line([*module_command("playwright"), "install", "chromium"])
    remedy = "" if IS_FROZEN else f", or run `{download}`"
    raise BrowserError(f"No browser was found; install Chrome, Edge or Chromium{remedy}.")


def may_sandbox() -> bool:
    return not (hasattr(os, "geteuid") and os.geteuid() == 0)


def _installed() -> list[str]:
    system = sys.platform
    if system == "darwin":
        folders = ("/Applications", Path.home() / "Applications")
        return [f"{folder}/{name}.app/Contents/MacOS/{name}" for name in _MAC_NAMES for folder in folders]
    if system == "win32":
        roots = [os.environ.get(name) for name in ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")]
        return [str(Path(root, path)) for path in _WINDOWS_PATHS for root in roots if root]
    return list(_COMMANDS)


def _downloaded() -> list[str]:
    usual = platformdirs.user_cache_path("ms-playwright", appauthor=False, opinion=False)
    folder = Path(os.environ.get("PLAYWRIGHT_BROWSERS_PATH") or usual)
    found = [str(path) for pattern in _DOWNLOADS for path in folder.glob(f"chromium-*/{pattern}")]
    return sorted(found, reverse=True)


class Chromium:
    """Playwright's driver and the browser that it starts.

    The driver ignores Ctrl+C and puts the browser in a process group of its own. When this process dies, the
    driver's input closes, and it closes the browser.
    """

    def __init__(self) -> None:
        self.notices: list[str] = []
        self._preparing: asyncio.Task[Playwright] | None = None
        self._temporary: TemporaryProfile | None = None
        self._folder: Path | None = None
        self._processes: list[psutil.Process] = []
        self._lasting_context: BrowserContext | None = None

    async def start(self, options: BrowserOptions, proxy: str) -> "BrowserContext":
        executable = await asyncio.to_thread(find_browser, options.executable)
        flags = [*_FLAGS, f"--proxy-server={proxy}", f"--force-device-scale-factor={options.scale}"]
        unwanted, environment = ["--hide-scrollbars"], child_environment()
        if options.profile is not None:
            lasting = await prepare(options.profile)
            # Playwright drops an unwanted flag even from those that it is given.
            unwanted += [flag for flag in _WITHOUT_KEYRING if flag not in lasting.flags]
            flags += lasting.flags
            environment |= lasting.environment
            self.notices += lasting.notices
            self._folder = options.profile
        playwright = await self._driver(needs_profile=options.profile is None)
        from playwright.async_api import Error

        assert self._folder is not None
        try:
            context = await playwright.chromium.launch_persistent_context(
                self._folder,
                executable_path=executable,
                args=flags,
                ignore_default_args=unwanted,
                env={**environment},
                chromium_sandbox=may_sandbox(),
                handle_sigint=False,
                viewport={"width": options.width, "height": options.height},
                device_scale_factor=options.scale,
                locale=options.language,
                accept_downloads=False,
                service_workers="block",
                timeout=60_000,
            )
        except Error as error:
            raise cannot_start(executable, error.message) from error
        self._processes = await asyncio.to_thread(self._family)
        self._lasting_context = context if options.profile is not None else None
        return context

    async def attach(self, address: str) -> "BrowserContext":
        """The default context of a browser that is already running, which `stop` leaves as it is."""
        playwright = await self._driver(needs_profile=False)
        from playwright.async_api import Error

        try:
            browser = await playwright.chromium.connect_over_cdp(address, no_defaults=True, timeout=20_000)
        except Error:
            # Neither the address nor Playwright's error is repeated, since it often holds an access token.
            raise BrowserError(
                "The remote browser cannot be reached; check its address and that it is running."
            ) from None
        return browser.contexts[0]

    async def stop(self) -> None:
        self._processes = await asyncio.to_thread(self._family)
        if self._lasting_context is not None:
            # Chromium writes cookies only every half minute, and when it is closed in good order.
            with suppress(PageError):
                await answer(self._lasting_context.close(), FLUSH_SECONDS)
        if self._preparing is not None:
            with suppress(DeepthinkError):
                stopping = asyncio.create_task((await self._preparing).stop())
                await asyncio.wait([stopping], timeout=_CLOSE_SECONDS)
                if not stopping.done():
                    await asyncio.to_thread(self._kill)
                await stopping
        # Its helpers outlive it for a moment, and all of it outlives a dead driver, writing to the profile.
        await asyncio.to_thread(self._kill)
        if self._temporary is not None:
            await asyncio.to_thread(self._temporary.remove)

    async def _driver(self, *, needs_profile: bool) -> "Playwright":
        self._preparing = asyncio.create_task(self._prepare(needs_profile))
        # A driver that was cancelled half way could not be stopped.
        return await asyncio.shield(self._preparing)

    async def _prepare(self, needs_profile: bool) -> "Playwright":
        await asyncio.to_thread(_import_playwright)
        from playwright.async_api import Error, async_playwright

        if needs_profile:
            self._temporary = await asyncio.to_thread(TemporaryProfile)
            self._folder = self._temporary.path
        try:
            return await async_playwright().start()
        except (Error, OSError) as error:
            raise BrowserError("The browser's driver cannot start; install Deepthink again.") from error

    def _family(self) -> list[psutil.Process]:
        """The browser's processes. Those that were found earlier may no longer descend from this one."""
        if self._folder is None:
            return []
        # One profile's name may be the start of another's.
        own, found = re.compile(rf"{re.escape(str(self._folder))}(?![\w-])"), set(self._processes)
        for child in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                if own.search(" ".join(child.cmdline())):
                    found.add(child)
        for process in [each for each in found if is_alive(each)]:
            with suppress(psutil.Error):
                if process.parent() not in found:
                    found.update(process.children(recursive=True))
        return list(found)

    def _kill(self) -> None:
        living, due = self._family(), time.monotonic() + _CLOSE_SECONDS
        while (living := list(filter(is_alive, living))) and time.monotonic() < due:
            for process in living:
                with suppress(psutil.Error):
                    process.kill()
            time.sleep(0.01)


def is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def _import_playwright() -> None:
    importlib.import_module("playwright.async_api")
    for loop in ("asyncio", "qasync._QEventLoop"):
        logging.getLogger(loop).addFilter(_is_worth_telling)
    # Playwright hands its driver all of os.environ and has no option against it. The module that does so
    # has a different name in different versions.
    for name, module in sys.modules.copy().items():
        if name.startswith("playwright._impl.") and "get_driver_env" in vars(module):
            vars(module)["get_driver_env"] = _driver_environment


def _is_worth_telling(record: logging.LogRecord) -> bool:
    """A browser that ends leaves Playwright's own futures unread, which asyncio reports as errors."""
    error = record.exc_info[1] if record.exc_info else None
    is_leftover = type(error).__name__ == "TargetClosedError" or _DRIVER_GONE in str(error)
    return not is_leftover


def _driver_environment() -> dict[str, str]:
    return {**child_environment(), "PW_LANG_NAME": "python"}


def cannot_start(executable: str, log: str) -> BrowserError:
    if re.search("No usable sandbox|sandboxing failed|SUID sandbox", log):
        return BrowserError(
            f"{executable} cannot set up its sandbox on this system; "
            "install Chrome or your distribution's Chromium, or allow user namespaces."
        )
    if re.search("ProcessSingleton|profile appears to be in use|existing browser session", log):
        return BrowserError("The profile is open in another browser window; close that window and try again.")
    if library := re.search(r"error while loading shared libraries: ([^:\s]+)", log):
        return BrowserError(f"{executable} needs the library {library[1]}; install it and try again.")
    return BrowserError(
        f"{executable} did not start as a browser; choose a current Chrome, Edge or Chromium."
    )
