"""How well a few typed letters name a command."""

import re
import unicodedata
from difflib import SequenceMatcher

_SHORTEST_TYPO = 4


def closeness(typed: str, title: str) -> float:
    """0 for no match. Each typed word must match, in any order, and a shorter title wins a tie."""
    words = _words(title)
    scores = [_of_word(word, words) for word in _words(typed)]
    return sum(scores) / len(scores) + 1 / (10 + len(title)) if scores and all(scores) else 0


def _of_word(typed: str, words: list[str]) -> float:
    if any(word.startswith(typed) for word in words):
        return 4 + 0.5 * words[0].startswith(typed)
    if _is_of_starts(typed, words):
        return 3
    if any(typed in word for word in words):
        return 2
    for word in words:
        letters = iter(word)
        if word[0] == typed[0] and all(letter in letters for letter in typed):
            return 1.5
    is_typo = len(typed) >= _SHORTEST_TYPO
    return float(is_typo and any(SequenceMatcher(None, typed, word).ratio() >= 0.8 for word in words))


def _is_of_starts(typed: str, words: list[str]) -> bool:
    """Such as "nesc" for "New schedule"."""
    reached = {0}
    for word in words:
        reached |= {
            at + size
            for at in reached
            for size in range(1, len(word) + 1)
            if typed.startswith(word[:size], at)
        }
    return len(typed) in reached


def _words(text: str) -> list[str]:
    bare = "".join(each for each in unicodedata.normalize("NFKD", text) if not unicodedata.combining(each))
    return re.findall(r"[^\W_]+", bare.casefold())
