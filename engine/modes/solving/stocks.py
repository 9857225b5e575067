"""Stocks and flows: their course over time, the links that their formulas imply, and their Modelica."""

import math
import re
import unicodedata
from collections.abc import Iterable

from pydantic import Field

from deepthink.engine.modes.mode import Part, wrong
from deepthink.engine.modes.solving.fields import Amount, Name, known, one_word
from deepthink.engine.modes.solving.graphs import Graph, round_trip
from deepthink.engine.modes.solving.numbers import figure
from deepthink.engine.modes.solving.syntax import Formula, parse
from deepthink.engine.modes.solving.values import FUNCTIONS, Values, compiled

_NUDGE = 1e-6
_MODELICA_WORDS = """
algorithm and annotation block break class connect connector constant constrainedby der discrete each else
elseif elsewhen encapsulated end enumeration equation expandable extends external false final flow for
function if import impure in initial inner input loop model not operator or outer output package parameter
partial protected public pure record redeclare replaceable return stream then true type when while within
Real Integer Boolean String System mod
"""


class Flow(Part):
    name: Name
    rate: Formula = Field(description="A formula of stocks, flows, variables, parameters and `time`.")
    source: Name | None = Field(None, description="The stock that it drains.")
    target: Name | None = Field(None, description="The stock that it fills.")


class StockModel(Part):
    stocks: dict[Name, Amount] = Field(min_length=1, max_length=30, description="Their levels at the start.")
    flows: list[Flow] = Field(min_length=1, max_length=60)
    variables: dict[Name, Formula] = Field({}, max_length=60)
    parameters: dict[Name, Amount] = Field({}, max_length=100)
    duration: float = Field(10, ge=1e-9, le=1e12)


