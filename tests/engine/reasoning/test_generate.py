"""Depth, types, code and checks, with the real sandboxes."""

import asyncio

import pytest
from pydantic import BaseModel

from deepthink.engine import BlockingDeepthink, InputError
from deepthink.engine.errors import ReplyError
from tests.support.model import asked_for, in_turn, last_words, reply
from tests.support.real_models import MODEL_CACHE, SMALL_MODEL

QUESTION = "What is 6 times 7?"
PLAIN = {"depth": 0, "code": False}
JS, PY = "console.log(6 * 7)", "print(6 * 7)"
SYMBOLIC, SEARCH = "x = symbols('x')\nprint(solve(x / 7 - 6, x))", "print(sum(7 for _ in range(6)))"
PASS, FAIL = {"reason": "Fine.", "passed": True}, {"reason": "Off by one.", "passed": False}


class Tree(BaseModel):
    name: str
    branches: list["Tree"] = []


def titles(result):
    return [stage.title for stage in result.trace]


async def test_a_quick_question_is_one_call_with_the_users_own_words(engine, scripted):
    result = await engine.generate("Hello", system="Be brief.", **PLAIN)
    assert (result.answer, result.verified, result.checked, result.confidence) == (
        "Hello there.",
        False,
        "unchecked",
        0.5,
    )
    (call,) = scripted.calls
    assert call["messages"] == [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": "Hello"},
    ]


@pytest.mark.parametrize("depth", range(4))
async def test_each_stage_of_depth_is_one_call_that_the_next_ones_see(engine, scripted, depth):
    scripted.script["chat"] = lambda _: f"Note {len(scripted.calls)}"
    result = await engine.generate(QUESTION, depth=depth, code=False)
    assert titles(result) == [*["Analysis", "Plan", "Sanity check"][:depth], "Answer"]
    assert [f"Note {number}" in last_words(scripted.calls[-1]) for number in (1, 2, 3)] == [
        n < depth for n in range(3)
    ]


async def test_by_default_it_analyses_and_asks_whether_to_compute(engine, scripted):
    scripted.script["formal"] = {"computable": False, "statement": ""}
    assert (await engine.generate("Why is the sky blue?")).answer == "Hello there."
    assert list(map(asked_for, scripted.calls)) == ["chat", "formal", "chat"]
    assert (await engine.generate("Why?", max_calls=1)).status == "done"


async def test_a_reply_with_no_value_is_asked_for_once_more_and_then_is_an_error(engine, scripted):
    scripted.script["chat"] = in_turn("Lots.", "42", "Lots.", "Lots.", "42")
    said = []
    result = await engine.generate(QUESTION, type=int, on_text=said.append, **PLAIN)
    assert (result.answer, "".join(said)) == (42, "Lots.\n\nAnswer: 42")
    with pytest.raises(ReplyError) as raised:
        await engine.generate(QUESTION, type=int, **PLAIN)
    assert (await engine.runs.find(raised.value.run)).status == "failed"
    assert (await engine.resume(raised.value.run)).answer == 42


async def test_a_number_in_a_reply_that_was_cut_off_is_no_answer(engine, scripted):
    cut = reply("First, 6 times 6 is 36")
    cut.body = cut.body.replace('"stop"', '"length"')
    scripted.script["chat"] = cut
    with pytest.raises(ReplyError, match="cut off"):
        await engine.generate(QUESTION, type=int, **PLAIN)


async def test_a_pydantic_model_comes_back_as_itself_even_if_it_holds_itself(engine, scripted):
    scripted.script["chat"] = in_turn({"branches": []}, {"name": "oak", "branches": [{"name": "twig"}]})
    assert (await engine.generate("A tree", type=Tree, **PLAIN)).answer == Tree(
        name="oak", branches=[Tree(name="twig")]
    )
    assert "name: field required" in last_words(scripted.calls[1])


@pytest.mark.parametrize(
    "wrong",
    [
        {"depth": 4},
        {"type": "float"},
        {"type": set},
        {"strategy": "luck"},
        {"deep": 1},
        {"tools": [lambda x: x]},
        {"images": [b"no"]},
    ],
)
async def test_a_wrong_option_is_refused_before_there_is_a_run(engine, wrong):
    with pytest.raises(InputError):
        await engine.generate(QUESTION, **wrong)
    assert await engine.runs.listings() == []


