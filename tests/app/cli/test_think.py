"""`deepthink think` and `deepthink notebook`."""

import json

import pytest

from deepthink.engine.modes.formalising import UNCHECKED
from tests.support.model import in_turn

BAYES = {"priors": {"A": 0.3, "B": 0.7}, "evidence": [{"likelihoods": {"A": 0.9, "B": 0.2}}]}


def test_a_plain_solve_needs_no_model_and_stores_nothing(deepthink_process, offline_home):
    given = json.dumps(BAYES | {"stated": {"posteriors": {"A": 0.9, "B": 0.34}}})
    code, out = deepthink_process("think", "bayesian", "-", "--provider", "no-such", stdin=given)
    assert code == 0 and out["result"]["posteriors"] == pytest.approx({"A": 27 / 41, "B": 14 / 41})
    assert out["warnings"] == ["The stated posteriors.A is 0.9, but it works out to 0.658537."]
    assert not offline_home.database.exists()


def test_the_list_the_schema_and_an_example_saved_as_utf_16(deepthink, tmp_path):
    assert len({each["name"] for each in deepthink("think", "--list")[1]["modes"]}) == 34
    assert "priors" in deepthink("think", "bayesian", "--schema")[1]["required"]
    (file := tmp_path / "input.json").write_text(
        json.dumps(deepthink("think", "bayesian", "--example")[1]), "utf-16"
    )
    code, out = deepthink("think", "bayesian", file, "--out", page := tmp_path / "result.html")
    assert (code, out["warnings"], out["files"]) == (0, [], [str(page)]) and "<table>" in page.read_text()
    code, out = deepthink("think", "bayesian", file, "--out", page)
    assert code == 2 and "already exists" in out["error"]


