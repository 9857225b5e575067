import asyncio
import threading
from functools import partial

import pytest

from deepthink.engine.errors import InputError, ModelError, ReplyError
from deepthink.engine.reasoning.deep.planning import planned
from deepthink.engine.reasoning.messages import as_messages
from deepthink.engine.reasoning.options import ReasoningOptions
from deepthink.engine.reasoning.reasoning import Reasoning
from deepthink.engine.reasoning.record import ReasoningRecord
from deepthink.engine.reasoning.tournaments import judging
from tests.support.loop import until
from tests.support.model import last_words, refusal

QUESTION = "Name a large number."
QUICK = {"profile": "quick", "seed": 0}


async def search_of(engine, result):
    return ReasoningRecord.of(result.run, await engine.runs.events(result.run)).search


@pytest.mark.parametrize(
    ("profile", "calls", "rounds"), [("quick", 15, 4), ("balanced", 60, 6), ("paper", 285, 8)]
)
async def test_planned_and_actual_calls_are_equal(engine, scripted, contest, profile, calls, rounds):
    plan = await planned(engine, QUESTION, ReasoningOptions(profile=profile))
    assert (plan.calls, plan.rounds, plan.exact, scripted.calls) == (calls, rounds, True, [])
    result = await engine.generate(QUESTION, profile=profile, concurrency=4)
    assert result.usage.calls == len(scripted.calls) == calls
    assert {(call["temperature"], call["max_tokens"]) for call in contest.judged} == {(0, 1024)}
    assert {(call["temperature"], call["max_tokens"]) for call in contest.written} == {(1, 4096)}


async def test_the_best_is_kept_and_all_but_the_worst_are_rewritten_from_their_own_critiques(engine, contest):
    result = await engine.generate(QUESTION, type=int, k=3, m=3, rubric="Size alone.", **QUICK)
    search = await search_of(engine, result)
    assert (result.answer, result.checked, search.chosen) == (104, "unchecked", "c5")
    assert [(each.id, each.wins) for each in result.ranking] == [("c5", 3), ("c6", 2), ("c7", 1), ("c4", 0)]
    assert [search.entrants[id].parents for id in ("c5", "c6", "c7")] == [("c4",), ("c3",), ("c2",)]
    assert [search.fate_of(id).fate for id in ("c1", "c2", "c4")] == ["dropped", "refined", "kept"]
    assert len(search.critiques_of("c1")) == 3
    (rewrite,) = (last_words(call) for call in contest.written if "<attempt>\nWorth 3" in last_words(call))
    assert "Only 3." in rewrite and "Only 4." not in rewrite and "Size alone." in rewrite
    assert all("Size alone." in call["messages"][0]["content"] for call in contest.judged)


async def test_a_bad_verdict_is_retried_once_and_then_missing(engine, contest):
    contest.judge = lambda _: "Hmm."
    result = await engine.generate(QUESTION, n=2, t=0, seed=0)
    (compared,) = (await search_of(engine, result)).comparisons.values()
    assert (len(contest.judged), compared.winner, result.status) == (2, "missing", "done")
    assert "no verdict" in result.how and "1 of 1 verdicts" in result.notices[0]
    contest.judge = lambda request: "Winner: tie" if len(request["messages"]) > 2 else "Hmm."
    assert "joint first" in (await engine.generate(QUESTION, n=2, t=0)).how


async def test_both_orders_show_and_cancel_a_judge_that_prefers_the_first(engine, contest):
    fair = await engine.generate(QUESTION, t=0, both_orders=True, **QUICK)
    assert (fair.usage.calls, dict(fair.position_bias)) == (
        12,
        {"pairs": 4, "flipped": 0, "first_share": 0.5},
    )
    contest.judge = lambda _: {"winner": "A"}
    biased = await engine.generate(QUESTION, t=0, both_orders=True, **QUICK)
    assert dict(biased.position_bias) == {"pairs": 4, "flipped": 4, "first_share": 1}
    assert {each.score for each in biased.ranking} == {0}


async def test_tests_settle_comparisons_without_the_judge_and_outrank_it(engine, contest):
    result = await engine.generate(QUESTION, type=int, t=0, m=3, tests="assert answer == 2", **QUICK)
    by = [each.by for each in (await search_of(engine, result)).comparisons.values()]
    assert (result.answer, result.verified, by.count("code"), len(contest.judged)) == (2, True, 3, 3)
    failing = await engine.generate(QUESTION, type=int, n=2, t=0, tests="assert answer < 0")
    assert (failing.checked, failing.how[:22]) == ("disputed", "It passed 0 of 1 test.")


