"""Taking turns among several keys."""

import time
from collections import Counter
from collections.abc import Callable, Collection, Sequence

REST_SECONDS = 60
_ERRORS_BEFORE_A_REST = 2


class Rotation:
    """With no keys, the one "key" is None."""

    def __init__(self, keys: Sequence[str], clock: Callable[[], float] = time.monotonic) -> None:
        self.keys: list[str | None] = [*keys] or [None]
        self._clock = clock
        self._errors: Counter[str | None] = Counter()
        self._resting: dict[str | None, float] = {}

    def take(self, besides: Collection[str | None] = ()) -> str | None:
        """The key that has waited longest. If all are resting, the one whose rest ends first."""
        now = self._clock()
        key = min(self.keys, key=lambda key: (key in besides, max(now, self._resting.get(key, now))))
        self.keys.remove(key)
        self.keys.append(key)
        return key

    def failed(self, key: str | None) -> None:
        self._errors[key] += 1
        if self._errors[key] >= _ERRORS_BEFORE_A_REST:
            self._resting[key] = self._clock() + REST_SECONDS

    def worked(self, key: str | None) -> None:
        del self._errors[key]
        self._resting.pop(key, None)