@pytest.mark.parametrize(
    ("arguments", "stdin", "told"),
    [
        ([], "", "Name a mode"),
        (["bayesian"], "", "Give an input file"),
        (["bayesian", "missing.json"], "", "missing.json cannot be read"),
        (["bayesian", "is it rain?"], "", "--problem"),
        (["bayesian", "-"], "", "is empty"),
        (["bayesian", "-"], '{"priors": {"A": 1,\n}}', "line 2"),
        (["bayesian", "-"], "[" * 100_000, "cannot be read as JSON"),
        (["bayesian", "-"], '{"priors": {"A": 0.5, "A": 0.5}}', "“A” twice"),
        (["bayesian", "-", "--format", "docx"], "{}", "no format “docx”"),
        (["bayesian", "-", "--merge", "union"], "{}", "only one mode"),
        (["decision", "-"], '{"causal": {}}', "not among the modes"),
        (["decision", "-"], '{"bayesian": {}}', "For bayesian: The input is wrong (priors"),
        (["decision", "-", "--weight", "bayesian=nan"], "{}", "above zero"),
        (["auto", "-"], '{"nothing": 1}', "fits no mode"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_usage_gets_one_sentence(deepthink, arguments, stdin, told):
    code, out = deepthink("think", *arguments, stdin=stdin)
    assert code == 2 and told in out["error"]


def test_a_preset_merges_its_modes_and_says_which_are_missing(deepthink):
    inputs = deepthink("think", "decision", "--example")[1]
    del inputs["engineering"]
    code, out = deepthink(
        "think", "decision", "-", "--merge", "dialectic", "--save", stdin=json.dumps(inputs)
    )
    assert (code, out["result"]["merge"], list(out["parts"])) == (
        0,
        "dialectic",
        ["bayesian", "argumentation"],
    )
    assert out["warnings"] == ["The engineering mode was left out, since it was given no input."]
    assert deepthink("notebook", "show", out["notebook"])[1]["thoughts"][-1]["merges"] == [1, 2]


def test_a_problem_in_words_is_a_run_that_shows_its_input(deepthink, scripted, model_flags):
    scripted.script["chat"] = argument = {"premises": ["p -> q", "q"], "conclusion": "p"}
    asking = ["think", "formallogic", "--problem", "If p then q. q. So p?", *model_flags]
    code, out = deepthink(*asking)
    assert (code, out["status"], out["usage"]["calls"], out["input"]) == (0, "done", 1, argument)
    assert out["result"]["counterexample"] == {"p": False, "q": True}
    scripted.script["chat"] = "I would rather not."
    code, out = deepthink(*asking)
    assert (code, out["status"]) == (1, "failed") and "could not state" in out["error"]


def test_a_notebook_from_its_template_to_its_deletion(deepthink, tmp_path):
    id = deepthink("notebook", "new", "Odds", "--template", "bayesian", "--tag", "health")[1]["run"]
    assert deepthink("notebook", "input", id, 1)[1] == deepthink("think", "bayesian", "--example")[1]
    assert deepthink("notebook", "summarise", id)[1]["results"] == []
    revised = deepthink("notebook", "revise", id, 1, "Mine", "--input", "-", stdin=json.dumps(BAYES))[1]
    assert revised["thought"] == 2 and revised["result"]["posteriors"]["A"] == pytest.approx(27 / 41)
    assert (
        deepthink("notebook", "branch", id, 2, "-", "--name", "doubt", stdin="Is B fair?")[1]["branch"]
        == "doubt"
    )
    assert deepthink("notebook", "switch", id, "causal")[1]["mode"] == "causal"
    assert deepthink("notebook", "add", id)[0] == deepthink("notebook", "list", "--since", "May")[0] == 2
    found = deepthink("notebook", "search", "fair", "--mode", "causal", "--tag", "health")[1]["notebooks"]
    assert [(each["run"], each["thoughts"]) for each in found] == [(id, 3)]
    files = deepthink("notebook", "export", id, "--bundle", "minimal", "--out", tmp_path / "out")[1]["files"]
    assert files == [str(tmp_path / "out" / name) for name in ("odds.md", "odds.json")]
    assert "Is B fair?" in deepthink("notebook", "export", id, "--format", "tex")[1]["text"]
    assert [(each["kind"], each["status"]) for each in deepthink("runs", "list")[1]["runs"]] == [
        ("notebook", "done")
    ]
    assert [each["type"] for each in deepthink("runs", "export", id)[1]["events"]].count(
        "notebook.thought"
    ) == 3
    assert deepthink("runs", "resume", id)[0] == 2 and deepthink("runs", "delete", id)[0] == 0
    assert deepthink("notebook", "list")[1] == {"notebooks": []}


def test_an_input_that_fits_one_mode_needs_no_name(deepthink):
    assert deepthink("think", "auto", "-", stdin=json.dumps(BAYES))[1]["mode"] == "bayesian"


def test_the_recommender_picks_the_mode_for_a_problem_in_words(deepthink, scripted, model_flags):
    scripted.script["chat"] = BAYES
    problem = "What is the posterior probability, by Bayes, given the prior and the evidence?"
    code, out = deepthink("think", "--problem", problem, *model_flags)
    assert (code, out["mode"], out["input"], out["usage"]["calls"]) == (0, "bayesian", BAYES, 1)


@pytest.mark.parametrize(
    ("flags", "calls", "excuse"),
    [([], 4, "the model gave no valid input for it"), (["--max-calls", 1], 1, "the budget ran out")],
)
def test_several_modes_in_words_keep_what_was_stated(deepthink, scripted, model_flags, flags, calls, excuse):
    scripted.script["chat"] = BAYES
    code, out = deepthink("think", "bayesian,causal", "--problem", "A or B?", *model_flags, *flags)
    assert (code, list(out["parts"]), out["parts"]["bayesian"]["input"]) == (0, ["bayesian"], BAYES)
    assert out["warnings"][-1] == f"The causal mode was left out, since {excuse}."
    assert len(scripted.calls) == calls


def test_a_problem_in_words_is_resumed_and_replayed_like_any_question(deepthink, scripted, model_flags):
    scripted.script["chat"] = in_turn(*["No."] * 12, BAYES, *["No."] * 3)
    code, failed = deepthink("think", "decision", "--problem", "A or B?", *model_flags)
    assert (code, failed["status"]) == (1, "failed")
    code, resumed = deepthink("runs", "resume", failed["run"], *model_flags)
    assert (code, resumed["status"], resumed["result"]["merge"]) == (0, "done", "weight")
    assert list(resumed["parts"]) == ["bayesian"] and "input" in resumed["parts"]["bayesian"]
    assert deepthink("runs", "replay", failed["run"]) == (0, resumed)
    assert len(scripted.calls) == 16


def test_a_formalised_thought_is_added_and_stays_the_models_when_reworded(deepthink, scripted, model_flags):
    id = deepthink("notebook", "new", "Odds", "--mode", "bayesian")[1]["run"]
    rivals = {
        "observations": ["x"],
        "hypotheses": [{"name": "A", "explains": ["x"]}, {"name": "B", "explains": []}],
    }
    scripted.script["chat"] = in_turn(BAYES, BAYES, rivals, "No.", "No.", "No.")
    adding = ["notebook", "add", id, "A or B?", "--formalise", *model_flags]
    code, out = deepthink(*adding)
    assert (code, out["thought"], out["input"], out["warnings"]) == (0, 1, BAYES, [UNCHECKED])
    assert deepthink("notebook", "revise", id, 1, "Which one?")[1]["warnings"] == [UNCHECKED]
    code, out = deepthink(*adding, "--mode", "bayesian,abductive")
    assert (code, out["thought"], out["result"]["answers"]) == (0, 6, {"Which comes first?": ["A"]})
    assert deepthink(*adding)[0] == 1 and len(deepthink("notebook", "show", id)[1]["thoughts"]) == 6
