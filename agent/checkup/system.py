"""The checks of the system and the install, which need no home that opens."""

import asyncio
import ctypes
import importlib.util
import os
import pkgutil
import sys
from datetime import UTC, datetime, timedelta

from deepthink.agent.checkup import remedies
from deepthink.agent.checkup.check import Check, Lacking, checked
from deepthink.agent.workspace.confinement import bubblewrap
from deepthink.agent.workspace.toolchains import trusted_program
from deepthink.engine import error_log
from deepthink.engine.errors import DeepthinkError, WorkerError
from deepthink.engine.text import counted
from deepthink.engine.workers.worker import Worker

# It needs Qt, and so belongs to the front ends. Only a worker imports it, since Qt may abort.
_FONT_FAMILIES = "deepthink.app.window.probe:font_families"
_SCREENS = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
_DEADLINE_SECONDS = 60
_RECENT_DAYS = 7

# What Linux must bring, with Debian's package for each. All are for Qt but libgomp, for the built-in model.
_LIBRARIES = {
    "libdbus-1.so.3": "libdbus-1-3",
    "libEGL.so.1": "libegl1",
    "libfontconfig.so.1": "libfontconfig1",
    "libGL.so.1": "libgl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libgomp.so.1": "libgomp1",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}
# For each extra: its module, its package and what it is for.
_EXTRAS = {
    "ocr": ("rapidocr", "rapidocr", "reading scans with no model that sees"),
    "hotkey": ("pynput", "pynput", "the global hotkey and the desktop tools"),
    "chrome-tls": ("curl_cffi", "curl-cffi", "fetching with Chrome's TLS"),
    "cluster": ("temporalio", "temporalio", "batches on several computers"),
}


async def checks() -> list[Check]:
    trials = [
        checked("libraries", _libraries()),
        checked("window", _window()),
        checked("fonts", _fonts()),
        checked("error-log", asyncio.to_thread(_error_log)),
        checked("bubblewrap", asyncio.to_thread(_bubblewrap), "optional"),
        checked("git", asyncio.to_thread(_git), "optional"),
        *(checked(extra, asyncio.to_thread(_extra, extra), "optional") for extra in _EXTRAS),
    ]
    return list(await asyncio.gather(*trials))


async def _libraries() -> str:
    if sys.platform == "linux" and (missing := await asyncio.to_thread(_missing_libraries)):
        remedy = remedies.for_system_packages(*map(_LIBRARIES.__getitem__, missing))
        raise Lacking(f"The window or the built-in model lacks {', '.join(missing)}; {remedy}.")
    return "The system has those that the window and the built-in model need."


def _missing_libraries() -> list[str]:
    missing = []
    for name in _LIBRARIES:
        try:
            ctypes.CDLL(name)
        except OSError:
            missing.append(name)
    return missing


async def _window() -> str:
    display = {name: os.environ[name] for name in (*_SCREENS, "XAUTHORITY") if os.environ.get(name)}
    if sys.platform == "linux" and not display.keys() & _SCREENS:
        raise Lacking("There is no display here; start Deepthink from a desktop. The commands need none.")
    if await _font_families(display) is None:
        raise Lacking("It cannot be opened; install any missing libraries, and check that the display runs.")
    return "It can be opened."


async def _fonts() -> str:
    families = await _font_families({"QT_QPA_PLATFORM": "offscreen"} if sys.platform == "linux" else {})
    if families is None:
        raise Lacking("They cannot be counted until Qt loads; install the missing libraries.")
    if not families:
        remedy = remedies.for_system_packages("fonts-noto-core")
        raise Lacking(f"There are none, so the window and pages show no text; {remedy}.")
    return counted(families, "family", "families")


async def _font_families(environment: dict[str, str]) -> int | None:
    """None where Qt does not start."""
    worker = Worker("window check", environment=environment)
    try:
        return await worker.call(_in_qt, deadline=_DEADLINE_SECONDS)
    except WorkerError:
        return None
    finally:
        await worker.close()


async def _in_qt() -> int | None:
    """A worker's job. It is async so that it runs on the main thread, as Qt must."""
    try:
        return int(pkgutil.resolve_name(_FONT_FAMILIES)())
    except ImportError:
        return None


def _error_log() -> str:
    log, since = error_log.path(), datetime.now(UTC) - timedelta(days=_RECENT_DAYS)
    if recent := [time for time in error_log.times(log) if time > since]:
        raise Lacking(
            f"{counted(len(recent), 'unexpected error')} in the last {_RECENT_DAYS} days; "
            f"send {log} with a report, as it holds nothing private, or delete it."
        )
    return f"No unexpected error in the last {_RECENT_DAYS} days."


def _bubblewrap() -> str:
    if program := bubblewrap(None):
        return program
    if sys.platform != "linux":
        remedy = "it exists only on Linux"
    elif trusted_program("bwrap", None):
        remedy = "it is installed, but this system forbids it; allow user namespaces"
    else:
        remedy = remedies.for_system_packages("bubblewrap")
    raise DeepthinkError(f"For confining the agent's commands, each of which else needs approval; {remedy}.")


def _git() -> str:
    if program := trusted_program("git", None):
        return program
    raise DeepthinkError(f"For the git tool and a flow's commits; {remedies.for_system_packages('git')}.")


def _extra(extra: str) -> str:
    module, package, purpose = _EXTRAS[extra]
    if importlib.util.find_spec(module) is None:
        raise DeepthinkError(f"For {purpose}; {remedies.for_extra(extra, package)}.")
    return f"For {purpose}."
