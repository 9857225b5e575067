import asyncio
import json
from itertools import islice

import httpx
import openai
import pytest

from deepthink.app.server import exchange
from tests.support.model import asked_for, in_turn, last_words, refusal, reply, streamed
from tests.support.proxies import CITY, HELLO, PICTURE, calling, ending
from tests.support.site import Response

TOOLS = [{"type": "function", "function": {"name": "weather", "description": "Now.", "parameters": CITY}}]
PASSED = {"reason": "Right.", "passed": True}


def ask(served, messages=HELLO, **more):
    return served.openai.chat.completions.create(model="gpt-whatever", messages=messages, **more)


async def gathered(served, messages=HELLO, **more):
    """As the library itself puts a stream together."""
    async with served.openai.chat.completions.stream(model="any", messages=messages, **more) as stream:
        return await stream.get_final_completion()


both_ways = pytest.mark.parametrize("get", [ask, gathered])


@both_ways
async def test_a_plain_request_passes_through_unchanged(plain, scripted, get, either_route):
    scripted.script["chat"] = text = "\n    indented </think> code\n\n"
    image = {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{PICTURE}", "detail": "low"}}
    messages = [
        {"role": "system", "content": " Be brief. "},
        {"role": "user", "content": [image, {"type": "text", "text": "One"}], "name": "first"},
        {"role": "assistant", "content": "Two\n"},
        {"role": "system", "content": "A reminder."},
        {"role": "user", "content": "  Three\n"},
    ]
    completion = await get(plain, messages, extra_body={"novel": 1})
    (sent,) = scripted.calls
    assert sent.keys() - {"stream", "stream_options"} == {"model", "messages"}
    assert (sent["model"], sent["messages"]) == ("scripted", messages)
    assert (completion.choices[0].message.content, completion.choices[0].finish_reason) == (text, "stop")
    assert (completion.model, completion.usage.prompt_tokens, completion.usage.total_tokens) == (
        "scripted",
        10,
        15,
    )


async def test_options_reach_the_model_and_the_run_is_listed(plain, scripted, engine):
    scripted.script["chat"] = ending(reply("Cut"), "length")
    options = {"temperature": 0.5, "top_p": 0.9, "seed": 7, "stop": ["END"], "presence_penalty": 1.0}
    raw = await plain.openai.chat.completions.with_raw_response.create(
        model="any",
        messages=[{"role": "developer", "content": "Be brief."}, *HELLO],
        max_completion_tokens=5,
        extra_headers={"x-deepthink-model": "other"},
        **options,
    )
    (sent,) = scripted.calls
    assert sent.items() >= (options | {"max_tokens": 5, "model": "other"}).items()
    assert sent["messages"][0]["role"] == "system" and raw.parse().choices[0].finish_reason == "length"
    (run,) = await engine.runs.listings()
    assert (run.run, run.kind, run.status) == (raw.headers["x-deepthink-trace-id"], "serve", "done")
    assert raw.headers["x-deepthink-calls"] == "1" and raw.headers["x-deepthink-ms"].isdigit()


async def test_a_stream_has_its_role_first_and_its_usage_last(plain, scripted):
    scripted.script["chat"] = "One two three END four"
    stream = await ask(plain, stream=True, stop="END", stream_options={"include_usage": True})
    first, *middle, finish, usage = [chunk async for chunk in stream]
    assert first.choices[0].delta.role == "assistant" and len(middle) > 1
    assert "".join(chunk.choices[0].delta.content for chunk in middle) == "One two three "
    assert (finish.choices[0].finish_reason, usage.choices, usage.usage.total_tokens) == ("stop", [], 15)
    assert first.id == f"chatcmpl-{stream.response.headers['x-deepthink-trace-id']}"


@both_ways
async def test_tools_go_round_in_one_call_each_whatever_the_defaults(serve, scripted, get, either_route):
    served, tools = await serve(), [{"type": "function", "function": TOOLS[0]["function"] | {"strict": True}}]
    scripted.script["chat"] = in_turn(calling('{"city":"Oslo"}', '{"city": "Köln"}'), "Cold.")
    choice = (await get(served, tools=tools, tool_choice="required")).choices[0]
    calls = [
        {
            "id": each.id,
            "type": "function",
            "function": each.function.model_dump(include={"name", "arguments"}),
        }
        for each in choice.message.tool_calls
    ]
    assert [call["function"]["arguments"] for call in calls] == ['{"city":"Oslo"}', '{"city": "Köln"}']
    results = [{"role": "tool", "tool_call_id": call["id"], "content": "2 °C"} for call in calls]
    messages = [*HELLO, {"role": "assistant", "tool_calls": calls}, *results]
    assert (await get(served, messages, tools=tools)).choices[0].message.content == "Cold."
    first, second = scripted.calls
    assert (choice.finish_reason, first["tools"], first["tool_choice"]) == ("tool_calls", tools, "required")
    assert second["messages"][1]["tool_calls"] == calls and second["messages"][2:] == results


async def test_calls_are_put_together_however_a_server_splits_them(plain, scripted):
    parts = [
        {"index": 0, "id": "a", "function": {"name": "weather", "arguments": '{"city"'}},
        {"index": 0, "function": {"arguments": ': "Oslo\u2028"}'}},
        {"index": 0, "id": "b", "function": {"name": "weather", "arguments": {"city": "Rome"}}},
    ]
    choices = [*({"delta": {"tool_calls": [part]}} for part in parts), {"finish_reason": "stop"}]
    events = (f"data:{json.dumps({'choices': [each]}, ensure_ascii=False)}\r\n\r\n" for each in choices)
    scripted.script["chat"] = Response("".join(events), headers={"Content-Type": "text/event-stream"})
    completion = await ask(plain, tools=TOOLS)
    calls = [
        (call.id, json.loads(call.function.arguments)) for call in completion.choices[0].message.tool_calls
    ]
    assert calls == [("a", {"city": "Oslo\u2028"}), ("b", {"city": "Rome"})]
    assert completion.usage.completion_tokens > 0


async def test_a_call_that_was_cut_off_is_not_handed_over(plain, scripted):
    scripted.script["chat"] = ending(calling('{"city": "Oslo"}', '{"city": "Kö'), "length")
    (choice,) = (await ask(plain, tools=TOOLS)).choices
    assert (choice.finish_reason, len(choice.message.tool_calls)) == ("length", 1)


async def test_a_model_with_no_tools_of_its_own_picks_and_then_fills_in(serve, open_engine, scripted):
    served = await serve(on=await open_engine(**scripted.choice | {"provider": "builtin"}))
    scripted.script["chat"] = in_turn(*[{"tool": "weather"}, {"city": "Oslo"}] * 2, "Cold.")
    message = (await ask(served, tools=TOOLS)).choices[0].message
    (call,) = message.tool_calls
    assert (call.function.name, json.loads(call.function.arguments)) == ("weather", {"city": "Oslo"})
    messages = [*HELLO, message, {"role": "tool", "tool_call_id": call.id, "content": "2 °C"}]
    # It would call the same again, and is made to answer.
    assert (await ask(served, messages, tools=TOOLS)).choices[0].message.content == "Cold."
    assert not any("tools" in sent for sent in scripted.calls)
    assert "Oslo" in last_words(scripted.calls[-1]) and "2 °C" in last_words(scripted.calls[-1])


async def test_tools_can_be_reasoned_about_and_the_answer_checked(plain, scripted):
    scripted.script |= {"chat": in_turn("Look it up.", calling('{"city": "Oslo"}')), "check": PASSED}
    more = {"tools": TOOLS, "extra_body": {"deepthink": {"depth": 1, "checks": 1}}}
    message = (await ask(plain, **more)).choices[0].message
    assert "Look it up." in last_words(scripted.calls[1]) and len(scripted.calls) == 2
    scripted.script["chat"] = "Cold."
    messages = [*HELLO, message, {"role": "tool", "tool_call_id": "call_0", "content": "2 °C"}]
    assert (await gathered_text(plain, messages, **more)) == "Cold."
    (check,) = [sent for sent in scripted.calls if asked_for(sent) == "check"]
    assert "2 °C" in last_words(check)


async def gathered_text(served, messages=HELLO, **more):
    chunks = [chunk async for chunk in await ask(served, messages, stream=True, **more)]
    return "".join(chunk.choices[0].delta.content or "" for chunk in chunks)


async def test_by_default_it_thinks_and_checks_and_streams_only_what_stands(serve, scripted):
    scripted.script |= {
        "formal": {"computable": False, "statement": ""},
        "chat": in_turn("An analysis.", "It is Sydney.", "It is Canberra.", "It is Canberra."),
        "check": in_turn({"reason": "Not Sydney.", "passed": False}, PASSED),
    }
    completion = await gathered(await serve(), extra_headers={"x-deepthink-trace": "true"}, top_p=0.5)
    message = completion.choices[0].message
    assert message.content == "It is Canberra." and completion.usage.total_tokens == 15 * 7
    assert all(each in message.reasoning_content for each in ("An analysis.", "Not Sydney.", "[Call 7: "))
    assert scripted.calls[2]["top_p"] == 0.5


async def test_five_checks_are_five_checkers_and_the_body_outranks_headers(plain, scripted):
    scripted.script |= {"chat": "So it is.\nAnswer: 42", "check": PASSED}
    headers = {"x-deepthink-checks": "1", "x-deepthink-type": "integer", "x-deepthink-enable-code": "false"}
    completion = await ask(plain, extra_headers=headers, extra_body={"deepthink": {"checks": 5}})
    assert completion.choices[0].message.content == "42"
    assert len({last_words(sent) for sent in scripted.calls if asked_for(sent) == "check"}) == 5


@pytest.mark.parametrize("depth", [0, 1])
async def test_a_response_format_gives_nothing_but_json(plain, scripted, depth):
    scripted.script["chat"] = 'Here:\n```json\n{"city": "Oslo"}\n```'
    wanted = {"type": "json_schema", "json_schema": {"name": "place", "schema": CITY}}
    text = await gathered_text(plain, response_format=wanted, extra_body={"deepthink": {"depth": depth}})
    assert json.loads(text) == {"city": "Oslo"}
    assert depth or scripted.calls[0]["response_format"] == wanted


async def test_what_one_client_is_refused_is_not_kept_from_the_next(plain, scripted):
    scripted.script["chat"] = in_turn(refusal(400, "Bad response_format"), "{}", "{}")
    for _ in range(2):
        await ask(plain, response_format={"type": "json_object"})
    assert ["response_format" in sent for sent in scripted.calls] == [True, False, True]
    assert "JSON" in last_words(scripted.calls[1])


@both_ways
async def test_several_choices(plain, scripted, get):
    scripted.script["chat"] = lambda sent: f"Seed {sent['seed']}"
    completion = await get(plain, n=2, seed=1)
    assert [choice.message.content for choice in completion.choices] == ["Seed 1", "Seed 2"]
    assert completion.usage.total_tokens == 30


async def test_the_choices_share_the_cap_on_calls(serve, scripted):
    http = (await serve(max_calls=3, depth=0, checks=0, code=False)).http

    async def ask(n, **tuning):
        scripted.calls.clear()
        body = {"messages": HELLO, "n": n, "deepthink": tuning}
        return (await http.post("/v1/chat/completions", json=body)).status_code, len(scripted.calls)

    assert [await ask(4), await ask(3, maxCalls=2), await ask(3)] == [(400, 0), (400, 0), (200, 3)]
    assert 0 < (await ask(2, depth=3))[1] <= 3


@pytest.mark.parametrize("streams", [False, True])
@pytest.mark.parametrize(
    ("failure", "status", "code"),
    [
        (refusal(400, "The context length is exceeded"), 400, "context_length_exceeded"),
        (refusal(401, "No"), 502, "model_failed"),
        (refusal(429, "Slow down", **{"Retry-After": "90"}), 429, "rate_limit_exceeded"),
    ],
)
async def test_the_models_failure_has_a_status(plain, scripted, monkeypatch, failure, status, code, streams):
    monkeypatch.setattr(exchange, "OPENING_SECONDS", 60)
    scripted.script["chat"] = failure
    with pytest.raises(openai.APIStatusError) as raised:
        await ask(plain, stream=streams)
    assert (raised.value.status_code, raised.value.code, len(scripted.calls)) == (status, code, 1)
    assert raised.value.response.headers.get("retry-after") == failure.headers.get("Retry-After")


async def test_a_stream_that_breaks_ends_in_an_error(plain, scripted, either_route):
    scripted.script["chat"] = streamed(reply("One two three four five"), breaks_after=2)
    said = []

    def read():
        with plain.blocking.openai() as client:
            for chunk in client.chat.completions.create(model="any", messages=HELLO, stream=True):
                said.append(chunk.choices[0].delta.content)

    with pytest.raises(openai.APIError, match=r"does not answer|stream ended"):
        await asyncio.to_thread(read)
    assert ("".join(said), len(scripted.calls)) == ("One two three ", 1)


async def test_both_apis_keep_a_silent_stream_alive(plain, scripted, monkeypatch):
    monkeypatch.setattr(exchange, "KEEP_ALIVE_SECONDS", 0.05)
    monkeypatch.setattr(exchange, "OPENING_SECONDS", 0)
    scripted.script["chat"] = scripted.hang

    def hears(path, sign):
        body = {"messages": HELLO, "stream": True}
        with httpx.stream("POST", plain.server.url + path, json=body, timeout=10) as response:
            return sign in islice(response.iter_lines(), 10)

    assert await asyncio.to_thread(hears, "/v1/chat/completions", ": keep-alive")
    assert await asyncio.to_thread(hears, "/v1/messages", "event: ping")


async def test_models_are_listed(plain):
    assert [model.id async for model in plain.openai.models.list()] == ["scripted"]
    assert [model.display_name async for model in plain.anthropic.models.list()] == ["scripted"]
