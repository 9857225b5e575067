"""A project's classes, and what they inherit from."""

from collections import defaultdict
from pathlib import Path

from deepthink.agent.code.project import Project, family_of
from deepthink.agent.code.resolving import Resolver

Class = tuple[Path, str]

_KINDS = ("class", "struct", "interface", "enum", "type")


class Classes:
    def __init__(self, project: Project, resolver: Resolver) -> None:
        self._project = project
        self._resolver = resolver
        self._places: dict[tuple[str, str], list[Path]] = defaultdict(list)
        self._bases: dict[Class, list[Class]] = defaultdict(list)
        self._outside: dict[Class, list[str]] = defaultdict(list)
        symbols = [(place, symbol) for place, facts in project.code.items() for symbol in facts.symbols]
        for place, symbol in symbols:
            if symbol.kind in _KINDS and place not in (places := self._places[family_of(place), symbol.name]):
                places.append(place)
        self._constructed = {(place, symbol.owner) for place, symbol in symbols if symbol.name == "__init__"}
        for place, symbol in symbols:
            if symbol.bases and (heir := self.named(place, symbol.name)):
                self._bases[heir] += filter(None, (self.named(place, base) for base in symbol.bases))
                self._outside[heir] += [
                    base for base in symbol.bases if self.named(place, base) in (None, heir)
                ]

    def named(self, place: Path, name: str) -> Class | None:
        """The class that a file means by a name: its own, the only one, one imported, or a neighbour."""
        places = self._places.get((family_of(place), name), [])
        if len(places) > 1 and place not in places:
            imports = self._project.code[place].imports
            imported = {target for each in imports for target in self._resolver.targets(place, each)}
            near = [each for each in places if each.parent == place.parent]
            places = [each for each in places if each in imported] or near
        return (place, name) if place in places else (places[0], name) if len(places) == 1 else None

    def lineage(self, heir: Class) -> list[Class]:
        found = [heir]
        for each in found:
            found += [base for base in self._bases.get(each, ()) if base not in found]
        return found

    def only_base(self, heir: Class) -> Class | None:
        """With several, the order in which Python looks through them is not worked out."""
        bases = self._bases.get(heir, [])
        return bases[0] if len(bases) == 1 and not self._outside.get(heir) else None

    def constructing(self, heir: Class, ends: set[Class]) -> Class:
        """The class whose `__init__` it uses, as far as that is sure, and no further up than `ends`."""
        passed = ends | self._constructed
        while heir not in passed and (base := self.only_base(heir)):
            passed.add(heir)
            heir = base
        return heir

    def outside_bases(self, heir: Class) -> list[str]:
        """The names of its ancestors that the project does not define."""
        return [base for each in self.lineage(heir) for base in self._outside.get(each, ())]

    def kin(self, definers: set[Class]) -> dict[Class, Class]:
        """For each class that has a member, one class that stands for all that share it by inheritance."""
        leaders = {each: each for each in definers}
        for heir in list(self._bases):
            if sharing := {leaders[each] for each in self.lineage(heir) if each in definers}:
                leader = min(sharing)
                leaders = {each: leader if old in sharing else old for each, old in leaders.items()}
                leaders[heir] = leader
        return leaders
