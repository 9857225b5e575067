"""Orders of growth in n, of the form bⁿ · nᵖ · logᵏ n · (log log n)ʲ."""

import math
import re
from dataclasses import astuple, dataclass
from typing import Any, Self

import sympy

from deepthink.engine.modes.solving.expressions import expression

N = sympy.Symbol("n", positive=True)
_BOUNDS = {name: sympy.Function(name) for name in ("O", "Θ", "Theta", "Ω", "Omega")}
_DIGITS = 9
# What is written by hand: "log^2 n", "log log n", and products with no sign.
_HABITS = (
    (r"\blg\b", "log"),
    (r"(?<![A-Za-z])(n?)logn\b", r"\1 log n"),
    (r"\b(log|sqrt) +([A-Za-z])\b", r"\1(\2)"),
    (r"\blog +(log\([A-Za-z]\))", r"log(\1)"),
    (r"\blog(\^\d+|²|³) *\(?([A-Za-z])\b(?:(?<=\(.)\))?", r"log(\2)\1"),
    (r"(?<=\b[A-Za-z]) +(?=[A-Za-z])|(?<=\bn) *(?=\()", "*"),
)


@dataclass(frozen=True, order=True)
class Growth:
    """They compare as they grow."""

    base: float = 1
    power: float = 0
    logs: float = 0
    log_logs: float = 0

    def __mul__(self, other: Self) -> "Growth":
        sums = (mine + theirs for mine, theirs in zip(astuple(self)[1:], astuple(other)[1:], strict=True))
        return Growth(self.base * other.base, *sums).rounded()

    def __pow__(self, exponent: float) -> "Growth":
        return Growth(self.base**exponent, *(each * exponent for each in astuple(self)[1:])).rounded()

    def rounded(self) -> "Growth":
        return Growth(*(round(each, _DIGITS) for each in astuple(self)))

    def is_about(self, other: Self) -> bool:
        """n^1.585 and n^1.58 both stand for n to the log of 3."""
        pairs = zip(astuple(self), astuple(other), strict=True)
        return all(a == b or _is_rounded(a, b) or _is_rounded(b, a) for a, b in pairs)

    def __str__(self) -> str:
        factors = [
            f"{self.base:.4g}^n" if self.base != 1 else "",
            _raised("n", "n{}", self.power),
            _raised("log n", "log{} n", self.logs),
            _raised("log log n", "(log log n){}", self.log_logs),
        ]
        return f"Θ({' '.join(filter(None, factors)) or 1})"


def _is_rounded(short: float, exact: float) -> bool:
    """A little over half a digit is allowed, since the log of 3 is often written 1.59."""
    places = max(2, len(f"{short:.{_DIGITS}f}".rstrip("0").partition(".")[2]))
    return bool(short % 1 and exact % 1) and math.isclose(short, exact, abs_tol=0.6 / 10**places)


def _raised(plain: str, raised: str, exponent: float) -> str:
    return "" if not exponent else plain if exponent == 1 else raised.format(f"^{exponent:.4g}")


def cost(text: str, field: str, names: dict[str, Any] | None = None) -> Any:
    """As people write one. O(…), Θ(…) and Ω(…) stand for what is inside them."""
    for habit, meant in _HABITS:
        text = re.sub(habit, meant, text)
    value = expression(text, field, {"n": N, "N": N, **_BOUNDS, **(names or {})})
    return value.replace(lambda each: each.func in _BOUNDS.values(), lambda each: sympy.Add(*each.args))


def smooth(value: Any) -> Any:
    """Rounding does not change an order of growth."""
    return value.replace(lambda each: each.func in (sympy.floor, sympy.ceiling), lambda each: each.args[0])


def growth_of(value: Any) -> Growth | None:
    """None unless it ends up positive, and grows in this form."""
    try:
        leading = _leading(sympy.expand(smooth(value)))
    except OverflowError:
        return None
    return leading[0] if leading and leading[1] > 0 else None


def _leading(value: Any) -> tuple[Growth, float] | None:
    """The fastest term and its coefficient. Other names are taken as positive constants."""
    if not value.has(N):
        try:
            number = value.subs(dict.fromkeys(value.free_symbols, 2))
        except ZeroDivisionError:
            return None
        return (Growth(), float(number)) if number.is_real and number.is_number else None
    if value == N:
        return Growth(power=1), 1
    if value.is_Pow and value.exp.has(N):
        rate = sympy.simplify(sympy.log(value.base) * value.exp / N)
        return (Growth(base=math.exp(rate)).rounded(), 1) if rate.is_number and rate.is_real else None
    parts = [part for each in value.args if (part := _leading(each))]
    if len(parts) < len(value.args):
        return None
    if value.is_Add:
        fastest = max(growth for growth, _ in parts)
        total = math.fsum(size for growth, size in parts if growth == fastest)
        return (fastest, total) if total else None
    if value.is_Mul:
        return math.prod((growth for growth, _ in parts), start=Growth()), math.prod(
            size for _, size in parts
        )
    if value.is_Pow and value.exp.is_number and parts[0][1] > 0:
        return parts[0][0] ** float(value.exp), parts[0][1] ** float(value.exp)
    return _logarithm(parts[0][0]) if value.func == sympy.log else None


def _logarithm(inner: Growth) -> tuple[Growth, float] | None:
    if inner.base != 1:
        return Growth(power=1), math.log(inner.base)
    if inner.power:
        return Growth(logs=1), inner.power
    return (Growth(log_logs=1), inner.logs) if inner.logs else None
