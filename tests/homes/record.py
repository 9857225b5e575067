"""Records a home as this version writes it: `packaging/test.sh -n 0 tests/homes/record.py`.

It goes into the next free folder here. A home that is recorded already is never written again.
"""

import json
import shutil
import sqlite3
import tempfile
from contextlib import closing
from itertools import count
from pathlib import Path

import pytest

from deepthink.agent.chat.conversations import Conversations
from deepthink.agent.chat.messages import Setup
from deepthink.agent.chat.turn import Turn
from deepthink.engine.documents.attachments import attach
from deepthink.engine.reasoning.messages import image_url
from deepthink.engine.settings_file import change_settings
from tests.app.window.chatting import Chat
from tests.homes.looking import CHAT_DRAFT, FOLDER, QUESTION, TOPIC_DRAFT, conversations_in, looks_at
from tests.support import documents
from tests.support.inquiries import BRIDGE, written
from tests.support.loop import wait
from tests.support.model import refusal
from tests.support.tour import Tour

pytestmark = pytest.mark.timeout(900)

PARTS = (
    *("exploring", "tasks", "asking", "searching", "researching", "journal", "thinking", "schedules"),
    *("tools", "building", "batches"),
)
SKILL = "---\nname: packing\ndescription: Pack for a trip.\n---\nRoll the shirts.\n"
TOOL = {
    "name": "shout",
    "description": "Say it loudly.",
    "parameters": [{"name": "words", "type": "string"}],
    "language": "javascript",
    "source": "function run({words}) { return words.toUpperCase() }",
}
LEFT_OUT = ("locks", "*.lock", "*.sock", "deepthink.db*", "browser-profiles")


@pytest.fixture
def tmp_path():
    """A path that says nothing of whoever records the home."""
    place = Path(tempfile.gettempdir(), "deepthink-sample")
    place.mkdir()
    yield place
    shutil.rmtree(place)


def test_record(secret_service, deepthink, open_engine, open_window, scripted, home):
    tour = Tour(deepthink, scripted, home.data.parent)
    tour.go(*PARTS)
    tour.run("tools", "call", "make_tool", json.dumps(TOOL), "--approve", "all", *tour.flags)
    tour.run("secrets", "set", "https://shop.example", "password", stdin="open sesame\n")
    answers = iter(["Jupiter."])
    scripted.script["chat"] = lambda _: next(answers, refusal(400, "The model has gone."))
    tour.run("ask", QUESTION, "--strategy", "debate", "--no-code", *tour.flags)
    scripted.script["chat"] = "Hello there."
    (home.config / "skills/packing").mkdir(parents=True)
    (home.config / "skills/packing/SKILL.md").write_text(SKILL, encoding="utf-8")
    engine = wait(open_engine(**scripted.choice))
    conversation = wait(converse(engine, tour.folder))
    wait(leave_drafts(open_window, scripted, conversation))
    server = {"command": "notes-server", "args": ["--quiet"], "trusted": ["search"]}
    change_settings(home.settings, {"tools.servers.notes": server, "web.block": ["ads.example"]})

    seen = {
        "home": str(home.data),
        "commands": [[arguments, tour.run(*arguments)] for arguments in looks_at(tour.run)],
        "conversations": wait(conversations_in(engine)),
    }
    target = next(FOLDER / str(number) for number in count(1) if not (FOLDER / str(number)).exists())
    keep(home, target / "home")
    (target / "seen.json").write_text(json.dumps(seen, ensure_ascii=False) + "\n", encoding="utf-8")


async def converse(engine, folder):
    conversations = Conversations(engine)
    id = (await conversations.create(Setup(system="Be brief."))).id
    document = await attach(engine, written(folder / "attached", bridge_md=BRIDGE) / "bridge.md")
    picture = image_url(documents.photographed("Tide", "PNG"))
    await (await Turn.sending(engine, id, "What are these?", [picture], attachments=[document])).go()
    await (await Turn.sending(engine, id, "And in German?")).go()
    *_, asked, reply = await conversations.messages(id)
    await conversations.rate(reply, True)
    await (await Turn.sending(engine, id, "Und auf Deutsch, bitte? 谢谢", instead_of=asked.id)).go()
    return id


async def leave_drafts(open_window, scripted, conversation):
    window = await open_window(**scripted.choice)
    window.shell.form.topic.setText(TOPIC_DRAFT)
    chat = Chat(window)
    await chat.open(conversation)
    chat.composer.box.setPlainText(CHAT_DRAFT)
    await window.close()


def keep(home, target):
    """Of a browser profile only the folder is kept, since what is in it is Chromium's own."""
    shutil.copytree(home.data, target, ignore=shutil.ignore_patterns(*LEFT_OUT))
    for profile in home.browser_profiles.glob("*/Local State"):
        (target / profile.parent.relative_to(home.data)).mkdir(parents=True)
        (target / profile.relative_to(home.data)).write_text("{}")
    with closing(sqlite3.connect(home.database)) as database:
        database.execute("VACUUM INTO ?", [str(target / home.database.name)])
