"""A conversation's deep search: its profile, sizes and roles."""

import asyncio
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame

from deepthink.agent.chat.messages import Setup
from deepthink.agent.chat.searching import LIMITS, search_options, with_profile
from deepthink.app.window.chat.search.fields import Fields
from deepthink.app.window.chat.search.limits import Limits, limits_in_words
from deepthink.app.window.chat.search.refusals import in_the_forms_words
from deepthink.app.window.chat.search.roles import Roles
from deepthink.app.window.tasks import Tasks
from deepthink.app.window.widgets.basics import Select, column, frame, label, refill, row
from deepthink.app.window.widgets.fold import Fold
from deepthink.app.window.widgets.naming import Naming
from deepthink.app.window.widgets.remark import Remark
from deepthink.app.window.widgets.shelf import twice_asking
from deepthink.engine.core import Deepthink
from deepthink.engine.errors import DeepthinkError, InputError
from deepthink.engine.reasoning.deep.describing import save_checked
from deepthink.engine.reasoning.deep.options import GROUP_OF
from deepthink.engine.reasoning.deep.profiles import Profile, Profiles
from deepthink.engine.reasoning.deep.settling import settle
from deepthink.engine.reasoning.options import ReasoningOptions
from deepthink.engine.reasoning.strategies import roles_of


class SearchForm(QFrame):
    """`changed` carries fields of `Setup`. The profile that shows is whichever the options amount to."""

    changed = Signal(object)

    def __init__(self, engine: Deepthink, tasks: Tasks) -> None:
        super().__init__()
        self.profile = Select("Profile", {})
        self.saving = Naming("Save as…", "Name of the profile")
        self.delete = twice_asking("Delete", "the profile", lambda: self.remark.of(self._delete))
        self.fields: Fields | None = None
        self.roles = Roles()
        self.roles_fold = Fold(lambda: self.roles)
        self.limits = Limits(self._change)
        self.limits_fold = Fold(lambda: self.limits)
        self.remark = Remark(tasks)
        self._engine = engine
        self._tasks = tasks
        self._profiles = Profiles(engine.home)
        self._known: list[Profile] = []
        self._setup = Setup()
        self._strategy: str | None = None
        self._wanted = ""
        self._showing: asyncio.Task[None] | None = None
        self._fields = column()
        self.profile.setMinimumContentsLength(14)
        self.profile.activated.connect(self._choose)
        self.saving.named.connect(lambda name: self.remark.of(partial(self._save, name)))
        self.roles.changed.connect(partial(self._change, "roles"))
        profile = row(label("Profile", "heading"), self.profile, self.saving, self.delete, None)
        folds = column(self.roles_fold, self.limits_fold, gap=0)
        self.setLayout(
            column(profile, self.remark, self._fields, folds, frame(row(), "rule"), margins=(0, 4, 0, 0))
        )

    def show_setup(self, setup: Setup) -> None:
        self._setup = setup
        self.remark.tell("")
        if setup.strategy != self._strategy and setup.strategy:
            self._strategy, self.fields = setup.strategy, Fields(setup.strategy, self._change)
            refill(self._fields, [self.fields])
        self._showing = self._tasks.start(self._show(setup), replacing=self._showing, owner=self)

    async def _show(self, setup: Setup) -> None:
        roles = await asyncio.to_thread(roles_of, setup.strategy)
        self._known = await asyncio.to_thread(self._profiles.list)
        settled, setups = self._settled(setup), setup.search.get("roles", {})
        if self.fields:
            self.fields.show_values(settled | setup.search)
        self.roles.show_roles(roles, setups)
        own = [name for name in roles if name in setups]
        self.roles_fold.name("Roles", ", ".join(own) or "Give any its own model or instructions")
        self.limits.show_values(setup.search)
        self.limits_fold.name("Limits", limits_in_words(setup.search) or "On calls, money and tokens")
        self._show_profiles(settled)

    def _show_profiles(self, settled: dict[str, Any]) -> None:
        fitting = [each for each in self._known if each.strategy == self._setup.strategy]
        same = [
            each for each in fitting if settled and self._settled(with_profile(self._setup, each)) == settled
        ]
        current = max(same, key=lambda each: (each.name == self._wanted, not each.is_shipped), default=None)
        self.profile.clear()
        for each in fitting:
            self.profile.addItem(each.name, each.name)
        if current is None:
            self.profile.insertItem(0, "None", "")
        self.profile.select(current.name if current else None)
        self.delete.setVisible(bool(current and not current.is_shipped))

    def _options(self, setup: Setup) -> ReasoningOptions:
        model = self._engine.model_named(setup.model) if setup.model else self._engine.model
        return settle(
            ReasoningOptions.checked(**search_options(setup)), self._engine.home, is_small=model.is_small
        )

    def _settled(self, setup: Setup) -> dict[str, Any]:
        """Every option by its own name, or none if they cannot be used. The plan then says why."""
        try:
            options = self._options(setup).model_dump(mode="json")
        except DeepthinkError:
            return {}
        return {name: options[name] for name in (*LIMITS, "roles", "code")} | dict(
            options[GROUP_OF[setup.strategy or ""]]
        )

    def _change(self, name: str, value: object) -> None:
        """What is emptied is no longer said, and so is as usual again."""
        search = {key: each for key, each in self._setup.search.items() if key != name}
        is_said = value not in (None, "", {}, [])
        self.changed.emit({"search": search | ({name: value} if is_said else {})})

    def _choose(self) -> None:
        self._wanted = self.profile.value
        for each in self._known:
            if each.name == self._wanted:
                self.changed.emit({"search": with_profile(self._setup, each).search})

    async def _save(self, name: str) -> str:
        try:
            options = self._options(self._setup)
            # Settling turns code off, which would now be read as the user's word against running tests.
            options = options.model_copy(update={"code": options.code or None})
            self._wanted = (await asyncio.to_thread(save_checked, self._engine.home, name, options)).name
        except InputError as error:
            raise InputError(in_the_forms_words(str(error))) from None
        self.saving.rest()
        self.show_setup(self._setup)
        return f"Saved as “{self._wanted}”."

    async def _delete(self) -> str:
        await asyncio.to_thread(self._profiles.delete, name := self.profile.value)
        self.profile.setFocus()
        self.show_setup(self._setup)
        return f"Deleted “{name}”. This conversation keeps its options."
