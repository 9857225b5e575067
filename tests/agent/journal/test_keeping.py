"""Saving, deleting, exporting, moving, backing up, and the cap."""

import errno
import json
import os
import shutil
import zipfile
from pathlib import Path

import pytest
import send2trash

from deepthink.agent import wiring
from deepthink.agent.browsing.extraction.places import place_of
from deepthink.agent.browsing.routines import recording
from deepthink.agent.browsing.task import events as task
from deepthink.agent.browsing.task.options import TaskOptions
from deepthink.agent.chat.conversations import Conversations
from deepthink.agent.journal import restoring
from deepthink.agent.journal.backups import back_up
from deepthink.agent.journal.deleting import delete_entry
from deepthink.agent.journal.editing import new_note, set_notes, set_star
from deepthink.agent.journal.evidence import seen
from deepthink.agent.journal.exporting import export_all, export_entry
from deepthink.agent.journal.journal import Journal
from deepthink.agent.journal.moving import move_journal
from deepthink.agent.journal.saving import save
from deepthink.agent.journal.storage import disk_use
from deepthink.agent.skills.library import Library
from deepthink.agent.tools.made import MadeTools
from deepthink.engine.errors import InputError, StorageError
from deepthink.engine.evidence.archive import Span
from deepthink.engine.files import write_atomically
from deepthink.engine.reasoning.deep.profiles import Profiles
from deepthink.engine.reasoning.evolving.saved import SavedPrompts
from deepthink.engine.runs.budget import Budget
from tests.support.journals import BREAD, OWLS, explored


@pytest.fixture
def trash(tmp_path, monkeypatch):
    (folder := tmp_path / "trash").mkdir()
    monkeypatch.setattr(send2trash, "send2trash", lambda path: shutil.move(path, folder))
    return folder


def files(folder):
    found = filter(Path.is_file, folder.rglob("*"))
    return {path.relative_to(folder): path.read_bytes() for path in found if path.suffix != ".lock"}


def failing(*_):
    raise OSError(errno.ENOSPC, "No space left on device")


async def test_deleting_leaves_none_of_its_words_and_all_of_the_others(journal, engine, home, trash):
    secret = {"https://zq.example/": "*Owls zqquoted hunt.* Zqunquoted too."}
    doomed = await explored(engine, "owls zqtopic", OWLS | secret)
    other = await explored(engine, "owls", OWLS)
    await set_notes(journal, doomed, "Zqnoted.", was="")
    shutil.copy(home.database, home.database.with_suffix(".format-3.backup"))
    assert "zqtopic" in other.path.read_text()
    await delete_entry(journal, doomed)
    assert {path.name for path in trash.iterdir()} == {
        doomed.path.name,
        f"{doomed.path.stem}.log",
        doomed.run,
    }
    for name, content in files(home.data).items():
        assert not [word for word in (b"quoted", b"qtopic", b"qnoted", b"zq.ex") if word in content], name
    assert await journal.entries() == [other] and "Related" not in other.path.read_text()
    assert (await seen(journal, other, (await journal.open(other)).cited[1])).extent == "page"
    assert [hit.entry for hit in await journal.search("muffle")] == [other]


async def test_with_no_trash_or_a_copy_left_the_run_stays(journal, engine, trash, monkeypatch):
    owls = await explored(engine, "owls", OWLS)
    await delete_entry(journal, await journal.find(shutil.copy(owls.path, journal.folder / "copy.md")))
    before = files(journal.folder)
    monkeypatch.setattr(send2trash, "send2trash", failing)
    with pytest.raises(StorageError, match="nothing was deleted"):
        await delete_entry(journal, owls)
    assert files(journal.folder) == before and len(before) == 4 and await engine.runs.events(owls.run)


async def test_deleting_takes_only_what_the_file_was_written_with(journal, engine, trash):
    owls, bread = await explored(engine, "owls", OWLS), await explored(engine, "bread", BREAD)
    owls.path.unlink()
    (journal.folder / "pictures" / "5k").mkdir()
    link = f"## Related\n\n- [Mine]({bread.path.name})\n"
    (journal.folder / "mine.md").write_text(link)
    for name, run in (("claims", owls.run), ("jog", "5k"), ("long", "a" * 300), ("up", "..")):
        (journal.folder / f"{name}.md").write_text(f"---\nrun: {run}\n---\nText")
        await delete_entry(journal, await journal.find(name))
    assert len(list(trash.iterdir())) == 4 and await engine.runs.events(owls.run)
    renamed = bread.path.rename(journal.folder / "renamed.md")
    with pytest.raises(InputError, match="cannot be read"):
        await delete_entry(journal, bread)
    await delete_entry(journal, await journal.find(renamed))
    assert not await engine.runs.events(bread.run) and (journal.folder / "mine.md").read_text() == link


