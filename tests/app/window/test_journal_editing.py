"""What the user types, marks, deletes and takes out of the journal."""

import asyncio
import random
import zipfile

import pytest
from PySide6.QtCore import QBuffer, Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from shiboken6 import isValid

from deepthink.app.window.journal import scribe
from deepthink.app.window.journal.body import Passage
from deepthink.app.window.journal.job import Job
from deepthink.app.window.tasks import Tasks
from deepthink.engine.errors import SettingError, StorageError
from deepthink.engine.progress import Progress
from tests.app.window.driver import CONTROL, button_in, click, enter
from tests.app.window.journalling import choose_path, prose_of, shown, titles, write, write_report
from tests.support.loop import until

# What Qt says of any file dialog when there is no display.
pytestmark = pytest.mark.qt_log_ignore("This plugin does not support propagateSizeHints", extend=True)


@pytest.fixture(autouse=True)
def no_timed_save(monkeypatch):
    """So that only what a test does leads to a save."""
    monkeypatch.setattr(scribe, "_SAVE_AFTER_MILLISECONDS", 1_000_000)


def note(pane, text):
    click(pane.reader.head.edit)
    QTest.keyClicks(pane.reader.notes.box, text)


async def test_notes_are_written_on_leaving_an_entry_and_on_closing(window, home):
    bees, ants = write(home, "Bees"), write(home, "Ants", day="2019-01-01")
    pane = await shown(window, "Bees")
    note(pane, "Ask Ada")
    pane.reveal(ants)
    await shown(window, "Ants")
    pane.reveal(bees)
    await shown(window, "Bees")
    assert pane.reader.notes.box.written == "Ask Ada"
    await until(lambda: bees.read_text().endswith("\n\nAsk Ada\n"))

    QTest.keyClicks(pane.reader.head.tags, "hive")
    note(pane, " again")
    await window.close()
    assert bees.read_text().endswith("\n\nAsk Ada again\n") and "hive" in bees.read_text()
    assert "Ada" not in ants.read_text()


async def test_notes_and_marks_follow_an_entry_whose_name_another_took(window, home):
    bees, ants = write(home, "Bees"), write(home, "Ants", day="2019-01-01")
    pane = await shown(window, "Bees")
    note(pane, "Ask Ada")
    moved = bees.rename(bees.with_stem("Hives"))
    ants.rename(bees)
    pane.reader.head.star.click()
    await pane.saved()
    assert "Ask Ada" in moved.read_text() and "starred" in moved.read_text()
    assert "Ada" not in bees.read_text() and "starred" not in bees.read_text()
    await until(lambda: pane.reader.entry.listing.path == moved)


async def test_a_citation_follows_an_edit_and_a_picture_inside_the_file_shows(window, home):
    picture, buffer = QImage(300, 300, QImage.Format.Format_RGB32), QBuffer()
    picture.bits()[:] = random.Random(1).randbytes(picture.sizeInBytes())
    picture.save(buffer, "PNG")
    address = f"data:image/png;base64,{buffer.data().toBase64().toStdString()}"
    path = write(home, "Bees", prose=f"![A picture]({address})")
    pane = await shown(window, "Bees")
    assert "too long" not in prose_of(pane.reader)
    assert pane.reader.findChild(Passage).loadResource(2, address).width() == 300
    path.write_text(path.read_text().replace("Quote 1", "Other words"))
    await until(lambda: pane.inspector.source.passage.highlighted == "Other words")


async def test_no_work_begins_once_the_window_has_closed():
    await (tasks := Tasks()).close()
    await asyncio.wait([task := tasks.start(asyncio.sleep(0))])
    assert task.cancelled()


