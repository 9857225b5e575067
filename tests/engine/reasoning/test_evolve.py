import json
import re
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deepthink.engine.errors import InputError
from deepthink.engine.reasoning.evolving.items import Item, items_in, split
from deepthink.engine.reasoning.evolving.operators import OPERATORS, Mutation, mutated
from deepthink.engine.reasoning.evolving.recipes import MOST_MOVES, SEED, Recipe, at_random, library
from deepthink.engine.reasoning.evolving.saved import SavedPrompts
from deepthink.engine.reasoning.options import ReasoningOptions
from deepthink.engine.reasoning.reasoning import Reasoning
from deepthink.engine.reasoning.record import ReasoningRecord
from deepthink.engine.reasoning.strategies.evolve import plan
from tests.support.model import last_words, refusal

RULE = "Double the number instead of adding to it."


@pytest.fixture
def sizes(tmp_path):
    path = tmp_path / "doubles.csv"
    path.write_text("Question,Answer\n" + "".join(f"Twice {n}?,{2 * n}\n" for n in range(11, 17)))
    counts = {"population": 4, "generations": 3, "items": 3, "held_out": 3}
    return {"strategy": "evolve", "benchmark": path, "seed": 1, **counts}


def system_of(call):
    return call["messages"][0]["content"] if call["messages"][0]["role"] == "system" else ""


def solver(knows, rule=RULE):
    def answer(call):
        if "You improve" in system_of(call):
            return {"rule": rule}
        number = int(re.search(r"Twice (\d+)", last_words(call))[1])
        return f"Answer: {2 * number if knows(system_of(call), number) else 0}"

    return answer


async def search_of(engine, result):
    return ReasoningRecord.of(result.run, await engine.runs.events(result.run)).search


async def test_a_lesson_wins_is_tested_apart_saved_and_answers(engine, scripted, sizes):
    scripted.script["chat"] = solver(lambda system, _: RULE in system)
    result = await engine.generate("Twice 50?", type="integer", save="doubler", try_on=["Twice 7?"], **sizes)
    search = await search_of(engine, result)
    assert result.answer == 100 and not result.notices
    assert "3 of 3 training items and 3 of 3 held-out items, where the plain prompt got 0 of 3" in result.how
    assert search.entrants["p1"].text == SEED.text
    assert [len(each.scores) for each in search.scores.values()] == [4, 4, 4, 2]
    assert SavedPrompts(engine.home).get("doubler").text == search.entrants[search.chosen].text
    assert "Answer: 14" in next(stage.text for stage in result.trace if stage.title == "Open problem 1")
    assert result.usage.calls <= plan(ReasoningOptions(try_on=["x"], **sizes), lambda _: False).calls

    plain = [call for call in scripted.calls[1:] if not system_of(call)]
    held_out = {last_words(call).split("\n")[0] for call in plain}
    first_held_out = scripted.calls.index(plain[0]) - 3
    assert len(held_out) == 3
    assert not any(each in last_words(call) for each in held_out for call in scripted.calls[:first_held_out])

    calls = len(scripted.calls)
    assert (await Reasoning.replay(engine, result.run)).answered.answer == 100
    assert len(scripted.calls) == calls


async def test_a_winner_that_knows_only_its_training_items_is_flagged(engine, scripted, sizes):
    training = {item.question for item in split(items_in(sizes["benchmark"]), 3, 3, 1).training}
    scripted.script["chat"] = solver(lambda _, number: f"Twice {number}?" in training)
    result = await engine.generate("Twice 50?", **sizes | {"generations": 1})
    assert "3 of 3 training items and 0 of 3" in result.how
    assert any("overfitted" in notice for notice in result.notices)


async def test_a_lesson_that_holds_an_answer_is_refused(engine, scripted, sizes):
    scripted.script["chat"] = solver(lambda *_: False, "Always say 22, 24, 26, 28, 30 or 32 in reply.")
    search = await search_of(engine, await engine.generate("Twice 50?", **sizes))
    assert not any("Always say" in each.text for each in search.entrants.values())


