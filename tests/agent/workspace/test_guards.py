"""What file tools may not touch. Every file here is the test's own."""

import os
import subprocess

import pytest

from deepthink.agent.workspace.disk import ABSENT, State, put
from deepthink.agent.workspace.workspace import Workspace
from deepthink.engine.errors import InputError, ToolError
from tests.support.benches import fill, tree


def git(folder, *arguments):
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.org")
    subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True)


async def untouchable(call, path):
    for tool, arguments in [
        ("read_file", {"path": path}),
        ("write_file", {"path": path, "content": "x"}),
        ("edit_file", {"path": path, "old": "secret", "new": "x"}),
        ("manage_files", {"operation": "copy", "path": path, "to": "taken"}),
        ("manage_files", {"operation": "copy", "path": "mine.txt", "to": path}),
        ("manage_files", {"operation": "move", "path": "mine.txt", "to": path}),
    ]:
        assert "secret" not in await call.refused(tool, **arguments), (tool, path)


async def test_nothing_outside_is_reached_by_dots_or_links(call, folder, tmp_path):
    fill(tmp_path, {"project-2/key": "secret", "project/mine.txt": "mine"})
    outside = tmp_path / "project-2"
    (folder / "door").symlink_to(outside)
    (folder / "key").symlink_to(outside / "key")
    (folder / "dangling").symlink_to(outside / "new")
    (folder / "loop").symlink_to("loop")
    before = tree(outside)
    for path in (
        "../project-2/key",
        str(outside / "key"),
        "door/key",
        "door/new/a",
        "key",
        "dangling",
        "loop",
    ):
        await untouchable(call, path)
    for path in ("door/../project-2/key", "loop/../door/key"):
        await untouchable(call, path)
        with pytest.raises(ToolError):
            call.workspace.resolve(path)
    assert await call.ok("grep", pattern="secret") == "No line matches."
    await call.refused("list_files", path="door")
    await call.refused("manage_files", operation="delete", path="door/key")
    await call.ok("manage_files", operation="delete", path="door")
    assert tree(outside) == before and "door" not in tree(folder)


async def test_homes_inside_a_granted_folder_stay_closed(new_caller, engine, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "people/me"))
    fill(
        tmp_path,
        {"people/me/.ssh/id": "secret", "people/me/cv.txt": "cv", "home/x": "secret", "mine.txt": ""},
    )
    call = await new_caller(tmp_path)
    for path in ("home/settings.toml", "home/x", "cache/new", "people/me/.ssh/id", "people/me/cv.txt"):
        await untouchable(call, path)
    await call.refused("manage_files", operation="delete", path="people")
    await call.refused("manage_files", operation="move", path="people", to="others")
    assert await call.ok("grep", pattern="secret") == "No line matches."
    at_home = await new_caller(tmp_path / "people/me")
    assert await at_home.ok("read_file", path="~/cv.txt") == "cv"
    await at_home.refused("read_file", path=".ssh/id")
    await at_home.refused("write_file", path=".bashrc", content="x")


async def test_hooks_and_settings_of_every_repository_are_closed(call, folder):
    fill(folder, {"mine.txt": "mine", "vendor/inner/a": "", ".husky/pre-commit": "", "apart/a": ""})
    git(folder, "init")
    git(folder, "config", "core.hooksPath", ".husky")
    git(folder / "vendor/inner", "init")
    git(folder / "apart", "init", "--separate-git-dir", "../store")
    (folder / "shortcut").symlink_to(".git/hooks")
    before = tree(folder)
    for store in (".git", ".GIT", ".git.", "GIT~1", "vendor/inner/.git", "store", "vendor/../.git"):
        for name in ("config", "hooks/pre-commit", "Config"):
            await untouchable(call, f"{store}/{name}")
    await untouchable(call, "shortcut/pre-push")
    for path in ("apart/.git", "new/.git", ".git/commondir", ".husky/pre-commit", ".git/HEAD"):
        await call.refused("write_file", path=path, content="x")
    for path in (".git", "vendor", "store", "apart", ".husky", "."):
        await call.refused("manage_files", operation="delete", path=path)
        await call.refused("manage_files", operation="move", path=path, to="elsewhere")
    assert tree(folder) == before
    assert "ref:" in await call.ok("read_file", path=".git/HEAD")
    await call.ok("write_file", path=".gitignore", content="*.log\n")
    await call.ok("write_file", path="src/hooks/config", content="fine")


@pytest.mark.parametrize("path", ["a\0b", "x" * 300, "\ud800", "", "mine.txt/inner", "folder/"])
async def test_a_path_that_cannot_be_is_a_tool_error(call, folder, path):
    fill(folder, {"mine.txt": "mine"})
    await call.refused("write_file", path=path, content="x")
    await call.refused("read_file", path=path)
    assert list(tree(folder)) == ["mine.txt"]


def test_only_a_real_folder_can_be_granted(home, tmp_path):
    fill(tmp_path, {"file": "", "home/journal/a": "", "repository/.git/hooks/a": ""})
    for name in ("file", "missing", "home/journal", "repository/.git/hooks"):
        with pytest.raises(InputError):
            Workspace([tmp_path / name], home)


def test_a_folder_that_becomes_a_link_after_the_check_is_not_followed(home, folder, tmp_path):
    fill(tmp_path, {"outside/a": "theirs", "project/inner/a": "mine"})
    place = Workspace([folder], home).resolve("inner/a", writing=True)
    (folder / "inner").rename(folder / "old")
    (folder / "inner").symlink_to(tmp_path / "outside")
    for state in (State.of("file", b"x"), ABSENT):
        with pytest.raises(ToolError):
            put(place, state)
    assert (tmp_path / "outside/a").read_text() == "theirs"


async def test_nothing_is_moved_to_where_it_would_become_the_hooks(call, folder):
    fill(folder, {"mine/hooks/pre-commit": "echo hello"})
    git(folder, "init")
    git(folder, "config", "core.hooksPath", "tools/hooks")
    assert "hooks" in await call.refused("manage_files", operation="move", path="mine", to="tools")
    await call.ok("write_file", path="tools/other", content="fine")


async def test_a_linked_work_tree_has_the_hooks_of_the_main_one(new_caller, folder, tmp_path):
    git(folder, "init")
    git(folder, "-c", "user.name=A", "-c", "user.email=a@example.org", "commit", "--allow-empty", "-m", "a")
    git(folder, "config", "core.hooksPath", ".githooks")
    git(folder, "worktree", "add", "../linked")
    call = await new_caller(tmp_path / "linked")
    assert "hooks" in await call.refused("write_file", path=".githooks/pre-commit", content="x")
    await call.ok("write_file", path="other", content="fine")


async def test_a_folder_that_is_closed_to_the_user_is_a_refusal(call, new_caller, folder, monkeypatch):
    """The system's answers are stood in for, since nothing is closed to root."""
    (closed := folder / "closed").mkdir()
    stat, access = os.stat, os.access

    def refusing(path, **more):
        if str(path).startswith(f"{closed}/"):
            raise PermissionError(13, "Permission denied")
        return stat(path, **more)

    monkeypatch.setattr(os, "stat", refusing)
    monkeypatch.setattr(os, "access", lambda path, mode: path != closed and access(path, mode))
    assert "closed to the user" in await call.refused("list_files", path="closed/inner")
    with pytest.raises(InputError, match="closed to you"):
        await new_caller(closed)
