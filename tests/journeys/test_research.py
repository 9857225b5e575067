"""Research in the real window, on local files and a local search service, with the scripted model."""

import json

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog

from deepthink.app.window.research.reading import ReportView
from tests.app.window.driver import CONTROL, click, enter
from tests.app.window.researching import Researcher, tried
from tests.support.loop import until
from tests.support.model import JSON
from tests.support.site import Response, Site

QUESTION = "When was the Skerry lighthouse first lit?"
LIT = "The Skerry lighthouse was first lit in 1844."
KEEPERS = "Three keepers lived in the Skerry lighthouse until 1994."


@pytest.fixture
def user(window):
    return Researcher(window)


@pytest.fixture
def papers(tmp_path):
    (folder := tmp_path / "papers").mkdir()
    (folder / "skerry.md").write_text(f"# Skerry\n\nThe reef lies far out at sea.\n\n{LIT}\n\n{KEEPERS}\n")
    (folder / "bread.txt").write_text("Sourdough bread rises slowly in a cold kitchen.\n")
    (folder / "empty.pdf").write_bytes(b"")
    return folder


@pytest.mark.qt_log_ignore("propagateSizeHints", extend=True)
async def test_from_dropped_files_to_a_passage_an_export_a_follow_up_and_the_journal(user, papers, tmp_path):
    user.drop(papers)
    user.form.search.click()
    user.ask(QUESTION)
    view = await user.finish()
    text = view.text.toPlainText()
    assert LIT in text and "empty.pdf" in text and "not relevant" in text and "unreadable" in text

    user.click_link("citation:1")
    await until(lambda: view.inspector.passage.highlighted == LIT)
    assert KEEPERS in view.inspector.passage.text.toPlainText()
    assert view.inspector.score.text() == "Credibility 100 of 100"

    view.styles.select("bluebook")
    next(action for action in view.formats.actions() if action.text() == "Plain text…").trigger()
    dialog = view.findChild(QFileDialog)
    dialog.selectFile(str(tmp_path / "skerry.txt"))
    dialog.accept()
    await until(lambda: view.said.text().startswith("Saved"))
    assert "(on file with author as skerry.md)" in (tmp_path / "skerry.txt").read_text("utf-8")

    enter(view.question, "How many keepers lived in the Skerry lighthouse?")
    view = await user.finish()
    assert KEEPERS in view.text.toPlainText() and view.report.style == "bluebook"
    await until(lambda: len(user.pane.history.list.rows) == 3)

    click(view.journal)
    journal = user.window.panes.journal
    await until(lambda: journal.isVisible() and journal.reader)
    assert journal.reader.entry.listing.title == view.report.question


async def test_the_plan_is_edited_and_no_evidence_keeps_the_question(user, papers):
    with Site({"/search": Response(json.dumps({"results": []}), headers=JSON)}) as search:
        await user.engine.change_settings({"web.search": "searxng", "web.search_url": search.url})
        user.drop(papers / "bread.txt")
        user.form.options.rounds.select("1")
        user.ask(QUESTION)
        plan = await user.plan()
        before = plan.time.text()
        plan.form.select("report")
        assert plan.time.text() != before and not search.requests
        for number, query in enumerate(plan.queries):
            query.setText("" if number else "skerry reef light")
        click(plan.more)
        QTest.keyClicks(plan.queries[-1], "not this one")
        user.window.press(Qt.Key.Key_Tab)
        user.window.press(Qt.Key.Key_Space)
        assert plan.more.hasFocus() and plan.plan.queries == ["skerry reef light"]
        view = await user.finish()
    assert "No evidence" in view.failure.cause.text() and not view.resume.isVisible()
    assert {"Searches · 1", "skerry reef light: No results", "Not relevant · 1"} <= set(tried(view))
    click(view.failure.remedy)
    options = user.form.values()
    assert (options.question, options.files, options.depth) == (QUESTION, (str(papers / "bread.txt"),), 1)


async def test_escape_stops_it_and_it_is_resumed_from_the_list(user, papers, scripted):
    await user.engine.change_settings({"research.policy": "guided"})
    scripted.script["chat"] = scripted.hang
    user.form.search.click()
    user.pane.ask(QUESTION, [papers])
    click((await user.plan()).start)
    view, run = user.pane.shown, user.pane.underway.run
    await until(lambda: scripted.calls and "Kept · 1" in tried(view), 90)

    user.window.press(Qt.Key.Key_N, CONTROL)
    user.drop(papers)
    user.ask("Another question?")
    assert "at a time" in user.form.failure.cause.text()
    click(user.form.failure.remedy)
    user.window.press(Qt.Key.Key_Escape)
    assert "You stopped" in (await user.ended()).failure.cause.text()

    scripted.script["chat"] = {"answer": "The Skerry lighthouse was first lit in 1844."}
    user.window.press(Qt.Key.Key_N, CONTROL)
    assert user.form.question.toPlainText() == "Another question?"
    click((await user.open(run)).failure.remedy)
    view = await user.ended()
    assert isinstance(view, ReportView) and LIT in view.text.toPlainText()
