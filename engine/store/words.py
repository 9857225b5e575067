"""Text as the full-text indexes hold it and are asked for it."""

import re

from deepthink.engine.text import UNSPACED

_UNSPACED = re.compile(f"[{UNSPACED}]")
_MOST_WORDS = 50


def spaced(text: str) -> str:
    """In a script with no spaces each character is a word, and a query is a phrase of them."""
    return _UNSPACED.sub(r" \g<0> ", text)


def all_words(text: str) -> str:
    """A query for all the words of any text, none of which is an operator. Empty if it has none."""
    return " ".join(f'"{spaced(word)}"*' for word in re.findall(r"[^\W_]+", text)[:_MOST_WORDS])
