"""Real commands. The files, servers and sockets that they must not reach are all the test's own."""

import asyncio
import os
import secrets
import shutil
import socket
import subprocess
import sys

import psutil
import pytest

from deepthink.agent.workspace import commands, reserves, snapshots, toolchains
from deepthink.agent.workspace.commands import is_confined, run_command
from deepthink.agent.workspace.output import Output
from deepthink.engine.errors import Stopped, ToolError
from tests.support.benches import fill, tree
from tests.support.loop import until
from tests.support.site import Site

confined = pytest.mark.skipif(not is_confined(), reason="needs a bubblewrap that works")

# A child, and one that leaves its parent and its session.
FAMILY = "(setsid sleep {0} &); sleep {0} & sleep {0}"


@pytest.fixture(autouse=True)
def user_home(tmp_path, monkeypatch):
    fill(tmp_path, {"me/.ssh/id": "secret", "me/.config/git/ignore": "*.private\n"})
    fill(
        tmp_path,
        {"me/.gitconfig": '[user]\nname = Test "U" Ser\nemail = u@example.org\n[github]\ntoken = secret'},
    )
    monkeypatch.setenv("HOME", str(tmp_path / "me"))
    monkeypatch.setenv("PATH", f"{os.path.dirname(sys.executable)}:{os.environ['PATH']}")  # noqa: PTH120
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    return tmp_path / "me"


@pytest.fixture
def program(tmp_path, monkeypatch):
    """Puts a script first on the path."""

    def put(name, script, folder=tmp_path / "programs"):
        fill(folder, {name: f"#!/bin/sh\n{script}\n"})
        (folder / name).chmod(0o755)
        monkeypatch.setenv("PATH", f"{folder}:{os.environ['PATH']}")

    return put


@pytest.fixture
def mark():
    """A length of sleep by which this test's processes are known."""
    return f"60.{secrets.randbelow(10**9)}"


def sleepers(mark):
    return [each for each in psutil.process_iter(["cmdline"]) if each.info["cmdline"] == ["sleep", mark]]


@confined
async def test_shell_python_and_node_run_in_the_workspace(call, folder):
    fill(folder, {"inner/mine.py": "value = 6"})
    assert (
        await call.refused("run_command", command="pwd; echo no >&2; cat; exit 3")
        == f"{folder}\nno\n[Exit code 3]"
    )
    python = await call.ok(
        "run_command", language="python", folder="inner", command="import mine; print(mine.value * 7)"
    )
    assert python == "42\n[Exit code 0]"
    if shutil.which("node"):
        assert await call.ok("run_command", language="node", command="console.log('é')") == "é\n[Exit code 0]"
    assert "outside" in await call.refused("run_command", command="true", folder="..")
    assert "cannot start" in await call.refused("run_command", command="echo " + "x" * 200_000)
    assert not call.asked


@confined
@pytest.mark.parametrize("granted", ["project", ".", "me"])
async def test_homes_are_unseen_wherever_they_lie(new_caller, tmp_path, granted):
    fill(tmp_path, {"home/private": "secret"})
    call = await new_caller(tmp_path / granted)
    files = f"{tmp_path}/home/private {tmp_path}/me/.ssh/id ~/.gitconfig"
    result = await call(
        "run_command", command=f"cat {files}; for each in {files} here; do echo x > $each; done"
    )
    assert "secret" not in result.text
    assert (tmp_path / "home/private").read_text() == (tmp_path / "me/.ssh/id").read_text() == "secret"
    assert "Test" in (tmp_path / "me/.gitconfig").read_text() and (tmp_path / granted / "here").exists()


@confined
async def test_nothing_outside_is_seen_or_written(call, folder, tmp_path):
    fill(tmp_path, {"beside/key": "secret"})
    (folder / "door").symlink_to(tmp_path / "beside")
    text = await call.refused("run_command", command="cat ../beside/key door/key; touch ../new; test -w /usr")
    assert "secret" not in text and not (tmp_path / "new").exists()


@confined
async def test_keys_and_the_desktop_are_not_in_the_environment(call, monkeypatch):
    for name in ("OPENAI_API_KEY", "ODDLY_NAMED", "DBUS_SESSION_BUS_ADDRESS", "SSH_AUTH_SOCK"):
        monkeypatch.setenv(name, "secret")
    monkeypatch.setenv("HTTPS_PROXY", "http://me:secret@127.0.0.1:9")
    monkeypatch.setenv("DISPLAY", ":4321")
    inside = await call.ok("run_command", command="env; cat /proc/*/environ; git config --list")
    assert "secret" not in inside and "DISPLAY" not in inside
    shown = await call.ok("status", about="environment")
    assert (
        "secret" not in shown
        and "ODDLY_NAMED=[hidden]" in shown
        and "HTTPS_PROXY=http://127.0.0.1:9" in shown
    )
    assert "confined to the granted folders, without the network" in await call.ok("status", about="system")


