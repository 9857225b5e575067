"""A stated value is flagged when it is wrong, and not when it is only rounded or written otherwise."""

import pytest

from deepthink.engine.modes.stated import disagreements

RESULT = {
    "posteriors": {"A": 27 / 41, "B": 14 / 41, "v1.2": 0.0},
    "valid": True,
    "count": 12,
    "tiny": 2e-12,
    "best": "Hypothesis A",
    "exact": "1/3",
    "counterexample": None,
    "stationary": [5 / 6, 1 / 6],
    "equilibria": [[[1.0, 0.0], [1.0, 0.0]], [[0.0, 1.0], [0.0, 1.0]]],
    "backdoor": ["age", "sex"],
    "order": ["a", "b"],
    "pure_equilibria": [["up", "left"], ["down", "right"]],
    "backdoor_paths": ["x ← a → y", "x ← b → y"],
    "chains": {"mine": ["halting", "mine"]},
}


@pytest.mark.parametrize(
    "stated",
    [
        {"posteriors": {"A": 0.66}},
        {"posteriors": {"A": 0.659, "B": "34%"}},
        {"posteriors.A": "27/41"},
        {"posteriors.v1.2": 0},
        {"valid": True, "count": 12.0, "counterexample": None},
        {"best": "hypothesis  a"},
        {"exact": 0.333},
        {"stationary": [0.83, 0.17], "stationary.0": 0.8},
        {"equilibria": [[[0, 1], [0, 1]], [[1, 0], [1, 0]]]},
        {"backdoor": ["sex", "age"]},
        {"pure_equilibria": [["down", "right"], ["up", "left"]]},
        {"backdoor_paths": ["x ← b → y", "x ← a → y"]},
    ],
)
def test_what_agrees_is_not_flagged(stated):
    assert disagreements(stated, RESULT) == []


@pytest.mark.parametrize(
    "stated",
    [
        {"posteriors": {"A": 0.65}},
        {"posteriors.A": 1},
        {"posteriors.B": 0.3},
        {"posteriors.A": 10**400},
        {"posteriors": [0.66, 0.34]},
        {"valid": False},
        {"valid": 1},
        {"count": 12.4},
        {"tiny": 9e-12},
        {"exact": 0.5},
        {"counterexample": {"p": True}},
        {"stationary": [0.17, 0.83]},
        {"equilibria": [[[1, 0], [1, 0]]]},
        {"equilibria": [[[1, 0], [0, 1]], [[0, 1], [1, 0]]]},
        {"backdoor": ["age", "age"]},
        {"order": ["b", "a"]},
        {"pure_equilibria": [["left", "up"], ["down", "right"]]},
        {"chains": {"mine": ["mine", "halting"]}},
    ],
)
def test_what_disagrees_is_flagged(stated):
    (warning,) = disagreements(stated, RESULT)
    assert "works out to" in warning


def test_a_warning_names_the_field_and_both_values():
    assert disagreements({"posteriors": {"A": 0.9, "C": 0.1}}, RESULT) == [
        "The stated posteriors.A is 0.9, but it works out to 0.658537.",
        "The stated posteriors.C was not checked, since the result has no such field; it has A, B, v1.2.",
    ]
