import asyncio
import io
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, closing
from types import SimpleNamespace

import keyring
import keyring.backends.SecretService
import psutil
import pytest

from deepthink.app.cli import browser as browser_cli
from deepthink.app.cli import secrets as secrets_cli
from deepthink.browser.launch import find_browser, may_sandbox
from deepthink.browser.profiles import Profiles
from deepthink.browser.signing_in import sign_in
from deepthink.engine.errors import BrowserError, InputError, StorageError
from deepthink.engine.site_secrets import SecretName, SiteSecrets
from tests.browser.rig import Rig, in_page, ref_of
from tests.support.loop import until, wait
from tests.support.processes import is_alive
from tests.support.site import Response, Site

SIGNING_IN = Response("<title>Welcome</title>", headers={"Content-Type": "text/html", "Set-Cookie": "id=ann"})

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="uses D-Bus or X")


@pytest.fixture
def site():
    with Site({"/in": SIGNING_IN, "/": "Home"}) as site:
        yield site


@pytest.fixture
def profile(tmp_path):
    return tmp_path / "work"


@pytest.fixture
def no_keyring(monkeypatch):
    monkeypatch.setattr(keyring.core, "_keyring_backend", None)


@pytest.fixture
def screen(monkeypatch):
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("needs Xvfb and xdotool")
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        monkeypatch.setenv("DISPLAY", f":{server.stdout.readline().strip()}")
        yield
        server.terminate()


@pytest.fixture
def offline_browser(tmp_path):
    """The real browser, unable to look a name up, since no guard keeps an ordinary one from its maker."""
    script = tmp_path / "offline"
    rules = "--host-resolver-rules='MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'"
    script.write_text(f'#!/bin/sh\nexec "{find_browser(None)}" --no-proxy-server {rules} "$@"\n')
    script.chmod(0o755)
    return str(script)


@asynccontextmanager
async def running(*sites, **options):
    rig = Rig()
    for site in sites:
        rig.policy.name(site.url)
    await rig.launch(**{"conduct": "asking", **options})
    try:
        yield rig
    finally:
        await rig.browser.close()


def stored_cookies(profile):
    with closing(sqlite3.connect(next(profile.rglob("Cookies")))) as database:
        return [value[:3] for (value,) in database.execute("SELECT encrypted_value FROM cookies")]


async def output_of(*command):
    process = await asyncio.create_subprocess_exec(*command, stdout=subprocess.PIPE)
    return (await process.communicate())[0].decode().strip()


@pytest.mark.parametrize("name", ["", "../up", "a/b", ".hidden", "a.lock", "nul", "x" * 41])
def test_a_name_cannot_leave_the_folder(tmp_path, name):
    with pytest.raises(InputError):
        Profiles(tmp_path).remove(name)


async def test_a_profile_serves_one_at_a_time(tmp_path):
    profiles, waits, order = Profiles(tmp_path / "profiles"), [], []

    async def on_wait():
        waits.append(True)

    async def use(label):
        async with Profiles(tmp_path / "profiles").held("work", on_wait):
            order.append(label)

    assert profiles.names() == []
    async with profiles.held("Work", on_wait) as path:
        assert waits == []
        assert (
            os.name != "posix" or path.stat().st_mode & 0o777 == path.parent.stat().st_mode & 0o777 == 0o700
        )
        patient, hasty = asyncio.create_task(use("patient")), asyncio.create_task(use("hasty"))
        await until(lambda: len(waits) == 2)
        hasty.cancel()
        with pytest.raises(StorageError, match="in use"):
            profiles.remove("work")
    await patient
    assert (order, profiles.names()) == (["patient"], ["work"])
    assert [profiles.remove("work"), profiles.remove("work")] == [True, False]


@linux_only
async def test_with_no_keyring_a_sign_in_lasts_but_tabs_do_not(site, profile, no_keyring):
    async with running(site, profile=profile) as rig:
        assert "No keyring" in rig.browser.notices[0]
        await rig.browser.current.open(f"{site.url}/in")
        assert not await rig.browser.is_signed_in(site.url)
    site.requests.clear()
    async with running(site, profile=profile) as rig:
        assert await rig.browser.is_signed_in(site.url)
        assert not rig.browser.private
        await rig.browser.current.open(site.url)
        assert len(rig.browser.tabs) == 1
        with pytest.raises(BrowserError, match="open in another"):
            await Rig().launch(profile=profile)
    assert (site.requests[0].headers["cookie"], "/in" in site.paths) == ("id=ann", False)


