"""Which words of a clause go into which field."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, takewhile, zip_longest

from deepthink.agent.browsing.task.guided.clauses import Clause
from deepthink.agent.browsing.task.guided.screen import Item, Screen, share
from deepthink.agent.browsing.task.guided.vocabulary import LITERALS, Token

_CONNECTING_MARKS = (":", "=")
_NAME_PARTS = ("firstname", "lastname")


@dataclass(frozen=True)
class Setting:
    """What a field or a box should hold. `tokens` are the value's and those that named the field."""

    item: Item
    value: str | bool | tuple[str, ...]
    tokens: tuple[Token, ...] = ()


@dataclass(frozen=True)
class _Match:
    score: float
    item: Item
    value: list[Token]
    label: list[Token]


def named_values(clause: Clause, screen: Screen, placed: set[Token]) -> list[Setting]:
    """Values that stand beside a field's name, or whose form tells their field, as an address's does."""
    fields = [item for item in screen.fields if not item.element.options]
    labels = frozenset().union(*(item.keys for item in screen.fields))
    matches = [match for item in fields for match in _beside_its_name(clause, item, labels)]
    matches += [
        match for item in fields for match in _by_form(clause, item) if placed.isdisjoint(match.value)
    ]
    taken: list[_Match] = []
    for match in sorted(matches, key=lambda each: -each.score):
        rivals = [each for each in taken if not set(each.value).isdisjoint(match.value)]
        if all(each.item != match.item for each in taken) and all(_shares(each, match) for each in rivals):
            taken.append(match)
    return [
        Setting(each.item, _part_for(each, clause, taken), (*each.value, *each.label))
        for each in sorted(taken, key=lambda each: fields.index(each.item))
    ]


def loose_value(clause: Clause, placed: set[Token]) -> list[Token]:
    """A value that the clause names no field for."""
    left = [token for token in clause.content if token not in placed and token.start >= clause.own]
    if literal := next((token for token in left if token.sort in LITERALS), None):
        return [literal]
    if clause.verb != "enter" or clause.head is None:
        return []
    rest = clause.tokens[clause.tokens.index(clause.head) + 1 :]
    if not rest or rest[0] not in left:
        return []
    return list(
        takewhile(lambda token: token.text != "," and not clause.words.is_one_of("into", token), rest)
    )


def _beside_its_name(clause: Clause, item: Item, labels: frozenset[str]) -> Iterator[_Match]:
    own = item.keys | {"name"} if item.keys & set(_NAME_PARTS) else item.keys
    if "username" in own or ("email" in own and clause.deed == "signin"):
        own |= {"username", "name"}

    def names_it(token: Token) -> bool:
        if token.sort == "quoted":
            return clause.keys([token]) == item.keys
        is_hinted = token.sort == "word" and token.key in item.hints and token.key not in labels
        return token != clause.head and not token.control and (token.key in own or is_hinted)

    for is_name, group in groupby(clause.tokens, names_it):
        if is_name:
            label = list(group)
            value = _after(clause, label, labels) or _before(clause, label)
            if value and _suits(value, item) and not _is_a_compound(clause, label, value, item):
                yield _Match(1 + share(item.keys, clause.keys(label)) + len(label) / 10, item, value, label)


def _after(clause: Clause, label: list[Token], labels: frozenset[str]) -> list[Token]:
    rest, is_announced = list(clause.tokens[clause.tokens.index(label[-1]) + 1 :]), False
    while rest and (rest[0].control or _connects(clause, rest[0])):
        is_announced |= not rest.pop(0).control
    if not rest or rest[0].sort in LITERALS:
        return rest[:1]
    value: list[Token] = []
    for token, following in zip_longest(rest, rest[1:]):
        # "Mill Street" ends an address, while "Street 5" begins one.
        names_a_field = token.key in labels and not (clause.is_name(token) and _is_a_pause(following))
        if _is_attached(clause, token, value):
            ends = False
        elif token.sort in LITERALS or token.sort == "mark" or names_a_field:
            ends = True
        elif (is_announced and clause.verb == "enter") or (
            label[-1].key == "message" and rest[0] in clause.names
        ):
            ends = any(clause.words.is_one_of(listed, token) for listed in ("joiners", "into")) and bool(
                value
            )
        else:
            ends = token not in clause.content and not clause.is_name(token)
        if ends:
            break
        value.append(token)
    # "From" and "to" are everywhere, so only a name counts after them.
    is_vague = label[-1].sort == "stop" and not set(value) & set(clause.names)
    return [] if is_vague else value


def _is_attached(clause: Clause, token: Token, value: list[Token]) -> bool:
    """Whether it is a part of one written word, such as "a.byrne", or the "&" of a name."""
    goes_on = bool(re.match(r"[.\-_]?\w", clause.source[token.end :]))
    follows = bool(value) and " " not in clause.source[value[-1].end : token.start]
    if token.sort != "mark":
        return follows or goes_on
    return (follows and (goes_on or token.text not in ",;")) or (bool(value) and token.text == "&")


