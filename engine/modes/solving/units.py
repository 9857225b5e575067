"""Formulas over quantities with units. pint supplies the units; its own parser is never given a formula.

Everything is held in SI base units, so a temperature such as 20 °C is 293.15 K. A quantity that has only a
unit has NaN for its magnitude.
"""

import math
import operator
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, reduce
from typing import Any

import pint

from deepthink.engine.errors import InputError
from deepthink.engine.modes.mode import wrong
from deepthink.engine.modes.solving.fields import known, one_word
from deepthink.engine.modes.solving.numbers import figure
from deepthink.engine.modes.solving.syntax import COMPARISONS, Term, parse

_MEASURE = re.compile(r"\s*([-+−]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?(?!\s*/\s*\d))?(.*)", re.DOTALL)
_SPELLINGS = {"°C": "degC", "℃": "degC", "°F": "degF", "℉": "degF", "°": "degree", "%": "percent"}
_OF_PURE_NUMBERS: dict[str, Callable[[float], float]] = {
    name: getattr(math, name)
    for name in ("sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh")
}
_OF_PURE_NUMBERS |= {"exp": math.exp, "log": math.log, "ln": math.log, "log10": math.log10}
_FORM = "a quantity is one plain number and a unit, such as 9.81 m/s^2"
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


class Mismatch(Exception):
    """A finding, not bad input: the dimensions in a formula do not agree."""


@dataclass(frozen=True)
class Comparison:
    """`holds` is None where a value is missing."""

    holds: bool | None
    sides: str


@cache
def _registry() -> Any:
    return pint.UnitRegistry()


class Quantities:
    def __init__(self, given: Mapping[str, str | float]) -> None:
        self.values = {"pi": _registry().Quantity(math.pi)}
        self.remarks = []
        for name, text in given.items():
            one_word("quantities", name)
            number, rest = _split(str(text))
            if number and math.isinf(number):
                raise wrong(f"quantities.{name}", "the number is too large")
            quantity = _registry().Quantity(
                math.nan if number is None else number, unit(rest, f"quantities.{name}")
            )
            self.values[name] = quantity.to_base_units()
            if number is not None and has_offset(quantity.units):
                self.remarks.append(
                    f"{name} is taken as {shown(self.values[name])}; write a difference in K."
                )

    def value(self, term: Term, field: str) -> Any:
        try:
            quantity = self._value(term, field)
        except (ArithmeticError, ValueError):
            quantity = None
        if quantity is None or isinstance(quantity.magnitude, complex) or math.isinf(quantity.magnitude):
            raise wrong(field, "it has no finite real value")
        return quantity

    def compared(self, text: str, field: str, tolerance: float) -> Comparison:
        term = parse(text, field)
        links = term.parts if term.kind == "&" else (term,)
        if not all(link.kind in COMPARISONS for link in links):
            raise wrong(field, "it must be an equation or an inequality")
        verdicts, sides = [], []
        for link in links:
            left, right = _alike([self.value(side, field) for side in link.parts], link.parts, "compares")
            verdicts.append(self._holds(link, left.magnitude, right.magnitude, field, tolerance))
            sides.append(shown(left) if verdicts[-1] is None else f"{shown(left)} against {shown(right)}")
        holds = False if False in verdicts else None if None in verdicts else True
        return Comparison(holds, "; ".join(sides))

    def _holds(self, link: Term, left: float, right: float, field: str, tolerance: float) -> bool | None:
        if math.isnan(left) or math.isnan(right):
            return None
        if link.kind in _ORDERS:
            return (
                "=" in link.kind
                if math.isclose(left, right, rel_tol=1e-12)
                else _ORDERS[link.kind](left, right)
            )
        # A sum that should be 0 is measured against its terms.
        terms = [each for side in link.parts for each in (side.parts if side.kind == "+" else ())]
        scale = (
            max((abs(self.value(each, field).magnitude) for each in terms), default=0)
            if 0 in (left, right)
            else 0
        )
        return math.isclose(left, right, rel_tol=tolerance, abs_tol=tolerance * scale) == (link.kind == "==")

    def _value(self, term: Term, field: str) -> Any:
        if term.kind == "number":
            return _registry().Quantity(float(term.number(field)))
        if term.kind == "name":
            known(field, [term.text], self.values, "quantities")
            return self.values[term.text]
        parts = [self._value(part, field) for part in term.parts]
        if term.kind == "+":
            return reduce(operator.add, _alike(parts, term.parts, "adds"))
        if term.kind == "call":
            return _called(term, parts, field)
        if term.kind == "**":
            exponent = _pure(parts[1], "an exponent")
            if math.isnan(exponent) and not parts[0].dimensionless:
                raise wrong(field, "an exponent of something with a unit needs a value")
            return _registry().Quantity(math.nan) if math.isnan(exponent) else parts[0] ** exponent
        operations: dict[str, Any] = {"negative": operator.neg, "*": operator.mul, "/": operator.truediv}
        if term.kind not in operations:
            raise wrong(field, f"{term.kind} has no meaning here")
        return operations[term.kind](*parts)