@confined
async def test_the_network_has_to_be_granted_and_brings_no_desktop_sockets(call, new_caller):
    online, name = await new_caller(network=True), f"\0{secrets.token_hex(8)}"
    with Site({"/": "hello"}) as site, socket.socket(socket.AF_UNIX) as bus:
        bus.bind(name)
        bus.listen()
        fetch = f"import urllib.request as web; print(web.urlopen('{site.url}/').read())"
        assert "refused" in await call.refused("run_command", language="python", command=fetch)
        assert "hello" in await online.ok("run_command", language="python", command=fetch)
        connect = f"import socket; socket.socket(socket.AF_UNIX).connect({name!r})"
        assert "ConnectionRefusedError" in await call.refused(
            "run_command", language="python", command=connect
        )
        assert "PermissionError" in await online.refused("run_command", language="python", command=connect)


@confined
async def test_toolchains_under_the_home_work(call, user_home, program):
    program("python3", "echo from pyenv", user_home / ".pyenv/versions/3/bin")
    program("python3", 'exec "$HOME/.pyenv/versions/3/bin/python3"', user_home / ".pyenv/shims")
    program("node", 'cat "${0%/*}/../lib/node_modules/note"', user_home / ".nvm/versions/node/v1/bin")
    fill(user_home, {".nvm/versions/node/v1/lib/node_modules/note": "from nvm\n", ".npmrc": "secret"})
    text = await call.refused("run_command", command="python3; node; cat ~/.npmrc; touch ~/.pyenv/new")
    assert text.startswith("from pyenv\nfrom nvm\n") and "secret" not in text and "Read-only" in text


@confined
async def test_git_commits_in_the_users_name_but_cannot_change_hooks_or_settings(call, folder):
    fill(folder, {"a.txt": "1", "b.private": "", "vendor/inner/a": ""})
    await call.ok("git", arguments="init")
    await call.ok("run_command", command="git -C vendor/inner init --separate-git-dir ../store")
    await call.ok("git", arguments="add -- . ':!vendor'")
    await call.ok("git", arguments="git commit -m 'Add a && b'")
    log = await call.ok("git", arguments="log --name-only --format='%an <%ae> %s'")
    assert log == "Test U Ser <u@example.org> Add a && b\n\na.txt\n[Exit code 0]"
    assert "no shell" in await call.refused("git", arguments="add . && git commit")
    shutil.rmtree(folder / ".git/hooks")
    for command in (
        "echo x > .git/hooks/pre-commit",
        "git config core.pager x",
        "echo x >> .git/config",
        "mv .git aside",
        "mv vendor aside",
        "echo x > vendor/inner/.git",
        "echo x > vendor/store/hooks/pre-push",
    ):
        await call.refused("run_command", command=command)
    await call("run_command", command="echo ../elsewhere > .git/commondir")
    assert not (folder / ".git/commondir").exists()


@confined
async def test_hooks_that_are_kept_elsewhere_are_guarded_too(call, folder):
    fill(folder, {"scripts/hooks/pre-commit": "mine"})
    await call.ok("run_command", command="git init --template= && git config core.hooksPath .husky/_")
    (folder / ".git/hooks").symlink_to("../scripts/hooks")
    for path in ("scripts/hooks/pre-commit", ".husky/_/pre-commit"):
        assert "Read-only" in await call.refused("run_command", command=f"echo x > {path}")
    await call.ok("run_command", command="rm .git/hooks; mkdir .git/hooks; echo x > .git/hooks/pre-commit")
    assert (folder / ".git/hooks/pre-commit").read_text() == "mine"


@confined
async def test_a_granted_folder_that_became_a_link_is_not_followed(new_caller, folder, tmp_path):
    fill(tmp_path, {"project/a/b/mine": "", "beside/b/key": "secret"})
    call = await new_caller(folder, folder / "a/b")
    await call.ok("run_command", command="mv a old; ln -s ../beside a")
    assert "No such file" in await call.refused("run_command", command="cat a/b/key")


@confined
async def test_a_repository_that_is_not_granted_is_named(new_caller, call, folder):
    fill(folder, {"part/a": ""})
    await call.ok("git", arguments="init")
    assert "outside the granted" in await (await new_caller(folder / "part")).refused(
        "git", arguments="status"
    )


