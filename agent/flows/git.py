"""Committing what a stage leaves, and pushing it."""

import asyncio
import os
import re
import subprocess
from contextlib import suppress

from deepthink.agent.flows.runner import Verdict
from deepthink.agent.flows.shell import Shell, approve, verdict_on
from deepthink.agent.tools.bench import Bench
from deepthink.agent.workspace.commands import run_command
from deepthink.agent.workspace.environment import without_credentials
from deepthink.agent.workspace.toolchains import not_installed, trusted_folders, trusted_program
from deepthink.agent.workspace.workspace import Workspace
from deepthink.engine.errors import ToolError
from deepthink.engine.runs.requests import Request

_SECONDS = 600
# What git needs to find the user's credentials. No other command gets these.
_FOR_PUSHING = re.compile(
    r"SSH_(AUTH_SOCK|ASKPASS)|GIT_(SSH|SSH_COMMAND|ASKPASS|CONFIG_GLOBAL)|DBUS_SESSION_BUS_ADDRESS|XDG_\w+"
)


async def commit(shell: Shell, message: str, path: str) -> Verdict:
    """All that git does not ignore in the folder. The repository's hooks run, confined."""
    workspace = shell.workspace
    if await _told(workspace, "rev-parse", "--git-dir") is None:
        raise ToolError(f"{workspace.root} is no git repository; run `git init` there, or drop the commit.")
    added = await shell.must_pass(["git", "add", "--all", "."], _SECONDS, "read", f"{path}/add")
    if not added.ok:
        return added
    if await _told(workspace, "diff", "--cached", "--name-only", "--no-renames", "--", ".") == "":
        return Verdict(ok=True, text="There was nothing to commit.")
    # Repeating it is safe: if it had taken effect, there would be nothing to commit.
    made = await shell.must_pass(["git", "commit", "--message", message, "--", "."], _SECONDS, "read", path)
    if not made.ok:
        return made
    return Verdict(ok=True, text=f"Committed {await _told(workspace, 'rev-parse', '--short', 'HEAD')}.")


async def push(bench: Bench, workspace: Workspace, remote: str | None, path: str) -> Verdict:
    """It needs the user's credentials, so it is not confined. The approval is for one commit and address."""
    branch = await _told(workspace, "symbolic-ref", "--short", "HEAD")
    head = await _told(workspace, "rev-parse", "--verify", "HEAD")
    if not (branch and head):
        raise ToolError("There is no branch with a commit to push; check one out.")
    tracked = await _told(workspace, "config", "--get", f"branch.{branch}.remote")
    remote = remote or (tracked if tracked and tracked != "." else "origin")
    if not (address := await _told(workspace, "remote", "get-url", "--push", "--all", "--", remote)):
        raise ToolError(f"The repository has no remote “{remote}”; add it with `git remote add`.")
    request = Request(
        kind="command",
        action=f"Push {branch} to {remote}, with your credentials and the repository's hooks",
        origin=without_credentials(address).replace("\n", ", "),
        target=path,
        values={"branch": branch, "commit": head, "folder": str(workspace.root)},
    )
    await approve(bench, request)
    words = ["push", "--", remote, f"{head}:refs/heads/{branch}"]
    ran = await run_command(
        workspace,
        [_git(workspace), *words],
        seconds=_SECONDS,
        environment=_environment(workspace),
        unconfined=True,
    )
    if ran.ok:
        return Verdict(ok=True, text=f"Pushed {branch} to {remote}.")
    failed = verdict_on(["git", "push"], ran, _SECONDS)
    return failed.model_copy(update={"output": without_credentials(failed.output)})


async def _told(workspace: Workspace, *question: str) -> str | None:
    """None if git fails. These questions read no work tree, so they run no hook or filter."""

    def ask() -> str | None:
        command = [_git(workspace), "-c", "core.fsmonitor=false", *question]
        with suppress(OSError, subprocess.SubprocessError):
            done = subprocess.run(command, cwd=workspace.root, capture_output=True, timeout=60, check=True)
            return done.stdout.decode(errors="replace").strip()
        return None

    return await asyncio.to_thread(ask)


def _git(workspace: Workspace) -> str:
    if not (program := trusted_program("git", workspace)):
        raise not_installed("git")
    return program


def _environment(workspace: Workspace) -> dict[str, str]:
    passed = {name: value for name, value in os.environ.items() if _FOR_PUSHING.fullmatch(name)}
    return passed | {"PATH": os.pathsep.join(map(str, trusted_folders(workspace)))}
