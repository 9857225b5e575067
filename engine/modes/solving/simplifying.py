"""Proving a claim in algebra by simplifying it, in each of the cases that what is given allows."""

from functools import partial
from typing import Any

import sympy

from deepthink.engine.modes.solving.sides import SIGNS, Point, Sides
from deepthink.engine.modes.solving.syntax import COMPARISONS, Term

_positive = partial(sympy.Dummy, positive=True)
_at_least_0 = partial(sympy.Dummy, nonnegative=True)


def is_proved(sides: Sides, term: Term, given: list[Term]) -> bool:
    return all(_holds(sides, term, given, case) for case in _cases(sides, given))


def _cases(sides: Sides, given: list[Term]) -> list[Point]:
    """Substitutions that between them cover all that the given equations and signs allow."""
    cases: list[Point] = [{}]
    for term in (part for each in given for part in (each.parts if each.kind == "&" else [each])):
        if term.kind in COMPARISONS:
            cases = [
                {symbol: value.subs(step) for symbol, value in case.items()} | step
                for case in cases
                for step in _solved(sides, term.kind, *(side.subs(case) for side in sides[term]))
            ]
    return cases


def _solved(sides: Sides, kind: str, left: Any, right: Any) -> list[Point]:
    gap = left - right
    for symbol in sorted(gap.free_symbols, key=str):
        slope = gap.diff(symbol)
        if slope.is_Rational and slope and kind != "!=" and gap.is_polynomial(symbol):
            signs = {
                "==": 0,
                ">": _positive(),
                "<": -_positive(),
                ">=": _at_least_0(),
                "<=": -_at_least_0(),
            }
            if kind == "==" or not symbol.is_integer:
                return [{symbol: (symbol - (gap - signs[kind]) / slope).expand()}]
    if kind == "==" and len(gap.free_symbols) == 1 and not sides.is_complex:
        (symbol,) = gap.free_symbols
        if isinstance(roots := sympy.solveset(gap, symbol, sympy.Reals), sympy.FiniteSet):
            return [{symbol: root} for root in roots]
    return [{}]


def _holds(sides: Sides, term: Term, given: list[Term], case: Point) -> bool:
    if term.kind in ("&", "|"):
        return (all if term.kind == "&" else any)(_holds(sides, part, given, case) for part in term.parts)
    if term.kind not in COMPARISONS:
        return False
    left, right = (side.subs(case) for side in sides[term])
    if left.has(sympy.nan, sympy.zoo) or right.has(sympy.nan, sympy.zoo):
        return False
    gap = sympy.S.Zero if left == right else _simplest(left - right)
    if term.kind == "==" and gap != 0:
        others = (sides.gap(each).subs(case) for each in given if each.kind == "==")
        return any(sympy.simplify(gap / other).is_Rational for other in others if other != 0)
    can_be = {-1: gap.is_nonnegative, 0: gap.is_zero is False, 1: gap.is_nonpositive}
    return all(is_ruled_out or sign in SIGNS[term.kind] for sign, is_ruled_out in can_be.items())


def _simplest(gap: Any) -> Any:
    for way in (sympy.expand, sympy.expand_trig, lambda each: each.rewrite(sympy.exp)):
        if sympy.simplify(way(gap)) == 0:
            return sympy.S.Zero
    return sympy.simplify(gap)
