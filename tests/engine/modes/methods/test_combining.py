import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from deepthink.engine.errors import InputError
from deepthink.engine.modes.merging import PRESETS, WAYS, merge
from deepthink.engine.modes.mode import Solution
from deepthink.engine.modes.modes import every_mode, mode_named, solved
from deepthink.engine.modes.recommending import recommend, taxonomy


def scoring(**scores):
    return Solution(result={"totals": scores}, summary=str(scores))


def kept(solutions, how, weights=None):
    return next(iter(merge(solutions, how, weights).result["answers"].values()))


def test_the_five_ways_keep_five_different_answers():
    solutions = {
        "one": scoring(a=9, b=8, c=1, d=0),
        "two": scoring(A=1, B=8, C=9, D=0),
        "three": scoring(a=1, b=8, c=9, d=0),
    }
    assert {how: kept(solutions, how, {"one": 2}) for how in WAYS} == {
        "union": ["a", "c"],
        "intersection": [],
        "weight": ["a", "b", "c"],
        "hierarchy": ["a"],
        "dialectic": ["a", "b", "c"],
    }
    assert kept(solutions, "weight") == ["c"]
    assert len(merge(solutions, "dialectic").result["oppositions"]) == 2


def test_the_next_in_a_hierarchy_breaks_a_tie():
    assert kept({"one": scoring(a=1, b=1, c=0), "two": scoring(a=1, b=2, c=3)}, "hierarchy") == ["b"]


@given(st.lists(st.fixed_dictionaries(dict.fromkeys("abc", st.integers(0, 3))), min_size=2, max_size=4))
def test_the_ways_nest(rankings):
    solutions = {str(place): scoring(**each) for place, each in enumerate(rankings)}
    found = {how: set(kept(solutions, how)) for how in WAYS}
    assert found["intersection"] <= found["hierarchy"] <= found["union"] & found["dialectic"]
    assert found["intersection"] <= found["weight"] <= found["dialectic"]


def test_unrelated_results_are_not_made_to_agree():
    merged = merge({"one": scoring(a=1, b=0), "two": scoring(x=1, y=0)}, "intersection")
    assert (merged.computed, merged.findings) == (False, [])
    assert "could not compare" in merged.summary


def test_verdicts_are_compared():
    solutions = {str(each): Solution(result={"valid": each > 0}, summary="So.") for each in range(3)}
    assert (kept(solutions, "weight"), kept(solutions, "hierarchy")) == (["Yes"], ["No"])


@pytest.mark.parametrize(("how", "weights"), [("vote", None), ("weight", {"one": 0})])
def test_a_bad_way_or_weight_is_refused(how, weights):
    with pytest.raises(InputError):
        merge({"one": scoring(a=1)}, how, weights)


@pytest.mark.parametrize("preset", PRESETS.values(), ids=PRESETS)
def test_a_preset_merges_its_modes(preset):
    solutions = {mode: solved(mode, mode_named(mode).example) for mode in preset.modes}
    assert merge(solutions, preset.way, preset.weights).result["modes"] == list(preset.modes)


@pytest.mark.parametrize("mode", ["bayesian", "evidential", "engineering", "abductive", "argumentation"])
def test_the_modes_that_rank_options_can_be_compared(mode):
    solution = solved(mode, mode_named(mode).example)
    assert merge({"one": solution, "two": solution}, "intersection").result["compared"] == [
        "Which comes first?"
    ]


def test_a_hybrid_feeds_one_part_into_the_next():
    evidence = [{"likelihoods": {"A": 0.9, "B": 0.3}}]
    first = {
        "name": "first",
        "mode": "bayesian",
        "input": {"priors": {"A": 0.5, "B": 0.5}, "evidence": evidence},
    }
    second = {"mode": "bayesian", "input": {"priors": {"$from": "first.posteriors"}, "evidence": evidence}}
    found = solved("hybrid", {"parts": [first, second]}).result
    assert found["parts"]["bayesian"]["posteriors"] == approx({"A": 0.9, "B": 0.1})
    with pytest.raises(InputError, match=r"\(parts.0.input.priors: no earlier part"):
        solved("hybrid", {"parts": [second, first]})
    with pytest.raises(InputError, match=r"\(parts.1.input.steps"):
        solved("hybrid", {"parts": [first, {"mode": "sequential", "input": {"steps": []}}]})


@pytest.mark.parametrize(
    ("attempts", "more", "action", "following"),
    [
        ("causal:8 causal:6", {}, "continue", "causal"),
        ("causal:8 causal:9 causal:8", {}, "switch", "gametheory"),
        ("causal:10 causal:10", {"candidates": ["causal", "modal"]}, "switch", "modal"),
        ("modal:5 causal:5 causal:5", {}, "switch", "modal"),
        ("causal:10 causal:10", {"candidates": ["causal"]}, "stop", None),
        ("causal:8 causal:6", {"budget": 2}, "stop", None),
        ("causal:0", {}, "done", None),
    ],
)
def test_metareasoning_switches_when_it_stalls(attempts, more, action, following):
    made = [dict(zip(("mode", "remaining"), each.split(":"), strict=True)) for each in attempts.split()]
    found = solved(
        "metareasoning", {"goal": "Find the Nash equilibrium.", "start": 10, "attempts": made, **more}
    ).result
    assert (found["action"], found["next_mode"]) == (action, following)


def test_the_taxonomy_reaches_every_mode_from_twelve_families():
    assert {each.mode for each in taxonomy()} == set(every_mode())
    assert (len({each.name for each in taxonomy()}), len({each.family for each in taxonomy()})) == (70, 12)


async def test_modes_are_recommended_with_no_encoder(engine):
    found = await recommend(engine, "Update the prior on this evidence.")
    assert (found[0].mode, found[0].family) == ("bayesian", "probabilistic")
    assert len({each.mode for each in found}) == len(found) == 3
    assert [each.mode for each in await recommend(engine, "Zzyzx qwfp")] == ["sequential"]
    with pytest.raises(InputError, match="empty"):
        await recommend(engine, " \n")


async def test_meaning_finds_what_words_miss(engine, real_encoders, monkeypatch):
    problem = "Sore throat, headache and nausea"
    assert (await recommend(engine, problem))[0].mode != "abductive"
    with monkeypatch.context() as patch:
        patch.setattr(engine, "encoders", real_encoders)
        assert (await recommend(engine, problem))[0].kind == "diagnosis"
