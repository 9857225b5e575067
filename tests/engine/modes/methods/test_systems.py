import math
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from deepthink.engine.errors import InputError
from deepthink.engine.modes.modes import solved
from deepthink.engine.modes.solving.data import shipped

# `a+b` is a positive link, and `a-~b` a negative one with a delay.
ARCHETYPES = {
    "fixes that fail": "symptom+fix fix-symptom fix+~harm harm+symptom",
    "shifting the burden": "symptom+quick quick-symptom symptom+~cure cure-symptom quick+habit habit-cure",
    "limits to growth": "effort+size size+effort size+crowding crowding-~size",
    "success to the successful": "share+ours ours+wins wins+share share-theirs theirs+gains gains-share",
    "tragedy of the commons": "a+gain gain+a b+profit profit+b a+total b+total "
    "total-~yield yield+gain yield+profit",
    "escalation": "lead-fear fear+arms arms+lead lead+dread dread+guns guns-lead",
    "accidental adversaries": "a+help help+b b+aid aid+a a+push push+a push-b b+shove shove+b shove-a",
    "growth and underinvestment": "ads+demand demand+ads demand-service service+demand "
    "service-need need+~plant plant+service",
}


def system(text):
    links = [
        {"cause": source, "effect": target, "polarity": sign, "delayed": bool(delay)}
        for source, sign, delay, target in re.findall(r"(\w+)([+-])(~?)(\w+)", text)
    ]
    return solved("systemsthinking", {"links": links}).result


@pytest.mark.parametrize("name", [each["name"] for each in shipped("archetypes")["archetypes"]])
def test_each_archetype_is_matched_and_no_other(name):
    for links in (ARCHETYPES[name].split(), ARCHETYPES[name].split()[::-1]):
        found = system(" ".join(links))["archetypes"]
        assert [each["name"] for each in found] == [name]
        assert found[0]["warning_signs"] and found[0]["remedies"]


def test_without_its_delay_an_archetype_is_only_possible():
    found = system(ARCHETYPES["fixes that fail"].replace("~", ""))
    assert [each["name"] for each in found["possible_archetypes"]] == ["fixes that fail"]
    assert system("a+b b-a a+c c-a")["archetypes"] == []


@given(
    st.dictionaries(st.tuples(*[st.sampled_from("abcd")] * 2), st.sampled_from("+-"), min_size=1),
    st.sampled_from("abcd"),
)
def test_polarity_is_the_product_of_signs_whichever_way_a_variable_is_measured(signs, flipped):
    def written(flip):
        return " ".join(
            a + "+-"[(sign == "-") ^ (a == flip) ^ (b == flip)] + b for (a, b), sign in signs.items()
        )

    loops = system(written(None))["loops"]
    for loop in loops:
        names = loop["variables"]
        product = math.prod(int(signs[names[at - 1], name] + "1") for at, name in enumerate(names))
        assert loop["polarity"] == {1: "reinforcing", -1: "balancing"}[product]
    assert system(written(flipped))["loops"] == loops


LOGISTIC = {
    "stocks": {"herd": 10},
    "flows": [
        {"name": "births", "rate": "r * herd", "target": "herd"},
        {"name": "deaths", "rate": "r * herd * crowding", "source": "herd"},
    ],
    "variables": {"crowding": "herd / room"},
    "parameters": {"r": 0.5, "room": 1000},
}


def test_logistic_growth_follows_its_formula_and_shows_its_loops():
    link = {"cause": "crowding", "effect": "deaths", "polarity": "-"}
    solution = solved("systemsthinking", {"model": LOGISTIC, "links": [link]})
    assert solution.result["final"]["herd"] == approx(1000 / (1 + 99 * math.exp(-5)))
    assert (solution.result["reinforcing"], solution.result["balancing"]) == (1, 2)
    assert {each["name"] for each in solution.result["archetypes"]} == {"limits to growth"}
    assert "opposite sign" in solution.warnings[0]


def test_modelica_has_legal_names_and_an_equation_for_each_unknown():
    rate = "if(time < 1 & größe > 0, -end^2, min(1, 2, größe - 3))"
    flows = [{"name": "flow", "rate": rate, "source": "größe"}]
    model = {"stocks": {"größe": 5, "水": 0}, "flows": flows, "parameters": {"end": 2}}
    assert solved("systemsthinking", {"model": model}).modelica.splitlines() == [
        "model System",
        "  parameter Real end_1 = 2.0;",
        "  Real grosse(start = 5.0, fixed = true);",
        "  Real x(start = 0.0, fixed = true);",
        "  Real flow_1;",
        "equation",
        "  flow_1 = if ((time < 1.0) and (grosse > 0.0)) then (-(end_1 ^ 2.0)) "
        "else min(1.0, min(2.0, (grosse - 3.0)));",
        "  der(grosse) = - flow_1;",
        "  der(x) = 0;",
        "  annotation(experiment(StartTime = 0, StopTime = 10.0));",
        "end System;",
    ]


@pytest.mark.parametrize(
    "crowding", ["deaths", "herd / rom", "1 / (herd - 10)", "herd > 1", "open(herd)", "sqrt(-herd)"]
)
def test_a_bad_formula_names_its_field(crowding):
    with pytest.raises(InputError, match=r"\(model.variables.crowding:"):
        solved("systemsthinking", {"model": LOGISTIC | {"variables": {"crowding": crowding}}})


def test_a_model_too_fast_for_the_steps_is_said_to_be_rough():
    flows = [
        {"name": "push", "rate": "-900 * x", "target": "v"},
        {"name": "move", "rate": "v", "target": "x"},
    ]
    assert (
        "rough"
        in solved("systemsthinking", {"model": {"stocks": {"x": 1, "v": 0}, "flows": flows}}).warnings[0]
    )
