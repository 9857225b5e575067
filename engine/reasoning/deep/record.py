"""A deep search as its events tell it."""

from dataclasses import dataclass, field

from deepthink.engine.reasoning.deep.events import (
    Compared,
    Critiqued,
    Decided,
    Entered,
    Scored,
    SearchEvent,
)
from deepthink.engine.text import one_line, shorten

PAYLOADS = (Entered, Critiqued, Compared, Scored, Decided)


@dataclass
class SearchRecord:
    """`scores` are by generation. What is told again under the same id or path replaces the first telling."""

    entrants: dict[str, Entered] = field(default_factory=dict)
    critiques: dict[tuple[str, str], Critiqued] = field(default_factory=dict)
    comparisons: dict[str, Compared] = field(default_factory=dict)
    scores: dict[int, Scored] = field(default_factory=dict)
    decisions: list[Decided] = field(default_factory=list)
    _told: set[tuple[str, str]] = field(default_factory=set, repr=False)

    def __bool__(self) -> bool:
        return bool(self.entrants)

    def has(self, event: SearchEvent) -> bool:
        return _key(event) in self._told

    def take(self, event: SearchEvent) -> str | None:
        """Gives the event's line for the log, if it has one."""
        if isinstance(event, Entered | Compared) and self._earlier(event) not in (None, event):
            self._forget_what_followed(event)
        self._told.add(_key(event))
        match event:
            case Entered():
                self.entrants[event.id] = event
                return f"{event.kind.title()} {event.id}, {event.origin}: {_gist(event.text)}"
            case Critiqued():
                self.critiques[event.path, event.id] = event
                if event.by == "code":
                    return f"Tested {event.id}: {_gist(event.text)}"
            case Compared():
                self.comparisons[event.path] = event
            case Scored():
                self.scores[event.generation] = event
                leaders = ", ".join(f"{id} {score:.2f}" for id, score in list(event.scores.items())[:5])
                return f"Generation {event.generation}, by {event.measure}: {leaders}"
            case Decided():
                self.decisions.append(event)
                if event.reason and event.fate not in ("kept", "dropped", "continued"):
                    return f"{event.fate.title()}: {event.id}. {_gist(event.reason)}".strip()
        return None

    @property
    def chosen(self) -> str | None:
        return next((each.id for each in reversed(self.decisions) if each.fate == "chosen"), None)

    def fate_of(self, id: str) -> Decided | None:
        return next((each for each in reversed(self.decisions) if each.id == id), None)

    def critiques_of(self, id: str) -> list[tuple[str, str]]:
        """Who said what of an entrant, in comparisons too."""
        said = [(each.by, each.text) for each in self.critiques.values() if each.id == id]
        for each in self.comparisons.values():
            sides = zip((each.first, each.second), (each.second, each.first), each.critiques, strict=True)
            said += [
                (f"{each.by}, against {other}", text) for own, other, text in sides if own == id and text
            ]
        return said

    def _earlier(self, event: Entered | Compared) -> Entered | Compared | None:
        return self.entrants.get(event.id) if isinstance(event, Entered) else self.comparisons.get(event.path)

    def _forget_what_followed(self, event: Entered | Compared) -> None:
        """A resumed run has gone another way here, as under a changed prompt, and will tell the rest anew."""
        gone = {id for id, each in self.entrants.items() if each.generation > event.generation}
        changed = gone | ({event.id} if isinstance(event, Entered) else set())

        def stands(told: Compared | Scored | Decided, *ids: str) -> bool:
            return told.generation <= event.generation and changed.isdisjoint(ids)

        self.entrants = {id: each for id, each in self.entrants.items() if id not in gone}
        self.critiques = {key: each for key, each in self.critiques.items() if each.id not in changed}
        self.comparisons = {
            path: each for path, each in self.comparisons.items() if stands(each, each.first, each.second)
        }
        self.scores = {at: each for at, each in self.scores.items() if stands(each, *each.scores)}
        self.decisions = [each for each in self.decisions if stands(each, each.id)]
        kept = (self.entrants, self.critiques, self.comparisons, self.scores)
        self._told = {*map(_key, self.decisions), *(_key(each) for told in kept for each in told.values())}


def _key(event: SearchEvent) -> tuple[str, str]:
    return event.type, event.model_dump_json()


def _gist(text: str) -> str:
    return shorten(one_line(text), 100)