@linux_only
async def test_a_sign_in_kept_in_storage_is_noticed(site, profile, no_keyring):
    for was_stored in (False, True):
        async with running(site, profile=profile) as rig:
            for _ in range(2):
                await rig.browser.current.open(site.url)
                await in_page(
                    rig.browser.current, "localStorage.token = 1; new Promise((go) => setTimeout(go, 99))"
                )
            assert await rig.browser.is_signed_in(site.url) == was_stored


@linux_only
@pytest.mark.filterwarnings("ignore:unclosed <socket:ResourceWarning")
async def test_a_keyring_encrypts_cookies_and_a_locked_one_loses_none(site, profile, secret_service):
    async with running(site, profile=profile) as rig:
        assert rig.browser.notices == []
        await rig.browser.current.open(f"{site.url}/in")
    assert stored_cookies(profile) == [b"v11"]
    async with running(site, profile=profile) as rig:
        await rig.browser.current.open(site.url)
    assert next(each for each in site.requests if each.path == "/").headers["cookie"] == "id=ann"
    keyring.set_password("deepthink", "browser profiles", "another")
    with pytest.raises(BrowserError, match="another keyring"):
        await Rig().launch(profile=profile)
    collection = keyring.get_keyring().get_preferred_collection()
    with closing(collection.connection):
        collection.lock()
    with pytest.raises(BrowserError, match="locked"):
        await Rig().launch(profile=profile)
    assert stored_cookies(profile) == [b"v11"]


@linux_only
async def test_a_secret_is_kept_for_its_origin_and_in_no_file(tmp_path, secret_service):
    folder = tmp_path / "data"
    assert await SiteSecrets(folder).store("Shop.test/login", "password", " hunter2") == "keyring"
    secrets = SiteSecrets(folder)
    assert await secrets.names() == [SecretName("https://shop.test", "password")]
    origins = ("https://shop.test:443/", "http://shop.test", "https://www.shop.test", "about:blank")
    assert [await secrets.get(origin, "password") for origin in origins] == [" hunter2", None, None, None]
    assert not any(b"hunter2" in path.read_bytes() for path in folder.rglob("*.*"))
    assert [await secrets.forget("shop.test", "password") for _ in range(2)] == [True, False]
    assert await secrets.names() == []


async def test_with_no_keyring_a_secret_lasts_in_memory(tmp_path, no_keyring):
    secrets = SiteSecrets(tmp_path)
    assert await secrets.store("https://shop.test", "pin", "1234") == "memory"
    assert (await secrets.get("https://shop.test", "pin"), await SiteSecrets(tmp_path).names()) == (
        "1234",
        [],
    )
    for name, value in [("a b", "x"), ("pin", ""), ("pin", "a\nb")]:
        with pytest.raises(InputError):
            await secrets.store("https://shop.test", name, value)
    (tmp_path / "site-secrets.json").write_text('{"format": 2}')
    with pytest.raises(StorageError, match="newer"):
        await secrets.names()


@linux_only
def test_the_commands_keep_secrets_and_list_profiles(home, secret_service, monkeypatch):
    def run(group, *arguments, stdin=""):
        monkeypatch.setattr(sys, "stdin", io.StringIO(stdin))
        results = []
        terminal = SimpleNamespace(result=lambda data, _: results.append(data))
        # The commands start a loop of their own.
        with ThreadPoolExecutor() as thread:
            thread.submit(group.commands, list(arguments), standalone_mode=False, obj=terminal).result()
        return results[0]

    assert run(secrets_cli, "set", "shop.test", "pw", stdin="hunter2\n")["placeholder"] == "<secret:pw>"
    assert wait(SiteSecrets(home.data).get("https://shop.test", "pw")) == "hunter2"
    assert run(secrets_cli, "list") == {"secrets": [{"origin": "https://shop.test", "name": "pw"}]}
    assert run(secrets_cli, "delete", "https://shop.test/", "pw")["deleted"]
    (home.browser_profiles / "work").mkdir(parents=True)
    assert run(browser_cli, "list") == {"profiles": [{"name": "work"}]}
    assert [run(browser_cli, "delete", "work")["deleted"] for _ in range(2)] == [True, False]


