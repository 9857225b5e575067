"""Which boxes to tick and which options to choose: those whose names the clause mentions."""

from collections.abc import Iterator
from dataclasses import dataclass

from deepthink.agent.browsing.task.guided.clauses import Clause
from deepthink.agent.browsing.task.guided.screen import Item, Screen, share
from deepthink.agent.browsing.task.guided.values import Setting
from deepthink.agent.browsing.task.guided.vocabulary import Token


@dataclass(frozen=True)
class _Mention:
    score: float
    item: Item
    label: str
    tokens: tuple[Token, ...]


def mentioned_choices(clause: Clause, screen: Screen, taken: set[Token]) -> list[Setting]:
    """`taken` are tokens that fields have used."""
    free = [token for token in clause.tokens if token not in taken and token.sort != "mark"]
    free = [token for token in free if token != clause.head or clause.verb == "deed"]
    mentions = [
        mention
        for item in screen.items
        for label in (item.element.options or ([item.label] if item.is_toggle else []))
        for mention in _mentions(clause, free, item, label)
    ]
    kept: list[_Mention] = []
    for mention in sorted(mentions, key=lambda each: -each.score):
        if not any(set(each.tokens) & set(mention.tokens) or _excludes(each, mention) for each in kept):
            kept.append(mention)
    settings = []
    for item in screen.items:
        own = [each for each in kept if each.item == item]
        naming = [token for token in free if token.sort == "word" and token.key in item.keys | item.around]
        tokens = (*(token for each in own for token in each.tokens), *naming)
        if item.is_toggle and own:
            wanted = _is_wanted(clause, own[0].tokens[0])
            if wanted or item.role != "radio":
                settings.append(Setting(item, wanted, tokens))
        elif own:
            labels = tuple(each.label for each in own)
            settings.append(Setting(item, labels[0] if len(labels) == 1 else labels, tokens))
        elif item.is_toggle and item.role != "radio" and _means_all(clause, kept, screen):
            settings.append(Setting(item, clause.verb != "untick"))
    return settings


def _mentions(clause: Clause, free: list[Token], item: Item, label: str) -> Iterator[_Mention]:
    words, wanted = clause.words, clause.keys(clause.content)
    bonus = 0.3 * share((item.around if item.is_toggle else item.keys), wanted)
    sequence, keys = words.sequence(label), words.keys(label)
    for start in range(len(free)):
        spelled: list[str] = []
        for end in range(start, len(free)):
            spelled += words.sequence(free[end].text)
            if spelled != sequence[: len(spelled)]:
                break
            if spelled == sequence:
                tokens = free[start : end + 1]
                is_exact = clause.written(tokens) == label
                if set(tokens) & set(clause.content) or (is_exact and tokens[0] != clause.tokens[0]):
                    near = 0.2 * any(each.key in item.keys for each in free[max(0, start - 2) : end + 2])
                    yield _Mention(2 + len(tokens) + is_exact / 2 + bonus + near, item, label, tuple(tokens))
    # A long label is mentioned by a word or two, as "the terms" stands for "I agree to the terms of sale".
    for run in clause.runs([token for token in clause.content if token in free]):
        inside = [token for token in run if clause.keys([token]) <= keys]
        is_enough = len(inside) == len(run) or (item.is_toggle and 2 * len(inside) >= len(run))
        if inside and is_enough and not any(each in clause.names for each in run if each not in inside):
            named = share(keys, clause.keys(inside))
            if clause.verb != "deed" or item.role == "checkbox" or named >= 0.3:
                yield _Mention(named + len(inside) / len(run) / 2 + bonus, item, label, tuple(run))


def _excludes(first: _Mention, second: _Mention) -> bool:
    """A drop-down list takes one option. A list that shows several lines may take more."""
    return first.item == second.item and (first.item.role != "listbox" or first.label == second.label)


def _is_wanted(clause: Clause, token: Token) -> bool:
    """A "without" holds until the next comma or "with"."""
    is_refused = False
    for earlier in clause.tokens[: clause.tokens.index(token)]:
        if clause.words.is_one_of("negations", earlier) or clause.words.is_one_of("excepting", earlier):
            is_refused = True
        elif earlier.text == "," or clause.words.is_one_of("including", earlier):
            is_refused = False
    is_off = any(clause.words.is_one_of("off", each) for each in clause.tokens)
    return (clause.verb == "untick" or is_off) == is_refused


def _means_all(clause: Clause, kept: list[_Mention], screen: Screen) -> bool:
    """Also "the box", where there is only one."""
    if clause.verb not in ("choose", "untick") or clause.ordinal:
        return False
    if clause.has("everything"):
        return not kept or clause.has("excepting") or clause.has("negations")
    is_sole = sum(item.is_toggle for item in screen.items) == 1
    return is_sole and not clause.content and any(token.control for token in clause.tokens)
