"""Terms as z3 formulas. A comparison that divides by zero is false, since z3 would give it any value."""

import operator
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import reduce
from typing import Any

import z3

from deepthink.engine.errors import InputError
from deepthink.engine.modes.mode import wrong
from deepthink.engine.modes.solving.fields import known
from deepthink.engine.modes.solving.numbers import plain
from deepthink.engine.modes.solving.syntax import COMPARISONS, QUANTIFIERS, Term

_LARGEST_EXPONENT = 64
_MOST_DIGITS = 1000
_MOST_DIGITS_READ = 4000

CONNECTIVES: dict[str, Callable[..., Any]] = {
    "&": z3.And,
    "|": z3.Or,
    "~": z3.Not,
    "xor": z3.Xor,
    "->": z3.Implies,
    "<->": operator.eq,
    "true": lambda: z3.BoolVal(True),
    "false": lambda: z3.BoolVal(False),
}
_COMPARE = dict(
    zip(
        COMPARISONS,
        (operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge),
        strict=True,
    )
)
_FUNCTIONS: dict[str, Callable[[list[Any]], Any]] = {
    "min": lambda values: reduce(lambda a, b: z3.If(a <= b, a, b), values),
    "max": lambda values: reduce(lambda a, b: z3.If(a >= b, a, b), values),
    "sum": lambda values: reduce(operator.add, values),
    "count": lambda values: reduce(operator.add, values),
}


