"""The agent's tools: which are on, their own models, and those that it wrote itself."""

import asyncio
from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from deepthink.agent.tools.families import FAMILIES
from deepthink.app.window.settings.shelves import SettingsShelf
from deepthink.app.window.tasks import Tasks
from deepthink.app.window.theme import CAPTION
from deepthink.app.window.widgets.basics import Line, checkbox, column, field, frame, label, row, say, tip
from deepthink.app.window.widgets.fold import Fold
from deepthink.app.window.widgets.shelf import Shelf
from deepthink.app.window.widgets.words import Words
from deepthink.engine.core import Deepthink
from deepthink.engine.text import counted, printable

if TYPE_CHECKING:
    from deepthink.agent.tools.toolbox import Listed

# It saves the setting of that name, with the value that the function gives when its turn has come.
Change = Callable[[str, Callable[[], object]], None]


class ToolList(Shelf):
    """Listing the tools imports them all, so that waits until it is unfolded."""

    def __init__(self, engine: Deepthink, tasks: Tasks, change: Change) -> None:
        super().__init__(tasks)
        self.switches: dict[str, QCheckBox] = {}
        self.models: dict[str, QLineEdit] = {}
        self.families: dict[str, Fold] = {}
        self.fold = Fold(lambda: frame(self._list))
        self._engine = engine
        self._change = change
        self._list.setSpacing(4)
        self.fold.name("Tools", "Turn them off, or give them a model of their own")
        self.fold.unfolded.connect(self.load)
        self.setLayout(column(self.fold, self.problem))

    def refresh(self) -> None:
        if self.fold.head.isChecked():
            self.load()

    async def _read(self) -> list[QWidget]:
        await asyncio.to_thread(import_module, "deepthink.agent.tools.toolbox")
        from deepthink.agent.tools.toolbox import catalog

        families: dict[str, list[Listed]] = {}
        for tool in await catalog(self._engine):
            families.setdefault(tool.family, []).append(tool)
        # A server that is off is not asked for its tools, and must still be there to turn on.
        families |= {name: [] for name in self._engine.settings.tools.servers if name not in families}
        self.switches, self.models = {}, {}
        self.families = {
            name: self._family(name, FAMILIES[name].about if name in FAMILIES else "", tools)
            for name, tools in families.items()
        }
        return [*self.families.values()]

    def _family(self, name: str, about: str, tools: Sequence["Listed"]) -> Fold:
        switch = self._switch(name, "On", f"The family {name}")

        def body() -> QWidget:
            # One name in the settings stands for both a family and its namesake.
            lines = frame(
                column(*(self._tool(each, has_controls=each.name != name) for each in tools), gap=4)
            )
            lines.setEnabled(switch.isChecked())
            switch.toggled.connect(lines.setEnabled)
            return lines

        fold = Fold(body, self._model(name, "The main model"), switch)
        fold.name(name[:1].upper() + name[1:], f"{counted(len(tools), 'tool')} · {about}".rstrip(" ·"))
        fold.setToolTip(tip(about))
        return fold

    def _tool(self, tool: "Listed", *, has_controls: bool) -> QWidget:
        about = Line("caption")
        about.setText(tool.summary)
        about.setToolTip(tip(f"{tool.summary} Its effect: {tool.effect}."))
        line = row(label(tool.name), about)
        line.setStretch(1, 1)
        if has_controls:
            line.addWidget(self._model(tool.name, "As its family"))
            line.addWidget(self._switch(tool.name, "On", f"The tool {tool.name}"))
        return frame(line)

    def _switch(self, name: str, text: str, title: str) -> QCheckBox:
        def off(is_on: bool) -> list[str] | None:
            others = [each for each in self._engine.settings.tools.off if each != name]
            return [*others, *[name] * (not is_on)] or None

        self.switches[name] = made = checkbox(
            text, lambda is_on: self._change("tools.off", partial(off, is_on))
        )
        made.setAccessibleName(title)
        made.setChecked(name not in self._engine.settings.tools.off)
        return made

    def _model(self, name: str, usual: str) -> QLineEdit:
        def models(text: str) -> dict[str, str]:
            others = {key: model for key, model in self._engine.settings.tools.models.items() if key != name}
            return others | ({name: self._engine.model_named(text).label} if text else {})

        self.models[name] = made = field(f"The model of {name}", usual, "address")
        made.setFixedWidth(150)
        made.setToolTip("As provider:model")
        made.setText(self._engine.settings.tools.models.get(name, ""))
        made.editingFinished.connect(
            lambda: self._change("tools.models", partial(models, made.text().strip()))
        )
        return made


class SkillList(Shelf):
    def __init__(self, engine: Deepthink, tasks: Tasks) -> None:
        super().__init__(tasks)
        self.fold = Fold(lambda: frame(self._list))
        self._engine = engine
        self._list.setSpacing(4)
        self.fold.name("Skills", "Instructions that it loads when a job calls for them")
        self.fold.unfolded.connect(self.load)
        self.setLayout(column(self.fold, self.problem))

    async def _read(self) -> list[QWidget]:
        await asyncio.to_thread(import_module, "deepthink.agent.skills.library")
        from deepthink.agent.skills.library import Library

        library, folds = await asyncio.to_thread(Library, self._engine.home), list[QWidget]()
        say(self.problem, "\n".join(library.problems))
        for skill in library.skills.values():
            folds.append(fold := Fold(partial(Words, printable(skill.text), size=CAPTION)))
            fold.name(skill.name, skill.description)
        return [*folds, Words(f"Your own go in {library.own_folder}", "muted", CAPTION)]


class MadeList(SettingsShelf):
    def __init__(self, engine: Deepthink, tasks: Tasks) -> None:
        super().__init__(engine, tasks)
        self._lay_out(
            "With your approval it writes itself a tool, which runs in the sandbox and is kept here.",
            when_empty="None yet.",
        )

    async def _read(self) -> list[QWidget]:
        await asyncio.to_thread(import_module, "deepthink.agent.tools.made")
        from deepthink.agent.tools.made import MadeTools

        made, folds = MadeTools(self._engine.home), list[QWidget]()
        for each in await asyncio.to_thread(made.all):
            remove = self._remover(each.name, partial(asyncio.to_thread, made.delete, each.name))
            folds.append(
                fold := Fold(partial(Words, printable(each.source), size=CAPTION, fixed=True), remove)
            )
            fold.name(each.name, each.description)
        return folds
