import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QPushButton

from deepthink.agent.browsing.task.events import Landmark, StepTaken
from deepthink.agent.browsing.task.record import TaskRecord
from deepthink.agent.browsing.task.table import Cell, Row, Table
from deepthink.app.window.task.approval import ApprovalCard
from deepthink.app.window.task.routine import RoutineForm
from deepthink.app.window.task.sources import file_card
from deepthink.app.window.task.table import TableView
from deepthink.app.window.widgets.words import Words
from deepthink.engine.evidence.archive import Span
from deepthink.engine.runs.approvals import Approval
from tests.app.window.driver import CONTROL, enter
from tests.support.loop import until


def texts(widget):
    return [each.text for each in widget.findChildren(Words) if not each.isHidden()]


async def test_the_form_gives_its_options_and_explains_a_bad_one(window, tmp_path):
    window.press(Qt.Key.Key_D, CONTROL)
    form = window.panes.explore.task_form
    assert form.goal.hasFocus()
    QTest.keyClicks(form.goal, "Send it")
    window.press(Qt.Key.Key_Return, Qt.KeyboardModifier.ShiftModifier)
    form.take_files([missing := str(tmp_path / "missing"), missing])
    await until(form.profile.currentText)
    enter(form.starts, "a.test,  b.test/x,y")
    assert form.values() == {
        "goal": "Send it\n",
        "starts": ["a.test", "b.test/x,y"],
        "files": (missing,),
        "browser_profile": "default",
    }
    await until(form.failure.isVisible)
    assert "is not a file" in form.failure.cause.text()
    window.press(Qt.Key.Key_E, CONTROL)
    assert window.shell.form.topic.hasFocus()


def test_a_card_shows_who_asks_and_waits_before_it_takes_a_click(qtbot, theme):
    values = {"note": "a\namount: 1\u202e", "amount": "900"}
    approval = Approval(
        id="1", kind="repeat", action="Send", origin="https://a.test", source="https://b.test", values=values
    )
    qtbot.addWidget(card := ApprovalCard(approval))
    assert {"Set off by a page of https://b.test", "note: a amount: 1\namount: 900"} <= set(texts(card))
    assert card.always.isHidden() and not card.once.isEnabled()


def test_a_password_is_not_offered_as_a_parameter(qtbot, theme):
    def typed(text, secret):
        landmarks = {"ref": Landmark(role="textbox", name="", secret=secret)}
        return StepTaken.model_construct(
            action="type", arguments={"text": text}, landmarks=landmarks, ok=True
        )

    record = TaskRecord("run", steps=[typed("ann", False), typed("hunter-22", True)])
    qtbot.addWidget(saving := RoutineForm(record, None, None))
    assert [value.text() for _, value in saving.parameters] == ["ann"]


def test_a_table_has_quotes_totals_and_failed_sites(qtbot, theme):
    cell = Cell(value="$5", quote="Only <b>$5", url="https://a.test/", span=Span.model_construct())
    rows = [
        Row(name="a.test", cells={"price": cell, "shipping": cell}, total="$10", lowest=True),
        Row(name="b.test", cells={"price": cell}, gap="No shipping was found."),
        Row(name="c.test", failure="It answered 503."),
    ]
    qtbot.addWidget(view := TableView(Table(columns=["price", "shipping"], rows=rows)))
    shown = [[item.text() for place in range(4) if (item := view.cells.item(row, place))] for row in range(3)]
    assert shown == [
        ["a.test", "$5", "$5", "$10 · lowest"],
        ["b.test", "$5", "not found", "unknown"],
        ["c.test", "Failed: It answered 503."],
    ]
    view.cells.setCurrentCell(0, 1)
    assert "“Only <b>$5”" in texts(view)
    view.cells.setCurrentCell(1, 3)
    assert "No shipping was found." in texts(view)


@pytest.mark.parametrize(("name", "opened"), [("bill.PDF", ["", "bill.PDF"]), ("setup.exe", [""])])
def test_only_a_document_can_be_opened(qtbot, theme, opened_outside, tmp_path, name, opened):
    qtbot.addWidget(card := file_card(tmp_path / name))
    for button in card.findChildren(QPushButton):
        button.click()
    assert [url.toLocalFile() for url in opened_outside] == [(tmp_path / each).as_posix() for each in opened]


def test_a_long_word_wraps(qtbot, theme):
    qtbot.addWidget(words := Words("x" * 200))
    assert words.heightForWidth(100) > 5 * words.heightForWidth(5000)


async def test_a_task_says_that_it_waits_for_its_profile(window):
    async with window.panes.real_window.profiles.held("default", None):
        live = await window.do("Look around", "")
        await until(lambda: live.state.text().startswith("Queued"))
        assert "“default”" in live.view.working.text.text()
        window.press(Qt.Key.Key_Escape)
        await until(live.resume.isVisible)
    assert live.result.status == "stopped"