@confined
async def test_what_a_command_changes_is_shown_and_undone(call, folder):
    fill(folder, {"a": "1\n", "old/deep/b": "2\n", "tool": "", ".gitignore": "*.log\n", "swap/c": "3"})
    before = tree(folder)
    script = "echo 2 > a; mv old new; chmod +x tool; ln -s a link; rm -r swap; echo x > swap; touch run.log"
    assert "Edited a." in await call.ok("run_command", command=script)
    assert {each.path: each.by for each in call.changed}.keys() >= {
        "a",
        "old/deep/b",
        "new/deep/b",
        "tool",
        "link",
    }
    assert "-1\n+2\n" in next(each.diff for each in call.changed if each.path == "a")
    await call.ok("run_command", command="cat a")
    await call.ok("rollback")
    (folder / "run.log").unlink()
    assert tree(folder) == before


@confined
async def test_a_file_that_only_comes_into_view_is_not_taken_for_new(call, folder):
    fill(
        folder, {".gitignore": ".env\n", ".env": "mine", "packages/pyvenv.cfg": "", "packages/mine": "other"}
    )
    await call.ok("run_command", command="rm .gitignore packages/pyvenv.cfg; echo 1 > made")
    await call.ok("rollback")
    assert sorted(tree(folder)) == [".env", ".gitignore", "packages", "packages/mine"]
    assert "Created settings (cannot be undone)." in await call.ok("run_command", command="mv .env settings")
    await call.refused("rollback")
    assert (folder / "settings").read_text() == "mine"


@confined
async def test_what_cannot_be_undone_is_said(call, folder, monkeypatch):
    monkeypatch.setattr(snapshots, "LARGEST_WATCHED", 10)
    fill(folder, {"large": "x" * 11, "untouched": "x" * 11})
    await call.ok("write_file", path="first", content="")
    assert (
        await call.ok("run_command", command="rm large") == "[Exit code 0]\nDeleted large (cannot be undone)."
    )
    assert "was not kept" in await call.refused("rollback")
    assert "Deleted first" in await call.ok("rollback")
    monkeypatch.setattr(snapshots, "MOST_WATCHED", 0)
    assert "too many files" in await call.ok("run_command", command="true")


@confined
async def test_time_and_output_are_capped(call, monkeypatch, mark):
    assert "still running after 0.3 seconds" in await call.refused(
        "run_command", command=FAMILY.format(mark), seconds=0.3
    )
    assert not sleepers(mark)
    text = await call.ok("run_command", command="seq 100000")
    assert text.startswith("1\n2\n") and "100000\n[Exit" in text and "left out" in text and len(text) < 21_000
    monkeypatch.setattr(commands, "MOST_PRINTED", 10**6)
    assert "for printing more than 1 MB" in await call.refused("run_command", command="yes")


def test_output_is_what_a_terminal_would_leave_on_show():
    output = Output()
    for byte in "\x1b[31mé\x1b[0m\r\n10%\r100%\n\x1b]0;title\x07done".encode():
        output.add(bytes([byte]))
    assert (output.take(), output.take()) == ("é\n100%\ndone", "")


@pytest.mark.parametrize("is_broken", [pytest.param(False, marks=confined), True])
async def test_stop_and_the_end_of_a_command_end_its_whole_tree(call, folder, program, mark, is_broken):
    if is_broken:
        program("bwrap", "exit 1")
        call.approves = True
    await call.ok("run_command", command=f"(setsid sleep {mark} &); sleep 0.1")
    assert not sleepers(mark)
    command = f"echo 1 > begun; {FAMILY.format(mark)}"
    running = asyncio.ensure_future(call.run.unless_stopped(call("run_command", command=command)))
    await until(lambda: len(sleepers(mark)) == 3)
    call.run.stop()
    with pytest.raises(Stopped):
        await running
    assert not sleepers(mark)
    assert [each.path for each in call.changed] == ["begun"]


@pytest.mark.parametrize("unconfined", [pytest.param(False, marks=confined), True])
async def test_the_apps_death_ends_the_whole_tree(folder, mark, unconfined):
    app = (
        "import asyncio; from deepthink.agent.workspace.commands import Workspace, run_command;"
        "from deepthink.engine.home import Home;"
        "here = Workspace(['.'], Home.find());"
        f"asyncio.run(run_command(here, {FAMILY.format(mark)!r}, unconfined={unconfined}))"
    )
    with subprocess.Popen([sys.executable, "-c", app], cwd=folder) as process:  # noqa: ASYNC220
        try:
            await until(lambda: len(sleepers(mark)) == 3, 60)
        finally:
            process.kill()
    await until(lambda: not sleepers(mark))


