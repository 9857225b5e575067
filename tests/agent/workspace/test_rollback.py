import errno
import shutil

import pytest

from deepthink.agent.workspace import changes, ledger, rewinding, snapshots
from deepthink.engine.errors import ToolError
from tests.support.benches import fill, tree


async def busy(call):
    yield await call.ok("write_file", path="new/deep/file", content="new")
    yield await call.ok("edit_file", path="src/a", old="one", new="two")
    yield await call.ok("manage_files", operation="copy", path="src", to="copy")
    yield await call.ok("manage_files", operation="move", path="src", to="lib/src")
    yield await call.ok("write_file", path="lib/src/a", content="three")
    yield await call.ok("manage_files", operation="delete", path="lib")
    yield await call.ok("write_file", path="lib", content="now a file")


@pytest.fixture
def project(folder):
    fill(folder, {"src/a": "one\r\n", "src/bin/tool": bytes(range(256))})
    (folder / "src/bin/tool").chmod(0o755)
    (folder / "src/empty").mkdir(0o700)
    (folder / "src/link").symlink_to("../nowhere")
    return folder


async def test_each_change_is_undone_in_turn_by_later_runs_after_a_restart(
    call, project, new_caller, open_engine
):
    states = [tree(project)] + [tree(project) async for _ in busy(call)]
    restarted = await open_engine()
    for state in reversed(states[:-1]):
        await (await new_caller(engine=restarted)).ok("rollback")
        assert tree(project) == state
    assert "no change to undo" in await call.refused("rollback")


async def test_a_whole_run_is_undone_with_its_children_and_no_other(call, project, new_caller):
    await (await new_caller()).ok("write_file", path="earlier", content="stays")
    before = tree(project)
    assert [told async for told in busy(call)]
    await (await new_caller(parent=call.run)).ok("write_file", path="child", content="")
    later = await new_caller()
    await later.refused("rollback", run="this")
    await later.ok("rollback", run="last")
    assert tree(project) == before
    assert {each.by for each in later.changed} == {"rollback"}


async def test_the_last_change_is_that_of_this_workspace(call, folder, new_caller, tmp_path):
    (tmp_path / "project2").mkdir()
    await call.ok("write_file", path="a", content="")
    await (await new_caller(tmp_path / "project2")).ok("write_file", path="b", content="")
    await call.ok("rollback")
    assert not tree(folder) and (tmp_path / "project2/b").exists()


async def test_what_the_user_has_edited_since_is_left(call, folder):
    fill(folder, {"a": "0", "b": "0", "gone": "0", "moved": "0"})
    for name in ("a", "b", "made/c"):
        await call.ok("write_file", path=name, content="1")
    await call.ok("manage_files", operation="move", path="moved", to="there")
    await call.ok("manage_files", operation="delete", path="gone")
    fill(folder, {"b": "2", "made/theirs": "2", "gone": "2", "moved": "2"})
    for _ in range(2):
        assert "“gone” has been changed since" in await call.refused("rollback")
    assert "“b” has been changed since" in await call.refused("rollback", run=call.run.id)
    held = {name: content for name, (_, content) in tree(folder).items() if content}
    assert held == {"a": b"0", "b": b"2", "made/theirs": b"2", "gone": b"2", "moved": b"2", "there": b"0"}
    fill(folder, {"b": "1"})
    await call.ok("rollback", path="b")
    assert (folder / "b").read_text() == "0"


async def test_a_folder_that_is_gone_is_made_again_but_a_link_is_not_followed(call, folder, tmp_path):
    fill(tmp_path, {"project/inner/a": "0", "outside/b": ""})
    await call.ok("manage_files", operation="delete", path="inner/a")
    (folder / "inner").rmdir()
    (folder / "inner").symlink_to(tmp_path / "outside")
    await call.refused("rollback")
    assert not (tmp_path / "outside/a").exists()
    (folder / "inner").unlink()
    await call.ok("rollback")
    assert (folder / "inner/a").read_text() == "0"
    shutil.rmtree(folder)
    assert "no longer exists" in await call.refused("write_file", path="a", content="")


