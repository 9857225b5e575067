"""Input for `fuzz.py` that is made up and not damaged: formulas, the modes' inputs, and scraps of replies."""

import copy
import json
from functools import partial

from deepthink.engine.modes.modes import every_mode

LEAVES = str.split("x y n p q x y n 0 1 2 -1 0.5 1e3 1e-400 1e308 pi oo e true false")
SIGNS = str.split("+ - * / // % ^ = != < <= > & | -> <-> xor")
FUNCTIONS = str.split(
    "sqrt abs log exp sin tan asin floor factorial gamma binomial min max if sum count distinct diff "
    "integrate limit prime sign re P T O"
)
FRAMES = ["~{}", "-{}", "{}!", "{}²", "[]{}", "(forall x: {})", "(exists y: {})"]
ODD = [0, 1, -1, 2, 0.5, 1e-300, 1e30, 10**9, True, None, "", " ", "a.b", "1/3", "time", "é\n<", [], {}, [[]]]
PIECES = [
    *"019.,/-e$%²٣½()[]{}\"':= \n\0AİſT",
    *("1,234", "e999", "```", "**", "million", "yes", "false", "NaN", "null", "0x", "1_", "08"),
    *("Answer: ", "\\boxed{", "\\frac{", "<think>", "</think>", "9" * 3990, "[" * 1500),
    *("Winner: ", "tie", '"winner": ', ">>> ", "f(2)", " -> ", "assert ", "def f(x):", "print("),
]
WITH_FORMULAS = {
    "formallogic": {"premises": ["?", "?"], "conclusion": "?"},
    "deductive": {"premises": ["?"], "steps": ["?"], "conclusion": "?"},
    "modal": {"worlds": {"w": ["p"]}, "formulas": ["?"]},
    "constraint": {"variables": [{"names": ["x", "y", "n", "p", "q"]}], "constraints": ["? < ?", "?"]},
    "optimization": {
        "variables": [{"names": ["x", "y", "n"], "min": 0, "max": 3}],
        "goal": "maximize",
        "objective": "?",
    },
    "counterfactual": {
        "equations": {"z": "?"},
        "observed": dict.fromkeys("xy", 2),
        "interventions": {"x": 0},
    },
    "mathematics": {"given": ["x > ?"], "steps": ["? = ?"]},
    "physics": {"quantities": {"x": "2 m", "y": "s", "n": 3, "p": "1 ?"}, "equations": ["? = ?"]},
    "engineering": {
        "quantities": {"x": "2 m", "y": "s", "n": 0},
        "compute": [{"name": "z", "formula": "?"}],
    },
    "inductive": {"rule": "?", "cases": [{"values": {"x": 0, "y": 2.5, "n": 7, "p": True, "q": "a"}}]},
    "algorithmic": {"recurrence": "T(n) = T(n - 1) + ?", "base": {"0": 1}, "claimed": "?"},
    "recursive": {"function": {"arguments": ["x", "y", "n"], "cases": [{"when": "?", "calls": [["?"] * 3]}]}},
    "systemsthinking": {
        "model": {"stocks": {"x": 1, "y": 0, "n": 2}, "flows": [{"name": "f", "rate": "?", "source": "x"}]}
    },
}
# What the modes' own examples do not show.
FURTHER = [
    ("physics", {"tensor_equations": ["F^a = ? u^a", "A_i = ?"]}),
    ("physics", {"conserved": {"quantity": "?", "rates": {"x": "?"}}}),
    ("algorithmic", {"recurrence": "T(n) = 2*T(?) + n", "base": {"1": 1}}),
    (
        "mathematics",
        {
            "proof": [
                {"id": "a", "kind": "supposition", "formula": "?"},
                {"id": "b", "rests_on": ["a"], "formula": "?", "discharges": ["a"], "contradicts": ["a"]},
            ]
        },
    ),
    (
        "gametheory",
        {
            "tree": [
                {"id": "a", "player": "one", "moves": {"in": "b", "out": "c"}},
                {"id": "b", "chances": {"up": 1}, "moves": {"up": "c"}},
                {"id": "c", "payoffs": [1]},
            ],
            "coalitions": [{"members": ["one"], "value": 2}],
        },
    ),
    (
        "scientificmethod",
        {
            "test": "proportions",
            "groups": [{"successes": 1, "size": 9}, {"successes": 5, "size": 9}],
            "plan": {"effect": 0.2, "baseline": 0.3},
        },
    ),
    ("scientificmethod", {"test": "independence", "groups": [{"counts": [1, 2]}] * 2, "plan": {"effect": 1}}),
    ("scientificmethod", {"test": "correlation", "groups": [{"values": [1, 2, 4]}, {"values": [3, 2, 1]}]}),
    ("temporal", {"intervals": [{"name": "a", "start": 1, "end": 2}, {"name": "b", "duration": 3}]}),
]


def formula(chance, depth=2):
    kind = chance.random()
    if not depth or kind < 0.3:
        return chance.choice(LEAVES)
    inner = partial(formula, chance, depth - 1)
    if kind < 0.65:
        return f"({inner()} {chance.choice(SIGNS)} {inner()})"
    if kind < 0.9:
        return (
            f"{chance.choice(FUNCTIONS)}({', '.join(inner() for _ in range(chance.choice([1, 1, 2, 3, 4])))})"
        )
    return chance.choice(FRAMES).format(inner())


def filled(data, chance):
    first, *rest = json.dumps(data).split("?")
    return json.loads(first + "".join(formula(chance) + each for each in rest))


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


def mutated(data, chance):
    for _ in range(chance.randint(1, 3)):
        if not (every := list(places(data))):
            break
        (holder, key), move = chance.choice(every), chance.random()
        alike = [each[at] for each, at in every if type(each[at]) is type(holder[key])]
        if move < 0.2:
            del holder[key]
        elif move < 0.3 and isinstance(holder, list):
            holder.append(copy.deepcopy(holder[key]))
        else:
            holder[key] = copy.deepcopy(chance.choice(alike if move < 0.65 else ODD))
    return data


def with_formulas(chance):
    mode, data = chance.choice([*WITH_FORMULAS.items(), *FURTHER[:4]])
    return json.dumps([mode, filled(data, chance)])


def odd_input(chance):
    mode, data = chance.choice([*((name, each.example) for name, each in every_mode().items()), *FURTHER[4:]])
    return json.dumps([mode, mutated(filled(data, chance), chance)])


def scraps(chance):
    return "".join(chance.choices(PIECES, k=chance.randint(1, 12)))