@pytest.mark.parametrize(
    ("sources", "answer", "checked", "calls"),
    [
        ({"script": JS, "function": PY}, 42, "verified", 3),
        (
            {"script": "console.log(6 + 7)", "function": PY, "equations": SYMBOLIC, "search": SEARCH},
            42,
            "verified",
            6,
        ),
        ({"script": JS, "function": ["print(6 * seven)", PY]}, 42, "verified", 4),
        ({"function": PY, "equations": SYMBOLIC}, 42, "agreed", 6),
        ({"function": PY, "equations": PY, "search": PY}, 42, "agreed", 6),
        ({"function": PY}, 42, "disputed", 6),
        (
            {
                "script": "console.log(42)",
                "function": "x = 6 * 7  # 42\nprint(42 + 0)",
                "search": "print('It is 42')",
            },
            0,
            "unchecked",
            6,
        ),
        ({"script": "console.log(Math.max(3, 42, 9))", "function": "print(max(42, 40))"}, 42, "verified", 3),
    ],
    ids=[
        "two languages",
        "three programs",
        "mended",
        "only two",
        "one method",
        "alone",
        "constants",
        "a chosen literal",
    ],
)
async def test_what_verifies_an_answer(engine, programs, sources, answer, checked, calls):
    programs(**sources)
    result = await engine.generate(QUESTION, type=int, depth=0)
    assert (result.answer, result.checked, result.usage.calls) == (answer, checked, calls)
    assert result.verified == (checked == "verified")


async def test_the_languages_are_compared_with_sympy_and_the_words_must_reach_their_answer(engine, programs):
    sources = {"script": "console.log(Math.sqrt(8))", "function": "import sympy\nprint(sympy.sqrt(8))"}
    programs("It is twice the root of 2.\nAnswer: $2\\sqrt{2}$", **sources)
    result = await engine.generate("The root of 8?", depth=0)
    assert result.verified and result.answer.startswith("It is twice")
    programs("Nearly three.\nAnswer: 2.9", **sources)
    said = []
    result = await engine.generate("The root of 8?", depth=0, on_text=said.append)
    assert result.verified and "".join(said) == result.answer == "Answer: 2.82842712475"


async def test_a_small_model_is_asked_for_no_statement_mending_or_explanation(
    open_engine, scripted, programs
):
    engine = await open_engine(**scripted.choice | {"provider": "builtin"})
    programs("So, she has 21 * 2.\nAnswer: She has 42 eggs", script="console.log(six)", function=PY)
    earlier = [{"role": "user", "content": "And 3 + 4?"}, {"role": "assistant", "content": "7"}]
    result = await engine.generate([*earlier, {"role": "user", "content": "What is 6 * 7?"}], preset="think")
    assert (result.checked, result.usage.calls) == ("agreed", 3) and result.answer.endswith("42 eggs")
    assert last_words(scripted.calls[0]) == "What is 6 * 7?"
    assert (await engine.generate("Who wrote 1984?", preset="think")).usage.calls == 1


@pytest.mark.parametrize(("worked", "checked"), [("Answer: 42", "verified"), ("Answer: 41", "agreed")])
async def test_a_small_models_programs_verify_only_with_its_worked_answer(
    open_engine, scripted, programs, worked, checked
):
    engine = await open_engine(**scripted.choice | {"provider": "builtin"})
    programs(worked, script=JS, function=PY)
    result = await engine.generate(QUESTION, type=int, preset="think")
    assert (result.answer, result.checked, result.usage.calls) == (42, checked, 3)


async def test_a_tie_goes_to_the_answer_that_uses_the_questions_numbers(engine, programs):
    programs(script="console.log(6 * 6)", function=PY)
    assert (await engine.generate(QUESTION, type=int, depth=0)).answer == 42


async def test_checkers_overturn_a_candidate_but_not_what_is_verified(engine, scripted, programs):
    def worked(asked):
        return "Answer: 43" if "objected" in asked or "different route" in asked else "Answer: 42"

    scripted.script["check"] = lambda call: PASS if "43" in last_words(call) else FAIL
    programs(worked, function=PY)
    overturned = await engine.generate(QUESTION, type=int, depth=0, checks=1)
    programs(worked, function=PY, script=JS)
    kept = await engine.generate(QUESTION, type=int, depth=0, checks=1)
    assert [(each.answer, each.checked) for each in (overturned, kept)] == [(43, "checked"), (42, "verified")]
    assert ["Worked out again, blind" in titles(each) for each in (overturned, kept)] == [True, False]


