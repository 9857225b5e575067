"""The Chat pane in the real window, with the scripted model."""

import base64
import json
import threading

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QImage, QInputMethodEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QFileDialog, QLabel

from deepthink.agent.chat.conversations import Conversations
from deepthink.agent.chat.messages import Outcome
from deepthink.app.window.widgets.words import Words
from deepthink.engine.models.providers import Choice
from tests.app.window.chatting import Chat, stored_conversation, trickle
from tests.app.window.driver import CONTROL, button_in, click, enter
from tests.support.loop import until
from tests.support.model import last_words, refusal
from tests.support.pdf import make_pdf


@pytest.fixture
def chat(window):
    return Chat(window)


@pytest.fixture
def gate(scripted):
    """The model thinks and writes half a reply, and the rest once this is set."""

    def halves():
        yield from ({"reasoning_content": "Let me see."}, "The first half, ", "so far. ")
        opened.wait()
        yield "\n\nAnd the rest." * 40

    opened = threading.Event()
    scripted.script["chat"] = lambda request: (
        trickle(halves()) if last_words(request) == "Tell me" else "In short."
    )
    yield opened
    opened.set()


async def half_written(chat):
    reply = await chat.begun()
    await until(lambda: "The first half" in reply.text.toPlainText())
    return reply


async def test_a_reply_streams_and_goes_on_out_of_sight(chat, gate, window):
    assert chat.view.empty.isVisible() and not chat.composer.send.isEnabled()
    chat.write("Tell me")
    reply, id = await half_written(chat), chat.pane.id
    assert chat.composer.halt.isVisible() and not chat.composer.draft.text
    click(reply.thinking.head)
    assert reply.thinking.body.toPlainText() == "Let me see."
    assert not window.panes.settings.chooser.use.isEnabled()
    QTest.keyClicks(chat.composer.box, "A draft")
    window.press(Qt.Key.Key_N, CONTROL)
    assert chat.view.empty.isVisible() and chat.composer.send.isVisible() and not chat.composer.draft.text
    gate.set()
    await chat.replied()
    await chat.open(id)
    assert chat.last.text.toPlainText().endswith("And the rest.") and chat.composer.draft.text == "A draft"
    assert "Not checked" in chat.last.facts.text() and window.panes.settings.chooser.use.isEnabled()


async def test_stop_keeps_what_came_and_resume_finishes_it(chat, gate, window):
    chat.write("Tell me")
    await half_written(chat)
    window.press(Qt.Key.Key_Escape)
    reply = await chat.replied()
    assert reply.message.outcome.status == "stopped" and reply.text.toPlainText().startswith("The first half")
    gate.set()
    click(await until(lambda: button_in(reply, "Resume")))
    reply = await chat.replied()
    assert len(chat.texts) == 2 and reply.text.toPlainText().count("The first half") == 1
    assert reply.message.outcome.status == "done" and not button_in(reply, "Resume")


async def test_closing_the_window_stores_the_reply_so_far(chat, gate, window, open_engine):
    chat.write("Tell me")
    await half_written(chat)
    await window.close()
    _, reply = await Conversations(await open_engine()).messages(chat.pane.id)
    assert reply.text.startswith("The first half") and reply.outcome.status == "stopped"


async def test_edit_retry_versions_thumbs_and_copy(chat, scripted):
    scripted.script["chat"] = lambda request: f"Reply {len(scripted.calls)} to {last_words(request)}"
    click((await chat.send("one")).retry)
    reply = await chat.replied()
    assert (reply.message.version, reply.message.versions) == (2, 2)
    click(reply.versions[0])
    await until(lambda: chat.texts == ["one", "Reply 1 to one"])
    click(chat.last.copy)
    assert QApplication.clipboard().text() == "Reply 1 to one"
    for won, stored in ((True, True), (False, False), (False, None)):
        shown = chat.last.message
        click(chat.last.thumbs[won])
        await until(lambda shown=shown: chat.last.message is not shown)
        assert chat.last.message.rating is stored and not chat.last.thumbs[not won].isChecked()
    chat.composer.box.setPlainText("kept aside")
    click(chat.thread.rows[0].edit)
    await until(lambda: chat.composer.draft.text == "one")
    await chat.send("two")
    assert chat.texts == ["two", "Reply 3 to two"] and chat.composer.draft.text == "kept aside"
    click(chat.thread.rows[0].versions[0])
    await until(lambda: chat.texts[0] == "one")


