"""The Research pane on runs that were stored by hand."""

import asyncio

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog

from deepthink.agent.researching import KIND
from deepthink.agent.researching.events import Asked, Judged, Reported
from deepthink.agent.researching.options import ResearchOptions
from deepthink.agent.researching.report import Claim, Paragraph, Section
from deepthink.engine.errors import ModelError, Stopped
from deepthink.engine.evidence.archive import Span
from deepthink.engine.runs.budget import Budget
from tests.app.window.driver import CONTROL, click, enter
from tests.app.window.researching import Researcher, tried
from tests.support.loop import until
from tests.support.reports import bee_report, evidence, report_of, source

ASKED = Asked(options=ResearchOptions(question="Do bees dance?"), language="en", policy="guided")
PAGE = "🐝 Bees <b>dance</b> in the dark. Wasps do not. Ants lay trails."


@pytest.fixture
def user(window):
    return Researcher(window)


async def stored(engine, *payloads, failure=None):
    run = engine.runs.new(Budget())
    async with engine.runs.owned(run, KIND, ASKED.options.question):
        for payload in (ASKED, *payloads):
            await run.emit(payload)
        await run.set_status("failed" if failure else "done", failure)
    return run.id


async def test_a_marker_opens_each_of_its_quotes_by_keyboard(user):
    hash = await user.engine.archive.keep_text(PAGE, run=await stored(user.engine))
    work = source(reasons=["has a date"])
    quotes = [
        evidence(work, PAGE[start:end]).model_copy(update={"span": Span(hash=hash, start=start, end=end)})
        for start, end in ((2, 32), (33, 46))
    ]
    claim = Claim(text="Only bees <i>dance</i>.[7]", evidence=quotes, check="entailment")
    report = report_of([Section(heading=None, blocks=[Paragraph(claims=[claim])])], [work])
    view = await user.open(await stored(user.engine, Reported(report=report)))
    assert "Only bees <i>dance</i>.⟦7⟧ [1]" in view.text.toPlainText()

    user.window.shell.resize(900, 600)
    view.setFocus()
    user.window.press(Qt.Key.Key_Tab)
    user.window.press(Qt.Key.Key_Return)
    await until(lambda: view.inspector.passage.highlighted == "Bees <b>dance</b> in the dark.")
    assert view.inspector.reasons.text() == "has a date" and not user.pane.history.isVisible()
    click(view.inspector.other)
    await until(lambda: view.inspector.passage.highlighted == "Wasps do not.")
    user.window.press(Qt.Key.Key_Escape)
    assert not view.inspector.isVisible() and user.pane.history.isVisible()


@pytest.mark.qt_log_ignore("propagateSizeHints", extend=True)
async def test_a_failed_runs_report_stays_and_a_lost_text_or_a_failed_export_is_said(user, tmp_path):
    report = bee_report()
    view = await user.open(
        await stored(user.engine, Reported(report=report), failure=ModelError("It is down."))
    )
    assert (view.failure.cause.text(), view.failure.remedy.text()) == ("It is down.", "Resume")
    user.click_link("citation:2")
    await until(lambda: view.inspector.passage.highlighted == report.evidence[1].quote)
    assert "is gone" in view.inspector.proof.text()

    (tmp_path / "file").touch()
    view.save("bibtex", tmp_path / "file" / "bees.bib")
    await until(lambda: "Cannot write" in view.failure.cause.text())
    view.formats.actions()[-1].trigger()
    view.findChild(QFileDialog).fileSelected.emit(str(tmp_path / "file"))
    view.findChild(QFileDialog).reject()
    assert view.failure.remedy.text() == "Replace it" and not (tmp_path / "file").read_bytes()
    click(view.failure.remedy)
    await until(lambda: (tmp_path / "file").read_bytes().startswith(b"@misc"))
    assert view.failure.remedy.text() == "Resume" and view.failure.isVisible()


async def test_research_that_goes_on_elsewhere_is_followed_and_can_be_stopped(user):
    run = user.engine.runs.new(Budget())
    blog = {"url": "https://blog.example/a", "title": "A blog", "own": False, "credibility": 30}
    async with user.engine.runs.owned(run, KIND, "Do bees dance?"):
        await run.emit(ASKED)
        await run.emit(Judged(**blog, fate="rejected", why="below 45", reasons=("no author", "no date")))
        view = await user.open(run.id)
        assert tried(view) == [
            "Rejected · 1",
            "A blog: blog.example · Credibility 30 · below 45 · no author; no date",
        ]
        click(view.halt)
        with pytest.raises(Stopped):
            await run.unless_stopped(asyncio.sleep(60))
        await run.set_status("stopped")
    await until(lambda: user.pane.shown.failure.remedy.text() == "Resume")


async def test_the_list_is_searched_and_a_run_with_no_report_is_deleted(user):
    view = await user.open(id := await stored(user.engine, failure=ModelError("It is down.")))
    history = user.pane.history
    user.window.press(Qt.Key.Key_F, CONTROL)
    QTest.keyClicks(user.window.shell.focusWidget(), "dance wasps")
    await until(lambda: not history.list.rows and history.note.isVisible())
    history.search.setText("DANCE bees")
    await until(lambda: history.list.current and history.list.current.run == id)
    click(view.delete)
    assert await user.engine.runs.listings()
    click(view.delete)
    await until(lambda: not history.list.rows)
    assert user.form.isVisible() and not await user.engine.runs.listings()


async def test_the_form_says_what_is_wrong_and_keeps_the_question(user, tmp_path):
    form = user.form
    click(form.go)
    assert "no question" in form.failure.cause.text()
    form.search.click()
    user.ask("Is Acme worth it?")
    assert "nothing to read" in form.failure.cause.text()
    enter(form.given.address, f'"{tmp_path / "missing.pdf"}"')
    click(form.go)
    await user.ended()
    assert "missing.pdf does not exist" in form.failure.cause.text() and form.isVisible()

    form.given.list.setCurrentRow(0)
    click(form.given.remove)
    form.form.select("stock")
    QTest.keyClicks(form.figures.fields["price"], "cheap")
    click(form.go)
    assert "“cheap”, which is no number" in form.failure.cause.text()
    form.figures.fields["price"].setText("182.5")
    form.given.address.setText("acme.example/report")
    options = form.values()
    assert (options.question, options.figures) == ("Is Acme worth it?", {"price": 182.5})
    assert (options.files, options.urls) == ((), ("https://acme.example/report",))

    user.pane.ask("Why do bees dance?")
    assert "nothing to read" in form.failure.cause.text()
    assert not (form.form.value or form.figures.values())


async def test_a_run_that_cannot_be_resumed_leaves_the_form_its_draft(user, home):
    user.form.suggest("Is Acme worth it?")
    user.form.given.add(["https://acme.example/report"])
    before = user.form.values()
    view = await user.open(await stored(user.engine, failure=ModelError("It is down.")))
    (file := home.data / "file").touch()
    await user.engine.change_settings({"journal.folder": str(file / "journal")})
    click(view.resume)
    await user.ended()
    assert user.form.failure.isVisible() and user.form.values() == before
