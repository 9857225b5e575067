"""All that the palette can do at this moment."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain

from PySide6.QtWidgets import QAbstractButton, QWidget
from shiboken6 import isValid

from deepthink.agent.chat.commands import COMMANDS
from deepthink.app.window.help.pane import HelpPane
from deepthink.app.window.palette.palette import Command
from deepthink.app.window.panes import Panes
from deepthink.app.window.schedule.form import CHOICES
from deepthink.app.window.settings.wording import THEMES
from deepthink.app.window.shell import PANE_KEYS, Shell
from deepthink.app.window.task.approval import ApprovalCard


def commands_of(shell: Shell, panes: Panes) -> list[Command]:
    """Of two with one title, the first is kept."""
    listed: dict[str, Command] = {}
    for command in chain(
        _general(shell, panes),
        _buttons(shell),
        _journal(shell, panes),
        _errands(shell, panes),
        _settings(shell, panes),
        _manual(shell),
    ):
        listed.setdefault(command.title.casefold(), command)
    return list(listed.values())


def _general(shell: Shell, panes: Panes) -> Iterator[Command]:
    for name, keys in PANE_KEYS.items():
        yield Command(f"Go to {name.title()}", partial(shell.show_pane, name), keys)
    yield Command("New exploration", partial(panes.explore.new, "explore"), "Ctrl+E")
    yield Command("New task", partial(panes.explore.new, "task"), "Ctrl+D")
    yield Command("New conversation", partial(_in, shell, "chat", lambda: panes.chat.new()))
    yield Command("New research report", partial(_in, shell, "research", lambda: panes.research.new()))
    yield Command("Surprise me", panes.explore.surprise)
    yield Command("Quick box", panes.quick_box_asked.emit, panes.engine.settings.window.hotkey)
    yield Command("New schedule", partial(panes.schedule_asked.emit, ""))
    for kind, title in CHOICES.items():
        yield Command(f"Schedule: {title}", partial(panes.schedule_asked.emit, kind))
    for theme, title in THEMES.items():
        yield Command(f"Theme: {title}", partial(_choose_theme, panes, theme))
    yield Command("Quit", shell.quit_asked.emit, "Ctrl+Q")


def _buttons(shell: Shell) -> Iterator[Command]:
    """Those of the pane that shows, where a name is only one button's. Enter never approves or destroys."""
    pane = shell.panes.get(shell.current) or QWidget()
    asking = [each for card in pane.findChildren(ApprovalCard) for each in card.findChildren(QAbstractButton)]
    named = [
        ((each.accessibleName() or each.text().replace("&&", "&")).strip(), each)
        for each in pane.findChildren(QAbstractButton)
        if each.isVisible() and each.isEnabled() and each not in asking and each.property("look") != "danger"
    ]
    counts = Counter(name for name, _ in named)
    for name, each in named:
        if name and counts[name] == 1:
            yield Command(name, partial(_press, each), shell.current.title())


def _journal(shell: Shell, panes: Panes) -> Iterator[Command]:
    for title, action in panes.journal.commands():
        yield Command(title, partial(_in, shell, "journal", action), "Journal")


def _errands(shell: Shell, panes: Panes) -> Iterator[Command]:
    def begin(name: str) -> None:
        panes.chat.new()
        composer = panes.chat.view.composer
        composer.write(f"/{name} {composer.draft.text}")

    for name, command in COMMANDS.items():
        yield Command(f"Chat: {command.about}", partial(_in, shell, "chat", partial(begin, name)), f"/{name}")


def _settings(shell: Shell, panes: Panes) -> Iterator[Command]:
    if shell.pane("settings"):
        for title, part in panes.settings.places().items():
            reveal = partial(panes.settings.book.reveal, part)
            yield Command(f"Settings: {title}", partial(_in, shell, "settings", reveal))


def _manual(shell: Shell) -> Iterator[Command]:
    if isinstance(pane := shell.pane("help"), HelpPane):
        for name, title in pane.titles.items():
            yield Command(f"Help: {title}", partial(_in, shell, "help", partial(pane.turn_to, name)))


def _in(shell: Shell, pane: str, action: Callable[[], object]) -> None:
    shell.show_pane(pane)
    action()


def _choose_theme(panes: Panes, theme: str) -> None:
    panes.settings.choose("window.theme", theme)


def _press(button: QAbstractButton) -> None:
    """It may have gone while the palette was open."""
    if isValid(button) and button.isVisible():
        button.setFocus()
        button.click()
