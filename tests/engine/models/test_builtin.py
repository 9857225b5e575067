import asyncio
import json
import os
import random
import signal
import sys
from contextlib import asynccontextmanager, suppress

import httpx
import psutil
import pytest

from deepthink.engine.errors import InputError, ModelError
from deepthink.engine.models.builtin.convert import write_gguf
from deepthink.engine.models.builtin.model import BuiltinModel
from deepthink.engine.models.catalog import Machine
from deepthink.engine.models.hub import Hub, NotOnHub
from tests.support.loop import until, wait
from tests.support.processes import is_alive
from tests.support.real_models import MODEL_CACHE, SMALL_MODEL
from tests.support.site import Site
from tests.support.tiny_models import lay_out, publish, tiny_llama

OTHER_CLIENT = """
import asyncio, sys
from pathlib import Path
from deepthink.engine.models.builtin.model import BuiltinModel
from deepthink.engine.models.hub import Hub

async def main():
    model = BuiltinModel(Hub(Path(sys.argv[1])), sys.argv[2])
    served = await model.start()
    async with model.turn(False):
        print(served.base_url, flush=True)
        await asyncio.to_thread(sys.stdin.read)

asyncio.run(main())
"""


@pytest.fixture
def hub(home, tmp_path):
    return Hub(home.cache, str(tmp_path / "mirror"))


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    folder = lay_out(tmp_path_factory.mktemp("tiny"), tiny_llama())
    list(write_gguf(folder, folder / "tiny.gguf"))
    return folder / "tiny.gguf"


@pytest.fixture
def model(hub, tiny):
    model = BuiltinModel(hub, str(tiny))
    yield model
    wait(model.close())


@pytest.fixture
def large_machine(monkeypatch):
    monkeypatch.setattr(Machine, "find", lambda: Machine(cores=16, memory=64))


def servers(parent=None):
    found = set()
    for child in psutil.Process(parent).children():
        with suppress(psutil.Error):
            if "--shared" in child.cmdline():
                found.add(child.pid)
    return found


def server_of(served):
    port = httpx.URL(served.base_url).port
    for pid in servers():
        with suppress(psutil.Error):
            if any(each.laddr == ("127.0.0.1", port) for each in psutil.Process(pid).net_connections()):
                return psutil.Process(pid)
    raise AssertionError("No child listens on loopback there")


async def ask(served, text, key=None, **options):
    body = {"messages": [{"role": "user", "content": text}], "max_tokens": 1, "temperature": 0, **options}
    async with httpx.AsyncClient(timeout=120, verify=False) as client:
        headers = {"Authorization": f"Bearer {key or served.key}"}
        return await client.post(f"{served.base_url}/chat/completions", json=body, headers=headers)


@asynccontextmanager
async def other_client(hub, name):
    pipes = {"stdin": asyncio.subprocess.PIPE, "stdout": asyncio.subprocess.PIPE}
    process = await asyncio.create_subprocess_exec(
        sys.executable, "-c", OTHER_CLIENT, hub.cache, name, **pipes
    )
    try:
        yield process, (await process.stdout.readline()).decode().strip()
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.communicate()


@pytest.fixture
def real(hub):
    # Served from a cache of the test's own, so that no other run of the suite shares the server.
    model = BuiltinModel(hub, str(BuiltinModel(Hub(MODEL_CACHE), SMALL_MODEL).path))
    yield wait(model.start())
    wait(model.close())


async def test_a_dropped_request_leaves_the_server_idle(real):
    process = server_of(real)

    def busy():
        return asyncio.to_thread(process.cpu_percent, 0.3)

    endless = asyncio.create_task(ask(real, "Tell a story.", max_tokens=6000, ignore_eos=True))
    async with asyncio.timeout(30):
        while not await busy():
            pass
        endless.cancel()
        while await busy():
            pass
    assert endless.cancelled()


async def test_the_real_model_answers_and_keeps_to_a_schema(real):
    reply = await ask(real, "What is the capital of France?", max_tokens=10)
    assert "Paris" in reply.json()["choices"][0]["message"]["content"]
    schema = {"type": "object", "properties": {"pick": {"enum": ["a", "b"]}}, "required": ["pick"]}
    form = {
        "type": "json_schema",
        "json_schema": {"name": "choice", "schema": schema | {"additionalProperties": False}},
    }
    reply = await ask(real, "Pick one.", max_tokens=40, response_format=form)
    assert json.loads(reply.json()["choices"][0]["message"]["content"]) in ({"pick": "a"}, {"pick": "b"})


async def test_the_server_is_private_and_ends_with_its_client(model, hub):
    reports = []
    served = await model.start(reports.append)
    assert await model.start(reports.append) == served
    assert [each.label for each in reports] == ["Loading tiny.gguf"]
    assert (await ask(served, "Hello")).status_code == 200
    assert (await ask(served, "Hello", key="wrong")).status_code == 401
    process = server_of(served)
    assert served.key not in f"{process.cmdline()} {process.environ()} {served}"
    (holder,) = [path for path in hub.cache.rglob("*") if path.is_file() and served.key in path.read_text()]
    assert holder.parent.stat().st_mode & 0o077 == 0
    await model.close()
    await until(lambda: not is_alive(process.pid))
    assert not holder.exists()


