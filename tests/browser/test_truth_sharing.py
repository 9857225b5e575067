"""Actions while the user decides or is in control, and beside other users of the same browser."""

import asyncio
import os
import signal
import subprocess
import sys

import pytest

from deepthink.browser import channel, navigation
from deepthink.browser.actions import running
from deepthink.browser.launch import find_browser, may_sandbox
from tests.browser.rig import Rig, in_page, ref_of
from tests.browser.truth import NEXT, seen
from tests.support.loop import until, wait
from tests.support.site import Site

FORMS = [
    "<form action=/next method=post><input name=a value=1><button>Go</button></form>",
    """<button onclick="fetch('/next', {method: 'POST', body: 'a=1'}); this.after('Sent')">Go</button>""",
]


@pytest.fixture(scope="module")
def shared_rig():
    rig = wait(Rig().launch(conduct="asking"))
    yield rig
    wait(rig.browser.close())


@pytest.mark.parametrize("html", FORMS, ids=["form", "fetch"])
async def test_no_deadline_runs_while_a_send_is_held(rig, visit, tab, monkeypatch, html):
    await visit(html, next=NEXT)
    ref = await ref_of(tab, "Go")

    async def dawdle():
        assert await tab.picture() is None
        await asyncio.sleep(4.1)
        return True

    rig.answer = dawdle
    monkeypatch.setattr(channel, "ANSWER_SECONDS", 3.5)
    monkeypatch.setattr(navigation, "RESPONSE_SECONDS", 3.5)
    monkeypatch.setattr(running, "_LONGEST_ACTION_SECONDS", 4)
    outcome = await tab.click(ref)
    assert (outcome.ok, [one.status for one in seen(outcome, "sent")]) == (True, [200]), outcome


@pytest.mark.parametrize("html", FORMS, ids=["form", "fetch"])
async def test_a_send_that_is_denied_is_not_ok(rig, visit, tab, html):
    site = await visit(html, next=NEXT)
    rig.answer = False
    outcome = await tab.click(await ref_of(tab, "Go"))
    assert (outcome.ok, [one.ok for one in seen(outcome, "sent")]) == (False, [False]), outcome
    assert ("was not sent" in outcome.text, "/next" in site.paths) == (True, False)


async def test_a_download_is_refused_without_a_folder(visit, tab):
    await visit("<a href=data:text/plain,a download=a.txt>Go</a>")
    outcome = await tab.click(await ref_of(tab, "Go"))
    assert (outcome.ok, "downloads are refused" in outcome.text) == (False, True), outcome


async def test_in_a_takeover_dialogs_wait_and_nothing_is_news(visit, browser, tab):
    await visit("Start", next=NEXT)
    browser.takeover.begin()
    await in_page(tab, "fetch('/next', {method: 'POST'}).then(() => void setTimeout(() => alert('Hello')))")
    assert (await until(lambda: tab.dialog)).message == "Hello"
    assert browser.news() == []
    await browser.takeover.end()
    assert "Start" in (await tab.look()).text


@pytest.mark.skipif(sys.platform == "win32", reason="It ends a process group")
async def test_two_runs_in_one_remote_browser_keep_to_their_own_tabs(tmp_path):
    flags = [
        "--headless",
        "--remote-debugging-port=0",
        f"--user-data-dir={tmp_path}",
        "--password-store=basic",
    ]
    flags += [
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        *([] if may_sandbox() else ["--no-sandbox"]),
    ]
    remote = await asyncio.create_subprocess_exec(
        find_browser(None), *flags, "about:blank", stderr=subprocess.DEVNULL, start_new_session=True
    )
    rigs, port = [], tmp_path / "DevToolsActivePort"
    pages = {
        "/": "<a href=/next target=_blank>Go</a>",
        "/next": """<button onclick="confirm('Sure?')">Ask</button>""",
    }
    try:
        await until(lambda: port.exists() and port.read_text())
        with Site(pages) as site:
            for _ in range(2):
                rigs.append(
                    await Rig().launch(
                        conduct="free", cdp_url=f"http://127.0.0.1:{port.read_text().split()[0]}"
                    )
                )
            one, other = (rig.browser for rig in rigs)
            rigs[0].policy.name(site.url)
            await one.current.open(site.url)
            assert seen(await one.current.click(await ref_of(one.current, "Go")), "tab")
            assert "Sure?" in (await one.current.click(await ref_of(one.current, "Ask"))).text
            await other.current.look()
            assert (len(one.tabs), len(other.tabs), other.news(), other.current.dialog) == (2, 1, [], None)
            assert (await one.current.answer_dialog(True)).ok
    finally:
        for rig in rigs:
            await rig.browser.close()
        os.killpg(remote.pid, signal.SIGKILL)
        await remote.wait()