async def test_a_name_means_what_is_in_the_folder_now(journal):
    (first := journal.folder / "a.md").write_text("---\nid: cafe1\n---\n")
    assert (await journal.find("cafe1")).path == first
    moved = first.rename(journal.folder / "b.md")
    first.write_text("Another")
    assert (await journal.find("cafe1")).path == moved
    for name in ("cafe.md", "copy b.md", "x/b.md", "x/copy.md", "y/copy.md", "copy copy.md", "copy.md"):
        (journal.folder / name).parent.mkdir(exist_ok=True)
        (journal.folder / name).write_text("Plain")
    assert (await journal.find("cafe")).path.name == "cafe.md" and await journal.count() == 9


async def test_the_cap_keeps_cited_passages_and_what_can_be_resumed(journal, engine):
    await engine.change_settings({"journal.stored_megabytes": 1})
    filler = "filler " * 50_000
    stopped = await explored(engine, "a", {"https://a.example/": f"{filler}*Kept whole.*"}, status="stopped")
    old = await explored(
        engine, "b", {"https://b.example/": (page := f"{filler}Then. *Quoted é.* {filler[:999]}")}
    )
    new = await explored(engine, "c", {"https://c.example/": f"{filler}*Newest.*"})
    pages = [await seen(journal, each, (await journal.open(each)).cited[1]) for each in (stopped, old, new)]
    assert [each.extent for each in pages] == ["page", "passage", "page"] and pages[1].picture
    assert pages[1].text[pages[1].start - 6 : pages[1].end] == "Then. Quoted é."
    span = (await journal.open(old)).cited[1].span
    place = await recording._place(span, 7, 8, engine.archive, "en")
    assert place == place_of(page.replace("*", ""), span.start, span.start + 7, span.start + 8, "en")
    assert 700_000 < (await disk_use(engine)).pages < 702_000 and len(await journal.search("filler")) == 2
    await engine.archive.keep_text(page.replace("*", ""), run=new.run)
    assert (await seen(journal, old, (await journal.open(old)).cited[1])).extent == "page"


async def test_a_task_and_a_conversation_become_entries(journal, engine, trash):
    run = engine.runs.new(Budget())
    async with engine.runs.owned(run, "task", "Price"):
        await run.emit(task.Began(options=TaskOptions(goal="Find the kettle's price")))
        span = Span(hash=await engine.archive.keep_text("It costs $5.", run=run.id), start=0, end=12)
        evidence = [task.Evidence(kind="quote", text="It costs $5.", url="https://shop.example/", span=span)]
        await run.emit(task.Finished(answer="$5", confirmed=True, evidence=evidence))
        with pytest.raises(InputError, match="still going"):
            await save(journal, run.id)
    entry = await save(journal, run.id[:6])
    assert (entry.kind, entry.status, (await engine.runs.find(run.id)).status) == ("task", "done", "done")
    assert (await journal.open(entry)).cited[1].span == span and await save(journal, run.id) == entry
    chats = Conversations(engine)
    first = await chats.add((chat := await chats.create()).id, None, "user", "Why is the sky blue?")
    await set_star(journal, await save(journal, "Why is the sky blue?"), True)
    await chats.add(chat.id, first, "user", "And sunsets?")
    saved = await save(journal, chat.id)
    assert saved.starred and "And sunsets?" in await journal.text(saved) and await journal.count() == 2
    last = await chats.add(chat.id, (await chats.messages(chat.id))[-1].id, "user", "So:\n\n## My notes\n\nA")
    await save(journal, chat.id)
    await chats.add(chat.id, last, "user", "And rainbows?")
    assert "rainbows" in (await journal.open(await save(journal, chat.id))).text
    await delete_entry(journal, saved)
    assert len(await chats.messages(chat.id)) == 4


