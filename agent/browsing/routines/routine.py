"""A routine, and the file that holds it."""

from pydantic import BaseModel, ConfigDict

from deepthink.agent.browsing.task.events import Move


class Routine(BaseModel):
    model_config = ConfigDict(extra="allow")

    name: str
    goal: str
    parameters: dict[str, str] = {}
    steps: list[Move]