async def test_six_prefixes_stay_cached_and_a_long_prompt_still_fits(model):
    served, letters = await model.start(), random.Random(0)

    def text(length):
        return "".join(letters.choices("abcdefgh", k=length))

    prefixes = ["You are exploring. " + text(length) for length in (80, 130, 200, 250, 300, 380)]
    for prefix in prefixes:
        await ask(served, prefix + text(50))
    for prefix in letters.choices(prefixes, k=20):
        usage = (await ask(served, prefix + text(50))).json()["usage"]
        assert usage["prompt_tokens_details"]["cached_tokens"] >= len(prefix)
    assert (await ask(served, text(4096))).json()["usage"]["prompt_tokens"] > 4096


async def test_a_server_that_died_is_started_again(model):
    first = await model.start()
    process = server_of(first)
    process.kill()
    await until(lambda: not psutil.pid_exists(process.pid))
    second = await model.start()
    assert second.key != first.key
    assert (await ask(second, "Hello")).status_code == 200


async def test_two_starts_at_once_get_one_server(model, hub, tiny):
    other = BuiltinModel(hub, str(tiny))
    first, second = await asyncio.gather(model.start(), other.start())
    assert first == second
    await other.close()


async def test_a_cancelled_start_leaves_no_server(model):
    before = servers()
    task = asyncio.create_task(model.start())
    (pid,) = await until(lambda: servers() - before)
    task.cancel()
    await until(lambda: not is_alive(pid))
    assert task.cancelled()


@pytest.mark.parametrize("killed", [False, True])
async def test_the_server_outlives_its_starter_while_another_uses_it(model, hub, tiny, killed):
    async with other_client(hub, tiny) as (starter, base_url):
        (pid,) = servers(starter.pid)
        served = await model.start()
        assert served.base_url == base_url
        starter.kill() if killed else starter.stdin.close()
        await starter.wait()
    async with model.turn(False):
        assert (await ask(served, "Hello")).status_code == 200
    await model.close()
    await until(lambda: not is_alive(pid))


async def test_a_paused_client_holds_no_turn_and_a_killed_one_no_server(model, hub, tiny):
    async def take_turn():
        async with model.turn(False):
            pass

    async with other_client(hub, tiny) as (client, _):
        (pid,) = servers(client.pid)
        turn = asyncio.create_task(take_turn())
        assert not (await asyncio.wait([turn], timeout=0.2))[0]
        os.kill(client.pid, signal.SIGSTOP)
        await turn
    await until(lambda: not is_alive(pid))


async def test_urgent_calls_pass_the_queue(model):
    order = []

    async def call(name, urgent=False):
        async with model.turn(urgent):
            order.append(name)

    async with model.turn(False):
        waiting = [asyncio.create_task(call(name)) for name in ("first", "dropped", "second")]
        await call("chat", urgent=True)
        waiting.pop(1).cancel()
    await asyncio.gather(*waiting)
    assert order == ["chat", "first", "second"]


async def test_a_damaged_file_gets_one_sentence_and_a_log(hub, tiny, tmp_path):
    damaged = lay_out(tmp_path, {"cut.gguf": tiny.read_bytes()[:2000]}) / "cut.gguf"
    with pytest.raises(ModelError, match=r"cut\.gguf could not be loaded \(see .*server\.log\)"):
        await BuiltinModel(hub, str(damaged)).start()
    assert next(hub.cache.rglob("server.log")).read_text()


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("smollm9", "no built-in model “smollm9”; use .*smollm2-1.7b"),
        ("missing.gguf", "no readable file"),
        ("{folder}", "no readable file"),
        ("{folder}/notes.gguf", "not a GGUF file"),
    ],
)
def test_a_wrong_name_or_file_is_the_users_turn(hub, tmp_path, name, message):
    (tmp_path / "notes.gguf").write_text("Some notes")
    with pytest.raises(InputError, match=message):
        BuiltinModel(hub, name.format(folder=tmp_path))


async def test_the_users_own_file_is_never_removed(model, tiny):
    with pytest.raises(InputError, match="your own file"):
        await model.remove()
    assert model.downloaded


def test_a_downloaded_model_is_chosen_first_but_never_a_toy(hub, large_machine):
    lay_out(hub.cache, {"models/smollm2-135m/model.gguf": b"GGUF"})
    assert BuiltinModel(hub, None).entry.name == "qwen3-4b"
    lay_out(hub.cache, {"models/smollm2-1.7b/model.gguf": b"GGUF"})
    assert BuiltinModel(hub, None).entry.name == "smollm2-1.7b"


async def test_a_smaller_model_is_converted_when_the_hub_has_no_ready_one(home, large_machine):
    with Site() as site:
        for name, content in tiny_llama().items():
            publish(site, "HuggingFaceTB/SmolLM2-1.7B-Instruct", name, content)
        hub, reports = Hub(home.cache, site.url), []
        with pytest.raises(NotOnHub):
            await BuiltinModel(hub, "qwen3-4b").fetch()
        model = BuiltinModel(hub, None)
        assert not model.downloaded
        await model.fetch(reports.append)
    assert (model.entry.name, model.downloaded) == ("smollm2-1.7b", True)
    assert (reports[-1].label, reports[-1].done) == ("Converting SmolLM2 1.7B Instruct", reports[-1].total)
    assert not list(home.cache.rglob("*.safetensors"))
    assert (await ask(await model.start(), "Hello")).json()["model"] == "smollm2-1.7b"
    await model.remove()
    assert not model.downloaded