async def test_exports_stand_alone_and_overwrite_nothing(journal, engine, tmp_path):
    owls = await explored(engine, "owls <b>", OWLS)
    (tmp_path / "private.png").write_text("private")
    hostile = "<script>x</script> [a](javascript:x) ![p](../../private.png) ![r](https://a.example/r.png)"
    await set_notes(journal, owls, hostile, was="")
    more = await explored(engine, "owls", OWLS)
    page = (await export_entry(journal, owls, "html", tmp_path)).read_text()
    assert page.count('<img src="data:image/jpeg') == page.count("<img") == page.count("<circle") == 2
    assert '<a href="#note-2">[2]</a>' in page and 'id="note-2"' in page
    assert "<script" not in page and "javascript:" not in page and "<b>" not in page
    text = (await export_entry(journal, owls, "text", tmp_path / "o.txt")).read_text()
    assert text.startswith("Owls <b>\n") and "[1] “Barn owls hunt voles at dusk.”" in text
    data = json.loads((await export_entry(journal, owls, "json", tmp_path)).read_text())
    assert (data["notes"], data["citations"][0]["url"]) == (hostile, next(iter(OWLS)))
    await export_all(journal, "markdown", tmp_path / "all")
    assert files(tmp_path / "all") == files(journal.folder)
    assert (
        f'href="{owls.path.stem}.html"'
        in (await export_all(journal, "html", tmp_path / "all"))[0].read_text()
    )
    with pytest.raises(InputError, match="already there"):
        await export_entry(journal, more, "text", tmp_path / "o.txt")
    with pytest.raises(InputError, match="in the journal itself"):
        await export_entry(journal, more, "markdown", owls.path, overwrite=True)
    assert (tmp_path / "o.txt").read_text() == text


async def test_an_export_goes_into_a_folder_that_is_not_there_yet(journal, tmp_path):
    note = await new_note(journal, "Trip")
    assert (
        await export_entry(journal, note, "markdown", tmp_path / "out") == tmp_path / "out" / note.path.name
    )


async def test_an_export_replaces_no_picture_that_was_not_asked_about(journal, tmp_path):
    note = await new_note(journal, "Trip", "![](photo.png)")
    (journal.folder / "photo.png").write_text("ours")
    (tmp_path / "photo.png").write_text("theirs")
    with pytest.raises(InputError, match="png is already there"):
        await export_entry(journal, note, "markdown", tmp_path / "trip.md", overwrite=True)
    assert (tmp_path / "photo.png").read_text() == "theirs"


@pytest.mark.parametrize("linked", ["sub", "sub/a.md"])
async def test_a_link_to_a_file_is_not_taken_for_its_copy(journal, home, tmp_path, linked):
    source, target = journal.folder, tmp_path / "vault"
    (source / "sub").mkdir()
    (source / "sub" / "a.md").write_text("The only one")
    (source / "alias.md").symlink_to("sub/a.md")
    (source / "aliases").symlink_to("sub")
    (target / linked).parent.mkdir(parents=True)
    (target / linked).symlink_to(source / linked)
    with pytest.raises(InputError, match="no links"):
        await move_journal(journal, target)
    with pytest.raises(InputError, match="own data"):
        await move_journal(journal, home.data)
    (target / linked).unlink()
    await move_journal(journal, target)
    assert (target / "alias.md").read_text() == (target / "aliases" / "a.md").read_text() == "The only one"
    assert not source.exists()


async def test_moving_is_whole_or_not_at_all(journal, engine, open_engine, tmp_path, monkeypatch):
    owls, elsewhere = await explored(engine, "owls", OWLS), await open_engine()
    source, before, target = journal.folder, files(journal.folder), tmp_path / "vault" / "Deepthink"
    with pytest.raises(InputError, match="into itself"):
        await move_journal(journal, source / "inner")
    target.mkdir(parents=True)
    (target / owls.path.name).write_text("Another")
    with pytest.raises(InputError, match="already there"):
        await move_journal(journal, target)
    (target / owls.path.name).unlink()
    monkeypatch.setattr(Path, "hardlink_to", failing)
    with monkeypatch.context() as patch, pytest.raises(StorageError, match="is full"):
        patch.setattr(os, "fsync", lambda _: len(files(target)) > 2 and failing())
        await move_journal(journal, target)
    assert files(source) == before and list(target.iterdir()) == [] and journal.folder == source
    await move_journal(journal, target)
    assert files(target) == before and not source.exists()
    assert (await journal.find(owls.path)).path == target / owls.path.name
    assert (await explored(elsewhere, "bread", BREAD)).path.parent == target


