"""The environment that commands get, and the user's own as a model may see it."""

import os
import re
import subprocess
from contextlib import suppress
from pathlib import Path

from deepthink.agent.workspace.toolchains import command_path, trusted_folders, trusted_program
from deepthink.agent.workspace.workspace import Workspace
from deepthink.engine.workers.environment import child_environment

_TOOLCHAIN = re.compile(
    r"(PYENV|GO)_?ROOT|PYENV_VERSION|(JAVA|RUSTUP|VOLTA)_HOME|NVM_DIR|NODE_(ENV|PATH|EXTRA_CA_CERTS)"
    r"|(PIP|UV)_(EXTRA_)?INDEX_URL|PIP_(CERT|TRUSTED_HOST)|NPM_CONFIG_REGISTRY|GOPROXY"
    r"|GIT_(AUTHOR|COMMITTER)_(NAME|EMAIL)",
    re.IGNORECASE,
)
_HARMLESS_TO_SHOW = re.compile(r"SHELL|TERM|EDITOR|PWD|CI|VIRTUAL_ENV|CONDA_DEFAULT_ENV|(WAYLAND_)?DISPLAY")
_NOT_FOR_COMMANDS = re.compile(r"XDG_\w+|PYTHON(PATH|HOME)")
_CREDENTIALS = re.compile(r"(?:^|(?<=://))[^/\s]*:[^/\s]*@|(?<=://)[^/\s]*@")
_UNATTENDED = {
    "TERM": "dumb",
    "NO_COLOR": "1",
    "PAGER": "cat",
    "GIT_PAGER": "cat",
    "GIT_EDITOR": "true",
    "GIT_TERMINAL_PROMPT": "0",
    "PYTHONUNBUFFERED": "1",
    "PYTHONIOENCODING": "utf-8",
    # Bytecode goes by whole seconds, so a quick edit of the same length would not be run.
    "PYTHONDONTWRITEBYTECODE": "1",
}
_GIT_SETTINGS = r"^(user\.(name|email)|init\.defaultbranch|core\.(autocrlf|excludesfile))$"


def command_environment(workspace: Workspace) -> dict[str, str]:
    """No keys, no display and no D-Bus: only names that are known to be harmless are passed."""
    passed = {name: value for name, value in _harmless().items() if not _NOT_FOR_COMMANDS.fullmatch(name)}
    return passed | _UNATTENDED | {"PATH": command_path(workspace)}


def docker_environment(workspace: Workspace) -> dict[str, str]:
    """Where its daemon is, and a path on which no helper of its own can be one that a tool wrote."""
    names = ("DOCKER_HOST", "DOCKER_CONTEXT", "DOCKER_CONFIG", "XDG_RUNTIME_DIR")
    path = os.pathsep.join(map(str, trusted_folders(workspace)))
    return {name: os.environ[name] for name in names if name in os.environ} | {"PATH": path}


def shown_environment() -> dict[str, str | None]:
    """Every variable's name, with None for a value that could be a secret."""
    shown = _harmless() | {name: os.environ[name] for name in os.environ if _HARMLESS_TO_SHOW.fullmatch(name)}
    return {name: shown.get(name) for name in sorted(os.environ)}


def without_credentials(text: str) -> str:
    """Less the name and the password of each address in it."""
    return _CREDENTIALS.sub("", text)


def git_files(workspace: Workspace) -> dict[str, bytes]:
    """The user's name and ignore list, as the files `config` and `ignore`, with none of their credentials."""
    settings = _git_settings(workspace)
    ignore = settings.pop("core.excludesfile", "~/.config/git/ignore")
    lines = []
    for key, value in settings.items():
        section, name = key.split(".")
        quoted = value.replace("\\", "\\\\").replace('"', '\\"').replace("\n", " ")
        lines.append(f'[{section}]\n{name} = "{quoted}"\n')
    files = {"config": os.fsencode("".join(lines))}
    with suppress(OSError, RuntimeError):
        files["ignore"] = Path(ignore).expanduser().read_bytes()
    return files


def _git_settings(workspace: Workspace) -> dict[str, str]:
    """From the user's own file alone, since a command may have written a repository's."""
    if not (git := trusted_program("git", workspace)):
        return {}
    command = [git, "config", "--global", "--includes", "--null", "--get-regexp", _GIT_SETTINGS]
    with suppress(OSError, subprocess.TimeoutExpired):
        found = subprocess.run(command, cwd=workspace.root, capture_output=True, timeout=10).stdout
        pairs = (entry.partition("\n") for entry in os.fsdecode(found).split("\0") if entry)
        return {key: value for key, _, value in pairs}
    return {}


def _harmless() -> dict[str, str]:
    toolchains = {name: value for name, value in os.environ.items() if _TOOLCHAIN.fullmatch(name)}
    return {name: without_credentials(value) for name, value in (child_environment() | toolchains).items()}
