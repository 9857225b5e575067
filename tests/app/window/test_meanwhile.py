"""What the user does while something is awaited is neither undone nor taken for something else."""

import asyncio
import logging
import sys
import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest

from deepthink.agent.chat.turn import Turn
from deepthink.agent.recall import digest
from deepthink.app.window.chat import tray
from deepthink.engine import error_log
from deepthink.engine.errors import InputError
from tests.app.window.chatting import Chat, stored_conversation
from tests.app.window.driver import CONTROL, button_in, click
from tests.app.window.journalling import shown, titles, write_report
from tests.support.loop import until


async def refuse(*_arguments, **_options):
    raise InputError("It cannot be sent.")


@pytest.fixture
def hold(monkeypatch):
    """Keeps an async function from beginning until the event that this gives is set."""
    events = []

    def hold(owner, name, instead=None):
        async def held(*arguments, **options):
            await event.wait()
            return await work(*arguments, **options)

        work, event = instead or getattr(owner, name), asyncio.Event()
        monkeypatch.setattr(owner, name, held)
        events.append(event)
        return event

    yield hold
    for event in events:
        event.set()


@pytest.mark.parametrize("comes_back", [False, True])
async def test_a_picture_stays_with_the_conversation_it_was_given_to(window, hold, comes_back):
    chat, picture = Chat(window), QImage(8, 8, QImage.Format.Format_RGB32)
    picture.fill(0)
    prepared = hold(tray, "prepared")
    chat.composer.tray.attach([picture])
    await chat.open(await stored_conversation(chat.engine, 2))
    if comes_back:
        chat.pane.new()
    prepared.set()
    await until(lambda: chat.composer.tray.is_ready)
    assert len(chat.composer.draft.images) == comes_back
    chat.pane.new()
    assert len(chat.composer.draft.images) == 1


@pytest.mark.parametrize("is_edit", [False, True])
async def test_a_message_that_is_refused_comes_back_beside_the_next(window, hold, is_edit):
    chat, refused = Chat(window), hold(Turn, "sending", refuse)
    await chat.open(await stored_conversation(chat.engine, 2))
    if is_edit:
        click(chat.thread.rows[0].edit)
        await until(lambda: chat.composer.draft.instead_of)
    chat.write("The first")
    QTest.keyClicks(chat.composer.box, "The next")
    refused.set()
    await chat.replied()
    assert chat.composer.draft.text == ("The first" if is_edit else "The first\n\nThe next")
    if is_edit:
        window.press(Qt.Key.Key_Escape)
        assert chat.composer.draft.text == "The next"


async def test_a_message_that_is_refused_out_of_sight_says_why(window, hold, monkeypatch):
    chat, refused = Chat(window), hold(Turn, "sending", refuse)
    await chat.open(await stored_conversation(chat.engine, 2))
    chat.write("The first")
    chat.pane.new()
    with monkeypatch.context() as patch:
        patch.setattr(logging.getLogger(), "handlers", [])
        for owner in (sys, threading):
            patch.setattr(owner, "excepthook", owner.excepthook)
        error_log.install(window.session.mishaps.tell)
        refused.set()
        await until(lambda: "It cannot be sent." in window.session.mishaps.bar.text.text())


@pytest.mark.parametrize("pane", ["chat", "journal"])
async def test_a_digest_does_not_interrupt_typing(window, hold, pane):
    await write_report(window.panes.engine)
    journal, written = await shown(window, "Dances"), hold(digest, "write_digest")
    click(button_in(journal, " Digest"))
    await asyncio.sleep(0.05)
    box = Chat(window).composer.box if pane == "chat" else journal.reader.notes.box
    box.setFocus()
    QTest.keyClicks(box, "Half a")
    written.set()
    await until(lambda: not journal.digesting.is_busy and len(titles(journal)) == 2)
    await asyncio.sleep(0.5)
    assert box is window.shell.focusWidget()


async def test_a_question_that_waited_for_its_picture_takes_no_focus_from_another_pane(window, hold):
    chat, picture = Chat(window), QImage(8, 8, QImage.Format.Format_RGB32)
    picture.fill(0)
    prepared = hold(tray, "prepared")
    hold(Turn, "sending", refuse).set()
    chat.pane.ask("What is this?", [picture])
    window.press(Qt.Key.Key_1, CONTROL)
    prepared.set()
    await until(chat.view.failure.cause.text)
    assert window.shell.form.topic.hasFocus()


async def test_a_model_that_has_replied_takes_no_focus_from_another_pane(open_window, hold):
    async def reply(*_arguments, **_options):
        return "Hello.", None

    window = await open_window()
    chooser, replied = window.panes.welcome.chooser, hold(window.panes.engine, "use_model", reply)
    click(chooser.use)
    await until(chooser.cancel.isVisible)
    window.press(Qt.Key.Key_1, CONTROL)
    replied.set()
    await until(chooser.use.isEnabled)
    assert window.shell.form.topic.hasFocus()
