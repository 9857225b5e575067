"""“Think this through as…”: what counts as the wish, and what the reply may claim."""

import json
from functools import partial

import pytest

from deepthink.agent.notebooks.chatting import notebook_of, think_through
from deepthink.agent.notebooks.events import ThoughtThrough
from deepthink.agent.notebooks.notebooks import Notebooks
from deepthink.agent.notebooks.wishes import wish_in
from deepthink.engine.modes.modes import mode_named
from deepthink.engine.reasoning.options import ReasoningOptions
from deepthink.engine.reasoning.reasoning import Reasoning
from tests.support.model import in_turn, last_words

TEST = {"priors": {"ill": 0.01, "well": 0.99}, "evidence": [{"likelihoods": {"ill": 0.9, "well": 0.1}}]}
ARGUMENT = {"premises": ["p -> q", "~q"], "conclusion": "~p"}


@pytest.mark.parametrize(
    ("message", "approach", "problem"),
    [
        ("Think this through as bayesian: is it rain?", "bayesian", "is it rain?"),
        (
            "think it through as a game theory problem. Two firms set prices",
            "gametheory",
            "Two firms set prices",
        ),
        ("Two firms set prices. Please think this through as a game.", "gametheory", "Two firms set prices."),
        ("Think this through with Bayes' rule\n-3 is the score", "bayesian", "-3 is the score"),
        ("Think this through as causal and bayesian: and why?", "causal,bayesian", "and why?"),
        ("Think this through as a root cause analysis: it leaks", "root-cause", "it leaks"),
        ("Think this through: it leaks", "auto", "it leaks"),
        ("Think this through as you see fit: it leaks", "auto", "it leaks"),
        ("/think formal logic if p then q", "formallogic", "if p then q"),
        ("/think why does it leak?", "auto", "why does it leak?"),
        ("/think system failures keep coming back", "auto", "system failures keep coming back"),
    ],
)
def test_a_wish_names_its_modes_and_its_problem(message, approach, problem):
    wish = wish_in(message)
    assert (wish.approach, wish.problem, wish.written) == (approach, problem, None)


@pytest.mark.parametrize(
    "message",
    [
        "Think this through as a lawyer would.",
        "Think this through as a game designer: is it fun?",
        "Think this through step by step: what is 2 + 2?",
        "I had to think this through as a decision, and gave up.",
        "/thinking aloud",
        f"{'Quoted. ' * 80}Think this through as bayesian. {'More. ' * 100}",
    ],
)
def test_other_messages_are_no_wish(message):
    assert wish_in(message) is None


async def reply_to(engine, *texts, notebook=None):
    turns = [{"role": "assistant" if at % 2 else "user", "content": text} for at, text in enumerate(texts)]
    solve = partial(think_through, wish=wish_in(texts[-1]), notebook=notebook)
    return await Reasoning(engine, turns, ReasoningOptions(), solve=solve).go(), solve


async def test_json_is_solved_with_no_model_and_a_follow_up_revises_it(engine, scripted):
    first, solve = await reply_to(
        engine, f"Think this through as bayesian:\n```json\n{json.dumps(TEST)}\n```"
    )
    assert first.checked == "checked" and "| ill |" in first.text and "0.083" in first.text
    id = await notebook_of(engine, first.run)
    again, _ = await reply_to(engine, '/think again {"priors": {"ill": 0.5, "well": 0.5}}', notebook=id)
    assert "in place of thought 1" in again.text
    other, _ = await reply_to(engine, f"/think formallogic {json.dumps(ARGUMENT)}", notebook=id)
    assert (await Reasoning.replay(engine, first.run, solve=solve)).answered.text == first.text
    _, revised, third = (await Notebooks(engine).get(id)).thoughts
    assert revised.solution.result["posteriors"]["ill"] == pytest.approx(0.9) and third.mode == "formallogic"
    await Notebooks(engine).delete(id)
    (used,) = filter(None, (each.payload(ThoughtThrough) for each in await engine.runs.events(other.run)))
    assert list(used.diagrams) == third.solution.diagrams != []
    assert scripted.calls == []


