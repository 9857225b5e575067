"""An engine with another main model, for jobs that take theirs from the engine."""

from typing import Any

from deepthink.agent.tools.bench import route_of
from deepthink.engine.core import Deepthink
from deepthink.engine.models.model import Model


class WithModel(Deepthink):
    """All else is the engine's own, as are the models that are named, such as for a role."""

    def __init__(self, engine: Deepthink, model: Model) -> None:
        self._engine = engine
        self.model = model

    def __getattr__(self, name: str) -> Any:
        return getattr(self._engine, name)

    def model_named(self, label: str) -> Model:
        return self.model if label == self.model.label else self._engine.model_named(label)


def routed(engine: Deepthink, tool: str, family: str) -> Deepthink:
    """With the model that Settings give to a tool, if any."""
    label = route_of(engine, tool, family)
    return WithModel(engine, engine.model_named(label)) if label else engine
