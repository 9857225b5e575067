"""Whose figure a number is: the company that was asked about, or another."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache
from itertools import groupby, pairwise

from deepthink.agent.researching.stock.statements import Statement, without_periods
from deepthink.agent.researching.stock.vocabulary import LABELS, either, has, pattern
from deepthink.engine.language import in_any_language

_WORD = re.compile(r"[^\W_][\w&]*")
_NAME = r"(?<![\w&])(?:[A-ZÄÖÜÁÉÍÓÚ]|\d[A-Z]|[a-z][A-Z])[\w&]*"
_NAMES = rf"{_NAME}(?:\.?,? {_NAME}){{0,3}}\.?"
_TICKER = r"\((?:[A-Za-z]+ ?: ?)?([A-Z]{1,5})(?:\.[A-Z]{1,2})?\)"
_LISTED = re.compile(rf"({_NAMES}) {_TICKER}")
_COMMON = (*LABELS, "common", "adjectives", "forecast", "months", "periods", "annual", "now", "second_best")


class Company:
    """`names` are as the question has them. Sources add the ticker for a name, and the name for a ticker."""

    def __init__(self, question: str, texts: Iterable[str] = ()) -> None:
        words = _uncommon(pattern("unlike").split(question)[0], asked=True) or _uncommon(question, asked=True)
        self.names = [word for word in words if word != word.lower()] or words
        texts = list(texts)
        self._words = set(self.names) or _most_named(texts)
        for name, ticker in (found.groups() for text in texts for found in _LISTED.finditer(text)):
            if _uncommon(ticker) and (self.is_called(name) or self.is_called(ticker)):
                self._words |= {*_uncommon(name)[:1], ticker}

    def is_called(self, name: str) -> bool:
        """One shared word is enough, unless both names go on differently, as two that begin "General" do."""
        words = _uncommon(name)
        has_more = any(self._is_own(word) and not self._is_own(later) for word, later in pairwise(words))
        lacks = any(not any(_is_same(word, own) for word in words) for own in self.names if not own.isupper())
        is_namesake = has_more and lacks and len(self.names) > 1
        return any(map(self._is_own, words)) and not is_namesake

    def owns(self, statement: Statement) -> bool | None:
        """None where the text does not say whose the number is."""
        yardstick = rf"{either('unlike')}\.? (?:\w+ )?(?:{either('others')}[ \d]*)+"
        if has(re.sub(yardstick, "", statement.around), "others"):
            return False
        owners = [owner for owner in statement.owners if _is_name(owner)]
        trailing = re.match(rf"\s*(?:{either('for')}) ({_NAMES})", statement.after)
        if trailing and _uncommon(trailing[1]):
            owners = [trailing[1]]
        if owners:
            return not self._words or any(map(self.is_called, owners))
        return None if statement.owners else self.is_subject(statement.earlier)

    def is_subject(self, text: str) -> bool | None:
        """Whether the last company that a text speaks of is this one. None if it speaks of none."""
        named = {found.start(): True for found in _WORD.finditer(text) if self._is_own(found[0])}
        for start, name in _owners(text):
            named = {at: is_it for at, is_it in named.items() if not start <= at < start + len(name)}
            named[start] = self.is_called(name)
        compared = {found.end() + 1 for found in pattern("unlike").finditer(text)}
        spoken_of = [(at, is_it) for at, is_it in named.items() if at not in compared]
        return max(spoken_of)[1] if spoken_of and self._words else None

    def is_not_on(self, title: str) -> bool:
        """Whether a title is that of another company's page, such as "Globex (GBX) stock price"."""
        listed = [part for found in _LISTED.findall(title) if _uncommon(found[1]) for part in found]
        priced = re.findall(rf"({_NAMES})[ -]{either('price')}", title)
        listed += [name for name in priced if _uncommon(name)]
        return bool(listed and self._words) and not any(map(self.is_called, listed))

    def _is_own(self, word: str) -> bool:
        return any(_is_same(word, own) for own in self._words)


@cache
def _owner_patterns() -> list[re.Pattern[str]]:
    owned = either("shares", "trading", "price", "eps", "beta", "earnings", "volatility", "owning_verbs")
    return [
        re.compile(rf"({_NAMES})['’]s?(?!\w)"),
        re.compile(
            rf"({_NAMES})(?: \([^()]*\))?(?:,[^,]{{1,60}},)?(?: {either('now', 'also')})?[ -](?={owned})"
        ),
        re.compile(rf"{either(*LABELS)} {either('for', 'of')} ({_NAMES})"),
        re.compile(rf"^{either('for')} ({_NAMES}),"),
    ]


def _owners(text: str) -> list[tuple[int, str]]:
    """Capitals alone prove nothing, at a sentence's start or in German, so a name must stand as an owner."""
    found = (match for owner in _owner_patterns() for match in owner.finditer(text))
    return [(match.start(1), match[1]) for match in found if _uncommon(match[1])]


def _most_named(texts: list[str]) -> set[str]:
    counts = Counter(_uncommon(name)[0] for text in texts for _, name in _owners(text))
    return {name for name, _ in counts.most_common(1)}


def _uncommon(text: str, *, asked: bool = False) -> list[str]:
    """The words that may be a name."""
    common = in_any_language("stop")
    if asked:
        common = common.union(
            *(in_any_language(name, "asking") for name in ("framing", "investing", "stock"))
        )
    rest = pattern(*_COMMON).sub(" ", without_periods(re.sub(r"['’]s\b", "", text)))
    words = [word for word in _WORD.findall(rest) if not word.isdigit()]
    return [word for word in words if word.casefold() not in common or (word.isupper() and len(word) > 1)]


def _is_name(cell: str) -> bool:
    return any(word != word.lower() for word in _uncommon(cell)) and not has(cell, "quarterly")


def _is_same(one: str, other: str) -> bool:
    """Also a German genitive, and a ticker that is made of a name's letters, as AAPL and MSFT are."""
    short, long = sorted((one, other), key=len)
    letters, name = short.casefold(), long.casefold()
    is_ticker = short.isupper() and len(short) in (3, 4) and long.istitle() and letters[0] == name[0]
    # In the name's order, or AAPL would be Alphabet's too. A ticker may double a letter.
    rest = iter(name)
    is_ticker = is_ticker and all(letter in rest for letter, _ in groupby(letters))
    return name in (letters, f"{letters}s") or is_ticker
