"""Streams, keys, limits and the ways that servers differ."""

import asyncio
from base64 import b64encode
from itertools import pairwise
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deepthink.engine.errors import InputError, ModelError, ModelUnreachable, NoNativeTools
from deepthink.engine.models import endpoint
from deepthink.engine.models.calls import ToolSpec
from deepthink.engine.models.limiter import Limiter
from deepthink.engine.models.rotation import Rotation
from deepthink.engine.models.splitting import Splitter, joined
from deepthink.engine.runs.budget import Budget
from tests.support.loop import until
from tests.support.model import ScriptedModel, in_turn, refusal, reply, streamed
from tests.support.wires import PICTURE

STORY = "Once upon a time there was an owl who counted stars."


@pytest.fixture
def waits(monkeypatch):
    """The waits between tries, which are not waited."""
    asked = []

    async def note(seconds):
        asked.append(seconds)

    monkeypatch.setattr(endpoint, "sleep", note)
    return asked


async def stream(engine, **options):
    said = []
    result = await engine.generate("Tell a story.", preset="quick", on_text=said.append, **options)
    assert "".join(said) == result.text
    return result


@given(st.lists(st.integers(0, 50)))
def test_thinking_is_kept_apart_wherever_the_chunks_end(cuts):
    text, splitter = "\n<think>a < b</think>\n\nSo a<b, <think> said.", Splitter()
    chunks = [text[start:end] for start, end in pairwise([0, *sorted(cuts), len(text)])]
    deltas = [delta for chunk in chunks for delta in splitter.feed(chunk)] + splitter.end()
    assert (joined(deltas, thinking=True), joined(deltas, thinking=False)) == (
        "a < b",
        "So a<b, <think> said.",
    )


@pytest.mark.parametrize("rest", [STORY, STORY[12:], STORY[17:], "Sure! " + STORY[10:]])
async def test_a_broken_stream_goes_on_without_repeating(engine, scripted, waits, rest):
    scripted.script["chat"] = in_turn(streamed(reply(STORY), breaks_after=3), rest)
    result = await stream(engine)
    assert result.text == STORY and result.usage.calls == 1
    assert [bool(call.get("stream")) for call in scripted.calls] == [True, False]


async def test_a_stream_never_breaks_inside_a_word_or_a_number(engine, scripted, waits):
    scripted.script["chat"] = in_turn(streamed(reply("It is 1234 owls."), breaks_after=1), "1234 owls.")
    assert (await stream(engine)).text == "It is 1234 owls."


async def test_thinking_whose_tag_was_opened_in_the_prompt_is_kept_apart(engine, scripted):
    scripted.script["chat"] = "Hm.</think>Paris"
    assert await engine.chat("Where?") == "Paris"


async def test_a_server_that_ignores_streaming_is_paid_once(engine, scripted):
    scripted.streams, scripted.script["chat"] = False, f"<think>Hm.</think>{STORY}"
    result = await stream(engine)
    assert (result.text, result.thinking, len(scripted.calls), result.usage.tokens) == (STORY, "Hm.", 1, 15)


@pytest.mark.parametrize("option", ["stream_options", "stream", "temperature", "top_p", "reasoning_effort"])
async def test_an_option_that_is_refused_is_left_out_from_then_on(engine, scripted, option):
    await engine.change_settings({"providers.openai-compat.top_p": 0.9})
    scripted.script["chat"] = lambda call: (
        refusal(400, f"'{option}' is not supported")
        if call.get(option) is not None and call[option] is not False
        else STORY
    )
    for _ in range(2):
        assert (await stream(engine, native_thinking=option == "reasoning_effort")).text == STORY
    assert len(scripted.calls) == 3 and all("n" not in call for call in scripted.calls)


async def test_the_limit_on_a_reply_is_renamed_for_a_server_that_asks_for_that(engine, scripted):
    complaint = "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."
    scripted.script["chat"] = lambda call: refusal(400, complaint) if "max_tokens" in call else STORY
    for _ in range(2):
        assert (await stream(engine)).text == STORY
    refused, *others = scripted.calls
    assert [call["max_completion_tokens"] for call in others] == [refused["max_tokens"]] * 2


