"""The real command on an X server of the test's own: one instance, and the hotkey."""

import asyncio
import json
import shutil
import subprocess
import sys
from contextlib import ExitStack

import pytest

from deepthink.app.window.away.instance import Instance
from deepthink.engine.settings_file import change_settings
from tests.support.loop import until

COMMAND = [sys.executable, "-m", "deepthink.app.main"]

pytestmark = pytest.mark.skipif(
    not (shutil.which("Xvfb") and shutil.which("xdotool")), reason="needs Xvfb and xdotool"
)


@pytest.fixture
def start(offline_home, monkeypatch):
    with ExitStack() as stack:

        def start(*command, **more):
            process = stack.enter_context(
                subprocess.Popen(command, text=True, stdout=subprocess.PIPE, **more)
            )
            stack.callback(process.terminate)
            return process

        number = start("Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset").stdout.readline()
        monkeypatch.setenv("DISPLAY", f":{int(number)}")
        monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
        for name in ("WAYLAND_DISPLAY", "XDG_SESSION_TYPE"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", "disabled:")
        yield start


def xdotool(*arguments):
    return subprocess.run(["xdotool", *arguments], capture_output=True, text=True).stdout.split()


def windows(title):
    return xdotool("search", "--onlyvisible", "--name", f"^{title}$")


async def seldom_until(condition):
    """Each look starts a process, and many would keep the processor from what is waited for."""
    async with asyncio.timeout(120):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.4)


async def ended(process):
    await until(lambda: process.poll() is not None, 120)
    return process.returncode, process.stdout.read()


async def test_later_starts_go_to_the_one_window_which_hears_the_hotkey(start, offline_home, scripted):
    change_settings(offline_home.settings, scripted.choice)
    # What a crash leaves behind, with an id that a live Python has since been given.
    instance = Instance(offline_home.data)
    assert instance.claim()
    left = (lock := offline_home.data / "window.lock").read_bytes()
    instance.release()
    lock.write_bytes(left)

    first = start(*COMMAND)
    await seldom_until(lambda: windows("Deepthink"))
    assert await ended(start(*COMMAND)) == (0, "")
    code, printed = await ended(start(*COMMAND, "explore", "--window", "--start", "no-such-folder", "--json"))
    assert code == 2 and "no-such-folder" in json.loads(printed)["error"]
    assert len(windows("Deepthink")) == 1

    await seldom_until(lambda: windows("Deepthink quick box") or xdotool("key", "ctrl+alt+space"))
    first.terminate()
    assert (await ended(first))[0] == 0
    assert not any(instance.letters.iterdir()) and instance.claim()
    instance.release()