async def test_an_interrupted_reply_says_so_and_a_follow_up_is_sent(chat, scripted):
    conversations = Conversations(chat.engine)
    id, parent = (await conversations.create()).id, None
    for role, run in (("user", None), ("assistant", "lost"), ("user", None), ("assistant", "ended")):
        parent = await conversations.add(id, parent, role, "" if run else "Why?", run=run)
    await conversations.finish("ended", "Because.", Outcome(status="done", follow_ups=("And then?",)))
    await chat.open(id)
    click(await until(lambda: button_in(chat.thread.rows[1], "Resume")))
    await until(chat.view.failure.isVisible)
    click(chat.last.chips[0])
    reply = await chat.replied()
    assert chat.texts[-2:] == ["And then?", "Hello there."] and reply.trace is None


async def test_enter_sends_but_not_with_shift_or_during_ime_input(chat):
    box = chat.composer.box
    QTest.keyClicks(box, "a")
    QTest.keyClick(box, Qt.Key.Key_Return, Qt.KeyboardModifier.ShiftModifier)
    QApplication.sendEvent(box, QInputMethodEvent("に", []))
    QTest.keyClick(box, Qt.Key.Key_Return)
    assert not chat.pane.replies and box.toPlainText().startswith("a\n")


async def test_a_failure_names_its_remedy_and_loses_nothing(chat, scripted, window):
    scripted.script["chat"] = refusal(401, "No such key")
    reply = await chat.send("Hello <b>you</b>")
    assert chat.thread.rows[0].text.toPlainText() == "Hello <b>you</b>"
    await until(reply.failure.isVisible)
    click(reply.failure.remedy)
    assert window.panes.settings.isVisible()
    window.press(Qt.Key.Key_2, CONTROL)
    await Conversations(chat.engine).delete(chat.pane.id)
    await chat.send("Still here")
    assert "deleted" in chat.view.failure.cause.text() and chat.composer.draft.text == "Still here"


async def test_the_setup_is_kept_with_its_conversation(open_window, scripted, monkeypatch):
    monkeypatch.setenv("DEEPSEEK_API_KEY", "key")
    chat = Chat(await open_window(servers=[(Choice.of("ollama"), ["tiny"])], **scripted.choice))
    options = chat.view.options
    click(chat.composer.options)
    await until(lambda: options.model.findText("ollama:tiny") > 0)
    assert options.model.findText("deepseek:", Qt.MatchFlag.MatchStartsWith) > 0
    monkeypatch.setenv("OLLAMA_HOST", "http://me:secret@127.0.0.1:9")
    enter(options.model.lineEdit(), "ollama:tiny")
    assert "password" in options.problem.text() and chat.pane.setup.model is None
    enter(options.model.lineEdit(), "openai-compat:other")
    QTest.keyClicks(options.system, "Be brief.")
    await chat.send("Hello")
    assert (
        scripted.calls[-1]["model"] == "other" and "Be brief." in scripted.calls[-1]["messages"][0]["content"]
    )
    click(chat.composer.presets.buttons["deep"])
    id = chat.pane.id
    click(chat.sidebar.new)
    assert (options.system.toPlainText(), chat.pane.setup.preset) == ("", "quick")
    await chat.pane.ended()
    setup = (await Conversations(chat.engine).get(id)).setup
    assert (setup.system, setup.preset, setup.model) == ("Be brief.", "deep", "openai-compat:other")