async def test_typing_is_saved_as_it_goes_and_never_disturbed(window, home, monkeypatch):
    monkeypatch.setattr(scribe, "_SAVE_AFTER_MILLISECONDS", 1)
    path = write(home, "Bees")
    pane = await shown(window, "Bees")
    box = pane.reader.notes.box
    note(pane, "one ")
    await until(lambda: pane.reader.notes.state.text() == "Saved in the file")
    path.write_text(path.read_text().replace("Fact 1", "Truth 1"))
    await until(lambda: "Truth 1" in prose_of(pane.reader))
    assert box.hasFocus()
    QTest.keyClicks(box, "two")
    await until(lambda: path.read_text().endswith("\n\none two\n"))


async def test_an_outside_edit_and_typing_are_both_kept(window, home, monkeypatch):
    path = write(home, "Bees")
    pane = await shown(window, "Bees")
    box, set_notes = pane.reader.notes.box, scribe.set_notes
    note(pane, "First")
    await pane.saved()
    path.write_text(path.read_text() + "\nTheirs\n")
    await until(lambda: box.written == "First\n\nTheirs")

    async def while_typing(*given, **options):
        monkeypatch.setattr(scribe, "set_notes", set_notes)
        QTest.keyClicks(box, " later")
        return await set_notes(*given, **options)

    box.selectAll()
    box.insertPlainText("First\n\nTheirs\n\nMine")
    path.write_text(path.read_text().replace("First", "Rewritten"))
    monkeypatch.setattr(scribe, "set_notes", while_typing)
    await pane.saved()
    await pane.saved()
    assert box.written == "Rewritten\n\nTheirs\n\nMine later"
    assert path.read_text().endswith(f"\n\n{box.written}\n")


async def test_notes_outlive_a_deleted_file_and_a_failed_save(window, home, monkeypatch):
    path, set_notes = write(home, "Bees"), scribe.set_notes
    pane = await shown(window, "Bees")

    async def refuse(*_given, **_options):
        raise StorageError("The disk is full.")

    monkeypatch.setattr(scribe, "set_notes", refuse)
    note(pane, "Precious")
    await pane.saved()
    spare = home.data / "unsaved-notes" / "Bees.md"
    assert spare.read_text() == "Precious" and str(spare) in pane.job.failure.cause.text()
    monkeypatch.setattr(scribe, "set_notes", set_notes)
    click(pane.job.failure.remedy)
    await until(lambda: "Precious" in path.read_text() and not spare.exists())

    note(pane, " words")
    path.unlink()
    await shown(window, "Notes on Bees")
    assert prose_of(pane.reader) == "Precious words" and not path.exists()


async def test_tags_star_and_less_go_into_the_file(window, home):
    path = write(home, "Bees", front="tags: [old, kept]\n")
    pane = await shown(window, "Bees")
    head = pane.reader.head
    assert head.tags.text() == "#old, #kept"
    enter(head.tags, "kept, field work")
    window.press(Qt.Key.Key_S, CONTROL | Qt.KeyboardModifier.ShiftModifier)
    click(head.less)
    await until(lambda: pane.sidebar.first.less and head.tags.text() == "#kept, #field-work")
    assert pane.sidebar.first.starred and "starred: true" in path.read_text()

    enter(head.tags, "kept, field-work, 12")
    await until(lambda: "cannot be a tag" in pane.job.failure.cause.text())


async def test_a_new_note_is_written_and_then_read(window, home):
    click(window.shell.buttons["journal"])
    pane = window.panes.journal
    window.press(Qt.Key.Key_N, CONTROL)
    enter(window.shell.focusWidget(), "To do")
    await shown(window, "To do")
    assert pane.reader.notes.box.hasFocus()
    pane.reader.notes.box.insertPlainText("Buy **5\N{NO-BREAK SPACE}kg**\n\n- [ ] of wax")
    click(pane.reader.notes.finish)
    await until(lambda: "Buy 5" in prose_of(pane.reader))
    (path,) = home.journal.glob("*-to-do.md")
    assert path.read_text().endswith("# To do\n\nBuy **5\N{NO-BREAK SPACE}kg**\n\n- [ ] of wax\n")
    assert not button_in(pane.reader, "Explore")


