"""Who meets whom."""

from itertools import combinations
from random import Random

from deepthink.engine.errors import InputError
from deepthink.engine.text import counted

Pair = tuple[int, int]

_SWAPS_A_PAIR = 10
_MIXINGS = 5


def check_pairing(count: int, opponents: int, name: str) -> None:
    """`name` is the option that gave `opponents`."""
    if opponents >= count:
        raise InputError(
            f"Each of {count} candidates cannot meet {opponents} others; make {name} at most {count - 1}."
        )
    if count * opponents % 2:
        raise InputError(
            f"{count} candidates cannot each meet {counted(opponents, 'other')}, since one "
            f"would be left over; make {name} or the number of candidates even."
        )


def pairs(count: int, opponents: int, chance: Random) -> list[Pair]:
    """Each of `count` places meets `opponents` distinct others. Which comes first in a pair is random.

    With two opponents or more, comparisons link all places, without which their scores would not compare.
    """
    ring = _ring(count, opponents)
    mixings = (_mixed(ring, chance) for _ in range(_MIXINGS * (2 < opponents < count - 1)))
    chosen = next((each for each in mixings if _links_all(each, count)), ring)
    places = chance.sample(range(count), count)
    placed = [(places[one], places[other]) for one, other in chosen]
    return [
        pair if chance.random() < 0.5 else (pair[1], pair[0]) for pair in chance.sample(placed, len(placed))
    ]


def _ring(count: int, opponents: int) -> list[Pair]:
    """Each meets its nearest on both sides, and for an odd number also the one opposite."""
    gaps = {*range(1, opponents // 2 + 1), *[count // 2] * (opponents % 2)}
    return [
        (one, other)
        for one, other in combinations(range(count), 2)
        if min(other - one, count - other + one) in gaps
    ]


def _mixed(ring: list[Pair], chance: Random) -> list[Pair]:
    """Two pairs that swap partners leave each with as many opponents as before."""
    mixed, present = list(ring), set(ring)
    for _ in range(_SWAPS_A_PAIR * len(mixed)):
        one, other = chance.sample(range(len(mixed)), 2)
        partners = chance.sample(mixed[other], 2)
        swapped = [(min(pair), max(pair)) for pair in zip(mixed[one], partners, strict=True)]
        if present.isdisjoint(swapped) and all(first != second for first, second in swapped):
            present.symmetric_difference_update([mixed[one], mixed[other], *swapped])
            mixed[one], mixed[other] = swapped
    return mixed


def _links_all(chosen: list[Pair], count: int) -> bool:
    reached = {0}
    while further := {end for pair in chosen if not reached.isdisjoint(pair) for end in pair} - reached:
        reached |= further
    return len(reached) == count
