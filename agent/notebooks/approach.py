"""Which modes take up a problem: one, several, a preset's, or the recommender's choice."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from deepthink.agent.notebooks.events import Thought
from deepthink.engine.errors import InputError
from deepthink.engine.modes.merging import PRESETS, WAYS, Way
from deepthink.engine.modes.modes import bare_name, every_mode, mode_named

AUTO = "auto"


@dataclass(frozen=True)
class Approach:
    """With no `modes`, the recommender picks one. The results of several are merged in the `way`."""

    title: str = ""
    modes: tuple[str, ...] = ()
    way: Way = "union"
    weights: Mapping[str, float] = field(default_factory=dict)

    @classmethod
    def named(cls, name: str) -> Self:
        """A mode, modes with commas between them, a preset, or `auto`."""
        if bare_name(name) == AUTO:
            return cls()
        for key, preset in PRESETS.items():
            if bare_name(key) == bare_name(name):
                return cls(key.replace("-", " ").capitalize(), preset.modes, preset.way, preset.weights)
        modes = {mode.name: mode.title for mode in map(mode_named, name.strip(", ").split(","))}
        return cls(", ".join(modes.values()), tuple(modes))

    @classmethod
    def behind(cls, thought: Thought) -> Self:
        """That which gave a thought. A merge has its parts' inputs, as from `Notebook.with_its_parts`."""
        if not (thought.merge and thought.solution):
            return cls.named(thought.mode or AUTO)
        result: dict[str, Any] = thought.solution.result
        approach = cls.named(",".join(thought.input or ()))
        ranks = {mode: place for place, mode in enumerate(result.get("order", ()))}
        modes = tuple(sorted(approach.modes, key=lambda mode: ranks.get(mode, 0)))
        return replace(approach, modes=modes, way=result["merge"], weights=result.get("weights", {}))

    def merged_by(self, way: str | None, weights: Mapping[str, float]) -> Self:
        if not (way or weights):
            return self
        if len(self.modes) < 2:
            raise InputError("There is only one mode, and so nothing to merge; name several, or a preset.")
        chosen = next((each for each in WAYS if each == (way or "weight")), None)
        if chosen is None:
            raise InputError(f"Results cannot be merged by “{way}”; choose one of {', '.join(WAYS)}.")
        named = {self.member(name): weight for name, weight in weights.items()}
        if not all(math.isfinite(weight) and weight > 0 for weight in named.values()):
            raise InputError("A weight is not above zero; correct it, or leave its mode out.")
        return replace(self, way=chosen, weights={**self.weights, **named})

    def member(self, name: str) -> str:
        member = next((mode for mode in self.modes if bare_name(mode) == bare_name(name)), None)
        if member is None:
            raise InputError(f"“{name}” is not among the modes in use; give one of {', '.join(self.modes)}.")
        return member

    @property
    def example(self) -> dict[str, Any]:
        return self._of_each({name: mode_named(name).example for name in self.modes})

    @property
    def schema(self) -> dict[str, Any]:
        return self._of_each({name: mode_named(name).input.model_json_schema() for name in self.modes})

    def _of_each(self, values: dict[str, dict[str, Any]]) -> dict[str, Any]:
        if not values:
            raise InputError("Name a mode; `deepthink think --list` shows them.")
        return values[self.modes[0]] if len(values) == 1 else dict(values)


def listed() -> dict[str, list[dict[str, Any]]]:
    return {
        "modes": [
            {"name": mode.name, "title": mode.title, "about": mode.about} for mode in every_mode().values()
        ],
        "presets": [
            {"name": name, "about": preset.about, "modes": list(preset.modes), "merge": preset.way}
            for name, preset in PRESETS.items()
        ],
    }