class Translator:
    """`symbols` has a z3 constant or function for each name. With `tests_numbers`, all but 0 are true."""

    def __init__(self, symbols: Mapping[str, Any], *, tests_numbers: bool = False) -> None:
        self._tests_numbers = tests_numbers
        self.symbols = symbols
        self.is_linear = True
        self._field = ""
        self._divisors_hold: list[Any] = []

    def formula(self, term: Term, field: str) -> Any:
        self._field = field
        return self._truth(term)

    def quantity(self, term: Term, field: str) -> tuple[Any, Any]:
        """The value, and the condition on which it has one."""
        self._field = field
        return self._guarded(lambda: self._number(term))

    def _wrong(self, problem: str) -> InputError:
        return wrong(self._field, problem)

    def _truth(self, term: Term) -> Any:
        value = self._value(term)
        if self._tests_numbers and not z3.is_bool(value):
            return value != 0
        if not z3.is_bool(value):
            raise self._wrong(f"{term.text or 'a number'} stands where something true or false is needed")
        return value

    def _number(self, term: Term) -> Any:
        return _counted(self._value(term))

    def _guarded(self, build: Callable[[], Any]) -> tuple[Any, Any]:
        outer, self._divisors_hold = self._divisors_hold, []
        value, guards = build(), self._divisors_hold
        self._divisors_hold = outer
        return value, z3.And(guards) if guards else z3.BoolVal(True)

    def _atom(self, build: Callable[[], Any]) -> Any:
        value, is_defined = self._guarded(build)
        return value if z3.is_true(is_defined) else z3.And(is_defined, value)

    def _value(self, term: Term) -> Any:
        if term.kind == "number":
            return constant(term.number(self._field))
        if term.kind == "name":
            known(self._field, [term.text], self.symbols, "variables")
            return self.symbols[term.text]
        if term.kind in CONNECTIVES:
            return CONNECTIVES[term.kind](*map(self._truth, term.parts))
        if term.kind in COMPARISONS:
            return self._atom(lambda: _COMPARE[term.kind](*map(self._number, term.parts)))
        if term.kind in QUANTIFIERS and term.text in self.symbols:
            quantify = z3.ForAll if term.kind == "forall" else z3.Exists
            return quantify([self.symbols[term.text]], self._truth(term.parts[0]))
        if term.kind == "call":
            return self._call(term)
        return self._arithmetic(term.kind, [self._number(part) for part in term.parts])

    def _call(self, term: Term) -> Any:
        name, parts = term.text, term.parts
        if z3.is_func_decl(function := self.symbols.get(name)):
            return function(*map(self._value, parts))  # type: ignore[misc]
        if name == "if" and len(parts) == 3:
            return self._chosen(*parts)
        if name == "distinct":
            return self._atom(lambda: z3.Distinct(*map(self._number, parts)))
        if name == "abs" and len(parts) == 1:
            return z3.Abs(self._number(parts[0]))
        if name not in _FUNCTIONS:
            raise self._wrong(
                f"{name} is none of abs(a), if(condition, a, b), distinct, count, sum, min and max"
            )
        return _FUNCTIONS[name]([self._number(part) for part in parts])

    def _chosen(self, test: Term, first: Term, second: Term) -> Any:
        holds = self._truth(test)
        then, then_is_defined = self._guarded(lambda: self._value(first))
        otherwise, otherwise_is_defined = self._guarded(lambda: self._value(second))
        self._divisors_hold.append(z3.If(holds, then_is_defined, otherwise_is_defined))
        if z3.is_bool(then) and z3.is_bool(otherwise):
            return z3.If(holds, then, otherwise)
        return z3.If(holds, _counted(then), _counted(otherwise))

    def _arithmetic(self, kind: str, parts: list[Any]) -> Any:
        if kind == "+":
            return z3.Sum(parts)
        if kind == "negative":
            return -parts[0]
        if kind == "*":
            self.is_linear &= any(_fixed(part) is not None for part in parts)
            return parts[0] * parts[1]
        if kind == "**":
            return self._power(*parts)
        if kind in ("/", "//", "%"):
            return self._divided(kind, *parts)
        raise self._wrong(f"{kind} has no meaning in this mode")

    def _divided(self, kind: str, left: Any, right: Any) -> Any:
        """`//` rounds down and `%` takes the divisor's sign, as in Python."""
        divisor = _fixed(right)
        if divisor == 0:
            raise self._wrong("it divides by zero")
        if divisor is None:
            self.is_linear = False
            self._divisors_hold.append(right != 0)
        ratio = _real(left) / _real(right)
        if kind == "/":
            return ratio
        are_whole = z3.is_int(left) and z3.is_int(right)
        floor = z3.simplify(z3.If(right > 0, left / right, -left / -right)) if are_whole else z3.ToInt(ratio)
        return floor if kind == "//" else left - right * floor

    def _power(self, base: Any, exponent: Any) -> Any:
        times, value = _fixed(exponent), _fixed(base)
        if times is None or times.denominator != 1 or abs(times) > _LARGEST_EXPONENT:
            raise self._wrong(f"an exponent is a whole number up to {_LARGEST_EXPONENT}")
        if value is not None and len(str(value)) * abs(times) > _MOST_DIGITS:
            raise self._wrong("a number in it is too large")
        self.is_linear &= value is not None or times in (0, 1)
        power = z3.Product([base] * abs(int(times))) if times else z3.IntVal(1)
        return self._divided("/", z3.IntVal(1), power) if times < 0 else power


def constant(value: Fraction) -> Any:
    return z3.IntVal(int(value)) if value.denominator == 1 else z3.RealVal(str(value))


def rational(value: Any) -> Fraction:
    """An irrational root is given to 30 places."""
    text = (value.approx(30) if z3.is_algebraic_value(value) else value).as_string()
    if len(text) > _MOST_DIGITS_READ:
        raise InputError(f"A number in the problem has over {_MOST_DIGITS_READ:,} digits; scale it down.")
    return Fraction(text)


def value_in(model: Any, expression: Any) -> bool | int | float:
    value = model.eval(expression, model_completion=True)
    return z3.is_true(value) if z3.is_bool(value) else plain(rational(value))


def _fixed(expression: Any) -> Fraction | None:
    simple = z3.simplify(expression)
    return rational(simple) if z3.is_int_value(simple) or z3.is_rational_value(simple) else None


def _counted(value: Any) -> Any:
    return z3.If(value, 1, 0) if z3.is_bool(value) else value


def _real(value: Any) -> Any:
    return z3.ToReal(value) if z3.is_int(value) else value
