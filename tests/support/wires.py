"""Servers on loopback that answer in each provider's own protocol, with thinking, text or a tool call."""

import json

from tests.support.model import JSON, reply, streamed
from tests.support.site import Response, Site

THOUGHT, WORDS, CALL = "Let me see.", ["Ice is ", "cold."], {"name": "measure", "arguments": {"thing": "ice"}}
PICTURE = b"\x89PNG\r\n\x1a\n" + bytes(range(40))
USAGE = (10, 5)


def _events(events):
    lines = (
        f"event: {each.get('type')}\n" * ("type" in each) + f"data: {json.dumps(each)}\n\n" for each in events
    )
    return Response("".join(lines), headers={"Content-Type": "text/event-stream"})


def _openai(request, body, words):
    call = {"id": "c1", "type": "function", "function": {**CALL, "arguments": json.dumps(CALL["arguments"])}}
    whole = reply(
        "".join(words) or None, reasoning_content=THOUGHT, **({} if words else {"tool_calls": [call]})
    )
    return streamed(whole) if body.get("stream") else whole


def _anthropic(request, body, words):
    tool = {"type": "tool_use", "id": "c1", "name": CALL["name"], "input": CALL["arguments"]}
    thinking = {"type": "thinking", "thinking": THOUGHT, "signature": "s"}
    usage, reason = (
        dict(zip(("input_tokens", "output_tokens"), USAGE, strict=True)),
        "end_turn" if words else "tool_use",
    )
    message = {"id": "m1", "type": "message", "role": "assistant", "model": body["model"], "usage": usage}
    if not body.get("stream"):
        content = [thinking, {"type": "text", "text": "".join(words)} if words else tool]
        return Response(json.dumps({**message, "content": content, "stop_reason": reason}), headers=JSON)
    blocks = [
        ({"type": "thinking", "thinking": ""}, [{"type": "thinking_delta", "thinking": THOUGHT}]),
        ({"type": "text", "text": ""}, [{"type": "text_delta", "text": word} for word in words])
        if words
        else (
            {**tool, "input": {}},
            [{"type": "input_json_delta", "partial_json": json.dumps(tool["input"])}],
        ),
    ]
    events = [
        {
            "type": "message_start",
            "message": {**message, "content": [], "usage": {**usage, "output_tokens": 1}},
        }
    ]
    for index, (block, deltas) in enumerate(blocks):
        events.append({"type": "content_block_start", "index": index, "content_block": block})
        events += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
        events.append({"type": "content_block_stop", "index": index})
    ending = {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"output_tokens": USAGE[1]}}
    return _events([*events, ending, {"type": "message_stop"}])


def _gemini(request, body, words):
    parts = [{"text": THOUGHT, "thought": True}, *({"text": word} for word in words)]
    parts += [] if words else [{"functionCall": {"name": CALL["name"], "args": CALL["arguments"]}}]
    usage = {"promptTokenCount": USAGE[0], "candidatesTokenCount": USAGE[1], "totalTokenCount": sum(USAGE)}

    def chunk(parts, last):
        candidate = {
            "content": {"role": "model", "parts": parts},
            **({"finishReason": "STOP"} if last else {}),
        }
        return {"candidates": [candidate], **({"usageMetadata": usage} if last else {})}

    if "streamGenerateContent" in request.path:
        return _events(chunk([part], part is parts[-1]) for part in parts)
    return Response(json.dumps(chunk(parts, True)), headers=JSON)


def _ollama(request, body, words):
    ending = {"done": True, "done_reason": "stop", "prompt_eval_count": USAGE[0], "eval_count": USAGE[1]}
    calls = {} if words else {"tool_calls": [{"function": CALL}]}

    def line(content="", **more):
        return {
            "model": body["model"],
            "message": {"role": "assistant", "content": content, **more},
            "done": False,
        }

    if not body.get("stream"):
        return Response(json.dumps(line("".join(words), thinking=THOUGHT, **calls) | ending), headers=JSON)
    lines = [line(thinking=THOUGHT), *map(line, words), line(**calls) | ending]
    return Response(
        "".join(json.dumps(each) + "\n" for each in lines), headers={"Content-Type": "application/x-ndjson"}
    )


# The function that answers, the model, and what ends the base URL.
PROTOCOLS = {
    "openai": (_openai, "gpt-5-mini", "/v1"),
    "claude": (_anthropic, "claude-haiku-4-5", ""),
    "gemini": (_gemini, "gemini-2.5-flash", "/v1beta"),
    "ollama": (_ollama, "qwen3:4b", ""),
}


class Wire(Site):
    """It says `words`, or with none calls a tool. `refusals` are given first, one a request."""

    def __init__(self, provider):
        super().__init__()
        self._speak, model, ending = PROTOCOLS[provider]
        self.choice = {"provider": provider, "model": model, "base_url": self.url + ending}
        self.words = WORDS
        self.capabilities = ["completion", "vision"]
        self.refusals = []
        self.asked = []

    def answer(self, request):
        if request.path == "/api/show":
            return Response(json.dumps({"capabilities": self.capabilities}), headers=JSON)
        self.asked.append(request)
        return (
            self.refusals.pop(0)
            if self.refusals
            else self._speak(request, json.loads(request.body), self.words)
        )