@pytest.mark.parametrize("blind", [False, True])
async def test_three_checkers_see_the_draft_or_only_the_answer(engine, scripted, blind):
    scripted.script |= {"chat": "By my own reasoning.\nAnswer: 42", "check": PASS}
    said, drafted = [], []
    result = await engine.generate(
        QUESTION, type=int, checks=3, blind=blind, on_text=said.append, on_draft=drafted.append, **PLAIN
    )
    checks = [last_words(call) for call in scripted.calls if asked_for(call) == "check"]
    assert len(set(checks)) == 3 and all(
        ("own reasoning" in each) != blind and "42" in each for each in checks
    )
    assert "42" not in last_words(scripted.calls[-1])
    assert (result.checked, result.usage.calls, said) == ("checked", 5, [result.text]) and len(drafted) > 2


@pytest.mark.parametrize(
    ("answers", "passes", "reason"),
    [
        ([1, 1], [0, 0], "same verdicts"),
        ([1, 2, 1], [0, 0, 1], "went back"),
        ([1, 2, 3, 4], [1, 0, 1, 0], "gained nothing"),
        (range(9), [0, 0, 0, 1, 1, 1, 2, 2, 2], None),
    ],
)
async def test_revising_ends_early_when_it_leads_nowhere(engine, scripted, answers, passes, reason):
    if reason is None:
        answers, passes = [*answers, 9], [*passes, 3]
    verdicts = [verdict for count in passes for verdict in [PASS] * count + [FAIL] * (3 - count)]
    best = answers[passes.index(max(passes))]
    await engine.change_settings({"models.concurrency": 1})
    scripted.script |= {
        "chat": in_turn(*(f"Answer: {each}" for each in [*answers, best])),
        "check": in_turn(*verdicts),
    }
    result = await engine.generate(QUESTION, type=int, checks=3, **PLAIN)
    left = [stage.text for stage in result.trace if stage.title == "Revising ended"]
    assert (result.answer, result.checked) == (best, "disputed" if reason else "checked")
    assert [reason in each for each in left] == [True] * bool(reason)


async def test_a_second_derivation_that_differs_and_a_checker_that_says_nothing_are_told(engine, scripted):
    scripted.script |= {
        "chat": in_turn("Answer: 42", "Answer: 41", "Answer: 42", "Answer: 42"),
        "check": in_turn(PASS, "?", "?"),
    }
    differing, unjudged = [await engine.generate(QUESTION, type=int, checks=1, **PLAIN) for _ in range(2)]
    assert (differing.answer, differing.checked) == (42, "disputed") and "gave 41" in differing.how
    assert unjudged.checked == "unchecked" and "0 of 1" in unjudged.how


async def test_the_blocking_form_works_beside_a_running_loop(offline_home, scripted, monkeypatch):
    monkeypatch.setenv("DEEPTHINK_CACHE", str(MODEL_CACHE))
    scripted.script["chat"] = "Answer: 42"

    def script():
        with BlockingDeepthink(**scripted.choice) as dt:
            ran = dt.run_code("console.log(6 * 7)", "javascript")
            found = dt.generate(QUESTION, type="integer", **PLAIN).answer, ran.ok, ran.output
        with pytest.raises(InputError):
            dt.chat("Too late")
        return found

    assert await asyncio.to_thread(lambda: asyncio.run(_in_a_loop(script))) == (42, True, "42\n")


async def _in_a_loop(function):
    return function()


async def test_the_real_built_in_model_streams_and_is_not_given_pictures(open_engine, monkeypatch):
    monkeypatch.setenv("DEEPTHINK_CACHE", str(MODEL_CACHE))
    engine, said = await open_engine(model=SMALL_MODEL), []
    result = await engine.generate("Name a colour.", preset="think", max_tokens=12, on_text=said.append)
    assert len(said) > 1 and "".join(said).strip() == result.answer and result.usage.output_tokens <= 12
    with pytest.raises(InputError, match="cannot see"):
        await engine.generate("And this?", images=[b"GIF89a"], preset="quick")


async def test_a_schema_may_be_given_by_the_name_of_its_option(engine, scripted):
    scripted.script["chat"] = in_turn({"legs": "two"}, {"legs": 2})
    schema = {"type": "object", "properties": {"legs": {"type": "integer"}}}
    assert (await engine.generate("A bird?", json_schema=schema, preset="quick")).answer == {"legs": 2}
    with pytest.raises(InputError, match="a schema already"):
        await engine.generate("A bird?", type=schema, json_schema=schema)
