"""Each folder here is a home as an earlier release wrote it. It must open whole, and is never edited."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from deepthink.engine.store.migrations import MIGRATIONS
from tests.app.window.chatting import Chat
from tests.homes.looking import CHAT_DRAFT, FOLDER, QUESTION, TOPIC_DRAFT, conversations_in, lacking
from tests.support.loop import until, wait
from tests.support.reference import every_payload

RECORDED = sorted((path.parent for path in FOLDER.glob("*/seen.json")), key=lambda path: int(path.name))


@pytest.fixture(params=RECORDED, ids=lambda path: path.name)
def recorded(request):
    return request.param


@pytest.fixture
def seen(recorded, offline_home):
    """Puts the home in place, and gives what its own release showed."""
    shutil.copytree(recorded / "home", offline_home.data, dirs_exist_ok=True)
    return json.loads((recorded / "seen.json").read_bytes())


def test_the_commands_show_all_that_they_did(seen, recorded, deepthink, home, caplog):
    for arguments, then in seen["commands"]:
        code, now = deepthink(*arguments)
        moved = json.loads(json.dumps(now).replace(home.data.as_posix(), seen["home"]))
        assert (code, list(lacking(then, moved))) == (0, []), arguments
    assert not caplog.records
    for entry in (recorded / "home/journal").glob("*.md"):
        assert (home.journal / entry.name).read_bytes() == entry.read_bytes()


async def test_settings_conversations_and_events_are_understood(seen, open_engine):
    engine = await open_engine()
    assert (engine.settings.web.block, engine.settings.warning) == (["ads.example"], None)
    assert list(lacking(seen["conversations"], await conversations_in(engine))) == []
    kinds = every_payload()
    events = [event for run in await engine.runs.listings() for event in await engine.runs.events(run.run)]
    assert events and [event for event in events if event.payload(*kinds) is None] == []


def test_what_was_stored_can_be_used(seen, deepthink, model_flags):
    runs = deepthink("runs", "list")[1]["runs"]
    assert deepthink("journal", "search", "magnetic compass", "--no-meaning")[1]["hits"]
    assert "HELLO" in deepthink("tools", "call", "shout", "words=hello", *model_flags)[1]["text"]
    for run in runs:
        if run["status"] == "done" and run["kind"] in ("explore", "task", "research", "ask", "turn", "build"):
            code, again = deepthink("runs", "replay", run["run"])
            assert (again["status"], again["usage"]) == ("done", run["usage"]), (code, again)
    (unfinished,) = (run["run"] for run in runs if run["title"] == QUESTION)
    code, finished = deepthink("runs", "resume", unfinished, "--change-model", *model_flags)
    assert (code, finished["status"]) == (0, "done") and finished["usage"]["calls"] > 1


def test_the_window_is_as_it_was_left(seen, open_window, scripted):
    window = wait(open_window(**scripted.choice))
    (conversation,) = seen["conversations"].values()
    chat = Chat(window)
    wait(until(lambda: chat.texts))
    assert chat.texts == [message["content"] for message in conversation["messages"]]
    assert (chat.composer.box.toPlainText(), window.shell.form.topic.text()) == (CHAT_DRAFT, TOPIC_DRAFT)


def test_a_home_is_recorded_in_the_newest_format():
    address = f"{(RECORDED[-1] / 'home/deepthink.db').as_uri()}?immutable=1"
    with closing(sqlite3.connect(address, uri=True)) as database:
        (version,) = database.execute("PRAGMA user_version").fetchone()
    assert version == len(MIGRATIONS), "The database has a new format; run tests/homes/record.py."


def test_a_lost_or_changed_field_is_noticed():
    then = {"runs": [{"run": "a", "title": "Tides"}], "count": 1}
    assert list(lacking(then, {"runs": [{"run": "a", "title": "Tides", "new": 1}], "count": 1})) == []
    assert list(lacking(then, {"runs": [{"run": "b"}], "count": 1})) == [
        ".runs[0].run was 'a', and is 'b'",
        ".runs[0].title is gone",
    ]
    assert len(list(lacking(then, {"runs": [], "count": 1}))) == 1
