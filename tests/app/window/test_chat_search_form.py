"""The options of a deep search, in the Chat pane of the real window."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from deepthink.engine.reasoning.deep.profiles import Profiles
from tests.app.window.chatting import Chat
from tests.app.window.driver import click, enter
from tests.app.window.searching import form_for, planned
from tests.support.loop import until


@pytest.fixture
def chat(window):
    return Chat(window)


async def test_adaptive_has_no_iterations_and_is_not_refused_for_those_of_branches(chat):
    enter((await form_for(chat, "branches")).fields.controls["iterations"], "2")
    assert "iterations" not in (await form_for(chat, "adaptive")).fields.controls
    assert (await planned(chat)).start.isVisible()
    assert chat.pane.setup.search["iterations"] == 2


async def test_only_a_profile_that_can_work_is_saved(chat, home):
    form = await form_for(chat, "tournament")
    enter(form.fields.controls["n"], "5")
    enter(form.fields.controls["k"], "3")
    form.fields.controls["tests"].setPlainText("assert answer")
    click(form.saving.begin)
    enter(form.saving.name, "odd")
    await until(lambda: form.remark.text)
    assert "“Opponents”" in form.remark.text and "odd" not in Profiles(home).names()
    enter(form.fields.controls["k"], "2")
    enter(form.saving.name, "even")
    await until(lambda: form.profile.value == "even")
    assert Profiles(home).get("even").options["tournament"]["examples"]


async def test_examples_can_be_turned_off_and_open_problems_listed(chat):
    form = await form_for(chat, "tournament")
    click(form.fields.controls["examples"])
    await until(form._showing.done)
    assert chat.pane.setup.search == {"examples": False} and not form.fields.controls["examples"].isChecked()
    click(form.fields.controls["examples"])
    box = (await form_for(chat, "evolve")).fields.controls["try_on"]
    for problem in ("Why?", "How?"):
        QTest.keyClicks(box, problem)
        QTest.keyClick(box, Qt.Key.Key_Return)
        await until(form._showing.done)
    assert chat.pane.setup.search == {"try_on": ["Why?", "How?"]}
    assert (await planned(chat)).start.isVisible()
