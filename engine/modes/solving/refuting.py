"""Refuting a claim in algebra by trying numbers, which can never prove one."""

import random
from collections.abc import Iterator
from itertools import islice
from typing import Any

import sympy
from sympy.core.evalf import PrecisionExhausted

from deepthink.engine.modes.solving.expressions import CONNECTIVES
from deepthink.engine.modes.solving.sides import GIVES_UP, SIGNS, Point, Sides
from deepthink.engine.modes.solving.syntax import Term

_SAMPLES = 40
_DIGITS = 300
_WITHOUT_A_VALUE = (
    sympy.nan,
    sympy.zoo,
    sympy.Limit,
    sympy.Integral,
    sympy.Derivative,
    sympy.Sum,
    sympy.Subs,
    sympy.AccumBounds,
)


def counterexample(
    sides: Sides, term: Term, given: list[Term], names: list[str]
) -> dict[str, bool | int | float | str] | None:
    for point in islice(_points(sides, given, names), _SAMPLES):
        if all(_at(sides, each, point) for each in given) and _at(sides, term, point) is False:
            values = {
                name: point[sides.symbol(name)] for name in names if not _is_bound(name, [term, *given])
            }
            return {name: _plain(value) for name, value in values.items()}
    return None


def _points(sides: Sides, given: list[Term], names: list[str]) -> Iterator[Point]:
    """Seeded. Random numbers never meet an equation, so those that are given are solved first."""
    chance, symbols = random.Random(0), [sides.symbol(name) for name in names]
    equations = [sides.gap(each) for each in given if each.kind == "=="]
    unknowns = [each for each in symbols if any(equation.has(each) for equation in equations)]
    roots = (sympy.solve(equations, unknowns, dict=True) if unknowns else []) or [{}]
    for round_ in range(_SAMPLES if symbols else 1):
        free = {each: _drawn(each, chance, is_simple=round_ < _SAMPLES // 3) for each in symbols}
        for root in roots:
            point = free | {symbol: value.subs(free) for symbol, value in root.items()}
            if all(sympy.check_assumptions(value, symbol) for symbol, value in point.items()):
                yield point


def _at(sides: Sides, term: Term, point: Point) -> bool | None:
    if term.kind in CONNECTIVES:
        parts = [_at(sides, part, point) for part in term.parts]
        return None if None in parts else bool(CONNECTIVES[term.kind](*parts))
    may_be_complex = sides.is_complex and term.kind in ("==", "!=")
    try:
        sign = _sign(*(side.subs(point) for side in sides[term]), may_be_complex=may_be_complex)
    except GIVES_UP:
        return None
    return None if sign is None else sign in SIGNS[term.kind]


def _drawn(symbol: Any, chance: random.Random, *, is_simple: bool) -> Any:
    value = sympy.Integer(chance.randint(-4, 6))
    if not (symbol.is_integer or is_simple):
        value = sympy.Rational(chance.randint(-60, 60), 7)
    if not symbol.is_real:
        value += sympy.I * chance.randint(-3, 3)
    return abs(value) if symbol.is_nonnegative else value


def _sign(left: Any, right: Any, *, may_be_complex: bool) -> int | None:
    """Of `left - right`. None where a side has no value, or none whose digits can be trusted."""
    for side in (left, right):
        if not side.is_number or side.has(*_WITHOUT_A_VALUE):
            return None
        if not (may_be_complex or side.evalf(chop=True).is_extended_real):
            return None
    try:
        gap = 0 if left == right else (left - right).evalf(maxn=_DIGITS, strict=True)
    except PrecisionExhausted:
        return 0
    return 0 if gap == 0 else -1 if sympy.re(gap) < 0 else 1


def _is_bound(name: str, terms: list[Term]) -> bool:
    """Whether it is the variable of a sum, a limit or a definite integral."""
    calls = (each for term in terms for each in term.walk() if each.kind == "call" and len(each.parts) > 2)
    return any(each.text in ("sum", "limit", "integrate") and each.parts[1].text == name for each in calls)


def _plain(value: Any) -> int | float | str:
    return int(value) if value.is_Integer else float(value) if value.is_real else str(value)