async def test_a_set_temperature_yields_to_a_checker(engine, scripted):
    await engine.change_settings({"providers.openai-compat.temperature": 0.9})
    scripted.script |= {"chat": "Answer: 3", "check": {"reason": "", "passed": True}}
    await engine.generate("Legs of a stool?", type=int, preset="quick", checks=1)
    assert [call["temperature"] for call in scripted.calls[:2]] == [0.9, 0]


async def test_three_retries_grow_from_half_a_second_and_honour_retry_after(engine, scripted, waits):
    scripted.script["chat"] = refusal(503, "Busy.")
    with pytest.raises(ModelUnreachable):
        await engine.chat("Hello")
    assert (waits, len(scripted.calls)) == ([0.5, 1, 2], 4)
    scripted.script["chat"] = in_turn(*(refusal(429, "Wait.", **{"Retry-After": s}) for s in ("7", "3600")))
    with pytest.raises(ModelUnreachable, match="3600 seconds"):
        await engine.chat("Hello")
    assert waits[3:] == [7]


async def test_keys_take_turns_and_a_bad_one_is_passed_over_and_then_rested(engine, scripted, monkeypatch):
    monkeypatch.setenv("DEEPTHINK_API_KEY", "one, bad,two")

    def keys():
        return [request.headers["authorization"].split()[1] for request in scripted.requests]

    scripted.script["chat"] = lambda _: refusal(401, "No.") if keys()[-1] == "bad" else "Hello."
    for _ in range(8):
        await engine.chat("Hello")
    assert keys() == ["one", "bad", "two", "one", "bad", "two", "one", "two", "one", "two"]


def test_a_key_rests_for_a_minute_and_only_after_two_errors_running():
    now = [0]
    rotation = Rotation(["a", "b"], lambda: now[0])
    for outcome in (rotation.failed, rotation.worked, rotation.failed):
        outcome("a")
    assert [rotation.take() for _ in range(2)] == ["a", "b"]
    rotation.failed("a")
    now[0] = 59
    assert [rotation.take() for _ in range(2)] == ["b", "b"]
    now[0] = 60
    assert rotation.take() == "a"


async def test_a_rate_limit_halves_the_limit_once_and_successes_restore_it():
    limiter = Limiter(lambda: 8)
    async with limiter.slot("a") as first, limiter.slot("a") as second:
        limiter.limited(first)
        limiter.limited(second)
    assert limiter.limit == 4
    limits = []
    for _ in range(30):
        limiter.succeeded()
        limits.append(limiter.limit)
    assert limits == sorted(limits) and (limits[0], limits[-1]) == (4, 8)


async def test_the_queue_is_fair_between_runs_and_can_be_left():
    limiter, served = Limiter(lambda: 1), []

    async def call(run):
        async with limiter.slot(run):
            served.append(run)
            await asyncio.sleep(0)

    async with limiter.slot("first"):
        calls = [asyncio.ensure_future(call(run)) for run in ("fan", "fan", "fan", "gone", "chat")]
        await asyncio.sleep(0)
        calls[3].cancel()
    await asyncio.wait(calls)
    assert served == ["fan", "chat", "fan", "fan"]


async def test_no_more_calls_go_at_once_than_are_set(engine, scripted):
    await engine.change_settings({"models.concurrency": 2})
    scripted.script["chat"] = scripted.hang
    calls = [asyncio.ensure_future(engine.chat("Hello")) for _ in range(3)]
    await until(lambda: len(scripted.calls) == 2 and engine.model.endpoint.limiter._waiting)
    scripted.script["chat"] = "Through."
    for call in calls:
        call.cancel()
    await asyncio.wait(calls)
    assert await engine.chat("Hello") == "Through."


async def test_each_role_has_its_own_model(engine, scripted):
    with ScriptedModel(chat="Answer: 3", check={"reason": "", "passed": True}) as other:
        roles = {
            "roles.checker": "lmstudio:strict",
            "roles.vision": "seer",
            "providers.lmstudio.base_url": other.base_url,
        }
        await engine.change_settings(roles)
        scripted.script["chat"] = "Answer: 3"
        assert (await engine.generate("Legs?", type=int, preset="quick", checks=1)).checked == "checked"
        await engine.generate("Legs?", images=[PICTURE], preset="quick")
    assert [[call["model"] for call in each.calls] for each in (scripted, other)] == [
        ["scripted", "seer"],
        ["strict"] * 2,
    ]


