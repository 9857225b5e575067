"""Each provider's own protocol, through litellm."""

import base64
import json

import pytest
from pydantic import BaseModel

from deepthink.engine.errors import InputError, ModelError
from deepthink.engine.models.calls import ToolSpec
from deepthink.engine.models.providers import PROVIDERS
from deepthink.engine.models.splitting import joined
from deepthink.engine.reasoning.messages import image_url
from deepthink.engine.runs.budget import Budget
from tests.support import wires
from tests.support.loop import wait
from tests.support.model import refusal
from tests.support.wires import PICTURE

ASKING = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Is ice cold?"}]
KEY_HEADERS = {
    "openai": "authorization",
    "claude": "x-api-key",
    "gemini": "x-goog-api-key",
    "ollama": "authorization",
}
THINKING = {
    "openai": "reasoning_effort",
    "claude": "budget_tokens",
    "gemini": "thinkingConfig",
    "ollama": '"think"',
}


class Verdict(BaseModel):
    is_cold: bool


@pytest.fixture(params=list(wires.PROTOCOLS))
def wire(request, open_engine, monkeypatch):
    monkeypatch.setenv(PROVIDERS[request.param].key_variable, "sk-wire")
    with wires.Wire(request.param) as wire:
        wire.engine, wire.name = wait(open_engine(**wire.choice)), request.param
        yield wire


async def say(wire, messages=ASKING, **manner):
    run = wire.engine.runs.new(Budget())
    async with wire.engine.runs.owned(run, "trial", ""):
        return await wire.engine.model.say(run, "ice", messages, **manner)


async def test_a_reply_has_its_text_thinking_tokens_and_cost_whether_streamed_or_not(wire):
    deltas = []
    for reply in (await say(wire), await say(wire, on_delta=deltas.append, think=True)):
        assert (reply.text, reply.thinking) == ("Ice is cold.", wires.THOUGHT)
        assert (reply.usage.input_tokens, reply.usage.output_tokens) == wires.USAGE
        assert reply.usage.cost == 0 if wire.name == "ollama" else reply.usage.cost > 0
    assert (joined(deltas, thinking=False), joined(deltas, thinking=True)) == ("Ice is cold.", wires.THOUGHT)
    assert sum(not delta.thinking for delta in deltas) > 1
    assert [THINKING[wire.name] in request.body.decode() for request in wire.asked] == [False, True]
    assert all("sk-wire" in request.headers[KEY_HEADERS[wire.name]] for request in wire.asked)


async def test_pictures_schemas_and_headers_reach_the_server(wire, monkeypatch):
    monkeypatch.setenv("GATEWAY_TOKEN", "through")
    await wire.engine.change_settings({f"providers.{wire.name}.headers": {"X-Gate": "let ${GATEWAY_TOKEN}"}})
    wire.words = ['{"is_cold": true}']
    await say(wire, [{"role": "user", "content": "Cold?", "images": [image_url(PICTURE)]}], shape=Verdict)
    (request,) = wire.asked
    assert request.headers["x-gate"] == "let through"
    assert base64.b64encode(PICTURE) in request.body and b"is_cold" in request.body
    stored = await wire.engine.database.read("SELECT intent FROM steps")
    assert base64.b64encode(PICTURE).decode() not in stored[0]["intent"]


@pytest.mark.parametrize("on_delta", [None, [].append], ids=["whole", "streamed"])
async def test_a_tool_is_called_and_its_result_goes_back(wire, on_delta):
    tools = [
        ToolSpec(
            "measure", "Take a temperature.", {"type": "object", "properties": {"thing": {"type": "string"}}}
        )
    ]
    wire.words = []
    (call,) = (await say(wire, tools=tools, on_delta=on_delta)).tool_calls
    assert call.model_dump(exclude={"id"}) == wires.CALL
    wire.words = wires.WORDS
    called = {"role": "assistant", "content": "", "tool_calls": [call.model_dump()]}
    result = {"role": "tool", "content": "minus four", "tool_call_id": call.id}
    assert (await say(wire, [*ASKING, called, result], tools=tools)).text == "Ice is cold."
    assert "Take a temperature." in json.dumps(json.loads(wire.asked[0].body)["tools"])
    assert b"minus four" in wire.asked[1].body


@pytest.mark.parametrize("on_delta", [None, [].append], ids=["whole", "streamed"])
async def test_a_rate_limit_passes_and_a_wrong_key_does_not(wire, on_delta):
    wire.refusals = [refusal(429, "Slow down."), refusal(401, "Wrong key sk-wire")]
    with pytest.raises(ModelError, match=PROVIDERS[wire.name].key_variable):
        await say(wire, on_delta=on_delta)
    assert len(wire.asked) == 2


async def test_ollama_gets_its_context_and_the_users_cap_but_no_picture_that_it_would_drop(open_engine):
    with wires.Wire("ollama") as wire:
        engine, wire.capabilities = await open_engine(**wire.choice), ["completion"]
        await engine.change_settings({"providers.ollama.context": 9000})
        await engine.generate("Is ice cold?", preset="quick", max_tokens=40)
        with pytest.raises(InputError, match="cannot see pictures"):
            await engine.generate("And this?", preset="quick", images=[PICTURE])
    (options,) = [json.loads(request.body)["options"] for request in wire.asked]
    assert (options["num_predict"], options["num_ctx"]) == (40, 9000)
