import json
import os
import pty
import subprocess
import threading

import pytest

from tests.support.commands import COMMAND
from tests.support.site import Response, Site
from tests.support.tasks import click, done, playing, typing

FORM = """<title>Notes</title><form method=post action=/send><label>Note <input name=note></label>
<label>Password <input type=password oninput="said.textContent = value"></label><button>Send</button></form>
<p id=said></p><p>Weight: 12 kg</p><a href=/file>Report</a>"""
FILE = Response("a,b", headers={"Content-Disposition": "attachment; filename=report.csv"})


@pytest.fixture
def site():
    with Site({"/": FORM, "/send": "Thank you.", "/file": FILE}) as served:
        yield served


@pytest.fixture
def send_a_note(scripted, site, model_flags):
    scripted.script["do"] = playing([typing("Note", "Hi"), click("Send")], done("Sent."))
    return ["do", "Send the note Hi", "--start", site.url, *model_flags]


def test_a_task_is_approved_and_resumed_by_later_commands(deepthink, site, send_a_note):
    code, waiting = deepthink(*send_a_note)
    assert (code, waiting["status"], waiting["confirmed"]) == (3, "needs_approval", False)
    assert deepthink("runs", "list")[1]["runs"][0]["approval"] == waiting["approval"]
    assert deepthink("runs", "approve", "nothing")[0] == 2
    assert deepthink("runs", "approve", waiting["approval"]["id"])[0] == 0
    code, result = deepthink("runs", "resume", waiting["run"])
    assert (code, result["answer"], result["confirmed"]) == (0, "Sent.", True)
    assert [request.body for request in site.requests if request.method == "POST"] == [b"note=Hi"]


def test_at_a_terminal_it_asks_and_enter_denies(offline_home, site, send_a_note):
    ours, theirs = pty.openpty()
    streams = {"stdin": theirs, "stderr": theirs, "stdout": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, *send_a_note], **streams) as process:
        os.close(theirs)
        shown = b""
        while b"Approve?" not in shown:
            shown += os.read(ours, 4096)
        os.write(ours, b"\n")
        printed = process.stdout.read()
    os.close(ours)
    assert b"note: Hi" in shown
    assert (process.returncode, printed.startswith(b"Not confirmed")) == (1, True)
    assert "/send" not in site.paths


def test_drive_answers_each_line_and_outlives_bad_ones(offline_home, site):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, "drive"], text=True, **pipes) as process:

        def send(line):
            print(line if isinstance(line, str) else json.dumps(line), file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        opened = send({"action": "open", "url": site.url})
        refs = {element["name"]: element["ref"] for element in opened["elements"]}
        assert (opened["ok"], [tab["title"] for tab in opened["tabs"]]) == (True, ["Notes"])
        local = {"action": "open", "url": offline_home.settings.as_uri()}
        for wrong in (
            "{",
            "[]",
            {"action": "fly"},
            {"action": "click"},
            {"action": "click", "ref": 999},
            local,
        ):
            reply = send(wrong)
            assert (reply["ok"], reply["view"]) == (False, opened["view"])
        typed = send({"action": "type", "ref": refs["Password"], "text": "swordfish-77"})
        assert typed["ok"] and "swordfish" not in json.dumps(typed)
        assert "Weight: 12 kg" in send({"action": "read"})["outcome"]
        assert send({"action": "extract", "fields": ["Weight"]})["data"]["Weight"]["value"] == "12 kg"
        assert "report.csv" in send({"action": "click", "ref": refs["Report"]})["outcome"]
        assert send({"action": "click", "ref": refs["Send"]})["url"].endswith("/send")
    assert process.returncode == 0
    assert (offline_home.downloads / "report.csv").read_text() == "a,b"


def test_a_task_that_was_killed_fills_in_its_form_again_and_goes_on(
    deepthink, started, scripted, site, send_a_note
):
    first, is_thinking = playing(typing("Note", "Hi")), threading.Event()
    scripted.script["do"] = lambda request: (
        first(request) if len(scripted.calls) == 1 else is_thinking.set() or scripted.hang(request)
    )
    process = started(*send_a_note, "--approve", "all")
    assert is_thinking.wait(120)
    process.kill()
    process.wait()
    (run,) = deepthink("runs", "list")[1]["runs"]
    assert run["status"] == "interrupted"
    scripted.script["do"] = playing(click("Send"), done("Sent."))
    code, result = deepthink("runs", "resume", run["run"])
    assert (code, result.get("error"), result["confirmed"]) == (0, None, True)
    assert [request.body for request in site.requests if request.method == "POST"] == [b"note=Hi"]
