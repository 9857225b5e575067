"""The agent in the Chat pane of the real window, and its tools in Settings."""

import sys

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from deepthink.agent.tools.made import Made, MadeTools
from deepthink.app.window.settings.servers import server_at
from deepthink.app.window.widgets.words import Words
from deepthink.engine.errors import InputError
from tests.app.window.acting import agent_that, card_in, grant, todo
from tests.app.window.chatting import Chat
from tests.app.window.driver import CONTROL, button_in, click, enter
from tests.support.loop import until

SERVER = """import json, sys
for line in sys.stdin:
    asked = json.loads(line)
    results = {
        "initialize": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}},
                       "serverInfo": {"name": "pond", "version": "1"}},
        "tools/list": {"tools": [{"name": "count_ducks", "inputSchema": {"type": "object"}}]},
    }
    if "id" in asked:
        known = results.get(asked["method"])
        said = {"result": known} if known else {"error": {"code": -32601, "message": "Unknown"}}
        print(json.dumps({"jsonrpc": "2.0", "id": asked["id"], **said}), flush=True)
"""


@pytest.fixture
def chat(window):
    return Chat(window)


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "project").mkdir()
    (folder / "notes.txt").write_text("Apples: 2\nTotal: 3\n")
    (folder / "old.txt").write_text("Stale\n")
    return folder


@pytest.fixture
def unconfined(monkeypatch):
    """As on a system without bubblewrap, where each command needs approval."""
    monkeypatch.setattr("deepthink.agent.tools.commands.is_confined", lambda _workspace: False)


async def test_its_changes_are_shown_and_undone_also_after_a_restart(
    chat, scripted, folder, open_window, home
):
    scripted.script["chat"] = agent_that(
        todo("doing", "pending", "pending"),
        ("edit_file", {"path": "notes.txt", "old": "Total: 3", "new": "Total: 2"}),
        ("manage_files", {"operation": "delete", "path": "old.txt"}),
        ("write_file", {"path": "new.txt", "content": "Fresh\n"}),
        todo("done", "done", "done"),
    )
    click(chat.composer.agent)
    chat.composer.granting.grant(str(home.data))
    await until(chat.composer.granting.problem.isVisible)
    await grant(chat, folder)
    reply = await chat.send("Correct the notes")
    assert reply.text.toPlainText() == "It is done." and reply.trace.folds["agent/turn2/call1"].head.ok
    id = chat.pane.id
    await chat.window.close()

    chat = Chat(await open_window(**scripted.choice))
    await chat.open(id)
    edits = await until(lambda: chat.last.exhibits.edits)
    assert chat.composer.agent.isChecked() and chat.pane.setup.grant.folders == (str(folder),)
    assert chat.last.exhibits.todos.heading.text() == "To do · 3 of 3 done"
    await until(edits.undo_all.isEnabled)
    click(edits.folds[0].head)
    assert "-Total: 3\n+Total: 2" in edits.folds[0].body.toPlainText()
    edited, deleted, _ = edits.undos
    click(deleted)
    await until(lambda: deleted.text() == "Undone")
    assert (folder / "old.txt").read_text() == "Stale\n" and edited.isEnabled()
    (folder / "new.txt").write_text("My own words\n")
    click(edits.undo_all)
    click(edits.undo_all)
    await until(lambda: "new.txt" in edits.remark.text and edited.text() == "Undone")
    assert (folder / "notes.txt").read_text().endswith("Total: 3\n")
    assert (folder / "new.txt").read_text() == "My own words\n"


async def test_a_command_waits_for_approval_which_enter_never_gives(
    chat, scripted, folder, window, unconfined
):
    program = "if True:\n    open('{}', 'w').close()"
    scripted.script["chat"] = agent_that(
        *(("run_command", {"command": program.format(name), "language": "python"}) for name in ("no", "yes"))
    )
    await grant(chat, folder)
    chat.write("Make the files")
    reply = await chat.begun()
    card = await card_in(reply)
    assert any("if True:\n    open(" in each.text for each in card.findChildren(Words))
    assert not card.always.isVisible() and [each.head.is_running for each in reply.trace.folds.values()] == [
        True
    ]
    for _ in range(5):
        window.press(Qt.Key.Key_Backtab)
    assert card.once.hasFocus()
    window.press(Qt.Key.Key_Return)
    assert card.once.isEnabled()
    window.press(Qt.Key.Key_N, CONTROL)
    window.press(Qt.Key.Key_1, CONTROL)
    assert window.shell.call.isVisible() and window.shell.buttons["chat"].is_marked
    click(window.shell.call.remedy)
    reply = await chat.begun()
    click((card := await card_in(reply)).deny)
    await until(lambda: reply.live.approval not in (None, card))
    click((await card_in(reply)).once)
    await chat.replied()
    assert (folder / "yes").exists() and not (folder / "no").exists()
    assert not window.shell.buttons["chat"].is_marked


