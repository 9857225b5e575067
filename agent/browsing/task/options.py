"""What the user asks of a task."""

from pathlib import Path
from typing import Annotated

from pydantic import Field, field_validator

from deepthink.agent.browsing.options import OutingOptions
from deepthink.engine.runs.approvals import Stance
from deepthink.engine.runs.budget import Budget
from deepthink.engine.settings import MOST_TABS, Settings
from deepthink.engine.text import printable


class TaskOptions(OutingOptions):
    """What is None comes from settings. `files` are the only ones of the user's that may be uploaded."""

    goal: Annotated[str, Field(min_length=1, max_length=4000)]
    starts: Annotated[tuple[str, ...], Field(max_length=MOST_TABS)] = ()
    files: tuple[Path, ...] = ()
    approve: Stance = "ask"
    browser_profile: str | None = None
    cdp_url: str | None = None

    @field_validator("goal", mode="before")
    @classmethod
    def _plain(cls, goal: object) -> object:
        return printable(goal).strip() if isinstance(goal, str) else goal

    @field_validator("starts", mode="before")
    @classmethod
    def _as_texts(cls, starts: object) -> object:
        listed = [starts] if isinstance(starts, str | Path) else starts
        if not isinstance(listed, list | tuple):
            return starts
        return tuple(dict.fromkeys(filter(None, (str(start).strip() for start in listed))))

    def budget(self, settings: Settings) -> Budget:
        return Budget(calls=self.max_calls, steps=self.steps or settings.task.steps)
