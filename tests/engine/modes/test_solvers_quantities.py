"""Mathematics, physics and engineering, against textbook values and brute force."""

import numpy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from deepthink.engine.errors import InputError
from deepthink.engine.modes.modes import solved

few = settings(max_examples=20)
small = st.integers(-3, 3)


@pytest.mark.parametrize(
    ("conditions", "step", "holds"),
    [
        ([], "(a + b)^2 = a^2 + b^2", False),
        ([], "sin(x)^2 + cos(x)^2 = 1", True),
        ([], "diff(e^(2x), x) = 2e^(2x)", True),
        ([], "sum(k, k, 1, n) = n*(n + 1)/2", True),
        ([], "integrate(x^2, x, 0, 1) = 1/2", False),
        ([], "limit(sin(x)/x, x, 0) = 1", True),
        ([], "a^2 + b^2 >= 2a*b", True),
        ([], "I^2 = -1", False),
        ([], "exp(-200) > 0", True),
        ([], "exp(-200) = 0", False),
        ([], "(x - 1000.5)^2 > 0", False),
        ([], "exp(x) >= 1 + x", None),
        ([], "1/0 = 1", None),
        ([], "sqrt(x^2) = x", False),
        (["x > 0"], "sqrt(x^2) = x", True),
        (["x^2 = 4"], "x = 2", False),
        (["exp(x) = 2"], "x = log(2)", True),
        (["sin(x) = 0"], "x = 0", False),
        (["x*y = x"], "y = 1", False),
    ],
)
def test_a_step(conditions, step, holds):
    assert solved("mathematics", {"given": conditions, "steps": [step]}).result["correct"] is holds


def test_the_first_wrong_line_is_found():
    steps = ["(x + 1)^2 - 1", "= x^2 + 2x + 1 - 1", "x^2 + 2x", "x*(x + 1)"]
    assert solved("mathematics", {"steps": steps}).result["first_error"] == 4


def test_what_variables_range_over_matters():
    step = {"steps": ["n^2 >= n"]}
    assert solved("mathematics", step).result["correct"] is False
    assert solved("mathematics", step | {"variables": {"n": "integer"}}).result["correct"] is True
    assert (
        solved("mathematics", {"imaginary_unit": "i", "steps": ["e^(i*pi) = -1"]}).result["correct"] is True
    )


@few
@given(small, small, st.sampled_from([0, 0, 1]), st.sampled_from([0, 0, -1]))
def test_an_expansion_is_right_only_with_the_right_coefficients(a, b, slip, other_slip):
    step = f"(x + {a})*(x + {b}) = x^2 + {a + b + slip}*x + {a * b + other_slip}"
    (found,) = solved("mathematics", {"steps": [step]}).result["steps"]
    assert found["holds"] == (slip == other_slip == 0)
    assert found["holds"] or slip * found["counterexample"]["x"] + other_slip != 0


def proved(*statements):
    return solved(
        "mathematics", {"proof": [{"id": str(number), **each} for number, each in enumerate(statements, 1)]}
    )


def assumed(formula, kind="assumption"):
    return {"formula": formula, "kind": kind}


BY_CONTRADICTION = [
    assumed("p -> q"),
    assumed("~q"),
    assumed("p", "supposition"),
    {"formula": "false", "rests_on": ["1", "2", "3"]},
]


def test_a_proof_by_contradiction_is_verified_and_traced():
    result = proved(*BY_CONTRADICTION, {"formula": "~p", "rests_on": ["4"], "discharges": ["3"]}).result
    assert (result["rigour"], result["gaps"]) == ("verified", [])
    assert result["assumptions"] == {"1": ["1", "4", "5"], "2": ["2", "4", "5"]}


@pytest.mark.parametrize(
    ("statements", "rigour", "problem"),
    [
        (
            [*BY_CONTRADICTION, {"formula": "r", "rests_on": ["4"]}],
            "flawed",
            "still rests on the supposition 3",
        ),
        (
            [*BY_CONTRADICTION, {"formula": "r", "rests_on": ["4"], "discharges": ["3"]}],
            "flawed",
            "does not follow from 4",
        ),
        ([{"rests_on": ["2"]}, {"rests_on": ["1"]}], "flawed", "rests on itself, by 1 → 2 → 1"),
        (
            [assumed("x > 1"), assumed("x < 0"), {"formula": "x = 7", "rests_on": ["1", "2"]}],
            "flawed",
            "contradicts 2",
        ),
        (
            [{"rests_on": ["lemma"], "rule": "substitution"}],
            "flawed",
            "cites lemma, which is not in the proof",
        ),
        (
            [assumed("p"), {"text": "Clearly it holds.", "rests_on": ["1"]}],
            "informal",
            "says “Clearly” in place of a reason",
        ),
        ([assumed("p")], "informal", "is the conclusion, and is taken as given"),
        (
            [assumed("p"), assumed("P(a)"), {"formula": "P(b)", "rests_on": ["2"], "rule": "induction"}],
            "justified",
            "is not used for the conclusion",
        ),
    ],
)
def test_gaps(statements, rigour, problem):
    result = proved(*statements).result
    assert (result["rigour"], result["gaps"][0]["problem"]) == (rigour, problem)


