"""The short answer to a question of fact: a checked sentence, and the next best passages."""

from collections.abc import Sequence

from deepthink.agent.researching.claims import Claims, Point
from deepthink.agent.researching.texts import Hit

_MOST_POINTS = 3
_FAR_BEHIND = 10
_SHOWN_TO_A_CAPABLE_MODEL = 8


async def answer(
    claims: Claims, path: str, question: str, hits: Sequence[Hit], *, is_open: bool
) -> list[Point]:
    """The first point answers, if any does. `hits` are best first."""
    hits = [hit for hit in hits if hit.worth >= hits[0].worth - _FAR_BEHIND]
    distinct = [hit for at, hit in enumerate(hits) if not any(map(hit.overlaps, hits[:at]))]
    if is_open:
        points = await claims.drawn(path, question, distinct[:_SHOWN_TO_A_CAPABLE_MODEL])
    else:
        points = [await claims.answered(path, question, hit) for hit in distinct[:1]]
        points += map(Point.quoting, distinct[1 : 2 * _MOST_POINTS])
    return (await claims.merged(points))[:_MOST_POINTS]
