"""A model states a mode's input."""

import json
from functools import partial

import jsonschema
import pytest
from pydantic import Field

from deepthink.engine.errors import ReplyError, Stopped
from deepthink.engine.models.structured import is_strict
from deepthink.engine.modes.formalising import UNCHECKED, _form, formalise, worded_examples
from deepthink.engine.modes.mode import ModeInput, Part
from deepthink.engine.modes.modes import checked, every_mode, solved
from deepthink.engine.modes.outline import Outline
from deepthink.engine.reasoning.options import ReasoningOptions
from deepthink.engine.reasoning.reasoning import Reasoning
from deepthink.engine.reasoning.thinking import Candidate
from tests.support.model import in_turn, last_words

COIN = {"priors": {"fair": 0.5, "bent": 0.5}, "evidence": [{"likelihoods": {"fair": 0.5, "bent": 1}}]}
PROBLEM = "A coin is fair or always shows heads. It shows heads."


async def formalised(engine, **options):
    found = []

    async def solve(thinking):
        found.extend(await formalise(thinking, "state", "bayesian", PROBLEM))
        return Candidate("Done.")

    reasoning = Reasoning(
        engine, [{"role": "user", "content": PROBLEM}], ReasoningOptions(**options), solve=solve
    )
    await reasoning.go()
    if reasoning.failure:
        raise reasoning.failure
    return found


async def test_errors_go_back_and_the_statement_is_called_unchecked(engine, scripted):
    pairs = [{"name": name, "value": 0.5} for name in COIN["priors"]]
    lacking = COIN | {"evidence": [{"likelihoods": {"fair": 0.5}}]}
    scripted.script["chat"] = in_turn(
        "I cannot.", lacking, f"```json\n{json.dumps(COIN | {'priors': pairs})}\n```"
    )
    data, solution = await formalised(engine)
    assert (data, solution.warnings) == (COIN, [UNCHECKED])
    assert solution.result["posteriors"]["bent"] == pytest.approx(2 / 3)
    first, _, third = scripted.calls
    assert (last_words(first), first["response_format"]["type"]) == (PROBLEM, "json_schema")
    assert "evidence.0.likelihoods: there is none for bent" in last_words(third)


async def test_a_run_that_is_resumed_under_another_prompt_solves_what_is_stated_anew(engine, scripted):
    scripted.script["chat"] = in_turn(COIN, COIN | {"priors": {"fair": 0.8, "bent": 0.2}})
    found = []

    async def solve(problem, thinking):
        found.append(await formalise(thinking, "state", "bayesian", problem))
        raise Stopped("The run was stopped.")

    asked = [{"role": "user", "content": PROBLEM}]
    first = await Reasoning(engine, asked, ReasoningOptions(), solve=partial(solve, PROBLEM)).go()
    await (await Reasoning.resuming(engine, first.run, solve=partial(solve, f"Reworded: {PROBLEM}"))).go()
    assert [each.result["posteriors"]["bent"] for _, each in found] == pytest.approx([2 / 3, 1 / 3])


@pytest.mark.parametrize(("options", "calls"), [({}, 3), ({"max_calls": 1}, 1)])
async def test_it_gives_up_with_the_cause(engine, scripted, options, calls):
    with pytest.raises(ReplyError, match="no JSON object"):
        await formalised(engine, **options)
    assert len(scripted.calls) == calls


@pytest.mark.parametrize("mode", every_mode().values(), ids=every_mode())
@pytest.mark.parametrize("is_small", [True, False])
def test_each_example_fits_the_closed_form_and_comes_back_the_same(mode, is_small):
    example = {name: value for name, value in mode.example.items() if name != "stated"}
    examples = [example, *(each["input"] for each in worded_examples().get(mode.name, ()) if "input" in each)]
    outline = Outline.of(mode.input, examples if is_small else None)
    schema = outline.schema(is_small=is_small)
    assert outline.can_constrain or mode.name in ("hybrid", "algorithmic")
    for each in examples if outline.can_constrain else ():
        assert is_strict(schema)
        jsonschema.Draft202012Validator(schema).validate(outline.written(each))
        assert checked(mode, outline.read(outline.written(each))) == checked(mode, each)


def test_worded_examples_are_of_real_modes_and_can_be_solved():
    assert worded_examples().keys() <= every_mode().keys()
    for name, examples in worded_examples().items():
        assert all(solved(name, each["input"]).computed for each in examples if "input" in each)


def test_a_shape_that_holds_itself_is_asked_for_without_a_constraint():
    class Branch(Part):
        branches: list["Branch"] = Field([])

    class Tree(ModeInput):
        root: Branch

    outline, tree = Outline.of(Tree), {"root": {"branches": [{"branches": [{}]}]}}
    assert (outline.can_constrain, outline.read(tree)) == (False, tree)


@pytest.mark.parametrize(
    ("mode", "data"),
    [
        ("systemsthinking", {"links": [{"cause": "a", "effect": "a", "polarity": "+"}]}),
        ("computability", {"reductions": [{"source": "halting", "target": "mine"}]}),
        ("algorithmic", {"recurrence": "T(n) = T(n/2) + 1"}),
        ("stochastic", {"states": ["on"], "transitions": [[1]]}),
    ],
)
def test_a_small_model_need_not_invent_what_the_problem_lacks(mode, data):
    form = _form(every_mode()[mode], "A problem.", is_small=True)
    jsonschema.Draft202012Validator(form.schema).validate(reply := form.outline.written(data))
    assert form.outline.read(reply) == data
