"""The built-in models that take room on this computer."""

from PySide6.QtWidgets import QWidget

from deepthink.app.window.settings.shelves import SettingsShelf
from deepthink.app.window.tasks import Tasks
from deepthink.app.window.widgets.shelf import shelf_line
from deepthink.engine.core import Deepthink
from deepthink.engine.models import catalog
from deepthink.engine.models.builtin.model import BuiltinModel
from deepthink.engine.progress import size_in_words


class DownloadList(SettingsShelf):
    def __init__(self, engine: Deepthink, tasks: Tasks) -> None:
        super().__init__(engine, tasks)
        self._lay_out("One that you delete is downloaded again when it is next used.", when_empty="None yet.")

    async def _read(self) -> list[QWidget]:
        models = [BuiltinModel(self._engine.hub, entry.name) for entry in catalog.entries()]
        return [
            shelf_line(
                each.entry.title, size_in_words(each.entry.size), self._remover(each.entry.title, each.remove)
            )
            for each in models
            if each.downloaded
        ]