async def test_it_resumes_without_paying_twice_even_if_the_file_is_gone(engine, scripted, sizes):
    answer = solver(lambda system, _: RULE in system)
    scripted.script["chat"] = lambda call: refusal(401, "No.") if len(scripted.calls) > 15 else answer(call)
    reasoning = Reasoning(engine, [{"role": "user", "content": "Twice 50?"}], ReasoningOptions(**sizes))
    assert (await reasoning.go()).status == "stopped"
    paid, scripted.calls[:], scripted.script["chat"] = scripted.calls[:15], [], answer
    sizes["benchmark"].unlink()
    assert (await engine.resume(reasoning.run.id)).text == "Answer: 100"
    assert not [call for call in scripted.calls if call in paid]


@pytest.mark.parametrize("limit", [{"max_calls": 10}, {"max_total_tokens": 45}], ids=str)
async def test_a_limit_that_comes_before_any_winner_leaves_a_plain_answer(engine, scripted, sizes, limit):
    scripted.script["chat"] = solver(lambda *_: True)
    result = await engine.generate("Twice 50?", type=int, **limit, **sizes)
    assert (result.status, result.answer) == ("stopped", 100) and "no evolved prompt" in result.how


async def test_a_limit_of_calls_shortens_it_and_a_higher_one_goes_on(engine, scripted, sizes):
    scripted.script["chat"] = solver(lambda system, _: RULE in system)
    cut = await engine.generate("Twice 50?", type=int, max_calls=22, save="doubler", **sizes)
    assert (cut.status, cut.answer) == ("stopped", 0) and "held-out" in cut.how
    assert "limit of 22" in cut.notices[0] and "only 1 of the 3 generations" in cut.notices[-1]
    assert RULE not in SavedPrompts(engine.home).get("doubler").text
    result = await engine.resume(cut.run, max_calls=100)
    assert (result.status, result.answer) == ("done", 100)
    assert RULE in SavedPrompts(engine.home).get("doubler").text
    solving = [str(call) for call in scripted.calls if "You improve" not in system_of(call)]
    assert len(solving) == len(set(solving))
    assert (await Reasoning.replay(engine, cut.run)).answered.answer == 100


@pytest.mark.parametrize("notice", [0, -1])
async def test_the_limit_that_a_notice_names_finishes_the_search(engine, scripted, sizes, notice):
    sizes["benchmark"].write_text(
        "question,answer\n" + "".join(f"Twice {n}?,{2 * n}\n" for n in range(11, 20))
    )
    scripted.script["chat"] = solver(lambda system, _: RULE in system)
    cut = await engine.generate("Twice 50?", max_calls=30, **sizes | {"held_out": 6})
    limit = int(re.search(r"(?:up|it) to (\d+)", cut.notices[notice])[1])
    assert (cut.status, (await engine.resume(cut.run, max_calls=limit)).status) == ("stopped", "done")


async def test_a_refused_item_is_wrong_unless_all_are_refused(engine, scripted, sizes):
    answer, items = solver(lambda *_: True), split(items_in(sizes["benchmark"]), 3, 3, 1)

    def refusing(*refused):
        return lambda call: (
            refusal(400, "Filtered.") if any(each.question in str(call) for each in refused) else answer(call)
        )

    scripted.script["chat"] = refusing(*items.training)
    cut = await engine.generate("Twice 50?", **sizes)
    assert cut.status == "stopped" and "no evolved prompt" in cut.how
    scripted.script["chat"] = refusing(items.training[0], items.held_out[0])
    result = await engine.resume(cut.run)
    assert result.status == "done" and "2 of 3 training items and 2 of 3 held-out" in result.how
    assert any("counts as a wrong item" in each for each in result.notices)


