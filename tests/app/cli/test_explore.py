"""`deepthink explore` as a real process."""

import json
import os
import signal
from pathlib import Path

import psutil
import pytest

from tests.support import fieldnotes
from tests.support.loop import until, wait
from tests.support.processes import is_alive
from tests.support.real_models import MODEL_CACHE, SMALL_MODEL
from tests.support.site import Site


@pytest.fixture
def exploring(tmp_path):
    folder = fieldnotes.write_to(tmp_path / "notes")
    return ["explore", fieldnotes.TOPIC, "--start", folder, "--policy", "guided"]


def wait_for(process, words):
    assert any(words in line for line in process.stderr)


def test_with_no_key_the_real_built_in_model_explores_and_the_entry_can_be_found(
    deepthink_process, deepthink, exploring, monkeypatch
):
    monkeypatch.setenv("DEEPTHINK_CACHE", str(MODEL_CACHE))
    code, result = deepthink_process(*exploring, "--steps", 5, "--model", SMALL_MODEL)
    assert (code, result["status"], result["steps"], result["notices"]) == (0, "done", 5, [])
    assert result["usage"]["calls"] > 1 and result["usage"]["cost"] == 0 and "error" not in result
    first = result["discoveries"][0]
    assert first["url"] in [page["url"] for page in result["pages"]]
    assert first["quote"] in Path(result["entry"]).read_text()

    (entry,) = deepthink("journal", "search", *first["quote"].split()[:4])[1]["entries"]
    assert (entry["path"], entry["run"], entry["status"]) == (result["entry"], result["run"], "done")
    assert first["quote"] in deepthink("journal", "show", entry["id"])[1]["text"]
    (run,) = deepthink("runs", "list")[1]["runs"]
    assert (run["run"], run["kind"], run["usage"]) == (result["run"], "explore", result["usage"])
    events = deepthink("runs", "export", run["run"])[1]["events"]
    assert sum(event["type"] == "explore.step" for event in events) == 5


def test_ctrl_c_twice_gives_a_stopped_entry_without_the_model(started, exploring, model_flags, scripted):
    scripted.script["closing"] = scripted.hang
    scripted.script["pick"] = lambda call: scripted.hang(call) if len(scripted.calls) > 3 else {"choice": 1}
    process = started(*exploring, *model_flags)
    wait_for(process, "Noted discovery 1")
    for _ in range(2):
        os.killpg(process.pid, signal.SIGINT)
        wait_for(process, "Stopping")
    result = json.loads(process.stdout.read())
    assert (process.wait(), result["status"]) == (0, "stopped")
    assert "status: stopped" in Path(result["entry"]).read_text()


def test_after_kill_9_no_child_is_left_and_the_next_start_writes_the_entry(
    started, deepthink, exploring, model_flags, scripted
):
    scripted.script["pick"] = lambda call: scripted.hang(call) if len(scripted.calls) > 3 else {"choice": 1}
    process = started(*exploring, *model_flags)
    wait_for(process, "Noted discovery 1")
    assert deepthink("runs", "list")[1]["runs"][0]["status"] == "running"
    children = [child.pid for child in psutil.Process(process.pid).children(recursive=True)]
    process.kill()
    wait(until(lambda: not any(map(is_alive, children))))
    (entry,) = deepthink("journal", "list")[1]["entries"]
    assert len(children) > 3 and entry["status"] == "interrupted" and entry["discoveries"] >= 1
    assert deepthink("runs", "list")[1]["runs"][0]["status"] == "interrupted"


def test_a_dead_model_exits_1_and_still_gives_the_entry(deepthink, exploring):
    with Site() as closed:
        pass
    code, result = deepthink(
        *exploring, "--provider", "openai-compat", "--model", "m", "--base-url", closed.url
    )
    assert (code, result["status"]) == (1, "failed") and "does not answer" in result["error"]
    assert Path(result["entry"]).exists()