async def test_a_tasks_examples_are_run_and_their_failures_reach_the_rewrite(engine, contest):
    task, code = "Write twice.\n>>> twice(3)\n6", "Worth 1\n```python\ndef twice(n): return n * {}\n```"
    contest.writer = lambda request: code.format(
        2 if "gave 9, but should give 6" in last_words(request) else 3
    )
    result = await engine.generate(task, n=2, t=1)
    assert (result.checked, result.verified, result.text) == ("checked", False, code.format(2))
    assert result.usage.calls == 4
    assert (await engine.generate(task, n=2, t=1, code=False)).usage.calls == 5


async def test_examples_that_hold_without_an_answer_are_no_tests(engine, contest):
    task = "Why is this slow?\n```python\ndef twice(n): return n * 2\n```\n>>> twice(3)\n6"
    assert (await engine.generate(task, n=2, t=0, seed=0)).checked == "unchecked"


async def test_a_candidate_without_an_answer_loses_and_samples_that_agree_are_counted(engine, contest):
    contest.writer = lambda request: "Worth much\nNo idea." if request["seed"] == 1 else "Worth 1\nAnswer: 7"
    result = await engine.generate(QUESTION, type=int, t=0, **QUICK)
    assert (result.answer, result.checked, result.ranking[-1].id) == (7, "agreed", "c1")
    assert result.how.startswith("3 of 4 independent samples")
    contest.writer = lambda _: ""
    with pytest.raises(ReplyError):
        await engine.generate(QUESTION, **QUICK)


@pytest.mark.parametrize(
    ("polished", "text"), [("Tidy.\nAnswer: 2", "Tidy."), ("Tidy.\nAnswer: 3", "Worth 2")]
)
async def test_polishing_may_not_change_the_answer(engine, contest, polished, text):
    usual = contest.writer
    contest.writer = lambda request: polished if "<answer>" in last_words(request) else usual(request)
    result = await engine.generate(QUESTION, type=int, n=2, t=0, seed=0, polish=True)
    assert (result.answer, result.text.splitlines()[0], result.usage.calls) == (2, text, 4)


async def test_a_role_has_its_own_model_and_instructions(engine, contest):
    roles = {"judge": {"model": "wise", "instructions": "Be harsh."}, "sampler": {"instructions": "Be bold."}}
    await engine.generate(QUESTION, n=2, t=0, roles=roles)
    for calls, model, said in (
        (contest.judged, "wise", "Be harsh."),
        (contest.written, "scripted", "Be bold."),
    ):
        assert {(call["model"], call["messages"][0]["content"].endswith(said)) for call in calls} == {
            (model, True)
        }


async def test_long_candidates_are_fitted_to_the_judges_context(engine, contest):
    contest.writer = lambda request: f"Worth {request['seed']}\n{'word ' * 5000}\nThe end."
    result = await engine.generate(QUESTION, n=2, t=0, seed=0)
    shown = last_words(contest.judged[0])
    assert len(shown) < 3 * (4096 - 1024) and shown.count("The end.") == 2
    assert len(result.text) > 25_000 and "without their middle" in result.notices[0]


