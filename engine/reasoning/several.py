"""Several calls or drafts at once, of which some may fail."""

import asyncio
from collections.abc import Awaitable, Iterable
from typing import TypeVar

from deepthink.engine.errors import ReplyError

T = TypeVar("T")


async def together(work: Iterable[Awaitable[T]]) -> list[T]:
    """In parallel. If one fails, the others still finish, so that what was paid for is stored."""
    tasks = [asyncio.ensure_future(each) for each in work]
    await asyncio.gather(*tasks, return_exceptions=True)
    return [task.result() for task in tasks]


async def usable(drafting: Awaitable[T]) -> T | None:
    """Among several drafts, one with no answer only loses its say."""
    try:
        return await drafting
    except ReplyError:
        return None


def no_answer() -> ReplyError:
    return ReplyError("None of the model's replies held an answer; ask again, or use a stronger model.")
