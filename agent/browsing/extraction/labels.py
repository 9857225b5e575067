"""What a label on a page, or a column's name, stands for. The words are each language's `labels`."""

import re
from functools import lru_cache
from typing import Literal

from deepthink.engine.evidence.words import phrases_in, tokens
from deepthink.engine.language import in_any_language

Cost = Literal["price", "shipping", "tax", "fee", "discount", "total", "subtotal", "old", "saving", "rate"]

# What is added to a price, or taken off it, to give the total.
EXTRAS: tuple[Cost, ...] = ("shipping", "tax", "fee", "discount")

# The first that a label names decides: "shipping cost" is shipping, and "old price" is no price.
_BY_PRECEDENCE: tuple[Cost, ...] = ("old", "saving", "rate", "subtotal", "total", *EXTRAS, "price")
_HUMPS = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")


def listed(name: str) -> frozenset[str]:
    return in_any_language(name, "labels")


def says(text: str, name: str) -> bool:
    return not listed(name).isdisjoint(_phrases(text))


def words_of(text: str) -> list[str]:
    """In lower case, with names such as `shippingCost` and `shipping_cost` taken apart."""
    return tokens(_HUMPS.sub(" ", text).casefold())


def pattern_of(name: str) -> str:
    """A regular expression for any item of a list, as whole words."""
    items = sorted(listed(name), key=len, reverse=True)
    return rf"\b(?:{'|'.join(map(re.escape, items))})\b"


@lru_cache(maxsize=4096)
def cost_of(label: str) -> Cost | None:
    """The kind of cost that a label names. In "price incl. tax", what is included does not count."""
    words = words_of(label)
    if says(" ".join(words), "not_money"):
        return None
    stop = next((at for at, word in enumerate(words) if word in listed("included")), len(words))
    for part in (words[:stop], words):
        if cost := next((cost for cost in _BY_PRECEDENCE if says(" ".join(part), cost)), None):
            return cost
    return None


def costs_in(text: str) -> list[Cost]:
    """The parts of a cost that a goal or a sentence names. Asking for the cheapest names the price."""
    price: list[Cost] = ["price"] if says(text, "price") or says(text, "cheapest") else []
    return price + [cost for cost in EXTRAS if says(text, cost)]


@lru_cache(maxsize=4096)
def _phrases(text: str) -> frozenset[str]:
    return frozenset(phrases_in(text))