async def test_a_change_that_fails_half_way_leaves_nothing(call, project, monkeypatch):
    before, do = tree(project), changes.do

    def until_full(edit):
        if edit.path.name == "tool":
            raise OSError(errno.ENOSPC, "No space left on device")
        do(edit)

    monkeypatch.setattr(changes, "do", until_full)
    assert "No space left" in await call.refused("manage_files", operation="copy", path="src", to="copy")
    assert tree(project) == before and not call.changed
    await call.refused("rollback")


@pytest.mark.parametrize(
    ("limit", "value", "kept"), [("CHANGES", 3, 3), ("BYTES", 25_000, 2), ("DAYS", 0, 1)]
)
async def test_the_oldest_changes_are_forgotten(call, folder, engine, monkeypatch, limit, value, kept):
    monkeypatch.setattr(ledger, f"MOST_{limit}", value)
    for number in range(6):
        await call.ok("write_file", path="a", content=str(number) * 10_000)
    assert len(await engine.database.read("SELECT id FROM edits")) == kept
    await call.ok("rollback", run="this")
    assert (folder / "a").read_text()[0] == str(5 - kept)


async def test_the_user_undoes_a_change_or_a_run_with_no_run_of_their_own(call, folder, engine):
    for name in "abc":
        await call.ok("write_file", path=name, content="1")
    first, second, third = (each.change for each in call.changed)
    await rewinding.undo(engine, second)
    assert await rewinding.undoable(engine, call.run.id) == {first, third}
    with pytest.raises(ToolError, match="already been undone"):
        await rewinding.undo(engine, second)
    fill(folder, {"c": "2"})
    with pytest.raises(ToolError, match="“c” has been changed"):
        await rewinding.undo_run(engine, call.run.id)
    assert list(tree(folder)) == ["c"]


async def test_permissions_that_the_user_set_since_are_kept(call, folder):
    fill(folder, {"run.sh": "one"})
    await call.ok("write_file", path="run.sh", content="two")
    (folder / "run.sh").chmod(0o700)
    await call.ok("rollback")
    assert (folder / "run.sh").read_text() == "one" and (folder / "run.sh").stat().st_mode & 0o777 == 0o700


async def test_what_is_left_of_a_file_too_large_to_keep_is_not_undone(call, folder, monkeypatch):
    monkeypatch.setattr(snapshots, "LARGEST_WATCHED", 10)
    fill(folder, {"big.csv": "b\n" * 10 + "a\n"})
    call.approves = True
    told = await call.ok("run_command", command="sleep 0.1; sort big.csv > sorted.csv && rm big.csv")
    await call.refused("rollback")
    assert (folder / "sorted.csv").read_text() == "a\n" + "b\n" * 10 and told.count("cannot be undone") == 2


async def test_an_edit_that_the_user_saves_after_the_reading_is_not_written_over(call, folder):
    fill(folder, {"notes.txt": "one"})
    await call.ok("read_file", path="notes.txt")
    fill(folder, {"notes.txt": "one, and mine"})
    assert "read it again" in await call.refused("write_file", path="notes.txt", content="ONE")
    assert await call.ok("read_file", path="notes.txt") == "one, and mine"
    await call.ok("edit_file", path="notes.txt", old="one", new="two")
    await call.ok("write_file", path="notes.txt", content="TWO, and mine")


@pytest.mark.parametrize("is_saved_first", [True, False])
async def test_an_edit_of_the_runs_own_does_not_hide_the_users(call, folder, is_saved_first):
    fill(folder, {"notes.txt": "one"})
    await call.ok("read_file", path="notes.txt")
    if is_saved_first:
        fill(folder, {"notes.txt": "one, and mine"})
    await call.ok("edit_file", path="notes.txt", old="one", new="two")
    if not is_saved_first:
        fill(folder, {"notes.txt": "two, and mine"})
    assert "read it again" in await call.refused("write_file", path="notes.txt", content="TWO")