async def test_a_picture_for_a_model_that_cannot_see_and_a_missing_variable_are_explained(engine, scripted):
    scripted.script["chat"] = refusal(400, "This model does not support image input")
    with pytest.raises(ModelError, match="role “vision”"):
        await engine.generate("What is it?", images=[PICTURE], preset="quick")
    await engine.change_settings({"providers.openai-compat.headers": {"X-Gate": "${NOT_SET}"}})
    with pytest.raises(InputError, match="NOT_SET"):
        await engine.chat("Hello")
    assert len(scripted.calls) == 1


KEY = "sk-proj/Zq81+vT4mW0xYb72Lk"


@pytest.mark.parametrize("echo", [KEY, quote(KEY, safe=""), b64encode(KEY.encode()).decode(), KEY[:-4]])
async def test_a_key_that_an_error_repeats_is_left_out(engine, scripted, monkeypatch, echo):
    monkeypatch.setenv("DEEPTHINK_API_KEY", KEY)
    scripted.script["chat"] = refusal(418, f"Odd header {echo} here")
    with pytest.raises(ModelError, match=r"\(Odd header …=* here\)"):
        await engine.chat("Hello")


async def test_a_key_that_a_reply_repeats_is_left_out_of_its_stream_too(engine, scripted, monkeypatch):
    monkeypatch.setenv("DEEPTHINK_API_KEY", KEY)
    scripted.script["chat"] = reply(f"No credit for {KEY}, ask sk-", reasoning_content=f"{KEY} is sk")
    texts, thoughts = [], []
    result = await engine.generate("Hi", preset="quick", on_text=texts.append, on_thinking=thoughts.append)
    assert "".join(texts) == result.text == await engine.chat("Hello") == "No credit for …, ask sk-"
    assert "".join(thoughts) == result.thinking == "… is sk"


async def test_the_built_in_model_at_an_address_gets_no_room_to_think(open_engine, engine, scripted):
    served = await open_engine(**scripted.choice | {"provider": "builtin"})
    for each in (served, engine):
        async with each.runs.owned(run := each.runs.new(Budget()), "test", "Test"):
            await each.model.say(run, "say", [{"role": "user", "content": "Hello"}], max_tokens=50)
    assert [call["max_tokens"] for call in scripted.calls] == [50, 4050]


async def test_no_credit_told_with_400_passes_to_the_next_key_and_teaches_nothing(
    engine, scripted, monkeypatch
):
    monkeypatch.setenv("DEEPTHINK_API_KEY", "empty,full")
    empty = refusal(400, "Your credit balance is too low to access the Anthropic API.")
    scripted.script["chat"] = in_turn(empty, STORY, empty, empty)
    assert (await stream(engine)).text == STORY
    assert [each.headers["authorization"] for each in scripted.requests] == ["Bearer empty", "Bearer full"]
    assert not engine.model.endpoint.manner.refused
    with pytest.raises(ModelError, match="no credit"):
        await engine.chat("Hello")


async def test_tools_that_are_refused_with_404_are_not_taken_for_an_unknown_model(engine, scripted):
    scripted.script["chat"] = refusal(404, "No endpoints found that support tool use.")
    asking, tools = [{"role": "user", "content": "Hello"}], [ToolSpec("look", "Look.", {"type": "object"})]
    async with engine.runs.owned(run := engine.runs.new(Budget()), "test", "Test"):
        with pytest.raises(NoNativeTools):
            await engine.model.say(run, "say", asking, tools=tools)
    assert not engine.model.takes_tools


@pytest.mark.parametrize(
    ("name", "is_local"), [("gpt-oss:120b-cloud", False), ("gemma4:cloud", False), ("word-cloud:7b", True)]
)
async def test_a_model_that_ollama_passes_to_its_cloud_is_not_local(open_engine, scripted, name, is_local):
    engine = await open_engine(provider="ollama", model=name, base_url=scripted.url)
    assert engine.model.is_local == is_local
