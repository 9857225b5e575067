"""The ways to have a model, each a card that can be chosen."""

from dataclasses import dataclass, field

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QLayout, QLineEdit, QRadioButton

from deepthink.app.window.widgets import basics
from deepthink.app.window.widgets.basics import Select, button, column, frame, label, row, styled
from deepthink.app.window.widgets.states import ask_for_path
from deepthink.engine.models import catalog
from deepthink.engine.models.builtin.model import BuiltinModel
from deepthink.engine.models.hub import Hub
from deepthink.engine.models.providers import PROVIDERS, Choice
from deepthink.engine.progress import size_in_words


@dataclass(frozen=True)
class Wish:
    provider: str
    model: str | None = None
    base_url: str | None = None
    key: str | None = field(default=None, repr=False)


class Way(QFrame):
    """Its details show only while it is the chosen one."""

    changed = Signal()
    submitted = Signal()

    def __init__(self, title: str, about: str, details: QLayout) -> None:
        super().__init__()
        self.radio = QRadioButton(title)
        self.about = label(about, "caption", wrap=True)
        details.setContentsMargins(0, 6, 0, 0)
        self._details = frame(details)
        indented = column(self.about, self._details, gap=2, margins=(24, 0, 0, 0))
        styled(self, "card").setLayout(column(self.radio, indented, gap=2, margins=12))
        self._details.hide()
        self.radio.toggled.connect(self._toggled)

    def wish(self) -> Wish:
        raise NotImplementedError

    def action(self) -> str:
        return "Use this model"

    def mousePressEvent(self, _event: object) -> None:
        self.radio.click()

    def _toggled(self, is_chosen: bool) -> None:
        styled(self, "chosen" if is_chosen else "card")
        self._details.setVisible(is_chosen)
        self.changed.emit()


class Running(Way):
    """An Ollama or LM Studio that was found."""

    def __init__(self, choice: Choice, models: list[str]) -> None:
        self.provider = choice.provider.name
        self.models = Select(f"{choice.provider.title} model", {name: name for name in models})
        about = f"Running at {choice.base_url}" + ("." if models else ", but it has no model yet.")
        super().__init__(choice.provider.title, about, column(self.models))
        self.models.setEnabled(bool(models))

    def wish(self) -> Wish:
        return Wish(self.provider, self.models.value or None)


class BuiltIn(Way):
    def __init__(self, hub: Hub) -> None:
        self._hub = hub
        self._suited = BuiltinModel(hub).entry
        entries = {entry.name: entry for entry in [self._suited, *catalog.entries()]}
        self.models = Select("Built-in model", {name: entry.title for name, entry in entries.items()})
        details = row(self.models, button("Your own file…", self._choose_file))
        details.setStretch(0, 1)
        super().__init__("Built-in model", "", details)
        self.models.currentIndexChanged.connect(self.changed)
        self.changed.connect(self._describe)
        self._describe()

    def select(self, name: str) -> None:
        if self.models.findData(name) < 0:
            self.models.addItem(name, name)
        self.models.select(name)

    def wish(self) -> Wish:
        # Left unnamed, it may give way to a smaller one that the hub does have.
        return Wish("builtin", None if self.models.value == self._suited.name else self.models.value)

    def action(self) -> str:
        size = self._download()
        return f"Download {size} and use it" if size else super().action()

    def _download(self) -> str | None:
        if self.models.value not in {entry.name for entry in catalog.entries()}:
            return None
        model = BuiltinModel(self._hub, self.models.value)
        return None if model.downloaded else size_in_words(model.entry.size)

    def _describe(self) -> None:
        size = self._download()
        cost = f"One download of {size}." if size else "Nothing to download."
        self.about.setText(f"Runs on this computer, with no account and no key. {cost}")

    def _choose_file(self) -> None:
        ask_for_path(self, "Choose a GGUF file", self.select, folder=False)


class Elsewhere(Way):
    """A hosted provider, or a server of the user's own."""

    def __init__(self) -> None:
        others = sorted(
            (each for each in PROVIDERS.values() if each.name != "builtin"), key=lambda p: not p.hosted
        )
        self.providers = Select("Provider", {provider.name: provider.title for provider in others})
        self.key, self.model = basics.field("API key"), basics.field("Model name")
        self.base_url = basics.field("Base URL")
        self.key.setEchoMode(QLineEdit.EchoMode.Password)
        lines = row(self.providers, self.key), row(self.model, self.base_url)
        for line in lines:
            line.setStretch(0, 1)
            line.setStretch(1, 1)
        about = "The pages it reads are sent there. A key is kept in your system's keyring."
        super().__init__("A provider or your own server", about, column(*lines))
        self.providers.currentIndexChanged.connect(self._provider_changed)
        for each in (self.key, self.model, self.base_url):
            each.returnPressed.connect(self.submitted)
        self._provider_changed()

    def select(self, provider: str, model: str | None, base_url: str | None) -> None:
        self.providers.select(provider)
        self.model.setText(model or "")
        self.base_url.setText("" if base_url == PROVIDERS[provider].base_url else base_url or "")

    def wish(self) -> Wish:
        model, base_url, key = (each.text().strip() or None for each in (self.model, self.base_url, self.key))
        return Wish(self.providers.value, model, base_url, key)

    def _provider_changed(self) -> None:
        provider = PROVIDERS[self.providers.value]
        # A key typed for one provider must never be sent to the next.
        for each in (self.key, self.model, self.base_url):
            each.clear()
        self.key.setPlaceholderText("API key" if provider.hosted else "API key, if it needs one")
        self.model.setPlaceholderText(provider.model or "Model (optional)")
        self.base_url.setPlaceholderText(provider.base_url or "Base URL")
