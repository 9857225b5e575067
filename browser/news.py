"""What happened by itself or came late, kept until it has been told once."""

import time
from collections import Counter, deque
from typing import NamedTuple

from deepthink.browser.patience import Pulse
from deepthink.engine.evidence.observations import Observation

_MOST_KEPT = 200


class Item(NamedTuple):
    """`began` is when its cause began, which tells an action's own effects from those of earlier ones."""

    observation: Observation
    began: float


class News:
    def __init__(self, pulse: Pulse) -> None:
        self._pulse = pulse
        self._untold: deque[Item] = deque(maxlen=_MOST_KEPT)
        self._latest = 0.0

    def add(self, observation: Observation, began: float | None = None) -> None:
        item = Item(observation, time.monotonic() if began is None else began)
        self._untold.append(item)
        self._latest = max(self._latest, item.began)
        self._pulse.beat()

    def has_any(self) -> bool:
        return bool(self._untold)

    def has_since(self, moment: float) -> bool:
        return self._latest >= moment

    def take(self) -> list[Item]:
        """What is untold, with repeats told as one."""
        counts = Counter(item.observation for item in self._untold)
        began = dict(self._untold)
        self._untold.clear()
        return [
            Item(_counted(observation, count), began[observation]) for observation, count in counts.items()
        ]


def _counted(observation: Observation, count: int) -> Observation:
    if count == 1:
        return observation
    return observation.model_copy(update={"text": f"{observation.text} ({count} times.)"})
