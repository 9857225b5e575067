"""A tournament in which polishing, a request or the sandbox goes wrong."""

import pytest

from deepthink.engine.errors import SandboxError
from deepthink.engine.models.calls import Reply
from deepthink.engine.reasoning.reasoning import Reasoning
from deepthink.engine.reasoning.tournaments.entries import Nursery
from tests.support.model import last_words, refusal

QUESTION = "Name a large number."
QUICK = {"profile": "quick", "seed": 0, "k": 3, "m": 3, "type": int}
PAIR = {"n": 2, "t": 0, "seed": 0}


def filtering(usual, *words, status=400):
    def answer(request):
        is_caught = all(each in last_words(request) for each in words)
        return refusal(status, "Blocked by the content filter.") if is_caught else usual(request)

    return answer


async def test_a_statement_that_fails_beside_the_tests_ranks_a_candidate_lower(engine, contest):
    result = await engine.generate(QUESTION, type=int, tests="assert answer\n1 / (answer - 2)", **PAIR)
    assert (result.answer, result.checked) == (1, "verified")


async def test_polishing_may_not_change_an_answer_that_passes_the_tests(engine, contest):
    contest.writer = lambda request: f"Worth 1\nAnswer: {21 if '<answer>' in last_words(request) else 14}"
    result = await engine.generate(QUESTION, type=int, polish=True, tests="assert answer % 7 == 0", **PAIR)
    assert result.answer == 14 and "undone" in result.notices[-1]


async def test_a_polished_text_that_was_cut_off_is_undone(engine, contest, monkeypatch):
    read = Nursery._read

    def cutting(nursery, reply: Reply):
        return read(nursery, reply.model_copy(update={"cut_off": reply.text == "Half a"}))

    monkeypatch.setattr(Nursery, "_read", cutting)
    contest.writer = lambda request: "Half a" if "<answer>" in last_words(request) else "Worth 1"
    result = await engine.generate(QUESTION, polish=True, **PAIR)
    assert result.text == "Worth 1" and "cut off" in result.notices[-1]


async def test_a_refused_pair_is_a_missing_verdict_and_stays_one(engine, scripted, contest):
    usual = contest.judge
    contest.judge = filtering(usual, "Worth 1\n", "Worth 2\n")
    cut = await engine.generate(QUESTION, max_calls=12, **QUICK)
    assert any("content filter" in each for each in cut.notices)
    assert any("1 of 6 verdicts" in each for each in cut.notices)
    contest.judge, judged = usual, len(contest.judged)
    result = await engine.resume(cut.run, max_calls=None)
    assert (result.status, result.answer, len(contest.judged)) == ("done", 104, judged + 6)
    replayed = await Reasoning.replay(engine, cut.run)
    assert replayed.answered.answer == 104 and not replayed.usage.calls


async def test_a_refused_rewrite_only_loses_its_place(engine, contest):
    contest.writer = filtering(contest.writer, "<attempt>\nWorth 4")
    result = await engine.generate(QUESTION, **QUICK)
    assert (result.status, result.answer) == ("done", 103)


@pytest.mark.parametrize(("status", "words"), [(400, ()), (401, ("Worth 1\n", "Worth 2\n"))])
async def test_a_round_that_is_all_refused_or_a_bad_key_stops_and_can_be_resumed(
    engine, contest, status, words
):
    usual = contest.judge
    contest.judge = filtering(usual, *words, status=status)
    cut = await engine.generate(QUESTION, **QUICK)
    assert (cut.status, len(contest.written)) == ("stopped", 4)
    contest.judge = usual
    result = await engine.resume(cut.run)
    assert (result.status, result.answer) == ("done", 104)


@pytest.mark.parametrize("depth", [0, 1])
async def test_a_sandbox_that_cannot_start_is_found_before_any_call(
    engine, scripted, contest, real_sandbox, monkeypatch, depth
):
    options = {"tests": "assert answer", "depth": depth, **PAIR}
    earlier = await engine.generate(QUESTION, **options)
    scripted.calls.clear()

    async def broken(*_):
        raise SandboxError("It is broken.")

    monkeypatch.setattr(real_sandbox, "_load", broken)
    with pytest.raises(SandboxError):
        await engine.generate(QUESTION, **options)
    assert not scripted.calls
    assert not (await Reasoning.replay(engine, earlier.run)).usage.calls