async def test_deleting_asks_first_and_goes_on_to_the_next(window, home, tmp_path, monkeypatch):
    monkeypatch.setattr("send2trash.send2trash", lambda path: path.rename(tmp_path / path.name))
    paths = [write(home, name, day=f"2020-01-0{9 - day}") for day, name in enumerate(("A", "B", "C"))]
    pane = await shown(window, "A")
    window.press(Qt.Key.Key_Down)
    await shown(window, "B")
    window.press(Qt.Key.Key_Delete)
    window.press(Qt.Key.Key_Return)
    assert not pane.reader.head.trash.isVisible()

    click(pane.reader.head.delete)
    click(pane.reader.head.trash)
    await shown(window, "C")
    await until(lambda: titles(pane) == ["A", "C"])
    assert [path.exists() for path in paths] == [True, False, True] and (tmp_path / "B.md").exists()


async def test_export_asks_before_it_replaces_a_file(window, home, tmp_path):
    write(home, "Bees")
    pane = await shown(window, "Bees")
    (target := tmp_path / "bees.md").write_text("Mine")
    click(pane.reader.head.export)
    click(button_in(pane.reader, "Export this entry…"))
    await choose_path(window, target)
    replace = await until(lambda: button_in(pane.reader, "Replace it"))
    assert target.read_text() == "Mine"
    click(replace)
    await until(lambda: "Fact 1 about Bees" in target.read_text())


async def test_work_goes_on_when_its_entry_is_left(window, home):
    write(home, "Bees")
    ants = write(home, "Ants", day="2019-01-01")
    pane, may_end, ended = await shown(window, "Bees"), asyncio.Event(), []

    async def work(report):
        await may_end.wait()
        report(Progress("Nearly there"))
        ended.append(True)

    click(pane.reader.head.export)
    (job := pane.reader.findChild(Job)).start("Exporting", work)
    task = job._task
    pane.reveal(ants)
    await until(lambda: not isValid(job))
    may_end.set()
    await task
    assert ended


async def test_a_job_that_fails_offers_only_a_remedy_that_works():
    failures = [SettingError("No such setting."), OSError("Odd")]

    async def work(_report):
        raise failures.pop(0)

    class Plain:
        start = staticmethod(asyncio.ensure_future)

    (job := Job(Plain())).start("Working", work)
    await job._task
    assert (job.failure.cause.text(), job.failure.remedy.text()) == ("No such setting.", "Try again")
    job.failure.remedy.click()
    with pytest.raises(OSError, match="Odd"):
        await job._task
    assert "unexpected" in job.failure.cause.text() and not job.halt.isVisible()
    job.deleteLater()


async def test_storage_caps_moves_exports_backs_up_and_restores(window, tmp_path):
    engine = window.panes.engine
    await write_report(engine)
    pane = await shown(window, "Dances")
    click(button_in(pane, " Storage"))
    storage = pane.stage.storage

    async def do(button, job, path=None):
        click(button)
        if path:
            await choose_path(window, path)
        await until(lambda: not job.is_busy and (job.done.isVisible() or job.failure.isVisible()))
        return job.done.text() if job.done.isVisible() else job.failure.cause.text()

    await until(lambda: storage.sizes["total"].text().endswith("MB"))
    storage.cap.setValue(77)
    assert await do(storage.apply, storage.capping) == "The cap is set."
    assert engine.settings.journal.stored_megabytes == 77
    assert "Exported 1 entry" in await do(storage.export.go, storage.export.job, tmp_path / "out")
    assert "is now in" in await do(storage.relocate, storage.moving, tmp_path / "vault")
    await until(lambda: pane.reader and pane.reader.entry.listing.path.is_relative_to(tmp_path / "vault"))

    assert "Saved as" in await do(storage.back_up, storage.backing, tmp_path / "all.zip")
    assert zipfile.is_zipfile(tmp_path / "all.zip")
    assert "next starts" in await do(storage.restore, storage.backing, tmp_path / "all.zip")
    assert await do(storage.backing.failure.remedy, storage.backing) == "Nothing will be restored."
