"""The tray icon, with its menu and the desktop's notifications."""

from collections.abc import Mapping

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication, QMenu, QSystemTrayIcon

from deepthink.app.window.shell import Shell
from deepthink.app.window.widgets.bar import Action
from deepthink.engine.settings import WindowSettings
from deepthink.engine.text import one_line, shorten

_SHOWN_MILLISECONDS = 10_000
# Some notification servers read their text as HTML, and others would show its escapes.
_INERT = str.maketrans("<>", "‹›")


class Tray(QObject):
    def __init__(self, shell: Shell, actions: Mapping[str, Action]) -> None:
        super().__init__(shell)
        self.icon: QSystemTrayIcon | None = None
        self.menu = QMenu(shell)
        self._shell = shell
        self._settings = WindowSettings()
        self._on_click: Action = shell.present
        for title, action in actions.items():
            self.menu.addAction(title, action)

    @property
    def keeps_the_window(self) -> bool:
        return bool(self.icon and self._settings.tray and QSystemTrayIcon.isSystemTrayAvailable())

    def follow(self, settings: WindowSettings) -> None:
        """Also now and then with no change, since at login the tray may come later than Deepthink."""
        self._settings, is_wanted = settings, settings.tray or settings.notifications
        if is_wanted and self.icon is None and QSystemTrayIcon.isSystemTrayAvailable():
            self.icon = self._new_icon()
        if self.icon:
            self.icon.setVisible(is_wanted)

    def notify(self, title: str, text: str, on_click: Action) -> None:
        """Qt does not say which notification was clicked, so any of them leads to the latest news."""
        if not self._settings.notifications:
            return
        QApplication.alert(self._shell)
        self.say(title, text, on_click)

    def say(self, title: str, text: str, on_click: Action) -> None:
        if self.icon:
            self._on_click = on_click
            title, text = (one_line(each).translate(_INERT) for each in (title, text))
            self.icon.showMessage(
                shorten(title, 60), shorten(text, 240), self.icon.icon(), _SHOWN_MILLISECONDS
            )

    def refuse_all_but(self, *titles: str) -> None:
        for action in self.menu.actions():
            action.setEnabled(action.text() in titles)

    def close(self) -> None:
        if self.icon:
            self.icon.hide()

    def _new_icon(self) -> QSystemTrayIcon:
        icon = QSystemTrayIcon(self._shell.windowIcon(), self)
        icon.setToolTip("Deepthink")
        icon.setContextMenu(self.menu)
        icon.activated.connect(self._activated)
        icon.messageClicked.connect(self._clicked)
        return icon

    def _activated(self, reason: QSystemTrayIcon.ActivationReason) -> None:
        if reason != QSystemTrayIcon.ActivationReason.Context:
            self._shell.present()

    def _clicked(self) -> None:
        self._shell.present()
        self._on_click()
