"""How each host is told of this server. Their own files are never touched."""

import json
import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from deepthink.engine.errors import InputError
from deepthink.engine.files import expanded
from deepthink.engine.program import own_command

NAME = "deepthink"
KEY_VARIABLE = "DEEPTHINK_API_KEY"

_PASSED_ON = ("DEEPTHINK_HOME", "DEEPTHINK_CACHE")
# Codex otherwise gives up on a call after a minute, whatever progress it is told of.
_CODEX_SECONDS = 600


@dataclass(frozen=True)
class Host:
    """`table` holds its servers. `keyed` is how it sends the key, and is None if it takes no address."""

    title: str
    file: str
    table: str
    keyed: dict[str, Any] | None
    skills: str | None

    @property
    def name(self) -> str:
        return _as_name(self.title)

    def on_stdio(self, flags: Sequence[str]) -> dict[str, Any]:
        command, *start = own_command()
        server: dict[str, Any] = {"command": command, "args": [*start, "mcp", *flags]}
        # A host starts it with few of the user's variables, and in a folder of its own choice.
        folders = {name: Path(os.environ[name]) for name in _PASSED_ON if os.environ.get(name)}
        variables = {name: str(expanded(folder).absolute()) for name, folder in folders.items()}
        return self._config(server | ({"env": variables} if variables else {}))

    def on_http(self, url: str) -> dict[str, Any]:
        if self.keyed is None:
            raise InputError(f"The file of {self.title} takes only a command; leave out --http.")
        return self._config({"url": url, **self.keyed})

    def text(self, config: dict[str, Any]) -> str:
        if not self.file.endswith(".toml"):
            return json.dumps(config, indent=2, ensure_ascii=False)
        import tomlkit

        return tomlkit.dumps(config).strip()

    def _config(self, server: dict[str, Any]) -> dict[str, Any]:
        patience = {"tool_timeout_sec": _CODEX_SECONDS} if self.table == "mcp_servers" else {}
        return {self.table: {NAME: server | patience}}


def host_named(name: str) -> Host:
    if (host := HOSTS.get(_as_name(name))) is None:
        raise InputError(f"There is no host “{name}”; use one of {', '.join(HOSTS)}.")
    return host


def _as_name(words: str) -> str:
    return "-".join(words.lower().replace("_", " ").split())


def _bearing(key: str) -> dict[str, Any]:
    return {"headers": {"Authorization": f"Bearer {key}"}}


def _by_system(*, windows: str, macos: str, linux: str) -> str:
    return {"win32": windows, "darwin": macos}.get(sys.platform, linux)


_ALL = [
    Host(
        "Claude Desktop",
        _by_system(
            windows=r"%APPDATA%\Claude\claude_desktop_config.json",
            macos="~/Library/Application Support/Claude/claude_desktop_config.json",
            linux="~/.config/Claude/claude_desktop_config.json",
        ),
        "mcpServers",
        keyed=None,
        skills=None,
    ),
    Host(
        "Claude Code",
        "your project's .mcp.json",
        "mcpServers",
        keyed={"type": "http", **_bearing(f"${{{KEY_VARIABLE}}}")},
        skills="~/.claude/skills",
    ),
    Host(
        "Cursor",
        "~/.cursor/mcp.json",
        "mcpServers",
        keyed=_bearing(f"${{env:{KEY_VARIABLE}}}"),
        skills="~/.cursor/skills",
    ),
    Host(
        "Codex",
        "~/.codex/config.toml",
        "mcp_servers",
        keyed={"bearer_token_env_var": KEY_VARIABLE},
        skills="~/.agents/skills",
    ),
    Host(
        "Zed",
        _by_system(
            windows=r"%APPDATA%\Zed\settings.json",
            macos="~/.config/zed/settings.json",
            linux="~/.config/zed/settings.json",
        ),
        "context_servers",
        # Zed fills no variable into a header.
        keyed=_bearing("YOUR_KEY"),
        skills="~/.agents/skills",
    ),
]
HOSTS = {host.name: host for host in _ALL}
