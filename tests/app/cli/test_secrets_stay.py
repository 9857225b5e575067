"""A key and a site secret are planted, servers repeat them, every kind of job runs, and no file has them."""

import base64
import io
import json
import tempfile
import zipfile
from pathlib import Path
from urllib.parse import parse_qs, quote, quote_plus

import httpx
import pytest

from deepthink.agent import kinds
from deepthink.agent.chat.conversations import Conversations
from deepthink.agent.chat.turn import Turn
from deepthink.agent.wiring import opened
from deepthink.app.server.serving import serving
from deepthink.engine.settings import ServingSettings
from tests.support import model
from tests.support.loop import wait
from tests.support.site import Response, Site
from tests.support.tasks import click, done, playing, typing
from tests.support.tour import Tour

KEY = "sk-canary/Qm41+zV8tLw0Xb7"
SECRET = "plum+Tr33/canary&91"
JOBS = ("exploring", "asking", "searching", "researching", "tools", "building", "batches")
SIGN_IN = """<title>Bank</title><form method=post action=/in><label>Password <input type=password name=word
oninput="said.textContent = value"></label><button>Sign in</button></form><p id=said></p>"""


def forms_of(value):
    texts = {value, quote(value, safe=""), quote(value), quote_plus(value), value.replace("&", "&amp;")}
    forms = {text.encode(encoding) for text in texts for encoding in ("utf-8", "utf-16-le", "utf-16-be")}
    # Inside longer base64 it may begin at any of three places in a group.
    return forms | {base64.b64encode(bytes(shift) + value.encode())[4:-4] for shift in range(3)}


def has_canary(content):
    if any(form in content for value in (KEY, SECRET) for form in forms_of(value)):
        return True
    if not zipfile.is_zipfile(io.BytesIO(content)):
        return False
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return any(has_canary(archive.read(name)) for name in archive.namelist())


def leaks(*folders):
    files = [path for folder in folders for path in folder.rglob("*") if path.is_file()]
    return [str(path) for path in files if has_canary(path.read_bytes())]


@pytest.fixture
def temporary(lasting_workers, monkeypatch):
    """The one worker that is given keys starts anew, so that its temporary files would be here too."""
    with tempfile.TemporaryDirectory() as folder:
        monkeypatch.setenv("TMPDIR", folder)
        monkeypatch.setattr(tempfile, "tempdir", folder)
        wait(lasting_workers[0].close())
        yield Path(folder)
        wait(lasting_workers[0].close())


@pytest.fixture
def printed(capsys, monkeypatch):
    """All that the commands write to stdout and stderr."""
    texts, read = [], capsys.readouterr

    def noting():
        texts.extend(both := read())
        return both

    monkeypatch.setattr(capsys, "readouterr", noting)
    return texts


@pytest.fixture
def bank():
    """It repeats the password as it is typed, in an address, in a title, and on a later visit."""

    def signed_in(request):
        (word,) = parse_qs(request.body.decode())["word"]
        return Response(status=303, headers={"Location": f"/account?word={quote_plus(word)}"})

    account = f"<title>Welcome {SECRET}</title><p>You are signed in. Your password is {SECRET}.</p>"
    with Site({"/": SIGN_IN, "/in": signed_in, "/account": account}) as site:
        yield site


async def chat_and_serve(choice):
    async with opened(**choice) as engine:
        await (await Turn.sending(engine, (await Conversations(engine).create()).id, "Hello")).go()
        async with serving(engine, lambda: ServingSettings(port=0)) as server, httpx.AsyncClient() as client:
            asked = {"messages": [{"role": "user", "content": "Hello"}], "stream": True}
            plainly = {"deepthink": {"depth": 0, "checks": 0, "code": False}}
            url = f"{server.url}/v1/chat/completions"
            return [(await client.post(url, json=asked | more, timeout=60)).text for more in ({}, plainly)]


@pytest.mark.timeout(600)
def test_a_planted_key_and_site_secret_reach_no_file_and_no_output(
    deepthink, secret_service, temporary, printed, scripted, bank, tmp_path, monkeypatch
):
    jobs, reply = [], model.reply
    monkeypatch.setattr(model, "reply", lambda text: reply(text, reasoning_content=f"The key is {KEY}."))

    def run(*arguments, stdin=""):
        if tour.flags[0] in arguments:
            jobs.append(arguments)
        return deepthink(*arguments, stdin=stdin)

    tour = Tour(run, scripted, tmp_path)
    tour.run("keys", "set", "openai-compat", "--base-url", scripted.base_url, stdin=KEY)
    tour.run("secrets", "set", bank.url, "word", stdin=SECRET)
    tour.go(*JOBS)
    run("think", "bayesian", "--problem", "A or B?", *tour.flags)

    scripted.script["do"] = playing([typing("Password", "<secret:word>"), click("Sign in")], done())
    signing_in = tour.run("do", "Sign in", "--start", bank.url, "--approve", "all", *tour.flags)["run"]
    tour.run("journal", "save", signing_in)
    tour.run("routine", "save", signing_in, "bank")
    tour.run("do", "Read my account", "--start", f"{bank.url}/account", *tour.flags, exits=[0, 1])
    printed += wait(chat_and_serve(scripted.choice))
    assert f"/account?word={quote_plus(SECRET)}" in bank.paths

    refused = model.refusal(418, f"No {KEY} or {quote(KEY, safe='')} or {base64.b64encode(KEY.encode())}")
    scripted.script = {"chat": refused}
    for arguments in jobs.copy():
        deepthink(*(f"{each}-again" if each == tmp_path / "adder" else each for each in arguments))
    printed += wait(chat_and_serve(scripted.choice))

    runs = tour.run("runs", "list")["runs"]
    for each in runs:
        tour.run("runs", "export", each["run"])
    for format in ("markdown", "json", "html"):
        tour.run("journal", "export", "--format", format, "--out", tmp_path / f"as {format}")
    tour.run("journal", "backup", tmp_path / "backup.zip")

    assert {each["kind"] for each in runs} >= {*kinds._CHANGEABLE, *kinds._ONLY_RETOLD}
    assert {request.headers["authorization"] for request in scripted.requests} == {f"Bearer {KEY}"}
    assert any("No … or … or" in text for text in printed)
    found = {
        "files": leaks(tmp_path, temporary),
        "output": [text[:200] for text in printed if has_canary(text.encode())],
        "prompts": sum(has_canary(json.dumps(call).encode()) for call in scripted.calls),
    }
    assert found == {"files": [], "output": [], "prompts": 0}


def test_the_search_finds_a_canary_in_each_form(tmp_path):
    with zipfile.ZipFile(tmp_path / "packed", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("member", KEY * 9)
    (tmp_path / "wide").write_bytes(f"A {SECRET}".encode("utf-16"))
    (tmp_path / "encoded").write_bytes(base64.b64encode(f"user:{SECRET}".encode()))
    (tmp_path / "address").write_text(f"?word={quote_plus(SECRET)}")
    assert len(leaks(tmp_path)) == 4
