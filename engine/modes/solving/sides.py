"""The two sides of each comparison in a claim, as sympy sees them."""

from collections.abc import Mapping
from typing import Any

import sympy

from deepthink.engine.modes.mode import wrong
from deepthink.engine.modes.solving.expressions import CONNECTIVES, CONSTANTS, quantity
from deepthink.engine.modes.solving.syntax import COMPARISONS, Term

# A value for each of some symbols.
Point = dict[Any, Any]

# The signs of left - right for which each comparison holds.
SIGNS = {"==": (0,), "!=": (-1, 1), "<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1)}
GIVES_UP = (NotImplementedError, TypeError, ValueError, ArithmeticError, RecursionError, sympy.PoleError)
_ASSUMPTIONS = {
    "real": {"real": True},
    "positive": {"positive": True},
    "integer": {"integer": True},
    "natural": {"integer": True, "nonnegative": True},
    "complex": {"complex": True},
}


class Sides:
    """`kinds` says what each variable ranges over; the others are real. `e` is Euler's unless it is there."""

    def __init__(self, kinds: Mapping[str, str], imaginary_unit: str | None) -> None:
        constants = CONSTANTS | {"e": sympy.E} | ({imaginary_unit: sympy.I} if imaginary_unit else {})
        self.constants = {name: value for name, value in constants.items() if name not in kinds}
        self.is_complex = bool(imaginary_unit) or "complex" in kinds.values()
        self._kinds = kinds
        self._sides: dict[Term, tuple[Any, Any]] = {}

    def __getitem__(self, comparison: Term) -> tuple[Any, Any]:
        """Of one that has been `read`."""
        return self._sides[comparison]

    def gap(self, comparison: Term) -> Any:
        left, right = self[comparison]
        return left - right

    def symbol(self, name: str) -> Any:
        return sympy.Symbol(name, **_ASSUMPTIONS[self._kinds.get(name, "real")])

    def read(self, term: Term, field: str) -> None:
        if term.kind in CONNECTIVES:
            for part in term.parts:
                self.read(part, field)
        elif term.kind not in COMPARISONS:
            raise wrong(field, "it must be an equation or an inequality")
        elif term not in self._sides:
            names = {name: self.symbol(name) for name in term.names()} | self.constants
            left, right = (_worked_out(quantity(side, field, names)) for side in term.parts)
            self._sides[term] = left, right


def _worked_out(side: Any) -> Any:
    try:
        return side.doit()
    except GIVES_UP:
        return side
