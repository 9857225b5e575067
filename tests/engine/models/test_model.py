import asyncio
import json

import pytest
from pydantic import BaseModel

from deepthink.engine.errors import BudgetSpent, InputError, ModelError, ModelUnreachable, ReplyError, Stopped
from deepthink.engine.runs.budget import Budget
from deepthink.engine.settings_file import load_settings
from tests.support.loop import until
from tests.support.model import JSON, in_turn, refusal, reply
from tests.support.real_models import MODEL_CACHE, SMALL_MODEL
from tests.support.site import Response, Site

ASKING = [{"role": "user", "content": "Is ice cold?"}]


class Verdict(BaseModel):
    yes: bool


async def decide(engine, **budget):
    run = engine.runs.new(Budget(**budget))
    async with engine.runs.owned(run, "trial", ""):
        return await engine.model.decide(run, "ice", ASKING, Verdict), run


async def test_a_chat_is_a_run_with_its_usage(engine):
    assert await engine.chat("Hello") == "Hello there."
    (listing,) = await engine.runs.listings()
    assert (listing.kind, listing.status) == ("ask", "done")
    assert listing.usage.model_dump() == {"calls": 1, "input_tokens": 10, "output_tokens": 5, "cost": 0}
    with pytest.raises(InputError):
        await engine.chat([])


async def test_an_unusable_reply_is_sent_back_once(engine, scripted):
    scripted.script["chat"] = in_turn("", reply(None, reasoning_content='So: {"yes": true}'), "Hm.", "Hm.")
    verdict, run = await decide(engine)
    assert (verdict.yes, run.usage.calls) == (True, 2)
    with pytest.raises(ReplyError):
        await decide(engine)


async def test_a_server_that_takes_no_schema_is_asked_in_words_from_then_on(engine, scripted):
    scripted.script["chat"] = lambda call: refusal(400, "No.") if "response_format" in call else {"yes": True}
    assert (await decide(engine))[0].yes and (await decide(engine))[0].yes
    assert ["response_format" in call for call in scripted.calls] == [True, False, False]
    assert '"yes"' in scripted.calls[-1]["messages"][-1]["content"]


async def test_a_server_with_a_small_context_is_not_offered_room_to_think(engine, scripted):
    too_many = refusal(400, "max_tokens is too large")
    scripted.script["chat"] = lambda call: too_many if call["max_tokens"] > 1000 else {"yes": True}
    assert (await decide(engine))[0].yes and (await decide(engine))[0].yes
    assert [call["max_tokens"] for call in scripted.calls] == [4200, 200, 200]
    assert all("response_format" in call for call in scripted.calls)


async def test_what_may_pass_is_tried_again_and_counted_once(engine, scripted):
    scripted.script["chat"] = in_turn(refusal(429, "Slow down."), refusal(503, "Busy."), {"yes": False})
    verdict, run = await decide(engine)
    assert (verdict.yes, run.usage.calls, len(scripted.calls)) == (False, 1, 3)


async def test_a_wrong_key_is_tried_once_and_never_repeated(engine, scripted, monkeypatch):
    monkeypatch.setenv("DEEPTHINK_API_KEY", "sk-mistaken")
    scripted.script["chat"] = refusal(401, "Incorrect API key provided: sk-mistaken")
    with pytest.raises(ModelError, match="did not accept the key in DEEPTHINK_API_KEY") as raised:
        await decide(engine)
    assert [request.headers["authorization"] for request in scripted.requests] == ["Bearer sk-mistaken"]
    assert "sk-mistaken" not in str(raised.value)
    assert not [path for path in engine.home.data.glob("*.db*") if b"sk-mistaken" in path.read_bytes()]


async def test_a_dead_endpoint_is_named(open_engine):
    with Site() as closed:
        pass
    engine = await open_engine(provider="lmstudio", model="any", base_url=closed.url)
    with pytest.raises(ModelUnreachable, match=f"{closed.url} does not answer"):
        await engine.chat("Hello")


