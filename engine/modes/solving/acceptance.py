"""Dung's semantics: which sets of arguments can stand together, given which attack which."""

from collections.abc import Iterable, Iterator, Sequence

MOST_CONTESTED = 18

Extensions = dict[str, list[list[str]]]


class Framework:
    """Sets of arguments are bit masks inside, and lists in the given order outside."""

    def __init__(self, arguments: Sequence[str], attacks: Iterable[tuple[str, str]]) -> None:
        self._names = list(arguments)
        places = {name: place for place, name in enumerate(arguments)}
        self._attackers, self._targets = [0] * len(places), [0] * len(places)
        for attacker, target in attacks:
            self._attackers[places[target]] |= 1 << places[attacker]
            self._targets[places[attacker]] |= 1 << places[target]
        self._grounded, self._defeated = self._ground()
        self._contested = [
            place for place in places.values() if not (self._grounded | self._defeated) >> place & 1
        ]

    @property
    def grounded(self) -> list[str]:
        return self._named(self._grounded)

    @property
    def defeated(self) -> list[str]:
        """What the grounded extension attacks."""
        return self._named(self._defeated)

    def extensions(self) -> Extensions | None:
        """Complete, preferred and stable. None if over `MOST_CONTESTED` are neither grounded nor defeated."""
        if len(self._contested) > MOST_CONTESTED:
            return None
        complete = {
            chosen: attacked
            for chosen, attacked in self._conflict_free(self._grounded, self._defeated, 0)
            if all(self._is_defended(each, attacked) == bool(chosen >> each & 1) for each in self._contested)
        }
        preferred: list[int] = []
        for chosen in sorted(complete, key=int.bit_count, reverse=True):
            if not any(chosen & larger == chosen for larger in preferred):
                preferred.append(chosen)
        stable = [each for each in preferred if (each | complete[each]).bit_count() == len(self._names)]
        found = {"complete": list(complete), "preferred": preferred, "stable": stable}
        return {name: [self._named(each) for each in sets] for name, sets in found.items()}

    def _ground(self) -> tuple[int, int]:
        chosen = attacked = 0
        while new := [
            place
            for place in range(len(self._names))
            if not chosen >> place & 1 and self._is_defended(place, attacked)
        ]:
            for place in new:
                chosen, attacked = chosen | 1 << place, attacked | self._targets[place]
        return chosen, attacked

    def _conflict_free(self, chosen: int, attacked: int, start: int) -> Iterator[tuple[int, int]]:
        yield chosen, attacked
        for index, place in enumerate(self._contested[start:], start):
            larger, hit = chosen | 1 << place, attacked | self._targets[place]
            if not larger & hit:
                yield from self._conflict_free(larger, hit, index + 1)

    def _is_defended(self, place: int, attacked: int) -> bool:
        return not self._attackers[place] & ~attacked

    def _named(self, chosen: int) -> list[str]:
        return [name for place, name in enumerate(self._names) if chosen >> place & 1]