def _called(term: Term, parts: list[Any], field: str) -> Any:
    name, count, quantity = term.text, len(parts), _registry().Quantity
    if name in _OF_PURE_NUMBERS and count == 1:
        return quantity(_OF_PURE_NUMBERS[name](_pure(parts[0], f"the argument of {name}")))
    if name in ("sqrt", "abs") and count == 1:
        return parts[0] ** 0.5 if name == "sqrt" else abs(parts[0])
    if name in ("min", "max"):
        alike = _alike(parts, term.parts, "compares")
        return next(
            (each for each in alike if math.isnan(each.magnitude)), (min if name == "min" else max)(alike)
        )
    if name == "diff" and count in (2, 3):
        return quantity(
            math.nan, parts[0].units / parts[1].units ** (_pure(parts[2], "an order") if count == 3 else 1)
        )
    if name == "integrate" and count in (2, 4):
        return quantity(math.nan, parts[0].units * parts[1].units)
    raise wrong(field, f"{name} with {count} arguments is not a known function")


def _alike(parts: list[Any], terms: tuple[Term, ...], verb: str) -> list[Any]:
    """A plain 0 goes with any unit."""
    is_zero = [term.kind == "number" and not part.magnitude for term, part in zip(terms, parts, strict=True)]
    first = next((part for part, zero in zip(parts, is_zero, strict=True) if not zero), parts[0])
    for part, zero in zip(parts, is_zero, strict=True):
        if not zero and not _has_dimension_of(part.units, first.units):
            raise Mismatch(
                f"it {verb} {_dimension(first)} {'and' if verb == 'adds' else 'with'} {_dimension(part)}"
            )
    return [_registry().Quantity(part.magnitude, first.units) for part in parts]


def _has_dimension_of(one: Any, other: Any) -> bool:
    return all(abs(power) < 1e-9 for power in (one / other).dimensionality.values())


def _pure(quantity: Any, what: str) -> float:
    if not quantity.dimensionless:
        raise Mismatch(f"{what} has the dimension {_dimension(quantity)}, and must have none")
    return float(quantity.magnitude)


def _dimension(quantity: Any) -> str:
    return (
        "a pure number" if quantity.dimensionless else re.sub(r"[\[\]]", "", f"{quantity.dimensionality:P}")
    )


def shown(quantity: Any) -> str:
    number = "" if math.isnan(quantity.magnitude) else figure(quantity.magnitude)
    return f"{number} {quantity.units:~P}".strip() or "a pure number"


def converted(quantity: Any, text: str, field: str) -> Any:
    """In base units if `text` is empty."""
    if not text:
        return quantity
    wanted = unit(text, field)
    try:
        return quantity.to(wanted)
    except pint.DimensionalityError:
        raise Mismatch(f"it is {_dimension(quantity)}, which {text} does not measure") from None


def unit(text: str, field: str) -> Any:
    for sign, name in _SPELLINGS.items():
        text = text.replace(sign, name)
    # A space multiplies, and in `J/kg K` all that follows the stroke is below it.
    groups = re.split("(/)", re.sub(r"(?<=[\w)])\s+(?=[^\W\d]|\()", "*", text.strip()))
    if len(groups) == 3 and re.search(r"\w\s+\w", text.partition("/")[2]) and "(" not in text:
        groups[2] = f"({groups[2]})"
    written = "".join(groups)
    try:
        term = parse(f"1{written}" if written[:1] in ("", "/") else written, field)
    except InputError:
        raise wrong(field, _FORM) from None
    return _unit(term, field, is_alone=True)


def _unit(term: Term, field: str, *, is_alone: bool = False) -> Any:
    registry = _registry()
    if term.kind == "name":
        try:
            found = registry.Unit(registry.get_name(term.text))
        except (pint.PintError, ValueError):
            raise wrong(field, f"{term.text!r} is not a known unit") from None
        if has_offset(found) and f"delta_{found}" not in registry:
            raise wrong(field, f"{term.text} is logarithmic, so give the quantity in a plain unit")
        return registry.Unit(f"delta_{found}") if has_offset(found) and not is_alone else found
    if term.kind in ("*", "/"):
        left, right = (_unit(part, field) for part in term.parts)
        return left * right if term.kind == "*" else left / right
    if term.kind == "**":
        exponent = Quantities({}).value(term.parts[1], field).magnitude
        if abs(exponent) <= 12:
            return _unit(term.parts[0], field) ** exponent
    if term.text == "1":
        return registry.Unit("")
    raise wrong(field, _FORM)


def has_offset(found: Any) -> bool:
    return bool(_registry().Quantity(0.0, found).to_base_units().magnitude)


def _split(text: str) -> tuple[float | None, str]:
    number, rest = _MEASURE.fullmatch(text).groups()  # type: ignore[union-attr]
    is_reciprocal = number == "1" and text.strip().startswith("1/")
    return None if number is None or is_reciprocal else float(number.replace("−", "-")), rest
