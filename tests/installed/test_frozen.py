"""Each test reaches a library that freezing could have left without a module, a data file or a binary."""

import ast
import json
import sys
from functools import partial
from pathlib import Path

import httpx
import pytest

from deepthink.engine.settings_file import change_settings
from deepthink.engine.workers.worker import Worker
from tests.support import documents, fieldnotes, temporal
from tests.support.inquiries import BRIDGE, OPENED, honest, written
from tests.support.loop import until
from tests.support.pdf import make_pdf
from tests.support.real_models import MODEL_CACHE, SMALL_MODEL
from tests.support.site import Site
from tests.support.tour import Tour
from tests.support.wires import PROTOCOLS, WORDS, Wire

pytestmark = pytest.mark.timeout(900)

ROOT = Path(__file__).parents[2]
NOT_SHIPPED = {"componentize_py", "_typeshed"}
# These import only on their own system, or with a display.
ELSEWHERE = {"pynput", "Quartz", "winreg", "msvcrt", "fcntl", "resource", "termios", "pwd"}
IN_THE_BUILD = """
import importlib, pkgutil
def tried(name):
    try:
        importlib.import_module(name)
    except Exception as error:
        return f"{name}: {error!r}"
failed = list(filter(None, map(tried, names)))
assert not failed, failed

from deepthink.engine.modes import modes
assert len(modes.every_mode()) == count

from ddgs.engines import ENGINES
assert ENGINES["text"]

import ziamath, zoneinfo
assert "<svg" in ziamath.Latex(r"\\frac{1}{2}").svg()
zoneinfo.reset_tzpath([])
zoneinfo.ZoneInfo("Europe/Berlin")
"""


def imported_anywhere():
    for path in (
        path for top in ("app", "agent", "browser", "engine") for path in (ROOT / top).rglob("*.py")
    ):
        yield ".".join(("deepthink", *path.relative_to(ROOT).with_suffix("").parts)).removesuffix(".__init__")
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield node.module


async def test_all_that_the_source_imports_is_there(program, installed, monkeypatch):
    names = sorted(
        {name for name in imported_anywhere() if name.split(".")[0] not in NOT_SHIPPED | ELSEWHERE}
    )
    given = {"names": names, "count": len(installed("think", "--list")[1]["modes"])}
    monkeypatch.setattr(sys, "executable", program)
    worker = Worker(
        "frozen", environment={"LITELLM_LOCAL_MODEL_COST_MAP": "True", "ORT_DISABLE_TELEMETRY": "1"}
    )
    try:
        assert await worker.call(partial(eval, "__import__('sys').frozen"), deadline=60)
        await worker.call(partial(exec, IN_THE_BUILD, given), deadline=600)
    finally:
        await worker.close()


@pytest.mark.parametrize(
    "part", [part for part in Tour.PARTS if part not in ("building", "keys", "deleting")]
)
def test_the_tour(installed, scripted, tmp_path, part):
    Tour(installed, scripted, tmp_path).go(part)