async def test_a_strategy_shows_drafts_a_trace_and_a_badge(chat, scripted):
    def draft():
        yield "Six sevens make it so. "
        released.wait()
        yield "\n\nAnswer: 42"

    released = threading.Event()
    scripted.script["chat"] = lambda request: trickle(draft()) if request.get("stream") else "Answer: 42"
    chat.view.options.changed.emit({"strategy": "consistency"})
    chat.write("What is 6 times 7?")
    try:
        reply = await chat.begun()
        await until(lambda: "Six sevens" in reply.live.draft.toPlainText())
        assert not reply.text.toPlainText()
    finally:
        released.set()
    await chat.replied()
    assert reply.live is None and "Agreed" in [each.text() for each in reply.findChildren(QLabel)]
    assert reply.message.outcome.how in [each.text for each in reply.findChildren(Words)]
    click(reply.trace.head)
    stage = next(iter((await until(lambda: reply.trace.folds)).values()))
    stage.head.click()
    assert "Answer: 42" in stage.body.toPlainText()


async def test_pictures_are_pasted_dropped_scaled_and_removed(chat, scripted, tmp_path):
    composer, large = chat.composer, QImage(3136, 1000, QImage.Format.Format_RGB32)
    large.fill(Qt.GlobalColor.red)
    QApplication.clipboard().setImage(large)
    composer.box.paste()
    QApplication.clipboard().clear()
    await until(lambda: composer.tray.tiles)
    large.scaled(40, 40).save(str(tmp_path / "small.png"))
    (tmp_path / "notes.txt").write_text("")
    dropped = QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(tmp_path / name) for name in ("small.png", "notes.txt")])
    nothing = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
    chat.view.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, dropped, *nothing))
    await until(lambda: composer.tray.problem.isVisible() and composer.tray.is_ready)
    assert "notes.txt" in composer.tray.problem.text() and len(composer.tray.tiles) == 2
    composer.tray.tiles[1].remove.click()
    await chat.send("What is this?")
    (url,) = [part["image_url"]["url"] for part in last_words(scripted.calls[-1]) if part["type"] != "text"]
    assert QImage.fromData(base64.b64decode(url.partition(",")[2])).size().toTuple() == (1568, 500)
    await until(lambda: (tiles := chat.thread.rows[0].tiles) and not tiles[0].image.isNull())
    assert not composer.tray.tiles


@pytest.mark.qt_log_ignore("propagateSizeHints", extend=True)
async def test_search_rename_export_and_delete(chat, tmp_path, window):
    id, head = await stored_conversation(chat.engine, 300), chat.view.head
    QTest.keyClicks(chat.sidebar.search, "question100")
    await until(lambda: "Best matches" in chat.sidebar.list.rows)
    await chat.open(id)
    assert chat.thread.rows[100].y() == 0 and not chat.thread.is_following
    click(head.rename)
    enter(head.new_title, "Odds & ends")
    await until(lambda: head.title.text() == "Odds & ends")
    (tmp_path / "talk.json").touch()
    click(head.export)
    head.findChild(QFileDialog).fileSelected.emit(str(tmp_path / "talk.json"))
    head.findChild(QFileDialog).reject()
    assert head.sure.text() == "Replace it"
    click(head.sure)
    await until((tmp_path / "talk.json").read_bytes)
    assert len(json.loads((tmp_path / "talk.json").read_text())["messages"]) == 300
    click(head.delete)
    click(head.keep)
    assert len(await Conversations(chat.engine).all()) == 1
    click(head.delete)
    click(head.sure)
    await until(lambda: chat.view.empty.isVisible() and not chat.sidebar.list.rows)


