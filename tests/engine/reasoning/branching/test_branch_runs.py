"""What both strategies promise as runs: plans, budgets, resuming, replay and room."""

import asyncio
import json
import random
from contextlib import suppress
from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deepthink.engine.errors import ReplyError
from deepthink.engine.models.builtin.server import CONTEXT
from deepthink.engine.models.calls import Reply
from deepthink.engine.models.model import Model
from deepthink.engine.reasoning.branching.artifacts import Strategies
from deepthink.engine.reasoning.deep.options import unread_by
from deepthink.engine.reasoning.deep.room import shortened
from deepthink.engine.reasoning.options import ReasoningOptions
from deepthink.engine.reasoning.reasoning import Reasoning
from deepthink.engine.reasoning.solving import plan
from deepthink.engine.runs.budget import Usage
from deepthink.engine.text import estimated_tokens
from tests.support.casts import QUESTION, branch_of, role_of, text_of
from tests.support.loop import until

both = pytest.mark.parametrize("strategy", ["branches", "adaptive"])
SMALL = {"strategies": 2, "hypotheses": 1, "iterations": 2, "passes": 1, "pool": 1, "revisions": 0}


class Hostile:
    """In place of a server: it runs every program it may, needs every repair, and is never satisfied."""

    def __init__(self, engine, monkeypatch, padding=0):
        self.asked, self._numbers, self._padding = [], count(), "word " * padding
        monkeypatch.setattr(engine.model.endpoint, "ask", self._ask)

    async def _ask(self, asking, _relay, admit, **_):
        admit()
        self.asked.append(asking)
        last = asking.messages[-1]["content"]
        if "fenced block" in last:
            text = f"```\n# file: {next(self._numbers) % 3}.txt\n{self._value({'type': 'string'})}\n```"
        elif len(asking.messages) == 1:
            text = f"{self._padding}Perhaps."
        else:
            text = json.dumps(self._value(asking.schema)) if asking.schema else "42"
        return Reply(text=text, model="hostile", usage=Usage(calls=1))

    def _value(self, node, name=""):
        if node["type"] == "object":
            return {name: self._value(part, name) for name, part in node["properties"].items()}
        if node["type"] == "array":
            return (
                []
                if name in ("freeze", "drop")
                else [self._value(node["items"]) for _ in range(node["maxItems"])]
            )
        if node["type"] == "boolean":
            return name == "too_close"
        if options := node.get("enum"):
            return next((each for each in options if each in ("flawed", "replace")), options[0])
        return f"Idea {next(self._numbers)} {self._padding[:1500]}"


class Erratic(Hostile):
    """It also drops and freezes branches, gives numbers out of range, and fails some of its repairs."""

    def __init__(self, engine, monkeypatch, seed):
        super().__init__(engine, monkeypatch)
        self._random = random.Random(seed)

    async def _ask(self, *arguments, **options):
        reply = await super()._ask(*arguments, **options)
        return reply.model_copy(update={"text": ""}) if self._random.random() < 0.15 else reply

    def _value(self, node, name=""):
        if name in ("freeze", "drop"):
            return self._random.sample(range(1, 5), self._random.randint(0, 1 + (name == "drop")))
        if name.startswith("new_"):
            return self._random.choice([-1, 1, 99, 99])
        return super()._value(node, name)


def own(strategy, sizes):
    return {name: size for name, size in sizes.items() if name not in unread_by(strategy)}


def sizes_from(seed):
    pick = random.Random(seed).randint
    sizes = {"strategies": pick(1, 3), "hypotheses": pick(0, 2), "pool": pick(0, 1), "revisions": pick(0, 2)}
    sizes |= {"iterations": pick(1, 3), "passes": pick(1, 2), "refresh_every": pick(1, 3)}
    return sizes | {
        "distil_every": pick(1, 2),
        "code": seed % 4 == 0,
        "max_total_tokens": [None, 10**9][seed % 2],
    }


def planned(strategy, is_small=False, **sizes):
    options = ReasoningOptions(strategy=strategy, **sizes).settled(is_small=is_small)
    return plan(options, is_small=is_small)


