"""A question to the host's model, and its answer, in the protocol's terms."""

from collections.abc import Iterator

import mcp_types as types

from deepthink.agent.mcp.caller import Sample, Sampled
from deepthink.engine.errors import ModelError
from deepthink.engine.prompts import Message


def request_for(sample: Sample) -> types.CreateMessageRequest:
    system = "\n\n".join(each["content"] for each in sample.messages if each["role"] == "system")
    params = types.CreateMessageRequestParams(
        messages=[turn for each in sample.messages if each["role"] != "system" for turn in _turns(each)],
        system_prompt=system or None,
        max_tokens=sample.max_tokens,
        temperature=sample.temperature,
        stop_sequences=sample.stop,
    )
    return types.CreateMessageRequest(params=params)


def sampled_from(answer: object) -> Sampled:
    if not isinstance(answer, types.CreateMessageResult | types.CreateMessageResultWithTools):
        raise ModelError("The host gave something other than its model's reply; try again.")
    blocks = answer.content if isinstance(answer.content, list) else [answer.content]
    text = "".join(each.text for each in blocks if isinstance(each, types.TextContent))
    return Sampled(text, answer.model, cut_off=answer.stop_reason == "maxTokens")


def _turns(message: Message) -> Iterator[types.SamplingMessage]:
    """One block each, which is all that older hosts take."""
    role: types.Role = "assistant" if message["role"] == "assistant" else "user"
    for url in message.get("images", ()):
        kind, _, data = url.removeprefix("data:").partition(";base64,")
        yield types.SamplingMessage(role=role, content=types.ImageContent(data=data, mime_type=kind))
    yield types.SamplingMessage(role=role, content=types.TextContent(text=message["content"]))