def test_keys_are_kept_in_the_keyring(secret_service, installed, scripted, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHON_KEYRING_BACKEND")
    Tour(installed, scripted, tmp_path).go("keys")


def test_the_doctor_finds_the_window_and_every_extra(installed, scripted, tmp_path):
    _, result = installed("doctor", "--offline", *Tour(installed, scripted, tmp_path).flags)
    standing = {check["name"]: check["status"] for check in result["checks"]}
    assert {standing[name] for name in ("browser", "model", "sandbox", "window")} == {"ok"}, result


@pytest.mark.parametrize(
    ("language", "source"),
    [("python", "import sympy; print(sympy.factorint(391))"), ("javascript", "console.log(391 / 17)")],
)
def test_the_sandboxes_need_no_building(installed, home, language, source):
    code, result = installed(
        "tools", "call", "run_code", json.dumps({"source": source, "language": language})
    )
    assert code == 0 and "23" in result["text"]
    assert not list(home.cache.rglob("*.cwasm"))


@pytest.mark.parametrize("mode", ["constraint", "physics", "causal", "mathematics"])
def test_the_solvers(installed, mode):
    code, result = installed("think", mode, "-", stdin=json.dumps(installed("think", mode, "--example")[1]))
    assert code == 0 and result["result"]


def test_the_readers(installed, tmp_path):
    words = "The tide at Brest rose by about 7.1 metres."
    files = {
        "typed.pdf": make_pdf([words]),
        "letter.docx": documents.docx(documents.word_paragraph(words)),
        "page.html": fieldnotes.page("Tides", words).encode(),
        "scan.png": documents.photographed(words.replace(" about", "\nabout"), "PNG"),
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
        assert words in installed("read", name)[1]["text"], name


def test_a_fetch_with_the_tls_of_chrome(installed, home):
    change_settings(home.settings, {"web.transport": "chrome"})
    with Site(fieldnotes.pages()) as site:
        assert "Milky Way" in installed("read", f"{site.url}/beetles.html")[1]["text"]


def test_code_is_parsed(installed, tmp_path):
    work = written(tmp_path / "work", one_go="package one\nfunc Greet() {}\n", two_rs="fn wave() {}\n")
    _, result = installed("tools", "call", "code_report", "operation=complexity", "--workspace", work)
    assert "Greet" in result["text"] and "wave" in result["text"]


def test_a_report_is_printed(installed, scripted, tmp_path):
    scripted.script |= honest()
    own, flags = written(tmp_path / "own", bridge_md=BRIDGE), Tour(installed, scripted, tmp_path).flags
    code, _ = installed("research", OPENED, "--file", own, "--no-search", "--out", "bridge.pdf", *flags)
    assert code == 0 and (tmp_path / "bridge.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize("provider", PROTOCOLS)
def test_each_protocol_of_a_provider(installed, provider, monkeypatch):
    for name in ("OPENAI", "ANTHROPIC", "GEMINI"):
        monkeypatch.setenv(f"{name}_API_KEY", "sk-made-up")
    with Wire(provider) as wire:
        flags = [f"--{name.replace('_', '-')}={value}" for name, value in wire.choice.items()]
        assert installed("models", "test", *flags)[1].get("reply") == "".join(WORDS)


def test_the_built_in_model_explores(installed, tmp_path, monkeypatch):
    monkeypatch.setenv("DEEPTHINK_CACHE", str(MODEL_CACHE))
    how = ["--start", fieldnotes.write_to(tmp_path / "site"), "--steps", 4, "--model", SMALL_MODEL]
    code, result = installed("explore", fieldnotes.TOPIC, *how)
    assert code == 0 and result["discoveries"] and result["usage"]["calls"] and not result["notices"], result


def test_the_server_answers(installed, started, scripted, tmp_path):
    server = started("serve", "--json", "--port", "0", *Tour(installed, scripted, tmp_path).flags)
    url = json.loads(server.stdout.readline())["url"].removesuffix("/v1")
    asking = {"model": "scripted", "messages": [{"role": "user", "content": "Hello?"}]}
    assert "Hello there." in httpx.post(f"{url}/v1/chat/completions", json=asking, timeout=120).text


def test_a_host_is_told_of_the_build_and_can_start_it(program, installed, started):
    (host,) = installed("mcp", "config", "claude-desktop")[1]["hosts"]
    assert Path(host["config"]["mcpServers"]["deepthink"]["command"]).samefile(program)
    server = started("mcp")
    hello = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "test", "version": "1"},
    }
    print(
        json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}),
        file=server.stdin,
        flush=True,
    )
    assert "tools" in json.loads(server.stdout.readline())["result"]["capabilities"]


@pytest.mark.skipif(not temporal.program(), reason="needs Temporal's dev server")
def test_a_worker_takes_a_job(installed, started, scripted, tmp_path):
    jobs = written(tmp_path / "batch", jobs_csv="prompt,preset\nSay hello.,quick\n") / "jobs.csv"
    with temporal.dev_server() as address:
        started("worker", "--temporal", address, *Tour(installed, scripted, tmp_path).flags)
        (job,) = installed("batch", jobs, "--temporal", address)[1]["jobs"]
    assert job["answer"] == "Hello there."


async def test_the_window_opens_and_is_found_by_a_second_start(installed, started, home):
    window = started()
    await until(home.database.exists, 120)
    assert installed("quick") == (0, {"opened": True}) and window.poll() is None
    assert not (home.data / "errors.log").exists()
