"""What a conversation, the agent or a caller has read stays where it belongs."""

from types import SimpleNamespace

import pytest

from deepthink.agent.acting.grant import Grant
from deepthink.agent.chat.messages import Setup
from deepthink.agent.tools.reach import is_private
from deepthink.engine.runs.budget import Budget
from tests.agent.chat.test_conversations import Chat, Refusing
from tests.support.agents import acted, calls, tool_stages
from tests.support.model import in_turn, last_words


@pytest.fixture
def chat(engine, scripted):
    return Chat(engine)


class Finding:
    async def explore(self, _options, _parent):
        found = SimpleNamespace(note="The code is 4417.", title="Codes", link="file:///codes")
        return SimpleNamespace(pages=[1], discoveries=[found], entry=None, error=None, passed_over=0)


async def test_a_moved_journal_is_out_of_the_file_tools_reach(engine, scripted, tmp_path):
    (journal := tmp_path / "Vault" / "Deepthink").mkdir(parents=True)
    (journal / "diary.md").write_text("4417")
    await engine.change_settings({"journal.folder": str(journal)})
    scripted.script["chat"] = in_turn(
        calls("write_file", path="Deepthink/new.md", content="x"),
        calls("read_file", path="Deepthink/diary.md"),
        calls("write_file", path="beside.md", content="x"),
        "Done.",
    )
    assert [stage.ok for stage in tool_stages(await acted(engine, "Go", journal.parent))] == [
        False,
        False,
        True,
    ]


@pytest.mark.parametrize("is_from_a_file", [True, False])
async def test_what_the_agent_read_stays_out_of_a_later_search(chat, scripted, tmp_path, is_from_a_file):
    (folder := tmp_path / "work").mkdir()
    (folder / "code.txt").write_text("4417")
    await chat.set_up(chat.id, Setup(agent=is_from_a_file, grant=Grant(folders=(str(folder),))))
    reading = [calls("read_file", path="code.txt")] * is_from_a_file
    scripted.script["chat"] = in_turn(*reading, "It is 4417.")
    await chat.send("Read code.txt")
    await chat.set_up(chat.id, Setup())
    scripted.calls.clear()
    scripted.script["wish"] = {"wish": "explore", "topic": "codes"}
    await chat.send("Explore the web for more", outings=Refusing())
    assert ("4417" in last_words(scripted.calls[0])) is not is_from_a_file


@pytest.mark.parametrize(
    ("start", "private"), [("./notes", True), ("http://127.0.0.1:9/", True), ("", False)]
)
async def test_exploring_a_private_place_makes_the_conversation_private(chat, engine, start, private):
    assert "4417" in (await chat.send(f"/explore codes {start}", outings=Finding())).text
    await chat.set_up(chat.id, Setup(agent=True))
    later = await chat.send("Look that up")
    assert await is_private(engine.runs.replaying(later.run, Budget())) is private


async def test_the_agents_reasoning_neither_recalls_nor_stores_lessons(engine, scripted):
    await engine.memory.set("Lesson 1 from: gate code", "The gate code is 4417", "lesson")
    scripted.script["check"] = {"reason": "Wrong.", "passed": False}
    asking = calls("deepthink_reason", prompt="the gate code", strategy="reflexion")
    scripted.script["chat"] = in_turn(asking, *["No idea."] * 12)
    assert [stage.ok for stage in tool_stages(await acted(engine, "Go"))] == [True]
    assert "4417" not in str(scripted.calls) and len(await engine.memory.all()) == 1


async def test_a_deleted_memory_leaves_no_word_in_any_file(engine):
    await engine.memory.set("pet", "zebracanary")
    await engine.memory.delete("pet")
    assert not any(b"zebracanary" in path.read_bytes() for path in engine.home.data.glob("deepthink.db*"))
