import asyncio
import gc
import os
import signal
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from deepthink.browser import launch
from deepthink.browser.launch import find_browser
from deepthink.browser.outcome import PageError
from deepthink.browser.profile import TemporaryProfile
from deepthink.browser.tabs import Tabs
from deepthink.engine.errors import BrowserError
from tests.browser.rig import Rig
from tests.support.loop import until
from tests.support.processes import is_alive

APP = """
import asyncio, signal, sys
from tests.browser.rig import Rig

async def main():
    signal.signal(signal.SIGINT, lambda *_: None)
    browser = (await Rig().launch()).browser
    print("ready", flush=True)
    await asyncio.to_thread(sys.stdin.readline)
    print((await browser.new_tab()).url, flush=True)
    await asyncio.sleep(100)

asyncio.run(main())
"""

posix_only = pytest.mark.skipif(os.name != "posix", reason="uses signals and shell scripts")


@pytest.fixture
def temporary(monkeypatch):
    # Not under tmp_path, which is too long for the path of Chromium's socket.
    with tempfile.TemporaryDirectory() as folder:
        monkeypatch.setenv("TMPDIR", folder)
        monkeypatch.setattr(tempfile, "tempdir", folder)
        yield Path(folder)


def profiles(folder):
    return list(folder.glob("deepthink-profile-*"))


def descendants(pid=None):
    return {child.pid for child in psutil.Process(pid).children(recursive=True)}


def program(path, text=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return str(path)


@posix_only
def test_a_browser_is_found_in_order(tmp_path, monkeypatch):
    monkeypatch.setattr(launch, "_installed", lambda: [str(tmp_path / "chrome")])
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path))
    with pytest.raises(BrowserError, match="install Chrome"):
        find_browser(None)
    for path in ("chromium-1200/chrome-linux64/chrome", "chrome"):
        assert program(tmp_path / path) == find_browser(None)
    assert find_browser(chosen := program(tmp_path / "chosen")) == chosen
    with pytest.raises(BrowserError, match="correct or clear"):
        find_browser(str(tmp_path / "missing"))


def test_a_profile_in_use_is_not_swept(temporary):
    first, second = TemporaryProfile(), TemporaryProfile()
    assert first.path.exists()
    first.remove()
    second.remove()
    assert profiles(temporary) == []


@posix_only
async def test_a_program_that_is_no_browser_gets_one_sentence(tmp_path, temporary):
    with pytest.raises(BrowserError, match="did not start as a browser"):
        await Rig().launch(executable=program(tmp_path / "editor", "exit 1"))
    assert profiles(temporary) == []


@pytest.mark.parametrize("processes", [1, 4])
async def test_a_cancelled_launch_leaves_nothing(temporary, processes):
    before = descendants()
    launching = asyncio.create_task(Rig().launch())
    await until(lambda: len(descendants() - before) >= processes)
    started = descendants() - before
    launching.cancel()
    with pytest.raises(asyncio.CancelledError):
        await launching
    await until(lambda: not any(map(is_alive, started | (descendants() - before))))
    assert profiles(temporary) == []


@pytest.mark.parametrize("victim", ["--remote-debugging-pipe", "run-driver"])
async def test_a_dead_browser_raises_and_closes_cleanly(temporary, victim, caplog):
    before = descendants()
    browser = (await Rig().launch()).browser
    for pid in descendants() - before:
        with suppress(psutil.NoSuchProcess):
            if victim in " ".join(psutil.Process(pid).cmdline()):
                psutil.Process(pid).kill()
    for call in (browser.current.look, lambda: browser.current.scroll("down"), browser.new_tab):
        with pytest.raises(BrowserError):
            await call()
    await browser.halt()
    await asyncio.gather(browser.close(), browser.close())
    assert profiles(temporary) == []
    browser = call = None
    gc.collect()
    assert not [each for each in caplog.records if each.levelname == "ERROR"]


async def test_a_tab_that_cannot_be_replaced_ends_the_browser(temporary, lent_driver, monkeypatch):
    async def no_page(_tabs):
        raise PageError("The page does not respond.")

    browser = (await Rig().launch()).browser
    try:
        monkeypatch.setattr(Tabs, "_new_page", no_page)
        browser.current.note_crash()
        with pytest.raises(BrowserError):
            await browser.current.look()
    finally:
        await browser.close()


@posix_only
async def test_children_get_no_keys_outlive_ctrl_c_and_die_with_the_app(temporary):
    app = await asyncio.create_subprocess_exec(
        *(sys.executable, "-c", APP),
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        env={**os.environ, "OPENAI_API_KEY": "sk-secret"},
        cwd=Path(__file__).parents[2],
        start_new_session=True,
    )
    try:
        assert await app.stdout.readline() == b"ready\n"
        environments = []
        for pid in descendants(app.pid):
            with suppress(psutil.Error):
                environments.append(psutil.Process(pid).environ())
        assert len(environments) >= 2
        assert "sk-secret" not in str(environments)
        os.killpg(app.pid, signal.SIGINT)
        app.stdin.write(b"\n")
        assert await app.stdout.readline() == b"about:blank\n"
        children = descendants(app.pid)
    finally:
        app.kill()
        await app.communicate()
    await until(lambda: not any(map(is_alive, children)))
    assert len(profiles(temporary)) == 1
    TemporaryProfile().remove()
    assert profiles(temporary) == []