async def test_what_a_model_stated_is_shown_and_is_never_called_checked(engine, scripted):
    scripted.script["chat"] = ARGUMENT
    result, _ = await reply_to(
        engine, "If p then q, and not q. So not p?", "Yes.", "Think this through as logic."
    )
    assert "So not p?" in json.dumps(scripted.calls[-1]["messages"])
    assert result.checked == "unchecked" and "model's statement" in result.how
    assert "as the model stated it" in result.text and '"p -> q"' in result.text and "Valid" in result.text


async def test_bad_input_and_a_mere_structure_are_told_as_they_are(engine, scripted):
    for message, told in [
        ('Think this through as bayesian: {"priors": {"a": 1,}}', "not valid JSON"),
        ('/think bayesian {"priors": 3}', 'like this example.\n\n```json\n{\n  "priors": {"ill"'),
        ("Think this through as bayesian", "Say what to think through"),
        ("/think again with other odds", "Nothing has been thought through"),
    ]:
        result, _ = await reply_to(engine, message)
        assert told in result.text and result.checked == "unchecked" and "deepthink" not in result.text
    assert await Notebooks(engine).search() == [] and scripted.calls == []
    result, _ = await reply_to(engine, f"/think shannon {json.dumps(mode_named('shannon').example)}")
    assert result.checked == "unchecked" and "only the structure" in result.how


async def test_a_change_in_words_is_stated_again_with_all_that_went_before(engine, scripted):
    changed = TEST | {"priors": {"ill": 0.5, "well": 0.5}}
    scripted.script["chat"] = in_turn(TEST, changed, TEST)
    first, _ = await reply_to(engine, "/think bayesian One in a hundred is ill.")
    id = await notebook_of(engine, first.run)
    again, _ = await reply_to(engine, "/think again Half are ill.", notebook=id)
    assert "in place of thought 1" in again.text and again.checked == "unchecked"
    await reply_to(engine, "/think again No, as at first.", notebook=id)
    assert last_words(scripted.calls[-1]) == "One in a hundred is ill.\n\nHalf are ill.\n\nNo, as at first."
    assert [each.input for each in (await Notebooks(engine).get(id)).thoughts] == [TEST, changed, TEST]


async def test_what_a_model_stated_stays_unchecked_until_all_of_it_is_replaced(engine, scripted):
    scripted.script["chat"] = TEST
    first, _ = await reply_to(engine, "/think bayesian One in a hundred is ill.")
    id = await notebook_of(engine, first.run)
    partly, _ = await reply_to(engine, '/think again {"priors": {"ill": 0.5, "well": 0.5}}', notebook=id)
    assert partly.checked == "unchecked" and "model's statement" in partly.how
    wholly, _ = await reply_to(engine, f"/think again {json.dumps(TEST)}", notebook=id)
    assert wholly.checked == "checked" and len(scripted.calls) == 1


async def test_again_after_several_modes_takes_up_them_all(engine, scripted):
    rivals = {"observations": ["x"], "hypotheses": [{"name": "ill", "explains": ["x"]}]}
    scripted.script["chat"] = in_turn(TEST, rivals, TEST, rivals)
    first, _ = await reply_to(engine, "/think bayesian and abductive: Am I ill?")
    id = await notebook_of(engine, first.run)
    await reply_to(engine, "/think again I cough.", notebook=id)
    assert [last_words(each) for each in scripted.calls[2:]] == ["Am I ill?\n\nI cough."] * 2
    other = TEST | {"evidence": []}
    last, _ = await reply_to(engine, f"/think again {json.dumps({'bayesian': other})}", notebook=id)
    *_, bayesian, abductive, merge = (await Notebooks(engine).get(id)).thoughts
    assert (bayesian.input, abductive.input, merge.merge) == (other, rivals, "union")
    assert last.checked == "unchecked"


async def test_again_keeps_a_presets_way_of_merging(engine):
    inputs = {name: mode_named(name).example for name in ("engineering", "bayesian")}
    first, _ = await reply_to(engine, f"/think decision {json.dumps(inputs)}")
    id = await notebook_of(engine, first.run)
    await reply_to(engine, f"/think again {json.dumps({'bayesian': TEST})}", notebook=id)
    *_, bayesian, merge = (await Notebooks(engine).get(id)).thoughts
    assert (bayesian.input, merge.solution.result["weights"]) == (TEST, {"engineering": 2, "bayesian": 1})
