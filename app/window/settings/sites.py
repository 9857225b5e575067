"""What tasks keep about sites: profiles with their sign-ins, secrets, and standing approvals."""

import asyncio
from functools import partial

from PySide6.QtWidgets import QLineEdit, QWidget

from deepthink.app.window.settings.shelves import SettingsShelf
from deepthink.app.window.task.real_window import OPEN, RealWindow, RealWindowState
from deepthink.app.window.tasks import Tasks
from deepthink.app.window.widgets.basics import button, field, label, row, say
from deepthink.app.window.widgets.shelf import shelf_line
from deepthink.engine.core import Deepthink
from deepthink.engine.settings_file import load_settings
from deepthink.engine.site_secrets import placeholder

_APPROVED = {"always_send": "Tasks may send to it and visit it", "always_visit": "Tasks may visit it"}
_NO_KEYRING = "There is no keyring, so this secret lasts only until Deepthink closes."


class ProfileList(SettingsShelf):
    def __init__(self, engine: Deepthink, tasks: Tasks, real_window: RealWindow) -> None:
        super().__init__(engine, tasks)
        self.name = field("Name of a new profile", "Name of a new profile")
        self.add = button(OPEN, self._add)
        self._real_window = real_window
        self.name.returnPressed.connect(self._add)
        real_window.changed.connect(self.load)
        about = "A profile keeps its sign-ins, and serves one task or window at a time."
        self._lay_out(about, row(self.name, self.add), RealWindowState(real_window))

    async def _read(self) -> list[QWidget]:
        window, usual = self._real_window, self._engine.settings.browser.profile
        lines = []
        for name in await asyncio.to_thread(window.profiles.names):
            sign_in = button("Sign in…", partial(window.open, name, None))
            sign_in.setAccessibleName(f"Sign in with {name}")
            sign_in.setEnabled(not window.is_open)
            remove = self._remover(name, partial(asyncio.to_thread, window.profiles.remove, name))
            about = "Used unless you choose another" if name == usual else "Used when you choose it"
            lines.append(shelf_line(name, about, sign_in, remove))
        self.add.setEnabled(not window.is_open)
        return lines

    def _add(self) -> None:
        self._real_window.open(self.name.text().strip() or self._engine.settings.browser.profile, None)


class SecretList(SettingsShelf):
    def __init__(self, engine: Deepthink, tasks: Tasks) -> None:
        super().__init__(engine, tasks)
        self.site, self.name = field("Site", "Site: shop.example"), field("Name", "Name: password")
        self.value = field("Secret", "Secret")
        self.add = button("Add", partial(self.change, self._store))
        self.notice = label(look="warning", wrap=True)
        self.value.setEchoMode(QLineEdit.EchoMode.Password)
        self.value.returnPressed.connect(self.add.click)
        about = (
            "Kept in the system's keyring, and typed only on their own site. The model sees only the name."
        )
        self._lay_out(about, row(self.site, self.name, self.value, self.add), self.notice)
        self.notice.hide()

    async def _read(self) -> list[QWidget]:
        secrets = self._engine.secrets
        return [
            shelf_line(
                origin,
                placeholder(name),
                self._remover(f"{name} of {origin}", partial(secrets.forget, origin, name)),
            )
            for origin, name in await secrets.names()
        ]

    async def _store(self) -> None:
        place = await self._engine.secrets.store(
            self.site.text().strip(), self.name.text().strip(), self.value.text()
        )
        say(self.notice, _NO_KEYRING if place == "memory" else None)
        # Unlike `clear`, this also empties what Undo could bring back.
        self.value.setText("")
        self.name.clear()


class ApprovedList(SettingsShelf):
    def __init__(self, engine: Deepthink, tasks: Tasks) -> None:
        super().__init__(engine, tasks)
        about = "The sites for which you chose “Always for this site”. Remove one to be asked again."
        self._lay_out(about, when_empty="None yet.")

    async def _read(self) -> list[QWidget]:
        listed = {name: await self._origins(name) for name in _APPROVED}
        return [
            shelf_line(
                origin, about, self._remover(origin, partial(self._take_back, name, origin), asks=False)
            )
            for name, about in _APPROVED.items()
            for origin in listed[name]
        ]

    async def _origins(self, name: str) -> list[str]:
        """From the file, since a terminal may have added one."""
        settings = await asyncio.to_thread(load_settings, self._engine.home.settings)
        return list(getattr(settings.approvals, name))

    async def _take_back(self, name: str, origin: str) -> None:
        others = [each for each in await self._origins(name) if each != origin]
        await self._engine.change_settings({f"approvals.{name}": others or None})
