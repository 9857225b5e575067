"""The MCP servers whose tools the agent may use."""

import asyncio
import os
import re
import shlex
from collections.abc import Awaitable, Callable
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from pydantic import ValidationError
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from deepthink.app.window.settings.shelves import SettingsShelf
from deepthink.app.window.tasks import Tasks
from deepthink.app.window.widgets.basics import button, field, label, row, say
from deepthink.app.window.widgets.shelf import shelf_line
from deepthink.engine.core import Deepthink
from deepthink.engine.errors import InputError
from deepthink.engine.settings import ServerSettings, first_problem
from deepthink.engine.text import counted, shorten

if TYPE_CHECKING:
    from deepthink.agent.tools.outside.servers import Servers

_ABOUT = "Their tools join the agent's, and it asks before it calls one. A command runs unconfined, as you."


def server_at(place: str) -> ServerSettings:
    """From an address, or a command line."""
    if not place:
        raise InputError("A server needs a command or an address; type one.")
    try:
        if re.match(r"\w+://", place):
            return ServerSettings(url=place)
        # On Windows a backslash is part of a path, and splitting then leaves the quotes on.
        words = (
            shlex.split(place)
            if os.name != "nt"
            else [each.strip('"') for each in shlex.split(place, posix=False)]
        )
        return ServerSettings(command=words[0], args=words[1:])
    except ValidationError as error:
        raise InputError(f"That is no server ({first_problem(error)}); correct it.") from None
    except ValueError:
        raise InputError("A quote in the command is never closed; correct it.") from None


class ServerList(SettingsShelf):
    listed = Signal()

    def __init__(self, engine: Deepthink, tasks: Tasks) -> None:
        super().__init__(engine, tasks)
        self.name = field("Name of the server", "Name")
        self.place = field("Command or address", "A command, or an https:// address")
        self.secret_name = field("Variable or header for a secret", "Variable or header")
        self.secret = field("Secret of the server", "Its secret, if the server needs one")
        self.add = button("Add", partial(self.change, self._add))
        self.state = label(look="caption", wrap=True)
        self.add.setAccessibleName("Add the server")
        self.secret.setEchoMode(QLineEdit.EchoMode.Password)
        for each in (self.name, self.secret_name):
            each.setFixedWidth(160)
        for each in (self.place, self.secret):
            each.returnPressed.connect(self.add.click)
        self._lay_out(
            _ABOUT, row(self.name, self.place), row(self.secret_name, self.secret, self.add), self.state
        )
        self.state.hide()

    async def _read(self) -> list[QWidget]:
        return [self._line(name, server) for name, server in self._engine.settings.tools.servers.items()]

    def _loaded(self) -> None:
        self.listed.emit()

    def _line(self, name: str, server: ServerSettings) -> QWidget:
        attempt = button("Try", partial(self.change, partial(self._try, name)))
        attempt.setAccessibleName(f"Try {name}")
        place = server.url or shlex.join([server.command or "", *server.args])
        return shelf_line(name, place, attempt, self._remover(name, partial(self._remove, name)))

    async def _add(self) -> None:
        name, secret_name = self.name.text().strip(), self.secret_name.text().strip()
        server = server_at(self.place.text().strip())
        if name in self._engine.settings.tools.servers:
            raise InputError(f"There is a server “{name}” already; choose another name, or delete that one.")
        if bool(secret_name) != bool(self.secret.text()):
            raise InputError("A secret needs both its value and the variable or header that carries it.")
        secrets = {secret_name: self.secret.text()} if secret_name else {}
        self.add.setEnabled(False)
        try:
            await self._tell(name, lambda servers: servers.add(name, server, secrets))
        finally:
            self.add.setEnabled(True)
        for each in (self.name, self.place, self.secret_name, self.secret):
            # Unlike `clear`, this also empties what Undo could bring back.
            each.setText("")

    async def _try(self, name: str) -> None:
        await self._tell(name, lambda servers: servers.probe(name))

    async def _remove(self, name: str) -> None:
        await (await self._servers()).remove(name)
        self.state.hide()

    async def _tell(self, name: str, tools_of: "Callable[[Servers], Awaitable[list[str]]]") -> None:
        self.problem.hide()
        say(self.state, f"Trying {name}…")
        try:
            tools = await tools_of(await self._servers())
        finally:
            self.state.hide()
        say(
            self.state,
            shorten(f"{name} answers, with {counted(len(tools), 'tool')}: {', '.join(tools)}", 600),
        )

    async def _servers(self) -> "Servers":
        await asyncio.to_thread(import_module, "deepthink.agent.tools.outside.servers")
        from deepthink.agent.tools.outside.servers import Servers

        return Servers(self._engine)