def _is_a_pause(token: Token | None) -> bool:
    return token is None or token.sort == "stop" or token.text == ","


def _connects(clause: Clause, token: Token) -> bool:
    is_mark = token.sort == "mark" and token.text in _CONNECTING_MARKS
    return is_mark or clause.words.is_one_of("connectors", token)


def _before(clause: Clause, label: list[Token]) -> list[Token]:
    """As in "Lyon as the city"."""
    earlier, is_led = list(clause.tokens[: clause.tokens.index(label[0])]), False
    while earlier and (earlier[-1].sort == "stop" or earlier[-1].control):
        is_led |= clause.words.is_one_of("into", earlier.pop())
    if not is_led or not earlier or earlier[-1] not in clause.content:
        return []
    value = next(run for run in clause.runs(clause.content) if earlier[-1] in run)
    ahead = earlier[: earlier.index(value[0])]
    # "The code" refers to something that the page shows.
    refers = ahead and ahead[-1].sort == "stop" and clause.words.is_one_of("articles", ahead[-1])
    is_given = value[0].sort in LITERALS or (
        not refers and (clause.verb == "enter" or value[0] in clause.names)
    )
    return value if is_given else []


def _is_a_compound(clause: Clause, label: list[Token], value: list[Token], item: Item) -> bool:
    """ "The address book" gives no address. An account's name and password may be any word."""
    at = clause.tokens.index(label[0])
    has_an_article = at > 0 and clause.words.is_one_of("articles", clause.tokens[at - 1])
    follows_at_once = clause.tokens[at + len(label) :][:1] == (value[0],)
    is_an_account = "username" in item.keys or clause.deed in ("signin", "signup")
    is_plain = set(value).isdisjoint(clause.names) and not (item.element.secret or is_an_account)
    return has_an_article and follows_at_once and is_plain


def _suits(value: list[Token], item: Item) -> bool:
    sort, kind = value[0].sort, item.element.kind
    if kind in ("number", "range") or item.role == "slider":
        return sort in ("number", "quoted")
    if kind in ("date", "time"):
        return sort in (kind, "quoted")
    return kind != "email" or sort in ("email", "quoted", "secret")


def _by_form(clause: Clause, item: Item) -> Iterator[_Match]:
    kind, known = item.element.kind, item.keys | item.hints
    is_date = kind == "date" or any(key.startswith("date") for key in known)
    fits = {
        "email": 0.9 if kind == "email" or "email" in known else 0.5 * bool(known & {"username", "to"}),
        "phone": 0.9 * (kind == "tel" or "phone" in known),
        "date": 0.9 * is_date,
        "time": 0.9 * (kind == "time"),
        "url": 0.9 * (kind == "url"),
        "secret": 0.9 * item.element.secret,
        "number": 0.7 if item.role == "slider" else 0.6 * (kind == "number" or "quantity" in known),
    }
    for token in clause.content:
        if score := fits.get(token.sort):
            near = set(clause.tokens[max(0, (at := clause.tokens.index(token)) - 1) : at + 2]) - {token}
            # The number in "room 12" or "12 High Street" is part of a name.
            if (
                token.sort != "number"
                or not any(each in clause.names for each in near)
                or item.role == "slider"
            ):
                yield _Match(score, item, [token], [])
    is_person = {"name", "username", *_NAME_PARTS} & item.keys or (
        clause.deed == "signin" and "email" in known
    )
    for run in clause.runs(clause.content) if is_person else []:
        ahead = clause.tokens[: clause.tokens.index(run[0])]
        if ahead and clause.words.is_one_of("introducing", ahead[-1]) and _suits(run, item):
            is_told = run[0] in clause.names or clause.deed == "signin"
            if is_told and run[0].sort in ("word", "quoted"):
                yield _Match(
                    0.55 + 0.03 * (clause.deed == "signin" and "name" not in item.keys), item, run, []
                )


def _shares(first: _Match, second: _Match) -> bool:
    """Whether two fields take the same words: a repeated password, or the halves of a name."""
    both = first.item.keys | second.item.keys
    if first.item.element.secret and second.item.element.secret:
        return first.label == second.label or not second.label
    if "lastname" in both and both & {"firstname", "name"}:
        return len(first.value) > 1 or " " in first.value[0].text
    return bool(second.item.keys & {"again", "confirm"}) and bool(first.item.keys & second.item.keys)


def _part_for(match: _Match, clause: Clause, taken: list[_Match]) -> str:
    text = clause.written(match.value)
    is_split = any("lastname" in each.item.keys and each.value == match.value for each in taken)
    if not is_split or sum(each.value == match.value for each in taken) < 2:
        return text
    given, _, family = text.rpartition(" ")
    return family if "lastname" in match.item.keys else given
