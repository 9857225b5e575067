"""How a hand moves: plans for the pointer, the wheel and the keys. Pure, and the same for the same seed."""

import math
import random
from typing import NamedTuple

from deepthink.engine.settings import Pace

_TEMPO: dict[Pace, float] = {"human": 1.0, "brisk": 0.35, "instant": 0.0}
_FRAME = 1 / 60
_NOTCH = 100
_LONGEST_REACH = 0.55
_LONGEST_SCROLL = 0.55
_LONGEST_FLICK = 0.15


class Point(NamedTuple):
    x: float
    y: float


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float


class Waypoint(NamedTuple):
    time: float
    point: Point


class Notch(NamedTuple):
    """`travelled` counts from the start of the scroll, so that a late notch can be skipped."""

    time: float
    travelled: float


class Motion:
    """Times are in seconds, counted from the start of each plan."""

    def __init__(self, pace: Pace, seed: int | None = None) -> None:
        self._tempo = _TEMPO[pace]
        self._random = random.Random(seed)

    def aim(self, box: Box) -> Point:
        """A point near the middle of `box`."""
        across, down = (min(0.8, max(0.2, self._random.gauss(0.5, 0.12))) for _ in range(2))
        return Point(box.x + box.width * across, box.y + box.height * down)

    def path(self, start: Point, end: Point, target_size: float) -> list[Waypoint]:
        """A bowed path that speeds up and slows down, and takes the time that Fitts's law gives."""
        difficulty = math.log2(1 + math.dist(start, end) / max(target_size, 1))
        duration = min(_LONGEST_REACH, self._vary(0.08 + 0.08 * difficulty, 0.1)) * self._tempo
        side = self._random.choice((-1, 1))
        first, second = (_beside(start, end, at, side * self._random.uniform(0.04, 0.2)) for at in (0.3, 0.7))
        count = math.ceil(duration / _FRAME)
        shares = [step / count for step in range(1, count)]
        curve = [Waypoint(duration * at, _bezier(start, first, second, end, _ease(at))) for at in shares]
        return [*curve, Waypoint(duration, end)]

    def wheel(self, distance: float, *, flick: bool = False) -> list[Notch]:
        """Bursts of notches with rests between. A long way gets larger notches, not more time."""
        if not self._tempo:
            return [Notch(0, distance)]
        times: list[float] = []
        time, left_in_burst = 0.0, self._random.randint(3, 6)
        longest = _LONGEST_FLICK if flick else _LONGEST_SCROLL
        while time <= longest and len(times) < max(1, abs(distance) / _NOTCH):
            times.append(time * self._tempo)
            left_in_burst -= 1
            time += self._vary(0.025 if left_in_burst else 0.09, 0.2)
            left_in_burst = left_in_burst or self._random.randint(3, 6)
        return [Notch(time, distance * (count / len(times))) for count, time in enumerate(times, 1)]

    def hold(self) -> float:
        """How long a button or key stays down."""
        return self._vary(0.06, 0.25) * self._tempo

    def hesitation(self) -> float:
        """The rest before a press."""
        return self._vary(0.05, 0.3) * self._tempo

    def key_gap(self, character: str) -> float:
        """The rest after a character, which is longer between words."""
        return self._vary(0.04 if character.isalnum() else 0.09, 0.4) * self._tempo

    def _vary(self, typical: float, spread: float) -> float:
        return typical * min(2.0, self._random.lognormvariate(0, spread))


def _ease(share: float) -> float:
    """The minimum-jerk profile of a reaching arm."""
    return share**3 * (10 - 15 * share + 6 * share**2)


def _beside(start: Point, end: Point, along: float, aside: float) -> Point:
    across, down = end.x - start.x, end.y - start.y
    return Point(start.x + across * along - down * aside, start.y + down * along + across * aside)


def _bezier(start: Point, first: Point, second: Point, end: Point, at: float) -> Point:
    weights = ((1 - at) ** 3, 3 * (1 - at) ** 2 * at, 3 * (1 - at) * at**2, at**3)
    pairs = list(zip(weights, (start, first, second, end), strict=True))
    return Point(
        sum(weight * point.x for weight, point in pairs), sum(weight * point.y for weight, point in pairs)
    )