@both
@pytest.mark.parametrize("seed", range(6))
async def test_the_plan_is_an_upper_bound_that_a_hostile_model_nearly_reaches(
    engine, monkeypatch, strategy, seed
):
    hostile, sizes = Hostile(engine, monkeypatch), own(strategy, sizes_from(seed))
    result = await engine.generate(QUESTION, type=int, strategy=strategy, **sizes)
    most = planned(strategy, **sizes)
    assert (result.answer, result.usage.calls) == (42, len(hostile.asked))
    assert 0.6 * most.calls <= result.usage.calls <= most.calls
    assert sum(each.max_tokens for each in hostile.asked) <= most.output_tokens


@both
@pytest.mark.parametrize("seed", range(6, 12))
async def test_the_plan_also_bounds_a_search_that_goes_astray(engine, monkeypatch, strategy, seed):
    erratic, sizes = Erratic(engine, monkeypatch, seed), own(strategy, sizes_from(seed))
    with suppress(ReplyError):
        await engine.generate(QUESTION, type=int, strategy=strategy, **sizes)
    assert 0 < len(erratic.asked) <= planned(strategy, **sizes).calls


async def test_the_plan_of_branches_is_reached_exactly(engine, monkeypatch):
    sizes = {"strategies": 2, "hypotheses": 2, "refresh_every": 1, "distil_every": 1, "iterations": 2}
    Hostile(engine, monkeypatch)
    result = await engine.generate(QUESTION, type=int, strategy="branches", **sizes)
    assert result.usage.calls == planned("branches", **sizes).calls


@both
async def test_every_prompt_fits_the_built_in_model_however_long_the_replies(engine, monkeypatch, strategy):
    async def context(_model):
        return CONTEXT

    monkeypatch.setattr(Model, "is_small", True)
    monkeypatch.setattr(Model, "context_tokens", context)
    hostile = Hostile(engine, monkeypatch, padding=600)
    sizes = {"strategies": 5, "hypotheses": 10, "pool": 10, "iterations": 2, "passes": 1, "revisions": 0}
    question = "Of birds. " * 900
    await engine.generate(question, type=int, strategy=strategy, distil_every=1, **own(strategy, sizes))
    reads = [sum(estimated_tokens(each["content"]) for each in call.messages) for call in hostile.asked]
    assert all(size + call.max_tokens < CONTEXT for size, call in zip(reads, hostile.asked, strict=True))
    assert all(question.strip() in call.messages[0]["content"] for call in hostile.asked)
    most = planned(strategy, True, distil_every=1, **sizes)
    assert sum(reads) <= most.input_tokens + most.calls * estimated_tokens(question)


def test_a_text_that_its_limit_cut_short_ends_with_a_whole_sentence():
    cut, whole = f"Divide by 1.5. Then add. {'And ' * 99}"[:220], "Divide. Then add"
    assert Strategies(strategies=[cut, whole]).trimmed().strategies == ["Divide by 1.5. Then add.", whole]


@given(st.lists(st.text(max_size=60), max_size=5), st.integers(400, 2000))
def test_fitting_keeps_short_texts_whole_and_the_ends_of_long_ones(texts, room):
    def render(cut):
        return [{"role": "user", "content": "|".join([*(cut(each[:10]) for each in texts), cut(long, 2)])}]

    long = f"first {''.join(texts) * 50}{'x' * 7000} last"
    (message,), is_whole = shortened(render, room)
    assert not is_whole and 0.9 * room <= estimated_tokens(message["content"]) <= room
    assert message["content"].startswith("|".join([*(each[:10] for each in texts), "first"]))
    assert message["content"].endswith("last")


@both
@pytest.mark.parametrize(
    "said", ["Birds have two legs.", "```python\ndef legs(n):\n    return 2 * n\n```", "{}"]
)
async def test_a_model_that_always_says_the_same_gets_that_as_its_answer(engine, scripted, strategy, said):
    scripted.script = {"chat": said}
    result = await engine.generate(
        QUESTION, strategy=strategy, code=True, **own(strategy, SMALL | {"iterations": 1})
    )
    assert (result.answer, result.status) == (said, "done")


