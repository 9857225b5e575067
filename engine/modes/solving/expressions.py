"""Text to sympy, by walking its tree: nothing is evaluated as Python, and numbers stay a bounded size.

Every name is a plain symbol, also `E`, `I`, `S` and `lambda`, apart from `pi` and `oo`. Decimals are exact.
`names` gives other meanings: a symbol with assumptions, a value, or a `sympy.Function` that may be called.
"""

import operator
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any

import sympy
from sympy.logic.boolalg import Boolean

from deepthink.engine.modes.mode import wrong
from deepthink.engine.modes.solving.numbers import fraction
from deepthink.engine.modes.solving.syntax import COMPARISONS, Term, parse

LARGEST_EXPONENT = 1000
_MOST_BITS = 10_000
_TOO_LARGE = "a number or an exponent in it is too large"

Names = Mapping[str, Any]

CONSTANTS = {"pi": sympy.pi, "π": sympy.pi, "oo": sympy.oo}
_PLAIN = (
    "sin cos tan cot sec csc asin acos atan sinh cosh tanh asinh acosh atanh exp floor ceiling sign "
    "factorial gamma re im conjugate"
)
# Each function, with the fewest and the most arguments that it takes.
_FUNCTIONS: dict[str, tuple[Callable[..., Any], int, int]] = {
    **{name: (getattr(sympy, name), 1, 1) for name in _PLAIN.split()},
    "sqrt": (sympy.sqrt, 1, 1),
    "abs": (sympy.Abs, 1, 1),
    "ceil": (sympy.ceiling, 1, 1),
    "ln": (sympy.log, 1, 1),
    "log": (sympy.log, 1, 2),
    "log2": (lambda value: sympy.log(value, 2), 1, 1),
    "log10": (lambda value: sympy.log(value, 10), 1, 1),
    "binomial": (sympy.binomial, 2, 2),
    "min": (sympy.Min, 1, 50),
    "max": (sympy.Max, 1, 50),
    "diff": (lambda body, name, order=1: sympy.Derivative(body, (name, order)), 2, 3),
    "integrate": (lambda body, *limits: sympy.Integral(body, limits), 2, 4),
    "sum": (lambda body, *limits: sympy.Sum(body, limits), 4, 4),
    "limit": (lambda body, name, to: sympy.Limit(body, name, to, "+-"), 3, 3),
}
_GROWING = ("factorial", "gamma", "binomial")
_ARITHMETIC: dict[str, Callable[..., Any]] = {
    "+": sympy.Add,
    "negative": operator.neg,
    "*": operator.mul,
    "/": operator.truediv,
    "//": lambda left, right: sympy.floor(left / right),
    "%": sympy.Mod,
    **dict(zip(COMPARISONS, (sympy.Eq, sympy.Ne, sympy.Lt, sympy.Le, sympy.Gt, sympy.Ge), strict=True)),
}
CONNECTIVES: dict[str, Callable[..., Any]] = {
    "&": sympy.And,
    "|": sympy.Or,
    "~": sympy.Not,
    "xor": sympy.Xor,
    "->": sympy.Implies,
    "<->": sympy.Equivalent,
}
_LOGIC = CONNECTIVES | {"true": lambda: sympy.true, "false": lambda: sympy.false}


def expression(text: str, field: str, names: Names | None = None) -> Any:
    """A quantity. A condition inside one counts as 1 or 0, and `if(condition, a, b)` chooses."""
    return quantity(parse(text, field), field, names)


def quantity(term: Term, field: str, names: Names | None = None) -> Any:
    return _quantity(built(term, field, names))


def condition(text: str, field: str, names: Names | None = None) -> Any:
    """Something true or false. A quantity is true unless it is 0."""
    return _truth(built(parse(text, field), field, names))


def equation(text: str, field: str, names: Names | None = None) -> tuple[Any, Any]:
    """The two sides of `left = right`."""
    term = parse(text, field)
    if term.kind != "==":
        raise wrong(field, "an equation has one = between its two sides")
    left, right = (_quantity(built(side, field, names)) for side in term.parts)
    return left, right


