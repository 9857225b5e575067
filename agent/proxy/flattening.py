"""A client's messages as plain turns, for prompts of ours and for models that know no tools."""

from collections.abc import Mapping, Sequence
from typing import Any

from deepthink.engine.prompts import Message, prompt
from deepthink.engine.reasoning.answers import shown


def flattened(messages: Sequence[Message]) -> list[Message]:
    """The calls of tools and their results become the user's words. The last turn is the user's."""
    calls: dict[str | None, Mapping[str, Any]] = {}
    turns: list[Message] = []
    for message in messages:
        # Some clients number their calls anew in each turn.
        calls |= {call["id"]: call for call in message.get("tool_calls", ())}
        turn = Message(role=message["role"], content=message["content"])
        if message["role"] == "tool":
            call = calls.get(message.get("tool_call_id"), {"name": "A tool", "arguments": ""})
            (turn,) = prompt(
                "proxy/result", name=call["name"], arguments=shown(call["arguments"]), result=turn["content"]
            )
        if images := message.get("images"):
            turn["images"] = images
        # What was said beside a call would part a question from the results that answer it.
        if not message.get("tool_calls"):
            _append(turns, turn)
    if turns and turns[-1]["role"] == "assistant":
        turns.pop()
    if not turns or turns[-1]["role"] != "user":
        turns.append(Message(role="user", content=""))
    return turns


def _append(turns: list[Message], turn: Message) -> None:
    """Some models' templates refuse two turns in a row by one side."""
    if not turns or turns[-1]["role"] != turn["role"]:
        turns.append(turn)
        return
    turns[-1]["content"] = f"{turns[-1]['content']}\n\n{turn['content']}".strip()
    if images := [*turns[-1].get("images", ()), *turn.get("images", ())]:
        turns[-1]["images"] = images
