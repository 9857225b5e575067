import asyncio
import json
import os
import subprocess
import sys
from contextlib import asynccontextmanager

import httpx2
import psutil
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from deepthink.app.server.mcp import http as on_http
from deepthink.app.server.serving import serving
from deepthink.engine.settings import ServingSettings
from tests.support.hosts import ERAS, Host, larger_wins, sampler
from tests.support.loop import until, wait
from tests.support.processes import is_alive

COMMAND = [sys.executable, "-m", "deepthink.app.main", "mcp"]
QUESTION = {"prompt": "Beat Worth 8.", "depth": 0, "enableCode": False}
HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "Plain", "version": "1"}}
NOISY = """
import subprocess, sys

def shout() -> str:
    "Prints, and has a child print."
    print("from a library")
    print("from its buffer", file=sys.__stdout__)
    subprocess.run([sys.executable, "-c", "print('from a child')"])
    return "Shouted."

shout.effect = "read"
"""


async def tells_progress_and_samples(host, asked):
    told = []

    async def hear(_progress, _total, message):
        told.append(message)

    result = await host.client.call_tool("deepthink_reason", QUESTION, progress_callback=hear)
    assert (result.content[0].text, told[0], len(asked)) == ("Worth 9", "Calling deepthink_reason", 1)
    latest = (await host.read("deepthink://runs"))["runs"][0]
    assert (await host.read(f"deepthink://runs/{latest['run']}"))["answer"] == "Worth 9"


async def test_the_official_client_on_stdio(engine, tmp_path):
    (folder := tmp_path / "project").mkdir()
    arguments = [*COMMAND[1:], "--sampling", "--workspace", str(folder)]
    server = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
    asked = []
    async with Client(server, sampling_callback=sampler(larger_wins, asked)) as client:
        host = Host(client)
        assert "write_file" in await host.names()
        await tells_progress_and_samples(host, asked)
        await host("write_file", path="a.txt", content="é")
        assert (folder / "a.txt").read_bytes() == "é".encode()
        await engine.approvals.answer(await host.approval("web_search", query="eels"), "deny")
        assert "did not approve" in await host.refused("web_search", query="eels")


def test_stdout_has_only_frames_and_closing_stdin_in_mid_call_leaves_nothing(
    offline_home, scripted, tmp_path
):
    (tmp_path / "noisy.py").write_text(NOISY)
    (about := tmp_path / "noisy-1.dist-info").mkdir()
    (about / "METADATA").write_text("Name: noisy\nVersion: 1\n")
    (about / "entry_points.txt").write_text("[deepthink.tools]\nnoisy = noisy:shout\n")
    scripted.script["chat"] = scripted.hang
    flags = ["--provider", "openai-compat", "--model", "scripted", "--base-url", scripted.base_url]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    variables = os.environ | {"PYTHONPATH": str(tmp_path)}
    with subprocess.Popen([*COMMAND, *flags], env=variables, text=True, **pipes) as process:

        def send(method, params, **id):
            print(
                json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **id}), file=process.stdin
            )
            process.stdin.flush()

        try:
            send("initialize", HELLO, id=1)
            assert json.loads(process.stdout.readline())["result"]["serverInfo"]["name"] == "deepthink"
            assert not offline_home.database.exists()
            send("notifications/initialized", {})
            send("tools/call", {"name": "shout"}, id=2)
            assert json.loads(process.stdout.readline())["result"]["content"][0]["text"] == "Shouted."
            send("tools/call", {"name": "deepthink_reason", "arguments": QUESTION}, id=3)
            wait(until(lambda: scripted.calls, 120))
            children = [each.pid for each in psutil.Process(process.pid).children(recursive=True)]
            rest, log = process.communicate(timeout=60)
        finally:
            process.kill()
    assert process.returncode == 0 and all(json.loads(line)["jsonrpc"] for line in rest.splitlines())
    assert log.count("from ") == 3 and "Traceback" not in log
    assert children and not any(map(is_alive, children))


@pytest.fixture
def connect(monkeypatch):
    monkeypatch.setenv("DEEPTHINK_API_KEY", "key-of-the-tests")

    @asynccontextmanager
    async def connected(url, **options):
        async with (
            httpx2.AsyncClient(headers={"Authorization": "Bearer key-of-the-tests"}, timeout=60) as http,
            Client(streamable_http_client(url, http_client=http), **options) as client,
        ):
            yield Host(client)

    return connected


@pytest.mark.parametrize("mode", ERAS)
async def test_the_official_client_on_http(engine, scripted, connect, mode):
    asked, statuses = [], []
    engine.subscribe(lambda event: statuses.append(event.data.get("status")))
    async with serving(engine, lambda: ServingSettings(port=0)) as server:
        url = f"{server.url}/mcp"
        async with connect(
            f"{url}?sampling=on", mode=mode, sampling_callback=sampler(larger_wins, asked)
        ) as host:
            await tells_progress_and_samples(host, asked)
            await host.approval("web_search", query="eels")
        async with connect(f"{url}?tools=full", mode=mode) as host:
            assert "job_start" in await host.names() and "read_file" not in await host.names()
            scripted.script["chat"] = scripted.hang
            calling = asyncio.create_task(host("deepthink_reason", **QUESTION))
            await until(lambda: scripted.calls)
            calling.cancel()
            await until(lambda: "stopped" in statuses)
            job = await host("job_start", arguments=QUESTION)
        assert (await engine.runs.find(job["run"])).status == "running"
    assert {each.status for each in await engine.runs.listings()} == {"done", "stopped"}


async def plain_session(serve):
    """Gives a way to send requests. Unlike the official client, it holds no stream open between them."""
    http = (await serve()).http
    headers = {"Authorization": "Bearer key-of-the-tests", "Accept": "application/json, text/event-stream"}

    async def send(method, params):
        body = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        return await http.post("/mcp", json=body, headers=headers)

    headers["mcp-session-id"] = (await send("initialize", HELLO)).headers["mcp-session-id"]
    await http.post("/mcp", json={"jsonrpc": "2.0", "method": "notifications/initialized"}, headers=headers)
    return send


@pytest.mark.usefixtures("connect")
async def test_an_idle_session_ends_but_not_while_it_has_a_job(engine, serve, scripted, monkeypatch):
    monkeypatch.setattr(on_http, "_IDLE_SECONDS", 2)
    monkeypatch.setattr(on_http, "_SWEEP_SECONDS", 0.1)
    scripted.script["chat"] = scripted.hang
    busy, idle = await plain_session(serve), await plain_session(serve)
    await busy("tools/call", {"name": "job_start", "arguments": {"arguments": QUESTION}})
    await until(lambda: scripted.calls)
    await asyncio.sleep(3)
    assert [(await send("ping", {})).status_code for send in (busy, idle)] == [200, 404]

    (job,) = (each.run for each in await engine.runs.listings() if each.kind == "ask")
    await busy("tools/call", {"name": "job_cancel", "arguments": {"run": job}})
    await asyncio.sleep(3)
    assert (await busy("ping", {})).status_code == 404


@pytest.mark.usefixtures("connect")
async def test_a_body_may_be_as_large_as_on_the_other_routes(serve):
    send = await plain_session(serve)
    assert (await send("ping", {"_meta": {"padding": "x" * 5 * 2**20}})).status_code == 200
