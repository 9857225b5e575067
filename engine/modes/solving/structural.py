"""Structural equations: what was so, and what would have been under an intervention.

Where every background variable is observed, the equations are simply worked through. Otherwise z3 infers what
the observations say about the background, which the actual and the imagined world share.
"""

import math
from collections.abc import Mapping
from typing import Any

from deepthink.engine.modes.mode import wrong
from deepthink.engine.modes.solving.fields import one_word
from deepthink.engine.modes.solving.graphs import Graph, round_trip
from deepthink.engine.modes.solving.numbers import figure, fraction
from deepthink.engine.modes.solving.syntax import COMPARISONS, parse
from deepthink.engine.modes.solving.wording import listed

Value = bool | int | float
World = dict[str, Value | None]

_LARGEST = 1e300
_JOINING = ("&", "|", "~", "xor", "->", "<->", "true", "false")


class StructuralModel:
    """In a `World`, None is a value that the observations leave open."""

    def __init__(self, equations: Mapping[str, str], observed: Mapping[str, Value]) -> None:
        one_word("equations", *equations)
        self._terms = {name: parse(text, f"equations.{name}") for name, text in equations.items()}
        self._observed = observed
        self.graph = Graph.of_needs({name: term.names() for name, term in self._terms.items()})
        if cycles := self.graph.cycles(1):
            raise wrong("equations", f"they go round in a circle, {round_trip(cycles[0])}")
        self.order = self.graph.order()
        self.background = [name for name in self.order if name not in equations]
        self._truths = self._true_or_false()

    def world(self, changes: Mapping[str, Value]) -> World:
        if not all(name in self._observed for name in self.background):
            return self._inferred(changes)
        world = self._worked_through(changes)
        for name, seen in self._observed.items() if not changes else ():
            if not math.isclose(value := world[name] or 0, seen, rel_tol=1e-6, abs_tol=1e-12):
                raise wrong(f"observed.{name}", f"the equations make it {figure(value)}")
        return world

    def _true_or_false(self) -> set[str]:
        """Conditions, background variables that are tested or seen as true or false, and copies of either."""
        terms = self._terms
        tested = {name for name, value in self._observed.items() if isinstance(value, bool)}
        for part in (part for term in terms.values() for part in term.walk()):
            tests = part.parts if part.kind in _JOINING else part.parts[:1] if part.text == "if" else ()
            tested |= {each.text for each in tests if each.kind == "name"}
        originals: dict[str, str] = {}
        for name in self.order:
            is_copy = name in terms and terms[name].kind == "name"
            originals[name] = originals[terms[name].text] if is_copy else name
        truths = {originals.get(name) for name in tested}.intersection(self.background)
        truths -= {originals.get(name) for name, value in self._observed.items() if value not in (0, 1)}
        truths |= {name for name, term in terms.items() if term.kind in (*_JOINING, *COMPARISONS)}
        return {name for name in self.order if originals[name] in truths}

    def _shown(self, name: str, value: Value) -> Value:
        return bool(value) if name in self._truths and value in (0, 1) else value

    def _worked_through(self, changes: Mapping[str, Value]) -> World:
        from deepthink.engine.modes.solving.expressions import exact, quantity

        values = {name: exact(self._observed[name]) for name in self.background}
        for name in self.order:
            if name in changes:
                values[name] = exact(changes[name])
            elif name in self._terms:
                value = quantity(self._terms[name], f"equations.{name}", values)
                if not (value.is_number and value.is_real):
                    raise wrong(f"equations.{name}", f"it has no real value: it comes to {value}")
                if abs(value) > _LARGEST:
                    raise wrong(f"equations.{name}", "its value is too large")
                values[name] = value if value.is_Rational else value.evalf(30)
        return {
            name: self._shown(name, int(values[name]) if values[name].is_Integer else float(values[name]))
            for name in self.order
        }

    def _inferred(self, changes: Mapping[str, Value]) -> World:
        import z3

        from deepthink.engine.modes.solving.formulas import constant, value_in
        from deepthink.engine.modes.solving.satisfying import Checker

        shared = {name: z3.Real(name) for name in self.background}
        ranges = [
            z3.Or(shared[name] == 0, shared[name] == 1) for name in self.background if name in self._truths
        ]
        actual, holding = self._unrolled(shared, {})
        imagined, also_holding = self._unrolled(shared, changes)
        seen = [actual[name] == constant(fraction(value)) for name, value in self._observed.items()]
        checker = Checker([*ranges, *holding, *also_holding], seconds=6)
        found = checker.check(*seen)
        if found.impossible:
            names = [list(self._observed)[index] for index in checker.conflict(seen).claims]
            raise wrong(
                "observed", f"the equations do not allow {listed(names) if names else 'any values'} as given"
            )
        return {
            name: self._shown(name, value_in(found.model, each))
            if found.possible and checker.follows(each == found.model.eval(each, True), *seen)
            else None
            for name, each in imagined.items()
        }

    def _unrolled(
        self, shared: dict[str, Any], changes: Mapping[str, Value]
    ) -> tuple[dict[str, Any], list[Any]]:
        """Each variable in terms of the background, and the conditions on which all have a value."""
        from deepthink.engine.modes.solving.formulas import Translator, constant

        values: dict[str, Any] = {}
        conditions = []
        for name in self.order:
            if name in changes:
                values[name] = constant(fraction(changes[name]))
            elif name in shared:
                values[name] = shared[name]
            else:
                translator = Translator(values, tests_numbers=True)
                values[name], is_defined = translator.quantity(self._terms[name], f"equations.{name}")
                conditions.append(is_defined)
        return values, conditions