async def test_no_backup_is_made_of_a_folder_that_is_missing(engine, tmp_path):
    await engine.change_settings({"journal.folder": str(tmp_path / "unplugged")})
    with pytest.raises(InputError, match="is missing"):
        await back_up(engine, tmp_path)


async def test_a_backup_is_restored_once_the_home_is_closed(offline_home, lent_workers, tmp_path):
    home = offline_home
    async with wiring.opened() as engine:
        await engine.change_settings({"providers.openai.headers": {"X-Key": "hidden"}, "explore.tabs": 2})
        await engine.change_settings({"tools.servers.pond": {"command": "pond", "env": {"KEY": "hidden"}}})
        saved = [Library(home).own_folder / "tidy" / "SKILL.md", MadeTools(home)._folder / "double.json"]
        saved += [Profiles(home)._folder / "mine.toml", SavedPrompts(home)._folder / "best.json"]
        for path in saved:
            write_atomically(path, "Mine")
        owls = await explored(engine, "owls", OWLS)
        owls.path.chmod(0o600)
        saved[0].chmod(0o700)
        before, backup = files(engine.journal_folder), await back_up(engine, tmp_path)
        with pytest.raises(InputError, match="already there"):
            await back_up(engine, backup)
        for path in (owls.path, *saved):
            path.write_text("Spoiled")
        await engine.runs.delete(owls.run)
        await engine.change_settings({"explore.tabs": 5})
        newer = await new_note(Journal(engine), "Newer")
        with pytest.raises(InputError, match="open elsewhere"):
            restoring.restore(backup, home)
        await restoring.restore_at_next_start(engine, backup)
        async with wiring.opened() as second:
            assert await restoring.restore_waiting(second) == backup
    async with wiring.opened() as engine:
        assert engine.settings.explore.tabs == 2 and "hidden" not in home.settings.read_text()
        assert before.items() < files(engine.journal_folder).items() and newer.path.exists()
        assert await Journal(engine).search("muffle") and await restoring.restore_waiting(engine) is None
    assert {path.read_text() for path in saved} == {"Mine"}
    assert [path.stat().st_mode & 0o777 for path in (owls.path, saved[0])] == [0o600, 0o700]
    (aside,) = home.data.glob("replaced-*")
    assert (aside / "journal" / owls.path.name).read_text() == "Spoiled" and (aside / "deepthink.db").exists()


@pytest.mark.parametrize(
    ("name", "content", "complaint"),
    [
        ("journal/../../escaped.md", "", "no backup does"),
        ("journal/..\\..\\escaped.md", "", "no backup does"),
        ("/escaped.md", "", "no backup does"),
        ("backup.json", '{"format": 99}', "newer"),
        ("deepthink.db", "Not a database" * 99, "not a whole backup"),
        ("journal/a.md", "", "not a whole backup"),
    ],
)
def test_a_bad_backup_changes_nothing(offline_home, tmp_path, name, content, complaint):
    with zipfile.ZipFile(tmp_path / "bad.zip", "w") as archive:
        for member in ({"backup.json": '{"format": 1}'} | {name: content}).items():
            archive.writestr(*member)
    before = files(tmp_path)
    with pytest.raises(InputError, match=complaint):
        restoring.restore(tmp_path / "bad.zip", offline_home)
    assert files(tmp_path) == before


async def test_a_backup_goes_into_a_folder_that_is_not_there_yet(engine, tmp_path):
    backup = await back_up(engine, tmp_path / "Backups")
    assert (backup.parent, backup.suffix) == (tmp_path / "Backups", ".zip")


@pytest.mark.parametrize("mistake", ['tabs = "many"', "tabs = = 2"])
async def test_restoring_over_wrong_settings_leaves_the_journal_where_it_is(
    offline_home, lent_workers, tmp_path, mistake
):
    home, vault = offline_home, tmp_path / "vault"
    async with wiring.opened() as engine:
        await move_journal(journal := Journal(engine), vault)
        note, backup = await new_note(journal, "Kettles"), await back_up(engine, tmp_path)
    note.path.unlink()
    home.settings.write_text(f"[journal]\nfolder = '{vault}'\n\n[explore]\n{mistake}\n")
    restoring.restore(backup, home)
    async with wiring.opened() as engine:
        assert engine.journal_folder == vault and note.path.exists()
