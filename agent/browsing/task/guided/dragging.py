"""Dragging one thing onto another, or to a place in its list."""

from deepthink.agent.browsing.task.guided.attempt import Attempt
from deepthink.agent.browsing.task.guided.clauses import Clause
from deepthink.agent.browsing.task.guided.screen import Item, Option, Screen, share
from deepthink.agent.browsing.task.guided.vocabulary import Token


def drags(attempt: Attempt, screen: Screen) -> list[Option]:
    clause = attempt.clause
    items = [item for item in screen.pressable if item.role != "button"]
    named: list[Item] = []
    for run in clause.runs(clause.content):
        if item := _named(clause, run, [each for each in items if each not in named]):
            named.append(item)
    if not named:
        return []
    goal = named[1] if len(named) > 1 else _place_in_its_list(clause, named[0], items)
    return attempt.untried([screen.option("drag", named[0], to=goal.ref, finishes=True)] if goal else [])


def _named(clause: Clause, run: list[Token], items: list[Item]) -> Item | None:
    wanted = clause.keys(run)
    if wanted & {"top", "bottom", "up", "down"} or run[0].sort == "number":
        return None

    def fit(item: Item) -> float:
        hinted = frozenset(
            key for key in wanted if any(len(hint) > 3 and key.startswith(hint) for hint in item.hints)
        )
        return share(wanted, item.keys) + share(wanted, hinted) / 2

    best = max(items, key=fit, default=None)
    return best if best and fit(best) >= 0.25 else None


def _place_in_its_list(clause: Clause, moved: Item, items: list[Item]) -> Item | None:
    row = [item for item in items if (item.role, item.element.kind) == (moved.role, moved.element.kind)]
    said, here = {token.key for token in clause.tokens}, row.index(moved)
    distance = next((int(token.text) for token in clause.tokens if token.text.isdecimal()), 1)
    places = {"top": 0, "bottom": len(row) - 1, "up": here - distance, "down": here + distance}
    place = next((at for key, at in places.items() if key in said), None)
    if clause.ordinal:
        place = clause.ordinal - 1 if clause.ordinal > 0 else len(row) - 1
    return row[place] if place is not None and 0 <= place < len(row) and place != here else None