async def test_a_hosted_provider_with_no_key_says_where_to_put_one(open_engine):
    with pytest.raises(ModelError, match="ANTHROPIC_API_KEY"):
        await (await open_engine(provider="claude")).chat("Hello")


@pytest.mark.parametrize(
    "choice", [{"provider": "openrouter"}, {"provider": "openai", "model": "claude-haiku-4-5"}]
)
async def test_a_listed_model_has_its_price_whoever_serves_it(open_engine, scripted, choice):
    scripted.script["chat"] = {"yes": True}
    engine = await open_engine(**choice, base_url=scripted.base_url)
    assert 0 < (await decide(engine, cost=1))[1].usage.cost < 0.001


async def test_cost_is_known_or_unknown_and_a_money_cap_needs_it_known(open_engine, scripted):
    scripted.script["chat"] = {"yes": True}
    priced = await open_engine(provider="openai", base_url=scripted.base_url)
    unpriced = await open_engine(provider="openai", model="home-made", base_url=scripted.base_url)
    assert (await decide(priced, cost=1))[1].usage.cost > 0
    assert (await decide(unpriced))[1].usage.cost is None
    with pytest.raises(InputError, match="No price"):
        await decide(unpriced, cost=1)
    with pytest.raises(BudgetSpent):
        await decide(priced, calls=0)
    assert len(scripted.calls) == 2


async def test_stop_ends_a_call_that_hangs_and_the_next_one_works(engine, scripted):
    scripted.script["chat"] = scripted.hang
    chatting = asyncio.ensure_future(engine.chat("Hello"))
    await until(lambda: scripted.calls)
    await engine.runs.request_stop((await engine.runs.listings())[0].run)
    with pytest.raises(Stopped):
        await chatting
    scripted.script["chat"] = "Back."
    assert await engine.chat("Hello") == "Back."


async def test_ollama_is_asked_in_its_own_protocol_for_its_first_chat_model(open_engine):
    tags = {"models": [{"name": "nomic-embed-text"}, {"name": "tiny:1b"}]}
    answer = {"model": "tiny:1b", "message": {"role": "assistant", "content": '{"yes": true}'}, "done": True}
    pages = {"/api/tags": tags, "/api/chat": answer | {"prompt_eval_count": 3, "eval_count": 2}}
    with Site({path: Response(json.dumps(body), headers=JSON) for path, body in pages.items()}) as ollama:
        verdict, run = await decide(await open_engine(provider="ollama", base_url=ollama.url))
    sent = json.loads(next(request.body for request in ollama.requests if request.path == "/api/chat"))
    assert (verdict.yes, run.usage.tokens, sent["model"]) == (True, 5, "tiny:1b")
    assert sent["format"]["required"] == ["yes"]


async def test_a_choice_is_saved_only_once_it_has_replied(open_engine, scripted):
    engine = await open_engine()
    scripted.script["chat"] = in_turn(refusal(401, "No."), "Welcome!")
    with pytest.raises(ModelError):
        await engine.use_model(**scripted.choice, key="sk-wrong")
    assert load_settings(engine.home.settings).provider is None
    said, warning = await engine.use_model(**scripted.choice, key="sk-right")
    assert said == "Welcome!" and "until Deepthink closes" in warning
    assert load_settings(engine.home.settings).base_url == engine.model.choice.base_url == scripted.base_url
    assert "sk-right" not in engine.home.settings.read_text()
    scripted.script["chat"] = "Who is there?"
    assert await engine.forget_key(engine.model.choice) and await engine.chat("Hello")
    assert "sk-right" not in scripted.requests[-1].headers["authorization"]


async def test_the_real_built_in_model_answers_in_a_schema(open_engine, monkeypatch):
    monkeypatch.setenv("DEEPTHINK_CACHE", str(MODEL_CACHE))
    _, run = await decide(await open_engine(model=SMALL_MODEL))
    assert (run.usage.calls, run.usage.cost) == (1, 0)
    assert run.usage.input_tokens > 5 and run.usage.output_tokens > 3
