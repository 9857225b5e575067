"""A conversation as a file's text."""

import json
from typing import Any, Literal

from deepthink.agent.chat.conversations import Conversations
from deepthink.agent.chat.messages import ChatMessage
from deepthink.agent.journal.markup import escape

Format = Literal["markdown", "json"]

FORMAT = 1

_FOR_THE_WINDOW = {"stages", "has_work"}


async def exported(conversations: Conversations, id: str, format: Format) -> str:
    """The version that is shown, with its pictures inside it. Documents are only named."""
    conversation, messages = await conversations.get(id), await conversations.messages(id)
    images = {each.id: await conversations.images(each.id) for each in messages if each.images}
    if format == "json":
        whole = conversation.model_dump(mode="json", exclude={"match", "snippet"})
        listed = [_plain(each, images.get(each.id, [])) for each in messages]
        return (
            json.dumps({"format": FORMAT, **whole, "messages": listed}, ensure_ascii=False, indent=1) + "\n"
        )
    parts = [f"# {escape(conversation.title)}"]
    parts += ["## System prompt", conversation.setup.system] * bool(conversation.setup.system)
    for message in messages:
        parts += ["## You" if message.role == "user" else "## Deepthink", _closed(message.text)]
        parts += [f"![A picture]({url})" for url in images.get(message.id, ())]
        parts += [f"*Attached: {escape(name)}*" for name in message.documents]
        if (outcome := message.outcome) and (outcome.status != "done" or outcome.checked != "unchecked"):
            parts.append(f"*{escape(outcome.error or outcome.how or 'This reply was not finished.')}*")
    return "\n\n".join(filter(None, parts)) + "\n"


def _plain(message: ChatMessage, images: list[str]) -> dict[str, Any]:
    said: dict[str, Any] = {
        "role": message.role,
        "content": message.text,
        "created": message.created,
        "images": images,
    }
    said["documents"] = message.documents
    if message.outcome:
        said |= {"run": message.run, **message.outcome.model_dump(mode="json", exclude=_FOR_THE_WINDOW)}
    return said


def _closed(text: str) -> str:
    """A reply that was stopped inside a block of code must not take the rest of the file into it."""
    return text + "\n```" * (sum(line.startswith("```") for line in text.splitlines()) % 2)