async def test_a_long_conversation_holds_still_and_follows_only_from_the_bottom(chat, gate):
    await chat.open(await stored_conversation(chat.engine, 60))
    thread, bar = chat.thread, chat.thread.verticalScrollBar()
    assert len(thread.rows) < 12 and chat.last.geometry().bottom() + 1 == thread.viewport().height()
    for _ in range(20):
        row = next(each for each in thread.rows.values() if each.y() <= 0 <= each.geometry().bottom())
        before = row.y()
        bar.setValue(bar.value() - 200)
        assert row.y() == before + 200
    assert len(thread.rows) < 24 and thread.to_end.isVisible()
    chat.write("Tell me")
    reply = await half_written(chat)
    assert thread.is_following
    bar.setValue(bar.value() - 200)
    row = next(each for each in thread.rows.values() if each.y() <= 0 <= each.geometry().bottom())
    before = row.y()
    gate.set()
    await chat.replied()
    assert row.y() == before and not thread.is_following
    click(thread.to_end)
    assert reply.geometry().bottom() + 1 == thread.viewport().height()
    said = thread.rows[len(thread.messages) - 2]
    said.edit.setFocus()
    assert not said.edit.visibleRegion().isEmpty()
    QTest.keyClick(thread, Qt.Key.Key_Home)
    assert thread.rows[0].y() == 0


async def test_memories_are_seen_found_added_and_deleted(chat):
    await chat.send("/remember My cat is called Miso")
    click(chat.sidebar.memory)
    view = chat.pane.memory
    enter(view.note, "I cycle to work")
    await until(lambda: len(view.lines) == 2)
    QTest.keyClicks(view.search, "miso")
    await until(lambda: len(view.lines) == 1)
    remove = await until(lambda: button_in(view, "Delete"))
    click(remove)
    click(remove)
    await until(lambda: not view.lines)
    assert [each.text for each in await chat.engine.memory.all()] == ["I cycle to work"]


async def test_documents_are_pasted_sent_and_edited(chat, scripted, tmp_path):
    composer, tray, pasted = chat.composer, chat.composer.tray, QMimeData()
    files = {
        "tides.PDF": make_pdf(["Brest has 7 m."]),
        "cut.docx": b"PK\x03\x04",
        "notes.txt": b"Bring boots.",
    }
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    pasted.setUrls([QUrl.fromLocalFile(tmp_path / name) for name in files])
    composer.box.insertFromMimeData(pasted)
    assert len(tray.chips) == 3 and not composer.send.isEnabled()
    await until(composer.send.isEnabled, 60)
    assert "cut.docx is a damaged" in tray.problem.text()
    tray.chips[1].findChild(QAbstractButton).click()
    await chat.send("How high?")
    assert "Brest has 7 m." in (shown := last_words(scripted.calls[-1])) and "boots" not in shown
    assert chat.thread.messages[0].documents == ["tides.PDF"] and not tray.isVisible()
    chat.thread.rows[0].edit.click()
    await until(lambda: [file.about for file in tray.files] == ["1 page"])
    chat.pane.ask("What to bring?", [tmp_path / "notes.txt"])
    await until(lambda: "boots" in last_words(scripted.calls[-1]), 60)
    await chat.replied()
    chat.pane.ask("And this?", [tmp_path / "cut.docx"])
    await until(tray.problem.isVisible, 60)
    assert composer.draft.text == "And this?" and not chat.pane.replies


async def test_the_quick_box_leaves_a_draft_its_setup(chat):
    click(chat.composer.options)
    QTest.keyClicks(chat.view.options.system, "Be brief.")
    chat.composer.write("Half written")
    chat.pane.ask("And this?")
    assert (chat.composer.draft.text, chat.pane.setup.system) == ("Half written\nAnd this?", "Be brief.")


async def test_a_new_conversation_follows_the_preset_in_settings_until_it_is_set_up(chat, window):
    async def choose(preset):
        window.settings("Chat").choose("chat.preset", preset)
        await until(lambda: chat.engine.settings.chat.preset == preset)
        window.press(Qt.Key.Key_2, CONTROL)

    await choose("think")
    assert chat.pane.setup.preset == "think"
    click(chat.composer.presets.buttons["deep"])
    await choose("quick")
    assert chat.pane.setup.preset == "deep"