def test_a_proof_in_words_says_that_only_its_structure_was_checked():
    assert not proved(
        {"text": "n is even.", "kind": "assumption"}, {"rests_on": ["1"], "rule": "squaring"}
    ).computed


def computed(formula, unit, **quantities):
    wanted = [{"name": "answer", "formula": formula, "unit": unit}]
    return solved("physics", {"quantities": quantities, "compute": wanted}).result["values"]["answer"]


@pytest.mark.parametrize(
    ("formula", "unit", "quantities", "value"),
    [
        ("2*pi*sqrt(l/g)", "s", {"l": "100 cm", "g": "9.81 m/s²"}, 2.00607),
        ("n*R*T/V", "kPa", {"n": "1 mol", "R": "8.314 J/mol K", "T": "0 °C", "V": "22.4 L"}, 101.3826),
        (
            "m*c*(hot - cold)",
            "kJ",
            {"m": "2 kg", "c": "4.18 kJ/(kg*degC)", "hot": "212 °F", "cold": "20 degC"},
            668.8,
        ),
        ("T", "degF", {"T": "-40 °C"}, -40),
        ("E/I", "ohm", {"E": "12 V", "I": "3 mA"}, 4000),
        ("lambda*sin(angle)", "nm", {"lambda": "0.5 µm", "angle": "30°"}, 250),
    ],
)
def test_values_with_units(formula, unit, quantities, value):
    assert computed(formula, unit, **quantities)["value"] == approx(value, rel=1e-5)


def test_a_unit_of_the_wrong_dimension_gives_no_value():
    assert computed("m*v", "J", m="1 kg", v="1 m/s") is None


@pytest.mark.parametrize("text", ["9**9**9 m", "2 m^(9^9^9)", "3 dB", "5 furlongz", "1,200 kg", "1e999 m"])
def test_a_bad_quantity_is_refused(text):
    with pytest.raises(InputError, match=r"quantities\.x"):
        computed("x", "", x=text)


def test_equations_are_checked_for_dimensions_and_then_values():
    quantities = {"E": "J", "m": "2 kg", "v": "3 m/s", "p": "6 N s", "t": "s", "F": "N"}
    equations = ["E = m*v^2", "E = m*v", "p - m*v = 0", "p = 2*m*v", "F = diff(p, t)", "exp(t) = 1"]
    found = solved("physics", {"quantities": quantities, "equations": equations}).result["equations"]
    assert [each["consistent"] for each in found] == [True, False, True, True, True, False]
    assert [each["holds"] for each in found] == [None, None, True, False, None, None]


@few
@given(*[st.integers(0, 2)] * 2, st.integers(-2, 0))
def test_dimensions_agree_with_counting_exponents(a, b, c):
    quantities = {"E": "eV", "F": "lbf", "v": "knot", "t": "hour"}
    result = solved("physics", {"quantities": quantities, "equations": [f"E = F^{a}*v^{b}/t^({c})"]}).result
    assert result["consistent"] == ((a, a + b, -2 * a - b - c) == (1, 2, -2))


@pytest.mark.parametrize(
    ("equation", "more", "rank"),
    [
        ("G_{mu nu} + L g_{mu nu} = 8 pi T_{mu nu}", {}, 2),
        (r"\nabla_\mu T^{\mu\nu} = 0", {}, 1),
        ("R = g^{ab} (R_{ab} - S_{ba})", {}, 0),
        ("A^a = B_a", {}, None),
        ("s = A^a B_a C^a D_a", {}, None),
        ("x_i = A_ij y_j", {}, None),
        ("x_i = A_ij y_j", {"cartesian": True}, 1),
        ("F^a = G^a", {"ranks": {"F": 2}}, None),
    ],
)
def test_tensor_ranks(equation, more, rank):
    assert (
        solved("physics", {"tensor_equations": [equation], **more}).result["tensor_equations"][0]["rank"]
        == rank
    )