async def test_lessons_that_are_asked_for_twice_do_not_use_up_the_calls_of_the_test(engine, scripted, sizes):
    scripted.script["chat"] = "Perhaps 7."
    result = await engine.generate("Twice 50?", max_calls=61, **sizes | {"generations": 9})
    assert "held-out" in result.how and len(scripted.calls) <= 61


async def test_a_name_that_is_taken_is_refused_before_there_is_a_run(engine, sizes):
    SavedPrompts(engine.home).save("doubler", RULE)
    with pytest.raises(InputError, match="already saved"):
        await engine.generate("Twice 50?", save="Doubler", **sizes)
    assert not await engine.runs.listings()


def test_every_operator_can_change_a_prompt():
    recipe, mate = Recipe(SEED.moves, lessons=(RULE,)), Recipe(("invert", "cases"), voice="sceptic")
    for name, operator in OPERATORS.items():
        assert any(operator(Mutation(recipe, mate, Random(n))).text != recipe.text for n in range(9)), name


@given(st.integers())
def test_mutation_always_gives_a_new_and_bounded_prompt(seed):
    random, tried, recipe = Random(seed), set(), SEED
    for _ in range(12):
        tried.add(recipe.text)
        recipe, _origin = mutated(recipe, at_random(random), random, tried)
        assert recipe.text not in tried and 1 <= len(set(recipe.moves)) == len(recipe.moves) <= MOST_MOVES
        assert set(recipe.moves) <= set(library().moves)


def test_each_shipped_answer_passes_its_own_check_and_no_other():
    for item in items_in(None):
        assert item.is_answered_by(f"Answer: {item.answer.upper()}."), item
        assert not item.is_answered_by("Answer: 123456"), item


@pytest.mark.parametrize(
    ("answer", "reply", "is_right"),
    [
        ("1,200", "Answer: $1200", True),
        ("yes", "Answer: True", True),
        ("3", "3 or 4", False),
        ("oak", "", False),
        ("2,3,5", "Answer: 2,3,5", True),
        ("2,3,5", "Answer: 2, 3, 5.", True),
        ("2,3,5", "Answer: 235", False),
        ("12157665459056928801", "Answer: 12157665459056928801", True),
        ("12157665459056928801", "It is 12,157,665,459,056,928,801.", True),
        ("12157665459056928801", "Answer: 12157665459056928768", False),
        ("(A)", "Answer: A", True),
        ("A", "Answer: (A)", True),
        ("(A)", "Answer: (B)", False),
    ],
)
def test_answers_are_compared_by_value(answer, reply, is_right):
    assert Item(question="?", answer=answer).is_answered_by(reply) is is_right


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ("a,b\n1,2\n", "Row 2 .* has no question"),
        ("question,answer\nOne, two?,3\n", "more cells"),
        ('{"question": "A?", "answer": 1}\n{"question": "a?", "answer": 2}', "Line 2 .* another answer"),
        ('{"question": "A?", "answer": 1}\n{oops', "Line 2 .* not valid JSON"),
        (json.dumps([{"input": "A?", "target": False}] * 9), "has 1 question;"),
        ("", "holds no text"),
    ],
)
def test_a_bad_file_is_refused_by_its_line(tmp_path, content, problem):
    (path := tmp_path / "items.txt").write_text(content)
    with pytest.raises(InputError, match=problem):
        items_in(path)


def test_a_saved_prompt_of_a_newer_format_is_not_called_damaged(home):
    (saved := SavedPrompts(home)).save("careful", "Take care.")
    assert saved.save("Careful", "Take more care.", replace=True).name == "careful"
    with pytest.raises(InputError, match="cannot name"):
        saved.save("../careful", "Take care.", replace=True)
    (home.data / "prompts" / "careful.json").write_text('{"format": 2, "turns": []}')
    with pytest.raises(InputError, match="newer Deepthink"):
        saved.get("careful")