async def test_a_rewrite_is_fitted_beside_the_whole_conversation(engine, contest):
    contest.writer = lambda request: f"Worth {request['seed']}\n{'word ' * 5000}"
    earlier = [{"role": role, "content": "talk " * 500} for role in ("user", "assistant")]
    await engine.generate([*earlier, {"role": "user", "content": QUESTION}], n=2, t=1, seed=0)
    assert sum(len(each["content"]) for each in contest.written[-1]["messages"]) < 3 * (4096 - 4096 // 3)


async def test_resuming_under_a_changed_prompt_goes_on_and_keeps_nothing_of_the_old_course(
    engine, contest, monkeypatch
):
    sizes = {"n": 4, "k": 3, "t": 1, "m": 3, "seed": 0, "type": int}
    cut = await engine.generate(QUESTION, max_calls=18, **sizes)
    assert (cut.status, cut.answer) == ("stopped", 4)
    monkeypatch.setattr(judging, "prompt", partial(reworded, judging.prompt))
    judge = contest.judge
    contest.judge = lambda request: {"A": "Winner: B", "B": "Winner: A"}[judge(request)["winner"]]
    samples = len(contest.written)
    resumed = await engine.resume(cut.run, max_calls=None)
    assert len(contest.written) == samples + 3, "Only the rewrites are made again."
    fresh = await engine.generate(QUESTION, **sizes)
    assert (resumed.status, resumed.answer, resumed.ranking) == ("done", 1, fresh.ranking)
    assert (await search_of(engine, resumed)).comparisons == (await search_of(engine, fresh)).comparisons


def reworded(prompt, name, **values):
    *turns, last = prompt(name, **values)
    return [*turns, last | {"content": f"{last['content']} Prefer the smaller."}]


async def test_a_spent_budget_gives_the_best_so_far_and_resuming_pays_nothing_twice(
    engine, scripted, contest
):
    # A call is 15 tokens. Those that wait in line must see that the budget has gone.
    cut = await engine.generate(QUESTION, type=int, max_total_tokens=90, concurrency=1, **QUICK)
    assert (cut.status, cut.usage.calls, len(scripted.calls)) == ("stopped", 6, 6)
    assert cut.answer in (2, 3, 4) and "did not end" in cut.how
    result = await engine.resume(cut.run, max_total_tokens=None)
    assert (result.status, result.answer, result.usage.calls, len(scripted.calls)) == ("done", 104, 15, 15)
    told = [str(each.data) for each in await engine.runs.events(cut.run) if each.type.startswith("search.")]
    assert len(told) == len(set(told))
    replayed = await Reasoning.replay(engine, cut.run)
    assert replayed.search.scores == (await search_of(engine, result)).scores and len(scripted.calls) == 15
    assert not replayed.usage.calls


@pytest.mark.parametrize("limit", [1, 6, 9, 14])
async def test_a_limit_of_calls_below_the_plan_ends_it_early(engine, scripted, contest, limit):
    cut = await engine.generate(QUESTION, type=int, max_calls=limit, **QUICK)
    assert (cut.status, len(scripted.calls), cut.checked) == ("stopped", limit, "unchecked") and cut.answer
    assert f"takes 15 model calls, so a limit of {limit}" in cut.notices[0]
    result = await engine.resume(cut.run, max_calls=15)
    assert (result.status, result.answer, len(scripted.calls)) == ("done", 104, 15)


async def test_a_judge_that_cannot_be_called_is_refused_before_any_sample(engine, scripted, monkeypatch):
    options = QUICK | {"roles": {"judge": {"model": "openai:unheard-of"}}}
    with pytest.raises(ModelError, match="no key"):
        await engine.generate(QUESTION, **options)
    monkeypatch.setenv("OPENAI_API_KEY", "unused")
    with pytest.raises(InputError, match="no known price"):
        await engine.generate(QUESTION, max_cost=1, **options)
    assert not scripted.calls


async def test_a_model_that_dies_leaves_the_leader(engine, contest):
    usual = contest.writer
    contest.writer = lambda request: (
        refusal(401, "No.") if "<attempt>" in last_words(request) else usual(request)
    )
    result = await engine.generate(QUESTION, type=int, k=3, **QUICK)
    assert (result.status, result.answer) == ("stopped", 4)


async def test_a_round_is_made_at_once_and_stop_leaves_the_best_so_far(engine, scripted, contest):
    await engine.change_settings({"models.concurrency": 2})
    usual, all_there = contest.writer, threading.Barrier(4, timeout=30)
    contest.writer, contest.judge = lambda request: (all_there.wait(), usual(request))[1], scripted.hang
    reasoning = Reasoning(engine, as_messages(QUESTION), ReasoningOptions(concurrency=4, **QUICK))
    going = asyncio.ensure_future(reasoning.go())
    await until(lambda: len(contest.judged) == 4)
    reasoning.stop()
    result = await going
    assert (result.status, result.text[:5], engine.model.endpoint.limiter.limit) == ("stopped", "Worth", 2)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"n": 5, "k": 3}, "left over"),
        ({"profile": "quick", "m": 4}, "at most 3"),
        ({"n": 1}, "greater than or equal to 2"),
        ({"profile": "quick", "samples": 6}, "takes no samples; its sizes are n, k, t, m"),
        ({"tests": "assert answer", "code": False}, "allow code"),
        ({"profile": "quick", "roles": {"critic": {"model": "x"}}}, "no role “critic”"),
        ({"roles": {"judge": {"model": "x"}}}, "Only a deep search"),
        ({"profile": "quick", "strategy": "debate"}, "is for the strategy tournament"),
        ({"strategy": "tournament", "pool": 2}, "is for the strategy branches"),
        ({"profile": "fast"}, "quick, balanced, paper"),
    ],
)
async def test_what_cannot_work_is_refused_before_any_call(engine, scripted, options, said):
    with pytest.raises(InputError, match=said):
        await engine.generate(QUESTION, **options)
    assert not scripted.calls and not await engine.runs.listings()
