"""Turning the caller's messages into the conversation that a run's stages see."""

import asyncio
from collections.abc import Sequence
from functools import partial

from deepthink.engine.documents.attachments import Attachment, excerpts
from deepthink.engine.prompts import Message, prompt
from deepthink.engine.reasoning import history
from deepthink.engine.reasoning.history import Exchange, Summaries
from deepthink.engine.reasoning.recalling import recall
from deepthink.engine.reasoning.thinking import Thinking
from deepthink.engine.text import counted, estimated_tokens

# Any model has room for this many tokens, so its context need not be looked up.
_SHORT = 1500
# The rest of the context is for working notes, drafts and the reply.
_SHARE = 0.5
MOST_ROOM = 60_000
# Of that room. Earlier messages get the rest.
_ATTACHED_SHARE = 0.7


async def fit(thinking: Thinking, messages: Sequence[Message], attachments: Sequence[Attachment]) -> Exchange:
    """What of the messages and documents the run needs. It calls no model, and so can come before the run."""
    if not attachments:
        return await _fit_messages(thinking, messages)
    room = int(_ATTACHED_SHARE * await _room(thinking))
    room = max(room // 4, room - history.size_of(messages[-1:]))
    asked = [each["content"] for each in reversed(messages) if each["role"] == "user"][:2]
    attached = await excerpts(thinking.engine, attachments, asked, thinking.form.language, room)
    taken = sum(map(estimated_tokens, attached.texts.values()))
    return (await _fit_messages(thinking, messages, taken)).model_copy(update={"attached": attached})


async def _room(thinking: Thinking) -> int:
    return min(MOST_ROOM, int(_SHARE * await thinking.model.context_tokens()))


async def _fit_messages(thinking: Thinking, messages: Sequence[Message], taken: int = 0) -> Exchange:
    if thinking.options.history == "whole":
        return Exchange(tail=messages)
    messages = history.with_recent_images(messages)
    size = await asyncio.to_thread(history.size_of, messages) if len(messages) > 1 else 0
    if size + taken <= _SHORT or size <= (room := await _room(thinking) - taken):
        return Exchange(tail=messages)
    if (thinking.options.history or thinking.engine.settings.chat.history) == "window":
        return await asyncio.to_thread(history.windowed, messages, room)
    summaries = Summaries(thinking.engine.database)
    exchange, begun = await asyncio.to_thread(history.compressed, messages, room, await summaries.known())
    return exchange.model_copy(update={"summary": await summaries.text(begun)})


async def unfold(thinking: Thinking, exchange: Exchange) -> list[Message]:
    """Summarise what is still to be, and recall what bears on the question."""
    thinking.conversation = exchange.messages("")
    summary, count = exchange.summary, len(exchange.parts)
    for number, part in enumerate(exchange.parts, 1):
        asking = prompt("reasoning/summarise", summary=summary, transcript=part)
        title = "Summary of earlier messages" + f" ({number} of {count})" * (count > 1)
        summary = await thinking.note(f"history/part{number}", title, asking) or summary
    if exchange.parts:
        await thinking.run.step("history/keep", summary, partial(_keep, thinking, exchange.key, summary), str)
    if exchange.dropped:
        await thinking.run.notice(
            f"The model was not shown {counted(exchange.dropped, 'earlier message')}, which did not fit."
        )
    thinking.facts |= exchange.attached.texts
    for notice in exchange.attached.notices:
        await thinking.run.notice(notice)
    if thinking.options.memory and (recalled := await recall(thinking, "note")):
        # Beside the question and not in the system prompt, which would spoil the cached beginning.
        thinking.facts["What the user has asked you to remember"] = "\n".join(
            f"- {text}" for text in recalled
        )
    return exchange.messages(prompt("reasoning/earlier", summary=summary)[0]["content"] if summary else "")


async def _keep(thinking: Thinking, key: str, summary: str) -> str:
    await Summaries(thinking.engine.database).keep(key, thinking.run.id, summary)
    return summary