async def test_a_subagents_calls_are_set_in_and_its_answer_is_no_draft(chat, scripted, folder, unconfined):
    main = agent_that(("subagent", {"task": "Count the apples"}), ("run_command", {"command": "echo hello"}))
    own = agent_that(("read_file", {"path": "notes.txt"}), ending="There are two.")
    scripted.script["chat"] = lambda call: (main if "Delegate" in str(call["messages"]) else own)(call)
    await grant(chat, folder)
    chat.write("Delegate it")
    await card_in(reply := await chat.begun())
    indents = {each.head.text(): each.contentsMargins().left() for each in reply.trace.folds.values()}
    assert indents["read_file"] > indents["subagent"] == indents["run_command"]
    assert not reply.live.draft.isVisible()


async def test_taking_a_folder_back_stops_it_and_it_resumes_without(chat, scripted, folder, unconfined):
    scripted.script["chat"] = agent_that(
        ("run_command", {"command": "echo hello"}), ("write_file", {"path": "late.txt", "content": "Late"})
    )
    await grant(chat, folder)
    chat.write("Say hello")
    await card_in(reply := await chat.begun())
    (remove,) = [each for each in chat.composer.granting.findChildren(type(reply.retry)) if each.isVisible()]
    click(remove)
    await chat.replied()
    assert reply.message.outcome.status == "stopped" and not await chat.engine.approvals.pending()
    click(chat.composer.agent)
    click(await until(lambda: button_in(reply, "Resume")))
    await until(lambda: "turn it on" in chat.view.failure.cause.text() and not chat.pane.replies)
    click(chat.composer.agent)
    click(button_in(reply, "Resume"))
    await chat.replied()
    assert reply.message.outcome.status == "done" and not (folder / "late.txt").exists()


async def test_tools_servers_and_written_tools_are_managed_in_settings(window, home, tmp_path):
    made = Made(
        name="double", description="Doubles.", parameters=(), language="python", source="def run(): ..."
    )
    MadeTools(home).keep(made)
    (script := tmp_path / "a server.py").write_text(SERVER)
    pane, engine = window.settings("Chat"), window.panes.engine
    tools, servers = pane.tools, pane.servers
    enter(pane.controls["tools.stop_key"], "q")
    await until(pane.problems["tools.stop_key"].isVisible)
    enter(pane.controls["tools.stop_key"], "ctrl+shift+esc")
    await until(lambda: engine.settings.tools.stop_key == "Ctrl+Shift+Esc")
    QTest.keyClicks(servers.name, "pond")
    enter(servers.place, f'"{sys.executable}" "{script}"')
    await until(lambda: servers.lines or servers.problem.text(), 90)
    assert "pond__count_ducks" in servers.state.text(), servers.problem.text()
    tools.fold.head.click()
    await until(lambda: "pond" in tools.families, 60)
    tools.families["files"].head.click()
    for name in ("web", "write_file", "pond"):
        tools.switches[name].click()
    enter(tools.models["media"], "ollama:painter")
    await until(lambda: engine.settings.tools.models == {"media": "ollama:painter"})
    assert engine.settings.tools.off == ["web", "write_file", "pond"]
    before = tools.switches["pond"]
    tools.refresh()
    await until(lambda: tools.switches["pond"] is not before)
    assert not tools.switches["pond"].isChecked()
    for shelf in (servers, pane.made):
        remove = await until(lambda shelf=shelf: button_in(shelf, "Delete"))
        remove.click()
        remove.click()
        await until(lambda shelf=shelf: not shelf.lines)
    assert not engine.settings.tools.servers and not MadeTools(home).all()


@pytest.mark.parametrize("place", ["", "ftp://host", 'run "this'])
def test_what_is_no_server_is_refused(place):
    with pytest.raises(InputError):
        server_at(place)