@both
async def test_with_no_answer_anywhere_it_fails_and_resuming_asks_anew(engine, scripted, strategy):
    scripted.script = {"chat": "No idea."}
    with pytest.raises(ReplyError, match="held an answer") as failure:
        await engine.generate(QUESTION, type=int, strategy=strategy, **own(strategy, SMALL))
    scripted.script = {"chat": "42"}
    assert (await engine.resume(failure.value.run)).answer == 42


@both
@pytest.mark.parametrize(
    ("limit", "text"),
    [({"max_calls": 1}, "plain"), ({"max_total_tokens": 20}, "plain"), ({"max_calls": 11}, "ALPHA")],
)
async def test_a_budget_gives_the_best_so_far_and_a_higher_one_pays_for_nothing_twice(
    cast, strategy, limit, text
):
    cut = await cast.run(strategy, **own(strategy, SMALL), **limit)
    assert (cut.status, cut.text.split("-")[1]) == ("stopped", text)
    assert cut.usage.calls <= limit.get("max_calls", 2)
    whole = await cast.engine.resume(cut.run, **dict.fromkeys(limit, 10_000))
    prompts = [json.dumps(each["messages"]) for each in cast.calls]
    assert (whole.status, whole.answer, whole.usage.calls) == ("done", 42, len(set(prompts)))
    assert len(prompts) == len(set(prompts))


@both
async def test_a_stopped_search_resumes_and_replays_without_running_or_telling_twice(
    cast, scripted, strategy
):
    corrector, engine = cast.parts["corrector"], cast.engine
    cast.work["executor"] = "```\nimport random\nopen('luck', 'w').write(str(random.random()))\n```"
    cast.parts["corrector"] = scripted.hang
    going = asyncio.ensure_future(cast.run(strategy, code=True, **own(strategy, SMALL | {"strategies": 1})))
    await until(lambda: len(cast.shown("corrector")) == 2)
    await engine.runs.request_stop((await engine.runs.listings())[0].run)
    cut = await going
    assert (cut.status, cut.answer) == ("stopped", 41)
    cast.parts["corrector"] = corrector
    result = await engine.resume(cut.run)
    prompts = [json.dumps(each["messages"]) for each in cast.calls]
    assert (result.answer, len(prompts) - len(set(prompts))) == (42, 1)
    told = [
        json.dumps(each.data) for each in await engine.runs.events(cut.run) if each.type.startswith("search.")
    ]
    assert len(told) == len(set(told))
    replayed = await Reasoning.replay(engine, cut.run)
    assert replayed.model is None, "It fell back on the stored ending."
    assert (replayed.answered.text, replayed.search) == (result.text, await cast.search(result))
    assert len(cast.calls) == len(prompts)


@both
async def test_prompts_do_not_depend_on_which_branch_is_slow(cast, monkeypatch, strategy):
    ask, seen = cast.engine.model.endpoint.ask, []

    async def slowly(asking, *more, **options):
        call = {"messages": asking.messages}
        if role_of(call) in ("critic", "corrector") and branch_of(call) == slow:
            await asyncio.sleep(0.15)
        return await ask(asking, *more, **options)

    monkeypatch.setattr(cast.engine.model.endpoint, "ask", slowly)
    for slow in ("ALPHA", "BETA"):  # noqa: B007 - `slowly` reads it
        cast.calls.clear()
        await cast.run(strategy, **own(strategy, SMALL))
        seen.append([text_of(each) for each in cast.calls])
    assert seen[0] != seen[1] and sorted(seen[0]) == sorted(seen[1])


@pytest.mark.parametrize(("verdict", "is_shown"), [("flawed", False), ("sound", True)])
async def test_a_small_corrector_is_shown_no_flawed_draft_to_copy(cast, monkeypatch, verdict, is_shown):
    monkeypatch.setattr(Model, "is_small", True)
    cast.parts |= {"critic": {"review": "I get 42.", "verdict": verdict}, "corrector": "Answer: 42"}
    await cast.run(**own("branches", SMALL | {"strategies": 1, "iterations": 1}))
    (shown,) = cast.shown("corrector")
    assert ("draft-ALPHA-1" in shown, "41" in shown, "I get 42." in shown) == (is_shown, True, True)
