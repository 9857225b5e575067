"""A comparison across sites: on each tab, get to the item and note its values."""

from dataclasses import replace

from deepthink.agent.browsing.extraction import costs_in
from deepthink.agent.browsing.task.errand import Errand
from deepthink.agent.browsing.task.guided.attempt import Attempt
from deepthink.agent.browsing.task.guided.clauses import Clause
from deepthink.agent.browsing.task.guided.screen import Option, Screen
from deepthink.agent.browsing.task.guided.seeking import ways_on
from deepthink.agent.browsing.task.sites import site_of

_FIELDS = ("price", "shipping", "total", "rating", "stock", "weight")
_MOST_STEPS_A_SITE = 7


class Comparison:
    def __init__(self, errand: Errand, clauses: list[Clause]) -> None:
        self._on = errand
        named = {
            token.key: token.text for clause in clauses for token in clause.tokens if token.key in _FIELDS
        }
        others = [text for key, text in named.items() if key not in _FIELDS[:3]]
        self._fields = [*costs_in(errand.goal), *others] or ["price"]
        self._item = max(map(_item_of, clauses), key=lambda clause: (len(clause.names), len(clause.content)))
        self._attempts: dict[int, Attempt] = {}
        self._over: set[int] = set()

    @property
    def attempt(self) -> Attempt:
        """The one on the current tab."""
        index = next(tab.index for tab in self._on.sight.tabs if tab.current)
        return self._attempts.setdefault(index, Attempt(self._item))

    async def options(self, screen: Screen) -> list[Option]:
        """None are left once every tab has had its turn."""
        tabs = self._on.sight.tabs
        here = next(tab for tab in tabs if tab.current)
        if here.index not in self._over and (options := await self._on_this_site(screen)):
            return options
        self._over.add(here.index)
        waiting = [tab for tab in tabs if tab.index not in self._over and tab.url.startswith("http")]
        return [screen.general("tab", tab.title, index=tab.index) for tab in waiting[:1]]

    async def _on_this_site(self, screen: Screen) -> list[Option]:
        attempt, site = self.attempt, site_of(screen.place)
        noted = {note.column for note in self._on.record.notes if site_of(note.url) == site}
        missing = [name for name in self._fields if name not in noted]
        if not missing or len(attempt.done) >= _MOST_STEPS_A_SITE:
            return []
        attempt.placed.clear()
        wanted = self._item.keys(self._item.names or self._item.content)
        ways = await ways_on(self._on, attempt, screen, may_leave=True)
        leads_to_it = [way for way in ways if way.item and way.item.element.url and wanted <= way.item.keys]
        if leads_to_it and not wanted <= screen.topic:
            return leads_to_it
        if wanted <= screen.keys:
            noting = screen.general("extract", "Note the values", fields=missing, row=site)
            return attempt.untried([replace(noting, key=f"extract {screen.place}")]) or (
                [] if noted else ways
            )
        return [] if noted else ways


def is_comparison(errand: Errand, clauses: list[Clause]) -> bool:
    asks = any(each.verb == "ask" or (each.has("comparing") and not each.deed) for each in clauses)
    return (
        asks and len(errand.sight.tabs) > 1 and all(c.verb != "deed" or c.deed == "signin" for c in clauses)
    )


def _item_of(clause: Clause) -> Clause:
    """The clause cut down to the words for the thing that is compared."""
    plain = [
        token
        for token in clause.content
        if token.key not in (*_FIELDS, "shop")
        and token.sort != "url"
        and not clause.words.is_one_of("comparing", token)
    ]
    runs = clause.runs(plain)
    best = max(
        runs, key=lambda run: (sum(token in clause.names for token in run), len(run) > 1), default=None
    )
    return replace(clause, tokens=tuple(best or clause.tokens), verb="find", head=None, own=0)