class Dynamics:
    def __init__(self, model: StockModel) -> None:
        self._model = model
        self._spelling = _spelled(_declared(model)) | {"time": "time"}
        texts = {name: (text, f"model.variables.{name}") for name, text in model.variables.items()}
        texts |= {
            each.name: (each.rate, f"model.flows.{index}.rate") for index, each in enumerate(model.flows)
        }
        self._fields = {name: field for name, (_, field) in texts.items()}
        terms = {name: parse(text, field) for name, (text, field) in texts.items()}
        self._needs = {name: term.names() for name, term in terms.items()}
        for name, needs in self._needs.items():
            known(self._fields[name], needs, self._spelling, "names")
        graph = Graph.of_needs(self._needs)
        if cycles := graph.cycles(1):
            raise wrong(self._fields[cycles[0][0]], f"{round_trip(cycles[0])} is a loop with no stock in it")
        self._formulas = {
            name: compiled(terms[name], self._fields[name], self._spelling)
            for name in graph.order()
            if name in terms
        }
        self._signs = {
            stock: [
                (each.name, sign)
                for each in model.flows
                for end, sign in ((each.target, 1), (each.source, -1))
                if end == stock
            ]
            for stock in model.stocks
        }

    def course(self, steps: int) -> list[dict[str, float]]:
        """Every value at every step, by the classical Runge-Kutta method."""
        stride = self._model.duration / steps
        states = [self._state(self._model.stocks, 0)]
        for step in range(1, steps + 1):
            now = states[-1]
            slopes = [self._slopes(now)]
            for share in (0.5, 0.5, 1):
                levels = {stock: now[stock] + share * stride * slope for stock, slope in slopes[-1].items()}
                slopes.append(self._slopes(self._state(levels, now["time"] + share * stride)))
            a, b, c, d = slopes
            levels = {
                each: now[each] + stride * (a[each] + 2 * b[each] + 2 * c[each] + d[each]) / 6 for each in a
            }
            states.append(self._state(levels, self._model.duration * step / steps))
        return states

    def links(self, states: Iterable[Values]) -> dict[tuple[str, str], list[int]]:
        """The signs that each link takes in these states, the earliest first."""
        links: dict[tuple[str, str], list[int]] = {}
        for state in states:
            for name, needs in self._needs.items():
                for cause in needs:
                    is_moving = cause != "time" and cause not in self._model.parameters
                    sign = is_moving and self._sign(name, cause, state)
                    if sign and sign not in links.setdefault((cause, name), []):
                        links[cause, name].append(sign)
        return links | {(flow, stock): [sign] for stock, signs in self._signs.items() for flow, sign in signs}

    def modelica(self) -> str:
        model, spelt = self._model, self._spelling
        lines = [
            "model System",
            *(
                f"  parameter Real {spelt[name]} = {float(value)!r};"
                for name, value in model.parameters.items()
            ),
            *(
                f"  Real {spelt[name]}(start = {float(level)!r}, fixed = true);"
                for name, level in model.stocks.items()
            ),
            *(f"  Real {spelt[name]};" for name in self._formulas),
            "equation",
            *(f"  {spelt[name]} = {_unbracketed(each.modelica)};" for name, each in self._formulas.items()),
        ]
        for stock, signs in self._signs.items():
            change = " ".join(f"{'+' if sign > 0 else '-'} {spelt[flow]}" for flow, sign in signs)
            lines.append(f"  der({spelt[stock]}) = {change.removeprefix('+ ') or 0};")
        lines += [
            f"  annotation(experiment(StartTime = 0, StopTime = {float(model.duration)!r}));",
            "end System;",
        ]
        return "\n".join(lines) + "\n"

    def _state(self, levels: Values, time: float) -> dict[str, float]:
        state = {**self._model.parameters, **levels, "time": time}
        for name in self._formulas:
            state[name] = self._value(name, state)
        if lost := [name for name, value in state.items() if not math.isfinite(value)]:
            field = self._fields.get(lost[0], f"model.stocks.{lost[0]}")
            raise wrong(field, f"it is undefined or too large at time {figure(time)}")
        return state

    def _value(self, name: str, state: Values) -> float:
        try:
            return float(self._formulas[name].value(state))
        except (ArithmeticError, ValueError):
            return math.nan

    def _slopes(self, state: Values) -> dict[str, float]:
        return {
            stock: sum(sign * state[flow] for flow, sign in signs) for stock, signs in self._signs.items()
        }

    def _sign(self, name: str, cause: str, state: Values) -> int:
        nudged = {**state, cause: state[cause] + _NUDGE * (abs(state[cause]) or 1)}
        change = self._value(name, nudged) - state[name]
        return (change > 0) - (change < 0) if abs(change) > 1e-13 * abs(state[name]) else 0


def _declared(model: StockModel) -> list[str]:
    fields = [
        (name, f"model.{part}.{name}")
        for part in ("stocks", "variables", "parameters")
        for name in getattr(model, part)
    ]
    fields += [(each.name, f"model.flows.{index}.name") for index, each in enumerate(model.flows)]
    names: list[str] = []
    for name, field in fields:
        one_word(field, name)
        if name in names or name == "time":
            raise wrong(field, f"the name {name} is taken")
        names.append(name)
    for index, flow in enumerate(model.flows):
        known(f"model.flows.{index}.source", [flow.source], model.stocks, "stocks")
        known(f"model.flows.{index}.target", [flow.target], model.stocks, "stocks")
        if flow.source == flow.target:
            raise wrong(f"model.flows.{index}", "a flow needs a source or a target, and they must differ")
    return names


def _spelled(names: list[str]) -> dict[str, str]:
    """Modelica's names are ASCII, and none is a word of the language."""
    taken, spelling = {*_MODELICA_WORDS.split(), *FUNCTIONS, "time"}, {}
    for name in sorted(names, key=lambda name: not name.isascii()):
        letters = unicodedata.normalize("NFKD", name.replace("ß", "ss")).encode("ascii", "ignore").decode()
        stem = re.sub(r"^(?![A-Za-z])", "x", re.sub(r"\W", "", letters))
        spelt, number = stem, 0
        while spelt in taken:
            number += 1
            spelt = f"{stem}_{number}"
        taken.add(spelt)
        spelling[name] = spelt
    return spelling


def _unbracketed(written: str) -> str:
    return written[1:-1] if written.startswith("(") else written
