"""What Chat, Research and the Journal hold after a restart."""

import json

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest

from deepthink.app.window.state import FILE_NAME
from tests.app.window.chatting import Chat, stored_conversation
from tests.app.window.driver import CONTROL, click
from tests.app.window.journalling import shown, write
from tests.app.window.researching import Researcher
from tests.support.loop import until


@pytest.fixture
def restart(open_window, scripted):
    async def restart(window):
        await window.close()
        return await open_window(**scripted.choice)

    return restart


def stored(home):
    """What a kill would leave."""
    return path.read_text() if (path := home.data / FILE_NAME).exists() else ""


async def test_each_conversation_keeps_its_text_attachments_and_edit(window, restart, home, tmp_path):
    chat, picture = Chat(window), QImage(8, 8, QImage.Format.Format_RGB32)
    picture.fill(0)
    (tides := tmp_path / "tides.txt").write_text("High water is at noon.")
    click(chat.composer.presets.buttons["deep"])
    chat.composer.write("Not sent yet")
    chat.composer.tray.attach([tides, picture])
    await until(lambda: len(list((home.data / "drafts").glob("*.json"))) == 2)
    images = chat.composer.draft.images
    await chat.open(id := await stored_conversation(chat.engine, 2))
    chat.composer.write("Put aside")
    click(chat.thread.rows[0].edit)
    await until(lambda: chat.composer.draft.instead_of)
    chat.composer.write("Edited")
    await until(lambda: "Edited" in stored(home))
    tides.unlink()

    chat = Chat(await restart(window))
    await until(lambda: chat.thread.rows)
    draft = chat.composer.draft
    assert (chat.pane.id, draft.text, draft.instead_of) == (id, "Edited", chat.thread.messages[0].id)
    chat.window.press(Qt.Key.Key_Escape)
    assert chat.composer.draft.text == "Put aside"
    chat.pane.new()
    draft = chat.composer.draft
    assert (draft.text, draft.images, chat.pane.setup.preset) == ("Not sent yet", images, "deep")
    assert draft.files[0].attachment.document.text == "High water is at noon."
    click(chat.composer.presets.buttons["quick"])
    click(chat.composer.send)
    await chat.replied()
    await chat.window.close()
    assert json.loads(stored(home))["chat.drafts"] == {id: {"text": "Put aside"}}
    assert not list((home.data / "drafts").iterdir())


async def test_the_research_form_and_the_open_entry_come_back(window, restart, home):
    form = Researcher(window).form
    form.suggest("Is Acme worth it?")
    form.given.add(["/papers/acme.pdf", "https://me:hunter2@acme.example/"])
    form.form.select("stock")
    form.figures.fields["price"].setText("182.5")
    form.search.click()
    form.options.plain_prose.click()
    form.take_earlier({"follows": "0123456789ab"})
    write(home, "Bees"), write(home, "Owls", day="2020-01-03")
    pane = await shown(window, "Owls")
    pane.reveal(home.journal / "Bees.md")
    await shown(window, "Bees")
    form.given.list.takeItem(1)
    before = form.values()

    window = await restart(window)
    assert (await shown(window, "Bees")).sidebar.list.current.title == "Bees"
    form = Researcher(window).form
    assert form.values() == before and form.options.isVisible() and "hunter2" not in stored(home)
    form.suggest("An example")
    window.press(Qt.Key.Key_Z, CONTROL)
    assert form.question.toPlainText() == "Is Acme worth it?"


@pytest.mark.parametrize(("in_file", "then"), [("", "Half a"), ("Half a thought", "Half a thought")])
async def test_notes_that_a_kill_kept_from_their_file_reach_it(
    window, restart, home, monkeypatch, in_file, then
):
    path = write(home, "Bees")
    pane, content = await shown(window, "Bees"), path.read_text()
    monkeypatch.setattr(pane._scribe._soon, "start", lambda: None)
    QTest.keyClicks(pane.reader.notes.box, "Half a")
    await until(lambda: "Half a" in stored(home))
    left = stored(home)
    await window.close()
    (home.data / FILE_NAME).write_text(left)
    path.write_text(content + f"\n## My notes\n\n{in_file}\n" * bool(in_file))

    pane = await shown(await restart(window), "Bees")
    await until(lambda: "journal.notes" not in stored(home))
    assert pane.reader.notes.box.toPlainText() == then and path.read_text().endswith(f"notes\n\n{then}\n")


async def test_what_is_gone_or_damaged_is_passed_over(offline_home, open_window, scripted):
    drafts = {"": {"text": "Kept", "attached": ["gone.json", 3], "instead_of": "x", "aside": []}}
    state = {f"{pane}.open": "gone" for pane in ("chat", "research", "journal")}
    state |= {"chat.drafts": drafts, "chat.new_setup": {"preset": "later", "system": "Be brief."}}
    state |= {"research.sources": [1], "research.options": {"credibility": 10**12, "depth": "deep"}}
    (offline_home.data / FILE_NAME).write_text(json.dumps(state))
    write(offline_home, "Bees")
    window = await open_window(**scripted.choice)
    chat, user = Chat(window), Researcher(window)
    await shown(window, "Bees")
    assert (chat.pane.id, chat.composer.draft.text, chat.pane.setup.system) == ("", "Kept", "Be brief.")
    assert user.pane.shown is user.form and user.form.failure.isHidden() and chat.view.failure.isHidden()
