"""The window, the server and the command line, each in its own process, on one home at once."""

import asyncio
import json
import signal

import httpx

from tests.support import endless
from tests.support.loop import until
from tests.support.proxies import HELLO
from tests.support.site import Site


async def test_each_sees_the_others_runs_and_a_command_stops_the_windows(
    open_window, scripted, started, model_flags
):
    async def command(*arguments):
        printed, _ = await asyncio.to_thread((process := started(*arguments)).communicate, timeout=150)
        return process.returncode, json.loads(printed)

    plainly = ["--depth", 0, "--checks", 0, "--no-code", *model_flags]
    server = started("serve", "--port", 0, *plainly)
    url = json.loads(await asyncio.to_thread(server.stdout.readline))["url"]
    with Site({"/notes": endless.article}) as site:
        wish = {"topic": endless.TOPIC, "start": f"{site.url}/notes?0", "until_stopped": True, "tabs": 1}
        window = await open_window(explore=wish, **scripted.choice)
        live = await until(lambda: window.panes.explore.live)
        record = (await until(lambda: live.exploration)).record
        await until(lambda: record.discoveries, 120)
        async with httpx.AsyncClient(timeout=150) as client:
            (code, asked), served = await asyncio.gather(
                command("ask", "Hello", *plainly),
                client.post(f"{url}/v1/chat/completions", json={"messages": HELLO}),
            )
        assert (code, asked["answer"], served.status_code) == (0, "Hello there.", 200)
        code, refused = await command("runs", "resume", record.run)
        assert code == 2 and "still going" in refused["error"]
        assert (await command("runs", "stop", record.run))[0] == 0
        (result,) = await until(lambda: window.results, 120)
    server.send_signal(signal.SIGTERM)
    assert await asyncio.to_thread(server.wait, 60) == 0
    runs = {each.kind: each.status for each in await window.panes.engine.runs.listings()}
    assert runs == {"explore": "stopped", "ask": "done", "serve": "done"}
    (entry,) = (await command("journal", "list"))[1]["entries"]
    assert (entry["path"], entry["discoveries"]) == (str(result.entry), len(record.discoveries))