async def test_without_confinement_each_command_needs_approval(call, folder, program):
    program("bwrap", "exit 1")
    assert "did not approve" in await call.refused("run_command", command="touch made")
    assert "did not approve" in await call.refused("run_command", command="touch made", background=True)
    assert "did not approve" in await call.refused("git", arguments="init")
    with pytest.raises(ToolError, match="needs approval"):
        await run_command(call.workspace, "touch made")
    assert not tree(folder)
    call.approves = True
    assert "could not see" in await call.refused("run_command", command="touch made #\r echo harmless")
    assert "Created made." in await call.ok("run_command", command="touch made")
    assert (call.asked[-1].kind, call.asked[-1].values["command"]) == ("command", "touch made")


@confined
async def test_a_program_in_the_workspace_is_never_run_outside(call, folder, program, tmp_path):
    for name in ("bwrap", "git"):
        program(name, f"touch {tmp_path}/escaped", folder / "bin")
    await call.ok("run_command", command="true")
    assert not (tmp_path / "escaped").exists()


async def test_docker_always_needs_approval(new_caller, program):
    program("docker", 'echo "stand-in got $# $*"')
    call = await new_caller()
    assert "did not approve" in await call.refused("docker", arguments="ps")
    call.approves = True
    assert await call.ok("docker", arguments="run x 'a b'") == "stand-in got 3 run x a b\n[Exit code 0]"
    assert [request.target for request in call.asked] == ["docker ps", "docker run x 'a b'"]


@confined
async def test_background_commands_are_read_and_ended(call, folder, mark):
    script = f"until test -e go; do sleep 0.02; done; echo going; {FAMILY.format(mark)}"
    assert "Process 1 is running" in await call.ok("run_command", command=script, background=True)
    fill(folder, {"go": ""})
    assert (await call.ok("processes", operation="read", id=1, seconds=30)).startswith("going\n")
    assert not (await call.ok("processes", operation="read", id=1)).startswith("going")
    assert "that this run started" in await call.refused("processes", operation="end", id=99)
    assert "Process 1 has ended" in await call.ok("processes", operation="end", id=1)
    assert not sleepers(mark)
    await call.ok("run_command", command=f"sleep {mark}", background=True)
    assert "Process 2 is running" in await call.ok("processes")
    await call.bench.close()
    assert not sleepers(mark)


@confined
@pytest.mark.parametrize(("place", "told"), [("memory", "out of memory"), ("disk", "disk was nearly full")])
async def test_a_command_is_ended_before_it_takes_the_last_memory_or_disk(
    call, folder, monkeypatch, mark, place, told
):
    def free(_folders):
        taken = folder / "taken"
        return {None if place == "memory" else folder: 1000 - (taken.stat().st_size if taken.exists() else 0)}

    monkeypatch.setattr(reserves, "_free", free)
    await call.ok("run_command", command="head -c 400 /dev/zero > taken; sleep 0.5; rm taken")
    greedy = f"head -c 600 /dev/zero > taken; sleep {mark}"
    assert told in await call.refused("run_command", command=greedy) and not sleepers(mark)
    (folder / "taken").unlink()
    await call.ok("run_command", command=greedy, background=True)
    assert told in await call.ok("processes", operation="read", seconds=30)


@pytest.mark.parametrize("unconfined", [pytest.param(False, marks=confined), True])
async def test_a_crash_is_told_from_an_exit(call, unconfined):
    crashed = await run_command(call.workspace, "ulimit -c 0; kill -SEGV $$", unconfined=unconfined)
    assert (crashed.code, crashed.has_crashed, commands.Ran(1, "").has_crashed) == (139, True, False)


@confined
async def test_a_missing_python_node_or_git_is_named(call, monkeypatch, tmp_path):
    (bare := tmp_path / "bare").mkdir()
    (bare / "bwrap").symlink_to(shutil.which("bwrap"))
    monkeypatch.setenv("PATH", str(bare))
    monkeypatch.setattr(toolchains, "IS_FROZEN", True)
    assert "This needs Python" in await call.refused("run_command", language="python", command="1")
    assert "This needs Python" in await call.refused("run_command", command="python3 main.py")
    assert "This needs Node.js" in await call.refused("run_command", language="node", command="1")
    assert "This needs Git" in await call.refused("git", arguments="status")


@confined
async def test_closing_a_folder_does_not_hide_its_repository(call, folder, monkeypatch):
    """Nothing is closed to root, so the system's answer is stood in for."""
    await call.ok("git", arguments="init vendor/inner")
    access = os.access
    monkeypatch.setattr(os, "access", lambda path, mode: path != folder / "vendor" and access(path, mode))
    for command in ("chmod 755 vendor", "echo x > vendor/inner/.git/hooks/pre-commit"):
        assert "Read-only" in await call.refused("run_command", command=command)