@linux_only
async def test_signing_in_needs_a_screen(profile, monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    with pytest.raises(BrowserError, match="no screen"):
        await sign_in(None, profile, None)
    with pytest.raises(InputError):
        await sign_in(None, profile, "file:///")


@linux_only
@pytest.mark.parametrize("ending", ["closed", "cancelled"])
async def test_a_task_goes_on_from_a_real_window(
    site, profile, screen, secret_service, offline_browser, ending
):
    site.pages["/in"] = Response(
        "<script>fetch(`/seen/${navigator.webdriver}`)</script>", headers=SIGNING_IN.headers
    )
    before = set(psutil.Process().children(recursive=True))
    window = asyncio.create_task(sign_in(offline_browser, profile, f"{site.url}/in"))
    await until(lambda: "/seen/false" in site.paths or window.done())
    started = set(psutil.Process().children(recursive=True)) - before
    if ending == "closed":
        shown = await output_of("xdotool", "search", "--sync", "--onlyvisible", "--name", "127.0.0.1")
        await output_of("xdotool", "windowfocus", "--sync", shown.split()[0], "key", "ctrl+shift+w")
        assert await window == []
    else:
        window.cancel()
        await asyncio.wait([window])
    await until(lambda: not any(is_alive(process.pid) for process in started))
    assert stored_cookies(profile) == [b"v11"]
    site.requests.clear()
    async with running(site, profile=profile) as rig:
        await rig.browser.current.open(site.url)
    assert (site.requests[0].path, site.requests[0].headers["cookie"]) == ("/", "id=ann")


@linux_only
async def test_a_remote_browser_is_guarded_in_our_tabs_and_left_alone_in_others(tmp_path, offline_browser):
    buying = """<button onclick="fetch('/buy', {method: 'POST', keepalive: true})">Buy</button>"""
    relay = Response(
        "onfetch = (event) => event.respondWith(fetch(event.request))",
        headers={"Content-Type": "text/javascript"},
    )
    install = "<script>navigator.serviceWorker.register('/relay.js')</script>"
    polling = "<script>setInterval(() => fetch('/theirs', {method: 'POST'}), 50)</script>"
    with Site({"/": polling}) as theirs, Site({"/": f"{buying}<img src={theirs.url}/image>"}) as ours:
        ours.pages |= {"/relay.js": relay, "/install": install}
        flags = ["--headless", "--remote-debugging-port=0", f"--user-data-dir={tmp_path / 'remote'}"]
        flags += ["--password-store=basic", *([] if may_sandbox() else ["--no-sandbox"])]
        remote = await asyncio.create_subprocess_exec(
            offline_browser, *flags, theirs.url, stderr=subprocess.DEVNULL, start_new_session=True
        )

        async def still_polls():
            count = len(theirs.requests)
            return await until(lambda: len(theirs.requests) > count + 3)

        try:
            await still_polls()
            port = (tmp_path / "remote" / "DevToolsActivePort").read_text().split()[0]
            async with running(ours, cdp_url=f"http://127.0.0.1:{port}") as rig:
                tab, rig.answer = rig.browser.current, asyncio.Event().wait
                assert "local or private" in (await tab.open(theirs.url)).text
                await tab.open(f"{ours.url}/install")
                await in_page(tab, "navigator.serviceWorker.ready.then(() => 0)")
                assert (await tab.open(ours.url)).ok
                assert rig.browser.tabs == [tab]
                clicking = asyncio.create_task(tab.click(await ref_of(tab, "Buy")))
                await until(lambda: rig.asked)
                await still_polls()
            await asyncio.gather(clicking, return_exceptions=True)
            await still_polls()
            assert [request.action for request in rig.asked] == ["Send data to /buy"]
            assert "/buy" not in ours.paths and "/image" not in theirs.paths
        finally:
            os.killpg(remote.pid, signal.SIGKILL)
            await remote.wait()
    with pytest.raises(BrowserError, match="remote browser cannot be reached") as error:
        await Rig().launch(cdp_url=f"ws://127.0.0.1:{theirs.port}/?token=hidden")
    assert "hidden" not in str(error.value)