@pytest.mark.parametrize(
    ("force", "is_conserved", "rate"), [("-k*x", True, "0"), ("-k*x - b*v", False, "-b*v**2")]
)
def test_a_springs_energy_is_conserved_only_without_friction(force, is_conserved, rate):
    conserved = {"quantity": "m*v^2/2 + k*x^2/2", "rates": {"x": "v", "v": f"({force})/m"}}
    assert solved("physics", {"conserved": conserved}).result == {
        "conserved": is_conserved,
        "rate_of_change": rate,
    }


def traded(weights, scores, better="higher"):
    criteria = [
        {"name": name, "weight": weight, "better": better}
        for name, weight in zip("abc", weights, strict=True)
    ]
    options = [
        {"name": str(index), "scores": dict(zip("abc", row, strict=True))} for index, row in enumerate(scores)
    ]
    return solved("engineering", {"criteria": criteria, "options": options}).result


def test_a_weighted_sum():
    scores = [[8, 4, 6], [6, 9, 5], [5, 4, 5]]
    result = traded([0.5, 0.3, 0.2], scores)
    assert (result["totals"], result["dominated"]) == ({"1": 6.7, "0": 6.4, "2": 4.7}, ["2"])
    assert traded([0.5, 0.3, 0.2], scores, "lower")["winner"] == "2"


@few
@given(
    st.tuples(*[st.integers(1, 5)] * 3),
    st.lists(st.tuples(*[st.integers(0, 9)] * 3), min_size=2, max_size=4, unique=True),
)
def test_sensitivity_agrees_with_sweeping_a_weight(weights, scores):
    result = traded(weights, scores)
    flips = [each for each in result["sensitivity"] if each["criterion"] == "a"]
    low = max((each["flips_at"] for each in flips if each["flips_at"] < each["weight"]), default=0)
    high = min((each["flips_at"] for each in flips if each["flips_at"] > each["weight"]), default=1)
    for share in numpy.arange(0.0037, 1, 0.01) if result["winner"] else ():
        totals = numpy.array(scores) @ [
            share,
            *((1 - share) * each / sum(weights[1:]) for each in weights[1:]),
        ]
        assert (str(totals.argmax()) == result["winner"]) == (low < share < high)


def test_failures_are_ranked_and_a_grave_one_is_named():
    ratings = {"leak": (5, 6, 4), "fire": (10, 1, 2), "jam": (8, 5, 3)}
    failures = [
        dict(zip(("severity", "occurrence", "detection"), each, strict=True), name=name)
        for name, each in ratings.items()
    ]
    solution = solved("engineering", {"failures": failures})
    assert list(solution.result["priority_numbers"].items()) == [("jam", 120), ("leak", 120), ("fire", 20)]
    assert solution.findings[0].startswith("fire")


@pytest.mark.parametrize(
    ("mode", "data", "cause"),
    [
        ("physics", {"tensor_equations": ["A^a = B_"]}, "tensor_equations.0"),
        ("formallogic", {"conclusion": "x = " + "*".join(["1e1000"] * 6)}, "digits"),
        ("counterfactual", {"equations": {"y": "1e999"}, "interventions": {"y": 0.5}}, "equations.y"),
    ],
)
def test_a_stray_index_or_a_runaway_number_is_refused(mode, data, cause):
    with pytest.raises(InputError, match=cause):
        solved(mode, data)


@pytest.mark.parametrize(
    ("step", "holds"),
    [
        ("integrate(sin(x)*cos(x), x) = -cos(x)^2/2", True),
        ("x^2 + C = 2*integrate(x, x)", True),
        ("integrate(x*exp(x), x) = x*exp(x) - integrate(exp(x), x) + 7", True),
        ("integrate(2x, x) = x^3 + C", False),
        ("diff(integrate(2x, x), x) = 2x + 5", False),
        ("integrate(2x, x, 0, t) = t^2 + 1", False),
    ],
)
def test_an_indefinite_integral_is_known_up_to_a_constant(step, holds):
    assert solved("mathematics", {"steps": [step]}).result["correct"] is holds


def test_a_step_that_was_meant_otherwise_gets_a_hint():
    solving = ["2x + 3 = 7", "2x = 4", "x = 2"]
    assert "move it to `given`" in solved("mathematics", {"steps": solving}).warnings[-1]
    assert solved("mathematics", {"given": solving[:1], "steps": solving[1:]}).warnings == []
    assert "`imaginary_unit`" in solved("mathematics", {"steps": ["e^(i*pi) = -1"]}).warnings[-1]


def test_a_large_whole_number_is_told_in_full():
    meeting = {"name": "a", "start": 1700000002, "end": 1700000001}
    conflict = solved("temporal", {"intervals": [meeting]}).result["conflict"]
    assert conflict == ["a starts at 1700000002", "a ends at 1700000001"]