def built(term: Term, field: str, names: Names | None = None) -> Any:
    try:
        return _build(term, field, {**CONSTANTS, **(names or {})})
    except (TypeError, ValueError, ArithmeticError, NotImplementedError) as error:
        reason = str(error).strip().partition("\n")[0].rstrip(".")
        raise wrong(field, f"it cannot be worked out: {reason}") from None


def is_function(name: str) -> bool:
    return name in _FUNCTIONS or name == "if"


def exact(value: float | Fraction) -> Any:
    """The decimal that was written, not its binary neighbour."""
    return sympy.Rational(fraction(value) if isinstance(value, float) else Fraction(value))


def _build(term: Term, field: str, names: Names) -> Any:
    if term.kind == "number":
        return sympy.Rational(term.number(field))
    if term.kind == "name":
        value = names.get(term.text, sympy.Symbol(term.text))
        if isinstance(value, sympy.FunctionClass):
            raise wrong(field, f"{term.text} is a function, and needs its argument")
        return exact(value) if isinstance(value, int | float | Fraction) else value
    if term.kind == "call" and term.text == "if":
        return _chosen(term, field, names)
    parts = [_build(part, field, names) for part in term.parts]
    if term.kind in _LOGIC:
        return _LOGIC[term.kind](*map(_truth, parts))
    value = _applied(term, [_quantity(part) for part in parts], field, names)
    if _bits(value) > _MOST_BITS or _highest_power(value) > LARGEST_EXPONENT:
        raise wrong(field, _TOO_LARGE)
    return value


def _chosen(term: Term, field: str, names: Names) -> Any:
    """A branch that is not taken is not worked out, so it may be one that has no value."""
    if len(term.parts) != 3:
        raise wrong(field, "if takes a condition and two values")
    test, *branches = term.parts
    holds = _truth(_build(test, field, names))
    if holds in (sympy.true, sympy.false):
        return _build(branches[0 if holds else 1], field, names)
    then, otherwise = (_quantity(_build(branch, field, names)) for branch in branches)
    return sympy.Piecewise((then, holds), (otherwise, True))


def _applied(term: Term, parts: list[Any], field: str, names: Names) -> Any:
    if term.kind == "call":
        return _called(term.text, parts, field, names)
    if term.kind == "**":
        base, exponent = parts
        size = abs(exponent.as_coeff_Add()[0])
        if size.is_finite and base not in (0, 1, -1) and size * max(1, _bits(base) - 1) > _MOST_BITS:
            raise wrong(field, _TOO_LARGE)
        return base**exponent
    if term.kind not in _ARITHMETIC:
        raise wrong(field, f"{term.kind} has no meaning in this mode")
    return _ARITHMETIC[term.kind](*parts)


def _called(name: str, arguments: list[Any], field: str, names: Names) -> Any:
    if isinstance(names.get(name), sympy.FunctionClass):
        return names[name](*arguments)
    if name not in _FUNCTIONS:
        raise wrong(field, f"{name} is not a known function, and a product is written {name}*(...)")
    function, fewest, most = _FUNCTIONS[name]
    if not fewest <= len(arguments) <= most:
        raise wrong(field, f"{name} does not take {len(arguments)} arguments")
    if name in _GROWING and any(each.is_Rational and abs(each) > LARGEST_EXPONENT for each in arguments):
        raise wrong(field, _TOO_LARGE)
    # sympy turns exp(n*log(2)) into 2**n at once.
    if name == "exp" and arguments[0].has(sympy.log) and 2 ** _bits(arguments[0]) > _MOST_BITS:
        raise wrong(field, _TOO_LARGE)
    return function(*arguments)


def _bits(value: Any) -> int:
    sizes = (max(abs(each.p), each.q).bit_length() for each in value.atoms(sympy.Rational))
    return max(sizes, default=0)


def _highest_power(value: Any) -> Any:
    return max((abs(each.exp) for each in value.atoms(sympy.Pow) if each.exp.is_Rational), default=0)


def _is_condition(value: Any) -> bool:
    return isinstance(value, Boolean) and not isinstance(value, sympy.Symbol)


def _quantity(value: Any) -> Any:
    return sympy.Piecewise((1, value), (0, True)) if _is_condition(value) else value


def _truth(value: Any) -> Any:
    return value if _is_condition(value) else sympy.Ne(value, 0)
