"""Fitting a prompt to its room, by shortening the longest of the texts that it quotes."""

from bisect import bisect_right
from collections.abc import Callable
from functools import partial
from typing import Protocol

from deepthink.engine.prompts import Message
from deepthink.engine.text import clipped, estimated_tokens

_LEAST_SHARE = 40


class Cut(Protocol):
    def __call__(self, text: str, shares: int = 1) -> str: ...


Render = Callable[[Cut], list[Message]]


def shortened(render: Render, room: int) -> tuple[list[Message], bool]:
    """The fullest prompt of at most `room` tokens, or else the shortest; and whether it is whole.

    `render` passes each text that may be shortened to `cut`, with the number of shares that it deserves.
    """

    def with_share(share: int) -> list[Message]:
        return render(partial(_cut, share))

    def size(messages: list[Message]) -> int:
        return sum(estimated_tokens(each["content"]) for each in messages)

    if size(whole := render(_uncut)) <= room:
        return whole, True
    shares = range(_LEAST_SHARE, max(_LEAST_SHARE, 3 * room) + 1)
    fitting = bisect_right(shares, room, key=lambda share: size(with_share(share)))
    fullest = with_share(shares[max(0, fitting - 1)])
    return fullest, fullest == whole


def _cut(share: int, text: str, shares: int = 1) -> str:
    return clipped(text, share * shares)


def _uncut(text: str, shares: int = 1) -> str:
    return text
